/* Tensors' lifetimes, and the accounting of memory and work. */
#include "base/human.h"
#include "graph/evaluate/machine.h"

static bool stop(struct machine *m, const struct node *n, const char *what, const char *limit)
{
    if (!m->has_stopped)
        error_set(m->error, "Computing it is past the limit of %s %s, at %s.", limit, what, n->name->text);
    m->has_stopped = true;
    return false;
}

bool machine_afford_bytes(struct machine *m, const struct node *n, uint64_t bytes)
{
    const uint64_t most = m->evaluation->most_bytes;
    return (bytes <= most && m->bytes + m->notes.total <= most - bytes) ||
           stop(m, n, "of tensors at once", human_bytes(most).text);
}

bool machine_spend_work(struct machine *m, const struct node *n, uint64_t work)
{
    const struct evaluation *const e = m->evaluation;
    if (e->cancelled && atomic_load(e->cancelled)) {
        m->has_stopped = true;
        return FAIL(m->error, "It was cancelled.");
    }
    if (work > e->most_work - m->work)
        return stop(m, n, "multiply-adds' worth of work", human_grouped(e->most_work).text);
    m->work += work;
    return !m->has_stopped;
}

const char *machine_note(struct machine *m, struct bytes text)
{
    return (const char *)arena_copy(&m->notes, text).data;
}

uint64_t bytes_of_elements(enum dtype dtype, struct shape shape)
{
    uint64_t bytes = shape.has_rank ? array_element_size(dtype) : 0;
    for (uint32_t i = 0; i < shape.rank; i++)
        if (shape.sizes[i] <= 0)
            return 0;
    for (uint32_t i = 0; i < shape.rank; i++)
        if (__builtin_mul_overflow(bytes, (uint64_t)shape.sizes[i], &bytes))
            return UINT64_MAX;
    return bytes;
}

struct held *held_new(struct machine *m, enum dtype dtype, struct shape shape)
{
    struct held *const h = xmalloc(sizeof *h);
    const struct dims d = dims_without_symbols(dims_of(shape));
    uint64_t count;
    *h = (struct held){.references = 1, .bytes = sizeof *h + bytes_of_elements(dtype, dims_view(&d))};
    memcpy(h->sizes, d.at, sizeof h->sizes);
    h->array = (struct array){dtype_base(dtype), {h->sizes, (uint32_t)d.rank, d.has_rank}};
    h->array.count = shape_count(h->array.shape, &count) ? count : 0;
    m->bytes += h->bytes;
    return h;
}

struct held *held_in_state(struct machine *m, enum held_state state)
{
    struct held *const h = held_new(m, DTYPE_UNKNOWN, (struct shape){0});
    h->state = state;
    return h;
}

struct held *held_of_integer(struct machine *m, int32_t value)
{
    struct held *const h = held_new(m, DTYPE_INT32, SCALAR_SHAPE);
    h->array.data = h->copy = memcpy(xmalloc(sizeof value), &value, sizeof value);
    return h;
}

struct held *held_share(struct held *h)
{
    if (h)
        h->references++;
    return h;
}

void held_release(struct machine *m, struct held *h)
{
    if (!h || --h->references)
        return;
    for (size_t i = 0; i < h->item_count; i++)
        held_release(m, h->items[i]);
    m->bytes -= h->bytes;
    arena_free(&h->arena);
    free(h->copy);
    free(h->items);
    free(h);
}

bool held_integer(const struct held *h, int64_t *out)
{
    return h->array.data && h->array.count == 1 && array_integer(&h->array, 0, out);
}
