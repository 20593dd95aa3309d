/* Whether a table is a training's log, judged by its first rows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What the file's name suggests, which sets how much evidence its content must give. */
enum table_name {
    NAME_ANY,
    NAME_USUAL, /* such as metrics.csv */
    NAME_GIVEN, /* as a PATH */
};

/* A zeroed one has seen nothing. */
struct survey {
    uint64_t rows, bad_rows;
    uint64_t moves_on, moves_back; /* of the counter, within one run */
    uint64_t label_changes;        /* rows whose text differs from the row before */
    bool has_counter, has_clear_counter, has_metric, has_other_numbers;
    bool has_run_name, has_experiments; /* the latter: a run's name or a hyperparameter changes from row to row */
    bool has_header;                    /* that names a step or an epoch */
    bool needs_two_rows;                /* one JSON object with no step may be a summary */
};

/* Whether more rows could no longer change the verdict. The file has been read to `offset`, in so many lines. */
bool survey_is_complete(const struct survey *s, uint64_t offset, uint64_t lines);
bool survey_accepts(const struct survey *s, enum table_name name);
bool survey_is_newest_first(const struct survey *s);
/* For a table that is not accepted: why, if the user might expect it to be; else NULL. */
const char *survey_explain(const struct survey *s, enum table_name name);
