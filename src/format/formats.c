#include "format/formats.h"

#include "base/path.h"
#include "format/example/bare_log.h"
#include "format/gguf/gguf.h"
#include "format/graph_format.h"
#include "format/hdf5/hdf5_file.h"
#include "format/held_weights.h"
#include "format/huggingface/trainer_state.h"
#include "format/keras/keras.h"
#include "format/log_format.h"
#include "format/mlflow/mlflow.h"
#include "format/npy/npz.h"
#include "format/onnx/onnx.h"
#include "format/parts/shard_index.h"
#include "format/pytorch/distributed.h"
#include "format/pytorch/pytorch.h"
#include "format/raw/weight_names.h"
#include "format/safetensors/safetensors.h"
#include "format/sidecar/sidecars.h"
#include "format/table/log_names.h"
#include "format/text_log.h"
#include "format/tfbundle/tfbundle.h"
#include "format/tfbundle/tfbundle_detect.h"
#include "format/tfevents/tfevents_detect.h"
#include "format/tfgraph/tfgraph_detect.h"
#include "format/tflite/tflite.h"
#include "format/tfrecord/record.h"
#include "format/unread_weights.h"
#include "format/wandb/wandb_log.h"
#include <ctype.h>
#include <fnmatch.h>

static const struct name_rule tfevents_names[] = {{NAME_CONTAINS, "tfevents"}, {0}};
static const struct name_rule tfrecord_names[] = {
    {NAME_CONTAINS_ANY_CASE, ".tfrec"},
    {NAME_ENDS_ANY_CASE, ".record"},
    {NAME_ENDS_ANY_CASE, ".records"},
    {NAME_ENDS_ANY_CASE, ".record.gz"},
    {NAME_OF_SHARD, ""},
    {NAME_OF_SHARD, ".gz"},
    {0},
};
static const struct name_rule safetensors_names[] = {{NAME_ENDS_ANY_CASE, ".safetensors"}, {0}};
static const struct name_rule pytorch_names[] = {
    {NAME_ENDS_ANY_CASE, ".pt"},      {NAME_ENDS_ANY_CASE, ".pth"},       {NAME_ENDS_ANY_CASE, ".ckpt"},
    {NAME_ENDS_ANY_CASE, ".pth.tar"}, {NAME_ENDS_ANY_CASE, ".pt.tar"},    {NAME_MATCHES, "*model*.bin"},
    {NAME_MATCHES, "*weights*.bin"},  {NAME_MATCHES, "*checkpoint*.bin"}, {0},
};
static const struct name_rule shard_index_names[] = {
    {NAME_MATCHES, "*.safetensors.index*.json"}, {NAME_MATCHES, "*.bin.index*.json"}, {0}};
static const struct name_rule distributed_names[] = {{NAME_ENDS_ANY_CASE, ".distcp"}, {NAME_MATCHES, ".metadata"}, {0}};
static const struct name_rule gguf_names[] = {{NAME_ENDS_ANY_CASE, ".gguf"}, {0}};
static const struct name_rule npz_names[] = {{NAME_ENDS_ANY_CASE, ".npz"}, {0}};
static const struct name_rule hdf5_names[] = {{NAME_ENDS_ANY_CASE, ".h5"}, {NAME_ENDS_ANY_CASE, ".hdf5"}, {0}};
static const struct name_rule unread_weights_names[] = {{NAME_ENDS_ANY_CASE, ".pt2"},
                                                        {NAME_ENDS_ANY_CASE, ".ort"},
                                                        {NAME_MATCHES, "_metadata"},
                                                        {NAME_MATCHES, "_checkpoint_metadata"},
                                                        {0}};
static const struct name_rule beside_weights_names[] = {
    {NAME_ENDS_ANY_CASE, ".bin"}, {NAME_ENDS_ANY_CASE, ".pkl"}, {NAME_ENDS_ANY_CASE, ".th"}, {0}};
static const struct name_rule checkpoint_names[] = {{NAME_ENDS_ANY_CASE, ".index"}, {NAME_CONTAINS, ".ckpt-"}, {0}};
static const struct name_rule meta_graph_names[] = {{NAME_ENDS_ANY_CASE, ".meta"}, {0}};
static const struct name_rule onnx_names[] = {{NAME_ENDS_ANY_CASE, ".onnx"}, {0}};
static const struct name_rule graph_def_names[] = {
    {NAME_ENDS_ANY_CASE, ".pb"},    {NAME_ENDS_ANY_CASE, ".pbtxt"},    {NAME_ENDS_ANY_CASE, ".pbtext"},
    {NAME_ENDS_ANY_CASE, ".txtpb"}, {NAME_ENDS_ANY_CASE, ".graphdef"}, {0},
};

