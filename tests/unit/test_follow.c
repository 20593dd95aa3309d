/* Files that change underneath us, noticed with no prompting: by inotify, and by polling alone. */
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/test.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_A "logs/a/events.out.tfevents.9"

static struct loaded *prompt, *polling;
static struct buffer made;

/* What a writer that began at time `seed` has written. Valid until the next call. */
static struct bytes training(int64_t from, int64_t to, uint64_t seed)
{
    buffer_truncate(&made, 0);
    if (from == 0)
        log_start(&made, (double)seed);
    log_training(&made, from, to, seed);
    return buffer_bytes(&made);
}

static void start(void)
{
    prompt = load_with("logs", (struct load_options){.watch = WATCH_PROMPTLY, .threads = 2});
    polling = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
}

static void start_on_twenty_steps(void)
{
    file_write(FILE_A, training(0, 20, 1));
    start();
}

static void expect(const char *run, uint64_t losses)
{
    assert_catches_up(prompt);
    assert_catches_up(polling);
    assert_int_equal(count_scalars(polling, run, "loss"), losses);
}

static void stop(void)
{
    load_end(prompt);
    load_end(polling);
    buffer_free(&made);
}

TEST(appended_points_and_new_runs_appear)
{
    start_on_twenty_steps();
    file_append(FILE_A, training(20, 30, 1));
    file_write("logs/deep/down/b/events.out.tfevents.1", training(0, 5, 2));
    expect("a", 30);
    expect("deep/down/b", 5);
    stop();
}

TEST(replaced_by_rename_with_a_longer_and_then_a_different_file)
{
    start_on_twenty_steps();
    file_replace(FILE_A, training(0, 30, 1));
    expect("a", 30);
    file_replace(FILE_A, training(0, 30, 2));
    expect("a", 30);
    stop();
}

TEST(truncated_then_rewritten_in_place_then_deleted)
{
    start_on_twenty_steps();
    assert_int_equal(truncate(FILE_A, (off_t)training(0, 10, 1).len + 5), 0);
    expect("a", 10);
    file_overwrite(FILE_A, 0, training(0, 40, 2));
    expect("a", 40);
    file_overwrite(FILE_A, 0, training(0, 40, 3));
    expect("a", 40);
    remove_tree(FILE_A);
    expect("a", 0);
    assert_int_equal(polling->model.runs.len, 0);
    stop();
}

TEST(zeros_at_the_tail_are_no_damage_and_are_read_once_filled)
{
    start_on_twenty_steps();
    const size_t written = made.len;
    assert_int_equal(truncate(FILE_A, (off_t)training(0, 30, 1).len), 0);
    file_overwrite(FILE_A, written, training(20, 22, 1));
    expect("a", 22);
    assert_false(polling->model.runs.at[0]->damaged);
    file_overwrite(FILE_A, written, training(20, 30, 1));
    expect("a", 30);
    stop();
}

TEST(zeros_in_the_middle_are_damage_until_filled)
{
    start_on_twenty_steps();
    const size_t hole = made.len;
    const size_t hole_len = training(20, 30, 1).len;
    file_overwrite(FILE_A, hole + hole_len, training(30, 40, 1));
    expect("a", 30);
    assert_int_equal(first_file(polling, "a")->damage.len, 1);
    assert_int_equal(first_file(polling, "a")->damage.at[0].place.offset, hole);
    assert_int_equal(first_file(polling, "a")->damage.at[0].place.len, hole_len);
    /* The file grows too, so its stamp alone does not give the change away. */
    file_overwrite(FILE_A, hole, training(20, 50, 1));
    expect("a", 50);
    assert_false(polling->model.runs.at[0]->damaged);
    stop();
}

TEST(a_run_renamed_and_then_deleted)
{
    start_on_twenty_steps();
    assert_int_equal(rename("logs/a", "logs/b"), 0);
    expect("b", 20);
    file_append("logs/b/events.out.tfevents.9", training(20, 25, 1));
    expect("b", 25);
    remove_tree("logs/b");
    expect("b", 0);
    stop();
}

