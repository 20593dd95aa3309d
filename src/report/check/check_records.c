/* Files of records: damage, values that are not finite, and what a model would refuse. */
#include "base/human.h"
#include "load/fetch/example_check.h"
#include "report/check/check.h"
#include "report/graph/graphs.h"

bool check_read_rules(struct check *c)
{
    const char *const path = c->report->request->model_path;
    /* Static and never freed, as the main report is. The filters on runs are not for the model. */
    static struct request request;
    static struct report model;
    request = (struct request){.mode = MODE_IO, .graph = c->report->request->graph};
    model = (struct report){&request, {.paths = &c->report->request->model_path, .path_count = 1, .watch = WATCH_ONCE}};
    if (!report_load(&model))
        return false;
    struct graph_cursor cursor = {0};
    size_t unknown = 0;
    while (report_next_graph(&model, &cursor)) {
        struct example_spec spec = c->rules.len ? (struct example_spec){0} : example_spec_of_model(cursor.graph);
        unknown += example_rules_add(&c->rules, &spec);
        VEC_FREE(&spec.features);
    }
    if (unknown)
        complain("%s: %s cannot be checked in full, since the graph computes a key or a default", path,
                 human_plural(unknown, "feature").text);
    else if (!c->rules.len)
        complain("%s: %s", path,
                 cursor.read ? "the model has no op that parses tf.Examples" : "no graph to check against");
    return c->rules.len > 0;
}

static void write_faults(struct check *c, struct check_row f, const example_faults *faults)
{
    VEC_EACH (i, faults) {
        const struct example_fault *const fault = &faults->at[i];
        const int64_t index = (int64_t)fault->index;
        f.problem = fault->is_nonfinite ? "nonfinite" : "mismatch";
        f.tag = fault->feature.len ? name_intern(fault->feature) : NULL;
        f.index = (struct shape){&index, 1, fault->is_nonfinite};
        if (!f.tag || regex_matches(c->report->request->tag.regex, fault->feature))
            check_write(c, f, "%s", fault->detail);
    }
}

struct checked_file {
    struct check *check;
    const struct asset *asset;
};

static void write_record(void *context, const struct checked_record *record)
{
    const struct checked_file *const file = context;
    struct check_row f = {.run = file->asset->run,
                          .problem = "damaged",
                          .file = file->asset->path,
                          .offset = datum_number(number_u64(record->place.offset))};
    if (record->damage) {
        check_write(file->check, f, "%s; %s skipped", record->damage, human_plural(record->place.len, "byte").text);
        return;
    }
    f.record = datum_number(number_u64(record->number));
    file->check->others_checked++;
    write_faults(file->check, f, &record->faults);
}

void check_records(struct check *c)
{
    VEC_EACH (i, &c->report->model.assets) {
        const struct asset *const file = &c->report->model.assets.at[i];
        struct error err;
        if (file->kind == ASSET_RECORDS && regex_matches(c->report->request->run.regex, name_bytes(file->run)) &&
            check_can_read(c, file) &&
            !example_check_file(&c->rules, file->path->text, write_record, &(struct checked_file){c, file}, &err))
            check_write(c, (struct check_row){.run = file->run, .problem = "unreadable", .file = file->path}, "%s",
                        err.text);
    }
}
