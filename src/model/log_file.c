#include "model/log_file.h"

#include <math.h>

void damage_note(damage_list *list, struct damage damage)
{
    struct damage *const last = list->len ? &VEC_LAST(list) : NULL;
    if (last && last->cause == damage.cause && last->place.offset + last->place.len == damage.place.offset)
        last->place.len += damage.place.len;
    else
        VEC_PUSH(list, damage);
}

static void note_times(struct log_file *file, enum series_kind kind, const struct block *block, bool starts_strand)
{
    if (kind == KIND_SCALAR && !file->has_scalars) {
        file->first_time = INFINITY;
        file->last_time = -INFINITY;
        file->has_scalars = true;
    }
    if (kind != KIND_SCALAR && file->has_scalars)
        return;
    if (starts_strand)
        file->first_time = fmin(file->first_time, block->first_time);
    file->last_time = fmax(file->last_time, block->latest);
}

bool log_file_add(struct log_file *file, const struct name *tag, enum series_kind kind, const struct name *plugin,
                  struct block *block)
{
    struct strand *strand = map_get(&file->strands_by_key, series_key(tag, kind));
    const bool is_new = !strand;
    if (is_new) {
        strand = strand_create(file, tag, kind);
        strand->plugin = plugin;
        map_put(&file->strands_by_key, series_key(tag, kind), strand);
        VEC_PUSH(&file->strands, strand);
    }
    block->file = file;
    note_times(file, kind, block, is_new);
    strand_add(strand, block);
    return is_new;
}

void log_file_empty(struct log_file *file)
{
    VEC_EACH (i, &file->strands)
        strand_free(file->strands.at[i]);
    VEC_FREE(&file->strands);
    map_free(&file->strands_by_key);
    file->damage.len = 0;
    file->records = 0;
    file->facts = (struct log_facts){file->traits.must_prove_itself || file->traits.is_companion ? STANDING_NONE
                                     : file->traits.stands_alone                                 ? STANDING_OWN
                                                                                                 : STANDING_EVENTS};
    file->has_scalars = false;
    file->first_time = INFINITY;
    file->last_time = -INFINITY;
}

void log_file_free(struct log_file *file)
{
    log_file_empty(file);
    VEC_FREE(&file->damage);
    free(file);
}

int log_file_compare(const struct log_file *a, const struct log_file *b)
{
    return a->first_time != b->first_time ? ORDER(a->first_time, b->first_time) : name_compare(a->path, b->path);
}

bool log_file_repeats(const struct log_file *file, const struct log_file *other)
{
    bool repeats = file->has_scalars && isfinite(file->first_time) && file->first_time == other->first_time;
    for (size_t i = 0; repeats && i < file->strands.len; i++) {
        const struct strand *const own = file->strands.at[i];
        const struct strand *const whole = map_get(&other->strands_by_key, series_key(own->tag, own->kind));
        repeats = whole && chain_starts_with(&whole->all, &own->all);
    }
    return repeats;
}

uint32_t writers_assign(struct writers *w, const struct log_file *file)
{
    uint32_t writer = 0;
    while (writer < w->latest.len && log_files_overlap(w->latest.at[writer], file))
        writer++;
    if (writer == w->latest.len)
        VEC_PUSH(&w->latest, file);
    w->latest.at[writer] = file;
    return writer;
}
