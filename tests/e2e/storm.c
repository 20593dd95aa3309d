/* Seeded random keys, text, clicks and resizes over every view, while logs load and change. It knows only the action
 * table and the tabs, so a new view is covered as it is added. STORM_ROUNDS=N runs N times as many seeds,
 * from STORM_SEED on. */
#include "base/clock.h"
#include "demo/demo.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"
#include "ui/screen.h"
#include "ui/term/tiles.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

enum { INPUTS = 1500, INPUTS_FOR_ONE_SAMPLE = 120, SMALL_PIECE = 4096, ROOM_FOR_HINTS = 20, ANY_TAB = TAB_COUNT };

struct storm {
    struct storm *earlier;
    VEC(const char *) paths;
    const char *changing; /* the one that is written to meanwhile, or NULL */
    struct load_options load;
    struct loaded loaded;
    struct screen screen;
    struct canvas canvas;
    struct tiles tiles;
    struct random random;
    uint64_t seed;
    int width, height;
    int64_t step;
    size_t views_met; /* that had something to show */
};

/* Screens last as long as the program, and so must what they look at. */
static struct storm *storms;

static int setting(const char *variable)
{
    const char *const asked = getenv(variable);
    return asked ? (int)strtol(asked, NULL, 10) : 1;
}

static struct input key_named(struct bytes name)
{
    struct input input = {.kind = INPUT_KEY, .character = name.len == 1 ? name.data[0] : 0};
    snprintf(input.key, sizeof input.key, "%.*s", (int)name.len, name.data);
    input.character = bytes_is(name, "Space") ? ' ' : input.character;
    return input;
}

static void check_cells(const struct storm *s)
{
    const struct canvas *const c = &s->canvas;
    for (int i = 0; i < c->width * c->height; i++) {
        const uint32_t glyph = c->cells[i].glyph;
        const bool is_plain = glyph >= ' ' && glyph <= '~';
        const bool is_right_half = !glyph && i % c->width && c->cells[i - 1].glyph > '~';
        assert_that(is_plain || (!text_is_ascii() && (is_right_half || text_is_visible(glyph))),
                    "%s, seed %d: U+%04X in cell %d of %dx%d", s->loaded.path, (int)s->seed, glyph, i, c->width,
                    c->height);
    }
}

static void check_way_out_is_shown(struct storm *s)
{
    if (s->screen.ui.editing || s->width < ROOM_FOR_HINTS)
        return;
    struct buffer row = {0};
    canvas_row_text(&s->canvas, s->height - 1, &row);
    assert_contains(buffer_text(&row), "quit");
    buffer_free(&row);
}

static void send_a_tile(struct storm *s)
{
    struct buffer out = {0};
    tiles_lay_out(&s->tiles, &s->canvas, &out);
    tiles_catch_up(&s->tiles, &s->canvas, INFINITY, &out);
    buffer_free(&out);
}

static void paint(struct storm *s)
{
    s->screen.ui.progress = loader_progress(s->loaded.loader);
    canvas_reset(&s->canvas, s->width, s->height);
    screen_paint(&s->screen, &s->canvas);
    send_a_tile(s);
    check_cells(s);
    check_way_out_is_shown(s);
}

static void feed(struct storm *s, struct input input)
{
    if (screen_handle(&s->screen, &input) == SCREEN_REFRESH)
        loader_refresh(s->loaded.loader);
    paint(s);
}

static void press_any_key(struct storm *s)
{
    const enum action action = (enum action)(1 + random_below(&s->random, ACT_COUNT - 1));
    struct bytes keys = bytes_of(action_info(action)->keys);
    struct bytes key = bytes_cut(&keys, ' ');
    while (keys.len && random_one_in(&s->random, 2))
        key = bytes_cut(&keys, ' ');
    /* A held key reaches the ends of lists and the limits of the zoom. */
    for (size_t times = random_one_in(&s->random, 30) ? random_below(&s->random, 60) : 1; times > 0; times--)
        feed(s, key_named(key));
}

