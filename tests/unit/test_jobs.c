/* Which sources are one job, and what the job's run takes from them. */
#include "load/fetch/checkpoint_order.h"
#include "query/console.h"
#include "query/runs/best_checkpoint.h"
#include "query/runs/progress.h"
#include "query/runs/run_sources.h"
#include "query/runs/run_state.h"
#include "support/brief.h"
#include "support/events.h"
#include "support/files.h"
#include "support/jobs.h"
#include "support/random.h"
#include "support/test.h"
#include "support/wandb.h"
#include "support/weight_files.h"

#include "base/clock.h"
#include "model/run_relations.h"

#include <math.h>

#define EVENTS "/events.out.tfevents.1"
#define WANDB(id) "wandb/run-20260101_120000-" id
#define WANDB_FILE(id) WANDB(id) "/run-" id ".wandb"
#define CRASH "Traceback (most recent call last):\n  File \"train.py\", line 3, in <module>\nValueError: bad\n"

#define MEANS "step 10 loss 2.75\nstep 20 loss 2.52\nstep 30 loss 2.31\nstep 40 loss 2.25\n"

enum { HOUR = 3600 };

static const struct training first = {1, 0, 120};
static const struct training second = {2, 0, 120};

/* A file of a project. For a console, `extra` is its first line, and for W&B the output_dir in its config. */
struct log {
    const char *path;
    struct training training;
    enum job_logger logger;
    const char *extra, *ending;
};

static struct buffer content_of(struct log log)
{
    struct buffer out = {0};
    if (log.extra && log.logger == AS_WANDB)
        wandb_log(&out, "config { items { key: 'output_dir' json: '\"%s\"' } }", log.extra);
    else if (log.extra)
        buffer_printf(&out, "%s\n", log.extra);
    training_log(&out, log.training, log.logger);
    buffer_puts(&out, log.ending ? log.ending : "");
    return out;
}

static void write_part(const char *name, struct bytes content)
{
    char *const path = xformat("logs/%s", name);
    file_write(path, content);
    file_make_old(path, HOUR);
    free(path);
}

static void put(struct log log)
{
    struct buffer content = content_of(log);
    write_part(log.path, buffer_bytes(&content));
    buffer_free(&content);
}

#define PUT(...) put((struct log){__VA_ARGS__})

