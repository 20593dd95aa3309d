#include "draw/chart/figure.h"

#include "draw/chart.h"
#include "draw/chart/chart_shapes.h"
#include "draw/pen.h"
#include "draw/vector/brush.h"
#include "draw/vector/svg.h"
#include "draw/vector/symbols.h"

/* In pixels. Text is not measured, so every character is given a typical width. */
enum { CHARACTER = 7, TITLE_CHARACTER = 9, MARGIN = 14, HEAD = 50, FOOT = 46, TICK = 4, LEGEND_ROW = 20, SAMPLE = 34 };
enum { MOST_ACROSS = 3, MOST_LISTED = 60, WIDEST_ENTRY = 90 };

#define TITLE "font-size=\"15\" font-weight=\"bold\""
#define NOTE "font-size=\"11\" fill=\"#666\""
#define CENTRED "text-anchor=\"middle\""

struct figure figure_start(size_t count, int width, int height)
{
    enum { WIDTH = 800, HEIGHT = 450, SMALL_WIDTH = 480, SMALL_HEIGHT = 320, LEAST_WIDTH = 240, LEAST_HEIGHT = 160 };
    return (struct figure){width       ? MAX(width, LEAST_WIDTH)
                           : count > 1 ? SMALL_WIDTH
                                       : WIDTH,
                           height      ? MAX(height, LEAST_HEIGHT)
                           : count > 1 ? SMALL_HEIGHT
                                       : HEIGHT};
}

/* A row of cells that pens write on, so that a figure words and shortens things as the screen does. */
struct line {
    struct canvas canvas;
    struct area rest;
};

static struct area *line_start(struct line *l, int characters)
{
    canvas_reset(&l->canvas, characters, 1);
    l->rest = canvas_area(&l->canvas);
    return &l->rest;
}

static void write_line(struct buffer *out, struct line *l, double x, double y, const char *attributes)
{
    struct buffer text = {0};
    canvas_row_text(&l->canvas, 0, &text);
    struct bytes shown = bytes_trim(buffer_bytes(&text));
    const char *const separator = text_is_ascii() ? ". " : "· ";
    shown = bytes_from(shown, bytes_starts(shown, separator) ? strlen(separator) : 0);
    if (shown.len) {
        buffer_printf(out, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, *attributes ? " " : "", attributes);
        svg_escape(out, shown);
        buffer_puts(out, "</text>\n");
    }
    buffer_free(&text);
    canvas_free(&l->canvas);
}

static void write_text(struct buffer *out, struct bytes text, int characters, double x, double y,
                       const char *attributes)
{
    struct line l = {0};
    pen_name(line_start(&l, characters), PLAIN, text, NULL);
    write_line(out, &l, x, y, attributes);
}

static const struct name *title_of(const struct plot *plot)
{
    /* Line styles distinguish tags, unless training and validation are separate runs. */
    const bool paired_tags = !plot->merged.len && plot->lines.len > 1 && !name_is(plot->lines.at[0], "training");
    const struct name *const *const tags = paired_tags ? plot->lines.at : plot->merged.at;
    struct buffer text = {0};
    for (size_t i = 0; i < (paired_tags ? plot->lines.len : plot->merged.len); i++) {
        buffer_repeat(&text, ", ", i > 0);
        buffer_add(&text, name_bytes(tags[i]));
    }
    return paired_tags || plot->merged.len ? name_of_buffer(&text) : plot->main_tag;
}

static struct bytes x_label(const struct plot *plot)
{
    if (plot->axis == X_TAG)
        return name_bytes(plot->settings.x_tag);
    return bytes_of(plot->numbered          ? "entry"
                    : plot->axis == X_STEP  ? "step"
                    : plot->axis == X_CLOCK ? "time"
                                            : "time since the start");
}

static struct bytes y_label(const struct plot *plot)
{
    if (plot->merged.len)
        return bytes_of("value");
    const struct bytes tag = name_bytes(plot->main_tag);
    size_t start = tag.len - (tag.len > 0);
    while (start && tag.data[start - 1] != '/')
        start--;
    return bytes_from(tag, start);
}

