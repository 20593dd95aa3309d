/* Identifies a serialized message of unknown type, among the types that users handle as bytes. */
#pragma once

#include "format/example/example.h"
#include "format/tfevents/event.h"

enum serialized_kind { SERIALIZED_UNKNOWN, SERIALIZED_EXAMPLE, SERIALIZED_SUMMARY, SERIALIZED_EVENT };

/* Borrows the bytes. A zeroed one is ready for use, and may be used again and again. */
struct serialized {
    feature_set features;  /* of an Example or a SequenceExample */
    struct event event;    /* a bare Summary is the body of an event without a step or a time */
    summary_values values; /* if the event holds a summary */
};

/* Almost any bytes parse as some message, so this asks for what real writers put in each. No bytes at all are an
 * Example without features. */
enum serialized_kind serialized_parse(struct serialized *s, struct bytes bytes);
void serialized_free(struct serialized *s);
