#include "ui/media/saving.h"

#include "data/media.h"
#include "io/save_dir.h"
#include "load/fetch/entry_reader.h"

struct save_task {
    struct task task;
    struct entry_ref ref;
    size_t sample;
    struct buffer figure; /* what to save, unless it is the sample */
    struct buffer stem;
    struct protected_dirs protected;
    const char *home; /* or NULL */

    bool saved;
    struct buffer report;
};

static bool save_in(const struct save_task *s, const char *directory, const char *extension, struct bytes content,
                    struct saved *out, struct error *err)
{
    struct save_dir dir;
    const bool saved = save_dir_open(&dir, directory, &s->protected, err) &&
                       save_dir_write(&dir, s->stem.at, 1, extension, content, out, err);
    save_dir_close(&dir);
    return saved;
}

static void save(struct save_task *s, const char *extension, struct bytes content)
{
    struct saved saved = {0};
    struct error here;
    struct error at_home = {"HOME is not set"};
    protected_dirs_resolve(&s->protected);
    const bool saved_here = save_in(s, ".", extension, content, &saved, &here);
    s->saved = saved_here || (s->home && save_in(s, s->home, extension, content, &saved, &at_home));
    if (!s->saved)
        buffer_printf(&s->report, "Not saved. %s; %s. Use %s.", here.text, at_home.text,
                      s->figure.len ? "--plot --format svg" : "--extract DIR");
    else
        buffer_printf(&s->report, "%s %s", saved.was_there ? "Already saved as" : "Saved as", saved.path);
    if (s->saved && !saved_here)
        buffer_printf(&s->report, " (%s)", here.text);
    free(saved.path);
}

static void save_sample(struct task *task)
{
    struct save_task *const s = (struct save_task *)task;
    struct entry_reader reader = {0};
    struct arena arena = {0};
    struct logged_value value;
    struct media_items items;
    struct error err = {"the entry has no such sample"};
    if (entry_read_value(&reader, &s->ref, &arena, &value, &err) && media_from_value(&value, &arena, &items, &err) &&
        s->sample < items.len)
        save(s, media_extension(items.at[s->sample].format), items.at[s->sample].encoded);
    else
        buffer_printf(&s->report, "Not saved: %s", err.text);
    arena_free(&arena);
    entry_reader_close(&reader);
}

static void save_figure(struct task *task)
{
    struct save_task *const s = (struct save_task *)task;
    save(s, "svg", buffer_bytes(&s->figure));
}

static void release(struct task *task)
{
    struct save_task *const s = (struct save_task *)task;
    buffer_free(&s->stem);
    buffer_free(&s->figure);
    buffer_free(&s->report);
    protected_dirs_free(&s->protected);
}

static struct save_task *save_task_create(const struct ui_state *ui, void (*work)(struct task *))
{
    struct save_task *const saving = xmalloc(sizeof *saving);
    *saving = (struct save_task){{.work = work, .release = release},
                                 .protected = load_protected_dirs(ui->load, ui->model),
                                 .home = getenv("HOME")};
    return saving;
}

void saving_start_figure(struct task **slot, const struct ui_state *ui, struct bytes name, struct buffer svg)
{
    struct save_task *const saving = save_task_create(ui, save_figure);
    saving->figure = svg;
    save_dir_add_name(&saving->stem, name);
    task_start(slot, &saving->task, ui->pool);
}

void saving_announce(struct task **slot, struct ui_state *ui)
{
    const struct save_task *const s = (const struct save_task *)*slot;
    if (!s || !s->task.done)
        return;
    ui_notify(ui, s->saved ? GOOD : WARNING, "%s", buffer_text(&s->report));
    task_drop(slot);
}

void saving_start(struct task **slot, const struct ui_state *ui, const struct series *s, const struct entry_ref *ref,
                  size_t sample)
{
    struct save_task *const saving = save_task_create(ui, save_sample);
    saving->ref = *ref;
    saving->sample = sample;
    if (!name_is(s->run->name, ".")) {
        save_dir_add_name(&saving->stem, name_bytes(s->run->name));
        buffer_putc(&saving->stem, '_');
    }
    save_dir_add_name(&saving->stem, name_bytes(s->tag));
    buffer_putc(&saving->stem, '_');
    save_dir_add_place(&saving->stem, ref->step, sample);
    task_start(slot, &saving->task, ui->pool);
}

void saving_draw(const struct task *task, struct area *a)
{
    const struct save_task *const s = (const struct save_task *)task;
    const struct bytes report = task->done ? buffer_bytes(&s->report) : bytes_of("Saving…");
    const int width = MAX(a->width - 2, 1);
    int rows = 0;
    for (struct bytes rest = report; rest.len; rows++)
        rest = bytes_from(rest, wrap_point(rest, width));
    const struct area place = area_take_bottom(a, rows);
    struct bytes rest = report;
    for (int y = 0; y < rows; y++) {
        const struct bytes line = bytes_at(rest.data, wrap_point(rest, width));
        area_text(place, 1, y, !task->done ? FAINT : s->saved ? GOOD : WARNING, line);
        rest = bytes_from(rest, line.len);
    }
}
