/* Kernels for Einsum, and for the matrix products, which are cases of it. */
#include "graph/compute/elements.h"
#include "graph/compute/product.h"

enum term { TERM_A, TERM_B, TERM_OUT, TERM_COUNT };
/* What a label becomes in the matrix products. There is one product for each value of the outer labels. */
enum role { ROLE_OUTER, ROLE_ROW, ROLE_DEPTH, ROLE_COLUMN, ROLE_COUNT };
/* The axes under an ellipsis get labels after those that a byte can spell, counting from the last axis. */
enum { FIRST_UNNAMED = UINT8_MAX + 1 };

struct label {
    int name;
    int64_t size;
    size_t stride[TERM_COUNT];
    bool is_in[TERM_COUNT]; /* and not broadcast */
};

struct labels {
    struct label at[TERM_COUNT * LIMIT_INFERRED_RANK];
    size_t count;
};

static bool add_axis(struct labels *labels, enum term term, int name, int64_t size, size_t stride)
{
    if (size == 1 || size < 0)
        return true;
    struct label *l = labels->at;
    while (l < labels->at + labels->count && l->name != name)
        l++;
    if (l == labels->at + labels->count)
        labels->at[labels->count++] = (struct label){.name = name, .size = size};
    /* A label that repeats runs along a diagonal. */
    l->stride[term] += stride;
    l->is_in[term] = true;
    return l->size == size;
}

static bool add_term(struct labels *labels, enum term term, struct bytes text, struct shape shape)
{
    const struct walk w = walk_over(shape);
    int axis = w.dims.rank;
    bool ok = w.dims.has_rank && text.len <= LIMIT_INFERRED_RANK + strlen("...");
    while (ok && text.len) {
        const bool is_ellipsis = bytes_ends(text, "...");
        text.len -= is_ellipsis ? strlen("...") : 1;
        const int count = is_ellipsis ? axis - (int)text.len : 1;
        ok = count >= 0 && count <= axis;
        for (int i = 0; ok && i < count; i++) {
            axis--;
            ok = add_axis(labels, term, is_ellipsis ? FIRST_UNNAMED + i : text.data[text.len], w.dims.at[axis],
                          w.stride[axis]);
        }
    }
    return ok && !axis;
}

static struct bytes equation_of(const struct node *n)
{
    static const char *const products[2][2] = {{"...ij,...jk->...ik", "...ij,...kj->...ik"},
                                               {"...ji,...jk->...ik", "...ji,...kj->...ik"}};
    const struct bytes equation = attr_string(n, "equation");
    return equation.len ? equation
                        : bytes_of(products[attr_integer(n, "transpose_a", 0) || attr_integer(n, "adj_x", 0)]
                                           [attr_integer(n, "transpose_b", 0) || attr_integer(n, "adj_y", 0)]);
}

static bool find_labels(const struct node *n, const struct shape shapes[TERM_COUNT], struct labels *labels)
{
    struct bytes result = equation_of(n);
    struct bytes operands = bytes_cut(&result, '-');
    labels->count = 0;
    return bytes_starts(result, ">") && add_term(labels, TERM_A, bytes_cut(&operands, ','), shapes[TERM_A]) &&
           add_term(labels, TERM_B, operands, shapes[TERM_B]) &&
           add_term(labels, TERM_OUT, bytes_from(result, 1), shapes[TERM_OUT]);
}

static enum role role_of(const struct label *l)
{
    if (l->is_in[TERM_A] + l->is_in[TERM_B] + l->is_in[TERM_OUT] != 2)
        return ROLE_OUTER;
    return !l->is_in[TERM_B] ? ROLE_ROW : !l->is_in[TERM_A] ? ROLE_COLUMN : ROLE_DEPTH;
}

static void count_roles(const struct labels *labels, double counts[ROLE_COUNT])
{
    for (size_t role = 0; role < ROLE_COUNT; role++)
        counts[role] = 1;
    for (size_t i = 0; i < labels->count; i++)
        counts[role_of(&labels->at[i])] *= (double)labels->at[i].size;
}

/* The offset in a term for the `index`th combination of values of the labels that have this role. */
static size_t offset_of(const struct labels *labels, enum role role, enum term term, size_t index)
{
    size_t offset = 0;
    for (const struct label *l = labels->at; index && l < labels->at + labels->count; l++) {
        if (role_of(l) == role) {
            offset += index % (size_t)l->size * l->stride[term];
            index /= (size_t)l->size;
        }
    }
    return offset;
}

static const size_t *offsets_of(const struct kernel_call *call, const struct labels *labels, enum role role,
                                enum term term, size_t count)
{
    size_t *const offsets = ARENA_NEW(call->scratch, size_t, count);
    for (size_t i = 0; i < count; i++)
        offsets[i] = offset_of(labels, role, term, i);
    return offsets;
}

static bool contract(const struct kernel_call *call)
{
    struct array *const one = array_new(call->operands[0]->dtype, SCALAR_SHAPE, call->scratch);
    const struct array *const a = call->operands[0];
    const struct array *const b = call->operand_count > 1 ? call->operands[1] : one;
    struct labels l;
    if (call->operand_count > 2 || !array_can_store(a->dtype) || !array_can_store(call->out->dtype) ||
        !find_labels(call->step->node, (struct shape[]){a->shape, b->shape, call->out->shape}, &l))
        return false;
    if (!a->count || !b->count)
        return true;
    put_real(one, 0, 1);
    double counts[ROLE_COUNT];
    count_roles(&l, counts);
    if (counts[ROLE_OUTER] > 0x1p62)
        return false;
    struct product p = {
        .rows = (size_t)counts[ROLE_ROW], .depth = (size_t)counts[ROLE_DEPTH], .columns = (size_t)counts[ROLE_COLUMN]};
    p.a = (struct matrix){a, 0, offsets_of(call, &l, ROLE_ROW, TERM_A, p.rows),
                          offsets_of(call, &l, ROLE_DEPTH, TERM_A, p.depth)};
    p.b = (struct matrix){b, 0, offsets_of(call, &l, ROLE_DEPTH, TERM_B, p.depth),
                          offsets_of(call, &l, ROLE_COLUMN, TERM_B, p.columns)};
    p.out = (struct matrix){call->out, 0, offsets_of(call, &l, ROLE_ROW, TERM_OUT, p.rows),
                            offsets_of(call, &l, ROLE_COLUMN, TERM_OUT, p.columns)};
    for (size_t i = 0; i < (size_t)counts[ROLE_OUTER]; i++) {
        p.a.start = offset_of(&l, ROLE_OUTER, TERM_A, i);
        p.b.start = offset_of(&l, ROLE_OUTER, TERM_B, i);
        p.out.start = offset_of(&l, ROLE_OUTER, TERM_OUT, i);
        product_add(&p, call->scratch);
    }
    return true;
}

static double contraction_work(const struct step *s)
{
    const struct shape b = s->input_count > 1 ? s->inputs[1].shape : SCALAR_SHAPE;
    struct labels labels;
    double counts[ROLE_COUNT];
    if (!find_labels(s->node, (struct shape[]){in_fact(s, 0)->shape, b, s->outputs->shape}, &labels))
        return 0;
    count_roles(&labels, counts);
    return counts[ROLE_OUTER] *
           product_work(counts[ROLE_ROW], counts[ROLE_DEPTH], counts[ROLE_COLUMN], s->node->outputs->dtype);
}

const struct kernel einsum_kernels[] = {
    {"MatMul SparseMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum XlaEinsum", contract, OPERANDS_ALL,
     .work = contraction_work, .widens = true},
    {0},
};
