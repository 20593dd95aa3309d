#include "ui/panes/help.h"

#include "ui/view_keys.h"
#include "ui/widget/list.h"
#include "ui/widget/popup.h"

enum { KEYS_WIDTH = 14, COLUMN_WIDTH = 78 };

/* A line. Without keys it is a heading, the rest of the line above, or blank. */
struct entry {
    const char *keys, *text;
    enum action action;
    bool continues;
};

struct help {
    struct pane pane;
    const struct tab *tab;
    struct buffer first_heading;
    struct field search;
    VEC(struct entry) entries; /* down the first column, then down the second */
    size_t cursor, rows;
    struct list list; /* of the rows, for scrolling */
};

static bool is_key(const struct entry *e, struct bytes word)
{
    for (struct bytes keys = bytes_of(e->keys); keys.len;)
        if (bytes_equal(bytes_cut(&keys, ' '), word))
            return true;
    return false;
}

static bool holds_words(const struct entry *e, const char *heading, struct bytes words)
{
    char *const all = xformat("%s %s %s", e->keys, e->text, heading);
    bool holds = true;
    while (holds && words.len) {
        const struct bytes cut = bytes_cut(&words, ' ');
        char *const word = xformat("%.*s", (int)cut.len, cut.data);
        holds = strcasestr(all, word) != NULL;
        free(word);
    }
    free(all);
    return holds;
}

/* Adds the entry if it matches the search, preceded by its heading if it is the first match under that heading. */
static void offer(struct help *h, struct entry e, const char *heading, const char **last_heading)
{
    const struct bytes sought = buffer_bytes(&h->search.text);
    if (!holds_words(&e, heading == h->first_heading.at ? "" : heading, sought))
        return;
    if (heading != *last_heading && h->entries.len)
        VEC_PUSH(&h->entries, (struct entry){0});
    if (heading != *last_heading)
        VEC_PUSH(&h->entries, (struct entry){.text = heading});
    *last_heading = heading;
    /* Someone who types just a key wants to know what that key does. */
    if (!h->cursor || is_key(&e, sought))
        h->cursor = h->entries.len;
    for (struct bytes rest = bytes_of(e.text); rest.len; e = (struct entry){.continues = true}) {
        const size_t len = wrap_point(rest, COLUMN_WIDTH - KEYS_WIDTH - 1);
        e.text = name_intern(bytes_at(rest.data, len))->text;
        rest = bytes_trim(bytes_from(rest, len));
        VEC_PUSH(&h->entries, e);
    }
}

static struct entry entry_of(enum action view, enum action action)
{
    return (struct entry){action_info(action)->keys, view_key_help(view, action), action};
}

/* Other views' keys are listed only in a search, and Enter then opens their view. */
static void offer_elsewhere(struct help *h, const char **last_heading)
{
    bool is_offered[ACT_COUNT] = {0};
    for (size_t i = 0; h->search.text.len && i < TAB_COUNT; i++) {
        const char *const heading = name_format("In the %s view", tabs[i].title)->text;
        for (const enum action *key = view_keys(tabs[i].key); *key != ACT_NONE; key++) {
            if (!view_knows_key(h->tab->key, *key) && !is_offered[*key])
                offer(h, entry_of(tabs[i].key, *key), heading, last_heading);
            is_offered[*key] = true;
        }
    }
}

static bool opens_empty_view(const struct help *h, enum action action)
{
    for (size_t i = 0; i < TAB_COUNT; i++)
        if (tabs[i].key == action)
            return !tabs[i].has_data(h->pane.ui->model);
    return false;
}

static bool list_entries(struct field *search, struct error *err)
{
    static const struct entry mouse[] = {
        {"Click", "Select, or open what is selected; place a chart's cursor"},
        {"Drag", "Zoom a chart to a range"},
        {"Wheel", "Scroll; in a chart, zoom"},
    };
    struct help *const h = search->owner;
    const char *heading = "";
    const char *last_heading = NULL;
    (void)err;
    h->entries.len = h->cursor = 0;
    for (const enum action *key = view_keys(h->tab->key); *key != ACT_NONE; key++)
        offer(h, entry_of(h->tab->key, *key), h->first_heading.at, &last_heading);
    for (enum action action = ACT_NONE + 1; action < ACT_COUNT; action++) {
        heading = action_info(action)->heading ? action_info(action)->heading : heading;
        if (!view_has_key(h->tab->key, action) && view_knows_key(h->tab->key, action) &&
            (h->search.text.len || !opens_empty_view(h, action)))
            offer(h, entry_of(h->tab->key, action), heading, &last_heading);
    }
    offer_elsewhere(h, &last_heading);
    for (size_t i = 0; i < COUNT_OF(mouse); i++)
        offer(h, mouse[i], "Mouse", &last_heading);
    return true;
}

/* The second column starts at a heading if that costs no scrolling, or little. */
static size_t rows_in_two_columns(const struct help *h, size_t room)
{
    const size_t half = (h->entries.len + 1) / 2;
    size_t rows = half;
    while (rows < h->entries.len && h->entries.at[rows - 1].text)
        rows++;
    return half <= room ? MIN(rows, room) : rows;
}

