/* The hot path reads events without protobuf-c. Whatever protobuf-c accepts, both must read alike. */
#include "format/tfevents/collector.h"
#include "format/tfrecord/record.h"
#include "support/events.h"
#include "support/points.h"
#include "support/reference.h"
#include "support/test.h"

typedef void part_writer(struct random *r, struct buffer *out);

static void put_fixed(struct random *r, struct buffer *out, uint32_t number, enum wire_type type)
{
    wire_put_key(out, number, type);
    random_append(r, out, type == WIRE_FIXED32 ? 4 : 8);
}

static void put_unknown(struct random *r, struct buffer *out)
{
    const uint32_t number = 20 + (uint32_t)random_below(r, 5000);
    if (random_one_in(r, 2))
        put_fixed(r, out, number, random_one_in(r, 2) ? WIRE_FIXED32 : WIRE_FIXED64);
    else
        wire_put_bytes(out, number, bytes_of("\x0a\x01?"));
}

static void put_message(struct random *r, struct buffer *out, uint32_t number, part_writer *body)
{
    const size_t begun = wire_begin(out, number);
    if (random_one_in(r, 10))
        put_unknown(r, out);
    body(r, out);
    wire_end(out, begun);
}

/* Writes each part once, in order or not, and now and then repeats or omits one. */
static void put_parts(struct random *r, struct buffer *out, part_writer *const parts[3])
{
    const size_t first = random_one_in(r, 2) ? 0 : random_below(r, 3);
    for (size_t i = 0; i < 3; i++)
        for (size_t times = random_one_in(r, 8) ? random_below(r, 3) : 1; times; times--)
            parts[(first + i) % 3](r, out);
}

static enum dtype chosen_dtype;
static bool has_shape;

static void put_dtype(struct random *r, struct buffer *out)
{
    wire_put_number(out, 1, chosen_dtype + (random_one_in(r, 10) ? DTYPE_REF : 0U));
}

static void put_dim(struct random *r, struct buffer *out)
{
    wire_put_number(out, 1, random_one_in(r, 5) ? random_below(r, 3) : 1);
}

static void put_dims(struct random *r, struct buffer *out)
{
    while (random_one_in(r, 3))
        put_message(r, out, 2, put_dim);
    if (random_one_in(r, 20))
        wire_put_number(out, 3, random_below(r, 2));
}

/* Never twice: in merging two shapes, protobuf-c forgets the first one's unknown_rank, which TensorFlow keeps. */
static void put_shape(struct random *r, struct buffer *out)
{
    if (!has_shape)
        put_message(r, out, 2, put_dims);
    has_shape = true;
}

static void put_elements(struct random *r, struct buffer *out)
{
    const struct dtype_info *const info = dtype_info(chosen_dtype);
    const bool raw = random_one_in(r, 3) || !dtype_is_real(chosen_dtype);
    const bool varints = !raw && (info->class != CLASS_FLOAT || info->size == 2);
    if (raw || info->field == 18 || random_one_in(r, 2)) {
        const size_t begun = wire_begin(out, raw ? TENSOR_CONTENT_FIELD : info->field);
        for (size_t count = random_one_in(r, 4) ? random_below(r, 3) : 1; count; count--) {
            if (varints)
                wire_put_varint(out, info->class == CLASS_BOOL ? random_below(r, 2) : random_bits(r));
            else
                random_append(r, out, info->size);
        }
        wire_end(out, begun);
    } else if (varints) {
        wire_put_number(out, info->field, random_bits(r) >> (random_one_in(r, 2) ? 63 : 0));
    } else {
        put_fixed(r, out, info->field, info->size == 4 ? WIRE_FIXED32 : WIRE_FIXED64);
    }
}

static void put_tensor(struct random *r, struct buffer *out)
{
    has_shape = false;
    chosen_dtype = random_one_in(r, 2) ? DTYPE_FLOAT32 : (enum dtype)random_below(r, 34);
    put_parts(r, out, (part_writer *[]){put_dtype, put_shape, put_elements});
}

