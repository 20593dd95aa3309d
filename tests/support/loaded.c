#include "support/loaded.h"

#include "base/clock.h"
#include "support/files.h"
#include "support/test.h"

#include <inttypes.h>

enum { PATIENCE_SECONDS = 20 };
/* A condition may be met by another thread without any work arriving, so it is looked at this often. */
#define GLANCE_SECONDS 0.02

struct loaded *load_start(const char *path, struct load_options options)
{
    struct loaded *const l = xcalloc(1, sizeof *l);
    l->path = path;
    options.paths = &l->path;
    options.path_count = 1;
    l->loader = loader_create(model_sink(&l->model), &options);
    return l;
}

struct loaded *load_with(const char *path, struct load_options options)
{
    struct loaded *const l = load_start(path, options);
    LOAD_UNTIL(l, load_is_idle(l));
    return l;
}

struct loaded *load_once(const char *path)
{
    return load_with(path, (struct load_options){.threads = 1});
}

struct loaded *load_log(const struct buffer *log)
{
    file_write("events.out.tfevents.0", buffer_bytes(log));
    return load_once("events.out.tfevents.0");
}

void load_end(struct loaded *l)
{
    loader_destroy(l->loader);
    model_free(&l->model);
    free(l);
}

double load_deadline(void)
{
    return clock_steady() + PATIENCE_SECONDS;
}

void load_step(struct loaded *l, double deadline, const char *awaited)
{
    assert_that(clock_steady() < deadline, "gave up waiting for %s", awaited);
    loader_wait(l->loader, clock_steady() + GLANCE_SECONDS);
}

static void describe_points(struct buffer *out, const char *heading, const struct chain *chain)
{
    VEC_EACH (i, chain) {
        const struct block *const b = chain->at[i].block;
        struct block_points points;
        block_unpack(b, &points);
        for (size_t j = 0; j < b->count; j++)
            buffer_printf(out, "%s step %" PRId64 " time %" PRIx64 " type %d bits %" PRIx64 " in %s\n", heading,
                          points.steps[j], load_u64(&points.times[j]), b->type, block_value(b, j).natural,
                          b->file->path->text);
    }
}

static void describe_series(struct buffer *out, const struct series *s)
{
    buffer_printf(out, "series %s kind %d plugin %s\n", s->tag->text, s->kind, s->plugin ? s->plugin->text : "-");
    describe_points(out, "point", &s->all);
    describe_points(out, "survivor", &s->survivors);
    for (size_t i = 0; s->lines && i < series_line_count(s); i++) {
        buffer_printf(out, "line %zu\n", i);
        describe_series(out, series_line(s, i));
    }
    buffer_printf(out, "%" PRIu64 " current, %" PRIu64 " superseded\n", s->count, s->superseded);
    buffer_printf(out, "min %a at %" PRIu64 ", max %a at %" PRIu64 ", %" PRIu64 " not finite from %" PRIu64 "\n",
                  s->stats.min, s->stats.min_at, s->stats.max, s->stats.max_at, s->stats.nonfinite,
                  s->stats.first_nonfinite_at);
}

static const char *text_of(const struct name *name)
{
    return name ? name->text : "-";
}

static void describe_facts(struct buffer *out, const struct log_facts *f)
{
    buffer_printf(out, "source %d outcome %d title %s plan %" PRId64 " ended %a unit %d phase %d parts %d deleted %d\n",
                  f->source, f->outcome, text_of(f->title), f->planned_steps, f->ended_at, f->unit, f->phase,
                  f->has_parts, f->is_deleted);
    buffer_printf(out, "cause %d detail %s again %d\n", f->cause, text_of(f->detail), f->has_trained_again);
    buffer_printf(out, "project %s from zero %d next call %" PRId64 " history %" PRIu64 "\n", text_of(f->project),
                  f->counts_from_zero, f->next_call, f->history);
}

static void describe_file(struct buffer *out, const struct log_file *file)
{
    buffer_printf(out, "format %d identity %s role %d notice %s\n", file->format.id, text_of(file->identity),
                  file->traits.role, text_of(file->notice));
    describe_facts(out, &file->facts);
    VEC_EACH (i, &file->notes)
        buffer_printf(out, "note %s\n", file->notes.at[i]->text);
    buffer_printf(out, "file %s records %" PRIu64 " error %s\n", file->path->text, file->records, text_of(file->error));
    VEC_EACH (i, &file->damage) {
        const struct damage *const d = &file->damage.at[i];
        buffer_printf(out, "damage at %" PRIu64 " of %" PRIu64 ": %s\n", d->place.offset, d->place.len, d->cause->text);
    }
}

