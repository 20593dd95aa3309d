#include "cli/options.h"

#include "base/human.h"
#include "base/number.h"
#include "cli/option_table.h"

#include <getopt.h>
#include <math.h>

#define AS_ID(id, ...) OPTION_##id,
enum option_id { OPTIONS(AS_ID) OPTION_COUNT };
#define AS_INFO(id, ...) {__VA_ARGS__},
static const struct option_info table[OPTION_COUNT] = {OPTIONS(AS_INFO)};
#define AS_MODE_OF_OPTION(id, ...) [OPTION_##id] = MODE_##id,
#define AS_OPTIONS_TAKEN(id, function, options) [MODE_##id] = (options),

enum { FIRST_LONG_CODE = 256, LARGEST_PLOT = 2000 };

static bool wrong_argument(enum option_id id, const char *text, const char *wanted, struct error *err)
{
    return FAIL(err, "--%s takes %s, not '%s'", table[id].name, wanted, text);
}

/* The position of the text among the option's choices, or -1. */
static int choice_of(enum option_id id, const char *text, struct error *err)
{
    struct bytes choices = bytes_of(table[id].argument);
    for (int i = 0; choices.len; i++)
        if (bytes_is(bytes_cut(&choices, '|'), text))
            return i;
    wrong_argument(id, text, table[id].argument, err);
    return -1;
}

static bool parse_whole(enum option_id id, const char *text, int64_t lo, int64_t hi, int64_t *out, struct error *err)
{
    if (number_parse_whole(bytes_of(text), lo, hi, out))
        return true;
    char wanted[80];
    if (lo == INT64_MIN)
        snprintf(wanted, sizeof wanted, "a whole number");
    else if (hi == INT64_MAX)
        snprintf(wanted, sizeof wanted, "a whole number from %lld up", (long long)lo);
    else
        snprintf(wanted, sizeof wanted, "a whole number from %lld to %lld", (long long)lo, (long long)hi);
    return wrong_argument(id, text, wanted, err);
}

static bool parse_int(enum option_id id, const char *text, int lo, int hi, int *out, struct error *err)
{
    int64_t value;
    const bool valid = parse_whole(id, text, lo, hi, &value, err);
    *out = valid ? (int)value : 0;
    return valid;
}

static bool parse_fraction(const char *text, double *out)
{
    char *end;
    *out = strtod(text, &end);
    return end > text && !*end && *out >= 0 && isfinite(*out);
}

static bool parse_regex(enum option_id id, const char *text, struct pattern *out, struct error *err)
{
    regex_free(out->regex);
    *out = (struct pattern){text, regex_compile(bytes_of(text), err)};
    if (!out->regex)
        error_prefix(err, "--%s: ", table[id].name);
    return out->regex != NULL;
}

static bool set_mode(enum option_id id, enum mode mode, struct request *r, struct error *err)
{
    if (r->mode != MODE_NONE && r->mode != mode)
        return FAIL(err, "--%s and --%s cannot be used together", r->mode_name, table[id].name);
    r->mode = mode;
    r->mode_name = table[id].name;
    return true;
}

