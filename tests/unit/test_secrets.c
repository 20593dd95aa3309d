#include "data/secrets.h"
#include "support/test.h"

static const char *masked(const char *name, const char *value)
{
    return secrets_mask(bytes_of(name), datum_text(name_of(value))).text->text;
}

TEST(a_secrets_name_hides_its_value)
{
    static const char *const secret[] = {"hf_token",       "hf_token_write", "secrets/openai", "api_key_2",
                                         "use_auth_token", "wandb_api_key",  "logger/apiKey",  "AWS_SECRET_ACCESS_KEY",
                                         "db.password",    "client-secret"};
    static const char *const plain[] = {"eos_token", "tokenizer", "max_tokens", "pad_token",    "monitor_key",
                                        "key",       "token_dim", "lang_token", "hf_token_file"};
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        assert_that(strcmp(masked(secret[i], "abc"), SECRET_MASK) == 0, "%s", secret[i]);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        assert_that(strcmp(masked(plain[i], "abc"), "abc") == 0, "%s", plain[i]);
    assert_string_equal(masked("bot_token", "made-up"), SECRET_MASK);
    assert_string_equal(masked("token", "made-up"), SECRET_MASK);
    assert_string_equal(masked("token_mixer", "attention"), "attention");
    assert_string_equal(masked("GEMINI_KEY", "a1b2c3d4e5f6a7b8c9"), SECRET_MASK);
    assert_string_equal(masked("hub_token", "None"), "None");
    assert_string_equal(masked("fim_token", "<fim>"), "<fim>");
    assert_int_equal(secrets_mask(bytes_of("max_token"), datum_number(number_f64(512))).kind, DATUM_NUMBER);
    assert_int_equal(secrets_mask(bytes_of("password"), datum_number(number_f64(1234))).kind, DATUM_TEXT);
}

TEST(secrets_are_found_within_text)
{
    static const char *const cases[][2] = {
        {"postgres://me:p@ss@db:5432/x", "postgres://me:********@db:5432/x"},
        {"https://host:80/a@b", "https://host:80/a@b"},
        {"https://host/x?token=abcdef&page=2", "https://host/x?token=********&page=2"},
        {"train.py --hf_token abc --lr 1", "train.py --hf_token ******** --lr 1"},
        {"[\"--api-key\", \"abc\", \"--token\", \"--fast\"]", "[\"--api-key\", \"********\", \"--token\", \"--fast\"]"},
        {"{\"password\": \"a b\", \"eos_token\": \"x\"}", "{\"password\": \"********\", \"eos_token\": \"x\"}"},
        {"Authorization: Bearer abc", "Authorization: Bearer ********"},
        {"https://a1b2c3d4e5f6a7b8c9@host/x", "https://********@host/x"},
        {"ssh://git@host/x", "ssh://git@host/x"},
        {"Predict the next token: something", "Predict the next token: something"},
        {"|hf_token|abc|", "|hf_token|********|"},
        {"with hf_abcdefghijklmnopqrstuvwxyzABCDEFGH in it", "with ******** in it"},
        {"hf_model_name_or_path_of_the_teacher", "hf_model_name_or_path_of_the_teacher"},
        {"the next token is a word", "the next token is a word"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(masked("command", cases[i][0]), cases[i][1]);
}

TEST(they_are_shown_on_request)
{
    secrets_show(true);
    const char *const shown = masked("hf_token", "https://me:abc@host");
    secrets_show(false);
    assert_string_equal(shown, "https://me:abc@host");
}
