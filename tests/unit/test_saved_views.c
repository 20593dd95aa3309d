#include "base/limits.h"
#include "cli/option_table.h"
#include "io/file.h"
#include "settings/view_store.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

static struct settings_file parsed(const char *text, enum settings_file_kind kind)
{
    struct settings_file file;
    settings_file_parse(&file, bytes_of(text), kind);
    return file;
}

static void print_view(struct buffer *out, const struct view_settings *view, const char *name, const name_list *paths)
{
    const struct view_settings built_in = view_settings_default();
    assignment_list changed = {0};
    for (size_t i = 0; setting_at(i); i++)
        assignments_add_changed(&changed, setting_at(i), view, &built_in, &built_in);
    saved_view_print(out, name, paths, &changed);
    VEC_FREE(&changed);
}

static bool has(const struct map *set, struct bytes name)
{
    return map_get(set, map_key(name_intern(name))) != NULL;
}

/* Users have files like this one. Neither it nor what is asserted of it may ever change. */
TEST(a_view_of_format_1_opens_whole)
{
    static const char odd[] = " odd\n\377\0 \"name\" \\ #1";
    struct buffer text = {0};
    file_read(project_file("tests/data/views/format-1.view"), &text);
    struct settings_file file = parsed(text.at, FILE_SAVED_VIEW);
    struct view_settings v = assignments_to_settings(&file.known);
    assert_int_equal(file.faults + file.unknown.len, 0);
    assert_string_equal(v.tab, "runs");
    assert_string_equal(v.join->text, "^(.*)/rank\\d+$");
    assert_string_equal(v.run_filter, "lr<0.01 state=live");
    assert_string_equal(v.tag_filter, "loss|acc");
    assert_string_equal(v.node_search, "dense op=MatMul");
    assert_string_equal(v.runs.wanted->text, "lr0.001/seed1");
    assert_string_equal(v.tags[KIND_SCALAR]->text, "val/loss");
    assert_string_equal(v.tags[KIND_HISTOGRAM]->text, "dense/kernel");
    assert_string_equal(v.tags[KIND_TEXT]->text, "notes");
    assert_true(v.runs.hidden_by_default && v.runs.exceptions.len == 3);
    assert_true(has(&v.runs.exceptions, bytes_at(odd, sizeof odd - 1)) && has(&v.runs.exceptions, bytes_of("損失")));
    assert_true(v.pinned.len == 2 && has(&v.pinned, bytes_of("train/loss")) && has(&v.flipped, bytes_of("reward")));
    assert_true(v.table.metrics_chosen && v.table.metrics.len == 2 && name_is(v.table.metrics.at[1], "accuracy"));
    assert_string_equal(v.table.sort_key, "-best:val/loss");
    assert_true(name_is(v.runs.baseline, "lr0.01/seed0") && v.runs.planned_steps == 20000);
    assert_true(v.group_rule == GROUP_BY_HPARAM && name_is(v.group_argument, "lr") && v.plot.band == BAND_RANGE);
    assert_true(v.split && v.table.all_hparams && v.table.effects && v.plot.paired && v.merged && v.grid);
    assert_true(v.heat_map && v.tags_by_name && has(&v.unfolded, bytes_of("grad_norm/layer*")));
    assert_true(v.plot.smoothing == 0.95 && v.plot.axis == X_RELATIVE && name_is(v.plot.x_tag, "tokens"));
    assert_true(v.plot.log_x && v.plot.log_y && v.plot.clipping == CLIP_OUTLIERS);

    struct buffer again = {0};
    const struct name *path = name_of("/data/sweep");
    print_view(&again, &v, "every setting", &(name_list){&path, 1});
    assert_string_equal(again.at, text.at);
    buffer_free(&again);
    buffer_free(&text);
    view_settings_free(&v);
    settings_file_free(&file);
}

/* Likewise: a later release must look for a view where this one saved it. */
TEST(the_name_of_a_saved_view_never_changes)
{
    const char *const paths[] = {"/nonexistent/z/", "/nonexistent/./my sweep"};
    struct view_store usual = {.paths = paths, .path_count = 1};
    struct view_store named = {.name = "a/b", .paths = paths, .path_count = 2};
    view_store_open(&usual);
    view_store_open(&named);
    assert_string_equal(usual.file_name, "z-a4aae65f5f86abba.view");
    assert_string_equal(named.file_name, "my_sweep@a_b-54d5ecc9e18a8811.view");
    view_store_close(&usual);
    view_store_close(&named);
}

TEST(every_setting_is_an_option_with_the_same_choices)
{
#define AS_ROW(id, name, letter, argument, ...) {name, argument},
    static const struct {
        const char *name, *argument;
    } options[] = {OPTIONS(AS_ROW)};
    for (size_t i = 0; setting_at(i); i++) {
        size_t at = 0;
        while (at < COUNT_OF(options) - 1 && strcmp(options[at].name, setting_at(i)->name) != 0)
            at++;
        assert_string_equal(options[at].name, setting_at(i)->name);
        assert_int_equal(options[at].argument == NULL, setting_is_flag(setting_at(i)));
        if (options[at].argument && strchr(options[at].argument, '|'))
            assert_string_equal(options[at].argument, setting_at(i)->choices);
    }
}

