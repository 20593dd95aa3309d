#include "query/chart/tag_order.h"

#include "base/words.h"
#include "model/metric_index.h"
#include "query/runs/run_state.h"

enum part { PART_LEADING, PART_LOSSES, PART_VALIDATION, PART_LOSS_PARTS, PART_REST, PART_SYSTEM, PARTS };

static enum part part_of(const struct series *s)
{
    if (bytes_starts(name_bytes(s->tag), SYSTEM_TAG_PREFIX))
        return PART_SYSTEM;
    const struct tag_meaning meaning = tag_meaning_of(s->run->model, s->tag);
    const bool is_held_out = meaning.phase >= PHASE_VALIDATION;
    /* HuggingFace's train_loss is a single point, the mean of the whole run. */
    if (meaning.role == TAG_LOSS)
        return is_held_out || series_count(s) > 1 ? PART_LOSSES : PART_REST;
    if (is_held_out)
        return text_mentions(name_bytes(s->tag), "runtime per_second") ? PART_REST : PART_VALIDATION;
    return meaning.role == TAG_LOSS_PART || meaning.role == TAG_ADVERSARIAL ? PART_LOSS_PARTS : PART_REST;
}

size_t tags_put_in_order(const struct series **series, size_t count)
{
    const struct series **const given = xcalloc(count, sizeof *given);
    uint8_t *const parts = xcalloc(count, 1);
    size_t next[PARTS + 1] = {0};
    const size_t leading = leading_series(series, count);
    for (size_t i = 0; i < count; i++) {
        given[i] = series[i];
        const bool leads =
            i == leading && (metric_is_known(name_bytes(given[i]->tag)) || metric_is_reward(name_bytes(given[i]->tag)));
        parts[i] = (uint8_t)(leads ? PART_LEADING : part_of(given[i]));
        next[parts[i] + 1]++;
    }
    for (size_t part = 1; part < PARTS; part++)
        next[part] += next[part - 1];
    const size_t foremost = next[PART_VALIDATION];
    for (size_t i = 0; i < count; i++)
        series[next[parts[i]]++] = given[i];
    free(parts);
    free((void *)given);
    return foremost;
}