static void type_something(struct storm *s)
{
    static const char *const texts[] = {
        "loss", "a",  "e",      ".", "(",   "[^",        "\\",   "*",      "|",      "1",    " ",  "!",
        "=",    "損", "\u0301", "$", "op=", "is=tensor", "lr<1", "state=", "step>9", "seed", ":0", "99999999999"};
    static const char *const edits[] = {"Backspace", "Delete", "Left", "Home", "End", "Ctrl-W", "Ctrl-U", "Down"};
    static const char *const endings[] = {"Enter", "Esc", "Esc", "Tab"};
    for (size_t count = random_below(&s->random, 4); count > 0; count--) {
        for (struct bytes text = bytes_of(RANDOM_PICK(&s->random, texts)); text.len;) {
            struct input input = key_named(text.data[0] <= '~' ? bytes_at(text.data, 1) : bytes_of(""));
            input.character = text_next(&text);
            feed(s, input);
        }
        if (random_one_in(&s->random, 3))
            feed(s, key_named(bytes_of(RANDOM_PICK(&s->random, edits))));
    }
    feed(s, key_named(bytes_of(RANDOM_PICK(&s->random, endings))));
}

static void point_anywhere(struct storm *s)
{
    /* A report of the mouse can be older than a resize, and so lie outside the screen. */
    struct pointer pointer = {(enum gesture)random_below(&s->random, GESTURE_WHEEL_DOWN + 1),
                              (int)random_below(&s->random, (size_t)s->width + 2),
                              (int)random_below(&s->random, (size_t)s->height + 2)};
    do {
        feed(s, (struct input){.kind = INPUT_POINTER, .pointer = pointer});
        pointer.gesture = random_one_in(&s->random, 2) ? GESTURE_RELEASE : GESTURE_PRESS;
        pointer.x += random_one_in(&s->random, 2) ? (int)random_below(&s->random, 20) : 0;
    } while (random_one_in(&s->random, 2));
}

static void resize(struct storm *s)
{
    const bool tiny = random_one_in(&s->random, 4);
    s->width = 1 + (int)random_below(&s->random, tiny ? 24 : 180);
    s->height = 1 + (int)random_below(&s->random, tiny ? 8 : 50);
    feed(s, (struct input){.kind = INPUT_RESIZE});
}

static void change_files(struct storm *s)
{
    static const char *const runs[] = {"", "a", "a/b", "a/c", "\033[2J", "実験"};
    static const double values[] = {0, -1, 1e300, -1e308, 1e-320, (double)NAN, HUGE_VAL, -HUGE_VAL};
    char *const path = xformat("%s/%s/events.out.tfevents.1", s->changing, RANDOM_PICK(&s->random, runs));
    const int64_t from = random_one_in(&s->random, 5) ? s->step / 2 : s->step;
    struct buffer log = {0};
    s->step = from + (int64_t)random_below(&s->random, 300);
    log_training(&log, from, s->step, s->seed);
    log_scalar(&log, ENCODING_DOUBLE, "odd\t損", s->step, RANDOM_PICK(&s->random, values));
    log_text(&log, "notes", s->step, "\033[2J *a* 損\n\xff");
    random_append(&s->random, &log, random_one_in(&s->random, 10) ? 9 : 0);
    if (random_one_in(&s->random, 4))
        remove_tree(path);
    else
        (random_one_in(&s->random, 5) ? file_replace : file_append)(path, buffer_bytes(&log));
    loader_refresh(s->loaded.loader);
    buffer_free(&log);
    free(path);
}

