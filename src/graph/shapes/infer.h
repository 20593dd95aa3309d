/* The parts of whole-graph inference that the rules for calls, branches and loops need. */
#pragma once

#include "graph/shapes/rule.h"

/* The function that an attribute names, or with a NULL key the op itself. NULL if there is none. */
const struct body *inference_function(const struct step *s, const char *key, size_t index);
/* Fills `results` with what the function gives for these arguments. False, with unknown results, if `function` is NULL,
 * its signature does not match, or a limit is reached. */
bool inference_call(const struct step *s, const struct body *function, const struct fact *arguments,
                    size_t argument_count, struct fact *results, size_t result_count);
/* True while the rules of calls are being applied once more, after a shown frame has converged, only so that they can
 * call inference_note_call. */
bool inference_is_noting(const struct step *s);
/* Records the arguments that one call site passes to a function, so that the shapes inside it can be shown. */
void inference_note_call(const struct step *s, const struct body *function, const struct fact *arguments, size_t count);

/* The rule for an op that is named after a function. */
extern const struct rule direct_call_rule;
