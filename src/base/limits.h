/* Bounds on untrusted input, far above real use. Past one, the reader names it in a message and keeps the rest, unless
 * its comment says otherwise. man/limits.roff has those that a user may meet. */
#pragma once

#include <stdint.h>

/* Files and names. */
#define LIMIT_RECORD_BYTES (UINT64_C(2) << 30)
/* A compressed file may expand to LIMIT_INFLATED_BYTES plus LIMIT_INFLATED_RATIO times its own size. */
#define LIMIT_INFLATED_BYTES (UINT64_C(1) << 30)

enum {
    LIMIT_INFLATED_RATIO = 100,        /* see above */
    LIMIT_NAME_BYTES = 65536,          /* a longer tag is damage, and a longer name in a graph is cut */
    LIMIT_NESTING = 100,               /* levels of messages, and of trees on the screen */
    LIMIT_JSON_DEPTH = 2048,           /* levels */
    LIMIT_JSON_VALUES = 16 << 20,      /* in one document, where an object counts as 8 */
    LIMIT_RANK = 254,                  /* a shape with more axes is unknown */
    LIMIT_REGEX_STEPS = 1000000,       /* of backtracking on one name; then the regex is refused */
    LIMIT_LINKS_TO_DIRECTORY = 16,     /* further links to it are skipped, as loops are */
    LIMIT_TEXT_FILES = 1000,           /* up to this many of one kind in a directory are all opened */
    LIMIT_TEXT_FILES_ELSEWHERE = 32,   /* where nothing suggests logs; past it, a sample decides */
    LIMIT_TEXT_FOLDERS = 64,           /* in a directory; past it, a sample decides */
    LIMIT_WATCHES = 8192,              /* of inotify; other directories are polled */
    LIMIT_WATCHES_WITHOUT_LOGS = 1024, /* one with no logs is watched only below this many */
    LIMIT_CALLS_IN_FLIGHT = 96,        /* lookups, and as many reads, on a slow file system */
};

/* Graphs, in which a few bytes can declare a huge structure. */
enum {
    LIMIT_GRAPHS_IN_FILE = 10000,           /* in a SavedModel or a trace */
    LIMIT_SIZE_NAME_BYTES = 64,             /* a size with a longer name is shown as ? */
    LIMIT_ONNX_CALL_DEPTH = 32,             /* deeper calls are shown as unknown ops */
    LIMIT_ONNX_COPIED_BYTES = 256 << 20,    /* for the copies of functions; likewise */
    LIMIT_DECODED_TENSOR_BYTES = 256 << 20, /* of a tensor that is spelled out as a list */
    LIMIT_OP_OUTPUTS = 1 << 20,             /* of one op */
    LIMIT_GRAPH_TENSORS = 4 << 20,          /* beyond the first of each op */
    LIMIT_GRAPH_STEPS = 32 << 20,           /* spent matching the outputs of large signatures */
    LIMIT_MADE_NAME_BYTES = 64 << 20,       /* for each kind of name that we put together or repeat */
    LIMIT_GRAPH_SUMMARIES = 65536,          /* that are linked to their tensors */
    LIMIT_INLINED_ITEMS = 8 << 20,          /* the ops, edges and tensors that inlining adds */
    LIMIT_INLINED_DEPTH = 64,               /* deeper calls stay calls */
    LIMIT_SUMMARY_TAG_BYTES = 4 << 20,      /* the total for a graph's summary tags */
    LIMIT_EXAMPLE_SPEC_STEPS = 1 << 20,     /* to find the features that a model parses */
    LIMIT_DEFAULT_VALUES = 4096,            /* in a feature's default that --io prints */
    LIMIT_MARKED_RECORDS = 1 << 20,         /* faulty ones in a file; the rest are only counted */
    LIMIT_PAGE_LIST_LINES = 10000,          /* of one list in the Graph view's details */
};

/* Keras and TFLite models. Both can refer to one part many times, which counts each time. */
enum {
    LIMIT_KERAS_CONFIG_BYTES = 64 << 20, /* in a .keras file */
    LIMIT_KERAS_STEPS = 4 << 20,         /* one for each input and setting, about 64 for each call */
    LIMIT_TFLITE_BYTES = 256 << 20,      /* of memory for all but the weights */
};

