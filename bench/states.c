/* HuggingFace's trainer_state.json: many copies that each repeat the one before, and a very large one. */
#include "big_file.h"
#include "io/file.h"
#include "support/files.h"

#include <stdio.h>

enum { TAGS = 4, STEPS_AN_ENTRY = 10, ENTRIES_A_CHECKPOINT = 100, ENTRIES_IN_LARGE = 420000 };

static void put_entry(struct buffer *history, int entry, struct random *r)
{
    buffer_printf(history,
                  "%s    {\n      \"epoch\": %.16g,\n      \"grad_norm\": %.17g,\n      \"learning_rate\": %.16g,\n"
                  "      \"loss\": %.4f,\n      \"step\": %d\n    }",
                  entry > 1 ? ",\n" : "", entry / 70001.0, (double)(float)random_real(r), 5e-5 * random_real(r),
                  random_real(r), entry * STEPS_AN_ENTRY);
}

static void write_state(const char *path, const struct buffer *history, int entries)
{
    struct buffer state = {0};
    buffer_printf(&state, "{\n  \"global_step\": %d,\n  \"log_history\": [\n", entries * STEPS_AN_ENTRY);
    buffer_add(&state, buffer_bytes(history));
    buffer_puts(&state, "\n  ],\n  \"max_steps\": 10000000,\n  \"num_train_epochs\": 3\n}\n");
    file_replace(path, buffer_bytes(&state));
    buffer_free(&state);
}

static void load_checkpoints(const struct bench *b, int checkpoints, int entries_each)
{
    char *const directory = xformat("%s/states-%d-%d", b->directory, checkpoints, entries_each);
    struct buffer history = {0};
    struct random r = {1};
    double bytes = 0;
    for (int entry = 1; entry <= checkpoints * entries_each; entry++) {
        put_entry(&history, entry, &r);
        if (entry % entries_each)
            continue;
        char *const path = xformat("%s/checkpoint-%d/trainer_state.json", directory, entry * STEPS_AN_ENTRY);
        if (!file_exists(path))
            write_state(path, &history, entry);
        bytes += (double)history.len;
        free(path);
    }
    const double last_bytes = (double)history.len;
    buffer_free(&history);
    const char *const argv[] = {b->tftop, "--scalars", "--format", "jsonl", directory, NULL};
    expect_lines(argv, TAGS);
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("%11d %7.0f MB %7.1f MB %7.3f s %6.0f MB\n", checkpoints, bytes / 1e6, last_bytes / 1e6, cost.seconds,
           cost.peak_megabytes);
    free(directory);
}

void bench_states(const struct bench *b)
{
    printf("\n%11s %10s %10s %9s %9s\n", "checkpoints", "states", "the last", "time", "peak");
    load_checkpoints(b, 30, ENTRIES_A_CHECKPOINT);
    load_checkpoints(b, 300, ENTRIES_A_CHECKPOINT);
    load_checkpoints(b, 3000, 1);
    load_checkpoints(b, 1, ENTRIES_IN_LARGE);
}
