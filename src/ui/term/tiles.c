#include "ui/term/tiles.h"

#include "base/hash.h"
#include "base/map.h"
#include "ui/term/kitty.h"
#include "ui/term/sixel.h"

enum { TILE_PIXELS = 160, LARGEST_TILE_PIXELS = 960 }; /* along a side, roughly; xterm crops at 1,000 */
enum { LINE_COLOURS = 32 };
#define DOUBTED UINT64_MAX /* a hash that marks a tile whose pixels may have been damaged */

/* Curses knows where the cursor is and which colours are set, so both are put back. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

/* Whether pictures live in the cells, so that writing or erasing a cell takes its part of the picture away. */
static bool lives_in_cells(const struct pixel_link *link)
{
    return link->protocol == PROTOCOL_SIXEL || link->under_tmux;
}

/* tmux keeps only a few sixel pictures, and drops one when anything is written across it. */
static bool goes_whole(const struct pixel_link *link)
{
    return link->protocol == PROTOCOL_SIXEL && link->under_tmux;
}

static struct kitty_picture picture_of(const struct tiles *t, const struct tile_state *tile)
{
    return (struct kitty_picture){tile->slot, tile->width, tile->height, t->link.under_tmux};
}

static void move_to(struct buffer *out, const struct tile_state *tile, int row)
{
    buffer_printf(out, "\033[%d;%dH", tile->y + row + 1, tile->x + 1);
}

/* tmux drops every picture in a row that has cells erased, so there they are written over. */
static void erase_cells(const struct tiles *t, const struct tile_state *tile, struct buffer *out)
{
    buffer_puts(out, "\033[m");
    for (int row = 0; row < tile->height; row++) {
        move_to(out, tile, row);
        if (goes_whole(&t->link))
            buffer_repeat(out, " ", tile->width);
        else
            buffer_printf(out, "\033[%dX", tile->width);
    }
}

static void remove_tile(const struct tiles *t, struct tile_state *tile, struct buffer *out)
{
    if (tile->shown && t->link.protocol == PROTOCOL_KITTY)
        kitty_delete(out, picture_of(t, tile));
    if (tile->shown && lives_in_cells(&t->link)) {
        buffer_puts(out, SAVE_CURSOR);
        erase_cells(t, tile, out);
        buffer_puts(out, RESTORE_CURSOR);
    }
    tile->shown = 0;
}

static bool is_opaque(const struct raster *r)
{
    for (size_t i = 0; i < (size_t)r->width * (size_t)r->height; i++)
        if (!r->pixels[i].alpha)
            return false;
    return true;
}

static void send_tile(const struct tiles *t, const struct tile_state *tile, const struct raster *r, int most_colours,
                      struct buffer *out)
{
    const struct pixel_link *const link = &t->link;
    buffer_puts(out, SAVE_CURSOR);
    if (link->protocol == PROTOCOL_SIXEL && tile->shown && !tile->is_forgotten && (goes_whole(link) || !is_opaque(r)))
        erase_cells(t, tile, out);
    move_to(out, tile, 0);
    if (link->protocol == PROTOCOL_SIXEL)
        sixel_write(out, r, link->background, MIN(link->registers, most_colours));
    else
        kitty_write(out, picture_of(t, tile), r);
    const bool unplaced =
        link->protocol == PROTOCOL_KITTY && link->under_tmux && (!tile->shown || tile->shown == DOUBTED);
    for (int row = 0; unplaced && row < tile->height; row++) {
        move_to(out, tile, row);
        kitty_write_placeholders(out, picture_of(t, tile), row);
    }
    buffer_puts(out, RESTORE_CURSOR);
}

struct cutter {
    const struct canvas *canvas;
    bool *taken; /* for each cell */
    size_t inset;
};

static bool are_free(const struct cutter *c, int x, int y, int width)
{
    const size_t start = (size_t)y * (size_t)c->canvas->width + (size_t)x;
    for (size_t i = start; i < start + (size_t)width; i++)
        if (c->taken[i] || c->canvas->cells[i].inset != c->inset + 1)
            return false;
    return true;
}

