/* Bounds on untrusted input, far above real use. man/limits.roff says what happens past each. */
#pragma once

#include <stdint.h>

/* Files and names. */
#define LIMIT_RECORD_BYTES (UINT64_C(2) << 30)
/* A compressed file may expand to LIMIT_INFLATED_BYTES plus LIMIT_INFLATED_RATIO times its own size. */
#define LIMIT_INFLATED_BYTES (UINT64_C(1) << 30)

enum {
    LIMIT_INFLATED_RATIO = 100,
    LIMIT_NAME_BYTES = 65536,
    LIMIT_NESTING = 100,
    LIMIT_JSON_DEPTH = 2048,
    LIMIT_JSON_VALUES = 16 << 20,
    LIMIT_RANK = 254,
    LIMIT_REGEX_STEPS = 1000000,
    LIMIT_LINKS_TO_DIRECTORY = 16,
    LIMIT_TEXT_FILES = 1000, /* up to this many of one kind in a directory are all opened */
    LIMIT_TEXT_FILES_ELSEWHERE = 32,
    LIMIT_TEXT_FOLDERS = 64,
    LIMIT_WATCHES = 8192,
    LIMIT_WATCHES_WITHOUT_LOGS = 1024,
    LIMIT_CALLS_IN_FLIGHT = 96,
};

/* Graphs, in which a few bytes can declare a huge structure. */
enum {
    LIMIT_GRAPHS_IN_FILE = 10000,
    LIMIT_SIZE_NAME_BYTES = 64,
    LIMIT_ONNX_CALL_DEPTH = 32,
    LIMIT_ONNX_COPIED_BYTES = 256 << 20,
    LIMIT_DECODED_TENSOR_BYTES = 256 << 20,
    LIMIT_OP_OUTPUTS = 1 << 20,
    LIMIT_GRAPH_TENSORS = 4 << 20,    /* beyond the first of each op */
    LIMIT_GRAPH_STEPS = 32 << 20,     /* spent matching the outputs of large signatures */
    LIMIT_MADE_NAME_BYTES = 64 << 20, /* for each kind of name that we put together or repeat */
    LIMIT_GRAPH_SUMMARIES = 65536,
    LIMIT_INLINED_ITEMS = 8 << 20, /* the ops, edges and tensors that inlining adds */
    LIMIT_INLINED_DEPTH = 64,
    LIMIT_SUMMARY_TAG_BYTES = 4 << 20, /* the total for a graph's summary tags */
    LIMIT_EXAMPLE_SPEC_STEPS = 1 << 20,
    LIMIT_DEFAULT_VALUES = 4096,
    LIMIT_MARKED_RECORDS = 1 << 20,
    LIMIT_PAGE_LIST_LINES = 10000,
};

/* Keras and TFLite models. Both can refer to one part many times, which counts each time. */
enum {
    LIMIT_KERAS_CONFIG_BYTES = 64 << 20,
    LIMIT_KERAS_STEPS = 4 << 20,
    LIMIT_TFLITE_BYTES = 256 << 20, /* of memory for all but the weights */
};

/* Inferring shapes. */
enum {
    LIMIT_INFERRED_RANK = 16,
    LIMIT_FOLDED_ELEMENTS = 128,
    LIMIT_CALL_DEPTH = 64,
    LIMIT_LOOP_ROUNDS = 16,
    LIMIT_BRANCHES = 64,
    LIMIT_INFERENCE_STEPS = 8 << 20, /* ops, inputs and outputs visited inside calls */
    LIMIT_INFERENCE_RATIO = 256,     /* of those visits to the graph's own size */
    LIMIT_INFERENCE_BYTES = 256 << 20,
};

/* Checkpoints. Strings cannot be found by index, so a tensor of them is held whole, at 16 bytes more for each. */
#define LIMIT_STRING_TENSOR_BYTES (UINT64_C(1) << 30)

