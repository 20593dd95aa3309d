#include "ui/term/terminal.h"

#include "base/clock.h"
#include "base/vec.h"
#include "builtin_terminfo.h"
#include "draw/theme.h"
#include "os/signals.h"
#include "ui/term/inquiry.h"

#define NCURSES_WIDECHAR 1
#include <ctype.h>
#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25, ESCAPE = 27, DELETE = 127, LARGEST_SIDE = 2000 };
/* A slow line may cut an answer in two, just after its Escape. */
enum { REPLY_DELAY_MS = 150 };
/* To curses, a picture's cells hold this, so that it does not take them for blanks that it may erase. */
enum { NO_BREAK_SPACE = 0xA0 };
#define SENDING_SLICE_SECONDS 0.001

static struct termios modes_found;
static struct buffer farewell; /* what undoes our settings, made ahead for a signal handler to send */
static int farewell_fd;
static struct canvas on_screen;
static int colours;
static struct tiles tiles;
static struct buffer outgoing; /* what is sent past curses */
static bool has_shown, watches_focus;
static VEC(struct pointer) pointers; /* yet to be handed on, the oldest last */

/* Safe in a signal handler and when out of memory, which endwin is not. */
static void rescue(void)
{
    /* Any thread may call this. Make standard output unwritable, or the main thread could draw after the reset. */
    dup2(signals_fd(), STDOUT_FILENO);
    /* A picture may be half sent. Clearing the screen removes sixel pictures; kitty's are deleted explicitly. */
    const char *const wipe = tiles.link.protocol == PROTOCOL_NONE ? ""
                             : tiles.link.protocol == PROTOCOL_KITTY && !tiles.link.under_tmux
                                 ? "\033\\\033_Ga=d,d=A,q=2\033\\"
                                 : "\033\\\033[m\033[2J" FOCUS_REPORTS_OFF;
    if (write(farewell_fd, wipe, strlen(wipe)) < 0 || write(farewell_fd, farewell.at, farewell.len) < 0)
        return;
    inquiry_finish();
    tcsetattr(STDIN_FILENO, TCSANOW, &modes_found);
}

/* For a terminal that has stopped reading. Writes now fail at once, so the main loop goes on to save the view and quit.
 */
static void abandon_terminal(int signal)
{
    (void)signal;
    const int saved = errno;
    dup2(signals_fd(), STDOUT_FILENO);
    if (isatty(STDERR_FILENO))
        dup2(signals_fd(), STDERR_FILENO);
    tcsetattr(STDIN_FILENO, TCSANOW, &modes_found);
    errno = saved;
}

/* Returns how many bytes there were. */
static size_t send_outgoing(void)
{
    const size_t len = outgoing.len;
    for (size_t sent = 0; sent < len;) {
        const ssize_t written = write(STDOUT_FILENO, outgoing.at + sent, len - sent);
        if (written < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        else if (written < 0 && errno != EINTR)
            break;
        sent += (size_t)MAX(written, 0);
    }
    buffer_truncate(&outgoing, 0);
    return len;
}

static void remove_pictures(void)
{
    tiles_clear(&tiles, &outgoing);
    send_outgoing();
}

static void prepare_rescue(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    buffer_puts(&farewell, has_mouse() ? "\033[?1006;1000l" : "");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *const sequence = tigetstr(capabilities[i]);
        buffer_puts(&farewell, sequence ? sequence : "");
    }
    farewell_fd = dup(STDOUT_FILENO);
    alloc_on_failure(rescue);
    signals_on_crash(rescue);
}

/* Servers often lack the entry for a newer terminal, and any such terminal understands these sequences. */
static SCREEN *open_as_builtin(void)
{
    setenv("TERMINFO", BUILTIN_TERMINFO, true);
    return newterm("tftop", stdout, stdin);
}

bool terminal_prepare(struct error *err)
{
    if (tcgetattr(STDIN_FILENO, &modes_found) != 0)
        return FAIL(err, "standard input is not a terminal; use ssh -t, or a mode such as --scalars or --plot");
    if (!text_is_ascii() && !setlocale(LC_CTYPE, "C.UTF-8"))
        return FAIL(err, "this system has no C.UTF-8 locale; use --ascii, or the static build");
    return true;
}

