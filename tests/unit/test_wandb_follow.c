/* Following a W&B file ends as a fresh load does. */
#include "format/wandb/frame.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"
#include "support/wandb.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH "logs/a/run-abc.wandb"

static void catch_up(struct loaded *l)
{
    loader_refresh(l->loader);
    assert_catches_up(l);
}

static struct loaded *follow(uint64_t piece_bytes)
{
    file_write(PATH, bytes_of(""));
    return load_with("logs",
                     (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2, .piece_bytes = piece_bytes});
}

static struct buffer random_file(struct random *r, int records)
{
    struct buffer file = {0};
    wandb_log(&file, "run { id: 'abc' config { items { key: 'seed' json: '%zu' } } }", random_below(r, 1000));
    for (int step = 0; records--; step += random_one_in(r, 30) ? -(int)random_below(r, 20) : 1) {
        const size_t choice = random_below(r, 40);
        if (choice < 6)
            wandb_log_filler(&file, random_below(r, choice ? 3000 : 80000));
        else if (choice < 10)
            wandb_log(&file, "output { time { seconds: %d } text: 'a%s' }", records, choice % 2 ? "\\n" : "");
        else if (choice < 12)
            wandb_log(&file, "stats { time { seconds: %d } items { key: 'cpu' json: '%d' } }", 1700000000 + step, step);
        else if (choice == 12)
            wandb_log(&file, "metric { glob: '*' x_axis: 'x%d' goal: MAXIMIZE }", step);
        else if (choice == 13)
            wandb_log(&file, random_one_in(r, 2) ? "exit { code: %d }" : "run { name: 'n%d' }", step % 2);
        else
            wandb_log_value(&file, choice % 3 ? "loss" : "rate", step,
                            random_one_in(r, 50) ? (double)NAN : random_real(r));
    }
    return file;
}

static void follow_cuts(const struct buffer *file, size_t from, uint64_t losses)
{
    struct loaded *const l = follow(0);
    for (size_t cut = from; cut < file->len; cut++) {
        file_replace(PATH, bytes_at(file->at, cut));
        catch_up(l);
        assert_that(!l->model.runs.at[0]->damaged, "cut at %zu", cut);
        file_append(PATH, bytes_from(buffer_bytes(file), cut));
        catch_up(l);
        assert_that(count_scalars(l, "a", "loss") == losses && !l->model.runs.at[0]->damaged, "cut at %zu", cut);
    }
    load_end(l);
}

TEST(a_file_cut_at_every_byte_and_then_completed)
{
    struct buffer file = {0};
    wandb_log(&file, "run { name: 'first' }");
    wandb_log_value(&file, "loss", 0, 1);
    wandb_log(&file, "output { text: 'hello\\n' }");
    wandb_log(&file, "exit { }");
    follow_cuts(&file, 0, 1);
    buffer_free(&file);
}

/* With padding, with a first part that is empty, and with one that is not. */
TEST(a_record_at_the_end_of_a_block_cut_at_every_byte)
{
    enum { FILLER_OVERHEAD = FRAME_FILE_HEADER + FRAME_CHUNK_HEADER + 4 };
    static const size_t rooms[] = {0, 1, 6, 7, 8, 30};
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        struct buffer file = {0};
        wandb_log_filler(&file, FRAME_BLOCK - FILLER_OVERHEAD - rooms[i]);
        assert_int_equal(file.len, FRAME_BLOCK - rooms[i]);
        wandb_log_value(&file, "loss", 0, 1);
        follow_cuts(&file, FRAME_BLOCK - rooms[i] - 1, 1);
        buffer_free(&file);
    }
}

TEST(a_tail_of_zeros_is_waited_for)
{
    struct buffer file = {0};
    wandb_log_value(&file, "loss", 0, 1);
    wandb_log_value(&file, "loss", 1, 1);
    for (size_t cut = 0; cut < file.len; cut++) {
        file_write(PATH, bytes_at(file.at, cut));
        assert_int_equal(truncate(PATH, 100000), 0);
        struct loaded *const l = load_once("logs");
        assert_that(!l->model.runs.at[0]->damaged, "cut at %zu", cut);
        load_end(l);
    }
    buffer_free(&file);
}

TEST(any_thread_count_and_piece_size_give_the_same_model)
{
    static const uint64_t piece_sizes[] = {537, 4096, FRAME_BLOCK, 100000};
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct random r = {seed};
        struct buffer file = random_file(&r, 400);
        for (size_t blows = seed * 2; blows; blows--)
            memset(file.at + random_below(&r, file.len - 64), (int)random_below(&r, 2), random_below(&r, 64));
        file_write(PATH, buffer_bytes(&file));
        struct loaded *const whole = load_once("logs");
        assert_true(count_scalars(whole, "a", "loss") > 0 && whole->model.runs.at[0]->damaged == (seed > 0));
        for (size_t i = 0; i < COUNT_OF(piece_sizes); i++)
            assert_same_in_pieces(whole, 1 << (i + seed) % 4, piece_sizes[i]);
        load_end(whole);
        buffer_free(&file);
    }
}

/* Two writes within one tick of the kernel's clock leave the same stamp, so each is given a time of its own. */
static void overwrite(const char *path, size_t offset, struct bytes content)
{
    static time_t moment = 1700000000;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = ++moment}};
    file_overwrite(path, offset, content);
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

TEST(two_tries_that_grow_get_damaged_and_are_mended)
{
    static const char *const paths[] = {PATH, "logs/b/run-abc.wandb"};
    static const char zeros[300];
    for (uint64_t seed = 0; seed < 9; seed++) {
        struct random r = {seed};
        struct buffer files[] = {random_file(&r, 150), random_file(&r, 150)};
        size_t written[] = {0, 0};
        struct loaded *const l = follow(seed % 3 * 5000);
        for (int round = 0; round < 40; round++) {
            const size_t i = random_below(&r, 2);
            const size_t change = random_below(&r, 10);
            const size_t within = random_below(&r, written[i] + 1);
            const size_t more = random_below(&r, (files[i].len - written[i]) / 4 + 1);
            if (change == 0) {
                remove_tree(paths[i]);
                written[i] = 0;
            } else if (change < 3) {
                overwrite(paths[i], within,
                          bytes_at(change == 1 ? zeros : files[i].at, MIN(sizeof zeros, written[i] - within)));
            } else if (change == 3) {
                overwrite(paths[i], 0, bytes_at(files[i].at, written[i]));
            } else {
                overwrite(paths[i], written[i], bytes_at(files[i].at + written[i], more));
                written[i] += more;
            }
            catch_up(l);
        }
        load_end(l);
        buffer_free(&files[0]);
        buffer_free(&files[1]);
        remove_tree("logs");
    }
}
