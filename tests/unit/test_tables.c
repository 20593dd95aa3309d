/* What the rows of a table mean: its steps, its phases and runs, its clock, and whether it is a log at all. */
#include "base/iso_date.h"
#include "base/limits.h"
#include "support/brief.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

TEST(the_step_is_found_under_its_usual_spellings)
{
    static const char *const names[] = {"Step",  "Global Step",         "iter",       "steps",   "current_steps",
                                        "epoch", "trainer/global_step", "train_step", "Episode", "round"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *const table = xformat("%s,loss\n10,2\n20,1\n", names[i]);
        assert_reads("metrics.csv", table, "loss=2@10 loss=1@20");
        free(table);
    }
    assert_reads("metrics.csv", "time/step,loss\n7,2\n5,1\n", "loss=2@0 loss=1@1 time/step=7@0 time/step=5@1");
}

static int64_t plan_of(const char *content)
{
    put_finished("logging.jsonl", content);
    struct loaded *const l = load_once("logs");
    const int64_t plan = l->model.runs.at[0]->facts.planned_steps;
    load_end(l);
    return plan;
}

TEST(a_total_beside_the_step_is_the_plan)
{
    assert_int_equal(plan_of("{\"current_steps\": 10, \"total_steps\": 300, \"loss\": 2}\n"), 300);
    assert_logs_are("loss=2@10");
    assert_int_equal(plan_of("{\"loss\": 2, \"epoch\": 0.5, \"global_step/max_steps\": \"10/438\"}\n"
                             "{\"global_step\": 438, \"memory\": 1, \"log_history\": [{\"step\": 10, \"loss\": 2}]}\n"),
                     438);
    assert_logs_are("epoch=0.5@10 loss=2@10");
    assert_int_equal(plan_of("{\"epoch\": 1, \"iter\": \"10/50\", \"loss\": 2}\n"), 0);
}

TEST(a_step_that_starts_again_with_each_epoch_is_counted_on)
{
    assert_reads("log.csv", "epoch,step,a\n0,1,1\n0,2,2\n1,1,3\n1,2,4\n",
                 "a=1@1 a=2@2 a=3@3 a=4@4 epoch=0@1 epoch=0@2 epoch=1@3 epoch=1@4");
    assert_reads("log.csv", "epoch,batch,loss\n1,0,1\n1,10,2\n2,0,3\n",
                 "epoch=1@0 epoch=1@10 epoch=2@20 loss=1@0 loss=2@10 loss=3@20");
    /* Resumed from the start of the second epoch. */
    assert_reads("log.csv", "epoch,step,a\n0,1,1\n0,2,2\n1,1,3\n1,2,4\n2,1,5\n1,1,6\n",
                 "a=1@1 a=2@2 a=6@3 epoch=0@1 epoch=0@2 epoch=1@3");
    /* A global step that goes back is a restart. */
    assert_reads("log.csv", "epoch,step,a\n0,1,1\n0,2,2\n0,3,3\n0,4,4\n1,3,5\n",
                 "a=1@1 a=2@2 a=5@3 epoch=0@1 epoch=0@2 epoch=1@3");
}

TEST(a_step_that_counts_nothing_gives_way_to_the_episode)
{
    assert_reads("log.csv", "episode,step,reward\n1,12,1\n2,30,2\n3,9,3\n",
                 "reward=1@1 reward=2@2 reward=3@3 step=12@1 step=30@2 step=9@3");
    assert_reads("log.csv", "episode,steps,reward\n1,12,1\n2,30,2\n", "reward=1@1 reward=2@2 steps=12@1 steps=30@2");
}

TEST(a_table_written_newest_first_is_read_oldest_first)
{
    assert_reads("log.csv", "step,a\n3,3\n2,2\n1,1\n", "a=1@1 a=2@2 a=3@3");
    assert_reads("log.json", "[{\"step\": 3, \"a\": 3}, {\"step\": 2, \"a\": 2}, {\"step\": 1, \"a\": 1}]",
                 "a=1@1 a=2@2 a=3@3");
    assert_reads("log.csv", "step,a\n3,3\n2,2\n1,1\n2,5\n", "a=1@1 a=5@2");
}