bool terminal_open(enum pixel_mode pixels, struct error *err)
{
    signals_catch(abandon_terminal);
    if (!newterm(NULL, stdout, stdin) && !open_as_builtin())
        return FAIL(err, "cannot use this terminal; try TERM=xterm-256color tftop");
    if (!tigetstr("cup")) {
        endwin();
        return FAIL(err, "TERM=%s cannot move the cursor; try TERM=xterm-256color, or --plot", termname());
    }
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    leaveok(stdscr, true);
    typeahead(-1);
    const char *const delay = getenv("ESCDELAY"); /* which curses has read, if it is a number */
    if (!delay || !isdigit((uint8_t)*delay))
        set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    if (has_colors() && !colour_is_refused() && start_color() == OK && use_default_colors() == OK)
        colours = COLORS == 256 ? 256 : 8;
    prepare_rescue();
    inquiry_start(text_is_ascii() || colour_is_refused() || (pixels == PIXELS_AUTO && !colours) ? PIXELS_OFF : pixels,
                  &outgoing);
    if (outgoing.len)
        refresh();
    send_outgoing();
    return true;
}

void terminal_take_interrupt_as_key(void)
{
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) != 0)
        return;
    modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    def_prog_mode();
}

void terminal_close(void)
{
    buffer_repeat(&outgoing, FOCUS_REPORTS_OFF, watches_focus);
    watches_focus = false;
    remove_pictures();
    inquiry_finish();
    endwin();
}

void terminal_fds(struct pollfd fds[TERMINAL_FDS])
{
    fds[0] = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = signals_fd(), .events = POLLIN};
}

static const char *name_of_key(bool is_function_key, wint_t code)
{
    // clang-format off
    static const struct {
        bool is_function_key;
        wint_t code;
        const char *name;
    } names[] = {
        {true, KEY_UP, "Up"}, {true, KEY_DOWN, "Down"}, {true, KEY_LEFT, "Left"}, {true, KEY_RIGHT, "Right"},
        {true, KEY_SLEFT, "Shift-Left"}, {true, KEY_SRIGHT, "Shift-Right"}, {true, KEY_BTAB, "Shift-Tab"},
        {true, KEY_PPAGE, "PgUp"}, {true, KEY_NPAGE, "PgDn"}, {true, KEY_HOME, "Home"}, {true, KEY_END, "End"},
        {true, KEY_DC, "Delete"}, {true, KEY_F(1), "F1"}, {true, KEY_F(10), "F10"},
        {true, KEY_BACKSPACE, "Backspace"}, {false, DELETE, "Backspace"}, {false, '\b', "Backspace"},
        {true, KEY_ENTER, "Enter"}, {false, '\r', "Enter"}, {false, '\n', "Enter"},
        {false, '\t', "Tab"}, {false, ESCAPE, "Esc"}, {false, ' ', "Space"},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].is_function_key == is_function_key && names[i].code == code)
            return names[i].name;
    return NULL;
}

static void describe_key(bool is_function_key, wint_t code, struct input *out)
{
    const char *const name = name_of_key(is_function_key, code);
    *out = (struct input){.kind = INPUT_KEY, .character = !is_function_key && text_is_visible(code) ? code : 0};
    if (name)
        snprintf(out->key, sizeof out->key, "%s", name);
    else if (!is_function_key && code < DELETE)
        snprintf(out->key, sizeof out->key, "%s%c", code < ' ' ? "Ctrl-" : "", (int)(code < ' ' ? code + '@' : code));
}

/* Curses announces a burst of events once, and gives the newest first. */
static void collect_pointers(void)
{
    static const mmask_t masks[] = {[GESTURE_PRESS] = BUTTON1_PRESSED,
                                    [GESTURE_RELEASE] = BUTTON1_RELEASED,
                                    [GESTURE_WHEEL_UP] = BUTTON4_PRESSED,
                                    [GESTURE_WHEEL_DOWN] = BUTTON5_PRESSED};
    for (MEVENT event; getmouse(&event) == OK;)
        for (size_t i = 0; i < COUNT_OF(masks); i++)
            if (event.bstate & masks[i])
                VEC_PUSH(&pointers, (struct pointer){(enum gesture)i, event.x, event.y});
}

