#include "support/emulator.h"

#include "base/text.h"
#include "support/test.h"

#include <zlib.h>

enum { ESCAPE = 27, PLACEHOLDER = 0x10EEEE, NO_BREAK_SPACE = 0xA0, LONGEST_CHUNK = 4096 };

static void erase(struct emulator *e, int y, int from, int to)
{
    for (int x = from; y < e->rows && x < MIN(to, e->columns); x++) {
        e->cells[y][x] = (struct emulated_cell){0};
        for (int row = 0; row < CELL_HEIGHT; row++)
            memset(&e->sixels[y * CELL_HEIGHT + row][(size_t)x * CELL_WIDTH], 0, CELL_WIDTH * sizeof(struct rgba));
    }
}

static void put(struct emulator *e, uint32_t glyph)
{
    static const uint32_t numerals[] = {0x305, 0x30D, 0x30E, 0x310, 0x312, 0x33D, 0x33E, 0x33F, 0x346,
                                        0x34A, 0x34B, 0x34C, 0x350, 0x351, 0x352, 0x357, 0x35B};
    struct emulated_cell *const last = &e->cells[e->pen.y][MAX(e->pen.x - 1, 0)];
    if (glyph >= 0x300 && glyph < 0x370) {
        uint32_t number = glyph >= 0x363 ? glyph - 0x363 + (uint32_t)COUNT_OF(numerals) : 0;
        while (glyph < 0x363 && number + 1 < COUNT_OF(numerals) && numerals[number] != glyph)
            number++;
        memmove(last->marks, last->marks + 1, 2 * sizeof *last->marks);
        last->marks[2] = number;
        return;
    }
    if (e->pen.x >= e->columns)
        e->pen = (struct emulated_pen){0, MIN(e->pen.y + 1, e->rows - 1), e->pen.colour};
    erase(e, e->pen.y, e->pen.x, e->pen.x + 1);
    e->cells[e->pen.y][e->pen.x++] = (struct emulated_cell){glyph, .colour = e->pen.colour};
}

static int take_number(struct bytes *text)
{
    int number = 0;
    for (; text->len && text->data[0] >= '0' && text->data[0] <= '9'; *text = bytes_from(*text, 1))
        number = 10 * number + (text->data[0] - '0');
    return number;
}

/* Returns how many there are. */
static size_t take_numbers(struct bytes *text, int out[5])
{
    size_t count = 0;
    memset(out, 0, 5 * sizeof *out);
    for (bool more = true; more; *text = bytes_from(*text, more)) {
        out[MIN(count, 4)] = take_number(text);
        count++;
        more = bytes_starts(*text, ";");
    }
    return count;
}

static void set_mode(struct emulator *e, int mode, bool on)
{
    enum { FOCUS = 1004, ALTERNATE = 1049 };
    e->reports_focus = mode == FOCUS ? on : e->reports_focus;
    e->alternate = mode == ALTERNATE ? on : e->alternate;
}

