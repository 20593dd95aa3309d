#include "model/run_series.h"

#include "base/hash.h"

const struct series *run_series(const struct run *run, const struct name *tag, enum series_kind kind)
{
    return map_get(&run->series_by_key, series_key(tag, kind));
}

static int compare_series(const void *a, const void *b)
{
    const struct series *const x = *(const struct series *const *)a;
    const struct series *const y = *(const struct series *const *)b;
    return x->kind != y->kind ? ORDER(x->kind, y->kind) : name_compare(x->tag, y->tag);
}

static void order_series(struct run *run)
{
    /* Readers deliver tags in order, so the sort is usually not needed. */
    bool in_order = true;
    for (size_t i = 1; in_order && i < run->series.len; i++)
        in_order = compare_series(&run->series.at[i - 1], &run->series.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&run->series, compare_series);
    size_t at = 0;
    for (size_t kind = 0; kind <= KIND_COUNT; kind++) {
        while (at < run->series.len && run->series.at[at]->kind < kind)
            at++;
        run->kind_start[kind] = at;
    }
}

static int compare_ranks(const void *a, const void *b)
{
    return ORDER((*(const struct log_file *const *)a)->rank, (*(const struct log_file *const *)b)->rank);
}

/* TensorFlow 1 names a tag's plugin once, and not again when its writer is reopened. */
static enum series_kind kind_in_run(const struct run *run, const struct strand *strand)
{
    for (enum series_kind kind = KIND_HISTOGRAM; strand->kind == KIND_OTHER && !strand->plugin && kind < KIND_OTHER;
         kind++) {
        const struct series *const s = run_series(run, strand->tag, kind);
        if (s && s->strands && s->plugin)
            return kind;
    }
    return strand->kind;
}

/* How the strands of one run are named, and which of them are shown. */
struct linking {
    struct run *run;
    bool has_phases;      /* its files hold several phases, so their tags need a prefix */
    bool has_sources;     /* it has several sources, so some tags may be duplicates */
    bool has_replaced;    /* some hyperparameters may have been replaced */
    struct map tags;      /* a tag -> a strand of the highest-priority source that has it */
    struct map metrics;   /* the same for a metric_key */
    struct map spellings; /* a metric_key and a source -> its tag there, or this map's address if there are several */
};

static const struct name *tag_in_run(const struct linking *l, const struct strand *strand)
{
    const enum phase phase = l->has_phases && strand->kind == KIND_SCALAR ? strand->file->facts.phase : PHASE_NONE;
    return phase && !phase_in_name(name_bytes(strand->tag))
               ? name_format("%s/%s", phase_prefix(phase), strand->tag->text)
               : strand->tag;
}

static void keep_first_source(struct map *map, uint64_t key, const struct strand *strand)
{
    const struct strand *const held = map_get(map, key);
    if (!held || strand->file->facts.source < held->file->facts.source)
        map_put_const(map, key, strand);
}

static void note_metric(struct linking *l, const struct strand *strand)
{
    const struct name *const tag = tag_in_run(l, strand);
    const uint64_t metric = metric_key(name_bytes(tag));
    const uint64_t in_source = hash_mix(metric, strand->file->facts.source);
    const void *const spelling = map_get(&l->spellings, in_source);
    keep_first_source(&l->tags, map_key(tag), strand);
    keep_first_source(&l->metrics, metric, strand);
    map_put_const(&l->spellings, in_source, !spelling || spelling == tag ? (const void *)tag : &l->spellings);
}

static void survey(struct linking *l)
{
    const struct log_file *first = NULL;
    VEC_EACH (i, &l->run->files) {
        const struct log_file *const file = l->run->files.at[i];
        l->has_replaced = l->has_replaced || file->facts.source == SOURCE_WANDB;
        if (!file->has_scalars || file->is_copy)
            continue;
        first = first ? first : file;
        l->has_phases = l->has_phases || file->facts.phase != first->facts.phase;
        l->has_sources = l->has_sources || file->facts.source != first->facts.source;
    }
    for (size_t i = 0; l->has_sources && i < l->run->files.len; i++)
        for (size_t j = 0; !l->run->files.at[i]->is_copy && j < l->run->files.at[i]->strands.len; j++)
            if (l->run->files.at[i]->strands.at[j]->kind == KIND_SCALAR)
                note_metric(l, l->run->files.at[i]->strands.at[j]);
}

