/* CSV, JSON lines and trainer_state.json: what they mean, and following them. */
#include "base/decimal.h"
#include "support/brief.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

TEST(decimals_are_read_exactly_as_strtod_does)
{
    static const char *const styles[] = {"%.17g", "%.15g", "%.6f", "%.19f", "%.18e"};
    struct random r = {1};
    for (int i = 0; i < 100000; i++) {
        char digits[64];
        double value;
        const double original = ldexp(1 + (double)random_below(&r, UINT64_C(1) << 53), -(int)random_below(&r, 110));
        snprintf(digits, sizeof digits, RANDOM_PICK(&r, styles), i % 2 ? original : -original);
        assert_that(decimal_parse(bytes_of(digits), &value) && value == strtod(digits, NULL), "%s", digits);
    }
    static const char *const others[] = {"", "-", ".", "1.2.3", "0x10", " 1", "1e", "1,5"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_that(!decimal_parse(bytes_of(others[i]), &(double){0}), "%s", others[i]);
}

TEST(a_table_as_people_save_it_reads_like_a_clean_one)
{
    static const char *const files[] = {
        "step,loss\n1,0.25\n2000,1234.5\n",
        "\xEF\xBB\xBF\"Step\",\"loss\"\r\n\"1\",\"0.25\"\r\n\r\n\"2000\",\"1,234.5\"\r\n",
        "My results;\n;\nstep;loss\n1;0,25\n2.000;1.234,5\n;\n",
        "# a comment\n  step\t  loss\t\n     1\t  25%\t\n3\tNA\t\n2000\t1\302\240234,5\t\n",
        "sep=;\rstep;loss\r1;2.5E-01\r2000;1234.5\r",
        "# step,loss\n1,tensor(0.25)\n# step,loss\n2000,\"tensor(1234.5, device='cuda:0')\"\n",
        ",step,loss,note\n0,1,0.25,\"two\nlines\"\n,step,loss,note\n1,2000,1234.5,192.0.2.1\n",
        "step,loss\n1,0.25\nloss,step\n1234.5,2000",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads("metrics.csv", files[i], "loss=0.25@1 loss=1234.5@2000");
}

TEST(a_line_may_end_in_a_carriage_return_alone)
{
    assert_reads("metrics.jsonl", "{\"step\": 1, \"a\": 1}\r{\"step\": 2, \"a\": 2}\r", "a=1@1 a=2@2");
    assert_reads("metrics.csv", "step,a\r\n1,1\r2,2\n3,3\r", "a=1@1 a=2@2 a=3@3");
}

static void assert_utf16_reads(struct bytes content)
{
    file_write("logs/metrics.csv", content);
    file_make_old("logs/metrics.csv", 3600);
    assert_logs_are("\uFFFDx=2@1 \U0001F600=1@1");
}

TEST(utf16_has_either_byte_order_and_a_bad_unit_costs_only_itself)
{
    uint16_t units[] = {0xFEFF, 's', 't',  'e', 'p', ',', 0xD83D, 0xDE00, ',',
                        0xD800, 'x', '\n', '1', ',', '1', ',',    '2',    '\n'};
    assert_utf16_reads(bytes_at(units, sizeof units));
    for (size_t i = 0; i < COUNT_OF(units); i++)
        units[i] = __builtin_bswap16(units[i]);
    assert_utf16_reads(bytes_at(units, sizeof units));
}

TEST(lines_that_end_in_carriage_returns_are_read_on_and_not_anew)
{
    file_write("logs/metrics.csv", bytes_of("step,loss\r"));
    for (int step = 0; step < 1000; step++)
        file_append("logs/metrics.csv", name_bytes(name_format("%d,1\r", step)));
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING});
    const uint64_t revision = first_file(l, ".")->revision;
    file_append("logs/metrics.csv", bytes_of("1000,2\r"));
    loader_refresh(l->loader);
    LOAD_UNTIL(l, count_scalars(l, ".", "loss") == 1001);
    assert_int_equal(first_file(l, ".")->revision, revision);
    load_end(l);
}

