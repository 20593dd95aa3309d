#include "ui/media/entry_cache.h"

#include "base/clock.h"
#include "load/fetch/entry_reader.h"

enum { RETRY_SECONDS = 3 };
#define STAND_IN_SECONDS 0.5

static void work(struct task *task)
{
    struct cached_entry *const p = (struct cached_entry *)task;
    struct entry_reader reader = {0};
    struct arena scratch = {0};
    struct logged_value values[2] = {0};
    if (!entry_read_value(&reader, &p->key.ref, &scratch, &values[0], &p->error) ||
        (p->key.other.path && !entry_read_value(&reader, &p->key.other, &scratch, &values[1], &p->error)))
        p->retry_at = clock_steady() + RETRY_SECONDS;
    entry_reader_close(&reader);
    if (p->retry_at == 0 && !(p->content = p->kind->decode(p, values)))
        entry_blame(&p->key.ref, &p->error);
    arena_free(&scratch);
}

static void release(struct task *task)
{
    struct cached_entry *const p = (struct cached_entry *)task;
    if (p->content && p->kind->release)
        p->kind->release(p->content);
    arena_free(&p->arena);
}

static struct cached_entry *cached_at(const struct entry_cache *c, size_t index)
{
    return (struct cached_entry *)c->tasks.at[index];
}

static void forget(struct entry_cache *c, size_t index)
{
    task_drop(&c->tasks.at[index]);
    c->tasks.at[index] = c->tasks.at[--c->tasks.len];
}

/* If the cache is over its limits, evicts the least recently wanted entry and returns true. */
static bool forget_oldest(struct entry_cache *c)
{
    size_t oldest = 0;
    size_t count = 0;
    size_t bytes = 0;
    VEC_EACH (i, &c->tasks) {
        const struct cached_entry *const p = cached_at(c, i);
        if (!p->task.done || p->frame == c->frame)
            continue;
        oldest = !count++ || p->asked < cached_at(c, oldest)->asked ? i : oldest;
        bytes += p->arena.total + p->other_bytes;
    }
    if (count <= MOST_CACHE_ENTRIES && bytes <= MOST_CACHE_BYTES)
        return false;
    forget(c, oldest);
    return true;
}

void entry_cache_start_frame(struct entry_cache *c)
{
    for (size_t i = c->tasks.len; i-- > 0;)
        if (!c->tasks.at[i]->done && cached_at(c, i)->frame != c->frame)
            forget(c, i);
    while (forget_oldest(c))
        continue;
    c->frame++;
}

static bool same_key(const struct entry_key *a, const struct entry_key *b)
{
    return entry_ref_equal(&a->ref, &b->ref) && entry_ref_equal(&a->other, &b->other) && a->size == b->size &&
           a->plain == b->plain && a->pattern == b->pattern;
}

static void start(struct entry_cache *c, const struct series *s, const struct entry_key *key)
{
    struct cached_entry *const p = xcalloc(1, sizeof *p);
    p->task.work = work;
    p->task.release = release;
    p->key = *key;
    p->kind = c->kind;
    p->run = s->run->name;
    p->tag = s->tag;
    p->asked = ++c->asks;
    p->frame = c->frame;
    p->started_at = clock_steady();
    VEC_PUSH(&c->tasks, NULL);
    task_start(&VEC_LAST(&c->tasks), &p->task, c->ui->pool);
}

const struct cached_entry *entry_cache_get(struct entry_cache *c, const struct series *s, const struct entry_key *key)
{
    struct cached_entry *latest = NULL;
    bool needs_reading = true;
    double stands_in_until = clock_steady() + STAND_IN_SECONDS;
    VEC_EACH (i, &c->tasks) {
        struct cached_entry *const p = cached_at(c, i);
        if (p->run != s->run->name || p->tag != s->tag)
            continue;
        if (!p->task.done) {
            p->frame = c->frame;
            needs_reading = false;
            stands_in_until = p->started_at + STAND_IN_SECONDS;
            continue;
        }
        if (!p->retried && same_key(&p->key, key)) {
            p->asked = ++c->asks;
            p->retried = p->retry_at != 0 && clock_steady() >= p->retry_at;
            needs_reading = needs_reading && p->retried;
        }
        latest = !latest || p->asked > latest->asked ? p : latest;
    }
    if (needs_reading)
        start(c, s, key);
    if (!latest)
        return NULL;
    latest->frame = c->frame;
    if (same_key(&latest->key, key))
        return latest;
    if (clock_steady() >= stands_in_until)
        return NULL;
    c->ui->due = MIN(c->ui->due, stands_in_until);
    return latest;
}
