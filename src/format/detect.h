/* What a format uses to recognise a file's content. */
#pragma once

#include "io/source.h"

enum match {
    MATCH_NONE,
    MATCH_BINARY,
    MATCH_TEXT,
    MATCH_TOO_SHORT, /* it may be this format, but ends before that can be told */
};

/* A file being recognised. It keeps the answers that several formats ask for. */
struct file_head {
    struct source *source;
    bool has_records; /* it is framed as a TFRecord file */

    bool has_read_text, is_text;
    char first_word[48];
};

bool file_head_is_text(struct file_head *head);
/* Whether the first word, after any # comments, is in the list, which ends with NULL. */
bool file_head_opens_with(struct file_head *head, const char *const *words);

/* If the file is a known stand-in for the real one, a description that says what to do; else NULL. */
const char *detect_placeholder(struct source *source);
/* The same for a kind of file that is not read, which is worth saying only of a PATH. */
const char *detect_unread_kind(struct source *source);
