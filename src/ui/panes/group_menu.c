#include "ui/panes/group_menu.h"

#include "query/runs/run_table.h"
#include "ui/widget/menu.h"

/* The menu's items: the rules in order, with GROUP_BY_HPARAM once for each hyperparameter, and then joining runs. */
struct group_choices {
    struct ui_state *ui;
    name_list hparams;
    struct field pattern, join;
};

static void announce(struct ui_state *ui)
{
    struct buffer how = {0};
    grouping_sync(&ui->runs.grouping, ui->model);
    grouping_describe(&how, &ui->runs.grouping);
    if (how.len)
        ui_notify(ui, PLAIN, "Grouped by %s; G for other ways", buffer_text(&how));
    buffer_free(&how);
}

static bool apply_pattern(struct field *f, struct error *err)
{
    const struct group_choices *const c = f->owner;
    const enum group_rule rule = f->text.len ? GROUP_BY_REGEX : GROUP_NONE;
    return grouping_set(&c->ui->runs.grouping, rule, name_intern(buffer_bytes(&f->text)), err);
}

static bool apply_join(struct field *f, struct error *err)
{
    const struct group_choices *const c = f->owner;
    struct regex *const trial = regex_compile(buffer_bytes(&f->text), err);
    const bool valid = trial != NULL;
    regex_free(trial);
    if (valid)
        c->ui->settings.join = f->text.len ? name_intern(buffer_bytes(&f->text)) : NULL;
    return valid;
}

static bool is_grouped_by(const struct ui_state *ui, const struct name *hparam)
{
    const struct grouping *const g = &ui->runs.grouping;
    for (struct bytes rest = grouping_hparams(g); rest.len;)
        if (bytes_equal(grouping_next_hparam(ui->model, &rest), name_bytes(hparam)))
            return true;
    return false;
}

/* Adds it to those that the runs are grouped by, or takes it off. */
static void toggle_hparam(struct ui_state *ui, const struct name *hparam)
{
    struct grouping *const g = &ui->runs.grouping;
    struct buffer names = {0};
    for (struct bytes rest = grouping_hparams(g); rest.len;) {
        const struct bytes name = grouping_next_hparam(ui->model, &rest);
        if (!bytes_equal(name, name_bytes(hparam)))
            buffer_printf(&names, "%s%.*s", names.len ? "," : "", (int)name.len, name.data);
    }
    if (!is_grouped_by(ui, hparam))
        buffer_printf(&names, "%s%s", names.len ? "," : "", hparam->text);
    const enum group_rule rule = names.len ? GROUP_BY_HPARAM : GROUP_NONE;
    grouping_set(g, rule, name_of_buffer(&names), &(struct error){0});
}

static void choose(struct menu *m, size_t item)
{
    struct group_choices *const c = m->owner;
    if (item == GROUP_BY_HPARAM + c->hparams.len) {
        field_set(&c->join, c->ui->settings.join ? c->ui->settings.join->text : "");
        c->ui->editing = &c->join;
        return;
    }
    if (item == GROUP_BY_REGEX) {
        apply_pattern(&c->pattern, &c->pattern.error);
        c->ui->editing = &c->pattern;
        return;
    }
    if (item >= GROUP_BY_HPARAM)
        toggle_hparam(c->ui, c->hparams.at[item - GROUP_BY_HPARAM]);
    else
        grouping_set(&c->ui->runs.grouping, (enum group_rule)item, NULL, &(struct error){0});
}

static void offer(struct ui_state *ui)
{
    static const char *const labels[] = {[GROUP_NONE] = "No groups",
                                         [GROUP_BY_SEED] = "Repeats: the same but for the seed",
                                         [GROUP_BY_FOLDER] = "Folder",
                                         [GROUP_BY_REGEX] = "What a regex matches…"};
    if (!ui->group_menu) {
        struct group_choices *const c = xmalloc(sizeof *c);
        *c = (struct group_choices){.ui = ui,
                                    .pattern = {.label = "Group by",
                                                .example = "lr[^/]*  (its first group, if it has one)",
                                                .apply = apply_pattern,
                                                .owner = c},
                                    .join = {.label = "Join by",
                                             .example = "^job  (the text that it matches names the run)",
                                             .apply = apply_join,
                                             .owner = c}};
        ui->group_menu = &menu_create(ui, "Group by", false, choose, c)->pane;
    }
    struct menu *const m = (struct menu *)ui->group_menu;
    struct group_choices *const c = m->owner;
    const struct grouping *const now = &ui->runs.grouping;
    struct run_table table = {0};
    run_table_build(&table, ui->runs.listed.at, ui->runs.listed.len, NULL, true);
    run_table_hparams(&table, true, &c->hparams);
    run_table_free(&table);
    m->items.len = 0;
    for (size_t rule = 0; rule < COUNT_OF(labels); rule++)
        VEC_PUSH(&m->items, (struct menu_item){name_of(labels[rule]), now->rule == rule});
    VEC_EACH (i, &c->hparams)
        VEC_PUSH(&m->items, (struct menu_item){c->hparams.at[i], is_grouped_by(ui, c->hparams.at[i])});
    VEC_PUSH(&m->items, (struct menu_item){name_of("Join a requeued job's directories…"), ui->settings.join != NULL});
    menu_open(m, 0);
}

/* Whether the rule puts some runs together without lumping them all. */
static bool try_rule(struct ui_state *ui, enum group_rule rule)
{
    struct run_selection *const runs = &ui->runs;
    struct run_table table = {0};
    grouping_set(&runs->grouping, rule, NULL, &(struct error){0});
    grouping_sync(&runs->grouping, ui->model);
    run_table_build(&table, runs->listed.at, runs->listed.len, &runs->grouping, true);
    const bool useful = table.rows.len < table.runs.len && (rule == GROUP_BY_SEED || table.rows.len > 1);
    run_table_free(&table);
    if (!useful)
        grouping_set(&runs->grouping, GROUP_NONE, NULL, &(struct error){0});
    return useful;
}

void group_runs(struct ui_state *ui, const struct name *hparam)
{
    const struct grouping *const g = &ui->runs.grouping;
    if (hparam && !is_grouped_by(ui, hparam))
        toggle_hparam(ui, hparam);
    else if (g->rule || !(try_rule(ui, GROUP_BY_SEED) || try_rule(ui, GROUP_BY_FOLDER)))
        offer(ui);
    if (!ui->popup)
        announce(ui);
}
