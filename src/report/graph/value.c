/* --value: the value of a name in each run, looked for in its graph and then in its checkpoint. */
#include "base/human.h"
#include "base/path.h"
#include "data/tensor_slice.h"
#include "io/save_dir.h"
#include "load/fetch/feed.h"
#include "load/fetch/value_advice.h"
#include "load/fetch/value_lookup.h"
#include "query/tensor/value_text.h"
#include "report/graph/checkpoints.h"
#include "report/graph/graphs.h"
#include "report/graph/value_computer.h"
#include "report/graph/value_writer.h"
#include "text/suggest.h"

struct inquiry {
    const struct report *report;
    struct bytes name;
    const char *slice; /* what follows the name; may be empty */
    struct value_writer writer;
    struct suggestions nearest;
    struct map answered; /* the runs, and the checkpoints' prefixes, that have been answered for */
    size_t found, with_value;
    bool is_misused; /* a feed, the slice or the file to save in was wrong */
};

static void note_answered(struct inquiry *q, const struct name *name)
{
    map_put_const(&q->answered, map_key(name), name);
}

static void explain(const struct inquiry *q, const struct value_heading *h, const struct value *v,
                    const struct run *run)
{
    struct buffer text = {0};
    value_explain(&text, v);
    VEC_EACH (i, &v->summaries) {
        buffer_putc(&text, ' ');
        summary_explain(&text, &v->summaries.at[i], summary_series(&v->summaries.at[i], run));
    }
    const bool has_run = !name_is(h->run, ".");
    complain("%s%s%.*s has no value. %s", has_run ? h->run->text : "", has_run ? ": " : "", (int)h->name.len,
             h->name.data, buffer_text(&text));
    if (v->proposed.len) {
        buffer_truncate(&text, 0);
        command_with_feeds(&text, q->report, &v->proposed);
        complain("to compute it: %s", text.at);
    }
    buffer_free(&text);
}

static bool write_npy(FILE *file, const void *tensor, struct error *err)
{
    return feed_write(file, tensor, err);
}

static bool save(const struct inquiry *q, const struct tensor *t, struct error *err)
{
    const char *const path = q->report->request->save_to;
    if (q->with_value)
        return FAIL(err, "%s has more than one value, and only the first is saved; --run chooses", q->name.data);
    struct protected_dirs protected = load_protected_dirs(&q->report->load, &q->report->model);
    char *const folder = path_directory(path);
    struct save_dir dir;
    protected_dirs_resolve(&protected);
    const bool saved =
        save_dir_open(&dir, folder, &protected, err) && save_dir_replace(&dir, path_base(path), write_npy, t, err);
    save_dir_close(&dir);
    free(folder);
    protected_dirs_free(&protected);
    return saved;
}

/* Slices, saves and prints. False, having complained, if it cannot. */
static bool present(struct inquiry *q, struct value_heading h, struct value *v)
{
    const struct tensor whole = v->tensor;
    const bool has_value = v->source != VALUE_NONE;
    struct error err;
    if (has_value && ((*q->slice && !tensor_slice(&whole, q->slice, &v->arena, &v->tensor, &err)) ||
                      (q->report->request->save_to && !save(q, &v->tensor, &err)))) {
        complain("%.*s%s: %s", (int)h.name.len, h.name.data, q->slice, err.text);
        return false;
    }
    h.slice = has_value ? q->slice : "";
    value_write(&q->writer, &h, v);
    if (v->nonfinite.len)
        complain("%.*s is not finite. %s", (int)h.name.len, h.name.data, v->nonfinite.at);
    return true;
}