/* Covers what is left of an inset within a block with rectangles: one, unless text lies over it. */
static void cut_block(struct tiles *t, const struct cutter *c, struct inset block, uint64_t hash)
{
    const struct inset *const inset = &c->canvas->insets.at[c->inset];
    const int right = MIN(block.x + block.width, inset->x + inset->width);
    /* A sixel picture in the last row would scroll the screen. */
    const int bottom = MIN(MIN(block.y + block.height, inset->y + inset->height), c->canvas->height - 1);
    for (int y = block.y; y < bottom; y++) {
        for (int x = block.x; x < right; x++) {
            const uint64_t source[] = {hash, (uint64_t)(x - inset->x), (uint64_t)(y - inset->y)};
            struct tile_state tile = {x, y, .inset = c->inset};
            while (x + tile.width < right && are_free(c, x + tile.width, y, 1))
                tile.width++;
            if (!tile.width)
                continue;
            for (; y + tile.height < bottom && are_free(c, x, y + tile.height, tile.width); tile.height++)
                memset(&c->taken[(size_t)(y + tile.height) * (size_t)c->canvas->width + (size_t)x], true,
                       (size_t)tile.width);
            tile.wanted = hash_bytes(bytes_at(source, sizeof source));
            VEC_PUSH(&t->list, tile);
        }
    }
}

static void cut_to_size(struct tiles *t, const struct canvas *canvas, int side)
{
    const struct pixel_support *const cell = &t->link.support;
    struct cutter c = {canvas, xcalloc((size_t)canvas->width * (size_t)canvas->height, sizeof(bool))};
    for (; c.inset < canvas->insets.len; c.inset++) {
        const struct inset *const inset = &canvas->insets.at[c.inset];
        const int width = goes_whole(&t->link) ? inset->width : CLAMP(side / cell->cell_width, 1, KITTY_MOST_CELLS);
        const int height = goes_whole(&t->link) ? inset->height : CLAMP(side / cell->cell_height, 1, KITTY_MOST_CELLS);
        uint64_t *const hashes = drawing_hash_strips(inset->drawing, width * cell->cell_width);
        for (int x = 0; x < inset->width; x += width)
            for (int y = 0; y < inset->height; y += height)
                cut_block(t, &c, (struct inset){inset->x + x, inset->y + y, width, height}, hashes[x / width]);
        free(hashes);
    }
    free(c.taken);
}

/* Where few pictures are kept, half of them are left for the tiles that change. */
static void cut(struct tiles *t, const struct canvas *canvas)
{
    int side = TILE_PIXELS;
    do {
        t->list.len = 0;
        cut_to_size(t, canvas, side);
        side += TILE_PIXELS;
    } while (t->link.pictures_kept && 2 * t->list.len > t->link.pictures_kept && side <= LARGEST_TILE_PIXELS);
}

static uint64_t place_key(const struct tile_state *tile)
{
    return (uint64_t)tile->x << 48 | (uint64_t)tile->y << 32 | (uint64_t)tile->width << 16 | (uint64_t)tile->height;
}

void tiles_lay_out(struct tiles *t, const struct canvas *canvas, struct buffer *out)
{
    struct tile_state *const old = t->list.at;
    const size_t old_count = t->list.len;
    struct map places = {0};
    t->list.at = NULL;
    t->list.len = t->list.cap = 0;
    if (canvas->insets.len)
        cut(t, canvas);
    VEC_EACH (i, &t->list)
        map_put(&places, place_key(&t->list.at[i]), &t->list.at[i]);
    for (struct tile_state *was = old; was && was < old + old_count; was++) {
        struct tile_state *const now = map_get(&places, place_key(was));
        if (now) {
            now->made_from = was->made_from;
            now->shown = was->shown;
            now->slot = was->slot;
            now->is_forgotten = was->is_forgotten;
        } else if (was->shown) {
            remove_tile(t, was, out);
            VEC_PUSH(&t->free_slots, was->slot);
        }
    }
    map_free(&places);
    free(old);
}

/* xterm never frees a picture that is drawn over, and makes room by dropping the topmost, which may be the newest. But
 * any scrolling moves all that it holds, and not those on its window, so scrolling two rows puts the old ones on top.
 */
bool tiles_make_room(struct tiles *t, const struct canvas *canvas, struct buffer *out)
{
    size_t due = 0;
    VEC_EACH (i, &t->list)
        due += t->list.at[i].made_from != t->list.at[i].wanted;
    if (due <= t->room || t->list.len > t->link.pictures_kept)
        return false;
    buffer_printf(out, SAVE_CURSOR "\033[%d;%dr", canvas->height - FORGETTING_ROWS + 1, canvas->height);
    for (int scrolled = 0; scrolled < canvas->height; scrolled += FORGETTING_ROWS)
        buffer_printf(out, "\033[%dS", FORGETTING_ROWS);
    buffer_puts(out, "\033[r" RESTORE_CURSOR);
    VEC_EACH (i, &t->list) {
        t->list.at[i].is_forgotten = true;
        t->list.at[i].made_from = DOUBTED;
    }
    t->room = t->link.pictures_kept;
    return true;
}

