#include "format/table/table_state.h"

#include "format/log_format.h"
#include "io/crc32c.h"

/* The groups follow this, and then the syntax's state. */
struct saved {
    struct table_state state;
    size_t group_count;
    bool is_plain; /* its rows can be read without those before them, as long as the steps go on rising */
    /* For a read that did not start where the state ended; see table_state_load. */
    bool is_apart;
    uint32_t syntax_assumed; /* a checksum */
    bool steps_assumed;
    struct row_place first_place;
};

static struct saved saved_in(struct bytes state)
{
    struct saved saved;
    log_state_head(state, &saved, sizeof saved);
    return saved;
}

static struct row_group group_in(struct bytes state, size_t index)
{
    struct row_group group;
    memcpy(&group, state.data + sizeof(struct saved) + index * sizeof group, sizeof group);
    return group;
}

static struct bytes syntax_in(struct bytes state)
{
    return bytes_from(state,
                      state.len ? sizeof(struct saved) + saved_in(state).group_count * sizeof(struct row_group) : 0);
}

void table_state_load(struct table *t, struct bytes state, bool is_apart)
{
    const struct saved saved = saved_in(state);
    t->state = saved.state;
    for (size_t i = 0; i < saved.group_count; i++) {
        VEC_PUSH(&t->groups, group_in(state, i));
        if (is_apart) {
            t->groups.at[i].counter = (struct step_counter){0};
            memset(t->groups.at[i].labels, 0, sizeof t->groups.at[i].labels);
        }
    }
    t->takes_rows_as_they_are = is_apart;
    buffer_add(&t->syntax, syntax_in(state));
}

/* While the steps rise, no other label can come to divide the rows. */
static bool has_collided_label(const struct row_group *g)
{
    bool has_any = false;
    for (size_t i = 0; i < ROW_LABELS; i++)
        has_any = has_any || g->labels[i].has_collided;
    return has_any;
}

void table_state_save(const struct table *t, struct bytes before, bool is_apart, struct buffer *out)
{
    const uint32_t syntax_before = crc32c_extend(0, syntax_in(before));
    const bool is_plain = t->state.is_accepted && t->groups.len == 1 && !t->groups.at[0].counter.offset &&
                          !has_collided_label(t->groups.at) &&
                          (is_apart ? !t->needs_earlier_rows : t->groups.at[0].counter.has_advanced) &&
                          (!before.len || syntax_before == crc32c_extend(0, buffer_bytes(&t->syntax)));
    const struct saved saved = {
        t->state, t->groups.len, is_plain, is_apart, syntax_before, saved_in(before).state.has_steps, t->first_place};
    buffer_add(out, bytes_at(&saved, sizeof saved));
    buffer_add(out, bytes_at(t->groups.at, t->groups.len * sizeof *t->groups.at));
    buffer_add(out, buffer_bytes(&t->syntax));
}

bool table_state_can_split(struct bytes state)
{
    return saved_in(state).is_plain;
}

/* Makes the counter what it would be had it gone on through the rows that `later` has counted from nothing. */
static bool continue_counter(struct step_counter *counter, const struct step_counter *later, struct row_place first)
{
    if (!later->has_row)
        return true;
    if (first.step < counter->last.step || step_counter_compare(counter, first) == MOVE_BACK)
        return false;
    step_counter_take(counter, first);
    counter->stride = later->stride ? later->stride : counter->stride;
    counter->has_long_epoch = counter->has_long_epoch || later->has_long_epoch;
    counter->last.step = later->last.step;
    counter->last = later->last.has_epoch ? later->last : counter->last;
    return true;
}

/* The same for a label. False if that cannot be told, or if it has collided where the two meet. */
static bool continue_trail(struct label_trail *trail, const struct label_trail *later, bool meets_in_step)
{
    if (!later->last)
        return true;
    const bool goes_on = later->first == trail->last;
    if ((!goes_on && (meets_in_step || later->began_in_step)) ||
        (later->first == later->last && !(goes_on && later->has_lasted)))
        return false;
    trail->last = later->last;
    trail->has_lasted = later->has_lasted;
    return true;
}

bool table_state_merge(struct buffer *state, struct bytes left)
{
    const struct saved before = saved_in(buffer_bytes(state));
    const struct saved after = saved_in(left);
    if (!after.is_apart) {
        buffer_truncate(state, 0);
        buffer_add(state, left);
        return true;
    }
    if (!before.is_plain || !after.is_plain || after.steps_assumed != before.state.has_steps ||
        memcmp((const void *)before.state.label_columns, (const void *)after.state.label_columns,
               sizeof after.state.label_columns) != 0 ||
        after.syntax_assumed != crc32c_extend(0, syntax_in(buffer_bytes(state))))
        return false;
    struct row_group group = group_in(buffer_bytes(state), 0);
    const struct row_group later = group_in(left, 0);
    for (size_t i = 0; i < ROW_LABELS; i++)
        if (!continue_trail(&group.labels[i], &later.labels[i], after.first_place.step == group.counter.last.step))
            return false;
    if (!continue_counter(&group.counter, &later.counter, after.first_place))
        return false;
    group.first_tag = later.counter.has_row ? later.first_tag : group.first_tag;
    for (size_t i = 0; i < MOST_CONSTANTS; i++)
        group.constants[i].column = later.constants[i].column ? group.constants[i].column : NULL;
    memcpy(state->at + sizeof before, &group, sizeof group);
    return true;
}
