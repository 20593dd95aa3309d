/* --extract: saves each image and audio clip as DIR/RUN/TAG/FILE, and lists them. */
#include "base/human.h"
#include "data/media.h"
#include "io/save_dir.h"
#include "report/entries/entries.h"

struct extraction {
    struct entry_visit visit;
    const char *path;
    struct protected_dirs protected;
    struct save_dir top, folder; /* opened once there is something to put in them */
    const struct series *folder_of;
    struct map entries_by_step; /* of that series: counts */
    uint64_t were_there;
};

static bool open_folder(struct extraction *x, struct error *err)
{
    const struct series *const s = x->visit.series;
    save_dir_close(&x->folder);
    map_free_values(&x->entries_by_step);
    x->folder_of = s;
    if (!x->top.path && !save_dir_open(&x->top, x->path, &x->protected, err))
        return false;
    if (name_is(s->run->name, "."))
        return save_dir_open_within(&x->folder, &x->top, name_bytes(s->tag), err);
    struct save_dir run;
    const bool open = save_dir_open_within(&run, &x->top, name_bytes(s->run->name), err) &&
                      save_dir_open_within(&x->folder, &run, name_bytes(s->tag), err);
    save_dir_close(&run);
    return open;
}

/* Returns how many entries so far have had this one's step. */
static uint64_t count_entry(struct extraction *x)
{
    const uint64_t key = (uint64_t)x->visit.ref.step;
    uint64_t *count = map_get(&x->entries_by_step, key);
    if (!count) {
        count = xcalloc(1, sizeof *count);
        map_put(&x->entries_by_step, key, count);
    }
    return ++*count;
}

static void write_side(struct rows *rows, uint32_t pixels)
{
    if (pixels)
        row_int(rows, pixels);
    else
        row_null(rows);
}

static void write_row(struct entry_visit *v, size_t sample, const struct media_item *item, const char *path)
{
    entry_visit_start_row(v);
    row_number(&v->rows, number_u64(sample));
    row_word(&v->rows, media_format_name(item->format));
    write_side(&v->rows, item->width);
    write_side(&v->rows, item->height);
    row_number(&v->rows, number_u64(item->encoded.len));
    row_text(&v->rows, bytes_of(path));
}

static bool save_items(struct extraction *x, struct media_items items, struct error *err)
{
    bool going = x->folder_of == x->visit.series || open_folder(x, err);
    const uint64_t copy = count_entry(x);
    for (size_t i = 0; going && i < items.len; i++) {
        struct buffer stem = {0};
        struct saved saved;
        save_dir_add_place(&stem, x->visit.ref.step, i);
        going = save_dir_write(&x->folder, stem.at, copy, media_extension(items.at[i].format), items.at[i].encoded,
                               &saved, err);
        if (going) {
            write_row(&x->visit, i, &items.at[i], saved.path);
            x->were_there += saved.was_there;
            free(saved.path);
        }
        buffer_free(&stem);
    }
    return going;
}

static bool extract_entry(struct entry_visit *v, struct error *err)
{
    struct media_items items;
    if (!media_from_value(&v->value, &v->arena, &items, err))
        return false;
    v->stopped = items.len && !save_items((struct extraction *)v, items, err);
    if (v->stopped)
        complain("%s", err->text);
    return true;
}

enum exit_status report_extract(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct extraction x = {.path = r->request->extract_to, .protected = load_protected_dirs(&r->load, &r->model)};
    protected_dirs_resolve(&x.protected);
    rows_start(&x.visit.rows, r->request->format, "run tag step sample format width height bytes file");
    report_entries(r, KIND_IMAGE, &x.visit, extract_entry);
    report_entries(r, KIND_AUDIO, &x.visit, extract_entry);
    const uint64_t count = rows_finish(&x.visit.rows);
    if (x.were_there)
        complain("%s already there, with the same content", human_plural(x.were_there, "file").text);
    save_dir_close(&x.folder);
    save_dir_close(&x.top);
    map_free_values(&x.entries_by_step);
    protected_dirs_free(&x.protected);
    return x.visit.stopped ? EXIT_TROUBLE : report_conclude(r, count, "images or audio");
}
