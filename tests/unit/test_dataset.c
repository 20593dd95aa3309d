#include "load/fetch/dataset.h"
#include "support/examples.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

enum { STEP_BYTES = 10000 };

/* Each record has its number as "id". */
static void add_records(struct buffer *file, int64_t from, int64_t to)
{
    struct buffer example = {0};
    for (int64_t id = from; id < to; id++) {
        buffer_truncate(&example, 0);
        example_add_int(&example, "id", id);
        record_write(file, buffer_bytes(&example));
    }
    buffer_free(&example);
}

static const struct dataset_facts *index_all(struct dataset *d)
{
    dataset_refresh(d);
    while (!dataset_facts(d)->finished)
        dataset_index(d, STEP_BYTES);
    return dataset_facts(d);
}

/* Takes the file's buffer. */
static struct dataset *open_with(struct buffer *file)
{
    file_write("data", buffer_bytes(file));
    buffer_free(file);
    return dataset_create("data", &(example_rules){0});
}

static int64_t id_of(struct dataset *d, uint64_t number)
{
    struct record record;
    struct error err;
    feature_set features = {0};
    assert_that(dataset_read(d, number, &record, &err), "record %d: %s", (int)number, err.text);
    assert_true(example_parse(record.payload, &features) && features.len == 1);
    const int64_t id = value_take_number(&features.at[0].values).integer;
    VEC_FREE(&features);
    return id;
}

static void pack(struct buffer *file, enum compression kind)
{
    struct buffer packed = {0};
    compress_append(&packed, buffer_bytes(file), kind, true);
    buffer_free(file);
    *file = packed;
}

TEST(any_record_is_found_in_any_order_while_indexing)
{
    enum { COUNT = 120000, PLAIN = COMPRESS_ZLIB + 1 };
    struct random random = {1};
    for (int kind = 0; kind <= PLAIN; kind++) {
        struct buffer file = {0};
        add_records(&file, 0, COUNT);
        if (kind != PLAIN)
            pack(&file, (enum compression)kind);
        struct dataset *const d = open_with(&file);
        const struct dataset_facts *const facts = dataset_facts(d);
        dataset_refresh(d);
        while (!facts->finished) {
            dataset_index(d, 50000);
            const uint64_t number = random_below(&random, facts->records);
            assert_int_equal(id_of(d, number), number);
            assert_int_equal(id_of(d, facts->records - 1), facts->records - 1);
        }
        assert_int_equal(facts->records, COUNT);
        assert_true(facts->compressed == (kind != PLAIN) && facts->progress == 1 && !facts->tail.cause);
        dataset_free(d);
    }
}

TEST(records_are_still_found_after_the_index_has_thinned_out)
{
    enum { PAIRS = 280, FILLER_BYTES = 1 << 20 };
    struct buffer file = {0};
    struct buffer filler = {0};
    char *const zeros = xcalloc(FILLER_BYTES, 1);
    struct random random = {2};
    record_write(&filler, bytes_at(zeros, FILLER_BYTES));
    pack(&filler, COMPRESS_GZIP);
    for (int64_t pair = 0; pair < PAIRS; pair++) {
        struct buffer record = {0};
        add_records(&record, pair, pair + 1);
        compress_append(&file, buffer_bytes(&record), COMPRESS_GZIP, true);
        buffer_add(&file, buffer_bytes(&filler));
        buffer_free(&record);
    }
    struct dataset *const d = open_with(&file);
    assert_int_equal(index_all(d)->records, 2 * PAIRS);
    for (int i = 0; i < 40; i++) {
        const uint64_t pair = random_below(&random, PAIRS);
        assert_int_equal(id_of(d, 2 * pair), pair);
    }
    dataset_free(d);
    buffer_free(&filler);
    free(zeros);
}

TEST(damage_costs_only_its_record)
{
    struct buffer file = {0};
    add_records(&file, 0, 1000);
    const size_t damaged = file.len;
    add_records(&file, 1000, 3000);
    file.at[damaged + RECORD_HEADER] ^= 1;
    buffer_truncate(&file, file.len - 3);
    struct dataset *const d = open_with(&file);
    const struct dataset_facts *const facts = index_all(d);
    assert_int_equal(facts->records, 2998);
    assert_int_equal(facts->damaged_places, 1);
    assert_int_equal(facts->damage[0].place.offset, damaged);
    assert_string_equal(facts->tail.cause, RECORD_UNFINISHED);
    assert_int_equal(id_of(d, 1000), 1001);
    assert_int_equal(id_of(d, 999), 999);
    assert_int_equal(id_of(d, 2997), 2998);
    dataset_free(d);
}