/* Inferring shapes. Past these, a shape is unknown. */
enum {
    LIMIT_INFERRED_RANK = 16,          /* axes */
    LIMIT_FOLDED_ELEMENTS = 128,       /* of an integer tensor that is worked out for a shape */
    LIMIT_CALL_DEPTH = 64,             /* calls within calls */
    LIMIT_LOOP_ROUNDS = 16,            /* for a loop's shapes to settle */
    LIMIT_BRANCHES = 64,               /* of one Case */
    LIMIT_INFERENCE_STEPS = 8 << 20,   /* ops, inputs and outputs visited inside calls */
    LIMIT_INFERENCE_RATIO = 256,       /* of those visits to the graph's own size */
    LIMIT_INFERENCE_BYTES = 256 << 20, /* of shapes and values */
};

/* Checkpoints. Strings cannot be found by index, so a tensor of them is held whole, at 16 bytes more for each. */
#define LIMIT_STRING_TENSOR_BYTES (UINT64_C(1) << 30)

enum {
    LIMIT_TABLE_BYTES = 256 << 20,   /* for one block, and for all keys once their shared beginnings are written out */
    LIMIT_PARTITIONS = 16384,        /* of a variable, or pieces of a distributed tensor */
    LIMIT_ZIP_MEMBERS = 1 << 20,     /* of one archive */
    LIMIT_ZIP_NAME_BYTES = 64 << 20, /* of all its members */
    LIMIT_WEIGHTS_HEADER_BYTES = 100 << 20, /* a safetensors header, an index of shards or a pickle */
    LIMIT_UNTOLD_CHECKPOINTS = 64,          /* files in a directory whose names do not rule out a data set */
    LIMIT_UNTOLD_CHECKPOINTS_ELSEWHERE = 4, /* the same outside a PATH and away from logs */
    LIMIT_SHARDS = 16384,                   /* or files of ranks, in one checkpoint */
    LIMIT_PICKLE_STACK = 1 << 20,           /* items */
    LIMIT_PICKLE_OBJECTS = 8 << 20,         /* with the references to them */
    LIMIT_CHECKPOINT_VALUES = 4 << 20,      /* that are visited, each once for every path to it */
    LIMIT_REPEATED_VALUES = 128 << 10,      /* of those, within containers that are visited again */
    LIMIT_LISTED_BYTES = 256 << 20,         /* the keys and plain values of a PyTorch file */
    LIMIT_REPEATED_ELEMENTS = 256 << 20,    /* of a PyTorch view that repeats its storage's */
    LIMIT_HELD_STORAGE_BYTES = 1 << 30,     /* of a tensor that must be read whole, as a compressed one is */
    LIMIT_GGUF_ENTRIES = 256 << 10,         /* tensors, and values in the metadata */
    LIMIT_WEIGHT_KEY_BYTES = 4096,      /* in a distributed checkpoint; a longer path in HDF5 is not named by layer */
    LIMIT_MODEL_TEXT_BYTES = 64 << 20,  /* of TorchScript code, or of a model's assets */
    LIMIT_KERAS_SEARCHED_LAYERS = 4096, /* for the name of each group of weights */
    /* The process that runs libhdf5. */
    LIMIT_CONFINED_CPU_SECONDS = 10, /* to list a file or read a dataset */
    LIMIT_CONFINED_SECONDS = 120,    /* for the same, by the clock */
    LIMIT_CONFINED_BYTES = 1 << 30,  /* of memory */
};

/* Computing a value. Work is counted in multiply-adds, and other operations count as the multiply-adds that would take
 * as long. */
#define LIMIT_EVALUATED_BYTES (UINT64_C(2) << 30)
#define LIMIT_EVALUATED_WORK UINT64_C(200000000000)

enum {
    LIMIT_NPY_HEADER_BYTES = 64 << 10,   /* in a feed */
    LIMIT_FED_EXAMPLES = 65536,          /* in one feed */
    LIMIT_FED_EXAMPLE_BYTES = 256 << 20, /* as they are serialized, and for each feature once it is parsed */
    LIMIT_TRIED_SIGNATURES = 16,         /* in which a name and its feeds are looked for */
    LIMIT_PROPOSED_FEEDS = 256,          /* for missing inputs */
    LIMIT_PROPOSED_BYTES = 256 << 20,    /* of all those */
};

/* Comparing two models. */
enum {
    LIMIT_DIFFERENCES = 1000000,           /* the comparison stops there */
    LIMIT_COMPARISON_STEPS = 64 << 20,     /* through the nodes, edges and attributes of all signatures and functions */
    LIMIT_WEIGHT_SEARCH_STEPS = 256 << 20, /* for the variables that a graph gives no key for */
};

