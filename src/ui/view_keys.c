#include "ui/view_keys.h"
#include "base/alloc.h"

#define KEYS(...) ((const enum action[]){__VA_ARGS__, ACT_NONE})
#define RUN_KEYS ACT_PREVIOUS_RUN, ACT_NEXT_RUN, ACT_SELECT, ACT_ISOLATE, ACT_SHOW_ALL
#define ZOOM_KEYS ACT_ZOOM_IN, ACT_ZOOM_OUT, ACT_PAN_LEFT, ACT_PAN_RIGHT, ACT_RESET
#define STEP_KEYS ACT_LEFT, ACT_RIGHT, ACT_GO_TO
#define CHART_KEYS ACT_SMOOTH_MORE, ACT_SMOOTH_LESS, ACT_LOG_Y, ACT_LOG_X, ACT_X_AXIS, ACT_CLIPPING, ZOOM_KEYS, ACT_SAVE
#define JUMP_KEYS ACT_BEST, ACT_NEXT_FINDING, ACT_NEXT_MATCH, ACT_PREVIOUS_MATCH
#define GROUP_KEYS ACT_GROUP, ACT_BAND, ACT_PAIR, ACT_SPLIT

static const enum action *const keys[ACT_COUNT] = {
    [ACT_VIEW_SCALARS] =
        KEYS(ACT_SEARCH, RUN_KEYS, ACT_GRID, ACT_MERGE, ACT_STYLE, ACT_SORT, CHART_KEYS, STEP_KEYS, JUMP_KEYS, ACT_FLIP,
             ACT_X_TAG, ACT_DEFINE, GROUP_KEYS, ACT_DIFF, ACT_OVERVIEW, ACT_TENSOR_CHART, ACT_CONSOLE, ACT_NEXT_ERROR),
    [ACT_VIEW_RUNS] = KEYS(ACT_SEARCH, ACT_SORT, ACT_TOP, ACT_METRICS, ACT_FLIP, ACT_ALL_HPARAMS, ACT_DIFF, ACT_STYLE,
                           ACT_OVERVIEW, GROUP_KEYS, RUN_KEYS, CHART_KEYS, JUMP_KEYS, ACT_CONSOLE, ACT_NEXT_ERROR),
    [ACT_VIEW_GRAPH] =
        KEYS(ACT_SEARCH, ACT_ENTER, ACT_STYLE, ACT_OVERVIEW, ACT_FEED, ACT_NEXT_FINDING, ACT_SORT, ACT_ZOOM_IN,
             ACT_ZOOM_OUT, ACT_RESET, ACT_TENSOR_CHART, ACT_DIFF, ACT_PREVIOUS_RUN, ACT_NEXT_RUN, ACT_COPY),
    [ACT_VIEW_HISTOGRAMS] =
        KEYS(ACT_SEARCH, ACT_STYLE, STEP_KEYS, ACT_LOG_Y, ACT_CLIPPING, ACT_ZOOM_IN, ACT_ZOOM_OUT, ACT_RESET, RUN_KEYS),
    [ACT_VIEW_TEXT] =
        KEYS(ACT_SEARCH, ACT_NEXT_MATCH, ACT_PREVIOUS_MATCH, STEP_KEYS, ACT_DIFF, ACT_STYLE, ACT_COPY, RUN_KEYS),
    [ACT_VIEW_IMAGES] = KEYS(ACT_SEARCH, STEP_KEYS, ACT_ENTER, ACT_STYLE, ACT_SAVE, ZOOM_KEYS, RUN_KEYS),
    [ACT_VIEW_PR] = KEYS(ACT_SEARCH, STEP_KEYS, ZOOM_KEYS, RUN_KEYS),
    [ACT_VIEW_OTHER] = KEYS(ACT_SEARCH, STEP_KEYS, RUN_KEYS),
    [ACT_VIEW_VARIABLES] = KEYS(ACT_SEARCH, ACT_ENTER, ACT_SORT, ACT_FLIP, ACT_NEXT_FINDING, ACT_STYLE, ACT_ZOOM_IN,
                                ACT_ZOOM_OUT, ACT_RESET, ACT_DIFF, ACT_PREVIOUS_RUN, ACT_NEXT_RUN, ACT_COPY),
    [ACT_VIEW_RECORDS] = KEYS(ACT_SEARCH, ACT_ENTER, ACT_GO_TO, ACT_NEXT_MATCH, ACT_PREVIOUS_MATCH, ACT_PAN_LEFT,
                              ACT_PAN_RIGHT, ACT_PREVIOUS_RUN, ACT_NEXT_RUN, ACT_COPY),
};

