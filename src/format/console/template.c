#include "format/console/template.h"

#include "format/console/printed_number.h"

void template_record(struct line_template *t, struct bytes text, const struct lexed_line *line, struct arena *arena)
{
    const size_t size = line->count * sizeof *line->slots + text.len;
    if (line->is_unusual || !text.len)
        return;
    if (size > t->capacity) {
        t->capacity = 2 * size;
        t->slots = arena_alloc(arena, t->capacity);
    }
    *t = (struct line_template){
        t->slots,      t->capacity,    line->count, line->len, bytes_at(t->slots + line->count, text.len),
        line->is_tqdm, line->is_nested};
    memcpy(mempcpy(t->slots, line->slots, line->count * sizeof *line->slots), text.data, text.len);
}

/* The pieces are too short for a call to pay. */
static inline bool is_same_text(const uint8_t *a, const uint8_t *b, size_t len)
{
    if (len < sizeof(uint32_t))
        return !len || (a[0] == b[0] && a[len / 2] == b[len / 2] && a[len - 1] == b[len - 1]);
    if (len < sizeof(uint64_t))
        return load_u32(a) == load_u32(b) &&
               load_u32(a + len - sizeof(uint32_t)) == load_u32(b + len - sizeof(uint32_t));
    for (; len > sizeof(uint64_t); a += sizeof(uint64_t), b += sizeof(uint64_t), len -= sizeof(uint64_t))
        if (load_u64(a) != load_u64(b))
            return false;
    return load_u64(a + len - sizeof(uint64_t)) == load_u64(b + len - sizeof(uint64_t));
}

bool template_match(const struct line_template *t, struct bytes text, struct lexed_line *out)
{
    const uint8_t *at = text.data;
    const uint8_t *const end = text.data + text.len;
    size_t done = 0;
    for (size_t i = 0; i < t->count; i++) {
        const struct number_slot slot = t->slots[i];
        const size_t len = slot.start - done;
        if ((size_t)(end - at) <= len || !is_same_text(at, t->text.data + done, len) || !is_digit(at[len]))
            return false;
        const struct printed_number n = read_number(at + len, end, slot.is_seconds);
        if (n.form != slot.form)
            return false;
        out->numbers[i] = slot.is_negative ? -n.value : n.value;
        at = n.end;
        done = slot.end;
    }
    out->count = t->count;
    out->len = t->skeleton_len;
    out->is_tqdm = t->is_tqdm;
    out->is_nested = t->is_nested;
    out->is_junk = false;
    return t->text.len && (size_t)(end - at) == t->text.len - done &&
           is_same_text(at, t->text.data + done, t->text.len - done);
}
