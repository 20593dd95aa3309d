/* --text: a row for each logged text. */
#include "data/logged_text.h"
#include "report/entries/entries.h"

enum { FIELDS_BEFORE_TEXT = 3 };

/* A table is for reading, so each line of the text gets a line of its own. */
static void write_lines(struct rows *rows, struct bytes text)
{
    for (;;) {
        struct bytes line = bytes_cut(&text, '\n');
        line.len -= bytes_ends(line, "\r");
        row_content(rows, line);
        if (!text.len)
            return;
        for (int i = 0; i < FIELDS_BEFORE_TEXT; i++)
            row_word(rows, "");
    }
}

static bool write_text(struct entry_visit *v, struct error *err)
{
    struct logged_text text;
    if (!logged_text_from_value(&v->value, &text, err))
        return false;
    struct buffer flat = {0};
    logged_text_flatten(&text, &flat);
    entry_visit_start_row(v);
    (v->rows.format == FORMAT_TABLE ? write_lines : row_content)(&v->rows, buffer_bytes(&flat));
    buffer_free(&flat);
    return true;
}

enum exit_status report_text(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct entry_visit v = {0};
    rows_start(&v.rows, r->request->format, "run tag step text");
    report_entries(r, KIND_TEXT, &v, write_text);
    return report_conclude(r, rows_finish(&v.rows), "text");
}
