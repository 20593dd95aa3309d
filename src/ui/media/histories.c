#include "ui/media/histories.h"

#include "format/histogram.h"
#include "load/entry_reader.h"

/* The first batch is small, for a prompt picture. */
enum { FIRST_BATCH = 512, LARGEST_BATCH = 16384 };

struct reading {
    struct task task;
    struct entry_ref *refs;
    size_t count;
    struct entries_mark mark;
    struct evolution evolution; /* a copy, to be added to */
};

static void work(struct task *task)
{
    struct reading *const r = (struct reading *)task;
    struct entry_reader reader = {0};
    struct arena scratch = {0};
    for (size_t i = 0; i < r->count && !task->job.cancelled; i++) {
        struct logged_value value;
        struct histogram h;
        struct error ignored; /* the view gives it when the entry is shown alone */
        const bool read = entry_read_value(&reader, &r->refs[i], &scratch, &value, &ignored) &&
                          histogram_from_value(&value, &scratch, &h, &ignored);
        evolution_add(&r->evolution, r->refs[i].step, read ? &h : NULL);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    entry_reader_close(&reader);
}

static void release(struct task *task)
{
    struct reading *const r = (struct reading *)task;
    free(r->refs);
    evolution_free(&r->evolution);
}

static struct history *obtain(struct histories *all, const struct series *s, uint64_t first, uint64_t end)
{
    struct history *oldest = &all->kept[0];
    for (struct history *h = all->kept; h < all->kept + MOST_HISTORIES; h++) {
        if (h->run == s->run->name && h->tag == s->tag && h->first == first && h->end == end)
            return h;
        oldest = h->asked < oldest->asked ? h : oldest;
    }
    task_drop(&oldest->reading);
    evolution_free(&oldest->evolution);
    *oldest = (struct history){s->run->name, s->tag, first, end};
    return oldest;
}

static void take_result(struct history *h)
{
    struct reading *const r = (struct reading *)h->reading;
    evolution_free(&h->evolution);
    h->evolution = r->evolution;
    h->mark = r->mark;
    r->evolution = (struct evolution){0};
    task_drop(&h->reading);
}

/* If the series has changed other than by growing, the old picture stays up until the first batch replaces it. */
static void read_on(struct history *h, struct pool *pool, const struct series *s)
{
    const bool valid = entries_still_reach(s, &h->mark);
    const uint64_t from = valid ? h->mark.count : h->first;
    const uint64_t end = MIN(h->end, series_count(s));
    if (from >= end)
        return;
    struct reading *const r = xcalloc(1, sizeof *r);
    r->task.work = work;
    r->task.release = release;
    r->count = MIN(end - from, CLAMP(from - h->first, FIRST_BATCH, LARGEST_BATCH));
    r->refs = xcalloc(r->count, sizeof *r->refs);
    entries_list(s, from, r->count, r->refs);
    r->mark = entries_mark(s, from + r->count);
    if (valid)
        r->evolution = evolution_copy(&h->evolution);
    task_start(&h->reading, &r->task, pool);
}

const struct history *histories_get(struct histories *all, struct pool *pool, const struct series *s, uint64_t first,
                                    uint64_t end)
{
    struct history *const h = obtain(all, s, first, end);
    h->asked = ++all->asks;
    if (h->reading && h->reading->done)
        take_result(h);
    if (!h->reading)
        read_on(h, pool, s);
    return h;
}
