#include "data/metric_name.h"

#include "base/hash.h"
#include "base/words.h"

#include <ctype.h>

enum phase phase_of_word(struct bytes word)
{
    return word_is_in(word, "train training trn learn")                   ? PHASE_TRAINING
           : word_is_in(word, "val valid validation eval evaluation dev") ? PHASE_VALIDATION
           : word_is_in(word, "test testing")                             ? PHASE_TEST
                                                                          : PHASE_NONE;
}

enum phase phase_in_name(struct bytes name)
{
    enum phase phase = PHASE_NONE;
    for (struct bytes word; (word = word_next(&name)).len;) {
        const enum phase own = phase_of_word(word);
        phase = own ? own : phase;
    }
    return phase;
}

const char *phase_prefix(enum phase phase)
{
    static const char *const prefixes[PHASE_COUNT] = {"", "train", "val", "test"};
    return prefixes[phase];
}

uint64_t metric_key(struct bytes name)
{
    const enum phase phase = phase_in_name(name);
    uint64_t key = phase ? phase : PHASE_TRAINING;
    for (struct bytes word; (word = word_next(&name)).len;) {
        if (phase_of_word(word))
            continue;
        for (size_t i = 0; i < word.len; i++)
            key = hash_mix(key, (uint64_t)tolower(word.data[i]));
        key = hash_mix(key, ' ');
    }
    return key;
}

bool metric_is_loss(struct bytes name)
{
    return text_mentions(name, "loss") && !text_mentions(name, "scale best");
}

bool metric_is_training_loss(struct bytes name)
{
    return metric_key(name) == metric_key(bytes_of("loss"));
}

bool metric_is_reward(struct bytes name)
{
    static const char others[] = "mean avg average total sum ep episode episodes episodic env rollout charts critic "
                                 "objective rlhf ppo metrics stats perf results runners cumulative environment step";
    bool found = false;
    for (struct bytes word; (word = word_next(&name)).len;) {
        if (word_is_in(word, "reward rewards rew return returns"))
            found = true;
        else if (!phase_of_word(word) && !word_is_in(word, others))
            return false;
    }
    return found;
}

bool metric_is_known(struct bytes name)
{
    return text_mentions(name, "loss accuracy reward perplexity") ||
           (words_include(name, "acc mse mae rmse auc f1 iou miou dice psnr ssim bleu ppl nll") &&
            !words_include(name, "x y z"));
}
