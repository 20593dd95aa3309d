/* The values that are fed to a graph, from what the user writes. */
#pragma once

#include "graph/evaluate/evaluate.h"

#include <stdio.h>

/* INPUT=VALUE. An op's name has no `=`, and a file's may. */
static inline struct bytes feed_input(const char *feed)
{
    return bytes_at(feed, strcspn(feed, "="));
}

static inline const char *feed_value(const char *feed)
{
    return feed + feed_input(feed).len + (feed[feed_input(feed).len] == '=');
}

struct json_object;

/* Whether the VALUE is zeros, ones or random. */
bool feed_is_filler(const char *value);
/* As json_read. */
bool feed_read_json(const char *text, struct json_object **out, struct error *err);
/* Reads the VALUE, as the wanted type. Blocks if it names a file. NULL if it is bad or does not fit. */
const struct array *feed_read(const char *feed, struct handle wanted, struct arena *arena, struct error *err);
/* Writes a file that feed_read takes: a .npy array. The caller checks the stream for errors. */
bool feed_write(FILE *file, const struct tensor *t, struct error *err);
/* Appends a VALUE for the type, with `size` for each unknown size after the first. */
void feed_propose(struct buffer *out, struct handle wanted, int64_t size);
