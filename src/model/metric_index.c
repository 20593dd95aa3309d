#include "model/metric_index.h"

#include "base/words.h"

#include <ctype.h>

/* A model keeps one from tags to their metrics, and each run one from metrics to its series. Both fill on demand. */
struct metric_index {
    struct map map;
    struct map meanings; /* by tag_pattern */
    bool is_filled;
};

struct spelling {
    uint64_t metric;
    const struct series *series;
    struct spelling *next;
};

static const struct name *aliased(const struct model *m, const struct name *tag)
{
    return m->naming.alias ? m->naming.alias(m->naming.context, tag) : tag;
}

static struct spelling *spelling_of(const struct model *m, const struct name *tag)
{
    struct spelling *known = map_get(&m->metrics->map, map_key(tag));
    if (!known) {
        known = xmalloc(sizeof *known);
        *known = (struct spelling){metric_key(name_bytes(aliased(m, tag)))};
        map_put(&m->metrics->map, map_key(tag), known);
    }
    return known;
}

uint64_t metric_id(const struct model *m, const struct name *tag)
{
    return spelling_of(m, tag)->metric;
}

uint64_t tag_pattern(const struct name *tag)
{
    uint64_t hash = 0;
    for (const char *at = tag->text, *const end = at + tag->len; at < end; at++) {
        const char *after = at;
        while (isdigit((uint8_t)*after) && (at == tag->text || !isalnum((uint8_t)at[-1])))
            after++;
        const bool is_number = after > at && !isalnum((uint8_t)*after);
        hash = (hash + 1 + (is_number ? '0' : (uint8_t)*at)) * 0x9E3779B97F4A7C15U;
        at = is_number ? after - 1 : at;
    }
    return hash;
}

struct tag_meaning tag_meaning_of(const struct model *m, const struct name *tag)
{
    const struct name *const name = aliased(m, tag);
    const uint64_t pattern = tag_pattern(name);
    struct tag_meaning *known = map_get(&m->metrics->meanings, pattern);
    if (!known) {
        known = xmalloc(sizeof *known);
        *known = metric_meaning(name_bytes(name));
        map_put(&m->metrics->meanings, pattern, known);
    }
    return *known;
}

static void fill(const struct run *run)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    for (size_t i = 0; i < scalars.len; i++) {
        if (scalars.at[i]->is_defined)
            continue;
        const uint64_t metric = metric_id(run->model, scalars.at[i]->tag);
        struct spelling *const spelling = xmalloc(sizeof *spelling);
        *spelling = (struct spelling){metric, scalars.at[i], map_get(&run->metrics->map, metric)};
        map_put(&run->metrics->map, metric, spelling);
    }
    run->metrics->is_filled = true;
}

/* HuggingFace's train_loss is a single point, the mean of the whole run. */
static int nearness(const struct series *s, const struct name *tag)
{
    return 2 * (chain_count(&s->all) > 1) +
           (strcmp(words_join(name_bytes(s->tag)).text, words_join(name_bytes(tag)).text) == 0);
}

const struct series *run_scalars(const struct run *run, const struct name *tag)
{
    const struct series *found = run_series(run, tag, KIND_SCALAR);
    if (found || !tag)
        return found;
    if (!run->metrics->is_filled)
        fill(run);
    const struct spelling *each = map_get(&run->metrics->map, metric_id(run->model, tag));
    if (!each || !each->next)
        return each ? each->series : NULL;
    for (int best = -1; each; each = each->next) {
        const int own = nearness(each->series, tag);
        found = own > best ? each->series : own == best ? NULL : found;
        best = MAX(best, own);
    }
    return found;
}

struct metric_index *metric_index_create(void)
{
    return xcalloc(1, sizeof(struct metric_index));
}

void metric_index_clear(struct metric_index *index)
{
    size_t cursor = 0;
    for (struct spelling *each; (each = map_next(&index->map, &cursor));)
        for (struct spelling *next; each; each = next) {
            next = each->next;
            free(each);
        }
    map_free(&index->map);
    map_free_values(&index->meanings);
    index->is_filled = false;
}

void metric_index_free(struct metric_index *index)
{
    if (index)
        metric_index_clear(index);
    free(index);
}
