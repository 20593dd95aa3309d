#include "ui/variables/variables_state.h"

#include "base/path.h"
#include "query/runs/best_checkpoint.h"

void variables_state_init(struct variables_state *state, struct ui_state *ui)
{
    *state = (struct variables_state){.ui = ui};
    regex_field_init(&state->search, "Variables");
}

struct module_place {
    const struct name *name;
    size_t entry;
};

static int compare_places(const void *a, const void *b)
{
    const struct module_place *const x = a;
    const struct module_place *const y = b;
    return x->name != y->name ? name_compare(x->name, y->name) : ORDER(x->entry, y->entry);
}

static void order_by_module(struct module_order *order, const struct weights *w)
{
    VEC(struct module_place) places = {0};
    struct buffer path = {0};
    VEC_EACH (i, &w->entries) {
        buffer_truncate(&path, 0);
        buffer_add(&path, w->entries.at[i].path);
        /* A dot may also start a part, as in kernel/.OPTIMIZER_SLOT. */
        for (size_t at = 1; at + 1 < path.len; at++)
            if (path.at[at] == '.' && path.at[at - 1] != '/' && path.at[at + 1] != '/')
                path.at[at] = '/';
        VEC_PUSH(&places, (struct module_place){name_intern(buffer_bytes(&path)), i});
    }
    VEC_SORT(&places, compare_places);
    VEC_EACH (i, &places) {
        VEC_PUSH(&order->names, places.at[i].name);
        VEC_PUSH(&order->entries, places.at[i].entry);
    }
    buffer_free(&path);
    VEC_FREE(&places);
}

static void read_index(struct task *t)
{
    struct checkpoint_opening *const o = (struct checkpoint_opening *)t;
    struct error note;
    char *const index = checkpoint_locate(o->asset.path->text, &note);
    if (index)
        o->usable = checkpoint_open(&o->shared->weights, index, &o->error);
    else
        error_set(&o->error, "%s: no checkpoint there", o->asset.path->text);
    if (note.text[0] && (!index || !o->error.text[0]))
        o->error = note;
    order_by_module(&o->order, &o->shared->weights);
    free(index);
}

static void release_opening(struct task *t)
{
    struct checkpoint_opening *const o = (struct checkpoint_opening *)t;
    refcount_release(&o->shared->refcount);
    VEC_FREE(&o->order.names);
    VEC_FREE(&o->order.entries);
}

static void show(struct variables_state *state, const struct weights *weights)
{
    if (weights == state->weights)
        return;
    state->weights = weights;
    state->entry = NULL;
    state->selected = bytes_of("");
    state->version++;
}

static const struct name *run_of(const struct listed_checkpoint *c)
{
    return c->asset.owner ? c->asset.owner : c->group;
}

static void open_checkpoint(struct variables_state *state, size_t index)
{
    const struct asset *const asset = index < state->checkpoints.len ? &state->checkpoints.at[index].asset : NULL;
    const struct checkpoint_opening *const old = variables_state_opening(state);
    state->current = index;
    if (old && asset && old->asset.path == asset->path && old->asset.revision == asset->revision)
        return;
    show(state, NULL);
    task_drop(&state->opening);
    if (!asset)
        return;
    struct checkpoint_opening *const o = xcalloc(1, sizeof *o);
    *o = (struct checkpoint_opening){{.work = read_index, .release = release_opening}, *asset, shared_weights_create()};
    o->run = run_of(&state->checkpoints.at[index]);
    task_start(&state->opening, &o->task, state->ui->pool);
}

void variables_state_choose(struct variables_state *state, size_t index)
{
    open_checkpoint(state, index);
    state->choice.settled = true;
    state->lost = (struct listed_checkpoint){0};
}

/* Whether `c` takes the place of `lost`: the file was rewritten, or a shard was replaced by the index that lists it. */
static bool replaces(const struct listed_checkpoint *c, const struct listed_checkpoint *lost)
{
    return c->asset.path == lost->asset.path ||
           (lost->has_step && c->has_step && c->step == lost->step && c->asset.run == lost->asset.run);
}

static int claim_of(const struct variables_state *state, const struct listed_checkpoint *c)
{
    const struct checkpoint_opening *const open = variables_state_opening(state);

    struct source_id shown = {0};
    if (open && state->choice.settled)
        shown = (struct source_id){open->run, open->asset.path};
    return source_choice_claim(&state->choice, (struct source_id){run_of(c), c->asset.path}, shown);
}

