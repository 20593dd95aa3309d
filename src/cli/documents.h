/* The manual and the licences, which are compiled in. */
#pragma once

#include "base/bytes.h"

/* As mandoc renders it: a letter is made bold or underlined by striking over it. */
struct bytes manual_text(void);
/* tftop's own and, in the static binary, those of all that it links. */
struct bytes licences_text(void);
