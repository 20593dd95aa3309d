#include "base/limits.h"
#include "data/logged_text.h"
#include "format/proto/message.h"
#include "format/proto/wire.h"
#include "format/wandb/frame.h"
#include "format/wandb/walk.h"
#include "load/fetch/entry_reader.h"
#include "model/declared.h"
#include "model/run_relations.h"
#include "query/entries.h"
#include "query/runs/metric.h"
#include "support/brief.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"
#include "support/wandb.h"

#include <math.h>
#include <wandb.pb-c.h>

#define PATH "logs/run-abc.wandb"

/* Frees the file. */
static struct loaded *load_file(struct buffer *file)
{
    file_write(PATH, buffer_bytes(file));
    buffer_free(file);
    return load_once("logs");
}

static void assert_tags(const struct loaded *l, enum series_kind kind, const char *expected)
{
    const struct series_list all = run_series_of(l->model.runs.at[0], kind);
    struct buffer text = {0};
    for (size_t i = 0; i < all.len; i++) {
        const struct number last = series_last_value(all.at[i]);
        buffer_printf(&text, "%s%s=", i ? " " : "", all.at[i]->tag->text);
        datum_format(&text, kind == KIND_SCALAR ? datum_number(last) : datum_unpack(last));
    }
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

TEST(the_framing_is_zlibs_checksum_over_the_type_and_the_payload)
{
    struct buffer file = {0};
    frame_write(&file, 0, bytes_of("abc"));
    assert_int_equal(file.len, 17);
    assert_memory_equal(file.at,
                        ":W&B\xE1\xBE\0"
                        "\xA9\x20\x9D\x53"
                        "\3\0\1"
                        "abc",
                        17);
    buffer_free(&file);
}

TEST(old_and_new_clients_give_the_same_points)
{
    static const char *const rows[] = {
        "items { key: 'loss' json: '0.5' } items { key: 'd' json: '{\"x\": 1, \"y\": {\"z\": 2.5}, \"s\": \"3\"}' }"
        "items { key: 'h' json: '{\"count\": 3, \"_type\": \"histogram\"}' } items { key: 'ok' json: 'true' }"
        "items { key: '_timestamp' json: '1700000000' } items { key: '_step' json: '7' }",
        "items { path: ['h', 'count'] json: '3' } items { path: ['d', 'y', 'z'] json: '2.5' }"
        "items { path: '_runtime' json: '4' } items { path: ['d', 'x'] json: '1' } items { path: 'loss' json: '0.5' }"
        "items { path: ['h', '_type'] json: '\"histogram\"' } items { path: 'list' json: '[1]' }"
        "items { path: '_timestamp' json: '1.7e+09' } step { number: 7 }"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct buffer file = {0};
        wandb_log(&file, "history { %s }", rows[i]);
        struct loaded *const l = load_file(&file);
        assert_tags(l, KIND_SCALAR, "d.x=1 d.y.z=2.5 loss=0.5");
        const struct point point = series_last(find_series(l, ".", "d.y.z", KIND_SCALAR));
        assert_true(point.step == 7 && point.wall_time == 1.7e9);
        load_end(l);
    }
}

TEST(values_that_are_not_finite_are_kept_but_not_from_sensors)
{
    struct buffer file = {0};
    wandb_log(&file, "history { items { path: 'a' json: 'NaN' } items { path: 'b' json: '\"-Infinity\"' } }");
    for (int i = 1; i <= 3; i++)
        wandb_log(&file,
                  "stats { time { seconds: %d nanoseconds: 500000000 } items { key: 'gpu.0.temp' json: '%d' }"
                  "items { key: 'cpu' json: 'NaN' } }",
                  i, 60 + i);
    struct loaded *const l = load_file(&file);
    assert_true(isnan(number_real(series_last_value(find_series(l, ".", "a", KIND_SCALAR)))));
    assert_true(isinf(number_real(series_last_value(find_series(l, ".", "b", KIND_SCALAR)))));
    const struct series *const heat = find_series(l, ".", "system/gpu.0.temp", KIND_SCALAR);
    assert_true(heat->stepless && series_count(heat) == 3 && series_last(heat).wall_time == 3.5);
    assert_null(find_series(l, ".", "system/cpu", KIND_SCALAR));
    load_end(l);
}

TEST(the_config_is_flattened_and_updated)
{
    struct buffer file = {0};
    wandb_log(&file,
              "run { id: 'abc' config { items { key: 'lr' json: '0.1' } items { key: '_wandb' json: '{\"m\": 1}' }"
              "items { key: 'net' json: '{\"depth\": 4, \"act\": \"relu\"}' } items { key: 'bad' json: '{' } } }");
    wandb_log(&file, "config { items { path: ['net', 'depth'] json: '8' } }");
    struct loaded *const l = load_file(&file);
    assert_tags(l, KIND_HPARAMS, "lr=0.1 net.act=relu net.depth=8");
    assert_string_equal(l->model.runs.at[0]->facts.title->text, "abc");
    load_end(l);
}

/* Frees the file. */
static void put_try(const char *directory, struct buffer *file)
{
    char *const path = xformat("logs/%s/run-abc.wandb", directory);
    file_write(path, buffer_bytes(file));
    buffer_free(file);
    free(path);
}

/* `items` is in the text format. */
static void log_row(struct buffer *file, int call, int time, const char *items)
{
    wandb_log(file, "history { %s items { path: '_timestamp' json: '%d' } step { number: %d } }", items,
              1700000000 + time, call);
}

#define ITEM(key, json) "items { path: '" key "' json: '" json "' } "

TEST(steps_go_on_across_offline_resumes_within_one_project)
{
    struct buffer file = {0};
    static const char *const directories[] = {"a", "b", "c", "d"};
    for (int try = 0; try < 4; try++) {
        wandb_log(&file, "run { project: '%s' }", try < 3 ? "mnist" : "cifar");
        log_row(&file, 0, 10 * try, ITEM("loss", "1"));
        log_row(&file, 1, 10 * try + 1, ITEM("loss", "2"));
        put_try(directories[try], &file);
    }
    assert_logs_are("a: loss=1@0 loss=2@1 loss=1@2 loss=2@3 loss=1@4 loss=2@5 d: loss=1@0 loss=2@1");
}

TEST(a_declared_global_step_is_the_step)
{
    struct buffer file = {0};
    for (int try = 0; try < 2; try++) {
        wandb_log(&file, "metric { glob: '*' x_axis: 'train/global_step' }");
        log_row(&file, 0, 10 * try,
                try ? ITEM("loss", "3") ITEM("train/global_step", "30")
                    : ITEM("loss", "1") ITEM("train/global_step", "10"));
        wandb_log_filler(&file, 2 * (size_t)FRAME_BLOCK);
        log_row(&file, 1, 10 * try + 1, ITEM("own", "2"));
        put_try(try ? "b" : "a", &file);
    }
    assert_logs_are("a: loss=1@10 loss=3@30 own=2@10 own=2@30 train/global_step=10@10 train/global_step=30@30");
}

TEST(null_is_nan_unless_the_key_is_often_left_empty)
{
    struct buffer file = {0};
    log_row(&file, 0, 0, ITEM("acc", "1") ITEM("val_loss", "1") ITEM("loss", "7") ITEM("train/loss", "null"));
    log_row(&file, 1, 1, ITEM("acc", "2") ITEM("val_loss", "null") ITEM("loss", "null"));
    wandb_log_filler(&file, 2 * (size_t)FRAME_BLOCK);
    log_row(&file, 2, 2, ITEM("val_loss", "2"));
    log_row(&file, 3, 3, ITEM("val_loss", "3"));
    log_row(&file, 4, 4, ITEM("acc", "null") ITEM("val_loss", "null"));
    put_try("a", &file);
    assert_logs_are("a: acc=1@0 acc=2@1 acc=NaN@4 loss=7@0 loss=NaN@1 val_loss=1@0 val_loss=2@2 val_loss=3@3");
}

TEST(a_replaced_setting_loses_its_old_members)
{
    struct buffer file = {0};
    wandb_log(&file, "run { config { " ITEM("opt", "{\"a\": 1, \"b\": 2}") ITEM("opt.lr", "3") ITEM("wd", "4") "} }");
    wandb_log(&file, "config { " ITEM("opt", "{\"a\": 5}") " removed { key: 'wd' } }");
    put_try("a", &file);
    assert_logs_are("a: opt.a=5 opt.lr=3");
}

TEST(a_resumed_run_is_one_run_with_the_outcome_of_its_last_try)
{
    struct buffer first = {0};
    struct buffer second = {0};
    wandb_log(&first, "run { id: 'abc' name: 'big model' }");
    for (int step = 0; step < 5; step++)
        wandb_log_value(&first, "loss", step, 1);
    wandb_log(&first, "exit { code: 1 }");
    file_write("logs/run-1-abc/run-abc.wandb", buffer_bytes(&first));
    file_write("logs/run-3-xyz/run-xyz.wandb", buffer_bytes(&first));
    wandb_log(&second, "run { id: 'abc' resumed: true }");
    wandb_log_value(&second, "loss", 5, 2);
    static const enum run_outcome outcomes[] = {OUTCOME_RUNNING, OUTCOME_DONE};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        file_write("logs/run-2-abc/run-abc.wandb", buffer_bytes(&second));
        struct loaded *const l = load_once("logs");
        assert_int_equal(l->model.runs.len, 2);
        assert_int_equal(count_scalars(l, "run-1-abc", "loss"), 6);
        assert_int_equal(l->model.runs.at[0]->facts.outcome, outcomes[i]);
        assert_string_equal(l->model.runs.at[0]->facts.title->text, "big model");
        assert_int_equal(l->model.runs.at[1]->facts.outcome, OUTCOME_FAILED);
        load_end(l);
        wandb_log(&second, "exit { }");
    }
    buffer_free(&first);
    buffer_free(&second);
}