TEST(the_path_is_missing_then_made_removed_and_made_again)
{
    start();
    for (uint64_t round = 1; round <= 2; round++) {
        expect("a", 0);
        assert_int_equal(polling->model.problems.len, 1);
        file_write(FILE_A, training(0, 10, round));
        expect("a", 10);
        assert_int_equal(polling->model.problems.len, 0);
        remove_tree("logs");
    }
    stop();
}

TEST(an_older_file_that_grows_beside_a_newer_one_is_another_writer)
{
    file_write("logs/a/events.out.tfevents.10", training(19, 40, 2));
    start_on_twenty_steps();
    expect("a", 40);
    file_append(FILE_A, training(20, 60, 1));
    expect("a", 81);
    assert_int_equal(series_line_count(find_series(polling, "a", "loss", KIND_SCALAR)), 2);
    stop();
}

TEST(links_are_followed_but_loops_and_dangling_ones_add_nothing)
{
    file_write("elsewhere/events.out.tfevents.1", training(0, 7, 2));
    start_on_twenty_steps();
    const char *const links[][2] = {{"../elsewhere", "logs/linked"},
                                    {"..", "logs/a/loop"},
                                    {"self", "logs/self"},
                                    {"../later", "logs/dangling"},
                                    {"nowhere", "logs/a/events.out.tfevents.dangling"}};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        assert_int_equal(symlink(links[i][0], links[i][1]), 0);
    expect("linked", 7);
    assert_int_equal(polling->model.runs.len, 2);
    file_append("elsewhere/events.out.tfevents.1", training(7, 9, 2));
    file_write("later/events.out.tfevents.1", training(0, 3, 3));
    expect("linked", 9);
    expect("dangling", 3);
    stop();
}

TEST(a_fifo_or_device_with_an_event_name_is_named_and_never_read)
{
    start_on_twenty_steps();
    assert_int_equal(mkfifo("logs/a/events.out.tfevents.fifo", 0666), 0);
    assert_int_equal(symlink("/dev/null", "logs/a/events.out.tfevents.device"), 0);
    expect("a", 20);
    assert_int_equal(polling->model.problems.len, 2);
    assert_string_equal(polling->model.problems.at[0].cause->text, "not a regular file");
    stop();
}

TEST(stray_copies_double_no_point_and_names_need_not_be_utf8)
{
    static const char *const strays[] = {"logs/a/.events.out.tfevents.9.Xa91bQ", "logs/a/._events.out.tfevents.9",
                                         "logs/a/.~tmp~/events.out.tfevents.9", FILE_A ".partial", FILE_A ".gz"};
    start_on_twenty_steps();
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        file_write(strays[i], training(0, 20, 1));
    file_write("logs/caf\xe9/events.out.tfevents.\xff", training(0, 4, 2));
    expect("caf\xe9", 4);
    assert_int_equal(polling->model.runs.len, 2);
    assert_int_equal(chain_count(&find_series(polling, "a", "loss", KIND_SCALAR)->all), 20);
    stop();
}

TEST(a_git_lfs_pointer_is_named_until_the_file_is_fetched)
{
    file_write(FILE_A, bytes_of("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"));
    start();
    assert_int_equal(first_file(polling, "a")->damage.len, 1);
    assert_contains(first_file(polling, "a")->damage.at[0].cause->text, "Git LFS pointer");
    file_write(FILE_A, training(0, 20, 1));
    expect("a", 20);
    assert_false(polling->model.runs.at[0]->damaged);
    stop();
}

TEST(a_gzipped_file_is_read_and_followed)
{
    struct buffer packed = {0};
    compress_append(&packed, training(0, 20, 1), COMPRESS_GZIP, true);
    file_write(FILE_A ".gz", buffer_bytes(&packed));
    start();
    expect("a", 20);
    compress_append(&packed, training(20, 30, 1), COMPRESS_GZIP, false);
    file_overwrite(FILE_A ".gz", 0, buffer_bytes(&packed));
    expect("a", 30);
    assert_false(polling->model.runs.at[0]->damaged);
    buffer_free(&packed);
    stop();
}
