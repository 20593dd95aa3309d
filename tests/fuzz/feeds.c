/* What the user gives --value: a .npy file, a JSON list, and a slice. */
#include "data/tensor_slice.h"
#include "format/npy/npy.h"
#include "fuzz/fuzz.h"
#include "load/fetch/feed.h"

enum { MOST_BYTES = 1 << 20 };

static bool read_npy(struct bytes file, struct arena *arena, struct tensor *out)
{
    struct source source;
    source_open_memory(&source, file);
    const bool read = npy_read(&source, MOST_BYTES, arena, out, &(struct error){0});
    source_close(&source);
    return read;
}

static void write_and_read_back(const struct tensor *t, struct arena *arena)
{
    char *written = NULL;
    size_t len = 0;
    struct tensor again;
    FILE *const file = open_memstream(&written, &len);
    INSIST(file && npy_write(file, t, &(struct error){0}) && fclose(file) == 0);
    INSIST(read_npy(bytes_at(written, len), arena, &again));
    INSIST(again.dtype == t->dtype && shape_equal(again.shape, t->shape));
    INSIST(!t->count || memcmp(again.data, t->data, t->count * dtype_info(t->dtype)->size) == 0);
    free(written);
}

static void run(struct bytes input)
{
    static const enum dtype types[] = {DTYPE_FLOAT32, DTYPE_INT32, DTYPE_BOOL, DTYPE_STRING, DTYPE_FLOAT16};
    static const int32_t elements[24];
    static const int64_t sizes[] = {2, 3, 4};
    struct arena arena = {0};
    struct error err;
    struct tensor t;
    if (read_npy(input, &arena, &t))
        write_and_read_back(&t, &arena);
    /* The brackets keep it from being taken for a file's name. */
    char *const feed = xformat("x=[%s]", arena_copy(&arena, input).data);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        feed_read(feed, (struct handle){types[i]}, &arena, &err);
    const struct tensor whole = {DTYPE_INT32, {sizes, 3, true}, 24, 24, (const uint8_t *)elements};
    if (tensor_slice(&whole, feed + strlen("x="), &arena, &t, &err)) {
        INSIST(t.count <= whole.count);
        question_tensor(&t);
    }
    free(feed);
    arena_free(&arena);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const texts[] = {"[1,2.5],[true,\"NaN\"]", "\"a\",\"b\"", "0,:2", "...,-1:0:-2"};
    if (!bytes_ends(bytes_of(path), ".npy"))
        return;
    seed_add(out, content);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed_add(out, bytes_of(texts[i]));
}

const struct target feeds_target = {"feeds", run, sow};
