/* Lays logged text out in a doc that has been reset to its width. Any thread. */
#pragma once

#include "data/logged_text.h"
#include "ui/widget/doc.h"

/* Each takes what text_layout_start leaves of a text. */
struct bytes text_layout_start(struct bytes text);
void text_layout_markdown(struct doc *doc, struct bytes text);
void text_layout_raw(struct doc *doc, struct bytes text);
/* Adds to the doc's last line, with tabs as spaces. */
void text_layout_words(struct doc *doc, struct style style, struct bytes text);
/* As a table if there are several columns, and else as Markdown. */
void text_layout_tensor(struct doc *doc, const struct logged_text *text);
bool text_layout_is_full(const struct doc *doc);

/* Sets the doc's `found` to the matches within each of its lines as they were before wrapping. */
bool text_layout_search(struct doc *doc, struct bytes pattern, struct error *err);
