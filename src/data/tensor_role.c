#include "data/tensor_role.h"

#include "base/words.h"

struct bytes key_last_part(struct bytes key)
{
    return bytes_after_last(bytes_after_last(key, '/'), '.');
}

struct bytes key_module(struct bytes key)
{
    const size_t len = key.len - key_last_part(key).len;
    return bytes_at(key.data, len ? len - 1 : 0);
}

/* Words that mean the training only at the top of a checkpoint: further in, they may well name a layer. */
static bool is_training_section(struct bytes top)
{
    return !words_include(top, "model module") &&
           words_include(top, "opt sched scheduler schedulers loops rng random metrics dataloader sampler "
                              "hparams hyper");
}

/* Slots that an optimizer names after their variable. */
static bool is_slot(struct bytes last)
{
    return word_is_in(bytes_unnumbered(last),
                      "exp_avg exp_avg_sq max_exp_avg_sq momentum_buffer square_avg adam adamw adagrad adadelta "
                      "rmsprop ftrl beta1_power beta2_power exponentialmovingaverage") ||
           bytes_is(last, "Momentum");
}

static bool is_optimizer_state(struct bytes section, struct bytes name)
{
    static const char words[] = "optim optimizer optimizers optimiser ema";
    struct bytes rest = section.len ? section : name;
    struct bytes top = bytes_cut(&rest, '/');
    const bool is_whole_section = section.len || rest.len;
    rest = top;
    top = bytes_cut(&rest, '.');
    return words_include(section, words) || words_include(top, words) || is_slot(key_last_part(name)) ||
           ((is_whole_section || words_include(top, "rng")) && is_training_section(top) &&
            !word_is_in(key_last_part(name), "weight bias kernel"));
}

static bool is_constant(struct bytes name, struct shape shape)
{
    const struct bytes last = key_last_part(name);
    /* Pruning keeps a weight's mask under the weight's own name. */
    if (bytes_ends(last, "mask"))
        return !word_is_in(last, "weight_mask bias_mask");
    const bool is_triangle = shape.rank == 4 && shape.sizes[0] == 1 && shape.sizes[1] == 1 && shape.sizes[2] > 1 &&
                             shape.sizes[2] == shape.sizes[3] && bytes_is(last, "bias");
    return is_triangle ||
           word_is_in(last, "masked_bias tril triu position_ids token_type_ids relative_position_index "
                            "inv_freq original_inv_freq cos_cached sin_cached freqs_cis min_val max_val") ||
           bytes_starts(name, "rope_freqs.");
}

static bool is_buffer(struct bytes name, enum dtype dtype)
{
    return dtype == DTYPE_BOOL || dtype == DTYPE_INT64 || dtype == DTYPE_STRING || bytes_has(name, ".quant_state.") ||
           bytes_ends(name, "_scales") ||
           word_is_in(key_last_part(name),
                      "running_mean running_var weight_u _u _v weight_mask bias_mask qzeros g_idx absmax "
                      "nested_absmax quant_map nested_quant_map scb weight_format weight_scale "
                      "weight_scale_inv weight_zero_point weight_global_scale input_scale");
}

enum tensor_role tensor_role_by_name(struct bytes section, struct bytes name, enum dtype dtype, struct shape shape)
{
    /* Lightning keeps its callbacks' scores as tensors, and they are infinite until there is one. */
    if (bytes_starts(section, "callbacks/") || (!shape.rank && word_is_in(name, "global_step save_counter n_averaged")))
        return AS_PLAIN_VALUE;
    if (is_optimizer_state(section, name) || (!shape.rank && section.len && bytes_is(name, "step")))
        return AS_OPTIMIZER_STATE;
    return is_constant(name, shape) ? AS_CONSTANT : is_buffer(name, dtype) ? AS_BUFFER : AS_PARAMETER;
}