TEST(a_phase_divides_the_rows_into_tags)
{
    assert_reads("log.csv", "epoch,phase,loss\n0,train,1\n0,valid,2\n1,train,3\n1,valid,4\n",
                 "train/loss=1@0 train/loss=3@1 val/loss=2@0 val/loss=4@1");
    /* Validation counts its own batches. */
    assert_reads(
        "log.csv", "epoch,set,step,loss\n0,train,1,1\n0,train,2,2\n0,val,1,3\n0,val,2,4\n0,val,3,5\n1,train,1,6\n",
        "epoch=0@1 epoch=0@2 epoch=0@2 epoch=0@2 epoch=0@2 epoch=1@3 train/loss=1@1 train/loss=2@2 train/loss=6@3 "
        "val/loss=3@2 val/loss=4@2 val/loss=5@2");
    assert_reads("log.jsonl",
                 "{\"step\": 1, \"type\": \"train\", \"loss\": 1}\n{\"step\": 5, \"type\": \"eval\", \"val_acc\": 2}\n",
                 "train/loss=1@1 val_acc=2@5");
}

TEST(openmmlab_keeps_its_names_unless_both_phases_have_them)
{
    assert_reads("20250615_101500.log.json",
                 "{\"gpus\": 7}\n{\"mode\": \"train\", \"epoch\": 1, \"iter\": 10, \"lr\": 1, \"loss\": 2}\n"
                 "{\"mode\": \"val\", \"epoch\": 1, \"iter\": 64, \"lr\": 3, \"mIoU\": 4}\n",
                 "epoch=1@10 epoch=1@10 loss=2@10 lr=1@10 mIoU=4@10 val/lr=3@10 gpus=7");
}

TEST(a_metrics_name_divides_the_rows_into_tags)
{
    assert_reads("log.csv", "step,metric,value\n0,loss,1\n1,loss,2\n0,acc,3\n1,acc,4\n",
                 "acc=3@0 acc=4@1 loss=1@0 loss=2@1");
    assert_reads("log.csv", "step,class,iou\n0,cat,1\n0,dog,2\n1,cat,3\n1,dog,4\n",
                 "cat/iou=1@0 cat/iou=3@1 dog/iou=2@0 dog/iou=4@1");
}

TEST(a_models_name_divides_the_rows_into_runs)
{
    assert_reads("results.csv", "epoch,model,loss\n0,a,1\n1,a,2\n0,b,3\n1,b,4\n",
                 "a: loss=1@0 loss=2@1 b: loss=3@0 loss=4@1");
    assert_reads("results.csv", "model,seed,epoch,loss\na,1,0,1\na,2,0,2\nb,1,0,3\na,1,1,4\na,2,1,5\nb,1,1,6\n",
                 "a_seed1: loss=1@0 loss=4@1 a_seed2: loss=2@0 loss=5@1 b_seed1: loss=3@0 loss=6@1");
    assert_reads("results.csv", "epoch,model,loss\n0,a,1\n1,a,2\n", "loss=1@0 loss=2@1");
    /* A note that changes at a resume divides nothing. */
    assert_reads("log.csv", "step,note,a\n1,cold,1\n2,cold,2\n3,cold,3\n2,warm,4\n", "a=1@1 a=4@2");
}

TEST(text_that_never_comes_back_divides_nothing)
{
    assert_reads("log.csv", "when,epoch,a\nMon,0,1\nTue,0,2\nWed,1,3\nThu,1,4\n", "a=1@0 a=2@0 a=3@1 a=4@1");
}

TEST(a_number_that_changes_only_when_the_steps_start_again_divides_runs)
{
    assert_reads("results.csv", "lr,epoch,loss\n0.1,0,1\n0.1,1,2\n0.5,0,3\n0.5,1,4\n",
                 "lr0.1: loss=1@0 loss=2@1 lr0.5: loss=3@0 loss=4@1");
    assert_reads("results.csv", "lr,epoch,loss\n0.2,1,1\n0.1,2,2\n0.2,1,3\n0.1,2,4\n",
                 "loss=3@1 loss=4@2 lr=0.2@1 lr=0.1@2");
}

