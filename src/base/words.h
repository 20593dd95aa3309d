/* The words in names such as val_loss, Loss/train and attempt-3. */
#pragma once

#include "base/bytes.h"

/* Takes the next run of letters and digits off the text. Empty at the end. */
struct bytes word_next(struct bytes *text);

/* Each `list` is of lower-case words with a space between them, and letter case is ignored. */
/* The word's position in the list, or -1. */
int word_position(struct bytes word, const char *list);
/* Whether one of the text's words is in the list. */
bool words_include(struct bytes text, const char *list);
/* Whether something in the list occurs anywhere in the text, even within a word. */
bool text_mentions(struct bytes text, const char *list);

static inline bool word_is_in(struct bytes word, const char *list)
{
    return word_position(word, list) >= 0;
}

/* The text's last letters and digits, as many as fit, in lower case: globalstep for "Global Step". */
struct joined_words {
    char text[48];
};

struct joined_words words_join(struct bytes text);
