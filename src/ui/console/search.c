#include "ui/console/search.h"

#include "load/fetch/console_text.h"
#include "load/fetch/entry_reader.h"
#include "query/console.h"
#include "query/entries.h"
#include "text/regex.h"

/* A backward search reads all of a stretch, so the first is short. */
enum { FIRST_STRETCH = 256, STRETCH = 16384 };

struct stretch {
    struct task task;
    struct console_query query;
    struct console_place from;
    bool skips_start; /* `from` is where the search began, and not the edge of the stretch before */
    uint64_t first;
    entry_refs entries;

    bool has_match;
    struct console_place match;
};

static bool matches(const struct console_query *q, struct regex *regex, struct bytes line)
{
    return q->target == TARGET_ERROR  ? console_line_is_error(line)
           : q->target == TARGET_TEXT ? bytes_has(line, q->text->text)
                                      : regex && regex_matches(regex, line);
}

static void search_entry(struct stretch *s, struct regex *regex, uint64_t entry, struct bytes text)
{
    const bool is_backward = s->query.is_backward;
    for (uint32_t number = 0; text.len && (is_backward || !s->has_match); number++) {
        const struct bytes line = bytes_cut(&text, '\n');
        const bool is_behind =
            s->skips_start && entry == s->from.entry && (is_backward ? number >= s->from.line : number <= s->from.line);
        if (!is_behind && matches(&s->query, regex, line)) {
            s->has_match = true;
            s->match = (struct console_place){entry, number};
        }
    }
}

static void work(struct task *task)
{
    struct stretch *const s = (struct stretch *)task;
    struct regex *const regex =
        s->query.target == TARGET_PATTERN ? regex_compile(name_bytes(s->query.text), &(struct error){0}) : NULL;
    struct entry_reader reader = {0};
    struct arena arena = {0};
    entry_reader_expect(&reader, s->entries.at, s->entries.len);
    for (size_t i = 0; i < s->entries.len && (s->query.is_backward || !s->has_match) && !task->job.cancelled; i++) {
        struct logged_value value;
        if (entry_read_value(&reader, &s->entries.at[i], &arena, &value, &(struct error){0}))
            search_entry(s, regex, s->first + i, value.encoded);
        arena_reset(&arena);
    }
    arena_free(&arena);
    entry_reader_close(&reader);
    regex_free(regex);
}

static void release(struct task *task)
{
    VEC_FREE(&((struct stretch *)task)->entries);
}

static void start_stretch(struct console_search *search, const struct strand *console, bool is_first, struct pool *pool)
{
    const uint64_t total = chain_count(&console->all);
    const uint64_t at = MIN(search->place.entry, total - 1);
    const size_t count =
        (size_t)MIN(search->query.is_backward ? at + 1 : total - at, is_first ? FIRST_STRETCH : STRETCH);
    struct stretch *const s = xmalloc(sizeof *s);
    *s = (struct stretch){{.work = work, .release = release},
                          search->query,
                          search->place,
                          is_first,
                          search->query.is_backward ? at + 1 - count : at};
    VEC_RESERVE(&s->entries, count);
    s->entries.len = count;
    entries_list(&console->all, s->first, count, s->entries.at);
    task_start(&search->task, &s->task, pool);
}

void search_start(struct console_search *s, struct console_query query, const struct run *run,
                  const struct strand *console, struct console_place from)
{
    search_stop(s);
    *s = (struct console_search){query, console->file->path, from, 1};
    for (size_t i = 0; run_console_at(run, i); i++)
        s->entries_left += chain_count(&run_console_at(run, i)->all);
}

/* Moves past a stretch that held no match, to the next console if it was the last of this one. */
static const struct strand *move_on(struct console_search *s, const struct stretch *done, const struct run *run,
                                    const struct strand *console)
{
    const uint64_t end = done->first + done->entries.len;
    s->entries_left -= MIN(s->entries_left, done->entries.len);
    s->place.entry = s->query.is_backward ? done->first - 1 : end;
    if (s->query.is_backward ? done->first > 0 : end < chain_count(&console->all))
        return console;
    const struct strand *next = console_after(run, console);
    while (s->query.is_backward && console_after(run, next) != console)
        next = console_after(run, next);
    s->path = next->file->path;
    s->place.entry = s->query.is_backward ? UINT64_MAX : 0;
    return next;
}

enum search_result search_advance(struct console_search *s, const struct run *run, struct pool *pool)
{
    const struct stretch *const last = (const struct stretch *)s->task;
    const struct strand *console = run_console_in(run, s->path);
    if (!s->entries_left || !console) {
        search_stop(s);
        return SEARCH_IDLE;
    }
    if (last && !last->task.done)
        return SEARCH_BUSY;
    if (last && last->has_match) {
        s->place = last->match;
        search_stop(s);
        return SEARCH_FOUND;
    }
    console = last ? move_on(s, last, run, console) : console;
    if (!s->entries_left) {
        search_stop(s);
        return SEARCH_EXHAUSTED;
    }
    start_stretch(s, console, !last, pool);
    return SEARCH_BUSY;
}

void search_stop(struct console_search *s)
{
    task_drop(&s->task);
    s->entries_left = 0;
}
