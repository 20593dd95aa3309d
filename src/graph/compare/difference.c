#include "graph/compare/difference.h"

#include "base/human.h"
#include "base/limits.h"
#include "graph/graph.h"

#include <math.h>

enum { MOST_GAPS_NOTED = 10 };

const char *change_name(enum change change)
{
    static const char *const names[] = {
        [CHANGE_ADDED] = "added", [CHANGE_REMOVED] = "removed", [CHANGE_OP] = "op",       [CHANGE_ATTR] = "attr",
        [CHANGE_INPUT] = "input", [CHANGE_SHAPE] = "shape",     [CHANGE_DTYPE] = "dtype", [CHANGE_VALUE] = "value"};
    return names[change];
}

void differences_add(struct differences *d, struct difference difference)
{
    if (d->list.len >= LIMIT_DIFFERENCES)
        return;
    difference.serial = d->list.len;
    if (bytes_equal(difference.name, difference.name_in_b))
        difference.name_in_b.len = 0;
    VEC_PUSH(&d->list, difference);
}

void differences_note(struct differences *d, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    VEC_PUSH(&d->notes, (const char *)arena_copy(&d->arena, buffer_bytes(&text)).data);
    buffer_free(&text);
}

void differences_gap(struct differences *d, const char *why)
{
    if (d->gaps++ < MOST_GAPS_NOTED)
        differences_note(d, "not compared: %s", why);
}

bool differences_stopped(const struct differences *d)
{
    return d->list.len >= LIMIT_DIFFERENCES || (d->cancelled && *d->cancelled);
}

/* Sort key. A change in what is finite ranks first. A change from all zeros has no relative size, so it ranks last. */
static double urgency(const struct difference *d)
{
    if (d->drift.nonfinite_changed)
        return INFINITY;
    return isfinite(d->drift.relative) ? d->drift.relative : -1;
}

static int compare_differences(const void *a, const void *b)
{
    const struct difference *const x = a;
    const struct difference *const y = b;
    int order = ORDER(x->role, y->role);
    order = order ? order : ORDER(x->group, y->group);
    order = order ? order : ORDER(x->is_training_state, y->is_training_state);
    if (!order && x->group == IN_WEIGHTS)
        order = ORDER(urgency(y), urgency(x));
    order = order ? order : ORDER(x->place, y->place);
    return order ? order : ORDER(x->serial, y->serial);
}

void differences_sort(struct differences *d)
{
    if (d->gaps > MOST_GAPS_NOTED)
        differences_note(d, "not compared: %s more", human_grouped(d->gaps - MOST_GAPS_NOTED).text);
    if (d->list.len >= LIMIT_DIFFERENCES)
        differences_note(d, "stopped at %s", human_plural(LIMIT_DIFFERENCES, "difference").text);
    VEC_SORT(&d->list, compare_differences);
    if (d->tolerated)
        differences_note(d, "within the tolerance: %s, by a relative difference of at most %s",
                         human_plural(d->tolerated, "tensor").text, human_real(d->most_tolerated, 2).text);
    /* If every difference is a consequence, treat them all as causes, or none would be shown. */
    const bool has_cause = d->list.len && d->list.at[0].role == DIFFERENCE_CAUSE;
    VEC_EACH (i, &d->list) {
        enum difference_role *const role = &d->list.at[i].role;
        *role = *role == DIFFERENCE_CONSEQUENCE && !has_cause ? DIFFERENCE_CAUSE : *role;
        d->causes += *role == DIFFERENCE_CAUSE;
        d->set_aside += *role == DIFFERENCE_INCIDENTAL;
    }
}

void differences_free(struct differences *d)
{
    VEC_EACH (i, &d->borrowed_from)
        graph_free(d->borrowed_from.at[i]);
    VEC_FREE(&d->borrowed_from);
    VEC_FREE(&d->list);
    VEC_FREE(&d->notes);
    arena_free(&d->arena);
    *d = (struct differences){0};
}

const struct attr *difference_item(struct differences *d, enum attr_kind kind, union attr_item item)
{
    struct attr *const attr = ARENA_NEW(&d->arena, struct attr, 1);
    union attr_item *const kept = ARENA_NEW(&d->arena, union attr_item, 1);
    *kept = item;
    *attr = (struct attr){.items = kept, .count = 1, .kind = (uint8_t)kind};
    return attr;
}

const struct attr *difference_text(struct differences *d, struct bytes text)
{
    enum { LONGEST = 1000 };
    text.len = MIN(text.len, LONGEST);
    return difference_item(d, ATTR_VERBATIM, (union attr_item){.text = arena_copy(&d->arena, text)});
}
