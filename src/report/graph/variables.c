/* --variables: a row for each tensor of a checkpoint. */
#include "base/human.h"
#include "report/graph/checkpoints.h"
#include "report/graph/quantization_field.h"

static void write_entry(struct rows *rows, const struct weights_entry *e, const struct name *run)
{
    row_text(rows, e->key);
    if (e->name.len)
        row_text(rows, e->name);
    else
        row_null(rows);
    row_word(rows, dtype_name(e->dtype));
    row_shape(rows, e->shape);
    row_number(rows, number_u64(e->bytes));
    row_name(rows, run);
    row_quantization(rows, e->quantization);
}

enum exit_status report_variables(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct rows rows;
    struct checkpoint_cursor c = {0};
    rows_start(&rows, r->request->format, "key name dtype shape bytes run");
    rows_add_quantization(&rows, &r->model);
    size_t minor = 0;
    while (report_next_checkpoint(r, &c)) {
        VEC_EACH (i, &c.weights.entries) {
            if (!regex_matches(r->request->tag.regex, c.weights.entries.at[i].key))
                continue;
            const bool is_left_out = c.weights.entries.at[i].is_minor && !r->request->all;
            minor += is_left_out;
            if (!is_left_out)
                write_entry(&rows, &c.weights.entries.at[i], c.run);
        }
    }
    const uint64_t count = rows_finish(&rows);
    if (minor && r->request->format <= FORMAT_TABLE)
        complain("left out the metadata or plain constants, %s in all (--all lists them)", human_grouped(minor).text);
    if (!c.read && c.failed)
        return EXIT_TROUBLE;
    return report_conclude(r, count, c.read ? "tensors" : "checkpoints");
}
