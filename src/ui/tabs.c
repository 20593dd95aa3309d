#include "ui/tabs.h"

#include "model/graph_source.h"
#include "ui/graph/graph_view.h"
#include "ui/scalars/scalars.h"

static bool has_scalars(const struct model *model)
{
    return model->series_of_kind[KIND_SCALAR] > 0;
}

const struct tab tabs[TAB_COUNT] = {
    {ACT_VIEW_SCALARS, "Scalars", true, has_scalars, scalars_build},
    {ACT_VIEW_GRAPH, "Graph", true, model_has_graphs, graph_view_build},
};

size_t tab_to_open(const struct model *model)
{
    for (size_t i = 0; i < TAB_COUNT; i++)
        if (tabs[i].has_data(model))
            return i;
    return 0;
}
