#include "load/follow/successors.h"

#include "load/follow/follower.h"

struct state_list {
    VEC(struct saved_state *) each;
    bool has_changed;
};

void successors_note_change(struct successors *s, const struct name *run)
{
    struct state_list *const list = map_get(&s->by_run, map_key(run));
    if (!list->has_changed)
        VEC_PUSH(&s->changed, list);
    list->has_changed = true;
}

void successors_add(struct successors *s, const struct name *run, struct saved_state *state)
{
    struct state_list *list = map_get(&s->by_run, map_key(run));
    if (!list)
        map_put(&s->by_run, map_key(run), list = xcalloc(1, sizeof *list));
    VEC_PUSH(&list->each, state);
    successors_note_change(s, run);
}

void successors_remove(struct successors *s, const struct name *run, const struct saved_state *state)
{
    struct state_list *const list = map_get(&s->by_run, map_key(run));
    size_t at = 0;
    while (list->each.at[at] != state)
        at++;
    list->each.at[at] = list->each.at[--list->each.len];
    successors_note_change(s, run);
}

static int compare_states(const void *a, const void *b)
{
    const struct saved_state *const x = *(const struct saved_state *const *)a;
    const struct saved_state *const y = *(const struct saved_state *const *)b;
    return x->saved_at != y->saved_at ? ORDER(x->saved_at, y->saved_at) : name_compare(x->path, y->path);
}

/* A file that is on screen keeps its place until its successor has been read, since that may be in mid-write. */
static void assign(struct state_list *list)
{
    VEC(const struct saved_state *) later = {0}; /* each is nearer and older than the one before */
    VEC_SORT(&list->each, compare_states);
    for (size_t i = list->each.len; i-- > 0;) {
        const struct saved_state *const state = list->each.at[i];
        size_t as_new = later.len;
        while (as_new && later.at[as_new - 1]->modified < state->modified)
            as_new--;
        const struct saved_state *const next = as_new ? later.at[as_new - 1] : NULL;
        if (!next || next->was_tried || !state->was_tried)
            follower_set_successor(state->follower, next);
        if (!state->has_failed) {
            later.len = as_new;
            VEC_PUSH(&later, state);
        }
    }
    VEC_FREE(&later);
    list->has_changed = false;
}

void successors_update(struct successors *s)
{
    while (s->changed.len)
        assign(s->changed.at[--s->changed.len]);
}

void successors_free(struct successors *s)
{
    size_t cursor = 0;
    for (struct state_list *list; (list = map_next(&s->by_run, &cursor));)
        VEC_FREE(&list->each);
    map_free_values(&s->by_run);
    VEC_FREE(&s->changed);
}
