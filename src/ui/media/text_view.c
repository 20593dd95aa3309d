/* The Text view: an entry laid out, as it was written, or against another. */
#include "base/limits.h"
#include "ui/media/media.h"
#include "ui/media/text_diff.h"
#include "ui/media/text_layout.h"
#include "ui/media/viewer.h"

#include <inttypes.h>

struct text_view {
    struct viewer viewer;
    bool plain;
    const struct name *base; /* the run to compare with, or NULL */
    struct regex_field search;
    const struct name *pattern; /* the last that compiled */

    const struct page *page; /* as last drawn, or NULL */
    struct doc doc;          /* borrows the page's, but has its own position */
    const struct name *shown_tag, *shown_pattern;
    size_t match;
};

struct page {
    struct doc doc;
    struct buffer source;
    struct diff_counts counts;
    struct error search_error;
};

static void release_page(void *content)
{
    struct page *const page = content;
    doc_free(&page->doc);
    buffer_free(&page->source);
}

/* Returns whether all of the text was taken. */
static bool lay_out(struct page *page, const struct entry_key *key, const struct logged_text texts[2])
{
    struct buffer other = {0};
    const struct bytes source = text_layout_start(buffer_bytes(&page->source));
    if (key->other.path) {
        logged_text_flatten(&texts[1], &other);
        page->counts = text_diff_layout(&page->doc, text_layout_start(buffer_bytes(&other)), source, key->plain);
    } else if (key->plain) {
        text_layout_raw(&page->doc, source);
    } else {
        text_layout_tensor(&page->doc, &texts[0]);
    }
    const bool whole = MAX(page->source.len, other.len) <= LIMIT_SHOWN_TEXT_BYTES && !text_layout_is_full(&page->doc);
    buffer_free(&other);
    return whole;
}

static void *decode(struct cached_entry *p, const struct logged_value values[2])
{
    struct logged_text texts[2];
    if (!logged_text_from_value(&values[0], &texts[0], &p->error) ||
        (p->key.other.path && !logged_text_from_value(&values[1], &texts[1], &p->error)))
        return NULL;
    struct page *const page = ARENA_NEW(&p->arena, struct page, 1);
    struct doc *const doc = &page->doc;
    logged_text_flatten(&texts[0], &page->source);
    doc_reset(doc, (int)p->key.size);
    if (!lay_out(page, &p->key, texts)) {
        doc_line(doc, 0);
        doc_puts(doc, WARNING, "The rest is too long to show. --text prints it all.");
    }
    if (p->key.pattern)
        text_layout_search(doc, name_bytes(p->key.pattern), &page->search_error);
    p->other_bytes = page->source.cap + doc->text.cap + doc->spans.cap * sizeof *doc->spans.at +
                     doc->lines.cap * sizeof *doc->lines.at + doc->found.cap * sizeof *doc->found.at;
    return page;
}

/* The base run's entry; in the base run itself, the entry before the one shown. It has no path if there is none. */
static struct entry_ref entry_to_compare(const struct text_view *v)
{
    const struct timeline *const t = &v->viewer.timeline;
    const struct run *const run = v->base ? model_run(v->viewer.pane.ui->model, v->base) : NULL;
    const struct series *const s = run ? run_series(run, t->series->tag, t->series->kind) : NULL;
    if (s == t->series)
        return t->index ? series_entry(s, t->index - 1) : (struct entry_ref){0};
    return s ? timeline_entry_of(t, s) : (struct entry_ref){0};
}

static void write_side(struct area *a, struct style style, const char *sign, const struct name *run, int64_t step,
                       size_t lines)
{
    struct area row = area_take_top(a, 1);
    char *const facts = xformat("  step %" PRId64 ", %s only here", step, human_plural(lines, "line").text);
    pen_printf(&row, style, " %s ", sign);
    struct area name = area_take_left(&row, MIN(text_width(name_bytes(run)), row.width - (int)strlen(facts) - 1));
    pen_name(&name, (struct style){style.fg, 0, BOLD}, name_bytes(run), NULL);
    pen_puts(&row, FAINT, facts);
    free(facts);
}

