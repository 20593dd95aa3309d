/* Examples for --feed, as JSON, pasted bytes or a file, through a parser with a feature of each layout. */
#include "base/path.h"
#include "format/graph_format.h"
#include "fuzz/fuzz.h"
#include "load/fetch/example_feed.h"
#include "support/files.h"

#define STRINGS(name, shape, values)                                                                                  \
    "node { name: '" name "' op: 'Const' attr { key: 'dtype' value { type: DT_STRING } } attr { key: 'value' value {" \
    " tensor { dtype: DT_STRING tensor_shape { dim { size: " shape " } } " values " } } } }"

static const char model[] =
    "node { name: 'in' op: 'Placeholder' attr { key: 'dtype' value { type: DT_STRING } } }" STRINGS("none", "0", "")
        STRINGS("sparse", "1", "string_val: 's'") STRINGS("ragged", "1", "string_val: 'r'")
            STRINGS("dense", "2", "string_val: ['d', 'p']")
                STRINGS("default", "1",
                        "string_val: '?'") "node { name: 'parse' op: 'ParseExampleV2' input: ['in', 'none', 'sparse', "
                                           "'dense', 'ragged', 'default', 'default']"
                                           " attr { key: 'num_sparse' value { i: 1 } } attr { key: 'sparse_types' "
                                           "value { list { type: DT_INT64 } } }"
                                           " attr { key: 'Tdense' value { list { type: [DT_STRING, DT_STRING] } } }"
                                           " attr { key: 'dense_shapes' value { list { shape { } shape { dim { size: "
                                           "-1 } dim { size: 2 } } } } }"
                                           " attr { key: 'ragged_value_types' value { list { type: DT_FLOAT } } }"
                                           " attr { key: 'ragged_split_types' value { list { type: DT_INT32 } } } }";

static struct graph *read_model(void)
{
    struct source source;
    graph_defs defs = {0};
    source_open_memory(&source, bytes_of(model));
    INSIST(tfgraph_format.read_file(&source, &defs, &(struct error){0}));
    struct graph *const g = graph_link(defs.at);
    VEC_FREE(&defs);
    source_close(&source);
    return g;
}

static void feed(const char *value, const struct example_spec *spec)
{
    struct arena arena = {0};
    struct error err = {0};
    fed_list parsed = {0};
    const struct array *const serialized = example_feed_read(value, spec, (struct shape){0}, &arena, &err);
    const bool is_fed = serialized && example_feed_parse(serialized, spec, &parsed, &arena, &err);
    INSIST(is_fed ? parsed.len == 7 : err.text[0]);
    VEC_FREE(&parsed);
    arena_free(&arena);
}

static void run(struct bytes input)
{
    struct graph *const g = read_model();
    struct example_spec spec = example_spec_of_model(g);
    INSIST(spec.features.len == 4);
    /* The starts keep them from being taken for the names of files. */
    char *const json = xformat("[{%.*s", (int)input.len, input.data);
    char *const pasted = xformat("b'%.*s", (int)input.len, input.data);
    file_write("records", input);
    feed(json, &spec);
    feed(pasted, &spec);
    feed("records", &spec);
    free(json);
    free(pasted);
    VEC_FREE(&spec.features);
    graph_free(g);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const texts[] = {"\"s\":[1,2],\"r\":0.5},{\"d\":\"x\",\"p\":[[\"a\",\"b\"]]}]",
                                        "\"s\":99999999999999999999}]",
                                        "\"p\":\"a\"}]",
                                        "}]",
                                        "\\n\\x0c\\n\\n\\n\\x01s\\x12\\x05\\x1a\\x03\\n\\x01\\x07'",
                                        "\n\x0c\n\n\n\x01s\x12\x05\x1a\x03\n\x01\x07"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed_add(out, bytes_of(texts[i]));
    if (strstr(path_base(path), ".tfrecord"))
        seed_add(out, content);
}

const struct target example_feeds_target = {"example_feeds", run, sow};