TEST(a_hole_that_is_filled_as_the_file_grows_is_read)
{
    enum { HOLE_AT = 500 };
    static const char zeros[100];
    struct buffer file = {0};
    add_records(&file, 0, 100);
    file_write("data", buffer_bytes(&file));
    file_overwrite("data", HOLE_AT, bytes_at(zeros, sizeof zeros));
    struct dataset *const d = dataset_create("data", &(example_rules){0});
    assert_int_equal(index_all(d)->damaged_places, 1);
    add_records(&file, 100, 101);
    file_overwrite("data", 0, buffer_bytes(&file));
    assert_int_equal(index_all(d)->damaged_places, 0);
    assert_int_equal(dataset_facts(d)->records, 101);
    dataset_free(d);
    buffer_free(&file);
}

TEST(records_before_damaged_compression_stay_readable)
{
    struct buffer file = {0};
    add_records(&file, 0, 5000);
    pack(&file, COMPRESS_GZIP);
    buffer_puts(&file, "no gzip member");
    struct dataset *const d = open_with(&file);
    assert_contains(index_all(d)->error.text, "compressed data is damaged");
    assert_int_equal(id_of(d, 4999), 4999);
    assert_int_equal(id_of(d, 0), 0);
    dataset_free(d);
}

TEST(a_file_that_grows_keeps_its_index_and_one_written_again_does_not)
{
    for (int compressed = 0; compressed < 2; compressed++) {
        struct buffer file = {0};
        struct buffer other = {0};
        add_records(&file, 0, 3000);
        add_records(&other, 50000, 60000);
        if (compressed) {
            pack(&file, COMPRESS_GZIP);
            pack(&other, COMPRESS_GZIP);
        }
        struct dataset *const d = dataset_create("data", &(example_rules){0});
        file_write("data", bytes_at(file.at, file.len / 2 + 1));
        const uint64_t generation = index_all(d)->generation;
        assert_in_range(dataset_facts(d)->records, 1, 2000);
        file_append("data", bytes_from(buffer_bytes(&file), file.len / 2 + 1));
        assert_int_equal(index_all(d)->records, 3000);
        assert_true(dataset_facts(d)->generation == generation && !dataset_facts(d)->tail.cause);
        assert_int_equal(id_of(d, 2999), 2999);

        file_write("data", buffer_bytes(&other));
        assert_int_equal(index_all(d)->records, 10000);
        assert_int_equal(id_of(d, 0), 50000);
        assert_int_equal(dataset_facts(d)->examples, 10000);
        remove_tree("data");
        assert_contains(index_all(d)->error.text, "No such file");
        dataset_free(d);
        buffer_free(&file);
        buffer_free(&other);
    }
}

/* Empties the example. */
static void count(struct feature_stats *stats, struct buffer *example)
{
    feature_set features = {0};
    assert_true(example_parse(buffer_bytes(example), &features));
    feature_stats_add(stats, &features);
    VEC_FREE(&features);
    buffer_free(example);
}

TEST(feature_stats_sum_up_each_feature)
{
    struct feature_stats stats = {0};
    struct buffer example = {0};
    tally_list list = {0};
    example_add_int(&example, "a", -999);
    example_add_int(&example, "a", INT64_MAX);
    example_add_float(&example, "b", NAN);
    example_add_bytes(&example, "c", bytes_of("four"));
    count(&stats, &example);
    example_add_int(&example, "a", INT64_MAX - 1);
    example_add_float(&example, "b", -2);
    example_add_int(&example, "c", 100);
    count(&stats, &example);
    example_add(&example, "b", bytes_of(""));
    count(&stats, &example);
    feature_stats_list(&stats, &list);

    assert_int_equal(list.len, 3);
    const struct feature_tally *const t = list.at;
    assert_true(t[0].present == 2 && t[0].low.integer == INT64_MAX - 1 && t[0].high.integer == INT64_MAX);
    assert_true(t[1].present == 3 && t[1].shortest == 0 && t[1].longest == 1 && !t[1].mixed);
    assert_true(t[1].nonfinite && t[1].low.real == -2 && t[1].high.real == -2);
    assert_true(t[2].mixed && t[2].high.integer == 4);
    VEC_FREE(&list);
    feature_stats_free(&stats);
}

TEST(feature_stats_take_no_new_names_past_its_limit)
{
    struct feature_stats stats = {0};
    struct buffer example = {0};
    tally_list list = {0};
    for (int i = 0; i < LIMIT_STATS_FEATURES + 5; i++) {
        char *const name = xformat("f%d", i);
        example_add_int(&example, name, 1);
        example_add_int(&example, "always", 1);
        count(&stats, &example);
        free(name);
    }
    feature_stats_list(&stats, &list);
    assert_true(stats.incomplete && list.len == LIMIT_STATS_FEATURES);
    assert_int_equal(list.at[0].present, LIMIT_STATS_FEATURES + 5);
    VEC_FREE(&list);
    feature_stats_free(&stats);
}
