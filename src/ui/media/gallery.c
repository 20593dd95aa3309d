#include "ui/media/gallery.h"

#include "base/path.h"

enum { GAP = 2, CAPTION_ROWS = 1, MOST_TILES = 128 };
/* A page has as many tiles as fit with at least LEGIBLE_SIDE half blocks along each one's longer side, or one per pixel
 * for a smaller image. Real pixels are legible at half that size. */
enum { LEGIBLE_SIDE = 24, NARROWEST_TILE = 8, NARROWEST_RUN_TILE = 14 };

static const struct decoded_media *media_of(const struct gallery_entry *entry)
{
    return entry->cached ? entry->cached->content : NULL;
}

void gallery_add(struct gallery *g, const struct series *s, const struct cached_entry *p, size_t sample, bool selected)
{
    struct gallery_entry *const entry = &g->entries[g->len++];
    *entry = (struct gallery_entry){s, p};
    const size_t count = media_of(entry) ? MAX(media_of(entry)->len, 1) : 1;
    sample = MIN(sample, count - 1);
    entry->first_sample = g->by_run ? sample : 0;
    entry->tiles = g->by_run ? 1 : count;
    if (selected)
        g->selected = g->tiles + sample - entry->first_sample;
    g->tiles += entry->tiles;
}

struct tile gallery_tile(const struct gallery *g, size_t index)
{
    const struct gallery_entry *entry = g->entries;
    for (; index >= entry->tiles; entry++)
        index -= entry->tiles;
    const struct decoded_media *const media = media_of(entry);
    const size_t position = entry->first_sample + index;
    return (struct tile){entry, position, media && position < media->len ? &media->samples[position] : NULL};
}

static const struct picture *picture_of(struct tile tile)
{
    return tile.sample && tile.sample->picture.pixels ? &tile.sample->picture : NULL;
}

static void draw_words(struct tile tile, struct area a)
{
    if (cached_entry_explain_absence(tile.entry->cached, a))
        return;
    if (!tile.sample) {
        draw_message(a, FAINT, "Nothing was logged at this step.");
    } else if (tile.sample->fault) {
        draw_message(a, BAD, "%s", tile.sample->fault);
    } else {
        struct buffer text = {0};
        decoded_item_describe(tile.sample, &text);
        draw_message(a, PLAIN, "%s", buffer_text(&text));
        buffer_free(&text);
    }
}

void tile_draw(struct tile tile, struct area a, double zoom, struct picture_focus focus)
{
    if (picture_of(tile))
        picture_draw_centred(a, picture_of(tile), zoom, focus);
    else
        draw_words(tile, a);
}

struct grid {
    int columns, rows;
    double scale;
};

static struct grid best_grid(struct area a, int tiles, int narrowest, struct picture shape)
{
    struct grid best = {1, 1, 0};
    for (int columns = tiles; columns >= 1; columns--) {
        const int rows = (tiles + columns - 1) / columns;
        const int width = (a.width + GAP) / columns - GAP;
        const int height = a.height / rows - CAPTION_ROWS;
        const double scale = picture_fit(a, shape.width, shape.height, width, height);
        if (tiles == 1 || (width >= narrowest && height >= 1 && scale > best.scale))
            best = (struct grid){columns, rows, scale};
    }
    return best;
}

static const struct picture *leading_picture(const struct gallery *g)
{
    for (size_t i = 0; i < MIN(g->tiles, MOST_TILES); i++)
        if (picture_of(gallery_tile(g, i)))
            return picture_of(gallery_tile(g, i));
    return NULL;
}

