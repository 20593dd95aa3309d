/* The pane that shows the selected record at length. */
#include "base/human.h"
#include "ui/records/record_images.h"
#include "ui/records/records_state.h"
#include "ui/widget/doc.h"

enum { INDENT = 2, WIDE_DUMP = 74, ABRIDGED_LINES = 2 };

struct record_detail {
    struct records_pane base;
    struct doc doc;

    /* What the doc was written for. */
    uint64_t detail_version, filter_version;
    int width, height;
    bool focused;
};

static void sync(struct pane *p)
{
    p->absent = !((struct records_pane *)p)->state->records.count;
}

/* Where types line up, and values that are short enough to follow them. */
struct tab_stops {
    int type, values;
};

static bool shows_length(const struct feature_text *e)
{
    return e->length != 1 || e->is_sequence;
}

static void write_entry(struct doc *doc, const struct feature_text *e, struct tab_stops stops, bool abridged)
{
    /* Lines break between words, so they are never quite full. */
    const size_t fit = text_fit(e->values, abridged ? ABRIDGED_LINES * doc->width * 3 / 4 : INT32_MAX);
    doc_line(doc, 0);
    doc_text(doc, STRONG, e->name);
    doc_tab(doc, stops.type);
    doc_text(doc, FAINT, e->type);
    if (shows_length(e))
        doc_printf(doc, FAINT, " ×%s", human_grouped(e->length).text);
    if (MAX(stops.values, doc->column + 1) + text_width(e->values) <= doc->width)
        doc_tab(doc, stops.values);
    else if (e->values.len)
        doc_line(doc, INDENT);
    doc_text(doc, PLAIN, bytes_at(e->values.data, fit));
    if (fit < e->values.len) {
        doc_puts(doc, FAINT, "…");
    } else if (!e->whole) {
        doc_line(doc, INDENT);
        doc_puts(doc, FAINT, "(--decode --format jsonl prints them all)");
    }
}

static struct tab_stops find_stops(const struct record_text *detail, struct regex *filter, int width)
{
    int name_width = 0;
    size_t type_width = 0;
    for (size_t i = 0; i < detail->entry_count; i++) {
        const struct feature_text *const e = &detail->entries[i];
        const int needed = text_width(e->name);
        const size_t length_width = shows_length(e) ? strlen(human_grouped(e->length).text) + 2 : 0;
        if (needed <= width / 2 && regex_matches(filter, e->name)) {
            name_width = MAX(name_width, needed);
            type_width = MAX(type_width, e->type.len + length_width);
        }
    }
    return (struct tab_stops){name_width + INDENT, name_width + (int)type_width + 2 * INDENT};
}

static void write_faults(struct doc *doc, struct bytes faults)
{
    while (faults.len) {
        doc_line(doc, 0);
        doc_puts(doc, BAD, "! ");
        doc_text(doc, BAD, bytes_cut(&faults, '\n'));
    }
}

static void write_example(struct doc *doc, const struct record_text *detail, struct regex *filter, bool abridged)
{
    const struct tab_stops stops = find_stops(detail, filter, doc->width);
    write_faults(doc, detail->faults);
    for (size_t i = 0; i < detail->entry_count; i++)
        if (regex_matches(filter, detail->entries[i].name))
            write_entry(doc, &detail->entries[i], stops, abridged);
    if (doc->lines.len && !detail->entries_left_out)
        return;
    doc_line(doc, 0);
    if (detail->entries_left_out)
        doc_printf(doc, FAINT, "and %s", human_plural(detail->entries_left_out, "more feature").text);
    else
        doc_puts(doc, FAINT, detail->entry_count ? "No feature matches" : "No features");
}

