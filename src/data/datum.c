#include "data/datum.h"

#include "base/human.h"
#include "base/vec.h"

#include <math.h>

enum rank { RANK_NUMBER, RANK_TEXT, RANK_NAN, RANK_MISSING };

static enum rank rank_of(struct datum d)
{
    if (datum_is_numeric(d))
        return isnan(number_real(d.number)) ? RANK_NAN : RANK_NUMBER;
    return d.kind == DATUM_TEXT ? RANK_TEXT : RANK_MISSING;
}

int datum_compare(struct datum a, struct datum b, bool descending)
{
    const enum rank rank = rank_of(a);
    if (rank != rank_of(b) || rank > RANK_TEXT)
        return ORDER(rank, rank_of(b));
    const int order =
        rank == RANK_TEXT ? name_compare(a.text, b.text) : ORDER(number_real(a.number), number_real(b.number));
    return descending ? -order : order;
}

void datum_format(struct buffer *out, struct datum d)
{
    if (d.kind == DATUM_TEXT)
        buffer_add(out, name_bytes(d.text));
    else if (d.kind == DATUM_BOOL)
        buffer_puts(out, d.number.integer ? "true" : "false");
    else if (d.kind == DATUM_NUMBER)
        buffer_puts(out, human_exact(d.number).text);
}

/* The number's type encodes the kind. Names are never freed, so a text is kept as its address. */
union packed_text {
    uint64_t bits;
    const struct name *text;
};

struct number datum_pack(struct datum d)
{
    union packed_text packed = {0};
    packed.text = d.text;
    if (d.kind == DATUM_TEXT)
        return number_u64(packed.bits);
    return d.kind == DATUM_BOOL ? d.number : number_f64(number_real(d.number));
}

struct datum datum_unpack(struct number packed)
{
    if (packed.type == NUMBER_U64)
        return datum_text((union packed_text){packed.natural}.text);
    return packed.type == NUMBER_I64 ? datum_bool(packed.integer != 0) : datum_number(packed);
}