const enum action *view_keys(enum action view)
{
    static const enum action none = ACT_NONE;
    return keys[view] ? keys[view] : &none;
}

bool view_has_key(enum action view, enum action action)
{
    const enum action *key = view_keys(view);
    while (*key != ACT_NONE && *key != action)
        key++;
    return *key != ACT_NONE;
}

/* For the keys whose work depends on the view. The first row that fits counts, and ACT_NONE fits any view. */
// clang-format off
static const struct {
    enum action action, view;
    const char *help;
} meanings[] = {
    {ACT_SELECT,         ACT_VIEW_SCALARS,    "Show or hide a run; pin a tag"},
    {ACT_SELECT,         ACT_NONE,            "Show or hide a run"},
    {ACT_STYLE,          ACT_VIEW_SCALARS,    "Show the tag's family as a heat map, or the chart again"},
    {ACT_STYLE,          ACT_VIEW_RUNS,       "Show which hyperparameters matter, or the chart again"},
    {ACT_STYLE,          ACT_VIEW_GRAPH,      "Switch between layers, ops and the tree of scopes"},
    {ACT_STYLE,          ACT_VIEW_HISTOGRAMS, "Switch between a heat map, bands and bars"},
    {ACT_STYLE,          ACT_VIEW_TEXT,       "Switch between formatted and raw text"},
    {ACT_STYLE,          ACT_VIEW_IMAGES,     "Show the runs side by side, or one run's samples again"},
    {ACT_STYLE,          ACT_VIEW_VARIABLES,  "Switch between a tree and a flat list"},
    {ACT_SAVE,           ACT_VIEW_IMAGES,     "Save the image or the clip"},
    {ACT_SAVE,           ACT_NONE,            "Save the chart as SVG"},
    {ACT_LEFT,           ACT_VIEW_SCALARS,    "Move the cursor left; fold"},
    {ACT_RIGHT,          ACT_VIEW_SCALARS,    "Move the cursor right; unfold"},
    {ACT_LEFT,           ACT_VIEW_RUNS,       "To the column on the left"},
    {ACT_RIGHT,          ACT_VIEW_RUNS,       "To the column on the right"},
    {ACT_LEFT,           ACT_VIEW_GRAPH,      "Fold"},
    {ACT_RIGHT,          ACT_VIEW_GRAPH,      "Unfold"},
    {ACT_LEFT,           ACT_VIEW_VARIABLES,  "Fold"},
    {ACT_RIGHT,          ACT_VIEW_VARIABLES,  "Unfold"},
    {ACT_LEFT,           ACT_VIEW_RECORDS,    "To the previous record"},
    {ACT_RIGHT,          ACT_VIEW_RECORDS,    "To the next record"},
    {ACT_LEFT,           ACT_NONE,            "To the previous step"},
    {ACT_RIGHT,          ACT_NONE,            "To the next step"},
    {ACT_GO_TO,          ACT_VIEW_RECORDS,    "To a record, by its number"},
    {ACT_GO_TO,          ACT_NONE,            "To a step, by its number"},
    {ACT_NEXT_MATCH,     ACT_VIEW_TEXT,       "To the next match"},
    {ACT_NEXT_MATCH,     ACT_VIEW_RECORDS,    "To the next faulty record"},
    {ACT_NEXT_MATCH,     ACT_NONE,            "To the next spike; in the console, the next match"},
    {ACT_PREVIOUS_MATCH, ACT_NONE,            "To the previous one"},
    {ACT_PREVIOUS_RUN,   ACT_VIEW_GRAPH,      "Open the previous graph"},
    {ACT_NEXT_RUN,       ACT_VIEW_GRAPH,      "Open the next graph"},
    {ACT_PREVIOUS_RUN,   ACT_VIEW_VARIABLES,  "Open the previous checkpoint"},
    {ACT_NEXT_RUN,       ACT_VIEW_VARIABLES,  "Open the next checkpoint"},
    {ACT_PREVIOUS_RUN,   ACT_VIEW_RECORDS,    "Open the previous file"},
    {ACT_NEXT_RUN,       ACT_VIEW_RECORDS,    "Open the next file"},
    {ACT_PREVIOUS_RUN,   ACT_NONE,            "Select the previous run"},
    {ACT_NEXT_RUN,       ACT_NONE,            "Select the next run"},
    {ACT_SORT,           ACT_VIEW_SCALARS,    "Turn sorting by most unusual at the cursor on or off"},
    {ACT_SORT,           ACT_VIEW_RUNS,       "Order by the selected column; again to reverse"},
    {ACT_SORT,           ACT_VIEW_GRAPH,      "Order the layers by cost"},
    {ACT_SORT,           ACT_VIEW_VARIABLES,  "Order by the next column"},
    {ACT_FLIP,           ACT_VIEW_VARIABLES,  "Reverse the order"},
    {ACT_FLIP,           ACT_NONE,            "Flip whether lower or higher is better"},
    {ACT_NEXT_FINDING,   ACT_VIEW_GRAPH,      "To the first layer whose value is NaN or Inf"},
    {ACT_NEXT_FINDING,   ACT_VIEW_VARIABLES,  "To the next variable with a NaN, an Inf or damage"},
    {ACT_OVERVIEW,       ACT_VIEW_GRAPH,      "Show the model's inputs, outputs and size"},
    {ACT_OVERVIEW,       ACT_NONE,            "Show the run's state, findings, sources and settings"},
    {ACT_TENSOR_CHART,   ACT_VIEW_GRAPH,      "To the chart of a logged tensor"},
    {ACT_TENSOR_CHART,   ACT_NONE,            "To the tag's tensor in the graph"},
    {ACT_DIFF,           ACT_VIEW_GRAPH,      "Compare with another graph"},
    {ACT_DIFF,           ACT_VIEW_VARIABLES,  "Compare with another checkpoint"},
    {ACT_DIFF,           ACT_VIEW_TEXT,       "Compare with another run's or step's text"},
    {ACT_DIFF,           ACT_NONE,            "Pin the run as the baseline"},
    {ACT_CLIPPING,       ACT_VIEW_HISTOGRAMS, "Turn clipping of the tails on or off"},
    {ACT_ZOOM_IN,        ACT_VIEW_GRAPH,      "Unfold a level of blocks"},
    {ACT_ZOOM_OUT,       ACT_VIEW_GRAPH,      "Fold a level of blocks"},
    {ACT_RESET,          ACT_VIEW_GRAPH,      "Reset the folds"},
    {ACT_ZOOM_IN,        ACT_VIEW_VARIABLES,  "Unfold a level"},
    {ACT_ZOOM_OUT,       ACT_VIEW_VARIABLES,  "Fold a level"},
    {ACT_RESET,          ACT_VIEW_VARIABLES,  "Reset the folds"},
    {ACT_ZOOM_IN,        ACT_NONE,            "Zoom in"},
    {ACT_ZOOM_OUT,       ACT_NONE,            "Zoom out"},
    {ACT_RESET,          ACT_VIEW_SCALARS,    "Reset the zoom and the cursor; again, the smoothing"},
    {ACT_RESET,          ACT_NONE,            "Reset the zoom"},
    {ACT_PAN_LEFT,       ACT_VIEW_IMAGES,     "To the previous sample"},
    {ACT_PAN_RIGHT,      ACT_VIEW_IMAGES,     "To the next sample"},
    {ACT_PAN_LEFT,       ACT_VIEW_PR,         "Lower the threshold"},
    {ACT_PAN_RIGHT,      ACT_VIEW_PR,         "Raise the threshold"},
};
// clang-format on

const char *view_key_help(enum action view, enum action action)
{
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i].action == action && (meanings[i].view == view || meanings[i].view == ACT_NONE))
            return meanings[i].help;
    return action_info(action)->help;
}

bool view_knows_key(enum action view, enum action action)
{
    const bool needs_view = action > ACT_VIEW_RECORDS || action == ACT_SELECT || action == ACT_STYLE ||
                            action == ACT_SAVE || (action >= ACT_GO_TO && action <= ACT_PREVIOUS_MATCH);
    return !needs_view || view_has_key(view, action);
}
