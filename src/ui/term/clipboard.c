#include "ui/term/clipboard.h"

#include "base/buffer.h"
#include "os/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* GNU screen prints whatever overflows its buffer for a control string, which can be as short as 256 bytes. */
enum { SCREEN_STRING_BYTES = 200 };

/* By default tmux ignores a program's OSC 52. With -w, from version 3.2, it tells the terminal itself. */
static bool give_to_tmux(struct bytes text)
{
    return getenv("TMUX") && isatty(STDOUT_FILENO) &&
           command_run((const char *[]){"tmux", "load-buffer", "-w", "-", NULL}, text.data, text.len);
}

/* Across ssh only TERM survives, and tmux may set it to screen too. */
static bool may_be_in_screen(void)
{
    const char *const term = getenv("TERM");
    return getenv("STY") || (term && bytes_starts(bytes_of(term), "screen"));
}

bool clipboard_copy(struct bytes text)
{
    if (give_to_tmux(text))
        return true;
    struct buffer request = {0};
    buffer_puts(&request, "\033]52;c;");
    buffer_add_base64(&request, text);
    buffer_putc(&request, '\a');
    const bool in_screen = may_be_in_screen();
    if (!in_screen || request.len <= SCREEN_STRING_BYTES)
        fputs(buffer_text(&request), stdout);
    /* screen drops the request, but passes on the content of device control strings. */
    for (size_t at = 0; in_screen && at < request.len; at += SCREEN_STRING_BYTES)
        printf("\033P%.*s\033\\", SCREEN_STRING_BYTES, request.at + at);
    fflush(stdout);
    buffer_free(&request);
    return false;
}
