#include "load/fetch/dataset_text.h"

#include "base/text.h"
#include "data/image.h"
#include "load/fetch/preview.h"

/* Bytes of text, shared among the features of a record. */
enum { ROW_ROOM = 480, LEAST_CELL_ROOM = 24, MOST_CELL_ROOM = 160 };
enum { DETAIL_ROOM = 64 << 10, LEAST_ENTRY_ROOM = 24, MOST_ENTRY_ROOM = 8 << 10 };
enum { KEPT_PIXELS = 1 << 20 }; /* of a record's first image; the others get less room on the screen too */

bool grid_columns_equal(const struct grid_range *a, const struct grid_range *b)
{
    for (size_t i = 0; i < MIN(a->column_count, b->column_count); i++)
        if (a->columns[i].name != b->columns[i].name || a->columns[i].is_sequence != b->columns[i].is_sequence)
            return false;
    return a->column_count == b->column_count;
}

static const struct feature *find_feature(const feature_set *features, struct grid_column column)
{
    for (size_t i = features->len; i-- > 0;)
        if (features->at[i].is_sequence == column.is_sequence &&
            bytes_equal(features->at[i].name, name_bytes(column.name)))
            return &features->at[i];
    return NULL;
}

/* Moves the text to the arena. */
static struct bytes keep(struct arena *arena, struct buffer *text)
{
    const struct bytes kept = arena_copy(arena, buffer_bytes(text));
    buffer_truncate(text, 0);
    return kept;
}

static void fill_cells(struct record_grid *grid, struct grid_row *row, const feature_set *features, struct buffer *text)
{
    const size_t count = grid->range.column_count;
    for (size_t i = 0; i < count; i++) {
        const struct feature *const f = find_feature(features, grid->range.columns[i]);
        if (!f)
            continue;
        preview_feature(text, *f, (struct preview){.room = CLAMP(ROW_ROOM / count, LEAST_CELL_ROOM, MOST_CELL_ROOM)});
        buffer_repeat(text, "[]", !f->length);
        row->cells[i] = keep(&grid->arena, text);
        const int width = text_width(row->cells[i]);
        grid->widths[i] = MAX(grid->widths[i], width);
    }
}

void record_grid_read(struct record_grid *grid, struct dataset *d, const struct grid_range *range)
{
    feature_set features = {0};
    struct buffer text = {0};
    struct error err;
    bool readable = true;
    *grid = (struct record_grid){.range = *range};
    struct grid_row *const rows = ARENA_NEW(&grid->arena, struct grid_row, range->count);
    for (uint64_t i = 0; i < range->count; i++) {
        struct record record;
        readable = readable && dataset_read(d, range->first + i, &record, &err);
        if (!readable) {
            buffer_puts(&text, err.text);
        } else if (example_parse(record.payload, &features)) {
            fill_cells(grid, &rows[i], &features, &text);
        } else {
            buffer_puts(&text, "not an Example: ");
            preview_bytes(&text, record.payload, MOST_CELL_ROOM);
        }
        rows[i].instead = keep(&grid->arena, &text);
    }
    grid->rows = rows;
    VEC_FREE(&features);
    buffer_free(&text);
}

static void fill_entries(struct record_text *detail, feature_set *features)
{
    struct buffer text = {0};
    example_sort(features);
    const size_t count = MIN(features->len, LIMIT_STATS_FEATURES);
    struct feature_text *const entries = ARENA_NEW(&detail->arena, struct feature_text, count);
    for (size_t i = 0; i < count; i++) {
        const struct feature *const f = &features->at[i];
        const struct bytes name = bytes_at(f->name.data, MIN(f->name.len, LIMIT_STATS_NAME_BYTES));
        const size_t room = CLAMP(DETAIL_ROOM / count, LEAST_ENTRY_ROOM, MOST_ENTRY_ROOM);
        struct feature_text *const e = &entries[i];
        *e =
            (struct feature_text){arena_copy(&detail->arena, name), .is_sequence = f->is_sequence, .length = f->length};
        preview_type(&text, f->type, f->is_sequence);
        e->type = keep(&detail->arena, &text);
        e->whole = preview_feature(&text, *f, (struct preview){room, .exact = true});
        e->values = keep(&detail->arena, &text);
    }
    detail->entries = entries;
    detail->entry_count = count;
    detail->entries_left_out = features->len - count;
    buffer_free(&text);
}

static void add_image(struct record_text *detail, struct feature_image *images, struct feature_image image,
                      struct bytes value, uint64_t *pixels_left)
{
    const struct media_item item = media_identify(value);
    const uint64_t pixels = (uint64_t)item.width * item.height;
    struct error err;
    if ((item.format != MEDIA_PNG && item.format != MEDIA_JPEG) ||
        (pixels > *pixels_left && pixels <= LIMIT_IMAGE_PIXELS))
        return;
    *pixels_left -= pixels <= LIMIT_IMAGE_PIXELS ? pixels : 0;
    if (!image_decode(&item, detail->image_count ? KEPT_PIXELS / 4 : KEPT_PIXELS, &detail->arena, &image.picture, &err))
        image.fault = (const char *)arena_copy(&detail->arena, bytes_of(err.text)).data;
    images[detail->image_count++] = image;
}

/* After fill_entries. */
static void find_images(struct record_text *detail, const feature_set *features)
{
    struct feature_image *const images = ARENA_NEW(&detail->arena, struct feature_image, LIMIT_RECORD_IMAGES);
    uint64_t pixels_left = LIMIT_ENTRY_PIXELS;
    detail->images = images;
    for (size_t i = 0; i < detail->entry_count; i++) {
        struct feature f = features->at[i];
        struct feature_image image = {detail->entries[i].name, .alone = f.length == 1 && !f.is_sequence};
        for (struct value_list values; f.type == FEATURE_BYTES && feature_take(&f, &values);)
            for (; values.type == FEATURE_BYTES && values.left && detail->image_count < LIMIT_RECORD_IMAGES;
                 image.position++)
                add_image(detail, images, image, value_take_bytes(&values), &pixels_left);
    }
}

static struct bytes describe_faults(const example_faults *faults, struct arena *arena)
{
    enum { MOST_FAULTS = 100, MOST_NAME_BYTES = 200 };
    struct buffer text = {0};
    for (size_t i = 0; i < MIN(faults->len, MOST_FAULTS); i++) {
        const struct example_fault *const f = &faults->at[i];
        buffer_add(&text, bytes_at(f->feature.data, MIN(f->feature.len, MOST_NAME_BYTES)));
        buffer_printf(&text, "%s%s\n", f->feature.len ? ": " : "", f->detail);
    }
    const struct bytes copy = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
    return copy;
}

void record_text_read(struct record_text *detail, struct dataset *d, uint64_t number)
{
    feature_set features = {0};
    struct record record;
    *detail = (struct record_text){.number = number};
    if (!dataset_read(d, number, &record, &detail->error))
        return;
    detail->place = record.place;
    detail->faults = describe_faults(dataset_check(d, record.payload), &detail->arena);
    detail->is_example = example_parse(record.payload, &features);
    if (detail->is_example) {
        fill_entries(detail, &features);
        find_images(detail, &features);
    } else {
        detail->raw =
            arena_copy(&detail->arena, bytes_at(record.payload.data, MIN(record.payload.len, DETAIL_RAW_BYTES)));
    }
    VEC_FREE(&features);
}
