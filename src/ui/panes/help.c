#include "ui/panes/help.h"

#include "ui/widget/doc.h"
#include "ui/widget/popup.h"

enum { KEYS_WIDTH = 15, COLUMN_WIDTH = 70 };

/* A heading, a key, or with neither a blank line. */
struct entry {
    const char *heading, *keys, *help;
};

static void write_entry(struct doc *doc, const struct entry *e, int column)
{
    if (column)
        doc_tab(doc, column);
    if (e->heading)
        doc_puts(doc, ACCENT, e->heading);
    if (e->keys) {
        doc_printf(doc, STRONG, " %s", e->keys);
        doc_tab(doc, column + KEYS_WIDTH);
        doc_puts(doc, PLAIN, e->help);
    }
}

static void write_help(struct doc *doc, const struct ui_state *ui)
{
    static const struct entry mouse[] = {
        {0},
        {"Mouse"},
        {NULL, "Click", "Select; again, open; in a chart, place the cursor"},
        {NULL, "Drag", "Zoom a chart to a range"},
        {NULL, "Wheel", "Scroll; in a chart, zoom"},
    };
    (void)ui;
    VEC(struct entry) entries = {0};
    for (int action = ACT_NONE + 1; action < ACT_COUNT; action++) {
        const struct action_info *const info = action_info((enum action)action);
        if (info->heading && entries.len)
            VEC_PUSH(&entries, (struct entry){0});
        if (info->heading)
            VEC_PUSH(&entries, (struct entry){.heading = info->heading});
        VEC_PUSH(&entries, (struct entry){NULL, info->keys, info->help});
    }
    for (size_t i = 0; i < COUNT_OF(mouse); i++)
        VEC_PUSH(&entries, mouse[i]);
    size_t rows = doc->width >= 2 * COLUMN_WIDTH ? entries.len / 2 : entries.len;
    while (rows < entries.len && (entries.at[rows].heading || entries.at[rows].keys))
        rows++;
    for (size_t i = 0; i < rows; i++) {
        doc_line(doc, 0);
        write_entry(doc, &entries.at[i], 0);
        if (rows + 1 + i < entries.len)
            write_entry(doc, &entries.at[rows + 1 + i], COLUMN_WIDTH);
    }
    VEC_FREE(&entries);
}

struct pane *help_create(struct ui_state *ui)
{
    return text_popup_create(ui, "Keys", write_help);
}
