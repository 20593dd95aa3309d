#include "format/sidecar/sidecars.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "data/secrets.h"
#include "format/batch_builder.h"
#include "format/json/json_hparams.h"
#include "format/sidecar/yaml.h"
#include "format/whole_log.h"

static void read_json_hparams(struct bytes text, hparam_list *out, struct error *err)
{
    json_object *object = NULL;
    if (text.len)
        json_read(text, &object, err);
    json_hparams(object, out);
    json_object_put(object);
}

/* Hydra numbers the jobs of a sweep, and only their overrides tell them apart. */
static bool is_overrides_of_sweep(struct bytes path)
{
    const struct bytes job = path_leaf(path_parent(path_parent(path)));
    return bytes_ends(path, "/.hydra/overrides.yaml") && number_parse_whole(job, 0, INT64_MAX, &(int64_t){0});
}

static const struct name *title_of_overrides(struct bytes text)
{
    hparam_list overrides = {0};
    struct buffer title = {0};
    yaml_assignments(text, &overrides);
    VEC_EACH (i, &overrides) {
        buffer_printf(&title, "%s%s=", i ? " " : "", overrides.at[i].name->text);
        datum_format(&title, secrets_mask(name_bytes(overrides.at[i].name), overrides.at[i].value));
    }
    VEC_FREE(&overrides);
    return title.len ? name_of_buffer(&title) : NULL;
}

static void read_hparam_file(const struct log_range *range, struct source *source, struct batch *out)
{
    struct buffer spare = {0};
    struct batch_builder builder = {0};
    hparam_list hparams = {0};
    struct error err = {0};
    uint64_t offset = 0;
    const struct bytes text = whole_log_text(source, LIMIT_HPARAMS_BYTES, &spare, out);
    if (source->size > LIMIT_HPARAMS_BYTES)
        error_set(&err, "past the limit of 1 MiB for hyperparameters");
    else if (is_overrides_of_sweep(name_bytes(range->path)))
        out->facts.title = title_of_overrides(text);
    else if (bytes_ends(name_bytes(range->path), ".json"))
        read_json_hparams(bytes_trim(text), &hparams, &err);
    else
        yaml_hparams(text, &hparams, &offset, &err);
    if (err.text[0])
        damage_note(&out->damage, (struct extent){offset, source->size - MIN(offset, source->size)}, err.text);
    batch_add_hparams(&builder, &hparams);
    batch_builder_finish(&builder, out);
    out->records = hparams.len;
    VEC_FREE(&hparams);
    buffer_free(&spare);
}

/* Hydra's .hydra and rsl_rl's params lie in the directory of the job that they describe. */
static bool is_config_folder(struct bytes directory)
{
    return word_is_in(path_leaf(directory), ".hydra params");
}

bool hparam_file_is_in_place(const char *path)
{
    const struct bytes base = bytes_of(path_base(path));
    return !(bytes_ends(base, ".yaml") || bytes_ends(base, ".yml")) || bytes_ends(base, "params.yaml") ||
           word_is_in(base, "args.yaml opt.yaml hyp.yaml config.yaml config.yml") ||
           is_overrides_of_sweep(bytes_of(path)) || bytes_is(path_leaf(path_parent(bytes_of(path))), "params");
}

static const struct name *name_run(const struct name *directory, const struct name *path)
{
    return is_config_folder(path_parent(name_bytes(path))) ? name_intern(path_parent(name_bytes(directory)))
                                                           : directory;
}

static void adapt_traits(const struct name *path, struct log_traits *traits)
{
    traits->placement =
        bytes_is(path_leaf(path_parent(name_bytes(path))), ".hydra") ? PLACE_LOG_BENEATH : PLACE_LOG_BESIDE;
}

const struct log_format hparam_file_format = {.growth = LOG_REWRITTEN,
                                              .traits.role = ROLE_SIDECAR,
                                              .hides_run_name = true,
                                              .read = read_hparam_file,
                                              .name_run = name_run,
                                              .adapt_traits = adapt_traits};

bool sacred_run_is_in_place(const char *path)
{
    char *const metrics = path_join(path_parent(bytes_of(path)), "metrics.json");
    const bool found = file_exists(metrics);
    free(metrics);
    return found;
}

static void read_sacred_run(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    struct buffer spare = {0};
    json_object *run = NULL;
    json_read(bytes_trim(whole_log_text(source, LIMIT_HPARAMS_BYTES, &spare, out)), &run, &(struct error){0});
    const struct bytes status = bytes_of(json_text(json_member(run, "status")));
    if (json_member(run, "experiment") && status.len)
        out->facts.outcome = bytes_is(status, "COMPLETED")                      ? OUTCOME_DONE
                             : word_is_in(status, "failed interrupted timeout") ? OUTCOME_FAILED
                                                                                : OUTCOME_RUNNING;
    json_object_put(run);
    buffer_free(&spare);
}

const struct log_format sacred_run_format = {
    .growth = LOG_REWRITTEN, .traits.role = ROLE_CANDIDATE, .read = read_sacred_run};

static void read_error(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    whole_log_text(source, 0, NULL, out);
    /* A trial that fails at once has no results, and is a run all the same. */
    if (bytes_starts(source_read(source, 0, 16), "Failure # "))
        out->facts = (struct log_facts){SOURCE_JSON, OUTCOME_FAILED};
}

const struct log_format ray_error_format = {.growth = LOG_REWRITTEN, .traits.role = ROLE_SIDECAR, .read = read_error};
