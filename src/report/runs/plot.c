/* --plot: a chart for each tag, with the runs overlaid. */
#include "base/clock.h"
#include "draw/chart.h"
#include "draw/chart/figure.h"
#include "draw/legend.h"
#include "draw/pen.h"
#include "model/findings/findings.h"
#include "query/chart/curves.h"
#include "report/report.h"

#include <unistd.h>

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 16 };
/* The pixels of a figure for each column of --width and each row of --height. */
enum { FIGURE_COLUMN = 10, FIGURE_ROW = 20 };

static int width_for(const struct request *request)
{
    return request->width ? request->width : output_width() ? output_width() : DEFAULT_WIDTH;
}

static int colours_for_output(void)
{
    const char *const term = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || colour_is_refused() || !term || strcmp(term, "dumb") == 0)
        return 0;
    return strstr(term, "256") || getenv("COLORTERM") ? 256 : 8;
}

static void print_chart(const struct request *request, struct plot *plot, struct plot_cache *cache, bool first)
{
    struct canvas canvas = {.colours = colours_for_output()};
    struct buffer out = {0};
    const int width = width_for(request);
    const int legend_rows = legend_height(plot, width, false);
    canvas_reset(&canvas, width, (request->height ? request->height : DEFAULT_HEIGHT) + legend_rows);
    struct area area = canvas_area(&canvas);
    struct area title = area_take_top(&area, 1);
    chart_draw(area, plot, cache, (struct chart_cursor){0}, legend_rows);
    chart_name(&title, plot);
    chart_describe(&title, plot, true);
    buffer_repeat(&out, "\n", !first);
    for (int y = 0; y < canvas.height; y++) {
        canvas_row_text(&canvas, y, &out);
        buffer_putc(&out, '\n');
    }
    output_flush(&out);
    buffer_free(&out);
    canvas_free(&canvas);
}

/* Returns whether there was anything to draw. */
static bool add_chart(const struct request *request, const struct curve_choice *choice, struct plot *plot,
                      struct figure *figure, bool first)
{
    struct plot_cache cache = {.deadline = INFINITY};
    plot->backdrop.key = 0; /* stamps start again with the cache */
    plot->settings = request->view.plot;
    curves_choose(plot, choice, INFINITY);
    if (plot->curves.len && request->as_figure)
        figure_add(figure, plot, &cache);
    else if (plot->curves.len)
        print_chart(request, plot, &cache, first);
    plot_cache_free(&cache);
    return plot->curves.len > 0;
}

/* `shared` is what the legends leave out of the names, or NULL. */
static void finish_charts(const struct request *request, struct figure *figure, const struct name *shared)
{
    struct buffer out = {0};
    if (request->as_figure) {
        figure_finish(figure, shared, &out);
    } else if (shared) {
        buffer_puts(&out, "\n" SHARED_NAMES_NOTE);
        text_escape(&out, name_bytes(shared));
        buffer_putc(&out, '\n');
    }
    output_flush(&out);
    buffer_free(&out);
}

enum exit_status report_plot(struct report *r)
{
    struct run_field sort;
    bool reversed;
    if (!report_load(r) || !report_order(r, &sort, &reversed))
        return EXIT_TROUBLE;
    const struct request *const q = r->request;
    if (q->view.plot.x_tag && !run_field_find(&r->model, name_bytes(q->view.plot.x_tag)).name) {
        complain("--x-tag: no run has a tag named '%s'", q->view.plot.x_tag->text);
        return EXIT_NOTHING;
    }
    struct run_table table = {0};
    struct plot plot = {.settings = q->view.plot};
    struct map drawn = {0};
    name_list tags = {0};
    uint64_t charts = 0;
    run_list runs = {0};
    struct run_looks looks = {.lent_count = 0};
    report_tabulate(r, &table, q->view.table.sort_key || q->limit);
    run_table_sort(&table, sort, reversed, clock_wall());
    for (size_t i = 0; i < table.rows.len && (!q->limit || (int64_t)i < q->limit); i++)
        for (size_t j = 0; j < table.rows.at[i].count; j++)
            VEC_PUSH(&runs, table.rows.at[i].runs[j]);
    VEC_EACH (i, &runs)
        run_findings(runs.at[i]);
    report_matching_tags(r, &tags);
    report_label_runs(r, &looks);
    model_order_colours(&r->model);
    run_looks_colour(&looks, runs.at, runs.len, r->model.runs.len, &r->grouping);
    const size_t most = q->view.merged ? MIN(tags.len, 1) : tags.len;
    struct figure figure =
        figure_start(q->view.plot.paired ? (most + 1) / 2 : most, q->width * FIGURE_COLUMN, q->height * FIGURE_ROW);
    for (size_t i = 0; i < most; i++) {
        const struct curve_choice choice = {
            runs.at,    runs.len, &tags.at[i],      q->view.merged ? tags.len : 1, NULL, &r->grouping,
            UINT32_MAX, &looks,   r->basis.baseline};
        if (!map_get(&drawn, map_key(tags.at[i])) && tags.at[i] != q->view.plot.x_tag)
            charts += add_chart(q, &choice, &plot, &figure, charts == 0);
        /* A pair is drawn once. */
        VEC_EACH (j, &plot.lines)
            map_put_const(&drawn, map_key(plot.lines.at[j]), plot.lines.at[j]);
    }
    if (charts)
        finish_charts(q, &figure, (r->grouping.rule ? looks.groups : looks.runs).short_names.shared);
    map_free(&drawn);
    VEC_FREE(&runs);
    run_looks_free(&looks);
    VEC_FREE(&tags);
    plot_free(&plot);
    run_table_free(&table);
    return report_conclude(r, charts, "scalars");
}
