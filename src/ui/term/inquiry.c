#include "ui/term/inquiry.h"

#include "base/clock.h"
#include "base/limits.h"
#include "os/command.h"
#include "ui/term/replies.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ASK_KITTY "\033_Gi=" KITTY_QUESTION_ID ",s=1,v=1,a=q,t=d,f=24;AAAA\033\\"
#define ASK_CELL_SIZE "\033[16t"
#define ASK_COLOURS "\033]11;?\033\\\033[?1;1;0S"
#define ASK_VERSION "\033[>0q"
/* Every terminal answers this, so its answer shows that no other is to come. */
#define ASK_ATTRIBUTES "\033[c"

#define PATIENCE_SECONDS 2.0

static enum pixel_mode mode;
static bool under_tmux;
static enum pixel_protocol tmux_passes; /* the protocol that tmux says it can show */
static unsigned asked, renewals;
static double asked_at;
static struct terminal_facts facts;
static uint8_t held[LIMIT_REPLY_BYTES + 1];
static size_t held_len;

static void ask(const char *questions, struct buffer *out)
{
    buffer_printf(out, "%s" ASK_ATTRIBUTES, questions);
    asked = MAX(asked, facts.identified) + 1;
    asked_at = clock_steady();
}

static bool term_is(const char *start)
{
    const char *const term = getenv("TERM");
    return term && bytes_starts(bytes_of(term), start);
}

void inquiry_start(enum pixel_mode wanted, struct buffer *out)
{
    /* A terminal that is started from tmux inherits TMUX, but sets TERM. */
    under_tmux = term_is("tmux") || (getenv("TMUX") && !term_is("xterm-kitty"));
    /* GNU screen, and a tmux on another machine, do not report which terminal they run in. */
    const bool hopeless = term_is("linux") || ((term_is("tmux") || term_is("screen")) && !getenv("TMUX"));
    mode = wanted == PIXELS_AUTO && hopeless ? PIXELS_OFF : wanted;
    if (mode == PIXELS_AUTO && !under_tmux)
        ask(ASK_KITTY ASK_CELL_SIZE ASK_COLOURS ASK_VERSION, out);
    else if (mode == PIXELS_KITTY || mode == PIXELS_SIXEL)
        ask(mode == PIXELS_SIXEL ? ASK_CELL_SIZE ASK_COLOURS ASK_VERSION : ASK_CELL_SIZE, out);
}

/* kitty has had placeholders since 0.28, and Ghostty from the start. */
static bool has_placeholders(struct bytes terminal)
{
    enum { FIRST_MINOR = 28 };
    if (bytes_starts(terminal, "kitty(0."))
        return strtol((const char *)terminal.data + strlen("kitty(0."), NULL, 10) >= FIRST_MINOR;
    return bytes_starts(terminal, "kitty(") || bytes_starts(terminal, "ghostty");
}

/* A question that passed through tmux would be answered to whichever pane is active, so tmux itself is asked. */
static enum pixel_protocol ask_tmux(void)
{
    char answer[512];
    const char *const command[] = {
        "tmux", "display-message", "-p",
        "#{allow-passthrough}|#{client_cell_width}|#{client_termfeatures}|#{client_termtype}", NULL};
    if (!command_read(command, answer, sizeof answer))
        return PROTOCOL_NONE;
    struct bytes rest = bytes_of(answer);
    /* With "on", what a hidden pane sends is lost, and its pictures would be out of date when it returns. */
    const bool passes = bytes_is(bytes_cut(&rest, '|'), "all");
    const bool sized = !bytes_is(bytes_cut(&rest, '|'), "0");
    struct bytes features = bytes_cut(&rest, '|');
    if (passes && has_placeholders(rest))
        return PROTOCOL_KITTY;
    while (sized && features.len)
        if (bytes_is(bytes_cut(&features, ','), "sixel"))
            return PROTOCOL_SIXEL;
    return PROTOCOL_NONE;
}

void inquiry_renew(struct buffer *out)
{
    const bool first = !renewals++;
    if (first && mode == PIXELS_AUTO && under_tmux) {
        tmux_passes = ask_tmux();
        if (tmux_passes == PROTOCOL_SIXEL)
            ask(ASK_COLOURS, out);
    } else if (!first && facts.cell_width && inquiry_link().protocol != PROTOCOL_NONE) {
        ask(ASK_CELL_SIZE, out);
    }
}

