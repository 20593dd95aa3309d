#include "format/batch.h"

void batch_free(struct batch *b)
{
    VEC_EACH (i, &b->parts) {
        batch_free(b->parts.at[i]);
        free(b->parts.at[i]);
    }
    VEC_FREE(&b->parts);
    VEC_EACH (i, &b->blocks)
        block_release(b->blocks.at[i].block);
    VEC_FREE(&b->blocks);
    buffer_free(&b->state);
    VEC_FREE(&b->notes);
    VEC_FREE(&b->damage);
    VEC_FREE(&b->damage_prints);
    *b = (struct batch){0};
}
