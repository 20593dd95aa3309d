/* ONNX models. The cases for shapes and types are in tests/data/graphs/onnx_shapes.txt. */
#include "base/limits.h"
#include "format/graph_format.h"
#include "format/held_weights.h"
#include "format/proto/wire.h"
#include "format/weights.h"
#include "graph/layers/layers.h"
#include "support/files.h"
#include "support/onnx_sketch.h"
#include "support/sketch.h"
#include "support/test.h"

#include <ctype.h>
#include <inttypes.h>

static struct graph *graph;
static struct buffer file, text;
static struct error error;

static bool open_file(struct bytes content)
{
    struct source source;
    graph_defs defs = {0};
    if (graph)
        graph_free(graph);
    source_open_memory(&source, content);
    graph = onnx_format.read_file(&source, &defs, &error) ? graph_link(defs.at) : NULL;
    VEC_FREE(&defs);
    return graph != NULL;
}

static struct bytes file_of(struct bytes sketch)
{
    buffer_truncate(&file, 0);
    onnx_sketch_write(&file, sketch);
    return buffer_bytes(&file);
}

static const struct output *tensor_named(struct bytes name)
{
    for (size_t i = 0; graph && i < graph->body_count; i++)
        if (body_find(&graph->bodies[i], name).tensor && body_find(&graph->bodies[i], name).node->def)
            return body_find(&graph->bodies[i], name).tensor;
    fail_msg("no tensor %.*s", (int)name.len, name.data);
    return NULL;
}

static bool line_holds(struct bytes line, struct bytes wanted)
{
    struct bytes names = bytes_cut(&line, ' ');
    names = bytes_from(names, bytes_starts(names, "_,") ? 2 : 0);
    const struct node *const n = tensor_named(bytes_cut(&names, ','))->node;
    bool holds = true;
    for (size_t i = 0; i < n->output_count; i++) {
        const struct bytes one = bytes_cut(&wanted, ' ');
        buffer_truncate(&text, 0);
        if (one.len && isalpha(*one.data) && n->outputs[i].dtype)
            buffer_puts(&text, dtype_name(n->outputs[i].dtype));
        shape_format(&text, n->outputs[i].shape, "?");
        if (!bytes_is(one, text.at))
            print_error("%s, not %.*s, from %.*s\n", text.at, (int)one.len, one.data, (int)line.len, line.data);
        holds = holds && bytes_is(one, text.at);
    }
    return holds && !wanted.len;
}

TEST(each_case_has_its_shapes)
{
    struct buffer cases = {0};
    size_t checked = 0;
    size_t wrong = 0;
    file_read(project_file("tests/data/graphs/onnx_shapes.txt"), &cases);
    struct bytes rest = buffer_bytes(&cases);
    for (sketch_next(&rest); rest.len;) {
        struct bytes sketch = sketch_next(&rest);
        assert_true(open_file(file_of(sketch)));
        while (sketch.len) {
            const struct bytes line = bytes_cut(&sketch, '\n');
            const uint8_t *const arrow = memmem(line.data, line.len, " => ", 4);
            checked += arrow != NULL;
            wrong += arrow && !line_holds(line, bytes_from(line, (size_t)(arrow + 4 - line.data)));
        }
    }
    buffer_free(&cases);
    assert_int_equal(wrong, 0);
    assert_true(checked > 90);
}

/* Of the variable w in model.onnx, from the element `first` on; or else the error. */
static const char *values_from(uint64_t first)
{
    struct weights w = {0};
    assert_true(weights_list(&w, &held_weights_format, "model.onnx", &error));
    struct weights_reader *const r = weights_open(&w, weights_find(&w, bytes_of("w")), bytes_of(""), &error);
    buffer_truncate(&text, 0);
    buffer_puts(&text, r ? dtype_name(r->tensor.dtype) : error.text);
    for (uint64_t i = first; r && i < r->tensor.count; i++) {
        uint8_t element[LARGEST_ELEMENT];
        if (r->tensor.strings)
            buffer_printf(&text, " %s", tensor_string(&r->tensor, i).data);
        else if (tensor_read(&r->tensor, i, 1, element, &error))
            buffer_printf(&text, " %g", number_real(dtype_load(r->tensor.dtype, element)));
    }
    weights_close(r);
    weights_free(&w);
    return text.at;
}

