/* The text of a derived series, such as ppl=exp(val/loss), parsed. man/charts.roff has the language. */
#pragma once

#include "base/error.h"
#include "base/name.h"
#include "base/vec.h"
#include "data/metric_name.h"

enum operation {
    DO_NUMBER,
    DO_NAME, /* of a tag, or else of a hyperparameter, or else `step` */
    DO_HPARAM,
    /* These take `left`. */
    DO_NEGATE,
    DO_EXP,
    DO_LOG,
    DO_SQRT,
    DO_ABS,
    DO_MEAN, /* of the last `number` points */
    DO_LOWEST,
    DO_HIGHEST,
    DO_DIFF,
    DO_RATE,
    /* These take `right` too. */
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_POWER,
    DO_MIN,
    DO_MAX,
};

struct term_node {
    enum operation operation;
    uint32_t left, right; /* earlier nodes */
    uint32_t at;          /* where in the text it starts */
    double number;
    const struct name *name;
};

struct definition {
    const struct name *text, *name;
    VEC(struct term_node) nodes; /* the last is the result; there are none in NAME=, which removes a definition */
};

/* On failure, the reason says where in the text the mistake is, and nothing is left to free. */
bool definition_parse(struct definition *out, struct bytes text, struct error *err);
/* What is before the =, whether the rest parses or not. */
const struct name *definition_name_in(const struct name *text);
void definition_free(struct definition *d);
/* Which values are better, by the names in an expression that has terms. */
enum direction definition_direction(const struct definition *d);
/* Puts a place in the text before the reason. */
void definition_point_at(const struct definition *d, size_t at, struct error *err);
