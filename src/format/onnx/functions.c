/* A function of the model is copied for each way in which it is called, since its types and attributes are the
 * caller's. */
#include "base/limits.h"
#include "format/onnx/scope.h"

/* Calls with the same hash can share a copy of the function. */
static uint64_t hash_call(const struct joint *j, struct attrs attrs)
{
    struct buffer key = {0};
    buffer_printf(&key, "%p %u %zu", (const void *)j->node->op, j->node->output_count, j->inputs.len);
    VEC_EACH (i, &j->inputs)
        buffer_printf(&key, " %d %d %d", !j->inputs.at[i].written.len, j->types.at[i].dtype, j->types.at[i].element);
    for (const struct attr *a = attrs.at; a < attrs.at + attrs.len; a++) {
        buffer_printf(&key, " %p %d %d %u:", (const void *)a->key, a->kind, a->is_list, a->count);
        for (size_t i = 0; i < a->count; i++) {
            const uint64_t text = a->kind == ATTR_STRING ? name_hash(a->items[i].text) : 0;
            buffer_add(&key, bytes_at(a->kind == ATTR_STRING ? (const void *)&text : &a->items[i], sizeof text));
            j->scope->im->copied_bytes += j->scope->im->call_depth && a->kind == ATTR_STRING ? a->items[i].text.len : 0;
        }
    }
    const uint64_t hash = name_hash(buffer_bytes(&key));
    j->scope->im->copied_bytes += j->scope->im->call_depth ? key.len : 0;
    buffer_free(&key);
    return hash;
}

static struct attrs defaults_of(struct importer *im, const Pb__OnnxFunction *f)
{
    struct attr *const attrs = ARENA_NEW(&im->scratch, struct attr, f->n_defaults);
    size_t count = 0;
    for (size_t i = 0; i < f->n_defaults; i++) {
        union attr_item *items;
        attrs[count] = onnx_attr(im, f->defaults[i], &items);
        count += attrs[count].kind != ATTR_FUNCTION;
    }
    return attrs_sort(attrs, count);
}

static struct made_body copy_function(struct joint *j, const Pb__OnnxFunction *f, struct attrs passed)
{
    struct importer *const im = j->scope->im;
    struct onnx_scope s = {im, .passed = passed, .defaults = defaults_of(im, f),
                           .version = onnx_version_of(f->op_sets, f->n_op_sets, j->scope->version)};
    im->call_depth++;
    im->copied_bytes += protobuf_c_message_get_packed_size(&f->base) * sizeof(union attr_item);
    for (size_t i = 0; i < f->n_nodes; i++)
        scope_declare_node(&s, f->nodes[i], i);
    for (size_t i = 0; i < f->n_inputs; i++) {
        const struct name *const name = onnx_name(im, f->inputs[i]);
        if (i < j->inputs.len)
            scope_declare_argument(&s, (struct output_def){name, .dtype = j->types.at[i].dtype}, j->types.at[i],
                                   !j->inputs.at[i].written.len);
        else
            scope_define(&s, name, (struct onnx_value){LEFT_OUT});
    }
    scope_connect(&s, f->nodes, f->n_nodes);
    const struct made_body made = scope_start_body(&s, onnx_body_name(im, j->node->op, NULL), f->outputs,
                                                   MIN(f->n_outputs, j->node->output_count));
    scope_finish_body(&s, made.def, &(struct captures){0});
    im->call_depth--;
    scope_free(&s);
    return made;
}

const struct made_body *joint_callee(struct joint *j, struct attrs passed)
{
    struct importer *const im = j->scope->im;
    const Pb__OnnxFunction *const f = map_get(&im->functions, map_key(j->node->op));
    if (!f)
        return NULL;
    if (im->call_depth >= LIMIT_ONNX_CALL_DEPTH || im->copied_bytes > LIMIT_ONNX_COPIED_BYTES) {
        error_set(&im->graph->warning,
                  "its functions are past the limits of %d calls deep or 256 MiB; some are left out",
                  LIMIT_ONNX_CALL_DEPTH);
        return NULL;
    }
    const uint64_t hash = hash_call(j, passed);
    struct made_body *copy = map_get(&im->copies, hash);
    if (!copy) {
        copy = ARENA_NEW(&im->scratch, struct made_body, 1);
        *copy = copy_function(j, f, passed);
        map_put(&im->copies, hash, copy);
    }
    return copy;
}
