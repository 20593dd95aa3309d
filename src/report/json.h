/* JSON text for our values. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "data/dtype.h"

/* A name: bytes that are not UTF-8 become U+FFFD. No control character is left unescaped. */
void json_quote(struct buffer *out, struct bytes text);
/* A value: a string if it is UTF-8, and {"base64": "..."} if not. */
void json_bytes(struct buffer *out, struct bytes bytes);
/* What is not finite becomes the string "NaN", "Infinity" or "-Infinity". */
void json_number(struct buffer *out, struct number n);

/* An element of a tensor of any type but strings. A complex number is a pair. */
void json_element(struct buffer *out, enum dtype type, const uint8_t *element);
