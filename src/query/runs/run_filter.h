/* The filter over runs: terms separated by spaces, all of which must hold. A term is a regex on the run's name or a
 * comparison such as lr<0.01, and a leading ! negates it. */
#pragma once

#include "query/runs/run_field.h"
#include "text/regex.h"

struct run_filter;

/* NULL, with the reason, if the text is wrong. */
struct run_filter *run_filter_parse(struct bytes text, struct error *err);
void run_filter_free(struct run_filter *f);
/* Looks up the keys, which must be done again when the catalogue changes. Runs are often named lr=0.1, so an = whose
 * key no run has is taken for a regex. False, with the reason, for any other comparison that cannot hold. */
bool run_filter_bind(struct run_filter *f, const struct model *m, struct error *err);

/* For terms such as delta:loss<0. Binding forgets it. */
void run_filter_set_basis(struct run_filter *f, struct comparison_basis basis);

/* These take NULL for a filter that passes everything. */
bool run_filter_matches(const struct run_filter *f, const struct run *run, double now);
/* Whether the answer can change while the catalogue does not. */
bool run_filter_is_volatile(const struct run_filter *f);
/* The regex of the first name term, for highlighting; may be NULL. */
struct regex *run_filter_regex(const struct run_filter *f);
bool run_filter_gave_up(const struct run_filter *f, struct error *err);
