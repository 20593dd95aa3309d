/* Offers the Graph view's graphs for comparison. */
#include "load/fetch/checkpoint.h"
#include "ui/graph/graph_state.h"
#include "ui/panes/differences.h"

void graph_state_compare(const struct graph_state *state)
{
    const struct name *const elsewhere = checkpoint_elsewhere(state->ui->model, &state->sources);
    VEC(struct comparable) all = {0};
    graph_choices graphs = {0};
    const size_t open = graph_choices_list(state, &graphs);
    VEC_EACH (i, &graphs) {
        const struct listed_graph *const g = &graphs.at[i];
        VEC_PUSH(&all, (struct comparable){g->label, state->sources.at[g->source], g->member, elsewhere});
    }
    differences_open(state->ui, all.at, all.len, open);
    VEC_FREE(&all);
    VEC_FREE(&graphs);
}
