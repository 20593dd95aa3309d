#include "cli/documents.h"

#include "base/embed.h"

/* The static binary compiles this file again, with more. */
#ifndef LICENCES_FILE
#define LICENCES_FILE SHARE_DIR "/../LICENSE"
#endif

EMBED_BUILT(manual, "man/tftop.txt")
EMBED_BUILT(licences, LICENCES_FILE)

struct bytes manual_text(void)
{
    return manual();
}

struct bytes licences_text(void)
{
    return licences();
}
