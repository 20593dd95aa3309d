#include "format/table/groups.h"

#include "base/hash.h"
#include "base/human.h"
#include "base/limits.h"

static bool names_runs(const struct column *column)
{
    return column->role == COLUMN_RUN || name_is(column->name, "name");
}

static uint64_t label_hash(const struct row_cell *cell)
{
    return (cell->form == FORM_TEXT ? hash_bytes(cell->text) : hash_mix(0, load_u64(&cell->value))) | 1;
}

bool table_is_divided_by(const struct table *t, const struct column *column)
{
    for (size_t i = 0; i < MOST_DIVIDERS && t->state.lessons.dividers[i]; i++)
        if (t->state.lessons.dividers[i] == column->name)
            return true;
    return false;
}

/* A number has its column's name before it, as in seed1. */
static void spell_label(struct buffer *out, char separator, const struct row_cell *cell)
{
    if (out->len)
        buffer_putc(out, separator);
    if (cell->form == FORM_TEXT)
        buffer_add(out, cell->text);
    else
        buffer_printf(out, "%s%s", cell->column->name->text, human_exact(number_f64(cell->value)).text);
}

static struct row_group make_group(const struct table *t, const struct row_parts *p, uint64_t key)
{
    struct buffer run = {0};
    struct buffer prefix = {0};
    if (p->phase && phase_of_word(p->phase->text))
        buffer_puts(&prefix, phase_prefix(phase_of_word(p->phase->text)));
    else if (p->phase)
        buffer_add(&prefix, p->phase->text);
    for (size_t i = 0; i < p->label_count; i++) {
        const struct row_cell *const label = p->labels[i];
        if (table_is_divided_by(t, label->column))
            spell_label(names_runs(label->column) ? &run : &prefix, names_runs(label->column) ? '_' : '/', label);
    }
    return (struct row_group){key, run.len ? name_of_buffer(&run) : NULL, prefix.len ? name_of_buffer(&prefix) : NULL};
}

static uint64_t key_of(const struct table *t, const struct row_parts *p)
{
    uint64_t key = p->phase ? label_hash(p->phase) : 0;
    for (size_t i = 0; i < p->label_count; i++)
        if (table_is_divided_by(t, p->labels[i]->column))
            key = hash_mix(hash_mix(key, map_key(p->labels[i]->column->name)), label_hash(p->labels[i]));
    return key;
}

static struct row_group *find_group(struct table *t, uint64_t key)
{
    if (t->groups.len && t->groups.at[0].key == key)
        return t->groups.at;
    while (t->groups_by_key.len < t->groups.len) {
        size_t *const index = ARENA_NEW(&t->arena, size_t, 1);
        *index = t->groups_by_key.len;
        map_put(&t->groups_by_key, t->groups.at[*index].key, index);
    }
    const size_t *const index = map_get(&t->groups_by_key, key);
    return index ? &t->groups.at[*index] : NULL;
}

struct row_group *table_group_of(struct table *t, const struct row_parts *p)
{
    const uint64_t shared_key = key_of(t, p);
    const uint64_t lane = p->metric ? label_hash(p->metric) : map_key(t->row.lane);
    uint64_t key = lane ? hash_mix(shared_key, lane) : shared_key;
    struct row_group *group = find_group(t, key);
    /* Past the limit, new metrics count their steps together. */
    if (!group && t->groups.len >= LIMIT_ROW_GROUPS)
        group = find_group(t, key = shared_key);
    if (group)
        return group;
    struct table_lessons *const lessons = &t->state.lessons;
    if (t->groups.len >= 2 * (size_t)LIMIT_ROW_GROUPS || (!lane && t->groups.len >= LIMIT_ROW_GROUPS)) {
        t->has_learned = t->has_learned || lessons->dividers[0];
        memset((void *)lessons->dividers, 0, sizeof lessons->dividers);
        lessons->cannot_divide = true;
        return &VEC_LAST(&t->groups);
    }
    VEC_PUSH(&t->groups, make_group(t, p, key));
    return &VEC_LAST(&t->groups);
}

/* Where the groups keep a column's last label; ROW_LABELS if there is no room. */
static size_t slot_of(struct table *t, const struct column *column)
{
    size_t slot = 0;
    while (slot < ROW_LABELS && t->state.label_columns[slot] && t->state.label_columns[slot] != column->name)
        slot++;
    if (slot < ROW_LABELS)
        t->state.label_columns[slot] = column->name;
    return slot;
}

static void learn_divider(struct table *t, const struct column *column)
{
    struct table_lessons *const lessons = &t->state.lessons;
    size_t count = 0;
    while (count < MOST_DIVIDERS && lessons->dividers[count])
        count++;
    if (count == MOST_DIVIDERS || lessons->cannot_divide || t->takes_rows_as_they_are)
        return;
    lessons->dividers[count] = column->name;
    t->has_learned = true;
}

/* A label divides the rows if without it a metric would be at one step twice. A note that changes when the job is
 * resumed must not pass for one, so all but a run's name must repeat the step, or go back to the first. */
bool table_compare_labels(struct table *t, struct row_group *g, const struct row_parts *p, enum step_move move,
                          int64_t step)
{
    struct survey *const survey = &t->state.survey;
    const struct column *run = NULL;
    const struct column *other = NULL;
    for (size_t i = 0; i < p->label_count; i++) {
        const struct column *const column = p->labels[i]->column;
        const size_t slot = slot_of(t, column);
        const uint64_t hash = label_hash(p->labels[i]);
        survey->has_run_name = survey->has_run_name || (names_runs(column) && p->labels[i]->form == FORM_TEXT);
        if (slot == ROW_LABELS)
            continue;
        if (g->labels[slot] && g->labels[slot] != hash && !*(names_runs(column) ? &run : &other))
            *(names_runs(column) ? &run : &other) = column;
        g->labels[slot] = hash;
    }
    const bool repeats = move == MOVE_NONE || (move == MOVE_BACK && step <= g->counter.first_step);
    if (run && (move == MOVE_NONE || move == MOVE_BACK))
        learn_divider(t, run);
    else if (other && repeats && p->first_tag && g->first_tag == p->first_tag->column->name)
        learn_divider(t, other);
    survey->label_changes += run || other;
    survey->has_experiments = survey->has_experiments || run || g->run || (g->rows && g->settings != p->settings);
    g->first_tag = p->first_tag ? p->first_tag->column->name : g->first_tag;
    g->settings = p->settings;
    return run != NULL;
}
