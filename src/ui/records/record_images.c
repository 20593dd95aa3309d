#include "ui/records/record_images.h"

#include "base/limits.h"
#include "draw/pen.h"
#include "draw/picture.h"

#include "base/human.h"
#include <math.h>

enum { GAP = 1, CAPTION_ROWS = 1, LEAST_TEXT_WIDTH = 44, LEAST_WIDTH = 10, LEAST_HEIGHT = 3 };

struct arrangement {
    int columns, rows;
    double size; /* of the first image */
};

/* Where an image cannot be decoded, the reason takes the room of a square one. */
static struct picture shape_of(const struct feature_image *image)
{
    return image->fault ? (struct picture){NULL, 1, 1} : image->picture;
}

static struct arrangement arrange(struct area a, int count, struct picture shape)
{
    struct arrangement best = {0};
    for (int columns = count; columns >= 1; columns--) {
        const int rows = (count + columns - 1) / columns;
        const int width = a.width / columns - GAP;
        const int height = a.height / rows - CAPTION_ROWS;
        const double size = fmin((double)width / shape.width, (double)height * PIXELS_DOWN / shape.height);
        if (width >= LEAST_WIDTH && height >= LEAST_HEIGHT && size > best.size)
            best = (struct arrangement){columns, rows, size};
    }
    return best;
}

static void draw_image(struct area a, const struct feature_image *image)
{
    struct area caption = area_take_top(&a, CAPTION_ROWS);
    char *const position = image->alone ? xstrdup("") : xformat("[%s]", human_grouped(image->position).text);
    struct area name = area_take_left(&caption, MIN(text_width(image->name), caption.width - (int)strlen(position)));
    pen_name(&name, FAINT, image->name, NULL);
    pen_puts(&caption, FAINT, position);
    free(position);
    const struct picture *const p = &image->picture;
    if (image->fault)
        draw_message(a, BAD, "%s", image->fault);
    else
        picture_draw(a, p, picture_fit(a, p->width, p->height, a.width, a.height), (struct picture_focus){0});
}

void record_images_draw(struct area *a, const struct record_text *detail, struct regex *filter, size_t text_rows)
{
    const struct feature_image *shown[LIMIT_RECORD_IMAGES];
    int count = 0;
    for (size_t i = 0; i < detail->image_count; i++)
        if (regex_matches(filter, detail->images[i].name))
            shown[count++] = &detail->images[i];
    /* As many as fit, on whichever side leaves them larger. */
    for (; count > 0; count--) {
        struct area above = *a;
        struct area before = *a;
        const struct area below =
            area_take_bottom(&above, a->height - (int)MIN(text_rows + GAP, (size_t)a->height / 2));
        const struct area beside = area_take_right(&before, MIN(a->width / 2, a->width - LEAST_TEXT_WIDTH));
        const bool goes_below =
            arrange(below, count, shape_of(shown[0])).size >= arrange(beside, count, shape_of(shown[0])).size;
        const struct area room = goes_below ? below : beside;
        const struct arrangement grid = arrange(room, count, shape_of(shown[0]));
        if (!grid.columns)
            continue;
        const int width = room.width / grid.columns;
        const int height = room.height / grid.rows;
        for (int i = 0; i < count; i++)
            draw_image(area_part(room, i % grid.columns * width + GAP, i / grid.columns * height, width - GAP, height),
                       shown[i]);
        *a = goes_below ? above : before;
        return;
    }
}
