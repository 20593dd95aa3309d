/* It goes in rounds, each of which takes the next point of every tag that is at the lowest step. A term moves when the
 * sparsest tag in it does, and keeps its value in between. */
#include "model/defined/derivation.h"

#include "base/clock.h"
#include "base/limits.h"
#include "model/computed_series.h"
#include "model/defined/window.h"
#include "model/point_iterator.h"
#include "model/run_relations.h"

#define NO_TAG UINT32_MAX

/* What a term is in this run. If that changes, the series is worked out anew. */
struct binding {
    const struct series *series; /* of a tag */
    double constant;
    bool is_step;
    uint32_t driver; /* the term of the sparsest tag in it; NO_TAG if it moves in every round */
};

struct term_state {
    struct binding binding;
    bool has_value, has_moved, has_memory;
    double value, time;
    double memory, memory_time; /* the best so far, or the point before */
    struct window window;
    struct chain_mark read; /* of a tag */
};

struct round {
    int64_t step;
    double time;
};

static const struct series *in_one_line(const struct series *s)
{
    return s && s->lines ? computed_merged(s) : s;
}

static bool bind_name(struct binding *b, const struct term_node *n, const struct run *run)
{
    b->series = n->operation == DO_NAME ? in_one_line(run_scalars(run, n->name)) : NULL;
    b->is_step = !b->series && n->operation == DO_NAME && name_is(n->name, "step");
    if (b->series || b->is_step)
        return true;
    const struct datum hparam = run_hparam(run, n->name);
    char *end = NULL;
    /* Some loggers keep every hyperparameter as text. */
    b->constant = hparam.kind == DATUM_TEXT ? strtod(hparam.text->text, &end)
                  : hparam.kind             ? number_real(hparam.number)
                                            : 0;
    return hparam.kind == DATUM_TEXT ? end != hparam.text->text && !*end : hparam.kind != DATUM_NONE;
}

/* Tags that are logged together take turns at being one point ahead, which must not start the work again. */
static uint32_t sparser(const struct binding *all, uint32_t a, uint32_t b)
{
    if (a == NO_TAG || b == NO_TAG)
        return MIN(a, b);
    const uint64_t count = series_count(all[b].series);
    return count + count / 64 < series_count(all[a].series) ? b : a;
}

/* There is one more binding than there are nodes. It gives the steps to an expression that has no tag. */
static bool bind(struct binding *all, const struct definition *definition, const struct run *run)
{
    const uint32_t count = (uint32_t)definition->nodes.len;
    for (uint32_t i = 0; i < count; i++) {
        const struct term_node *const n = &definition->nodes.at[i];
        all[i] = (struct binding){.constant = n->number};
        if (n->name && !bind_name(&all[i], n, run))
            return false;
        all[i].driver = all[i].series               ? i
                        : n->operation <= DO_HPARAM ? NO_TAG
                        : n->operation < DO_ADD     ? all[n->left].driver
                                                    : sparser(all, all[n->left].driver, all[n->right].driver);
    }
    const uint32_t driver = count ? all[count - 1].driver : NO_TAG;
    const bool has_tag = driver != NO_TAG;
    all[count] = (struct binding){has_tag ? NULL : in_one_line(run->densest), .driver = has_tag ? driver : count};
    return has_tag || run->densest;
}

static bool still_holds(const struct derivation *d, const struct term_state *t, const struct binding *b)
{
    if (b->series != t->binding.series || b->driver != t->binding.driver || b->is_step != t->binding.is_step ||
        load_u64(&b->constant) != load_u64(&t->binding.constant))
        return false;
    const struct chain *const points = b->series ? series_current(b->series) : NULL;
    if (!points || !chain_has_only_grown(points, &t->read))
        return !points;
    /* A point may have arrived after the round that it belongs to. */
    const int64_t next = t->read.count < chain_count(points) ? chain_point(points, t->read.count).step : INT64_MAX;
    return next > d->step || (next == d->step && t->has_moved);
}