/* `run` is where its summaries are, and may be NULL. */
static void answer(struct inquiry *q, struct value_heading *h, struct value *v, const struct run *run)
{
    value_verify(v, NULL);
    h->series = value_logged_series(v, run);
    if (v->source == VALUE_NONE && h->series && !q->report->request->feeds.len)
        value_take_logged(v, h->series);
    if (h->series && h->series->run->name != h->run)
        complain("the graph's directory has no logs, so these are from %s", h->series->run->name->text);
    if (v->warning.text[0])
        complain("%s", v->warning.text);
    q->is_misused = !present(q, *h, v) || q->is_misused;
    if (v->source == VALUE_NONE)
        explain(q, h, v, run);
    q->found++;
    q->with_value += v->source != VALUE_NONE;
    note_answered(q, h->run);
    if (v->checkpoint.prefix)
        note_answered(q, name_of(v->checkpoint.prefix));
    value_free(v);
}

/* `target` is the item in a flat graph, if that has been found already. Without feeds, what is logged comes before what
 * can be computed. */
static void answer_tensor(struct inquiry *q, const struct graph_cursor *c, struct value_computer *computer,
                          struct value_heading h, struct item item, struct flat_tensor target)
{
    const struct run *const run = graph_logging_run(&q->report->model, &c->sources, c->source->run);
    struct value v = {0};
    computer->query.item = item;
    value_find(&v, &computer->query);
    const bool is_wanted = q->report->request->feeds.len || (value_is_unstored(&v) && !value_logged_series(&v, run));
    if (is_wanted && !target.tensor && item.tensor && !node_logged(item.node))
        target = computer_find_tensor(computer, item.tensor);
    if (is_wanted && !target.tensor && item.node->body->def)
        error_set(&v.refusal, "It is in a branch, a loop, or a function that the model does not call.");
    if (!is_wanted || !target.tensor || computer_compute(computer, target, &v)) {
        answer(q, &h, &v, run);
        return;
    }
    q->found++;
    q->is_misused = true;
    note_answered(q, h.run);
    value_free(&v);
}

static void answer_item(struct inquiry *q, const struct graph_cursor *c, struct value_computer *computer,
                        struct item item)
{
    const struct node *const n = item.node;
    if (!item.tensor && n->output_count && !bytes_equal(q->name, name_bytes(n->name))) {
        complain("there is no tensor %s: the op has %s, counted from 0", q->name.data,
                 human_plural(n->output_count, "output").text);
        q->found++;
        return;
    }
    struct buffer name = {0};
    item.tensor = item_tensor(item);
    item_name(&name, item);
    answer_tensor(q, c, computer, (struct value_heading){buffer_bytes(&name), c->source->run, n->body->name}, item,
                  (struct flat_tensor){0});
    buffer_free(&name);
}

/* An output's key, a layer, or an op as the model's calls reach it. */
static void ask_flat(struct inquiry *q, const struct graph_cursor *c, struct value_computer *computer)
{
    const struct flat_tensor target = computer_find_name(computer, q->name);
    if (!target.tensor)
        return;
    const struct output *const made = tensor_origin(target.tensor);
    const struct node *const n = made->node->origin;
    if (made->index < n->output_count)
        answer_tensor(q, c, computer,
                      (struct value_heading){q->name, c->source->run, target.tensor->node->origin->body->name},
                      (struct item){n, &n->outputs[made->index]}, target);
}

/* Looks in the top level, or else in every function that has the name. With feeds, only one of those can be reached. */
static void ask_graph(struct inquiry *q, const struct graph_cursor *c)
{
    struct value_computer computer = {
        q->report, {c->graph, c->source->ref.path, checkpoint_elsewhere(&q->report->model, &c->sources)}};
    const size_t found_before = q->found;
    const struct bytes whole = bytes_of(q->report->request->value_name);
    if (*q->slice && body_find(c->graph->bodies, whole).node) {
        q->name = whole;
        q->slice = "";
    }
    const bool has_feeds = q->report->request->feeds.len > 0;
    if (has_feeds && !body_find(c->graph->bodies, q->name).node)
        ask_flat(q, c, &computer);
    for (size_t i = 0; i < c->graph->body_count && (i > 1 || q->found == found_before); i++) {
        const struct item item = body_find(&c->graph->bodies[i], q->name);
        if (item.node)
            answer_item(q, c, &computer, item);
    }
    if (!has_feeds && q->found == found_before)
        ask_flat(q, c, &computer);
    computer_free(&computer);
    for (const struct body *body = c->graph->bodies; !q->found && body < c->graph->bodies + c->graph->body_count;
         body++)
        for (size_t i = 0; i < body->node_count; i++)
            suggest_offer(&q->nearest, name_bytes(body->nodes[i].name));
}

