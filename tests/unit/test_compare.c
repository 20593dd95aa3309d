/* Comparing runs: hyperparameters, filters, groups and their statistics, pairs, spikes and other x axes. */
#include "analysis/spike.h"
#include "format/proto/wire.h"
#include "model/computed_series.h"
#include "query/chart/band.h"
#include "query/chart/curves.h"
#include "query/runs/metric.h"
#include "query/runs/run_filter.h"
#include "query/runs/run_table.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/points.h"
#include "support/test.h"

static struct buffer text;
static struct error err;

static void assert_near(double actual, double expected)
{
    assert_that(fabs(actual - expected) <= 1e-6 * (1 + fabs(expected)), "%.9g, not %.9g", actual, expected);
}

static void store(const char *run, struct buffer *log)
{
    char *const path = xformat("logs/%s/events.out.tfevents.1", run);
    file_append(path, buffer_bytes(log));
    buffer_free(log);
    free(path);
}

/* Pairs of step and value. */
#define SCALARS(run, tag, ...) \
    write_scalars(run, tag, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

static void write_scalars(const char *run, const char *tag, const double *pairs, size_t count)
{
    struct buffer log = {0};
    for (size_t i = 0; i < count; i += 2)
        log_scalar(&log, ENCODING_SIMPLE, tag, (int64_t)pairs[i], pairs[i + 1]);
    store(run, &log);
}

/* A text, or if that is NULL a number. */
static void write_hparam(const char *run, const char *name, double number, const char *word)
{
    enum { DEPTH = 7 };
    static const uint32_t nesting[DEPTH] = {1, 9, 1, 2, 3, 1, 2}; /* from Summary down to the setting */
    struct buffer summary = {0};
    struct buffer log = {0};
    size_t begun[DEPTH];
    for (size_t i = 0; i < DEPTH; i++) {
        begun[i] = wire_begin(&summary, nesting[i]);
        if (i == 0 || i == 2 || i == 5)
            wire_put_bytes(&summary, 1, bytes_of(i == 0 ? "_hparams_/session_start_info" : i == 2 ? "hparams" : name));
    }
    if (word) {
        wire_put_bytes(&summary, 3, bytes_of(word));
    } else {
        wire_put_key(&summary, 2, WIRE_FIXED64);
        buffer_add(&summary, bytes_at(&number, sizeof number));
    }
    for (size_t i = DEPTH; i-- > 0;)
        wire_end(&summary, begun[i]);
    log_event(&log, 0, EVENT_SUMMARY, buffer_bytes(&summary));
    store(run, &log);
    buffer_free(&summary);
}

static const struct run *const *runs_of(const struct loaded *l)
{
    return (const struct run *const *)l->model.runs.at;
}

static const char *rows_of(const struct loaded *l, const struct grouping *g, const char *sort_key)
{
    struct run_table table = {0};
    run_table_build(&table, runs_of(l), l->model.runs.len, g, true);
    run_table_sort(&table, run_field_find(&l->model, bytes_of(sort_key)), false, 0);
    buffer_truncate(&text, 0);
    VEC_EACH (i, &table.rows)
        buffer_printf(&text, g ? "%s*%zu " : "%s ", table.rows.at[i].name->text, table.rows.at[i].count);
    run_table_free(&table);
    return buffer_text(&text);
}

static const char *passing(const struct loaded *l, const char *filter)
{
    struct run_filter *const f = run_filter_parse(bytes_of(filter), &err);
    const bool valid = f && run_filter_bind(f, &l->model, &err);
    buffer_truncate(&text, 0);
    for (size_t i = 0; valid && i < l->model.runs.len; i++)
        if (run_filter_matches(f, l->model.runs.at[i], 0))
            buffer_printf(&text, "%s ", l->model.runs.at[i]->name->text);
    run_filter_free(f);
    return valid ? buffer_text(&text) : err.text;
}

TEST(filters_compare_and_never_take_what_is_missing_for_zero)
{
    write_hparam("a", "lr", 0.1, NULL);
    write_hparam("a", "optimizer", 0, "Adam");
    write_hparam("b", "lr", 0, "1e-3");
    write_hparam("b", "place", 0, "New York");
    SCALARS("b", "loss", 0, 0.05, 1, 0.3);
    SCALARS("bs=32", "loss", 0, NAN);
    struct loaded *const l = load_once("logs");
    static const char *const cases[][2] = {
        {"lr<0.01", "b "},
        {"lr>=0.1 optimizer=adam", "a "},
        {"lr!=0.1", "b "},
        {"place='new york' lr<1", "b "},
        {"!lr=0.1", "b bs=32 "},
        {"loss=0.3", "b "},
        {"loss<0.1", ""},
        {"best:loss<0.1", "b "},
        {"state=nan", "bs=32 "},
        {"bs=3", "bs=32 "},

        {"^b (?<!2)$", "b "},
        {"lr < 1", "write a comparison without spaces, as in lr<0.01"},
        {"lr<", "lr< needs a value"},
        {"lr<fast", "fast is not a number"},
        {"rate<1", "no run has a hyperparameter or a tag named rate"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_that(strcmp(passing(l, cases[i][0]), cases[i][1]) == 0, "%s: %s", cases[i][0], passing(l, cases[i][0]));
    load_end(l);
}

TEST(a_timestamped_sub_run_folds_into_its_parent_unless_there_are_several)
{
    SCALARS("one", "loss", 0, 1);
    write_hparam("one/1700000000.25", "lr", 0.5, NULL);
    SCALARS("one/1700000000.25", "hparam/accuracy", 0, 0.75);
    SCALARS("two", "loss", 0, 1);
    write_hparam("two/1700000001.5", "lr", 1, NULL);
    write_hparam("two/1700000002.5", "lr", 2, NULL);
    struct loaded *const l = load_once("logs");
    const struct run *const one = model_run(&l->model, name_of("one"));
    assert_string_equal(rows_of(l, NULL, "run"), "one two two/1700000001.5 two/1700000002.5 ");
    assert_near(run_hparam(one, name_of("lr")).number.real, 0.5);
    assert_near(run_read(one, run_field_of(FIELD_LAST, name_of("hparam/accuracy")), 0).number.real, 0.75);
    assert_int_equal(run_hparam(model_run(&l->model, name_of("two")), name_of("lr")).kind, DATUM_NONE);
    load_end(l);
}

TEST(sorting_puts_the_best_first_and_nan_and_missing_last)
{
    SCALARS("absent", "other", 0, 1);
    SCALARS("diverged", "loss", 0, 0.1, 1, NAN);
    SCALARS("fair", "loss", 0, 2);
    SCALARS("fair", "accuracy", 0, 0.5);
    SCALARS("good", "loss", 0, 1);
    SCALARS("good", "accuracy", 0, 0.9);
    struct loaded *const l = load_once("logs");
    assert_string_equal(rows_of(l, NULL, "loss"), "good fair diverged absent ");
    assert_string_equal(rows_of(l, NULL, "best:loss"), "good fair diverged absent ");
    assert_string_equal(rows_of(l, NULL, "accuracy"), "good fair absent diverged ");
    load_end(l);
}

TEST(seeds_are_taken_out_of_names)
{
    static const char *const runs[] = {"Pong__dqn__1__1655000000",
                                       "Pong__dqn__2__1655000009",
                                       "k/seed0/train",
                                       "k/seed0/validation",
                                       "k/seed1/train",
                                       "lr=0.1,seed=3,bs=8",
                                       "lr=0.1,seed=4,bs=8",
                                       "resnet18",
                                       "resnet50",
                                       "s1_wide",
                                       "s2_wide",
                                       "version_0",
                                       "version_1"};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        SCALARS(runs[i], "loss", 0, 1);
    struct loaded *const l = load_once("logs");
    struct grouping g = {0};
    assert_true(grouping_parse(&g, "seed", &err));
    grouping_sync(&g, &l->model);
    assert_string_equal(rows_of(l, &g, "run"),
                        "Pong__dqn*2 all*2 k/train*2 k/validation*1 lr=0.1,bs=8*2 resnet18*1 resnet50*1 wide*2 ");
    assert_true(grouping_parse(&g, "regex:^(res|ver)", &err));
    grouping_sync(&g, &l->model);
    assert_contains(rows_of(l, &g, "run"), " res*2 s1_wide*1 s2_wide*1 ver*2 ");
    assert_false(grouping_parse(&g, "colour", &err));
    grouping_free(&g);
    load_end(l);
}

/* The expected figures are NumPy's interp, mean and std(ddof=1). */
TEST(a_group_aligns_runs_of_different_lengths_and_intervals)
{
    SCALARS("g/seed0", "loss", 0, 10, 100, 0);
    SCALARS("g/seed1", "loss", 0, 4, 25, 8, 50, 2);
    SCALARS("g/seed2", "loss", 10, 1, 40, 7, 70, 1, 90, NAN, 100, NAN);
    static const double expected[][4] = {{0, 2, 7, 4.24264069},
                                         {20, 3, 6.06666667, 2.68576494},
                                         {50, 3, 4, 1.73205081},
                                         {60, 2, 3.5, 0.70710678},
                                         {80, 1, 2, 0}};
    struct loaded *const l = load_once("logs");
    struct grouping g = {0};
    struct plot plot = {0};
    struct plot_cache cache = {.deadline = INFINITY};
    grouping_set(&g, GROUP_BY_FOLDER, NULL, &err);
    grouping_sync(&g, &l->model);
    static const struct run_looks looks;
    curves_choose(
        &plot, &(struct curve_choice){runs_of(l), 3, &(const struct name *){name_of("loss")}, 1, NULL, &g, 9, &looks},
        INFINITY);
    plot_compute(&plot, &cache, 101); /* a column for each step */
    assert_int_equal(plot.curves.len, 1);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct moments m = band_at(plot.members.at, 3, expected[i][0]);
        const struct stroke *const drawn = &plot.curves.at[0].trace->raw.at[(size_t)expected[i][0]];
        assert_near(m.count, expected[i][1]);
        assert_near(m.mean, expected[i][2]);
        assert_near(m.count > 1 ? moments_deviation(&m) : 0, expected[i][3]);
        assert_near(drawn->first, expected[i][2]);
        assert_near(drawn->hi - drawn->lo, 2 * expected[i][3]);
    }
    plot.settings.band = BAND_RANGE;
    plot_compute(&plot, &cache, 101);
    assert_near(plot.curves.at[0].trace->raw.at[20].lo, 3);
    assert_near(plot.curves.at[0].trace->raw.at[20].hi, 8);
    plot_free(&plot);
    plot_cache_free(&cache);
    grouping_free(&g);
    load_end(l);
}

TEST(training_pairs_with_validation_however_it_is_spelt)
{
    static const char *const pairs[][2] = {{"train/loss", "val/loss"},
                                           {"Acc/train", "Acc/test"},
                                           {"mse", "val_mse"},
                                           {"train_f1_epoch", "valid_f1"},
                                           {"train/ppl", "eval/ppl"}};
    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++)
        SCALARS("r", pairs[i / 2][i % 2], 0, 1);
    SCALARS("r", "train/lr", 0, 1);
    struct loaded *const l = load_once("logs");
    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++) {
        const struct tag_pair pair = metric_pair(l->model.runs.at[0], name_of(pairs[i / 2][i % 2]));
        assert_that(pair.training == name_of(pairs[i / 2][0]) && pair.validation == name_of(pairs[i / 2][1]), "%s",
                    pairs[i / 2][i % 2]);
    }
    assert_null(metric_pair(l->model.runs.at[0], name_of("train/lr")).validation);
    load_end(l);
}

