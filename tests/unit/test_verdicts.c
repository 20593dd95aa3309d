/* A run's state, its rank and which way is better. */
#include "base/clock.h"
#include "query/runs/metric.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"
#include "support/brief.h"
#include "support/files.h"
#include "support/test.h"

static const char *state_of(const char *settings, const char *table)
{
    put_finished("hparams.yaml", settings);
    put_finished("metrics.csv", table);
    struct loaded *const l = load_once("logs");
    const enum run_state state = run_state(l->model.runs.at[0], clock_wall());
    load_end(l);
    return run_state_name(state);
}

TEST(a_run_that_reached_its_plan_is_done)
{
    assert_string_equal(state_of("max_steps: 100", "step,a\n0,1\n99,1\n"), "done");
    assert_string_equal(state_of("max_steps: 100", "step,a\n0,1\n98,1\n"), "idle");
    assert_string_equal(state_of("max_steps: 100", "step,a\n0,1\n500,1\n"), "idle");
    assert_string_equal(state_of("max_steps: 100", "episode,reward\n0,1\n100,1\n"), "idle");
    assert_string_equal(state_of("epochs: 3", "epoch,a\n0,1\n1,1\n2,1\n"), "done");
    assert_string_equal(state_of("epochs: 3", "epoch,a\n1,1\n2,1\n"), "idle");
    assert_string_equal(state_of("epochs: 152", "epoch,a\n150,1\n151,1\n"), "done");
}

TEST(a_plan_in_epochs_is_reached_only_at_the_end_of_the_last)
{
    static const char start[] = "epoch,step,a\n0,49,1\n0,74,1\n1,99,1\n1,149,1\n2,199,1\n";
    assert_string_equal(state_of("max_epochs: 3", start), "idle");
    char *const whole = xformat("%s2,224,1\n", start);
    assert_string_equal(state_of("max_epochs: 3", whole), "done");
    free(whole);
}

TEST(only_nans_that_lose_a_training_make_it_nan)
{
    assert_string_equal(state_of("", "step,val_loss\n1,1\n2,nan\n3,1\n"), "NaN");
    assert_string_equal(state_of("", "step,acc\n1,1\n2,nan\n"), "NaN");
    assert_string_equal(state_of("", "step,acc\n1,nan\n2,1\n"), "idle");
    assert_string_equal(state_of("", "step,episode_reward_mean\n1,nan\n2,nan\n"), "idle");
    assert_string_equal(state_of("", "step,grad_norm\n1,inf\n2,1\n3,inf\n4,nan\n"), "idle");
    assert_string_equal(state_of("", "step,grad_norm\n1,1\n2,nan\n3,nan\n4,nan\n5,nan\n6,nan\n7,nan\n"), "NaN");
    assert_string_equal(state_of("", "step,loss,grad_norm\n1,2,1\n2,0,nan\n"), "NaN");
    assert_string_equal(state_of("", "step,loss\n1,2\n2,1\n3,0\n4,0\n5,0\n"), "idle");
    assert_string_equal(state_of("", "step,loss\n1,2\n2,1.9\n3,0\n4,0\n5,0\n"), "NaN");
    assert_string_equal(state_of("", "step,best_loss\n1,inf\n2,1\n"), "idle");
}

TEST(a_loss_of_zero_that_stands_for_nan_is_not_the_best)
{
    put_finished("trainer_state.json",
                 "{\"log_history\": [{\"step\": 1, \"loss\": 2.5}, {\"step\": 2, \"loss\": 2}, "
                 "{\"step\": 3, \"loss\": 0}, {\"step\": 4, \"loss\": 0}, {\"step\": 5, \"loss\": 0}]}");
    struct loaded *const l = load_once("logs");
    assert_true(l->model.runs.at[0]->nonfinite);
    assert_int_equal(metric_best_at(find_series(l, ".", "loss", KIND_SCALAR), false), 1);
    load_end(l);
}

TEST(curves_overrule_a_name_only_when_they_are_clear)
{
    static const char rising[] = "step,IoU.error,mae,reward_loss\n1,1,1,1\n2,2,2,2\n3,3,3,3\n4,4,4,4\n";
    static const char *const runs[] = {"a.csv", "b.csv", "c.csv"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        put_finished(runs[i], rising);
        struct loaded *const l = load_once("logs");
        assert_int_equal(metric_direction(&l->model, name_of("IoU.error")), DIRECTION_HIGHER);
        assert_int_equal(metric_direction(&l->model, name_of("mae")), i < 2 ? DIRECTION_LOWER : DIRECTION_HIGHER);
        assert_int_equal(metric_direction(&l->model, name_of("reward_loss")), DIRECTION_LOWER);
        load_end(l);
    }
}

TEST(tags_that_count_seconds_do_not_set_the_last_step)
{
    put_finished("metrics.jsonl", "{\"step\": 3, \"reward\": 1}\n{\"step\": 900, \"reward/time\": 1}\n");
    struct loaded *const l = load_once("logs");
    assert_int_equal(l->model.runs.at[0]->last_step, 3);
    load_end(l);
}