TEST(the_runs_in_one_table_share_its_settings)
{
    put_finished("config.yaml", "epochs: 2\n");
    assert_reads("cv.csv", "fold,epoch,loss\n0,0,1\n0,1,2\n1,0,3\n1,1,4\n",
                 "cv: epochs=2 cv/fold0: loss=1@0 loss=2@1 cv/fold1: loss=3@0 loss=4@1");
}

TEST(closing_rows_and_prose_cost_no_points)
{
    assert_reads("log.csv", "epoch,a\n0,1\n1,2\n-1,3\nbest,4\nFinished in 3s\n", "a=1@0 a=2@1");
    assert_reads("log.jsonl",
                 "{\"epoch\": 0, \"a\": 1}\n{\"epoch\": 1, \"a\": 2}\n{\"event\": \"best\", \"epoch\": 0, \"a\": 1}\n",
                 "a=1@0 a=2@1 best/a=1@0");
    assert_reads("log.csv", "date,step,a\n2025-06-15T15:06:40Z,1,1\nTotal,1,1\n", "a=1@1");
    assert_reads("log.csv", "epoch,a\n0,1\nepoch,a,b\n1,2,3\n", "a=1@0 a=2@1 b=3@1");
}

TEST(epochs_within_rounds_are_counted_on)
{
    assert_reads("log.csv", "round,epoch,a\n1,1,1\n1,2,2\n2,1,3\n", "a=1@1 a=2@2 a=3@3 round=1@1 round=1@2 round=2@3");
}

TEST(numbers_are_read_as_python_prints_them)
{
    assert_reads("log.csv",
                 "step,a,b\n1,np.float64(0.5),2\n2,tensor(0.25, device='cuda:0', grad_fn=<MeanBackward0>),3\n"
                 "3,tensor([4.]),\"Array(5., dtype=float32)\"\n",
                 "a=0.5@1 a=0.25@2 a=4@3 b=2@1 b=3@2 b=5@3");
    assert_reads("log.jsonl", "{\"step\": 1, \"a\": \"tensor(0.5)\", \"b\": [2]}\n", "a=0.5@1 b=2@1");
}

TEST(iso_dates_are_a_clock)
{
    static const char *const same[] = {"2025-06-15T15:06:40.5Z", "2025-06-15 15:06:40,500",
                                       "2025-06-15T17:06:40.5+02:00", "2025-06-15 10:06:40.500000-0500"};
    double time;
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_that(iso_date_parse(&(struct hour_memo){0}, bytes_of(same[i]), ZONE_UTC, &time) && time == 1750000000.5,
                    "%s", same[i]);
    assert_false(iso_date_parse(&(struct hour_memo){0}, bytes_of("2025-06-15T15:06:40 or so"), ZONE_UTC, &time));
    put_finished("log.csv", "started,when,step,a\n2020-01-01T00:00:00Z,2025-06-15T15:06:40Z,1,1\n");
    struct loaded *const l = load_once("logs");
    assert_true(series_last(find_series(l, ".", "a", KIND_SCALAR)).wall_time == 1750000000);
    load_end(l);
}

TEST(json_documents_are_tables_too)
{
    assert_reads("history.json", "{\"loss\": [3, 2], \"val_loss\": [4]}", "loss=3@0 loss=2@1 val_loss=4@0");
    assert_reads("history.json", "{\"loss\":{\"0\":3,\"1\":2}}", "loss=3@0 loss=2@1");
    assert_reads("history.json", "{\"train\": {\"loss\": [3, 2]}, \"val\": {\"loss\": [4]}}",
                 "train/loss=3@0 train/loss=2@1 val/loss=4@0");
    assert_reads("history.json", "{\"epoch_1\": {\"loss\": 3}, \"epoch_2\": {\"loss\": 2}}", "loss=3@1 loss=2@2");
    assert_reads("metrics.json", "[\n  {\n    \"epoch\": 1,\n    \"loss\": 3\n  }\n]", "loss=3@1");
    assert_reads("log.json", "{\n\"lr\": 1,\n\"history\": [{\"epoch\": 1, \"loss\": 3}]}", "loss=3@1");
    assert_reads("log.json", "[\n{\"step\": 1, \"loss\": 3},\n{\"step\": 2, \"loss\": 2},\n", "loss=3@1 loss=2@2");
    assert_reads("metrics.json",
                 "{\"a\": {\"steps\": [5, 6], \"values\": [1, 2]}, \"loss\": {\"steps\": [1, 2], \"values\": [3, 4]}}",
                 "a=1@5 a=2@6 loss=3@1 loss=4@2");
}

