#include "model/run_series.h"

#include "base/hash.h"
#include "base/words.h"
#include "model/metric_index.h"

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

static int compare_files(const void *first, const void *second)
{
    const struct log_file *const a = *(const struct log_file *const *)first;
    const struct log_file *const b = *(const struct log_file *const *)second;
    return a->set == b->set ? ORDER(a->rank, b->rank) : log_file_compare(a, b);
}

bool run_files_are_in_order(const struct run *run)
{
    for (size_t i = 1; i < run->files.len; i++)
        if (compare_files((const void *)&run->files.at[i - 1], (const void *)&run->files.at[i]) > 0)
            return false;
    return true;
}

static int compare_sources(const void *a, const void *b)
{
    return ORDER((*(const struct file_set *const *)a)->membership.position,
                 (*(const struct file_set *const *)b)->membership.position);
}

static void list_sources(struct run *run)
{
    run->sources.len = 0;
    VEC_EACH (i, &run->files) {
        size_t at = 0;
        while (at < run->sources.len && run->sources.at[at] != run->files.at[i]->set)
            at++;
        if (at == run->sources.len)
            VEC_PUSH(&run->sources, run->files.at[i]->set);
    }
    VEC_SORT(&run->sources, compare_sources);
}

/* Each metric comes from the files for which this is lowest. */
static uint32_t precedence_of(const struct log_file *file)
{
    return file->facts.source + (file->set->membership.is_echo ? 1 + file->set->membership.position : 0);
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
    struct map metrics;   /* the same for a metric */
    struct map spellings; /* a spelling_key -> its tag, or this map's address if there are several */
    struct map hparams;   /* the words of a hyperparameter's name -> the first source of the job that has it */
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
    if (!held || (precedence_of(strand->file) != precedence_of(held->file)
                      ? precedence_of(strand->file) < precedence_of(held->file)
                      : chain_count(&held->all) < 2))
        map_put_const(map, key, strand);
}

/* A lone point, such as the mean of a whole run, does not make a second metric of a curve's name. */
static uint64_t spelling_key(uint64_t metric, const struct strand *strand)
{
    return hash_mix(hash_mix(metric, precedence_of(strand->file)), chain_count(&strand->all) > 1);
}

static void note_metric(struct linking *l, const struct strand *strand)
{
    const struct name *const tag = tag_in_run(l, strand);
    const uint64_t metric = metric_id(l->run->model, tag);
    const uint64_t in_source = spelling_key(metric, strand);
    const void *const spelling = map_get(&l->spellings, in_source);
    keep_first_source(&l->tags, map_key(tag), strand);
    keep_first_source(&l->metrics, metric, strand);
    map_put_const(&l->spellings, in_source, !spelling || spelling == tag ? (const void *)tag : &l->spellings);
}

/* Loggers join nested keys by a slash, a dot or an underscore. */
static uint64_t hparam_key(const struct name *name)
{
    uint64_t key = 0;
    for (struct bytes rest = name_bytes(name), word; (word = word_next(&rest)).len;)
        key = hash_mix(key, hash_bytes(word));
    return key;
}

static void note_hparam(struct linking *l, const struct strand *strand)
{
    const struct file_set *const held = map_get(&l->hparams, hparam_key(strand->tag));
    if (!held || strand->file->set->kind < held->kind)
        map_put_const(&l->hparams, hparam_key(strand->tag), strand->file->set);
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
        l->has_sources = l->has_sources || precedence_of(file) != precedence_of(first);
    }
    for (size_t i = 0; (l->has_sources || l->run->sources.len > 1) && i < l->run->files.len; i++) {
        for (size_t j = 0; !l->run->files.at[i]->is_copy && j < l->run->files.at[i]->strands.len; j++) {
            const struct strand *const strand = l->run->files.at[i]->strands.at[j];
            if (strand->kind == KIND_SCALAR && l->has_sources)
                note_metric(l, strand);
            else if (strand->kind == KIND_HPARAMS && l->run->sources.len > 1)
                note_hparam(l, strand);
        }
    }
}

/* The strand of a higher-priority source that has the tag or the metric; NULL if there is none. Two curves in one
 * source are two metrics, however they are spelled. */
static const struct strand *original_of(const struct linking *l, const struct strand *strand)
{
    if (!l->has_sources || strand->kind != KIND_SCALAR)
        return NULL;
    const struct name *const tag = tag_in_run(l, strand);
    const uint64_t metric = metric_id(l->run->model, tag);
    const bool has_two = map_get(&l->spellings, spelling_key(metric, strand)) == &l->spellings;
    const struct strand *first = map_get(&l->tags, map_key(tag));
    if (!has_two && (precedence_of(first->file) == precedence_of(strand->file) || chain_count(&first->all) < 2))
        first = map_get(&l->metrics, metric);
    return precedence_of(first->file) < precedence_of(strand->file) ? first : NULL;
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
            if (mark && !file->is_copy && file->set == hparam->file->set &&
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
    const bool is_hidden = original_of(l, strand) != NULL;
    struct map *const by_key = is_hidden ? &run->duplicates_by_key : &run->series_by_key;
    const uint64_t key = is_hidden ? hash_mix(map_key(tag), precedence_of(strand->file)) : series_key(tag, kind);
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

static bool is_shown(const struct linking *l, const struct strand *strand)
{
    if (strand->kind != KIND_HPARAMS)
        return strand->kind != KIND_REPLACED && strand->kind != KIND_OUTPUT;
    const struct file_set *const first = l->hparams.len ? map_get(&l->hparams, hparam_key(strand->tag)) : NULL;
    return (!first || first->kind == strand->file->set->kind) && !(l->has_replaced && is_replaced(l->run, strand));
}

static void link_twins(const struct linking *l)
{
    VEC_EACH (i, &l->run->duplicates) {
        struct series *const twin = l->run->duplicates.at[i];
        const struct strand *const original = original_of(l, twin->strands);
        struct series *before = map_get(&l->run->series_by_key, series_key(tag_in_run(l, original), KIND_SCALAR));
        while (before && before->twin &&
               precedence_of(before->twin->strands->file) < precedence_of(twin->strands->file))
            before = before->twin;
        if (before) {
            twin->twin = before->twin;
            before->twin = twin;
        }
    }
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
            if (is_shown(&l, strand))
                has_new = attach(&l, strand) || has_new;
        }
    }
    link_twins(&l);
    map_free(&l.hparams);
    map_free(&l.tags);
    map_free(&l.metrics);
    map_free(&l.spellings);
    return has_new;
}

void run_link_series(struct model *m, struct run *run)
{
    VEC_EACH (i, &run->series) {
        run->series.at[i]->strands = NULL;
        run->series.at[i]->twin = NULL;
        m->series_of_kind[run->series.at[i]->kind]--;
    }
    run_free_duplicates(run);
    VEC_SORT(&run->files, compare_files);
    list_sources(run);
    metric_index_clear(run->metrics);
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
