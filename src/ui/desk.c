#include "ui/desk.h"

#include "base/clock.h"
#include "query/metric.h"
#include "ui/terminal.h"

enum { NOTICE_SECONDS = 5, ALARM_SECONDS = 60 };

void desk_notify(struct desk *d, struct style style, const char *format, ...)
{
    buffer_truncate(&d->notice, 0);
    va_list args;
    va_start(args, format);
    buffer_vprintf(&d->notice, format, args);
    va_end(args);
    d->notice_style = style;
    d->notice_until = clock_steady() + (style.fg == COLOUR_BAD ? ALARM_SECONDS : NOTICE_SECONDS);
}

bool desk_higher_is_better(const struct desk *d, const struct name *tag)
{
    return metric_higher_is_better(tag) != (map_get(&d->flipped, map_key(tag)) != NULL);
}

void desk_flip(struct desk *d, const struct name *tag)
{
    map_put_const(&d->flipped, map_key(tag), map_get(&d->flipped, map_key(tag)) ? NULL : tag);
    desk_notify(d, PLAIN, "For %s, %s is better", tag->text, desk_higher_is_better(d, tag) ? "higher" : "lower");
}

void desk_copy(struct desk *d, struct bytes text)
{
    /* What is pasted goes to a shell or an editor, so controls stay escaped as they are on screen. */
    struct buffer safe = {0};
    text_escape(&safe, text);
    terminal_copy(buffer_bytes(&safe));
    desk_notify(d, GOOD, "Copied %s", buffer_text(&safe));
    buffer_free(&safe);
}

bool desk_search(struct desk *d, struct field *field, enum action action)
{
    if (action == ACT_SEARCH)
        d->editing = field;
    return action == ACT_SEARCH || (action == ACT_BACK && field_clear(field));
}

void desk_draw_absence(const struct desk *d, struct area a, const char *things)
{
    const struct model *const model = d->model;
    if (!d->loaded)
        draw_message(a, FAINT, "Loading…");
    else if (!model->runs.len && model->problems.len)
        draw_message(a, BAD, "%s: %s. Waiting for that to change.", model->problems.at[0].path->text,
                     model->problems.at[0].cause->text);
    else
        draw_message(a, PLAIN, "No %s in %s%s yet; waiting for some to be written.", things, d->load->paths[0],
                     d->load->path_count > 1 ? " or the other paths" : "");
}
