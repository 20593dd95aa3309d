#include "support/brief.h"

#include "data/datum.h"
#include "support/files.h"
#include "support/test.h"

#include <inttypes.h>

enum { HOUR = 3600 };

static struct buffer text;

static void add_series(const struct series *s)
{
    for (uint64_t i = s->kind == KIND_HPARAMS ? series_count(s) - 1 : 0; i < series_count(s); i++) {
        const struct point p = series_point(s, i);
        buffer_printf(&text, "%s%s=", text.len ? " " : "", s->tag->text);
        datum_format(&text, s->kind == KIND_HPARAMS ? datum_unpack(p.value) : datum_number(p.value));
        if (s->kind == KIND_SCALAR)
            buffer_printf(&text, "@%" PRId64, p.step);
    }
}

const char *model_in_brief(const struct model *m)
{
    buffer_truncate(&text, 0);
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        if (!name_is(run->name, "."))
            buffer_printf(&text, "%s%s:", text.len ? " " : "", run->name->text);
        VEC_EACH (j, &run->series)
            add_series(run->series.at[j]);
        VEC_EACH (j, &run->files)
            VEC_EACH (k, &run->files.at[j]->damage)
                buffer_printf(&text, " !%.22s", run->files.at[j]->damage.at[k].cause->text);
    }
    return buffer_text(&text);
}

void put_finished(const char *name, const char *content)
{
    char *const path = xformat("logs/%s", name);
    file_write(path, bytes_of(content));
    file_make_old(path, HOUR);
    free(path);
}

void assert_logs_are(const char *expected)
{
    struct loaded *const l = load_once("logs");
    assert_string_equal(model_in_brief(&l->model), expected);
    assert_same_in_pieces(l, 2, 16);
    load_end(l);
    remove_tree("logs");
}

void assert_reads(const char *name, const char *content, const char *expected)
{
    put_finished(name, content);
    assert_logs_are(expected);
}
