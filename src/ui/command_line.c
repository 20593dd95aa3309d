#include "ui/command_line.h"

#include "base/limits.h"
#include "base/text.h"
#include "settings/assignments.h"
#include "text/quoting.h"
#include "ui/runs/table.h"
#include "ui/scalars/chart_pane.h"

static void start(struct command_line *line, const char *purpose, const char *option)
{
    buffer_truncate(&line->text, 0);
    buffer_printf(&line->text, "tftop --%s", option);
    line->purpose = purpose;
    line->caveat = NULL;
}

static void add_option(struct command_line *line, const char *name, struct bytes value)
{
    if (memchr(value.data, 0, value.len)) {
        line->caveat = "A name with a zero byte in it is left out.";
        return;
    }
    buffer_printf(&line->text, " --%s ", name);
    quote_for_shell(&line->text, value);
}

/* Adds the settings that have one of `uses` (any, if it is 0) and differ from `base` or from the built-in defaults. */
static void add_settings(struct command_line *line, const struct view_settings *now, const struct view_settings *base,
                         unsigned uses)
{
    const struct view_settings built_in = view_settings_default();
    assignment_list changed = {0};
    for (size_t i = 0; setting_at(i); i++)
        if (!uses || setting_at(i)->uses & uses)
            assignments_add_changed(&changed, setting_at(i), now, &built_in, base ? base : &built_in);
    VEC_EACH (i, &changed) {
        const struct assignment a = changed.at[i];
        if (setting_is_flag(setting_find(name_bytes(a.key))))
            buffer_printf(&line->text, " --%s%s", a.key->text, name_is(a.value, "yes") ? "" : "=no");
        else
            add_option(line, a.key->text, name_bytes(a.value));
    }
    VEC_FREE(&changed);
}

static void add_paths(struct command_line *line, const struct ui_state *ui)
{
    bool like_options = false;
    for (size_t i = 0; i < ui->load->path_count; i++)
        like_options = like_options || (ui->load->paths[i][0] == '-' && ui->load->paths[i][1]);
    buffer_puts(&line->text, ui->demo                    ? " --demo"
                             : load_is_of_jobs(ui->load) ? " --running"
                             : like_options              ? " --"
                                                         : "");
    for (size_t i = 0; !ui->demo && i < ui->load->path_count; i++) {
        buffer_putc(&line->text, ' ');
        const bool piped = ui->load->spool && ui->load->paths[i] == ui->load->spool->path;
        quote_for_shell(&line->text, bytes_of(piped ? "-" : ui->load->paths[i]));
    }
}

void command_line_to_open(struct command_line *out, const struct ui_state *ui, const struct view_settings *now)
{
    start(out, "To open this view", "fresh");
    add_settings(out, now, &ui->defaults, 0);
    add_paths(out, ui);
}

static bool has_twin_in_other_case(const name_list *names, const name_list *all, struct bytes pattern)
{
    struct regex *const regex = regex_compile(pattern, &(struct error){0});
    size_t matches = 0;
    VEC_EACH (i, all)
        matches += regex_matches(regex, name_bytes(all->at[i]));
    regex_free(regex);
    return matches > names->len;
}

/* A regex for just these among `all`. */
static void match_exactly(struct buffer *out, struct command_line *line, const name_list *names, const name_list *all)
{
    struct buffer pattern = {0};
    buffer_puts(&pattern, names->len > 1 ? "^(" : "^");
    for (size_t i = 0; i < MIN(names->len, LIMIT_NAMES_IN_COMMAND); i++) {
        buffer_repeat(&pattern, "|", i > 0);
        if (text_is_utf8(name_bytes(names->at[i])))
            quote_for_regex(&pattern, name_bytes(names->at[i]));
        else
            line->caveat = "A name that is not UTF-8 is left out, since no regex matches it.";
    }
    buffer_puts(&pattern, names->len > 1 ? ")$" : "$");
    if (names->len > LIMIT_NAMES_IN_COMMAND)
        line->caveat = "There are too many names for one line, and some are left out.";
    buffer_repeat(out, "(?-i)", has_twin_in_other_case(names, all, buffer_bytes(&pattern)));
    buffer_add(out, buffer_bytes(&pattern));
    buffer_free(&pattern);
}

