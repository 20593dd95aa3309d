/* --diff: a row for each difference between two graphs, two checkpoints, or all that two directories hold. */
#include "base/human.h"
#include "base/path.h"
#include "io/file.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/comparison.h"
#include "load/fetch/model_config.h"
#include "report/graph/attr_writer.h"
#include "report/graph/checkpoints.h"
#include "report/graph/graphs.h"
#include "report/graph/saved_parts.h"

#include <math.h>

/* One of the two PATHs, loaded on its own. */
struct operand {
    struct report report;
    struct graph_cursor graphs;
    struct checkpoint_cursor checkpoints;
    saved_parts parts;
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

/* One model of a directory was compared, and status 0 must not seem to cover the others. */
static void note_passed_over(const struct operand *o, const struct name *used, struct differences *d)
{
    VEC_EACH (i, &o->parts) {
        if (!saved_part_is_passed_over(&o->parts, &o->parts.at[i], used))
            continue;
        char *const why =
            xformat("%s, another model in %s; give a file to choose one", o->parts.at[i].name->text, path_of(o));
        differences_gap(d, why);
        free(why);
    }
}

/* As graphs if both PATHs have one, and else as checkpoints. */
static bool compare(const struct report *r, struct operand o[SIDES], struct differences *d)
{
    bool found[SIDES];
    EACH_SIDE (side)
        found[side] = read_graph(&o[side]);
    if (found[SIDE_A] && found[SIDE_B]) {
        EACH_SIDE (side)
            note_passed_over(&o[side], o[side].graphs.source->ref.path, d);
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
    EACH_SIDE (side)
        note_passed_over(&o[side], o[side].checkpoints.file, d);
    if (o[SIDE_A].parts.len && o[SIDE_B].parts.len)
        compare_configs(d, (const char *[]){o[SIDE_A].checkpoints.file->text, o[SIDE_B].checkpoints.file->text});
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
    if (is_value && d->drift.count)
        row_number(rows, number_u64(d->drift.changed));
    else
        row_null(rows);
    if (d->name_in_b.len)
        row_text(rows, name_for(rows, d->name_in_b, d->keys[SIDE_B]));
    else
        row_null(rows);
    row_name(rows, d->function);
}

#define FIELDS "change name field a b max_abs relative changed name_b function"

struct tally {
    const struct request *request;
    struct rows rows;
    size_t consequences, set_aside, gaps;
    struct map directories; /* those whose settings have been compared */
};

static struct differences fresh_differences(const struct request *q)
{
    return (struct differences){.has_tolerance = q->has_tolerance, .tolerance = q->tolerance};
}

/* `part` is NULL unless several are compared. */
static void write_all(struct tally *t, const struct differences *d, const struct name *part)
{
    const size_t shown = t->request->all ? d->list.len : d->causes;
    t->gaps += d->gaps;
    t->set_aside += t->request->all ? 0 : d->set_aside;
    t->consequences += t->request->all ? 0 : d->list.len - d->causes - d->set_aside;
    VEC_EACH (i, &d->notes)
        complain("%s%s%s", part ? part->text : "", part ? ": " : "", d->notes.at[i]);
    output_set_verdict(shown || t->rows.count ? EXIT_NOTHING : t->gaps ? EXIT_TROUBLE : EXIT_DONE);
    for (size_t i = 0; i < shown; i++) {
        write_difference(&t->rows, &d->list.at[i]);
        if (part)
            row_name(&t->rows, part);
    }
}

static bool read_part(const struct saved_part *part, graph_set *graphs, struct weights *w, struct differences *d)
{
    struct error err = {0};
    const bool read = graphs ? graph_set_read(graphs, &part->graph, &err) : checkpoint_open(w, part->path->text, &err);
    if (err.text[0] || !read)
        differences_gap(d, err.text);
    return read;
}

static void compare_parts(struct tally *t, const struct saved_part *const parts[SIDES])
{
    struct differences d = fresh_differences(t->request);
    graph_set graphs[SIDES] = {0};
    struct weights weights[SIDES] = {0};
    const bool as_graphs = parts[SIDE_A]->is_graph && parts[SIDE_B]->is_graph;
    const uint64_t directory = name_hash(path_folder(name_bytes(parts[SIDE_A]->path)));
    const bool is_first_in_directory = !map_get(&t->directories, directory);
    map_put(&t->directories, directory, t);
    bool are_read = true;
    EACH_SIDE (side)
        are_read = read_part(parts[side], as_graphs ? &graphs[side] : NULL, &weights[side], &d) && are_read;
    if (is_first_in_directory)
        compare_configs(&d, (const char *[]){parts[SIDE_A]->path->text, parts[SIDE_B]->path->text});
    if (are_read && as_graphs)
        compare_models(
            &d, (struct compared_model[]){{graphs[SIDE_A].at[0], parts[SIDE_A]->path, parts[SIDE_A]->elsewhere},
                                          {graphs[SIDE_B].at[0], parts[SIDE_B]->path, parts[SIDE_B]->elsewhere}});
    else if (are_read)
        compare_checkpoints(&d, (const struct weights *[]){&weights[SIDE_A], &weights[SIDE_B]});
    if (parts[SIDE_A]->name != parts[SIDE_B]->name)
        differences_note(&d, "compared with %s", parts[SIDE_B]->name->text);
    write_all(t, &d, parts[SIDE_A]->name);
    differences_free(&d);
    EACH_SIDE (side) {
        graph_set_free(&graphs[side]);
        weights_free(&weights[side]);
    }
}

static void compare_directories(struct tally *t, const struct operand o[SIDES])
{
    rows_start(&t->rows, t->request->format, FIELDS " part");
    EACH_SIDE (side) {
        VEC_EACH (i, &o[side].parts) {
            const struct saved_part *const part = &o[side].parts.at[i];
            struct differences lone = {0};
            if (part->partner && side == SIDE_A)
                compare_parts(t, (const struct saved_part *[]){part, part->partner});
            else if (!part->partner && saved_part_is_of_another_time(&o[side].parts, part))
                differences_note(&lone, "not compared, since only %s has a checkpoint from that point",
                                 path_of(&o[side]));
            else if (!part->partner)
                differences_add(&lone, (struct difference){side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED,
                                                           .name = name_bytes(part->name), .field = name_of("file")});
            differences_sort(&lone);
            write_all(t, &lone, part->name);
            differences_free(&lone);
        }
    }
    map_free(&t->directories);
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
        struct file_status given;
        if (!r->request->graph.text && !r->request->run.text && file_stat(path_of(&operands[side]), &given) == 0 &&
            given.type == TYPE_DIRECTORY)
            saved_parts_list(&operands[side].parts, &operands[side].report.model);
    }
    struct tally t = {r->request};
    d = fresh_differences(r->request);
    if (saved_parts_pair((saved_parts *[]){&operands[SIDE_A].parts, &operands[SIDE_B].parts})) {
        compare_directories(&t, operands);
    } else if (compare(r, operands, &d)) {
        rows_start(&t.rows, r->request->format, FIELDS);
        write_all(&t, &d, NULL);
    } else {
        return EXIT_TROUBLE;
    }
    EACH_SIDE (side)
        t.gaps += operands[side].report.model.problems.len;
    const enum exit_status status = rows_finish(&t.rows) ? EXIT_NOTHING : t.gaps ? EXIT_TROUBLE : EXIT_DONE;
    if (t.consequences)
        complain("left out %s caused by those above (--all lists them)",
                 human_plural(t.consequences, "difference").text);
    if (t.set_aside)
        complain("left out %s in training state, or in constants such as masks (--all lists them)",
                 human_plural(t.set_aside, "difference").text);
    if (status == EXIT_TROUBLE)
        complain("no difference in what could be read");
    return status;
}
