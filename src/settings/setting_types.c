#include "settings/setting_types.h"

#include "base/limits.h"
#include "base/number.h"
#include "data/definition.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

static bool refuse(const struct setting *s, struct bytes value, const char *wanted, struct error *err)
{
    return FAIL(err, "%s takes %s, not '%.*s'", s->name, wanted, (int)value.len, value.data);
}

static void add(name_list *out, const char *text)
{
    VEC_PUSH(out, name_of(text ? text : ""));
}

/* The position of the value among the choices, whatever its case, or -1. */
static int position_in(const char *choices, struct bytes value)
{
    struct bytes rest = bytes_of(choices);
    for (int i = 0; rest.len; i++) {
        const struct bytes choice = bytes_cut(&rest, '|');
        if (choice.len == value.len && strncasecmp((const char *)choice.data, (const char *)value.data, value.len) == 0)
            return i;
    }
    return -1;
}

static const struct name *choice_at(const char *choices, int position)
{
    struct bytes rest = bytes_of(choices);
    for (; position > 0; position--)
        bytes_cut(&rest, '|');
    return name_intern(bytes_cut(&rest, '|'));
}

static void add_names(name_list *out, const struct map *names)
{
    const size_t start = out->len;
    size_t cursor = 0;
    for (const struct name *name; (name = map_next(names, &cursor));)
        VEC_PUSH(out, name);
    if (out->len == start)
        add(out, NULL);
    qsort(out->at + start, out->len - start, sizeof *out->at, name_compare_indirect);
}

static void put_name(struct map *names, struct bytes value, bool present)
{
    const struct name *const name = name_intern(value);
    map_put_const(names, map_key(name), present && value.len ? name : NULL);
}

static bool parse_flag(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const int position = position_in("no|yes|false|true|off|on|0|1", value);
    if (position < 0)
        return refuse(s, value, "yes or no", err);
    *(bool *)field = position % 2;
    return true;
}

static void print_flag(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    add(out, *(const bool *)field ? "yes" : "no");
}

const struct setting_type flag_setting = {parse_flag, print_flag};

_Static_assert(sizeof(enum band) == sizeof(int), "a choice is stored as an int");

static bool parse_choice(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const int position = position_in(s->choices, value);
    if (position < 0)
        return refuse(s, value, s->choices, err);
    *(int *)field = position;
    return true;
}

static void print_choice(const struct setting *s, const void *field, name_list *out)
{
    VEC_PUSH(out, choice_at(s->choices, *(const int *)field));
}

const struct setting_type choice_setting = {parse_choice, print_choice};

/* "auto" comes first, and then the measures in their order. */
static bool parse_axis(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    struct plot_settings *const plot = field;
    const int position = position_in(s->choices, value);
    if (position < 0)
        return refuse(s, value, s->choices, err);
    plot->axis = (enum x_measure)MAX(position - 1, X_STEP);
    plot->steps_chosen = position - 1 == X_STEP;
    return true;
}

static void print_axis(const struct setting *s, const void *field, name_list *out)
{
    const struct plot_settings *const plot = field;
    VEC_PUSH(out, choice_at(s->choices, plot->axis == X_STEP && !plot->steps_chosen ? 0 : (int)plot->axis + 1));
}

const struct setting_type axis_setting = {parse_axis, print_axis};

static bool parse_word(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const int position = position_in(s->choices, value);
    if (position < 0 && value.len)
        return refuse(s, value, s->choices, err);
    *(const char **)field = value.len ? choice_at(s->choices, position)->text : NULL;
    return true;
}

static void print_word(const struct setting *s, const void *field, name_list *out)
{
    const char *const word = *(const char *const *)field;
    const int position = word ? position_in(s->choices, bytes_of(word)) : -1;
    add(out, position < 0 ? word : choice_at(s->choices, position)->text);
}

const struct setting_type word_setting = {parse_word, print_word};

static bool parse_count(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    int64_t count = 0;
    if (!value.len || number_parse_whole(value, 1, s->most, &count)) {
        *(int64_t *)field = count;
        return true;
    }
    char wanted[64] = "a whole number from 1 up";
    if (s->most < INT64_MAX)
        snprintf(wanted, sizeof wanted, "a whole number from 1 to %" PRId64, s->most);
    return refuse(s, value, wanted, err);
}

static void print_count(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    struct buffer text = {0};
    if (*(const int64_t *)field)
        buffer_printf(&text, "%" PRId64, *(const int64_t *)field);
    VEC_PUSH(out, name_of_buffer(&text));
}