TEST(a_metrics_own_declaration_comes_before_the_longest_pattern)
{
    struct buffer file = {0};
    wandb_log(&file, "metric { name: 'val/acc' x_axis: 'tokens' goal: MINIMIZE }");
    wandb_log(&file, "metric { glob: 'val/*' x_axis: 'epoch' goal: MAXIMIZE }");
    wandb_log(&file, "metric { glob: '*' x_axis: 'batch' }");
    static const struct {
        const char *tag, *x_tag;
        enum direction direction;
    } cases[] = {{"val/acc", "tokens", DIRECTION_LOWER},
                 {"val/loss", "epoch", DIRECTION_HIGHER},
                 {"loss", "batch", DIRECTION_LOWER}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        wandb_log_value(&file, cases[i].tag, 0, 1);
    struct loaded *const l = load_file(&file);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct name *const tag = name_of(cases[i].tag);
        assert_ptr_equal(run_declared(l->model.runs.at[0], tag, KIND_X_TAG).text, name_of(cases[i].x_tag));
        assert_int_equal(metric_direction(&l->model, tag), cases[i].direction);
    }
    load_end(l);
}

static void assert_text(const struct series *s, uint64_t index, const char *expected)
{
    struct entry_ref ref;
    entries_list(&s->all, index, 1, &ref);
    struct entry_reader reader = {0};
    struct arena arena = {0};
    struct logged_value value;
    struct error err;
    assert_that(entry_read_value(&reader, &ref, &arena, &value, &err), "%s", err.text);
    assert_string_equal((const char *)value.encoded.data, expected);
    entry_reader_close(&reader);
    arena_free(&arena);
}

