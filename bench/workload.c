#include "workload.h"

#include "base/clock.h"
#include "base/path.h"
#include "data/dtype.h"
#include "format/tfevents/event.h"
#include "format/tfrecord/record.h"
#include "support/random.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

const struct workload workloads[WORKLOAD_COUNT] = {
    [WORKLOAD_LONG] = {"long", .runs = 1, .tags = 10, .steps = 1000000},
    [WORKLOAD_SWEEP] = {"sweep", .runs = 200, .tags = 50, .steps = 1000, .writer = WRITER_TF2},
    [WORKLOAD_WIDE] = {"wide", .runs = 4, .tags = 20000, .steps = 50},
    [WORKLOAD_MEDIA] = {"media", .runs = 8, .tags = 10, .steps = 20000, .steps_per_image = 50},
    [WORKLOAD_TENFOLD] = {"tenfold", .runs = 1, .tags = 10, .steps = 10000000},
    [WORKLOAD_FLEET] = {"fleet", .runs = 5000, .tags = 4, .steps = 1000},
    [WORKLOAD_YOUNG] = {"young", .runs = 8, .tags = 4, .steps = 1000},
    [WORKLOAD_LONE] = {"lone", .runs = 1, .tags = 2, .steps = 5000000},
    [WORKLOAD_CLUSTER] = {"cluster", .runs = 1000, .tags = 4, .steps = 200},
    [WORKLOAD_HORDE] = {"horde", .runs = 20000, .tags = 2, .steps = 100},
    [WORKLOAD_LAPS] = {"laps", .runs = 1, .tags = 1, .steps = 1000000, .steps_per_lap = 100},
    [WORKLOAD_FOLDERS] = {"folders", .runs = 1, .tags = 4, .steps = 1000, .data_folders = 5000},
    [WORKLOAD_MORE_FOLDERS] = {"more-folders", .runs = 1, .tags = 4, .steps = 1000, .data_folders = 50000},
    [WORKLOAD_IMAGES] = {"images", .runs = 1, .tags = 4, .steps = 1000, .data_files = 300000, .data_suffix = "png"},
    [WORKLOAD_SHARDS] = {"shards", .runs = 1, .tags = 4, .steps = 1000, .data_files = 10000, .data_suffix = "tfrecord"},
    [WORKLOAD_MORE_SHARDS] = {"more-shards", .runs = 1, .tags = 4, .steps = 1000, .data_files = 100000,
                              .data_suffix = "tfrecord"},
};

enum { FIRST_WALL_TIME = 1700000000, IMAGE_SIDE = 296, IMAGE_BYTES = 256 << 10 };

/* Field numbers. */
enum { SUMMARY_VALUE = 1, VALUE_TAG = 1, VALUE_METADATA = 9 };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE = 2, TENSOR_CONTENT = 4, METADATA_PLUGIN = 1, PLUGIN_NAME = 1 };
enum { IMAGE_HEIGHT = 1, IMAGE_WIDTH = 2, IMAGE_CHANNELS = 3, IMAGE_ENCODED = 4 };

/* One event file being written. */
struct log {
    FILE *file;
    struct random random;
    double wall_time;
    struct buffer payload, event, record;
};

static void begin_event(struct log *log, int step)
{
    /* Writers take tens of microseconds over each value, and never the same twice. */
    log->wall_time += 20e-6 + 60e-6 * random_real(&log->random);
    buffer_truncate(&log->event, 0);
    wire_put_key(&log->event, EVENT_WALL_TIME, WIRE_FIXED64);
    buffer_add(&log->event, bytes_at(&log->wall_time, sizeof log->wall_time));
    if (step)
        wire_put_number(&log->event, EVENT_STEP, (uint64_t)step);
}

static void end_event(struct log *log)
{
    record_write(&log->record, buffer_bytes(&log->event));
    fwrite(log->record.at, 1, log->record.len, log->file);
    buffer_truncate(&log->record, 0);
}

