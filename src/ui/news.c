#include "ui/news.h"

#include "base/limits.h"
#include "model/run_relations.h"
#include "query/runs/finding_text.h"
#include "query/runs/outcome_text.h"

/* The gravest first. A run counts once. */
enum change {
    CHANGE_FAILED,
    CHANGE_NAN,
    CHANGE_HUNG,
    CHANGE_FINDING,
    CHANGE_STOPPED,
    CHANGE_DONE,
    CHANGE_NEW,
    CHANGE_WENT_ON,
    CHANGES
};

struct tally {
    size_t count;
    const struct run *run; /* the last */
    unsigned findings;     /* the new ones of that run */
};

static enum change change_of(const struct run *run, const struct seen_run *seen, unsigned new_findings, double now)
{
    const enum run_state state = run_state(run, now);
    const bool has_moved = !seen || run->last_step != seen->step;
    const bool was_running = seen && (seen->state == STATE_LIVE || seen->state == STATE_HUNG);
    const bool is_other = has_moved || state != seen->state;
    if (is_other && (state == STATE_FAILED || state == STATE_HUNG))
        return state == STATE_FAILED ? CHANGE_FAILED : CHANGE_HUNG;
    if (state == STATE_NAN && (!seen || seen->state != STATE_NAN))
        return CHANGE_NAN;
    if (new_findings)
        return CHANGE_FINDING;
    if (state == STATE_DONE && is_other)
        return CHANGE_DONE;
    if (state == STATE_STOPPED && (has_moved || was_running))
        return CHANGE_STOPPED;
    return !seen ? CHANGE_NEW : has_moved ? CHANGE_WENT_ON : CHANGES;
}

static void write_change(struct buffer *out, const struct ui_state *ui, enum change change, const struct tally *t)
{
    static const char *const verbs[CHANGES][2] = {
        {"failed", "failed"},   {"went NaN", "went NaN"}, {"hung", "hung"},      {"", "have new findings"},
        {"stopped", "stopped"}, {"finished", "finished"}, {"is new", "are new"}, {"went on", "went on"}};
    static const char *const finding_verbs[FINDING_KINDS] = {"diverged", "is not learning", "overfit", "slowed down",
                                                             "spiked"};
    if (t->count > 1) {
        buffer_printf(out, "%s %s", human_plural(t->count, "run").text, verbs[change][1]);
        return;
    }
    const struct name *const label = run_selection_label(&ui->runs, t->run);
    buffer_printf(out, "%s %s", name_is(label, ".") ? "the run" : label->text,
                  change == CHANGE_FINDING ? finding_verbs[__builtin_ctz(t->findings)] : verbs[change][0]);
    if (change == CHANGE_FAILED && strcmp(failure_label(t->run, false).text, "failed") != 0)
        buffer_printf(out, " (%s)", failure_label(t->run, false).text);
    if (change == CHANGE_WENT_ON && t->run->has_steps)
        buffer_printf(out, " to step %s", human_count(t->run->last_step).text);
}

void news_write(struct news *n, const struct ui_state *ui)
{
    const struct last_visit *const visit = &ui->last_visit;
    struct tally tallies[CHANGES + 1] = {0};
    struct map by_name = {0};
    n->is_written = true;
    VEC_EACH (i, &visit->runs)
        map_put_const(&by_name, map_key(visit->runs.at[i].name), &visit->runs.at[i]);
    for (size_t i = 0; visit->time > 0 && i < ui->model->runs.len; i++) {
        const struct run *const run = ui->model->runs.at[i];
        const struct seen_run *seen = map_get(&by_name, map_key(run->name));
        /* A source may have joined a job since. */
        for (size_t j = 1; !seen && j < run->sources.len; j++)
            seen = map_get(&by_name, map_key(run->sources.at[j]->name));
        const bool may_be_forgotten = !seen && visit->runs.len == LIMIT_SEEN_RUNS && !(run_updated(run) > visit->time);
        if (run_is_folded(run) || run->relations.training || may_be_forgotten)
            continue;
        const unsigned findings = finding_kinds(run_known_findings(run)) & ~(seen ? seen->findings : 0);
        struct tally *const t = &tallies[change_of(run, seen, findings, ui->now)];
        *t = (struct tally){t->count + 1, run, findings};
    }
    for (enum change change = 0; change < CHANGES; change++) {
        if (!tallies[change].count)
            continue;
        if (n->text.len)
            buffer_puts(&n->text, ", ");
        else
            buffer_printf(&n->text, "Since your visit %s ago: ", human_age(ui->now - visit->time).text);
        write_change(&n->text, ui, change, &tallies[change]);
        n->is_bad = n->is_bad || change <= CHANGE_FINDING;
    }
    map_free(&by_name);
}

void news_draw(struct area *screen, const struct news *n)
{
    enum { SHORTEST_SCREEN = 8 };
    if (!n->text.len || screen->height < SHORTEST_SCREEN)
        return;
    struct area row = area_take_top(screen, 1);
    pen_printf(&row, n->is_bad ? WARNING : GOOD, " %s", buffer_text(&n->text));
    if (row.width > (int)strlen("  Esc closes "))
        pen_right(&row, 0, FAINT, "Esc closes ");
}

static int compare_newest_first(const void *a, const void *b)
{
    return ORDER(run_updated(*(const struct run *const *)b), run_updated(*(const struct run *const *)a));
}

void news_record_visit(struct last_visit *out, const struct ui_state *ui)
{
    run_list runs = {0};
    VEC_EACH (i, &ui->model->runs)
        VEC_PUSH(&runs, ui->model->runs.at[i]);
    VEC_SORT(&runs, compare_newest_first);
    out->time = ui->now;
    out->runs.len = 0;
    for (size_t i = 0; i < MIN(runs.len, LIMIT_SEEN_RUNS); i++) {
        const struct run *const run = runs.at[i];
        VEC_PUSH(&out->runs, (struct seen_run){run->name, run_state(run, ui->now), run->last_step,
                                               finding_kinds(run_findings(run))});
    }
    VEC_FREE(&runs);
}
