/* Console logs: what their lines mean, how they end, their text, and following them. */
#include "base/clock.h"
#include "base/limits.h"
#include "data/datum.h"
#include "load/fetch/entry_reader.h"
#include "query/console.h"
#include "query/entries.h"
#include "support/brief.h"
#include "support/console_cases.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <inttypes.h>
#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR };

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *curve_in_brief(const struct series *s)
{
    struct buffer text = {0};
    buffer_puts(&text, s->tag->text);
    for (uint64_t i = 0; i < series_count(s); i++) {
        buffer_putc(&text, ' ');
        datum_format(&text, datum_number(series_point(s, i).value));
        buffer_printf(&text, "@%" PRId64, series_point(s, i).step);
    }
    return text.at;
}

/* In the form of the cases' last lines. */
static const char *run_in_brief(const struct model *m)
{
    VEC(char *) parts = {0};
    struct buffer text = {0};
    if (m->runs.len != 1)
        return m->runs.len ? "several runs" : "nothing";
    const struct run *const run = m->runs.at[0];
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    for (size_t i = 0; i < scalars.len; i++)
        VEC_PUSH(&parts, curve_in_brief(scalars.at[i]));
    VEC_SORT(&parts, compare_texts);
    if (run->facts.planned_steps)
        VEC_PUSH(&parts, xformat("plan %" PRId64, run->facts.planned_steps));
    if (run->writers > 1)
        VEC_PUSH(&parts, xformat("%u writers", run->writers));
    if (run->facts.outcome == OUTCOME_DONE || run->damaged)
        VEC_PUSH(&parts, xstrdup(run->damaged ? "damaged" : "done"));
    if (run->facts.outcome == OUTCOME_FAILED)
        VEC_PUSH(&parts, xformat("%s: %s", failure_cause_name(run->facts.cause), run->facts.detail->text));
    VEC_EACH (i, &parts) {
        buffer_printf(&text, "%s%s", i ? "; " : "", parts.at[i]);
        free(parts.at[i]);
    }
    VEC_FREE(&parts);
    return name_of_buffer(&text)->text;
}

static void assert_run_is(const char *expected)
{
    struct loaded *const l = load_once("logs");
    assert_string_equal(run_in_brief(&l->model), expected);
    load_end(l);
}

static void for_each_case(bool (*check)(const struct console_case *c))
{
    struct buffer cases = {0};
    struct console_case c = {0};
    size_t count = 0;
    size_t wrong = 0;
    file_read(project_file("tests/data/consoles/curves.txt"), &cases);
    file_read(project_file("tests/data/consoles/failures.txt"), &cases);
    for (struct bytes rest = buffer_bytes(&cases); console_case_next(&rest, &c); count++)
        wrong += !check(&c);
    assert_true(count > 50);
    assert_int_equal(wrong, 0);
    buffer_free(&c.printed);
    buffer_free(&cases);
}

static bool reads_as_expected(const struct console_case *c)
{
    put_finished("train.log", buffer_text(&c->printed));
    struct loaded *const l = load_once("logs");
    const char *const found = run_in_brief(&l->model);
    const bool is_right = bytes_is(c->expected, found);
    if (!is_right)
        print_error("%.*s\n  expected %.*s\n  but read %s\n", (int)c->title.len, c->title.data, (int)c->expected.len,
                    c->expected.data, found);
    assert_same_in_pieces(l, 2, 16);
    load_end(l);
    return is_right;
}

TEST(each_case_reads_as_it_says)
{
    for_each_case(reads_as_expected);
}

/* Other lines come first, so that the file is past the size at which it is simply read again after each change. */
static bool follows_from_every_cut(const struct console_case *c)
{
    enum { PADDING_LINES = 300 };
    static struct random r = {25};
    const struct bytes printed = buffer_bytes(&c->printed);
    struct buffer padding = {0};
    buffer_repeat(&padding, "The job is starting, and has nothing to say about its training yet.\n", PADDING_LINES);
    file_write("logs/train.log", buffer_bytes(&padding));
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 1});
    const bool is_exhaustive = getenv("TFTOP_EVERY_CUT") != NULL;
    for (size_t at = 0, len; at < printed.len; at += len) {
        len = is_exhaustive ? 1 : 1 + random_below(&r, 70);
        len = MIN(len, printed.len - at);
        file_append("logs/train.log", bytes_at(printed.data + at, len));
        loader_refresh(l->loader);
        assert_catches_up(l);
    }
    load_end(l);
    buffer_free(&padding);
    return true;
}

TEST(following_equals_a_fresh_load_wherever_it_is_cut)
{
    for_each_case(follows_from_every_cut);
}

