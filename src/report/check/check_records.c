/* Files of records: damage, values that are not finite, and what a model would refuse. */
#include "base/human.h"
#include "format/tfrecord/record.h"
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

static void write_faults(struct check *c, struct finding f, const example_faults *faults)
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

static void check_stream(struct check *c, const struct asset *file, struct record_reader *reader)
{
    feature_set features = {0};
    example_faults faults = {0};
    uint64_t number = 0;
    for (enum record_result result = RECORD_OK; result != RECORD_END;) {
        struct record record = {0};
        result = record_next(reader, &record);
        /* Unlike a log, a data set that stops in mid-record has been cut short. */
        if (result == RECORD_END && !reader->source->error.text[0] && reader->offset < reader->source->size)
            record = (struct record){.place = {reader->offset, reader->source->size - reader->offset},
                                     .cause = record.cause ? record.cause : RECORD_UNFINISHED};
        struct finding f = {.run = file->run,
                            .problem = "damaged",
                            .file = file->path,
                            .offset = datum_number(number_u64(record.place.offset))};
        if (result == RECORD_OK) {
            f.record = datum_number(number_u64(number++));
            example_check(&c->rules, record.payload, &features, &faults);
            write_faults(c, f, &faults);
        } else if (record.cause) {
            check_write(c, f, "%s; %s skipped", record.cause, human_plural(record.place.len, "byte").text);
        }
    }
    c->others_checked += number;
    VEC_FREE(&features);
    VEC_FREE(&faults);
}

void check_records(struct check *c)
{
    VEC_EACH (i, &c->report->model.assets) {
        const struct asset *const file = &c->report->model.assets.at[i];
        if (file->kind != ASSET_RECORDS || !regex_matches(c->report->request->run.regex, name_bytes(file->run)))
            continue;
        struct source source;
        if (source_open(&source, file->path->text)) {
            record_detect(&source);
            check_stream(c, file, &(struct record_reader){.source = &source});
        }
        if (source.error.text[0])
            check_write(c, (struct finding){.run = file->run, .problem = "unreadable", .file = file->path}, "%s",
                        source.error.text);
        source_close(&source);
    }
}
