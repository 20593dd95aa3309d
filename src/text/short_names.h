/* Shortens a set of long names to the words in which they differ: from llama_sft_lr3e-4_rank64_bf16 and its like to
 * "lr3e-4 rank64". Different names always get different labels. */
#pragma once

#include "base/buffer.h"
#include "base/name.h"
#include "base/vec.h"

enum label_form {
    LABEL_FULL,
    LABEL_BRIEF, /* for a narrow place: a key that every name has is cut short, as in "lr3e-4 ra64" */
    LABEL_FORMS,
};

struct short_name {
    const struct name *text;
    const struct name *labels[LABEL_FORMS];
    size_t host_len;
    size_t first_word, word_count; /* no words if the text stays as it is */
};

/* A zeroed one is empty. */
struct short_names {
    VEC(struct short_name) names;
    const struct name *shared; /* one of the names, with * where they differ; NULL if nothing is left out of them all */
    int widest[LABEL_FORMS];
    VEC(struct name_word) words;
};

/* Replaces the set. `names` follows the order of `texts`. `host_lens` may be NULL, or says how much of each text is a
 * HOST:, which is one word and is shown without its user and domain. */
void short_names_build(struct short_names *s, const struct name *const *texts, const size_t *host_lens, size_t count);
void short_names_free(struct short_names *s);

/* Appends what the label has of the text's bytes from `from` up to `to`, which may be nothing. */
void short_names_part(const struct short_names *s, const struct short_name *name, size_t from, size_t to,
                      enum label_form form, struct buffer *out);
