#include "draw/vector/raster.h"
#include "base/bytes.h"
#include "base/clock.h"

#include <math.h>

/* Few levels of coverage look as smooth as many, and compress far better. */
enum { LEVELS = 4, POLYGON_SAMPLES = 4, BITMAP_SAMPLES = 4 };

/* The rows of a column that a shape has touched. */
struct touched {
    int from, to;
};

/* A shape is gathered as coverage first, so that a translucent one is no darker where it overlaps itself. */
struct painter {
    struct raster raster;
    uint8_t *coverage; /* by columns, up to LEVELS */
    struct touched *touched;
    float radius;
    struct dash dash;
};

/* The first pixel whose centre is at or after `at`, clamped to a range. */
static inline int pixel_from(float at, int start, int count)
{
    const float inside = CLAMP(at - (float)start - 0.5F, 0.0F, (float)count);
    const int whole = (int)inside;
    return whole + ((float)whole < inside);
}

static inline uint8_t *touch(struct painter *p, int x, struct touched rows)
{
    struct touched *const t = &p->touched[x];
    if (rows.from < rows.to)
        *t = t->from < t->to ? (struct touched){MIN(t->from, rows.from), MAX(t->to, rows.to)} : rows;
    return &p->coverage[(size_t)x * (size_t)p->raster.height];
}

static inline struct touched rows_between(const struct painter *p, float top, float bottom)
{
    return (struct touched){pixel_from(top, p->raster.top, p->raster.height),
                            pixel_from(bottom, p->raster.top, p->raster.height)};
}

static inline void cover(uint8_t *pixel, float share)
{
    const int level = (int)(MIN(share, 1.0F) * LEVELS + 0.5F);
    *pixel = (uint8_t)MAX(*pixel, level);
}

/* From the top of one vertex to the top of another, with round ends. */
static void cover_line(struct painter *p, struct vertex a, struct vertex b, bool dashed)
{
    const struct raster *const r = &p->raster;
    const float reach = p->radius + 0.5F;
    const float across = b.x - a.x;
    const float down = b.top - a.top;
    const float length = sqrtf(across * across + down * down);
    const float unit_x = length > 0 ? across / length : 1;
    const float unit_y = length > 0 ? down / length : 0;
    const float slope = fabsf(across) > 1e-3F ? down / across : NAN;
    const int end = pixel_from(MAX(a.x, b.x) + reach, r->left, r->width);
    for (int x = pixel_from(MIN(a.x, b.x) - reach, r->left, r->width); x < end; x++) {
        const float dx = (float)(r->left + x) + 0.5F - a.x;
        float top = MIN(down, 0.0F) - reach;
        float bottom = MAX(down, 0.0F) + reach;
        if (!isnan(slope)) {
            top = MAX(top, dx * slope - reach / fabsf(unit_x));
            bottom = MIN(bottom, dx * slope + reach / fabsf(unit_x));
        }
        const struct touched rows = rows_between(p, a.top + top, a.top + bottom);
        uint8_t *const column = touch(p, x, rows);
        for (int y = rows.from; y < rows.to; y++) {
            const float dy = (float)(r->top + y) + 0.5F - a.top;
            const float along = dx * unit_x + dy * unit_y;
            const float aside = fabsf(dx * unit_y - dy * unit_x);
            const float beyond = MAX(-along, along - length);
            if (!dashed || fmodf(a.along + CLAMP(along, 0.0F, length), p->dash.on + p->dash.off) < p->dash.on)
                cover(&column[y], reach - (beyond > 0 ? sqrtf(aside * aside + beyond * beyond) : aside));
        }
    }
}

static void cover_between(struct painter *p, struct vertex a, struct vertex b)
{
    const struct raster *const r = &p->raster;
    const int end = pixel_from(MAX(a.x, b.x), r->left, r->width);
    for (int x = pixel_from(MIN(a.x, b.x), r->left, r->width); x < end; x++) {
        const float share = ((float)(r->left + x) + 0.5F - a.x) / (b.x - a.x);
        const float top = a.top + (b.top - a.top) * share;
        const float bottom = a.bottom + (b.bottom - a.bottom) * share;
        const struct touched rows = rows_between(p, top - 0.5F, bottom + 0.5F);
        uint8_t *const column = touch(p, x, rows);
        if (rows.from >= rows.to)
            continue;
        memset(column + rows.from + 1, LEVELS, (size_t)MAX(rows.to - rows.from - 2, 0));
        for (int y = rows.from; y < rows.to; y += MAX(rows.to - rows.from - 1, 1))
            cover(&column[y], MIN(bottom, (float)(r->top + y + 1)) - MAX(top, (float)(r->top + y)));
    }
}

