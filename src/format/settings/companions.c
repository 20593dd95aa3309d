#include "format/settings/companions.h"

#include "base/limits.h"
#include "format/batch_builder.h"
#include "format/json/json_hparams.h"
#include "format/settings/yaml.h"
#include "format/whole_log.h"

static bool json_settings(struct bytes text, hparam_list *out, struct error *err)
{
    json_object *object = NULL;
    const bool is_sound = !text.len || json_read(text, &object, err);
    json_hparams(object, out);
    json_object_put(object);
    return is_sound;
}

static void read_settings(const struct log_range *range, struct source *source, struct batch *out)
{
    struct buffer spare = {0};
    struct batch_builder builder = {0};
    hparam_list settings = {0};
    struct error err = {0};
    uint64_t offset = 0;
    const struct bytes text = whole_log_text(source, LIMIT_SETTINGS_BYTES, &spare, out);
    if (source->size > LIMIT_SETTINGS_BYTES)
        error_set(&err, "past the limit of 1 MiB for hyperparameters");
    else if (bytes_ends(name_bytes(range->path), ".json"))
        json_settings(bytes_trim(text), &settings, &err);
    else
        yaml_settings(text, &settings, &offset, &err);
    if (err.text[0])
        damage_note(&out->damage,
                    (struct damage){{offset, source->size - MIN(offset, source->size)}, name_of(err.text)->text});
    batch_add_hparams(&builder, &settings);
    batch_builder_finish(&builder, out);
    out->records = settings.len;
    VEC_FREE(&settings);
    buffer_free(&spare);
}

const struct log_format settings_file_format = {
    .growth = LOG_REWRITTEN, .traits.is_companion = true, .read = read_settings};

static void read_error(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    whole_log_text(source, 0, NULL, out);
    /* A trial that fails at once has no results, and is a run all the same. */
    if (bytes_starts(source_read(source, 0, 16), "Failure # "))
        out->facts = (struct log_facts){STANDING_SPARE, OUTCOME_FAILED};
}

const struct log_format ray_error_format = {.growth = LOG_REWRITTEN, .traits.is_companion = true, .read = read_error};
