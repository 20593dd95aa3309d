/* A rule derives the facts about an op's outputs from those about its inputs. It may leave things unknown, but must
 * never be wrong. It must accept any number of inputs and outputs, and any attributes. */
#pragma once

#include "graph/shapes/fact.h"

/* One application of a rule. */
struct step {
    const struct node *node;
    const struct rule *rule;
    const struct fact *inputs; /* without the control edges */
    size_t input_count;
    struct fact *outputs; /* one for each of the node's; initially unknown */
    struct arena *arena;
    struct inference *inference; /* for the rules that enter functions; may be NULL */
    struct error *failure;       /* where a kernel that fails may say why; may be NULL */
};

struct rule {
    const char *ops; /* separated by spaces; NULL ends a table */
    void (*apply)(const struct step *s);
    const char *text; /* the meaning of these two depends on `apply` */
    int number;
    /* In other dialects: an op of TensorFlow's that reads the same inputs and attributes. Its kernel computes the
     * values that shapes depend on, and if `apply` is NULL its rule is used too. */
    const char *like;
    bool enters_functions; /* it notes its calls: see infer.h */
};

extern const struct rule tf_array_rules[], tf_math_rules[], tf_network_rules[], tf_data_rules[], tf_list_rules[],
    tf_flow_rules[];

/* NULL if the op has none. */
const struct rule *rule_for(const struct graph *g, const struct node *n);
/* The op of TensorFlow's whose kernel may fold the node; NULL if there is none. */
const struct name *rule_folding_op(const struct graph *g, const struct node *n);

/* The rule for every op whose outputs' sizes are copied from its inputs. `text` is INPUT,INPUT>OUTPUT,OUTPUT, and each
 * term has a character for each axis, so that an empty one is a scalar:
 *   a-z      a size, the same wherever the letter appears
 *   * +      any number of axes, likewise; at most one in an input
 *   0-9      in an output, that size
 *   .        a size that does not matter, or is unknown
 *   {name}   in an output, the size in that attribute
 *   _        alone: an input that does not matter, or an output of unknown rank
 *   =        first in an input: its elements are matched, and not its shape
 *   @        first in an input: the variable or list element behind it is matched
 * Further inputs do not matter, and the last output stands for any further ones. */
void by_pattern(const struct step *s);
/* Output 0 is input 0, with all that is known of it. So are the other outputs if `number` is set. */
void by_passing_on(const struct step *s);

const struct fact *in_fact(const struct step *s, size_t slot);
struct dims in_dims(const struct step *s, size_t slot);
/* The elements of an input as a shape. */
struct dims in_sizes(const struct step *s, size_t slot);
struct integers in_integers(const struct step *s, size_t slot);
/* These two are for an input with one element. */
bool in_integer(const struct step *s, size_t slot, int64_t *out);
int64_t in_size(const struct step *s, size_t slot);
/* Of the integers whose start, end and stride are the first three inputs. */
int64_t in_range_length(const struct step *s);

void give(const struct step *s, size_t index, struct dims d);
/* To the outputs from `first` on. */
void give_rest(const struct step *s, size_t first, struct dims d);

/* An integer or a boolean. */
int64_t attr_integer(const struct node *n, const char *key, int64_t otherwise);
/* Empty if it is absent. */
struct integers attr_integers(const struct node *n, const char *key);
struct bytes attr_string(const struct node *n, const char *key);
struct dims attr_dims(const struct node *n, const char *key, size_t index);
size_t attr_length(const struct node *n, const char *key);
