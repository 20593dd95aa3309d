#include "support/wandb.h"

#include "format/proto/text_format.h"
#include "format/proto/wire.h"
#include "format/wandb/frame.h"

#include <stdio.h>
#include <wandb.pb-c.h>

void wandb_log(struct buffer *file, const char *format, ...)
{
    struct buffer text = {0};
    struct buffer record = {0};
    struct error err = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    if (!text_format_parse(buffer_bytes(&text), &pb__wandb__record__descriptor, &record, &err)) {
        fprintf(stderr, "%s: %s\n", buffer_text(&text), err.text);
        abort();
    }
    frame_write(file, 0, buffer_bytes(&record));
    buffer_free(&text);
    buffer_free(&record);
}

void wandb_log_value(struct buffer *file, const char *key, int step, double value)
{
    wandb_log(
        file,
        "history { items { path: '%s' json: '%.17g' } items { path: '_timestamp' json: '%d' } step { number: %d } }",
        key, value, 1700000000 + step, step);
}

void wandb_log_filler(struct buffer *file, size_t len)
{
    enum { SUMMARY_FIELD = 3 };
    struct buffer record = {0};
    const size_t begun = wire_begin(&record, SUMMARY_FIELD);
    buffer_repeat(&record, "x", (int64_t)len);
    wire_end(&record, begun);
    frame_write(file, 0, buffer_bytes(&record));
    buffer_free(&record);
}