const struct setting_type count_setting = {parse_count, print_count};

static bool parse_text(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const struct name *const text = name_intern(value);
    if (strlen(text->text) < value.len)
        return FAIL(err, "%s cannot hold a zero byte", s->name);
    *(const char **)field = value.len ? text->text : NULL;
    return true;
}

static void print_text(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    add(out, *(const char *const *)field);
}

const struct setting_type text_setting = {parse_text, print_text};

static bool parse_name(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    (void)s;
    (void)err;
    *(const struct name **)field = value.len ? name_intern(value) : NULL;
    return true;
}

static void print_name(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct name *const name = *(const struct name *const *)field;
    VEC_PUSH(out, name ? name : name_of(""));
}

const struct setting_type name_setting = {parse_name, print_name};

static bool parse_set(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    (void)s;
    (void)err;
    put_name(field, value, true);
    return true;
}

static void print_set(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    add_names(out, field);
}

const struct setting_type set_setting = {parse_set, print_set};

static bool parse_smoothing(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const char *const text = name_intern(value)->text;
    char *end;
    const double weight = strtod(text, &end);
    const bool automatic = position_in("auto", value) == 0;
    if (!automatic && !(value.len && end == text + value.len && weight >= 0 && weight <= MOST_SMOOTHING))
        return refuse(s, value, "auto, or a number from 0 to 0.999", err);
    *(double *)field = automatic ? AUTO_SMOOTHING : fabs(weight);
    return true;
}

static void print_smoothing(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    char text[NUMBER_TEXT_MAX] = "auto";
    if (*(const double *)field >= 0)
        number_format(number_f64(*(const double *)field), text);
    add(out, text);
}

const struct setting_type smoothing_setting = {parse_smoothing, print_smoothing};

static const char *const kind_prefixes[KIND_COUNT] = {
    [KIND_SCALAR] = "scalar:", [KIND_HISTOGRAM] = "histogram:", [KIND_TEXT] = "text:",
    [KIND_IMAGE] = "image:",   [KIND_PR_CURVE] = "pr:",         [KIND_OTHER] = "other:"};

/* Takes the prefix off, if there is one. */
static enum series_kind take_kind(struct bytes *tag)
{
    for (enum series_kind kind = KIND_SCALAR; kind < KIND_COUNT; kind++) {
        if (kind_prefixes[kind] && bytes_starts(*tag, kind_prefixes[kind])) {
            *tag = bytes_from(*tag, strlen(kind_prefixes[kind]));
            return kind;
        }
    }
    return KIND_SCALAR;
}

static bool parse_tags(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    const enum series_kind kind = take_kind(&value);
    return parse_name(s, (const struct name **)field + kind, value, err);
}

static void print_tags(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct name *const *const tags = field;
    const size_t start = out->len;
    for (enum series_kind kind = KIND_SCALAR; kind < KIND_COUNT; kind++) {
        if (!tags[kind] || !tags[kind]->len || !kind_prefixes[kind])
            continue;
        struct buffer text = {0};
        struct bytes bare = name_bytes(tags[kind]);
        take_kind(&bare);
        buffer_repeat(&text, kind_prefixes[kind], kind != KIND_SCALAR || bare.len < tags[kind]->len);
        buffer_add(&text, name_bytes(tags[kind]));
        VEC_PUSH(out, name_of_buffer(&text));
    }
    if (out->len == start)
        add(out, NULL);
}

const struct setting_type tags_setting = {parse_tags, print_tags};

static bool parse_hide(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    (void)s;
    (void)err;
    struct run_settings *const runs = field;
    put_name(&runs->exceptions, value, !runs->hidden_by_default);
    return true;
}

static void print_hide(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct run_settings *const runs = field;
    add_names(out, runs->hidden_by_default ? &(struct map){0} : &runs->exceptions);
}

const struct setting_type hide_setting = {parse_hide, print_hide};

static bool parse_only(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    (void)s;
    (void)err;
    struct run_settings *const runs = field;
    if (!runs->hidden_by_default)
        map_free(&runs->exceptions);
    runs->hidden_by_default = true;
    put_name(&runs->exceptions, value, true);
    return true;
}

static void print_only(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct run_settings *const runs = field;
    if (runs->hidden_by_default)
        add_names(out, &runs->exceptions);
}

const struct setting_type only_setting = {parse_only, print_only};

static bool parse_sort(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    return parse_text(s, &((struct table_settings *)field)->sort_key, value, err);
}