TEST(a_bad_row_costs_only_itself)
{
    assert_reads("metrics.csv", "step,a\n1,1\n<<<<<<< HEAD\n2,2\n3,3,3\n4,\"4\n5,5\n6th,6\n",
                 "a=1@1 a=2@2 a=5@5 !a row with fewer cells !a row with more cells  !a quote that is never  !a step "
                 "that is not a n");
    assert_reads("metrics.csv", "step\ta\n1\t1,234\n2\t2\n", "a=2@2 !a number like 1,234, w");
    assert_reads("metrics.csv", "step,a,b\n1,1,1\n2,#DIV/0!,2\n", "a=1@1 b=1@1 b=2@2 !text in a column of nu");
    assert_reads("metrics.csv", "step,a\n1,#DIV/0!\n2,2\n3,3\n", "a=2@2 a=3@3 !text in a column of nu");
    assert_reads("metrics.csv", "step,a,b\n1,1,\n2,,2\n3,,oops\n", "a=1@1 b=2@2 !text in a column of nu");
    assert_reads("metrics.csv", "step,a,note\n1,1,warm\n2,2,hot\n3,3,7\n", "a=1@1 a=2@2 a=3@3 note=7@3");
    assert_reads("log.txt", "{\"epoch\": 0, \"a\": 1}\nKilled\n{\"epoch\": 1, \"a\n{\"epoch\": 1, \"a\": {\"b\": NaN}}",
                 "a=1@0 a/b=NaN@1 !a line that is not a J");
}

TEST(the_step_is_the_likeliest_that_a_row_has)
{
    assert_reads("metrics.csv", "epoch,a,step\n0,1,5\n7,2,\n", "a=1@5 a=2@5 epoch=0@5 epoch=7@5");
    assert_reads("history.csv", "loss\n3\n2\n", "loss=3@0 loss=2@1");
    assert_reads("0.monitor.csv", "#{\"t_start\": 1.7e9}\nr,l,t\r\n1,20,0.5\r\n2,30,1\r\n",
                 "l=20@20 l=30@50 r=1@20 r=2@50");
    assert_reads(
        "scalars.json",
        "{\"time\": 1, \"data_time\": 2, \"iter\": 9, \"step\": 9}\n{\"time\": 3, \"data_time\": 4, \"step\": 1}\n",
        "data_time=2@9 iter=9@9 time=1@9 val/data_time=4@1 val/time=3@1");
}

TEST(columns_of_one_name_stay_apart)
{
    assert_reads("metrics.csv", "step,a,a#2,a\n1,1,2,3\n", "a=1@1 a#2=2@1 a#3=3@1");
    assert_reads("metrics.csv", "step,a,a,a#2\n1,1,2,3\n", "a=1@1 a#2=2@1 a#2#2=3@1");
}

TEST(other_text_under_a_usual_name_is_no_run)
{
    assert_reads("results.csv", "id,age\n1,30\n2,40\n", "");
    assert_reads("training.log", "Loading the data, step by step\nReady, after 2 s\n", "");
    assert_reads("metrics.json", "{\"accuracy\": 0.9}\n", "");
    assert_reads("config.yaml", "lr: 1\n", "");
}

static void assert_settings(const char *yaml, const char *expected)
{
    put_finished("metrics.csv", "step,a\n1,1\n");
    assert_reads("hparams.yaml", yaml, expected);
}

TEST(settings_are_flattened_and_kept_up_to_a_fault)
{
    assert_settings(
        "b: &x 0.5\nc: {d: *x, e: [1, 2]}\nf: !!python/object:g\n  h: 10_000\ni: &y [[1]]\nj: [*y, {k: 2}]\n"
        "k: '7'\nl: ~\nm: [\n",
        "a=1@1 b=0.5 c/d=0.5 c/e=[1, 2] f/h=10000 i=[[1]] j=[[[1]], {k: 2}] k=7 l=None !line 10: did not find ");
}

