#include "ui/run_selection.h"
#include "query/runs/baseline.h"

static bool parse_filter(struct field *f, struct error *err)
{
    struct run_selection *const s = f->owner;
    struct run_filter *const filter = run_filter_parse(buffer_bytes(&f->text), err);
    s->unbound = false;
    if (filter) {
        run_filter_free(s->filter);
        s->filter = filter;
    }
    return filter != NULL;
}

void run_selection_init(struct run_selection *s, struct run_settings *settings)
{
    *s = (struct run_selection){.settings = settings,
                                .search = {.label = "Runs",
                                           .example = "a regex, or lr<0.01 optimizer=adam state=live",
                                           .apply = parse_filter,
                                           .owner = s}};
}

static int compare_to_name(const void *name, const void *run)
{
    return name_compare(name, (*(const struct run *const *)run)->name);
}

size_t run_selection_position(const struct run_selection *s, const struct name *name)
{
    return vec_lower_bound(name, (const void *)s->listed.at, s->listed.len, sizeof *s->listed.at, compare_to_name);
}

/* A parse error in the search text is not overwritten, since the filter being bound is an older one. */
static void bind_filter(struct run_selection *s, const struct model *model)
{
    struct error err = {0};
    const bool bound = run_filter_bind(s->filter, model, &err);
    if (s->unbound || !s->search.error.text[0]) {
        s->search.error = err;
        s->unbound = !bound;
    }
}

/* Returns whether the list changed. */
static bool list_runs(struct run_selection *s, const struct model *model, double now)
{
    const size_t before = s->listed.len;
    bool changed = false;
    s->listed.len = 0;
    VEC_EACH (i, &model->runs) {
        const struct run *const run = model->runs.at[i];
        if (!run_filter_matches(s->filter, run->relations.is_hparams_run ? run->relations.above : run, now))
            continue;
        changed = changed || s->listed.len >= before || s->listed.at[s->listed.len] != run;
        VEC_PUSH(&s->listed, run);
    }
    run_filter_gave_up(s->filter, &s->search.error);
    return changed || s->listed.len != before;
}

uint32_t run_selection_colour(const struct run_selection *s, const struct run *run)
{
    return run_looks_colour_of(&s->looks, &s->grouping, run);
}

static void sync_looks(struct run_selection *s, const struct model *model)
{
    if (s->model_version != model->version || s->catalogue_version != model->catalogue_version ||
        s->grouping_version != s->grouping.version)
        run_looks_label(&s->looks, (const struct run *const *)model->runs.at, model->runs.len, &s->grouping);
    s->model_version = model->version;
    run_list shown = {0};
    VEC_EACH (i, &s->listed)
        if (s->listed.at[i]->has_steps && !s->listed.at[i]->relations.is_hparams_run &&
            run_selection_is_shown(s, s->listed.at[i]))
            VEC_PUSH(&shown, s->listed.at[i]);
    run_looks_colour(&s->looks, shown.at, shown.len, model->colours.len, &s->grouping);
    VEC_FREE(&shown);
}

/* Returns whether it changed. */
static bool sync_basis(struct run_selection *s, const struct model *model)
{
    const struct comparison_basis before = s->basis;
    const struct name *const wanted = s->settings->baseline;
    if (s->baseline_sought != wanted || s->catalogue_version != model->catalogue_version ||
        s->model_version != model->version)
        s->basis.baseline = wanted ? baseline_find(model, wanted, &s->baseline_error) : NULL;
    s->baseline_sought = wanted;
    s->basis.planned_steps = s->settings->planned_steps;
    run_filter_set_basis(s->filter, s->basis);
    return s->basis.baseline != before.baseline;
}

void run_selection_sync(struct run_selection *s, const struct model *model, double now)
{
    const bool stale = s->catalogue_version != model->catalogue_version || s->filter_version != s->search.version;
    if (stale)
        bind_filter(s, model);
    grouping_sync(&s->grouping, model);
    s->version += sync_basis(s, model);
    const bool changed = (stale || run_filter_is_volatile(s->filter)) && list_runs(s, model, now);
    const uint64_t labelled = s->looks.runs.signature;
    sync_looks(s, model);
    s->version += stale || changed || labelled != s->looks.runs.signature || s->grouping_version != s->grouping.version;
    s->catalogue_version = model->catalogue_version;
    s->filter_version = s->search.version;
    s->grouping_version = s->grouping.version;
    /* The selection follows a source into its job. */
    const struct run *const job = s->settings->wanted ? model_job(model, s->settings->wanted) : NULL;
    const size_t position = s->settings->wanted ? run_selection_position(s, job ? job->name : s->settings->wanted) : 0;
    s->selected = s->listed.len ? s->listed.at[MIN(position, s->listed.len - 1)] : NULL;
}

void run_selection_select(struct run_selection *s, const struct run *run)
{
    s->selected = run;
    s->settings->wanted = run->name;
}

bool run_selection_is_shown(const struct run_selection *s, const struct run *run)
{
    const struct run_settings *const settings = s->settings;
    bool is_exception = settings->exceptions.len && map_get(&settings->exceptions, map_key(run->name));
    /* A view may name a source. To show one is to show its job, but one may have been hidden as a mere double. */
    for (size_t i = 1; settings->hidden_by_default && i < run->sources.len; i++)
        is_exception = is_exception || map_get(&settings->exceptions, map_key(run->sources.at[i]->name));
    return settings->hidden_by_default == is_exception;
}

void run_selection_show(struct run_selection *s, const struct run *run, bool shown)
{
    for (size_t i = 1; i < run->sources.len; i++)
        map_put(&s->settings->exceptions, map_key(run->sources.at[i]->name), NULL);
    map_put_const(&s->settings->exceptions, map_key(run->name),
                  shown == s->settings->hidden_by_default ? run->name : NULL);
}

void run_selection_show_all(struct run_selection *s, bool shown)
{
    map_free(&s->settings->exceptions);
    s->settings->hidden_by_default = !shown;
}

size_t run_selection_count_shown(const struct run_selection *s, const struct run *const *runs, size_t count)
{
    if (!s->settings->exceptions.len)
        return s->settings->hidden_by_default ? 0 : count;
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        shown += run_selection_is_shown(s, runs[i]);
    return shown;
}

void run_selection_toggle(struct run_selection *s, const struct run *const *runs, size_t count)
{
    const bool shown = run_selection_count_shown(s, runs, count) < count;
    for (size_t i = 0; i < count; i++)
        run_selection_show(s, runs[i], shown);
}

void run_selection_isolate(struct run_selection *s, const struct run *const *runs, size_t count)
{
    const bool already = run_selection_count_shown(s, runs, count) == count &&
                         run_selection_count_shown(s, s->listed.at, s->listed.len) == count;
    run_selection_show_all(s, already);
    for (size_t i = 0; i < count; i++)
        run_selection_show(s, runs[i], true);
}
