/* Many changes in quick succession, so the loader is told when to look. */
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH "logs/events.out.tfevents.1"

static void catch_up(struct loaded *l)
{
    loader_refresh(l->loader);
    assert_catches_up(l);
}

/* Anything that a log may hold, with what makes a piece guess wrong: records within records, and tensors whose plugin
 * was named long before. */
static void log_anything(struct random *r, struct buffer *log, int64_t *step)
{
    struct buffer blob = {0};
    *step += random_one_in(r, 30) ? -(int64_t)random_below(r, 20) : 1;
    switch (random_below(r, 16)) {
    case 0:
        random_append(r, &blob, random_one_in(r, 4) ? 20000 : 100);
        log_image(log, "sample", *step, buffer_bytes(&blob));
        break;
    case 1:
        log_training(&blob, 1000, 1003, 1);
        log_image(log, "holds records", *step, buffer_bytes(&blob));
        break;
    case 2:
        tensor_append(&blob, DTYPE_FLOAT32, TENSOR_CONTENT_FIELD, bytes_of("\1\2\3\4"));
        log_value(log, "turncoat", *step, random_one_in(r, 2) ? "custom" : "scalars", FORM_TENSOR, buffer_bytes(&blob));
        break;
    case 3:
    case 4:
        log_scalar(log, ENCODING_UNNAMED, "turncoat", *step, random_real(r));
        break;
    case 5:
        log_text(log, "notes", *step, "hello");
        break;
    default:
        log_scalar(log, (enum encoding)random_below(r, ENCODING_COUNT), random_one_in(r, 2) ? "loss" : "rate", *step,
                   random_one_in(r, 50) ? (double)NAN : random_real(r));
    }
    buffer_free(&blob);
}

static struct buffer random_log(struct random *r, size_t records)
{
    struct buffer log = {0};
    int64_t step = 0;
    log_start(&log, random_real(r));
    while (records--)
        log_anything(r, &log, &step);
    return log;
}

static void follow_every_cut(struct bytes whole, uint64_t losses)
{
    file_write(PATH, bytes_of(""));
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
    for (size_t cut = 0; cut < whole.len; cut++) {
        file_replace(PATH, bytes_at(whole.data, cut));
        catch_up(l);
        assert_that(!l->model.runs.at[0]->damaged, "cut at %zu", cut);
        file_append(PATH, bytes_from(whole, cut));
        catch_up(l);
        assert_that(count_scalars(l, ".", "loss") == losses && !l->model.runs.at[0]->damaged, "cut at %zu", cut);
    }
    load_end(l);
}

TEST(a_file_cut_at_every_byte_and_then_completed)
{
    struct buffer log = {0};
    struct buffer packed = {0};
    log_start(&log, 1);
    log_text(&log, "notes", 0, "hello");
    log_training(&log, 0, 2, 1);
    compress_append(&packed, buffer_bytes(&log), COMPRESS_GZIP, true);
    follow_every_cut(buffer_bytes(&log), 2);
    follow_every_cut(buffer_bytes(&packed), 2);
    buffer_free(&packed);
    buffer_free(&log);
}

TEST(records_inside_an_unfinished_record_are_taken_back_once_it_is_whole)
{
    struct buffer inner = {0};
    struct buffer log = {0};
    log_scalar(&inner, ENCODING_SIMPLE, "loss", 7, 1);
    log_image(&log, "sample", 1, buffer_bytes(&inner));
    file_write(PATH, bytes_of(""));
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
    for (size_t at = 0; at < log.len; at++) {
        file_append(PATH, bytes_at(log.at + at, 1));
        catch_up(l);
    }
    assert_int_equal(count_scalars(l, ".", "loss"), 0);
    assert_false(l->model.runs.at[0]->damaged);
    load_end(l);
    buffer_free(&inner);
    buffer_free(&log);
}

TEST(records_inside_a_record_that_ends_in_zeros_are_taken_back_once_it_is_filled)
{
    struct buffer inner = {0};
    struct buffer log = {0};
    log_scalar(&inner, ENCODING_SIMPLE, "loss", 7, 1);
    buffer_puts(&inner, "and more");
    log_image(&log, "sample", 1, buffer_bytes(&inner));
    file_write(PATH, bytes_at(log.at, log.len - 8));
    assert_int_equal(truncate(PATH, (off_t)log.len), 0);
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
    log_text(&log, "notes", 2, "hello");
    file_overwrite(PATH, 0, buffer_bytes(&log));
    catch_up(l);
    assert_int_equal(count_scalars(l, ".", "loss"), 0);
    load_end(l);
    buffer_free(&inner);
    buffer_free(&log);
}

TEST(any_thread_count_and_piece_size_give_the_same_model)
{
    static const uint64_t piece_sizes[] = {37, 500, 4096, 30000};
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct random r = {seed};
        struct buffer log = random_log(&r, 400);
        for (size_t blows = seed * 2; blows; blows--)
            memset(log.at + random_below(&r, log.len - 64), (int)random_below(&r, 2), random_below(&r, 64));
        file_write(PATH, buffer_bytes(&log));
        struct loaded *const whole = load_once("logs");
        assert_true(count_scalars(whole, ".", "loss") > 0);
        for (size_t i = 0; i < COUNT_OF(piece_sizes); i++)
            assert_same_in_pieces(whole, 1 << (i + seed) % 4, piece_sizes[i]);
        load_end(whole);
        buffer_free(&log);
    }
}