static void arrange(struct gallery *g, struct area a, struct picture shape)
{
    const int narrowest = g->by_run ? NARROWEST_RUN_TILE : NARROWEST_TILE;
    const double side = MAX(shape.width, shape.height);
    /* In a small pane, the minimum scale is capped at what a single tile would get. */
    const double least = fmin(fmin(1, LEGIBLE_SIDE / side) * picture_cell_scale(a) / (area_has_pixels(a) ? 2 : 1),
                              best_grid(a, 1, narrowest, shape).scale);
    struct grid grid;
    int tiles = (int)MIN(g->tiles, MOST_TILES);
    while ((grid = best_grid(a, tiles, narrowest, shape)).scale < least)
        tiles--;
    g->columns = grid.columns;
    g->rows = grid.rows;
    const int widest = (a.width + GAP) / grid.columns;
    g->tile_width = CLAMP(MAX(picture_columns(a, shape.width, grid.scale), narrowest) + GAP, 1, MAX(widest, 1));
    g->tile_height = CLAMP(picture_rows(a, shape.height, grid.scale) + CAPTION_ROWS, 1, MAX(a.height / grid.rows, 1));
    const int width = g->tile_width * grid.columns - GAP;
    const int height = g->tile_height * grid.rows;
    g->area = area_part(a, (a.width - width) / 2, (a.height - height) / 2, width, height);
}

static void arrange_as_list(struct gallery *g, struct area a)
{
    g->columns = g->tile_height = 1;
    g->rows = MAX(a.height, 1);
    g->tile_width = a.width + GAP;
    g->area = a;
}

/* What a list says in place of a picture. */
static void write_words(struct tile tile, struct area row)
{
    const struct cached_entry *const p = tile.entry->cached;
    struct buffer text = {0};
    if (tile.sample)
        decoded_item_describe(tile.sample, &text);
    if (tile.sample && tile.sample->fault)
        pen_puts(&row, BAD, tile.sample->fault);
    else if (p && !p->content)
        pen_name(&row, BAD, bytes_of(p->error.text), NULL);
    else
        pen_puts(&row, PLAIN, tile.sample ? buffer_text(&text) : p ? "nothing at this step" : "…");
    buffer_free(&text);
}

static void draw_caption(const struct gallery *g, struct tile tile, bool selected, struct area row)
{
    const struct series *const s = tile.entry->series;
    const char *const leaf = path_base(s->tag->text);
    const struct style style = selected ? ACCENT : PLAIN;
    pen_puts(&row, ACCENT, selected ? "▸" : " ");
    if (g->by_run)
        pen_name(&row, selected ? ACCENT : run_style(run_selection_colour(g->runs, s->run)),
                 name_bytes(run_selection_label(g->runs, s->run)), NULL);
    else if (g->len > 1 && leaf != s->tag->text)
        pen_puts(&row, style, leaf);
    else
        pen_printf(&row, style, "%zu", tile.position);
    if (tile.sample && tile.sample->item.label.len) {
        pen_puts(&row, PLAIN, " ");
        pen_text(&row, FAINT, tile.sample->item.label);
    }
}

void gallery_draw(struct gallery *g, struct area a)
{
    const struct picture_focus whole = {0, 0};
    if (g->tiles == 1 && !g->by_run) {
        tile_draw(gallery_tile(g, 0), a, 1, whole);
        return;
    }
    const struct picture *const leading = leading_picture(g);
    if (leading)
        arrange(g, a, *leading);
    else
        arrange_as_list(g, a);
    g->first_shown = g->selected - g->selected % ((size_t)g->columns * (size_t)g->rows);
    for (int i = 0; i < g->columns * g->rows && g->first_shown + (size_t)i < g->tiles; i++) {
        const size_t index = g->first_shown + (size_t)i;
        struct area place = area_part(g->area, i % g->columns * g->tile_width, i / g->columns * g->tile_height,
                                      g->tile_width - GAP, g->tile_height);
        const struct tile tile = gallery_tile(g, index);
        if (leading) {
            draw_caption(g, tile, index == g->selected, area_take_top(&place, CAPTION_ROWS));
            tile_draw(tile, place, 1, whole);
        } else {
            draw_caption(g, tile, index == g->selected, area_take_left(&place, place.width / 3));
            write_words(tile, area_part(place, 1, 0, place.width, 1));
        }
    }
}

bool gallery_find(const struct gallery *g, int x, int y, size_t *index)
{
    if (!area_contains(g->area, x, y))
        return false;
    *index = g->first_shown + (size_t)((y - g->area.y) / g->tile_height * g->columns + (x - g->area.x) / g->tile_width);
    return *index < g->tiles;
}
