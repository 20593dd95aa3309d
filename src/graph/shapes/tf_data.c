/* Rules for TensorFlow's input pipelines, parsing, strings, sparse tensors, summaries and savers. */
#include "graph/shapes/rule.h"

#include <stdio.h>

/* `text` is the attribute that lists the outputs' shapes. */
static void as_listed(const struct step *s)
{
    for (size_t i = 0; attr_length(s->node, s->rule->text) == s->node->output_count && i < s->node->output_count; i++)
        give(s, i, attr_dims(s->node, s->rule->text, i));
}

/* Gives one shape to all the tensors of a named output. */
static void give_named(const struct step *s, const char *prefix, const char *name, struct dims d)
{
    char key[64];
    size_t first;
    size_t count;
    snprintf(key, sizeof key, "%s%s", prefix, name);
    if (node_def_arg_start(s->node->def, true, bytes_of(key), &first, &count))
        for (size_t i = first; i < MIN(first + count, s->node->output_count); i++)
            give(s, i, d);
}

/* The outputs for one group of features, whose names start with `prefix`. Each feature has the axes `outer` first. */
static void give_features(const struct step *s, const char *prefix, struct dims outer)
{
    const int64_t sparse_rank = outer.has_rank ? outer.rank + 1 : SIZE_UNKNOWN;
    give_named(s, prefix, "sparse_indices", DIMS(SIZE_UNKNOWN, sparse_rank));
    give_named(s, prefix, "sparse_values", DIMS(SIZE_UNKNOWN));
    give_named(s, prefix, "sparse_shapes", DIMS(sparse_rank));
    static const char *const ragged[] = {"ragged_values", "ragged_row_splits", "ragged_outer_splits",
                                         "ragged_inner_splits"};
    for (size_t i = 0; i < COUNT_OF(ragged); i++)
        give_named(s, prefix, ragged[i], DIMS(SIZE_UNKNOWN));
    char values[64];
    char shapes[64];
    size_t first;
    size_t count;
    snprintf(values, sizeof values, "%sdense_values", prefix);
    snprintf(shapes, sizeof shapes, "%sdense_shapes", prefix);
    if (node_def_arg_start(s->node->def, true, bytes_of(values), &first, &count))
        for (size_t i = 0; i < MIN(count, s->node->output_count); i++)
            give(s, first + i, dims_chain(outer, attr_dims(s->node, shapes, i)));
}

/* `number` is the rank of the serialized input, or -1 if it may be a scalar or a vector. */
static struct dims examples(const struct step *s)
{
    return s->rule->number < 0 ? in_dims(s, 0) : dims_with_rank(in_dims(s, 0), s->rule->number);
}

static void parse_example(const struct step *s)
{
    give_features(s, "", examples(s));
}

static void parse_sequence(const struct step *s)
{
    give_features(s, "context_", examples(s));
    give_features(s, "feature_list_", dims_append(examples(s), SIZE_UNKNOWN));
    give_named(s, "feature_list_", "dense_lengths", examples(s));
}

static void string_join(const struct step *s)
{
    /* Each input is a scalar or has the result's shape. */
    struct dims d = SCALAR_DIMS;
    for (size_t i = 0; i < s->input_count; i++)
        if (in_dims(s, i).rank || (!in_dims(s, i).has_rank && !d.rank))
            d = d.rank ? dims_both(d, in_dims(s, i)) : in_dims(s, i);
    give(s, 0, d);
}

static void substring(const struct step *s)
{
    give(s, 0, dims_broadcast(in_dims(s, 0), in_dims(s, 1)));
}

