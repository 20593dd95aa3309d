/* Enough of a terminal to tell what tftop has put on it: text, sixel pictures and kitty's, decoded to pixels. It fails
 * the test on a picture that a real terminal would refuse or that would scroll the screen. */
#pragma once

#include "base/buffer.h"
#include "draw/vector/drawing.h"

enum { CELL_WIDTH = 10, CELL_HEIGHT = 20, MOST_EMULATED_COLUMNS = 120, MOST_EMULATED_ROWS = 40 };

struct emulated_cell {
    uint32_t glyph;
    uint32_t marks[3]; /* of a placeholder, as numbers */
    int colour;
};

struct kitty_image {
    uint32_t id;
    int x, y; /* in cells; -1 if it shows through placeholders */
    int width, height;
    struct rgba *pixels;
};

/* Zero it, and set the size. */
struct emulator {
    int columns, rows;
    struct emulated_cell cells[MOST_EMULATED_ROWS][MOST_EMULATED_COLUMNS];
    struct rgba sixels[MOST_EMULATED_ROWS * CELL_HEIGHT][MOST_EMULATED_COLUMNS * CELL_WIDTH];
    VEC(struct kitty_image) images;
    unsigned pictures_received, attributes_asked;
    unsigned pictures_scrolled; /* how many had been received when it last scrolled */
    bool shows_only_kept;       /* as xterm does once it is uncovered: those that have not been scrolled away */
    bool kitty_asked, reports_focus, alternate;
    bool shifted; /* text was scrolled or shifted while there were pictures */

    struct emulated_pen {
        int x, y, colour;
    } pen, saved;
    struct buffer unread, upload_keys, upload;
};

void emulator_feed(struct emulator *e, struct bytes output);
void emulator_free(struct emulator *e);

/* Transparent where there is no picture. */
struct rgba emulator_pixel(const struct emulator *e, int x, int y);
/* How many pixels pictures cover. */
size_t emulator_covered(const struct emulator *e);
/* Whether a picture lies over a character. */
bool emulator_hides_text(const struct emulator *e);
bool emulator_shows(const struct emulator *e, const char *text);
