#include "ui/tabs.h"

#include "load/fetch/checkpoint_order.h"
#include "model/graph_source.h"
#include "ui/graph/graph_view.h"
#include "ui/media/media.h"
#include "ui/records/records_view.h"
#include "ui/runs/runs_view.h"
#include "ui/scalars/scalars.h"
#include "ui/variables/variables_view.h"

#define DEFINE_HAS(function, count)             \
    static bool function(const struct model *m) \
    {                                           \
        return (count) > 0;                     \
    }
DEFINE_HAS(has_scalars, m->series_of_kind[KIND_SCALAR])
DEFINE_HAS(has_comparisons, m->series_of_kind[KIND_SCALAR] + m->series_of_kind[KIND_HPARAMS])
DEFINE_HAS(has_histograms, m->series_of_kind[KIND_HISTOGRAM])
DEFINE_HAS(has_text, m->series_of_kind[KIND_TEXT])
DEFINE_HAS(has_images, m->series_of_kind[KIND_IMAGE] + m->series_of_kind[KIND_AUDIO])
DEFINE_HAS(has_pr_curves, m->series_of_kind[KIND_PR_CURVE])
DEFINE_HAS(has_other, m->series_of_kind[KIND_OTHER])
DEFINE_HAS(has_records, m->assets_of_kind[ASSET_RECORDS])

const struct tab tabs[TAB_COUNT] = {
    {ACT_VIEW_SCALARS, "Scalars", true, has_scalars, scalars_build},
    {ACT_VIEW_RUNS, "Runs", true, has_comparisons, runs_view_build},
    {ACT_VIEW_GRAPH, "Graph", true, model_has_graphs, graph_view_build},
    {ACT_VIEW_HISTOGRAMS, "Histograms", false, has_histograms, histograms_build},
    {ACT_VIEW_TEXT, "Text", false, has_text, text_view_build},
    {ACT_VIEW_IMAGES, "Images", false, has_images, images_build},
    {ACT_VIEW_PR, "PR", false, has_pr_curves, pr_curves_build},
    {ACT_VIEW_OTHER, "Other", false, has_other, other_build},
    {ACT_VIEW_VARIABLES, "Variables", false, model_has_weights, variables_view_build},
    {ACT_VIEW_RECORDS, "Records", false, has_records, records_view_build},
};

size_t tab_to_open(const struct model *model)
{
    for (size_t i = 0; i < TAB_COUNT; i++)
        if (tabs[i].has_data(model))
            return i;
    return 0;
}
