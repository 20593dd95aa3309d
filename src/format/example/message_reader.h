/* The serialized messages in a source, whichever way it holds them: as TFRecords, compressed or not; as one message's
 * bare bytes; or as strings printed by Python. Reads only forwards, so a pipe will do. */
#pragma once

#include "format/example/python_bytes.h"
#include "format/tfrecord/record.h"

enum packaging { PACKAGED_AS_RECORDS, PACKAGED_BARE, PACKAGED_AS_TEXT };

struct message_reader {
    enum packaging packaging;
    struct record_reader records;
    struct bytes bare;
    struct python_bytes literals;
    size_t given;
};

/* Borrows the source. On failure, says what was tried, and there is nothing to close. */
bool message_reader_open(struct message_reader *r, struct source *source, struct error *err);
/* As record_next. Only records have a place. */
enum record_result message_reader_next(struct message_reader *r, struct record *out);
void message_reader_close(struct message_reader *r);
