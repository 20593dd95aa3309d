/* The Other view: the plugins that tftop does not draw, by name and count, and what one entry of theirs holds. */
#include "ui/media/media.h"
#include "ui/media/viewer.h"
#include "ui/widget/doc.h"

enum { LABEL_WIDTH = 9, MOST_VALUES = 200, LONGEST_STRING = 200, MOST_PLUGINS = 200 };

struct plugin_tally {
    const struct name *plugin;
    const struct run *last_run;
    uint64_t runs, series, entries;
};

struct other_view {
    struct viewer viewer;
    VEC(struct plugin_tally) tallies;
    uint64_t tallied_version;
    struct doc doc;
};

struct value_preview {
    struct bytes type, values;
};

static void add_values(struct buffer *out, const struct tensor *t)
{
    for (uint64_t i = 0; i < MIN(t->count, MOST_VALUES); i++) {
        const struct bytes string = tensor_string(t, i);
        buffer_puts(out, i ? ", " : "");
        if (t->dtype != DTYPE_STRING)
            buffer_puts(out, human_exact(tensor_number(t, i)).text);
        else if (string.len <= LONGEST_STRING && text_is_utf8(string))
            buffer_printf(out, "\"%.*s\"", (int)string.len, string.data);
        else
            buffer_printf(out, "(%s)", human_bytes(string.len).text);
    }
    if (t->count > MOST_VALUES)
        buffer_printf(out, " and %s more", human_grouped(t->count - MOST_VALUES).text);
}

static void *decode(struct cached_entry *p, const struct logged_value values[2])
{
    const struct tensor *const t = &values[0].tensor;
    struct value_preview *const preview = ARENA_NEW(&p->arena, struct value_preview, 1);
    struct buffer text = {0};
    if (values[0].form != FORM_TENSOR) {
        preview->type = bytes_of(values[0].form == FORM_NONE ? "no value" : "an obsolete kind of histogram");
        return preview;
    }
    buffer_printf(&text, "%s ", dtype_name(t->dtype) ? dtype_name(t->dtype) : "?");
    shape_format(&text, t->shape, "?");
    preview->type = arena_copy(&p->arena, buffer_bytes(&text));
    buffer_truncate(&text, 0);
    if (t->fault)
        buffer_puts(&text, t->fault);
    else if (t->dtype == DTYPE_STRING || dtype_is_real(t->dtype))
        add_values(&text, t);
    preview->values = arena_copy(&p->arena, buffer_bytes(&text));
    buffer_free(&text);
    return preview;
}

static const struct name *plugin_name(const struct series *s)
{
    return s->plugin ? s->plugin : name_of("no plugin");
}

static int compare_tallies(const void *a, const void *b)
{
    return name_compare(((const struct plugin_tally *)a)->plugin, ((const struct plugin_tally *)b)->plugin);
}

static void count_series(struct map *tallies, const struct series *s)
{
    const struct name *const plugin = plugin_name(s);
    struct plugin_tally *t = map_get(tallies, map_key(plugin));
    if (!t) {
        t = xcalloc(1, sizeof *t);
        map_put(tallies, map_key(plugin), t);
    }
    *t = (struct plugin_tally){plugin, s->run, t->runs + (t->last_run != s->run), t->series + 1,
                               t->entries + series_count(s)};
}

static void tally(struct other_view *v, const struct model *model)
{
    struct map tallies = {0};
    VEC_EACH (i, &model->runs) {
        const struct series_list list = run_series_of(model->runs.at[i], KIND_OTHER);
        for (size_t j = 0; j < list.len; j++)
            count_series(&tallies, list.at[j]);
    }
    v->tallies.len = 0;
    size_t cursor = 0;
    for (const struct plugin_tally *t; (t = map_next(&tallies, &cursor));)
        VEC_PUSH(&v->tallies, *t);
    VEC_SORT(&v->tallies, compare_tallies);
    map_free_values(&tallies);
    v->tallied_version = model->version;
}

static void write_tallies(struct other_view *v)
{
    struct doc *const doc = &v->doc;
    const size_t count = MIN(v->tallies.len, MOST_PLUGINS);
    int width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, text_width(name_bytes(v->tallies.at[i].plugin)));
    doc_heading(doc, "Not drawn, in all runs");
    for (const struct plugin_tally *t = v->tallies.at; count && t < v->tallies.at + count; t++) {
        doc_line(doc, 0);
        doc_text(doc, STRONG, name_bytes(t->plugin));
        doc_tab(doc, MIN(width + 2, doc->width / 2));
        doc_printf(doc, PLAIN, "%s entr%s, %s series, %s", human_grouped(t->entries).text,
                   t->entries == 1 ? "y" : "ies", human_grouped(t->series).text, human_plural(t->runs, "run").text);
    }
    if (v->tallies.len > count)
        doc_heading(doc, "and %s more", human_plural(v->tallies.len - count, "plugin").text);
}

static void write_entry(struct doc *doc, const struct series *s, const struct cached_entry *p)
{
    const struct value_preview *const preview = p ? p->content : NULL;
    doc_heading(doc, "This entry");
    doc_label(doc, LABEL_WIDTH, "plugin");
    doc_text(doc, PLAIN, name_bytes(plugin_name(s)));
    doc_label(doc, LABEL_WIDTH, "holds");
    doc_text(doc, preview ? PLAIN : p ? BAD : FAINT, preview ? preview->type : bytes_of(p ? p->error.text : "…"));
    if (preview && preview->values.len) {
        doc_label(doc, LABEL_WIDTH, "values");
        doc_text(doc, PLAIN, preview->values);
    }
}

static void draw(struct pane *pane)
{
    struct other_view *const v = (struct other_view *)pane;
    struct area inside;
    struct area title;
    if (!viewer_start_drawing(&v->viewer, &inside, &title))
        return;
    if (!v->tallies.len || v->tallied_version != pane->ui->model->version)
        tally(v, pane->ui->model);
    doc_reset(&v->doc, inside.width);
    write_tallies(v);
    write_entry(&v->doc, v->viewer.tags->selected, viewer_current(&v->viewer, (struct entry_key){0}));
    doc_draw(&v->doc, inside, pane->focused);
}

static bool act(struct pane *pane, enum action action)
{
    struct other_view *const v = (struct other_view *)pane;
    const bool scrolls = action == ACT_UP || action == ACT_DOWN || action == ACT_PAGE_UP || action == ACT_PAGE_DOWN;
    return scrolls ? doc_act(&v->doc, action) : timeline_act(&v->viewer.timeline, pane->ui, action);
}

static void point(struct pane *pane, struct pointer pointer)
{
    struct other_view *const v = (struct other_view *)pane;
    if (area_contains(v->doc.list.area, pointer.x, pointer.y))
        doc_point(&v->doc, pointer);
    else
        timeline_point(&v->viewer.timeline, pointer);
}

void other_build(struct view *view, struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_LEFT, "step", ACT_RIGHT}, {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_SEARCH, "search"},        {ACT_NEXT_PANE, "pane"},
        {ACT_GO_TO, "go to"},          {ACT_NONE},
    };
    static const struct viewer_type type = {sizeof(struct other_view),
                                            {viewer_sync, draw, act, point, hints},
                                            {decode},
                                            KIND_OTHER,
                                            KIND_OTHER,
                                            "other plugins"};
    viewer_build(view, ui, &type);
}