static void add_tags(struct command_line *line, const name_list *tags, const struct run *run, enum series_kind kind)
{
    const struct series_list series = run_series_of(run, kind);
    name_list all = {0};
    struct buffer pattern = {0};
    for (size_t i = 0; i < series.len; i++)
        VEC_PUSH(&all, series.at[i]->tag);
    match_exactly(&pattern, line, tags, &all);
    add_option(line, "tag", buffer_bytes(&pattern));
    buffer_free(&pattern);
    VEC_FREE(&all);
}

static void add_text(struct command_line *line, const char *name, const char *text)
{
    if (text && *text)
        add_option(line, name, bytes_of(text));
}

/* The printing modes know nothing of flipped directions, so the key spells the direction out. */
static void add_sort(struct command_line *line, const struct view_settings *now)
{
    struct run_field field = now->table.sort;
    struct buffer key = {0};
    const bool flipped = run_field_is_metric(field) && map_get(&now->flipped, map_key(field.name));
    const bool by_extreme = flipped && field.kind == FIELD_BEST;
    field.kind = !by_extreme ? field.kind : field.higher_first ? FIELD_MAX : FIELD_MIN;
    buffer_repeat(&key, "-", now->table.reversed != (flipped && !by_extreme));
    run_field_key(&key, field);
    if (now->table.sort_key || !bytes_is(buffer_bytes(&key), "run"))
        add_option(line, "sort", now->table.sort_key ? bytes_of(now->table.sort_key) : buffer_bytes(&key));
    buffer_free(&key);
}

/* N if the shown runs are exactly the top N rows of the table; otherwise 0. */
static size_t shown_top_rows(const struct ui_state *ui, const struct view_settings *now, size_t shown)
{
    const struct run_selection *const runs = &ui->runs;
    struct run_table table = {0};
    size_t rows = 0;
    if (now->table.sort.kind == FIELD_RUN || now->table.sort_key || now->table.sort.kind == FIELD_DELTA)
        return 0;
    run_table_build(&table, runs->listed.at, runs->listed.len, &runs->grouping, true);
    run_table_sort(&table, run_field_against(now->table.sort, runs->basis), now->table.reversed, ui->now);
    for (; rows < table.rows.len; shown -= table.rows.at[rows++].count)
        if (run_selection_count_shown(runs, table.rows.at[rows].runs, table.rows.at[rows].count) <
            table.rows.at[rows].count)
            break;
    run_table_free(&table);
    return shown ? 0 : rows;
}

/* Selects the shown runs with --sort and --limit if possible; else by naming them, or the hidden ones if they are
 * fewer. */
static void add_shown_runs(struct command_line *line, const struct ui_state *ui, const struct view_settings *now,
                           bool takes_limit)
{
    name_list all = {0};
    name_list shown = {0};
    name_list hidden = {0};
    struct buffer text = {0};
    VEC_EACH (i, &ui->runs.listed) {
        name_list *const list = run_selection_is_shown(&ui->runs, ui->runs.listed.at[i]) ? &shown : &hidden;
        VEC_PUSH(list, ui->runs.listed.at[i]->name);
        VEC_PUSH(&all, ui->runs.listed.at[i]->name);
    }
    const size_t top = takes_limit && hidden.len ? shown_top_rows(ui, now, shown.len) : 0;
    if (top) {
        add_sort(line, now);
        buffer_printf(&line->text, " --limit %zu", top);
    } else if (hidden.len >= shown.len) {
        match_exactly(&text, line, &shown, &all);
        add_option(line, "run", buffer_bytes(&text));
        buffer_truncate(&text, 0);
    }
    buffer_puts(&text, now->run_filter);
    if (!top && hidden.len && hidden.len < shown.len) {
        buffer_puts(&text, text.len ? " !(" : "!(");
        match_exactly(&text, line, &hidden, &all);
        buffer_putc(&text, ')');
    }
    add_text(line, "where", buffer_text(&text));
    buffer_free(&text);
    VEC_FREE(&all);
    VEC_FREE(&shown);
    VEC_FREE(&hidden);
}

