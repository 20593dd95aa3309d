/* Telling files apart by their content. */
#pragma once

#include "format/source.h"

/* If the file is a known stand-in for the real one, a description that says what to do; else NULL. */
const char *sniff_impostor(struct source *source);