static void draw_diff_heading(const struct text_view *v, const struct cached_entry *p, struct area *a)
{
    if (!p->key.other.path) {
        struct area row = area_take_top(a, 1);
        pen_printf(&row, WARNING, " Nothing %s in %s to compare with", v->base == p->run ? "earlier" : "with this tag",
                   v->base->text);
    } else {
        write_side(a, (struct style){.fg = COLOUR_BAD}, "-", v->base, p->key.other.step, v->page->counts.removed);
        write_side(a, GOOD, "+", p->run, p->key.ref.step, v->page->counts.added);
    }
    area_fill(area_take_top(a, 1), "─", FAINT);
}

static void show_match(struct text_view *v, size_t match, int height)
{
    const size_t line = doc_line_at(&v->doc, v->doc.found.at[match].start);
    struct list *const list = &v->doc.list;
    v->match = match;
    if (line < list->cursor || line >= list->cursor + (size_t)height)
        list->cursor = line - MIN(line, (size_t)height / 3);
}

/* The position stays from step to step and from run to run, where the texts are much alike. */
static void adopt_page(struct text_view *v, const struct cached_entry *p, int height)
{
    const struct doc before = v->doc;
    v->doc = v->page->doc;
    if (v->shown_tag == p->tag) {
        v->doc.list = before.list;
        v->doc.shift = before.shift;
    }
    const bool new_search = v->shown_tag != p->tag || v->shown_pattern != p->key.pattern;
    v->match = v->match < v->doc.found.len ? v->match : 0;
    v->shown_tag = p->tag;
    v->shown_pattern = p->key.pattern;
    if (new_search && v->doc.found.len)
        show_match(v, 0, height);
}

static void describe_search(const struct text_view *v, struct area *title)
{
    const size_t count = v->doc.found.len;
    field_draw_in_title(&v->search.field, title);
    if (v->page->search_error.text[0])
        pen_printf(title, BAD, "%s ", v->page->search_error.text);
    else if (count)
        pen_printf(title, PLAIN, "match %zu of %zu%s ", v->match + 1, count, count == LIMIT_TEXT_MATCHES ? "+" : "");
    else if (v->shown_pattern)
        pen_puts(title, PLAIN, "no match ");
}

static void draw(struct pane *pane)
{
    struct text_view *const v = (struct text_view *)pane;
    struct area inside;
    struct area title;
    v->page = NULL;
    if (!viewer_start_drawing(&v->viewer, &inside, &title))
        return;
    if (!v->search.field.error.text[0])
        v->pattern = v->search.regex ? name_intern(buffer_bytes(&v->search.field.text)) : NULL;
    const struct entry_key key = {
        .other = entry_to_compare(v), .size = (size_t)inside.width, .plain = v->plain, .pattern = v->pattern};
    const struct cached_entry *const p = viewer_current(&v->viewer, key);
    pen_puts(&title, PLAIN, v->base ? "· diff " : v->plain ? "· as written " : "");
    if (cached_entry_explain_absence(p, inside))
        return;
    v->page = p->content;
    if (v->base && (p->key.other.path || !key.other.path))
        draw_diff_heading(v, p, &inside);
    adopt_page(v, p, inside.height);
    describe_search(v, &title);
    doc_draw(&v->doc, inside, pane->focused);
    if (!v->page->source.len && !p->key.other.path)
        draw_message(inside, FAINT, "This text is empty.");
}

/* Moves on to the next run that has the tag, if there is one, so that there is something to see at once. */
static void toggle_diff(struct text_view *v)
{
    const struct series *const s = v->viewer.timeline.series;
    struct run_selection *const runs = &v->viewer.pane.ui->runs;
    const size_t from = run_selection_position(runs, s->run->name);
    v->base = v->base ? NULL : s->run->name;
    v->shown_tag = NULL;
    v->viewer.pane.ui->settings.tags[KIND_TEXT] = s->tag;
    for (size_t i = 1; v->base && i < runs->listed.len; i++) {
        const struct run *const run = runs->listed.at[(from + i) % runs->listed.len];
        if (run_series(run, s->tag, s->kind)) {
            run_selection_select(runs, run);
            return;
        }
    }
}

