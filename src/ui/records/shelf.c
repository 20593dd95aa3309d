#include "ui/records/shelf.h"

#include "base/clock.h"
#include "base/human.h"

#include <ctype.h>

#define INDEX_SECONDS 0.1
enum { INDEX_BYTES = 256 << 10 };

struct errand {
    struct task task;
    struct dataset *dataset;
    bool refreshes, reads_grid, reads_sheet;
    struct grid_range range;
    uint64_t number;
    atomic_bool hurried;

    struct record_grid grid;
    struct record_sheet sheet;
    tally_list tallies;
};

static bool indexes(const struct errand *e)
{
    return !e->reads_grid && !e->reads_sheet;
}

static void run_errand(struct task *t)
{
    struct errand *const e = (struct errand *)t;
    if (e->refreshes)
        dataset_refresh(e->dataset);
    if (e->reads_grid)
        record_grid_read(&e->grid, e->dataset, &e->range);
    if (e->reads_sheet)
        record_sheet_read(&e->sheet, e->dataset, e->number);
    if (!indexes(e))
        return;
    /* The first records are shown before any more are looked at. */
    const double deadline = dataset_facts(e->dataset)->records ? clock_steady() + INDEX_SECONDS : 0;
    do
        dataset_index(e->dataset, INDEX_BYTES);
    while (!dataset_facts(e->dataset)->finished && !e->hurried && !t->job.cancelled && clock_steady() < deadline);
    census_list(dataset_census(e->dataset), &e->tallies);
}

static void release_errand(struct task *t)
{
    struct errand *const e = (struct errand *)t;
    dataset_free(e->dataset);
    arena_free(&e->grid.arena);
    arena_free(&e->sheet.arena);
    VEC_FREE(&e->tallies);
}

static void list_features(struct shelf *s)
{
    s->listed.len = 0;
    VEC_EACH (i, &s->tallies)
        if (regex_matches(s->filter.regex, name_bytes(s->tallies.at[i].name)))
            VEC_PUSH(&s->listed, &s->tallies.at[i]);
    regex_field_check(&s->filter);
    const bool stays = s->filter_version == s->filter.field.version && s->first_column < s->listed.len;
    s->first_column = stays ? s->first_column : 0;
    s->filter_version = s->filter.field.version;
}

void shelf_seek(struct shelf *s, uint64_t record)
{
    s->goal = record;
    s->has_goal = record >= s->facts.records && !s->facts.finished;
    s->records.cursor = record;
    list_resize(&s->records, s->facts.records);
}

static void take_facts(struct shelf *s, struct errand *e)
{
    const struct dataset_facts *const facts = dataset_facts(s->dataset);
    const bool anew = facts->generation != s->facts.generation;
    const bool had_goal = s->has_goal;
    s->has_grid = s->has_grid && !anew;
    s->has_sheet = s->has_sheet && !anew;
    s->facts = *facts;
    VEC_FREE(&s->tallies);
    s->tallies = e->tallies;
    e->tallies = (tally_list){0};
    list_features(s);
    shelf_seek(s, had_goal ? s->goal : s->records.cursor);
    if (had_goal && facts->finished && facts->records && s->goal >= facts->records && s->goal != UINT64_MAX)
        desk_notify(s->desk, WARNING, "The last record is %s", human_grouped(facts->records - 1).text);
}

static void take_grid(struct shelf *s, struct errand *e)
{
    /* Columns only widen, or they would jitter as the list scrolls. */
    if (s->has_grid && grid_columns_equal(&s->grid.range, &e->range))
        for (size_t i = 0; i < GRID_COLUMNS; i++)
            e->grid.widths[i] = MAX(e->grid.widths[i], s->grid.widths[i]);
    arena_free(&s->grid.arena);
    s->grid = e->grid;
    s->has_grid = true;
    e->grid.arena = (struct arena){0};
}

static void take_results(struct shelf *s)
{
    struct errand *const e = (struct errand *)s->task;
    s->dataset = e->dataset;
    e->dataset = NULL;
    if (indexes(e))
        take_facts(s, e);
    if (e->reads_grid)
        take_grid(s, e);
    if (e->reads_sheet) {
        arena_free(&s->sheet.arena);
        s->sheet = e->sheet;
        s->has_sheet = true;
        s->sheet_version++;
        e->sheet.arena = (struct arena){0};
    }
    task_drop(&s->task);
}

