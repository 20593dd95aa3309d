#include "model/plan.h"

#include "data/datum.h"

/* Each list is in order of preference. */
static const char *const step_names[] = {"max_steps",       "max_train_steps",    "total_timesteps",
                                         "num_train_steps", "num_training_steps", "total_training_steps",
                                         "total_steps",     "training_steps",     "train_steps",
                                         "max_iters",       "max_iter",           "max_iterations",
                                         "train_iters",     "max_update",         NULL};
static const char *const epoch_names[] = {"num_train_epochs", "max_epochs", "num_epochs", "total_epochs",
                                          "epochs",           "n_epochs",   NULL};

/* Strips the section from trainer/max_steps or training.epochs, but not from env/max_steps, which is not a training
 * length. */
static const char *without_section(const char *name)
{
    static const char *const sections[] = {"trainer", "training", "train",  "training_args", "args",
                                           "config",  "cfg",      "solver", "SOLVER"};
    const size_t len = strcspn(name, "/.");
    for (size_t i = 0; name[len] && i < COUNT_OF(sections); i++)
        if (bytes_is(bytes_at(name, len), sections[i]))
            return name + len + 1;
    return name;
}

/* Some loggers keep every hyperparameter as text. */
static double number_in(struct datum value)
{
    char *end = NULL;
    const double number = value.kind == DATUM_TEXT     ? strtod(value.text->text, &end)
                          : value.kind == DATUM_NUMBER ? number_real(value.number)
                                                       : 0;
    return end && *end ? 0 : number;
}

/* 0 if there is none. HuggingFace and Lightning log -1 for a limit that is not set. */
static double first_number(struct series_list hparams, const char *const *names)
{
    double found = 0;
    size_t found_at = SIZE_MAX;
    for (size_t i = 0; i < hparams.len; i++) {
        const char *const name = without_section(hparams.at[i]->tag->text);
        for (size_t j = 0; names[j] && j < found_at; j++) {
            if ((name[0] | 0x20) != names[j][0] || strcasecmp(name, names[j]) != 0)
                continue;
            const double value = number_in(datum_unpack(series_last_value(hparams.at[i])));
            if (value > 0 && value < LARGEST_PLAN) {
                found = value;
                found_at = j;
            }
        }
    }
    return found;
}

struct plan plan_in(struct series_list hparams)
{
    return (struct plan){first_number(hparams, step_names), first_number(hparams, epoch_names)};
}