TEST(console_fragments_are_joined_as_a_terminal_shows_them)
{
    static const char *const fragments[] = {
        "hello", "\\n", "\\r 10%", "\\r 99%\\033[", "1;32m done\\r\\nab", "é\\b\\033]0;title\\007c\\n", "unfinished"};
    struct buffer file = {0};
    for (size_t i = 0; i < COUNT_OF(fragments); i++) {
        wandb_log(&file, "%s { text: '%s' }", i % 2 ? "output" : "old_output", fragments[i]);
        wandb_log_filler(&file, 20000);
    }
    struct loaded *const l = load_file(&file);
    const struct series *const s = find_series(l, ".", "console", KIND_CONSOLE);
    assert_int_equal(series_count(s), 3);
    assert_text(s, 0, "hello");
    assert_text(s, 1, " 99% done");
    assert_text(s, 2, "abc");
    load_end(l);
}

TEST(the_console_says_why_a_run_failed)
{
    struct buffer file = {0};
    wandb_log(&file, "output { text: 'Traceback (most recent call last):\\n  File \"a.py\", line 1, in f\\nMemory' }");
    wandb_log(&file, "output { text: 'Error\\n' }");
    wandb_log(&file, "exit { code: 1 }");
    struct loaded *const l = load_file(&file);
    assert_int_equal(l->model.runs.at[0]->facts.cause, CAUSE_OUT_OF_MEMORY);
    assert_string_equal(l->model.runs.at[0]->facts.detail->text, "MemoryError");
    load_end(l);
}

TEST(what_is_past_a_limit_costs_only_itself)
{
    struct buffer file = {0};
    wandb_log(&file, "output { text: 'far back\\n' }");
    wandb_log_filler(&file, LIMIT_WANDB_RECORD_BYTES);
    wandb_log(&file, "output { text: 'near\\n' }");
    wandb_log(&file, "history { items { path: '%0513d' json: '1' } items { path: 'loss' json: '1' } }", 0);
    frame_write(&file, 0, bytes_of("\xFF"));
    struct loaded *const l = load_file(&file);
    const damage_list *const damage = &first_file(l, ".")->damage;
    assert_int_equal(damage->len, 3);
    assert_contains(damage->at[0].cause->text, "limit of 64 MiB");
    assert_contains(damage->at[1].cause->text, "limit of 512 bytes");
    assert_contains(damage->at[2].cause->text, "malformed");
    assert_tags(l, KIND_SCALAR, "loss=1");
    assert_text(find_series(l, ".", "console", KIND_CONSOLE), 1, "near");
    load_end(l);
}

