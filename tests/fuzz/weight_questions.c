#include "fuzz/weight_questions.h"

#include "format/tfbundle/single_file.h"
#include "fuzz/fuzz.h"
#include "load/fetch/comparison.h"

/* A few bytes of pickle can repeat more than there is time to read. */
enum { MOST_ENTRIES = 50, MOST_ELEMENTS = 4096 };

static void question_entry(const struct weights *w, const struct weights_entry *e, const char *slice)
{
    struct error err = {0};
    struct weights_reader *const r = weights_open(w, e, bytes_of(slice), &err);
    INSIST(r || err.text[0]);
    if (r && r->tensor.count <= MOST_ELEMENTS)
        question_tensor(&r->tensor);
    INSIST(!r || weights_verify(r, NULL, &err) || err.text[0]);
    weights_close(r);
}

static void compare_with_itself(const struct weights *w)
{
    struct differences d = {0};
    uint64_t count;
    VEC_EACH (i, &w->entries)
        if (shape_count(w->entries.at[i].shape, &count) && count > MOST_ELEMENTS)
            return;
    compare_checkpoints(&d, (const struct weights *[]){w, w});
    INSIST(!d.list.len);
    differences_free(&d);
}

void question_weights(enum format_id format, const char *path)
{
    struct weights w = {0};
    struct error err;
    struct source source;
    if (source_open(&source, path) && formats[format].match)
        formats[format].match(&(struct file_head){.source = &source});
    source_close(&source);
    const bool usable = weights_list(&w, formats[format].weights, path, &err);
    INSIST(usable || err.text[0]);
    for (size_t i = 0; usable && i < MIN(w.entries.len, MOST_ENTRIES); i++) {
        const struct weights_entry *const e = &w.entries.at[i];
        INSIST(weights_find(&w, e->key) && !e->key.data[e->key.len]);
        question_entry(&w, e, "");
        if (w.format == &single_file_format)
            question_entry(&w, e, "3 4 -:2,2");
        weights_diagnose(&w, e);
    }
    if (usable && w.entries.len <= MOST_ENTRIES)
        compare_with_itself(&w);
    weights_free(&w);
}
