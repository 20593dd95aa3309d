/* What the parts of the evaluator share. */
#pragma once

#include "graph/compute/kernel.h"
#include "graph/evaluate/evaluate.h"

/* An op inherits whichever of its inputs' states comes last in this order. */
enum held_state {
    HELD_PRESENT, /* in a rehearsal, its elements and even its shape may be unknown */
    HELD_UNSURE,  /* in a branch that may or may not be taken; only in a rehearsal */
    HELD_REFUSED, /* could not be computed, which matters only if a target depends on it */
    HELD_DEAD,    /* in a branch that is not taken */
};

/* A reference-counted tensor, or list of tensors. It does not change once it is shared. */
struct held {
    size_t references;
    uint64_t bytes;
    enum held_state state;
    struct array array; /* its data is NULL if the elements are not known */
    int64_t sizes[LIMIT_INFERRED_RANK];
    struct arena arena; /* the data is in this, in `copy`, or borrowed */
    uint8_t *copy;
    const struct culprit *culprit;

    const char *refusal;
    const struct output *wanting;

    bool is_list;        /* then the array has only the shape of an item, as far as that is known */
    struct held **items; /* NULL for one that has not been set */
    size_t item_count;
};

struct machine {
    const struct evaluation *evaluation;
    bool is_rehearsal, has_stopped;
    struct error *error; /* why it has stopped */
    uint64_t bytes, work;
    size_t depth;
    struct map plans;   /* of the functions */
    struct arena notes; /* lasts to the end */
    struct arena scratch;
};

/* One run of an op. Its inputs are present, unless it is a Merge. Outputs start as NULL, and are references. */
struct operation {
    struct machine *machine;
    const struct node *node;
    struct held *const *inputs;
    size_t input_count;
    struct held **outputs;
    const uint32_t *uses; /* an output with none may be left out */
};

/* An op that the evaluator runs itself, without a kernel. */
struct builtin {
    const char *ops; /* separated by spaces; NULL ends a table */
    void (*run)(const struct operation *o);
    size_t least_inputs;
};

extern const struct builtin flow_builtins[], list_builtins[];

/* These two stop the machine and return false if the limit would be exceeded. */
bool machine_afford_bytes(struct machine *m, const struct node *n, uint64_t bytes);
bool machine_spend_work(struct machine *m, const struct node *n, uint64_t work);
/* Copies text into the notes. */
const char *machine_note(struct machine *m, struct bytes text);
/* Gives references to the results of the function that an attribute names, or with a NULL key the op. False if the op
 * has been refused instead, or the machine has stopped. */
bool machine_call(const struct operation *o, const char *key, size_t index, struct held *const *arguments,
                  size_t argument_count, struct held **results, size_t result_count);

/* Its elements count towards the memory limit, but are not allocated yet. */
struct held *held_new(struct machine *m, enum dtype dtype, struct shape shape);
struct held *held_in_state(struct machine *m, enum held_state state);
struct held *held_of_integer(struct machine *m, int32_t value);
struct held *held_share(struct held *h);
/* Takes NULL. */
void held_release(struct machine *m, struct held *h);
/* False unless it is one known integer or boolean. */
bool held_integer(const struct held *h, int64_t *out);
/* UINT64_MAX if that is too many to count; 0 if the shape is not known. */
uint64_t bytes_of_elements(enum dtype dtype, struct shape shape);

/* Refuses all the outputs. The text follows the op's name. */
PRINTF_LIKE(2, 3) void operation_refuse(const struct operation *o, const char *format, ...);
/* The same, with the types of the inputs. */
void operation_refuse_inputs(const struct operation *o, const char *why);
/* Sets each output that is still NULL to a reference to `h`, and releases the caller's reference. */
void operation_give_rest(const struct operation *o, struct held *h);
void operation_run_kernel(const struct operation *o);
void operation_read_weight(const struct operation *o);
void operation_pass_on(const struct operation *o);
/* Whether output 0 is input 0, and the other inputs do not matter. */
bool op_only_passes_on(const struct node *n);

/* Sets `culprit` of what an op gave or, if it has no inputs, of what was fed or read. */
void culprit_trace(const struct operation *o, struct held *h, bool is_elementwise);
