/* An op's name, and its options as attributes. */
#include "format/tflite/reader.h"

#include <inttypes.h>

/* By their numbers, ten to a row. */
static const char *const builtin_names[] = {
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP FLOOR "
    "FULLY_CONNECTED",
    "HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC LSH_PROJECTION LSTM "
    "MAX_POOL_2D MUL RELU",
    "RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH SVDF TANH CONCAT_EMBEDDINGS",
    "SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN GATHER BATCH_TO_SPACE_ND "
    "SPACE_TO_BATCH_ND TRANSPOSE",
    "MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT",
    "LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG",
    "PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN TRANSPOSE_CONV SPARSE_TO_DENSE TILE",
    "EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN",
    "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN",
    "FLOOR_DIV REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE",
    "MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE",
    "RANK ELU REVERSE_SEQUENCE MATRIX_DIAG QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE",
    "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL "
    "PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE",
    "BROADCAST_TO RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE",
    "REDUCE_ALL CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL "
    "BUCKETIZE RANDOM_UNIFORM MULTINOMIAL",
    "GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_SUM ATAN2 "
    "UNSORTED_SEGMENT_MIN SIGN BITCAST",
    "BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC STABLEHLO_ADD STABLEHLO_DIVIDE STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM "
    "STABLEHLO_RESHAPE STABLEHLO_CLAMP STABLEHLO_CONCATENATE",
    "STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE STABLEHLO_CUSTOM_CALL STABLEHLO_REDUCE "
    "STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR",
    "STABLEHLO_LOG STABLEHLO_MINIMUM STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER STABLEHLO_RSQRT "
    "STABLEHLO_SELECT STABLEHLO_SUBTRACT STABLEHLO_TANH",
    "STABLEHLO_SCATTER STABLEHLO_COMPARE STABLEHLO_CONVERT STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE "
    "STABLEHLO_PAD STABLEHLO_IOTA STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT",
    "STABLEHLO_WHILE STABLEHLO_GATHER STABLEHLO_TRANSPOSE DILATE STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW "
    "STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT STABLEHLO_CBRT STABLEHLO_CASE",
};

/* A table of options is its fields in order, each as NAME:KIND or NAME:KIND=DEFAULT, or `-` for one that is left out.
 * The kinds are i for an int32, b for a bool, f for a float, l for a list of int32, s for a string, t for a type, g for
 * a subgraph, and p, a and m for a padding, an activation and a way of mirroring. */
#define ACTIVATION "fused_activation_function:a"
#define STRIDED "padding:p stride_w:i stride_h:i "
#define DILATED " dilation_w_factor:i=1 dilation_h_factor:i=1"
#define CLIPPED ACTIVATION " cell_clip:f proj_clip:f"