/* Leaving the alternate screen and clearing it leave kitty's pictures, so that only deleting them counts. */
static void control(struct emulator *e, struct bytes body, uint8_t final)
{
    const bool private = bytes_starts(body, "?");
    struct emulated_pen *const pen = &e->pen;
    int n[5];
    body = bytes_from(body, private);
    const size_t count = take_numbers(&body, n);
    const int one = MAX(n[0], 1);
    if (private) {
        if (final == 'h' || final == 'l')
            set_mode(e, n[0], final == 'h');
        return;
    }
    const uint32_t previous = e->cells[pen->y][MAX(pen->x - 1, 0)].glyph;
    for (int i = 0; final == 'b' && i < one; i++)
        put(e, previous);
    for (int y = n[0] ? 0 : pen->y; final == 'J' && y < e->rows; y++)
        erase(e, y, !n[0] && y == pen->y ? pen->x : 0, e->columns);
    if (final == 'K' || final == 'X')
        erase(e, pen->y, final == 'K' && n[0] ? 0 : pen->x,
              final == 'X' ? pen->x + one
              : n[0] == 1  ? pen->x + 1
                           : e->columns);
    e->attributes_asked += final == 'c';
    e->pictures_scrolled = final == 'S' ? e->pictures_received : e->pictures_scrolled;
    if (final == 'S' && e->shows_only_kept)
        memset(e->sixels, 0, sizeof e->sixels);
    /* A region is set in order to scroll it. Inserting in the last row is how its corner is written. */
    e->shifted =
        e->shifted ||
        (!e->shows_only_kept &&
         (strchr("STLM", final) || (strchr("@P", final) && pen->y < e->rows - 1) || (final == 'r' && n[0] > 1)) &&
         emulator_covered(e));
    pen->colour = final == 'm' && count == 4 && n[1] == 38 ? n[3] : pen->colour;
    if (!strchr("HdABGCD", final))
        return;
    const int y = final == 'H' || final == 'd' ? one - 1 : pen->y + (final == 'B' ? one : final == 'A' ? -one : 0);
    const int x = final == 'H'   ? MAX(n[1], 1) - 1
                  : final == 'G' ? one - 1
                                 : MIN(pen->x, e->columns - 1) + (final == 'C'   ? one
                                                                  : final == 'D' ? -one
                                                                                 : 0);
    *pen = (struct emulated_pen){CLAMP(x, 0, e->columns - 1), CLAMP(y, 0, e->rows - 1), pen->colour};
}

static void sixel(struct emulator *e, struct bytes data)
{
    struct rgba registers[256] = {0};
    int n[5];
    assert_true(bytes_starts(data, "0;1;0q\""));
    data = bytes_from(data, strlen("0;1;0q\""));
    take_numbers(&data, n);
    const int width = n[2];
    const int height = n[3];
    assert_true(e->pen.x * CELL_WIDTH + width <= e->columns * CELL_WIDTH &&
                e->pen.y * CELL_HEIGHT + height < e->rows * CELL_HEIGHT);
    for (int x = 0, y = 0, colour = 0, repeat = 1; data.len;) {
        const uint8_t c = data.data[0];
        data = bytes_from(data, 1);
        if (c == '#') {
            const bool defines = take_numbers(&data, n) == 5;
            assert_in_range(colour = n[0], 0, COUNT_OF(registers) - 1);
            if (defines)
                registers[colour] =
                    (struct rgba){(uint8_t)((n[2] * 255 + 50) / 100), (uint8_t)((n[3] * 255 + 50) / 100),
                                  (uint8_t)((n[4] * 255 + 50) / 100), 255};
        } else if (c == '!') {
            repeat = take_number(&data);
        } else if (c == '$' || c == '-') {
            x = 0;
            y += c == '-' ? 6 : 0;
        } else {
            assert_true(c >= '?' && c <= '~' && x + repeat <= width && registers[colour].alpha &&
                        (c - '?') >> MIN(height - y, 6) == 0);
            for (int i = 0; i < 6 * repeat; i++)
                if ((c - '?') >> i % 6 & 1)
                    e->sixels[e->pen.y * CELL_HEIGHT + y + i % 6][e->pen.x * CELL_WIDTH + x + i / 6] =
                        registers[colour];
            x += repeat;
            repeat = 1;
        }
    }
    e->pen.y += height / CELL_HEIGHT;
    e->pictures_received++;
}

static struct bytes key_of(struct bytes keys, char name)
{
    while (keys.len) {
        const struct bytes pair = bytes_cut(&keys, ',');
        if (pair.len > 2 && pair.data[0] == (uint8_t)name)
            return bytes_from(pair, 2);
    }
    return keys;
}

static int number_of(struct bytes keys, char name)
{
    struct bytes value = key_of(keys, name);
    return take_number(&value);
}

static void delete_images(struct emulator *e, bool all, uint32_t id)
{
    for (size_t i = e->images.len; i-- > 0;) {
        if (all || e->images.at[i].id == id) {
            free(e->images.at[i].pixels);
            e->images.at[i] = VEC_LAST(&e->images);
            e->images.len--;
        }
    }
}

