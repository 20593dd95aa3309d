/* What a format uses to recognise a file's content. */
#pragma once

#include "io/source.h"

enum match {
    MATCH_NONE,
    MATCH_BINARY,
    MATCH_TEXT,
    MATCH_TOO_SHORT, /* it may be this format, but is too short to be sure */
};

enum hdf5_content { HDF5_UNKNOWN, HDF5_MODEL, HDF5_WEIGHTS, HDF5_OTHER };

/* A file being recognised. It caches the results that several formats need. */
struct file_head {
    struct source *source;
    bool has_records; /* it is framed as a TFRecord file */
    bool is_given;    /* as a PATH */

    bool has_read_text, is_text;
    char first_word[48];
    enum hdf5_content hdf5_content;
};

bool file_head_is_text(struct file_head *head);
/* Whether the first word, after any # comments, is in the list, which ends with NULL. */
bool file_head_opens_with(struct file_head *head, const char *const *words);

/* If the file is a known placeholder, such as a Git LFS pointer, a message that says what to do; else NULL. */
const char *detect_placeholder(struct source *source);
