#include "ui/records/records_state.h"

#include "base/clock.h"
#include "base/human.h"

#include <ctype.h>

#define INDEX_SECONDS 0.1
enum { INDEX_BYTES = 256 << 10 };

struct fetch_task {
    struct task task;
    struct dataset *dataset;
    bool refreshes, reads_grid, reads_detail;
    struct grid_range range;
    uint64_t number;
    atomic_bool hurried;

    struct record_grid grid;
    struct record_text detail;
    tally_list tallies;
};

static bool indexes(const struct fetch_task *fetch)
{
    return !fetch->reads_grid && !fetch->reads_detail;
}

static void run_fetch(struct task *t)
{
    struct fetch_task *const fetch = (struct fetch_task *)t;
    if (fetch->refreshes)
        dataset_refresh(fetch->dataset);
    if (fetch->reads_grid)
        record_grid_read(&fetch->grid, fetch->dataset, &fetch->range);
    if (fetch->reads_detail)
        record_text_read(&fetch->detail, fetch->dataset, fetch->number);
    if (!indexes(fetch))
        return;
    /* The first records are shown before any more are looked at. */
    const double deadline = dataset_facts(fetch->dataset)->records ? clock_steady() + INDEX_SECONDS : 0;
    do
        dataset_index(fetch->dataset, INDEX_BYTES);
    while (!dataset_facts(fetch->dataset)->finished && !fetch->hurried && !t->job.cancelled &&
           clock_steady() < deadline);
    feature_stats_list(dataset_feature_stats(fetch->dataset), &fetch->tallies);
}

static void release_fetch(struct task *t)
{
    struct fetch_task *const fetch = (struct fetch_task *)t;
    dataset_free(fetch->dataset);
    arena_free(&fetch->grid.arena);
    arena_free(&fetch->detail.arena);
    VEC_FREE(&fetch->tallies);
}

static void list_features(struct records_state *state)
{
    state->listed.len = 0;
    VEC_EACH (i, &state->tallies)
        if (regex_matches(state->filter.regex, name_bytes(state->tallies.at[i].name)))
            VEC_PUSH(&state->listed, &state->tallies.at[i]);
    regex_field_check(&state->filter);
    const bool stays = state->filter_version == state->filter.field.version && state->first_column < state->listed.len;
    state->first_column = stays ? state->first_column : 0;
    state->filter_version = state->filter.field.version;
}

void records_state_seek(struct records_state *state, uint64_t record)
{
    state->goal = record;
    state->has_goal = record >= state->facts.records && !state->facts.finished;
    state->records.cursor = record;
    list_resize(&state->records, state->facts.records);
}

