/* Gets text to the clipboard of the machine that the user sits at. */
#pragma once

#include "base/bytes.h"

/* True if tmux took it. Otherwise the terminal has been asked (OSC 52), and does not say whether it obeyed. */
bool clipboard_copy(struct bytes text);
