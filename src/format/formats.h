/* The table of file formats: how each is named, how its content is recognised, and what reads it. Any thread. */
#pragma once

#include "format/detect.h"
#include "model/asset.h"

struct log_format;
struct graph_format;
struct weights;
struct weights_format;

/* Content is tried against the formats in this order. */
enum format_id {
    FORMAT_TFEVENTS,
    FORMAT_WANDB,
    FORMAT_TFRECORD, /* any other TFRecord file */
    FORMAT_SAFETENSORS,
    FORMAT_PYTORCH,
    FORMAT_SHARD_INDEX, /* of safetensors or PyTorch shards */
    FORMAT_DISTRIBUTED,
    FORMAT_GGUF,
    FORMAT_NPZ,
    FORMAT_UNREAD_WEIGHTS,
    FORMAT_CHECKPOINT,       /* a bundle's index, or the single file that came before bundles */
    FORMAT_CHECKPOINT_STATE, /* the text file that names the latest checkpoint */
    FORMAT_KERAS,
    FORMAT_HDF5, /* with no model's configuration */
    FORMAT_TFLITE,
    FORMAT_SAVED_MODEL,
    FORMAT_GRAPH_DEF,
    FORMAT_META_GRAPH,
    FORMAT_ONNX,
    FORMAT_BARE_SUMMARY,
    FORMAT_MLFLOW_DATABASE,
    FORMAT_MLFLOW_META,
    FORMAT_MLFLOW_NAME,
    FORMAT_MLFLOW_METRIC,
    FORMAT_MLFLOW_PARAM,
    FORMAT_TRAINER_STATE,
    FORMAT_HPARAM_FILE,
    FORMAT_RAY_ERROR,
    FORMAT_SACRED_RUN,
    FORMAT_TEXT_LOG,
    FORMAT_BESIDE_WEIGHTS, /* names that may be anything, and are looked into only beside a checkpoint */
    FORMAT_COUNT,
};

enum name_test {
    NAME_ENDS_ANY_CASE,
    NAME_CONTAINS,
    NAME_CONTAINS_ANY_CASE,
    NAME_MATCHES,     /* a shell pattern that ends in plain text, in any case */
    NAME_OF_TEXT_LOG, /* see table/log_names.h; the text is not used */
    NAME_OF_SHARD,    /* ends like -00000-of-01024 and then the text, and is not part of a checkpoint */
};

struct name_rule {
    enum name_test test;
    const char *text; /* NULL ends a list */
};

/* What a file found in a directory must match to be treated as a format. A PATH needs only the content. */
enum format_evidence {
    NEEDS_CONTENT, /* the content must match; the name may be that of any format */
    NEEDS_NAME_AND_CONTENT,
    NAME_DECIDES, /* also for a PATH, and whatever the content: its reader says what is wrong with it */
    NEEDS_PATH,   /* tried only on a PATH, since the test is loose or reads the whole file */
    NEEDS_NAME, /* for logs only: the file is followed even while it is empty or damaged, and its reader validates it */
};

struct format {
    uint32_t sources; /* for --from, the SOURCE_BIT of each source that it may be; 0 if --from does not apply */
    const struct name_rule *names; /* of the files that a walk opens; may be NULL */
    enum format_evidence evidence;
    /* Optional. Whether a file with a matching name is in a location where this format is expected. */
    bool (*is_in_place)(const char *path);
    /* Optional, for a format that data sets also use, with a file for each sample. Whether the path shows that the file
     * is not such a sample. Other files are accepted only where a directory has few of them. Does no I/O. */
    bool (*has_telling_name)(const char *path);
    bool is_copied_by_loggers; /* W&B and MLflow keep copies of such files, which would duplicate a job's runs */
    /* Optional. Whether every file under the directory, whatever its name, is of this format and belongs to the run of
     * the directory above. Called for each directory, so it should look only at the path. */
    bool (*owns_directory)(const char *path);
    enum match (*match)(struct file_head *head); /* NULL if it is never detected by content */
    const char *implied_ending;                  /* a suffix that users omit, such as .index; may be NULL */
    /* Optional. Whether a file whose content no format knows is a part of this one, such as a shard of raw data. */
    bool (*owns_path)(const char *path);
    /* Optional. Whether the path implies this format, so that other content is a problem worth reporting. */
    bool (*is_promised)(const char *path);
    /* Optional. For a file that is empty or unknown: what is wrong, if it must have been of this format; else NULL. */
    const char *(*diagnose)(const char *path);

    bool has_scales;            /* its tensors may be quantized */
    enum asset_kind asset_kind; /* ASSET_NONE for a log */
    const struct log_format *log;
    const struct graph_format *graph;
    const struct weights_format *weights;
};

extern const struct format formats[FORMAT_COUNT];

static inline const struct format *format_of(struct format_ref ref)
{
    return &formats[ref.id];
}

static inline struct format_ref format_ref_to(const struct format *format)
{
    return (struct format_ref){(uint8_t)(format - formats)};
}

/* What to say of a PATH that is in none of the formats. */
extern const char format_unknown_text[];

struct detected {
    const struct format *format; /* NULL if the content is unknown or empty */
    bool is_empty;               /* or too short to tell */
    bool is_text;
};

/* Detects by content alone. If the records are compressed, the source is left in inflating mode. */
struct detected format_detect(struct source *source);
/* The same for a file that was given as a PATH. */
struct detected format_detect_given(struct source *source);
/* The same for a file that is to be opened as a checkpoint; NULL if its content is unknown. */
const struct format *format_detect_weights(struct source *source);

bool format_has_name(const struct format *format, const char *base);
/* The first format whose files are named like this, or NULL. */
const struct format *format_by_name(const char *base);
/* The same for a file that a walk has found. */
const struct format *format_by_place(const char *path);
/* The format for which the name alone decides, or NULL. */
const struct format *format_decided_by_name(const char *path);
/* The weights_adder of the format that a part of a checkpoint is in. */
bool format_add_any_weights(struct weights *w, struct source *source, const char *path, struct error *err);
/* The format that owns the directory, or NULL. */
const struct format *format_of_directory(const char *path);

static inline bool format_needs_only_name(const struct format *format)
{
    return format && format->evidence == NEEDS_NAME;
}
