/* What the name of a tag or a column says about it. */
#pragma once

#include "base/bytes.h"

/* The data that a metric was measured on. */
enum phase { PHASE_NONE, PHASE_TRAINING, PHASE_VALIDATION, PHASE_TEST, PHASE_COUNT };

/* Which values of a metric are better. */
enum direction { DIRECTION_UNKNOWN, DIRECTION_LOWER, DIRECTION_HIGHER };

enum phase phase_of_word(struct bytes word);
/* The phase named by the last of the name's words that names one. */
enum phase phase_in_name(struct bytes name);
/* train, val or test. */
const char *phase_prefix(enum phase phase);

/* The same for all spellings of one metric, such as val/loss, eval_loss and Loss/valid, or loss and train/loss. */
uint64_t metric_key(struct bytes name);

/* Whether the name is that of a loss. Excludes loss_scale, and best_loss, which starts at infinity. */
bool metric_is_loss(struct bytes name);
/* loss, train/loss and their like. */
bool metric_is_training_loss(struct bytes name);
/* Whether it is the whole reward or return, and not a part of it or its spread. */
bool metric_is_reward(struct bytes name);
/* Whether the name alone shows that its numbers come from a training. */
bool metric_is_known(struct bytes name);

/* A name may suggest both, as IoU.error does. Lower then wins. */
bool metric_suggests_lower(struct bytes name);
bool metric_suggests_higher(struct bytes name);
enum direction metric_direction_by_name(struct bytes name);

enum tag_role {
    TAG_OTHER,
    TAG_LOSS,        /* the whole of it, such as train/loss or epoch_loss */
    TAG_LOSS_PART,   /* such as box_loss */
    TAG_LOSS_WEIGHT, /* such as kl_weight */
    TAG_LEARNING_RATE,
    TAG_ADVERSARIAL,   /* a loss that only a GAN has */
    TAG_REINFORCEMENT, /* what only reinforcement learning logs */
};

struct tag_meaning {
    enum tag_role role;
    enum phase phase;
};

struct tag_meaning metric_meaning(struct bytes name);
