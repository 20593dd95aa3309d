#include "ui/media/timeline.h"

#include "query/entries.h"

#include <inttypes.h>

enum { PAGES = 10, SHORTEST_TRACK = 12 };

/* Takes 1200, 1,200, 1_200, 1.2k and 12e2 alike. */
static bool parse_step(const char *text, int64_t *step)
{
    struct buffer digits = {0};
    for (; *text; text++)
        if (!strchr(" ,_", *text))
            buffer_putc(&digits, *text);
    const char *const start = buffer_text(&digits);
    char *end;
    *step = strtoll(start, &end, 10);
    bool parsed = true;
    if (*end) {
        double real = strtod(start, &end);
        const double unit = *end == 'k' || *end == 'K' ? 1e3 : *end == 'm' || *end == 'M' ? 1e6 : 1;
        real *= unit;
        parsed = end != start && !end[unit > 1] && fabs(real) < 9e18;
        *step = parsed ? llround(real) : 0;
    }
    buffer_free(&digits);
    return parsed;
}

static bool go_to_typed_step(struct field *f, struct error *err)
{
    struct timeline *const t = f->owner;
    int64_t step;
    if (!parse_step(buffer_text(&f->text), &step))
        return FAIL(err, "not a step");
    t->wanted = f->text.len ? (struct timeline_position){true, step} : t->before_typing;
    return true;
}

void timeline_init(struct timeline *t)
{
    *t = (struct timeline){.field = {.label = "Go to step",
                                     .is_number = true,
                                     .example = "such as 1200 or 50k",
                                     .apply = go_to_typed_step,
                                     .owner = t}};
}

/* Where steps repeat, only the position tells entries apart, so the current position is kept if it has this step. */
static uint64_t find_step(const struct timeline *t, const struct series *s, int64_t step)
{
    return t->index < series_count(s) && series_point(s, t->index).step == step ? t->index : entries_nearest(s, step);
}

void timeline_sync(struct timeline *t, const struct series *s)
{
    t->series = s;
    if (!s)
        return;
    t->index = t->wanted.pinned ? find_step(t, s, t->wanted.step) : series_count(s) - 1;
    t->ref = series_entry(s, t->index);
}

struct entry_ref timeline_entry_of(const struct timeline *t, const struct series *s)
{
    return series_entry(s, t->wanted.pinned ? find_step(t, s, t->ref.step) : series_count(s) - 1);
}

void timeline_go(struct timeline *t, uint64_t index)
{
    const uint64_t last = series_count(t->series) - 1;
    t->index = MIN(index, last);
    t->ref = series_entry(t->series, t->index);
    t->wanted = (struct timeline_position){t->index < last, t->ref.step};
}

static void move(struct timeline *t, bool forward, uint64_t distance)
{
    timeline_go(t, forward ? t->index + distance : t->index - MIN(t->index, distance));
}

static int digits_of(int64_t step)
{
    return (int)strlen(human_exact(number_i64(step)).text);
}

/* The labels get the room that their longest values need, so that the track keeps still. */
struct timeline_parts {
    struct area step, track, position, time;
};

static struct timeline_parts parts_of(const struct timeline *t)
{
    enum { STEP_WORD = 7, POSITION_WORDS = 14, TIME_WIDTH = 17 };
    struct area row = area_part(t->row, 1, 0, t->row.width - 2, 1);
    const int digits = MAX(digits_of(series_last(t->series).step), digits_of(t->ref.step));
    const int count_width = (int)strlen(human_grouped(series_count(t->series)).text);
    struct timeline_parts parts = {.step = area_take_left(&row, STEP_WORD + digits)};
    const int position_width = POSITION_WORDS + 2 * count_width;
    parts.time = area_take_right(&row, row.width >= position_width + TIME_WIDTH + 2 * SHORTEST_TRACK ? TIME_WIDTH : 0);
    parts.position = area_take_right(&row, position_width);
    parts.track = area_part(row, 0, 0, series_count(t->series) > 1 ? row.width : 0, 1);
    return parts;
}

void timeline_place(struct timeline *t, struct area *a)
{
    t->row = area_take_bottom(a, 1);
    t->track = parts_of(t).track;
}

void timeline_draw(const struct timeline *t, const struct entry_ref *shown)
{
    struct timeline_parts parts = parts_of(t);
    const uint64_t count = series_count(t->series);
    const int knob = (int)(t->index * (uint64_t)MAX(parts.track.width - 1, 0) / MAX(count - 1, 1));
    pen_puts(&parts.step, FAINT, "step ");
    pen_printf(&parts.step, STRONG, "%" PRId64, shown->step);
    area_fill(parts.track, "─", FAINT);
    area_fill(area_part(parts.track, 0, 0, knob, 1), "─", (struct style){.fg = COLOUR_ACCENT});
    area_text(parts.track, knob, 0, ACCENT, bytes_of("●"));
    pen_printf(&parts.position, PLAIN, "  %s of %s", human_grouped(t->index + 1).text, human_grouped(count).text);
    if (!t->wanted.pinned)
        pen_right(&parts.position, 0, GOOD, "latest");
    pen_right(&parts.time, 0, FAINT, human_time(shown->wall_time, "%b %d %H:%M:%S").text);
}

bool timeline_act(struct timeline *t, struct ui_state *ui, enum action action)
{
    if (!t->series)
        return false;
    if (action == ACT_LEFT || action == ACT_RIGHT) {
        move(t, action == ACT_RIGHT, 1);
    } else if (action == ACT_PAGE_UP || action == ACT_PAGE_DOWN) {
        move(t, action == ACT_PAGE_DOWN, MAX(series_count(t->series) / PAGES, 1));
    } else if (action == ACT_FIRST || action == ACT_LAST) {
        move(t, action == ACT_LAST, series_count(t->series));
    } else if (action == ACT_GO_TO) {
        t->before_typing = t->wanted;
        field_clear(&t->field);
        ui->editing = &t->field;
    } else {
        return false;
    }
    return true;
}

bool timeline_point(struct timeline *t, struct pointer pointer)
{
    if (!t->series)
        return false;
    const double along = (double)(pointer.x - t->track.x) / MAX(t->track.width - 1, 1);
    if (pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN)
        move(t, pointer.gesture == GESTURE_WHEEL_DOWN, 1);
    else if (area_contains(t->track, pointer.x, pointer.y))
        timeline_go(t, (uint64_t)llround(along * (double)(series_count(t->series) - 1)));
    else
        return false;
    return true;
}
