/* --plot: a chart for each tag, with the runs overlaid. */
#include "draw/chart.h"
#include "draw/legend.h"
#include "draw/pen.h"
#include "report/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 16 };

static int width_for(const struct request *request)
{
    struct winsize size;
    if (request->width)
        return request->width;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

static int colours_for_output(void)
{
    const char *const term = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || colour_is_refused() || !term || strcmp(term, "dumb") == 0)
        return 0;
    return strstr(term, "256") || getenv("COLORTERM") ? 256 : 8;
}

static void print_chart(const struct request *request, struct plot *plot, const struct name *title_text, bool first)
{
    struct canvas canvas = {.colours = colours_for_output()};
    struct plot_cache cache = {.deadline = INFINITY};
    struct buffer out = {0};
    const int width = width_for(request);
    const int legend_rows = legend_height(plot, width, false);
    canvas_reset(&canvas, width, (request->height ? request->height : DEFAULT_HEIGHT) + legend_rows);
    struct area area = canvas_area(&canvas);
    struct area title = area_take_top(&area, 1);
    chart_draw(area, plot, &cache, (struct chart_cursor){0}, legend_rows);
    pen_name(&title, STRONG, name_bytes(title_text), NULL);
    pen_puts(&title, PLAIN, " ");
    chart_describe(&title, plot, true);
    buffer_repeat(&out, "\n", !first);
    for (int y = 0; y < canvas.height; y++) {
        canvas_row_text(&canvas, y, &out);
        buffer_putc(&out, '\n');
    }
    output_flush(&out);
    buffer_free(&out);
    plot_cache_free(&cache);
    canvas_free(&canvas);
}

static int compare_by_tag(const void *a, const void *b)
{
    const struct series *const x = *(const struct series *const *)a;
    const struct series *const y = *(const struct series *const *)b;
    return x->tag != y->tag ? name_compare(x->tag, y->tag) : name_compare(x->run->name, y->run->name);
}

enum exit_status report_plot(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    VEC(const struct series *) chosen = {0};
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(r, KIND_SCALAR, &cursor));)
        VEC_PUSH(&chosen, s);
    VEC_SORT(&chosen, compare_by_tag);
    struct plot plot = {.settings = r->request->plot};
    uint64_t charts = 0;
    VEC_EACH (i, &chosen) {
        const struct series *const s = chosen.at[i];
        VEC_PUSH(&plot.curves, (struct curve){.series = s, .label = s->run->name, .colour = s->run->colour});
        if (i + 1 == chosen.len || chosen.at[i + 1]->tag != s->tag) {
            print_chart(r->request, &plot, s->tag, charts++ == 0);
            plot.curves.len = 0;
        }
    }
    VEC_FREE(&plot.curves);
    VEC_FREE(&chosen);
    return report_conclude(r, charts, "scalars");
}
