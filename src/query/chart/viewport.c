#include "query/chart/viewport.h"

#define FEWEST_STEPS 4.0
#define LEAST_SHARE_OF_X 1e-14 /* doubles cannot tell much closer values apart */

void viewport_show(struct viewport *v, const struct plot *p, double from, double to)
{
    if (!(p->whole.lo < p->whole.hi))
        return;
    const double first = scale_position(&p->x, p->whole.lo);
    const double last = scale_position(&p->x, p->whole.hi);
    const double span = to - from;
    from = CLAMP(from, first, last - span);
    const struct range window = {scale_value(&p->x, from), scale_value(&p->x, from + span)};
    const double least = fmax(p->axis == X_STEP ? FEWEST_STEPS / 2 : 0, fabs(window.hi) * LEAST_SHARE_OF_X);
    if (span < 1 && !(window.hi - window.lo > fmax(least, (p->whole.hi - p->whole.lo) * LEAST_SHARE_OF_X)))
        return;
    v->zoomed = span < last - first;
    v->window = window;
    v->follows = from >= last - span * (1 + 1e-9);
    v->end = p->whole.hi;
}

void viewport_zoom(struct viewport *v, const struct plot *p, double factor, double anchor)
{
    viewport_show(v, p, anchor * (1 - factor), anchor + (1 - anchor) * factor);
}

bool viewport_follow(struct viewport *v, const struct plot *p)
{
    const double growth = p->whole.hi - v->end;
    if (!v->zoomed || !v->follows || v->has_cursor || !isfinite(growth) || growth == 0)
        return false;
    v->window.lo = p->x.log ? v->window.lo * (p->whole.hi / v->end) : v->window.lo + growth;
    v->window.hi = v->end = p->whole.hi;
    return true;
}

static bool seek(const struct plot *p, double x, enum seek side, double *found)
{
    const struct curve *const c = plot_focus(p);
    uint64_t index;
    if (!c || !x_axis_seek(c->x_axis, c->points, x, side, &index))
        return false;
    *found = curve_x(c, index);
    return true;
}

void viewport_place_cursor(struct viewport *v, const struct plot *p, double x)
{
    if (seek(p, x, SEEK_NEAREST, &x))
        viewport_put_cursor(v, p, x);
}

void viewport_put_cursor(struct viewport *v, const struct plot *p, double x)
{
    v->cursor = x;
    v->has_cursor = true;
    const double at = scale_position(&p->x, v->cursor);
    if (v->zoomed && isfinite(at) && (at < 0 || at > 1))
        viewport_show(v, p, at - 0.5, at + 0.5);
}

void viewport_move_cursor(struct viewport *v, const struct plot *p, double share)
{
    const bool forward = share > 0;
    const double at = scale_position(&p->x, v->cursor);
    double x = forward ? p->x.lo : p->x.hi;
    if (v->has_cursor && at >= -1e-9 && at <= 1 + 1e-9) {
        double next = v->cursor;
        seek(p, nextafter(v->cursor, copysign(INFINITY, share)), forward ? SEEK_AT_OR_AFTER : SEEK_AT_OR_BEFORE, &next);
        x = (forward ? fmax : fmin)(next, scale_value(&p->x, at + share));
    }
    viewport_place_cursor(v, p, x);
}