static void print_charts(struct command_line *line, const struct view *view, const struct view_settings *now)
{
    const struct tag_list *const list = (const struct tag_list *)view->panes[BROWSER_TAGS];
    const struct plot *const plot = &((const struct chart_pane *)view->panes[BROWSER_BODY])->plot;
    name_list tags = {0};
    if (!list->selected)
        return;
    start(line, now->grid ? "To print these charts" : "To print this chart", "plot");
    add_shown_runs(line, list->pane.ui, now, true);
    for (size_t i = 0; now->grid && i < list->rows.len; i++)
        if (ui_pin_of(list->pane.ui, list->rows.at[i]))
            VEC_PUSH(&tags, list->rows.at[i]->tag);
    for (size_t i = 0; !now->grid && now->merged && i < plot->merged.len; i++)
        VEC_PUSH(&tags, plot->merged.at[i]);
    buffer_repeat(&line->text, " --merge", !now->grid && tags.len > 1);
    if (!now->grid && !tags.len)
        VEC_PUSH(&tags, list->selected->tag);
    if (tags.len)
        add_tags(line, &tags, list->selected->run, KIND_SCALAR);
    else
        add_text(line, "tag", now->tag_filter);
    add_settings(line, now, NULL, SETTING_IN_PLOT);
    VEC_FREE(&tags);
}

static void print_table(struct command_line *line, const struct ui_state *ui, const struct view_settings *now)
{
    const bool grouped = now->group_rule != GROUP_NONE;
    if (!ui->runs.selected)
        return;
    start(line, grouped ? "To print these groups" : "To print this table", "list");
    add_text(line, "where", now->run_filter);
    if (now->table.metrics.len && (now->table.metrics_chosen || now->table.sort.name))
        add_tags(line, &now->table.metrics, ui->runs.selected, KIND_SCALAR);
    add_sort(line, now);
    buffer_repeat(&line->text, " --all", now->table.all_hparams);
    add_settings(line, now, NULL, SETTING_IN_LIST);
}

static void print_entries(struct command_line *line, const struct view *view, const struct view_settings *now)
{
    const struct tag_list *const list = (const struct tag_list *)view->panes[BROWSER_TAGS];
    name_list tags = {0};
    if (!list->selected)
        return;
    start(line, "To print this tag's entries", list->first_kind == KIND_TEXT ? "text" : "histograms");
    add_shown_runs(line, list->pane.ui, now, false);
    VEC_PUSH(&tags, list->selected->tag);
    add_tags(line, &tags, list->selected->run, list->first_kind);
    add_settings(line, now, NULL, SETTING_IN_LIST);
    VEC_FREE(&tags);
}

void command_line_to_print(struct command_line *out, const struct tab *tab, const struct view *view,
                           const struct view_settings *now)
{
    const struct ui_state *const ui = view->panes[0]->ui;
    out->purpose = NULL;
    if (!tab->has_data(ui->model))
        return;
    if (tab->key == ACT_VIEW_SCALARS) {
        print_charts(out, view, now);
    } else if (tab->key == ACT_VIEW_RUNS) {
        print_table(out, ui, now);
    } else if (tab->key == ACT_VIEW_HISTOGRAMS || tab->key == ACT_VIEW_TEXT) {
        print_entries(out, view, now);
    } else if (tab->key == ACT_VIEW_GRAPH && !ui->load->hosts) {
        start(out,
              *now->node_search ? "To list what matches, in each run's graph"
                                : "To list the layers of each run's graph",
              *now->node_search ? "nodes" : "layers");
        add_text(out, "search", now->node_search);
    } else if (tab->key == ACT_VIEW_VARIABLES && !ui->load->hosts) {
        start(out, "To list the variables", "variables");
    }
    if (out->purpose)
        add_paths(out, ui);
}
