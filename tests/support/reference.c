#include "support/reference.h"

#include "data/dtype.h"
#include "support/points.h"

static struct bytes view(ProtobufCBinaryData data)
{
    return bytes_at(data.data, data.len);
}

static const void *first_listed(const Pb__Tensor *t, uint8_t field)
{
    static const uint64_t zero;
    const struct {
        size_t count;
        const void *values;
    } lists[] = {[5] = {t->n_float_val, t->float_val},
                 [6] = {t->n_double_val, t->double_val},
                 [7] = {t->n_int_val, t->int_val},
                 [10] = {t->n_int64_val, t->int64_val},
                 [11] = {t->n_bool_val, t->bool_val},
                 [13] = {t->n_half_val, t->half_val},
                 [16] = {t->n_uint32_val, t->uint32_val},
                 [17] = {t->n_uint64_val, t->uint64_val},
                 [18] = {t->float8_val.len, t->float8_val.data}};
    return lists[field].count ? lists[field].values : &zero;
}

static bool only_number(const Pb__Tensor *t, struct number *out)
{
    const enum dtype dtype = dtype_from_number((int32_t)t->dtype);
    bool single = !t->tensor_shape || !t->tensor_shape->unknown_rank;
    for (size_t i = 0; t->tensor_shape && i < t->tensor_shape->n_dim; i++)
        single = single && t->tensor_shape->dim[i]->size == 1;
    if (!single || !dtype_is_real(dtype) || (t->tensor_content.len && t->tensor_content.len != dtype_info(dtype)->size))
        return false;
    *out =
        dtype_load(dtype, t->tensor_content.len ? t->tensor_content.data : first_listed(t, dtype_info(dtype)->field));
    return true;
}

struct summary_value reference_value(const Pb__Value *value)
{
    struct summary_value v = {.tag = view(value->tag), .form = (enum value_form)value->payload_case};
    if (value->metadata && value->metadata->plugin_data) {
        v.plugin = view(value->metadata->plugin_data->plugin_name);
        v.plugin_content = view(value->metadata->plugin_data->content);
    }
    if (v.form == FORM_SIMPLE)
        v.number = number_f32(value->simple_value);
    if (v.form == FORM_TENSOR && !v.tag.len)
        v.tag = view(value->node_name);
    v.is_number = v.form == FORM_SIMPLE || (v.form == FORM_TENSOR && only_number(value->tensor, &v.number));
    return v;
}

size_t reference_value_count(const Pb__Event *e)
{
    return (enum event_kind)e->what_case == EVENT_SUMMARY ? e->summary->n_value : 0;
}

static bool same_value(const struct summary_value *a, const struct summary_value *b)
{
    return bytes_equal(a->tag, b->tag) && bytes_equal(a->plugin, b->plugin) &&
           bytes_equal(a->plugin_content, b->plugin_content) && a->form == b->form && a->is_number == b->is_number &&
           (!a->is_number || point_equal((struct point){.value = a->number}, (struct point){.value = b->number}));
}

bool reference_agrees(struct bytes record, const Pb__Event *expected)
{
    struct event e;
    summary_values values = {0};
    bool same = event_parse(record, &e) && (e.kind != EVENT_SUMMARY || summary_parse(e.body, &values));
    same = same && expected && e.step == expected->step && load_u64(&e.wall_time) == load_u64(&expected->wall_time) &&
           e.kind == (enum event_kind)expected->what_case && values.len == reference_value_count(expected);
    for (size_t i = 0; same && i < values.len; i++) {
        const struct summary_value v = reference_value(expected->summary->value[i]);
        same = same_value(&values.at[i], &v);
    }
    VEC_FREE(&values);
    return same;
}
