#include "ui/panes/difference_rows.h"

#include "base/human.h"
#include "base/text.h"
#include "draw/pen.h"
#include "draw/theme.h"
#include "graph/attr_text.h"

#include <math.h>

enum { CHANGE_COLUMNS = 8, LABEL_COLUMN = 9, DIGITS = 3 };

void differences_draw_summary(struct area *row, const struct differences *d, bool shows_all)
{
    const size_t shown = shows_all ? d->list.len : d->causes;
    const size_t consequences = d->list.len - d->causes - d->set_aside;
    if (!shown)
        pen_puts(row, d->gaps ? WARNING : GOOD, d->gaps ? " No difference in what could be read" : " No differences");
    else
        pen_printf(row, STRONG, " %s", human_plural(shown, "difference").text);
    if (!shows_all && consequences)
        pen_printf(row, FAINT, " and %s", human_plural(consequences, "consequence").text);
    if (!shows_all && d->set_aside)
        pen_printf(row, FAINT, " · %s outside the model", human_grouped(d->set_aside).text);
    pen_puts(row, FAINT, " · compared ");
    if (d->nodes)
        pen_printf(row, FAINT, "%s and ", human_plural(d->nodes, "node").text);
    pen_printf(row, FAINT, "%s ", human_plural(d->tensors, "value").text);
}

static void describe_side(struct buffer *out, const struct attr *attr)
{
    if (attr)
        attr_describe(out, attr);
    else
        buffer_puts(out, "none");
}

static void describe_drift(struct buffer *out, const struct drift *d)
{
    if (isfinite(d->relative))
        buffer_printf(out, "%s%%, ", human_real(100 * d->relative, DIGITS).text);
    else if (isinf(d->relative))
        buffer_puts(out, "from zero, ");
    if (!isnan(d->max_abs))
        buffer_printf(out, "max %s, ", human_real(d->max_abs, DIGITS).text);
    buffer_printf(out, "%s of %s changed", human_grouped(d->changed).text, human_grouped(d->count).text);
}

static void draw_side(struct area *row, const struct attr *attr, int width)
{
    struct buffer text = {0};
    describe_side(&text, attr);
    struct area part = area_take_left(row, MIN(text_width(buffer_bytes(&text)), width));
    pen_name(&part, PLAIN, buffer_bytes(&text), NULL);
    buffer_free(&text);
}

static void draw_change(struct area row, const struct difference *d)
{
    enum { ARROW_COLUMNS = 3 };
    const bool is_lone = d->change == CHANGE_ADDED || d->change == CHANGE_REMOVED;
    const struct attr *const last = d->was[d->change == CHANGE_REMOVED ? SIDE_A : SIDE_B];
    if (d->field)
        pen_printf(&row, d->drift.nonfinite_changed ? BAD : PLAIN, "%s%s", d->field->text,
                   is_lone && !last ? "" : ": ");
    if (!is_lone) {
        draw_side(&row, d->was[SIDE_A], (row.width - ARROW_COLUMNS) / 2);
        pen_puts(&row, FAINT, " → ");
    }
    if (!is_lone || last)
        draw_side(&row, last, row.width);
}

/* For a single number or an attribute, the two values say more than how far it moved. */
static bool shows_drift(const struct difference *d)
{
    return d->change == CHANGE_VALUE && !d->field &&
           (!d->was[SIDE_A] || !d->was[SIDE_B] || (d->group == IN_WEIGHTS && d->drift.count > 1));
}

static struct style style_of(const struct difference *d)
{
    if (d->role != DIFFERENCE_CAUSE)
        return FAINT;
    if (d->change == CHANGE_REMOVED || d->drift.nonfinite_changed)
        return BAD;
    return d->change == CHANGE_ADDED ? GOOD : d->group == IN_WEIGHTS ? PLAIN : WARNING;
}

void difference_draw(struct area row, const struct difference *d, int name_width, struct regex *marks)
{
    struct buffer text = {0};
    pen_printf(&row, style_of(d), "%-*s", CHANGE_COLUMNS, change_name(d->change));
    struct area name = area_take_left(&row, MIN(name_width, row.width / 2));
    pen_matched(&name, PLAIN, d->name, marks);
    pen_puts(&row, PLAIN, "  ");
    if (shows_drift(d)) {
        describe_drift(&text, &d->drift);
        pen_text(&row, PLAIN, buffer_bytes(&text));
    } else {
        draw_change(row, d);
    }
    buffer_free(&text);
}

void difference_write(struct doc *doc, const struct difference *d)
{
    struct buffer text = {0};
    doc_label(doc, LABEL_COLUMN, change_name(d->change));
    doc_text(doc, STRONG, d->name);
    if (d->field)
        doc_printf(doc, PLAIN, " · %s", d->field->text);
    if (d->function)
        doc_printf(doc, FAINT, " in %s", d->function->text);
    EACH_SIDE (side) {
        if (!d->was[side])
            continue;
        buffer_truncate(&text, 0);
        attr_describe(&text, d->was[side]);
        doc_label(doc, LABEL_COLUMN, side == SIDE_A ? "A" : "B");
        doc_text(doc, PLAIN, buffer_bytes(&text));
    }
    if (d->change == CHANGE_VALUE && d->drift.count) {
        buffer_truncate(&text, 0);
        describe_drift(&text, &d->drift);
        doc_label(doc, LABEL_COLUMN, "moved");
        doc_text(doc, PLAIN, buffer_bytes(&text));
    }
    if (d->name_in_b.len) {
        doc_label(doc, LABEL_COLUMN, "B's name");
        doc_text(doc, PLAIN, d->name_in_b);
    }
    buffer_free(&text);
}