TEST(names_of_any_bytes_come_back)
{
    static const char *const pieces[] = {" ",  "#", "\"",    "'",       "\\", "\n", "\r",
                                         "\t", "=", "text:", "scalar:", "7",  "損", "\u202e\u202c"};
    struct random random = {16};
    for (int round = 0; round < 2000; round++) {
        struct buffer name = {0};
        struct buffer text = {0};
        for (size_t count = 1 + random_below(&random, 5); count > 0; count--) {
            if (random_one_in(&random, 3))
                buffer_putc(&name, (char)random_below(&random, 256));
            else
                buffer_puts(&name, RANDOM_PICK(&random, pieces));
        }
        struct view_settings view = view_settings_default();
        const struct name *const wanted = name_intern(buffer_bytes(&name));
        view.runs.wanted = view.tags[KIND_SCALAR] = view.tags[KIND_TEXT] = wanted;
        map_put_const(&view.runs.exceptions, map_key(wanted), wanted);
        print_view(&text, &view, NULL, &(name_list){0});
        struct settings_file file = parsed(text.at, FILE_SAVED_VIEW);
        struct view_settings back = assignments_to_settings(&file.known);
        assert_true(back.runs.wanted == wanted && back.tags[KIND_SCALAR] == wanted && back.tags[KIND_TEXT] == wanted);
        assert_true(!back.runs.hidden_by_default && has(&back.runs.exceptions, name_bytes(wanted)));
        view_settings_free(&back);
        view_settings_free(&view);
        settings_file_free(&file);
        buffer_free(&text);
        buffer_free(&name);
    }
}

TEST(the_configuration_is_read_as_people_write_it)
{
    static const char *const texts[] = {
        "smoothing = 0.9\nlog-y = yes\ntag = \\d#x\n",
        "\xef\xbb\xbf--smoothing=0.9\r\n--log-y\r\n--tag '\\d#x'",
        "; mine\r  Smoothing: .9 # heavy\rlog_y\tTrue\rtag = \"\\\\d#x\" # digits\r",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct settings_file file = parsed(texts[i], FILE_CONFIGURATION);
        const struct view_settings view = assignments_to_settings(&file.known);
        assert_string_equal(file.first_fault.text, "");
        assert_true(view.plot.smoothing == 0.9 && view.plot.log_y);
        assert_string_equal(view.tag_filter, "\\d#x");
        settings_file_free(&file);
    }
}

TEST(a_wrong_line_is_named_and_costs_only_itself)
{
    static const char *const cases[][2] = {
        {"smothing = 0.9", "smothing is not a setting of the screen; try smoothing"},
        {"smoothing = 0,9", "smoothing takes auto, or a number from 0 to 0.999, not '0,9'"},
        {"smoothing", "smoothing needs a value"},
        {"log-x = maybe", "log-x takes yes or no"},
        {"tag = (", "tag: bad regex"},
        {"tag = \"a", "the quotes are not closed"},
        {"tag = \"\\d\"", "a bad escape"},
        {"tag = \"\\0\"", "tag cannot hold a zero byte"},
        {"hide = a", "hide names a run"},
        {"[screen]", "not of the form name = value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *const text = xformat("\r\n%s\nlog-y\n", cases[i][0]);
        struct settings_file file = parsed(text, FILE_CONFIGURATION);
        assert_contains(file.first_fault.text, "line 2: ");
        assert_contains(file.first_fault.text, cases[i][1]);
        assert_true(file.faults == 1 && file.known.len == 1);
        settings_file_free(&file);
        free(text);
    }
}

TEST(a_view_cut_anywhere_gives_no_wrong_value)
{
    struct buffer text = {0};
    file_read(project_file("tests/data/views/format-1.view"), &text);
    struct settings_file whole = parsed(text.at, FILE_SAVED_VIEW);
    for (size_t len = 0; len < text.len; len++) {
        struct settings_file part;
        settings_file_parse(&part, bytes_at(text.at, len), FILE_SAVED_VIEW);
        VEC_EACH (i, &part.known)
            assert_ptr_equal(part.known.at[i].value, whole.known.at[i].value);
        assert_true(part.faults || text.at[len - 1] == '\n');
        settings_file_free(&part);
    }
    settings_file_free(&whole);
    buffer_free(&text);
}

TEST(values_and_metrics_are_bounded)
{
    struct buffer text = {0};
    buffer_puts(&text, "pin = ");
    buffer_repeat(&text, "x", LIMIT_SETTING_VALUE_BYTES + 1);
    for (int i = 0; i <= LIMIT_VIEW_METRICS; i++)
        buffer_printf(&text, "\nmetric = m%d", i);
    struct settings_file file = parsed(text.at, FILE_CONFIGURATION);
    assert_contains(file.first_fault.text, "line 1: longer than");
    assert_true(file.faults == 2 && file.known.len == LIMIT_VIEW_METRICS);
    settings_file_free(&file);
    buffer_free(&text);
}

static void make_old(const char *path, time_t when)
{
    file_write(path, bytes_of("format = 1\n"));
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{when}, {when}}, 0), 0);
}

TEST(the_oldest_views_without_names_make_room)
{
    char *const scratch = scratch_enter();
    char path[64];
    make_old("state/notes.txt", 1);
    make_old("state/a@best-0123456789abcdef.view", 1);
    make_old("state/a-0123456789abcdef.view.x1y2z3", 1);
    for (int i = 0; i < LIMIT_SAVED_VIEWS - 1; i++) {
        snprintf(path, sizeof path, "state/a-%016d.view", i);
        make_old(path, 10000 - i);
    }
    struct view_store store = {"state", NULL, (const char *[]){"logs"}, 1};
    view_store_open(&store);
    assert_true(view_store_write(&store, &(assignment_list){0}, &(struct error){0}));
    assert_true(view_store_read(&store, &(assignment_list){0}, &(struct error){0}));
    assert_false(file_exists(path) || file_exists("state/a-0123456789abcdef.view.x1y2z3"));
    snprintf(path, sizeof path, "state/a-%016d.view", LIMIT_SAVED_VIEWS - 3);
    assert_true(file_exists(path) && file_exists("state/notes.txt") &&
                file_exists("state/a@best-0123456789abcdef.view"));
    view_store_close(&store);
    scratch_leave(scratch);
}