static void print_sort(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct table_settings *const table = field;
    struct buffer key = {0};
    if (table->sort_key) {
        buffer_puts(&key, table->sort_key);
    } else if (table->sort.kind != FIELD_RUN || table->reversed) {
        buffer_repeat(&key, "-", table->reversed);
        run_field_key(&key, table->sort);
    }
    VEC_PUSH(out, name_of_buffer(&key));
}

const struct setting_type sort_setting = {parse_sort, print_sort};

static bool parse_metrics(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    struct table_settings *const table = field;
    const struct name *const tag = name_intern(value);
    bool listed = false;
    VEC_EACH (i, &table->metrics)
        listed = listed || table->metrics.at[i] == tag;
    if (!listed && table->metrics.len == LIMIT_VIEW_METRICS)
        return FAIL(err, "%s is given more than %d times", s->name, LIMIT_VIEW_METRICS);
    if (!listed && value.len)
        VEC_PUSH(&table->metrics, tag);
    table->metrics_chosen = true;
    return true;
}

static void print_metrics(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct table_settings *const table = field;
    for (size_t i = 0; table->metrics_chosen && i < table->metrics.len; i++)
        VEC_PUSH(out, table->metrics.at[i]);
    if (table->metrics_chosen && !table->metrics.len)
        add(out, NULL);
}

const struct setting_type metrics_setting = {parse_metrics, print_metrics};

static bool parse_group(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    struct view_settings *const view = field;
    struct grouping trial = {0};
    if (value.len && !grouping_parse(&trial, name_intern(value)->text, err)) {
        error_prefix(err, "%s: ", s->name);
        return false;
    }
    view->group_rule = trial.rule;
    view->group_argument = trial.argument;
    grouping_free(&trial);
    return true;
}

static void print_group(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    static const char *const words[] = {[GROUP_NONE] = "",
                                        [GROUP_BY_SEED] = "seed",
                                        [GROUP_BY_FOLDER] = "folder",
                                        [GROUP_BY_REGEX] = "regex:",
                                        [GROUP_BY_HPARAM] = "hparam:"};
    const struct view_settings *const view = field;
    struct buffer text = {0};
    buffer_puts(&text, words[view->group_rule]);
    if (view->group_rule >= GROUP_BY_REGEX)
        buffer_add(&text, name_bytes(view->group_argument));
    VEC_PUSH(out, name_of_buffer(&text));
}

const struct setting_type group_setting = {parse_group, print_group};

static bool parse_definition(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    struct map *const all = field;
    struct definition d;
    if (!value.len)
        return true;
    if (!definition_parse(&d, value, err)) {
        error_prefix(err, "%s %s: ", s->name, d.name->text);
        return false;
    }
    const bool removes = !d.nodes.len;
    definition_free(&d);
    if (!removes && all->len == LIMIT_DEFINITIONS && !map_get(all, map_key(d.name)))
        return FAIL(err, "%s is given more than %d times", s->name, LIMIT_DEFINITIONS);
    map_put_const(all, map_key(d.name), removes ? NULL : d.text);
    return true;
}

const struct setting_type definitions_setting = {parse_definition, print_set};

/* An end that is left empty is NaN. */
static bool parse_end(struct bytes text, double *out)
{
    const struct name *const name = name_intern(bytes_trim(text));
    char *end;
    const double value = strtod(name->text, &end);
    *out = name->len ? value : (double)NAN;
    return end == name->text + name->len && isfinite(value);
}

static bool parse_range(const struct setting *s, void *field, struct bytes value, struct error *err)
{
    struct fixed_range range = {value.len && position_in("auto", value) < 0};
    struct bytes high = value;
    const struct bytes low = bytes_cut(&high, bytes_has(value, ":") ? ':' : ',');
    if (range.is_set && (low.len == value.len || !parse_end(low, &range.lo) || !parse_end(high, &range.hi) ||
                         range.lo >= range.hi || (isnan(range.lo) && isnan(range.hi))))
        return refuse(s, value, "LOW:HIGH, as in 0:2.5, 0: or :2.5", err);
    *(struct fixed_range *)field = range;
    return true;
}

static void print_range(const struct setting *s, const void *field, name_list *out)
{
    (void)s;
    const struct fixed_range *const r = field;
    VEC_PUSH(out, r->is_set ? name_format("%s:%s", isnan(r->lo) ? "" : human_exact(number_f64(r->lo)).text,
                                          isnan(r->hi) ? "" : human_exact(number_f64(r->hi)).text)
                            : name_of("auto"));
}

const struct setting_type range_setting = {parse_range, print_range};
