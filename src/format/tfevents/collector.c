#include "format/tfevents/collector.h"

#include "base/limits.h"
#include "format/tfevents/hparams.h"
#include "format/tfrecord/record.h"
#include "model/entry.h"

struct stream {
    struct block_builder builder;
    VEC(struct block *) sealed;
};

struct entry_stream {
    struct stream stream;
    enum series_kind kind;
    const struct name *plugin;
    struct entry_stream *next;
};

enum { PATTERN_MAX = 256 };

struct tag {
    /* Training loops log their tags in the same order at every step, so the tag that came next last time is nearly
     * always the one that comes next now. */
    struct tag *successor;
    /* A summary holding just one float32 of this tag. Another that differs only in those four bytes needs no walk. */
    const uint8_t *pattern;
    uint16_t pattern_len, float_offset;
    struct stream scalars;
    struct entry_stream *entries;
    struct plugin_note note;
};

static struct tag *obtain_tag(struct collector *c, const struct name *name)
{
    struct tag *tag = map_get(&c->tags_by_name, map_key(name));
    if (!tag) {
        tag = ARENA_NEW(&c->arena, struct tag, 1);
        tag->note.tag = name;
        tag->successor = tag;
        map_put(&c->tags_by_name, map_key(name), tag);
        VEC_PUSH(&c->tags, tag);
    }
    return tag;
}

void collector_start(struct collector *c, const struct log_file *file, const plugin_notes *known)
{
    *c = (struct collector){.file = file};
    VEC_EACH (i, known)
        obtain_tag(c, known->at[i].tag)->note.assumed = known->at[i].named;
}

static struct tag *next_tag(struct collector *c, struct bytes text)
{
    struct tag *tag = c->previous ? c->previous->successor : NULL;
    if (!tag || !bytes_equal(name_bytes(tag->note.tag), text))
        tag = obtain_tag(c, name_cached(&c->names, text));
    if (c->previous)
        c->previous->successor = tag;
    c->previous = tag;
    return tag;
}

static void seal(const struct collector *c, struct stream *stream)
{
    VEC_PUSH(&stream->sealed, builder_seal(&stream->builder, c->file));
}

__attribute__((always_inline)) static inline void add_point(const struct collector *c, struct stream *stream,
                                                            const struct event *e, struct number value)
{
    if (!builder_accepts(&stream->builder, value.type))
        seal(c, stream);
    builder_add(&stream->builder, e->step, e->wall_time, value);
}

static void add_entry(struct collector *c, struct tag *tag, enum series_kind kind, const struct name *plugin,
                      const struct event *e, struct number value)
{
    struct entry_stream *entries = tag->entries;
    while (entries && entries->kind != kind)
        entries = entries->next;
    if (!entries) {
        entries = ARENA_NEW(&c->arena, struct entry_stream, 1);
        *entries = (struct entry_stream){.kind = kind, .plugin = plugin, .next = tag->entries};
        tag->entries = entries;
    }
    add_point(c, &entries->stream, e, value);
}

static bool add_hparams(struct collector *c, const struct event *e, struct bytes content)
{
    hparam_list hparams = {0};
    const bool valid = hparams_decode(content, &hparams);
    VEC_EACH (i, &hparams)
        add_entry(c, obtain_tag(c, hparams.at[i].name), KIND_HPARAMS, NULL, e, datum_pack(hparams.at[i].value));
    VEC_FREE(&hparams);
    return valid;
}

static const struct name *plugin_of(struct collector *c, struct tag *tag, const struct summary_value *v)
{
    struct plugin_note *const note = &tag->note;
    if (v->plugin.len) {
        const struct name *const named = bytes_is(v->plugin, "scalars") ? NULL : name_cached(&c->names, v->plugin);
        if (named)
            tag->pattern_len = 0;
        note->named = named;
        note->has_named = true;
    }
    note->has_assumed = note->has_assumed || !note->has_named;
    return note->has_named ? note->named : note->assumed;
}

