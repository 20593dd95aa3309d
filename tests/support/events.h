/* Builds event files in memory. Each log_ function appends whole records to `log`. */
#pragma once

#include "base/buffer.h"
#include "data/dtype.h"
#include "format/tfevents/event.h"

enum encoding {
    ENCODING_SIMPLE,  /* simple_value: TF1, PyTorch and tensorboardX */
    ENCODING_CONTENT, /* a float32 tensor's raw bytes: TF2 and Keras */
    ENCODING_LISTED,  /* float_val: PyTorch's new style */
    ENCODING_DOUBLE,  /* double_val: the same with double precision */
    ENCODING_UNNAMED, /* a float32 tensor that names no plugin, as after a tag's first value in TF1 */
    ENCODING_COUNT,
};

/* The wall time that is logged with a step. */
double time_of_step(int64_t step);
/* Puts the times of all steps this much later, as for a job that is resumed. */
void delay_steps(double seconds);

/* The file_version record with which a writer starts. */
void log_start(struct buffer *log, double wall_time);
/* An event whose field `kind` holds `body`. */
void log_event(struct buffer *log, int64_t step, enum event_kind kind, struct bytes body);
/* A summary of one value. `plugin` may be NULL. */
void log_value(struct buffer *log, const char *tag, int64_t step, const char *plugin, enum value_form form,
               struct bytes payload);
void log_scalar(struct buffer *log, enum encoding encoding, const char *tag, int64_t step, double value);
void log_text(struct buffer *log, const char *tag, int64_t step, const char *text);
void log_image(struct buffer *log, const char *tag, int64_t step, struct bytes encoded);
/* Steps from `from` up to but not including `to`, each with a "loss" and a "val/accuracy" that depend on `seed`. */
void log_training(struct buffer *log, int64_t from, int64_t to, uint64_t seed);

enum { TENSOR_CONTENT_FIELD = 4 };

/* Appends a Tensor of rank 0 whose field `field` holds `data`. */
void tensor_append(struct buffer *out, enum dtype dtype, uint32_t field, struct bytes data);