static bool apply_with_argument(enum option_id id, const char *text, struct options *o, struct error *err)
{
    struct request *const r = &o->request;
    int choice = 0;
    switch (id) {
    case OPTION_FORMAT:
        choice = choice_of(id, text, err);
        r->row_style.markdown = strcmp(text, "markdown") == 0;
        r->as_figure = strcmp(text, "svg") == 0;
        r->format = r->row_style.markdown || r->as_figure ? FORMAT_TABLE : (enum row_format)(FORMAT_TABLE + choice);
        break;
    case OPTION_COLUMNS:
        r->row_style.columns = text;
        return *text || wrong_argument(id, text, "fields with commas between them", err);
    case OPTION_VIEW:
        o->view_name = text;
        return *text || wrong_argument(id, text, "a name", err);
    case OPTION_MODEL:
        r->model_path = text;
        break;
    case OPTION_STALE:
        r->stale_after = human_parse_duration(text);
        return r->stale_after > 0 || wrong_argument(id, text, "a duration such as 90s, 10m or 1h30m", err);
    case OPTION_PID:
        return parse_int(id, text, 1, INT32_MAX, &r->pid, err);
    case OPTION_FAIL_ON:
        VEC_PUSH(&r->rules, (struct failure_rule){text, run_filter_parse(bytes_of(text), err)});
        if (!VEC_LAST(&r->rules).filter)
            error_prefix(err, "--fail-on: ");
        return VEC_LAST(&r->rules).filter &&
               (bytes_trim(bytes_of(text)).len || wrong_argument(id, text, "a filter", err));
    case OPTION_GRAPH:
        return parse_regex(id, text, &r->graph, err);
    case OPTION_VALUE:
        r->value_name = text;
        break;
    case OPTION_FEED:
        VEC_PUSH(&r->feeds, text);
        return strchr(text, '=') || FAIL(err, "--feed takes INPUT=VALUE, as in %s=random", text);
    case OPTION_SHAPE:
        VEC_PUSH(&r->shapes, text);
        return strchr(text, '=') || wrong_argument(id, text, "INPUT=SIZES, as in input_ids=1,128", err);
    case OPTION_TOLERANCE:
        r->has_tolerance = true;
        return parse_fraction(text, &r->tolerance) ||
               wrong_argument(id, text, "a number from 0 up, such as 0.01 or 1e-5", err);
    case OPTION_SAVE:
        r->save_to = text;
        return bytes_ends(bytes_of(text), ".npy") || FAIL(err, "--save takes a name that ends in .npy");
    case OPTION_EXTRACT:
        r->extract_to = text;
        break;
    case OPTION_AROUND:
        return parse_whole(id, text, INT64_MIN, INT64_MAX, &r->around_step, err);
    case OPTION_LIMIT:
        return parse_whole(id, text, 1, INT64_MAX, &r->limit, err);
    case OPTION_WIDTH:
        return parse_int(id, text, 20, LARGEST_PLOT, &r->width, err);
    case OPTION_HEIGHT:
        return parse_int(id, text, 5, LARGEST_PLOT, &r->height, err);
    default:
        break;
    }
    return choice >= 0;
}

/* Compiles --where, --search, --run and --tag, which the printing modes need in parsed form. */
static bool compile(enum option_id id, const char *text, struct request *r, struct error *err)
{
    if (id == OPTION_WHERE) {
        run_filter_free(r->where);
        r->where = run_filter_parse(bytes_of(text), err);
    } else if (id == OPTION_SEARCH) {
        node_query_free(r->search);
        r->search = node_query_parse(bytes_of(text), err);
    }
    return (id != OPTION_RUN && id != OPTION_TAG) || parse_regex(id, text, id == OPTION_RUN ? &r->run : &r->tag, err);
}

static const struct setting *setting_of(enum option_id id)
{
    return setting_find(bytes_of(table[id].name));
}

static bool apply_setting(enum option_id id, const char *text, struct options *o, struct error *err)
{
    if (!setting_parse(setting_of(id), &o->request.view, bytes_of(text), err)) {
        error_prefix(err, "--");
        return false;
    }
    assignments_add(&o->given, table[id].name, text);
    return compile(id, text, &o->request, err);
}

static bool apply(enum option_id id, const char *text, struct options *o, struct error *err)
{
    struct request *const r = &o->request;
    static const enum mode modes[OPTION_COUNT] = {MODES(AS_MODE_OF_OPTION)};
    bool *const flags[OPTION_COUNT] = {
        [OPTION_ALL] = &r->all,
        [OPTION_FOLLOW] = &r->follow,
        [OPTION_DEMO] = &o->demo,
        [OPTION_FRESH] = &o->fresh,
        [OPTION_NEW] = &r->only_new,
        [OPTION_WEIGHTS] = &r->weights,
        [OPTION_SHOW_SECRETS] = &o->show_secrets,
        [OPTION_RUNNING] = &o->running,
        [OPTION_SERVE] = &o->serve,
    };
    static const enum about abouts[OPTION_COUNT] = {[OPTION_HELP] = ABOUT_OPTIONS,
                                                    [OPTION_MAN] = ABOUT_MANUAL,
                                                    [OPTION_LICENSES] = ABOUT_LICENCES,
                                                    [OPTION_VERSION] = ABOUT_VERSION};
    o->about = MAX(o->about, abouts[id]);
    if (setting_of(id))
        return apply_setting(id, text ? text : "yes", o, err);
    if (flags[id])
        *flags[id] = true;
    if (modes[id] != MODE_NONE && !set_mode(id, modes[id], r, err))
        return false;
    return !table[id].argument || apply_with_argument(id, text, o, err);
}

