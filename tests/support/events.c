#include "support/events.h"

#include "format/tfrecord/record.h"
#include "support/random.h"

static double delay;

void delay_steps(double seconds)
{
    delay = seconds;
}

double time_of_step(int64_t step)
{
    return delay + 1.7e9 + (double)step * 0.25;
}

static void log_event_at(struct buffer *log, double wall_time, int64_t step, enum event_kind kind, struct bytes body)
{
    struct buffer event = {0};
    wire_put_key(&event, 1, WIRE_FIXED64);
    buffer_add(&event, bytes_at(&wall_time, sizeof wall_time));
    if (step)
        wire_put_number(&event, 2, (uint64_t)step);
    wire_put_bytes(&event, kind, body);
    record_write(log, buffer_bytes(&event));
    buffer_free(&event);
}

void log_start(struct buffer *log, double wall_time)
{
    log_event_at(log, wall_time, 0, EVENT_FILE_VERSION, bytes_of("brain.Event:2"));
}

void log_event(struct buffer *log, int64_t step, enum event_kind kind, struct bytes body)
{
    log_event_at(log, time_of_step(step), step, kind, body);
}

void log_value(struct buffer *log, const char *tag, int64_t step, const char *plugin, enum value_form form,
               struct bytes payload)
{
    struct buffer summary = {0};
    const size_t value = wire_begin(&summary, 1);
    wire_put_bytes(&summary, 1, bytes_of(tag));
    if (form == FORM_SIMPLE) {
        wire_put_key(&summary, form, WIRE_FIXED32);
        buffer_add(&summary, payload);
    } else if (form != FORM_NONE) {
        wire_put_bytes(&summary, form, payload);
    }
    if (plugin) {
        const size_t metadata = wire_begin(&summary, 9);
        const size_t plugin_data = wire_begin(&summary, 1);
        wire_put_bytes(&summary, 1, bytes_of(plugin));
        wire_end(&summary, plugin_data);
        wire_end(&summary, metadata);
    }
    wire_end(&summary, value);
    log_event(log, step, EVENT_SUMMARY, buffer_bytes(&summary));
    buffer_free(&summary);
}

void tensor_append(struct buffer *out, enum dtype dtype, uint32_t field, struct bytes data)
{
    wire_put_number(out, 1, dtype);
    wire_put_bytes(out, 2, bytes_of(""));
    wire_put_bytes(out, field, data);
}

static void log_tensor(struct buffer *log, const char *tag, int64_t step, const char *plugin, enum dtype dtype,
                       bool listed, struct bytes data)
{
    struct buffer tensor = {0};
    tensor_append(&tensor, dtype, listed ? dtype_info(dtype)->field : TENSOR_CONTENT_FIELD, data);
    log_value(log, tag, step, plugin, FORM_TENSOR, buffer_bytes(&tensor));
    buffer_free(&tensor);
}

void log_scalar(struct buffer *log, enum encoding encoding, const char *tag, int64_t step, double value)
{
    const float single = (float)value;
    if (encoding == ENCODING_SIMPLE)
        log_value(log, tag, step, NULL, FORM_SIMPLE, bytes_at(&single, sizeof single));
    else if (encoding == ENCODING_DOUBLE)
        log_tensor(log, tag, step, "scalars", DTYPE_FLOAT64, true, bytes_at(&value, sizeof value));
    else
        log_tensor(log, tag, step, encoding == ENCODING_UNNAMED ? NULL : "scalars", DTYPE_FLOAT32,
                   encoding == ENCODING_LISTED, bytes_at(&single, sizeof single));
}

void log_text(struct buffer *log, const char *tag, int64_t step, const char *text)
{
    log_tensor(log, tag, step, "text", DTYPE_STRING, true, bytes_of(text));
}

void log_image(struct buffer *log, const char *tag, int64_t step, struct bytes encoded)
{
    struct buffer image = {0};
    wire_put_bytes(&image, 4, encoded);
    log_value(log, tag, step, NULL, FORM_IMAGE, buffer_bytes(&image));
    buffer_free(&image);
}

void log_training(struct buffer *log, int64_t from, int64_t to, uint64_t seed)
{
    for (int64_t step = from; step < to; step++) {
        struct random random = {seed << 32 ^ (uint64_t)step};
        log_scalar(log, ENCODING_SIMPLE, "loss", step, random_real(&random));
        log_scalar(log, ENCODING_CONTENT, "val/accuracy", step, random_real(&random));
    }
}