/* A writer, and how much of what it has to say is in its file. */
struct writer {
    const char *path;
    struct buffer log;
    size_t written;
};

enum change { APPEND, APPEND_ZEROS, REPLACE, REWRITE, DELETE, DELETE_PATH, TRUNCATE, BLANK, GARBLE, MEND, CHANGES };

static void start_over(struct random *r, struct writer *w)
{
    buffer_free(&w->log);
    w->log = random_log(r, 60);
    w->written = random_below(r, w->log.len / 2);
}

/* Two writes within one tick of the kernel's clock leave the same stamp, so each is given a time of its own. */
static void overwrite(const struct writer *w, size_t offset, struct bytes content)
{
    static time_t moment = 1700000000;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = ++moment}};
    file_overwrite(w->path, offset, content);
    assert_int_equal(utimensat(AT_FDCWD, w->path, times, 0), 0);
}

static void apply_change(struct random *r, struct writer *w, enum change change)
{
    static const char zeros[300];
    const size_t within = random_below(r, w->written + 1);
    const size_t span = random_below(r, MIN(sizeof zeros, w->written - within) + 1);
    const size_t more = random_below(r, (w->log.len - w->written) / 2 + 1);
    switch (change) {
    case APPEND:
        overwrite(w, w->written, bytes_at(w->log.at + w->written, more));
        w->written += more;
        break;
    case APPEND_ZEROS:
        file_append(w->path, bytes_at(zeros, span));
        break;
    case REPLACE:
    case REWRITE:
        start_over(r, w);
        (change == REPLACE ? file_replace : file_write)(w->path, bytes_at(w->log.at, w->written));
        break;
    case DELETE:
    case DELETE_PATH:
        remove_tree(change == DELETE ? w->path : "logs");
        break;
    case TRUNCATE:
        file_append(w->path, bytes_of(""));
        assert_int_equal(truncate(w->path, (off_t)(w->written = within)), 0);
        break;
    case BLANK:
    case GARBLE:
        overwrite(w, within, bytes_at(change == BLANK ? zeros : w->log.at, span));
        break;
    default:
        overwrite(w, 0, bytes_at(w->log.at, w->written));
    }
}

TEST(random_sequences_of_changes_end_as_a_fresh_load)
{
    enum { SEEDS = 12, ROUNDS = 40 };
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct random r = {seed};
        struct writer writers[] = {{"logs/a/tfevents.9"}, {"logs/a/tfevents.10"}, {"logs/a/b/tfevents.1"}};
        for (size_t i = 0; i < COUNT_OF(writers); i++)
            apply_change(&r, (start_over(&r, &writers[i]), &writers[i]), REPLACE);
        const struct load_options options = {
            .watch = seed % 2 ? WATCH_PROMPTLY : WATCH_BY_POLLING, .threads = 3, .piece_bytes = seed % 3 * 400};
        struct loaded *const l = load_with("logs", options);
        for (int round = 0; round < ROUNDS; round++) {
            /* Several files change at once, while reads are under way. */
            for (size_t i = 0; i < COUNT_OF(writers); i++) {
                apply_change(&r, &writers[i], random_one_in(&r, 2) ? APPEND : (enum change)random_below(&r, CHANGES));
                loader_refresh(l->loader);
                loader_update(l->loader, 0);
            }
            catch_up(l);
        }
        load_end(l);
        for (size_t i = 0; i < COUNT_OF(writers); i++)
            buffer_free(&writers[i].log);
        remove_tree("logs");
    }
}

/* Each turn is a burst from one of the ranks, which now and then goes back, logs a stray, or is copied. */
static void take_turn(struct random *r, int64_t steps[4], double *clock)
{
    const size_t rank = random_below(r, 4);
    char *const path = xformat("logs/%s/tfevents.%zu", rank < 3 ? "job-1" : "job-2", rank);
    struct buffer log = {0};
    steps[rank] -= random_one_in(r, 6) ? (int64_t)random_below(r, 30) : 0;
    for (size_t count = 1 + random_below(r, 20); count--; steps[rank] += !random_one_in(r, 5)) {
        const int64_t step = random_one_in(r, 15) ? 0 : steps[rank];
        delay_steps(0);
        delay_steps(++*clock - time_of_step(step));
        log_scalar(&log, ENCODING_SIMPLE, random_one_in(r, 4) ? "rate" : "loss", step,
                   random_one_in(r, 50) ? (double)NAN : random_real(r));
    }
    file_append(path, buffer_bytes(&log));
    buffer_free(&log);
    if (random_one_in(r, 8)) {
        file_read(path, &log);
        file_replace("logs/job-1/tfevents.copy", buffer_bytes(&log));
    } else if (random_one_in(r, 12)) {
        remove_tree(path);
    }
    buffer_free(&log);
    free(path);
}

TEST(several_writers_end_as_a_fresh_load)
{
    uint32_t most_writers = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct random r = {seed};
        int64_t steps[4] = {0};
        double clock = 1e9;
        file_write("logs/job-1/tfevents.0", bytes_of(""));
        struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
        for (int turn = 0; turn < 30; turn++) {
            take_turn(&r, steps, &clock);
            catch_up(l);
            VEC_EACH (i, &l->model.runs)
                most_writers = MAX(most_writers, l->model.runs.at[i]->writers);
        }
        load_end(l);
        remove_tree("logs");
    }
    delay_steps(0);
    assert_true(most_writers >= 3);
}