static enum series_kind kind_of_plugin(struct bytes plugin)
{
    static const struct {
        const char *name;
        enum series_kind kind;
    } plugins[] = {
        {"histograms", KIND_HISTOGRAM},
        {"text", KIND_TEXT},
        {"images", KIND_IMAGE},
        {"audio", KIND_AUDIO},
        {"pr_curves", KIND_PR_CURVE},
        {"hparams", KIND_HPARAMS},
        {"graph_run_metadata_graph", KIND_TRACE},
        {"graph_run_metadata", KIND_TRACE},
        {"graph_keras_model", KIND_KERAS_MODEL},
    };
    for (size_t i = 0; i < COUNT_OF(plugins); i++)
        if (bytes_is(plugin, plugins[i].name))
            return plugins[i].kind;
    return KIND_OTHER;
}

static enum series_kind kind_of(const struct summary_value *v, const struct name *plugin)
{
    switch (v->form) {
    case FORM_HISTOGRAM:
        return KIND_HISTOGRAM;
    case FORM_IMAGE:
        return KIND_IMAGE;
    case FORM_AUDIO:
        return KIND_AUDIO;
    default:
        if (plugin)
            return kind_of_plugin(name_bytes(plugin));
        return v->is_number ? KIND_SCALAR : KIND_OTHER;
    }
}

static void learn_pattern(struct collector *c, struct tag *tag, struct bytes summary, const uint8_t *float_at)
{
    if (tag->pattern || summary.len > PATTERN_MAX)
        return;
    tag->pattern = arena_copy(&c->arena, summary).data;
    tag->pattern_len = (uint16_t)summary.len;
    tag->float_offset = (uint16_t)(float_at - summary.data);
}

static inline bool same_bytes(const uint8_t *a, const uint8_t *b, size_t len)
{
    if (len < sizeof(uint64_t))
        return len == 0 || memcmp(a, b, len) == 0;
    uint64_t difference = load_u64(a + len - 8) ^ load_u64(b + len - 8);
    for (size_t at = 0; at + 8 < len; at += 8)
        difference |= load_u64(a + at) ^ load_u64(b + at);
    return difference == 0;
}

static inline bool fits_pattern(const struct tag *tag, struct bytes summary)
{
    const size_t after = tag->float_offset + sizeof(float);
    return summary.len == tag->pattern_len && summary.len &&
           same_bytes(summary.data, tag->pattern, tag->float_offset) &&
           same_bytes(summary.data + after, tag->pattern + after, summary.len - after);
}

static const char *add_summary(struct collector *c, const struct event *e, uint64_t offset)
{
    if (!summary_parse(e->body, &c->values))
        return "record holds a malformed summary";
    VEC_EACH (i, &c->values)
        if (MAX(c->values.at[i].tag.len, c->values.at[i].plugin.len) > LIMIT_NAME_BYTES)
            return "tag longer than the limit of 64 KiB";
    const char *fault = NULL;
    VEC_EACH (i, &c->values) {
        const struct summary_value *const v = &c->values.at[i];
        struct tag *const tag = next_tag(c, v->tag);
        const struct name *const plugin = v->form == FORM_TENSOR || v->form == FORM_NONE ? plugin_of(c, tag, v) : NULL;
        const enum series_kind kind = kind_of(v, plugin);
        if (kind == KIND_HPARAMS) {
            fault = add_hparams(c, e, v->plugin_content) ? fault : "record holds malformed hyperparameters";
        } else if (kind != KIND_SCALAR) {
            add_entry(c, tag, kind, plugin, e, entry_pack((struct entry_place){offset, (uint32_t)i}));
        } else {
            add_point(c, &tag->scalars, e, v->number);
            if (c->values.len == 1 && v->float_at)
                learn_pattern(c, tag, e->body, v->float_at);
        }
    }
    return fault;
}

