#include "ui/graph/graph_feeds.h"

#include "load/fetch/computation.h"
#include "ui/graph/graph_state.h"

/* With a NULL `line` it only proposes feeds. With an empty one it runs on the feeds that it proposes. */
struct feed_task {
    struct task task;
    struct refcount *graphs;
    struct value_query query;
    const struct layers *layers;
    const struct name *line;

    struct layer_range *ranges; /* NULL if the run failed */
    struct error error;         /* why it failed, or why some layers have no range */
};

static void take_range(void *context, size_t target, const struct outcome *outcome)
{
    const struct feed_task *const t = context;
    const struct layer *const layer = &t->layers->each.at[target];
    struct layer_range *const r = &t->ranges[target];
    r->is_known = outcome_range(outcome, &r->least, &r->most);
    r->finiteness = !outcome->culprit ? ALL_FINITE : outcome->culprit->has_nan ? HAS_NAN : HAS_INFINITY;
    r->begins_here = r->finiteness != ALL_FINITE;
    for (size_t i = 0; i < layer->input_count; i++)
        r->begins_here = r->begins_here && t->ranges[layer->inputs[i]].finiteness < r->finiteness;
}

static const struct name *proposed_line(struct computation *c, const struct output *const *targets, size_t count)
{
    feed_list feeds = {0};
    struct buffer line = {0};
    computation_propose(c, targets, count, &feeds, &(struct error){0});
    VEC_EACH (i, &feeds)
        buffer_printf(&line, "%s%s", i ? " " : "", feeds.at[i]);
    const struct name *const name = name_of_buffer(&line);
    feed_list_free(&feeds);
    return name;
}

static void work(struct task *task)
{
    struct feed_task *const t = (struct feed_task *)task;
    const size_t count = t->layers->each.len;
    const struct output **const targets = xcalloc(count, sizeof(const struct output *));
    struct computation c = {t->query, &task->job.cancelled, t->layers->flat};
    const bool runs = t->line != NULL;
    for (size_t i = 0; i < count; i++)
        targets[i] = t->layers->each.at[i].output;
    if (!runs || !t->line->len)
        t->line = proposed_line(&c, targets, count);
    t->ranges = xcalloc(count, sizeof *t->ranges);
    if (!runs || !computation_feed_line(&c, t->line->text, &t->error) ||
        !computation_run(&c, targets, count, take_range, t, &t->error)) {
        free(t->ranges);
        t->ranges = NULL;
    }
    computation_free(&c);
    free(targets);
}

static void release(struct task *task)
{
    struct feed_task *const t = (struct feed_task *)task;
    free(t->ranges);
    refcount_release(t->graphs);
}

static void start(struct graph_state *state, struct task **slot, const struct name *line)
{
    struct feed_task *const t = xcalloc(1, sizeof *t);
    *t = (struct feed_task){{.work = work, .release = release},
                            &graph_state_opening(state)->shared->refcount,
                            graph_state_query(state),
                            state->layered->layers,
                            line};
    refcount_retain(t->graphs);
    task_start(slot, &t->task, state->ui->pool);
}

static void put_in_force(struct graph_feeds *f, const struct name *line)
{
    f->line = line;
    f->line_version++;
    f->ranges_version++;
}

static void run(struct graph_state *state, const struct name *line)
{
    struct graph_feeds *const f = &state->feeds;
    f->has_reported = false;
    put_in_force(f, line->len ? line : NULL);
    start(state, &f->running, line);
}

static void enter(struct field *field)
{
    struct graph_state *const state = field->owner;
    task_drop(&state->feeds.proposing);
    if (state->layered)
        run(state, name_intern(buffer_bytes(&field->text)));
}

void graph_feeds_ask(struct graph_state *state)
{
    struct graph_feeds *const f = &state->feeds;
    if (!state->layered) {
        ui_notify(state->ui, WARNING, "There is no model here to feed");
        return;
    }
    if (!graph_dialect(state->graph)->can_be_computed) {
        ui_notify(state->ui, WARNING, ONLY_TENSORFLOW_IS_COMPUTED);
        return;
    }
    f->field.label = "Feed";
    f->field.example = "INPUT=VALUE: JSON, a .npy file, zeros, ones or random";
    f->field.owner = state;
    f->field.enter = enter;
    state->ui->editing = &f->field;
    if (f->line)
        field_set(&f->field, f->line->text);
    else if (!f->field.text.len)
        start(state, &f->proposing, NULL);
}

bool graph_feeds_stop(struct graph_feeds *f)
{
    if (!f->running)
        return false;
    task_drop(&f->running);
    put_in_force(f, NULL);
    return true;
}

bool graph_feeds_are_running(const struct graph_feeds *f)
{
    return f->running && !f->has_reported;
}

const struct layer_range *graph_feeds_ranges(const struct graph_feeds *f)
{
    return f->running && f->has_reported ? ((const struct feed_task *)f->running)->ranges : NULL;
}

/* The first at or after `from`, going round; NULL if there is none. */
static const struct layer *nonfinite_layer(const struct graph_state *state, size_t from)
{
    const struct layer_range *const ranges = graph_feeds_ranges(&state->feeds);
    const size_t count = ranges ? state->layered->layers->each.len : 0;
    for (size_t i = 0; i < count; i++)
        if (ranges[(from + i) % count].begins_here)
            return &state->layered->layers->each.at[(from + i) % count];
    return NULL;
}

void graph_feeds_go_to_nonfinite(struct graph_state *state)
{
    const struct graph_place *const place = &state->place;
    const size_t from = place->layer ? (size_t)(place->layer - state->layered->layers->each.at) + !place->block : 0;
    const struct layer *const layer = nonfinite_layer(state, from);
    if (layer)
        graph_state_go(state, (struct graph_place){.layer = layer});
    else
        ui_notify(state->ui, PLAIN,
                  graph_feeds_ranges(&state->feeds) ? "No layer that was computed has a NaN or an Inf"
                                                    : "Press F to feed the model first");
}

static void report(struct graph_state *state)
{
    struct graph_feeds *const f = &state->feeds;
    const struct feed_task *const t = (const struct feed_task *)f->running;
    f->has_reported = true;
    f->ranges_version++;
    if (!t->ranges) {
        ui_notify(state->ui, BAD, "%s", t->error.text);
        graph_feeds_stop(f);
        return;
    }
    if (f->line != t->line)
        put_in_force(f, t->line);
    const struct layer *const bad = nonfinite_layer(state, 0);
    if (bad)
        ui_notify(state->ui, BAD, "Not finite from %s on; e goes there", bad->name->text);
    else if (t->error.text[0])
        ui_notify(state->ui, WARNING, "Some layers have no value: %s", t->error.text);
}

void graph_feeds_sync(struct graph_state *state)
{
    struct graph_feeds *const f = &state->feeds;
    if (f->graph_version != state->graph_version) {
        const struct name *const kept = f->subject_version == state->subject_version && state->layered ? f->line : NULL;
        task_drop(&f->proposing);
        graph_feeds_stop(f);
        if (kept)
            run(state, kept);
        else if (f->subject_version != state->subject_version)
            field_clear(&f->field);
        f->graph_version = state->graph_version;
        f->subject_version = state->subject_version;
    }
    if (f->proposing && f->proposing->done) {
        if (!f->field.text.len)
            field_set(&f->field, ((const struct feed_task *)f->proposing)->line->text);
        task_drop(&f->proposing);
    }
    if (graph_feeds_are_running(f) && f->running->done)
        report(state);
}
