/* What people type: the search over nodes, the filter over runs, and the rule for groups. */
#include "format/tfgraph/graph_file.h"
#include "fuzz/fuzz.h"
#include "graph/node_query.h"
#include "query/runs/run_filter.h"
#include "query/runs/run_table.h"
#include "support/points.h"
#include "text/short_names.h"

#include <math.h>

static const struct graph *small_graph(void)
{
    static const char text[] =
        "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } }"
        "  attr { key: 'shape' value { shape { dim { size: -1 } dim { size: 8 } } } } }"
        "node { name: 'dense/w' op: 'VariableV2' device: '/gpu:0' attr { key: 'dtype' value { type: DT_INT64 } } }"
        "node { name: 'dense/\\377\\346\\220\\215' op: 'MatMul' input: ['x', 'dense/w', '^gone'] }";
    static const struct graph *graph;
    if (!graph) {
        struct source source;
        struct error err;
        graph_defs defs = {0};
        source_open_memory(&source, bytes_of(text));
        INSIST(graphs_from_source(&source, &defs, &err));
        graph = graph_link(&defs.at[0]);
        VEC_FREE(&defs);
        source_close(&source);
    }
    return graph;
}

static const struct model *small_model(void)
{
    static const char *const runs[] = {"lr=0.1/seed0", "lr=0.1/seed1", "base/train", "\xff\xe6\x90\x8d"};
    static struct model model;
    for (size_t i = model.runs.len; i < COUNT_OF(runs); i++) {
        points p = {0};
        points_add(&p, 0, 1);
        points_add(&p, (int64_t)i + 1, i ? 0.25 : (double)NAN);
        points_store(&model, points_add_file(&model, runs[i], runs[i]), i % 2 ? "loss" : "val/acc", &p, NULL, p.len);
        VEC_FREE(&p);
    }
    return &model;
}

static void search_nodes(struct bytes text)
{
    const struct graph *const g = small_graph();
    struct node_search search = {.body = g->bodies, .end = g->bodies + g->body_count};
    struct error err = {0};
    struct node_query *const q = node_query_parse(text, &err);
    INSIST(node_search_continue(&search, q, (double)INFINITY));
    VEC_EACH (i, &search.hits) {
        const struct bytes name = name_bytes(search.hits.at[i].node->name);
        struct span found;
        INSIST(!node_query_find(q, name, &found) || (found.start <= found.end && found.end <= name.len));
    }
    VEC_FREE(&search.hits);
    node_query_free(q);
}

static void filter_runs(struct bytes text)
{
    const struct model *const m = small_model();
    struct error err = {0};
    struct run_filter *const f = run_filter_parse(text, &err);
    if (f && run_filter_bind(f, m, &err))
        VEC_EACH (i, &m->runs)
            run_filter_matches(f, m->runs.at[i], 2e9);
    run_filter_free(f);
}

static void group_runs(struct bytes text)
{
    const struct model *const m = small_model();
    struct grouping grouping = {0};
    struct run_table table = {0};
    struct buffer rule = {0};
    struct error err;
    buffer_add(&rule, text);
    if (grouping_parse(&grouping, buffer_text(&rule), &err))
        grouping_sync(&grouping, m);
    run_table_build(&table, (const struct run *const *)m->runs.at, m->runs.len, &grouping, true);
    run_table_sort(&table, run_field_find(m, text), false, 2e9);
    INSIST(table.rows.len && table.rows.len <= m->runs.len);
    run_table_free(&table);
    grouping_free(&grouping);
    buffer_free(&rule);
}

/* Each line is a name. */
static void shorten_names(struct bytes text)
{
    enum { MOST_NAMES = 32 };
    const struct name *names[MOST_NAMES] = {0};
    struct short_names set = {0};
    size_t count = 0;
    while (text.len && count < MOST_NAMES)
        names[count++] = name_intern(bytes_cut(&text, '\n'));
    short_names_build(&set, names, NULL, count);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            for (enum label_form form = 0; form < LABEL_FORMS; form++)
                INSIST(names[i] == names[j] || set.names.at[i].labels[form] != set.names.at[j].labels[form]);
    short_names_free(&set);
}

static void run(struct bytes input)
{
    search_nodes(input);
    filter_runs(input);
    group_runs(input);
    shorten_names(input);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const typed[] = {
        "dense op=MatMul !is=tensor",
        "dtype=float32 is=variable is=trainable",
        "^x:0$ is=input !is=output",
        "lr<0.01 state=live !seed[01]",
        "best:loss>=1e-3 age<10m step!=2 val/acc<=0.5",
        "regex:(?<=lr=)([^/]*)\\K",
        "hparam:lr",
        "delta:loss<0 seconds_left>1m",
        "net_sft_lr_3e-4_rank=8/20240105-1200\nnet_sft_lr_1e-4_rank=8/Jan05_ab12cd34\nx",
        "seed",
        "folder"};
    (void)path;
    (void)content;
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        seed_add(out, bytes_of(typed[i]));
}

const struct target queries_target = {"queries", run, sow};