static void put_payload(struct random *r, struct buffer *out)
{
    if (random_one_in(r, 10))
        wire_put_bytes(out, FORM_OBSOLETE + (uint32_t)random_below(r, 4), bytes_of(""));
    else if (random_one_in(r, 3))
        put_fixed(r, out, FORM_SIMPLE, WIRE_FIXED32);
    else
        put_message(r, out, FORM_TENSOR, put_tensor);
}

static void put_tag(struct random *r, struct buffer *out)
{
    static const char *const tags[] = {"", "a", "b", "layer_12/grad_norm", "layer_13/grad_norm"};
    wire_put_bytes(out, random_one_in(r, 10) ? 7 : 1, bytes_of(RANDOM_PICK(r, tags)));
}

static void put_plugin(struct random *r, struct buffer *out)
{
    if (!random_one_in(r, 4))
        wire_put_bytes(out, 1, bytes_of(random_one_in(r, 4) ? "custom" : "scalars"));
    if (random_one_in(r, 4))
        wire_put_bytes(out, 2, bytes_of("content"));
}

static void put_plugin_data(struct random *r, struct buffer *out)
{
    for (size_t count = random_one_in(r, 4) ? random_below(r, 3) : 1; count; count--)
        put_message(r, out, 1, put_plugin);
}

static void put_metadata(struct random *r, struct buffer *out)
{
    if (random_one_in(r, 2))
        put_message(r, out, 9, put_plugin_data);
}

static void put_value(struct random *r, struct buffer *out)
{
    put_parts(r, out, (part_writer *[]){put_tag, put_payload, put_metadata});
}

static void put_values(struct random *r, struct buffer *out)
{
    for (size_t count = random_one_in(r, 5) ? random_below(r, 4) : 1; count; count--)
        put_message(r, out, 1, put_value);
}

static void put_what(struct random *r, struct buffer *out)
{
    if (random_one_in(r, 20))
        wire_put_bytes(out, random_one_in(r, 2) ? EVENT_FILE_VERSION : EVENT_SESSION_LOG, bytes_of("text"));
    else
        put_message(r, out, EVENT_SUMMARY, put_values);
}

static void put_time(struct random *r, struct buffer *out)
{
    put_fixed(r, out, 1, WIRE_FIXED64);
}

static void put_step(struct random *r, struct buffer *out)
{
    const size_t shift = random_below(r, 64);
    wire_put_number(out, 2, random_bits(r) >> shift);
}

static void make_event(struct random *r, struct buffer *out)
{
    buffer_truncate(out, 0);
    put_parts(r, out, (part_writer *[]){put_time, put_step, put_what});
}

static void flip_a_bit(struct random *r, struct buffer *event)
{
    const size_t bit = event->len ? random_below(r, event->len * 8) : 0;
    if (event->len)
        ((uint8_t *)event->at)[bit / 8] ^= (uint8_t)(1 << bit % 8);
}

static Pb__Event *unpack(const struct buffer *event)
{
    return pb__event__unpack(NULL, event->len, buffer_bytes(event).data);
}

TEST(the_walk_reads_what_protobuf_c_reads)
{
    enum { EVENTS = 60000 };
    struct random r = {1};
    struct buffer event = {0};
    size_t accepted = 0;
    for (size_t i = 0; i < EVENTS; i++) {
        make_event(&r, &event);
        if (i % 2)
            flip_a_bit(&r, &event);
        Pb__Event *const expected = unpack(&event);
        const bool agrees = reference_agrees(buffer_bytes(&event), expected);
        for (size_t at = 0; expected && !agrees && at < event.len; at++)
            print_error("%02x", (uint8_t)event.at[at]);
        assert_that(expected ? agrees : i % 2, "event %zu", i);
        accepted += expected != NULL;
        if (expected)
            pb__event__free_unpacked(expected, NULL);
    }
    assert_in_range(accepted, EVENTS * 6 / 10, EVENTS - 1);
    buffer_free(&event);
}

struct tagged_point {
    const struct name *tag;
    struct point point;
};

