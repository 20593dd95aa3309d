#include "format/tfevents/collector.h"

#include "base/limits.h"
#include "format/tfevents/event_layout.h"
#include "format/tfevents/hparams.h"
#include "format/tfevents/text_hparams.h"
#include "format/tfrecord/record.h"
#include "model/entry.h"

/* Some writers name a tag's plugin only on its first value, which may lie in an earlier range. A read says what it took
 * each such plugin to be, so that it can be done again if that was wrong. NULL stands for scalars or no name. The state
 * of a file is an array of these, for the tags whose plugin is not NULL. */
struct plugin_note {
    const struct name *tag;
    const struct name *assumed, *named;
    bool has_assumed, has_named;
};

static bool next_note(struct bytes *state, struct plugin_note *out)
{
    if (state->len < sizeof *out)
        return false;
    memcpy(out, state->data, sizeof *out);
    *state = bytes_from(*state, sizeof *out);
    return true;
}

struct tag {
    /* Training loops log their tags in the same order at every step, so the tag that came next last time is nearly
     * always the one that comes next now. */
    struct tag *successor;
    struct event_layout layout;
    struct batch_stream scalars;
    struct plugin_note note;
};

static struct tag *obtain_tag(struct collector *c, const struct name *name)
{
    struct tag *tag = map_get(&c->tags_by_name, map_key(name));
    if (!tag) {
        tag = ARENA_NEW(&c->arena, struct tag, 1);
        tag->note.tag = name;
        tag->successor = tag;
        tag->scalars = (struct batch_stream){.tag = name, .kind = KIND_SCALAR};
        batch_adopt_stream(&c->builder, &tag->scalars);
        map_put(&c->tags_by_name, map_key(name), tag);
        VEC_PUSH(&c->tags, tag);
    }
    return tag;
}

void collector_start(struct collector *c, struct bytes state)
{
    *c = (struct collector){0};
    for (struct plugin_note note; next_note(&state, &note);)
        obtain_tag(c, note.tag)->note.assumed = note.named;
}

static struct tag *next_tag(struct collector *c, struct bytes text)
{
    struct tag *tag = c->previous ? c->previous->successor : NULL;
    if (!tag || !bytes_equal(name_bytes(tag->note.tag), text))
        tag = obtain_tag(c, batch_name(&c->builder, text));
    if (c->previous)
        c->previous->successor = tag;
    c->previous = tag;
    return tag;
}

static void add_entry(struct collector *c, const struct name *tag, enum series_kind kind, const struct name *plugin,
                      const struct event *e, struct number value)
{
    struct batch_stream *const stream = batch_stream_for(&c->builder, tag, kind);
    stream->plugin = stream->plugin ? stream->plugin : plugin;
    batch_stream_add(stream, e->step, e->wall_time, value);
}

static void add_hparams(struct collector *c, const struct event *e, hparam_list *hparams)
{
    VEC_EACH (i, hparams)
        batch_add_hparam(&c->builder, hparams->at[i], e->step, e->wall_time);
    VEC_FREE(hparams);
}

static bool add_plugin_hparams(struct collector *c, const struct event *e, struct bytes content)
{
    hparam_list hparams = {0};
    const bool valid = hparams_decode(content, &hparams);
    add_hparams(c, e, &hparams);
    return valid;
}

static void add_text_hparams(struct collector *c, const struct event *e, const struct summary_value *v)
{
    hparam_list hparams = {0};
    text_hparams_decode(v->as_summary, &hparams);
    add_hparams(c, e, &hparams);
}

