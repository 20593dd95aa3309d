#include "format/example/serialized.h"

static bool is_summary(struct bytes bytes, summary_values *values)
{
    struct wire_field f;
    for (struct bytes rest = bytes; rest.len;)
        if (!wire_next(&rest, &f) || f.number != 1)
            return false;
    if (!summary_parse(bytes, values))
        return false;
    VEC_EACH (i, values)
        if (values->at[i].form != FORM_NONE || values->at[i].plugin.len)
            return true;
    return false;
}

static bool is_event(struct bytes bytes, struct serialized *s)
{
    struct event *const e = &s->event;
    s->values.len = 0;
    if (!event_parse(bytes, e))
        return false;
    const bool timed = e->wall_time != 0;
    if (e->kind == EVENT_SUMMARY)
        return timed ? summary_parse(e->body, &s->values) : is_summary(e->body, &s->values);
    return timed || (e->kind == EVENT_FILE_VERSION && bytes_starts(e->body, "brain.Event"));
}

enum serialized_kind serialized_parse(struct serialized *s, struct bytes bytes)
{
    if (example_parse(bytes, &s->features))
        return SERIALIZED_EXAMPLE;
    if (is_event(bytes, s))
        return SERIALIZED_EVENT;
    s->event = (struct event){.kind = EVENT_SUMMARY, .body = bytes};
    return is_summary(bytes, &s->values) ? SERIALIZED_SUMMARY : SERIALIZED_UNKNOWN;
}

void serialized_free(struct serialized *s)
{
    VEC_FREE(&s->features);
    VEC_FREE(&s->values);
}
