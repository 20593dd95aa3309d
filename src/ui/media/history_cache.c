#include "ui/media/history_cache.h"

#include "data/histogram.h"
#include "load/fetch/entry_reader.h"

/* The first batch is small, for a prompt picture. */
enum { FIRST_BATCH = 512, LARGEST_BATCH = 16384 };

struct read_task {
    struct task task;
    struct entry_ref *refs;
    size_t count;
    struct chain_mark mark;
    struct histogram_history history; /* a copy, to be added to */
};

static void work(struct task *task)
{
    struct read_task *const r = (struct read_task *)task;
    struct entry_reader reader = {0};
    struct arena scratch = {0};
    entry_reader_expect(&reader, r->refs, r->count);
    for (size_t i = 0; i < r->count && !task->job.cancelled; i++) {
        struct logged_value value;
        struct histogram h;
        struct error ignored; /* reported by the view when the entry is shown alone */
        const bool read = entry_read_value(&reader, &r->refs[i], &scratch, &value, &ignored) &&
                          histogram_from_value(&value, &scratch, &h, &ignored);
        histogram_history_add(&r->history, r->refs[i].step, read ? &h : NULL);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    entry_reader_close(&reader);
}

static void release(struct task *task)
{
    struct read_task *const r = (struct read_task *)task;
    free(r->refs);
    histogram_history_free(&r->history);
}

static struct cached_history *obtain(struct history_cache *all, const struct series *s, uint64_t first, uint64_t end)
{
    struct cached_history *oldest = &all->kept[0];
    for (struct cached_history *h = all->kept; h < all->kept + MOST_HISTORIES; h++) {
        if (h->run == s->run->name && h->tag == s->tag && h->first == first && h->end == end)
            return h;
        oldest = h->asked < oldest->asked ? h : oldest;
    }
    task_drop(&oldest->reading);
    histogram_history_free(&oldest->history);
    *oldest = (struct cached_history){s->run->name, s->tag, first, end};
    return oldest;
}

static void take_result(struct cached_history *h)
{
    struct read_task *const r = (struct read_task *)h->reading;
    histogram_history_free(&h->history);
    h->history = r->history;
    h->mark = r->mark;
    r->history = (struct histogram_history){0};
    task_drop(&h->reading);
}

/* If the series has changed other than by growing, the old picture stays up until the first batch replaces it. */
static void read_on(struct cached_history *h, struct pool *pool, const struct series *s)
{
    const bool valid = h->mark.count && chain_has_only_grown(&s->all, &h->mark);
    const uint64_t from = valid ? h->mark.count : h->first;
    const uint64_t end = MIN(h->end, series_count(s));
    if (from >= end)
        return;
    struct read_task *const r = xcalloc(1, sizeof *r);
    r->task.work = work;
    r->task.release = release;
    r->count = MIN(end - from, CLAMP(from - h->first, FIRST_BATCH, LARGEST_BATCH));
    r->refs = xcalloc(r->count, sizeof *r->refs);
    entries_list(&s->all, from, r->count, r->refs);
    chain_mark_move(&r->mark, &s->all, from + r->count);
    if (valid)
        r->history = histogram_history_copy(&h->history);
    task_start(&h->reading, &r->task, pool);
}

const struct cached_history *history_cache_get(struct history_cache *all, struct pool *pool, const struct series *s,
                                               uint64_t first, uint64_t end)
{
    struct cached_history *const h = obtain(all, s, first, end);
    h->asked = ++all->asks;
    if (h->reading && h->reading->done)
        take_result(h);
    if (!h->reading && !s->run->host->link.is_lost)
        read_on(h, pool, s);
    return h;
}
