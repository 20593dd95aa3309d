#include "demo/demo.h"

#include "base/clock.h"
#include "base/pool.h"
#include "demo/recordings.h"
#include "format/tfevents/event.h"
#include "format/tfrecord/record.h"
#include "io/temp_dir.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>

#define SECONDS_PER_STEP 0.25
#define DIRECTORY_NAME "demo"

/* One run. The main thread owns it until the replaying thread starts. */
struct replay {
    const struct recording *recording;
    struct source source;
    struct record_reader reader;
    FILE *file;
    double began; /* the wall time of step 0 */
    bool ended;
};

static struct replay replays[RECORDING_COUNT];
static char *directory;

/* Takes over `path`. */
static FILE *create_file(char *path, struct error *err)
{
    const int fd = temp_dir_create_file(path, err);
    FILE *const file = fd >= 0 ? fdopen(fd, "w") : NULL;
    free(path);
    if (fd >= 0 && !file)
        out_of_memory();
    return file;
}

static bool replay_open(struct replay *r, const struct recording *recording, double opened, struct error *err)
{
    r->recording = recording;
    source_open_memory(&r->source, recording->gzipped_events());
    source_try_inflate(&r->source);
    r->reader = (struct record_reader){.source = &r->source};
    r->began = opened - recording->head_start * SECONDS_PER_STEP;
    r->file = create_file(xformat(DIRECTORY_NAME "/%s/events.out.tfevents.%.0f.demo", recording->run, r->began), err);
    return r->file != NULL;
}

static void add_at_time(struct buffer *out, struct bytes event, double wall_time)
{
    enum { WALL_TIME_AT = 1 }; /* every recorded event opens with this field's key and value */
    struct buffer copy = {0};
    buffer_add(&copy, bytes_at(event.data, WALL_TIME_AT));
    buffer_add(&copy, bytes_at(&wall_time, sizeof wall_time));
    buffer_add(&copy, bytes_from(event, WALL_TIME_AT + sizeof wall_time));
    record_write(out, buffer_bytes(&copy));
    buffer_free(&copy);
}

/* Adds the events that are due by `now`, and returns the time of the last. */
static double take_due_events(struct replay *r, double now, struct buffer *out)
{
    double latest = r->began;
    for (;;) {
        struct record record;
        struct event event;
        r->ended = record_load(&r->reader, &record) != RECORD_OK || !event_parse(record.payload, &event) ||
                   event.step > r->recording->last_step;
        if (r->ended)
            return latest;
        const double due = r->began + (double)event.step * SECONDS_PER_STEP;
        if (due > now) {
            r->reader.offset = record.place.offset;
            return latest;
        }
        add_at_time(out, record.payload, due);
        latest = due;
    }
}

static bool append(FILE *file, struct bytes data, double wall_time, struct error *err)
{
    const struct timespec stamp = {(time_t)wall_time, (long)(fmod(wall_time, 1) * 1e9)};
    return (fwrite(data.data, 1, data.len, file) == data.len && fflush(file) == 0 &&
            futimens(fileno(file), (struct timespec[]){stamp, stamp}) == 0) ||
           FAIL(err, "cannot write to %s: %s", directory, error_describe(errno));
}

/* Takes over `path`. */
static bool write_file(char *path, struct bytes content, double wall_time, struct error *err)
{
    FILE *const file = create_file(path, err);
    if (!file)
        return false;
    const bool written = append(file, content, wall_time, err);
    fclose(file);
    return written;
}

static bool replay_until(struct replay *r, double now, struct error *err)
{
    const struct recording *const job = r->recording;
    struct buffer records = {0};
    const double latest = take_due_events(r, now, &records);
    const bool written = !records.len || append(r->file, buffer_bytes(&records), latest, err);
    buffer_free(&records);
    if (!written || !r->ended || !job->printed)
        return written;
    return write_file(xformat(DIRECTORY_NAME "/%s/train.log", job->run), bytes_of(job->printed), latest, err);
}

static bool write_until(double now, struct error *err)
{
    for (size_t i = 0; i < RECORDING_COUNT; i++)
        if (!replays[i].ended && !replay_until(&replays[i], now, err))
            return false;
    return true;
}

static bool all_ended(void)
{
    for (size_t i = 0; i < RECORDING_COUNT; i++)
        if (!replays[i].ended)
            return false;
    return true;
}

/* A write error, such as a full disk, silently ends the replay: printing a message would corrupt the screen. */
static void *keep_writing(void *unused)
{
    struct error err;
    do
        poll(NULL, 0, (int)(SECONDS_PER_STEP * 1000));
    while (write_until(clock_wall(), &err) && !all_ended());
    return unused;
}

static double seconds_to_finish(void)
{
    double steps = 0;
    for (size_t i = 0; i < RECORDING_COUNT; i++)
        steps = fmax(steps, (double)recordings[i].last_step - recordings[i].head_start);
    return steps * SECONDS_PER_STEP;
}

const char *demo_start(bool live, struct error *err)
{
    const char *const root = temp_dir_create(err);
    if (!root)
        return NULL;
    directory = xformat("%s/" DIRECTORY_NAME, root);
    const double now = clock_wall();
    for (size_t i = 0; i < RECORDING_COUNT; i++)
        if (!replay_open(&replays[i], &recordings[i], live ? now : now - seconds_to_finish(), err))
            return NULL;
    for (size_t i = 0; i < SAVED_FILE_COUNT; i++)
        if (!write_file(xformat(DIRECTORY_NAME "/%s", saved_files[i].path), saved_files[i].content(),
                        now - (double)(SAVED_FILE_COUNT - i), err))
            return NULL;
    if (!write_until(live ? now : (double)INFINITY, err))
        return NULL;
    if (live)
        pthread_detach(thread_start(keep_writing, NULL));
    return directory;
}
