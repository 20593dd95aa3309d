#include "load/scan/record_files.h"

#include "format/formats.h"
#include "load/scan/scanner.h"
#include <poll.h>

struct finding {
    name_list data, events;
    walk_problem_handler *on_problem;
};

/* Data sets come with notes and indexes that are named after them. What may be a damaged file is kept, for its reader
 * to explain. */
static const struct format *judge(const struct file_change *change)
{
    struct source source;
    const struct detected found =
        source_open(&source, change->path->text) ? format_detect(&source) : (struct detected){0};
    const bool is_other = found.is_empty ? source.size == 0 : found.is_text && !detect_placeholder(&source);
    source_close(&source);
    if (found.format || is_other)
        return found.format;
    return change->named_as;
}

static void take_change(void *context, const struct file_change *change)
{
    struct finding *const f = context;
    if (change->kind == FILE_PROBLEM && change->cause)
        f->on_problem(change->path, change->cause);
    const bool is_weights = change->named_as && change->named_as->weights;
    const struct format *const format = change->kind == FILE_CHANGED && !is_weights ? judge(change) : NULL;
    if (format == &formats[FORMAT_TFRECORD])
        VEC_PUSH(&f->data, change->path);
    else if (format == &formats[FORMAT_TFEVENTS])
        VEC_PUSH(&f->events, change->path);
}

void record_files_find(const char *directory, name_list *out, walk_problem_handler *on_problem)
{
    struct finding f = {.on_problem = on_problem};
    struct scanner *const scanner = scanner_create((struct scan_paths){&directory, 1}, WATCH_ONCE, take_change, &f);
    scanner_poll(scanner);
    while (scanner_is_sweeping(scanner)) {
        poll(&(struct pollfd){.fd = scanner_results_fd(scanner), .events = POLLIN}, 1, -1);
        scanner_poll(scanner);
    }
    scanner_destroy(scanner);
    name_list *const chosen = f.data.len ? &f.data : &f.events;
    VEC_SORT(chosen, name_compare_indirect);
    VEC_EACH (i, chosen)
        VEC_PUSH(out, chosen->at[i]);
    VEC_FREE(&f.data);
    VEC_FREE(&f.events);
}
