#include "ui/panes/tag_columns.h"

#include "query/chart/sparkline.h"

enum {
    VALUE_WIDTH = 9,
    STEP_WIDTH = 8,
    LEAST_TAG = 12,
    LEAST_SPARKLINE = 8,
    COUNT_WIDTH = 11,
    KIND_WIDTH = 24,
    PIN = 3
};

struct columns {
    struct area tag, sparkline, last, min, min_step, max, max_step;
};

static struct columns scalar_columns(struct area row, int tag_width)
{
    const int tag = CLAMP(tag_width + PIN, LEAST_TAG, MAX(row.width * 3 / 5, LEAST_TAG));
    const int room = row.width - tag - LEAST_SPARKLINE - VALUE_WIDTH;
    struct columns c;
    /* Either extreme may be the best value, so both come before their steps. */
    c.max_step = area_take_right(&row, room >= 2 * (VALUE_WIDTH + STEP_WIDTH) ? STEP_WIDTH : 0);
    c.max = area_take_right(&row, room >= 2 * VALUE_WIDTH ? VALUE_WIDTH : 0);
    c.min_step = area_take_right(&row, room >= 2 * VALUE_WIDTH + STEP_WIDTH ? STEP_WIDTH : 0);
    c.min = area_take_right(&row, room >= VALUE_WIDTH ? VALUE_WIDTH : 0);
    c.last = area_take_right(&row, VALUE_WIDTH);
    c.tag = area_take_left(&row, MAX(tag, MIN(row.width - 2 * LEAST_SPARKLINE, tag_width + PIN)) - 1);
    c.sparkline = area_part(row, 1, 0, MIN(row.width - 1, SPARKLINE_MAX), 1);
    return c;
}

struct reading_columns {
    struct area tag, sparkline, value, step, usual, score;
};

static struct reading_columns reading_columns(struct area row, int tag_width)
{
    struct reading_columns c;
    const int room = row.width - MIN(tag_width + 1, row.width / 2) - VALUE_WIDTH - 2 * STEP_WIDTH;
    c.score = area_take_right(&row, STEP_WIDTH);
    c.usual = area_take_right(&row, room >= VALUE_WIDTH ? VALUE_WIDTH : 0);
    c.step = area_take_right(&row, STEP_WIDTH);
    c.value = area_take_right(&row, VALUE_WIDTH);
    const int tag = MAX(tag_width + PIN, LEAST_TAG) - 1;
    c.tag = area_take_left(&row, row.width - tag > LEAST_SPARKLINE ? tag : row.width);
    c.sparkline = area_part(row, 1, 0, MIN(row.width - 1, SPARKLINE_MAX), 1);
    return c;
}

/* On a wide screen the counts stay near their tags. */
static struct area entry_columns(struct area row, int tag_width)
{
    return area_take_left(&row, MAX(tag_width, LEAST_TAG) + KIND_WIDTH + 2 * COUNT_WIDTH);
}

void tag_columns_heading(struct area row, const struct tag_list *t)
{
    const int tag_width = t->tag_width;
    if (t->has_instant) {
        struct reading_columns c = reading_columns(row, tag_width);
        pen_puts(&c.tag, FAINT, "tag");
        pen_puts(&c.sparkline, FAINT, "trend");
        pen_right(&c.value, 0, FAINT, "value");
        pen_right(&c.usual, 0, FAINT, "usual");
        pen_right(&c.score, 0, FAINT, "score");
        return;
    }
    if (t->first_kind != KIND_SCALAR) {
        row = entry_columns(row, tag_width);
        pen_right(&row, COUNT_WIDTH, FAINT, "last step");
        pen_right(&row, COUNT_WIDTH, FAINT, "entries");
        pen_puts(&row, FAINT, "tag");
        return;
    }
    struct columns c = scalar_columns(row, tag_width);
    pen_puts(&c.tag, FAINT, "tag");
    pen_puts(&c.sparkline, FAINT, "trend");
    pen_right(&c.last, 0, FAINT, "last");
    pen_right(&c.min, 0, FAINT, "min");
    pen_puts(&c.min_step, FAINT, " @ step");
    pen_right(&c.max, 0, FAINT, "max");
    pen_puts(&c.max_step, FAINT, " @ step");
}

static void write_extreme(struct area value, struct area step, const struct series *s, uint64_t index)
{
    if (index == NO_POINT) {
        pen_right(&value, 0, FAINT, "-");
        return;
    }
    const struct point point = series_point(s, index);
    pen_right(&value, 0, PLAIN, human_real(number_real(point.value), 3).text);
    if (!s->stepless)
        pen_printf(&step, FAINT, " @ %s", human_count(point.step).text);
}