static void ask_checkpoint(struct inquiry *q, const struct checkpoint_cursor *c)
{
    const struct weights *const w = &c->weights;
    for (const struct weights_entry *e = NULL; (e = weights_next_named(w, q->name, e));) {
        struct value v = {0};
        value_find_in_checkpoint(&v, w, e);
        answer(q, &(struct value_heading){q->name, c->run}, &v, NULL);
    }
    for (size_t i = 0; !q->found && i < w->entries.len; i++) {
        suggest_offer(&q->nearest, w->entries.at[i].path);
        suggest_offer(&q->nearest, w->entries.at[i].name);
    }
}

static bool is_scalar_tag(const struct model *m, struct bytes name)
{
    const struct name *const tag = name_find(name);
    for (size_t i = 0; tag && i < m->runs.len; i++)
        if (run_series(m->runs.at[i], tag, KIND_SCALAR))
            return true;
    return false;
}

static void suggest(const struct inquiry *q)
{
    struct buffer names = {0};
    suggest_describe(&names, &q->nearest);
    if (names.len)
        complain("nothing is named %s; did you mean %s?", q->name.data, buffer_text(&names));
    else
        complain("nothing is named %s, or like it; --nodes and --variables list the names", q->name.data);
    buffer_free(&names);
}

static struct bytes without_index(struct bytes name)
{
    const uint8_t *const colon = memrchr(name.data, ':', name.len);
    const bool has_index = colon && !colon[1 + strspn((const char *)colon + 1, "0123456789")];
    return has_index ? bytes_at(name.data, (size_t)(colon - name.data)) : name;
}

/* PyTorch's graphs have names such as Net/Linear[fc], so a slice has no letters. An op named as in Net/Linear[0] is
 * found by ask_graph. */
static size_t name_length(const char *text)
{
    const size_t start = tensor_slice_start(bytes_of(text));
    return text[start + strspn(text + start, "[]0123456789:,.+- ")] ? strlen(text) : start;
}

static enum exit_status inquire(struct report *r, struct bytes name, const char *slice)
{
    struct inquiry q = {r, name, slice, .nearest = {without_index(name)}};
    struct graph_cursor graphs = {.keeps_to_paths = true};
    struct checkpoint_cursor checkpoints = {.skipped = &q.answered};
    value_writer_start(&q.writer, r->request->format, r->request->width, &r->model);
    while (report_next_graph(r, &graphs))
        ask_graph(&q, &graphs);
    while (report_next_checkpoint(r, &checkpoints))
        ask_checkpoint(&q, &checkpoints);
    value_writer_finish(&q.writer);
    map_free(&q.answered);
    if (q.found)
        return q.is_misused ? EXIT_TROUBLE : q.with_value ? EXIT_DONE : EXIT_NOTHING;
    if (is_scalar_tag(&r->model, name))
        complain("%s is a tag, which --scalars and --export print", name.data);
    if (graphs.read || checkpoints.read) {
        suggest(&q);
        return EXIT_NOTHING;
    }
    if (graphs.failed || checkpoints.failed)
        return EXIT_TROUBLE;
    return r->request->graph.text ? report_conclude_graphs(r, &graphs, 0, "")
                                  : report_conclude(r, 0, "graphs or checkpoints");
}

enum exit_status report_value(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    const char *const text = r->request->value_name;
    char *const name = xformat("%.*s", (int)name_length(text), text);
    const enum exit_status status = inquire(r, bytes_of(name), text + strlen(name));
    free(name);
    return status;
}