static void forget_terms(struct derivation *d)
{
    for (size_t i = 0; i < d->term_count; i++)
        window_free(&d->terms[i].window);
    free(d->terms);
    d->terms = NULL;
    d->term_count = 0;
    d->step = INT64_MIN;
    if (d->series)
        series_truncate(d->series, 0);
}

static double calculate(enum operation operation, double a, double b)
{
    switch (operation) {
    case DO_NEGATE:
        return -a;
    case DO_EXP:
        return exp(a);
    case DO_LOG:
        return log(a);
    case DO_SQRT:
        return sqrt(a);
    case DO_ABS:
        return fabs(a);
    case DO_ADD:
        return a + b;
    case DO_SUBTRACT:
        return a - b;
    case DO_MULTIPLY:
        return a * b;
    case DO_DIVIDE:
        return a / b;
    case DO_POWER:
        return pow(a, b);
    default:
        return isnan(a) || (a < b) == (operation == DO_MIN) ? isnan(b) ? b : a : b;
    }
}

/* For the functions that look back. Returns whether there is a value yet. */
static bool remember(struct term_state *t, const struct term_node *n, double value, double time)
{
    const bool had_memory = t->has_memory;
    const double before = t->memory;
    const double seconds = time - t->memory_time;
    if (n->operation == DO_MEAN) {
        t->value = window_add(&t->window, (size_t)n->number, value);
        return true;
    }
    if (n->operation == DO_LOWEST || n->operation == DO_HIGHEST) {
        if (isfinite(value) && (!had_memory || (value < before) == (n->operation == DO_LOWEST))) {
            t->value = t->memory = value;
            t->has_memory = true;
        }
        return t->has_memory;
    }
    /* Points with one time count towards the next that has another. */
    if (n->operation == DO_RATE && had_memory && seconds == 0)
        return false;
    t->has_memory = true;
    t->memory = value;
    t->memory_time = time;
    if (!had_memory || (n->operation == DO_RATE && !(seconds > 0)))
        return false;
    t->value = (value - before) / (n->operation == DO_RATE ? seconds : 1);
    return true;
}

static void move_term(struct term_state *all, size_t index, const struct term_node *n, struct round round)
{
    struct term_state *const t = &all[index];
    const struct term_state *const left = &all[n->left];
    const struct term_state *const right = n->operation >= DO_ADD ? &all[n->right] : left;
    const struct term_state *const driver = left->binding.driver == t->binding.driver ? left : right;
    if (n->operation <= DO_HPARAM) {
        t->value = t->binding.is_step ? (double)round.step : t->binding.constant;
        t->time = round.time;
        t->has_value = t->has_moved = true;
        return;
    }
    t->has_moved = driver->has_moved && left->has_value && right->has_value;
    if (t->has_moved && n->operation >= DO_MEAN && n->operation <= DO_RATE)
        t->has_moved = remember(t, n, left->value, left->time);
    else if (t->has_moved)
        t->value = calculate(n->operation, left->value, right->value);
    t->time = driver->time;
    t->has_value = t->has_value || t->has_moved;
}

struct reader {
    struct term_state *term;
    uint64_t count;
    struct point next; /* if the iterator is not at the end */
    struct point_iterator points;
};

static void fetch(struct reader *r)
{
    if (r->points.index < r->count)
        r->next = point_iterator_get(&r->points);
}

static struct round read_round(struct reader *readers, size_t count)
{
    struct round round = {INT64_MAX, NAN};
    for (size_t i = 0; i < count; i++)
        round.step = readers[i].points.index < readers[i].count ? MIN(readers[i].next.step, round.step) : round.step;
    for (struct reader *r = readers; r < readers + count; r++) {
        r->term->has_moved = r->points.index < r->count && r->next.step == round.step;
        if (!r->term->has_moved)
            continue;
        r->term->has_value = true;
        r->term->value = number_real(r->next.value);
        r->term->time = round.time = r->next.wall_time;
        r->points.index++;
        fetch(r);
    }
    return round;
}

