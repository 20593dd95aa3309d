#include "format/batch.h"

void batch_free(struct batch *b)
{
    VEC_EACH (i, &b->blocks)
        block_release(b->blocks.at[i].block);
    VEC_FREE(&b->blocks);
    VEC_FREE(&b->notes);
    VEC_FREE(&b->damage);
    VEC_FREE(&b->damage_prints);
    *b = (struct batch){0};
}
