#include "format/table/groups.h"

#include "base/hash.h"
#include "base/human.h"
#include "base/limits.h"
#include "base/words.h"

static bool names_runs(const struct column *column)
{
    return column->role == COLUMN_RUN || name_is(column->name, "name");
}

static uint64_t label_hash(const struct row_cell *cell)
{
    return (cell->form == FORM_TEXT ? hash_bytes(cell->text) : hash_mix(0, load_u64(&cell->value))) | 1;
}

const struct divider *table_divider(const struct table *t, const struct name *column)
{
    for (size_t i = 0; i < MOST_DIVIDERS && t->state.lessons.dividers[i].column; i++)
        if (t->state.lessons.dividers[i].column == column)
            return &t->state.lessons.dividers[i];
    return NULL;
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

/* val for Validation, and val_ood as it is. */
static struct bytes phase_text(const struct row_cell *cell)
{
    const enum phase phase = phase_of_word(bytes_of(words_join(cell->text).text));
    return phase ? bytes_of(phase_prefix(phase)) : cell->text;
}

static struct row_group make_group(const struct table *t, const struct row_parts *p, uint64_t key)
{
    struct buffer run = {0};
    struct buffer prefix = {0};
    if (p->phase)
        buffer_add(&prefix, phase_text(p->phase));
    for (size_t i = 0; i < p->label_count; i++) {
        const struct divider *const divider = table_divider(t, p->labels[i]->column->name);
        if (divider)
            spell_label(divider->makes_runs ? &run : &prefix, divider->makes_runs ? '_' : '/', p->labels[i]);
    }
    return (struct row_group){key, run.len ? name_of_buffer(&run) : NULL, prefix.len ? name_of_buffer(&prefix) : NULL};
}

static uint64_t key_of(const struct table *t, const struct row_parts *p)
{
    uint64_t key = p->phase ? hash_bytes(phase_text(p->phase)) : map_key(t->prefix);
    for (size_t i = 0; i < p->label_count; i++)
        if (table_divider(t, p->labels[i]->column->name))
            key = hash_mix(hash_mix(key, map_key(p->labels[i]->column->name)), label_hash(p->labels[i]));
    return key;
}

/* The group's index, or the number of groups if there is none with this key. */
static size_t find_group(struct table *t, uint64_t key)
{
    if (t->groups.len && t->groups.at[0].key == key)
        return 0;
    while (t->groups_by_key.len < t->groups.len) {
        size_t *const index = ARENA_NEW(&t->arena, size_t, 1);
        *index = t->groups_by_key.len;
        map_put(&t->groups_by_key, t->groups.at[*index].key, index);
    }
    const size_t *const index = map_get(&t->groups_by_key, key);
    return index ? *index : t->groups.len;
}

static size_t count_dividers(const struct table *t)
{
    size_t count = 0;
    while (count < MOST_DIVIDERS && t->state.lessons.dividers[count].column)
        count++;
    return count;
}

struct row_group *table_group_of(struct table *t, const struct row_parts *p)
{
    const uint64_t shared_key = key_of(t, p);
    const uint64_t lane = p->metric ? label_hash(p->metric) : map_key(t->row.lane);
    uint64_t key = lane ? hash_mix(shared_key, lane) : shared_key;
    size_t found = find_group(t, key);
    /* Past the limit, new metrics count their steps together. */
    if (found == t->groups.len && t->groups.len >= LIMIT_ROW_GROUPS / 2)
        found = find_group(t, key = shared_key);
    if (found < t->groups.len)
        return &t->groups.at[found];
    const size_t dividers = count_dividers(t);
    struct divider *const latest = dividers ? &t->state.lessons.dividers[dividers - 1] : NULL;
    if (t->groups.len >= (latest && !latest->makes_runs && !lane ? LIMIT_TAG_GROUPS : LIMIT_ROW_GROUPS)) {
        t->has_learned = t->has_learned || latest;
        t->state.lessons.cannot_divide = true;
        if (latest)
            *latest = (struct divider){0};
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

static void learn_divider(struct table *t, const struct name *column, bool makes_runs)
{
    const size_t count = count_dividers(t);
    if (count == MOST_DIVIDERS || t->state.lessons.cannot_divide || t->takes_rows_as_they_are || t->has_learned)
        return;
    t->state.lessons.dividers[count] = (struct divider){column, makes_runs};
    t->has_learned = true;
}

/* Labels that split the rows either alternate at each step, or each cover all the steps in turn. A date or a note does
 * neither. Returns whether this label splits them. */
static bool follow_label(struct label_trail *trail, uint64_t label, enum step_move move, bool starts_again)
{
    const bool has_changed = trail->last && trail->last != label;
    const bool divides =
        has_changed &&
        (starts_again ? trail->has_lasted : move == MOVE_ON && trail->has_collided && label == trail->first);
    *trail = (struct label_trail){trail->first ? trail->first : label, label,
                                  !has_changed && (trail->has_lasted || move == MOVE_ON),
                                  trail->has_collided || (has_changed && move == MOVE_NONE),
                                  trail->first ? trail->began_in_step : move == MOVE_NONE};
    return divides;
}

/* A number that is constant until the steps start again, such as the rate in a sweep, distinguishes runs. */
static void follow_constants(struct table *t, struct row_group *g, bool starts_again)
{
    size_t count = 0;
    for (size_t i = 0; !g->rows && i < t->row.cells.len && count < MOST_CONSTANTS; i++) {
        const struct row_cell *const cell = &t->row.cells.at[i];
        if (row_cell_is_tag(cell) && !cell->column->is_metric && !column_counts(cell->column) &&
            cell->column->role != COLUMN_VALUE)
            g->constants[count++] = (struct constant){cell->column->name, cell->value};
    }
    for (struct constant *c = g->constants; g->rows && c < g->constants + MOST_CONSTANTS; c++) {
        for (size_t i = 0; c->column && i < t->row.cells.len; i++) {
            const struct row_cell *const cell = &t->row.cells.at[i];
            if (cell->column->name != c->column || cell->form != FORM_NUMBER || cell->value == c->value)
                continue;
            if (starts_again && g->rows > 1)
                learn_divider(t, c->column, true);
            c->column = NULL;
        }
    }
}

bool table_compare_labels(struct table *t, struct row_group *g, const struct row_parts *p, enum step_move move,
                          struct row_place place)
{
    struct survey *const survey = &t->state.survey;
    const struct row_place first = g->counter.first;
    const bool starts_again =
        move == MOVE_BACK && place.step <= first.step && (!place.has_epoch || place.epoch <= first.epoch);
    const bool has_same_tags = p->first_tag && g->first_tag == p->first_tag->column->name;
    const struct name *run = NULL;
    const struct name *other = NULL;
    bool has_changed = false;
    for (size_t i = 0; i < p->label_count; i++) {
        const struct column *const column = p->labels[i]->column;
        const size_t slot = slot_of(t, column);
        survey->has_run_name = survey->has_run_name || (names_runs(column) && p->labels[i]->form == FORM_TEXT);
        if (slot == ROW_LABELS)
            continue;
        const uint64_t hash = label_hash(p->labels[i]);
        const bool differs = g->labels[slot].last && g->labels[slot].last != hash;
        const bool divides = follow_label(&g->labels[slot], hash, move, starts_again);
        has_changed = has_changed || differs;
        run = !run && differs && names_runs(column) ? column->name : run;
        other = !other && divides && has_same_tags ? column->name : other;
    }
    if (run && (move == MOVE_NONE || move == MOVE_BACK))
        learn_divider(t, run, true);
    else if (other)
        learn_divider(t, other, false);
    follow_constants(t, g, starts_again);
    survey->label_changes += has_changed;
    survey->has_experiments =
        survey->has_experiments || run || g->run || (g->rows && g->hparams_hash != p->hparams_hash);
    g->first_tag = p->first_tag ? p->first_tag->column->name : g->first_tag;
    g->hparams_hash = p->hparams_hash;
    return run != NULL;
}
