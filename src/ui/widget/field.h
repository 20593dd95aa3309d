/* A line of text that the user types, on the bottom line, and that takes effect with every key. */
#pragma once

#include "base/error.h"
#include "ui/pane.h"

struct field {
    const char *label;
    const char *example;  /* shown while the field is empty */
    const char *recalled; /* what Up puts in it; may be NULL */
    bool is_number;       /* rather than a search */
    struct buffer text;
    size_t caret;
    /* Acts on the text. If it fails, the last text that worked stays in force. May be NULL. */
    bool (*apply)(struct field *f, struct error *err);
    /* For text that takes effect only with Enter. May be NULL. */
    void (*enter)(struct field *f);
    void *owner;
    struct error error;
    uint64_t version; /* changes each time the text takes effect */
};

void field_set(struct field *f, const char *text);
/* False if there was nothing to clear. */
bool field_clear(struct field *f);
/* False if the key is not one for editing. */
bool field_edit(struct field *f, const struct input *key);
/* Returns the rest of the row, for its error. */
struct area field_draw(const struct field *f, struct area row);
/* Adds the text, if there is any, to a pane's title. */
void field_draw_in_title(const struct field *f, struct area *title);

/* A field that holds one regular expression. */
struct regex_field {
    struct field field;
    struct regex *regex; /* NULL while empty */
};

void regex_field_init(struct regex_field *f, const char *label);
/* To be called after matching, so that a pattern that proved too slow says so. */
void regex_field_check(struct regex_field *f);