static const struct name_rule keras_names[] = {{NAME_ENDS_ANY_CASE, ".keras"}, {0}};
static const struct name_rule tflite_names[] = {{NAME_ENDS_ANY_CASE, ".tflite"}, {NAME_ENDS_ANY_CASE, ".lite"}, {0}};

static const struct name_rule text_log_names[] = {{NAME_OF_TEXT_LOG, ""}, {0}};
static const struct name_rule wandb_names[] = {{NAME_ENDS_ANY_CASE, ".wandb"}, {0}};
static const struct name_rule trainer_state_names[] = {{NAME_MATCHES, "trainer_state.json"}, {0}};
static const struct name_rule hparam_file_names[] = {
    {NAME_ENDS_ANY_CASE, ".yaml"}, {NAME_ENDS_ANY_CASE, ".yml"},  {NAME_ENDS_ANY_CASE, "params.json"},
    {NAME_MATCHES, "args.json"},   {NAME_MATCHES, "config.json"}, {0},
};
static const struct name_rule sacred_run_names[] = {{NAME_MATCHES, "run.json"}, {0}};
static const struct name_rule ray_error_names[] = {{NAME_MATCHES, "error.txt"}, {0}};
static const struct name_rule mlflow_database_names[] = {
    {NAME_MATCHES, "mlflow.db"}, {NAME_MATCHES, "mlruns.db"}, {NAME_MATCHES, "mlflow.sqlite"}, {0}};
static const struct name_rule mlflow_meta_names[] = {{NAME_MATCHES, "meta.yaml"}, {0}};
static const struct name_rule mlflow_name_names[] = {{NAME_MATCHES, "mlflow.runname"}, {0}};

static enum match match_any_records(struct file_head *head)
{
    return head->has_records ? MATCH_BINARY : MATCH_NONE;
}