/* Serialized messages. */
enum {
    LIMIT_BARE_MESSAGE_BYTES = 256 << 20, /* a file that is not made of records is read whole */
    LIMIT_EXAMPLE_FEATURES = 1 << 20,     /* in one Example */
    LIMIT_DECODED_REPEATS = 1024,         /* of the elements that a tensor declares but does not store */
};

/* Logged values. */
enum {
    LIMIT_HISTOGRAM_BUCKETS = 1 << 20,           /* in one histogram */
    LIMIT_PR_THRESHOLDS = 1 << 17,               /* in one curve */
    LIMIT_MEDIA_ITEMS = 1 << 16,                 /* images or clips in one entry */
    LIMIT_IMAGE_PIXELS = 64 << 20,               /* a larger image is not drawn, but can be saved */
    LIMIT_RECORD_IMAGES = 16,                    /* that are drawn of one record */
    LIMIT_ENTRY_PIXELS = 4 * LIMIT_IMAGE_PIXELS, /* of all the images in one entry */
    LIMIT_JPEG_SCANS = 100,                      /* each costs a pass over the image, and takes only a few bytes */
    LIMIT_TEXT_CELLS = 1 << 20,                  /* strings in one entry */
    LIMIT_TEXT_BYTES = 256 << 20,                /* of one entry */
    LIMIT_HPARAMS_BYTES = 1 << 20,               /* of text taken for hyperparameters, or of a W&B setting */
    LIMIT_HPARAMS = 10000,                       /* in one file or text */
    LIMIT_KEY_BYTES = 512,                       /* of a hyperparameter, or a key in a log */
    LIMIT_YAML_DEPTH = 32,                       /* levels */
    LIMIT_YAML_STEPS = 4 << 20,                  /* values and bytes, with aliases written out */
    LIMIT_ROLLED_BACK_BYTES = 1 << 30,           /* that an unfinished transaction has changed in MLflow's database */
    LIMIT_LINE_BYTES = 4 << 20,                  /* of a CSV or JSON-lines log */
    LIMIT_TABLE_FIELDS = 65536,                  /* columns */
    LIMIT_LINES_BEFORE_HEADER = 20,              /* in a CSV file */
    LIMIT_LINES_IN_ROW = 64,                     /* with quoted line breaks */
    LIMIT_SURVEYED_ROWS = 1000,                  /* within which the step must advance for a file to be a log */
    LIMIT_SURVEYED_BYTES = 1 << 20,              /* past this, three lines decide that */
    LIMIT_NEWEST_FIRST_BYTES = 32 << 20,         /* of a table that must be read from its end */
    LIMIT_FOUND_DOCUMENT_BYTES = 16 << 20,       /* of a JSON document that a walk found, but for a state */
    LIMIT_LABEL_BYTES = 128,                     /* of a cell that names a run or a tag */
    LIMIT_ROW_GROUPS = 4096,                     /* runs that a table's rows are divided into */
    LIMIT_TAG_GROUPS = 256,                      /* labels that become parts of tags */
    LIMIT_NOTES = 20,                            /* messages about one file */
    LIMIT_REORDERED_POINTS = 32768,              /* that a late MLflow point is moved back past */
    LIMIT_WHOLE_LOG_BYTES = 256 << 20,           /* of a JSON document, or text in UTF-16 */
};

/* W&B files. */
enum {
    LIMIT_WANDB_RECORD_BYTES = 64 << 20,  /* for a row of the history */
    LIMIT_WANDB_OTHER_BYTES = 8 << 20,    /* for a record that is unpacked whole */
    LIMIT_WANDB_ITEMS = 1 << 20,          /* values in such a row */
    LIMIT_CONSOLE_REACH_BYTES = 32 << 20, /* of the file before an entry */
};

/* Console logs. */
enum {
    LIMIT_CONSOLE_LINE_BYTES = 64 << 10,        /* a longer line is only text, and only its start is shown */
    LIMIT_CONSOLE_NUMBERS = 1024,               /* in a line */
    LIMIT_CONSOLE_NAME_BYTES = 96,              /* of a value */
    LIMIT_CONSOLE_HEADER_BYTES = 256,           /* of a printed table */
    LIMIT_CONSOLE_DETAIL_BYTES = 512,           /* of a failure, which is cut there */
    LIMIT_PATTERN_GROUPS = 64,                  /* in --pattern */
    LIMIT_CONSOLE_TAGS = 2000,                  /* names that were printed only once give way to new ones */
    LIMIT_CONSOLE_WRITERS = 33,                 /* with the one for lines that name none */
    LIMIT_CONSOLE_BUFFERED_LINES = 2048,        /* that get their steps from a bar */
    LIMIT_CONSOLE_SEARCH_BYTES = 64 << 20,      /* read without finding a curve or a failure */
    LIMIT_CONSOLE_SEARCH_ANY_BYTES = 256 << 10, /* the same for a file that is not named like a log */
};