static inline bool misses(const struct painter *p, float left, float right, float top, float bottom)
{
    const struct raster *const r = &p->raster;
    const float reach = p->radius + 1;
    return right + reach < (float)r->left || left - reach > (float)(r->left + r->width) ||
           bottom + reach < (float)r->top || top - reach > (float)(r->top + r->height);
}

static void cover_ribbon(struct painter *p, const struct vertex *vertices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct vertex b = vertices[i];
        const struct vertex a = b.along > 0 ? vertices[i - 1] : b;
        if (misses(p, MIN(a.x, b.x), MAX(a.x, b.x), MIN(a.top, b.top), MAX(a.bottom, b.bottom)))
            continue;
        const bool thick = a.top < a.bottom || b.top < b.bottom;
        if (thick)
            cover_between(p, a, b);
        if (p->radius <= 0)
            continue;
        cover_line(p, a, b, p->dash.off > 0 && !thick);
        if (thick)
            cover_line(p, (struct vertex){a.x, a.bottom}, (struct vertex){b.x, b.bottom}, false);
        if (b.top < b.bottom && (b.along <= 0 || i + 1 == count || vertices[i + 1].along <= 0))
            cover_line(p, b, (struct vertex){b.x, b.bottom}, false);
    }
}

static bool encloses(const struct vertex *v, size_t count, float x, float y)
{
    bool inside = false;
    for (size_t i = 0, j = count - 1; i < count; j = i++)
        if ((v[i].top > y) != (v[j].top > y) && x < v[i].x + (v[j].x - v[i].x) * (y - v[i].top) / (v[j].top - v[i].top))
            inside = !inside;
    return inside;
}

static void cover_polygon(struct painter *p, const struct shape_span *s, const struct vertex *vertices)
{
    enum { SAMPLES = POLYGON_SAMPLES * POLYGON_SAMPLES };
    const struct raster *const r = &p->raster;
    const struct touched rows = rows_between(p, s->top - 0.5F, s->bottom + 0.5F);
    const int end = pixel_from(s->right + 0.5F, r->left, r->width);
    for (int x = pixel_from(s->left - 0.5F, r->left, r->width); x < end; x++) {
        uint8_t *const column = touch(p, x, rows);
        for (int y = rows.from; y < rows.to; y++) {
            int hits = 0;
            for (int across = 0; across < POLYGON_SAMPLES; across++)
                for (int down = 0; down < POLYGON_SAMPLES; down++)
                    hits +=
                        encloses(vertices, s->count, (float)(r->left + x) + ((float)across + 0.5F) / POLYGON_SAMPLES,
                                 (float)(r->top + y) + ((float)down + 0.5F) / POLYGON_SAMPLES);
            cover(&column[y], (float)hits / SAMPLES);
        }
    }
}

static struct rgba over(struct rgba upper, struct rgba lower)
{
    const unsigned weight = upper.alpha * 255U;
    const unsigned rest = lower.alpha * (255U - upper.alpha);
    const unsigned all = weight + rest;
    if (!rest)
        return upper;
    return (struct rgba){(uint8_t)((upper.red * weight + lower.red * rest) / all),
                         (uint8_t)((upper.green * weight + lower.green * rest) / all),
                         (uint8_t)((upper.blue * weight + lower.blue * rest) / all), (uint8_t)((all + 127) / 255)};
}

/* Paints the coverage and clears it. */
static void composite(struct painter *p, const struct shape_span *s)
{
    const struct raster *const r = &p->raster;
    const int end = pixel_from(s->right + p->radius + 1, r->left, r->width);
    /* Most pixels are like the one before, which saves the divisions. */
    struct rgba was = {0};
    struct rgba became = {0};
    uint8_t level = 0;
    for (int x = pixel_from(s->left - p->radius - 1, r->left, r->width); x < end; x++) {
        uint8_t *const column = &p->coverage[(size_t)x * (size_t)r->height];
        for (int y = p->touched[x].from; y < p->touched[x].to; y++) {
            struct rgba *const pixel = &r->pixels[(size_t)y * (size_t)r->width + (size_t)x];
            if (!column[y])
                continue;
            if (column[y] != level || load_u32(pixel) != load_u32(&was)) {
                struct rgba colour = s->brush.colour;
                level = column[y];
                colour.alpha = (uint8_t)(colour.alpha * level / LEVELS);
                was = *pixel;
                became = over(colour, was);
            }
            *pixel = became;
            column[y] = 0;
        }
        p->touched[x] = (struct touched){0};
    }
}