TEST(a_data_set_or_a_row_for_each_experiment_is_no_log)
{
    assert_reads("summary.csv", "model,seed,accuracy\na,0,0.5\nb,0,0.6\n", "");
    assert_reads("results.csv", "model,epoch,accuracy\na,10,0.5\nb,20,0.6\nc,30,0.7\n", "");
    assert_reads("results.csv", "lr,batch_size,accuracy\n1,32,0.5\n1,64,0.6\n", "");
    assert_reads("loss.csv", "image,loss\ncat.png,1\ndog.png,2\n", "");
    assert_reads("train.csv", "id,age,loss\n1,30,5\n2,40,6\n", "");
    assert_reads("shows.csv", "episode,rating\n1,8\n2,9\n3,7\n", "");
    assert_reads("payments.csv", "step,amount\n1,8\n1,9\n1,7\n", "");
    assert_reads("sensor.csv", "epoch,celsius\n1700000000,8\n1700000001,9\n", "");
    assert_reads("items.json", "[{\"id\": 1, \"price\": 2}, {\"id\": 2, \"price\": 3}]", "");
    assert_reads("x.csv", "step,amount\n1,8\n2,9\n", "x: amount=8@1 amount=9@2");
}

static const char *first_note(const char *name, const char *content)
{
    put_finished(name, content);
    struct loaded *const l = load_once("logs");
    log_file_list files = {0};
    model_noted_files(&l->model, &files);
    const char *const note = files.len ? log_file_note(files.at[0], 0)->text : "";
    VEC_FREE(&files);
    load_end(l);
    remove_tree("logs");
    return note;
}

TEST(what_looks_like_data_and_is_not_read_is_noted)
{
    assert_string_equal(first_note("log.csv", "step,a,speed,note\n1,1,12 ms,fine\n"),
                        "not read, since a cell must be one number: speed");
    assert_string_equal(first_note("log.jsonl", "{\"step\": 1, \"a\": 1, \"ap\": [1, 2]}\n"),
                        "not read, since a cell must be one number: ap");
    assert_non_null(strstr(first_note("summary.csv", "model,accuracy\na,0.5\nb,0.6\n"), "a row for each experiment"));
    assert_non_null(strstr(first_note("log.csv", "step,pr\xE9s\n1,1\n"), "not UTF-8"));
    assert_non_null(strstr(first_note("log.jsonl", "{\"step\": 1, \"a\": 1, \"b\": \"\xE9\"}\n"), "not UTF-8"));
    assert_string_equal(first_note("log.csv", "step,a,elapsed\n1,1,0:01:00\n"), "");
}

TEST(what_is_past_a_limit_names_it_and_costs_no_other_row)
{
    static const char rows[] = "{\"step\": 1, \"loss\": 2}\n{\"step\": 2, \"loss\": 1}\n";
    char *const name = xformat("%0*d", LIMIT_KEY_BYTES + 1, 7);
    char *const logs[] = {xformat("{\"step\": 0, \"%s\": 1}\n%s", name, rows),
                          xformat("{\"settings\": \"%*s\"}\n%s", LIMIT_LINE_BYTES / 2, "", rows),
                          xformat("{\"settings\": \"%*s\"}\n%s", LIMIT_LINE_BYTES, "", rows),
                          xformat("step,loss,%0*d\n1,2,3\n", LIMIT_LINE_BYTES, 7), xformat("{\"%s\": 1}", name)};
    assert_contains(first_note("log.jsonl", logs[0]), "the limit of 512 bytes");
    assert_reads("log.jsonl", logs[1], "loss=2@1 loss=1@2");
    assert_reads("log.jsonl", logs[2], "loss=2@1 loss=1@2 !a line past the limit ");
    assert_contains(first_note("log.csv", logs[3]), "its first line is past the limit of 4 MiB");
    put_finished("log.jsonl", rows);
    put_finished("config.json", logs[4]);
    struct loaded *const l = load_once("logs");
    assert_contains(model_in_brief(&l->model), "the limit of 512 bytes");
    load_end(l);
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        free(logs[i]);
    free(name);
}