const struct format formats[FORMAT_COUNT] = {
    [FORMAT_TFEVENTS] =
        {
            .sources = SOURCE_BIT(SOURCE_EVENTS),
            .names = tfevents_names,
            .evidence = NEEDS_NAME,
            .match = tfevents_match,
            .log = &tfevents_format,
        },
    [FORMAT_TFRECORD] =
        {
            .names = tfrecord_names,
            .evidence = NEEDS_NAME_AND_CONTENT,
            .match = match_any_records,
            .asset_kind = ASSET_RECORDS,
        },
    [FORMAT_SAFETENSORS] =
        {
            .names = safetensors_names,
            .is_in_place = weight_file_stands_alone,
            .has_telling_name = weight_file_has_telling_name,
            .match = safetensors_match,
            .asset_kind = ASSET_CHECKPOINT,
            .weights = &safetensors_format,
        },
    [FORMAT_PYTORCH] =
        {
            .names = pytorch_names,
            .is_in_place = weight_file_stands_alone,
            .has_telling_name = weight_file_has_telling_name,
            .match = pytorch_match,
            .asset_kind = ASSET_CHECKPOINT,
            .weights = &pytorch_format,
        },
    [FORMAT_SHARD_INDEX] =
        {
            .names = shard_index_names,
            .evidence = NEEDS_NAME_AND_CONTENT,
            .match = shard_index_match,
            .asset_kind = ASSET_CHECKPOINT,
            .weights = &shard_index_format,
        },
    [FORMAT_DISTRIBUTED] = {.names = distributed_names,
                            .evidence = NAME_DECIDES,
                            .asset_kind = ASSET_CHECKPOINT,
                            .weights = &distributed_format},
    [FORMAT_GGUF] = {.names = gguf_names, .match = gguf_match, .asset_kind = ASSET_CHECKPOINT, .weights = &gguf_format},
    [FORMAT_NPZ] = {.names = npz_names,
                    .is_in_place = weight_file_is_named_as_such,
                    .match = npz_match,
                    .asset_kind = ASSET_CHECKPOINT,
                    .weights = &npz_format},
    [FORMAT_UNREAD_WEIGHTS] = {.names = unread_weights_names,
                               .evidence = NAME_DECIDES,
                               .is_in_place = unread_weights_are_in_place,
                               .asset_kind = ASSET_CHECKPOINT,
                               .weights = &unread_weights_format},
    [FORMAT_CHECKPOINT] =
        {
            .names = checkpoint_names,
            .is_in_place = tfbundle_stands_for_checkpoint,
            .match = tfbundle_match_index,
            .implied_ending = ".index",
            .owns_path = tfbundle_is_shard_path,
            .diagnose = tfbundle_diagnose_index,
            .asset_kind = ASSET_CHECKPOINT,
            .weights = &tfbundle_format,
        },
    [FORMAT_CHECKPOINT_STATE] =
        {
            .match = tfbundle_match_state,
            .asset_kind = ASSET_CHECKPOINT,
        },
    [FORMAT_KERAS] =
        {
            .names = keras_names,
            .match = keras_match,
            .asset_kind = ASSET_GRAPH,
            .graph = &keras_format,
            .weights = &keras_weights_format,
        },
    [FORMAT_HDF5] = {.names = hdf5_names,
                     .has_telling_name = weight_file_has_telling_name,
                     .match = keras_match_weights,
                     .asset_kind = ASSET_CHECKPOINT,
                     .weights = &keras_weights_format},
    [FORMAT_TFLITE] =
        {
            .names = tflite_names,
            .match = tflite_match,
            .has_scales = true,
            .asset_kind = ASSET_GRAPH,
            .graph = &tflite_format,
            .weights = &held_weights_format,
        },
    [FORMAT_SAVED_MODEL] =
        {
            .match = tfgraph_match_saved_model,
            .is_promised = tfgraph_is_saved_model_path,
            .asset_kind = ASSET_SAVED_MODEL,
            .graph = &tfgraph_format,
        },
    [FORMAT_GRAPH_DEF] =
        {
            .names = graph_def_names,
            .match = tfgraph_match_graph_def,
            .asset_kind = ASSET_GRAPH,
            .graph = &tfgraph_format,
        },
    [FORMAT_META_GRAPH] =
        {
            .names = meta_graph_names,
            .match = tfgraph_match_meta_graph,
            .asset_kind = ASSET_META_GRAPH,
            .graph = &tfgraph_format,
        },
    [FORMAT_ONNX] =
        {
            .names = onnx_names,
            .match = onnx_match,
            .is_promised = onnx_is_model_path,
            .asset_kind = ASSET_GRAPH,
            .graph = &onnx_format,
            .weights = &held_weights_format,
        },
    [FORMAT_BARE_SUMMARY] =
        {
            .evidence = NEEDS_PATH,
            .match = bare_log_match,
            .log = &bare_log_format,
        },
    [FORMAT_MLFLOW_DATABASE] = {.sources = SOURCE_BIT(SOURCE_MLFLOW),
                                .names = mlflow_database_names,
                                .evidence = NEEDS_NAME,
                                .match = mlflow_match_database,
                                .log = &mlflow_database_format},
    [FORMAT_MLFLOW_META] = {.sources = SOURCE_BIT(SOURCE_MLFLOW),
                            .names = mlflow_meta_names,
                            .evidence = NEEDS_NAME,
                            .log = &mlflow_meta_format},
    [FORMAT_MLFLOW_NAME] = {.sources = SOURCE_BIT(SOURCE_MLFLOW),
                            .names = mlflow_name_names,
                            .evidence = NEEDS_NAME,
                            .log = &mlflow_name_format},
    [FORMAT_MLFLOW_METRIC] = {.sources = SOURCE_BIT(SOURCE_MLFLOW),
                              .evidence = NEEDS_NAME,
                              .owns_directory = mlflow_owns_metrics,
                              .log = &mlflow_metric_format},
    [FORMAT_MLFLOW_PARAM] = {.sources = SOURCE_BIT(SOURCE_MLFLOW),
                             .evidence = NEEDS_NAME,
                             .owns_directory = mlflow_owns_params,
                             .log = &mlflow_param_format},
    [FORMAT_WANDB] =
        {
            .sources = SOURCE_BIT(SOURCE_WANDB),
            .names = wandb_names,
            .evidence = NEEDS_NAME,
            .match = wandb_log_match,
            .log = &wandb_log_format,
        },
    [FORMAT_TRAINER_STATE] =
        {
            .sources = SOURCE_BIT(SOURCE_TRAINER_STATE),
            .names = trainer_state_names,
            .evidence = NEEDS_NAME,
            .is_copied_by_loggers = true,
            .match = trainer_state_match,
            .log = &trainer_state_format,
        },
    [FORMAT_HPARAM_FILE] = {.names = hparam_file_names,
                            .evidence = NEEDS_NAME,
                            .is_in_place = hparam_file_is_in_place,
                            .is_copied_by_loggers = true,
                            .log = &hparam_file_format},
    [FORMAT_RAY_ERROR] = {.sources = SOURCE_BIT(SOURCE_JSON),
                          .names = ray_error_names,
                          .evidence = NEEDS_NAME,
                          .log = &ray_error_format},
    [FORMAT_SACRED_RUN] = {.sources = SOURCE_BIT(SOURCE_JSON),
                           .names = sacred_run_names,
                           .evidence = NEEDS_NAME,
                           .is_in_place = sacred_run_is_in_place,
                           .log = &sacred_run_format},
    [FORMAT_TEXT_LOG] =
        {
            .sources = SOURCE_BIT(SOURCE_JSON) | SOURCE_BIT(SOURCE_CSV) | SOURCE_BIT(SOURCE_CONSOLE),
            .names = text_log_names,
            .evidence = NEEDS_NAME,
            .is_copied_by_loggers = true,
            .match = text_log_match,
            .owns_path = text_log_has_other_stream,
            .log = &text_log_format,
        },
    [FORMAT_BESIDE_WEIGHTS] = {.names = beside_weights_names, .is_in_place = weight_file_stands_alone},
};

