/* Every option: id, name, letter, argument, help, and the heading of the group that it starts. */
#pragma once

// clang-format off
#define OPTIONS(X) \
    X(LIST,         "list",         0,   NULL,       "List the runs", "Print about runs") \
    X(DIAGNOSE,     "diagnose",     0,   NULL,       "Say which runs diverged, overfit, spiked or slowed", NULL) \
    X(SCALARS,      "scalars",      0,   NULL,       "Sum up each scalar series (the default in a pipe)", NULL) \
    X(EXPORT,       "export",       0,   NULL,       "Print every scalar point", NULL) \
    X(PLOT,         "plot",         0,   NULL,       "Print a chart for each tag", NULL) \
    X(AROUND,       "around",       0,   "STEP",     "List the scalars at a step, the most unusual first", NULL) \
    X(HPARAMS,      "hparams",      0,   NULL,       "List each run's hyperparameters", NULL) \
    X(EFFECTS,      "effects",      0,   NULL,       "Rank the hyperparameters by their effect on a metric", NULL) \
    X(HISTOGRAMS,   "histograms",   0,   NULL,       "List the logged histograms", NULL) \
    X(TEXT,         "text",         0,   NULL,       "Print the logged text", NULL) \
    X(EXTRACT,      "extract",      0,   "DIR",      "Save the logged images and audio clips in DIR", NULL) \
    X(LAYERS,       "layers",       0,   NULL,       "List a model's layers and what they cost", "Print about models and records") \
    X(SHAPE,        "shape",        0,   "INPUT=SIZES", "With --layers: fix an input's shape, as in x=1,128", NULL) \
    X(IO,           "io",           0,   NULL,       "List a model's inputs and outputs", NULL) \
    X(NODES,        "nodes",        0,   NULL,       "List a graph's ops and tensors", NULL) \
    X(SEARCH,       "search",       's', "QUERY",    "With --nodes: only those that match", NULL) \
    X(VARIABLES,    "variables",    0,   NULL,       "List the tensors in a checkpoint", NULL) \
    X(VALUE,        "value",        0,   "NAME",     "Print the value of a tensor or a variable", NULL) \
    X(FEED,         "feed",         0,   "INPUT=VALUE", "With --value: JSON, a file, zeros, ones or random", NULL) \
    X(SAVE,         "save",         0,   "FILE",     "With --value: write a .npy file too", NULL) \
    X(DIFF,         "diff",         0,   NULL,       "Compare two models; exit 1 if they differ", NULL) \
    X(TOLERANCE,    "tolerance",    0,   "X",        "With --diff: accept a relative difference up to X", NULL) \
    X(GRAPH,        "graph",        0,   "REGEX",    "Which of a run's graphs to use", NULL) \
    X(DECODE,       "decode",       0,   NULL,       "Decode summaries, events or examples (- is stdin)", NULL) \
    X(CHECK,        "check",        0,   NULL,       "List NaNs, damage and stalls; exit 1 if any", "Check") \
    X(STALE,        "stale",        0,   "DURATION", "Report runs silent this long, as in 10m", NULL) \
    X(FOLLOW,       "follow",       'f', NULL,       "Go on checking, or exporting, as the logs grow", NULL) \
    X(NEW,          "new",          0,   NULL,       "Wait, and judge only what is logged from now on", NULL) \
    X(PID,          "pid",          0,   "PID",      "Wait until it ends; exit 1 only if its job is lost", NULL) \
    X(FAIL_ON,      "fail-on",      0,   "FILTER",   "Report runs that pass, as in 'max:grad_norm>100'", NULL) \
    X(WEIGHTS,      "weights",      0,   NULL,       "Read the checkpoints beside runs too", NULL) \
    X(MODEL,        "model",        0,   "MODEL",    "Check that records have the features MODEL expects", NULL) \
    X(RUN,          "run",          'r', "REGEX",    "Only the runs that match", "Choose runs and tags") \
    X(RUNNING,      "running",      0,   NULL,       "Your training jobs, here or on each HOST: given", NULL) \
    X(WHERE,        "where",        'w', "FILTER",   "Only the runs that pass, as in 'lr<0.01 state=live'", NULL) \
    X(TAG,          "tag",          't', "REGEX",    "Only the tags that match", NULL) \
    X(FROM,         "from",         0,   "LOGGERS",  "Only these kinds of log, as in wandb,csv", NULL) \
    X(PATTERN,      "pattern",      0,   "REGEX",    "Read console lines by its named groups, one being step", NULL) \
    X(JOIN,         "join",         0,   "REGEX",    "Make one run of the directories that match alike", NULL) \
    X(SPLIT,        "split",        0,   NULL,       "Make a run of each of a job's sources, and each rank", NULL) \
    X(ALIAS,        "alias",        0,   "NAME=REGEX", "Make one metric of the tags that match", NULL) \
    X(DEFINE,       "define",       0,   "NAME=EXPRESSION", "Derive a tag, as in 'ppl=exp(val/loss)'", NULL) \
    X(ALL,          "all",          0,   NULL,       "Also print the rows and points that are left out", NULL) \
    X(FORMAT,       "format",       0,   "table|csv|jsonl|markdown|svg", "How to print (default table; csv for --export)", "Tables") \
    X(COLUMNS,      "columns",      0,   "FIELDS",   "Print only these fields, as in run,best:loss,lr", NULL) \
    X(SORT,         "sort",         0,   "KEY",      "Order runs by a column, best first; -KEY reverses", NULL) \
    X(LIMIT,        "limit",        'n', "N",        "Stop after N runs, records or rows of --around", NULL) \
    X(BASELINE,     "baseline",     0,   "RUN",      "Show how the other runs differ from this one", NULL) \
    X(STEPS,        "steps",        0,   "N",        "The steps that a run is to take, for the time left", NULL) \
    X(GROUP,        "group",        0,   "RULE",     "Average by seed, folder, regex:REGEX or hparam:A,B", NULL) \
    X(SMOOTHING,    "smoothing",    0,   "WEIGHT",   "Smooth charts, from 0 to 0.999 (default auto)", "Charts") \
    X(LOG_X,        "log-x",        0,   NULL,       "Use a logarithmic x axis", NULL) \
    X(LOG_Y,        "log-y",        0,   NULL,       "Use a logarithmic y axis", NULL) \
    X(X_AXIS,       "x-axis",       0,   "auto|step|relative|clock", "The x axis (auto: as a log declares, else step)", NULL) \
    X(X_TAG,        "x-tag",        0,   "TAG",      "Chart against another scalar, such as tokens", NULL) \
    X(CLIP,         "clip",         0,   "diverged|outliers|none", "What the y axis leaves out (default diverged)", NULL) \
    X(Y_RANGE,      "y-range",      0,   "LOW:HIGH", "Fix the y axis, or one end of it, as in 0:2.5 or 0:", NULL) \
    X(BAND,         "band",         0,   "std|range|none", "What to draw around a group's mean (default std)", NULL) \
    X(PAIR,         "pair",         0,   NULL,       "Chart validation beside training", NULL) \
    X(MERGE,        "merge",        0,   NULL,       "Put the pinned, or all, tags on one chart", NULL) \
    X(WIDTH,        "width",        0,   "N",        "Columns for --plot (default the terminal's)", NULL) \
    X(HEIGHT,       "height",       0,   "N",        "Rows for each chart of --plot (default 16)", NULL) \
    X(ASCII,        "ascii",        0,   NULL,       "Draw with ASCII characters only", NULL) \
    X(PIXELS,       "pixels",       0,   "auto|kitty|sixel|off", "Draw real pixels (auto: if the terminal can)", NULL) \
    X(DEMO,         "demo",         0,   NULL,       "Watch a replay of a small training", "General") \
    X(FRESH,        "fresh",        0,   NULL,       "Ignore the view that was saved for these PATHs", NULL) \
    X(VIEW,         "view",         0,   "NAME",     "Restore and save the view under this name", NULL) \
    X(SHOW_SECRETS, "show-secrets", 0,   NULL,       "Show tokens and passwords that a job logged", NULL) \
    X(POLL,         "poll",         0,   NULL,       "Find changes by polling alone, without inotify", NULL) \
    X(NO_PROCESSES, "no-processes", 0,   NULL,       "Look at no process, GPU or Slurm job", NULL) \
    X(JOBS,         "jobs",         'j', "N",        "Read with N threads (default one per CPU, up to 8)", NULL) \
    X(SERVE,        "serve",        0,   NULL,       "Be the far side of a HOST:PATH; tftop runs this itself", NULL) \
    X(HELP,         "help",         'h', NULL,       "Print this summary", NULL) \
    X(MAN,          "man",          0,   NULL,       "Show the manual", NULL) \
    X(LICENSES,     "licenses",     0,   NULL,       "Show the licences of tftop and what is built into it", NULL) \
    X(VERSION,      "version",      'V', NULL,       "Print the version", NULL) \
    X(TAB,          "tab",          0,   "TAB",      "Open on scalars, runs, graph or another tab", "What the screen opens on") \
    X(SELECT,       "select",       0,   "RUN",      "Select a run", NULL) \
    X(SELECT_TAG,   "select-tag",   0,   "TAG",      "Select a tag: loss, or histogram:weights", NULL) \
    X(HIDE,         "hide",         0,   "RUN",      "Hide a run; repeat it for more, as the next four", NULL) \
    X(ONLY,         "only",         0,   "RUN",      "Show a run, and hide the others", NULL) \
    X(PIN,          "pin",          0,   "TAG",      "Pin a tag, for the grid or a merged chart", NULL) \
    X(FLIP,         "flip",         0,   "TAG",      "Flip whether lower or higher is better", NULL) \
    X(METRIC,       "metric",       0,   "TAG",      "Give a tag columns in the table of runs", NULL) \
    X(ALL_HPARAMS,  "all-hparams",  0,   NULL,       "List the hyperparameters that do not differ too", NULL) \
    X(SHOW_EFFECTS, "show-effects", 0,   NULL,       "Show the effects under the table of runs", NULL) \
    X(GRID,         "grid",         0,   NULL,       "Show a grid of charts", NULL) \
    X(HEAT_MAP,     "heat-map",     0,   NULL,       "Show the selected tag's family as a heat map", NULL) \
    X(UNFOLD,       "unfold",       0,   "FAMILY",   "List each tag of a family, such as 'grad/layer*'", NULL) \
    X(TAGS_BY_NAME, "tags-by-name", 0,   NULL,       "Keep the tags in order while the cursor is placed", NULL)
// clang-format on
