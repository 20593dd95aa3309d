#include "load/monitor/slurm.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/words.h"
#include "load/monitor/command_output.h"

#include <unistd.h>

enum { PATIENCE_SECONDS = 20 };

static const struct {
    const char *states;
    enum batch_phase phase;
    enum failure_cause cause;
} meanings[] = {
    {"running completing stage_out signaling resizing", BATCH_RUNNING, CAUSE_UNKNOWN},
    {"pending configuring suspended stopped requeued requeue_hold requeue_fed resv_del_hold", BATCH_QUEUED,
     CAUSE_UNKNOWN},
    {"completed", BATCH_DONE, CAUSE_UNKNOWN},
    {"failed node_fail boot_fail special_exit", BATCH_FAILED, CAUSE_ERROR},
    {"out_of_memory", BATCH_FAILED, CAUSE_OUT_OF_MEMORY},
    {"timeout deadline", BATCH_FAILED, CAUSE_TIME_LIMIT},
    {"preempted", BATCH_FAILED, CAUSE_PREEMPTED},
    {"cancelled", BATCH_FAILED, CAUSE_CANCELLED},
};

/* 0 for Unknown, N/A and the like. */
static double number_in(struct bytes text)
{
    int64_t number;
    return number_parse_whole(text, 0, INT64_C(1) << 40, &number) ? (double)number : 0;
}

/* Of [DAYS-][HOURS:]MINUTES:SECONDS; 0 for UNLIMITED. */
static double seconds_in(struct bytes text)
{
    enum { DAY = 24 * 3600 };
    const double days = bytes_has(text, "-") ? number_in(bytes_cut(&text, '-')) : 0;
    double seconds = 0;
    for (int i = 0; text.len && i < 3; i++)
        seconds = 60 * seconds + number_in(bytes_cut(&text, ':'));
    return days * DAY + seconds;
}

static struct batch_job job_in(const struct name *id, struct bytes fields)
{
    struct bytes state_and_user = bytes_cut(&fields, '|'); /* CANCELLED by 1000 */
    const struct bytes state = bytes_cut(&state_and_user, ' ');
    const struct bytes nodes = bytes_cut(&fields, '|');
    struct batch_job job = {.id = id};
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (word_is_in(state, meanings[i].states)) {
            job.phase = meanings[i].phase;
            job.cause = meanings[i].cause;
        }
    }
    if (!job.phase)
        return (struct batch_job){0};
    job.state = name_intern(state);
    job.nodes = nodes.len && nodes.len <= LIMIT_KEY_BYTES && !bytes_has(nodes, " ") ? name_intern(nodes) : NULL;
    job.submitted_at = number_in(bytes_cut(&fields, '|'));
    /* Until they have happened, these two are forecasts. */
    job.started_at = number_in(bytes_cut(&fields, '|')) * (job.phase != BATCH_QUEUED);
    job.ended_at = number_in(bytes_cut(&fields, '|')) * (job.phase >= BATCH_DONE);
    job.time_limit = seconds_in(bytes_cut(&fields, '|'));
    return job;
}

void slurm_take_reply(struct bytes reply, const slurm_questions *questions)
{
    struct map by_id = {0};
    VEC_EACH (i, questions)
        map_put(&by_id, map_key(questions->at[i].id), &questions->at[i]);
    while (bytes_line_len(reply)) {
        struct bytes fields = bytes_trim(bytes_cut_line(&reply));
        /* A task of an array has an id such as 12_3, and a plain one too. */
        const struct name *const id = name_find(bytes_cut(&fields, '|'));
        const struct name *const raw_id = name_find(bytes_cut(&fields, '|'));
        struct slurm_question *const matches[] = {map_get(&by_id, map_key(id)), map_get(&by_id, map_key(raw_id))};
        for (size_t i = 0; i < COUNT_OF(matches); i++)
            if (matches[i])
                matches[i]->answer = job_in(matches[i]->id, fields);
    }
    map_free(&by_id);
}

/* Without the user's own filters and formats, and with Unix times. To be freed. */
static char **make_environment(void)
{
    static char time_format[] = "SLURM_TIME_FORMAT=%s";
    VEC(char *) list = {0};
    for (char **each = environ; *each; each++) {
        const struct bytes entry = bytes_of(*each);
        if (!bytes_starts(entry, "SQUEUE_") && !bytes_starts(entry, "SACCT_") &&
            !bytes_starts(entry, "SLURM_TIME_FORMAT="))
            VEC_PUSH(&list, *each);
    }
    VEC_PUSH(&list, time_format);
    VEC_PUSH(&list, NULL);
    return list.at;
}

/* Returns false if the program is installed, and does not succeed. */
static bool run(const char *const *arguments, const slurm_questions *questions)
{
    const double deadline = clock_steady() + PATIENCE_SECONDS;
    char **const environment = make_environment();
    struct command command;
    const bool is_installed = command_start(&command, arguments, environment);
    free((void *)environment);
    struct buffer reply = {0};
    bool is_open = is_installed;
    while (is_open && reply.len < LIMIT_SLURM_REPLY_BYTES && clock_steady() < deadline)
        is_open = command_output_read(&command, deadline, LIMIT_SLURM_REPLY_BYTES, &reply);
    slurm_take_reply(buffer_bytes(&reply), questions);
    buffer_free(&reply);
    return !is_installed || command_end(&command, !is_open);
}

/* Leaves the option empty if every question has its answer. The ids hold only digits and underscores. */
static void list_unanswered(const slurm_questions *questions, struct buffer *option)
{
    buffer_truncate(option, 0);
    VEC_EACH (i, questions)
        if (!questions->at[i].answer.phase)
            buffer_printf(option, "%s%s", option->len ? "," : "--jobs=", questions->at[i].id->text);
}

bool slurm_ask(const slurm_questions *questions)
{
    struct buffer jobs = {0};
    list_unanswered(questions, &jobs);
    /* squeue also fails when its one job is unknown. */
    run((const char *[]){"squeue", "--noheader", "--array", "--states=all", "--format=%i|%A|%T|%N|%V|%S|%e|%l",
                         buffer_text(&jobs), NULL},
        questions);
    list_unanswered(questions, &jobs);
    const bool is_whole =
        !jobs.len || run((const char *[]){"sacct", "--noheader", "--parsable2", "--allocations",
                                          "--format=JobID,JobIDRaw,State,NodeList,Submit,Start,End,Timelimit",
                                          buffer_text(&jobs), NULL},
                         questions);
    buffer_free(&jobs);
    return is_whole;
}
