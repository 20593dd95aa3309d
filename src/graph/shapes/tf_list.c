/* Rules for what TensorFlow keeps behind handles: variables, TensorLists, TensorArrays, queues and tables. */
#include "graph/shapes/rule.h"

static void give_contents(const struct step *s, size_t index, const struct contents *c)
{
    give(s, index, SCALAR_DIMS);
    if (index < s->node->output_count)
        s->outputs[index].contents = c;
}

static void variable_handle(const struct step *s)
{
    give_contents(s, 0, contents_declared(dims_of(s->node->variable.shape), s->node, s->arena));
}

/* A traced function's placeholder for a captured variable. */
static void captured_handle(const struct step *s)
{
    if (attr_length(s->node, "_handle_shapes") == 1 && s->node->output_count &&
        s->node->outputs->dtype == DTYPE_RESOURCE)
        give_contents(s, 0, contents_declared(attr_dims(s->node, "_handle_shapes", 0), NULL, s->arena));
}

static void variable_rank(const struct step *s)
{
    const struct dims d = contents_dims(in_fact(s, 0)->contents);
    give(s, 0, DIMS(d.has_rank ? d.rank : SIZE_UNKNOWN));
}

static void assign(const struct step *s)
{
    const bool keeps_shape = attr_integer(s->node, "validate_shape", true);
    give(s, 0, dims_both(keeps_shape ? in_dims(s, 0) : NO_DIMS, in_dims(s, 1)));
}

/* A list's element shape is a vector, or the scalar -1 for an unknown rank. */
static struct dims element_dims(const struct step *s, size_t slot)
{
    return in_dims(s, slot).rank == 1 ? in_sizes(s, slot) : NO_DIMS;
}

static struct contents empty_list(const struct step *s, struct dims element, int64_t length)
{
    return (struct contents){
        .declared = dims_keep(dims_without_symbols(element), s->arena), .is_empty = true, .length = length};
}

static struct contents list_at(const struct step *s, size_t slot)
{
    const struct contents *const c = in_fact(s, slot)->contents;
    return c ? *c : (struct contents){.length = SIZE_UNKNOWN};
}

static void give_written(const struct step *s, struct contents list, struct dims element)
{
    element = dims_without_symbols(element);
    list.written = dims_keep(list.is_empty ? element : dims_either(dims_of(list.written), element), s->arena);
    list.is_empty = false;
    give_contents(s, 0, contents_keep(list, s->arena));
}

/* `number` is set if input 1 is the length. */
static void list_make(const struct step *s)
{
    give_contents(s, 0,
                  contents_keep(empty_list(s, element_dims(s, 0), s->rule->number ? in_size(s, 1) : 0), s->arena));
}

/* `number` is the input that has the element shape. Scattering, where that is 2, may leave gaps. */
static void list_from_tensor(const struct step *s)
{
    const int64_t length = s->rule->number == 1 ? dims_size(in_dims(s, 0), 0) : SIZE_UNKNOWN;
    give_written(s, empty_list(s, element_dims(s, (size_t)s->rule->number), length), dims_remove(in_dims(s, 0), 0));
}

static void list_set(const struct step *s)
{
    struct contents list = list_at(s, 0);
    if (attr_integer(s->node, "resize_if_index_out_of_bounds", false))
        list.length = SIZE_UNKNOWN;
    give_written(s, list, in_dims(s, 2));
}

/* With `number` set, input 1 has several elements. */
static void list_push(const struct step *s)
{
    struct contents list = list_at(s, 0);
    list.length = s->rule->number ? SIZE_UNKNOWN : size_offset(list.length, 1);
    give_written(s, list, s->rule->number ? dims_remove(in_dims(s, 1), 0) : in_dims(s, 1));
}

static struct dims list_element(const struct step *s, size_t shape_slot)
{
    return dims_both(contents_dims(in_fact(s, 0)->contents), dims_without_symbols(element_dims(s, shape_slot)));
}

static void list_resize(const struct step *s)
{
    struct contents list = list_at(s, 0);
    list.length = in_size(s, 1);
    give_contents(s, 0, contents_keep(list, s->arena));
}

