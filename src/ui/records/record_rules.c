#include "ui/records/record_rules.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "load/fetch/graph_reader.h"

enum { MOST_TRIED = 8 };

struct rules_task {
    struct task task;
    graph_sources sources;
    example_rules rules;
};

static void read_rules(struct task *t)
{
    struct rules_task *const r = (struct rules_task *)t;
    for (size_t i = 0; i < r->sources.len && !r->rules.len && !t->job.cancelled; i++) {
        graph_set set = {0};
        if (graph_set_read(&set, &r->sources.at[i], &(struct error){0})) {
            struct example_spec spec = example_spec_of_model(set.at[0]);
            example_rules_add(&r->rules, &spec);
            VEC_FREE(&spec.features);
        }
        graph_set_free(&set);
    }
}

static void release_rules(struct task *t)
{
    VEC_FREE(&((struct rules_task *)t)->sources);
    VEC_FREE(&((struct rules_task *)t)->rules);
}

static void read_if_changed(struct record_rules *r, const struct ui_state *ui)
{
    graph_sources sources = {0};
    uint64_t mark = 0;
    graph_sources_list(ui->model, &sources);
    sources.len = MIN(sources.len, MOST_TRIED);
    VEC_EACH (i, &sources)
        mark = hash_mix(hash_mix(mark, map_key(sources.at[i].ref.path)), sources.at[i].ref.revision);
    if (mark == r->sources_mark) {
        VEC_FREE(&sources);
        return;
    }
    struct rules_task *const task = xcalloc(1, sizeof *task);
    *task = (struct rules_task){{.work = read_rules, .release = release_rules}, sources};
    r->sources_mark = mark;
    task_start(&r->reading, &task->task, ui->pool);
}

bool record_rules_sync(struct record_rules *r, const struct ui_state *ui)
{
    if (ui->loaded && r->catalogue_version != ui->model->catalogue_version) {
        r->catalogue_version = ui->model->catalogue_version;
        read_if_changed(r, ui);
    }
    if (!r->reading || !r->reading->done)
        return false;
    example_rules *const found = &((struct rules_task *)r->reading)->rules;
    const example_rules before = r->each;
    r->each = *found;
    *found = before;
    task_drop(&r->reading);
    return before.len || r->each.len;
}
