/* --hparams: a row for each hyperparameter of each run. */
#include "model/run_relations.h"
#include "report/report.h"

enum exit_status report_hparams(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    rows_start(&rows, r->request->format, "run name value");
    rows.exact = true;
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_HPARAMS, &cursor));) {
        row_name(&rows, s->run->relations.is_hparams_run ? s->run->relations.above->name : s->run->name);
        row_name(&rows, s->tag);
        row_datum(&rows, datum_unpack(series_last_value(s)));
    }
    return report_conclude(r, rows_finish(&rows), "hyperparameters");
}
