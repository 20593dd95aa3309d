#include "support/points.h"

#include "support/events.h"

struct log_file *points_add_file(struct model *m, const char *run, const char *path)
{
    return model_add_file(m, model_obtain_host(m, NULL),
                          &(struct log_origin){name_of(path), name_of(run), .traits.source = SOURCE_EVENTS}, 0);
}

void points_add(points *p, int64_t step, double value)
{
    VEC_PUSH(p, (struct point){step, time_of_step(step), number_f64(value)});
}

const struct series *points_store(struct model *m, struct log_file *file, const char *tag, const points *p,
                                  struct random *r, size_t most)
{
    struct block_builder builder = {0};
    for (size_t at = 0; at < p->len;) {
        const size_t end = at + (r ? 1 + random_below(r, most) : most);
        for (; at < MIN(end, p->len) && builder_accepts(&builder, p->at[at].value.type); at++)
            builder_add(&builder, p->at[at].step, p->at[at].wall_time, p->at[at].value);
        model_add_block(m, file, (struct series_block){name_of(tag), NULL, KIND_SCALAR, builder_seal(&builder, file)});
    }
    builder_free(&builder);
    model_settle(m);
    return run_series(file->run, name_of(tag), KIND_SCALAR);
}

const struct series *points_as_run(struct model *m, points *p)
{
    char *const run = xformat("run%zu", m->runs.len);
    const struct series *const s = points_store(m, points_add_file(m, run, run), "loss", p, NULL, BLOCK_POINTS);
    free(run);
    VEC_FREE(p);
    return s;
}

bool point_equal(struct point a, struct point b)
{
    return a.step == b.step && load_u64(&a.wall_time) == load_u64(&b.wall_time) && a.value.type == b.value.type &&
           a.value.natural == b.value.natural;
}
