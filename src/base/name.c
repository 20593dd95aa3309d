#include "base/name.h"

#include "base/arena.h"
#include "base/natural_order.h"
#include "base/vec.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map interned;
static struct arena storage;

uint64_t name_hash(struct bytes text)
{
    /* Seeded by the load address, so that a file cannot be built to collide. */
    uint64_t hash = map_key(&interned) + text.len;
    for (size_t at = 0; at < text.len; at += 8) {
        uint64_t word = 0;
        if (text.len - at >= 8)
            word = load_u64(text.data + at);
        else
            memcpy(&word, text.data + at, text.len - at);
        __extension__ const unsigned __int128 product = (unsigned __int128)(hash ^ word) * 0x9E3779B97F4A7C15U;
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return hash;
}

/* Texts with the same hash take consecutive keys. If the text is absent, *key is left at a free one. */
static struct name *lookup(const struct map *names, struct bytes text, uint64_t *key)
{
    for (*key = name_hash(text);; ++*key) {
        struct name *const name = map_get(names, *key);
        if (!name || bytes_equal(name_bytes(name), text))
            return name;
    }
}

static struct name *intern(struct bytes text)
{
    uint64_t key;
    pthread_mutex_lock(&lock);
    struct name *name = lookup(&interned, text, &key);
    if (!name) {
        name = arena_calloc(&storage, 1, sizeof *name + text.len + 1);
        name->len = (uint32_t)text.len;
        if (text.len)
            memcpy(name->text, text.data, text.len);
        map_put(&interned, key, name);
    }
    pthread_mutex_unlock(&lock);
    return name;
}

const struct name *name_intern(struct bytes text)
{
    return intern(text);
}

const struct name *name_of(const char *text)
{
    return intern(bytes_of(text));
}

const struct name *name_of_buffer(struct buffer *text)
{
    const struct name *const name = name_intern(buffer_bytes(text));
    buffer_free(text);
    return name;
}

const struct name *name_format(const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    return name_of_buffer(&text);
}

const struct name *name_find(struct bytes text)
{
    uint64_t key;
    pthread_mutex_lock(&lock);
    const struct name *const name = lookup(&interned, text, &key);
    pthread_mutex_unlock(&lock);
    return name;
}

const struct name *name_cached(struct map *cache, struct bytes text)
{
    uint64_t key;
    struct name *name = lookup(cache, text, &key);
    if (!name) {
        name = intern(text);
        map_put(cache, key, name);
    }
    return name;
}

int name_compare(const struct name *a, const struct name *b)
{
    return a == b ? 0 : natural_compare(name_bytes(a), name_bytes(b));
}

int name_compare_indirect(const void *a, const void *b)
{
    return name_compare(*(const struct name *const *)a, *(const struct name *const *)b);
}