static const struct name *plugin_of(struct collector *c, struct tag *tag, const struct summary_value *v)
{
    struct plugin_note *const note = &tag->note;
    if (v->plugin.len) {
        const struct name *const named = bytes_is(v->plugin, "scalars") ? NULL : batch_name(&c->builder, v->plugin);
        if (named)
            tag->layout.len = 0;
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
            fault = add_plugin_hparams(c, e, v->plugin_content) ? fault : "record holds malformed hyperparameters";
        } else if (kind != KIND_SCALAR) {
            add_entry(c, tag->note.tag, kind, plugin, e, entry_pack((struct entry_place){offset, (uint32_t)i}));
            if (kind == KIND_TEXT && text_hparams_has_tag(v->tag))
                add_text_hparams(c, e, v);
        } else {
            batch_stream_add(&tag->scalars, e->step, e->wall_time, v->number);
            if (c->values.len == 1 && v->float_at && !tag->layout.chunks)
                event_layout_learn(&tag->layout, e->body, v->float_at, &c->arena);
        }
    }
    return fault;
}

uint64_t collector_add_expected(struct collector *c, struct bytes *records)
{
    enum { PREFETCH_AHEAD = 8, TAGS_IN_CACHE = 128 };
    const bool prefetches = c->tags.len > TAGS_IN_CACHE;
    struct tag *previous = c->previous;
    const struct tag *ahead = previous;
    struct bytes rest = *records;
    struct step_memo memo = NO_STEP_MEMO;
    uint64_t count = 0;
    for (; previous && rest.len; count++) {
        struct tag *const tag = previous->successor;
        const struct bytes payload = record_payload(rest);
        if (!event_fits_layout(payload, &tag->layout, &memo))
            break;
        batch_stream_add(&tag->scalars, memo.step, load_f64(payload.data + 1),
                         number_f32(load_f32(payload.data + payload.len - tag->layout.float_from_end)));
        /* With thousands of tags, each one's points have left the cache by its next turn. */
        if (prefetches) {
            ahead = count < PREFETCH_AHEAD ? ahead->successor->successor : ahead->successor;
            builder_prefetch(&ahead->scalars.builder);
            __builtin_prefetch(ahead->layout.chunks);
            __builtin_prefetch(ahead->successor);
        }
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
        add_entry(c, name_of("graph"), e.kind == EVENT_GRAPH ? KIND_GRAPH : KIND_META_GRAPH, NULL, &e,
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
        needed = v->is_number || v->form == FORM_NONE || bytes_is(v->plugin, "hparams") ||
                 text_hparams_has_tag(v->tag) || v->tag.len > LIMIT_NAME_BYTES;
    }
    return needed;
}

void collector_finish(struct collector *c, struct batch *out)
{
    batch_builder_finish(&c->builder, out);
    VEC_EACH (i, &c->tags) {
        const struct plugin_note *const note = &c->tags.at[i]->note;
        if (note->has_assumed || note->has_named)
            buffer_add(&out->state, bytes_at(note, sizeof *note));
    }
    map_free(&c->tags_by_name);
    VEC_FREE(&c->tags);
    VEC_FREE(&c->values);
    arena_free(&c->arena);
}

bool collector_merge_state(struct buffer *state, struct bytes left)
{
    struct map plugins = {0};
    struct plugin_note note;
    bool guessed_right = true;
    for (struct bytes known = buffer_bytes(state); next_note(&known, &note);)
        map_put_const(&plugins, map_key(note.tag), note.named);
    for (struct bytes rest = left; next_note(&rest, &note);) {
        guessed_right = guessed_right && (!note.has_assumed || note.assumed == map_get(&plugins, map_key(note.tag)));
        if (note.has_named)
            map_put_const(&plugins, map_key(note.tag), note.named);
    }
    if (guessed_right) {
        struct buffer merged = {0};
        buffer_add(state, left);
        for (struct bytes all = buffer_bytes(state); next_note(&all, &note);) {
            note.named = map_get(&plugins, map_key(note.tag));
            if (note.named)
                buffer_add(&merged, bytes_at(&note, sizeof note));
            map_put(&plugins, map_key(note.tag), NULL);
        }
        buffer_free(state);
        *state = merged;
    }
    map_free(&plugins);
    return guessed_right;
}
