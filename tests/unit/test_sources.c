/* Which files are logs, which run each belongs to, and what a run takes from each of its sources. */
#include "base/limits.h"
#include "support/brief.h"
#include "support/events.h"
#include "support/files.h"
#include "support/test.h"

#include <math.h>

#define TABLE "step,loss\n1,2\n2,1\n"
#define POINTS "loss=2@1 loss=1@2"

TEST(content_decides_under_any_name)
{
    put_finished("a/train.log", "starting\n{\"step\": 1, \"loss\": 2}\nSaving\n{\"step\": 2, \"loss\": 1}\n");
    put_finished("b/log.txt", TABLE);
    put_finished("c/notes.txt", "The loss fell at each step.\n");
    put_finished("slurm-7.out", TABLE);
    struct buffer packed = {0};
    compress_append(&packed, bytes_of(TABLE), COMPRESS_GZIP, true);
    file_write("logs/d/metrics.csv.gz", buffer_bytes(&packed));
    buffer_free(&packed);
    assert_logs_are("a: " POINTS " b: " POINTS " d: " POINTS " slurm-7: " POINTS);
}

TEST(a_file_named_after_its_run_is_a_run)
{
    put_finished("sweep/lr1e-3.csv", TABLE);
    put_finished("sweep/attempt_3_log.csv", TABLE);
    put_finished("one/resnet.csv", TABLE);
    put_finished("one/config.yaml", "lr: 1\n");
    assert_logs_are("one/resnet: " POINTS " lr=1 sweep/attempt_3_log: " POINTS " sweep/lr1e-3: " POINTS);
}

TEST(files_named_after_phases_are_one_run)
{
    put_finished("train_log.csv", TABLE);
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING});
    assert_string_equal(model_in_brief(&l->model), POINTS);
    put_finished("val_log.csv", "step,loss,val_acc\n2,5,6\n");
    loader_refresh(l->loader);
    assert_catches_up(l);
    assert_string_equal(model_in_brief(&l->model), "train/loss=2@1 train/loss=1@2 val/loss=5@2 val_acc=6@2");
    assert_int_equal(l->model.runs.at[0]->writers, 1);
    load_end(l);
}

TEST(so_are_those_named_after_a_run_and_a_phase)
{
    put_finished("cnn_train_log.csv", TABLE);
    put_finished("cnn_val_log.csv", "step,loss\n2,5\n");
    put_finished("mlp_train_log.csv", TABLE);
    assert_logs_are("cnn_train_log: train/loss=2@1 train/loss=1@2 val/loss=5@2 mlp_train_log: " POINTS);
    put_finished("loss.csv", "step,value\n1,2\n");
    assert_reads("accuracy.csv", "step,value\n1,3\n", "accuracy=3@1 loss=2@1");
}

TEST(dvclive_has_a_file_for_each_metric)
{
    put_finished("dvclive/plots/metrics/train/loss.tsv", "step\tloss\n1\t2\n");
    put_finished("dvclive/plots/metrics/top5.tsv", "timestamp\tstep\ttop5\n1750000000000\t1\t3\n");
    put_finished("dvclive/params.yaml", "lr: 1\n");
    assert_logs_are("dvclive: top5=3@1 train/loss=2@1 lr=1");
}

static void put_events(const char *path, const char *tag, double value)
{
    struct buffer events = {0};
    log_scalar(&events, ENCODING_SIMPLE, tag, 1, value);
    file_write(path, buffer_bytes(&events));
    buffer_free(&events);
}

TEST(each_metric_comes_from_the_first_source_that_has_it)
{
    put_events("logs/events.out.tfevents.1", "train/loss", 9);
    put_finished("trainer_state.json", "{\"log_history\": [{\"step\": 1, \"loss\": 8, \"eval_loss\": 7}]}");
    put_finished("metrics.jsonl", "{\"step\": 1, \"val/loss\": 6, \"a\": 5}\n");
    put_finished("metrics.csv", "step,a,b\n1,4,3\n");
    assert_logs_are("a=5@1 b=3@1 eval_loss=7@1 train/loss=9@1");
    /* Two spellings in one table are two metrics. */
    put_events("logs/events.out.tfevents.1", "loss", 9);
    assert_reads("metrics.csv", "step,loss,train_loss\n1,4,3\n", "loss=9@1 train_loss=3@1");
}

TEST(settings_are_found_beside_any_log_and_above_it_for_hydra)
{
    put_events("logs/a/events.out.tfevents.1", "loss", 9);
    put_finished("a/config.json", "{\"lr\": 1}");
    put_finished("a/params/agent.yaml", "seed: 2\n");
    put_finished("a/environment.yaml", "name: x\n");
    put_finished("b/.hydra/config.yaml", "opt:\n  lr: 3\n");
    put_finished("b/.hydra/hydra.yaml", "job: x\n");
    put_finished("b/csv/version_0/metrics.csv", TABLE);
    put_finished("config.yaml", "default: 4\n");
    assert_logs_are("a: loss=9@1 lr=1 seed=2 b/csv/version_0: " POINTS " opt/lr=3");
}

TEST(only_the_copies_that_loggers_keep_are_left_out)
{
    put_finished("20250101/artifacts/metrics.csv", TABLE);
    put_finished("mlruns/1/0123456789abcdef0123456789abcdef/artifacts/deep/metrics.csv", TABLE);
    put_finished("wandb/run-20250101_120000-abc/files/metrics.csv", TABLE);
    put_finished("env/lib/site-packages/x/metrics.csv", TABLE);
    assert_logs_are("20250101/artifacts: " POINTS);
}

