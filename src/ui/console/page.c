#include "ui/console/page.h"

#include "base/text.h"
#include "draw/pen.h"
#include "load/fetch/console_text.h"
#include "load/fetch/entry_reader.h"
#include "query/entries.h"

enum { TAB_STOP = 8 };

static struct bytes without_tabs(struct arena *arena, struct bytes line)
{
    if (!bytes_has(line, "\t"))
        return line;
    struct buffer text = {0};
    while (line.len) {
        const struct bytes cell = bytes_cut(&line, '\t');
        buffer_add(&text, cell);
        buffer_repeat(&text, " ", line.len ? TAB_STOP - text_width(cell) % TAB_STOP : 0);
    }
    line = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return line;
}

static void add_text(struct console_page *p, uint64_t entry, struct bytes text, bool is_error)
{
    for (uint32_t number = 0, is_last = false; !is_last; number++) {
        is_last = !bytes_has(text, "\n");
        struct bytes line = bytes_cut(&text, '\n');
        struct console_row row = {{entry, number}, .is_error = is_error || console_line_is_error(line)};
        line = without_tabs(&p->arena, line);
        while (bytes_ends(line, " "))
            line.len--;
        do {
            row.text = bytes_at(line.data, line.len ? wrap_point(line, p->width) : 0);
            line = bytes_from(line, row.text.len);
            VEC_PUSH(&p->rows, row);
            row.place.part++;
        } while (line.len);
    }
}

static void work(struct task *task)
{
    struct console_page *const p = (struct console_page *)task;
    struct entry_reader reader = {0};
    bool is_readable = true;
    entry_reader_expect(&reader, p->entries.at, p->entries.len);
    if (p->pipe_path)
        add_text(p, 0, console_read_end(p->pipe_path, &p->arena), false);
    for (size_t i = 0; is_readable && i < p->entries.len && !task->job.cancelled; i++) {
        struct logged_value value;
        struct error err;
        is_readable = entry_read_value(&reader, &p->entries.at[i], &p->arena, &value, &err);
        add_text(p, p->first + i, is_readable ? value.encoded : arena_copy(&p->arena, bytes_of(err.text)),
                 !is_readable);
    }
    entry_reader_close(&reader);
}

static void release(struct task *task)
{
    struct console_page *const p = (struct console_page *)task;
    VEC_FREE(&p->entries);
    VEC_FREE(&p->rows);
    arena_free(&p->arena);
}

struct console_page *page_create_for_pipe(const char *path, uint64_t model_version, int width)
{
    struct console_page *const p = xmalloc(sizeof *p);
    *p = (struct console_page){
        {.work = work, .release = release}, .pipe_path = path, .model_version = model_version, .width = width};
    return p;
}

struct console_page *page_create(const struct strand *console, uint64_t first, size_t count, int width)
{
    struct console_page *const p = page_create_for_pipe(NULL, 0, width);
    p->first = first;
    VEC_RESERVE(&p->entries, count);
    p->entries.len = count;
    entries_list(&console->all, first, count, p->entries.at);
    return p;
}

bool page_covers(const struct console_page *p, const struct strand *console, uint64_t first, uint64_t end, int width)
{
    const uint64_t own_end = p->first + p->entries.len;
    if (p->pipe_path || p->width != width || p->first > first || own_end < end || own_end > chain_count(&console->all))
        return false;
    /* Entries only change at the end. */
    struct entry_ref last;
    entries_list(&console->all, own_end - 1, 1, &last);
    return entry_ref_equal(&last, &VEC_LAST(&p->entries));
}

static bool is_after(struct console_place a, struct console_place b)
{
    return a.entry != b.entry ? a.entry > b.entry : a.line != b.line ? a.line > b.line : a.part > b.part;
}

size_t page_row_at(const struct console_page *p, struct console_place place)
{
    size_t low = 0;
    for (size_t high = p->rows.len; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(is_after(p->rows.at[middle].place, place) ? &high : &low) = middle;
    }
    return low;
}
