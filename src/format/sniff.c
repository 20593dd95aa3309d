#include "format/sniff.h"

#include "base/text_encoding.h"
#include "format/proto/text_lexer.h"
#include "format/tfbundle/sstable.h"
#include "format/tfevents/event.h"
#include "format/tfrecord/record.h"

enum { TEXT_SAMPLE = 4 << 10, COMMENT_ALLOWANCE = 256 << 10, MOST_FIELDS_PASSED = 16, LONGEST_OP = 512 };

const char *sniff_placeholder(struct source *source)
{
    const struct bytes head = source_read(source, 0, 64);
    if (bytes_starts(head, "version https://git-lfs"))
        return "a Git LFS pointer, not the file itself (fetch it with git lfs pull)";
    if (bytes_starts(head, "<!DOCTYPE") || bytes_starts(head, "<!doctype") || bytes_starts(head, "<html"))
        return "a web page, not the file itself (download the raw file)";
    return NULL;
}

/* Finds the first field with this number, if it is length-prefixed. It may run past the end of a file cut short. */
static bool find(struct source *source, struct extent within, uint32_t number, struct extent *found)
{
    const uint64_t end = within.offset + within.len;
    for (uint64_t at = within.offset, passed = 0; at < end && passed < MOST_FIELDS_PASSED; passed++) {
        const struct bytes head = source_read(source, at, MIN(WIRE_HEAD_MAX, end - at));
        struct bytes rest = head;
        struct wire_field f;
        if (!wire_head(&rest, &f) || wire_payload_len(&f) > INT64_MAX / 2)
            return false;
        *found = (struct extent){at + head.len - rest.len, wire_payload_len(&f)};
        if (f.number == number)
            return f.type == WIRE_BYTES;
        at = found->offset + found->len;
    }
    return false;
}

static bool is_printable(struct source *source, struct extent place)
{
    const struct bytes text = source_read(source, place.offset, MIN(place.len, LONGEST_OP));
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] < ' ' || text.data[i] > '~')
            return false;
    return text.len > 0;
}

/* Its first node has a name and an op. */
static bool is_graph(struct source *source, struct extent graph)
{
    struct extent node;
    struct extent name;
    struct extent op;
    return find(source, graph, 1, &node) && find(source, node, 1, &name) && find(source, node, 2, &op) &&
           is_printable(source, op);
}

static bool is_meta_graph(struct source *source, struct extent meta)
{
    struct extent graph;
    return find(source, meta, 2, &graph) && is_graph(source, graph);
}

static enum content sniff_binary(struct source *source)
{
    const struct extent whole = {0, source->size};
    struct extent inner;
    if (!find(source, whole, 1, &inner) && find(source, whole, 2, &inner) && is_meta_graph(source, inner))
        return CONTENT_SAVED_MODEL;
    if (is_graph(source, whole))
        return CONTENT_GRAPH;
    return is_meta_graph(source, whole) ? CONTENT_META_GRAPH : CONTENT_UNKNOWN;
}

static enum content sniff_text(struct bytes text)
{
    static const struct {
        const char *word;
        enum content content;
    } openings[] = {
        {"node", CONTENT_GRAPH},
        {"library", CONTENT_GRAPH},
        {"versions", CONTENT_GRAPH},
        {"meta_info_def", CONTENT_META_GRAPH},
        {"graph_def", CONTENT_META_GRAPH},
        {"saved_model_schema_version", CONTENT_SAVED_MODEL},
        {"meta_graphs", CONTENT_SAVED_MODEL},
        {"model_checkpoint_path", CONTENT_CHECKPOINT_STATE},
        {"all_model_checkpoint_paths", CONTENT_CHECKPOINT_STATE},
        {"all_model_checkpoint_timestamps", CONTENT_CHECKPOINT_STATE},
        {"last_preserved_timestamp", CONTENT_CHECKPOINT_STATE},
    };
    struct lexer lexer = lexer_start(text, NULL);
    const struct bytes word = lexer_word(&lexer);
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (bytes_is(word, openings[i].word))
            return openings[i].content;
    return CONTENT_UNKNOWN;
}

static enum content sniff_records(struct source *source)
{
    enum { EXAMPLE_KEY = 0x0A, FEATURE_LISTS_KEY = 0x12 };
    const struct bytes head = source_read(source, 0, RECORD_HEADER + 1);
    if (head.len <= RECORD_HEADER)
        return CONTENT_EMPTY;
    const uint8_t key = head.data[RECORD_HEADER];
    struct record_reader reader = {.source = source};
    struct record first;
    struct event event;
    if (key == EXAMPLE_KEY || key == FEATURE_LISTS_KEY || !load_u64(head.data))
        return CONTENT_RECORDS;
    const enum record_result result = record_load(&reader, &first);
    if (result != RECORD_OK)
        return result == RECORD_END ? CONTENT_EMPTY : CONTENT_EVENTS;
    return event_parse(first.payload, &event) && event.kind != EVENT_EMPTY ? CONTENT_EVENTS : CONTENT_RECORDS;
}

struct sniffed sniff(struct source *source)
{
    if (source->size == 0)
        return (struct sniffed){CONTENT_EMPTY, false};
    if (record_detect(source))
        return (struct sniffed){sniff_records(source), false};
    if (source->inflater)
        return (struct sniffed){CONTENT_UNKNOWN, false};
    if (sstable_detect(source))
        return (struct sniffed){CONTENT_CHECKPOINT, false};
    struct buffer spare = {0};
    const struct bytes text = text_to_utf8(source_read(source, 0, COMMENT_ALLOWANCE), &spare);
    struct sniffed found = {sniff_text(text), true};
    if (found.content == CONTENT_UNKNOWN)
        found.is_text = text_is_plain(bytes_at(text.data, MIN(text.len, TEXT_SAMPLE)));
    buffer_free(&spare);
    if (found.content != CONTENT_UNKNOWN)
        return found;
    /* A small binary graph can happen to hold nothing but text. */
    found.content = sniff_binary(source);
    found.is_text = found.is_text && found.content == CONTENT_UNKNOWN;
    return found;
}
