#include "ui/variables/variables_state.h"

#include "base/path.h"

void variables_state_init(struct variables_state *state, struct ui_state *ui)
{
    *state = (struct variables_state){.ui = ui};
    regex_field_init(&state->search, "Variables");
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
    free(index);
}

static void release_opening(struct task *t)
{
    refcount_release(&((struct checkpoint_opening *)t)->shared->refcount);
}

static void release_weights(struct refcount *count)
{
    weights_free(&((struct shared_weights *)count)->weights);
}

static void show(struct variables_state *state, const struct weights *weights)
{
    if (weights == state->weights)
        return;
    state->weights = weights;
    state->entry = NULL;
    state->version++;
}

static void open_checkpoint(struct variables_state *state, size_t index)
{
    const struct asset *const asset = index < state->checkpoints.len ? &state->checkpoints.at[index] : NULL;
    const struct checkpoint_opening *const old = variables_state_opening(state);
    state->current = index;
    if (old && asset && old->asset.path == asset->path && old->asset.revision == asset->revision)
        return;
    show(state, NULL);
    task_drop(&state->opening);
    if (!asset)
        return;
    struct checkpoint_opening *const o = xcalloc(1, sizeof *o);
    *o = (struct checkpoint_opening){
        {.work = read_index, .release = release_opening}, *asset, refcount_create(sizeof *o->shared, release_weights)};
    task_start(&state->opening, &o->task, state->ui->pool);
}

void variables_state_choose(struct variables_state *state, size_t index)
{
    open_checkpoint(state, index);
    state->choice.settled = true;
}

static int claim_of(const struct variables_state *state, const struct asset *a)
{
    const struct checkpoint_opening *const open = variables_state_opening(state);
    return source_choice_claim(&state->choice, (struct source_id){a->run, a->path},
                               open && state->choice.settled ? (struct source_id){open->asset.run, open->asset.path}
                                                             : (struct source_id){0});
}

/* The open one if it is still there, and else the latest, of the same run if that has any. */
static size_t checkpoint_to_show(const struct variables_state *state)
{
    size_t best = 0;
    for (size_t i = 1; i < state->checkpoints.len; i++) {
        const struct asset *const a = &state->checkpoints.at[i];
        const int order = claim_of(state, a) - claim_of(state, &state->checkpoints.at[best]);
        best = (order ? order : weights_compare_age(a, &state->checkpoints.at[best])) > 0 ? i : best;
    }
    return best;
}

void variables_state_sync(struct variables_state *state)
{
    const struct ui_state *const ui = state->ui;
    if (source_choice_is_stale(&state->choice, ui, state->opening != NULL)) {
        state->checkpoints.len = 0;
        VEC_EACH (i, &ui->model->assets)
            if (ui->model->assets.at[i].kind == ASSET_CHECKPOINT)
                VEC_PUSH(&state->checkpoints, ui->model->assets.at[i]);
        open_checkpoint(state, checkpoint_to_show(state));
    }

    const struct checkpoint_opening *const o = variables_state_opening(state);
    show(state, o && o->task.done && o->usable ? &o->shared->weights : NULL);
}

bool variables_state_explain_absence(const struct variables_state *state, struct area a)
{
    const struct checkpoint_opening *const o = variables_state_opening(state);
    if (!o)
        ui_draw_absence(state->ui, a, "checkpoints");
    else if (!o->task.done)
        draw_message(a, FAINT, "Reading %s…", o->asset.path->text);
    else if (!state->weights)
        draw_message(a, BAD, "%s", o->error.text);
    return !state->weights;
}

void checkpoint_label(struct buffer *out, const struct name *run, struct bytes prefix)
{
    if (!name_is(run, "."))
        buffer_printf(out, "%s: ", run->text);
    buffer_add(out, path_leaf(prefix));
}
