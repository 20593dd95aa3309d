/* A system that misbehaves. The linker's --wrap sends the loader's calls through the functions below. */
#include "base/clock.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/test.h"
#include "support/wrap.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/stat.h>

#define SICK "logs/a/events.out.tfevents.1"
#define WELL "logs/b/events.out.tfevents.1"

enum { HANG = -1 };

/* Reads of one file meet `fault` (an errno, HANG or 0) from `fault_offset` on, and are counted. */
static _Atomic ino_t sick_inode;
static atomic_int fault, faults_met;
static _Atomic off_t fault_offset;
static atomic_size_t bytes_read;
static sem_t revived;
static atomic_bool no_instances, no_watches, no_listing;
static atomic_int refusals;

WRAP(ssize_t, pread, (int fd, void *out, size_t len, off_t offset))
{
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_ino != sick_inode)
        return __real_pread(fd, out, len, offset);
    const int code = offset + (off_t)len > fault_offset ? fault : 0;
    faults_met += code != 0;
    if (code == HANG) {
        sem_wait(&revived);
    } else if (code) {
        errno = code;
        return -1;
    }
    bytes_read += len;
    return __real_pread(fd, out, len, offset);
}

static bool refuse(bool refusing, int code)
{
    refusals += refusing;
    errno = refusing ? code : errno;
    return refusing;
}

WRAP(int, inotify_init1, (int flags))
{
    return refuse(no_instances, EMFILE) ? -1 : __real_inotify_init1(flags);
}

WRAP(int, inotify_add_watch, (int fd, const char *path, uint32_t mask))
{
    return refuse(no_watches, ENOSPC) ? -1 : __real_inotify_add_watch(fd, path, mask);
}

WRAP(DIR *, opendir, (const char *path))
{
    return refuse(no_listing && strcmp(path, "logs/a") == 0, EACCES) ? NULL : __real_opendir(path);
}

/* Returns the bytes added. */
static size_t append_steps(const char *path, int64_t from, int64_t to)
{
    struct buffer log = {0};
    log_training(&log, from, to, 1);
    file_append(path, buffer_bytes(&log));
    const size_t len = log.len;
    buffer_free(&log);
    return len;
}

static void watch_reads(const char *path, int code, off_t offset)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    bytes_read = 0;
    faults_met = 0;
    fault_offset = offset;
    fault = code;
    sick_inode = status.st_ino;
}

static struct loaded *follow(int64_t steps)
{
    sick_inode = 0;
    append_steps(SICK, 0, steps);
    append_steps(WELL, 0, 10);
    return load_with("logs", (struct load_options){.watch = WATCH_PROMPTLY, .threads = 2, .piece_bytes = 1 << 16});
}

static void finish(struct loaded *l, uint64_t losses)
{
    assert_catches_up(l);
    assert_int_equal(count_scalars(l, "a", "loss"), losses);
    assert_false(l->model.runs.at[0]->damaged);
    load_end(l);
}

TEST(an_append_reads_no_old_bytes_again)
{
    enum { FOOTERS_CHECKED = 8, MOST_LOOKS = 4 };
    struct loaded *const l = follow(2000);
    watch_reads(SICK, 0, 0);
    const size_t added = append_steps(SICK, 2000, 2010);
    loader_refresh(l->loader);
    LOAD_UNTIL(l, count_scalars(l, "a", "loss") == 2010 && load_is_idle(l));
    assert_in_range(bytes_read, added, added + (size_t)FOOTERS_CHECKED * MOST_LOOKS);
    finish(l, 2010);
}

TEST(images_are_indexed_without_being_read)
{
    static const char pixels[256 << 10];
    struct buffer log = {0};
    for (int step = 0; step < 8; step++) {
        log_image(&log, "sample", step, bytes_at(pixels, sizeof pixels));
        log_training(&log, step, step + 1, 1);
    }
    file_write(SICK, buffer_bytes(&log));
    watch_reads(SICK, 0, 0);
    struct loaded *const l = load_once("logs");
    assert_int_equal(series_count(find_series(l, "a", "sample", KIND_IMAGE)), 8);
    assert_in_range(bytes_read, 1, log.len / 10);
    buffer_free(&log);
    finish(l, 8);
}

