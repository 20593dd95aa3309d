#include "data/op_traits.h"

#include <fnmatch.h>

_Static_assert(OP_TRAITS <= 64, "each trait needs a bit");

#define OPS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The ops that have each trait, as shell patterns. */
static const char *const *const tensorflow_ops[OP_TRAITS] = {
    [OP_CONSTANT] = OPS("Const", "HostConst"),
    [OP_VARIABLE] = OPS("Variable", "VariableV2", "VarHandleOp"),
    [OP_VARIABLE_HANDLE] = OPS("VarHandleOp"),
    [OP_OLD_VARIABLE] = OPS("Variable"),
    [OP_READS_VARIABLE] = OPS("ReadVariableOp"),
    [OP_ASSIGNS] = OPS("Assign", "AssignVariableOp"),
    [OP_RESTORES] = OPS("RestoreV2"),
    [OP_APPLIES_UPDATE] = OPS("*Apply*"),
    [OP_INPUT] = OPS("Placeholder*", "_Arg", "_DeviceArg", "InputLayer", "IO Node"),
    [OP_MUST_BE_FED] = OPS("Placeholder", "PlaceholderV2", "_Arg", "_DeviceArg", "InputLayer", "IO Node"),
    [OP_PLACEHOLDER] = OPS("Placeholder"),
    [OP_ARGUMENT] = OPS("Placeholder", "_Arg"),
    [OP_HAS_DEFAULT] = OPS("PlaceholderWithDefault"),
    [OP_STATES_SHAPE] = OPS("Placeholder", "PlaceholderV2", "PlaceholderWithDefault"),
    [OP_READS_PIPELINE] = OPS("IteratorGetNext*", "QueueDequeue*", "ReaderRead*"),
    [OP_RETURNS] = OPS("_Retval", "_DeviceRetval"),
    [OP_NEVER_RESULT] = OPS("Const", "Variable", "VariableV2", "VarHandleOp", "Placeholder*", "_Arg", "Shape", "ShapeN",
                            "Size", "Rank", "Switch", "RefSwitch", "NextIteration", "Enter", "LoopCond", "Stack*V2"),
    [OP_TORCH] = OPS("*::*", "IO Node"),
    [OP_TORCH_PORT] = OPS("IO Node"),
    [OP_TORCH_ATTRIBUTE] = OPS("prim::GetAttr"),
    [OP_WRAPS_LAYERS] = OPS("Functional", "Sequential", "Model"),
    [OP_PASSES_ON] = OPS("Identity", "RefIdentity", "StopGradient", "Snapshot", "PreventGradient"),
    [OP_STOPS_GRADIENT] = OPS("StopGradient", "PreventGradient"),
    [OP_REARRANGES] = OPS("Reshape", "ExpandDims", "Squeeze", "Pack", "Unpack", "EnsureShape", "StridedSlice",
                          "PlaceholderWithDefault"),
    [OP_CASTS] = OPS("Cast"),
    [OP_CALLS] = OPS("PartitionedCall", "StatefulPartitionedCall"),
    [OP_BRANCHES] = OPS("If", "StatelessIf"),
    [OP_MERGES] = OPS("Merge", "RefMerge"),
    [OP_SWITCHES] = OPS("Switch", "RefSwitch"),
    [OP_LOOPS] = OPS("While", "StatelessWhile"),
    [OP_ENTERS_LOOP] = OPS("Enter", "RefEnter"),
    [OP_REPEATS] = OPS("NextIteration", "RefNextIteration"),
    [OP_LEAVES_LOOP] = OPS("Exit", "RefExit"),
    [OP_STACK] = OPS("Stack", "StackV2"),
    [OP_PUSHES] = OPS("StackPush", "StackPushV2"),
    [OP_POPS] = OPS("StackPop", "StackPopV2"),
    [OP_STACKS] = OPS("TensorArrayGather*", "TensorListStack", "Transpose", "ReverseSequence", "ReverseV2"),
    [OP_BOUNDS] = OPS("Min", "Max"),
    [OP_MEASURES] = OPS("Shape", "ShapeN", "Size", "Rank", "aten::size"),
    [OP_ASSERTS] = OPS("Assert"),
    [OP_CONCATENATES] = OPS("Concat", "ConcatV2"),
    [OP_DOES_NOTHING] = OPS("NoOp"),
    [OP_DRAWS_UNIFORM] = OPS("RandomUniform", "StatelessRandomUniform*"),
    [OP_PARSES_EXAMPLE] = OPS("ParseExample", "ParseExampleV2", "ParseSingleExample"),
    [OP_PARSES_SEQUENCE] = OPS("ParseSequenceExample*", "ParseSingleSequenceExample"),
    [OP_LOGS_SCALAR] = OPS("ScalarSummary", "WriteScalarSummary"),
    [OP_LOGS_HISTOGRAM] = OPS("HistogramSummary", "WriteHistogramSummary"),
    [OP_LOGS_IMAGE] = OPS("ImageSummary", "WriteImageSummary"),
    [OP_LOGS_AUDIO] = OPS("AudioSummary", "AudioSummaryV2", "WriteAudioSummary"),
    [OP_LOGS_TENSOR] = OPS("TensorSummary", "TensorSummaryV2", "WriteSummary"),
    [OP_TAKES_WRITER] = OPS("Write*Summary"),
    [OP_TAG_IS_NAME] = OPS("TensorSummary"),
    [OP_FOR_SAVER] = OPS("Save", "SaveV2", "SaveSlices", "Restore*", "MergeV2Checkpoints", "ShardedFile*"),
    [OP_FOR_SUMMARY] = OPS("*Summary*", "Assert", "Print", "PrintV2"),
    [OP_FOR_TRAINING] =
        OPS("*Apply*", "*Grad", "*GradV?", "*Backprop*", "AssignAdd*", "AssignSub*", "*Scatter[AS][du][db]"),
    [OP_FOR_INITIALIZER] = OPS("Assign", "AssignVariableOp", "*IsInitializedOp", "IsVariableInitialized",
                               "InitializeTable*", "LookupTableImport*", "MakeIterator"),
};