static void write_dump(struct doc *doc, const struct record_text *detail)
{
    const struct bytes raw = detail->raw;
    const size_t per_line = doc->width >= WIDE_DUMP ? 16 : 8;
    doc_line(doc, 0);
    doc_puts(doc, WARNING, "Not an Example or a SequenceExample");
    for (size_t start = 0; start < raw.len; start += per_line) {
        const size_t end = MIN(start + per_line, raw.len);
        doc_line(doc, 0);
        doc_printf(doc, FAINT, "%04zx ", start);
        for (size_t i = start; i < end; i++)
            doc_printf(doc, PLAIN, " %02x", raw.data[i]);
        doc_tab(doc, (int)(strlen("0000   ") + 3 * per_line));
        for (size_t i = start; i < end; i++)
            doc_printf(doc, PLAIN, "%c", raw.data[i] >= ' ' && raw.data[i] <= '~' ? raw.data[i] : '.');
    }
    if (raw.len + RECORD_OVERHEAD < detail->place.len) {
        doc_line(doc, 0);
        doc_printf(doc, FAINT, "and %s", human_plural(detail->place.len - RECORD_OVERHEAD - raw.len, "more byte").text);
    }
}

/* The position is kept, so that the same feature stays in sight from one record to the next. */
static void write_doc(struct record_detail *d, struct area a)
{
    const struct records_state *const state = d->base.state;
    const bool focused = d->base.pane.focused;
    if (d->detail_version == state->detail_version && d->filter_version == state->filter_version &&
        d->width == a.width && d->height == a.height && d->focused == focused)
        return;
    *d = (struct record_detail){d->base,  d->doc, state->detail_version, state->filter_version, a.width,
                                a.height, focused};
    doc_reset(&d->doc, a.width);
    if (state->detail.error.text[0]) {
        doc_line(&d->doc, 0);
        doc_puts(&d->doc, BAD, state->detail.error.text);
    } else if (state->detail.is_example) {
        write_example(&d->doc, &state->detail, state->filter.regex, false);
    } else {
        write_dump(&d->doc, &state->detail);
    }
    /* Until the user comes here to scroll, one long feature must not push the others out of sight. */
    if (state->detail.is_example && !focused && d->doc.lines.len > (size_t)a.height) {
        doc_reset(&d->doc, a.width);
        write_example(&d->doc, &state->detail, state->filter.regex, true);
    }
}

/* Roughly, and with long values abridged. */
static size_t rows_wanted(const struct record_text *detail, struct regex *filter, int width)
{
    size_t rows = detail->faults.len ? ABRIDGED_LINES : 0;
    for (size_t i = 0; detail->image_count && i < detail->entry_count; i++)
        if (regex_matches(filter, detail->entries[i].name))
            rows += detail->entries[i].values.len > (size_t)width / 2 ? 1 + ABRIDGED_LINES : 1;
    return rows;
}

static void draw(struct pane *p)
{
    struct record_detail *const d = (struct record_detail *)p;
    struct records_state *const state = d->base.state;
    const struct extent place = state->detail.place;
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    if (state->has_detail) {
        pen_printf(&title, STRONG, " Record %s ", human_grouped(state->detail.number).text);
        if (place.len)
            pen_printf(&title, FAINT, "· %s at offset %s ", human_bytes(place.len - RECORD_OVERHEAD).text,
                       human_exact(number_u64(place.offset)).text);
        record_images_draw(&inside, &state->detail, state->filter.regex,
                           rows_wanted(&state->detail, state->filter.regex, inside.width));
        write_doc(d, inside);
        doc_draw(&d->doc, inside, p->focused);
    }
    records_state_fetch(state);
}

static bool act(struct pane *p, enum action action)
{
    struct record_detail *const d = (struct record_detail *)p;
    struct records_state *const state = d->base.state;
    const size_t cursor = state->records.cursor;
    if (!p->focused || (action != ACT_LEFT && action != ACT_RIGHT))
        return p->focused && list_act(&d->doc.list, action);
    records_state_seek(state, action == ACT_LEFT ? cursor - (cursor > 0) : MIN(cursor + 1, state->records.count - 1));
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    doc_point(&((struct record_detail *)p)->doc, pointer);
}

struct pane *record_detail_create(struct records_state *state)
{
    static const struct hint hints[] = {{ACT_LEFT, "record", ACT_RIGHT},
                                        {ACT_GO_TO, "go to"},
                                        {ACT_SEARCH, "features"},
                                        {ACT_BACK, "back"},
                                        {ACT_FULL, "full"},
                                        {ACT_NEXT_PANE, "pane"},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    return records_pane_create(sizeof(struct record_detail), &ops, state);
}
