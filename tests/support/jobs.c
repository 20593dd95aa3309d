#include "support/jobs.h"

#include "support/events.h"
#include "support/random.h"
#include "support/wandb.h"

enum { LOG_EVERY = 10, VALIDATE_EVERY = 40, PLANNED = 200 };

double training_loss(uint64_t seed, int step)
{
    return (float)(1 + 100.0 / (50 + step) + 0.3 * random_real(&(struct random){seed * 100000 + (uint64_t)step}));
}

/* It is lowest at step 80. */
double training_validation_loss(uint64_t seed, int step)
{
    return (float)(1 + abs(step - 80) / 100.0 +
                   0.3 * random_real(&(struct random){seed * 100000 + 1 + (uint64_t)step}));
}

static void log_one(struct buffer *out, enum job_logger logger, int step, bool is_validation, double value)
{
    if (logger == AS_EVENTS)
        log_scalar(out, ENCODING_SIMPLE, is_validation ? "Loss/valid" : "Loss/train", step, value);
    else if (logger == AS_STATE)
        buffer_printf(out, "%s{\"step\": %d, \"%s\": %.17g}", bytes_ends(buffer_bytes(out), "[") ? "" : ",", step,
                      is_validation ? "eval_loss" : "loss", value);
    else if (logger == AS_TABLE)
        buffer_printf(out, is_validation ? "%d,,%.17g\n" : "%d,%.17g,\n", step, value);
    else if (logger == AS_WANDB)
        wandb_log(out,
                  "history { items { path: '%s' json: '%.17g' } items { path: '_timestamp' json: '%.2f' } step { "
                  "number: %d } }",
                  is_validation ? "eval/loss" : "train/loss", value, time_of_step(step), step);
    else
        buffer_printf(out, "step %d: %s %.4f\n", step, is_validation ? "val loss" : "loss", value);
}

void training_log(struct buffer *out, struct training t, enum job_logger logger)
{
    delay_steps(t.delay);
    if (logger == AS_TABLE)
        buffer_puts(out, "step,train_loss,val_loss\n");
    if (logger == AS_STATE)
        buffer_printf(out, "{\"global_step\": %d, \"max_steps\": %d, \"log_history\": [", t.to, PLANNED);
    for (int step = t.from + LOG_EVERY; step <= t.to; step += LOG_EVERY) {
        log_one(out, logger, step, false, training_loss(t.seed, step));
        if (step % VALIDATE_EVERY == 0)
            log_one(out, logger, step, true, training_validation_loss(t.seed, step));
    }
    buffer_puts(out, logger == AS_STATE ? "]}" : "");
    delay_steps(0);
}
