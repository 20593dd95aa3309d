#include "format/batch.h"

#include "format/detect.h"

enum { MOST_DAMAGE_PRINTS = 64 };

/* Damage is checked again whenever the file changes, so only its ends are sampled. */
void batch_add_damage(struct batch *b, struct source *source, struct extent place, const char *cause,
                      uint64_t judged_len, uint64_t sample_bytes)
{
    const uint64_t head = MIN(judged_len, sample_bytes);
    const uint64_t tail = MIN(judged_len - head, sample_bytes);
    struct fingerprint prints[] = {{{place.offset, head}}, {{place.offset + judged_len - tail, tail}}};
    damage_note(&b->damage, place, cause);
    for (size_t i = 0; !source->inflater && i < COUNT_OF(prints) && b->damage_prints.len < MOST_DAMAGE_PRINTS; i++)
        if (prints[i].place.len && source_checksum(source, prints[i].place, &prints[i].crc))
            VEC_PUSH(&b->damage_prints, prints[i]);
}

void batch_end_at_tail(struct batch *b, struct source *source, struct extent tail, const char *cause)
{
    const char *const placeholder = cause && tail.offset == 0 ? detect_placeholder(source) : NULL;
    b->at_tail = true;
    b->damaged_tail = damage_at(tail, placeholder ? placeholder : cause);
}

struct file_batch batch_hand_over(struct batch *b, struct log_status *status)
{
    if (b->has_all_facts)
        status->facts = b->facts;
    else
        log_facts_update(&status->facts, &b->facts);
    status->notice = b->notice;
    status->damaged_tail = b->damaged_tail;
    const struct file_batch moved = {.status = *status,
                                     .is_read = true,
                                     .records = b->records,
                                     .blocks = b->blocks,
                                     .datums = b->datums,
                                     .damage = b->damage,
                                     .notes = b->notes};
    b->blocks = (series_blocks){0};
    b->datums = (series_datums){0};
    b->damage = (damage_list){0};
    b->notes = (name_list){0};
    return moved;
}

void batch_free(struct batch *b)
{
    VEC_EACH (i, &b->parts) {
        batch_free(b->parts.at[i]);
        free(b->parts.at[i]);
    }
    VEC_FREE(&b->parts);
    series_blocks_free(&b->blocks);
    VEC_FREE(&b->datums);
    buffer_free(&b->state);
    VEC_FREE(&b->notes);
    VEC_FREE(&b->damage);
    VEC_FREE(&b->damage_prints);
    *b = (struct batch){0};
}
