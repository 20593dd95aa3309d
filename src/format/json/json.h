/* Untrusted JSON, through json-c. A NULL value is JSON's null, or something absent. The accessors take a value of any
 * type, where json-c's own would abort. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <json-c/json.h>

/* Takes the bare NaN and Infinity that Python writes. An error gives the line and column. Free *out with
 * json_object_put. */
bool json_read(struct bytes text, json_object **out, struct error *err);
/* Sets the error, with the line and column of that offset, and returns false. */
bool json_fail_at(struct bytes text, size_t offset, const char *cause, struct error *err);
/* An estimate, made without parsing, in which an object counts as the several values that it costs json-c. */
size_t json_count_values(struct bytes text);
/* On one line, with reals to 9 digits. */
void json_describe(struct buffer *out, json_object *value);

json_object *json_member(const json_object *object, const char *key);
/* The first of an object's members, or NULL. Go on with lh_entry_next, and read with json_key and lh_entry_v. */
const struct lh_entry *json_members(const json_object *object);
const char *json_key(const struct lh_entry *member);
/* 0 for anything but an array. */
size_t json_length(const json_object *array);
json_object *json_item(const json_object *array, size_t index);
bool json_is_number(const json_object *value);
/* Empty for anything but a string. */
const char *json_text(json_object *value);
