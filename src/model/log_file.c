#include "model/log_file.h"

#include "base/limits.h"
#include "base/path.h"

#include <math.h>

static void add_damage(damage_list *list, struct damage damage)
{
    struct damage *const last = list->len ? &VEC_LAST(list) : NULL;
    if (last && last->cause == damage.cause && last->place.offset + last->place.len == damage.place.offset)
        last->place.len += damage.place.len;
    else
        VEC_PUSH(list, damage);
}

void damage_note(damage_list *list, struct extent place, const char *cause)
{
    /* Interning takes a lock, and a file may have millions of bad lines. */
    const bool is_repeated = list->len && name_is(VEC_LAST(list).cause, cause);
    add_damage(list, (struct damage){place, is_repeated ? VEC_LAST(list).cause : name_of(cause)});
}

void log_file_add_damage(struct log_file *file, const damage_list *damage, struct damage tail)
{
    file->damage.len -= file->has_damaged_tail;
    VEC_EACH (i, damage)
        add_damage(&file->damage, damage->at[i]);
    file->has_damaged_tail = tail.cause != NULL;
    if (tail.cause)
        VEC_PUSH(&file->damage, tail);
}

void note_add(name_list *list, const struct name *note)
{
    VEC_EACH (i, list)
        if (list->at[i] == note)
            return;
    if (list->len < LIMIT_NOTES)
        VEC_PUSH(list, note);
}

const struct name *log_file_note(const struct log_file *file, size_t index)
{
    if (file->error && !log_file_has_faults(file))
        return index == 0 ? file->error : NULL;
    if (file->is_copy || index > file->notes.len)
        return NULL;
    return index < file->notes.len ? file->notes.at[index] : file->notice;
}

/* MLflow writes points from several threads, so only their times show in what order they were logged. */
static bool is_unordered(const struct log_file *file, enum series_kind kind)
{
    return kind == KIND_SCALAR && file->facts.source == SOURCE_MLFLOW;
}

/* System metrics have no steps. */
static bool is_shifted(const struct strand *strand)
{
    return strand->kind == KIND_SCALAR && !bytes_starts(name_bytes(strand->tag), SYSTEM_TAG_PREFIX);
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
    if (is_unordered(file, kind))
        file->first_time = fmin(file->first_time, block->earliest);
    else if (starts_strand)
        file->first_time = fmin(file->first_time, block->first_time);
    file->last_time = fmax(file->last_time, block->latest);
}

bool log_file_add(struct log_file *file, struct series_block added)
{
    const struct name *const tag = added.tag;
    const enum series_kind kind = added.kind;
    struct block *block = added.block;
    struct strand *strand = map_get(&file->strands_by_key, series_key(tag, kind));
    const bool is_new = !strand;
    const bool is_young = is_new || (kind == KIND_SCALAR && chain_count(&strand->all) < 2);
    if (is_new) {
        strand = strand_create(file, tag, kind);
        strand->plugin = added.plugin;
        map_put(&file->strands_by_key, series_key(tag, kind), strand);
        VEC_PUSH(&file->strands, strand);
    }
    block->file = file;
    note_times(file, kind, block, is_new);
    if (file->step_shift && is_shifted(strand))
        block = block_shift(block, file->step_shift);
    strand->provisional = added.is_provisional ? strand->provisional + block->count : 0;
    file->has_provisional = file->has_provisional || added.is_provisional;
    block = strand_confirm(strand, block);
    if (block)
        (is_unordered(file, kind) ? strand_add_by_time : strand_add)(strand, block);
    return is_young;
}

void log_file_begin_read(struct log_file *file)
{
    for (size_t i = 0; file->has_provisional && i < file->strands.len; i++) {
        file->strands.at[i]->unconfirmed = file->strands.at[i]->provisional;
        file->strands.at[i]->provisional = 0;
    }
}

bool log_file_end_read(struct log_file *file)
{
    const size_t before = file->strands.len;
    size_t kept = 0;
    if (!file->has_provisional)
        return false;
    for (size_t i = 0; i < before; i++) {
        struct strand *const strand = file->strands.at[i];
        strand_drop_unconfirmed(strand);
        if (strand->all.len) {
            file->strands.at[kept++] = strand;
        } else {
            map_put(&file->strands_by_key, series_key(strand->tag, strand->kind), NULL);
            strand_free(strand);
        }
    }
    file->strands.len = kept;
    return kept < before;
}

void log_file_shift(struct log_file *file, int64_t shift)
{
    for (size_t i = 0; shift != file->step_shift && i < file->strands.len; i++)
        if (is_shifted(file->strands.at[i]))
            strand_shift(file->strands.at[i], shift - file->step_shift);
    file->step_shift = shift;
}

void log_file_empty(struct log_file *file)
{
    VEC_EACH (i, &file->strands)
        strand_free(file->strands.at[i]);
    VEC_FREE(&file->strands);
    map_free(&file->strands_by_key);
    file->damage.len = file->notes.len = 0;
    file->records = 0;
    file->facts = (struct log_facts){file->traits.source};
    file->has_scalars = file->has_provisional = file->has_damaged_tail = false;
    file->first_time = INFINITY;
    file->last_time = -INFINITY;
}

void log_file_free(struct log_file *file)
{
    log_file_empty(file);
    VEC_FREE(&file->damage);
    VEC_FREE(&file->notes);
    free(file);
}

struct step_span log_file_steps(const struct log_file *file)
{
    struct step_span most = {0};
    VEC_EACH (i, &file->strands) {
        const struct strand *const s = file->strands.at[i];
        const struct step_span own = {s->lowest_step, s->highest_step, is_shifted(s) ? chain_count(&s->all) : 0};
        if (own.count != most.count
                ? own.count > most.count
                : own.count && (own.first != most.first ? own.first < most.first : own.last > most.last))
            most = own;
    }
    return most;
}

int log_file_compare(const struct log_file *a, const struct log_file *b)
{
    return a->first_time != b->first_time ? ORDER(a->first_time, b->first_time) : name_compare(a->path, b->path);
}

bool log_file_repeats(const struct log_file *file, const struct log_file *other)
{
    bool repeats = file->has_scalars && file->first_time == other->first_time &&
                   file->facts.source == other->facts.source && file->facts.phase == other->facts.phase;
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

struct bytes log_file_leaf(const struct log_file *file)
{
    return path_leaf(host_own_path(file->host, name_bytes(file->path)));
}
