/* A W&B file, from its bytes to the model and back to its console. */
#include "support/wandb.h"
#include "data/logged_value.h"
#include "format/wandb/frame.h"
#include "format/wandb/wandb_log.h"
#include "fuzz/fuzz.h"
#include "query/entries.h"

enum { SEPARATOR = 0xFE };

static void read_console(const struct model *m, struct source *source)
{
    enum { MOST_READ = 20 };
    const struct series *const s = m->runs.len ? run_series(m->runs.at[0], name_of("console"), KIND_CONSOLE) : NULL;
    for (uint64_t i = 0; s && i < MIN(series_count(s), MOST_READ); i++) {
        struct entry_ref ref;
        entries_list(&s->all, i, 1, &ref);
        struct arena arena = {0};
        struct logged_value value;
        struct error err;
        INSIST(wandb_log_format.read_entry(&ref, source, &arena, &value, &err));
        INSIST(value.form == FORM_CONSOLE &&
               (!value.encoded.len || !memchr(value.encoded.data, 0x1B, value.encoded.len)));
        arena_free(&arena);
    }
}

/* Two pieces hold what the whole does, if the second starts where the first ends. */
static void compare_pieces(struct source *source, const struct batch *whole)
{
    struct batch first = {0};
    struct batch second = {.start = UINT64_MAX};
    const uint64_t middle = source->size / 2 + 1;
    wandb_log_format.read(&(struct log_range){name_of("run.wandb"), .to = middle}, source, &first);
    wandb_log_format.read(&(struct log_range){name_of("run.wandb"), .from = middle, .to = UINT64_MAX, .search = true},
                          source, &second);
    INSIST(first.end != second.start || (first.records + second.records == whole->records && second.end == whole->end));
    batch_free(&first);
    batch_free(&second);
}

static void load(struct bytes content)
{
    struct source source;
    struct model model = {0};
    struct batch batch = {0};
    source_open_memory(&source, content);
    wandb_log_format.read(&(struct log_range){name_of("run.wandb"), .to = UINT64_MAX}, &source, &batch);
    INSIST(batch.at_tail && batch.end <= content.len);
    compare_pieces(&source, &batch);
    load_batch(&model, &batch);
    read_console(&model, &source);
    batch_free(&batch);
    model_free(&model);
    source_close(&source);
}

/* A mutation seldom gets past a checksum, so the input is also taken as bare records, and framed near a block's end. */
static void run(struct bytes input)
{
    struct buffer file = {0};
    load(input);
    wandb_log_filler(&file, FRAME_BLOCK - 100);
    for (struct bytes rest = input; rest.len;)
        frame_write(&file, 0, bytes_cut(&rest, (char)SEPARATOR));
    load(buffer_bytes(&file));
    /* Its last bytes say where to do damage. */
    if (input.len > 2) {
        ((uint8_t *)file.at)[file.len - 1 - input.data[input.len - 1]] ^= input.data[input.len - 2];
        load(buffer_bytes(&file));
    }
    buffer_free(&file);
}

/* No fixture is of this format, so the seeds are made once, whatever the first file is. */
static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const records[] = {
        "run { id: 'a' name: 'b' start { seconds: 9 } config { items { key: 'c' json: '{\"d\": [1], \"e\": null}' } } "
        "}",
        "history { items { key: 'a' json: '{\"b\": {\"c\": 1.5}, \"d\": {\"_type\": 1}}' } items { key: '_step' json: "
        "'3' } }",
        "history { items { path: ['h', '_type'] json: '1' } items { path: ['h', 'n'] json: '\"NaN\"' }"
        "items { path: '_timestamp' json: '1.7e+09' } items { path: 'loss' json: '0.25' } step { number: 2 } }",
        "config { items { path: ['a', 'b'] json: 'true' } }",
        "stats { time { seconds: 1 nanoseconds: 2 } items { key: 'cpu' json: '3' } }",
        "metric { glob: 'a*' x_axis: 'b' goal: MINIMIZE }",
        "output { text: 'a\\033[1mb\\rc\\bd\\n\\033]e\\007' }",
        "old_output { text: 'a\\nb' }",
        "exit { code: 1 }"};
    (void)path;
    (void)content;
    if (out->len)
        return;
    struct buffer file = {0};
    struct buffer bare = {0};
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        const size_t start = MAX(file.len, FRAME_FILE_HEADER) + FRAME_CHUNK_HEADER;
        wandb_log(&file, "%s", records[i]);
        seed_add(out, bytes_from(buffer_bytes(&file), start));
        buffer_add(&bare, bytes_from(buffer_bytes(&file), start));
        buffer_putc(&bare, (char)SEPARATOR);
    }
    seed_add(out, buffer_bytes(&file));
    seed_add(out, buffer_bytes(&bare));
    buffer_free(&file);
    buffer_free(&bare);
}

const struct target wandb_target = {"wandb", run, sow};
