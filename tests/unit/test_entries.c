/* Finding entries in series whose steps repeat and go back, and noticing when they change. */
#include "query/entries.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

TEST(the_nearest_entry_is_the_one_that_a_scan_finds)
{
    enum { COUNT = 3 * BLOCK_POINTS, RANGE = 4000 };
    static int64_t steps[COUNT];
    static struct entry_ref refs[COUNT];
    struct random random = {1};
    struct buffer log = {0};
    for (int64_t i = 0, step = 0; i < COUNT; i++) {
        step = random_one_in(&random, 400) ? step / 2 : step + 4 * (int64_t)random_below(&random, 3);
        log_text(&log, "t", steps[i] = step, "x");
    }
    struct loaded *const l = load_log(&log);
    const struct series *const s = find_series(l, ".", "t", KIND_TEXT);
    for (int64_t step = -5; step < RANGE; step += 3) {
        size_t best = 0;
        for (size_t i = 0; i < COUNT; i++)
            best = llabs(steps[i] - step) <= llabs(steps[best] - step) ? i : best;
        assert_int_equal(entries_nearest(s, step), best);
    }
    assert_false(entries_advance(s));
    entries_list(&s->all, 7, COUNT - 7, refs);
    for (size_t i = 7; i < COUNT; i++) {
        const struct entry_ref ref = series_entry(s, i);
        assert_true(entry_ref_equal(&refs[i - 7], &ref) && refs[i - 7].step == steps[i]);
    }
    load_end(l);
    buffer_free(&log);
}

static void append_and_await(struct loaded *l, const char *file, int64_t step, uint64_t count)
{
    struct buffer log = {0};
    log_text(&log, "t", step, "x");
    file_append(file, buffer_bytes(&log));
    buffer_free(&log);
    loader_refresh(l->loader);
    LOAD_UNTIL(l, find_series(l, ".", "t", KIND_TEXT) && series_count(find_series(l, ".", "t", KIND_TEXT)) == count);
}

TEST(a_mark_outlasts_growth_but_not_an_insertion)
{
    make_directory("logs");
    struct loaded *const l = load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING});
    append_and_await(l, "logs/tfevents.1", 1, 1);
    append_and_await(l, "logs/tfevents.2", 5, 2);
    const struct series *const s = find_series(l, ".", "t", KIND_TEXT);
    struct chain_mark mark = {0};
    chain_mark_move(&mark, &s->all, 2);
    append_and_await(l, "logs/tfevents.2", 6, 3);
    assert_true(chain_has_only_grown(&s->all, &mark) && entries_advance(s));
    append_and_await(l, "logs/tfevents.1", 2, 4);
    assert_false(chain_has_only_grown(&s->all, &mark));
    load_end(l);
}