/* Epochs of any length, with steps that may start again, a validation row, a resume and a second model. */
static void write_training(struct buffer *out, uint64_t seed)
{
    struct random r = {seed};
    const bool restarts = random_one_in(&r, 3);
    const bool has_phases = random_one_in(&r, 4);
    const size_t models = 1 + random_one_in(&r, 4);
    const size_t length = 1 + random_below(&r, 60);
    const size_t resume_at = random_below(&r, 200);
    buffer_printf(out, "epoch,step,loss%s%s\n", has_phases ? ",phase" : "", models > 1 ? ",model" : "");
    for (size_t model = 0; model < models; model++) {
        for (size_t row = 0, step = 0; row < 100; row++, step = row == resume_at ? step / 2 : step + 1) {
            buffer_printf(out, "%zu,%zu,%zu%s", step / length, restarts ? step % length : step, row,
                          !has_phases    ? ""
                          : row % 7 == 6 ? ",val"
                                         : ",train");
            buffer_puts(out, models == 1 ? "\n" : model ? ",deep\n" : ",wide\n");
        }
    }
}

/* Labels that are constant, rare, new in each row, or that come to divide the rows, at some row or after a restart. */
static void write_labelled(struct buffer *out, uint64_t seed)
{
    struct random r = {seed};
    const size_t kinds = 1 + random_below(&r, 3);
    const size_t change_odds = (size_t)1 << random_below(&r, 8);
    const size_t stay_odds = (size_t)2 << random_below(&r, 8);
    const size_t restart_at = 40 + random_below(&r, 300);
    const bool is_rare = random_one_in(&r, 3);
    for (size_t row = 0, step = 0, label = 0; row < 200; row++) {
        step = row == restart_at ? 0 : step + (row < 30 || !random_one_in(&r, stay_odds));
        label += row == restart_at || random_one_in(&r, change_odds);
        buffer_printf(out, "{\"step\": %zu, \"loss\": %zu", step, row);
        if (!is_rare || row % 5 == 0)
            buffer_printf(out, ", \"note\": \"n%zu\"", kinds == 3 ? label : label % (kinds + 1));
        buffer_puts(out, "}\n");
    }
}

TEST(a_table_with_labels_reads_alike_whole_and_in_pieces)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct buffer table = {0};
        write_labelled(&table, seed);
        file_write("logs/log.jsonl", buffer_bytes(&table));
        struct loaded *const l = load_once("logs");
        assert_true(l->model.runs.len > 0);
        assert_same_in_pieces(l, 2, 100 + 3 * seed);
        load_end(l);
        buffer_free(&table);
    }
}

TEST(a_letter_in_another_encoding_costs_none_of_rays_settings)
{
    put_finished(
        "result.json",
        "{\"loss\": 1, \"training_iteration\": 1, \"time_total_s\": 1, \"config\": {\"lr\": 2, \"a\": \"\xE9\"}}\n");
    struct loaded *const l = load_once("logs");
    assert_contains(model_in_brief(&l->model), "lr=2");
    load_end(l);
}

TEST(of_a_repeated_key_the_last_counts)
{
    assert_reads("log.jsonl", "{\"step\": 1, \"a\": 1, \"a\": 2}\n{\"step\": 2, \"a\": nan}\n", "a=2@1 a=NaN@2");
}

TEST(a_table_reads_alike_whole_in_pieces_and_as_it_grows)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct buffer table = {0};
        struct random r = {seed};
        write_training(&table, seed);
        file_write("logs/try.csv", bytes_of(""));
        struct loaded *const l =
            load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2, .piece_bytes = 48});
        for (size_t at = 0, len; at < table.len; at += len) {
            len = 1 + random_below(&r, 400);
            len = MIN(len, table.len - at);
            file_append("logs/try.csv", bytes_at(table.at + at, len));
            loader_refresh(l->loader);
            assert_catches_up(l);
        }
        assert_true(l->model.runs.len > 0);
        assert_same_in_pieces(l, 2, 100);
        load_end(l);
        remove_tree("logs");
        buffer_free(&table);
    }
}