static void assert_sources(const struct model *m, const char *expected)
{
    struct buffer found = {0};
    VEC_EACH (i, &m->runs) {
        buffer_repeat(&found, "; ", i > 0);
        run_put_sources(&found, m->runs.at[i]);
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
}

/* Each run's sources, with semicolons between the runs. Removes the files. */
static void assert_jobs(const char *expected)
{
    struct loaded *const l = load_once("logs");
    assert_sources(&l->model, expected);
    load_end(l);
    remove_tree("logs");
}

TEST(sources_with_one_curve_are_one_job)
{
    PUT("tb/a" EVENTS, first, AS_EVENTS);
    PUT("tb/b" EVENTS, second, AS_EVENTS);
    PUT("csv/x/metrics.csv", second, AS_TABLE);
    PUT(WANDB_FILE("abcd1234"), first, AS_WANDB);
    PUT("slurm-1.out", first, AS_CONSOLE);
    PUT("slurm-2.out", {3, 0, 120}, AS_CONSOLE);
    assert_jobs("slurm-2; tb/a, " WANDB("abcd1234") ", slurm-1; tb/b, csv/x");
}

TEST(a_sparser_curve_that_counts_from_one_is_the_same)
{
    struct buffer events = {0};
    struct buffer console = {0};
    for (int step = 0; step < 2000; step++) {
        log_scalar(&events, ENCODING_SIMPLE, "loss", step, training_loss(1, step));
        if (step % 250 == 249)
            buffer_printf(&console, "iter %d loss %.3f\n", step + 1, training_loss(1, step));
    }
    write_part("a" EVENTS, buffer_bytes(&events));
    write_part("job.out", buffer_bytes(&console));
    assert_jobs("a, job");
    buffer_free(&events);
    buffer_free(&console);
}

TEST(a_schedule_or_a_few_coarse_values_are_no_evidence)
{
    put_finished("a/metrics.csv", "step,lr,loss\n1,0.12345,2.1\n2,0.23456,1.4\n3,0.34567,1.2\n");
    put_finished("job.out", "step 1 lr 0.12345 loss 2.1\nstep 2 lr 0.23456 loss 1.4\nstep 3 lr 0.34567 loss 1.2\n");
    assert_jobs("a; job");
}

TEST(curves_that_part_later_are_two_jobs)
{
    struct buffer console = {0};
    training_log(&console, (struct training){1, 0, 1970}, AS_CONSOLE);
    training_log(&console, (struct training){2, 1970, 1990}, AS_CONSOLE);
    write_part("job.out", buffer_bytes(&console));
    PUT("a" EVENTS, {1, 0, 1990}, AS_EVENTS);
    assert_jobs("a; job");
    buffer_free(&console);
}

TEST(twins_stay_apart_unless_something_tells_whose_a_source_is)
{
    const struct training later = {1, 0, 120, 40};
    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT("runs/b" EVENTS, later, AS_EVENTS);
    PUT("job.out", first, AS_CONSOLE);
    assert_jobs("job; runs/a; runs/b");

    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT("one.out", first, AS_CONSOLE);
    PUT("two.out", first, AS_CONSOLE);
    assert_jobs("one; runs/a; two");

    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT("runs/b" EVENTS, later, AS_EVENTS);
    PUT(WANDB_FILE("abcd1234"), later, AS_WANDB);
    PUT("job.out", first, AS_CONSOLE, "Saving to runs/a/ckpt_0.pt");
    assert_jobs("runs/a, job; runs/b, " WANDB("abcd1234"));

    PUT("a/run" EVENTS, first, AS_EVENTS);
    PUT("b/run" EVENTS, first, AS_EVENTS);
    PUT("a/table/metrics.csv", first, AS_TABLE);
    PUT("b/table/metrics.csv", first, AS_TABLE);
    assert_jobs("a/run, a/table; b/run, b/table");
}

TEST(a_twin_with_another_logger_is_another_job)
{
    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT(WANDB_FILE("abcd1234"), {1, 0, 120, 40}, AS_WANDB, "runs/a");
    assert_jobs("runs/a; " WANDB("abcd1234"));

    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT("job.out", first, AS_CONSOLE, "writing to runs/b");
    assert_jobs("job; runs/a");

    /* The console has both their curves, and must not be a bridge between them. */
    PUT("runs/a" EVENTS, first, AS_EVENTS);
    PUT(WANDB_FILE("abcd1234"), {1, 0, 120, 40}, AS_WANDB);
    PUT("job.out", first, AS_CONSOLE, "wandb: Run data is saved locally in /x/" WANDB("abcd1234"));
    assert_jobs("runs/a; " WANDB("abcd1234") ", job");
}

TEST(a_twin_that_printed_hours_later_is_another_job)
{
    for (int is_late = 0; is_late < 2; is_late++) {
        PUT("a" EVENTS, {1, 0, 120, clock_wall() - time_of_step(120) - 3 * HOUR}, AS_EVENTS);
        PUT("job.out", {1, 0, 160}, AS_CONSOLE);
        file_make_old("logs/a" EVENTS, 3 * HOUR);
        file_make_old("logs/job.out", is_late ? HOUR : 3 * HOUR);
        assert_jobs(is_late ? "a; job" : "a, job");
    }
}

TEST(a_name_outweighs_a_running_mean_but_not_another_validation_loss)
{
    PUT("a" EVENTS, first, AS_EVENTS);
    put_finished("job.out", "Saving to a\n" MEANS);
    assert_jobs("a, job");
    PUT("a" EVENTS, first, AS_EVENTS);
    PUT("job.out", second, AS_CONSOLE, "Saving to a");
    assert_jobs("a; job");
}

TEST(a_console_that_goes_on_to_another_training_joins_none)
{
    struct buffer console = {0};
    training_log(&console, first, AS_CONSOLE);
    buffer_puts(&console, "Training complete\n");
    training_log(&console, (struct training){2, 120, 200}, AS_CONSOLE);
    write_part("folds.out", buffer_bytes(&console));
    PUT("a" EVENTS, first, AS_EVENTS);
    assert_jobs("a; folds");
    buffer_free(&console);
}

TEST(a_state_that_an_earlier_job_left_is_not_the_new_jobs)
{
    struct buffer events = {0};
    for (int step = 10; step <= 40; step += 10)
        log_scalar(&events, ENCODING_SIMPLE, "train/loss", step, training_loss(2, step));
    write_part("out/runs/new" EVENTS, buffer_bytes(&events));
    PUT("out/checkpoint-200/trainer_state.json", {1, 0, 200}, AS_STATE);
    struct loaded *const l = load_once("logs");
    assert_int_equal(l->model.runs.at[0]->facts.outcome, OUTCOME_UNKNOWN);
    assert_int_equal(l->model.runs.at[0]->last_step, 40);
    load_end(l);
    buffer_free(&events);
}

TEST(an_evaluation_that_crashes_does_not_fail_the_training)
{
    PUT("a" EVENTS, first, AS_EVENTS);
    put_finished("a/eval.out", CRASH);
    struct loaded *const l = load_once("logs");
    assert_int_equal(l->model.runs.at[0]->facts.outcome, OUTCOME_UNKNOWN);
    load_end(l);
}

TEST(a_console_names_where_it_writes_and_not_what_it_reads)
{
    static const struct {
        const char *line;
        bool names;
    } cases[] = {
        {"writing to runs/a", true},
        {"Results saved to \033[1m/home/me/project/runs/a\033[0m", true},
        {"Namespace(init_from='runs/b', out_dir='./runs/a/', lr=0.1)", true},
        {"[INFO] Saving model checkpoint to runs/a/checkpoint-500.", true},
        {"  \"log_dir\": \"runs/a\",", true},
        {"Logging to runs/a/train.log", true},
        {"Loading the teacher from runs/a/ckpt_9.pt", false},
        {"Namespace(out_dir='elsewhere', resume='runs/a')", false},
        {"Saving evaluation results to runs/a", false},
        {"checkpoint_dir: runs/a", false},
        {"runs/a", false},
        {"writing to runs", false},
        {"writing to other/a", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        PUT("runs/a" EVENTS, first, AS_EVENTS);
        PUT("runs/b" EVENTS, second, AS_EVENTS);
        PUT("slurm/job.out", {0}, AS_CONSOLE, cases[i].line, CRASH);
        struct loaded *const l = load_once("logs");
        assert_that(model_run(&l->model, name_of("runs/a"))->sources.len == 1U + cases[i].names, "%s", cases[i].line);
        assert_int_equal(l->model.runs.len, 3 - cases[i].names);
        load_end(l);
    }
}

TEST(jobs_that_reuse_an_output_directory_stay_apart)
{
    PUT("results/checkpoint-120/trainer_state.json", second, AS_STATE);
    PUT(WANDB_FILE("abcd1234"), first, AS_WANDB, "./results");
    PUT(WANDB_FILE("efgh5678"), {2, 0, 120, HOUR}, AS_WANDB, "./results");
    PUT("one.out", first, AS_CONSOLE, "Saving to results");
    PUT("two.out", second, AS_CONSOLE, "Saving to results");
    assert_jobs("results, " WANDB("efgh5678") ", two; " WANDB("abcd1234") ", one");
}

TEST(a_jobs_directory_joins_what_is_in_it)
{
    put_finished("out/1/.hydra/config.yaml", "lr: 1\n");
    PUT("out/1/mine" EVENTS, first, AS_EVENTS);
    put_finished("out/1/other/metrics.csv", "step,f1\n1,0.5\n2,0.7\n");
    PUT("exp/tensorboard/version_0" EVENTS, {3, 0, 120}, AS_EVENTS);
    put_finished("exp/train.log", MEANS);
    write_part("exp/" WANDB_FILE("abcd1234"), bytes_at(":W&B\xe1\xbe", 7));
    assert_jobs("exp/tensorboard/version_0, exp/" WANDB("abcd1234") ", exp; out/1/mine, out/1/other");

    /* A project's directory is no job's, even with one source of each kind. */
    PUT("a" EVENTS, first, AS_EVENTS);
    PUT("b/metrics.csv", second, AS_TABLE);
    PUT(WANDB_FILE("abcd1234"), {3, 0, 120}, AS_WANDB);
    PUT("nohup.out", {4, 0, 120}, AS_CONSOLE);
    assert_jobs(".; a; b; " WANDB("abcd1234"));
    PUT("tensorboard" EVENTS, {1, 0, 70}, AS_EVENTS);
    PUT("csv/metrics.csv", {2, 0, 70}, AS_TABLE);
    assert_jobs("csv; tensorboard");
}

TEST(a_shared_console_is_offered_to_each_of_its_jobs)
{
    struct buffer console = {0};
    training_log(&console, first, AS_CONSOLE);
    training_log(&console, second, AS_CONSOLE);
    write_part("sweep.out", buffer_bytes(&console));
    put_finished("named.out", "writing to a\nwriting to b\n");
    PUT("a" EVENTS, first, AS_EVENTS);
    PUT("b" EVENTS, second, AS_EVENTS);
    struct loaded *const l = load_once("logs");
    assert_sources(&l->model, "a; b; sweep");
    for (size_t i = 0; i < 2; i++) {
        assert_non_null(run_console_in(l->model.runs.at[i], name_of("logs/sweep.out")));
        assert_non_null(run_console_in(l->model.runs.at[i], name_of("logs/named.out")));
    }
    load_end(l);
    buffer_free(&console);
}

TEST(hydras_jobs_are_titled_and_announced_by_their_overrides)
{
    for (int job = 0; job < 2; job++) {
        put_finished(job ? "1/.hydra/overrides.yaml" : "0/.hydra/overrides.yaml",
                     job ? "- lr=0.2\n- password=abc\n" : "- lr=0.1\n- 'net=a:b'\n");
        PUT(job ? "1/csv/metrics.csv" : "0/csv/metrics.csv", job ? first : second, AS_TABLE);
    }
    put_finished("sweep.out", "[2026-01-01 12:00:00,000][HYDRA] \t#0 : lr=0.1 net=a:b\n");
    struct loaded *const l = load_once("logs");
    assert_sources(&l->model, "0/csv, sweep; 1/csv");
    assert_string_equal(l->model.runs.at[0]->facts.title->text, "lr=0.1 net=a:b");
    assert_string_equal(l->model.runs.at[1]->facts.title->text, "lr=0.2 password=********");
    load_end(l);
}

TEST(a_later_source_continues_the_first_and_tells_how_the_job_ended)
{
    PUT("out/checkpoint-80/trainer_state.json", {1, 0, 80}, AS_STATE);
    PUT(WANDB_FILE("abcd1234"), first, AS_WANDB);
    PUT("job.out", {1, 0, 140}, AS_CONSOLE, NULL, CRASH);
    struct loaded *const l = load_once("logs");
    const struct run *const run = l->model.runs.at[0];
    const struct series *const loss = run_scalars(run, name_of("train/loss"));
    assert_int_equal(run_series_of(run, KIND_SCALAR).len, 2);
    assert_string_equal(loss->tag->text, "loss");
    assert_int_equal(series_count(loss), 14);
    assert_true(number_real(series_point(loss, 11).value) == training_loss(1, 120));
    assert_int_equal(run->last_step, 140);
    assert_int_equal(run_progress(run, 0, 0).planned_steps, 200);
    assert_int_equal(run->facts.cause, CAUSE_ERROR);

    struct buffer reasons = {0};
    source_put_reasons(&reasons, run, run->sources.at[1]);
    assert_string_equal(buffer_text(&reasons), "joined to 1: same curves");
    buffer_free(&reasons);
    model_set_naming(&l->model, (struct run_naming){.split = true});
    model_settle(&l->model);
    assert_sources(&l->model, "job; out; " WANDB("abcd1234"));
    assert_int_equal(count_scalars(l, "out", "loss"), 8);
    load_end(l);
}

TEST(another_curve_in_a_later_source_continues_nothing)
{
    PUT("a" EVENTS, {1, 0, 80}, AS_EVENTS);
    PUT("a/train.log", second, AS_CONSOLE);
    struct loaded *const l = load_once("logs");
    assert_int_equal(count_scalars(l, "a", "Loss/train"), 8);
    assert_int_equal(l->model.runs.at[0]->last_step, 80);
    load_end(l);
}

static const struct log resumed[] = {
    {"out/runs/Jan01_10-00-00_box" EVENTS, {5, 0, 100}, AS_EVENTS},
    {"out/runs/Jan01_11-00-00_box" EVENTS, {5, 80, 160, HOUR}, AS_EVENTS},
    {"out/checkpoint-160/trainer_state.json", {5, 0, 160}, AS_STATE},
    {"slurm-9.out", {5, 0, 100}, AS_CONSOLE, NULL, CRASH},
    {"slurm-10.out", {5, 80, 160}, AS_CONSOLE},
};

TEST(a_later_try_goes_on_and_clears_the_failure)
{
    for (size_t i = 0; i < COUNT_OF(resumed); i++)
        put(resumed[i]);
    struct loaded *l = load_once("logs");
    assert_sources(&l->model, "out/runs/Jan01_10-00-00_box, out/runs/Jan01_11-00-00_box, slurm-9, slurm-10");
    assert_int_not_equal(l->model.runs.at[0]->facts.outcome, OUTCOME_FAILED);
    assert_int_equal(count_scalars(l, "out/runs/Jan01_10-00-00_box", "Loss/train"), 16);
    load_end(l);
    remove_tree("logs");

    PUT("a/log.txt", {5, 0, 100}, AS_CONSOLE);
    PUT("a/train.log", {5, 80, 160}, AS_CONSOLE);
    l = load_once("logs");
    assert_int_equal(l->model.runs.at[0]->writers, 1);
    assert_int_equal(count_scalars(l, "a", "loss"), 16);
    load_end(l);
}

TEST(a_try_may_have_gone_another_way_after_the_checkpoint)
{
    struct buffer console = {0};
    training_log(&console, (struct training){5, 0, 80}, AS_CONSOLE);
    training_log(&console, (struct training){6, 80, 130}, AS_CONSOLE);
    for (int is_resumed = 0; is_resumed < 2; is_resumed++) {
        write_part("slurm-9.out", buffer_bytes(&console));
        put(resumed[2]);
        if (is_resumed)
            put(resumed[4]);
        assert_jobs(is_resumed ? "out, slurm-9, slurm-10" : "out; slurm-9");
    }
    buffer_free(&console);
}

TEST(standard_output_that_repeats_a_jobs_log_adds_no_second_line)
{
    PUT("runs/a/train.log", first, AS_CONSOLE);
    PUT("job.out", first, AS_CONSOLE, "Logging to runs/a", CRASH);
    struct loaded *const l = load_once("logs");
    assert_sources(&l->model, "runs/a, job");
    assert_int_equal(count_scalars(l, "runs/a", "loss"), 12);
    assert_int_equal(run_state(l->model.runs.at[0], 0), STATE_FAILED);
    load_end(l);
    remove_tree("logs");
    PUT("a" EVENTS, first, AS_EVENTS);
    PUT("text/a.log", first, AS_CONSOLE);
    PUT("job.out", first, AS_CONSOLE);
    assert_jobs("a, text/a, job");
}

TEST(a_hyperparameter_comes_from_the_first_source_that_has_it)
{
    struct buffer log = {0};
    wandb_log(&log, "config { items { key: 'opt.lr' json: '2' } items { key: 'epochs' json: '3' } }");
    training_log(&log, first, AS_WANDB);
    write_part(WANDB_FILE("abcd1234"), buffer_bytes(&log));
    PUT("a" EVENTS, first, AS_EVENTS);
    put_finished("a/config.yaml", "opt:\n  lr: 1\n");
    struct loaded *const l = load_once("logs");
    assert_int_equal(run_hparams(l->model.runs.at[0]).len, 2);
    assert_true(number_real(run_hparam(l->model.runs.at[0], name_of("opt/lr")).number) == 1);
    assert_true(run_plan(l->model.runs.at[0]).epochs == 3);
    load_end(l);
    buffer_free(&log);
}

static void put_weights(const char *name)
{
    struct buffer file = {0};
    safetensors_put_header(&file, bytes_of("{\"w\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}"));
    buffer_putc(&file, 1);
    write_part(name, buffer_bytes(&file));
    buffer_free(&file);
}

/* For each checkpoint that has an owner, its path and the owner, with * if it is the best. Removes the files. */
static void assert_checkpoints(const char *expected)
{
    struct loaded *const l = load_once("logs");
    listed_checkpoints all = {0};
    struct buffer found = {0};
    checkpoints_list(&all, &l->model, asset_is_checkpoint);
    checkpoints_judge(&all, &l->model, NULL);
    VEC_EACH (i, &all) {
        const struct bytes path = bytes_from(checkpoint_address(&all.at[i]), strlen("logs/"));
        if (all.at[i].asset.owner)
            buffer_printf(&found, "%s%.*s:%s%s", found.len ? " " : "", (int)path.len, path.data,
                          all.at[i].asset.owner->text, all.at[i].is_best ? "*" : "");
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    VEC_FREE(&all);
    load_end(l);
    remove_tree("logs");
}

#define ST ".safetensors"

TEST(a_checkpoint_belongs_to_the_job_that_saved_it_or_to_none)
{
    PUT("nohup.out", {9, 0, 120}, AS_CONSOLE);
    PUT("runs/a/csv/version_0/metrics.csv", first, AS_TABLE);
    PUT("tb/b" EVENTS, second, AS_EVENTS);
    PUT(WANDB_FILE("abcd1234"), {3, 0, 120}, AS_WANDB, "/scratch/saves/c");
    put_weights("runs/a/checkpoints/x" ST);
    put_weights("runs/unlogged/x" ST);
    put_weights("checkpoints/b/x" ST);
    put_weights("project/abcd1234/checkpoints/x" ST);
    put_weights("saves/c/x" ST);
    put_weights("pretrained/x" ST);
    assert_checkpoints("checkpoints/b/x" ST ":tb/b project/abcd1234/checkpoints/x" ST ":" WANDB(
        "abcd1234") " runs/a/checkpoints/x" ST ":runs/a/csv/version_0 saves/c/x" ST ":" WANDB("abcd1234"));
}

TEST(the_best_checkpoint_is_the_best_that_exists_and_was_validated)
{
    PUT("a" EVENTS, {1, 0, 200}, AS_EVENTS);
    put_weights("a/checkpoint-90/model" ST);
    put_weights("a/checkpoint-160/model" ST);
    put_weights("a/checkpoint-200/model" ST);
    assert_checkpoints("a/checkpoint-90:a a/checkpoint-160:a* a/checkpoint-200:a");

    put_finished("a/metrics.csv", "step,val_acc\n9,0.5\n19,0.7\n29,0.6\n");
    put_weights("a/step20" ST);
    put_weights("a/step30" ST);
    put_weights("a/best" ST);
    assert_checkpoints("a/step20" ST ":a* a/step30" ST ":a a/best" ST ":a");

    put_finished("a/metrics.csv", "step,val_acc\n9,0.5\n19,0.7\n29,0.6\n");
    put_weights("a/step30" ST);
    put_weights("a/best" ST);
    assert_checkpoints("a/step30" ST ":a a/best" ST ":a*");

    put_finished("a/metrics.csv", "step,loss\n10,2\n20,1\n");
    put_weights("a/step20" ST);
    assert_checkpoints("a/step20" ST ":a");
}

TEST(a_checkpoint_from_before_the_job_is_not_its_best)
{
    PUT("a" EVENTS, {1, 0, 160, clock_wall() - time_of_step(160) - HOUR}, AS_EVENTS);
    put_weights("a/step80" ST);
    put_weights("a/step160" ST);
    file_make_old("logs/a/step80" ST, 5 * HOUR);
    assert_checkpoints("a/step80" ST ":a a/step160" ST ":a*");
}

TEST(epochs_in_names_may_count_from_zero_or_from_one)
{
    static const char log[] = "epoch,val_loss\n0,5\n1,4\n2,1\n3,2\n4,3\n";
    static const char *const cases[][4] = {
        {"a/epoch0" ST, "a/epoch2" ST, "a/epoch3" ST, "a/epoch0" ST ":a a/epoch2" ST ":a* a/epoch3" ST ":a"},
        {"a/epoch2" ST, "a/epoch3" ST, "a/epoch5" ST, "a/epoch2" ST ":a a/epoch3" ST ":a* a/epoch5" ST ":a"},
        {"a/epoch1" ST, "a/epoch2" ST, "a/epoch3" ST, "a/epoch1" ST ":a a/epoch2" ST ":a a/epoch3" ST ":a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_finished("a/history.csv", log);
        for (size_t j = 0; j < 3; j++)
            put_weights(cases[i][j]);
        assert_checkpoints(cases[i][3]);
    }
}

/* Three twins, a resumed job, and some that are plain. */
static const struct log project[] = {
    {"runs/a" EVENTS, {1, 0, 120}, AS_EVENTS},
    {"runs/b" EVENTS, {1, 0, 120, 100}, AS_EVENTS},
    {"runs/c" EVENTS, {1, 0, 120, 200}, AS_EVENTS},
    {WANDB_FILE("abcd1234"), {1, 0, 160, 100}, AS_WANDB},
    {"a.out", {1, 0, 120}, AS_CONSOLE, "writing to runs/a", CRASH},
    {"doubt.out", {1, 0, 120}, AS_CONSOLE},
    {"csv/d/metrics.csv", {2, 0, 120}, AS_TABLE},
    {"d.out", {2, 0, 200}, AS_CONSOLE},
    {"e.out", {3, 0, 120}, AS_CONSOLE},
};

TEST(the_order_in_which_files_appear_and_grow_does_not_change_the_runs)
{
    enum { FILES = COUNT_OF(project) + COUNT_OF(resumed), ROUNDS = 6, CHANGES = 24 };
    struct buffer contents[FILES];
    struct log logs[FILES];
    struct random r = {26};
    for (size_t i = 0; i < FILES; i++) {
        logs[i] = i < COUNT_OF(project) ? project[i] : resumed[i - COUNT_OF(project)];
        contents[i] = content_of(logs[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        size_t written[FILES] = {0};
        make_directory("logs");
        struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING});
        for (size_t change = 0, start = random_below(&r, FILES); change < CHANGES + FILES; change++) {
            const size_t i = change < CHANGES ? random_below(&r, FILES) : (start + change) % FILES;
            const size_t left = contents[i].len - written[i];
            const bool is_partial = change < CHANGES && logs[i].logger != AS_STATE;
            const size_t part = is_partial ? 1 + random_below(&r, contents[i].len) : left;
            written[i] += MIN(left, part);
            while ((logs[i].logger == AS_TABLE || logs[i].logger == AS_CONSOLE) &&
                   buffer_text(&contents[i])[written[i] - 1] != '\n')
                written[i]++;
            if (left)
                write_part(logs[i].path, bytes_at(buffer_bytes(&contents[i]).data, written[i]));
            if (change < CHANGES && random_one_in(&r, 8)) {
                remove_tree(name_format("logs/%s", logs[i].path)->text);
                written[i] = 0;
            }
            loader_refresh(l->loader);
            assert_catches_up(l);
        }
        assert_sources(&l->model,
                       "csv/d, d; doubt; e; out/runs/Jan01_10-00-00_box, out/runs/Jan01_11-00-00_box, slurm-9, "
                       "slurm-10; runs/a, a; runs/b, " WANDB("abcd1234") "; runs/c");
        load_end(l);
        remove_tree("logs");
    }
    for (size_t i = 0; i < FILES; i++)
        buffer_free(&contents[i]);
}