TEST(every_type_is_read_from_its_list_or_its_bytes)
{
    static const char *const cases[][2] = {
        {"1 floats: [1.5, -2]", "float32 1.5 -2"},
        {"2 int32s: [255, 1]", "uint8 255 1"},
        {"3 int32s: [-128, 1]", "int8 -128 1"},
        {"4 int32s: [65535, 1]", "uint16 65535 1"},
        {"5 raw: '\\376\\377\\1\\0'", "int16 -2 1"},
        {"6 int32s: [-7, 1]", "int32 -7 1"},
        {"7 int64s: [-7, 1]", "int64 -7 1"},
        {"8 strings: ['a', 'bc']", "string a bc"},
        {"9 int32s: [1, 0]", "bool 1 0"},
        {"10 int32s: [15360, 49152]", "float16 1 -2"},
        {"11 doubles: [0.25, 1]", "float64 0.25 1"},
        {"12 uint64s: [7, 1]", "uint32 7 1"},
        {"13 uint64s: [7, 1]", "uint64 7 1"},
        {"14 floats: [1, 2, 3, 4]", "complex64 1 3"},
        {"15 doubles: [1, 2, 3, 4]", "complex128 1 3"},
        {"16 int32s: [16256, 49152]", "bfloat16 1 -2"},
        {"17 int32s: [56, 192]", "float8_e4m3fn 1 -2"},
        {"18 int32s: [64, 200]", "float8_e4m3fnuz 1 -2"},
        {"19 int32s: [60, 192]", "float8_e5m2 1 -2"},
        {"20 int32s: [64, 196]", "float8_e5m2fnuz 1 -2"},
        {"21 int32s: 242", "uint4 2 15"},
        {"22 raw: '\\362'", "int4 2 -1"},
        {"23 int32s: 194", "float4_e2m1fn 1 -2"},
        {"24 int32s: [127, 128]", "float8_e8m0fnu 1 2"},
        {"25 int32s: 13", "uint2 1 3"},
        {"26 int32s: 13", "int2 1 -1"},
        {"1 floats: 1", "model.onnx: w: the tensor's elements do not fit its shape"},
        {"99 raw: 'ab'", "model.onnx: w: values of this type cannot be shown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *const sketch = xformat("text initializers { name: 'w' sizes: 2 dtype: %s }", cases[i][0]);
        file_write("model.onnx", file_of(bytes_of(sketch)));
        assert_string_equal(values_from(0), cases[i][1]);
        free(sketch);
    }
}

/* Writes a model whose one variable has so many elements, in a field that repeats `unit` to hold them. */
static void write_large(int dtype, uint64_t count, uint32_t field, struct bytes unit, size_t units)
{
    buffer_truncate(&file, 0);
    wire_put_number(&file, 1, 8);
    const size_t begun = wire_begin(&file, 7);
    const size_t tensor = wire_begin(&file, 5);
    wire_put_number(&file, 1, count);
    wire_put_number(&file, 2, (uint64_t)dtype);
    wire_put_bytes(&file, 8, bytes_of("w"));
    const size_t elements = wire_begin(&file, field);
    while (units--)
        buffer_add(&file, unit);
    wire_end(&file, elements);
    wire_end(&file, tensor);
    wire_end(&file, begun);
    file_write("model.onnx", buffer_bytes(&file));
    assert_true(open_file(buffer_bytes(&file)));
    assert_null(node_constant(graph->bodies->nodes)->data);
    assert_true(graph->def.arena.total < 4096);
}

TEST(large_tensors_stay_in_the_file_until_they_are_wanted)
{
    write_large(1, 20000, 9, bytes_at((const float[]){1, -2}, 8), 10000);
    assert_string_equal(values_from(19997), "float32 -2 1 -2");
    write_large(1, 20000, 4, bytes_at((const float[]){1, -2}, 8), 10000);
    assert_string_equal(values_from(19998), "float32 1 -2");
    write_large(7, 20000, 7, bytes_of("\5\xac\2"), 10000);
    assert_string_equal(values_from(19998), "int64 5 300");
    write_large(22, 19999, 9, bytes_of("\x21\xe3"), 5000);
    assert_string_equal(values_from(19995), "int4 -2 1 2 3");
    write_large(1, 20001, 9, bytes_of("abcd"), 20000);
    assert_contains(values_from(0), "do not fit its shape");
}

TEST(a_file_cut_anywhere_says_so_and_keeps_its_whole_nodes)
{
    const struct bytes whole = file_of(bytes_of("a Relu x\nb Neg a\nweight w {1.,2.}\ninput x [2]\noutput b"));
    const size_t after_graph = whole.len - strlen("\x42\2\x10\x12");
    size_t nodes = 0;
    for (size_t len = 20; len < after_graph; len++) {
        open_file(bytes_at(whole.data, len));
        assert_contains(error.text, "cut short");
        assert_true((graph ? graph->node_count : 0) >= nodes);
        nodes = graph ? graph->node_count : 0;
    }
    assert_int_equal(nodes, 4);
}

static const char *layers_of(const char *sketch)
{
    assert_true(open_file(file_of(bytes_of(sketch))));
    struct layers *const l = layers_find(graph, NULL);
    buffer_truncate(&text, 0);
    for (const struct layer *a = l->each.at + 1; a < l->each.at + l->each.len; a++)
        buffer_printf(&text, "%s %s (%s) %" PRIu64 " %" PRIu64 "; ", a->name->text, a->type->text,
                      a->details ? a->details->text : "", a->parameters, a->multiply_adds);
    layers_free(l);
    return text.at;
}

#define HELD(name, dtype, sizes) "text initializers { name: '" name "' dtype: " #dtype " sizes: " sizes " }\n"

TEST(layers_have_their_settings_and_costs)
{
    assert_string_equal(layers_of(HELD("k", 1, "[6,2,3,3]") HELD("t", 1, "[6,5,2,2]") HELD(
                            "m", 1, "[7,180]") "a Conv [n,4,7,7] k strides={2,2} group=2\n"
                                               "b Relu a\n"
                                               "c ConvTranspose b t strides={2,2} name=/up/ConvTranspose\n"
                                               "d Reshape c {0,-1} name=/Reshape\n"
                                               "e Gemm d m transB=1 name=/head/Gemm\n"
                                               "output e"),
                        "Conv_0 Conv (3x3 /2 g2 relu) 108 972; /up ConvTranspose (2x2 /2) 120 1080; "
                        "/Reshape Flatten () 0 0; /head Dense () 1260 1260; ");
    assert_string_equal(
        layers_of(HELD("w", 1, "[1,12,5]") HELD("r", 1, "[1,12,3]") "y LSTM [7,1,5] w r hidden_size=3\noutput y"),
        "LSTM_0 LSTM () 96 672; ");
}

TEST(a_quantized_layer_counts_its_weights_and_not_their_scales)
{
    assert_string_equal(layers_of(HELD("w", 3, "[3,2]") HELD("zero", 3, "2")
                                      HELD("bias", 6, "2") "w2 DequantizeLinear w {1.,1.} zero\n"
                                                           "bias2 DequantizeLinear bias {1.,1.}\n"
                                                           "a Gemm [n,3] w2 bias2\n"
                                                           "b QuantizeLinear a 0.5\n"
                                                           "c DequantizeLinear b 0.5\n"
                                                           "output c"),
                        "Gemm_2 Dense () 8 6; ");
}

TEST(a_norm_is_known_when_it_is_spelled_out_in_a_function)
{
    assert_string_equal(layers_of("function my:norm x,g y\na Mul x x\nb ReduceMean a axes={-1}\nc Sqrt b\nd Div x c\n"
                                  "y Mul d g\nend\ny my:norm [n,2] {1.,1.} name=first\noutput y"),
                        "first RMSNorm () 2 0; ");
}

TEST(functions_that_call_without_end_stop_at_the_limits)
{
    assert_true(open_file(file_of(bytes_of("function my:f x y\ny my:f x\nend\ny my:f [2]"))));
    assert_contains(graph->def.warning.text, "past the limits of 32 calls deep");
    assert_int_equal(graph->body_count, 1 + LIMIT_ONNX_CALL_DEPTH);
}

TEST(subgraphs_cannot_multiply_what_they_use_without_end)
{
    struct buffer sketch = {0};
    buffer_puts(&sketch, "graph wide\ns Sum");
    buffer_repeat(&sketch, " 1", 1000);
    buffer_puts(&sketch, "\nend\ngraph empty\noutput s\nend\ny Several uses=@wide");
    buffer_repeat(&sketch, " k=@empty", 600);
    struct source source;
    graph_defs defs = {0};
    source_open_memory(&source, file_of(buffer_bytes(&sketch)));
    assert_true(onnx_format.read_file(&source, &defs, &error));
    assert_contains(defs.at->warning.text, "past the limit of 524288 tensors");
    graph_def_free(defs.at);
    VEC_FREE(&defs);
    buffer_free(&sketch);
}