/* By the number that the op gives their type. */
// NOLINTBEGIN(bugprone-suspicious-missing-comma): the rows are put together from the parts above
static const char *const options[] = {
    [1] = STRIDED ACTIVATION DILATED,
    [2] = STRIDED "depth_multiplier:i " ACTIVATION DILATED,
    [5] = STRIDED "filter_width:i filter_height:i " ACTIVATION,
    [6] = "rank:i " ACTIVATION,
    [7] = ACTIVATION,
    [8] = ACTIVATION " - keep_num_dims:b asymmetric_quantize_inputs:b",
    [9] = "beta:f",
    [10] = "axis:i " ACTIVATION,
    [11] = ACTIVATION,
    [12] = ACTIVATION,
    [13] = "radius:i bias:f alpha:f beta:f",
    [14] = CLIPPED,
    [15] = "- - align_corners:b half_pixel_centers:b",
    [16] = "subgraph:g",
    [17] = "new_shape:l",
    [19] = "block_size:i",
    [21] = ACTIVATION,
    [23] = "axis:i batch_dims:i",
    [27] = "keep_dims:b",
    [28] = ACTIVATION,
    [29] = ACTIVATION,
    [30] = "squeeze_dims:l",
    [31] = "time_major:b " ACTIVATION,
    [32] = "begin_mask:i end_mask:i ellipsis_mask:i new_axis_mask:i shrink_axis_mask:i offset:b",
    [35] = "num_splits:i",
    [40] = "output_type:t",
    [49] = STRIDED ACTIVATION,
    [55] = "out_type:t",
    [57] = "output_type:t",
    [58] = "min:f max:f num_bits:i narrow_range:b",
    [59] = "values_count:i axis:i",
    [61] = "axis:i",
    [64] = "num:i axis:i",
    [69] = CLIPPED " merge_outputs:b time_major:b=1",
    [70] = "time_major:b " ACTIVATION " merge_outputs:b",
    [71] = CLIPPED " time_major:b",
    [74] = "align_corners:b half_pixel_centers:b",
    [75] = "alpha:f",
    [77] = "mode:m",
    [79] = "num_splits:i",
    [87] = "seq_dim:i batch_dim:i",
    [92] = "then_branch:g else_branch:g",
    [93] = "cond:g body:g",
    [94] = "block_size:i",
    [101] = "adj_x:b adj_y:b",
    [102] = "exclusive:b reverse:b",
    [103] = "init_subgraph:g",
    [106] = "padding:p stride_d:i stride_w:i stride_h:i " ACTIVATION " dilation_d_factor:i=1" DILATED,
    [107] = "table_id:i key_dtype:t value_dtype:t",
    [111] = "container:s shared_name:s",
    [116] = "approximate:b",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

/* The same for the second set, which is StableHLO's. */
static const char *const later_options[] = {
    [15] = "cond:g body:g",
    [21] = "composite:s decomposition:g",
};

enum { MOST_OPTIONS = 8, NUMBERS_TO_A_ROW = 10 };

static struct bytes word_at(const char *words, uint64_t index)
{
    struct bytes rest = bytes_of(words);
    while (index-- && rest.len)
        bytes_cut(&rest, ' ');
    return bytes_cut(&rest, ' ');
}

/* Numbers past 127 came later, in a wider field. */
static int64_t number_of(struct lite_reader *r, struct flat_table code)
{
    const int64_t old = flat_int(&r->fb, code, CODE_OLD_NUMBER, 1, 0);
    const int64_t wide = flat_int(&r->fb, code, CODE_NUMBER, 4, 0);
    return MAX(old, wide);
}

/* NULL if it is not known. */
static const struct name *builtin_name(uint64_t number)
{
    const uint64_t row = number / NUMBERS_TO_A_ROW;
    const struct bytes name =
        word_at(row < COUNT_OF(builtin_names) ? builtin_names[row] : "", number % NUMBERS_TO_A_ROW);
    return name.len ? name_intern(name) : NULL;
}

static const struct name *other_name(struct lite_reader *r, struct flat_table code, int64_t number)
{
    const struct name *const custom = lite_text(r, code, CODE_CUSTOM_NAME);
    if (!code.at || number == CUSTOM_OP)
        return custom->len ? custom : name_of(code.at ? "CUSTOM" : "UNKNOWN");
    return name_format("BUILTIN_%" PRId64, number);
}

static const struct name *subgraph_called(struct lite_reader *r, int64_t index)
{
    if ((uint64_t)index >= r->subgraphs.len) {
        flat_fail(&r->fb, "damaged: an op runs subgraph %" PRId64 ", and there are %zu", index, r->subgraphs.len);
        return name_of("?");
    }
    return r->subgraphs.at[index].name;
}

static struct attr list_option(struct lite_reader *r, struct flat_vector list)
{
    const uint32_t count = lite_afford(r, list.count * sizeof(union attr_item)) ? list.count : 0;
    union attr_item *const items = ARENA_NEW(&r->graph.arena, union attr_item, count);
    for (size_t i = 0; i < count; i++)
        items[i].integer = flat_int32_at(&r->fb, list, i);
    return (struct attr){.items = items, .count = count, .kind = count ? ATTR_INT : ATTR_NONE, .is_list = true};
}

static struct attr option(struct lite_reader *r, struct flat_table table, unsigned field, struct bytes kind)
{
    const char letter = (char)kind.data[0];
    if (letter == 'l')
        return list_option(r, flat_list(&r->fb, table, field, 4));
    union attr_item *const item = ARENA_NEW(&r->graph.arena, union attr_item, 1);
    struct attr attr = {.items = item, .count = 1, .kind = ATTR_STRING};
    const int64_t number =
        flat_int(&r->fb, table, field, letter == 'i' || letter == 'g' ? 4 : 1, bytes_ends(kind, "=1"));
    switch (letter) {
    case 'i':
    case 'b':
        attr.kind = letter == 'i' ? ATTR_INT : ATTR_BOOL;
        item->integer = letter == 'i' ? number : number != 0;
        break;
    case 'f':
        attr.kind = ATTR_FLOAT;
        item->real = flat_float(&r->fb, table, field);
        break;
    case 't':
        attr.kind = ATTR_TYPE;
        item->type = lite_dtype(number);
        break;
    case 'g':
        attr.kind = ATTR_FUNCTION;
        item->function = subgraph_called(r, number);
        break;
    case 's':
        item->text = name_bytes(lite_text(r, table, field));
        break;
    default:
        item->text = name_bytes(name_intern(word_at(letter == 'p'   ? "SAME VALID"
                                                    : letter == 'm' ? "REFLECT SYMMETRIC"
                                                                    : "NONE RELU RELU_N1_TO_1 RELU6 TANH SIGN_BIT",
                                                    (uint64_t)number)));
    }
    return attr;
}

static size_t read_options(struct lite_reader *r, struct flat_table op, struct attr *out)
{
    const uint8_t type = (uint8_t)flat_int(&r->fb, op, OPERATOR_OPTIONS_TYPE, 1, 0);
    const uint8_t later = (uint8_t)flat_int(&r->fb, op, OPERATOR_LATER_OPTIONS_TYPE, 1, 0);
    const char *const layout = type                              ? (type < COUNT_OF(options) ? options[type] : NULL)
                               : later < COUNT_OF(later_options) ? later_options[later]
                                                                 : NULL;
    const struct flat_table table = flat_child(&r->fb, op, type ? OPERATOR_OPTIONS : OPERATOR_LATER_OPTIONS);
    struct bytes rest = bytes_of(layout && table.at ? layout : "");
    size_t count = 0;
    for (unsigned field = 0; rest.len && count < MOST_OPTIONS; field++) {
        struct bytes kind = bytes_cut(&rest, ' ');
        const struct bytes key = bytes_cut(&kind, ':');
        if (!kind.len)
            continue;
        out[count] = option(r, table, field, kind);
        out[count++].key = name_intern(key);
    }
    return count;
}

struct attr *lite_operator(struct lite_reader *r, struct flat_table op, struct node_def *n)
{
    static const struct layer_counts uncounted = {.multiply_adds = UNKNOWN_COUNT};
    const uint32_t index = (uint32_t)flat_int(&r->fb, op, OPERATOR_CODE, 4, 0);
    if (index >= r->codes.count)
        flat_fail(&r->fb, "damaged: an op is of kind %u, and the file lists %u", index, r->codes.count);
    const struct flat_table code = flat_table_at(&r->fb, r->codes, index);
    const int64_t number = number_of(r, code);
    const struct name *const builtin = code.at && number != CUSTOM_OP ? builtin_name((uint64_t)number) : NULL;
    n->op = builtin ? builtin : other_name(r, code, number);
    n->op_version = (uint32_t)flat_int(&r->fb, code, CODE_VERSION, 4, 1);
    n->traits = builtin ? op_traits_in(DIALECT_TFLITE, n->op, &r->traits, &r->graph.arena) : (struct op_traits){0};
    /* A Flex op is one of TensorFlow's, which the layers know by name. Any other may be a whole network. */
    n->counts = builtin || bytes_starts(name_bytes(n->op), "Flex") ? NULL : &uncounted;
    struct attr found[MOST_OPTIONS];
    const size_t count = read_options(r, op, found);
    struct attr *const attrs = ARENA_NEW(&r->graph.arena, struct attr, count + 1);
    memcpy(attrs, found, count * sizeof *attrs);
    lite_afford(r, count * (sizeof *attrs + sizeof *attrs->items));
    n->attrs = (struct attrs){attrs, count};
    return attrs;
}
