#include "format/lines/row.h"

#include <math.h>

static size_t place_among(struct bytes name, const char *const *words, size_t count)
{
    size_t i = 0;
    while (i < count && !bytes_is_any_case(name, words[i]))
        i++;
    return i;
}

#define IS_AMONG(name, words) (place_among(name, words, COUNT_OF(words)) < COUNT_OF(words))

enum column_role column_role_of(struct bytes name)
{
    static const char *const steps[] = {
        "step", "global_step", "iteration", "training_iteration", "time/total_timesteps", "epoch", "_step"};
    static const char *const clocks[] = {"timestamp", "_timestamp", "wall_time", "walltime", "wall time"};
    static const char *const ignored[] = {"", "time/time_elapsed", "_runtime", "Unnamed: 0"};
    if (IS_AMONG(name, steps))
        return (enum column_role)(COLUMN_STEP + place_among(name, steps, COUNT_OF(steps)));
    if (IS_AMONG(name, clocks))
        return COLUMN_CLOCK;
    return IS_AMONG(name, ignored)           ? COLUMN_IGNORED
           : bytes_is_any_case(name, "time") ? COLUMN_TAG_OR_CLOCK
                                             : COLUMN_TAG;
}

bool column_is_rays(struct bytes name)
{
    static const char *const words[] = {"config",   "pid",           "node_ip",        "hostname", "date",
                                        "trial_id", "experiment_id", "experiment_tag", "done"};
    return IS_AMONG(name, words) || bytes_ends(name, "_since_restore") || bytes_starts(name, "config/");
}

bool column_is_metric(struct bytes name)
{
    static const char *const words[] = {"loss", "accuracy", "reward"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        for (size_t at = 0; at + strlen(words[i]) <= name.len; at++)
            if (bytes_is_any_case(bytes_at(name.data + at, strlen(words[i])), words[i]))
                return true;
    return false;
}

const struct row_value *row_find_step(const row_values *row)
{
    const struct row_value *best = NULL;
    VEC_EACH (i, row)
        if (row->at[i].role >= COLUMN_STEP && (!best || row->at[i].role < best->role))
            best = &row->at[i];
    return best;
}

bool step_from_real(double value, int64_t *out)
{
    const bool fits = fabs(value) < 0x1p63;
    *out = fits ? (int64_t)floor(value) : 0;
    return fits;
}

/* NaN for a value that is no Unix time, in seconds or milliseconds, of the last decades. */
static double unix_time(const struct row_value *v)
{
    const double seconds = v->value > 1e11 ? v->value / 1000 : v->value;
    return (v->role == COLUMN_CLOCK || v->role == COLUMN_TAG_OR_CLOCK) && seconds > 1e9 && seconds < 1e10 ? seconds
                                                                                                          : (double)NAN;
}

void row_add_points(const row_values *row, int64_t step, const struct row_value *source)
{
    double wall_time = NAN;
    for (size_t i = 0; i < row->len && isnan(wall_time); i++)
        wall_time = row->at[i].role ? unix_time(&row->at[i]) : wall_time;
    VEC_EACH (i, row) {
        const struct row_value *const v = &row->at[i];
        if (v->role == COLUMN_TAG || (v->role >= COLUMN_STEP && v != source) ||
            (v->role == COLUMN_TAG_OR_CLOCK && isnan(unix_time(v))))
            batch_stream_add(v->stream, step, wall_time, number_f64(v->value));
    }
}
