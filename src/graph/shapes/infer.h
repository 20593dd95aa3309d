/* Applies the rules to a whole graph. This is what the rules for calls, branches and loops need from that. */
#pragma once

#include "graph/shapes/rule.h"

/* The function that an attribute names, or with a NULL key the op itself. NULL if there is none. */
const struct body *inference_function(const struct step *s, const char *key, size_t index);
/* Fills `results` with what the function gives for these arguments. False, with results that say nothing, if `function`
 * is NULL, its signature does not match, or a limit is reached. */
bool inference_call(const struct step *s, const struct body *function, const struct fact *arguments,
                    size_t argument_count, struct fact *results, size_t result_count);
/* Once a shown frame has settled, its calls' rules are applied again only to note them. */
bool inference_is_noting(const struct step *s);
/* Tells what one mention of a function passes to it, so that the shapes inside it can be shown. */
void inference_note_call(const struct step *s, const struct body *function, const struct fact *arguments, size_t count);

/* The rule for an op that is named after a function. */
extern const struct rule direct_call_rule;
