/* Gives what TensorFlow's ParseExample ops would. */
#include "base/human.h"
#include "base/limits.h"
#include "format/example/example.h"
#include "graph/compute/array.h"
#include "load/fetch/example_feed.h"

/* One feature of all the examples. */
struct column {
    const struct feature_spec *spec;
    struct value_list *lists; /* untyped where an example lacks it */
    size_t examples;
    uint64_t total, longest; /* counts of values */
    struct dims outer;       /* the batch's axis, if there is one */
    fed_list *out;
    struct arena *arena;
    struct error *err;
};

/* NULL on failure. */
static struct array *give(const struct column *c, const char *output, struct dims d)
{
    const struct node *const parser = c->spec->parser;
    size_t start, count;
    const bool exists = node_def_arg_start(parser->def, true, bytes_of(output), &start, &count) &&
                        c->spec->position < count && start + c->spec->position < parser->output_count;
    const struct output *const tensor = exists ? &parser->outputs[start + c->spec->position] : NULL;
    const bool are_values = bytes_ends(bytes_of(output), "values");
    if (!tensor ||
        (are_values ? tensor->dtype != c->spec->dtype : tensor->dtype != DTYPE_INT64 && tensor->dtype != DTYPE_INT32))
        error_set(c->err, "%s has no output for it", parser->name->text);
    else if (dims_product(d) < 0 || (uint64_t)dims_product(d) > LIMIT_FED_EXAMPLE_BYTES / sizeof(struct bytes) ||
             c->arena->total > LIMIT_EVALUATED_BYTES)
        error_set(c->err, "its values are past the limit of 256 MiB");
    else {
        struct array *const a = array_new(tensor->dtype, dims_keep(d, c->arena), c->arena);
        VEC_PUSH(c->out, (struct fed){tensor, a});
        return a;
    }
    return NULL;
}

/* Returns the index after the last. */
static size_t store_values(struct array *a, size_t index, struct value_list values)
{
    for (; values.left; index++) {
        if (a->dtype == DTYPE_STRING)
            memcpy(a->data + index * sizeof(struct bytes), (struct bytes[]){value_take_bytes(&values)},
                   sizeof(struct bytes));
        else
            array_store(a, index, value_take_number(&values));
    }
    return index;
}

static void store_default(struct array *a, size_t index, const struct tensor *fallback, uint64_t element)
{
    if (a->dtype == DTYPE_STRING)
        memcpy(a->data + index * sizeof(struct bytes), (struct bytes[]){tensor_string(fallback, element)},
               sizeof(struct bytes));
    else
        array_store(a, index, tensor_number(fallback, element));
}

/* With an unknown first size, the examples are padded to the longest. */
static bool give_dense(const struct column *c)
{
    struct dims each = dims_of(c->spec->shape);
    const bool is_padded = each.rank && each.at[0] < 0;
    const int64_t unit = dims_product(is_padded ? dims_from(each, 1) : each);
    const struct tensor *const fallback = c->spec->fallback ? c->spec->fallback : c->spec->padding;
    const bool has_default =
        fallback && fallback->dtype == c->spec->dtype && fallback->count == (is_padded ? 1 : (uint64_t)unit);
    if (unit <= 0)
        return FAIL(c->err, "its shape is not known");
    each.at[0] = is_padded ? (int64_t)c->longest / unit : each.at[0];
    struct array *const a = give(c, "dense_values", dims_chain(c->outer, each));
    for (size_t i = 0; a && i < c->examples; i++) {
        const uint64_t count = c->lists[i].left;
        const size_t width = a->count / c->examples;
        if (is_padded ? count % (uint64_t)unit != 0 : c->lists[i].type && count != width)
            return FAIL(c->err, "example %zu has %s, and the model takes %s%zu", i, human_plural(count, "value").text,
                        is_padded ? "a multiple of " : "", (size_t)unit);
        if (count < width && !has_default)
            return FAIL(c->err, "example %zu lacks it, and %s", i,
                        c->spec->presence == PRESENCE_REQUIRED ? "the model has no default"
                                                               : "its default is computed");
        for (size_t at = store_values(a, i * width, c->lists[i]); at < (i + 1) * width; at++)
            store_default(a, at, fallback, is_padded ? 0 : at - i * width);
    }
    return a != NULL;
}

static bool give_all_values(const struct column *c, const char *output)
{
    struct array *const values = give(c, output, DIMS((int64_t)c->total));
    for (size_t i = 0, at = 0; values && i < c->examples; i++)
        at = store_values(values, at, c->lists[i]);
    return values != NULL;
}

