#include "ui/panes/problems.h"

#include "base/human.h"
#include "ui/widget/doc.h"
#include "ui/widget/popup.h"

enum { CAUSE_COLUMN = 22, MOST_LINES = 10000 };

size_t problems_count(const struct model *model)
{
    size_t count = model->problems.len;
    VEC_EACH (i, &model->runs) {
        const struct run *const run = model->runs.at[i];
        for (size_t j = 0; run->has_faults && j < run->files.len; j++)
            if (log_file_has_faults(run->files.at[j]))
                count += run->files.at[j]->damage.len + (run->files.at[j]->error != NULL);
    }
    return count;
}

static void write_path(struct doc *doc, const struct name *path, const struct name *cause)
{
    doc_heading(doc, "%s", path->text);
    if (cause) {
        doc_line(doc, 2);
        doc_text(doc, BAD, name_bytes(cause));
    }
}

static void write_file(struct doc *doc, const struct log_file *file)
{
    if (!log_file_has_faults(file))
        return;
    write_path(doc, file->path, file->error);
    if (file->error)
        doc_puts(doc, PLAIN, "; what was read is kept, and tftop will try again");
    VEC_EACH (i, &file->damage) {
        const struct damage *const d = &file->damage.at[i];
        doc_line(doc, 2);
        if (doc->lines.len > MOST_LINES) {
            doc_printf(doc, FAINT, "and %zu more; --check lists them all", file->damage.len - i);
            return;
        }
        doc_printf(doc, PLAIN, "offset %s", human_exact(number_u64(d->place.offset)).text);
        doc_tab(doc, CAUSE_COLUMN);
        doc_puts(doc, WARNING, d->cause->text);
        doc_printf(doc, PLAIN, "; %s skipped", human_plural(d->place.len, "byte").text);
    }
}

static void write_notes(struct doc *doc, const struct model *model)
{
    log_file_list files = {0};
    model_noted_files(model, &files);
    for (size_t i = 0; i < files.len && doc->lines.len <= MOST_LINES; i++) {
        write_path(doc, files.at[i]->path, NULL);
        const struct name *note;
        for (size_t j = 0; (note = log_file_note(files.at[i], j)); j++) {
            doc_line(doc, 2);
            doc_puts(doc, PLAIN, note->text);
        }
    }
    VEC_FREE(&files);
}

static void write_problems(struct doc *doc, const struct ui_state *ui)
{
    const struct model *const model = ui->model;
    VEC_EACH (i, &model->problems)
        write_path(doc, model->problems.at[i].path, model->problems.at[i].cause);
    VEC_EACH (i, &model->runs)
        VEC_EACH (j, &model->runs.at[i]->files)
            write_file(doc, model->runs.at[i]->files.at[j]);
    if (!doc->lines.len) {
        doc_line(doc, 0);
        doc_puts(doc, GOOD, "Nothing read so far is damaged or unreadable.");
    }
    write_notes(doc, model);
}

struct pane *problems_create(struct ui_state *ui)
{
    return text_popup_create(ui, "Problems", write_problems);
}
