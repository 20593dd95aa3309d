/* What is read about processes, GPUs and Slurm jobs, and how it reaches a model. */
#include "base/clock.h"
#include "format/console/job_id.h"
#include "format/tfevents/event_name.h"
#include "io/procfs.h"
#include "load/monitor/gpu_report.h"
#include "load/monitor/slurm.h"
#include "load/remote/message_bytes.h"
#include "model/log_pace.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/test.h"
#include "support/wandb.h"

#include <math.h>
#include <unistd.h>

enum { MIB = 1 << 20, HOUR = 3600 };

TEST(an_event_files_name_gives_its_host_and_pid)
{
    static const struct {
        const char *ending, *host;
        int32_t pid;
    } cases[] = {{"17.box.55.0", "box", 55},
                 {"17.gpu-07.cluster.local.55.3.v2", "gpu-07.cluster.local", 55},
                 {"17.box.55.0_suffix.gz", "box", 55},
                 {"17.10.0.0.1.55.0", "10.0.0.1", 55},
                 {"17.10.0.0.1", "10.0.0.1", 0},
                 {"17.node.12.example", "node.12.example", 0},
                 {"17.box", "box", 0},
                 {"17", NULL, 0},
                 {"x.box.55.0", NULL, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct writer_claim claim =
            event_name_claim(name_bytes(name_format("events.out.tfevents.%s", cases[i].ending)));
        assert_that(claim.host == (cases[i].host ? name_of(cases[i].host) : NULL) && claim.pid == cases[i].pid, "%s",
                    cases[i].ending);
    }
}

TEST(a_consoles_name_or_text_gives_its_slurm_job)
{
    static const struct {
        const char *base, *line, *id;
    } cases[] = {{"slurm-4106.out", "SLURM_JOB_ID=9", "4106"},
                 {"slurm-4106_2.err", "", "4106_2"},
                 {"slurm-bert-4106.out", "", "4106"},
                 {"a.out", "SLURM_JOB_ID=9", "9"},
                 {"a.out", "Job ID: 123", "123"},
                 {"a.out", "slurmstepd: error: *** STEP 77.0 ON n1 CANCELLED AT x ***", "77"},
                 {"a.out", "Detected 1 oom_kill event in StepId=78.batch.", "78"},
                 {"a.out", "SLURM_JOB_ID=$(reboot)", NULL},
                 {"a.out", "worker of job_id=01000000 started", NULL},
                 {"train-4106.out", "job 3 of 9", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct job_id printed = {0};
        if (job_id_may_be_in(bytes_of(cases[i].line)))
            job_id_take_line(&printed, bytes_of(cases[i].line));
        assert_that(job_id_of_console(&printed, cases[i].base) == (cases[i].id ? name_of(cases[i].id) : NULL), "%s: %s",
                    cases[i].base, cases[i].line);
    }
}

TEST(a_processs_name_may_hold_anything)
{
    struct proc_stat stat;
    assert_true(
        proc_parse_stat(bytes_of("7 (a) Z 1 (b) S 42 7 7 0 -1 64 1 0 0 0 5 6 0 0 20 0 3 0 300 4096 12 9"), &stat));
    assert_string_equal(stat.name, "a) Z 1 (b");
    assert_true(stat.state == 'S' && stat.parent == 42 && stat.is_fork && !stat.is_kernel_thread && stat.threads == 3);
    assert_true(stat.start == 300 / (double)sysconf(_SC_CLK_TCK) &&
                stat.resident == 12 * (double)sysconf(_SC_PAGESIZE));
    assert_false(proc_parse_stat(bytes_of("7 (a) S 42 7"), &stat));
}

static const char report[] = "\n==============NVSMI LOG==============\n\n"
                             "Timestamp                   : Fri Jan  1 10:00:00 2027\n\n"
                             "Attached GPUs               : 2\n"
                             "GPU 00000000:07:00.0\n"
                             "    FB Memory Usage\n"
                             "        Total               : 81559 MiB\n"
                             "        Reserved            : 500 MiB\n"
                             "        Used                : 700 MiB\n"
                             "    BAR1 Memory Usage\n"
                             "        Total               : 131072 MiB\n"
                             "        Used                : 2 MiB\n"
                             "    Utilization\n"
                             "        GPU                 : 97 %\n"
                             "        Memory              : 40 %\n"
                             "    GPU Utilization Samples\n"
                             "        Max                 : 100 %\n"
                             "    Processes\n"
                             "        GPU instance ID     : N/A\n"
                             "        Process ID          : 55\n"
                             "            Name            : /usr/bin/python: a, b\n"
                             "            Used GPU Memory : 690 MiB\n\n"
                             "GPU 00000000:0F:00.0\n"
                             "    MIG Devices\n"
                             "        MIG Device\n"
                             "            FB Memory Usage\n"
                             "                Total       : 9984 MiB\n"
                             "    FB Memory Usage\n"
                             "        Total               : Insufficient Permissions\n"
                             "        Used                : [N/A]\n"
                             "    Utilization\n"
                             "        Gpu                 : N/A\n"
                             "    Processes\n"
                             "        Process ID          : 56\n"
                             "            Used GPU Memory : Not available in WDDM driver model\n\n";

TEST(a_gpu_report_has_nan_for_what_the_driver_does_not_give)
{
    struct gpu_report r = {0};
    assert_int_equal(gpu_report_take(bytes_of(report), &r), strlen(report) - 1);
    assert_true(r.gpus.len == 2 && r.users.len == 2);
    assert_true(r.gpus.at[0].util == 97 && r.gpus.at[0].used == 700.0 * MIB && r.gpus.at[0].total == 81559.0 * MIB);
    assert_true(isnan(r.gpus.at[1].util) && isnan(r.gpus.at[1].used) && isnan(r.gpus.at[1].total));
    assert_true(r.users.at[0].pid == 55 && r.users.at[0].gpu == 0 && r.users.at[0].memory == 690.0 * MIB);
    assert_true(r.users.at[1].pid == 56 && r.users.at[1].gpu == 1 && isnan(r.users.at[1].memory));
    gpu_report_free(&r);
}

TEST(a_gpu_report_counts_only_once_it_is_whole)
{
    struct gpu_report r = {0};
    for (size_t len = 0; len < strlen(report); len++)
        assert_that(!gpu_report_take(bytes_at(report, len), &r), "%zu bytes", len);
    const struct name *const unspaced = name_format("%.*s%.100s", (int)strlen(report) - 1, report, &report[1]);
    assert_true(gpu_report_take(name_bytes(unspaced), &r) && r.gpus.len == 2);
    gpu_report_free(&r);
}

TEST(slurms_reply_is_matched_by_either_id)
{
    struct slurm_question q[] = {{name_of("1")}, {name_of("2_1")}, {name_of("5")},
                                 {name_of("4")}, {name_of("6")},   {name_of("7")}};
    slurm_take_reply(bytes_of("1|1|RUNNING|n[1-2]|10|20|99|1-02:03:04\n"
                              "2_1|5|CANCELLED by 1000|n3|10|20|30|10:00\n"
                              "4|4|PENDING|None assigned|10|50|Unknown|Partition_Limit\n"
                              "6|6|NEWER_STATE|n1|10|20|30|1:00\n"
                              "7|7|COMPLETED|n1|10|2"),
                     &(slurm_questions){q, COUNT_OF(q)});
    assert_true(q[0].answer.phase == BATCH_RUNNING && name_is(q[0].answer.nodes, "n[1-2]"));
    assert_true(q[0].answer.time_limit == 93784 && q[0].answer.started_at == 20 && q[0].answer.ended_at == 0);
    assert_true(q[1].answer.cause == CAUSE_CANCELLED && q[2].answer.cause == CAUSE_CANCELLED &&
                q[2].answer.time_limit == 600);
    assert_true(q[3].answer.phase == BATCH_QUEUED && !q[3].answer.nodes && q[3].answer.started_at == 0);
    assert_true(!q[4].answer.phase && !q[5].answer.phase);
}

/* Its last loss is old, and its system metrics are new. */
static void write_wandb_run(void)
{
    char host[256] = "";
    struct buffer log = {0};
    const int64_t now = (int64_t)clock_wall();
    gethostname(host, sizeof host - 1);
    wandb_log(&log, "run { id: 'a' host: '%s' start { seconds: %lld } }", host, (long long)now);
    for (int step = 0; step < 12; step++)
        wandb_log_value(&log, "loss", step, 2);
    wandb_log(&log, "stats { time { seconds: %lld } items { key: 'cpu' json: '1' } }", (long long)now);
    file_write("logs/run-20270101_100000-a/run-a.wandb", buffer_bytes(&log));
    file_write("logs/run-20270101_100000-a/logs/debug.log",
               name_bytes(name_format("2027-01-01 10:51:35,023 INFO    MainThread:%d [x.py:f():8] y\n", getppid())));
    buffer_free(&log);
}

TEST(wandbs_record_names_the_process_and_its_system_metrics_are_no_progress)
{
    write_wandb_run();
    struct loaded *const l = load_with("logs", (struct load_options){.monitor.depth = MONITOR_STATES});
    LOAD_UNTIL(l, loader_progress(l->loader).knows_writers && load_is_idle(l));
    const struct run *const run = model_run(&l->model, name_of("run-20270101_100000-a"));
    assert_int_equal(run->job.writer->process.pid, getppid());
    assert_true(log_last_progress(run->sources.at[0]->files.at[0]) < clock_wall() - HOUR);
    load_end(l);
}

TEST(a_writer_and_a_host_survive_as_bytes)
{
    struct model_message sent[] = {
        {MESSAGE_WRITER, 3,
         .writer = {{LIVENESS_ALIVE,
                     55,
                     name_of("box"),
                     name_of("python a"),
                     name_of("torchrun"),
                     name_of("9"),
                     1,
                     2,
                     3,
                     4,
                     {5, 6},
                     true,
                     true,
                     true,
                     true,
                     true,
                     RELATION_GUARDED},
                    {.cpu = 150, .gpus = 5, .sampled_at = 7},
                    {BATCH_FAILED, CAUSE_TIME_LIMIT, name_of("9"), name_of("TIMEOUT"), name_of("n1"), 1, 2, 3, 4}}},
        {MESSAGE_HOST, .status = {{&(struct gpu_reading){1, 2, 3}, 1}, .jobs = 4}}};
    struct model_message received[COUNT_OF(sent)] = {0};
    struct buffer stream = {0};
    struct name_table table = {0};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        code_message(&(struct coder){.out = &stream, .table = &table}, &sent[i]);
    struct coder reader = {.in = buffer_bytes(&stream), .table = &table};
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        code_message(&reader, &received[i]);
    name_table_free(&table);
    assert_true(!reader.fault && !reader.in.len);
    assert_true(log_writers_agree(&sent[0].writer, &received[0].writer));
    assert_true(received[0].writer.usage.cpu == 150 && received[0].writer.usage.gpus == 5);
    assert_true(received[1].status.gpus.len == 1 && received[1].status.gpus.at[0].total == 3 &&
                received[1].status.jobs == 4);
    model_message_free(&received[1]);
    buffer_free(&stream);
}
