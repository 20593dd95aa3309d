/* The pane that sums up each feature over the records indexed so far. */
#include "base/human.h"
#include "load/fetch/preview.h"
#include "ui/records/records_state.h"

enum { TYPE, LENGTH, PRESENT, VALUES, FACTS };
enum { GAP = 2, NARROWEST_NAME = 16, RANGE_DIGITS = 4 };

struct feature_list {
    struct records_pane base;
    struct list list;
    struct buffer text;
};

static void sync(struct pane *p)
{
    struct feature_list *const f = (struct feature_list *)p;
    p->absent = !f->base.state->tallies.len;
    list_resize(&f->list, f->base.state->listed.len);
}

static void put_range(struct buffer *out, struct label low, struct label high)
{
    buffer_puts(out, low.text);
    if (strcmp(low.text, high.text) != 0)
        buffer_printf(out, " to %s", high.text);
}

static struct label label_of(enum feature_type type, struct number n)
{
    if (type == FEATURE_FLOAT)
        return human_real(n.real, RANGE_DIGITS);
    return type == FEATURE_BYTES ? human_bytes((uint64_t)n.integer) : human_exact(n);
}

/* One record in a million without a feature breaks a parser, so that is never rounded away. */
static void put_presence(struct buffer *out, uint64_t present, uint64_t examples)
{
    const double percent = 100 * (double)present / (double)examples;
    if (present < examples && percent > 99)
        buffer_printf(out, "all but %s", human_grouped(examples - present).text);
    else if (percent < 1)
        buffer_printf(out, "only %s", human_grouped(present).text);
    else
        buffer_printf(out, "%.0f%%", percent);
}

static struct bytes fact_of(struct feature_list *f, const struct feature_tally *t, int fact)
{
    struct buffer *const out = &f->text;
    buffer_truncate(out, 0);
    if (fact == TYPE && t->mixed)
        buffer_puts(out, t->is_sequence ? "mixed sequence" : "mixed");
    else if (fact == TYPE)
        preview_type(out, t->type, t->is_sequence);
    else if (fact == LENGTH)
        put_range(out, human_grouped(t->shortest), human_grouped(t->longest));
    else if (fact == PRESENT)
        put_presence(out, t->present, f->base.state->facts.examples);
    else if (t->has_range && !t->mixed)
        put_range(out, label_of(t->type, t->low), label_of(t->type, t->high));
    if (fact == VALUES && t->nonfinite)
        buffer_puts(out, out->len ? ", NaN or Inf" : "NaN or Inf");
    return buffer_bytes(out);
}

static struct style style_of(const struct feature_list *f, const struct feature_tally *t, int fact)
{
    const bool odd[FACTS] = {
        [TYPE] = t->mixed, [PRESENT] = t->present < f->base.state->facts.examples, [VALUES] = t->nonfinite};
    return odd[fact] ? WARNING : PLAIN;
}

static void write_table(struct feature_list *f, struct area head)
{
    static const char *const headings[FACTS] = {"type", "length", "present", "values"};
    const struct records_state *const state = f->base.state;
    const struct list *const list = &f->list;
    int widths[FACTS];
    int name_width = (int)strlen("feature");
    int room = head.width - 2;
    for (int fact = 0; fact < FACTS; fact++) {
        widths[fact] = (int)strlen(headings[fact]);
        for (size_t i = list->top; i < list_end(list); i++) {
            const int width = (int)fact_of(f, state->listed.at[i], fact).len;
            widths[fact] = MAX(widths[fact], width);
        }
        room -= widths[fact] + GAP;
    }
    for (size_t i = list->top; i < list_end(list); i++) {
        const int width = text_width(name_bytes(state->listed.at[i]->name));
        name_width = MAX(name_width, MIN(width, MAX(room, NARROWEST_NAME)));
    }
    pen_printf(&head, FAINT, " %-*s", name_width, "feature");
    for (int fact = 0; fact < FACTS; fact++)
        pen_printf(&head, FAINT, "%*s%-*s", GAP, "", fact == VALUES ? 0 : widths[fact], headings[fact]);
    for (size_t i = list->top; i < list_end(list); i++) {
        const struct feature_tally *const t = state->listed.at[i];
        struct area row = list_row(list, i);
        struct area cell = area_take_left(&row, name_width);
        pen_matched(&cell, STRONG, name_bytes(t->name), state->filter.regex);
        for (int fact = 0; fact < FACTS; fact++) {
            area_take_left(&row, GAP);
            cell = area_take_left(&row, widths[fact]);
            pen_text(&cell, style_of(f, t, fact), fact_of(f, t, fact));
        }
    }
}

static void draw(struct pane *p)
{
    struct feature_list *const f = (struct feature_list *)p;
    struct records_state *const state = f->base.state;
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    pen_puts(&title, STRONG, " Features ");
    field_draw_in_title(&state->filter.field, &title);
    if (state->filter.regex)
        pen_printf(&title, PLAIN, "%s of ", human_grouped(state->listed.len).text);
    pen_printf(&title, PLAIN, "%s ", human_grouped(state->tallies.len).text);
    pen_puts(&title, WARNING, state->facts.features_left_out ? "and more, not summed up " : "");
    pen_printf(&title, FAINT, "in %s%s ", human_plural(state->facts.examples, "Example").text,
               state->facts.finished ? "" : " so far");
    if (state->listed.len) {
        const struct area head = area_take_top(&inside, inside.height > 1);
        list_place(&f->list, inside);
        write_table(f, head);
        if (p->focused)
            list_highlight(&f->list, true);
    } else {
        draw_message(inside, FAINT, "No feature matches");
    }
    records_state_fetch(state);
}

static bool act(struct pane *p, enum action action)
{
    struct feature_list *const f = (struct feature_list *)p;
    struct records_state *const state = f->base.state;
    if (!p->focused || !f->list.count)
        return false;
    if (action == ACT_COPY)
        ui_copy(p->ui, name_bytes(state->listed.at[f->list.cursor]->name));
    else if (action == ACT_ENTER)
        state->first_column = f->list.cursor;
    else
        return list_act(&f->list, action);
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct feature_list *const f = (struct feature_list *)p;
    if (list_point(&f->list, pointer) == TOUCH_AGAIN)
        f->base.state->first_column = f->list.cursor;
}

struct pane *feature_list_create(struct records_state *state)
{
    static const struct hint hints[] = {{ACT_ENTER, "show column"}, {ACT_SEARCH, "search"}, {ACT_COPY, "copy"},
                                        {ACT_NEXT_PANE, "pane"},    {ACT_FULL, "full"},     {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    return records_pane_create(sizeof(struct feature_list), &ops, state);
}