static void store(struct derivation *d, struct block_builder *builder)
{
    struct block *const block = builder_seal(builder, NULL);
    if (block)
        series_append(d->series, block);
}

/* The rounds end with the last point of the sparsest tag. */
static bool take_rounds(struct derivation *d, const struct definition *definition, struct reader *readers, size_t count,
                        double deadline)
{
    enum { ROUNDS_PER_LOOK_AT_CLOCK = 4096 };
    const struct term_state *const result = &d->terms[definition->nodes.len - 1];
    const struct reader *driver = readers;
    while (driver->term != &d->terms[d->terms[definition->nodes.len].binding.driver])
        driver++;
    struct block_builder builder = {0};
    for (uint64_t rounds = 1;
         driver->points.index < driver->count && (rounds % ROUNDS_PER_LOOK_AT_CLOCK || clock_steady() < deadline);
         rounds++) {
        const struct round round = read_round(readers, count);
        /* An expression with no tag has a point for each step, however often the run logs at it. */
        if (result->binding.driver == NO_TAG && round.step == d->step)
            continue;
        VEC_EACH (i, &definition->nodes)
            if (!d->terms[i].binding.series)
                move_term(d->terms, i, &definition->nodes.at[i], round);
        if (result->has_moved && !builder_accepts(&builder, NUMBER_F64))
            store(d, &builder);
        if (result->has_moved)
            builder_add(&builder, round.step, result->time, number_f64(result->value));
        d->step = round.step;
    }
    store(d, &builder);
    builder_free(&builder);
    return driver->points.index == driver->count;
}

static bool read_on(struct derivation *d, const struct definition *definition, double deadline)
{
    const struct term_state *const driver = &d->terms[d->terms[definition->nodes.len].binding.driver];
    if (driver->read.count == chain_count(series_current(driver->binding.series)))
        return true;
    if (clock_steady() > deadline)
        return false;
    struct reader *const readers = xmalloc(d->term_count * sizeof *readers);
    size_t count = 0;
    for (struct term_state *t = d->terms; t < d->terms + d->term_count; t++) {
        if (!t->binding.series)
            continue;
        const struct chain *const points = series_current(t->binding.series);
        readers[count] = (struct reader){t, chain_count(points), .points = {points, t->read.count}};
        fetch(&readers[count++]);
    }
    const bool is_finished = take_rounds(d, definition, readers, count, deadline);
    for (struct reader *r = readers; r < readers + count; r++)
        chain_mark_move(&r->term->read, r->points.chain, r->points.index);
    d->series->stepless = series_count(d->series) > 1 &&
                          d->series->all.at[0].block->first_step == series_last_block(d->series)->last_step;
    free(readers);
    return is_finished;
}

static bool is_logged(const struct run *run, const struct name *tag)
{
    const struct series *const s = run_scalars(run, tag);
    return s && !s->is_defined;
}

bool derivation_update(struct derivation *d, const struct definition *definition, struct run *run, double deadline)
{
    struct binding bindings[LIMIT_DEFINITION_TERMS + 1];
    const size_t count = definition->nodes.len + 1;
    const bool is_bound = !is_logged(run, definition->name) && bind(bindings, definition, run);
    bool holds = is_bound;
    for (size_t i = 0; holds && i < d->term_count; i++)
        holds = still_holds(d, &d->terms[i], &bindings[i]);
    if (!holds)
        forget_terms(d);
    if (!is_bound)
        return true;
    if (!d->series) {
        d->series = xmalloc(sizeof *d->series);
        *d->series = (struct series){run, definition->name, .is_defined = true};
    }
    if (!d->terms) {
        d->terms = xcalloc(count, sizeof *d->terms);
        d->step = INT64_MIN;
        for (; d->term_count < count; d->term_count++)
            d->terms[d->term_count].binding = bindings[d->term_count];
    }
    return read_on(d, definition, deadline);
}

void derivation_free(struct derivation *d)
{
    forget_terms(d);
    if (d->series)
        series_free(d->series);
    d->series = NULL;
}