static const char *const *const onnx_ops[OP_TRAITS] = {
    [OP_CONSTANT] = OPS("Constant"),
    [OP_NEVER_RESULT] = OPS("Constant", "Shape", "Size"),
    [OP_PASSES_ON] = OPS("Identity"),
    [OP_CASTS] = OPS("Cast"),
    [OP_BRANCHES] = OPS("If"),
    [OP_LOOPS] = OPS("Loop", "Scan"),
    [OP_MEASURES] = OPS("Shape", "Size"),
};

static const char *const *const tflite_ops[OP_TRAITS] = {
    [OP_CASTS] = OPS("CAST"),
    [OP_BRANCHES] = OPS("IF"),
    [OP_LOOPS] = OPS("WHILE", "STABLEHLO_WHILE"),
    [OP_MEASURES] = OPS("SHAPE", "RANK"),
};

/* Keras names its ops as TensorFlow does, and its layers appear in the graphs that TensorFlow logs. */
static const char *const *const *const ops_with[DIALECTS] = {[DIALECT_TENSORFLOW] = tensorflow_ops,
                                                             [DIALECT_KERAS] = tensorflow_ops,
                                                             [DIALECT_ONNX] = onnx_ops,
                                                             [DIALECT_TFLITE] = tflite_ops};

static bool matches_any(const struct name *op, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        if ((**patterns == '*' || **patterns == op->text[0]) && fnmatch(*patterns, op->text, 0) == 0)
            return true;
    return false;
}

struct op_traits op_traits_in(enum dialect dialect, const struct name *op, struct map *cache, struct arena *arena)
{
    struct op_traits *traits = map_get(cache, map_key(op));
    if (traits)
        return *traits;
    traits = ARENA_NEW(arena, struct op_traits, 1);
    const bool holds_nul = strlen(op->text) != op->len;
    for (size_t trait = 0; trait < OP_TRAITS && !holds_nul; trait++)
        traits->bits |= (uint64_t)matches_any(op, ops_with[dialect][trait]) << trait;
    map_put(cache, map_key(op), traits);
    return *traits;
}

struct op_traits op_traits_of(const struct name *op, struct map *cache, struct arena *arena)
{
    return op_traits_in(DIALECT_TENSORFLOW, op, cache, arena);
}
