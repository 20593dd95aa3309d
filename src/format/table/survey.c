#include "format/table/survey.h"

#include "base/limits.h"

#include <stddef.h>

enum { FEWEST_LINES = 3 };

bool survey_is_complete(const struct survey *s, uint64_t offset, uint64_t lines)
{
    if (s->moves_back && !s->moves_on) /* it may be written newest first */
        return offset > LIMIT_NEWEST_FIRST_BYTES;
    const uint64_t wanted = s->has_counter && !s->moves_on ? LIMIT_SURVEYED_ROWS : LIMIT_LINES_BEFORE_HEADER;
    /* A first line of settings may be longer than all the rest. */
    return s->rows + s->bad_rows >= wanted || (offset > LIMIT_SURVEYED_BYTES && lines >= FEWEST_LINES);
}

bool survey_is_newest_first(const struct survey *s)
{
    return s->moves_back > 1 && !s->moves_on;
}

bool survey_accepts(const struct survey *s, enum table_name name)
{
    const bool advances = s->moves_on > 2 * s->moves_back;
    const bool has_text_for_each_row = s->rows > 1 && s->label_changes + 1 == s->rows;
    /* A long epoch may fill all the rows that are looked at. */
    const bool is_in_first_epoch =
        s->rows >= LIMIT_SURVEYED_ROWS && !s->moves_back && s->has_clear_counter && !s->has_experiments;
    if (s->has_counter && name == NAME_ANY)
        return s->rows > s->bad_rows &&
               (s->has_metric ? advances || is_in_first_epoch
                              : advances && s->has_clear_counter && !has_text_for_each_row && !s->has_experiments);
    if (s->has_counter)
        return name == NAME_GIVEN ||
               (s->has_experiments ? advances : advances || s->has_clear_counter || s->has_metric);
    if (!s->rows && s->has_header) /* its first row is yet to come */
        return name != NAME_ANY;
    if (s->rows < (s->needs_two_rows || name == NAME_ANY ? 2 : 1))
        return false;
    const bool has_row_for_each_thing = s->has_run_name || s->has_experiments || has_text_for_each_row;
    return name == NAME_GIVEN ||
           (s->has_metric && !has_row_for_each_thing && (name == NAME_USUAL || !s->has_other_numbers));
}

const char *survey_explain(const struct survey *s, enum table_name name)
{
    if (!s->has_metric || s->rows < 2 || (name == NAME_ANY && !s->has_clear_counter))
        return NULL;
    return s->has_experiments ? "not read as a log, since it has a row for each experiment"
                              : "not read as a log, since it has no step or epoch that advances";
}
