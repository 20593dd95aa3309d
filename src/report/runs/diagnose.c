/* --diagnose: a row for each finding. */
#include "base/human.h"
#include "query/runs/finding_text.h"
#include "report/report.h"

enum exit_status report_diagnose(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    struct buffer detail = {0};
    uint64_t count = 0;
    uint64_t unjudged = 0;
    rows_start(&rows, r->request->format, "run finding tag step detail");
    VEC_EACH (i, &r->model.runs) {
        const struct run *const run = r->model.runs.at[i];
        if (!report_wants_run(r, run))
            continue;
        const struct finding_list findings = run_findings(run);
        count++;
        unjudged += !run_loss_is_judged(run);
        for (size_t j = 0; j < findings.len; j++) {
            const struct finding *const f = &findings.at[j];
            if (!regex_matches(r->request->tag.regex, name_bytes(f->tag)))
                continue;
            buffer_truncate(&detail, 0);
            finding_put_detail(&detail, run, f);
            row_name(&rows, run->name);
            row_word(&rows, finding_name(f->kind));
            row_name(&rows, f->tag);
            row_int(&rows, f->step);
            row_text(&rows, buffer_bytes(&detail));
        }
    }
    buffer_free(&detail);
    if (!rows_finish(&rows) && count > unjudged)
        complain("no findings in %s", human_plural(count - unjudged, "run").text);
    if (unjudged)
        complain("%s not judged: tftop needs a training loss, and does not judge GANs or reinforcement learning",
                 human_plural(unjudged, "run").text);
    return report_conclude(r, count, "runs");
}