enum {
    LIMIT_TABLE_BYTES = 256 << 20, /* for one block, and for all keys once their shared beginnings are written out */
    LIMIT_PARTITIONS = 16384,
    LIMIT_ZIP_MEMBERS = 1 << 20,
    LIMIT_ZIP_NAME_BYTES = 64 << 20,
    LIMIT_WEIGHTS_HEADER_BYTES = 100 << 20, /* a safetensors header, an index of shards or a pickle */
    LIMIT_UNTOLD_CHECKPOINTS = 64,          /* files in a directory whose names do not rule out a data set */
    LIMIT_UNTOLD_CHECKPOINTS_ELSEWHERE = 4,
    LIMIT_SHARDS = 16384,
    LIMIT_PICKLE_STACK = 1 << 20,
    LIMIT_PICKLE_OBJECTS = 8 << 20,
    LIMIT_CHECKPOINT_VALUES = 4 << 20, /* that are visited, each once for every path to it */
    LIMIT_REPEATED_VALUES = 128 << 10, /* of those, within containers that are visited again */
    LIMIT_LISTED_BYTES = 256 << 20,    /* the keys and plain values of a PyTorch file */
    LIMIT_REPEATED_ELEMENTS = 256 << 20,
    LIMIT_HELD_STORAGE_BYTES = 1 << 30,
    LIMIT_GGUF_ENTRIES = 256 << 10,
    LIMIT_WEIGHT_KEY_BYTES = 4096,      /* in a distributed checkpoint; a longer path in HDF5 is not named by layer */
    LIMIT_MODEL_TEXT_BYTES = 64 << 20,  /* of TorchScript code, or of a model's assets */
    LIMIT_KERAS_SEARCHED_LAYERS = 4096, /* for the name of each group of weights */
    /* The process that runs libhdf5. */
    LIMIT_CONFINED_CPU_SECONDS = 10,
    LIMIT_CONFINED_SECONDS = 120,
    LIMIT_CONFINED_BYTES = 1 << 30,
};

/* Computing a value. Work is counted in multiply-adds, and other operations count as the multiply-adds that would take
 * as long. */
#define LIMIT_EVALUATED_BYTES (UINT64_C(2) << 30)
#define LIMIT_EVALUATED_WORK UINT64_C(200000000000)

enum {
    LIMIT_NPY_HEADER_BYTES = 64 << 10,
    LIMIT_FED_EXAMPLES = 65536,
    LIMIT_FED_EXAMPLE_BYTES = 256 << 20, /* as they are serialized, and for each feature once it is parsed */
    LIMIT_TRIED_SIGNATURES = 16,
    LIMIT_PROPOSED_FEEDS = 256,
    LIMIT_PROPOSED_BYTES = 256 << 20,
};

/* Comparing two models. */
enum {
    LIMIT_DIFFERENCES = 1000000,
    LIMIT_COMPARISON_STEPS = 64 << 20,     /* through the nodes, edges and attributes of all signatures and functions */
    LIMIT_WEIGHT_SEARCH_STEPS = 256 << 20, /* for the variables that a graph gives no key for */
};

/* Serialized messages. */
enum {
    LIMIT_BARE_MESSAGE_BYTES = 256 << 20, /* a file that is not made of records is read whole */
    LIMIT_EXAMPLE_FEATURES = 1 << 20,
    LIMIT_DECODED_REPEATS = 1024, /* of the elements that a tensor declares but does not store */
};

/* Logged values. */
enum {
    LIMIT_HISTOGRAM_BUCKETS = 1 << 20,
    LIMIT_PR_THRESHOLDS = 1 << 17,
    LIMIT_MEDIA_ITEMS = 1 << 16,
    LIMIT_IMAGE_PIXELS = 64 << 20,
    LIMIT_RECORD_IMAGES = 16,
    LIMIT_ENTRY_PIXELS = 4 * LIMIT_IMAGE_PIXELS,
    LIMIT_JPEG_SCANS = 100, /* each costs a pass over the image, and takes only a few bytes */
    LIMIT_TEXT_CELLS = 1 << 20,
    LIMIT_TEXT_BYTES = 256 << 20,
    LIMIT_HPARAMS_BYTES = 1 << 20, /* of text that is taken for hyperparameters */
    LIMIT_HPARAMS = 10000,
    LIMIT_KEY_BYTES = 512,
    LIMIT_YAML_DEPTH = 32,
    LIMIT_YAML_STEPS = 4 << 20, /* values and bytes, with aliases written out */
    LIMIT_ROLLED_BACK_BYTES = 1 << 30,
    LIMIT_LINE_BYTES = 4 << 20,
    LIMIT_TABLE_FIELDS = 65536,
    LIMIT_LINES_BEFORE_HEADER = 20,
    LIMIT_LINES_IN_ROW = 64,
    LIMIT_SURVEYED_ROWS = 1000,
    LIMIT_SURVEYED_BYTES = 1 << 20,
    LIMIT_NEWEST_FIRST_BYTES = 32 << 20,
    LIMIT_FOUND_DOCUMENT_BYTES = 16 << 20,
    LIMIT_LABEL_BYTES = 128,
    LIMIT_ROW_GROUPS = 4096,
    LIMIT_TAG_GROUPS = 256,
    LIMIT_NOTES = 20,
    LIMIT_REORDERED_POINTS = 32768,
    LIMIT_WHOLE_LOG_BYTES = 256 << 20,
};

