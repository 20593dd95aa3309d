#include "format/example/message_reader.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "format/example/serialized.h"
#include "format/formats.h"

enum { TEXT_SAMPLE = 64, SEARCHED_FOR_RECORDS = 4 << 20 };

/* Text can start like a zlib stream. */
static bool starts_with_records(struct source *source)
{
    const struct bytes head = source_read(source, 0, TEXT_SAMPLE);
    return !text_is_plain(head) && record_detect(source);
}

/* For a file whose first header is damaged. */
static bool holds_a_record(struct bytes bytes)
{
    struct source memory;
    source_open_memory(&memory, bytes);
    return record_seek(&(struct record_reader){.source = &memory}, bytes.len);
}

static bool is_message(struct bytes bytes)
{
    struct serialized message = {0};
    const enum serialized_kind kind = serialized_parse(&message, bytes);
    serialized_free(&message);
    return kind != SERIALIZED_UNKNOWN;
}

/* What the bytes are instead, if we know. */
static const char *recognise(struct bytes bytes)
{
    struct source memory;
    source_open_memory(&memory, bytes);
    const struct format *const format = format_detect(&memory).format;
    const char *what = detect_placeholder(&memory);
    source_close(&memory);
    if (format == &formats[FORMAT_GRAPH_DEF] || format == &formats[FORMAT_META_GRAPH] ||
        format == &formats[FORMAT_SAVED_MODEL])
        what = "a graph, which --nodes lists";
    else if (format == &formats[FORMAT_CHECKPOINT] || format == &formats[FORMAT_CHECKPOINT_STATE])
        what = "a checkpoint, which --variables lists";
    return what;
}

static bool refuse(struct bytes bytes, const struct error *literal_error, struct error *err)
{
    const char *const what = recognise(bytes);
    return FAIL(err,
                "cannot decode it%s%s; tried TFRecords (plain, gzip and zlib), a serialized Summary, Event, Example "
                "or SequenceExample, and those as Python prints them (b'...')",
                what                     ? ": it is "
                : literal_error->text[0] ? ": "
                                         : "",
                what ? what : literal_error->text);
}

bool message_reader_open(struct message_reader *r, struct source *source, struct error *err)
{
    *r = (struct message_reader){.packaging = PACKAGED_AS_RECORDS, .records = {.source = source}};
    if (starts_with_records(source))
        return true;
    const struct bytes head = source_read(source, 0, SEARCHED_FOR_RECORDS);
    if (head.len == SEARCHED_FOR_RECORDS && holds_a_record(head))
        return true;
    /* A file's size is known, so one that is too large need not be read to find that out. */
    const bool too_large = source->size != UINT64_MAX && source->size > LIMIT_BARE_MESSAGE_BYTES;
    const struct bytes all = too_large ? head : source_read(source, 0, LIMIT_BARE_MESSAGE_BYTES + 1);
    struct error literal_error;
    if (source->error.text[0])
        return FAIL(err, "%s", source->error.text);
    if (too_large || all.len > LIMIT_BARE_MESSAGE_BYTES)
        return FAIL(err, "not a TFRecord file, and past the limit of 256 MiB for a single message");
    if (!all.len)
        return FAIL(err, "empty, so there is nothing to decode");
    r->bare = all;
    if (is_message(all))
        r->packaging = PACKAGED_BARE;
    else if (python_bytes_parse(all, &r->literals, &literal_error))
        r->packaging = PACKAGED_AS_TEXT;
    else if (!holds_a_record(all))
        return refuse(all, &literal_error, err);
    return true;
}

enum record_result message_reader_next(struct message_reader *r, struct record *out)
{
    if (r->packaging == PACKAGED_AS_RECORDS)
        return record_next(&r->records, out);
    const bool bare = r->packaging == PACKAGED_BARE;
    *out = (struct record){0};
    if (r->given == (bare ? 1 : r->literals.ends.len))
        return RECORD_END;
    out->payload = bare ? r->bare : python_bytes_at(&r->literals, r->given);
    r->given++;
    return RECORD_OK;
}

void message_reader_close(struct message_reader *r)
{
    python_bytes_free(&r->literals);
}
