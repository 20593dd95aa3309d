/* What it costs to watch a project's root, where a data set lies beside the runs. */
#include "base/clock.h"
#include "base/path.h"
#include "session.h"
#include "workload.h"

#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

enum { IMAGES_A_SECOND = 10, MEASURED_SECONDS = 20 };

static struct session start_and_rest(const struct bench *b, const char *option, const char *directory)
{
    struct session s = session_start(b, option, directory);
    session_await(&s, "trend");
    session_await_rest(&s);
    return s;
}

static void time_new_run(const struct bench *b, const struct workload *w)
{
    char *const directory = workload_prepare(w, b->directory);
    char *const logs = xformat("%s/logs", directory);
    utime(logs, &(struct utimbuf){0}); /* or it would be polled as one that is in use */
    struct session s = start_and_rest(b, "--poll", directory);
    const double start = clock_steady();
    char *const run = workload_run_path(logs, w->runs);
    workload_append(w, logs, w->runs, 0);
    printf("A new run beside %d folders, with --poll: seen after %.1f s\n", w->data_folders,
           session_await(&s, path_base(run)) - start);
    session_end(&s);
    workload_forget_appended(logs, w->runs);
    rmdir(run);
    free(run);
    free(logs);
    free(directory);
}

static void count_watches(const struct bench *b, const struct workload *w)
{
    char *const directory = workload_prepare(w, b->directory);
    struct session s = start_and_rest(b, NULL, directory);
    char *const pattern = xformat("/proc/%d/fdinfo/*", s.pid);
    glob_t files;
    int watches = 0;
    if (glob(pattern, 0, NULL, &files) != 0)
        err(1, "%s", pattern);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        FILE *const in = fopen(files.gl_pathv[i], "r");
        for (char line[256]; in && fgets(line, sizeof line, in);)
            watches += bytes_starts(bytes_of(line), "inotify ");
        if (in)
            fclose(in);
    }
    printf("%d folders with no logs: %d inotify watches\n", w->data_folders, watches);
    session_end(&s);
    globfree(&files);
    free(pattern);
    free(directory);
}

static char *image_path(const char *directory, int number)
{
    return xformat("%s/data/new%d.png", directory, number);
}

static void add_image(const char *directory, int number)
{
    char *const path = image_path(directory, number);
    if (close(creat(path, DEFFILEMODE)) != 0)
        err(1, "%s", path);
    free(path);
}

static void watch_images(const struct bench *b, const struct workload *w, const char *option)
{
    char *const directory = workload_prepare(w, b->directory);
    struct session s = start_and_rest(b, option, directory);
    printf("%d images a second added to %d, with %s: %.2f%% of a core\n", IMAGES_A_SECOND, w->data_files,
           option ? option : "inotify",
           100 * session_share_during(&s, IMAGES_A_SECOND, MEASURED_SECONDS, add_image, directory));
    session_end(&s);
    for (int i = 0; i < IMAGES_A_SECOND * MEASURED_SECONDS; i++) {
        char *const path = image_path(directory, i);
        remove(path);
        free(path);
    }
    free(directory);
}

static void open_beside_shards(const struct bench *b, const struct workload *w)
{
    char *const directory = workload_prepare(w, b->directory);
    struct session s = start_and_rest(b, NULL, directory);
    printf("One run beside %d TFRecord shards: %.2f s of CPU\n", w->data_files, session_usage(&s).cpu_seconds);
    session_end(&s);
    free(directory);
}

void bench_project(const struct bench *b)
{
    putchar('\n');
    time_new_run(b, &workloads[WORKLOAD_FOLDERS]);
    time_new_run(b, &workloads[WORKLOAD_MORE_FOLDERS]);
    count_watches(b, &workloads[WORKLOAD_MORE_FOLDERS]);
    watch_images(b, &workloads[WORKLOAD_IMAGES], NULL);
    watch_images(b, &workloads[WORKLOAD_IMAGES], "--poll");
    open_beside_shards(b, &workloads[WORKLOAD_SHARDS]);
    open_beside_shards(b, &workloads[WORKLOAD_MORE_SHARDS]);
}
