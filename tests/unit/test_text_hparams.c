/* Settings that are logged as text become hyperparameters. */
#include "base/limits.h"
#include "format/tfevents/text_hparams.h"
#include "support/events.h"
#include "support/loaded.h"
#include "support/test.h"

/* `expected` has name=value for each, with text in quotes. */
static void assert_settings(const char *text, const char *expected)
{
    hparam_list found = {0};
    struct buffer listed = {0};
    text_hparams_parse(bytes_of(text), &found);
    VEC_EACH (i, &found) {
        const char *const quote = found.at[i].value.kind == DATUM_TEXT ? "'" : "";
        buffer_printf(&listed, "%s%s=%s", i ? " " : "", found.at[i].name->text, quote);
        datum_format(&listed, found.at[i].value);
        buffer_puts(&listed, quote);
    }
    assert_string_equal(buffer_text(&listed), expected);
    buffer_free(&listed);
    VEC_FREE(&found);
}

TEST(json_keeps_its_types_and_is_flattened)
{
    assert_settings(
        "{\"lr\": 0.25, \"n\": \"7\", \"a\": {\"b\": {\"c\": true}, \"d\": null}, \"e\": [1, 2], \"f\": {}}\n",
        "lr=0.25 n='7' a/b/c=true a/d='None' e='[1, 2]' f='{}'");
    assert_settings("{\"seed\": 9007199254740993}", "seed='9007199254740993'");
}

TEST(a_table_gets_the_types_that_python_printed)
{
    assert_settings(
        "|param|value|\n|-|-|\n|lr|2.5e-01|\n|cuda|False|\n|env|a|b|\n|id|007|\n|hash|12e999|\n|x|None|\n|y||",
        "lr=0.25 cuda=false env='a|b' id='007' hash='12e999' x='None' y=''");
    assert_settings("| Key | Value |\r\n| :-- | --: |\r\n| clip | -0.5 |\r\n", "clip=-0.5");
}

TEST(other_text_holds_none)
{
    static const char *const texts[] = {
        "", "lr: 1", "[1]", "{\"lr\": 1", "|lr|batch|\n|-|-|\n|1|2|", "|a|value|\n|b|1|\n|c|2|"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_settings(texts[i], "");
}

TEST(a_long_name_is_cut_short_and_names_the_limit)
{
    char *const text = xformat("{\"%0*d\": {\"a\": 1}, \"b\": true}", LIMIT_KEY_BYTES, 0);
    char *const expected = xformat("%060d...='not read, since its name is past the limit of 512 bytes' b=true", 0);
    assert_settings(text, expected);
    free(expected);
    free(text);
}

TEST(settings_in_a_large_record_are_read_and_stay_text)
{
    char *const text = xformat("{\"notes\": \"%0*d\", \"lr\": 0.5}", 100000, 0);
    struct buffer log = {0};
    log_text(&log, "args/text_summary", 0, text);
    log_text(&log, "sample", 0, "{\"answer\": 1}");
    struct loaded *const l = load_log(&log);
    assert_true(datum_unpack(series_last_value(find_series(l, ".", "lr", KIND_HPARAMS))).number.real == 0.5);
    assert_non_null(find_series(l, ".", "args/text_summary", KIND_TEXT));
    assert_null(find_series(l, ".", "answer", KIND_HPARAMS));
    load_end(l);
    buffer_free(&log);
    free(text);
}