static void draw_entry(const struct entry *e, struct area row, bool selected)
{
    const struct area whole = row;
    pen_puts(&row, ACCENT, selected ? "▸" : " ");
    struct area keys = area_take_left(&row, e->keys || e->continues ? KEYS_WIDTH : 0);
    if (e->keys)
        pen_puts(&keys, STRONG, e->keys);
    if (e->text)
        pen_puts(&row, e->keys || e->continues ? PLAIN : ACCENT, e->text);
    if (selected)
        area_highlight(whole, true);
}

static void draw(struct pane *p)
{
    struct help *const h = (struct help *)p;
    const size_t room = (size_t)MAX(p->area.height - 2, 1);
    const int columns = p->area.width - 2 >= 2 * COLUMN_WIDTH && h->entries.len > room ? 2 : 1;
    h->rows = MAX(columns == 2 ? rows_in_two_columns(h, room) : h->entries.len, 1);
    char *const title = xformat("Keys%s%s", h->search.text.len ? " /" : "", buffer_text(&h->search.text));
    struct area inside = popup_frame(p, MIN(p->area.width - 2, columns * COLUMN_WIDTH), (int)h->rows, title);
    free(title);
    h->list.cursor = h->cursor % h->rows;
    list_resize(&h->list, h->rows);
    list_place(&h->list, inside);
    const int width = inside.width / columns;
    VEC_EACH (i, &h->entries) {
        const size_t row = i % h->rows;
        if (row >= h->list.top && row < list_end(&h->list))
            draw_entry(&h->entries.at[i],
                       area_part(inside, (int)(i / h->rows) * width, (int)(row - h->list.top), width, 1),
                       i == h->cursor);
    }
    if (!h->entries.len)
        pen_puts(&inside, PLAIN, " No key matches.");
}

/* To that line if it has keys, and else on to the next that has. */
static void move_to(struct help *h, size_t line)
{
    line = MIN(line, h->entries.len - 1);
    size_t above = line;
    size_t below = line;
    while (above > 0 && !h->entries.at[above].keys)
        above--;
    while (below < h->entries.len && !h->entries.at[below].keys)
        below++;
    h->cursor = below == h->entries.len || (line < h->cursor && above > 0) ? above : below;
}

static bool move(struct help *h, enum action action)
{
    struct list all = {.count = h->entries.len, .cursor = h->cursor, .area = h->list.area};
    if (action == ACT_LEFT)
        all.cursor %= h->rows;
    else if (action == ACT_RIGHT)
        all.cursor += h->cursor < h->rows && h->rows < h->entries.len ? h->rows : 0;
    else if (!list_act(&all, action == ACT_SELECT ? ACT_PAGE_DOWN : action))
        return false;
    if (h->entries.len)
        move_to(h, all.cursor);
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct help *const h = (struct help *)p;
    if (action != ACT_ENTER)
        return ui_search(p->ui, &h->search, action) || move(h, action);
    p->ui->chosen = h->entries.len ? h->entries.at[h->cursor].action : ACT_NONE;
    p->ui->popup = NULL;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct help *const h = (struct help *)p;
    const struct area a = h->list.area;
    if (pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN)
        move(h, pointer.gesture == GESTURE_WHEEL_UP ? ACT_UP : ACT_DOWN);
    if (pointer.gesture != GESTURE_PRESS)
        return;
    p->ui->editing = NULL;
    const bool second = h->rows < h->entries.len && pointer.x >= a.x + a.width / 2;
    const size_t entry = h->list.top + (size_t)(pointer.y - a.y) + (second ? h->rows : 0);
    if (!area_contains(a, pointer.x, pointer.y))
        p->ui->popup = NULL;
    else if (entry == h->cursor)
        act(p, ACT_ENTER);
    else if (entry < h->entries.len && h->entries.at[entry].keys)
        h->cursor = entry;
}

struct pane *help_create(struct ui_state *ui)
{
    static const struct hint hints[] = {{ACT_SEARCH, "search"},
                                        {ACT_ENTER, "run it"},
                                        {ACT_BACK, "close"},
                                        {ACT_PAGE_UP, "scroll", ACT_PAGE_DOWN},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {.draw = draw, .act = act, .point = point, .hints = hints};
    struct help *const h = pane_create(sizeof *h, &ops, ui);
    h->search =
        (struct field){.label = "Keys", .example = "words, or a key; Enter runs it", .apply = list_entries, .owner = h};
    return &h->pane;
}

void help_open(struct pane *help, const struct tab *tab)
{
    struct help *const h = (struct help *)help;
    h->tab = tab;
    h->list.top = 0;
    buffer_truncate(&h->first_heading, 0);
    buffer_printf(&h->first_heading, "In the %s view", tab->title);
    field_set(&h->search, "");
    help->ui->popup = help;
}