const struct rule tf_data_rules[] = {
    {"IteratorGetNext IteratorGetNextSync OptionalGetValue MultiDeviceIteratorGetNextFromShard DatasetToSingleElement "
     "ReduceDataset",
     as_listed, "output_shapes"},
    {"InfeedDequeueTuple", as_listed, "shapes"},
    {"InfeedDequeue TemporaryVariable ParallelConcat ImmutableConst", as_listed, "shape"},
    {"Iterator IteratorV2 OneShotIterator AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 "
     "IteratorFromStringHandle IteratorFromStringHandleV2 IteratorToStringHandle IteratorGetNextAsOptional "
     "OptionalFromValue OptionalHasValue OptionalNone DummySeedGenerator DummyMemoryCache DummyIterationCounter "
     "BatchDataset BatchDatasetV2 CacheDataset CacheDatasetV2 ConcatenateDataset FilterDataset FinalizeDataset "
     "FixedLengthRecordDataset FixedLengthRecordDatasetV2 FlatMapDataset GeneratorDataset InterleaveDataset "
     "MapAndBatchDataset MapDataset ModelDataset OptimizeDataset OptimizeDatasetV2 OptionsDataset PaddedBatchDataset "
     "PaddedBatchDatasetV2 ParallelInterleaveDataset ParallelInterleaveDatasetV2 ParallelInterleaveDatasetV4 "
     "ParallelMapDataset ParallelMapDatasetV2 ParseExampleDataset ParseExampleDatasetV2 PrefetchDataset RangeDataset "
     "RepeatDataset ShardDataset ShuffleAndRepeatDataset ShuffleDataset ShuffleDatasetV2 ShuffleDatasetV3 SkipDataset "
     "TFRecordDataset TFRecordDatasetV2 TakeDataset TensorDataset TensorSliceDataset TextLineDataset UnbatchDataset "
     "WindowDataset ZipDataset DatasetCardinality",
     by_pattern, ">"},
    {"TFRecordReaderV2 TextLineReaderV2 WholeFileReaderV2 FixedLengthRecordReaderV2 IdentityReaderV2 ReaderRead "
     "ReaderReadV2 ReaderNumRecordsProducedV2 ReadFile",
     by_pattern, ">"},
    {"TFRecordReader TextLineReader WholeFileReader FixedLengthRecordReader IdentityReader", by_pattern, ">2"},
    {"ReaderReadUpTo ReaderReadUpToV2 MatchingFiles", by_pattern, ">."},

    {"ParseExample", parse_example, .number = 1},
    {"ParseExampleV2", parse_example, .number = -1},
    {"ParseSingleExample", parse_example, .number = 0},
    {"ParseSequenceExample", parse_sequence, .number = 1},
    {"ParseSequenceExampleV2", parse_sequence, .number = -1},
    {"ParseSingleSequenceExample", parse_sequence, .number = 0},
    {"DecodeRaw DecodePaddedRaw", by_pattern, "*>*."},
    {"AsString DecodeBase64 DecodeCSV DecodeCompressed DecodeJSONExample EncodeBase64 RegexFullMatch RegexReplace "
     "StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip StringToHashBucket "
     "StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper UnicodeScript UnicodeTranscode",
     by_pattern, "*>*"},
    {"StringJoin", string_join},
    {"Substr", substring},
    {"StringSplit StringSplitV2 SparseCross SparseCrossV2 SparseCrossHashed", by_pattern, ">.2,.,2"},
    {"StringNGrams", by_pattern, "_,*>.,*"},

    {"SparseToDense", by_pattern, "_,=*>*"},
    {"SparseReshape", by_pattern, "n.,_,r>nr,r"},
    {"SparseReorder", by_pattern, "nr,n,r>nr,n"},
    {"SparseFillEmptyRows", by_pattern, "nr,n,=b*>.r,.,b,n"},
    {"SparseFillEmptyRowsGrad", by_pattern, "n>n,"},
    {"SparseAdd SparseSlice", by_pattern, ".r,_,r>.r,.,r"},
    {"SparseAddGrad", by_pattern, "_,a.,b.>a,b"},
    {"SparseConcat", by_pattern, ".r>.r,.,r"},
    {"SparseTensorDenseAdd", by_pattern, "_,_,_,*>*"},
    {"SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul SparseSoftmax", by_pattern, "n.,n>n"},
    {"DenseToDenseSetOperation DenseToSparseSetOperation SparseToSparseSetOperation", by_pattern, ">..,.,."},
    {"RaggedTensorToSparse", by_pattern, ">..,.,."},
    {"RaggedRange", by_pattern, ">."},

    {"AudioSummary AudioSummaryV2 HistogramSummary ImageSummary MergeSummary ScalarSummary TensorSummary "
     "TensorSummaryV2 SummaryWriter SerializeTensor ShardedFilename ShardedFilespec StringFormat Timestamp MutexV2",
     by_pattern, ">"},
    {0},
};
