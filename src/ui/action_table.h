/* Every action: id, keys, help, and the heading of the group that it starts. A key means the same in every view. */
#pragma once

// clang-format off
#define ACTIONS(X) \
    X(QUIT,            "q F10 Ctrl-C",    "Quit", "Everywhere") \
    X(HELP,            "? F1",            "List the keys; / searches them, and Enter runs one", NULL) \
    X(SEARCH,          "/",               "Search as you type; Enter keeps it, Esc clears it", NULL) \
    X(NEXT_PANE,       "Tab",             "Go to the next pane", NULL) \
    X(PREVIOUS_PANE,   "Shift-Tab",       "Go to the previous pane", NULL) \
    X(ENTER,           "Enter",           "Open or follow what is selected", NULL) \
    X(BACK,            "Esc Backspace",   "Go back, or clear the search", NULL) \
    X(SELECT,          "Space",           "Show or hide a run; pin a tag", NULL) \
    X(FULL,            "f",               "Fill the screen with the main pane", NULL) \
    X(STYLE,           "w",               "Switch to another layout", NULL) \
    X(SAVE,            "W",               "Save the chart as SVG, or the image or the clip", NULL) \
    X(COPY,            "c",               "Copy the selected name to the clipboard", NULL) \
    X(COMMAND,         "$",               "Show and copy the command line for what is on screen", NULL) \
    X(PAUSE,           "p",               "Pause or resume live updates", NULL) \
    X(REFRESH,         "r Ctrl-L",        "Check every file and host now, and redraw", NULL) \
    X(PROBLEMS,        "!",               "List damaged and unreadable files", NULL) \
    X(UP,              "Up k",            "Up", "Moving") \
    X(DOWN,            "Down j",          "Down", NULL) \
    X(LEFT,            "Left h",          "Move the cursor left; fold", NULL) \
    X(RIGHT,           "Right l",         "Move the cursor right; unfold", NULL) \
    X(PAGE_UP,         "PgUp Ctrl-B",     "Up a page", NULL) \
    X(PAGE_DOWN,       "PgDn Ctrl-F",     "Down a page", NULL) \
    X(FIRST,           "Home",            "To the first", NULL) \
    X(LAST,            "End",             "To the last", NULL) \
    X(GO_TO,           ":",               "To a record or a step, by its number", NULL) \
    X(NEXT_MATCH,      "n",               "To the next match, spike or faulty record", NULL) \
    X(PREVIOUS_MATCH,  "N",               "To the previous one", NULL) \
    X(VIEW_SCALARS,    "1",               "Scalars", "Views") \
    X(VIEW_RUNS,       "2",               "Runs", NULL) \
    X(VIEW_GRAPH,      "3",               "Graph", NULL) \
    X(VIEW_HISTOGRAMS, "4",               "Histograms", NULL) \
    X(VIEW_TEXT,       "5",               "Text", NULL) \
    X(VIEW_IMAGES,     "6",               "Images and audio", NULL) \
    X(VIEW_PR,         "7",               "Precision-recall curves", NULL) \
    X(VIEW_OTHER,      "8",               "What other plugins logged", NULL) \
    X(VIEW_VARIABLES,  "9",               "A checkpoint's variables", NULL) \
    X(VIEW_RECORDS,    "R",               "Records of a TFRecord file", NULL) \
    X(PREVIOUS_RUN,    "[",               "Select the previous run, graph or checkpoint", "Runs") \
    X(NEXT_RUN,        "]",               "Select the next run, graph or checkpoint", NULL) \
    X(ISOLATE,         "i",               "Show only the selected run or folder", NULL) \
    X(SHOW_ALL,        "a",               "Show all runs", NULL) \
    X(OVERVIEW,        "I",               "Show the details of the run, or the model's inputs and outputs", NULL) \
    X(SPLIT,           "|",               "Split each job into its logs and ranks; again to undo", NULL) \
    X(CONSOLE,         "C",               "Open the run's console output; again to close it", NULL) \
    X(NEXT_ERROR,      "E",               "To the next error in the console", NULL) \
    X(SORT,            "O",               "Sort the runs, tags, layers or variables", "The table of runs") \
    X(TOP,             "T",               "Show only the top five rows", NULL) \
    X(METRICS,         "M",               "Choose the metrics", NULL) \
    X(FLIP,            "d",               "Flip whether lower or higher is better; reverse the order", NULL) \
    X(ALL_HPARAMS,     "A",               "Show all hyperparameters, or only those that differ", NULL) \
    X(GROUP,           "G",               "Group the runs; again to choose how, or to stop", "Comparing") \
    X(DIFF,            "D",               "Compare a graph, checkpoint or text; pin a run as the baseline", NULL) \
    X(BAND,            "B",               "Switch a group's band: std, min to max, or none", NULL) \
    X(PAIR,            "v",               "Chart validation beside training", NULL) \
    X(MERGE,           "m",               "Put the pinned tags on one chart (all, if none is pinned)", NULL) \
    X(X_TAG,           "X",               "Use the selected tag as the x axis", NULL) \
    X(DEFINE,          "V",               "Derive a tag from others, as in ppl=exp(val/loss)", NULL) \
    X(BEST,            "b",               "To the best step", NULL) \
    X(NEXT_FINDING,    "e",               "To the next finding, NaN or Inf", NULL) \
    X(FEED,            "F",               "Feed the model inputs, and compute its values", "Graphs") \
    X(TENSOR_CHART,    "t",               "From a logged tensor to its chart, and back", NULL) \
    X(SMOOTH_MORE,     "s",               "Smooth more", "Charts") \
    X(SMOOTH_LESS,     "S",               "Smooth less", NULL) \
    X(LOG_Y,           "y",               "Linear or logarithmic y axis", NULL) \
    X(LOG_X,           "L",               "Linear or logarithmic x axis", NULL) \
    X(X_AXIS,          "x",               "Switch the x axis: step, elapsed time or clock time", NULL) \
    X(CLIPPING,        "o",               "Switch what the y axis clips: diverged runs, outliers, none", NULL) \
    X(ZOOM_IN,         "+ =",             "Zoom in, on the cursor or the latest points; unfold blocks", NULL) \
    X(ZOOM_OUT,        "-",               "Zoom out; fold blocks of layers", NULL) \
    X(PAN_LEFT,        "< Shift-Left",    "Pan left", NULL) \
    X(PAN_RIGHT,       "> Shift-Right",   "Pan right", NULL) \
    X(RESET,           "0",               "Reset the zoom, cursor or folds; again, the smoothing", NULL) \
    X(GRID,            "g",               "Show a grid of the pinned tags (all, if none is pinned)", NULL)
// clang-format on
