#include "graph/compare/op_versions.h"

enum condition { ALWAYS, UNLESS_ON_LAST_AXIS, UNLESS_GIVEN };

static const struct change {
    const char *op;
    uint32_t since;
    enum condition condition;
    const char *attribute; /* for UNLESS_GIVEN: one whose default has changed */
} changes[] = {
    /* They took all the axes from `axis` on as one, and that was 1 by default. */
    {"Softmax", 13, UNLESS_ON_LAST_AXIS},
    {"LogSoftmax", 13, UNLESS_ON_LAST_AXIS},
    {"Hardmax", 13, UNLESS_ON_LAST_AXIS},
    {"Resize", 11, UNLESS_GIVEN, "coordinate_transformation_mode"},
    {"RoiAlign", 16, UNLESS_GIVEN, "coordinate_transformation_mode"},
    {"BatchNormalization", 7, UNLESS_GIVEN, "is_test"},
    {"Dropout", 7, UNLESS_GIVEN, "is_test"},
    {"DFT", 20, ALWAYS},
    {"GroupNormalization", 21, ALWAYS}, /* its scale is now for each channel, and not for each group */
    {"Scan", 9, ALWAYS},                /* it had a batch axis */
};

static bool is_on_last_axis(const struct node *n, uint32_t since)
{
    const union attr_item *const given = node_item(n, "axis", ATTR_INT, 0);
    const int64_t axis = given ? given->integer : n->def->op_version < since ? 1 : -1;
    const struct output *const input = node_input(n, 0);
    return axis == -1 || (input && input->shape.has_rank && axis == (int64_t)input->shape.rank - 1);
}

bool op_meaning_differs(const struct node *a, const struct node *b)
{
    const uint32_t older = MIN(a->def->op_version, b->def->op_version);
    const uint32_t newer = MAX(a->def->op_version, b->def->op_version);
    for (const struct change *c = changes; older && older < newer && c < changes + COUNT_OF(changes); c++) {
        if (!node_is(a, c->op) || older >= c->since || newer < c->since)
            continue;
        if (c->condition == UNLESS_ON_LAST_AXIS)
            return !is_on_last_axis(a, c->since) || !is_on_last_axis(b, c->since);
        return c->condition == ALWAYS || (!node_def_attr(a->def, c->attribute) && !node_def_attr(b->def, c->attribute));
    }
    return false;
}
