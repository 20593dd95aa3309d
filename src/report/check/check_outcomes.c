#include "base/clock.h"
#include "report/check/check.h"

/* With --new, a failure from before the start is ignored until a later attempt has cleared it. */
static void check_failure(struct check *c, const struct run *run)
{
    /* The job may have caught what it printed, or its launcher may start it again. If not, its process is about to end.
     */
    const bool may_survive = run->facts.detail && c->report->request->pid && !c->process_ended;
    const bool has_failed = run->facts.outcome == OUTCOME_FAILED;
    if (c->pass == PASS_BASELINE || !has_failed)
        map_put(&c->old_failures, map_key(run->name), has_failed ? c : NULL);
    else if (!may_survive && check_watches(c, run) &&
             (!map_get(&c->old_failures, map_key(run->name)) || run->last_time > run_clock(run, c->started)))
        check_write(c, (struct check_row){run->name, "failed", .step = check_last_step(run)}, "%s",
                    run->facts.detail ? run->facts.detail->text : "its logger says that it ended badly");
}

/* Likewise, a rule that was broken before the start counts only once the run has kept it since. */
static void check_rule(struct check *c, const struct run *run, const struct failure_rule *rule)
{
    const uint64_t key = hash_mix(map_key(run->name), map_key(rule));
    const bool is_broken = !run->relations.is_hparams_run && run_filter_matches(rule->filter, run, clock_wall());
    if (c->pass == PASS_BASELINE || !is_broken)
        map_put(&c->old_breaches, key, is_broken ? c : NULL);
    else if (!map_get(&c->old_breaches, key) && check_watches(c, run))
        check_write(c, (struct check_row){run->name, "rule", .step = check_last_step(run)}, "%s", rule->text);
}

static bool bind_rule(const struct report *r, const struct failure_rule *rule, struct error *err)
{
    const bool is_bound = run_filter_bind(rule->filter, &r->model, err);
    run_filter_set_basis(rule->filter, r->basis);
    return is_bound;
}

bool check_bind_rules(const struct check *c)
{
    const struct request *const q = c->report->request;
    struct error err;
    VEC_EACH (i, &q->rules) {
        if (bind_rule(c->report, &q->rules.at[i], &err))
            continue;
        if (!q->follow || c->report->model.runs.len)
            complain("--fail-on: %s%s", err.text, q->follow ? " yet" : "");
        if (!q->follow)
            return false;
    }
    return true;
}

void check_outcomes(struct check *c)
{
    struct report *const r = c->report;
    VEC_EACH (i, &r->model.runs) {
        check_failure(c, r->model.runs.at[i]);
        if (r->model.runs.at[i]->job.id && check_watches(c, r->model.runs.at[i]))
            report_warn_of_time_limit(r, r->model.runs.at[i]);
    }
    VEC_EACH (i, &r->request->rules) {
        struct error err;
        const bool is_bound = bind_rule(r, &r->request->rules.at[i], &err);
        for (size_t j = 0; is_bound && j < r->model.runs.len; j++)
            check_rule(c, r->model.runs.at[j], &r->request->rules.at[i]);
    }
}
