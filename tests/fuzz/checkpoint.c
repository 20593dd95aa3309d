/* A checkpoint's files. The input is taken as each of them whole, and also, so as to get past the index's checksums, as
 * a length, that many bytes of an index's entries, and a shard. */
#include "format/tfbundle/bundle.h"
#include "format/tfbundle/snappy.h"
#include "format/tfbundle/sstable.h"
#include "format/tfbundle/tfbundle.h"
#include "fuzz/fuzz.h"
#include "load/fetch/weight_check.h"
#include "support/checkpoints.h"
#include "support/files.h"

static const char *const shard_names[] = {"fuzzed.data-00000-of-00001", "fuzzed.data-00000-of-00002",
                                          "fuzzed.data-00001-of-00002"};

static void question_entry(const struct weights *b, const struct weights_entry *e, struct bytes slice)
{
    struct error err = {0};
    struct weights_reader *const t = weights_open(b, e, slice, &err);
    INSIST(t || err.text[0]);
    if (t) {
        question_tensor(&t->tensor);
        INSIST(weights_verify(t, NULL, &err) || err.text[0]);
    }
    weights_close(t);
}

static void check_all(const struct weights *b)
{
    struct weight_result *const results = xcalloc(b->entries.len + 1, sizeof *results);
    VEC_EACH (i, &b->entries)
        results[i].verdict = WEIGHT_WANTED;
    weights_check(b, results, 1);
    const bool are_whole = weights_look_at_files(b).are_whole;
    VEC_EACH (i, &b->entries) {
        INSIST(results[i].verdict != WEIGHT_WANTED);
        if (results[i].verdict == WEIGHT_FAILED)
            INSIST(results[i].error[0] &&
                   (weights_diagnose(b, &b->entries.at[i]).failure != WEIGHTS_CUT_SHORT || !are_whole));
        free(results[i].error);
    }
    free(results);
}

/* A shard's first line serves as a slice, and the whole of it as the graph of objects. */
static void read_index(struct bytes index, struct bytes shard)
{
    struct source source;
    struct weights b = {0};
    struct error err;
    source_open_memory(&source, index);
    b = (struct weights){.format = &tfbundle_format, .prefix = "fuzzed"};
    if (bundle_read_index(&b, &source, &err)) {
        for (size_t i = 0; i < COUNT_OF(shard_names); i++)
            if (((const struct bundle *)b.details)->shard_count == (i ? 2 : 1))
                file_write(shard_names[i], shard);
        bundle_take_names(&b, shard, &err);
        check_all(&b);
        const struct bytes slice = bytes_cut(&shard, '\n');
        VEC_EACH (i, &b.entries) {
            INSIST(weights_next_named(&b, b.entries.at[i].key, NULL));
            question_entry(&b, &b.entries.at[i], bytes_of(""));
            question_entry(&b, &b.entries.at[i], slice);
        }
    }
    weights_free(&b);
    source_close(&source);
}

static void run(struct bytes input)
{
    enum { MOST_EXPANDED = 1 << 16 };
    struct buffer text = {0};
    struct error err;
    INSIST(!snappy_expand(input, MOST_EXPANDED, &text) || text.len <= MOST_EXPANDED);
    bundle_parse_state(input, &text, &err);
    buffer_free(&text);
    read_index(input, input);
    uint64_t len;
    if (!wire_varint(&input, &len))
        return;
    struct index_writer w = {0};
    buffer_add(&w.block, bytes_at(input.data, MIN(len, input.len)));
    const struct bytes shard = bytes_from(input, w.block.len);
    index_finish(&w);
    read_index(buffer_bytes(&w.file), shard);
    buffer_free(&w.file);
}

static void add_seed(seed_list *out, struct bytes entries, struct bytes shard)
{
    struct buffer seed = {0};
    wire_put_varint(&seed, entries.len);
    buffer_add(&seed, entries);
    buffer_add(&seed, shard);
    seed_add(out, buffer_bytes(&seed));
    buffer_free(&seed);
}

static void copy_entry(void *writer, struct bytes key, struct bytes value)
{
    index_add(writer, key, value);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    const struct bytes name = bytes_of(path);
    if (bytes_ends(name, "/checkpoint") || bytes_ends(name, ".index"))
        seed_add(out, content);
    const char *const ending = strstr(path, ".data-0");
    if (!ending)
        return;
    char *const index = xformat("%.*s.index", (int)(ending - path), path);
    struct source source;
    struct index_writer w = {0};
    struct error err;
    if (source_open(&source, index) && sstable_read(&source, copy_entry, &w, &err)) {
        const uint8_t *const objects = memchr(content.data, '\n', content.len);
        add_seed(out, buffer_bytes(&w.block), content);
        add_seed(out, buffer_bytes(&w.block), bytes_of("10 4 0,5:-\n"));
        add_seed(out, buffer_bytes(&w.block), bytes_from(content, objects ? (size_t)(objects - content.data) : 0));
    }
    source_close(&source);
    buffer_free(&w.block);
    free(index);
}

const struct target checkpoint_target = {"checkpoint", run, sow};
