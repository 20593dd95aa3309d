/* --decode: reads each PATH as a stream of messages, and leaves their rows to decode_example.c and decode_event.c. */
#include "base/human.h"
#include "base/limits.h"
#include "format/example/message_reader.h"
#include "load/scan/record_files.h"
#include "report/decode/decode_rows.h"
#include "report/report.h"

#include <inttypes.h>
#include <unistd.h>

enum { MOST_WARNINGS = 20 };

struct decoding {
    const struct request *request;
    struct decode_rows out;
    struct serialized message;
    enum serialized_kind kind; /* of the first message, which sets the fields */
    uint64_t left;             /* records until --limit is reached */
    bool readable;

    /* Of the file being read. */
    const char *name;
    uint64_t warnings, decoded, undecoded;
};

PRINTF_LIKE(3, 4) static void warn_at(struct decoding *d, uint64_t offset, const char *format, ...)
{
    if (++d->warnings > MOST_WARNINGS)
        return;
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    if (offset == UINT64_MAX)
        complain("%s: %s", d->name, buffer_text(&text));
    else
        complain("%s: offset %" PRIu64 ": %s", d->name, offset, buffer_text(&text));
    buffer_free(&text);
}

static void start_rows(struct decoding *d, enum serialized_kind kind)
{
    const enum row_format format = d->request->format == FORMAT_DEFAULT ? FORMAT_TABLE : d->request->format;
    d->kind = kind;
    d->out.timed = kind == SERIALIZED_EVENT;
    rows_start(&d->out.rows, format,
               kind == SERIALIZED_EXAMPLE ? example_fields(format) : event_fields(format, d->out.timed));
    if (d->out.file)
        rows_add_field(&d->out.rows, bytes_of("file"));
}

static bool write_message(struct decoding *d, struct bytes bytes, struct error *err)
{
    /* An empty record counts as an empty message of the same kind as the others. */
    if (!bytes.len && d->kind && d->kind != SERIALIZED_EXAMPLE)
        return true;
    const enum serialized_kind kind = serialized_parse(&d->message, bytes);
    if (kind == SERIALIZED_UNKNOWN && d->message.features.len == LIMIT_EXAMPLE_FEATURES)
        return FAIL(err, "an Example with more features than the limit of %d", LIMIT_EXAMPLE_FEATURES);
    if (kind == SERIALIZED_UNKNOWN)
        return FAIL(err, "not an Example, SequenceExample, Event or Summary");
    if (!d->kind)
        start_rows(d, kind);
    if ((kind == SERIALIZED_EXAMPLE) != (d->kind == SERIALIZED_EXAMPLE))
        return FAIL(err, "Examples have other fields than events and summaries, so decode them apart");
    if (kind != SERIALIZED_EXAMPLE)
        return event_write(&d->out, &d->message, kind == SERIALIZED_SUMMARY, err);
    example_write(&d->out, &d->message.features);
    return true;
}

static void take_record(struct decoding *d, const struct record *record)
{
    struct error err;
    if (write_message(d, record->payload, &err)) {
        d->decoded++;
    } else {
        d->undecoded++;
        warn_at(d, record->place.len ? record->place.offset : UINT64_MAX, "record %" PRIu64 " (%s): %s", d->out.record,
                human_plural(record->payload.len, "byte").text, err.text);
    }
    d->out.record++;
    d->left--;
}

/* A truncated event file is usually still being written; a truncated data set is usually a failed copy. */
static void warn_of_end(struct decoding *d, const struct record_reader *r, const struct record *end)
{
    if (r->source->error.text[0])
        complain("%s: %s", d->name, r->source->error.text);
    else if (!end->cause && r->offset < r->source->size && (d->kind != SERIALIZED_EVENT || !d->decoded))
        warn_at(d, r->offset, RECORD_UNFINISHED "; %s skipped", human_plural(r->source->size - r->offset, "byte").text);
}

