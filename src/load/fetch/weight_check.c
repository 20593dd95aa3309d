#include "load/fetch/weight_check.h"

#include "base/pool.h"
#include "format/held_weights.h"

struct shared_work {
    const struct weights *weights;
    struct weight_result *results;
    atomic_size_t next;
};

static void check_entry(const struct weights *w, const struct weights_entry *e, struct weight_result *out)
{
    if ((dtype_info(e->dtype)->class == CLASS_OPAQUE && e->shape.has_rank) || e->fault == held_sparse_fault) {
        out->verdict =
            e->role == AS_PARAMETER && (!e->dtype || dtype_is_numeric(e->dtype)) ? WEIGHT_UNDECODED : WEIGHT_OPAQUE;
        return;
    }
    struct error err;
    struct weights_reader *const r = weights_open(w, e, bytes_of(""), &err);
    /* Damage must not be mistaken for a weight that diverged. */
    const bool read = r && nonfinite_find(&out->found, &r->tensor, NULL, &err) && weights_verify(r, NULL, &err);
    const bool is_nonfinite = read && nonfinite_is_fault(&r->tensor, e->role, out->found.nan, out->found.infinite);
    weights_close(r);
    out->verdict = !read ? WEIGHT_FAILED : is_nonfinite ? WEIGHT_NONFINITE : WEIGHT_SOUND;
    out->error = read ? NULL : xstrdup(err.text);
}

static void *work(void *context)
{
    struct shared_work *const s = context;
    for (size_t i; (i = s->next++) < s->weights->entries.len;)
        if (s->results[i].verdict == WEIGHT_WANTED && s->weights->entries.at[i].dtype != DTYPE_STRING)
            check_entry(s->weights, &s->weights->entries.at[i], &s->results[i]);
    return NULL;
}

void weights_check(const struct weights *w, struct weight_result *results, int threads)
{
    struct shared_work s = {w, results};
    VEC(pthread_t) helpers = {0};
    while (helpers.len + 1 < MIN((size_t)threads, w->entries.len))
        VEC_PUSH(&helpers, thread_start(work, &s));
    work(&s);
    VEC_EACH (i, &helpers)
        pthread_join(helpers.at[i], NULL);
    VEC_FREE(&helpers);
    /* A tensor of strings is held whole, so these go one at a time. */
    VEC_EACH (i, &w->entries)
        if (results[i].verdict == WEIGHT_WANTED)
            check_entry(w, &w->entries.at[i], &results[i]);
}