static void doubt(struct tile_state *tile)
{
    if (tile->shown)
        tile->shown = tile->made_from = DOUBTED;
}

void tiles_touch_row(struct tiles *t, const struct canvas *canvas, int y)
{
    /* Curses overwrites a gap of up to this many cells instead of moving the cursor past it. */
    enum { NARROW = 12 };
    for (size_t i = 0; lives_in_cells(&t->link) && i < t->list.len; i++) {
        struct tile_state *const tile = &t->list.at[i];
        if (y >= tile->y && y < tile->y + tile->height &&
            (goes_whole(&t->link) || canvas->insets.at[tile->inset].width <= NARROW))
            doubt(tile);
    }
}

void tiles_invalidate(struct tiles *t)
{
    VEC_EACH (i, &t->list)
        doubt(&t->list.at[i]);
}

bool tiles_are_behind(const struct tiles *t)
{
    VEC_EACH (i, &t->list)
        if (t->list.at[i].made_from != t->list.at[i].wanted)
            return true;
    return false;
}

/* 0 if it is blank. */
static uint64_t pixels_hash(const struct raster *r)
{
    const struct bytes all = bytes_at(r->pixels, (size_t)r->width * (size_t)r->height * sizeof *r->pixels);
    const bool blank = !all.data[0] && memcmp(all.data, all.data + 1, all.len - 1) == 0;
    return blank ? 0 : hash_bytes(all) | 1;
}

static void drop_job(struct tiles *t)
{
    free(t->job.raster.pixels);
    t->job = (struct raster_job){0};
}

/* NULL if all are up to date. */
static struct tile_state *next_behind(struct tiles *t)
{
    for (size_t i = 0; i < t->list.len; i++, t->next++)
        if (t->list.at[t->next % t->list.len].made_from != t->list.at[t->next % t->list.len].wanted)
            return &t->list.at[t->next % t->list.len];
    return NULL;
}

void tiles_catch_up(struct tiles *t, const struct canvas *canvas, double deadline, struct buffer *out)
{
    struct tile_state *const tile = next_behind(t);
    if (!tile)
        return;
    const struct inset *const inset = &canvas->insets.at[tile->inset];
    const struct pixel_support *const cell = &t->link.support;
    const uint64_t work = hash_mix(tile->wanted, place_key(tile));
    if (!t->job.raster.pixels || t->job_for != work) {
        drop_job(t);
        t->job_for = work;
        t->job = raster_start(inset->drawing, (tile->x - inset->x) * cell->cell_width,
                              (tile->y - inset->y) * cell->cell_height, tile->width * cell->cell_width,
                              tile->height * cell->cell_height);
    }
    if (!raster_continue(&t->job, inset->drawing, deadline))
        return;
    const struct raster r = t->job.raster;
    const uint64_t hash = pixels_hash(&r);
    tile->is_forgotten = tile->is_forgotten && hash && hash == tile->shown;
    if (!hash && tile->shown) {
        remove_tile(t, tile, out);
        VEC_PUSH(&t->free_slots, tile->slot);
    } else if (hash != tile->shown || tile->is_forgotten) {
        t->room -= t->room > 0;
        if (!tile->shown)
            tile->slot = t->free_slots.len ? t->free_slots.at[--t->free_slots.len] : t->slots++;
        /* Each colour of a sixel picture costs bytes in every row, and the edges of lines need few. */
        send_tile(t, tile, &r,
                  inset->drawing->bitmap.pixels ? INT16_MAX
                  : goes_whole(&t->link)        ? 2 * LINE_COLOURS
                                                : LINE_COLOURS,
                  out);
    }
    tile->is_forgotten = false;
    tile->shown = hash;
    tile->made_from = tile->wanted;
    drop_job(t);
    t->next++;
}

void tiles_clear(struct tiles *t, struct buffer *out)
{
    VEC_EACH (i, &t->list)
        remove_tile(t, &t->list.at[i], out);
    VEC_FREE(&t->list);
    VEC_FREE(&t->free_slots);
    t->slots = 0;
    drop_job(t);
}