static void await_error(struct loaded *l, int code, uint64_t losses_kept)
{
    LOAD_UNTIL(l, first_file(l, "a")->error && load_is_idle(l));
    assert_string_equal(first_file(l, "a")->error->text, strerror(code));
    assert_true(l->model.runs.at[0]->damaged);
    assert_true(count_scalars(l, "a", "loss") >= losses_kept);
    assert_int_equal(first_file(l, "a")->damage.len, 0);
    fault = 0;
}

TEST(a_failed_read_keeps_what_is_known_says_so_and_is_retried)
{
    struct loaded *const l = follow(20);
    watch_reads(SICK, ESTALE, 0);
    append_steps(SICK, 20, 30);
    await_error(l, ESTALE, 20);
    finish(l, 30);
}

TEST(a_read_that_fails_midway_doubles_no_point)
{
    struct loaded *const l = follow(20);
    watch_reads(SICK, EIO, 150000);
    append_steps(SICK, 20, 3000);
    await_error(l, EIO, 500);
    finish(l, 3000);
}

TEST(a_replacement_that_cannot_be_read_leaves_the_old_points)
{
    struct loaded *const l = follow(2500);
    append_steps("copy", 5, 3000);
    watch_reads("copy", EIO, 150000);
    assert_int_equal(rename("copy", SICK), 0);
    await_error(l, EIO, 2500);
    finish(l, 2995);
}

/* A large file whose time moves is read again only after a while, so that is a retry of its own kind. */
TEST(a_large_file_changed_in_place_is_read_again_and_failures_back_off)
{
    struct loaded *const l = follow(40000);
    file_overwrite(SICK, 1 << 20, bytes_of("garbage"));
    LOAD_UNTIL(l, isfinite(loader_deadline(l->loader)));
    watch_reads(SICK, EIO, 0);
    LOAD_UNTIL(l, first_file(l, "a")->error && load_is_idle(l));
    LOAD_UNTIL(l, load_is_idle(l) && loader_deadline(l->loader) > clock_steady());
    fault = 0;
    LOAD_UNTIL(l, first_file(l, "a")->damage.len == 1 && !first_file(l, "a")->error);
    assert_int_equal(count_scalars(l, "a", "loss") + count_scalars(l, "a", "val/accuracy"),
                     first_file(l, "a")->records);
    load_end(l);
}

TEST(a_read_that_hangs_holds_up_neither_updates_nor_other_files)
{
    struct loaded *const l = follow(20);
    sem_init(&revived, 0, 0);
    watch_reads(SICK, HANG, 0);
    append_steps(SICK, 20, 30);
    LOAD_UNTIL(l, faults_met > 0);
    append_steps(WELL, 10, 15);
    LOAD_UNTIL(l, count_scalars(l, "b", "loss") == 15);
    assert_int_equal(count_scalars(l, "a", "loss"), 20);
    assert_false(load_is_idle(l));
    /* The file may even go while its read is out. */
    remove_tree("logs/a");
    LOAD_UNTIL(l, l->model.runs.len == 1 && load_is_idle(l));
    fault = 0;
    sem_post(&revived);
    append_steps(SICK, 0, 5);
    finish(l, 5);
}

TEST(polling_takes_over_at_the_limits_of_inotify)
{
    atomic_bool *const limits[] = {&no_instances, &no_watches};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        refusals = 0;
        *limits[i] = true;
        struct loaded *const l = follow(20);
        assert_true(refusals > 0);
        append_steps(SICK, 20, 30);
        append_steps("logs/c/events.out.tfevents.1", 0, 5);
        finish(l, 30);
        *limits[i] = false;
        remove_tree("logs");
    }
}

TEST(an_unreadable_directory_is_named_and_tried_again)
{
    no_listing = true;
    struct loaded *const l = follow(20);
    assert_int_equal(count_scalars(l, "b", "loss"), 10);
    assert_int_equal(l->model.problems.len, 1);
    assert_string_equal(l->model.problems.at[0].path->text, "logs/a");
    assert_string_equal(l->model.problems.at[0].cause->text, strerror(EACCES));
    no_listing = false;
    finish(l, 20);
}
