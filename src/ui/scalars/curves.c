/* Chooses the curves of a chart. */
#include "ui/scalars/scalars.h"

size_t curves_gather(struct plot *plot, struct desk *desk, const struct name *tag, size_t most)
{
    const struct runset *const runs = &desk->runs;
    size_t left_out = 0;
    plot->curves.len = 0;
    plot->settings = desk->plot;
    VEC_EACH (i, &runs->listed) {
        const struct run *const run = runs->listed.at[i];
        const struct series *const s = runset_is_shown(runs, run) ? run_series(run, tag, KIND_SCALAR) : NULL;
        if (s && plot->curves.len >= most && run != runs->selected)
            left_out++;
        else if (s)
            VEC_PUSH(&plot->curves, (struct curve){s, run->name, run->colour, run == runs->selected});
    }
    return left_out;
}
