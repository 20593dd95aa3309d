/* A text that is part of a saved model, and decides what it computes as much as its weights do. */
#pragma once

#include "base/bytes.h"
#include "base/vec.h"

enum model_text_kind {
    TEXT_ASSET,  /* a file that comes with it, such as a vocabulary */
    TEXT_CODE,   /* the TorchScript of a module or a function */
    TEXT_MODULE, /* a module's class and plain attributes */
    MODEL_TEXT_KINDS,
};

struct model_text {
    enum model_text_kind kind;
    struct bytes name, text;
};

typedef VEC(struct model_text) model_texts;
