/* The files in a SavedModel's assets directory, such as its vocabularies. Reading blocks. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "data/model_text.h"

/* Appends those beside the model's file, if there are any. */
bool model_assets_read(const char *model, model_texts *out, struct arena *arena, struct error *err);