TEST(a_mappings_own_keys_come_before_those_that_it_merges)
{
    assert_settings("b: &b {x: 1, y: {z: 2}}\nc: &c {x: 3, w: 4}\nd: {y: 5, <<: [*b, *c]}\ne: *c\nf: &f {g: *f}\n",
                    "a=1@1 b/x=1 b/y/z=2 c/w=4 c/x=3 d/w=4 d/x=1 d/y=5 e/w=4 e/x=3");
}

TEST(aliases_cannot_multiply_without_end)
{
    struct buffer yaml = {0};
    buffer_puts(&yaml, "x: [&a0 [1, 1]");
    for (int i = 1; i < 28; i++)
        buffer_printf(&yaml, ", &a%d [*a%d, *a%d, *a%d]", i, i - 1, i - 1, i - 1);
    buffer_puts(&yaml, "]\n");
    assert_settings(buffer_text(&yaml), "a=1@1 !line 2: its aliases ex");
    buffer_free(&yaml);
}

static void write_state(const char *path, int steps)
{
    struct buffer state = {0};
    buffer_printf(&state, "{\"global_step\": %d, \"max_steps\": 30, \"log_history\": [", steps);
    for (int step = 1; step <= steps; step++)
        buffer_printf(&state, "%s{\"step\": %d, \"loss\": %d}", step > 1 ? "," : "", step, 100 - step);
    buffer_puts(&state, "]}");
    file_write(path, buffer_bytes(&state));
    buffer_free(&state);
}

static void catch_up(struct loaded *l)
{
    loader_refresh(l->loader);
    assert_catches_up(l);
}

TEST(the_state_with_the_most_history_counts_until_there_are_events)
{
    write_state("logs/job/checkpoint-5/trainer_state.json", 5);
    write_state("logs/job/checkpoint-10/trainer_state.json", 10);
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
    assert_true(l->model.runs.len == 1 && count_scalars(l, "job", "loss") == 10);
    file_write("logs/job/checkpoint-10/trainer_state.json", bytes_of("{\"global_step\": 1"));
    loader_refresh(l->loader);
    LOAD_UNTIL(l, l->model.runs.at[0]->damaged);
    assert_int_equal(count_scalars(l, "job", "loss"), 10);
    write_state("logs/job/checkpoint-30/trainer_state.json", 30);
    remove_tree("logs/job/checkpoint-10");
    catch_up(l);
    assert_true(count_scalars(l, "job", "loss") == 30 && l->model.runs.at[0]->facts.outcome == OUTCOME_DONE);
    struct buffer events = {0};
    log_training(&events, 0, 3, 1);
    file_write("logs/job/runs/today/events.out.tfevents.1", buffer_bytes(&events));
    catch_up(l);
    assert_true(l->model.runs.len == 1 && count_scalars(l, "job/runs/today", "loss") == 3);
    assert_int_equal(l->model.runs.at[0]->facts.planned_steps, 30);
    remove_tree("logs/job/runs");
    catch_up(l);
    assert_int_equal(count_scalars(l, "job", "loss"), 30);
    buffer_free(&events);
    load_end(l);
}

/* As Trainer indents it. */
static void save_checkpoint(int steps, int loss, double age)
{
    struct buffer text = {0};
    char *const path = xformat("logs/job/checkpoint-%d/trainer_state.json", steps);
    buffer_printf(&text, "{\n  \"global_step\": %d,\n  \"log_history\": [", steps);
    for (int step = 1; step <= steps; step++)
        buffer_printf(&text, "%s\n    {\n      \"loss\": %d,\n      \"step\": %d\n    }", step > 1 ? "," : "", loss,
                      step);
    buffer_puts(&text, "\n  ],\n  \"max_steps\": 100,\n  \"num_train_epochs\": 9223372036854775807\n}\n");
    file_replace(path, buffer_bytes(&text));
    file_make_old(path, age);
    buffer_free(&text);
    free(path);
}

static void assert_states_read(struct loaded *l, size_t whole, uint64_t points)
{
    size_t count = 0;
    catch_up(l);
    VEC_EACH (i, &l->model.runs.at[0]->files)
        count += l->model.runs.at[0]->files.at[i]->has_scalars;
    assert_int_equal(count, whole);
    assert_int_equal(count_scalars(l, "job", "loss"), points);
}