static void decode_messages(struct decoding *d, struct message_reader *reader)
{
    for (enum record_result result = RECORD_OK; result != RECORD_END && d->left;) {
        struct record record;
        result = message_reader_next(reader, &record);
        if (result == RECORD_OK)
            take_record(d, &record);
        else if (record.cause)
            warn_at(d, record.place.offset, "%s; %s skipped", record.cause,
                    human_plural(record.place.len, "byte").text);
        if (result == RECORD_END && reader->packaging == PACKAGED_AS_RECORDS)
            warn_of_end(d, &reader->records, &record);
    }
    if (d->warnings > MOST_WARNINGS)
        complain("%s: %s like these", d->name, human_plural(d->warnings - MOST_WARNINGS, "more problem").text);
    if (d->undecoded && !d->decoded && !d->kind)
        complain("%s: a TFRecord file of something else; without --decode, tftop shows its records' bytes", d->name);
    d->readable = d->readable || d->decoded;
}

/* Unlike a log, this may well be a pipe, such as the shell's <(command). Close the source even on failure. */
static bool open_path(const char *path, struct source *source)
{
    if (!source_open_stream(source, path))
        return false;
    if (isatty(source->fd))
        complain("paste the bytes, then press Enter and Ctrl-D (a terminal keeps only 4,095 bytes of a line)");
    return true;
}

static void decode_path(struct decoding *d, const char *path)
{
    struct source source;
    struct message_reader reader;
    struct error err;
    d->name = strcmp(path, "-") == 0 ? "standard input" : path;
    d->out.record = d->warnings = d->decoded = d->undecoded = 0;
    if (!open_path(path, &source)) {
        complain("%s: %s", d->name, source.error.text);
    } else if (!message_reader_open(&reader, &source, &err)) {
        complain("%s: %s", d->name, err.text);
    } else {
        decode_messages(d, &reader);
        message_reader_close(&reader);
    }
    source_close(&source);
}

static void warn_of_path(const struct name *path, const struct name *cause)
{
    complain("%s: %s", path->text, cause->text);
}

/* Returns whether the PATH is a directory. */
static bool list_files(const char *path, name_list *files)
{
    struct file_status status;
    if (strcmp(path, "-") == 0 || file_stat(path, &status) != 0 || status.type != TYPE_DIRECTORY) {
        VEC_PUSH(files, name_of(path));
        return false;
    }
    const size_t before = files->len;
    record_files_find(path, files, warn_of_path);
    if (files->len == before)
        complain("%s: no record files or event files here; name a file, or - for standard input", path);
    return true;
}

static enum exit_status conclude(const struct report *r, const struct decoding *d, uint64_t rows)
{
    const struct pattern *const tag = &r->request->tag;
    struct error err;
    if (!d->readable)
        return EXIT_TROUBLE;
    if (rows || regex_gave_up(tag->regex, &err))
        return report_conclude(r, rows, "values");
    if (tag->text)
        complain("no %s matches '%s'", d->kind == SERIALIZED_EXAMPLE ? "feature" : "tag", tag->text);
    else
        complain("no values in %s", d->name);
    return EXIT_NOTHING;
}

enum exit_status report_decode(struct report *r)
{
    const struct request *const q = r->request;
    struct decoding d = {.request = q, .out.filter = q->tag.regex, .left = q->limit ? (uint64_t)q->limit : UINT64_MAX};
    name_list files = {0};
    bool names_files = r->load.path_count > 1;
    for (size_t i = 0; i < r->load.path_count; i++)
        names_files = list_files(r->load.paths[i], &files) || names_files;
    for (size_t i = 0; i < files.len && d.left; i++) {
        d.out.file = names_files ? files.at[i]->text : NULL;
        decode_path(&d, files.at[i]->text);
    }
    VEC_FREE(&files);
    const enum exit_status status = conclude(r, &d, rows_finish(&d.out.rows));
    serialized_free(&d.message);
    buffer_free(&d.out.text);
    map_free(&d.out.plugins);
    arena_free(&d.out.arena);
    return status;
}