/* Writes an event of one value, whose fields after the tag are in log->payload. */
static void write_value(struct log *log, int step, const char *tag)
{
    begin_event(log, step);
    const size_t summary = wire_begin(&log->event, EVENT_SUMMARY);
    const size_t value = wire_begin(&log->event, SUMMARY_VALUE);
    wire_put_bytes(&log->event, VALUE_TAG, bytes_of(tag));
    buffer_add(&log->event, buffer_bytes(&log->payload));
    wire_end(&log->event, value);
    wire_end(&log->event, summary);
    end_event(log);
    buffer_truncate(&log->payload, 0);
}

static void put_scalar(struct buffer *out, enum writer writer, float value)
{
    if (writer == WRITER_PYTORCH) {
        wire_put_key(out, FORM_SIMPLE, WIRE_FIXED32);
        buffer_add(out, bytes_at(&value, sizeof value));
        return;
    }
    const size_t tensor = wire_begin(out, FORM_TENSOR);
    wire_put_number(out, TENSOR_DTYPE, DTYPE_FLOAT32);
    wire_put_bytes(out, TENSOR_SHAPE, bytes_of(""));
    wire_put_bytes(out, TENSOR_CONTENT, bytes_at(&value, sizeof value));
    wire_end(out, tensor);
    const size_t metadata = wire_begin(out, VALUE_METADATA);
    const size_t plugin = wire_begin(out, METADATA_PLUGIN);
    wire_put_bytes(out, PLUGIN_NAME, bytes_of("scalars"));
    wire_end(out, plugin);
    wire_end(out, metadata);
}

/* Noise stands in for the compressed pixels: no loader decodes them. */
static void put_image(struct buffer *out, struct random *random)
{
    const size_t image = wire_begin(out, FORM_IMAGE);
    wire_put_number(out, IMAGE_HEIGHT, IMAGE_SIDE);
    wire_put_number(out, IMAGE_WIDTH, IMAGE_SIDE);
    wire_put_number(out, IMAGE_CHANNELS, 3);
    const size_t encoded = wire_begin(out, IMAGE_ENCODED);
    random_append(random, out, IMAGE_BYTES);
    wire_end(out, encoded);
    wire_end(out, image);
}

static void write_step(struct log *log, const struct workload *w, int step)
{
    static const char *const measures[] = {"grad_norm", "loss", "weight_norm", "mean"};
    const int per_layer = (int)COUNT_OF(measures);
    const double sparkline = 0.1 + 2 * exp(-5.0 * step / w->steps);
    log->wall_time += 0.08 + 0.04 * random_real(&log->random);
    for (int tag = 0; tag < w->tags; tag++) {
        put_scalar(&log->payload, w->writer, (float)(sparkline * (0.8 + 0.4 * random_real(&log->random))));
        char name[40];
        snprintf(name, sizeof name, "layer_%d/%s", tag / per_layer, measures[tag % per_layer]);
        write_value(log, w->steps_per_lap ? step % w->steps_per_lap : step, name);
    }
    if (w->steps_per_image && step % w->steps_per_image == 0) {
        put_image(&log->payload, &log->random);
        write_value(log, step, "samples");
    }
}

static void make_directory(const char *path)
{
    if (mkdir(path, ACCESSPERMS) != 0 && errno != EEXIST)
        err(1, "%s", path);
}

static void close_log(struct log *log, const char *path)
{
    if (ferror(log->file) || fclose(log->file) != 0)
        err(1, "%s", path);
    buffer_free(&log->payload);
    buffer_free(&log->event);
    buffer_free(&log->record);
}

static char *appended_path(const char *directory, int run)
{
    return xformat("%s/run%d/events.out.tfevents.%d.live", directory, run, FIRST_WALL_TIME + 1);
}

uint64_t workload_append(const struct workload *w, const char *directory, int run, int step)
{
    char *const path = appended_path(directory, run);
    struct log log = {
        .file = fopen(path, "a"), .random = {(uint64_t)run << 32 | (uint32_t)step}, .wall_time = clock_wall()};
    if (!log.file)
        err(1, "%s", path);
    const long before = ftell(log.file);
    write_step(&log, w, step);
    const long after = ftell(log.file);
    close_log(&log, path);
    free(path);
    return (uint64_t)(after - before);
}

