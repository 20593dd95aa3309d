/* The fuzz targets. libFuzzer drives them through entry.c, and `make check` through replay.c. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "data/tensor.h"
#include "format/batch.h"
#include "format/tfevents/event.h"
#include "graph/graph.h"

typedef VEC(struct buffer) seed_list;

struct target {
    const char *name;
    void (*run)(struct bytes input);
    /* Appends the inputs that it can make of one fixture. */
    void (*sow)(seed_list *out, const char *path, struct bytes content);
};

// clang-format off
#define TARGETS(X) \
    X(graph) \
    X(values) \
    X(graph_text) \
    X(keras) X(tflite) \
    X(records) \
    X(checkpoint) \
    X(safetensors) X(pytorch) X(pickle) X(single_file) \
    X(gguf) X(npz) X(hdf5) X(weight_keys) X(distributed) \
    X(onnx) X(onnx_ops) \
    X(messages) X(model_messages) X(link) \
    X(wire_walk) \
    X(queries) X(definitions) \
    X(settings) \
    X(monitor) \
    X(replies) \
    X(shapes) \
    X(kernels) X(evaluator) X(feeds) X(example_feeds) \
    X(layer_list) \
    X(differences) \
    X(text_logs) X(json) X(console) \
    X(wandb)
// clang-format on

#define AS_DECLARATION(name) extern const struct target name##_target;
TARGETS(AS_DECLARATION)

/* NULL past the last. */
const struct target *target_at(size_t index);
/* From tests/data and share/demo, with no two alike. */
seed_list target_seeds(const struct target *t, const char *source_root);
void seeds_free(seed_list *seeds);

/* For `sow`. A long input is cut short. */
void seed_add(seed_list *out, struct bytes input);
/* Visits a sample of the events in a file, if it holds any. */
void sow_events(seed_list *out, struct bytes file, void (*visit)(seed_list *, struct bytes, const struct event *));
/* The string in a summary's first value, if that belongs to the plugin. */
void sow_plugin_string(seed_list *out, const struct event *e, const char *plugin);

/* What a target finds wrong is a crash, as what a sanitizer finds is. */
#define INSIST(condition) ((condition) ? (void)0 : insist_failed(#condition, __FILE__, __LINE__))
_Noreturn void insist_failed(const char *condition, const char *file, int line);

/* Adds a log to the model's one run, with what the batch holds, and settles the model. */
void load_batch(struct model *m, struct batch *batch);
/* Ask what the views and modes would. */
void question_tensor(const struct tensor *t);
/* Links the graphs, and frees them. */
void question_graphs(graph_defs *defs);
