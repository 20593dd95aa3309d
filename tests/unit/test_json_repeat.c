/* The fast path for JSON lines reads what json-c does, or declines. */
#include "format/json/json_repeat.h"
#include "support/random.h"
#include "support/test.h"

static const char *const keys[] = {"step", "a, b", "loss}"};

static struct buffer learn(const char *text)
{
    struct buffer learnt = {0};
    json_object *object;
    assert_true(json_read(bytes_of(text), &object, &(struct error){0}));
    json_repeat_learn(&learnt, object);
    json_object_put(object);
    return learnt;
}

static void assert_as_json_c(const struct buffer *line, const struct row *row)
{
    json_object *object;
    assert_that(json_read(buffer_bytes(line), &object, &(struct error){0}), "%s", line->at);
    assert_int_equal(json_object_object_length(object), COUNT_OF(keys));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const double expected = json_object_get_double(json_member(object, keys[i]));
        assert_that(load_u64(&expected) == load_u64(&row->cells.at[i].value), "%s", line->at);
    }
    json_object_put(object);
}

TEST(a_document_of_too_many_values_is_refused_unparsed)
{
    struct buffer text = {0};
    struct error err;
    json_object *object;
    buffer_putc(&text, '[');
    buffer_repeat(&text, "{},", 2 << 20);
    buffer_puts(&text, "0]");
    assert_false(json_read(buffer_bytes(&text), &object, &err));
    assert_string_equal(err.text, "it is past the limit of 16,777,216 values");
    buffer_free(&text);
}

TEST(a_line_that_is_taken_has_the_values_that_json_c_gives)
{
    static const char marks[] = "0019-+.eE,}{\": x";
    struct buffer learnt = learn("{\"step\": 1, \"a, b\": 2.5, \"loss}\": 3}");
    struct buffer line = {0};
    struct row_cell values[COUNT_OF(keys)];
    struct row row = {{.at = values, .len = COUNT_OF(values)}};
    struct random r = {1};
    for (int round = 0; round < 100000; round++) {
        const size_t changes = random_below(&r, 4);
        buffer_truncate(&line, 0);
        buffer_printf(&line, "{\"step\": %zu, \"a, b\":%.17g,\"loss}\": %.*e}", random_below(&r, 20),
                      random_real(&r) - 0.5, (int)random_below(&r, 20), random_real(&r) / 1000);
        for (size_t i = 0; i < changes; i++)
            line.at[random_below(&r, line.len)] = marks[random_below(&r, strlen(marks))];
        if (json_repeat_read(buffer_bytes(&learnt), buffer_bytes(&line), &row))
            assert_as_json_c(&line, &row);
        else
            assert_that(changes > 0, "%s", line.at);
    }
    buffer_free(&line);
    buffer_free(&learnt);
}

TEST(only_flat_numbers_under_plain_keys_are_learnt)
{
    static const char *const others[] = {"{\"a\": 1, \"b\": {\"c\": 1}}", "{\"a\": \"1\"}", "{\"a\\\"\": 1}",
                                         "{\"a\\n\": 1}", "{}"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct buffer learnt = learn(others[i]);
        assert_that(!learnt.len, "%s", others[i]);
        buffer_free(&learnt);
    }
}
