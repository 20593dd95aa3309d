/* Offers the Graph view's graphs for comparison. */
#include "load/fetch/checkpoint.h"
#include "ui/graph/graph_state.h"
#include "ui/panes/differences.h"

void graph_state_compare(const struct graph_state *state)
{
    const struct opening *const o = graph_state_opening(state);
    const struct name *const elsewhere = checkpoint_elsewhere(state->ui->model, &state->sources);
    VEC(struct comparable) all = {0};
    size_t open = SIZE_MAX;
    VEC_EACH (i, &state->sources) {
        const struct graph_source *const source = &state->sources.at[i];
        const bool is_open = o && entry_ref_equal(&source->ref, &o->source.ref);
        const graph_set *const members = is_open && state->graph ? &o->set : NULL;
        for (size_t member = 0; member < (members ? members->len : 1); member++) {
            open = is_open && member <= state->member ? all.len : open;
            VEC_PUSH(&all, (struct comparable){graph_label(source, members, member), *source, member, elsewhere});
        }
    }
    differences_open(state->ui, all.at, all.len, open);
    VEC_FREE(&all);
}