static bool is_of_other_run(const struct variables_state *state, const struct listed_checkpoint *c)
{
    const struct run *const run = state->ui->runs.selected;
    const struct run *const whole = !run                            ? NULL
                                    : run->relations.is_hparams_run ? run->relations.above
                                                                    : run->relations.training;
    return run && c->asset.owner && !claim_of(state, c) && c->asset.owner != run->name &&
           !(whole && c->asset.owner == whole->name);
}

/* The open one if it is still there, and else the run's latest, or one that is no run's. Else the number of them. */
static size_t checkpoint_to_show(const struct variables_state *state)
{
    size_t best = state->checkpoints.len;
    VEC_EACH (i, &state->checkpoints) {
        const struct listed_checkpoint *const a = &state->checkpoints.at[i];
        if (is_of_other_run(state, a))
            continue;
        best = MIN(best, i);
        const struct listed_checkpoint *const b = &state->checkpoints.at[best];
        const int order = claim_of(state, a) - claim_of(state, b);
        best = (order ? order : checkpoints_compare_progress(a, b)) > 0 ? i : best;
    }
    return best;
}

static void list_and_choose(struct variables_state *state)
{
    const listed_checkpoints *const all = &state->checkpoints;
    const struct listed_checkpoint shown =
        state->current < all->len ? all->at[state->current] : (struct listed_checkpoint){0};
    weights_in_order(&state->checkpoints, state->ui->model);
    state->judged_version = 0;
    size_t index = checkpoint_to_show(state);
    if (!state->choice.settled)
        state->lost = (struct listed_checkpoint){0};
    else if (!state->lost.asset.path && (index == all->len || all->at[index].asset.path != shown.asset.path))
        state->lost = shown;
    for (size_t i = 0; state->lost.asset.path && i < all->len; i++) {
        if (replaces(&all->at[i], &state->lost)) {
            index = i;
            state->lost = (struct listed_checkpoint){0};
        }
    }
    open_checkpoint(state, index);
}

void variables_state_sync(struct variables_state *state)
{
    const struct ui_state *const ui = state->ui;
    if (source_choice_is_stale(&state->choice, ui, state->opening != NULL))
        list_and_choose(state);
    if (state->judged_version != ui->model->version)
        checkpoints_judge(&state->checkpoints, ui->model, &ui->settings.flipped);
    state->judged_version = ui->model->version;

    const struct checkpoint_opening *const o = variables_state_opening(state);
    show(state, o && o->task.done && o->usable ? &o->shared->weights : NULL);
    struct weight_survey *const survey = &state->survey;
    const struct listed_checkpoint *const before =
        state->weights ? checkpoint_before(&state->checkpoints, state->current) : NULL;
    survey_sync(survey, ui, state->weights ? o->shared : NULL, before ? &before->asset : NULL);
    const bool is_faulty = survey->total.nonfinite || survey->total.failed;
    if (o && state->weights && (is_faulty || survey_is_done(survey)))
        map_put(&state->faulty, o->asset.revision, is_faulty ? state : NULL);
}

struct weight_figures variables_state_sum(const struct variables_state *state, size_t first, size_t end)
{
    struct weight_figures sum = {0};
    for (size_t i = first; i < end; i++) {
        const size_t entry = variables_state_opening(state)->order.entries.at[i];
        figures_add(&sum, &state->survey.figures.at[entry], state->weights->entries.at[entry].dtype);
    }
    return sum;
}

bool variables_state_explain_absence(const struct variables_state *state, struct area a)
{
    const struct checkpoint_opening *const o = variables_state_opening(state);
    if (!o && state->checkpoints.len)
        draw_message(a, PLAIN, "No checkpoint of %s was found. Press ] for another run's.",
                     run_selection_label(&state->ui->runs, state->ui->runs.selected)->text);
    else if (!o)
        ui_draw_absence(state->ui, a, "checkpoints");
    else if (!o->task.done)
        draw_message(a, FAINT, "Reading %s…", o->asset.path->text);
    else if (!state->weights && !ui_draw_elsewhere(a, o->asset.host, o->asset.path))
        draw_message(a, BAD, "%s", o->error.text);
    return !state->weights;
}

void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix)
{
    if (!name_is(run, "."))
        buffer_printf(out, "%s: ", run->text);
    buffer_add(out, path_leaf(prefix));
}

struct bytes checkpoint_short_label(const struct listed_checkpoint *c)
{
    struct bytes below = name_bytes(c->asset.run);
    if (c->asset.run == c->group || name_is(c->asset.run, "."))
        return path_leaf(checkpoint_prefix(c->asset.path->text));
    below = bytes_from(below, name_is(c->group, ".") ? 0 : MIN(c->group->len + 1, below.len));
    return bytes_cut(&below, '/');
}