TEST(a_line_that_may_be_unfinished_is_no_point)
{
    file_write("logs/train.log", bytes_of("step 10 loss 0.5\nstep 20 loss 0.25\nstep 3"));
    assert_run_is("loss 0.5@10 0.25@20");
    file_append("logs/train.log", bytes_of("0 loss 0.1"));
    assert_run_is("loss 0.5@10 0.25@20");
    file_make_old("logs/train.log", HOUR);
    assert_run_is("loss 0.5@10 0.25@20 0.1@30");
}

TEST(a_caught_exception_is_a_failure_only_once_nothing_has_followed_it)
{
    file_write("logs/train.log", bytes_of("step 1 loss 0.5\nstep 2 loss 0.25\nTraceback (most recent call last):\n"
                                          "  File \"a.py\", line 1, in load\nOSError: bad\n"));
    assert_run_is("loss 0.5@1 0.25@2");
    file_make_old("logs/train.log", HOUR);
    assert_run_is("loss 0.5@1 0.25@2; error: OSError: bad");
}

TEST(out_and_err_are_one_log)
{
    static const char *const paths[] = {"logs", "logs/job-7.out", "logs/job-7.err"};
    put_finished("job-7.out", "step 1 loss 0.5\nstep 2 loss 0.25\nTraining complete\n");
    put_finished("job-7.err",
                 "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nOSError: bad\n");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct loaded *const l = load_once(paths[i]);
        assert_string_equal(run_in_brief(&l->model), "loss 0.5@1 0.25@2; error: OSError: bad");
        load_end(l);
    }
    file_make_old("logs/job-7.err", DAY);
    assert_run_is("loss 0.5@1 0.25@2; done");
}

TEST(a_logger_beside_it_keeps_its_metrics_its_steps_and_its_plan)
{
    put_finished("metrics.csv", "step,loss\n1,0.5\n2,0.25\n");
    put_finished("train.log", "step 100/900 loss 0.5 lr 0.1\nstep 200/900 loss 0.25 lr 0.1\n");
    struct loaded *const l = load_once("logs");
    assert_string_equal(run_in_brief(&l->model), "loss 0.5@1 0.25@2; lr 0.1@100 0.1@200");
    assert_int_equal(l->model.runs.at[0]->last_step, 2);
    load_end(l);
}

TEST(json_lines_may_end_in_a_traceback)
{
    put_finished("nohup.out",
                 "{\"step\": 1, \"a\": {\"loss\": 2}}\n{\"step\": 2, \"a\": {\"loss\": 1}}\n"
                 "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nMemoryError\n");
    assert_run_is("a/loss 2@1 1@2; out-of-memory: MemoryError");
}

static double first_time_of(const char *first, const char *second, double *gap)
{
    char *const text = xformat("%s step 1 loss 0.5\n%s step 2 loss 0.25\n", first, second);
    put_finished("train.log", text);
    struct loaded *const l = load_once("logs");
    const struct series *const loss = find_series(l, ".", "loss", KIND_SCALAR);
    const double time = series_point(loss, 0).wall_time;
    *gap = series_point(loss, 1).wall_time - time;
    load_end(l);
    free(text);
    return time;
}

TEST(a_stamp_is_the_clock)
{
    static const char *const stamps[][2] = {
        {"2025-06-15 10:00:00,500 INFO", "2025-06-15 10:01:00,500 INFO"},
        {"2025-06-15T12:00:00.5+02:00", "2025-06-15T10:01:00.5Z"},
        {"06/15/2025 10:00:00.5 - INFO - __main__ -", "2025/06/15 10:01:00.5 |"},
        {"Sun Jun 15 10:00:00.5 2025[1,0]<stdout>:", "Sun Jun 15 10:01:00.5 2025[1,0]<stdout>:"},
    };
    double gap;
    setenv("TZ", "UTC", true);
    tzset();
    for (size_t i = 0; i < COUNT_OF(stamps); i++)
        assert_that(first_time_of(stamps[i][0], stamps[i][1], &gap) == 1749981600.5 && gap == 60, "%s", stamps[i][0]);
    const double now = clock_wall();
    assert_in_range(now - first_time_of("[23:59:30]", "[00:00:30]", &gap), 0, 2 * DAY);
    assert_true(gap == 60);
    assert_in_range(now + DAY - first_time_of("[12/31 23:59:30]", "[01/01 00:00:30]", &gap), 0, 368 * DAY);
    assert_true(gap == 60);
}

