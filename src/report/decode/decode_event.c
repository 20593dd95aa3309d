/* A row for each value of a summary, and one for any other event. */
#include "report/decode/decode_rows.h"
#include "report/decode/decode_value.h"

#include "base/human.h"
#include "format/tfevents/text_hparams.h"
#include "load/fetch/preview.h"

const char *event_fields(enum row_format format, bool timed)
{
    if (format != FORMAT_TABLE)
        return "tag type value record step wall_time";
    return timed ? "record wall_time step tag type value" : "tag type value";
}

/* In a table, the record, time and step come first, so that the one wide column is last. `e` is NULL for a bare
 * summary. */
static void begin_row(struct decode_rows *d, const struct event *e)
{
    if (d->rows.format != FORMAT_TABLE || !d->timed)
        return;
    row_number(&d->rows, number_u64(d->record));
    e ? row_time(&d->rows, e->wall_time) : row_null(&d->rows);
    e ? row_int(&d->rows, e->step) : row_null(&d->rows);
}

static void end_row(struct decode_rows *d, const struct event *e)
{
    if (d->rows.format != FORMAT_TABLE) {
        row_number(&d->rows, number_u64(d->record));
        e ? row_int(&d->rows, e->step) : row_null(&d->rows);
        e ? row_time(&d->rows, e->wall_time) : row_null(&d->rows);
    }
    decode_end_row(d);
}

static struct bytes plugin_of(struct decode_rows *d, const struct summary_value *v)
{
    const bool is_default = bytes_is(v->plugin, "scalars");
    if (v->form != FORM_TENSOR || (!d->plugins.len && (is_default || !v->plugin.len)))
        return v->plugin;
    const uint64_t key = map_key(name_intern(v->tag));
    if (v->plugin.len)
        map_put_const(&d->plugins, key, is_default ? NULL : name_intern(v->plugin));
    const struct name *const named = map_get(&d->plugins, key);
    return named ? name_bytes(named) : v->plugin;
}

static bool write_summary(struct decode_rows *d, const struct serialized *message, const struct event *timing,
                          struct error *err)
{
    struct logged_values full = {0};
    arena_reset(&d->arena);
    VEC_EACH (i, &message->values) {
        const struct summary_value *const v = &message->values.at[i];
        const struct bytes plugin = plugin_of(d, v);
        const bool is_scalar = v->is_number && (v->form == FORM_SIMPLE || !plugin.len || bytes_is(plugin, "scalars"));
        if (!regex_matches(d->filter, v->tag))
            continue;
        if (!is_scalar && !full.len && !summary_decode(message->event.body, &d->arena, &full, err))
            return false;
        begin_row(d, timing);
        row_text(&d->rows, v->tag);
        if (is_scalar) {
            row_word(&d->rows, "scalar");
            decode_number(d, v->number);
        } else {
            struct logged_value value = full.at[i];
            text_hparams_mask(&value, &d->arena);
            decode_value(d, &value, plugin);
        }
        end_row(d, timing);
    }
    return true;
}

/* The last field with that number; a zeroed one if there is none. */
static struct wire_field field_of(struct bytes message, uint32_t number)
{
    struct wire_field found = {.bytes = bytes_of("")};
    for (struct wire_field f; wire_next(&message, &f);)
        found = f.number == number ? f : found;
    return found;
}

static uint64_t count_nodes(struct bytes graph)
{
    uint64_t count = 0;
    for (struct wire_field f; wire_next(&graph, &f);)
        count += f.number == 1;
    return count;
}

static void describe_session(struct buffer *out, struct bytes log)
{
    enum { STATUS = 1, PATH = 2, MESSAGE = 3 };
    static const char *const statuses[] = {"unspecified", "start", "stop", "checkpoint"};
    const uint64_t status = field_of(log, STATUS).value;
    buffer_puts(out, statuses[status < COUNT_OF(statuses) ? status : 0]);
    for (uint32_t number = PATH; number <= MESSAGE; number++) {
        const struct bytes text = field_of(log, number).bytes;
        buffer_repeat(out, " ", text.len > 0);
        buffer_add(out, text);
    }
}

static void describe_event(struct buffer *out, const struct event *e)
{
    enum { LOG_TEXT = 2, META_GRAPH_GRAPH = 2 };
    if (e->kind == EVENT_GRAPH || e->kind == EVENT_META_GRAPH) {
        const struct bytes graph = e->kind == EVENT_GRAPH ? e->body : field_of(e->body, META_GRAPH_GRAPH).bytes;
        buffer_printf(out, "%s, ", human_plural(count_nodes(graph), "node").text);
    }
    if (e->kind == EVENT_FILE_VERSION)
        buffer_add(out, e->body);
    else if (e->kind == EVENT_LOG_MESSAGE)
        buffer_add(out, field_of(e->body, LOG_TEXT).bytes);
    else if (e->kind == EVENT_SESSION_LOG)
        describe_session(out, e->body);
    else
        buffer_puts(out, human_bytes(e->body.len).text);
}

static void write_other(struct decode_rows *d, const struct event *e)
{
    static const char *const types[] = {[EVENT_EMPTY] = "empty",
                                        [EVENT_FILE_VERSION] = "file_version",
                                        [EVENT_GRAPH] = "graph",
                                        [EVENT_SUMMARY] = "empty",
                                        [EVENT_LOG_MESSAGE] = "log_message",
                                        [EVENT_SESSION_LOG] = "session_log",
                                        [EVENT_RUN_METADATA] = "run_metadata",
                                        [EVENT_META_GRAPH] = "meta_graph"};
    const bool tagged = e->kind == EVENT_RUN_METADATA;
    const struct bytes tag = field_of(e->body, 1).bytes;
    if (d->filter && !(tagged && regex_matches(d->filter, tag)))
        return;
    begin_row(d, e);
    tagged ? row_text(&d->rows, tag) : row_null(&d->rows);
    row_word(&d->rows, types[e->kind]);
    buffer_truncate(&d->text, 0);
    describe_event(&d->text, e);
    row_content(&d->rows, buffer_bytes(&d->text));
    end_row(d, e);
}

bool event_write(struct decode_rows *d, const struct serialized *message, bool bare, struct error *err)
{
    if (message->values.len)
        return write_summary(d, message, bare ? NULL : &message->event, err);
    write_other(d, &message->event);
    return true;
}