/* Lines and tabs are kept, and other controls stay escaped as they are on screen. */
static void copy_text(struct ui_state *ui, struct bytes text)
{
    enum { LARGEST_COPY = 512 << 10 }; /* terminals silently drop much larger copies */
    if (text.len > LARGEST_COPY) {
        ui_notify(ui, WARNING, "Too long to copy; --text prints it");
        return;
    }
    struct buffer safe = {0};
    while (text.len) {
        const struct bytes before = text;
        const uint32_t character = text_next(&text);
        if (character == '\n' || character == '\t' || text_is_visible(character))
            text_put(&safe, character);
        else if (character != '\r')
            text_escape(&safe, bytes_at(before.data, before.len - text.len));
    }
    char *const description = xformat("%s of text", human_bytes(safe.len).text);
    ui_copy_as(ui, buffer_bytes(&safe), description);
    free(description);
    buffer_free(&safe);
}

static bool act_on_page(struct text_view *v, enum action action)
{
    const size_t count = v->doc.found.len;
    const bool steps = series_count(v->viewer.timeline.series) > 1;
    if (action == ACT_COPY)
        copy_text(v->viewer.pane.ui, buffer_bytes(&v->page->source));
    else if ((action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH) && count)
        show_match(v, (v->match + (action == ACT_NEXT_MATCH ? 1 : count - 1)) % count, v->doc.list.area.height);
    else if (steps && (action == ACT_LEFT || action == ACT_RIGHT || action == ACT_FIRST || action == ACT_LAST))
        return false;
    else
        return doc_act(&v->doc, action);
    return true;
}

static bool act(struct pane *pane, enum action action)
{
    struct text_view *const v = (struct text_view *)pane;
    if (!v->viewer.timeline.series)
        return false;
    /* From the other panes, / searches the tags. */
    if ((pane->focused || action == ACT_BACK) && ui_search(pane->ui, &v->search.field, action))
        return true;
    if (action == ACT_STYLE)
        v->plain = !v->plain;
    else if (action == ACT_DIFF || (action == ACT_BACK && v->base))
        toggle_diff(v);
    else
        return (v->page && act_on_page(v, action)) || timeline_act(&v->viewer.timeline, pane->ui, action);
    return true;
}

static void point(struct pane *pane, struct pointer pointer)
{
    struct text_view *const v = (struct text_view *)pane;
    if (v->page && area_contains(v->doc.list.area, pointer.x, pointer.y))
        doc_point(&v->doc, pointer);
    else
        timeline_point(&v->viewer.timeline, pointer);
}

static bool refuses(const struct pane *pane, enum action action)
{
    return action == ACT_NEXT_MATCH && !((const struct text_view *)pane)->doc.found.len;
}

void text_view_build(struct view *view, struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_NEXT_PANE, "pane"},
        {ACT_SEARCH, "search"},
        {ACT_LEFT, "step", ACT_RIGHT},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_DIFF, "diff"},
        {ACT_STYLE, "raw"},
        {ACT_NEXT_MATCH, "match", ACT_PREVIOUS_MATCH},
        {ACT_COPY, "copy"},
        {ACT_GO_TO, "go to"},
        {ACT_FULL, "full"},
        {ACT_NONE},
    };
    static const struct viewer_type type = {sizeof(struct text_view),
                                            {viewer_sync, draw, act, point, hints, refuses},
                                            {decode, release_page},
                                            KIND_TEXT,
                                            KIND_TEXT,
                                            "text"};
    struct text_view *const v = viewer_build(view, ui, &type);
    regex_field_init(&v->search, "Text");
}
