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

/* scikit-learn negates its errors, so that higher is always better. */
static bool is_negated_error(struct bytes name)
{
    return text_mentions(name, "neg_mean_ neg_median_ neg_root_ neg_max_error neg_log_loss neg_brier");
}

bool metric_is_loss(struct bytes name)
{
    return text_mentions(name, "loss") && !text_mentions(name, "scale best") && !is_negated_error(name);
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

static bool is_whole_loss(struct bytes name)
{
    static const char others[] = "loss losses total overall all mean avg average running epoch step steps batch iter "
                                 "iteration iterations vs lm metrics samples global";
    for (struct bytes word; (word = word_next(&name)).len;)
        if (!phase_of_word(word) && !word_is_in(word, others))
            return false;
    return true;
}

static enum tag_role role_of(struct bytes name)
{
    if (metric_is_reward(name) ||
        words_include(name, "policy actor critic episode episodic rollout qf1 exploration epsilon") ||
        (metric_is_loss(name) && words_include(name, "q td pg")))
        return words_include(name, "logps logits chosen rejected") ? TAG_OTHER : TAG_REINFORCEMENT;
    if (words_include(name, "lr learningrate") || text_mentions(name, "learning_rate learning-rate") ||
        bytes_ends(bytes_of(words_join(name).text), "learningrate"))
        return TAG_LEARNING_RATE;
    if (words_include(name, "errd errg lossd lossg dloss gloss"))
        return TAG_ADVERSARIAL;
    const bool is_loss = metric_is_loss(name);
    if ((is_loss || words_include(name, "kl kld")) && words_include(name, "weight coef coeff lambda beta"))
        return TAG_LOSS_WEIGHT;
    if (!is_loss)
        return words_include(name, "nll mse") ? TAG_LOSS_PART : TAG_OTHER;
    if (words_include(name, "g d gen disc dis generator discriminator gan adv adversarial"))
        return TAG_ADVERSARIAL;
    if (words_include(name, "std var min max ratio"))
        return TAG_OTHER;
    return is_whole_loss(name) ? TAG_LOSS : TAG_LOSS_PART;
}

struct tag_meaning metric_meaning(struct bytes name)
{
    return (struct tag_meaning){role_of(name), phase_in_name(name)};
}

static bool has_word(struct bytes name, const char *list)
{
    for (struct bytes word; (word = word_next(&name)).len;) {
        /* As in AP50 and top1. */
        while (word.len > 2 && isdigit(word.data[word.len - 1]))
            word.len--;
        if (word_is_in(word, list))
            return true;
    }
    return false;
}

bool metric_suggests_lower(struct bytes name)
{
    return (text_mentions(name, "loss error cost perplexity regret neg_log_lik negative_log_lik") ||
            has_word(name, "err wer cer fid mse mae rmse mape nll ppl bpb bpc latency")) &&
           !is_negated_error(name);
}

bool metric_suggests_higher(struct bytes name)
{
    return text_mentions(name, "accuracy precision recall reward return score bleu rouge psnr ssim success likelihood "
                               "auroc per_sec /sec exact throughput explained_var") ||
           has_word(name, "acc top pass auc f1 iou miou dice map ap r2 mrr mcc ndcg elbo fps sps mfu rew win") ||
           is_negated_error(name);
}

enum direction metric_direction_by_name(struct bytes name)
{
    return metric_suggests_lower(name)    ? DIRECTION_LOWER
           : metric_suggests_higher(name) ? DIRECTION_HIGHER
                                          : DIRECTION_UNKNOWN;
}
