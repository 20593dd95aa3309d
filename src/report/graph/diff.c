/* --diff: a row for each difference between two graphs, or two checkpoints. */
#include "base/human.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/comparison.h"
#include "report/graph/attr_writer.h"
#include "report/graph/checkpoints.h"
#include "report/graph/graphs.h"

#include <math.h>

/* One of the two PATHs, loaded on its own. */
struct operand {
    struct report report;
    struct graph_cursor graphs;
    struct checkpoint_cursor checkpoints;
};

static const char *path_of(const struct operand *o)
{
    return o->report.load.paths[0];
}

static bool read_graph(struct operand *o)
{
    if (!report_next_graph(&o->report, &o->graphs))
        return false;
    if (o->graphs.next < o->graphs.sources.len)
        complain("%s: several runs have graphs; using that of %s", path_of(o), o->graphs.source->run->text);
    return true;
}

static struct compared_model model_of(const struct operand *o)
{
    return (struct compared_model){o->graphs.graph, o->graphs.source->ref.path,
                                   checkpoint_elsewhere(&o->report.model, &o->graphs.sources)};
}

static void explain_mismatch(const struct report *r, const struct operand o[SIDES])
{
    EACH_SIDE (side) {
        if (o[side].graphs.failed || o[side].checkpoints.failed)
            return;
        report_note_unread(&o[side].report);
        if (r->request->graph.text && !o[side].graphs.read && model_has_graphs(&o[side].report.model)) {
            complain("%s: no graph matches '%s'", path_of(&o[side]), r->request->graph.text);
            return;
        }
    }
    EACH_SIDE (side) {
        if (!o[side].graphs.read && !o[side].checkpoints.read) {
            complain("%s: no graph or checkpoint to compare", path_of(&o[side]));
            return;
        }
    }
    const enum side bare = o[SIDE_A].checkpoints.read ? SIDE_B : SIDE_A;
    complain("%s is a graph with no checkpoint, and %s a checkpoint with no graph", path_of(&o[bare]),
             path_of(&o[!bare]));
}

/* As graphs if both PATHs have one, and else as checkpoints. */
static bool compare(const struct report *r, struct operand o[SIDES], struct differences *d)
{
    bool found[SIDES];
    EACH_SIDE (side)
        found[side] = read_graph(&o[side]);
    if (found[SIDE_A] && found[SIDE_B]) {
        compare_models(d, (struct compared_model[]){model_of(&o[SIDE_A]), model_of(&o[SIDE_B])});
        d->gaps += o[SIDE_A].graphs.damaged + o[SIDE_B].graphs.damaged;
        return true;
    }
    const bool had_graph = found[SIDE_A] || found[SIDE_B];
    EACH_SIDE (side)
        found[side] = !o[side].graphs.failed && !r->request->graph.text &&
                      report_next_checkpoint(&o[side].report, &o[side].checkpoints);
    if (!found[SIDE_A] || !found[SIDE_B]) {
        explain_mismatch(r, o);
        return false;
    }
    if (had_graph)
        complain("only one PATH has a graph, so comparing the checkpoints %s and %s",
                 o[SIDE_A].checkpoints.weights.prefix, o[SIDE_B].checkpoints.weights.prefix);
    compare_checkpoints(d, (const struct weights *[]){&o[SIDE_A].checkpoints.weights, &o[SIDE_B].checkpoints.weights});
    d->gaps += o[SIDE_A].checkpoints.damaged + o[SIDE_B].checkpoints.damaged;
    return true;
}

/* A script gets the key that --variables and --check give; a table leaves off the ending that every key has. */
static struct bytes name_for(const struct rows *rows, struct bytes name, struct bytes key)
{
    return key.len && (rows->format == FORMAT_CSV || rows->format == FORMAT_JSONL) ? key : name;
}

static void write_difference(struct rows *rows, const struct difference *d)
{
    const bool is_value = d->change == CHANGE_VALUE;
    row_word(rows, change_name(d->change));
    row_text(rows, name_for(rows, d->name, d->keys[SIDE_A]));
    row_name(rows, d->field);
    EACH_SIDE (side)
        row_attr(rows, d->was[side]);
    row_real(rows, is_value ? d->drift.max_abs : (double)NAN);
    row_real(rows, is_value ? d->drift.relative : (double)NAN);
    if (is_value)
        row_number(rows, number_u64(d->drift.changed));
    else
        row_null(rows);
    if (d->name_in_b.len)
        row_text(rows, name_for(rows, d->name_in_b, d->keys[SIDE_B]));
    else
        row_null(rows);
    row_name(rows, d->function);
}

enum exit_status report_diff(struct report *r)
{
    /* Static and never freed, as the report itself is. */
    static struct operand operands[SIDES];
    static struct differences d;
    EACH_SIDE (side) {
        operands[side] = (struct operand){*r, {.keeps_to_paths = true}};
        operands[side].report.load.paths += side;
        operands[side].report.load.path_count = 1;
        if (!report_load(&operands[side].report))
            return EXIT_TROUBLE;
    }
    if (!compare(r, operands, &d))
        return EXIT_TROUBLE;

    struct rows rows;
    const size_t shown = r->request->all ? d.list.len : d.causes;
    const enum exit_status status = shown ? EXIT_NOTHING : d.gaps ? EXIT_TROUBLE : EXIT_DONE;
    VEC_EACH (i, &d.notes)
        complain("%s", d.notes.at[i]);
    output_set_verdict(status);
    rows_start(&rows, r->request->format, "change name field a b max_abs relative changed name_b function");
    for (size_t i = 0; i < shown; i++)
        write_difference(&rows, &d.list.at[i]);
    rows_finish(&rows);
    if (shown < d.list.len)
        complain("left out %s that these bring with them (--all lists them)",
                 human_plural(d.list.len - shown, "difference").text);
    if (status == EXIT_TROUBLE)
        complain("no difference in what could be read");
    return status;
}
