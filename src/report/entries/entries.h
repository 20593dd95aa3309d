/* What the modes that list logged entries share. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"
#include "report/report.h"

struct entry_visit {
    struct rows rows;
    bool stopped; /* set by a visitor that has complained and cannot go on */

    const struct series *series;
    struct entry_ref ref;
    struct logged_value value;
    struct arena arena; /* emptied after each entry */
};

/* Returns false if the value is unusable. That gets a warning, as does an unreadable entry, and the visit goes on. */
typedef bool entry_visitor(struct entry_visit *v, struct error *err);

/* Visits every entry of the series of a kind that the filters accept. */
void report_entries(const struct report *r, enum series_kind kind, struct entry_visit *v, entry_visitor *visitor);
/* Starts a row with the entry's run, tag and step. */
void entry_visit_start_row(struct entry_visit *v);
