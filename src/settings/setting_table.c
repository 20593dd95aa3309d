#include "settings/setting_table.h"

#include "base/limits.h"
#include "graph/node_query.h"
#include "model/log_facts.h"
#include "query/runs/run_filter.h"
#include "settings/setting_types.h"

static bool is_regex(struct bytes value, struct error *err)
{
    struct regex *const regex = regex_compile(value, err);
    const bool valid = regex != NULL;
    regex_free(regex);
    return valid;
}

static bool is_line_pattern(struct bytes value, struct error *err)
{
    struct regex *const regex = regex_compile(value, err);
    bool has_step = false;
    bool has_value = false;
    if (!regex)
        return false;
    for (size_t i = 1; i <= LIMIT_PATTERN_GROUPS; i++) {
        const struct bytes name = regex_group_name(regex, i);
        has_step = has_step || bytes_is(name, "step");
        has_value = has_value || (name.len && !bytes_is(name, "step"));
    }
    regex_free(regex);
    return (has_step && has_value) ||
           FAIL(err, "pattern needs a group named step and one for each value, as in '(?<step>\\d+) (?<loss>\\S+)'");
}

static bool is_alias(struct bytes value, struct error *err)
{
    struct bytes regex = value;
    if (bytes_trim(bytes_cut(&regex, '=')).len && bytes_trim(regex).len)
        return is_regex(bytes_trim(regex), err);
    return FAIL(err, "it takes NAME=REGEX, as in 'val/loss=^dev_nll$', not '%.*s'", (int)value.len, value.data);
}

static bool is_run_filter(struct bytes value, struct error *err)
{
    struct run_filter *const filter = run_filter_parse(value, err);
    const bool valid = filter != NULL;
    run_filter_free(filter);
    return valid;
}

static bool is_node_query(struct bytes value, struct error *err)
{
    struct node_query *const query = node_query_parse(value, err);
    const bool valid = query != NULL;
    node_query_free(query);
    return valid;
}

static bool are_loggers(struct bytes value, struct error *err)
{
    return sources_other_than(name_intern(value)->text, &(uint32_t){0}, err);
}

#define AT(field) offsetof(struct view_settings, field)
enum {
    SCREEN = SETTING_SCREEN_ONLY,
    START = SETTING_AT_START,
    RUNS = SETTING_NAMES_RUNS,
    PLOT = SETTING_IN_PLOT,
    LIST = SETTING_IN_LIST,
    MOST_JOBS = 256,
};

/* Saved views hold these names and values, so their meanings must never change. */
// clang-format off
static const struct setting table[] = {
    {"tab",         &word_setting,      AT(tab),                SCREEN,
     .choices = "scalars|runs|graph|histograms|text|images|pr|other|variables|records"},
    {"from",        &text_setting,      AT(start.loggers),      START | PLOT | LIST, .check = are_loggers},
    {"pattern",     &text_setting,      AT(start.pattern),      START | PLOT | LIST, .check = is_line_pattern},
    {"join",        &name_setting,      AT(join),               PLOT | LIST, "hide only", .check = is_regex},
    {"split",       &flag_setting,      AT(split),              PLOT | LIST},
    {"alias",       &set_setting,       AT(start.aliases),      START | PLOT | LIST, .check = is_alias},
    {"define",      &definitions_setting, AT(definitions),      PLOT | LIST | SETTING_ADDS},
    {"run",         &text_setting,      AT(run_regex),          0, "where hide only", .check = is_regex},
    {"where",       &text_setting,      AT(run_filter),         0, "run hide only", .check = is_run_filter},
    {"tag",         &text_setting,      AT(tag_filter),         0, .check = is_regex},
    {"search",      &text_setting,      AT(node_search),        0, .check = is_node_query},
    {"select",      &name_setting,      AT(runs.wanted),        SCREEN | RUNS},
    {"select-tag",  &tags_setting,      AT(tags),               SCREEN},
    {"hide",        &hide_setting,      AT(runs),               SCREEN | RUNS},
    {"only",        &only_setting,      AT(runs),               SCREEN | RUNS, "hide"},
    {"pin",         &set_setting,       AT(pinned),             SCREEN},
    {"flip",        &set_setting,       AT(flipped),            SCREEN},
    {"metric",      &metrics_setting,   AT(table),              SCREEN},
    {"all-hparams", &flag_setting,      AT(table.all_hparams),  SCREEN},
    {"show-effects", &flag_setting,     AT(table.effects),      SCREEN},
    {"sort",        &sort_setting,      AT(table),              0},
    {"baseline",    &name_setting,      AT(runs.baseline),      RUNS | PLOT | LIST},
    {"steps",       &count_setting,     AT(runs.planned_steps), PLOT | LIST, .most = INT64_MAX},
    {"group",       &group_setting,     0,                      PLOT | LIST},
    {"band",        &choice_setting,    AT(plot.band),          PLOT, .choices = "std|range|none"},
    {"pair",        &flag_setting,      AT(plot.paired),        PLOT},
    {"merge",       &flag_setting,      AT(merged),             0, "grid heat-map"},
    {"grid",        &flag_setting,      AT(grid),               SCREEN},
    {"heat-map",    &flag_setting,      AT(heat_map),           SCREEN},
    {"unfold",      &set_setting,       AT(unfolded),           SCREEN},
    {"tags-by-name", &flag_setting,     AT(tags_by_name),       SCREEN},
    {"smoothing",   &smoothing_setting, AT(plot.smoothing),     PLOT},
    {"x-axis",      &axis_setting,      AT(plot),               PLOT, "x-tag", "auto|step|relative|clock"},
    {"x-tag",       &name_setting,      AT(plot.x_tag),         PLOT},
    {"log-x",       &flag_setting,      AT(plot.log_x),         PLOT},
    {"log-y",       &flag_setting,      AT(plot.log_y),         PLOT},
    {"clip",        &choice_setting,    AT(plot.clipping),      PLOT, .choices = "diverged|outliers|none"},
    {"y-range",     &range_setting,     AT(plot.y_range),       PLOT},
    {"ascii",       &flag_setting,      AT(start.ascii),        START | PLOT},
    {"pixels",      &choice_setting,    AT(start.pixels),       START, .choices = "auto|kitty|sixel|off"},
    {"poll",        &flag_setting,      AT(start.poll),         START},
    {"no-processes", &flag_setting,     AT(start.no_processes), START},
    {"jobs",        &count_setting,     AT(start.jobs),         START, .most = MOST_JOBS},
};
// clang-format on

const struct setting *setting_at(size_t index)
{
    return index < COUNT_OF(table) ? &table[index] : NULL;
}

const struct setting *setting_find(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (bytes_is(name, table[i].name))
            return &table[i];
    return NULL;
}

bool setting_is_flag(const struct setting *s)
{
    return s->type == &flag_setting;
}

bool setting_parse(const struct setting *s, struct view_settings *view, struct bytes value, struct error *err)
{
    if (value.len && s->check && !s->check(value, err)) {
        error_prefix(err, "%s: ", s->name);
        return false;
    }
    return s->type->parse(s, (char *)view + s->offset, value, err);
}

void setting_print(const struct setting *s, const struct view_settings *view, name_list *out)
{
    s->type->print(s, (const char *)view + s->offset, out);
}

void view_settings_free(struct view_settings *view)
{
    map_free(&view->runs.exceptions);
    map_free(&view->start.aliases);
    map_free(&view->definitions);
    map_free(&view->pinned);
    map_free(&view->flipped);
    map_free(&view->unfolded);
    VEC_FREE(&view->table.metrics);
}
