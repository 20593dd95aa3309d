/* Shows a long text as man does. */
#pragma once

#include "base/bytes.h"

/* Runs the user's pager if standard output is a terminal. Otherwise, or if there is no pager, writes the text to
 * stdout without the characters that a backspace strikes over. */
void pager_show(struct bytes text);