static void list_pop(const struct step *s)
{
    struct contents list = list_at(s, 0);
    list.length = SIZE_UNKNOWN;
    give_contents(s, 0, contents_keep(list, s->arena));
    give(s, 1, list_element(s, 1));
}

static void list_get(const struct step *s)
{
    give(s, 0, list_element(s, 2));
}

static void list_stack(const struct step *s)
{
    const int64_t length = size_both(size_from(attr_integer(s->node, "num_elements", -1)), list_at(s, 0).length);
    give(s, 0, dims_insert(list_element(s, 1), 0, length));
}

static void list_gather(const struct step *s)
{
    give(s, 0, dims_insert(list_element(s, 2), 0, dims_size(in_dims(s, 1), 0)));
}

static void list_element_shape(const struct step *s)
{
    const struct shape declared = list_at(s, 0).declared;
    if (declared.has_rank)
        give(s, 0, DIMS(declared.rank));
}

static void list_concat(const struct step *s)
{
    give(s, 0, dims_set(contents_dims(in_fact(s, 0)->contents), 0, SIZE_UNKNOWN));
    give(s, 1, DIMS(SIZE_UNKNOWN));
}

/* A TensorArray's handle never changes. What is written goes with its flow, the scalar that orders its ops and is the
 * last input of each. */
static void array_make(const struct step *s)
{
    const int64_t length = attr_integer(s->node, "dynamic_size", false) ? SIZE_UNKNOWN : in_size(s, 0);
    const struct contents *const c =
        contents_keep(empty_list(s, attr_dims(s->node, "element_shape", 0), length), s->arena);
    give_contents(s, 0, c);
    give(s, 0, DIMS(2));
    give_contents(s, 1, c);
}

/* The gradients have the shapes of the elements, but the flow that comes here may be of either array. */
static void array_gradient(const struct step *s)
{
    const struct contents *const forward = in_fact(s, 0)->contents;
    give_contents(s, 0, forward);
    give(s, 0, DIMS(2));
    give_contents(s, 1, in_fact(s, 1)->contents);
}

/* With `number` set, input 2 has several elements. */
static void array_write(const struct step *s)
{
    give_written(s, list_at(s, 3), s->rule->number ? dims_remove(in_dims(s, 2), 0) : in_dims(s, 2));
}

static struct dims array_element(const struct step *s)
{
    return dims_both(contents_dims(in_fact(s, 0)->contents), contents_dims(in_fact(s, 2)->contents));
}

static void array_get(const struct step *s)
{
    give(s, 0, array_element(s));
}

static void array_gather(const struct step *s)
{
    const struct dims element = dims_both(array_element(s), attr_dims(s->node, "element_shape", 0));
    give(s, 0, dims_insert(element, 0, dims_size(in_dims(s, 1), 0)));
}

static void array_concat(const struct step *s)
{
    give(s, 0, dims_set(contents_dims(in_fact(s, 1)->contents), 0, SIZE_UNKNOWN));
    give(s, 1, DIMS(SIZE_UNKNOWN));
}

/* Input 1 is the tensor that was pushed. That was in another round, where its symbols meant other sizes. */
static void stack_pop(const struct step *s)
{
    const struct array *const pushed = in_fact(s, 1)->value;
    give(s, 0, dims_without_symbols(in_dims(s, 1)));
    if (!pushed || !s->node->output_count)
        return;
    struct array *const value = ARENA_NEW(s->arena, struct array, 1);
    *value = *pushed;
    value->unknown = pushed->unknown ? ARENA_NEW(s->arena, int64_t, pushed->count) : NULL;
    for (size_t i = 0; value->unknown && i < value->count; i++)
        value->unknown[i] = pushed->unknown[i] ? SIZE_UNKNOWN : 0;
    s->outputs->value = value;
}

/* `number` is the handle's rank: old ones are a pair of strings. */
static void container(const struct step *s)
{
    give_contents(s, 0, contents_declared(NO_DIMS, s->node, s->arena));
    give(s, 0, s->rule->number ? DIMS(2) : SCALAR_DIMS);
}

