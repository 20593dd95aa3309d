#include "query/runs/hparam_roles.h"

#include "base/alloc.h"
#include "base/words.h"
#include "data/place.h"

bool hparam_is_bookkeeping(const struct name *name)
{
    static const char *const endings[] = {
        "output_dir",     "logging_dir", "log_dir",  "logdir",   "save_dir", "out_dir",  "work_dir", "run_dir",
        "checkpoint_dir", "ckpt_dir",    "root_dir", "run_name", "run_id",   "trial_id", "job_id",   "hub_model_id"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (bytes_ends(name_bytes(name), endings[i]))
            return true;
    return name_is(name, "name");
}

bool hparam_is_incidental(const struct name *name)
{
    const struct bytes text = name_bytes(name);
    return hparam_is_bookkeeping(name) || (words_end_with_place(text) && words_introduce_output(text)) ||
           words_include(text, "timestamp date datetime hostname host pid port slurm wandb uuid notes resume") ||
           word_is_in(text, "device gpu gpu_id cuda_device local_rank start_time dist_url job_name");
}

bool hparam_is_seed(const struct name *name)
{
    const struct joined_words words = words_join(name_bytes(name));
    const struct bytes joined = bytes_of(words.text);
    return bytes_ends(joined, "seed") || bytes_ends(joined, "seeds") || bytes_ends(joined, "randomstate") ||
           word_is_in(name_bytes(name), "fold repeat trial seed_everything seed_value");
}

enum hparam_interest hparam_interest_of(const struct name *name)
{
    static const char *const knobs[] = {"batchsize", "weightdecay", "dropout",     "optimizer", "epochs", "nlayer",
                                        "numlayers", "nembd",       "hiddensize",  "hiddendim", "dmodel", "lorar",
                                        "lorarank",  "modelname",   "warmupsteps", "momentum"};
    const struct bytes text = name_bytes(name);
    const struct joined_words words = words_join(text);
    const struct bytes last = bytes_after_last(bytes_after_last(text, '/'), '.');
    if (hparam_is_incidental(name) || bytes_starts(text, "_"))
        return HPARAM_INCIDENTAL;
    if (hparam_is_seed(name))
        return HPARAM_SEED;
    if (word_is_in(last, "lr lr0 base_lr max_lr init_lr") || bytes_ends(bytes_of(words.text), "learningrate"))
        return HPARAM_RATE;
    bool is_knob = word_is_in(last, "model arch width depth bs wd batch optim dataset");
    for (size_t i = 0; !is_knob && i < COUNT_OF(knobs); i++)
        is_knob = bytes_ends(bytes_of(words.text), knobs[i]);
    return is_knob && !words_include(text, "eval val test") ? HPARAM_KNOB : HPARAM_OTHER;
}
