/* The Images view: one step's samples, or one sample in each run, side by side or enlarged. It lists audio too. */
#include "ui/media/gallery.h"
#include "ui/media/media.h"
#include "ui/media/saving.h"

#include <ctype.h>

enum { DEEPEST_ZOOM = 7 };

struct image_view {
    struct viewer viewer;
    bool by_run;
    size_t sample;
    int zoom; /* 0 for the gallery, 1 for one sample, and twice as large for each more */
    struct picture_focus focus;
    struct gallery gallery;
    struct task *saving;
};

static void sync(struct pane *pane)
{
    struct image_view *const v = (struct image_view *)pane;
    viewer_sync(pane);
    v->gallery = (struct gallery){.runs = &v->viewer.pane.ui->runs, .by_run = v->by_run};
}

/* TensorFlow 1 logs each sample under its own tag, NAME/image/N. Returns the tag without N; empty for other tags. */
static struct bytes family_of(const struct series *s)
{
    struct bytes tag = name_bytes(s->tag);
    while (tag.len && isdigit(tag.data[tag.len - 1]))
        tag.len--;
    return bytes_ends(tag, s->kind == KIND_IMAGE ? "/image/" : "/audio/") ? tag : bytes_of("");
}

static void gather_family(const struct tag_list *tags, struct peers *out)
{
    const struct bytes family = family_of(tags->selected);
    size_t first = tags->list.cursor;
    size_t end = first + 1;
    while (family.len && first && bytes_equal(family_of(tags->rows.at[first - 1]), family))
        first--;
    first += (tags->list.cursor - first) / MOST_PEERS * MOST_PEERS;
    while (family.len && end < MIN(tags->rows.len, first + MOST_PEERS) &&
           bytes_equal(family_of(tags->rows.at[end]), family))
        end++;
    *out = (struct peers){.len = end - first};
    memcpy(out->at, tags->rows.at + first, out->len * sizeof *out->at);
}

static size_t fill_gallery(struct image_view *v)
{
    struct viewer *const viewer = &v->viewer;
    struct peers peers = {{viewer->tags->selected}, 1};
    if (v->by_run)
        viewer_gather_runs(viewer, &peers);
    else
        gather_family(viewer->tags, &peers);
    size_t share = MOST_KEPT_PIXELS;
    while (share * peers.len > MOST_KEPT_PIXELS)
        share /= 2;
    for (size_t i = 0; i < peers.len; i++) {
        const struct series *const s = peers.at[i];
        const bool selected = s == viewer->tags->selected;
        const struct entry_key key = {timeline_entry_of(&viewer->timeline, s),
                                      .size = selected && v->zoom ? MOST_KEPT_PIXELS : share};
        gallery_add(&v->gallery, s, selected ? viewer_current(viewer, key) : entry_cache_get(&viewer->cache, s, &key),
                    v->sample, selected);
    }
    return peers.left_out;
}

static void write_facts(const struct gallery *g, struct area row)
{
    const struct tile tile = gallery_tile(g, g->selected);
    struct buffer facts = {0};
    if (g->tiles > 1)
        buffer_printf(&facts, "%zu of %zu %s%s", g->selected + 1, g->tiles, g->by_run ? "runs" : "samples",
                      tile.sample ? ": " : "");
    if (tile.sample)
        decoded_item_describe(tile.sample, &facts);
    pen_printf(&row, PLAIN, " %s", buffer_text(&facts));
    static const char advice[] = "  W saves it";
    if (tile.sample && !tile.sample->picture.pixels && row.width >= (int)strlen(advice))
        pen_puts(&row, FAINT, advice);
    buffer_free(&facts);
}

static double magnification(const struct image_view *v)
{
    return ldexp(1, v->zoom - 1);
}

static void draw(struct pane *pane)
{
    struct image_view *const v = (struct image_view *)pane;
    struct area inside;
    struct area title;
    if (!viewer_start_drawing(&v->viewer, &inside, &title))
        return;
    const size_t left_out = fill_gallery(v);
    pen_puts(&title, PLAIN, v->by_run ? "· in each run " : "");
    if (left_out)
        pen_printf(&title, WARNING, "· %s not drawn ", human_plural(left_out, "run").text);
    if (v->zoom)
        pen_printf(&title, WARNING, "· zoom ×%.0f ", magnification(v));
    if (v->saving)
        saving_draw(v->saving, &inside);
    else
        write_facts(&v->gallery, area_take_bottom(&inside, 1));
    inside = area_part(inside, 1, 0, inside.width - 2, inside.height);
    if (v->zoom)
        tile_draw(gallery_tile(&v->gallery, v->gallery.selected), inside, magnification(v), v->focus);
    else
        gallery_draw(&v->gallery, inside);
}