#define LIMIT_CONSOLE_STEP 1e15

/* Joining the sources of a job. Past these, sources stay separate runs. */
enum {
    LIMIT_JOB_SOURCES = 32,        /* in one job */
    LIMIT_JOB_TWINS = 24,          /* sources with one source's curve that are compared with it */
    LIMIT_JOB_TAGS = 6,            /* of a source, that are compared */
    LIMIT_JOB_CURVES = 64,         /* of those tags, counting each try */
    LIMIT_JOB_OUTPUTS = 64,        /* places that a source names */
    LIMIT_JOB_OUTPUT_BYTES = 1024, /* of one such place */
    LIMIT_JOB_TRY_PAIRS = 20000,   /* past it, later tries are compared only at round steps */
    LIMIT_OVERRIDES = 64,          /* in the title of a Hydra job */
};

/* Processes, GPUs and Slurm. */
enum {
    LIMIT_OPEN_FILES = 1024,           /* that are looked at, for each process */
    LIMIT_COMMAND_BYTES = 2048,        /* that are read of a command line */
    LIMIT_PROC_FILE_BYTES = 1 << 20,   /* that are read of the environment and the maps */
    LIMIT_GPUS = 64,                   /* in a report */
    LIMIT_GPU_REPORT_BYTES = 1 << 20,  /* from nvidia-smi */
    LIMIT_JOB_ID_BYTES = 21,           /* of a Slurm job's id */
    LIMIT_SLURM_JOBS = 2000,           /* in one call */
    LIMIT_SLURM_REPLY_BYTES = 8 << 20, /* from squeue or sacct */
    LIMIT_SEARCHED_DIRECTORIES = 5000, /* by --running, for each job */
    LIMIT_SEARCH_DEPTH = 8,            /* of those directories */
};

/* Other hosts. */
enum {
    LIMIT_HOSTS = 256,              /* at once */
    LIMIT_BANNER_BYTES = 1 << 20,   /* that a login script prints */
    LIMIT_PACKET_BYTES = 1 << 30,   /* a larger one ends the connection */
    LIMIT_REMOTE_PATH_BYTES = 8192, /* so does a longer path */
    LIMIT_FETCHED_ENTRIES = 4096,   /* in one request */
    LIMIT_SILENT_SECONDS = 20,      /* after which a host is lost */
    LIMIT_UNHEARD_SECONDS = 600,    /* after which the far side ends */
};

/* The terminal's replies to queries. */
enum {
    LIMIT_REPLY_BYTES = 256, /* a longer reply is not understood */
    LIMIT_CELL_PIXELS = 128, /* along a side; more counts as no size */
};

/* The Text view. */
enum {
    LIMIT_SHOWN_TEXT_BYTES = 4 << 20, /* of one entry */
    LIMIT_SHOWN_TEXT_LINES = 200000,  /* likewise */
    LIMIT_TEXT_MATCHES = 100000,      /* of a search */
    LIMIT_TABLE_COLUMNS = 256,        /* further cells are joined to the last */
    LIMIT_DIFF_LINES = 2000,          /* past it, all between the common start and end is replaced */
};

/* The configuration, saved views and the command line for a view. */
enum {
    LIMIT_SETTINGS_FILE_BYTES = 4 << 20,   /* a larger file is neither read nor written */
    LIMIT_SETTING_VALUE_BYTES = 128 << 10, /* a longer value is skipped */
    LIMIT_VIEW_METRICS = 1000,             /* in the table of runs */
    LIMIT_DEFINITIONS = 100,               /* of --define */
    LIMIT_DEFINITION_TERMS = 100,          /* in one of them */
    LIMIT_MEAN_POINTS = 100000,            /* in mean(x, N) */
    LIMIT_SAVED_VIEWS = 500,               /* the oldest are removed, those without a name first */
    LIMIT_SEEN_RUNS = 200,                 /* that a view remembers of the last visit */
    LIMIT_NAMES_IN_COMMAND = 200,          /* runs or tags */
};
