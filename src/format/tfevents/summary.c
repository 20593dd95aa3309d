#include "format/tfevents/summary.h"

#include "event.pb-c.h"
#include "format/proto/tensor_proto.h"

static struct logged_value convert(const Pb__Value *m, struct arena *arena)
{
    struct logged_value v = {.tag = message_bytes(m->tag), .form = (enum value_form)m->payload_case};
    if (m->metadata && m->metadata->plugin_data) {
        v.plugin = message_bytes(m->metadata->plugin_data->plugin_name);
        v.plugin_content = message_bytes(m->metadata->plugin_data->content);
    }
    if (v.form == FORM_SIMPLE) {
        v.simple = m->simple_value;
    } else if (v.form == FORM_TENSOR) {
        v.tag = v.tag.len ? v.tag : message_bytes(m->node_name);
        v.tensor = tensor_from_message(m->tensor, arena);
    } else if (v.form == FORM_HISTOGRAM) {
        const Pb__Histogram *const h = m->histo;
        v.histogram = (struct stored_histogram){
            h->min, h->max, h->num, h->sum, h->bucket_limit, h->bucket, MIN(h->n_bucket_limit, h->n_bucket)};
    } else if (v.form == FORM_IMAGE) {
        v.encoded = message_bytes(m->image->encoded_image_string);
        v.width = m->image->width;
        v.height = m->image->height;
    } else if (v.form == FORM_AUDIO) {
        v.encoded = message_bytes(m->audio->encoded_audio_string);
    }
    return v;
}

bool summary_decode(struct bytes summary, struct arena *arena, struct logged_values *out, struct error *err)
{
    const Pb__Summary *const message = message_unpack(&pb__summary__descriptor, summary, arena, err);
    if (!message)
        return false;
    struct logged_value *const values = ARENA_NEW(arena, struct logged_value, message->n_value);
    for (size_t i = 0; i < message->n_value; i++)
        values[i] = convert(message->value[i], arena);
    *out = (struct logged_values){values, message->n_value};
    return true;
}

struct bytes summary_pick(struct bytes summary, size_t position)
{
    enum { VALUE_FIELD = 1 };
    struct wire_field f;
    for (struct bytes from = summary; wire_next(&summary, &f); from = summary)
        if (f.number == VALUE_FIELD && position-- == 0)
            return bytes_at(from.data, from.len - summary.len);
    return bytes_of("");
}