/* W&B files. */
enum {
    LIMIT_WANDB_RECORD_BYTES = 64 << 20,
    LIMIT_WANDB_OTHER_BYTES = 8 << 20, /* for a record that is unpacked whole */
    LIMIT_WANDB_ITEMS = 1 << 20,
    LIMIT_CONSOLE_REACH_BYTES = 32 << 20, /* of the file before an entry */
};

/* Console logs. */
enum {
    LIMIT_CONSOLE_LINE_BYTES = 64 << 10,
    LIMIT_CONSOLE_NUMBERS = 1024, /* in a line */
    LIMIT_CONSOLE_NAME_BYTES = 96,
    LIMIT_CONSOLE_HEADER_BYTES = 256,
    LIMIT_CONSOLE_DETAIL_BYTES = 512,
    LIMIT_PATTERN_GROUPS = 64,
    LIMIT_CONSOLE_TAGS = 2000,
    LIMIT_CONSOLE_WRITERS = 33, /* with the one for lines that name none */
    LIMIT_CONSOLE_BUFFERED_LINES = 2048,
    LIMIT_CONSOLE_SEARCH_BYTES = 64 << 20,      /* read without finding a curve or a failure */
    LIMIT_CONSOLE_SEARCH_ANY_BYTES = 256 << 10, /* the same for a file that is not named like a log */
};

#define LIMIT_CONSOLE_STEP 1e15

/* Joining the sources of a job. */
enum {
    LIMIT_JOB_SOURCES = 32,
    LIMIT_JOB_TWINS = 24,   /* sources with one source's curve that are compared with it */
    LIMIT_JOB_TAGS = 6,     /* of a source, that are compared */
    LIMIT_JOB_CURVES = 64,  /* of those tags, counting each try */
    LIMIT_JOB_OUTPUTS = 64, /* places that a source names */
    LIMIT_JOB_OUTPUT_BYTES = 1024,
    LIMIT_JOB_TRY_PAIRS = 20000,
    LIMIT_OVERRIDES = 64, /* in the title of a Hydra job */
};

/* Processes, GPUs and Slurm. */
enum {
    LIMIT_OPEN_FILES = 1024, /* that are looked at, for each process */
    LIMIT_COMMAND_BYTES = 2048,
    LIMIT_PROC_FILE_BYTES = 1 << 20,
    LIMIT_GPUS = 64,
    LIMIT_GPU_REPORT_BYTES = 1 << 20,
    LIMIT_JOB_ID_BYTES = 21,
    LIMIT_SLURM_JOBS = 2000, /* in one call */
    LIMIT_SLURM_REPLY_BYTES = 8 << 20,
    LIMIT_SEARCHED_DIRECTORIES = 5000, /* by --running, for each job */
    LIMIT_SEARCH_DEPTH = 8,
};

/* Other hosts. */
enum {
    LIMIT_HOSTS = 256,
    LIMIT_BANNER_BYTES = 1 << 20, /* that a login script prints */
    LIMIT_PACKET_BYTES = 1 << 30,
    LIMIT_REMOTE_PATH_BYTES = 8192,
    LIMIT_FETCHED_ENTRIES = 4096, /* in one request */
    LIMIT_SILENT_SECONDS = 20,    /* after which a host is lost */
    LIMIT_UNHEARD_SECONDS = 600,  /* after which the far side ends */
};

/* The terminal's replies to queries. */
enum {
    LIMIT_REPLY_BYTES = 256,
    LIMIT_CELL_PIXELS = 128,
};

/* The Text view. */
enum {
    LIMIT_SHOWN_TEXT_BYTES = 4 << 20,
    LIMIT_SHOWN_TEXT_LINES = 200000,
    LIMIT_TEXT_MATCHES = 100000,
    LIMIT_TABLE_COLUMNS = 256,
    LIMIT_DIFF_LINES = 2000,
};

/* The configuration, saved views and the command line for a view. */
enum {
    LIMIT_SETTINGS_FILE_BYTES = 4 << 20,
    LIMIT_SETTING_VALUE_BYTES = 128 << 10,
    LIMIT_VIEW_METRICS = 1000,
    LIMIT_DEFINITIONS = 100,
    LIMIT_DEFINITION_TERMS = 100,
    LIMIT_MEAN_POINTS = 100000,
    LIMIT_SAVED_VIEWS = 500,
    LIMIT_SEEN_RUNS = 200,
    LIMIT_NAMES_IN_COMMAND = 200,
};
