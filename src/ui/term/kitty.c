#include "ui/term/kitty.h"

#include "base/text.h"

#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 3072, PLACEHOLDER = 0x10EEEE, FIRST_COLOUR = 16, COLOURS = 240, COMPRESSION = 4 };

/* The combining marks by which the protocol counts from 0. */
static const uint16_t numerals[KITTY_MOST_CELLS] = {
    0x305, 0x30D, 0x30E, 0x310, 0x312, 0x33D, 0x33E, 0x33F, 0x346, 0x34A, 0x34B, 0x34C, 0x350, 0x351, 0x352,
    0x357, 0x35B, 0x363, 0x364, 0x365, 0x366, 0x367, 0x368, 0x369, 0x36A, 0x36B, 0x36C, 0x36D, 0x36E, 0x36F};

/* A placeholder gives an id's low byte by its colour, and the high byte by a numeral. tmux's panes share the ids, so
 * there the high byte follows the process. */
static uint32_t id_of(struct kitty_picture picture)
{
    if (!picture.under_tmux)
        return picture.slot + 1;
    const uint32_t high = ((uint32_t)getpid() + picture.slot / COLOURS) % KITTY_MOST_CELLS;
    return high << 24 | (FIRST_COLOUR + picture.slot % COLOURS);
}

static void open_command(struct buffer *out, struct kitty_picture picture)
{
    buffer_puts(out, picture.under_tmux ? "\033Ptmux;\033\033_G" : "\033_G");
}

static void close_command(struct buffer *out, struct kitty_picture picture)
{
    buffer_puts(out, picture.under_tmux ? "\033\033\\\033\\" : "\033\\");
}

void kitty_write(struct buffer *out, struct kitty_picture picture, const struct raster *r)
{
    const uLong size = (uLong)r->width * (uLong)r->height * sizeof *r->pixels;
    uLongf packed_size = compressBound(size);
    uint8_t *const packed = xmalloc(packed_size);
    if (compress2(packed, &packed_size, (const Bytef *)r->pixels, size, COMPRESSION) != Z_OK)
        out_of_memory();
    for (size_t at = 0; at < packed_size; at += CHUNK_BYTES) {
        open_command(out, picture);
        if (!at)
            buffer_printf(out, "a=T,f=32,o=z,s=%d,v=%d,i=%u,c=%d,r=%d,%s,", r->width, r->height, id_of(picture),
                          picture.columns, picture.rows, picture.under_tmux ? "U=1" : "p=1,C=1");
        buffer_printf(out, "q=2,m=%d;", at + CHUNK_BYTES < packed_size);
        buffer_add_base64(out, bytes_at(packed + at, MIN(packed_size - at, CHUNK_BYTES)));
        close_command(out, picture);
    }
    free(packed);
}

void kitty_write_placeholders(struct buffer *out, struct kitty_picture picture, int row)
{
    const uint32_t id = id_of(picture);
    buffer_printf(out, "\033[0;38;5;%um", id & UINT8_MAX);
    for (int column = 0; column < picture.columns; column++) {
        text_put(out, PLACEHOLDER);
        text_put(out, numerals[row]);
        text_put(out, numerals[column]);
        text_put(out, numerals[id >> 24]);
    }
}

void kitty_delete(struct buffer *out, struct kitty_picture picture)
{
    open_command(out, picture);
    buffer_printf(out, "a=d,d=I,i=%u,q=2", id_of(picture));
    close_command(out, picture);
}
