#include "ui/panes/run_card.h"

#include "load/fetch/checkpoint_order.h"
#include "model/run_relations.h"
#include "query/console.h"
#include "query/runs/best_checkpoint.h"
#include "query/runs/finding_text.h"
#include "query/runs/hparam_roles.h"
#include "query/runs/progress.h"
#include "query/runs/run_sources.h"
#include "query/runs/run_state.h"
#include "ui/panes/job_details.h"
#include "ui/panes/run_status.h"
#include "ui/widget/doc.h"
#include "ui/widget/popup.h"

#include <math.h>
#include <stdio.h>

enum { FACT_COLUMN = 14, NUMBER_COLUMN = 4, WIDEST_KEY = 32, MOST_HPARAMS = 500, LEAST_LABEL = 20 };

enum detail { DETAIL_ALL, DETAIL_NO_PLAN, DETAIL_NO_UNIT, DETAIL_RATE_ALONE, DETAIL_LEVELS };

static void write_pace(struct buffer *out, struct progress progress, double rate, enum detail detail)
{
    if (isfinite(rate))
        buffer_printf(out, " · %s%s/s", human_real(rate, rate < 1 ? 2 : 3).text,
                      detail < DETAIL_NO_UNIT ? " steps" : "");
    if (isfinite(progress.done) && detail == DETAIL_ALL)
        buffer_printf(out, " · %s of %s", progress_label(progress.done).text, human_count(progress.planned_steps).text);
    if (isfinite(progress.seconds_left) && detail < DETAIL_RATE_ALONE)
        buffer_printf(out, "%s %s left", detail < DETAIL_NO_UNIT ? " ·" : ",", human_age(progress.seconds_left).text);
}

void pen_run_heading(struct area *row, const struct ui_state *ui, const struct run *run)
{
    const struct progress progress = run_progress(run, ui->runs.basis.planned_steps, ui->now);
    const double rate = run_steps_per_second(run);
    const struct bytes label = name_bytes(run_selection_label(&ui->runs, run));
    struct run_status status = run_status_of(ui, run, false);
    const bool is_live = run_is_live(run, ui->now);
    /* The tree may have no room, as with a single run. */
    const bool has_status = !ui->run_tree->area.width && (!is_live || status.finding.text[0]);
    if (is_live || run_state(run, ui->now) == STATE_IDLE)
        status.state.text[0] = '\0';
    const int status_width = has_status && (status.state.text[0] || status.finding.text[0]) ? status.width + 3 : 0;
    const int room = row->width - MIN(text_width(label), LEAST_LABEL) - status_width;
    struct buffer text = {0};
    for (enum detail detail = DETAIL_ALL; detail < DETAIL_LEVELS; detail++) {
        write_pace(&text, is_live ? progress : (struct progress){0, NAN, NAN}, rate, detail);
        if (text_width(buffer_bytes(&text)) <= room)
            break;
        buffer_truncate(&text, 0);
    }
    struct area place = area_take_left(
        row, MIN(MAX(text_width(label), 1), row->width - text_width(buffer_bytes(&text)) - status_width));
    pen_name(&place, PLAIN, label, NULL);
    if (status_width) {
        pen_puts(row, PLAIN, " · ");
        pen_run_status(row, &status);
    }
    pen_text(row, PLAIN, buffer_bytes(&text));
    buffer_free(&text);
}

bool run_best_checkpoint(const struct run *run, const struct map *flipped, struct listed_checkpoint *out)
{
    const struct model *const m = run->model;
    listed_checkpoints own = {0};
    bool found = false;
    VEC_EACH (i, &m->assets)
        if (m->assets.at[i].owner == run->name && asset_is_checkpoint(&m->assets.at[i]))
            VEC_PUSH(&own, checkpoint_describe(&m->assets.at[i]));
    checkpoints_put_in_order(&own);
    checkpoints_judge(&own, m, flipped);
    VEC_EACH (i, &own) {
        *out = own.at[i].is_best ? own.at[i] : *out;
        found = found || own.at[i].is_best;
    }
    VEC_FREE(&own);
    return found;
}

static void write_name(struct doc *doc, const char *label, const struct name *name)
{
    if (!name)
        return;
    doc_label(doc, FACT_COLUMN, label);
    doc_text(doc, STRONG, name_bytes(name));
}

static void write_progress(struct doc *doc, const struct ui_state *ui, const struct run *run)
{
    const struct progress progress = run_progress(run, ui->runs.basis.planned_steps, ui->now);
    const double rate = run_steps_per_second(run);
    doc_label(doc, FACT_COLUMN, "state");
    doc_puts(doc, PLAIN, run_state_name(run_state(run, ui->now)));
    if (run->facts.cause) {
        doc_label(doc, FACT_COLUMN, "cause");
        doc_puts(doc, BAD, failure_cause_name(run->facts.cause));
        write_name(doc, "detail", run->facts.detail);
    }
    doc_label(doc, FACT_COLUMN, "step");
    doc_puts(doc, PLAIN, run->has_steps ? human_exact(number_i64(run->last_step)).text : "?");
    if (progress.planned_steps)
        doc_printf(doc, PLAIN, " of %s", human_exact(number_i64(progress.planned_steps)).text);
    else
        doc_puts(doc, FAINT, "; no plan is known (--steps N gives one)");
    if (isfinite(progress.done))
        doc_printf(doc, PLAIN, " (%s)", progress_label(progress.done).text);
    doc_label(doc, FACT_COLUMN, "steps/s");
    doc_puts(doc, PLAIN, isfinite(rate) ? human_real(rate, 3).text : "?");
    if (isfinite(progress.seconds_left)) {
        doc_label(doc, FACT_COLUMN, "left");
        doc_printf(doc, PLAIN, "%s, until about %s", human_duration(progress.seconds_left).text,
                   human_time(ui->now + progress.seconds_left, "%a %d %b %H:%M").text);
    }
}

