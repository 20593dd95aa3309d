/* Every action: id, keys, help, and the heading of the group that it starts. A key means the same in every view. */
#pragma once

// clang-format off
#define ACTIONS(X) \
    X(QUIT,          "q F10 Ctrl-C",   "Quit", "Everywhere") \
    X(HELP,          "? F1",          "List the keys; / searches them, and Enter runs one", NULL) \
    X(SEARCH,        "/",             "Search as you type; Enter keeps it, Esc clears it", NULL) \
    X(NEXT_PANE,     "Tab",           "Go to the next pane", NULL) \
    X(PREVIOUS_PANE, "Shift-Tab",     "Go to the previous pane", NULL) \
    X(ENTER,         "Enter",         "Open or follow what is selected", NULL) \
    X(BACK,          "Esc Backspace", "Go back, or clear the search", NULL) \
    X(SELECT,        "Space",         "Show or hide a run; pin a tag", NULL) \
    X(FULL,          "f",             "Fill the screen with the main pane", NULL) \
    X(STYLE,         "w",             "Show it another way", NULL) \
    X(SAVE,          "W",             "Save the chart as SVG, or the image or the clip", NULL) \
    X(COPY,     "c",             "Copy the selected name to the clipboard", NULL) \
    X(COMMAND,       "$",             "Show and copy the command line for what is on screen", NULL) \
    X(PAUSE,         "p",             "Pause or resume live updates", NULL) \
    X(REFRESH,       "r Ctrl-L",      "Look at every file and host again, and redraw", NULL) \
    X(PROBLEMS,      "!",             "List damaged and unreadable files", NULL) \
    X(UP,            "Up k",          "Up", "Moving") \
    X(DOWN,          "Down j",        "Down", NULL) \
    X(LEFT,          "Left h",        "Move the cursor left; fold", NULL) \
    X(RIGHT,         "Right l",       "Move the cursor right; unfold", NULL) \
    X(PAGE_UP,       "PgUp Ctrl-B",   "Back a page", NULL) \
    X(PAGE_DOWN,     "PgDn Ctrl-F",   "On a page", NULL) \
    X(FIRST,         "Home",          "To the first", NULL) \
    X(LAST,          "End",           "To the last", NULL) \
    X(GO_TO,         ":",             "To a record or a step, by its number", NULL) \
    X(NEXT_MATCH,    "n",             "To the next match, spike or faulty record", NULL) \
    X(EARLIER_MATCH, "N",             "To the previous one", NULL) \
    X(VIEW_SCALARS,     "1",             "Scalars", "Views") \
    X(VIEW_RUNS,     "2",             "Runs", NULL) \
    X(VIEW_GRAPH,    "3",             "Graph", NULL) \
    X(VIEW_HISTOGRAMS, "4",           "Histograms", NULL) \
    X(VIEW_TEXT,     "5",             "Text", NULL) \
    X(VIEW_IMAGES,   "6",             "Images and audio", NULL) \
    X(VIEW_PR,       "7",             "Precision-recall curves", NULL) \
    X(VIEW_OTHER,    "8",             "What other plugins logged", NULL) \
    X(VIEW_VARIABLES, "9",            "A checkpoint's variables", NULL) \
    X(VIEW_RECORDS,  "R",             "Records of a TFRecord file", NULL) \
    X(PREVIOUS_RUN,     "[",             "Select the previous run, or graph", "Runs") \
    X(NEXT_RUN,      "]",             "Select the next run, or graph", NULL) \
    X(ISOLATE,       "i",             "Show only the selected run or folder", NULL) \
    X(SHOW_ALL,      "a",             "Show all runs", NULL) \
    X(SPLIT,         "|",             "A run for each source and writer of a job, or one for all", NULL) \
    X(CONSOLE,        "C",             "Go to what the run printed; again to close it", NULL) \
    X(NEXT_ERROR,     "E",             "To the next error that it printed", NULL) \
    X(SORT,          "O",             "Order by the selected column; layers, variables, tags", "The table of runs") \
    X(TOP,           "T",             "Show only the top five rows", NULL) \
    X(METRICS,       "M",             "Choose the metrics", NULL) \
    X(FLIP,          "d",             "Flip whether lower or higher is better; reverse variables", NULL) \
    X(ALL_HPARAMS,   "A",             "All hyperparameters, or those that differ", NULL) \
    X(GROUP,         "G",             "Group the runs; again to choose how, or to stop", "Comparing") \
    X(BAND,          "B",             "A group's band: deviation, min to max, or none", NULL) \
    X(PAIR,          "v",             "Validation beside training", NULL) \
    X(MERGE,         "m",             "The pinned, or else the listed, tags on one chart", NULL) \
    X(X_TAG,         "X",             "The selected tag as the x axis", NULL) \
    X(DEFINE,        "V",             "Derive a tag from others, as in ppl=exp(val/loss)", NULL) \
    X(BEST,          "b",             "Cursor to the best step", NULL) \
    X(FIRST_NAN,     "e",             "To the next finding, NaN or Inf", NULL) \
    X(OVERVIEW,      "I",             "The model's inputs, outputs and size; a run's name, sources and settings", "Graphs") \
    X(FEED,          "F",             "Feed the model, and compute its layers and tensors", NULL) \
    X(TENSOR_CHART,  "t",             "From a logged tensor to its chart, and back", NULL) \
    X(DIFF,          "D",             "Compare a graph, checkpoint or text; pin a run as the baseline", NULL) \
    X(SMOOTH_MORE,   "s",             "Smooth more", "Charts") \
    X(SMOOTH_LESS,   "S",             "Smooth less", NULL) \
    X(LOG_Y,         "y",             "Linear or logarithmic y axis", NULL) \
    X(LOG_X,         "L",             "Linear or logarithmic x axis", NULL) \
    X(X_AXIS,        "x",             "Step, relative time or clock time as x", NULL) \
    X(CLIPPING,      "o",             "Clip diverged runs, outliers or nothing", NULL) \
    X(ZOOM_IN,       "+ =",           "Zoom in, on the cursor or the latest points; unfold blocks", NULL) \
    X(ZOOM_OUT,      "-",             "Zoom out; fold blocks of layers", NULL) \
    X(PAN_LEFT,      "< Shift-Left",  "Pan left", NULL) \
    X(PAN_RIGHT,     "> Shift-Right", "Pan right", NULL) \
    X(RESET,         "0",             "Reset the zoom and cursor, then smoothing; or the folds", NULL) \
    X(GRID,          "g",             "A grid of the pinned, or else the listed, tags", NULL)
// clang-format on