static bool give_sparse(const struct column *c)
{
    struct array *const indices = give(c, "sparse_indices", DIMS((int64_t)c->total, c->outer.rank + 1));
    struct array *const shape = give(c, "sparse_shapes", DIMS(c->outer.rank + 1));
    if (!indices || !shape)
        return false;
    for (size_t i = 0, at = 0; i < c->examples; i++) {
        for (uint64_t j = 0; j < c->lists[i].left; j++) {
            if (c->outer.rank)
                array_store(indices, at++, number_u64(i));
            array_store(indices, at++, number_u64(j));
        }
    }
    array_store(shape, 0, number_u64(c->examples));
    array_store(shape, (size_t)c->outer.rank, number_u64(c->longest));
    return give_all_values(c, "sparse_values");
}

static bool give_ragged(const struct column *c)
{
    struct array *const splits = give(c, "ragged_row_splits", DIMS((int64_t)c->examples + 1));
    for (size_t i = 0, at = 0; splits && i < c->examples; i++)
        array_store(splits, i + 1, number_u64(at += c->lists[i].left));
    return splits && give_all_values(c, "ragged_values");
}

/* Of several features with one name, the last counts. */
static bool gather(struct column *c, const feature_set *parsed)
{
    for (size_t i = 0; i < c->examples; i++) {
        c->lists[i] = (struct value_list){0};
        VEC_EACH (j, &parsed[i])
            if (!parsed[i].at[j].is_sequence && bytes_equal(parsed[i].at[j].name, c->spec->key))
                c->lists[i] = parsed[i].at[j].values;
        if (c->lists[i].type && c->lists[i].type != feature_type_for(c->spec->dtype))
            return FAIL(c->err, "example %zu has it as %s, and the model takes %s", i,
                        feature_type_name(c->lists[i].type), dtype_name(c->spec->dtype));
        c->total += c->lists[i].left;
        c->longest = MAX(c->longest, c->lists[i].left);
    }
    return true;
}

static bool give_column(struct column c, const struct array *serialized, const feature_set *parsed)
{
    const struct output *const input = node_input(c.spec->parser, 0);
    const bool is_single = node_is(c.spec->parser, "ParseSingleExample") ||
                           !(input && input->shape.has_rank ? input->shape.rank : serialized->shape.rank);
    c.outer = is_single ? SCALAR_DIMS : DIMS((int64_t)c.examples);
    if (!c.spec->has_key || !feature_type_for(c.spec->dtype) || (is_single && c.examples != 1))
        return FAIL(c.err, "%s",
                    is_single && c.examples != 1 ? "the model parses one example at a time"
                                                 : "its key or its type is not known");
    const char *const layout = c.spec->layout;
    return gather(&c, parsed) && (!strcmp(layout, "dense")    ? give_dense
                                  : !strcmp(layout, "sparse") ? give_sparse
                                                              : give_ragged)(&c);
}

bool example_feed_parse(const struct array *serialized, const struct example_spec *spec, fed_list *out,
                        struct arena *arena, struct error *err)
{
    const size_t count = serialized->count;
    if (!count || count > LIMIT_FED_EXAMPLES)
        return FAIL(err, "it must have from 1 to 65,536 examples");
    feature_set *const parsed = xcalloc(count, sizeof *parsed);
    struct value_list *const lists = xcalloc(count, sizeof *lists);
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        struct bytes message;
        memcpy(&message, serialized->data + i * sizeof message, sizeof message);
        fits = example_parse(message, &parsed[i]) || FAIL(err, "example %zu is not a tf.Example", i);
    }
    for (size_t i = 0; fits && i < spec->features.len; i++) {
        const struct feature_spec *const f = &spec->features.at[i];
        if (!node_has(f->parser, OP_PARSES_EXAMPLE) || f->parser->body->def)
            fits = FAIL(err, "tftop parses no SequenceExample, and nothing in a loop; feed the outputs of %s instead",
                        f->parser->name->text);
        else if (!(fits = give_column((struct column){f, lists, count, .out = out, arena, err}, serialized, parsed)))
            error_prefix(err, "the feature %.*s: ", (int)MIN(f->key.len, 100), f->key.data);
    }
    for (size_t i = 0; i < count; i++)
        VEC_FREE(&parsed[i]);
    free(parsed);
    free(lists);
    return fits;
}