void shelf_open(struct shelf *s, size_t file)
{
    const struct name *const path = file < s->files.len ? s->files.at[file].path : NULL;
    s->current = file;
    if (path == s->path)
        return;
    task_drop(&s->task);
    dataset_free(s->dataset);
    s->path = path;
    s->dataset = path ? dataset_create(path->text) : NULL;
    s->facts = (struct dataset_facts){0};
    s->tallies.len = s->listed.len = s->first_column = 0;
    s->has_grid = s->has_sheet = false;
    shelf_seek(s, 0);
}

static void list_files(struct shelf *s)
{
    const struct model *const model = s->desk->model;
    size_t open = 0;
    s->files.len = 0;
    VEC_EACH (i, &model->assets) {
        if (model->assets.at[i].kind != ASSET_RECORDS)
            continue;
        /* Files are found in no set order, so the first is known only when all are. */
        open = model->assets.at[i].path == s->path && s->settled ? s->files.len : open;
        VEC_PUSH(&s->files, model->assets.at[i]);
    }
    shelf_open(s, open);
}

void shelf_sync(struct shelf *s)
{
    if (s->catalogue_version != s->desk->model->catalogue_version)
        list_files(s);
    s->catalogue_version = s->desk->model->catalogue_version;
    s->settled = s->desk->loaded;
    if (s->task && s->task->done)
        take_results(s);
    if (s->filter_version != s->filter.field.version)
        list_features(s);
}

/* Returns whether the grid lacks any of what is on screen. The range has a screenful to spare on each side. */
static bool plan_grid(const struct shelf *s, struct grid_range *range)
{
    const struct list *const list = &s->records;
    const struct grid_range *const held = &s->grid.range;
    const size_t spare = (size_t)list->area.height;
    const size_t end = list_end(list);
    if (end <= list->top)
        return false;
    range->first = list->top - MIN(list->top, spare);
    range->count = MIN(end + spare, list->count) - range->first;
    range->column_count = MIN(s->listed.len - s->first_column, GRID_COLUMNS);
    for (size_t i = 0; i < range->column_count; i++) {
        const struct feature_tally *const t = s->listed.at[s->first_column + i];
        range->columns[i] = (struct grid_column){t->name, t->is_sequence};
    }
    return !s->has_grid || list->top < held->first || end > held->first + held->count ||
           !grid_columns_equal(held, range);
}

void shelf_fetch(struct shelf *s)
{
    if (!s->path)
        return;
    struct grid_range range = {0};
    const uint64_t revision = s->files.at[s->current].revision;
    const bool lacks_grid = plan_grid(s, &range);
    const bool lacks_sheet = s->records.count && (!s->has_sheet || s->sheet.number != s->records.cursor);
    const bool lacks = lacks_grid || lacks_sheet;
    /* A damaged file is indexed anew when it changes, so one that keeps growing must be let finish first. */
    const bool may_refresh = !lacks && (s->facts.finished || !s->facts.damaged_places);
    const bool refreshes = may_refresh && (!s->facts.generation || s->revision != revision);
    if (s->task && lacks)
        ((struct errand *)s->task)->hurried = true;
    if (s->task || (!lacks && !refreshes && s->facts.finished))
        return;
    struct errand *const e = xcalloc(1, sizeof *e);
    *e = (struct errand){{.work = run_errand, .release = release_errand},
                         .dataset = s->dataset,
                         .refreshes = refreshes,
                         .reads_grid = lacks_grid,
                         .reads_sheet = lacks_sheet,
                         .range = range,
                         .number = s->records.cursor};
    s->dataset = NULL;
    s->revision = refreshes ? revision : s->revision;
    task_start(&s->task, &e->task, s->desk->pool);
}

static bool go_to_typed(struct field *f, struct error *err)
{
    struct shelf *const s = f->owner;
    uint64_t number = 0;
    VEC_EACH (i, &f->text) {
        const uint8_t c = (uint8_t)f->text.at[i];
        if (isdigit(c))
            number = MIN(number, UINT64_MAX / 100) * 10 + (c - '0');
        else if (!strchr(",_ ", c))
            return FAIL(err, "not a record's number");
    }
    shelf_seek(s, f->text.len ? number : s->origin);
    if (s->facts.finished && s->facts.records && number >= s->facts.records)
        return FAIL(err, "the last record is %s", human_grouped(s->facts.records - 1).text);
    return true;
}

void shelf_init(struct shelf *s, struct desk *desk)
{
    *s = (struct shelf){.desk = desk,
                        .go_to = {.label = "Go to record",
                                  .is_number = true,
                                  .example = "a number, from 0",
                                  .apply = go_to_typed,
                                  .owner = s}};
    regex_field_init(&s->filter, "Features");
}
