/* Checking and printing a file of Examples. */
#include "big_file.h"
#include "format/tfrecord/record.h"
#include "support/examples.h"

#include <stdio.h>

enum { EXAMPLES = 1000000 };

static void put_example(struct buffer *out, uint64_t written, int row, struct random *r)
{
    static const char *const reals[] = {"age",      "height",    "weight", "income",
                                        "latitude", "longitude", "rating", "price"};
    struct buffer example = {0};
    (void)written;
    example_add_int(&example, "id", row);
    example_add_bytes(&example, "review", bytes_of("a short piece of text"));
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        example_add_float(&example, reals[i], (float)random_real(r));
    record_write(out, buffer_bytes(&example));
    buffer_free(&example);
}

void bench_records(const struct bench *b)
{
    static const struct {
        const char *mode, *format;
        uint64_t lines;
    } uses[] = {{"--check", "jsonl", 0}, {"--decode", "jsonl", EXAMPLES}};
    char *const path = xformat("%s/examples.tfrecord", b->directory);
    big_file_prepare(path, put_example, EXAMPLES);
    putchar('\n');
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const char *const argv[] = {b->tftop, uses[i].mode, "--format", uses[i].format, path, NULL};
        expect_lines(argv, uses[i].lines);
        const struct cost cost = measure((struct command){argv}, b->repeats);
        printf("%s of %d Examples: %.2f s, %.0f MB\n", uses[i].mode, EXAMPLES, cost.seconds, cost.peak_megabytes);
    }
    free(path);
}