/* Graphs, checkpoints, hyperparameters, media and records come, are cut short, and go while they are on screen. */
static void copy_sample(struct storm *s)
{
    static const char *const samples[] = {"made/pytorch-sweep/lr0.03/seed0",
                                          "made/keras/units-8/train",
                                          "made/keras/units-8",
                                          "made/tf1-classifier",
                                          "made/tf2-function",
                                          "made/tf2-savedmodel",
                                          "values/objects",
                                          "values/logged",
                                          "media/runs/a",
                                          "media/odd",
                                          "records/examples",
                                          "graphs/awkward"};
    static const char *const runs[] = {"x/seed0", "x/seed1", "x/train", "x/validation"};
    char *const pattern = xformat("%s/%s/*", project_file("tests/data"), RANDOM_PICK(&s->random, samples));
    char *const run = xformat("%s/%s", s->changing, RANDOM_PICK(&s->random, runs));
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_MARK, NULL, &found), 0);
    if (random_one_in(&s->random, 2))
        remove_tree(run);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (bytes_ends(bytes_of(found.gl_pathv[i]), "/"))
            continue;
        char *const copy = xformat("%s%s", run, strrchr(found.gl_pathv[i], '/'));
        struct buffer content = {0};
        file_read(found.gl_pathv[i], &content);
        if (random_one_in(&s->random, 5))
            buffer_truncate(&content, random_below(&s->random, content.len + 1));
        file_replace(copy, buffer_bytes(&content));
        buffer_free(&content);
        free(copy);
    }
    loader_refresh(s->loaded.loader);
    globfree(&found);
    free(run);
    free(pattern);
}

static void take_news(struct storm *s)
{
    pool_collect(s->screen.ui.pool, clock_steady());
    loader_update(s->loaded.loader, clock_steady());
    paint(s);
}

static void catch_up(struct storm *s)
{
    LOAD_UNTIL(&s->loaded, load_is_idle(&s->loaded));
    pool_collect(s->screen.ui.pool, (double)INFINITY);
    paint(s);
}

/* Many keys leave a view, so unless `tab` is ANY_TAB, the storm keeps going back to it. */
static void blow(struct storm *s, int inputs, size_t tab)
{
    static void (*const gusts[])(struct storm *) = {
        press_any_key,  press_any_key,  press_any_key, press_any_key, press_any_key, press_any_key, press_any_key,
        point_anywhere, point_anywhere, take_news,     take_news,     take_news,     resize};
    for (int i = 0; i < inputs; i++) {
        if (tab != ANY_TAB && s->screen.tab != tab && !s->screen.ui.editing && random_one_in(&s->random, 2))
            feed(s, key_named(bytes_of(action_info(tabs[tab].key)->keys)));
        if (s->screen.ui.editing && !random_one_in(&s->random, 4))
            type_something(s);
        else if (s->changing && random_one_in(&s->random, 20))
            (random_one_in(&s->random, 2) ? change_files : copy_sample)(s);
        else if (random_one_in(&s->random, 40))
            catch_up(s);
        else
            RANDOM_PICK(&s->random, gusts)(s);
    }
}

/* A file of records is opened only if it is a PATH itself. */
static void choose_paths(struct storm *s, const char *pattern, bool changing)
{
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        VEC_PUSH(&s->paths, xstrdup(found.gl_pathv[i]));
    globfree(&found);
    s->loaded.path = xstrdup(pattern);
    if (changing) {
        s->changing = xformat("changing%d", (int)s->seed);
        VEC_PUSH(&s->paths, s->changing);
        VEC_PUSH(&s->paths, xformat("%s/x/train/varied.tfrecord", s->changing));
        VEC_PUSH(&s->paths, xformat("%s/x/seed0/examples.tfrecord.gz", s->changing));
    }
}

/* Whatever the keys have chosen comes back when the settings are applied again. */
static void check_settings_are_restored(struct storm *s)
{
    const struct view_settings before = screen_settings(&s->screen);
    const struct view_settings other = {
        .tab = "Runs", .run_filter = "a", .tag_filter = "b", .node_search = "c", .group_rule = GROUP_BY_FOLDER};
    screen_apply(&s->screen, &other);
    assert_string_equal(screen_settings(&s->screen).tag_filter, "b");
    screen_apply(&s->screen, &before);
    const struct view_settings after = screen_settings(&s->screen);
    assert_string_equal(after.tab, before.tab);
    assert_string_equal(after.run_filter, before.run_filter);
    assert_string_equal(after.tag_filter, before.tag_filter);
    assert_string_equal(after.node_search, before.node_search);
    assert_true(after.group_rule == before.group_rule && after.group_argument == before.group_argument);
    assert_true(after.runs.wanted == before.runs.wanted && after.pinned.len == before.pinned.len);
    paint(s);
}