TEST(a_state_that_a_later_one_repeats_is_not_read)
{
    for (int steps = 5; steps <= 40; steps += 5)
        save_checkpoint(steps, 1, 1000 - steps);
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
    assert_states_read(l, 1, 40);
    assert_contains(model_in_brief(&l->model), "num_train_epochs=9223372036854775807");
    file_write("logs/job/checkpoint-45/trainer_state.json",
               bytes_of("{\n  \"global_step\": 45,\n  \"log_history\": [{"));
    assert_states_read(l, 1, 40);
    save_checkpoint(45, 1, 900);
    assert_states_read(l, 1, 45);
    remove_tree("logs/job/checkpoint-45");
    remove_tree("logs/job/checkpoint-40");
    assert_states_read(l, 1, 35);
    /* Another job writes over the first checkpoints, and then its files are given one time by a copy. */
    save_checkpoint(5, 2, 20);
    save_checkpoint(10, 2, 10);
    assert_states_read(l, 2, 10);
    save_checkpoint(5, 2, 3000);
    save_checkpoint(10, 2, 2000);
    assert_states_read(l, 2, 35);
    assert_int_equal(truncate("logs/job/checkpoint-20/trainer_state.json", 1000), 0);
    loader_refresh(l->loader);
    LOAD_UNTIL(l, l->model.runs.at[0]->damaged);
    load_end(l);
}

/* The same seed gives the same first rows, whatever the number of columns, as when Lightning adds one. */
static void write_table(struct buffer *out, uint64_t seed, size_t rows, size_t columns, bool is_json)
{
    struct random r = {seed};
    buffer_truncate(out, 0);
    for (size_t i = columns; !is_json && i-- > 0;)
        buffer_printf(out, "m%zu,%s", i, i ? "" : "step\r\n");
    for (size_t row = 0; row < rows; row++) {
        const uint64_t oddity = random_below(&r, 25);
        buffer_puts(out, oddity == 0 ? "\"a stray\n" : oddity == 1 ? "\n" : "");
        buffer_repeat(out, "{", is_json);
        for (size_t i = columns; i-- > 0;)
            is_json ? buffer_printf(out, "\"m%zu\": %zu, ", i, row * i)
                    : buffer_printf(out, oddity == 2 ? "\"%zu\n\"," : "%zu,", row * i);
        if (oddity == 3)
            buffer_puts(out, is_json ? "\"x\": 1}\n" : "\r\n");
        else
            buffer_printf(out, is_json ? "\"step\": %zu}\n" : "%zu\r\n", row);
    }
}

TEST(following_through_cuts_rewrites_and_holes_ends_as_a_fresh_load)
{
    struct buffer table = {0};
    for (uint64_t seed = 0; seed < 16; seed++) {
        const char *const path = seed % 2 ? "logs/metrics.jsonl" : "logs/metrics.csv";
        struct random r = {seed};
        size_t columns = 1;
        size_t written = 0;
        file_write(path, bytes_of(""));
        struct loaded *const l = load_with(
            "logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2, .piece_bytes = seed % 3 * 64});
        for (int turn = 0; turn < 25; turn++) {
            const bool rewrites = random_one_in(&r, 6);
            write_table(&table, seed, 200, columns += rewrites, seed % 2);
            const size_t more = 1 + random_below(&r, turn < 3 ? 12 : 250);
            const size_t end = MIN(written + more, table.len);
            if (!rewrites && random_one_in(&r, 6)) {
                file_overwrite(path, (written + end) / 2,
                               bytes_at(table.at + (written + end) / 2, end - (written + end) / 2));
                catch_up(l);
                file_replace(path, bytes_at(table.at, end));
            }
            file_overwrite(path, rewrites ? 0 : written, bytes_from(bytes_at(table.at, end), rewrites ? 0 : written));
            written = end;
            catch_up(l);
        }
        assert_true(count_scalars(l, ".", "m0") > 10);
        load_end(l);
        remove_tree("logs");
    }
    buffer_free(&table);
}
