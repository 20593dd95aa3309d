#include "model/run_series.h"

#include "base/hash.h"
#include "model/linking.h"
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
        s = xmalloc(sizeof *s);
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
    linking_start(&l);
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        map_reserve(&run->series_by_key, file->strands.len);
        for (size_t j = 0; !file->is_copy && j < file->strands.len; j++) {
            struct strand *const strand = file->strands.at[j];
            if (strand_is_listed(&l, strand))
                has_new = attach(&l, strand) || has_new;
        }
    }
    link_twins(&l);
    linking_end(&l);
    for (size_t i = 0; run->samples && run->files.len && i < run->samples->strands.len; i++) {
        struct strand *const strand = run->samples->strands.at[i];
        const struct series *const logged = run_series(run, strand->tag, KIND_SCALAR);
        run->samples->set = run->files.at[0]->set;
        if (!logged || !logged->strands)
            has_new = attach(&(struct linking){run}, strand) || has_new;
    }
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
    if (changed) {
        order_series(run);
        run->catalogue_version = ++m->catalogue_version;
    }
}
