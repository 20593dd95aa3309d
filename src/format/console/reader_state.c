/* A reader's state as bytes: a mark, the plain part, and each list after its length. */
#include "format/console/reader.h"

static const char mark[] = "console";

bool reader_owns(struct bytes state)
{
    return state.len >= sizeof mark && memcmp(state.data, mark, sizeof mark) == 0;
}

static void put_list(struct buffer *out, const void *items, size_t count, size_t size)
{
    buffer_add(out, bytes_at(&(uint64_t){count}, sizeof(uint64_t)));
    buffer_add(out, bytes_at(items, count * size));
}

static struct bytes take_list(struct bytes *state, size_t size)
{
    const struct bytes items = bytes_at(state->data + sizeof(uint64_t), load_u64(state->data) * size);
    *state = bytes_from(*state, sizeof(uint64_t) + items.len);
    return items;
}

#define PUT_LIST(out, list) put_list(out, (list)->at, (list)->len, sizeof *(list)->at)
#define TAKE_LIST(state, list)                                           \
    do {                                                                 \
        const struct bytes items = take_list(state, sizeof *(list)->at); \
        (list)->len = items.len / sizeof *(list)->at;                    \
        VEC_RESERVE(list, (list)->len + 1);                              \
        memcpy((list)->at, items.data, items.len);                       \
    } while (0)

void reader_save(const struct console_reader *r, struct buffer *out)
{
    struct console_state state = r->state;
    state.curves_are_full = r->curves.is_full;
    buffer_add(out, bytes_at(mark, sizeof mark));
    buffer_add(out, bytes_at(&state, sizeof state));
    PUT_LIST(out, &r->writers);
    PUT_LIST(out, &r->awaited);
    PUT_LIST(out, &r->curves.list);
    PUT_LIST(out, &r->held);
}

void reader_load(struct console_reader *r, struct bytes state)
{
    r->has_pattern = rewrite_has_pattern();
    r->line = xmalloc(sizeof *r->line);
    r->other_line = xmalloc(sizeof *r->other_line);
    if (!state.len) {
        VEC_PUSH(&r->writers, (struct writer){.name = name_of("main")});
        return;
    }
    memcpy(&r->state, state.data + sizeof mark, sizeof r->state);
    state = bytes_from(state, sizeof mark + sizeof r->state);
    TAKE_LIST(&state, &r->writers);
    TAKE_LIST(&state, &r->awaited);
    TAKE_LIST(&state, &r->curves.list);
    buffer_add(&r->held, take_list(&state, 1));
    r->curves.is_full = r->state.curves_are_full;
    curves_index(&r->curves);
}

void reader_free(struct console_reader *r)
{
    VEC_FREE(&r->writers);
    VEC_FREE(&r->awaited);
    buffer_free(&r->held);
    buffer_free(&r->rewritten);
    curves_free(&r->curves);
    shape_cache_free(&r->shapes);
    free(r->line);
    free(r->other_line);
}
