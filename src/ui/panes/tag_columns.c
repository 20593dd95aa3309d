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
    c.max_step = area_take_right(&row, room >= 2 * (VALUE_WIDTH + STEP_WIDTH) ? STEP_WIDTH : 0);
    c.max = area_take_right(&row, room >= 2 * VALUE_WIDTH + STEP_WIDTH ? VALUE_WIDTH : 0);
    c.min_step = area_take_right(&row, room >= VALUE_WIDTH + STEP_WIDTH ? STEP_WIDTH : 0);
    c.min = area_take_right(&row, room >= VALUE_WIDTH ? VALUE_WIDTH : 0);
    c.last = area_take_right(&row, VALUE_WIDTH);
    c.tag = area_take_left(&row, MAX(tag, MIN(row.width - 2 * LEAST_SPARKLINE, tag_width + PIN)) - 1);
    c.sparkline = area_part(row, 1, 0, MIN(row.width - 1, SPARKLINE_MAX), 1);
    return c;
}

/* On a wide screen the counts stay near their tags. */
static struct area entry_columns(struct area row, int tag_width)
{
    return area_take_left(&row, MAX(tag_width, LEAST_TAG) + KIND_WIDTH + 2 * COUNT_WIDTH);
}

void tag_columns_heading(struct area row, enum series_kind kind, int tag_width)
{
    if (kind != KIND_SCALAR) {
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

void tag_columns_row(struct area row, const struct ui_state *ui, const struct series *s, int tag_width)
{
    if (s->kind != KIND_SCALAR) {
        write_entries(entry_columns(row, tag_width), ui, s);
        return;
    }
    struct columns c = scalar_columns(row, tag_width);
    const double last = number_real(series_last(s).value);
    if (map_get(&ui->settings.pinned, map_key(s->tag)))
        pen_puts(&c.tag, WARNING, "★ ");
    pen_matched(&c.tag, PLAIN, name_bytes(s->tag), ui->tag_filter.regex);
    pen_sparkline(&c.sparkline, run_style(run_selection_colour(&ui->runs, s->run)), s);
    pen_right(&c.last, 0, isfinite(last) ? STRONG : BAD, human_real(last, 3).text);
    write_extreme(c.min, c.min_step, s, s->stats.min_at);
    write_extreme(c.max, c.max_step, s, s->stats.max_at);
}