void workload_forget_appended(const char *directory, int run)
{
    char *const path = appended_path(directory, run);
    remove(path);
    free(path);
}

void workload_replace(const struct workload *w, const char *path, int first_step, int steps)
{
    char *const hidden = path_join(path_parent(bytes_of(path)), ".copying");
    struct log log = {
        .file = fopen(hidden, "w"), .random = {(uint64_t)first_step}, .wall_time = FIRST_WALL_TIME + first_step};
    if (!log.file)
        err(1, "%s", hidden);
    for (int step = first_step; step < first_step + steps; step++)
        write_step(&log, w, step);
    close_log(&log, hidden);
    if (rename(hidden, path) != 0)
        err(1, "%s", path);
    free(hidden);
}

char *workload_run_path(const char *directory, int run)
{
    char *const path = xformat("%s/run%d", directory, run);
    make_directory(path);
    return path;
}

static void write_run(const struct workload *w, const char *parent, int run)
{
    char *const directory = workload_run_path(parent, run);
    char *const path = xformat("%s/events.out.tfevents.%d.bench", directory, FIRST_WALL_TIME);
    struct log log = {.file = fopen(path, "w"), .random = {(uint64_t)run}, .wall_time = FIRST_WALL_TIME};
    if (!log.file)
        err(1, "%s", path);
    begin_event(&log, 0);
    wire_put_bytes(&log.event, EVENT_FILE_VERSION, bytes_of("brain.Event:2"));
    end_event(&log);
    for (int step = 0; step < w->steps && !ferror(log.file); step++)
        write_step(&log, w, step);
    close_log(&log, path);
    /* A finished run's files are old, which tells tftop how often to look at them. */
    utime(path, &(struct utimbuf){(time_t)log.wall_time, (time_t)log.wall_time});
    utime(directory, &(struct utimbuf){FIRST_WALL_TIME, FIRST_WALL_TIME});
    free(path);
    free(directory);
}

static void write_data_set(const struct workload *w, const char *parent)
{
    char *const directory = xformat("%s/data", parent);
    make_directory(directory);
    for (int i = 0; i < w->data_folders + w->data_files; i++) {
        const bool is_folder = i < w->data_folders;
        char *const path =
            is_folder ? xformat("%s/class%d", directory, i) : xformat("%s/%d.%s", directory, i, w->data_suffix);
        if (is_folder)
            make_directory(path);
        else if (close(creat(path, DEFFILEMODE)) != 0)
            err(1, "%s", path);
        utime(path, &(struct utimbuf){FIRST_WALL_TIME, FIRST_WALL_TIME});
        free(path);
    }
    utime(directory, &(struct utimbuf){FIRST_WALL_TIME, FIRST_WALL_TIME});
    free(directory);
}

static void generate(const struct workload *w, const char *directory)
{
    const bool has_data = w->data_folders || w->data_files;
    char *const logs = xformat("%s%s", directory, has_data ? "/logs" : "");
    make_directory(directory);
    make_directory(logs);
    for (int run = 0; run < w->runs; run++)
        write_run(w, logs, run);
    if (has_data)
        write_data_set(w, directory);
    free(logs);
    sync(); /* so that the kernel is not still writing it out while the clock runs */
}

char *workload_prepare(const struct workload *w, const char *parent)
{
    char *const path = xformat("%s/%s", parent, w->name);
    if (access(path, F_OK) == 0)
        return path;
    /* Under another name until it is whole, so that an interrupted attempt is never measured. */
    char *const unfinished = xformat("%s.unfinished", path);
    fprintf(stderr, "generating %s\n", path);
    make_directory(parent);
    generate(w, unfinished);
    if (rename(unfinished, path) != 0)
        err(1, "%s", path);
    free(unfinished);
    return path;
}
