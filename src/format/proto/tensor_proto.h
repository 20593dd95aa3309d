/* Tensor and shape messages as plain values. */
#pragma once

#include "data/tensor.h"
#include "format/proto/message.h"
#include "io/source.h"
#include "tensor.pb-c.h"

/* The results live in the arena, and borrow nothing from the message. */
struct shape shape_from_message(const Pb__Shape *message, struct arena *arena);
/* Always gives the type and shape; sets `fault` if the elements do not fit them. */
struct tensor tensor_from_message(const Pb__Tensor *message, struct arena *arena);
/* Where the elements of a tensor that was left in its file start, if they lie there raw. */
bool tensor_find_content(const struct tensor *t, struct source *source, uint64_t *offset);
/* Reads the elements of a tensor that was left in its file. */
bool tensor_complete(struct tensor *t, struct source *source, struct arena *arena, struct error *err);
/* Splits bytes that hold `count` lengths as varints, then `gap` other bytes, then the strings. NULL if they do not. */
const struct bytes *strings_from_content(struct bytes content, uint64_t count, size_t gap, struct arena *arena);
