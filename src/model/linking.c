#include "model/linking.h"

#include "base/words.h"
#include "model/metric_index.h"

uint32_t precedence_of(const struct log_file *file)
{
    return file->facts.source + (file->set->membership.is_echo ? 1 + file->set->membership.position : 0);
}

const struct name *tag_in_run(const struct linking *l, const struct strand *strand)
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

void linking_start(struct linking *l)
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

const struct strand *original_of(const struct linking *l, const struct strand *strand)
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

bool strand_is_listed(const struct linking *l, const struct strand *strand)
{
    if (strand->kind != KIND_HPARAMS)
        return strand->kind != KIND_REPLACED && strand->kind != KIND_OUTPUT;
    const struct file_set *const first = l->hparams.len ? map_get(&l->hparams, hparam_key(strand->tag)) : NULL;
    return (!first || first->kind == strand->file->set->kind) && !(l->has_replaced && is_replaced(l->run, strand));
}

void linking_end(struct linking *l)
{
    map_free(&l->hparams);
    map_free(&l->tags);
    map_free(&l->metrics);
    map_free(&l->spellings);
}
