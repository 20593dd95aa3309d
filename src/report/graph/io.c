/* --io: a row for each input and output of a model. */
#include "base/limits.h"
#include "graph/example_spec.h"
#include "report/graph/graphs.h"
#include "report/graph/quantization_field.h"
#include "report/json.h"

static void put_default(struct buffer *out, const struct tensor *t)
{
    if (!t || t->count > LIMIT_DEFAULT_VALUES) {
        buffer_puts(out, "null");
        return;
    }
    for (uint64_t i = 0; i < t->count; i++) {
        buffer_putc(out, i ? ',' : '[');
        if (t->dtype == DTYPE_STRING)
            json_bytes(out, tensor_string(t, i));
        else
            json_number(out, tensor_number(t, i));
    }
    buffer_putc(out, ']');
}

static void put_feature(struct buffer *out, const struct feature_spec *f)
{
    buffer_puts(out, "{\"key\":");
    json_quote(out, f->key);
    if (f->dtype)
        buffer_printf(out, ",\"dtype\":\"%s\",\"shape\":", dtype_name(f->dtype));
    else
        buffer_puts(out, ",\"dtype\":null,\"shape\":");
    shape_format(out, f->shape, "null");
    buffer_printf(out, ",\"layout\":\"%s\",\"sequence\":%s}", f->layout, f->in_sequence ? "true" : "false");
}

static void put_requirement(struct buffer *out, const struct feature_spec *f)
{
    buffer_puts(out, "{\"key\":");
    json_quote(out, f->key);
    buffer_printf(out, ",\"required\":%s,\"default\":",
                  f->presence == PRESENCE_UNKNOWN    ? "null"
                  : f->presence == PRESENCE_REQUIRED ? "true"
                                                     : "false");
    put_default(out, f->fallback);
    buffer_putc(out, '}');
}

static void write_features(struct rows *rows, const struct example_spec *spec,
                           void (*put)(struct buffer *out, const struct feature_spec *f))
{
    struct buffer text = {0};
    VEC_EACH (i, &spec->features) {
        const struct feature_spec *const f = &spec->features.at[i];
        if (rows->format == FORMAT_TABLE) {
            buffer_printf(&text, "%s%.*s ", i ? ", " : "", (int)f->key.len, f->key.data);
            feature_spec_describe(&text, f);
        } else {
            buffer_putc(&text, i ? ',' : '[');
            put(&text, f);
        }
    }
    buffer_repeat(&text, "]", rows->format != FORMAT_TABLE);
    if (spec->features.len)
        row_json(rows, buffer_bytes(&text));
    else
        row_null(rows);
    buffer_free(&text);
}

static void write_port(struct rows *rows, const struct graph_cursor *c, const struct port *port, size_t *steps)
{
    const struct port_def *const def = &port->def;
    struct example_spec spec = example_spec_of(c->graph, def->is_output ? NULL : port->item.tensor, steps);
    struct buffer note = {0};
    if (spec.message)
        buffer_printf(&note, "serialized %s", spec.message);
    else if (port_plumbing(port))
        buffer_printf(&note, "for the %s", plumbing_name(port_plumbing(port)));
    else if (port->is_likely)
        buffer_puts(&note, "likely");
    row_name(rows, def->signature);
    row_word(rows, def->is_output ? "output" : "input");
    row_name(rows, def->key);
    row_name(rows, def->tensor);
    row_word(rows, dtype_name(def->dtype));
    row_shape(rows, def->shape);
    row_name(rows, c->source->run);
    row_word(rows, note.at);
    write_features(rows, &spec, put_feature);
    if (rows->format != FORMAT_TABLE)
        write_features(rows, &spec, put_requirement);
    row_quantization(rows, tensor_quantization(port->item.tensor));
    VEC_FREE(&spec.features);
    buffer_free(&note);
}

enum exit_status report_io(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    struct graph_cursor c = {0};
    rows_start(&rows, r->request->format, "signature direction key name dtype shape run note features");
    /* A table shows the requirements in the features column. */
    if (rows.format != FORMAT_TABLE)
        rows_add_field(&rows, bytes_of("requirements"));
    rows_add_quantization(&rows, &r->model);
    while (report_next_graph(r, &c)) {
        size_t steps = 0;
        VEC_EACH (i, &c.graph->ports)
            write_port(&rows, &c, &c.graph->ports.at[i], &steps);
        if (steps > LIMIT_EXAMPLE_SPEC_STEPS)
            complain("%s: the search for the inputs' features is past the limit on effort; some are left out",
                     c.source->ref.path->text);
    }
    return report_conclude_graphs(r, &c, rows_finish(&rows),
                                  "the graph has no signature, placeholder or likely output");
}
