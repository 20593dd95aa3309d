/* Every mode that prints and exits: the id of its option in cli/option_table.h, the function that runs it, and which
 * it takes of the options that suit only some modes. */
#pragma once

enum mode_option {
    TAKES_WHERE = 1 << 0,
    TAKES_GROUP = 1 << 1,
    TAKES_ALL = 1 << 2,
    TAKES_FOLLOW = 1 << 3,
    TAKES_SEARCH = 1 << 4,
    TAKES_LIMIT = 1 << 5,
    TAKES_SORT = 1 << 6,
    TAKES_CHECKS = 1 << 7, /* --stale, --new, --pid, --fail-on, --weights and --model */
    TAKES_MERGE = 1 << 8,
    TAKES_FEED = 1 << 9, /* and --save */
    TAKES_TOLERANCE = 1 << 10,
    TAKES_SHAPE = 1 << 11,
};

// clang-format off
#define MODES(X) \
    X(LIST,       report_list,       TAKES_WHERE | TAKES_ALL | TAKES_LIMIT | TAKES_SORT | TAKES_GROUP) \
    X(DIAGNOSE,   report_diagnose,   TAKES_WHERE) \
    X(SCALARS,    report_scalars,    TAKES_WHERE | TAKES_GROUP) \
    X(EXPORT,     report_export,     TAKES_WHERE | TAKES_ALL | TAKES_FOLLOW) \
    X(PLOT,       report_plot,       TAKES_WHERE | TAKES_GROUP | TAKES_MERGE | TAKES_SORT | TAKES_LIMIT) \
    X(AROUND,     report_around,     TAKES_WHERE | TAKES_LIMIT) \
    X(LAYERS,     report_layers,     TAKES_SHAPE) \
    X(NODES,      report_nodes,      TAKES_SEARCH) \
    X(IO,         report_io,         0) \
    X(VALUE,      report_value,      TAKES_FEED) \
    X(VARIABLES,  report_variables,  TAKES_ALL) \
    X(DIFF,       report_diff,       TAKES_ALL | TAKES_TOLERANCE) \
    X(DECODE,     report_decode,     TAKES_LIMIT) \
    X(HISTOGRAMS, report_histograms, TAKES_WHERE) \
    X(TEXT,       report_text,       TAKES_WHERE) \
    X(EXTRACT,    report_extract,    TAKES_WHERE) \
    X(HPARAMS,    report_hparams,    TAKES_WHERE) \
    X(EFFECTS,    report_effects,    TAKES_WHERE | TAKES_SORT) \
    X(CHECK,      report_check,      TAKES_WHERE | TAKES_ALL | TAKES_FOLLOW | TAKES_CHECKS)
// clang-format on