static void add_base64(struct buffer *out, struct bytes text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    assert_true(text.len % 4 == 0 && text.len <= LONGEST_CHUNK);
    for (size_t i = 0, bits = 0, value = 0; i < text.len && text.data[i] != '='; i++) {
        value = value << 6 | (size_t)(strchr(digits, text.data[i]) - digits);
        if ((bits += 6) >= 8)
            buffer_putc(out, (char)(value >> (bits -= 8)));
    }
}

static void kitty(struct emulator *e, struct bytes payload)
{
    struct bytes keys = bytes_cut(&payload, ';');
    if (bytes_is(key_of(keys, 'a'), "q")) {
        e->kitty_asked = true;
        return;
    }
    assert_int_equal(number_of(keys, 'q'), 2);
    if (bytes_is(key_of(keys, 'a'), "d")) {
        delete_images(e, bytes_is(key_of(keys, 'd'), "A"), (uint32_t)number_of(keys, 'i'));
        return;
    }
    if (!e->upload_keys.len)
        buffer_add(&e->upload_keys, keys);
    add_base64(&e->upload, payload);
    if (number_of(keys, 'm'))
        return;
    keys = buffer_bytes(&e->upload_keys);
    const bool placed = !number_of(keys, 'U');
    struct kitty_image image = {(uint32_t)number_of(keys, 'i'), placed ? e->pen.x : -1, e->pen.y, number_of(keys, 's'),
                                number_of(keys, 'v')};
    const uLong size = (uLong)image.width * (uLong)image.height * sizeof *image.pixels;
    uLongf got = size;
    image.pixels = xmalloc(size);
    assert_true(number_of(keys, 'f') == 32 && bytes_is(key_of(keys, 'o'), "z") && (!placed || number_of(keys, 'C')));
    assert_true(number_of(keys, 'c') * CELL_WIDTH == image.width && number_of(keys, 'r') * CELL_HEIGHT == image.height);
    assert_true(uncompress((Bytef *)image.pixels, &got, (const Bytef *)e->upload.at, e->upload.len) == Z_OK &&
                got == size);
    delete_images(e, false, image.id);
    VEC_PUSH(&e->images, image);
    buffer_free(&e->upload);
    buffer_free(&e->upload_keys);
    e->pictures_received++;
}

/* Each returns the length of the sequence that starts the text, or 0 if it is not whole yet. */
static size_t read_string(struct emulator *e, struct bytes text)
{
    static const char tmux[] = "\033Ptmux;\033\033_G";
    const char *const ending = bytes_starts(text, "\033Pt") ? "\033\033\\\033\\" : "\033\\";
    const uint8_t *const end = memmem(text.data, text.len, ending, strlen(ending));
    const uint8_t *const bell = text.data[1] == ']' ? memchr(text.data, '\a', text.len) : NULL;
    if (bell && (!end || bell < end))
        return (size_t)(bell - text.data) + 1;
    if (!end)
        return 0;
    const struct bytes whole = bytes_at(text.data, (size_t)(end - text.data));
    if (bytes_starts(whole, tmux) || bytes_starts(whole, "\033_G"))
        kitty(e, bytes_from(whole, whole.data[1] == 'P' ? strlen(tmux) : 3));
    else if (whole.data[1] == 'P')
        sixel(e, bytes_from(whole, 2));
    return whole.len + strlen(ending);
}

static size_t read_escape(struct emulator *e, struct bytes text)
{
    const uint8_t kind = text.len > 1 ? text.data[1] : 0;
    if (kind == 'P' || kind == '_' || kind == ']')
        return read_string(e, text);
    if (kind == '[') {
        size_t end = 2;
        while (end < text.len && text.data[end] < '@')
            end++;
        if (end < text.len)
            control(e, bytes_at(text.data + 2, end - 2), text.data[end]);
        return end < text.len ? end + 1 : 0;
    }
    e->saved = kind == '7' ? e->pen : e->saved;
    e->pen = kind == '8' ? e->saved : e->pen;
    e->shifted = e->shifted || (kind == 'M' && !e->pen.y);
    e->pen.y -= kind == 'M' && e->pen.y;
    const size_t len = kind == '(' ? 3 : 2;
    return len <= text.len ? len : 0;
}

