#include "format/tfevents/tfevents_detect.h"

#include "format/tfevents/event.h"
#include "format/tfrecord/record.h"

enum match tfevents_match(struct file_head *head)
{
    enum { EXAMPLE_KEY = 0x0A, FEATURE_LISTS_KEY = 0x12 };
    if (!head->has_records)
        return MATCH_NONE;
    const struct bytes start = source_read(head->source, 0, RECORD_HEADER + 1);
    if (start.len <= RECORD_HEADER)
        return MATCH_TOO_SHORT;
    const uint8_t key = start.data[RECORD_HEADER];
    if (key == EXAMPLE_KEY || key == FEATURE_LISTS_KEY || !load_u64(start.data))
        return MATCH_NONE;
    struct record_reader reader = {.source = head->source};
    struct record first;
    struct event event;
    const enum record_result result = record_load(&reader, &first);
    if (result != RECORD_OK)
        return result == RECORD_END ? MATCH_TOO_SHORT : MATCH_BINARY;
    return event_parse(first.payload, &event) && event.kind != EVENT_EMPTY ? MATCH_BINARY : MATCH_NONE;
}
