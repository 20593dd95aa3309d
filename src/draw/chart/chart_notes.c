#include "draw/chart/chart_notes.h"

#include "draw/chart/chart_parts.h"
#include "model/findings/findings.h"

/* With more curves, only the selected run's findings are marked. */
enum { MOST_MARKED = 12 };

/* -1 if it is out of view. */
static int column_of(struct area axis, const struct plot *plot, const struct curve *c, int64_t step)
{
    uint64_t index;
    if (plot->numbered || !x_axis_seek((struct x_axis){0}, c->points, (double)step, SEEK_NEAREST, &index))
        return -1;
    const double column = chart_column_of(plot, plot->axis == X_STEP ? (double)step : curve_x(c, index));
    return isnan(column) ? -1 : (int)(column * axis.width / plot->columns);
}

static bool is_free(struct area axis, int from, int to)
{
    for (int x = from; x < to; x++)
        if (!area_cell(axis, x, 0) || !(area_cell(axis, x, 0)->style.attributes & DIM))
            return false;
    return true;
}

/* On whichever side of its mark has room, and hides no other mark. */
static void write_word(struct area axis, int column, struct style style, const char *word)
{
    const int width = (int)strlen(word);
    if (column >= 0 && is_free(axis, column + 1, column + 1 + width))
        area_text(axis, column + 1, 0, style, bytes_of(word));
    else if (is_free(axis, column - width, column))
        area_text(axis, column - width, 0, style, bytes_of(word));
}

static void mark_findings(struct area axis, const struct plot *plot, const struct curve *c)
{
    const struct finding_list findings = run_known_findings(c->series->run);
    const struct style style = {.fg = run_style(c->colour).fg, .attributes = BOLD};
    for (size_t i = 0; !c->member_count && i < findings.len; i++)
        if (column_of(axis, plot, c, findings.at[i].step) >= 0)
            area_text(axis, column_of(axis, plot, c, findings.at[i].step), 0, style, bytes_of("!"));
}

void chart_draw_notes(struct area axis, const struct plot *plot)
{
    const struct curve *const focus = plot_focus(plot);
    if (!focus)
        return;
    const int visit = plot->has_last_visit && focus->focused ? column_of(axis, plot, focus, plot->last_visit) : -1;
    if (visit >= 0)
        area_text(axis, visit, 0, PLAIN, bytes_of("^"));
    for (size_t i = 0; plot->curves.len <= MOST_MARKED && i < plot->curves.len; i++)
        mark_findings(axis, plot, &plot->curves.at[i]);
    mark_findings(axis, plot, focus);
    const struct finding_list findings = run_known_findings(focus->series->run);
    for (size_t i = 0; !focus->member_count && (focus->focused || plot->curves.len == 1) && i < findings.len; i++)
        write_word(axis, column_of(axis, plot, focus, findings.at[i].step), run_style(focus->colour),
                   finding_name(findings.at[i].kind));
    write_word(axis, visit, PLAIN, "last visit");
}