static bool next_pointer(struct input *out)
{
    if (!pointers.len)
        return false;
    *out = (struct input){.kind = INPUT_POINTER, .pointer = pointers.at[--pointers.len]};
    return true;
}

static void unread(int result, wint_t code)
{
    if (result == OK)
        unget_wch((wchar_t)code);
    else if (result == KEY_CODE_YES)
        ungetch((int)code);
}

/* Takes in the terminal's answers, and drops the control sequences that curses does not know, which would be taken for
 * keys. False if what has just been read is a key after all. */
static bool skip_sequence(int result, wint_t code)
{
    if (!inquiry_is_amid_reply() && (result != OK || code != ESCAPE))
        return false;
    enum byte_fate fate = BYTE_IS_HELD;
    while (result == OK && code <= DELETE && (fate = inquiry_take((uint8_t)code)) == BYTE_IS_HELD) {
        timeout(inquiry_is_open() && !inquiry_is_amid_reply() ? REPLY_DELAY_MS : 0);
        result = get_wch(&code);
        timeout(0);
    }
    const bool was_reply = inquiry_is_amid_reply();
    if (fate == BYTE_ENDS_REPLY || (was_reply && result == ERR))
        return true;
    const struct bytes held = inquiry_release();
    const bool dropped = was_reply || bytes_starts(held, "\033[");
    unread(result, code);
    if (!dropped && held.len > 1)
        unread(OK, held.data[1]);
    return dropped;
}

static bool input_has_ended(void)
{
    struct pollfd in = {.fd = STDIN_FILENO, .events = POLLIN};
    int waiting = 0;
    return poll(&in, 1, 0) > 0 && (in.revents != POLLIN || ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || !waiting);
}

static void follow_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(MIN(size.ws_row, LARGEST_SIDE), MIN(size.ws_col, LARGEST_SIDE));
    inquiry_renew(&outgoing);
    terminal_repaint();
}

void terminal_reopen(void)
{
    doupdate();
    follow_size();
}

bool terminal_read(struct input *out)
{
    const enum signal_news news = signals_take();
    if (news == SIGNAL_QUIT || input_has_ended()) {
        *out = (struct input){.kind = INPUT_QUIT};
        return true;
    }
    if (news == SIGNAL_SUSPEND) {
        terminal_close();
        signals_suspend();
        terminal_reopen();
    } else if (news != SIGNAL_NONE) {
        follow_size();
    }
    if (news != SIGNAL_NONE) {
        *out = (struct input){.kind = INPUT_RESIZE};
        return true;
    }
    if (next_pointer(out))
        return true;
    wint_t code;
    const int result = get_wch(&code);
    *out = (struct input){.kind = INPUT_RESIZE}; /* which asks for nothing but a frame */
    if (result == KEY_CODE_YES && code == KEY_MOUSE) {
        collect_pointers();
        next_pointer(out);
    } else if (result != ERR && !skip_sequence(result, code)) {
        describe_key(result == KEY_CODE_YES, code, out);
    }
    return result != ERR;
}

static bool same_link(const struct pixel_link *a, const struct pixel_link *b)
{
    return a->protocol == b->protocol && a->support.cell_width == b->support.cell_width &&
           a->support.cell_height == b->support.cell_height && a->registers == b->registers &&
           a->pictures_kept == b->pictures_kept && memcmp(&a->background, &b->background, sizeof a->background) == 0;
}

void terminal_fit(struct canvas *canvas)
{
    const struct pixel_link link = inquiry_link();
    if (!same_link(&link, &tiles.link)) {
        terminal_repaint();
        tiles.link = link;
    }
    canvas->colours = colours;
    canvas->pixels = link.support;
    canvas_reset(canvas, COLS, LINES);
}

