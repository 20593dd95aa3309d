#include "query/chart/spike.h"

#include "base/clock.h"
#include "query/runs/moments.h"

enum { FEWEST_BEFORE = 8 };

/* The values of one link, after up to a window of those before it. */
struct spike_window {
    double values[SPIKE_WINDOW + BLOCK_POINTS];
    size_t first, end; /* the link's own start at SPIKE_WINDOW */
};

static void fill(struct spike_window *s, const struct chain *chain, size_t link)
{
    block_values(chain->at[link].block, s->values + SPIKE_WINDOW);
    s->end = SPIKE_WINDOW + (size_t)chain->at[link].block->count;
    s->first = SPIKE_WINDOW;
    while (link-- > 0 && s->first > 0)
        for (size_t i = chain->at[link].block->count; i-- > 0 && s->first > 0;)
            s->values[--s->first] = number_real(block_value(chain->at[link].block, i));
}

static bool stands_out(const struct spike_window *s, size_t at)
{
    const size_t from = MAX(s->first, at - SPIKE_WINDOW);
    /* Nearly every value lies between two recent ones, which is quickly seen. */
    bool above = false;
    bool below = false;
    for (size_t i = at; i-- > from && !(above && below);) {
        above = above || s->values[i] >= s->values[at];
        below = below || s->values[i] <= s->values[at];
    }
    if ((above && below) || !isfinite(s->values[at]))
        return false;
    struct moments before = {0};
    for (size_t i = from; i < at; i++)
        moments_add(&before, s->values[i]);
    return before.count >= FEWEST_BEFORE &&
           fabs(s->values[at] - before.mean) > SPIKE_DEVIATIONS * moments_deviation(&before);
}

enum spike_result spike_seek(const struct chain *chain, bool forward, double deadline, uint64_t *index)
{
    struct spike_window s;
    for (size_t filled = SIZE_MAX; forward ? *index + 1 < chain_count(chain) : *index > 0;) {
        const uint64_t next = forward ? *index + 1 : *index - 1;
        if (filled == SIZE_MAX || next - chain->at[filled].start >= chain->at[filled].block->count) {
            if (filled != SIZE_MAX && clock_steady() > deadline)
                return SPIKE_UNFINISHED;
            filled = chain_link_of(chain, next);
            fill(&s, chain, filled);
        }
        *index = next;
        if (stands_out(&s, SPIKE_WINDOW + (size_t)(next - chain->at[filled].start)))
            return SPIKE_FOUND;
    }
    return SPIKE_NONE;
}