TEST(direction_is_guessed_from_the_name)
{
    static const char *const higher[] = {"val/acc",     "Accuracy/train", "charts/episodic_return",
                                         "metrics/mAP", "AP50",           "f1"};
    static const char *const lower[] = {"loss", "reward_loss", "top1_error", "grad_accumulation", "heatmap", "wer"};
    for (size_t i = 0; i < COUNT_OF(higher); i++)
        assert_that(metric_higher_is_better(&(struct model){0}, name_of(higher[i])), "%s", higher[i]);
    for (size_t i = 0; i < COUNT_OF(lower); i++)
        assert_that(!metric_higher_is_better(&(struct model){0}, name_of(lower[i])), "%s", lower[i]);
}

TEST(curves_settle_the_direction_only_where_the_name_does_not)
{
    SCALARS("a", "eval/mmlu", 1, 0.25, 2, 0.5);
    SCALARS("b", "eval/mmlu", 1, 0.25, 2, 0.75);
    SCALARS("c", "eval/mmlu", 1, 0.25, 2, 0.125);
    SCALARS("a", "drift", 1, 5, 2, 1);
    SCALARS("a", "flat", 1, 5, 2, 5);
    SCALARS("a", "loss", 0, 0, 1, 2, 2, 9);
    struct loaded *const l = load_once("logs");
    assert_int_equal(metric_direction(&l->model, name_of("eval/mmlu")), DIRECTION_HIGHER);
    assert_int_equal(metric_direction(&l->model, name_of("drift")), DIRECTION_LOWER);
    assert_int_equal(metric_direction(&l->model, name_of("flat")), DIRECTION_UNKNOWN);
    assert_int_equal(metric_direction(&l->model, name_of("loss")), DIRECTION_LOWER);
    assert_int_equal(metric_best_at(find_series(l, "a", "loss", KIND_SCALAR), false), 1);
    load_end(l);
}

