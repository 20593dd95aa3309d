/* Checking a large checkpoint, beside reading it with cat. */
#include "bench.h"

#include "measure.h"
#include "support/checkpoints.h"
#include "support/random.h"

#include <sys/stat.h>

enum { TOTAL_BYTES = 2000000000 };

static const struct shape_of_checkpoint {
    enum dtype dtype;
    int tensors;
} cases[] = {{DTYPE_FLOAT32, 500}, {DTYPE_BFLOAT16, 500}, {DTYPE_FLOAT32, 1}};

static void write_checkpoint(const char *prefix, const struct shape_of_checkpoint *c)
{
    struct buffer elements = {0};
    random_append(&(struct random){1}, &elements, (size_t)(TOTAL_BYTES / c->tensors));
    /* With the top bit of its exponent clear, any number is finite. */
    for (size_t i = 1; i < elements.len; i += 2)
        elements.at[i] &= 0x3F;
    struct checkpoint_writer w = checkpoint_begin(prefix);
    for (int i = 0; i < c->tensors; i++) {
        char *const key = xformat("layer_%03d/kernel", i);
        checkpoint_add(&w, key, c->dtype, buffer_bytes(&elements));
        free(key);
    }
    checkpoint_end(&w);
    buffer_free(&elements);
}

void bench_weights(const struct bench *b)
{
    char *const prefix = xformat("%s/ckpt-1", b->directory);
    char *const index = xformat("%s.index", prefix);
    char *const shard = xformat("%s.data-00000-of-00001", prefix);
    const char *const cat[] = {"cat", shard, NULL};
    const char *const check[] = {b->tftop, "--check", "--format", "jsonl", prefix, NULL};
    const char *const alone[] = {b->tftop, "--check", "--jobs", "1", prefix, NULL};
    mkdir(b->directory, ACCESSPERMS);
    printf("\n%-12s %8s %9s %9s %9s %11s\n", "check 2 GB", "tensors", "cat", "tftop", "peak", "one thread");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_checkpoint(prefix, &cases[i]);
        expect_lines(check, 0);
        const struct cost floor = measure((struct command){cat}, b->repeats);
        const struct cost ours = measure((struct command){check}, b->repeats);
        printf("%-12s %8d %7.3f s %7.3f s %6.0f MB %9.3f s\n", dtype_name(cases[i].dtype), cases[i].tensors,
               floor.seconds, ours.seconds, ours.peak_megabytes, measure((struct command){alone}, b->repeats).seconds);
    }
    remove(index);
    remove(shard);
    free(prefix);
    free(index);
    free(shard);
}