static void run_storm(const char *pattern, bool changing, int inputs)
{
    static const int colours[] = {256, 8, 0};
    struct storm *const s = xcalloc(1, sizeof *s);
    const uint64_t seed = storms ? storms->seed + 1 : (uint64_t)setting("STORM_SEED");
    *s = (struct storm){.earlier = storms, .seed = seed, .random = {seed}, .width = 80, .height = 24};
    storms = s;
    choose_paths(s, pattern, changing);
    s->load = (struct load_options){.paths = s->paths.at,
                                    .path_count = s->paths.len,
                                    .watch = WATCH_BY_POLLING,
                                    .threads = 1,
                                    .piece_bytes = SMALL_PIECE};
    s->canvas.colours = RANDOM_PICK(&s->random, colours);
    text_set_ascii(seed % 4 == 0);
    if (seed % 4 == 1)
        s->canvas.pixels = (struct pixel_support){5, 9, 9};
    s->tiles.link = (struct pixel_link){seed % 8 == 1 ? PROTOCOL_KITTY : PROTOCOL_SIXEL, .support = s->canvas.pixels,
                                        .registers = 16};
    s->loaded.loader = loader_create(model_sink(&s->loaded.model), &s->load);
    screen_init(&s->screen, &s->loaded.model, &s->load);
    paint(s);
    blow(s, inputs / 4, ANY_TAB);
    catch_up(s);
    for (size_t tab = 0; tab < TAB_COUNT; tab++) {
        if (!(tabs[tab].always_opens || tabs[tab].has_data(&s->loaded.model)))
            continue;
        s->screen.tab = tab;
        paint(s);
        blow(s, inputs / TAB_COUNT, tab);
        s->views_met += tabs[tab].has_data(&s->loaded.model);
    }
    check_settings_are_restored(s);
}

/* The copy key writes to the terminal, and must not reach the clipboard of whoever runs the tests. */
static void storm_quietly(const char *pattern, bool changing, int inputs)
{
    const int out = output_silence();
    for (int i = setting("STORM_ROUNDS"); i > 0; i--)
        run_storm(pattern, changing, inputs);
    output_restore(out);
}

TEST(no_key_is_bound_twice)
{
    for (int action = ACT_NONE + 1; action < ACT_COUNT; action++) {
        for (struct bytes keys = bytes_of(action_info((enum action)action)->keys); keys.len;) {
            const struct input input = key_named(bytes_cut(&keys, ' '));
            assert_that(action_for_key(input.key) == (enum action)action, "%s is bound twice", input.key);
        }
    }
}

TEST(storm_over_the_demo)
{
    struct error err;
    char *const here = getcwd(NULL, 0);
    setenv("TMPDIR", here, true);
    const char *const demo = demo_start(false, &err);
    unsetenv("TMPDIR");
    free(here);
    assert_that(demo, "%s", err.text);
    storm_quietly(demo, true, INPUTS);
}

TEST(storm_over_changing_logs)
{
    make_directory("empty");
    storm_quietly("empty", true, INPUTS);
}

TEST(storm_over_a_sweep)
{
    storm_quietly(project_file("tests/data/made/pytorch-sweep"), true, INPUTS);
}

TEST(storm_over_all_samples_together)
{
    storm_quietly(project_file("tests/data{,/records/examples/*}"), false, INPUTS);
    assert_int_equal(storms->views_met, TAB_COUNT);
}

TEST(storm_over_each_sample)
{
    glob_t found;
    assert_int_equal(glob(project_file("tests/data/{*,records/*}/*"), GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        storm_quietly(found.gl_pathv[i], false, INPUTS_FOR_ONE_SAMPLE);
    globfree(&found);
}
