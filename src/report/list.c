/* --list: a row for each run. */
#include "base/clock.h"
#include "query/runs.h"
#include "report/report.h"

enum exit_status report_list(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    rows_start(&rows, r->request->format, "run state last_step updated");
    VEC_EACH (i, &r->model.runs) {
        const struct run *const run = r->model.runs.at[i];
        row_name(&rows, run->name);
        row_word(&rows, run_state_name(run_state(run, clock_wall())));
        if (run->has_steps)
            row_int(&rows, run->last_step);
        else
            row_null(&rows);
        row_time(&rows, run->updated);
    }
    return report_conclude(r, rows_finish(&rows), "runs");
}
