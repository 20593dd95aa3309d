#include "format/keras/layer_rule.h"

#include "base/name.h"
#include <stdio.h>

enum { LONGEST_CLASS = 64 };

static void index_rules(struct map *index, const char *prefix, const struct layer_rule *rules)
{
    struct buffer key = {0};
    for (; rules->classes; rules++) {
        for (struct bytes rest = bytes_of(rules->classes); rest.len;) {
            buffer_truncate(&key, 0);
            buffer_puts(&key, prefix);
            buffer_add(&key, bytes_cut(&rest, ' '));
            char *const digit = strchr(key.at, '#');
            for (int rank = 1; rank <= (digit ? 3 : 1); rank++) {
                if (digit)
                    *digit = (char)('0' + rank);
                map_put_const(index, map_key(name_intern(buffer_bytes(&key))), rules);
            }
        }
    }
    buffer_free(&key);
}

static const struct layer_rule *find(struct map *index, const char *prefix, const char *class)
{
    char key[2 * LONGEST_CLASS];
    if (!index->len) {
        index_rules(index, "", keras_plain_rules);
        index_rules(index, "", keras_spatial_rules);
        index_rules(index, "", keras_sequence_rules);
        index_rules(index, "op ", keras_op_rules);
    }
    snprintf(key, sizeof key, "%s%.*s", prefix, LONGEST_CLASS, class);
    return map_get(index, map_key(name_find(bytes_of(key))));
}

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const struct layer_rule *rule_of(struct map *index, json_object *layer)
{
    static const struct layer_rule any_op = {.changes_type = true};
    const char *const module = json_text(json_member(layer, "module"));
    const char *const class = keras_class(layer);
    const bool wraps_function = strcmp(class, "TFOpLambda") == 0;
    if (wraps_function || starts(module, "keras.src.ops.") || starts(module, "keras.ops")) {
        const struct layer_rule *const op =
            find(index, "op ", wraps_function ? json_text(keras_option(layer, "function")) : class);
        return op ? op : &any_op;
    }
    const bool names_module = json_members(layer) && json_object_object_get_ex(layer, "module", NULL);
    if (names_module && !starts(module, "keras.") && !starts(module, "tf_keras."))
        return NULL;
    const struct layer_rule *const rule = find(index, "", class);
    return rule && (!rule->mark || keras_option(layer, rule->mark)) ? rule : NULL;
}

/* An activation may be a layer with weights, such as PReLU. Keras 3 makes those only once it has been called. */
static void add_activation(struct layer_call *c)
{
    json_object *const activation = keras_option(c->layer, "activation");
    if (!keras_option(activation, "trainable") || (json_member(activation, "module") && !keras_built_for(activation)))
        return;
    struct layer_call inner;
    layer_rule_apply_inner(c, activation, c->out[0], &inner);
    layer_call_add_cost(c, &inner);
}

void layer_rule_apply(struct layer_call *c)
{
    c->book->is_too_deep = c->book->is_too_deep || c->depth > LIMIT_NESTING;
    const bool can_go_on = c->depth <= LIMIT_NESTING && ++c->book->steps <= LIMIT_KERAS_STEPS;
    if (can_go_on && keras_layers(c->layer)) {
        c->book->run_model(c->book->context, c);
        return;
    }
    const struct layer_rule *const rule = can_go_on ? rule_of(&c->book->rules, c->layer) : NULL;
    if (!rule)
        layer_call_give_up(c);
    else if (rule->apply)
        rule->apply(c);
    if (rule)
        add_activation(c);
    if (rule && !rule->changes_type && (dtype_info(c->in->dtype)->class == CLASS_FLOAT || c->trainable))
        c->dtype = keras_compute_type(c->layer);
    if (keras_has_other_weights(c->layer))
        c->trainable = c->untrainable = SIZE_UNKNOWN;
    if (!keras_flag(c->layer, "trainable", true)) {
        c->untrainable = size_add(c->untrainable, c->trainable);
        c->trainable = 0;
    }
}

void layer_rule_apply_inner(const struct layer_call *c, json_object *layer, struct dims input, struct layer_call *inner)
{
    const struct operand operand = {input, c->in->dtype, ""};
    *inner = (struct layer_call){c->book, layer, &operand, 1, c->depth + 1};
    layer_rule_apply(inner);
    inner->in = NULL;
}

void layer_call_add_cost(struct layer_call *c, const struct layer_call *part)
{
    c->trainable = size_add(c->trainable, part->trainable);
    c->untrainable = size_add(c->untrainable, part->untrainable);
    c->multiply_adds = size_add(c->multiply_adds, part->multiply_adds);
}

void layer_call_give_up(struct layer_call *c)
{
    c->trainable = c->untrainable = c->multiply_adds = SIZE_UNKNOWN;
}

void layer_call_project(struct layer_call *c, int64_t positions, int64_t from, int64_t to)
{
    const int64_t weights = size_multiply(from, to);
    c->trainable = size_add(c->trainable, size_add(weights, keras_flag(c->layer, "use_bias", true) ? to : 0));
    c->multiply_adds = size_add(c->multiply_adds, size_multiply(positions, weights));
}

int layer_spatial_rank(json_object *layer)
{
    const char *const digit = strpbrk(keras_class(layer), "123");
    return digit ? *digit - '0' : 0;
}

int64_t elements_in_batch(struct dims d)
{
    return dims_product(dims_size(d, 0) == SIZE_UNKNOWN && d.rank ? dims_set(d, 0, 1) : d);
}

int64_t positions_in_batch(struct dims d)
{
    return elements_in_batch(dims_before(d, -1));
}