static size_t read_character(struct emulator *e, struct bytes text)
{
    const uint8_t first = text.data[0];
    const size_t len = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 1;
    if (len > text.len)
        return 0;
    if (first >= ' ')
        put(e, text_next(&text));
    e->pen.x = first == '\r' ? 0 : first == '\b' ? MAX(e->pen.x - 1, 0) : e->pen.x;
    e->pen.y = MIN(e->pen.y + (first == '\n'), e->rows - 1);
    return len;
}

void emulator_feed(struct emulator *e, struct bytes output)
{
    buffer_add(&e->unread, output);
    struct bytes rest = buffer_bytes(&e->unread);
    for (size_t used = 1; rest.len && used; rest = bytes_from(rest, used))
        used = rest.data[0] == ESCAPE ? read_escape(e, rest) : read_character(e, rest);
    struct buffer kept = {0};
    buffer_add(&kept, rest);
    buffer_free(&e->unread);
    e->unread = kept;
}

void emulator_free(struct emulator *e)
{
    delete_images(e, true, 0);
    VEC_FREE(&e->images);
    buffer_free(&e->unread);
    buffer_free(&e->upload);
    buffer_free(&e->upload_keys);
}

/* The top left of a cell's part of the picture that lies there. */
static const struct rgba *cell_pixels(const struct emulator *e, int x, int y, int *stride)
{
    const struct emulated_cell *const cell = &e->cells[y][x];
    VEC_EACH (i, &e->images) {
        const struct kitty_image *const image = &e->images.at[i];
        const bool named = cell->glyph == PLACEHOLDER && image->id == (cell->marks[2] << 24 | (uint32_t)cell->colour);
        const int left = (image->x < 0 ? (int)cell->marks[1] : x - image->x) * CELL_WIDTH;
        const int top = (image->x < 0 ? (int)cell->marks[0] : y - image->y) * CELL_HEIGHT;
        *stride = image->width;
        if ((image->x >= 0 || named) && left >= 0 && top >= 0 && left < image->width && top < image->height)
            return &image->pixels[top * image->width + left];
    }
    *stride = MOST_EMULATED_COLUMNS * CELL_WIDTH;
    return &e->sixels[0][0] + (ptrdiff_t)y * CELL_HEIGHT * *stride + (ptrdiff_t)x * CELL_WIDTH;
}

struct rgba emulator_pixel(const struct emulator *e, int x, int y)
{
    int stride;
    const struct rgba *const corner = cell_pixels(e, x / CELL_WIDTH, y / CELL_HEIGHT, &stride);
    return corner[y % CELL_HEIGHT * stride + x % CELL_WIDTH];
}

static size_t covered_in(const struct emulator *e, int x, int y)
{
    int stride;
    const struct rgba *const corner = cell_pixels(e, x, y, &stride);
    size_t count = 0;
    for (int row = 0; row < CELL_HEIGHT; row++)
        for (int column = 0; column < CELL_WIDTH; column++)
            count += corner[row * stride + column].alpha > 0;
    return count;
}

size_t emulator_covered(const struct emulator *e)
{
    size_t count = 0;
    for (int i = 0; i < e->rows * e->columns; i++)
        count += covered_in(e, i % e->columns, i / e->columns);
    return count;
}

static bool is_text(uint32_t glyph)
{
    return glyph > ' ' && glyph != NO_BREAK_SPACE && glyph != PLACEHOLDER;
}

bool emulator_hides_text(const struct emulator *e)
{
    for (int i = 0; i < e->rows * e->columns; i++)
        if (is_text(e->cells[i / e->columns][i % e->columns].glyph) && covered_in(e, i % e->columns, i / e->columns))
            return true;
    return false;
}

bool emulator_shows(const struct emulator *e, const char *text)
{
    struct buffer all = {0};
    for (int i = 0; i < e->rows * e->columns; i++) {
        const uint32_t glyph = e->cells[i / e->columns][i % e->columns].glyph;
        text_put(&all, is_text(glyph) ? glyph : ' ');
    }
    const bool found = strstr(buffer_text(&all), text);
    buffer_free(&all);
    return found;
}