TEST(days_of_stamps_with_no_date_are_not_read_again_for_each_line)
{
    enum { HOURS = 60 };
    struct buffer log = {0};
    const time_t now = time(NULL);
    for (int i = 0; i <= HOURS; i++) {
        struct tm parts;
        localtime_r(&(time_t){now - (time_t)(HOURS - i) * HOUR}, &parts);
        buffer_printf(&log, "[%02d:%02d:%02d] step %d loss 0.5\n", parts.tm_hour, parts.tm_min, parts.tm_sec, i);
        buffer_repeat(&log, "A line of other text, so that the file is not a small one.\n", 10);
    }
    file_write("logs/train.log", buffer_bytes(&log));
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING});
    const uint64_t revision = first_file(l, ".")->revision;
    assert_true(series_point(find_series(l, ".", "loss", KIND_SCALAR), HOURS).wall_time == (double)now);
    file_append("logs/train.log", bytes_of("step 99 loss 0.25\n"));
    loader_refresh(l->loader);
    LOAD_UNTIL(l, count_scalars(l, ".", "loss") == HOURS + 2);
    assert_int_equal(first_file(l, ".")->revision, revision);
    load_end(l);
    buffer_free(&log);
}

static const char *text_of(const struct strand *console, uint64_t first, uint64_t count)
{
    struct entry_reader reader = {0};
    struct arena arena = {0};
    struct buffer text = {0};
    for (uint64_t i = first; i < first + count; i++) {
        struct entry_ref ref;
        struct logged_value value;
        struct error err;
        entries_list(&console->all, i, 1, &ref);
        assert_that(entry_read_value(&reader, &ref, &arena, &value, &err), "%s", err.text);
        buffer_printf(&text, "%s\n", value.encoded.data);
    }
    entry_reader_close(&reader);
    arena_free(&arena);
    return name_of_buffer(&text)->text;
}

TEST(the_text_is_as_a_terminal_leaves_it_and_is_found_by_step)
{
    put_finished("train.log",
                 "\x1b[1mstart\x1b[0m --api_key=abc123\r\n\r1%\r2%\n\rinner\x1b[A\n\rdone\nstep 1 loss 0.5\n"
                 "step 2 loss 9.5\nbad batch\nstep 3 loss 0.25\n\rab\b\bcd");
    struct loaded *const l = load_once("logs");
    const struct strand *const console = run_main_console(l->model.runs.at[0]);
    assert_string_equal(
        text_of(console, 0, chain_count(&console->all)),
        "start --api_key=********\n2%\ndone\nstep 1 loss 0.5\nstep 2 loss 9.5\nbad batch\nstep 3 loss 0.25\ncd\n");
    const uint64_t spike = console_entry_at(console, (struct point){.step = 2});
    int64_t step;
    assert_string_equal(text_of(console, spike, 1), "step 2 loss 9.5\nbad batch\n");
    assert_true(console_step_at(console, spike, &step) && step == 2);
    load_end(l);
}

TEST(junk_and_an_endless_line_cost_only_themselves)
{
    struct buffer log = {0};
    struct random r = {1};
    buffer_puts(&log, "step 1 loss 0.5\n");
    random_append(&r, &log, 1 << 20);
    buffer_puts(&log, "\nstep 2 loss 0.25\nstep 9 loss ");
    buffer_repeat(&log, "9", INT64_C(10) * LIMIT_CONSOLE_LINE_BYTES);
    buffer_puts(&log, "\nstep 3 loss 0.125\n");
    file_write("logs/train.log", buffer_bytes(&log));
    assert_run_is("loss 0.5@1 0.25@2 0.125@3");
    buffer_free(&log);
}

TEST(countless_names_and_ranks_leave_the_real_curves_whole)
{
    enum { STEPS = 3 * LIMIT_CONSOLE_TAGS };
    struct buffer log = {0};
    for (int i = 0; i < STEPS; i++)
        buffer_printf(&log, "step %d loss: 0.5 once_%d: 1.5 twice_%d: 2.5\n", i, i, i / 2);
    for (int i = 0; i < 2 * LIMIT_CONSOLE_WRITERS; i++)
        buffer_printf(&log, "[rank%d]: step 1 acc 0.5\n", i);
    file_write("logs/train.log", buffer_bytes(&log));
    struct loaded *const l = load_once("logs");
    assert_int_equal(count_scalars(l, ".", "loss"), STEPS);
    assert_in_range(l->model.runs.at[0]->series.len, LIMIT_CONSOLE_TAGS / 4, LIMIT_CONSOLE_TAGS + 1);
    assert_int_equal(first_file(l, ".")->notes.len, 2);
    load_end(l);
    buffer_free(&log);
}