static void describe_source(struct buffer *out, const struct file_set *source)
{
    const struct membership *const m = &source->membership;
    buffer_printf(out, "source %s partner %s reasons %u earlier %d echo %d\n", source->name->text, text_of(m->partner),
                  m->reasons, m->is_earlier_try, m->is_echo);
    VEC_EACH (i, &source->offered)
        buffer_printf(out, "offered %s\n", source->offered.at[i]->name->text);
}

static void describe_problems(struct buffer *out, const struct model *m)
{
    VEC(const struct name *) lines = {0};
    VEC_EACH (i, &m->problems) {
        char *const line = xformat("problem %s: %s\n", m->problems.at[i].path->text, m->problems.at[i].cause->text);
        VEC_PUSH(&lines, name_of(line));
        free(line);
    }
    VEC_SORT(&lines, name_compare_indirect);
    VEC_EACH (i, &lines)
        buffer_add(out, name_bytes(lines.at[i]));
    VEC_FREE(&lines);
}

static struct buffer describe(const struct model *m)
{
    struct buffer out = {0};
    describe_problems(&out, m);
    VEC_EACH (i, &m->assets) {
        const struct asset *const a = &m->assets.at[i];
        buffer_printf(&out, "asset %s run %s owner %s kind %d format %d\n", a->path->text, a->run->text,
                      text_of(a->owner), a->kind, a->format.id);
    }
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        buffer_printf(&out, "run %s last step %" PRId64 " nonfinite %d damaged %d writers %u\n", run->name->text,
                      run->last_step, run->nonfinite, run->damaged, run->writers);
        describe_facts(&out, &run->facts);
        VEC_EACH (j, &run->sources)
            describe_source(&out, run->sources.at[j]);
        VEC_EACH (j, &run->files)
            describe_file(&out, run->files.at[j]);
        VEC_EACH (j, &run->series)
            describe_series(&out, run->series.at[j]);
    }
    return out;
}

/* The first lines that differ, to be freed; NULL if the models are the same. */
static char *difference(const struct model *a, const struct model *b)
{
    struct buffer texts[] = {describe(a), describe(b)};
    char *found = NULL;
    for (struct bytes x = buffer_bytes(&texts[0]), y = buffer_bytes(&texts[1]); !found && (x.len || y.len);) {
        const struct bytes left = bytes_cut(&x, '\n');
        const struct bytes right = bytes_cut(&y, '\n');
        if (!bytes_equal(left, right))
            found = xformat("'%.*s' against '%.*s'", (int)left.len, left.data, (int)right.len, right.data);
    }
    buffer_free(&texts[0]);
    buffer_free(&texts[1]);
    return found;
}

void assert_same_model(const struct model *a, const struct model *b)
{
    const char *const found = difference(a, b);
    assert_that(!found, "%s", found);
}

void assert_catches_up(struct loaded *l)
{
    struct loaded *const fresh = load_once(l->path);
    const double deadline = load_deadline();
    for (char *found; (found = difference(&l->model, &fresh->model)) || !load_is_idle(l); free(found)) {
        const uint64_t version = l->model.version;
        do
            load_step(l, deadline, found ? found : "the loader to be idle");
        while (!load_is_idle(l) || (found && l->model.version == version));
    }
    load_end(fresh);
}

void assert_same_in_pieces(const struct loaded *whole, int threads, uint64_t piece_bytes)
{
    const struct load_options options = {.threads = threads, .piece_bytes = piece_bytes};
    struct loaded *const pieces = load_with(whole->path, options);
    assert_same_model(&pieces->model, &whole->model);
    load_end(pieces);
}

const struct series *find_series(const struct loaded *l, const char *run, const char *tag, enum series_kind kind)
{
    const struct run *const found = model_run(&l->model, name_of(run));
    return found ? run_series(found, name_of(tag), kind) : NULL;
}

uint64_t count_scalars(const struct loaded *l, const char *run, const char *tag)
{
    const struct series *const s = find_series(l, run, tag, KIND_SCALAR);
    return s ? series_count(s) : 0;
}

const struct log_file *first_file(const struct loaded *l, const char *run)
{
    const struct run *const found = model_run(&l->model, name_of(run));
    assert_that(found && found->files.len, "no run %s", run);
    return found->files.at[0];
}
