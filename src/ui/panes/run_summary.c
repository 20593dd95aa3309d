#include "ui/panes/run_summary.h"

#include "base/path.h"
#include "load/fetch/checkpoint_order.h"
#include "model/run_relations.h"
#include "query/runs/hparam_roles.h"
#include "query/runs/job_text.h"
#include "query/runs/progress.h"
#include "ui/panes/run_card.h"
#include "ui/panes/run_status.h"

#include <math.h>

enum { MOST_HPARAMS = 8, MOST_RANKED = 500, RUNS_COMPARED = 16, LONGEST_VALUE = 24, DETAIL_ROWS = 3 };

/* Adds it to the line after a dot, or starts another if it does not fit. */
PRINTF_LIKE(3, 4) static void add_fact(struct doc *doc, struct style style, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    if (doc->column && doc->column + 3 + text_width(buffer_bytes(&text)) > doc->width)
        doc_line(doc, 0);
    else if (doc->column)
        doc_puts(doc, FAINT, " · ");
    doc_text(doc, style, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_state(struct doc *doc, const struct ui_state *ui, const struct run *run)
{
    const enum run_state state = run_state(run, ui->now);
    const struct progress progress = run_progress(run, ui->runs.basis.planned_steps, ui->now);
    const struct label age = human_age(ui->now - run_updated(run));
    doc_line(doc, 0);
    if (state == STATE_LIVE)
        add_fact(doc, GOOD, "live");
    else
        add_fact(doc, state == STATE_DONE || state == STATE_IDLE ? PLAIN : state_style(state),
                 state == STATE_DONE || state == STATE_FAILED ? "%s %s ago" : "%s, last wrote %s ago",
                 state == STATE_LOST ? "connection lost" : run_state_name(state), age.text);
    if (run->has_steps && progress.planned_steps)
        add_fact(doc, PLAIN, "step %s of %s", human_count(run->last_step).text,
                 human_count(progress.planned_steps).text);
    else if (run->has_steps)
        add_fact(doc, PLAIN, "step %s", human_count(run->last_step).text);
    if (isfinite(progress.seconds_left))
        add_fact(doc, PLAIN, "%s left", human_age(progress.seconds_left).text);
    if (!run->facts.detail)
        return;
    const struct bytes detail = name_bytes(run->facts.detail);
    const size_t len = text_fit(detail, DETAIL_ROWS * doc->width * 4 / 5);
    doc_line(doc, 0);
    doc_text(doc, (struct style){.fg = COLOUR_BAD}, bytes_at(detail.data, len));
    doc_puts(doc, FAINT, len < detail.len ? "…" : "");
}

static void write_findings(struct doc *doc, const struct run *run)
{
    const struct finding_list findings = run_known_findings(run);
    for (size_t i = 0; i < findings.len; i++) {
        doc_line(doc, 0);
        doc_printf(doc, WARNING, "%s: ", finding_name(findings.at[i].kind));
        doc_finding(doc, PLAIN, run, &findings.at[i]);
    }
}

static void write_job(struct doc *doc, const struct run *run)
{
    const struct log_writer *const w = run->job.writer;
    const bool has_pid = run_has_own_process(run);
    if (!has_pid && !run->job.id)
        return;
    doc_line(doc, 0);
    if (run->job.id)
        add_fact(doc, PLAIN, "job %s%s%s", run->job.id->text, run->job.host ? " on " : "",
                 run->job.host ? run->job.host->text : "");
    if (!has_pid)
        return;
    add_fact(doc, PLAIN, "pid %d", (int)w->process.pid);
    if (w->usage.sampled_at > 0 && isfinite(w->usage.cpu))
        add_fact(doc, PLAIN, "cpu %.0f%%", w->usage.cpu);
    if (w->usage.sampled_at > 0 && w->usage.memory > 0 && w->usage.memory < LARGEST_PLAN)
        add_fact(doc, PLAIN, "%s", human_bytes((uint64_t)w->usage.memory).text);
    if (w->usage.gpus && isfinite(w->usage.gpu_util))
        add_fact(doc, PLAIN, "gpu %.0f%% %s", w->usage.gpu_util, gpu_memory_label(w->usage.gpu_memory).text);
}

static bool differs_nearby(const struct run_selection *runs, const struct series *hparam)
{
    const struct datum own = datum_unpack(series_last_value(hparam));
    const size_t position = run_selection_position(runs, runs->selected->name);
    const size_t first = position - MIN(position, RUNS_COMPARED / 2);
    for (size_t i = first; i < MIN(first + RUNS_COMPARED, runs->listed.len); i++) {
        const struct datum other = run_hparam(runs->listed.at[i], hparam->tag);
        if (other.kind && datum_compare(own, other, false) != 0)
            return true;
    }
    return false;
}

static bool is_unset(const struct series *hparam)
{
    const struct datum value = datum_unpack(series_last_value(hparam));
    return value.kind == DATUM_TEXT && (name_is(value.text, "None") || name_is(value.text, "null"));
}

static void write_hparam(struct doc *doc, const struct series *hparam)
{
    const struct datum value = datum_unpack(series_last_value(hparam));
    struct buffer text = {0};
    datum_format(&text, value);
    if (text.len && text.len <= LONGEST_VALUE)
        add_fact(doc, PLAIN, "%s %s", hparam->tag->text, buffer_text(&text));
    buffer_free(&text);
}

/* The learning rate, a few that differ from the neighbouring runs', and then the others that people vary. */
static void write_hparams(struct doc *doc, const struct run_selection *runs)
{
    enum { PLACES = 4 };
    const struct series_list hparams = run_hparams(runs->selected);
    const size_t count = MIN(hparams.len, MOST_RANKED);
    uint8_t places[MOST_RANKED];
    size_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        const enum hparam_interest interest = hparam_interest_of(hparams.at[i]->tag);
        const bool differs = differs_nearby(runs, hparams.at[i]);
        places[i] = interest == HPARAM_INCIDENTAL || is_unset(hparams.at[i])                  ? PLACES
                    : interest == HPARAM_RATE                                                 ? 0
                    : differs && (interest != HPARAM_OTHER || differing++ < MOST_HPARAMS / 4) ? 1
                    : interest == HPARAM_KNOB                                                 ? 2
                    : differs || count <= MOST_HPARAMS                                        ? 3
                                                                                              : PLACES;
    }
    for (size_t place = 0, written = 0; place < PLACES; place++) {
        for (size_t i = 0; i < count && written < MOST_HPARAMS; i++) {
            if (places[i] != place)
                continue;
            if (!written++)
                doc_line(doc, 0);
            write_hparam(doc, hparams.at[i]);
        }
    }
}

static void write_summary(struct doc *doc, const struct ui_state *ui, const struct run *run)
{
    struct listed_checkpoint best = {0};
    write_state(doc, ui, run);
    write_findings(doc, run);
    write_job(doc, run);
    if (run_best_checkpoint(run, &ui->settings.flipped, &best)) {
        doc_line(doc, 0);
        doc_puts(doc, FAINT, "best saved ");
        doc_text(doc, PLAIN, path_leaf(checkpoint_address(&best)));
    }
    write_hparams(doc, &ui->runs);
}

void run_summary_draw(struct run_summary *s, const struct ui_state *ui, struct area a)
{
    const struct run *const run = ui->runs.selected;
    const struct style border = ui->run_tree->focused ? ACCENT : FAINT;
    const struct area rule = area_part(canvas_area(a.canvas), a.x - 1, a.y, a.width + 2, 1);
    area_fill(rule, "─", border);
    area_text(rule, 0, 0, border, bytes_of("├"));
    area_text(rule, rule.width - 1, 0, border, bytes_of("┤"));
    struct area title = area_take_top(&a, 1);
    pen_puts(&title, PLAIN, " ");
    title.width -= 2;
    pen_name(&title, STRONG, name_bytes(run_selection_label(&ui->runs, run)), NULL);
    title.width++;
    pen_puts(&title, PLAIN, " ");

    const uint64_t key = hash_mix(hash_mix(hash_mix(ui->model->version, map_key(run)), (uint64_t)ui->now),
                                  (uint64_t)a.height << 32 | (uint64_t)a.width << 1 | run_findings_are_ready(run));
    if (key != s->written_for) {
        doc_reset(&s->doc, a.width);
        write_summary(&s->doc, ui, run);
        doc_truncate(&s->doc, (size_t)a.height); /* it cannot be scrolled */
    }
    s->written_for = key;
    doc_draw(&s->doc, a, false);
}