static bool check_combination(const struct options *o, struct error *err)
{
    const struct request *const r = &o->request;
    static const unsigned takes[] = {[MODE_NONE] = TAKES_SORT | TAKES_WHERE | TAKES_GROUP | TAKES_SEARCH | TAKES_MERGE,
                                     MODES(AS_OPTIONS_TAKEN)};
    const struct {
        bool given;
        enum mode_option option;
        const char *complaint;
    } rules[] = {
        {r->all, TAKES_ALL, "--all goes with --export, --list, --check, --variables or --diff"},
        {r->has_tolerance, TAKES_TOLERANCE, "--tolerance goes with --diff"},
        {r->shapes.len > 0, TAKES_SHAPE, "--shape goes with --layers"},
        {r->only_new, TAKES_CHECKS, "--new goes with --check"},
        {r->weights, TAKES_CHECKS, "--weights goes with --check"},
        {r->pid != 0, TAKES_CHECKS, "--pid goes with --check"},
        {r->rules.len > 0, TAKES_CHECKS, "--fail-on goes with --check"},
        {o->running, TAKES_WHERE, "--running finds runs, not graphs or files"},
        {r->model_path != NULL, TAKES_CHECKS, "--model goes with --check; for the screen, give the model as a PATH"},
        {r->feeds.len > 0, TAKES_FEED, "--feed goes with --value; on the screen, press F in the Graph view"},
        {r->save_to != NULL, TAKES_FEED, "--save goes with --value"},
        {r->follow, TAKES_FOLLOW, "--follow goes with --export or --check"},
        {r->search != NULL, TAKES_SEARCH, "--search goes with --nodes"},
        {r->limit > 0, TAKES_LIMIT, "--limit goes with --list, --plot, --around or --decode"},
        {r->view.table.sort_key != NULL, TAKES_SORT, "--sort goes with --list, --plot or --effects"},
        {r->stale_after > 0, TAKES_CHECKS, "--stale goes with --check"},
        {r->view.merged, TAKES_MERGE, "--merge goes with --plot"},
        {r->view.group_rule != GROUP_NONE, TAKES_GROUP, "--group goes with --list, --scalars or --plot"},
        {r->where != NULL, TAKES_WHERE, "--where chooses among runs, not among graphs or files"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].given && !(takes[r->mode] & rules[i].option))
            return FAIL(err, "%s", rules[i].complaint);
    if (r->row_style.columns && r->mode == MODE_PLOT)
        return FAIL(err, "--columns goes with a mode that prints rows");
    if (r->as_figure && r->mode != MODE_PLOT)
        return FAIL(err, "--format svg goes with --plot; on the screen, W saves a chart");
    if (r->model_path && r->follow)
        return FAIL(err, "--model checks the records that are there, and does not wait for more");
    if (r->mode == MODE_DIFF && o->paths.len != 2)
        return FAIL(err, "--diff takes two PATHs");
    if ((o->demo || o->running) && o->view_name)
        return FAIL(err, "--%s saves no view", o->demo ? "demo" : "running");
    if (o->view_name && r->mode != MODE_NONE)
        return FAIL(err, "--view is for the screen; --%s reads no saved view", r->mode_name);
    for (size_t i = 0; r->mode != MODE_NONE && i < o->given.len; i++)
        if (setting_find(name_bytes(o->given.at[i].key))->uses & SETTING_SCREEN_ONLY)
            return FAIL(err, "--%s is for the screen, not for --%s", o->given.at[i].key->text, r->mode_name);
    if (o->demo && o->paths.len)
        return FAIL(err, "--demo takes no PATH");
    if (o->running && (o->demo || r->view.start.no_processes))
        return FAIL(err, "--running and --%s cannot be used together", o->demo ? "demo" : "no-processes");
    return true;
}

static enum option_id id_of(int code)
{
    size_t id = 0;
    while (id < OPTION_COUNT && code != table[id].letter && code != FIRST_LONG_CODE + (int)id)
        id++;
    return (enum option_id)id;
}