enum dequeued { ONE, MANY, UP_TO };

static void dequeue(const struct step *s)
{
    const struct node *const queue = list_at(s, 0).maker;
    const int64_t count = s->rule->number == MANY ? in_size(s, 1) : SIZE_UNKNOWN;
    for (size_t i = 0; queue && attr_length(queue, "shapes") == s->node->output_count && i < s->node->output_count;
         i++) {
        const struct dims element = attr_dims(queue, "shapes", i);
        give(s, i, s->rule->number == ONE ? element : dims_insert(element, 0, count));
    }
}

/* A dense table, which has inputs, may have vectors for keys. */
static void table_find(const struct step *s)
{
    const struct node *const table = list_at(s, 0).maker;
    if (table && node_def_attr(table->def, "key_dtype") && !table->input_count)
        give(s, 0,
             node_def_attr(table->def, "value_shape") ? dims_chain(in_dims(s, 1), attr_dims(table, "value_shape", 0))
                                                      : in_dims(s, 1));
}

const struct rule tf_list_rules[] = {
    {"VarHandleOp", variable_handle},
    {"Placeholder _Arg", captured_handle},
    {"ReadVariableOp", by_pattern, "@*>*"},
    {"VariableShape", variable_rank},
    {"Assign", assign},
    {"DestroyTemporaryVariable", by_pattern, "*>*"},
    {"VarIsInitializedOp IsVariableInitialized CountUpTo ResourceCountUpTo", by_pattern, ">"},

    {"EmptyTensorList", list_make},
    {"TensorListReserve", list_make, .number = true},
    {"TensorListFromTensor", list_from_tensor, .number = 1},
    {"TensorListScatter TensorListScatterV2", list_from_tensor, .number = 2},
    {"TensorListSetItem", list_set},
    {"TensorListPushBack", list_push},
    {"TensorListScatterIntoExistingList", list_push, .number = true},
    {"TensorListResize", list_resize},
    {"TensorListPopBack", list_pop},
    {"TensorListGetItem", list_get},
    {"TensorListStack", list_stack},
    {"TensorListGather", list_gather},
    {"TensorListConcat TensorListConcatV2", list_concat},
    {"TensorListElementShape", list_element_shape},
    {"TensorListLength TensorListSplit", by_pattern, ">"},

    {"TensorArrayV3", array_make},
    {"TensorArrayGradV3", array_gradient},
    {"TensorArrayWriteV3", array_write},
    {"TensorArrayScatterV3", array_write, .number = true},
    {"TensorArrayReadV3", array_get},
    {"TensorArrayGatherV3", array_gather},
    {"TensorArrayConcatV3", array_concat},
    {"TensorArraySizeV3 TensorArraySplitV3 TensorArraySize TensorArraySizeV2 TensorArrayWrite TensorArrayWriteV2 "
     "TensorArrayScatter TensorArrayScatterV2 TensorArrayUnpack",
     by_pattern, ">"},
    {"Stack StackV2", by_pattern, ">2"},
    {"StackPop StackPopV2", stack_pop},
    {"StackPush StackPushV2", by_pattern, "_,*>*"},

    {"FIFOQueue PaddingFIFOQueue RandomShuffleQueue HashTable MutableHashTable MutableHashTableOfTensors", container,
     .number = 1},
    {"FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2 HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2 "
     "MutableDenseHashTableV2 AnonymousHashTable",
     container},
    {"QueueDequeue QueueDequeueV2", dequeue, .number = ONE},
    {"QueueDequeueMany QueueDequeueManyV2", dequeue, .number = MANY},
    {"QueueDequeueUpTo QueueDequeueUpToV2", dequeue, .number = UP_TO},
    {"LookupTableFind LookupTableFindV2", table_find},
    {"QueueSize QueueSizeV2 QueueIsClosed QueueIsClosedV2 LookupTableSize LookupTableSizeV2", by_pattern, ">"},
    {0},
};