/* Whether a higher-priority source has the tag, or the metric. Two spellings in one source are two metrics. */
static bool is_duplicate(const struct linking *l, const struct strand *strand, const struct name *tag)
{
    if (!l->has_sources || strand->kind != KIND_SCALAR)
        return false;
    const enum log_source source = strand->file->facts.source;
    const uint64_t metric = metric_key(name_bytes(tag));
    const struct strand *const first = map_get(&l->spellings, hash_mix(metric, source)) == tag
                                           ? map_get(&l->metrics, metric)
                                           : map_get(&l->tags, map_key(tag));
    return first->file->facts.source < source;
}

/* Whether a hyperparameter, or the group that it is in, has been replaced since it was last set. */
static bool is_replaced(const struct run *run, const struct strand *hparam)
{
    const struct name *const tag = hparam->tag;
    const struct strand *const own = map_get(&hparam->file->strands_by_key, series_key(tag, KIND_REPLACED));
    /* A key that was set by its whole name, dots and all, is in no group. */
    for (size_t len = own && own->highest_step == hparam->highest_step ? tag->len : 1; len <= tag->len; len++) {
        const struct name *const group = len == tag->len         ? tag
                                         : tag->text[len] == '.' ? name_find(bytes_at(tag->text, len))
                                                                 : NULL;
        for (size_t i = 0; group && i < run->files.len; i++) {
            const struct log_file *const file = run->files.at[i];
            const struct strand *const mark = map_get(&file->strands_by_key, series_key(group, KIND_REPLACED));
            if (mark && !file->is_copy &&
                (file == hparam->file ? mark->highest_step > hparam->highest_step : file->rank > hparam->file->rank))
                return true;
        }
    }
    return false;
}

/* Each series' list is built backwards. Returns whether the series is new. */
static bool attach(const struct linking *l, struct strand *strand)
{
    struct run *const run = l->run;
    const struct name *const tag = tag_in_run(l, strand);
    const enum series_kind kind = kind_in_run(run, strand);
    const bool is_hidden = is_duplicate(l, strand, tag);
    struct map *const by_key = is_hidden ? &run->duplicates_by_key : &run->series_by_key;
    const uint64_t key = is_hidden ? hash_mix(map_key(tag), strand->file->facts.source) : series_key(tag, kind);
    struct series *s = map_get(by_key, key);
    const bool is_new = !s;
    if (is_new) {
        s = xcalloc(1, sizeof *s);
        *s = (struct series){.run = run, .tag = tag, .kind = kind};
        map_put(by_key, key, s);
        series_vector *const list = is_hidden ? &run->duplicates : &run->series;
        VEC_PUSH(list, s);
    }
    s->plugin = s->strands && s->plugin ? s->plugin : strand->plugin;
    strand->next = s->strands;
    s->strands = strand;
    return is_new && !is_hidden;
}

static struct strand *reversed(struct strand *list)
{
    struct strand *result = NULL;
    for (struct strand *next; list; list = next) {
        next = list->next;
        list->next = result;
        result = list;
    }
    return result;
}

void run_free_duplicates(struct run *run)
{
    VEC_EACH (i, &run->duplicates)
        series_free(run->duplicates.at[i]);
    VEC_FREE(&run->duplicates);
    map_free(&run->duplicates_by_key);
}

/* Returns whether any series is new. */
static bool attach_all(struct run *run)
{
    struct linking l = {run};
    bool has_new = false;
    survey(&l);
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        for (size_t j = 0; !file->is_copy && j < file->strands.len; j++) {
            struct strand *const strand = file->strands.at[j];
            if (strand->kind != KIND_REPLACED &&
                !(strand->kind == KIND_HPARAMS && l.has_replaced && is_replaced(run, strand)))
                has_new = attach(&l, strand) || has_new;
        }
    }
    map_free(&l.tags);
    map_free(&l.metrics);
    map_free(&l.spellings);
    return has_new;
}

void run_link_series(struct model *m, struct run *run)
{
    VEC_EACH (i, &run->series) {
        run->series.at[i]->strands = NULL;
        m->series_of_kind[run->series.at[i]->kind]--;
    }
    run_free_duplicates(run);
    VEC_SORT(&run->files, compare_ranks);
    bool changed = attach_all(run);
    VEC_EACH (i, &run->duplicates) {
        run->duplicates.at[i]->strands = reversed(run->duplicates.at[i]->strands);
        run->duplicates.at[i]->relinked = true;
    }
    size_t kept = 0;
    VEC_EACH (i, &run->series) {
        struct series *const s = run->series.at[i];
        if (s->strands) {
            s->strands = reversed(s->strands);
            s->relinked = true;
            m->series_of_kind[s->kind]++;
            run->series.at[kept++] = s;
        } else {
            map_put(&run->series_by_key, series_key(s->tag, s->kind), NULL);
            series_free(s);
            changed = true;
        }
    }
    run->series.len = kept;
    if (changed)
        order_series(run);
    m->catalogue_version += changed;
}