static void put_many(const char *format, int count, const char *content)
{
    for (int i = 0; i < count; i++) {
        char *const name = xformat("%s%d%s", format, i, strchr(format, '=') ? "/about.txt" : ".csv");
        put_finished(name, content);
        free(name);
    }
}

static size_t files_opened(const struct model *m)
{
    return m->sets_by_name.len;
}

TEST(a_few_files_decide_for_a_crowd)
{
    put_many("data/item", 200, "x,y\n1,2\n");
    put_many("folders/id=", LIMIT_TEXT_FOLDERS + 1, "a cat\n");
    put_finished("data/metrics.csv", TABLE);
    put_many("data/sub/item", LIMIT_TEXT_FILES_ELSEWHERE + 1, "x,y\n1,2\n");
    put_many("trials/t", LIMIT_TEXT_FILES + 1, TABLE);
    struct loaded *const l = load_once("logs");
    assert_int_equal(l->model.runs.len, LIMIT_TEXT_FILES + 2);
    assert_int_equal(files_opened(&l->model), l->model.runs.len + 200); /* those beside a log are all looked at */
    load_end(l);
}

static void put_state(const char *directory, int steps, int loss, double age)
{
    struct buffer state = {0};
    char *const path = xformat("logs/%s/trainer_state.json", directory);
    buffer_printf(&state, "{\"global_step\": %d, \"max_steps\": 3, \"log_history\": [", steps);
    for (int step = 1; step <= steps; step++)
        buffer_printf(&state, "%s{\"step\": %d, \"loss\": %d}", step > 1 ? "," : "", step, loss);
    buffer_puts(&state, "]}");
    file_write(path, buffer_bytes(&state));
    file_make_old(path, age);
    buffer_free(&state);
    free(path);
}

TEST(the_newest_state_counts_unless_a_copy_explains_the_times)
{
    put_state("checkpoint-3", 3, 5, 100);
    put_state("checkpoint-2", 2, 5, 90);
    assert_logs_are("loss=5@1 loss=5@2 max_steps=3");
    put_state("checkpoint-3", 3, 5, 100);
    put_state("checkpoint-2", 2, 6, 99.5);
    assert_logs_are("loss=5@1 loss=5@2 loss=5@3 max_steps=3");
    put_state("checkpoint-3", 3, 5, 100);
    put_state(".", 2, 5, 10);
    assert_logs_are("loss=5@1 loss=5@2 loss=5@3 max_steps=3");
    put_state("checkpoint-3", 3, 5, 10000);
    assert_reads("trainer_state.json",
                 "{\"global_step\": 0, \"max_steps\": 0, \"log_history\": [{\"step\": 0, \"eval_loss\": 1}]}",
                 "loss=5@1 loss=5@2 loss=5@3 max_steps=3");
    put_state("checkpoint-3", 3, 5, 100);
    put_state("checkpoint-2", 2, 6, 10.5);
    put_state("checkpoint-1", 1, 6, 10);
    assert_logs_are("loss=6@1 loss=6@2 max_steps=3");
    for (int loss = 5; loss <= 6; loss++) {
        put_state("checkpoint-3", 3, 5, 100);
        put_state("checkpoint-2", 2, loss, 90);
        file_overwrite("logs/checkpoint-2/optimizer.bin", 100 << 20, bytes_of("slow to copy"));
        assert_logs_are(loss == 5 ? "loss=5@1 loss=5@2 loss=5@3 max_steps=3" : "loss=6@1 loss=6@2 max_steps=3");
    }
}

TEST(counting_tokens_does_not_make_an_entry_the_summary)
{
    put_finished("trainer_state.json", "{\"global_step\": 1, \"max_steps\": 9, \"log_history\": "
                                       "[{\"step\": 1, \"loss\": 2, \"train_runtime\": 3}]}");
    struct loaded *const l = load_once("logs");
    assert_int_equal(l->model.runs.at[0]->facts.outcome, OUTCOME_RUNNING);
    load_end(l);
    assert_logs_are("loss=2@1 train_runtime=3@1 max_steps=9");
}

TEST(a_last_line_is_held_back_only_while_it_may_grow)
{
    file_write("logs/metrics.csv", bytes_of("step,a\n1,2\n2,0.1"));
    assert_logs_are("a=2@1");
    assert_reads("metrics.csv", "step,a\n1,2\n2,0.1", "a=2@1 a=0.1@2");
    assert_reads("metrics.csv", "step,a,b\n1,2,3\n2,0.1", "a=2@1 b=3@1");
    file_write("logs/metrics.csv", bytes_of("step,a\n1,2\n2,nan"));
    assert_logs_are("a=2@1 a=NaN@2");
    file_write("logs/metrics.csv", bytes_of("step,a,note\n1,2,x\n2,3,\"a table:\n7,8,9\n"));
    assert_logs_are("a=2@1");
}

TEST(an_old_compressed_file_with_no_end_is_damaged)
{
    enum { FLUSH_MARK = 4, DAY = 86400 };
    struct buffer packed = {0};
    compress_append(&packed, bytes_of(TABLE), COMPRESS_GZIP, false);
    for (int variant = 0; variant < 3; variant++) {
        file_write("logs/metrics.csv.gz", bytes_at(packed.at, packed.len - (variant ? FLUSH_MARK : 0)));
        file_make_old("logs/metrics.csv.gz", variant == 1 ? 0 : DAY);
        assert_logs_are(variant < 2 ? POINTS : POINTS " !the compressed file is");
    }
    buffer_free(&packed);
}