static int curses_colour(uint8_t colour)
{
    return !colour ? -1 : colours == 256 ? colour : colour_of_eight(colour);
}

static void put_cell(int x, int y, const struct cell *cell)
{
    struct style style = cell->style;
    /* The plain blue of the eight colours is all but invisible on black. */
    if (colours == 8 && !style.bg && curses_colour(style.fg) == COLOR_BLUE && !(style.attributes & DIM))
        style.attributes |= BOLD;
    const attr_t attributes = (style.attributes & BOLD ? A_BOLD : 0) | (style.attributes & DIM ? A_DIM : 0) |
                              (style.attributes & REVERSE ? A_REVERSE : 0) |
                              (style.attributes & UNDERLINE ? A_UNDERLINE : 0);
    int pair = colours && (style.fg || style.bg) ? alloc_pair(curses_colour(style.fg), curses_colour(style.bg)) : 0;
    cchar_t converted;
    if (setcchar(&converted,
                 (const wchar_t[]){cell->inset ? NO_BREAK_SPACE : (wchar_t)cell->glyph, (wchar_t)cell->mark, 0},
                 attributes, 0, &pair) == OK)
        mvadd_wch(y, x, &converted);
}

static bool same_cell(const struct cell *a, const struct cell *b)
{
    return a->glyph == b->glyph && a->mark == b->mark && !a->inset == !b->inset &&
           memcmp(&a->style, &b->style, sizeof a->style) == 0;
}

/* With more pictures than xterm keeps, it cannot restore a window that has been covered. */
static void mend_on_return(void)
{
    if (!watches_focus && tiles.link.protocol == PROTOCOL_SIXEL && !tiles.link.under_tmux) {
        define_key("\033[I", 0);
        define_key("\033[O", 0);
        inquiry_watch_focus(&outgoing);
        watches_focus = true;
    }
    if (inquiry_focus_regained())
        tiles_invalidate(&tiles);
}

void terminal_show(const struct canvas *canvas)
{
    if (on_screen.width != canvas->width || on_screen.height != canvas->height) {
        remove_pictures();
        canvas_reset(&on_screen, canvas->width, canvas->height);
        clear();
    }
    tiles_lay_out(&tiles, canvas, &outgoing);
    idcok(stdscr, !tiles.list.len);
    send_outgoing();
    for (int y = 0, i = 0; y < canvas->height; y++) {
        bool touched = false;
        for (int x = 0; x < canvas->width; x++, i++) {
            if (canvas->cells[i].glyph && !same_cell(&canvas->cells[i], &on_screen.cells[i])) {
                put_cell(x, y, &canvas->cells[i]);
                touched = true;
            }
            on_screen.cells[i] = canvas->cells[i];
        }
        /* Given several rows at once, curses may scroll some, and the pictures with them. */
        if (touched && tiles.list.len) {
            tiles_touch_row(&tiles, canvas, y);
            refresh();
        }
    }
    refresh();
    if (!has_shown)
        inquiry_renew(&outgoing);
    has_shown = true;
    mend_on_return();
    if (tiles_make_room(&tiles, canvas, &outgoing)) {
        send_outgoing();
        wredrawln(stdscr, canvas->height - FORGETTING_ROWS, FORGETTING_ROWS);
        refresh();
    }
    send_outgoing();
}

bool terminal_has_pictures_to_send(void)
{
    return tiles_are_behind(&tiles);
}

size_t terminal_send_pictures(const struct canvas *canvas)
{
    const double deadline = clock_steady() + SENDING_SLICE_SECONDS;
    struct pollfd fds[TERMINAL_FDS];
    size_t sent = 0;
    terminal_fds(fds);
    while (tiles_are_behind(&tiles) && clock_steady() < deadline && poll(fds, TERMINAL_FDS, 0) == 0) {
        tiles_catch_up(&tiles, canvas, deadline, &outgoing);
        sent += send_outgoing();
    }
    return sent;
}

void terminal_repaint(void)
{
    remove_pictures();
    canvas_free(&on_screen);
}

void terminal_bell(void)
{
    beep();
}
