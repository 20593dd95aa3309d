/* Keeps the terminal's pictures in step with the insets of a canvas. Each is cut into tiles, so that only the parts
 * that change are sent, none covers text, and keys can be read between any two. Nothing here writes to the terminal. */
#pragma once

#include "data/picture.h"
#include "draw/canvas.h"
#include "draw/vector/raster.h"

enum pixel_protocol { PROTOCOL_NONE, PROTOCOL_KITTY, PROTOCOL_SIXEL };

/* How pictures get to the terminal. */
struct pixel_link {
    enum pixel_protocol protocol;
    bool under_tmux;
    struct pixel_support support;
    struct rgb background; /* these three for sixel */
    int registers;
    size_t pictures_kept; /* with which the terminal repaints its window once that is uncovered; 0 if it has no limit */
};

struct tile_state {
    int x, y, width, height; /* in cells of the canvas */
    size_t inset;
    uint64_t wanted, made_from; /* hashes of its part of a drawing */
    uint64_t shown;             /* a hash of the pixels on the screen; 0 for none */
    uint32_t slot;
    bool is_forgotten; /* by the terminal, though it is still on the screen */
};

/* A zeroed one is empty. */
struct tiles {
    struct pixel_link link; /* change it only after tiles_clear */
    VEC(struct tile_state) list;
    size_t next;           /* in the list; taking turns keeps a held key from starving the last tiles */
    struct raster_job job; /* for tile `next`, if it has pixels */
    uint64_t job_for;      /* a hash of its place and of what it wanted */
    VEC(uint32_t) free_slots;
    uint32_t slots;
    size_t room; /* for more pictures, among link.pictures_kept */
};

/* Takes in a new frame, and appends what removes the tiles that it has no place for. Send that before the cells. */
void tiles_lay_out(struct tiles *t, const struct canvas *canvas, struct buffer *out);
/* If the terminal could not keep the tiles that are due, appends what makes it forget the old ones, and returns true.
 * That blanks the last FORGETTING_ROWS rows. */
bool tiles_make_room(struct tiles *t, const struct canvas *canvas, struct buffer *out);
enum { FORGETTING_ROWS = 2 };
/* Notes that cells of a row are being written, which may damage a picture beside them. */
void tiles_touch_row(struct tiles *t, const struct canvas *canvas, int y);
/* Marks every tile to be sent again. */
void tiles_invalidate(struct tiles *t);
bool tiles_are_behind(const struct tiles *t);
/* Works on one tile until a clock_steady deadline, and appends it if it is done and has changed. The canvas must be as
 * it was laid out. */
void tiles_catch_up(struct tiles *t, const struct canvas *canvas, double deadline, struct buffer *out);
/* Appends what removes them all. */
void tiles_clear(struct tiles *t, struct buffer *out);