static enum pixel_protocol protocol_by_answers(void)
{
    enum { FIRST_SIXEL_LEVEL = 12 }; /* a VT125; tmux calls itself a VT100, and claims sixel whatever it is shown on */
    if (under_tmux)
        return tmux_passes != PROTOCOL_SIXEL || facts.sixel ? tmux_passes : PROTOCOL_NONE;
    if (!facts.identified)
        return PROTOCOL_NONE;
    return facts.kitty                                       ? PROTOCOL_KITTY
           : facts.sixel && facts.level >= FIRST_SIXEL_LEVEL ? PROTOCOL_SIXEL
                                                             : PROTOCOL_NONE;
}

static struct pixel_support cell_size(void)
{
    struct winsize size;
    if (facts.cell_width)
        return (struct pixel_support){facts.cell_width, facts.cell_height};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col || !size.ws_row)
        return (struct pixel_support){0};
    const struct pixel_support cell = {size.ws_xpixel / size.ws_col, size.ws_ypixel / size.ws_row};
    return cell.cell_height && MAX(cell.cell_width, cell.cell_height) <= LIMIT_CELL_PIXELS ? cell
                                                                                           : (struct pixel_support){0};
}

struct pixel_link inquiry_link(void)
{
    enum {
        TMUX_SIXEL_PICTURES = 9,
        XTERM_PICTURES = 16,
        USUAL_REGISTERS = 256,
        MID_GREY = 128,
        SMALL_CELL_WIDTH = 8,
        SMALL_CELL_HEIGHT = 16
    };
    const enum pixel_protocol protocol = mode == PIXELS_KITTY   ? PROTOCOL_KITTY
                                         : mode == PIXELS_SIXEL ? PROTOCOL_SIXEL
                                         : mode == PIXELS_AUTO  ? protocol_by_answers()
                                                                : PROTOCOL_NONE;
    struct pixel_link link = {protocol, under_tmux,
                              protocol == PROTOCOL_NONE ? (struct pixel_support){0} : cell_size()};
    if (protocol == PROTOCOL_NONE || (mode == PIXELS_AUTO && !link.support.cell_width))
        return (struct pixel_link){PROTOCOL_NONE};
    if (!link.support.cell_width)
        link.support = (struct pixel_support){SMALL_CELL_WIDTH, SMALL_CELL_HEIGHT};
    link.support.most_insets = under_tmux && protocol == PROTOCOL_SIXEL ? TMUX_SIXEL_PICTURES : UINT8_MAX;
    if (protocol == PROTOCOL_SIXEL) {
        link.background = facts.has_background ? facts.background : (struct rgb){MID_GREY, MID_GREY, MID_GREY};
        link.registers = facts.registers ? facts.registers : USUAL_REGISTERS;
        link.pictures_kept = facts.is_xterm ? XTERM_PICTURES : 0;
    }
    return link;
}

void inquiry_watch_focus(struct buffer *out)
{
    ask("\033[?1004h", out);
}

bool inquiry_focus_regained(void)
{
    const bool returned = facts.returns > 0;
    facts.returns = 0;
    return returned;
}

bool inquiry_is_open(void)
{
    return facts.identified < asked && clock_steady() < asked_at + PATIENCE_SECONDS;
}

bool inquiry_is_amid_reply(void)
{
    return held_len > 2;
}

enum byte_fate inquiry_take(uint8_t byte)
{
    held[held_len++] = byte;
    const enum reply_scan scan = reply_scan(bytes_at(held, held_len), &facts);
    if (scan == REPLY_PARTIAL)
        return BYTE_IS_HELD;
    held_len = scan == REPLY_WHOLE ? 0 : held_len - 1;
    return scan == REPLY_WHOLE ? BYTE_ENDS_REPLY : BYTE_IS_KEY;
}

struct bytes inquiry_release(void)
{
    const struct bytes released = bytes_at(held, held_len);
    held_len = 0;
    return released;
}

void inquiry_finish(void)
{
    struct pollfd in = {.fd = STDIN_FILENO, .events = POLLIN};
    uint8_t byte;
    while (inquiry_is_open() && poll(&in, 1, clock_timeout_ms(asked_at + PATIENCE_SECONDS)) > 0 &&
           read(STDIN_FILENO, &byte, 1) == 1) {
        if (inquiry_take(byte) == BYTE_IS_KEY && inquiry_release().len)
            inquiry_take(byte); /* which may start the next sequence */
    }
}
