/* Every option: id, name, letter, argument, help, and the heading of the group that it starts. */
#pragma once

// clang-format off
#define OPTIONS(X) \
    X(LIST,         "list",         0,   NULL,       "List the runs", "Print about runs") \
    X(DIAGNOSE,     "diagnose",     0,   NULL,       "Say which runs diverged, overfit, spiked or slowed", NULL) \
    X(SCALARS,      "scalars",      0,   NULL,       "Summarise each scalar (the default in a pipe)", NULL) \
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
    X(SEARCH,       "search",       's', "QUERY",    "With --nodes: list only the nodes that match", NULL) \
    X(VARIABLES,    "variables",    0,   NULL,       "List the tensors in a checkpoint", NULL) \
    X(VALUE,        "value",        0,   "NAME",     "Print the value of a tensor or a variable", NULL) \
    X(FEED,         "feed",         0,   "INPUT=VALUE", "With --value: set an input, as in x=random or x=a.npy", NULL) \
    X(SAVE,         "save",         0,   "FILE",     "With --value: save the value as a .npy file", NULL) \
    X(DIFF,         "diff",         0,   NULL,       "Compare two models; exit 1 if they differ", NULL) \
    X(TOLERANCE,    "tolerance",    0,   "X",        "With --diff: accept a relative difference up to X", NULL) \
    X(GRAPH,        "graph",        0,   "REGEX",    "Use the graph whose name matches", NULL) \
    X(DECODE,       "decode",       0,   NULL,       "Decode summaries, events or examples (- is stdin)", NULL) \
    X(CHECK,        "check",        0,   NULL,       "List NaNs, damage and stalls; exit 1 if any", "Check, with these options") \
    X(STALE,        "stale",        0,   "DURATION", "Also report runs that are silent this long, as in 10m", NULL) \
    X(FOLLOW,       "follow",       'f', NULL,       "Keep checking, or exporting, as the logs grow", NULL) \
    X(NEW,          "new",          0,   NULL,       "Follow, and ignore what was logged before now", NULL) \
    X(PID,          "pid",          0,   "PID",      "Follow this process; exit 1 on a NaN loss or a failure", NULL) \
    X(FAIL_ON,      "fail-on",      0,   "FILTER",   "Also report runs that match, as in 'max:grad_norm>100'", NULL) \
    X(WEIGHTS,      "weights",      0,   NULL,       "Also check the runs' checkpoints", NULL) \
    X(MODEL,        "model",        0,   "MODEL",    "Check that records have the features MODEL expects", NULL) \
    X(RUN,          "run",          'r', "REGEX",    "Only the runs whose names match", "Choose runs and tags") \
    X(RUNNING,      "running",      0,   NULL,       "Find your running jobs, here or on each HOST:", NULL) \
    X(WHERE,        "where",        'w', "FILTER",   "Only the runs that match, as in 'lr<0.01 state=live'", NULL) \
    X(TAG,          "tag",          't', "REGEX",    "Only the tags that match", NULL) \
    X(FROM,         "from",         0,   "LOGGERS",  "Only these kinds of log, as in wandb,csv", NULL) \
    X(PATTERN,      "pattern",      0,   "REGEX",    "Parse printed lines: (?<step>...) and a group per tag", NULL) \
    X(JOIN,         "join",         0,   "REGEX",    "Merge directories in which REGEX finds the same text", NULL) \
    X(SPLIT,        "split",        0,   NULL,       "Show each log and rank of a job as a separate run", NULL) \
    X(ALIAS,        "alias",        0,   "NAME=REGEX", "Treat the tags that match as the metric NAME", NULL) \
    X(DEFINE,       "define",       0,   "NAME=EXPRESSION", "Derive a tag, as in 'ppl=exp(val/loss)'", NULL) \
    X(ALL,          "all",          0,   NULL,       "Add the fields, points or rows that a mode leaves out", NULL) \
    X(FORMAT,       "format",       0,   "table|csv|jsonl|markdown|svg", "How to print (default table; csv for --export)", "Tables") \
    X(COLUMNS,      "columns",      0,   "FIELDS",   "Print only these fields, as in run,best:loss,lr", NULL) \
    X(SORT,         "sort",         0,   "KEY",      "Order runs by a column, best first; -KEY reverses", NULL) \
    X(LIMIT,        "limit",        'n', "N",        "Stop after N with --list, --plot, --around or --decode", NULL) \
    X(BASELINE,     "baseline",     0,   "RUN",      "Show how the other runs differ from this one", NULL) \
    X(STEPS,        "steps",        0,   "N",        "Assume N steps in all, to estimate the time left", NULL) \
    X(GROUP,        "group",        0,   "RULE",     "Average by seed, folder, regex:REGEX or hparam:A,B", NULL) \
    X(SMOOTHING,    "smoothing",    0,   "WEIGHT",   "Smooth charts, from 0 to 0.999 (default auto)", "Charts") \
    X(LOG_X,        "log-x",        0,   NULL,       "Use a logarithmic x axis", NULL) \
    X(LOG_Y,        "log-y",        0,   NULL,       "Use a logarithmic y axis", NULL) \
    X(X_AXIS,       "x-axis",       0,   "auto|step|relative|clock", "The x axis (auto: the log's own choice, else step)", NULL) \
    X(X_TAG,        "x-tag",        0,   "TAG",      "Chart against another scalar, such as tokens", NULL) \
    X(CLIP,         "clip",         0,   "diverged|outliers|none", "What the y axis leaves out (default diverged)", NULL) \
    X(Y_RANGE,      "y-range",      0,   "LOW:HIGH", "Fix the y axis, or one end of it, as in 0:2.5 or 0:", NULL) \
    X(BAND,         "band",         0,   "std|range|none", "What to draw around a group's mean (default std)", NULL) \
    X(PAIR,         "pair",         0,   NULL,       "Chart validation beside training", NULL) \
    X(MERGE,        "merge",        0,   NULL,       "Put several tags on one chart", NULL) \
    X(WIDTH,        "width",        0,   "N",        "Columns for --plot (default the terminal's)", NULL) \
    X(HEIGHT,       "height",       0,   "N",        "Rows for each chart of --plot (default 16)", NULL) \
    X(ASCII,        "ascii",        0,   NULL,       "Draw with ASCII characters only", NULL) \
    X(PIXELS,       "pixels",       0,   "auto|kitty|sixel|off", "Draw real pixels (auto: if the terminal can)", NULL) \
    X(DEMO,         "demo",         0,   NULL,       "Watch a replay of a small project", "General") \
    X(FRESH,        "fresh",        0,   NULL,       "Ignore the view that was saved for these PATHs", NULL) \
    X(VIEW,         "view",         0,   "NAME",     "Restore and save the view under this name", NULL) \
    X(SHOW_SECRETS, "show-secrets", 0,   NULL,       "Show tokens and passwords that a job logged", NULL) \
    X(POLL,         "poll",         0,   NULL,       "Find changes by polling alone, without inotify", NULL) \
    X(NO_PROCESSES, "no-processes", 0,   NULL,       "Do not look at processes, GPUs or Slurm", NULL) \
    X(JOBS,         "jobs",         'j', "N",        "Read with N threads (default one per CPU, up to 8)", NULL) \
    X(SERVE,        "serve",        0,   NULL,       "Internal: tftop runs this on HOST for a HOST:PATH", NULL) \
    X(HELP,         "help",         'h', NULL,       "Print this summary", NULL) \
    X(MAN,          "man",          0,   NULL,       "Show the manual", NULL) \
    X(LICENSES,     "licenses",     0,   NULL,       "Show the licences of tftop and what is built into it", NULL) \
    X(VERSION,      "version",      'V', NULL,       "Print the version", NULL) \
    X(TAB,          "tab",          0,   "TAB",      "Open on scalars, runs, graph or another tab", "What the screen opens on") \
    X(SELECT,       "select",       0,   "RUN",      "Select a run", NULL) \
    X(SELECT_TAG,   "select-tag",   0,   "TAG",      "Select a tag: loss, or histogram:weights", NULL) \
    X(HIDE,         "hide",         0,   "RUN",      "Hide a run (may be repeated)", NULL) \
    X(ONLY,         "only",         0,   "RUN",      "Show only this run (may be repeated)", NULL) \
    X(PIN,          "pin",          0,   "TAG",      "Pin a tag for the grid or a merged chart (may be repeated)", NULL) \
    X(FLIP,         "flip",         0,   "TAG",      "Flip whether lower or higher is better (may be repeated)", NULL) \
    X(METRIC,       "metric",       0,   "TAG",      "Add a tag to the table of runs (may be repeated)", NULL) \
    X(ALL_HPARAMS,  "all-hparams",  0,   NULL,       "Show all hyperparameters, even those that never differ", NULL) \
    X(SHOW_EFFECTS, "show-effects", 0,   NULL,       "Show the effects under the table of runs", NULL) \
    X(GRID,         "grid",         0,   NULL,       "Show a grid of charts", NULL) \
    X(HEAT_MAP,     "heat-map",     0,   NULL,       "Show the selected tag's family as a heat map", NULL) \
    X(UNFOLD,       "unfold",       0,   "FAMILY",   "List each tag of a family, such as 'grad/layer*'", NULL) \
    X(TAGS_BY_NAME, "tags-by-name", 0,   NULL,       "Do not put unusual tags first at the cursor", NULL)
// clang-format on
