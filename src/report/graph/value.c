/* --value: what a name stands for in each run, looked for in its graph and then in its checkpoint. */
#include "base/human.h"
#include "load/fetch/value_advice.h"
#include "load/fetch/value_lookup.h"
#include "query/tensor/value_text.h"
#include "report/graph/checkpoints.h"
#include "report/graph/graphs.h"
#include "report/graph/value_writer.h"
#include "text/suggest.h"

struct inquiry {
    const struct report *report;
    struct bytes name;
    struct value_writer writer;
    struct suggestions nearest;
    struct map answered; /* the runs, and the checkpoints' prefixes, that have had their say */
    size_t found, with_value;
};

static void note_answered(struct inquiry *q, const struct name *name)
{
    map_put_const(&q->answered, map_key(name), name);
}

static void explain(const struct value_heading *h, const struct value *v, const struct run *run)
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
    buffer_free(&text);
}

/* `run` is where its summaries are, and may be NULL. */
static void answer(struct inquiry *q, struct value_heading *h, struct value *v, const struct run *run)
{
    value_verify(v, NULL);
    VEC_EACH (i, &v->summaries) {
        const struct summary *const summary = &v->summaries.at[i];
        const struct series *const s = summary->is_whole ? summary_series(summary, run) : NULL;
        h->series = h->series ? h->series : s;
    }
    if (v->source == VALUE_NONE && h->series)
        value_take_logged(v, h->series);
    if (h->series && h->series->run->name != h->run)
        complain("the graph's directory has no logs, so these are from %s", h->series->run->name->text);
    if (v->warning.text[0])
        complain("%s", v->warning.text);
    value_write(&q->writer, h, v);
    if (v->source == VALUE_NONE)
        explain(h, v, run);
    q->found++;
    q->with_value += v->source != VALUE_NONE;
    note_answered(q, h->run);
    if (v->checkpoint.prefix)
        note_answered(q, name_of(v->checkpoint.prefix));
    value_free(v);
}

static void answer_item(struct inquiry *q, const struct graph_cursor *c, struct item item)
{
    const struct node *const n = item.node;
    if (!item.tensor && n->output_count && !bytes_equal(q->name, name_bytes(n->name))) {
        complain("there is no tensor %s: the op has %s, counted from 0", q->name.data,
                 human_plural(n->output_count, "output").text);
        q->found++;
        return;
    }
    struct buffer name = {0};
    struct value v = {0};
    item.tensor = item_tensor(item);
    item_name(&name, item);
    value_find(&v, &(struct value_query){c->graph, c->source->ref.path,
                                         checkpoint_elsewhere(&q->report->model, &c->sources), item});
    answer(q, &(struct value_heading){buffer_bytes(&name), c->source->run, n->body->name}, &v,
           graph_logging_run(&q->report->model, &c->sources, c->source->run));
    buffer_free(&name);
}

/* The top level, or else every function that has the name. */
static void ask_graph(struct inquiry *q, const struct graph_cursor *c)
{
    const size_t found_before = q->found;
    for (size_t i = 0; i < c->graph->body_count && (i != 1 || q->found == found_before); i++) {
        const struct item item = body_find(&c->graph->bodies[i], q->name);
        if (item.node)
            answer_item(q, c, item);
    }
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

enum exit_status report_value(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    const struct bytes name = bytes_of(r->request->value_name);
    struct inquiry q = {r, name, .nearest = {without_index(name)}};
    struct graph_cursor graphs = {.keeps_to_paths = true};
    struct checkpoint_cursor checkpoints = {.skipped = &q.answered};
    value_writer_start(&q.writer, r->request->format, r->request->width);
    while (report_next_graph(r, &graphs))
        ask_graph(&q, &graphs);
    while (report_next_checkpoint(r, &checkpoints))
        ask_checkpoint(&q, &checkpoints);
    value_writer_finish(&q.writer);
    map_free(&q.answered);
    if (q.found)
        return q.with_value ? EXIT_DONE : EXIT_NOTHING;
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