size_t records_state_faulty_from(const struct records_state *state, uint64_t record)
{
    size_t low = 0;
    for (size_t high = state->faulty.len; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (state->faulty.at[middle] < record)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void take_facts(struct records_state *state, struct fetch_task *fetch)
{
    const struct dataset_facts *const facts = dataset_facts(state->dataset);
    const bool anew = facts->generation != state->facts.generation;
    const bool had_goal = state->has_goal;
    state->has_grid = state->has_grid && !anew;
    state->has_detail = state->has_detail && !anew;
    state->facts = *facts;
    state->faulty.len = anew ? 0 : state->faulty.len;
    for (size_t i = state->faulty.len; i < dataset_faulty(state->dataset)->len; i++)
        VEC_PUSH(&state->faulty, dataset_faulty(state->dataset)->at[i]);
    VEC_FREE(&state->tallies);
    state->tallies = fetch->tallies;
    fetch->tallies = (tally_list){0};
    list_features(state);
    records_state_seek(state, had_goal ? state->goal : state->records.cursor);
    if (had_goal && facts->finished && facts->records && state->goal >= facts->records && state->goal != UINT64_MAX)
        ui_notify(state->ui, WARNING, "The last record is %s", human_grouped(facts->records - 1).text);
}

static void take_grid(struct records_state *state, struct fetch_task *fetch)
{
    /* Columns only widen, or they would jitter as the list scrolls. */
    if (state->has_grid && grid_columns_equal(&state->grid.range, &fetch->range))
        for (size_t i = 0; i < GRID_COLUMNS; i++)
            fetch->grid.widths[i] = MAX(fetch->grid.widths[i], state->grid.widths[i]);
    arena_free(&state->grid.arena);
    state->grid = fetch->grid;
    state->has_grid = true;
    fetch->grid.arena = (struct arena){0};
}

static void take_results(struct records_state *state)
{
    struct fetch_task *const fetch = (struct fetch_task *)state->task;
    state->dataset = fetch->dataset;
    fetch->dataset = NULL;
    if (indexes(fetch))
        take_facts(state, fetch);
    if (fetch->reads_grid)
        take_grid(state, fetch);
    if (fetch->reads_detail) {
        arena_free(&state->detail.arena);
        state->detail = fetch->detail;
        state->has_detail = true;
        state->detail_version++;
        fetch->detail.arena = (struct arena){0};
    }
    task_drop(&state->task);
}

void records_state_open(struct records_state *state, size_t file)
{
    const struct name *const path = file < state->files.len ? state->files.at[file].path : NULL;
    state->current = file;
    if (path == state->path)
        return;
    task_drop(&state->task);
    dataset_free(state->dataset);
    state->path = path;
    state->dataset = path ? dataset_create(path->text, &state->rules.each) : NULL;
    state->facts = (struct dataset_facts){0};
    state->faulty.len = state->tallies.len = state->listed.len = state->first_column = 0;
    state->has_grid = state->has_detail = false;
    records_state_seek(state, 0);
}

static void list_files(struct records_state *state)
{
    const struct model *const model = state->ui->model;
    size_t open = 0;
    state->files.len = 0;
    VEC_EACH (i, &model->assets) {
        if (model->assets.at[i].kind != ASSET_RECORDS)
            continue;
        /* Files are found in no set order, so the first is known only when all are. */
        open = model->assets.at[i].path == state->path && state->settled ? state->files.len : open;
        VEC_PUSH(&state->files, model->assets.at[i]);
    }
    records_state_open(state, open);
}

void records_state_sync(struct records_state *state)
{
    if (state->catalogue_version != state->ui->model->catalogue_version)
        list_files(state);
    state->catalogue_version = state->ui->model->catalogue_version;
    state->settled = state->ui->loaded;
    if (state->path && record_rules_sync(&state->rules, state->ui)) {
        const uint64_t selected = state->has_goal ? state->goal : state->records.cursor;
        state->path = NULL;
        records_state_open(state, state->current);
        records_state_seek(state, selected);
    }
    if (state->task && state->task->done)
        take_results(state);
    if (state->filter_version != state->filter.field.version)
        list_features(state);
}

/* Returns whether the grid lacks any of what is on screen. The range has a screenful to spare on each side. */
static bool plan_grid(const struct records_state *state, struct grid_range *range)
{
    const struct list *const list = &state->records;
    const struct grid_range *const held = &state->grid.range;
    const size_t spare = (size_t)list->area.height;
    const size_t end = list_end(list);
    if (end <= list->top)
        return false;
    range->first = list->top - MIN(list->top, spare);
    range->count = MIN(end + spare, list->count) - range->first;
    range->column_count = MIN(state->listed.len - state->first_column, GRID_COLUMNS);
    for (size_t i = 0; i < range->column_count; i++) {
        const struct feature_tally *const t = state->listed.at[state->first_column + i];
        range->columns[i] = (struct grid_column){t->name, t->is_sequence};
    }
    return !state->has_grid || list->top < held->first || end > held->first + held->count ||
           !grid_columns_equal(held, range);
}

void records_state_fetch(struct records_state *state)
{
    if (!state->path)
        return;
    struct grid_range range = {0};
    const uint64_t revision = state->files.at[state->current].revision;
    const bool lacks_grid = plan_grid(state, &range);
    const bool lacks_detail =
        state->records.count && (!state->has_detail || state->detail.number != state->records.cursor);
    const bool lacks = lacks_grid || lacks_detail;
    /* A damaged file is indexed from the start when it changes, so let indexing finish first, in case it keeps
     * growing. */
    const bool may_refresh = !lacks && (state->facts.finished || !state->facts.damaged_places);
    const bool refreshes = may_refresh && (!state->facts.generation || state->revision != revision);
    if (state->task && lacks)
        ((struct fetch_task *)state->task)->hurried = true;
    if (state->task || (!lacks && !refreshes && state->facts.finished))
        return;
    struct fetch_task *const fetch = xcalloc(1, sizeof *fetch);
    *fetch = (struct fetch_task){{.work = run_fetch, .release = release_fetch},
                                 .dataset = state->dataset,
                                 .refreshes = refreshes,
                                 .reads_grid = lacks_grid,
                                 .reads_detail = lacks_detail,
                                 .range = range,
                                 .number = state->records.cursor};
    state->dataset = NULL;
    state->revision = refreshes ? revision : state->revision;
    task_start(&state->task, &fetch->task, state->ui->pool);
}

static bool go_to_typed(struct field *f, struct error *err)
{
    struct records_state *const state = f->owner;
    uint64_t number = 0;
    VEC_EACH (i, &f->text) {
        const uint8_t c = (uint8_t)f->text.at[i];
        if (isdigit(c))
            number = MIN(number, UINT64_MAX / 100) * 10 + (c - '0');
        else if (!strchr(",_ ", c))
            return FAIL(err, "not a record's number");
    }
    records_state_seek(state, f->text.len ? number : state->origin);
    if (state->facts.finished && state->facts.records && number >= state->facts.records)
        return FAIL(err, "the last record is %s", human_grouped(state->facts.records - 1).text);
    return true;
}

void records_state_init(struct records_state *state, struct ui_state *ui)
{
    *state = (struct records_state){.ui = ui,
                                    .go_to = {.label = "Go to record",
                                              .is_number = true,
                                              .example = "a number, from 0",
                                              .apply = go_to_typed,
                                              .owner = state}};
    regex_field_init(&state->filter, "Features");
}
