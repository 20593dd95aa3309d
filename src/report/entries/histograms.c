/* --histograms: a row for each logged histogram. */
#include "data/histogram.h"
#include "report/entries/entries.h"

static bool write_histogram(struct entry_visit *v, struct error *err)
{
    struct histogram h;
    if (!histogram_from_value(&v->value, &v->arena, &h, err))
        return false;
    entry_visit_start_row(v);
    row_real(&v->rows, h.count);
    row_real(&v->rows, h.min);
    row_real(&v->rows, h.max);
    return true;
}

enum exit_status report_histograms(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct entry_visit v = {0};
    rows_start(&v.rows, r->request->format, "run tag step count min max");
    report_entries(r, KIND_HISTOGRAM, &v, write_histogram);
    return report_conclude(r, rows_finish(&v.rows), "histograms");
}