/* The range of the bitmap's pixels, along one axis, that one drawing pixel covers. Empty outside the bitmap. */
struct beneath {
    int first, count;
};

static struct beneath beneath(double at, double scale, int side)
{
    const double middle = (at + 0.5) / scale;
    if (middle < 0 || middle >= side)
        return (struct beneath){0};
    if (scale >= 1)
        return (struct beneath){(int)middle, 1};
    const int first = (int)CLAMP(at / scale + 0.5, 0, side - 1);
    return (struct beneath){first, (int)CLAMP((at + 1) / scale + 0.5, first + 1, side) - first};
}

static struct rgba mean_of(const struct bitmap *b, struct beneath across, struct beneath down)
{
    const int columns = MIN(across.count, BITMAP_SAMPLES);
    const int rows = MIN(down.count, BITMAP_SAMPLES);
    const struct rgba *const corner = &b->pixels[(size_t)down.first * (size_t)b->width + (size_t)across.first];
    const int count = columns * rows;
    if (count <= 1)
        return count ? *corner : (struct rgba){0};
    int sums[4] = {0};
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++) {
            const struct rgba sample = corner[y * down.count / rows * b->width + x * across.count / columns];
            sums[0] += sample.red;
            sums[1] += sample.green;
            sums[2] += sample.blue;
            sums[3] += sample.alpha;
        }
    }
    return (struct rgba){(uint8_t)(sums[0] / count), (uint8_t)(sums[1] / count), (uint8_t)(sums[2] / count),
                         (uint8_t)(sums[3] / count)};
}

static void paint_bitmap(const struct raster *r, const struct bitmap *b)
{
    struct beneath *const columns = xcalloc((size_t)r->width, sizeof *columns);
    for (int x = 0; x < r->width; x++)
        columns[x] = beneath(r->left + x - b->left, b->scale_x, b->width);
    struct beneath above = {0};
    for (int y = 0; y < r->height; y++) {
        struct rgba *const row = &r->pixels[(size_t)y * (size_t)r->width];
        const struct beneath down = beneath(r->top + y - b->top, b->scale_y, b->height);
        if (y && down.first == above.first && down.count == above.count)
            memcpy(row, row - r->width, (size_t)r->width * sizeof *row);
        else
            for (int x = 0; x < r->width; x++)
                row[x] = mean_of(b, columns[x], down);
        above = down;
    }
    free(columns);
}

struct raster_job raster_start(const struct drawing *d, int left, int top, int width, int height)
{
    const struct raster r = {left, top, width, height, xcalloc((size_t)width * (size_t)height, sizeof(struct rgba))};
    if (d->bitmap.pixels)
        paint_bitmap(&r, &d->bitmap);
    return (struct raster_job){r};
}

bool raster_continue(struct raster_job *job, const struct drawing *d, double deadline)
{
    const struct raster r = job->raster;
    struct painter p = {r, xcalloc((size_t)r.width, (size_t)r.height),
                        xcalloc((size_t)r.width, sizeof(struct touched))};
    while (job->shapes_done < d->shapes.len) {
        const struct shape_span *const s = &d->shapes.at[job->shapes_done++];
        p.radius = s->brush.width / 2;
        p.dash = drawing_dash(d, s->brush);
        if (!s->count || misses(&p, s->left, s->right, s->top, s->bottom))
            continue;
        if (s->kind == SHAPE_RIBBON)
            cover_ribbon(&p, &d->vertices.at[s->first], s->count);
        else
            cover_polygon(&p, s, &d->vertices.at[s->first]);
        composite(&p, s);
        if (clock_steady() > deadline)
            break;
    }
    free(p.coverage);
    free(p.touched);
    return job->shapes_done >= d->shapes.len;
}