const char format_unknown_text[] = "not a log, graph, SavedModel, checkpoint, record file or summary";

/* The text of a data set can look like a log. */
static bool is_loose(const struct format *format)
{
    return format->evidence == NEEDS_PATH || (format->log && log_is_known_by_content(format->log));
}

static struct detected detect(struct source *source, bool is_given)
{
    if (source->size == 0)
        return (struct detected){.is_empty = true};
    /* A safetensors file starts with a length, which can look like the start of compressed data. */
    struct file_head head = {.source = source,
                             .has_records = safetensors_starts(source) ? record_starts(source) : record_detect(source),
                             is_given};
    if (source->inflater && !head.has_records)
        return is_given && text_log_match(&head) ? (struct detected){&formats[FORMAT_TEXT_LOG], .is_text = true}
                                                 : (struct detected){0};
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const enum match match =
            formats[i].match && (is_given || !is_loose(&formats[i])) ? formats[i].match(&head) : MATCH_NONE;
        if (match == MATCH_TOO_SHORT)
            return (struct detected){.is_empty = true};
        if (match != MATCH_NONE)
            return (struct detected){.format = &formats[i], .is_text = match == MATCH_TEXT};
    }
    return (struct detected){.is_text = file_head_is_text(&head)};
}

struct detected format_detect(struct source *source)
{
    return detect(source, false);
}

struct detected format_detect_given(struct source *source)
{
    return detect(source, true);
}

const struct format *format_detect_weights(struct source *source)
{
    /* All HDF5 files have one reader, so libhdf5 need not be asked which kind this is. */
    return hdf5_starts(source) ? &formats[FORMAT_HDF5] : format_detect(source).format;
}

static bool is_data_shard(const char *base, const char *ending)
{
    const char *const of = strstr(base, "-of-");
    if (!of || of == base || !isdigit((uint8_t)of[-1]) || tfbundle_is_shard_path(base) || strstr(base, ".ckpt"))
        return false;
    const char *const total = of + strlen("-of-");
    const size_t digits = strspn(total, "0123456789");
    return digits && strcmp(total + digits, ending) == 0;
}

static bool fits_rule(const struct name_rule *rule, const char *base)
{
    if (rule->test == NAME_OF_TEXT_LOG)
        return log_name_ending(base) >= 0;
    if (rule->test == NAME_OF_SHARD)
        return is_data_shard(base, rule->text);
    if (rule->test == NAME_CONTAINS)
        return strstr(base, rule->text) != NULL;
    if (rule->test == NAME_CONTAINS_ANY_CASE)
        return strcasestr(base, rule->text) != NULL;
    const size_t len = strlen(base);
    const size_t ending_len = strlen(rule->text);
    /* Fast path: the last letter rules out most files. */
    if (!len || tolower((uint8_t)base[len - 1]) != rule->text[ending_len - 1])
        return false;
    if (rule->test == NAME_MATCHES)
        return fnmatch(rule->text, base, FNM_CASEFOLD) == 0;
    return len >= ending_len && strcasecmp(base + len - ending_len, rule->text) == 0;
}

bool format_has_name(const struct format *format, const char *base)
{
    for (const struct name_rule *rule = format->names; rule && rule->text; rule++)
        if (fits_rule(rule, base))
            return true;
    return false;
}

const struct format *format_by_name(const char *base)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (format_has_name(&formats[i], base))
            return &formats[i];
    return NULL;
}

const struct format *format_by_place(const char *path)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (format_has_name(&formats[i], path_base(path)) && (!formats[i].is_in_place || formats[i].is_in_place(path)))
            return &formats[i];
    return NULL;
}

const struct format *format_decided_by_name(const char *path)
{
    const struct format *const format = format_by_place(path);
    return format && format->evidence == NAME_DECIDES ? format : NULL;
}

bool format_add_any_weights(struct weights *w, struct source *source, const char *path, struct error *err)
{
    const struct format *format = format_detect_weights(source);
    /* A damaged file goes to the format that it is named for, which can say what is wrong with it. */
    format = format ? format : format_by_name(path_base(path));
    return (format && format->weights && format->weights->add ? format->weights : &pytorch_format)
        ->add(w, source, path, err);
}

const struct format *format_of_directory(const char *path)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].owns_directory && formats[i].owns_directory(path))
            return &formats[i];
    return NULL;
}