static void write_entries(struct area row, const struct ui_state *ui, const struct series *s)
{
    pen_right(&row, COUNT_WIDTH, PLAIN, human_count(series_last(s).step).text);
    pen_right(&row, COUNT_WIDTH, PLAIN, human_grouped(series_count(s)).text);
    const char *const kind = s->kind == KIND_AUDIO ? "audio" : s->plugin ? s->plugin->text : "no plugin";
    if (s->kind == KIND_AUDIO || s->kind == KIND_OTHER)
        pen_right(&row, MIN(text_width(bytes_of(kind)) + 1, MIN(KIND_WIDTH, row.width / 2)), FAINT, kind);
    pen_matched(&row, PLAIN, name_bytes(s->tag), ui->tag_filter.regex);
}

static void write_tag(struct area tag, struct area sparkline, const struct tag_list *t, const struct tag_line *line)
{
    const struct ui_state *const ui = t->pane.ui;
    const struct series *const s = t->rows.at[line->row];
    if (ui_pin_of(ui, s))
        pen_puts(&tag, WARNING, "★ ");
    else if (line->is_nested)
        pen_puts(&tag, PLAIN, "  ");
    pen_matched(&tag, PLAIN, name_bytes(s->tag), ui->tag_filter.regex);
    pen_sparkline(&sparkline, run_style(run_selection_colour(&ui->runs, s->run)), s);
}

static void write_reading(struct area row, const struct tag_list *t, const struct tag_line *line)
{
    struct reading_columns c = reading_columns(row, t->tag_width);
    const struct reading r = unusual_at(t->rows.at[line->row], t->instant);
    const double value = number_real(r.point.value);
    write_tag(c.tag, c.sparkline, t, line);
    if (!r.found) {
        pen_right(&c.value, 0, FAINT, "-");
        return;
    }
    pen_right(&c.value, 0, isfinite(value) ? STRONG : BAD, human_real(value, 3).text);
    if (!t->instant.by_time && (double)r.point.step != t->instant.x)
        pen_printf(&c.step, FAINT, " @ %s", human_count(r.point.step).text);
    pen_right(&c.usual, 0, PLAIN, isnan(r.usual) ? "-" : human_real(r.usual, 3).text);
    const bool stands_out = r.score >= SPIKE_SCORE;
    pen_right(&c.score, 1, WARNING, !stands_out || !isfinite(value) ? "" : value > r.usual ? "↑" : "↓");
    const struct label score = r.score < 1e3 ? human_real(round(r.score * 10) / 10, 3) : human_real(r.score, 1);
    pen_right(&c.score, 0, stands_out ? WARNING : FAINT, isnan(r.score) ? "-" : score.text);
}

static void write_family(struct area row, const struct tag_list *t, const struct tag_line *line)
{
    const struct tag_family *const family = tag_family_of(&t->families, line->row);
    size_t nonfinite = 0;
    for (size_t i = 0; i < family->count; i++)
        nonfinite += t->families.members.at[family->first + i]->stats.nonfinite > 0;
    pen_puts(&row, FAINT, line->is_open ? "▾ " : "▸ ");
    pen_name(&row, STRONG, name_bytes(family->name), NULL);
    pen_printf(&row, FAINT, "  %s", human_plural(family->count, "tag").text);
    if (nonfinite)
        pen_printf(&row, BAD, "  %s NaN", human_grouped(nonfinite).text);
    if (t->pane.focused && line == &t->lines.at[t->list.cursor] && tag_lines_can_fold(t))
        pen_puts(&row, FAINT, line->is_open ? "  Enter folds" : "  Enter unfolds");
}

static void write_summary(struct area row, const struct tag_list *t, const struct tag_line *line)
{
    const struct series *const s = t->rows.at[line->row];
    struct columns c = scalar_columns(row, t->tag_width);
    const double last = number_real(series_last_value(s));
    write_tag(c.tag, c.sparkline, t, line);
    pen_right(&c.last, 0, isfinite(last) ? STRONG : BAD, human_real(last, 3).text);
    write_extreme(c.min, c.min_step, s, s->stats.min_at);
    write_extreme(c.max, c.max_step, s, s->stats.max_at);
}

void tag_columns_row(struct area row, const struct tag_list *t, const struct tag_line *line)
{
    if (t->first_kind != KIND_SCALAR)
        write_entries(entry_columns(row, t->tag_width), t->pane.ui, t->rows.at[line->row]);
    else if (line->is_heading)
        write_family(row, t, line);
    else if (t->has_instant)
        write_reading(row, t, line);
    else
        write_summary(row, t, line);
}