TEST(a_changed_byte_costs_its_record_or_at_most_its_block)
{
    enum { ROWS = 2000, BAD_ROW = 100 };
    struct buffer file = {0};
    struct extent bad = {0};
    size_t rows_in_first_block = 0;
    for (int step = 0; step < ROWS; step++) {
        const size_t start = file.len;
        wandb_log_value(&file, "loss", step, 1);
        bad = step == BAD_ROW ? (struct extent){start, file.len - start} : bad;
        rows_in_first_block += start < FRAME_BLOCK;
    }
    for (size_t at = 0; at < bad.len; at++) {
        const bool is_length = at == 4 || at == 5;
        file.at[bad.offset + at] ^= 0x10;
        file_write(PATH, buffer_bytes(&file));
        file.at[bad.offset + at] ^= 0x10;
        struct loaded *const l = load_once("logs");
        const damage_list *const damage = &first_file(l, ".")->damage;
        assert_that(damage->len == 1 && damage->at[0].place.offset == bad.offset, "byte %zu", at);
        assert_in_range(ROWS - count_scalars(l, ".", "loss"), 1, is_length ? rows_in_first_block - BAD_ROW : 1);
        load_end(l);
    }
    buffer_free(&file);
}

static void put_random_field(struct random *r, struct buffer *out, uint32_t number)
{
    const size_t begun = wire_begin(out, number);
    random_append(r, out, random_below(r, random_one_in(r, 10) ? 300 : 4));
    wire_end(out, begun);
}

static void put_random_history(struct random *r, struct buffer *out)
{
    static const uint32_t item_fields[] = {1, 2, 2, 16, 9};
    const size_t step_at = random_below(r, 8);
    for (size_t i = random_below(r, 6); i-- > 0;) {
        const size_t begun = wire_begin(out, i == step_at ? 2 : 1);
        if (i == step_at && !random_one_in(r, 3))
            wire_put_number(out, 1, random_bits(r) >> random_below(r, 64));
        for (size_t j = i == step_at ? 0 : random_below(r, 6); j > 0; j--)
            put_random_field(r, out, RANDOM_PICK(r, item_fields));
        wire_put_number(out, 40, random_bits(r));
        wire_end(out, begun);
    }
}

static void assert_same_item(const struct wandb_item *walked, const Pb__Wandb__Item *item)
{
    struct buffer key = {0};
    for (size_t i = 0; i < MAX(item->n_path, 1); i++) {
        buffer_repeat(&key, ".", i > 0);
        buffer_add(&key, message_bytes(item->n_path ? item->path[i] : item->key));
    }
    assert_true(bytes_equal(walked->key, buffer_bytes(&key)) && bytes_equal(walked->json, message_bytes(item->json)));
    assert_int_equal(walked->is_nested, item->n_path > 1);
    buffer_free(&key);
}

TEST(the_walk_reads_what_protobuf_c_does)
{
    struct wandb_row row = {0};
    for (uint64_t seed = 0; seed < 5000; seed++) {
        struct random r = {seed};
        struct buffer payload = {0};
        struct arena arena = {0};
        struct wandb_record walked;
        struct error err;
        wire_put_number(&payload, 1, seed);
        const size_t begun = wire_begin(&payload, WANDB_HISTORY);
        put_random_history(&r, &payload);
        wire_end(&payload, begun);
        put_random_field(&r, &payload, 200);
        if (random_one_in(&r, 5))
            buffer_truncate(&payload, random_below(&r, payload.len));
        const Pb__Wandb__Record *const record =
            message_unpack(&pb__wandb__record__descriptor, buffer_bytes(&payload), &arena, &err);
        assert_int_equal(wandb_walk_record(buffer_bytes(&payload), &walked), record != NULL);
        if (record && record->history) {
            const Pb__Wandb__History *const history = record->history;
            assert_true(walked.kind == WANDB_HISTORY && wandb_walk_history(walked.body, &arena, &row));
            assert_true(row.has_step == (history->step != NULL) &&
                        (!row.has_step || row.step == history->step->number));
            assert_int_equal(row.items.len, history->n_items);
            VEC_EACH (i, &row.items)
                assert_same_item(&row.items.at[i], history->items[i]);
        }
        buffer_free(&payload);
        arena_free(&arena);
    }
    VEC_FREE(&row.items);
}
