/* Derived series: each line is a definition, which is parsed, explained if it is wrong, and worked out. */
#include "data/definition.h"
#include "fuzz/fuzz.h"
#include "model/defined/defined.h"
#include "query/runs/definition_check.h"
#include "support/points.h"

#include <math.h>

enum { POINTS = 12, MOST_LINES = 8 };

static const struct run *add_run(struct model *m)
{
    static const char *const tags[] = {"loss", "val/loss", "top 1 acc"};
    static const double values[] = {2, 0, -1, 1e308, NAN, 0.5, INFINITY};
    struct log_file *const file = points_add_file(m, "run", "run");
    for (size_t tag = 0; tag < COUNT_OF(tags); tag++) {
        points p = {0};
        for (size_t i = 0; i < POINTS; i += tag + 1)
            points_add(&p, (int64_t)i, values[i % COUNT_OF(values)]);
        points_store(m, file, tags[tag], &p, NULL, p.len);
        VEC_FREE(&p);
    }
    return file->run;
}

static void parse(struct map *texts, struct bytes line)
{
    struct definition d;
    struct error err = {0};
    const bool parsed = definition_parse(&d, line, &err);
    INSIST(parsed == !err.text[0]);
    VEC_EACH (i, &d.nodes)
        INSIST(d.nodes.at[i].at <= d.text->len && (d.nodes.at[i].operation <= DO_HPARAM || d.nodes.at[i].left < i));
    if (parsed && d.nodes.len)
        map_put_const(texts, map_key(d.name), d.text);
    definition_free(&d);
}

static void run(struct bytes input)
{
    struct model m = {0};
    struct map texts = {0};
    const struct run *const only = add_run(&m);
    for (int i = 0; i < MOST_LINES && input.len; i++)
        parse(&texts, bytes_cut(&input, '\n'));
    model_define(&m, &texts);
    model_settle(&m);
    VEC_EACH (i, &only->series)
        INSIST(series_count(only->series.at[i]) > 0 && series_count(only->series.at[i]) <= POINTS);
    size_t cursor = 0;
    for (const struct name *text; (text = map_next(&texts, &cursor));) {
        struct error err = {0};
        const bool holds = definition_check_result(&m, text, &err);
        INSIST(holds == !err.text[0]);
    }
    map_free(&texts);
    model_free(&m);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const typed[] = {"ppl=exp(val/loss)",
                                        "gap = val/loss - mean(loss, 3)\nworst=max(gap)",
                                        "a=-(2 ** step) / sqrt(abs(log(loss))) ^ 1e+3",
                                        "a=best('top 1 acc') * hparam:lr + min(rate(step), diff(\"loss\"))",
                                        "a=rate(step)",
                                        "a=max(loss, 1) - min(loss, step)",
                                        "a=mean(loss, 100000)",
                                        "a=1",
                                        "a=exp(val/los",
                                        "a=“loss”",
                                        "a=b + 1\nb=a\nloss=loss/2\nc="};
    (void)path;
    (void)content;
    for (size_t i = 0; i < COUNT_OF(typed); i++)
        seed_add(out, bytes_of(typed[i]));
}

const struct target definitions_target = {"definitions", run, sow};