static void write_value(struct doc *doc, struct style style, struct datum value)
{
    enum { LONGEST_VALUE = 400 };
    struct buffer text = {0};
    datum_format(&text, value);
    const size_t len = text_fit(buffer_bytes(&text), LONGEST_VALUE);
    doc_text(doc, style, value.kind ? bytes_at(buffer_text(&text), len) : bytes_of("-"));
    doc_puts(doc, FAINT, len < text.len ? "…" : "");
    buffer_free(&text);
}

/* Those that differ from the baseline's come first. */
static void write_hparams(struct doc *doc, const struct run *run, const struct run *baseline)
{
    const struct series_list hparams = run_hparams(run);
    const size_t count = MIN(hparams.len, MOST_HPARAMS);
    int column = FACT_COLUMN;
    for (size_t i = 0; i < count; i++)
        column = MAX(column, MIN(text_width(name_bytes(hparams.at[i]->tag)), WIDEST_KEY) + 2);
    if (count)
        doc_heading(doc, "Hyperparameters");
    for (int changed = 1; changed >= 0; changed--) {
        for (size_t i = 0; i < count; i++) {
            const struct datum value = run_hparam(run, hparams.at[i]->tag);
            const struct datum base = baseline ? run_hparam(baseline, hparams.at[i]->tag) : value;
            if (changed != (datum_compare(value, base, false) != 0 && !hparam_is_bookkeeping(hparams.at[i]->tag)))
                continue;
            doc_label(doc, column, hparams.at[i]->tag->text);
            write_value(doc, changed ? STRONG : PLAIN, value);
            if (changed) {
                doc_puts(doc, FAINT, "  baseline: ");
                write_value(doc, FAINT, base);
            }
        }
    }
    if (count < hparams.len)
        doc_heading(doc, "and %zu more; --hparams lists them all", hparams.len - count);
}

static void write_sources(struct doc *doc, const struct run *run)
{
    struct buffer text = {0};
    doc_heading(doc, "Sources");
    VEC_EACH (i, &run->sources) {
        doc_label(doc, NUMBER_COLUMN, human_grouped(i + 1).text);
        doc_text(doc, PLAIN, name_bytes(run->sources.at[i]->name));
        buffer_truncate(&text, 0);
        source_put_kinds(&text, run->sources.at[i]);
        buffer_repeat(&text, ", ", run->sources.at[i]->membership.reasons != 0);
        source_put_reasons(&text, run, run->sources.at[i]);
        doc_label(doc, NUMBER_COLUMN, "");
        doc_text(doc, FAINT, buffer_bytes(&text));
    }
    for (size_t i = 0; run_console_at(run, i); i++) {
        if (run_console_at(run, i)->file->run == run)
            continue;
        doc_label(doc, NUMBER_COLUMN, "");
        doc_text(doc, PLAIN, name_bytes(run_console_at(run, i)->file->set->name));
        doc_puts(doc, FAINT, " is a console that several jobs share");
    }
    buffer_free(&text);
}

static void write_best_checkpoint(struct doc *doc, const struct ui_state *ui, const struct run *run)
{
    struct listed_checkpoint best = {0};
    if (!run_best_checkpoint(run, &ui->settings.flipped, &best))
        return;
    doc_label(doc, FACT_COLUMN, "best saved");
    doc_text(doc, PLAIN, checkpoint_address(&best));
    if (best.metric)
        doc_printf(doc, FAINT, " (%s %s)", best.metric->text, human_real(best.score, 4).text);
}

void doc_finding(struct doc *doc, struct style style, const struct run *run, const struct finding *f)
{
    struct buffer text = {0};
    finding_put_detail(&text, run, f);
    doc_text(doc, style, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_findings(struct doc *doc, const struct run *run)
{
    const struct finding_list findings = run_known_findings(run);
    for (size_t i = 0; i < findings.len; i++) {
        doc_label(doc, FACT_COLUMN, finding_name(findings.at[i].kind));
        doc_finding(doc, WARNING, run, &findings.at[i]);
    }
}

static void write_card(struct doc *doc, const struct ui_state *ui)
{
    const struct run *const run = ui->runs.selected;
    const struct run *const baseline = ui->runs.basis.baseline;
    if (!run)
        return;
    write_name(doc, "name", run->name);
    write_name(doc, "title", run->facts.title);
    write_name(doc, "baseline", baseline ? run_selection_label(&ui->runs, baseline) : NULL);
    write_progress(doc, ui, run);
    write_findings(doc, run);
    write_best_checkpoint(doc, ui, run);
    job_details_write(doc, FACT_COLUMN, ui, run);
    write_sources(doc, run);
    write_hparams(doc, run, baseline);
}

static void pin_baseline(struct ui_state *ui, const struct run *run)
{
    const bool pinned = run != ui->runs.basis.baseline;
    ui->settings.runs.baseline = pinned ? run->name : NULL;
    if (pinned)
        ui_notify(ui, PLAIN, "Baseline: %s; D on it again unpins it", run_selection_label(&ui->runs, run)->text);
    else
        ui_notify(ui, PLAIN, "No baseline");
}

bool run_card_act(struct ui_state *ui, enum action action)
{
    if (!ui->runs.selected || (action != ACT_DIFF && action != ACT_OVERVIEW))
        return false;
    if (action == ACT_DIFF) {
        pin_baseline(ui, ui->runs.selected);
    } else {
        ui->run_card = ui->run_card ? ui->run_card : text_popup_create(ui, "Run", write_card);
        ui->popup = ui->run_card;
    }
    return true;
}
