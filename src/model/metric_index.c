#include "model/metric_index.h"

#include "base/words.h"

/* A model keeps one from tags to their metrics, and each run one from metrics to its series. Both fill on demand. */
struct metric_index {
    struct map map;
    bool is_filled;
};

struct spelling {
    uint64_t metric;
    const struct series *series;
    struct spelling *next;
    struct tag_meaning meaning;
    bool has_meaning;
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

/* With 0 for each number that stands alone, as in layer_0/loss, so that thousands of tags are worked out as one. */
static const struct name *unnumbered(const struct name *tag)
{
    struct buffer text = {0};
    struct bytes rest = name_bytes(tag);
    for (const uint8_t *from = rest.data; rest.len; from = rest.data) {
        const struct bytes word = word_next(&rest);
        const bool is_number = word.len && strspn((const char *)word.data, "0123456789") == word.len;
        buffer_add(&text, bytes_at(from, (size_t)((is_number ? word.data : rest.data) - from)));
        buffer_repeat(&text, "0", is_number);
    }
    return name_of_buffer(&text);
}

struct tag_meaning tag_meaning_of(const struct model *m, const struct name *tag)
{
    struct spelling *const known = spelling_of(m, tag);
    if (known->has_meaning)
        return known->meaning;
    const struct name *const name = aliased(m, tag);
    const struct name *const pattern = name == tag ? unnumbered(tag) : tag;
    known->meaning = pattern != tag && aliased(m, pattern) == pattern ? tag_meaning_of(m, pattern)
                                                                      : metric_meaning(name_bytes(name));
    known->has_meaning = true;
    return known->meaning;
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
    index->is_filled = false;
}

void metric_index_free(struct metric_index *index)
{
    if (index)
        metric_index_clear(index);
    free(index);
}