TEST(spikes_are_found_both_ways_across_blocks)
{
    struct model m = {0};
    points p = {0};
    for (int64_t step = 0; step < 3000; step++)
        points_add(&p, step, step == 512 || step == 2100 ? 50 : 10 - (double)step / 1000 + (double)(step * 7 % 5) / 10);
    const struct chain *const chain = &points_as_run(&m, &p)->all;
    uint64_t at = 0;
    assert_true(spike_seek(chain, true, INFINITY, &at) == SPIKE_FOUND && at == 512);
    while (spike_seek(chain, true, 0, &at) == SPIKE_UNFINISHED)
        assert_true(at < 2100);
    assert_int_equal(at, 2100);
    assert_int_equal(spike_seek(chain, true, INFINITY, &at), SPIKE_NONE);
    assert_true(spike_seek(chain, false, INFINITY, &at) == SPIKE_FOUND && at == 2100);
    model_free(&m);
}

TEST(another_tag_as_x_is_interpolated_and_follows_growth_and_restarts)
{
    SCALARS("r", "loss", 0, 9, 10, 8, 15, 7, 30, 6);
    SCALARS("r", "tokens", 10, 1000, 20, 3000);
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_PROMPTLY});
    const struct series *const loss = find_series(l, "r", "loss", KIND_SCALAR);
    const struct series *const tokens = find_series(l, "r", "tokens", KIND_SCALAR);
    bool unfinished = false;
    const struct series *against = computed_against(loss, tokens, INFINITY, &unfinished);
    assert_int_equal(series_count(against), 2);
    assert_near(series_last(against).wall_time, 2000);

    SCALARS("r", "tokens", 40, 7000);
    LOAD_UNTIL(l, series_count(tokens) == 3);
    against = computed_against(loss, tokens, INFINITY, &unfinished);
    assert_int_equal(series_count(against), 3);
    assert_near(series_last(against).wall_time, 5000);

    SCALARS("r", "loss", 12, 1);
    LOAD_UNTIL(l, series_superseded(loss) > 0);
    against = computed_against(loss, tokens, INFINITY, &unfinished);
    assert_int_equal(series_count(against), 2);
    assert_near(series_last(against).wall_time, 1400);
    assert_false(unfinished);
    load_end(l);
}
