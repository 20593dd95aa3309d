/* Telling files apart by their content. */
#pragma once

#include "io/source.h"

enum content {
    CONTENT_UNKNOWN,
    CONTENT_EMPTY,
    CONTENT_EVENTS,
    CONTENT_RECORDS, /* any other TFRecord file */
    CONTENT_GRAPH,
    CONTENT_META_GRAPH,
    CONTENT_SAVED_MODEL,
    CONTENT_CHECKPOINT,       /* a bundle's index, or the single file that came before bundles */
    CONTENT_CHECKPOINT_STATE, /* the text file that names the latest checkpoint */
};

struct sniffed {
    enum content content;
    bool is_text;
};

/* Reads a few KiB. The source is left inflating if that is how its records are found. */
struct sniffed sniff(struct source *source);
/* If the file is a known stand-in for the real one, a description that says what to do; else NULL. */
const char *sniff_placeholder(struct source *source);