typedef VEC(struct tagged_point) tagged_points;

/* `foreign` holds the tags whose plugin was last named as other than scalars. */
static void expect_scalars(const Pb__Event *e, struct map *foreign, tagged_points *out)
{
    for (size_t i = 0; i < reference_value_count(e); i++) {
        const struct summary_value v = reference_value(e->summary->value[i]);
        const struct name *const tag = name_intern(v.tag);
        if (v.plugin.len && (v.form == FORM_TENSOR || v.form == FORM_NONE))
            map_put_const(foreign, map_key(tag), bytes_is(v.plugin, "scalars") ? NULL : tag);
        if (v.is_number && (v.form == FORM_SIMPLE || !map_get(foreign, map_key(tag))))
            VEC_PUSH(out, (struct tagged_point){tag, {e->step, e->wall_time, v.number}});
    }
}

static void assert_batch_holds(const struct batch *batch, tagged_points *expected)
{
    size_t matched = 0;
    VEC_EACH (i, &batch->blocks) {
        const struct series_block *const b = &batch->blocks.at[i];
        for (size_t j = 0, at = 0; b->kind == KIND_SCALAR && j < b->block->count; j++, matched++) {
            while (at < expected->len && expected->at[at].tag != b->tag)
                at++;
            assert_true(at < expected->len && point_equal(block_point(b->block, j), expected->at[at].point));
            expected->at[at].tag = NULL;
        }
    }
    assert_int_equal(matched, expected->len);
}

/* As the reader does. Returns how many of the records took the shortcut. */
static uint64_t collect(struct collector *c, struct bytes records)
{
    uint64_t shortcuts = 0;
    while (shortcuts += collector_add_expected(c, &records), records.len) {
        const struct bytes payload = record_payload(records);
        assert_null(collector_add(c, payload, 0));
        records = bytes_from(records, payload.len + RECORD_OVERHEAD);
    }
    return shortcuts;
}

/* A few summaries in a loop, as training writes them, each time with perhaps one bit changed: in the time, the step or
 * the number, which the collector's shortcut must take, or beside them, which it must not. */
static void write_training_loop(struct random *r, struct buffer *records, tagged_points *expected)
{
    struct buffer loop[3] = {0};
    const size_t loop_len = 1 + random_below(r, COUNT_OF(loop));
    struct buffer event = {0};
    struct map foreign = {0};
    uint64_t step = random_bits(r);
    step >>= random_below(r, 64);
    for (size_t i = 0; i < 100; i++) {
        struct buffer *const summary = &loop[i % loop_len];
        if (i < loop_len || random_one_in(r, 40)) {
            buffer_truncate(summary, 0);
            put_what(r, summary);
        }
        step += random_one_in(r, 3) ? random_below(r, 100) : 0;
        buffer_truncate(&event, 0);
        put_time(r, &event);
        wire_put_number(&event, EVENT_STEP, step);
        buffer_add(&event, buffer_bytes(summary));
        if (random_one_in(r, 2))
            flip_a_bit(r, &event);
        Pb__Event *const e = unpack(&event);
        if (e) {
            record_write(records, buffer_bytes(&event));
            expect_scalars(e, &foreign, expected);
            pb__event__free_unpacked(e, NULL);
        }
    }
    map_free(&foreign);
    buffer_free(&event);
    for (size_t i = 0; i < loop_len; i++)
        buffer_free(&loop[i]);
}

TEST(the_layout_shortcut_reads_what_protobuf_c_reads)
{
    uint64_t shortcuts = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct buffer records = {0};
        tagged_points expected = {0};
        write_training_loop(&(struct random){seed}, &records, &expected);
        struct collector collector;
        struct batch batch = {0};
        collector_start(&collector, bytes_of(""));
        shortcuts += collect(&collector, buffer_bytes(&records));
        collector_finish(&collector, &batch);
        assert_batch_holds(&batch, &expected);
        batch_free(&batch);
        VEC_FREE(&expected);
        buffer_free(&records);
    }
    assert_in_range(shortcuts, 10000, 100000);
}
