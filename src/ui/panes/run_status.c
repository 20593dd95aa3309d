#include "ui/panes/run_status.h"

#include "model/findings/findings.h"

#define BETWEEN " · "

struct style state_style(enum run_state state)
{
    const struct style styles[] = {[STATE_LIVE] = GOOD,       [STATE_IDLE] = FAINT,    [STATE_NAN] = BAD,
                                   [STATE_DAMAGED] = WARNING, [STATE_DONE] = FAINT,    [STATE_FAILED] = BAD,
                                   [STATE_HUNG] = BAD,        [STATE_STOPPED] = PLAIN, [STATE_LOST] = WARNING};
    return styles[state];
}

struct run_status run_status_of(const struct ui_state *ui, const struct run *run, bool is_brief)
{
    const enum run_state state = run_state(run, ui->now);
    const struct finding_list findings = run_known_findings(run);
    struct run_status s = {state_label(run, state, ui->runs.basis.planned_steps, ui->now, is_brief),
                           .style = state_style(state)};
    const bool is_quiet = state == STATE_DONE || state == STATE_IDLE;
    /* NaN says enough. */
    if (findings.len && state != STATE_NAN && (!is_brief || is_quiet || state == STATE_LIVE))
        s.finding = label_printf("%s", finding_name(findings.at[0].kind));
    if (is_brief && is_quiet && s.finding.text[0])
        s.state.text[0] = '\0';
    s.width = (int)(strlen(s.state.text) + strlen(s.finding.text)) +
              (s.state.text[0] && s.finding.text[0] ? text_width(bytes_of(BETWEEN)) : 0);
    return s;
}

void pen_run_status(struct area *row, const struct run_status *status)
{
    pen_puts(row, status->style, status->state.text);
    pen_puts(row, FAINT, status->state.text[0] && status->finding.text[0] ? BETWEEN : "");
    pen_puts(row, WARNING, status->finding.text);
}