static void write_axes(struct buffer *out, const struct plot *plot, const struct dot_frame *frame, int left,
                       const struct ticks *y_ticks)
{
    enum { LEAST_SPACING = 80, LABEL_GAP = 16 };
    const int width = frame->drawing->width;
    const int bottom = HEAD + frame->drawing->height;
    const struct y_mapping y = y_mapping_for(&plot->y, frame->down);
    struct buffer path = {0};
    struct ticks ticks;
    scale_ticks(&plot->x, x_measure_ticks(plot->axis), MAX(width / LEAST_SPACING, 3), &ticks);
    scale_ticks(&plot->x, x_measure_ticks(plot->axis),
                MAX(width / MAX(ticks.width * CHARACTER + LABEL_GAP, LEAST_SPACING / 4 * 3), 2), &ticks);
    for (int i = 0; i < ticks.count; i++) {
        const double at = left + frame_x(frame, scale_position(&plot->x, ticks.at[i]));
        const double half = (double)strlen(ticks.labels[i].text) * CHARACTER / 2;
        buffer_printf(&path, "M%.1f %dv%d", at, bottom, TICK);
        write_text(out, bytes_of(ticks.labels[i].text), ticks.width, MIN(at, left + width + MARGIN - half), bottom + 18,
                   CENTRED);
    }
    for (int i = 0; i < y_ticks->count; i++) {
        const double at = HEAD + floor(frame_y(frame, &y, y_ticks->at[i])) + 0.5;
        buffer_printf(&path, "M%d %.1fh-%d", left, at, TICK);
        write_text(out, bytes_of(y_ticks->labels[i].text), y_ticks->width, left - 2 * TICK, at + 4,
                   "text-anchor=\"end\"");
    }
    buffer_printf(out, "<path fill=\"none\" stroke=\"#444\" d=\"M%.1f %dV%.1fh%d%s\"/>\n", left - 0.5, HEAD,
                  bottom + 0.5, width, buffer_text(&path));
    buffer_free(&path);
    write_text(out, x_label(plot), width / CHARACTER, left + width / 2.0, bottom + 36, CENTRED);
    write_text(out, y_label(plot), frame->drawing->height / CHARACTER, -(HEAD + bottom) / 2.0, MARGIN + 6,
               CENTRED " transform=\"rotate(-90)\"");
}

static void add_to_legend(struct figure *f, const struct plot *plot, const struct curve *c)
{
    struct buffer text = {0};
    buffer_add(&text, name_bytes(c->label));
    if (plot->lines.len > 1) {
        buffer_puts(&text, " · ");
        buffer_add(&text, name_bytes(plot->lines.at[c->line]));
    }
    if (c->member_count)
        buffer_printf(&text, " (%s)", human_plural(c->member_count, "run").text);
    const struct name *const name = name_of_buffer(&text);
    if (!map_get(&f->listed, map_key(name)))
        VEC_PUSH(&f->legend,
                 (struct figure_entry){name, c->colour, c->line, c->member_count && plot->settings.band != BAND_NONE});
    map_put_const(&f->listed, map_key(name), name);
}

void figure_add(struct figure *f, struct plot *plot, struct plot_cache *cache)
{
    /* The more curves, the fewer columns each gets, which bounds the file's size. */
    enum { ALL_COLUMNS = 4000, LEAST_COLUMNS = 50, PIXELS_PER_COLUMN = 2, TICK_SPACING = 36, LEAST_TICKS = 3, DOT = 4 };
    cache->deadline = INFINITY;
    cache->out_of_time = false;
    plot_compute(plot, cache,
                 MIN(MAX(ALL_COLUMNS / (int)plot->curves.len, LEAST_COLUMNS), f->chart_width / PIXELS_PER_COLUMN));
    struct ticks y_ticks;
    const int height = f->chart_height - HEAD - FOOT;
    int most_ticks = MAX(height / TICK_SPACING, LEAST_TICKS);
    do
        scale_ticks(&plot->y, TICKS_REAL, most_ticks, &y_ticks);
    while (y_ticks.count < LEAST_TICKS && ++most_ticks <= 4 * LEAST_TICKS);
    const int left = 2 * MARGIN + 2 * TICK + MAX(y_ticks.width, 4) * CHARACTER;
    struct drawing drawing = {MAX(f->chart_width - left - MARGIN, 2 * DOT), height, 1};
    const struct dot_frame frame = {&drawing, drawing.width / DOT, height / DOT};
    struct chart_look look = {plot, frame.across, 256, .impartial = true};
    chart_marks marks = {0};
    chart_look_settle(&look);
    chart_find_marks(&look, &marks);
    frame_rule(&frame, &plot->y, &y_ticks);
    chart_draw_shapes(&frame, &look, &marks, NAN);

    struct buffer out = {0};
    struct line notes = {0};
    f->title = f->charts.len ? NULL : title_of(plot);
    write_text(&out, name_bytes(title_of(plot)), drawing.width / TITLE_CHARACTER, left, 24, TITLE);
    chart_describe(line_start(&notes, drawing.width / (CHARACTER - 1)), plot, true);
    write_line(&out, &notes, left, 41, NOTE);
    svg_drawing(&out, &drawing, left, HEAD);
    write_axes(&out, plot, &frame, left, &y_ticks);
    VEC_PUSH(&f->charts, out);
    VEC_EACH (i, &plot->curves)
        add_to_legend(f, plot, &plot->curves.at[i]);
    VEC_EACH (i, &marks)
        f->marks |= 1U << marks.at[i].kind;
    VEC_FREE(&marks);
    drawing_free(&drawing);
}

