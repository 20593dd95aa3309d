#include "draw/vector/drawing.h"

#include "base/hash.h"
#include "draw/theme.h"

#include <math.h>

/* How far outside the drawing lines are cut, which is more than any is wide. */
#define MARGIN 16.0

void drawing_free(struct drawing *d)
{
    free(d->bitmap.pixels);
    VEC_FREE(&d->shapes);
    VEC_FREE(&d->vertices);
    *d = (struct drawing){0};
}

static uint64_t bitmap_hash(const struct bitmap *b)
{
    const double place[] = {b->width, b->left, b->top, b->scale_x, b->scale_y};
    return hash_mix(hash_bytes(bytes_at(place, sizeof place)),
                    hash_bytes(bytes_at(b->pixels, (size_t)b->width * (size_t)b->height * sizeof *b->pixels)));
}

uint64_t *drawing_hash_strips(const struct drawing *d, int strip_width)
{
    const int last = (d->width - 1) / strip_width;
    const float per_pixel = 1 / (float)strip_width;
    uint64_t *const hashes = xcalloc((size_t)last + 1, sizeof *hashes);
    hashes[0] = bitmap_hash(&d->bitmap);
    for (int i = 1; i <= last; i++)
        hashes[i] = hashes[0];
    VEC_EACH (i, &d->shapes) {
        const struct shape_span *const s = &d->shapes.at[i];
        const uint64_t look = hash_mix(hash_bytes(bytes_at(&s->brush, sizeof s->brush)), i);
        const float reach = s->brush.width / 2 + 2;
        uint64_t before = 0;
        for (size_t j = s->first; j < s->first + s->count; j++) {
            const struct vertex *const v = &d->vertices.at[j];
            const float from = v->along > 0 ? v[-1].x : v->x;
            const float left = s->kind == SHAPE_POLYGON ? s->left : MIN(from, v->x);
            const float right = s->kind == SHAPE_POLYGON ? s->right : MAX(from, v->x);
            /* The distance along the line is hashed only if the line is dashed. */
            const float rest[] = {v->bottom, s->brush.line ? v->along : (float)(v->along > 0)};
            const uint64_t own = hash_mix(hash_mix(look, load_u64(v)), load_u64(rest));
            const uint64_t segment = v->along > 0 ? hash_mix(own, before) : own;
            for (int strip = MAX((int)((left - reach) * per_pixel), 0);
                 strip <= MIN((int)((right + reach) * per_pixel), last); strip++)
                hashes[strip] = hash_mix(hashes[strip], segment);
            before = own;
        }
    }
    return hashes;
}

struct bitmap *drawing_bitmap(struct drawing *d, int width, int height)
{
    d->bitmap = (struct bitmap){xcalloc((size_t)width * (size_t)height, sizeof(struct rgba)), width, height,
                                .scale_x = (double)d->width / width, .scale_y = (double)d->height / height};
    return &d->bitmap;
}

void drawing_start(struct drawing *d, enum shape_kind kind, struct brush brush)
{
    VEC_PUSH(&d->shapes,
             (struct shape_span){kind, brush, (uint32_t)d->vertices.len, 0, INFINITY, -INFINITY, INFINITY, -INFINITY});
    drawing_break_line(d);
}

void drawing_break_line(struct drawing *d)
{
    d->pen.down = false;
}

static void push(struct drawing *d, double x, double top, double bottom, bool joined)
{
    struct shape_span *const s = &VEC_LAST(&d->shapes);
    struct vertex v = {(float)CLAMP(x, -MARGIN, d->width + MARGIN), (float)CLAMP(top, -MARGIN, d->height + MARGIN),
                       (float)CLAMP(bottom, -MARGIN, d->height + MARGIN)};
    if (joined) {
        const struct vertex last = VEC_LAST(&d->vertices);
        const float across = v.x - last.x;
        const float down = v.top - last.top;
        v.along = last.along + MAX(sqrtf(across * across + down * down), 1e-3F);
    }
    VEC_PUSH(&d->vertices, v);
    s->count++;
    s->left = MIN(s->left, v.x);
    s->right = MAX(s->right, v.x);
    s->top = MIN(s->top, v.top);
    s->bottom = MAX(s->bottom, v.bottom);
}

/* Adds a vertex wherever the segment to a point crosses the margin, so that clamping does not bend the visible part. */
static void push_crossings(struct drawing *d, double x, double top, double bottom)
{
    const struct {
        double from, to, size;
    } ways[] = {{d->pen.x, x, d->width}, {d->pen.top, top, d->height}, {d->pen.bottom, bottom, d->height}};
    double shares[2 * COUNT_OF(ways)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        const double edge = i % 2 ? ways[i / 2].size + MARGIN : -MARGIN;
        if ((ways[i / 2].from < edge) != (ways[i / 2].to < edge))
            shares[count++] = (edge - ways[i / 2].from) / (ways[i / 2].to - ways[i / 2].from);
    }
    if (count > 1)
        qsort(shares, count, sizeof *shares, compare_doubles);
    for (size_t i = 0; i < count; i++)
        push(d, d->pen.x + (x - d->pen.x) * shares[i], d->pen.top + (top - d->pen.top) * shares[i],
             d->pen.bottom + (bottom - d->pen.bottom) * shares[i], true);
}

static bool is_near(const struct drawing *d, double x, double top, double bottom)
{
    return x >= -MARGIN && x < d->width + MARGIN && top >= -MARGIN && bottom < d->height + MARGIN;
}

void drawing_add(struct drawing *d, double x, double top, double bottom)
{
    if (d->pen.down && !(is_near(d, x, top, bottom) && is_near(d, d->pen.x, d->pen.top, d->pen.bottom)))
        push_crossings(d, x, top, bottom);
    push(d, x, top, bottom, d->pen.down);
    d->pen.x = x;
    d->pen.top = top;
    d->pen.bottom = bottom;
    d->pen.down = true;
}

struct dash drawing_dash(const struct drawing *d, struct brush brush)
{
    static const struct dash dashes[LINE_STYLES] = {{1, 0}, {6, 5}, {1.5F, 3.5F}, {14, 5}};
    const struct dash dash = dashes[brush.line % LINE_STYLES];
    return (struct dash){dash.on * (float)d->unit, dash.off * (float)d->unit};
}
