#include "graph/compute/kernel.h"

#include "data/op_index.h"
#include "graph/compute/elementwise.h"

#include <pthread.h>

static struct map folding_kernels, all_kernels;

static void index_table(struct map *index, const struct kernel *table)
{
    for (const struct kernel *row = table; row->ops; row++)
        op_index_add(index, row->ops, row);
}

static void index_kernels(void)
{
    static const struct kernel *const folding[] = {FOLDING_TABLES};
    static const struct kernel *const all[] = {KERNEL_TABLES};
    for (size_t i = 0; i < COUNT_OF(folding); i++)
        index_table(&folding_kernels, folding[i]);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        index_table(&all_kernels, all[i]);
}

static const struct kernel *find(const struct map *index, const struct name *op)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_kernels);
    return map_get(index, map_key(op));
}

const struct kernel *kernel_for(const struct node *n)
{
    return find(&all_kernels, n->op);
}

const struct kernel *kernel_for_folding(const struct name *op)
{
    return find(&folding_kernels, op);
}

const struct kernel *kernel_named(const char *op)
{
    return find(&all_kernels, name_of(op));
}

bool run_folding_kernel(const struct kernel_call *call)
{
    struct kernel_call exact = *call;
    exact.kernel = kernel_for_folding(call->step->node->op);
    return exact.kernel && exact.kernel->run(&exact);
}

bool kernel_is_elementwise(const struct kernel *k)
{
    return k->run == by_elements || k->floats;
}

double least_count(struct shape shape)
{
    double count = 1;
    for (uint32_t i = 0; i < shape.rank; i++)
        count *= shape.sizes[i] < 0 ? 1 : (double)shape.sizes[i];
    return count;
}

uint64_t kernel_work(const struct kernel *k, const struct step *s)
{
    if (!k || !s->node->output_count)
        return 0;
    double elements = 1;
    for (size_t i = 0; k->operands != OPERANDS_NONE && i < s->input_count; i++)
        elements += least_count(s->inputs[i].shape);
    for (size_t i = 0; i < s->node->output_count; i++)
        elements += least_count(s->outputs[i].shape);
    const double work = elements * WORK_PER_ELEMENT + (k->work ? k->work(s) : 0);
    return work < 0x1p62 ? (uint64_t)work : UINT64_C(1) << 62;
}

static void operand_slots(enum operands operands, size_t inputs, size_t *first, size_t *end)
{
    *first = operands == OPERANDS_BUT_FIRST ? 1 : operands == OPERANDS_SECOND_HALF ? inputs / 2 : 0;
    *end = operands == OPERANDS_NONE ? 0 : operands == OPERANDS_FIRST ? 1 : inputs - (operands == OPERANDS_BUT_LAST);
}

/* A placeholder for a small operand of which only the shape is known. */
static const struct array *unknown_array(const struct step *s, size_t slot, enum dtype dtype)
{
    uint64_t count;
    if (!shape_count(s->inputs[slot].shape, &count) || count > LIMIT_FOLDED_ELEMENTS)
        return NULL;
    struct array *const a = array_new(dtype, s->inputs[slot].shape, s->arena);
    a->unknown = ARENA_NEW(s->arena, int64_t, a->count);
    for (size_t i = 0; i < a->count; i++)
        a->unknown[i] = SIZE_UNKNOWN;
    return a;
}

static bool gather_operands(struct kernel_call *call)
{
    const struct step *const s = call->step;
    size_t first;
    size_t end;
    operand_slots(call->kernel->operands, s->input_count, &first, &end);
    const struct array *any = NULL;
    for (size_t slot = first; slot < MIN(end, s->input_count) && !any; slot++)
        any = s->inputs[slot].value;
    if (!any)
        return call->kernel->operands == OPERANDS_NONE;
    const struct array **const operands = ARENA_NEW(s->arena, const struct array *, end - first);
    call->operands = operands;
    for (size_t slot = first; slot < end; slot++) {
        const struct array *const a =
            s->inputs[slot].value ? s->inputs[slot].value : unknown_array(s, slot, any->dtype);
        if (!a || a->dtype != any->dtype)
            return false;
        operands[call->operand_count++] = a;
    }
    return true;
}

static bool either_unknown(int64_t a, int64_t b, int64_t *out)
{
    *out = a || b ? SIZE_UNKNOWN : 0;
    return true;
}

/* Finds which output elements are unknown, by running the kernel on the operands' `unknown` marks. */
static bool carry_unknowns(struct kernel_call call)
{
    struct arena *const arena = call.step->arena;
    struct array *const out = call.out;
    struct kernel kernel = *call.kernel;
    const struct array **const marks = ARENA_NEW(arena, const struct array *, call.operand_count);
    for (size_t i = 0; i < call.operand_count; i++) {
        struct array *const mark = array_new(DTYPE_INT64, call.operands[i]->shape, arena);
        if (call.operands[i]->unknown)
            mark->data = (uint8_t *)call.operands[i]->unknown;
        marks[i] = mark;
    }
    kernel.integer = either_unknown;
    kernel.start = 0;
    call.kernel = &kernel;
    call.operands = marks;
    call.out = array_new(DTYPE_INT64, out->shape, arena);
    if (kernel.unknowns == UNKNOWNS_REFUSED || !kernel.run(&call))
        return false;
    out->unknown = (int64_t *)(void *)call.out->data;
    /* Only int32 and int64 keep symbols, since another type may be too narrow for the size. */
    for (size_t i = 0; out->dtype != DTYPE_INT32 && out->dtype != DTYPE_INT64 && i < out->count; i++)
        either_unknown(out->unknown[i], 0, &out->unknown[i]);
    return true;
}

static bool run_widened(struct kernel_call call)
{
    struct array *const out = call.out;
    if (!call.kernel->widens || (out->dtype != DTYPE_FLOAT16 && out->dtype != DTYPE_BFLOAT16))
        return call.kernel->run(&call);
    const struct array **const operands = ARENA_NEW(call.scratch, const struct array *, call.operand_count);
    for (size_t i = 0; i < call.operand_count; i++) {
        struct array *const wide = array_new(DTYPE_FLOAT32, call.operands[i]->shape, call.scratch);
        if (!convert_elements(wide, call.operands[i]))
            return false;
        operands[i] = wide;
    }
    call.operands = operands;
    call.out = array_new(DTYPE_FLOAT32, out->shape, call.scratch);
    return call.kernel->run(&call) && convert_elements(out, call.out);
}

const struct array *kernel_run(const struct kernel *k, const struct step *s, size_t index)
{
    struct arena scratch = {0};
    struct kernel_call call = {.step = s, .kernel = k, .index = index, .scratch = &scratch};
    const enum dtype dtype = s->node->outputs[index].dtype;
    if (!array_element_size(dtype) || !gather_operands(&call))
        return NULL;
    struct array *const out = call.out = array_new(dtype, s->outputs[index].shape, s->arena);
    bool has_unknowns = false;
    for (size_t i = 0; i < call.operand_count; i++)
        has_unknowns = has_unknowns || call.operands[i]->unknown;
    /* An empty tensor may have other sizes of any magnitude, which no kernel should loop over. */
    const bool ok = !out->count || ((!has_unknowns || carry_unknowns(call)) && run_widened(call));
    arena_free(&scratch);
    if (!ok)
        return NULL;
    size_t known = 0;
    for (size_t i = 0; out->unknown && i < out->count; i++)
        known += !out->unknown[i];
    if (known == out->count)
        out->unknown = NULL;
    return out;
}
