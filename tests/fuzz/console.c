/* Console logs: read whole, and followed across a cut. */
#include "format/console/console_log.h"
#include "format/console/entries.h"
#include "fuzz/fuzz.h"
#include "load/fetch/console_text.h"
#include "support/console_cases.h"

/* What has been read so far, as the follower would keep it. */
struct followed {
    struct buffer state;
    uint64_t offset, doubt_until;
    uint64_t settled, provisional; /* sums of the points' hashes */
    struct log_facts facts;
};

static void check_text(struct source *source, struct point point)
{
    struct arena arena = {0};
    struct logged_value value;
    INSIST(entries_read(&(struct entry_ref){.place = entry_unpack(point.value)}, source, &arena, &value,
                        &(struct error){0}));
    INSIST(!bytes_has(value.encoded, "\x1b") && !bytes_has(value.encoded, "\r"));
    console_line_is_error(value.encoded);
    arena_free(&arena);
}

static void add_points(struct followed *f, struct source *source, const struct batch *batch)
{
    VEC_EACH (i, &batch->blocks) {
        const struct series_block *const b = &batch->blocks.at[i];
        for (size_t j = 0; j < b->block->count; j++) {
            const struct point point = block_point(b->block, j);
            INSIST(point.step >= 0);
            *(b->is_provisional ? &f->provisional : &f->settled) +=
                hash_mix(hash_mix(point_hash(point), map_key(b->tag)), map_key(batch->run_id));
            if (b->kind == KIND_CONSOLE && j == 0)
                check_text(source, point);
        }
    }
    VEC_EACH (i, &batch->parts)
        add_points(f, source, batch->parts.at[i]);
}

static void read_on(struct followed *f, struct bytes file, bool is_given)
{
    struct source source;
    struct batch batch = {0};
    source_open_memory(&source, file);
    source.stamp = (struct file_stamp){.size = file.len, .modified_ns = INT64_C(1750000000000000000)};
    if (f->doubt_until && file.len >= f->doubt_until) {
        buffer_free(&f->state);
        *f = (struct followed){0};
    }
    console_log_read(&(struct log_range){name_of("train.log"), .is_given = is_given, .from = f->offset,
                                         .to = UINT64_MAX, .state = buffer_bytes(&f->state)},
                     &source, &batch);
    INSIST(batch.at_tail && !batch.damage.len && batch.start == (batch.starts_over ? 0 : f->offset));
    buffer_free(&f->state);
    *f = (struct followed){batch.state, batch.end,  batch.doubt_until, batch.starts_over ? 0 : f->settled,
                           0,           batch.facts};
    batch.state = (struct buffer){0};
    add_points(f, &source, &batch);
    batch_free(&batch);
    source_close(&source);
}

static void run(struct bytes input)
{
    const uint64_t choice = hash_bytes(input);
    struct followed whole = {0};
    struct followed cut = {0};
    read_on(&whole, input, choice % 2);
    read_on(&cut, bytes_at(input.data, choice / 2 % (input.len + 1)), choice % 2);
    read_on(&cut, input, choice % 2);
    INSIST(whole.settled == cut.settled && whole.provisional == cut.provisional);
    INSIST(whole.facts.source == cut.facts.source && whole.facts.outcome == cut.facts.outcome &&
           whole.facts.detail == cut.facts.detail && whole.facts.planned_steps == cut.facts.planned_steps);
    buffer_free(&whole.state);
    buffer_free(&cut.state);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    struct console_case c = {0};
    while (strstr(path, "/consoles/") && console_case_next(&content, &c))
        seed_add(out, buffer_bytes(&c.printed));
    buffer_free(&c.printed);
}

const struct target console_target = {"console", run, sow};