/* Reports a long option that is unknown, or an ambiguous abbreviation. */
static bool refuse_name(const char *word, struct error *err)
{
    const size_t len = strcspn(word, "=");
    struct buffer candidates = {0};
    for (size_t id = 0; len > strlen("--") && id < OPTION_COUNT; id++)
        if (strncmp(table[id].name, word + strlen("--"), len - strlen("--")) == 0)
            buffer_printf(&candidates, "%s--%s", candidates.len ? ", " : "", table[id].name);
    if (candidates.len)
        error_set(err, "%.*s could be any of %s", (int)len, word, candidates.at);
    else
        error_set(err, "unknown option %s", word);
    buffer_free(&candidates);
    return false;
}

static bool refuse(int code, const char *word, struct error *err)
{
    const enum option_id id = optopt ? id_of(optopt) : OPTION_COUNT;
    if (id != OPTION_COUNT)
        return code == ':' ? FAIL(err, "--%s needs %s", table[id].name, table[id].argument)
                           : FAIL(err, "--%s takes no argument", table[id].name);
    return optopt ? FAIL(err, "unknown option -%c", optopt) : refuse_name(word, err);
}

bool options_parse(int argc, char **argv, struct options *out, struct error *err)
{
    struct option longs[OPTION_COUNT + 1] = {0};
    char letters[2 * OPTION_COUNT + 2] = ":";
    for (size_t id = 0, len = 1; id < OPTION_COUNT; id++) {
        /* A setting that the configuration or a saved view turns on is turned off as in --log-y=no. */
        const int takes = table[id].argument               ? required_argument
                          : setting_of((enum option_id)id) ? optional_argument
                                                           : no_argument;
        longs[id] = (struct option){table[id].name, takes, NULL, FIRST_LONG_CODE + (int)id};
        if (table[id].letter)
            letters[len++] = table[id].letter;
        if (table[id].letter && table[id].argument)
            letters[len++] = ':';
    }
    *out = (struct options){.request = {.view = view_settings_default()}};
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (id_of(code) == OPTION_COUNT)
            return refuse(code, argv[optind - 1], err);
        if (!apply(id_of(code), optarg, out, err))
            return false;
    }
    for (int i = 1; i < optind; i++)
        VEC_PUSH(&out->request.options, argv[i]);
    for (int i = optind; i < argc; i++)
        VEC_PUSH(&out->paths, argv[i]);
    out->request.follow = out->request.follow || out->request.only_new || out->request.pid;
    const bool valid = out->about != ABOUT_NOTHING || check_combination(out, err);
    if (!assignments_have(&out->given, "tab") && (out->request.search || out->request.view.table.sort_key))
        assignments_add(&out->given, "tab", out->request.search ? "graph" : "runs");
    return valid;
}

/* The last group of options is listed by name only, since users mostly paste them from what the $ key shows. */
static void print_names_from(FILE *out, size_t first)
{
    enum { WIDTH = 79 };
    fprintf(out, "\n%s (press $ in tftop to have them written for you):\n     ", table[first].heading);
    for (size_t id = first, column = 5; id < OPTION_COUNT; id++) {
        if (column + strlen(table[id].name) + strlen(" --") > WIDTH)
            column = (size_t)fprintf(out, "\n     ") - 1;
        column += (size_t)fprintf(out, " --%s", table[id].name);
    }
    fputc('\n', out);
}

void options_print_help(FILE *out)
{
    enum { HELP_COLUMN = 26 };
    fputs("Usage: tftop [OPTION...] [PATH...]\n"
          "Watch training runs, compare them and inspect models, in the terminal.\n"
          "PATH is a directory (default .), a log, a model, a checkpoint, a record file,\n"
          "HOST:PATH over ssh, or - for a log in a pipe. Press ? for the keys.\n",
          out);
    for (size_t id = 0; id < OPTION_TAB; id++) {
        const struct option_info *const o = &table[id];
        if (o->heading)
            fprintf(out, "\n%s:\n", o->heading);
        int width = o->letter ? fprintf(out, "  -%c, ", o->letter) : fprintf(out, "      ");
        width += fprintf(out, "--%s%s%s", o->name, o->argument ? " " : "", o->argument ? o->argument : "");
        if (width > HELP_COLUMN - 2)
            fprintf(out, "\n%*s%s\n", HELP_COLUMN, "", o->help);
        else
            fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", o->help);
    }
    print_names_from(out, OPTION_TAB);
    fputs("\nExit status: 0 done; 1 nothing matched, no value, a problem or a difference;\n"
          "2 wrong usage or nothing readable. tftop --man shows the full manual.\n",
          out);
}