static void select_tile(struct image_view *v, size_t index)
{
    struct ui_state *const ui = v->viewer.pane.ui;
    const struct tile tile = gallery_tile(&v->gallery, index);
    v->sample = v->by_run ? v->sample : tile.position;
    ui->settings.tags[KIND_IMAGE] = tile.entry->series->tag;
    run_selection_select(&ui->runs, tile.entry->series->run);
}

/* Moves over an enlarged picture, and otherwise from tile to tile. */
static void move(struct image_view *v, enum action action)
{
    const bool forward = action == ACT_DOWN || action == ACT_PAN_RIGHT;
    if (v->zoom > 1) {
        double *const along = action == ACT_UP || action == ACT_DOWN ? &v->focus.y : &v->focus.x;
        *along = CLAMP(*along + (forward ? 0.5 : -0.5) / magnification(v), 0.0, 1.0);
    } else {
        select_tile(v, (v->gallery.selected + (forward ? 1 : v->gallery.tiles - 1)) % v->gallery.tiles);
    }
}

/* A lone sample fills the pane already. */
static void zoom(struct image_view *v, int by)
{
    v->zoom = CLAMP(v->zoom + by, 0, DEEPEST_ZOOM);
    v->zoom += v->zoom == 1 && v->gallery.tiles == 1 ? by : 0;
    if (v->zoom <= 1)
        v->focus = (struct picture_focus){0.5, 0.5};
}

static void save(struct image_view *v)
{
    const struct tile tile = gallery_tile(&v->gallery, v->gallery.selected);
    const struct cached_entry *const p = tile.entry->cached;
    if (v->saving)
        ui_notify(v->viewer.pane.ui, WARNING, "Still saving the last one");
    else
        saving_start(&v->saving, v->viewer.pane.ui, tile.entry->series, p ? &p->key.ref : &v->viewer.timeline.ref,
                     tile.position);
}

static void dismiss_report(struct image_view *v)
{
    if (v->saving && v->saving->done)
        task_drop(&v->saving);
}

static bool act(struct pane *pane, enum action action)
{
    struct image_view *const v = (struct image_view *)pane;
    dismiss_report(v);
    if (!v->gallery.tiles)
        return false;
    if (action == ACT_UP || action == ACT_DOWN || action == ACT_PAN_LEFT || action == ACT_PAN_RIGHT)
        move(v, action);
    else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT || (action == ACT_ENTER && !v->zoom))
        zoom(v, action == ACT_ZOOM_OUT ? -1 : 1);
    else if (action == ACT_RESET || ((action == ACT_BACK || action == ACT_ENTER) && v->zoom))
        zoom(v, -DEEPEST_ZOOM);
    else if (action == ACT_STYLE)
        v->by_run = !v->by_run;
    else if (action == ACT_SAVE)
        save(v);
    else
        return timeline_act(&v->viewer.timeline, pane->ui, action);
    return true;
}

static void point(struct pane *pane, struct pointer pointer)
{
    struct image_view *const v = (struct image_view *)pane;
    size_t index;
    dismiss_report(v);
    if (timeline_point(&v->viewer.timeline, pointer) || pointer.gesture != GESTURE_PRESS ||
        !gallery_find(&v->gallery, pointer.x, pointer.y, &index))
        return;
    if (index == v->gallery.selected)
        zoom(v, 1);
    select_tile(v, index);
}

void images_build(struct view *view, struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_LEFT, "step", ACT_RIGHT},
        {ACT_PAN_LEFT, "sample", ACT_PAN_RIGHT},
        {ACT_ZOOM_IN, "zoom", ACT_ZOOM_OUT},
        {ACT_SAVE, "save"},
        {ACT_STYLE, "runs"},
        {ACT_FULL, "full"},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_SEARCH, "search"},
        {ACT_GO_TO, "go to"},
        {ACT_NONE},
    };
    static const struct viewer_type type = {
        sizeof(struct image_view), {sync, draw, act, point, hints}, {decoded_media_make}, KIND_IMAGE, KIND_AUDIO,
        "images or audio"};
    struct image_view *const v = viewer_build(view, ui, &type);
    v->focus = (struct picture_focus){0.5, 0.5};
}