static void write_sample(struct buffer *out, const struct figure_entry *e, int x, int y)
{
    enum { HEIGHT = 14 };
    const uint8_t colour = run_style(e->colour).fg;
    struct drawing d = {SAMPLE, HEIGHT, 1};
    for (int band = e->banded; band >= 0; band--) {
        struct brush brush = brush_of(&d, colour, band ? BAND_OPACITY : 1, band ? 0 : USUAL_LINE);
        brush.line = e->line;
        drawing_start(&d, SHAPE_RIBBON, brush);
        for (int end = 0; end <= 1; end++)
            drawing_add(&d, end * (SAMPLE - 4), band ? 0 : HEIGHT / 2.0, band ? HEIGHT : HEIGHT / 2.0);
    }
    symbol_draw(&d, symbol_of_run(e->colour), rgba_of(colour, 1), SAMPLE, HEIGHT / 2.0);
    svg_drawing(out, &d, x, y);
    drawing_free(&d);
}

static void explain_marks(struct area *row, unsigned kinds)
{
    static const struct {
        unsigned kinds;
        const char *text;
    } notes[] = {
        {1U << MARK_ABOVE | 1U << MARK_BELOW, "Arrows: off the scale. "},
        {1U << MARK_NAN | 1U << MARK_MINUS_INFINITY, "Crosses: NaN or Inf. "},
        {1U << MARK_RESTART, "Rings: restarts. "},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        pen_puts(row, PLAIN, kinds & notes[i].kinds ? notes[i].text : "");
}

/* Returns where it ends. */
static int write_legend(struct buffer *out, const struct figure *f, const struct name *shared, int width, int top)
{
    enum { INDENT = 3 * MARGIN, GAP = 6 };
    const int listed = (int)MIN(f->legend.len, MOST_LISTED);
    const int room = width - INDENT - MARGIN;
    int characters = 1;
    for (int i = 0; i < listed; i++)
        characters = MAX(characters, text_width(name_bytes(f->legend.at[i].text)));
    characters = MIN(characters, MIN(WIDEST_ENTRY, (room - SAMPLE - GAP) / CHARACTER));
    const int entry_width = SAMPLE + GAP + characters * CHARACTER + MARGIN;
    const int columns = MAX(room / entry_width, 1);
    const int rows = (listed + columns - 1) / columns;
    for (int i = 0; i < listed; i++) {
        const int x = INDENT + i / rows * entry_width;
        const int y = top + i % rows * LEGEND_ROW;
        write_sample(out, &f->legend.at[i], x, y);
        write_text(out, name_bytes(f->legend.at[i].text), characters, x + SAMPLE + GAP, y + 11, "");
    }
    struct line l = {0};
    struct area *const rest = line_start(&l, room / (CHARACTER - 1));
    if (f->legend.len > MOST_LISTED)
        pen_printf(rest, PLAIN, "And %s more. ", human_grouped(f->legend.len - MOST_LISTED).text);
    explain_marks(rest, f->marks);
    if (shared) {
        pen_puts(rest, PLAIN, SHARED_NAMES_NOTE);
        pen_name(rest, PLAIN, name_bytes(shared), NULL);
    }
    const int end = top + (rows + (rest->x > 0)) * LEGEND_ROW;
    write_line(out, &l, INDENT, end - 8, NOTE);
    return end;
}

void figure_finish(struct figure *f, const struct name *shared, struct buffer *out)
{
    const size_t count = f->charts.len;
    const int across = (int)CLAMP(ceil(sqrt((double)count)), 1, MOST_ACROSS);
    const int width = across * f->chart_width;
    struct buffer body = {0};
    if (f->title) {
        buffer_puts(&body, "<title>");
        svg_escape(&body, name_bytes(f->title));
        buffer_puts(&body, "</title>\n");
    }
    buffer_puts(&body, "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
    int bottom = 0;
    VEC_EACH (i, &f->charts) {
        const int top = (int)i / across * f->chart_height;
        buffer_printf(&body, "<g transform=\"translate(%d %d)\">\n%s</g>\n", (int)i % across * f->chart_width, top,
                      f->charts.at[i].at);
        bottom = top + f->chart_height;
        buffer_free(&f->charts.at[i]);
    }
    const int height = write_legend(&body, f, shared, width, bottom + 4) + MARGIN / 2;
    buffer_printf(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                  "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" fill=\"#222\">\n%s</svg>\n",
                  width, height, width, height, body.at);
    buffer_free(&body);
    VEC_FREE(&f->charts);
    VEC_FREE(&f->legend);
    map_free(&f->listed);
}
