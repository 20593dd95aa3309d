#include "fuzz/fuzz.h"

#include "format/tfevents/summary.h"
#include "format/tfrecord/record.h"
#include "support/files.h"

#include <fts.h>
#include <math.h>
#include <stdio.h>

enum { LONGEST_SEED = 40000, EVENTS_OF_ONE_SIZE = 2 };

#define AS_ADDRESS(name) &name##_target,

const struct target *target_at(size_t index)
{
    static const struct target *const targets[] = {TARGETS(AS_ADDRESS)};
    return index < COUNT_OF(targets) ? targets[index] : NULL;
}

seed_list target_seeds(const struct target *t, const char *source_root)
{
    seed_list seeds = {0};
    char *roots[] = {xformat("%s/tests/data", source_root), xformat("%s/share/demo", source_root), NULL};
    FTS *const walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    INSIST(walk);
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F)
            continue;
        struct buffer content = {0};
        file_read(entry->fts_path, &content);
        t->sow(&seeds, entry->fts_path, buffer_bytes(&content));
        buffer_free(&content);
    }
    fts_close(walk);
    free(roots[0]);
    free(roots[1]);
    return seeds;
}

void seeds_free(seed_list *seeds)
{
    VEC_EACH (i, seeds)
        buffer_free(&seeds->at[i]);
    VEC_FREE(seeds);
}

void seed_add(seed_list *out, struct bytes input)
{
    input.len = MIN(input.len, LONGEST_SEED);
    VEC_EACH (i, out)
        if (bytes_equal(buffer_bytes(&out->at[i]), input))
            return;
    VEC_PUSH(out, (struct buffer){0});
    buffer_add(&VEC_LAST(out), input);
}

void sow_events(seed_list *out, struct bytes file, void (*visit)(seed_list *, struct bytes, const struct event *))
{
    struct source source;
    struct record_reader reader = {.source = &source};
    struct record record;
    struct event event;
    unsigned seen[64] = {0}; /* by size, roughly, since most events are much like the one before */
    source_open_memory(&source, file);
    if (record_detect(&source))
        for (enum record_result result; (result = record_next(&reader, &record)) != RECORD_END;)
            if (result == RECORD_OK && event_parse(record.payload, &event) &&
                seen[(int)(3 * log2((double)record.payload.len + 1)) % 64]++ < EVENTS_OF_ONE_SIZE)
                visit(out, record.payload, &event);
    source_close(&source);
}

void sow_plugin_string(seed_list *out, const struct event *e, const char *plugin)
{
    struct arena arena = {0};
    struct logged_values values;
    struct error err;
    if (e->kind == EVENT_SUMMARY && summary_decode(e->body, &arena, &values, &err) && values.len &&
        bytes_is(values.at[0].plugin, plugin))
        seed_add(out, tensor_string(&values.at[0].tensor, 0));
    arena_free(&arena);
}

_Noreturn void insist_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, condition);
    abort();
}