uint64_t collector_add_expected(struct collector *c, struct bytes *records)
{
    enum { PREFETCH_AHEAD = 8 };
    struct tag *previous = c->previous;
    const struct tag *ahead = previous;
    struct bytes rest = *records;
    uint64_t count = 0;
    for (; previous && rest.len; count++) {
        struct tag *const tag = previous->successor;
        const struct bytes payload = record_payload(rest);
        struct event e;
        if (!event_parse_usual(payload, &e) || !fits_pattern(tag, e.body))
            break;
        add_point(c, &tag->scalars, &e, number_f32(load_f32(e.body.data + tag->float_offset)));
        /* With thousands of tags, each one's points have left the cache by its next turn. */
        ahead = count < PREFETCH_AHEAD ? ahead->successor->successor : ahead->successor;
        builder_prefetch(&ahead->scalars.builder);
        previous = tag;
        rest = bytes_at(payload.data + payload.len + RECORD_FOOTER, rest.len - payload.len - RECORD_OVERHEAD);
    }
    c->previous = previous;
    *records = rest;
    return count;
}

const char *collector_add(struct collector *c, struct bytes record, uint64_t offset)
{
    struct event e;
    if (!event_parse(record, &e))
        return "record is not an event";
    if (e.kind == EVENT_SUMMARY)
        return add_summary(c, &e, offset);
    if (e.kind == EVENT_GRAPH || e.kind == EVENT_META_GRAPH) {
        add_entry(c, obtain_tag(c, name_of("graph")), e.kind == EVENT_GRAPH ? KIND_GRAPH : KIND_META_GRAPH, NULL, &e,
                  entry_pack((struct entry_place){.offset = offset}));
    }
    return NULL;
}

bool collector_needs_whole(struct collector *c, struct bytes outline)
{
    struct event e;
    if (!event_parse(outline, &e))
        return true;
    if (e.kind != EVENT_SUMMARY)
        return e.kind != EVENT_GRAPH && e.kind != EVENT_META_GRAPH;
    bool needed = !summary_parse(e.body, &c->values);
    for (size_t i = 0; !needed && i < c->values.len; i++) {
        const struct summary_value *const v = &c->values.at[i];
        needed =
            v->is_number || v->form == FORM_NONE || bytes_is(v->plugin, "hparams") || v->tag.len > LIMIT_NAME_BYTES;
    }
    return needed;
}

static void drain(const struct collector *c, struct stream *stream, struct batch_block series, struct batch *out)
{
    VEC_EACH (i, &stream->sealed) {
        series.block = stream->sealed.at[i];
        VEC_PUSH(&out->blocks, series);
    }
    series.block = builder_seal(&stream->builder, c->file);
    if (series.block)
        VEC_PUSH(&out->blocks, series);
    VEC_FREE(&stream->sealed);
    builder_free(&stream->builder);
}

static int compare_tags(const void *a, const void *b)
{
    return name_compare((*(const struct tag *const *)a)->note.tag, (*(const struct tag *const *)b)->note.tag);
}

void collector_finish(struct collector *c, struct batch *out)
{
    VEC_SORT(&c->tags, compare_tags); /* here rather than on the main thread */
    VEC_EACH (i, &c->tags) {
        struct tag *const tag = c->tags.at[i];
        drain(c, &tag->scalars, (struct batch_block){.tag = tag->note.tag, .kind = KIND_SCALAR}, out);
        for (struct entry_stream *entries = tag->entries; entries; entries = entries->next)
            drain(c, &entries->stream, (struct batch_block){tag->note.tag, entries->plugin, entries->kind, NULL}, out);
        if (tag->note.has_assumed || tag->note.has_named)
            VEC_PUSH(&out->notes, tag->note);
    }
    map_free(&c->names);
    map_free(&c->tags_by_name);
    VEC_FREE(&c->tags);
    VEC_FREE(&c->values);
    arena_free(&c->arena);
}
