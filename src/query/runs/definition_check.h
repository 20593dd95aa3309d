/* Says why a definition gives no run a series. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* False, with the reason, if it names something that no run has. `text` must parse. */
bool definition_check_names(const struct model *m, const struct name *text, struct error *err);
/* The same, or if no run has points of it. Call it once the model has settled with the definition. */
bool definition_check_result(const struct model *m, const struct name *text, struct error *err);
/* How many runs have logged the tag themselves, and so keep their own. */
size_t definition_count_logged(const struct model *m, const struct name *text);
