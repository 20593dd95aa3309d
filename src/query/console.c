#include "query/console.h"

static const struct strand *console_of(const struct log_file *file)
{
    VEC_EACH (i, &file->strands)
        if (file->strands.at[i]->kind == KIND_CONSOLE)
            return file->strands.at[i];
    return NULL;
}

/* Several of a job's sources may have been offered the same one. */
static bool was_offered_before(const struct run *run, size_t source, const struct file_set *console)
{
    for (size_t i = 0; i < source; i++)
        VEC_EACH (j, &run->sources.at[i]->offered)
            if (run->sources.at[i]->offered.at[j] == console)
                return true;
    return false;
}

/* Counts *index down past the set's consoles. */
static const struct strand *console_in_set(const struct file_set *set, size_t *index)
{
    VEC_EACH (i, &set->files)
        if (console_of(set->files.at[i]) && (*index)-- == 0)
            return console_of(set->files.at[i]);
    return NULL;
}

const struct strand *run_console_at(const struct run *run, size_t index)
{
    const struct series_list own = run_series_of(run, KIND_CONSOLE);
    for (const struct strand *console = own.len ? own.at[0]->strands : NULL; console; console = console->next)
        if (index-- == 0)
            return console;
    const struct strand *found = NULL;
    VEC_EACH (i, &run->sources)
        for (size_t j = 0; !found && j < run->sources.at[i]->offered.len; j++)
            if (!was_offered_before(run, i, run->sources.at[i]->offered.at[j]))
                found = console_in_set(run->sources.at[i]->offered.at[j], &index);
    return found;
}

static size_t index_of(const struct run *run, const struct name *path)
{
    size_t index = 0;
    while (run_console_at(run, index) && run_console_at(run, index)->file->path != path)
        index++;
    return index;
}

const struct strand *run_console_in(const struct run *run, const struct name *path)
{
    return run_console_at(run, index_of(run, path));
}

const struct strand *console_after(const struct run *run, const struct strand *console)
{
    const struct strand *const next = run_console_at(run, index_of(run, console->file->path) + 1);
    return next ? next : run_console_at(run, 0);
}

static int interest_of(const struct run *run, const struct log_file *file)
{
    return 2 * (run->facts.detail && file->facts.detail == run->facts.detail) + file->has_scalars;
}

const struct strand *run_main_console(const struct run *run)
{
    const struct strand *best = run_console_at(run, 0);
    for (const struct strand *s = best && best->file->run == run ? best : NULL; s; s = s->next)
        best = interest_of(run, s->file) >= interest_of(run, best->file) ? s : best;
    return best;
}

static bool has_times(const struct chain *points)
{
    return VEC_LAST(points).block->latest > 0 || points->at[points->len / 2].block->latest > 0;
}

/* A console may count in other units than its job's logger, so there times are safer. */
static bool goes_by_time(const struct strand *console)
{
    const struct run *const run = console->file->run;
    return run && run->has_logger && run->densest && has_times(&console->all) && has_times(&run->densest->all);
}

/* Searches from the end, where the last try is. */
static uint64_t last_up_to(const struct chain *points, bool by_time, double limit)
{
    for (size_t link = points->len; link-- > 0;) {
        const struct block *const b = points->at[link].block;
        if (!((by_time ? b->earliest : (double)b->lowest_step) <= limit))
            continue;
        struct block_points each;
        block_unpack(b, &each);
        for (size_t i = b->count; i-- > 0;)
            if ((by_time ? each.times[i] : (double)each.steps[i]) <= limit)
                return points->at[link].start + i;
    }
    return NO_POINT;
}

uint64_t console_entry_at(const struct strand *console, struct point point)
{
    /* A line is printed just after its values are logged. */
    static const double lag_seconds = 0.001;
    if (goes_by_time(console)) {
        const uint64_t before = last_up_to(&console->all, true, point.wall_time - lag_seconds);
        return before == NO_POINT ? 0 : MIN(before + 1, chain_count(&console->all) - 1);
    }
    if (console->highest_step == 0)
        return NO_POINT;
    const uint64_t last = last_up_to(&console->all, false, (double)point.step);
    uint64_t first = last == NO_POINT ? 0 : last;
    const int64_t step = chain_point(&console->all, first).step;
    while (step && first && last - first < BLOCK_POINTS && chain_point(&console->all, first - 1).step == step)
        first--;
    return first;
}

bool console_step_at(const struct strand *console, uint64_t entry, int64_t *step)
{
    const struct point printed = chain_point(&console->all, entry);
    *step = printed.step;
    if (!goes_by_time(console))
        return console->highest_step > 0;
    const struct chain *const logged = series_current(console->file->run->densest);
    const uint64_t index = last_up_to(logged, true, printed.wall_time);
    if (index != NO_POINT)
        *step = chain_point(logged, index).step;
    return index != NO_POINT;
}
