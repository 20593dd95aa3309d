/* Runs tftop on a pseudo-terminal, answers its questions as a terminal with pixels would, and decodes what it sends. */
#include "base/clock.h"
#include "base/path.h"
#include "format/tfrecord/record.h"
#include "support/emulator.h"
#include "support/events.h"
#include "support/examples.h"
#include "support/files.h"
#include "support/test.h"

#include <fcntl.h>
#include <png.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 20.0
#define LOG "logs/run/events.out.tfevents.1"
#define KITTY_ANSWERS "\033_Gi=31;OK\033\\\033[6;20;10t\033]11;rgb:0000/0000/0000\033\\\033[?62;c"
#define SIXEL_ANSWERS "\033]11;rgb:ffff/ffff/ffff\a\033[?1;0;256S\033[?63;1;2;4;6c"

enum { COLUMNS = 100, ROWS = 30, STEPS = 5000, IMAGE_WIDTH = 60, IMAGE_HEIGHT = 40 };

struct terminal_kind {
    const char *answers; /* to the first questions; NULL to keep it waiting */
    const char *term, *option;
    const char *variable; /* one more for the environment */
    bool sizeless;
};

static const struct terminal_kind kinds[] = {
    {KITTY_ANSWERS}, {SIXEL_ANSWERS}, {"\033[?1;2c", "tmux-256color", "--pixels=kitty"}};

static struct session {
    struct terminal_kind kind;
    struct emulator screen;
    int master, slave;
    pid_t pid;
    unsigned answered;
    int status;
    bool halted; /* it has ended or stopped, with that status */
} s;

static void type(const char *text)
{
    assert_int_equal(write(s.master, text, strlen(text)), strlen(text));
}

static struct winsize size_of(int columns, int rows)
{
    s.screen.columns = columns;
    s.screen.rows = rows;
    s.screen.pen = (struct emulated_pen){0};
    return (struct winsize){(uint16_t)rows, (uint16_t)columns, (uint16_t)(s.kind.sizeless ? 0 : columns * CELL_WIDTH),
                            (uint16_t)(s.kind.sizeless ? 0 : rows * CELL_HEIGHT)};
}

/* The terminal is not its controlling one, so its process group is no orphan and can be stopped. */
static void start(struct terminal_kind kind, const char *path)
{
    char *const self = realpath("/proc/self/exe", NULL);
    char *const program = xformat("%.*s../../tftop", (int)(path_base(self) - self), self);
    memset(&s, 0, sizeof s);
    s.kind = kind;
    const struct winsize size = size_of(COLUMNS, ROWS);
    assert_int_equal(openpty(&s.master, &s.slave, NULL, NULL, &size), 0);
    if ((s.pid = fork()) == 0) {
        setpgid(0, 0);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(s.slave, STDIN_FILENO);
        dup2(s.slave, STDOUT_FILENO);
        dup2(open("errors", O_WRONLY | O_CREAT, S_IRWXU), STDERR_FILENO);
        close(s.master);
        const char *const environment[] = {xformat("TERM=%s", kind.term ? kind.term : "xterm-256color"),
                                           "LC_ALL=C.UTF-8", "PATH=.", kind.variable, NULL};
        execle(program, program, path, "--smoothing=0", kind.option ? kind.option : "--fresh", NULL, environment);
        _exit(127);
    }
    free(program);
    free(self);
}

/* Returns whether anything came. */
static bool listen_for(int milliseconds)
{
    char bytes[1 << 16];
    bool came = false;
    s.halted = s.halted || waitpid(s.pid, &s.status, WNOHANG | WUNTRACED) > 0;
    while (poll(&(struct pollfd){.fd = s.master, .events = POLLIN}, 1, came ? 2 : milliseconds) > 0) {
        const ssize_t len = read(s.master, bytes, sizeof bytes);
        assert_true(len > 0);
        emulator_feed(&s.screen, bytes_at(bytes, (size_t)len));
        for (; s.kind.answers && s.answered < s.screen.attributes_asked; s.answered++)
            type(s.kind.answers);
        came = true;
    }
    return came;
}

#define EVENTUALLY(condition)                                                                     \
    for (const double deadline = clock_steady() + PATIENCE_SECONDS; !(condition); listen_for(10)) \
    assert_that(clock_steady() < deadline, "after %u pictures", s.screen.pictures_received)

static bool shows(const char *text)
{
    return emulator_shows(&s.screen, text);
}

static bool shows_pixels(void)
{
    return emulator_covered(&s.screen) > 0;
}

static bool shows_braille(void)
{
    for (int i = 0; i < s.screen.rows * s.screen.columns; i++)
        if (s.screen.cells[i / s.screen.columns][i % s.screen.columns].glyph >> 8 == 0x28)
            return true;
    return false;
}

static void await_halt(void)
{
    EVENTUALLY(s.halted);
    int unread = 0;
    struct termios modes;
    assert_int_equal(tcgetattr(s.slave, &modes), 0);
    assert_true(modes.c_lflag & ICANON);
    modes.c_lflag &= ~(tcflag_t)ICANON;
    assert_true(tcsetattr(s.slave, TCSANOW, &modes) == 0 && ioctl(s.slave, FIONREAD, &unread) == 0);
    modes.c_lflag |= ICANON;
    tcsetattr(s.slave, TCSANOW, &modes);
    assert_that(unread == 0, "%d bytes were left for the shell", unread);
    assert_false(shows_pixels() || s.screen.images.len);
    assert_false(s.screen.reports_focus || s.screen.alternate);
    assert_false(s.screen.shifted);
}

static void finish(void)
{
    await_halt();
    emulator_free(&s.screen);
    close(s.master);
    close(s.slave);
}

static void quit(void)
{
    type("q");
    finish();
    assert_int_equal(s.status, 0);
}

static struct rgba colour_at(int x, int y)
{
    return (struct rgba){(uint8_t)(x / 6 * 28), (uint8_t)(y / 5 * 36), (uint8_t)((x + y) % 2 * 200), 255};
}

static void make_png(struct buffer *out)
{
    struct rgba pixels[IMAGE_HEIGHT][IMAGE_WIDTH];
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = IMAGE_WIDTH, .height = IMAGE_HEIGHT, .format = PNG_FORMAT_RGBA};
    for (int i = 0; i < IMAGE_WIDTH * IMAGE_HEIGHT; i++)
        pixels[i / IMAGE_WIDTH][i % IMAGE_WIDTH] = colour_at(i % IMAGE_WIDTH, i / IMAGE_WIDTH);
    png_alloc_size_t len = 2 * sizeof pixels;
    assert_true(png_image_write_to_memory(&png, buffer_extend(out, len), &len, false, pixels, 0, NULL));
    buffer_truncate(out, len);
}

/* A level line, but for one step in its middle. */
static void write_logs(void)
{
    struct buffer log = {0};
    struct buffer png = {0};
    make_png(&png);
    log_start(&log, time_of_step(0));
    for (int step = 0; step < STEPS - 100; step++)
        log_scalar(&log, ENCODING_SIMPLE, "loss", step, step == STEPS / 2 ? 2 : 1);
    log_image(&log, "sample", 0, buffer_bytes(&png));
    for (int i = 0; i < 60; i++) {
        char *const tag = xformat("note %d", i);
        log_text(&log, tag, 0, "words");
        free(tag);
    }
    file_write(LOG, buffer_bytes(&log));
    buffer_free(&log);
    buffer_free(&png);
}

struct box {
    int left, top, right, bottom;
};

/* Around the pixels that pass. */
static struct box box_of(bool (*passes)(struct rgba))
{
    struct box b = {INT16_MAX, INT16_MAX, 0, 0};
    for (int y = 0; y < s.screen.rows * CELL_HEIGHT; y++)
        for (int x = 0; x < s.screen.columns * CELL_WIDTH; x++)
            if (passes(emulator_pixel(&s.screen, x, y)))
                b = (struct box){MIN(b.left, x), MIN(b.top, y), MAX(b.right, x + 1), MAX(b.bottom, y + 1)};
    return b;
}

static bool is_drawn(struct rgba p)
{
    return p.alpha > 0;
}

static bool is_blue(struct rgba p)
{
    return p.alpha > 100 && p.blue > p.red + 60;
}

/* The line runs the width of the chart, and the spike rises from its middle, a few pixels wide, to near the top. */
static bool shows_chart(void)
{
    const struct box chart = box_of(is_drawn);
    const struct box line = box_of(is_blue);
    const int width = chart.right - chart.left;
    if (width < s.screen.columns * CELL_WIDTH / 2 || line.bottom - line.top < (chart.bottom - chart.top) * 9 / 10)
        return false;
    int spike = 0;
    for (int x = chart.left; x < chart.right; x++) {
        bool on_line = false;
        for (int y = line.bottom - CELL_HEIGHT; y < line.bottom; y++)
            on_line = on_line || is_blue(emulator_pixel(&s.screen, x, y));
        const bool on_spike = is_blue(emulator_pixel(&s.screen, x, line.top + CELL_HEIGHT));
        const bool inner = x > chart.left + CELL_WIDTH && x < chart.left + width * 9 / 10;
        if (abs(x - chart.left - width / 2) > CELL_WIDTH && (on_spike || (inner && !on_line)))
            return false;
        spike += on_spike;
    }
    return spike >= 1 && spike <= 5 && !shows_braille() && !emulator_hides_text(&s.screen);
}

/* Sixel has levels in hundredths. */
static bool shows_image(void)
{
    const struct box b = box_of(is_drawn);
    const int scale = (b.right - b.left) / IMAGE_WIDTH;
    if (scale < 4 || b.right - b.left != scale * IMAGE_WIDTH || b.bottom - b.top != scale * IMAGE_HEIGHT)
        return false;
    for (int y = b.top; y < b.bottom; y++) {
        for (int x = b.left; x < b.right; x++) {
            const struct rgba got = emulator_pixel(&s.screen, x, y);
            const struct rgba wanted = colour_at((x - b.left) / scale, (y - b.top) / scale);
            if (abs(got.red - wanted.red) > 1 || abs(got.green - wanted.green) > 1 || abs(got.blue - wanted.blue) > 1 ||
                got.alpha != 255)
                return false;
        }
    }
    return true;
}

static void start_on_chart(struct terminal_kind kind)
{
    write_logs();
    start(kind, "logs");
    EVENTUALLY(shows_chart());
}

TEST(no_picture_outlives_its_pane)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        start_on_chart(kinds[i]);
        type("$");
        EVENTUALLY(shows("tftop --") && shows_pixels() && !emulator_hides_text(&s.screen));
        type("1");
        EVENTUALLY(shows_chart());
        type("5");
        EVENTUALLY(shows("words") && !shows_pixels());
        type("6");
        EVENTUALLY(shows_image());
        type("1");
        EVENTUALLY(shows_chart());
        const struct winsize smaller = size_of(COLUMNS - 30, ROWS - 6);
        assert_true(ioctl(s.master, TIOCSWINSZ, &smaller) == 0 && kill(s.pid, SIGWINCH) == 0);
        EVENTUALLY(shows_chart());
        kill(s.pid, SIGTSTP);
        await_halt();
        s.halted = false;
        kill(s.pid, SIGCONT);
        EVENTUALLY(shows_chart());
        quit();
    }
}

TEST(a_crash_leaves_no_picture)
{
    for (size_t i = 0; i < 2; i++) {
        start_on_chart(kinds[i]);
        kill(s.pid, SIGABRT);
        finish();
    }
}

TEST(only_what_changes_is_sent)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct buffer more = {0};
        start_on_chart(kinds[i]);
        type("p");
        EVENTUALLY(shows("paused"));
        type("p");
        EVENTUALLY(!shows("paused"));
        const unsigned whole = s.screen.pictures_received;
        const int end = box_of(is_blue).right;
        log_scalar(&more, ENCODING_SIMPLE, "loss", STEPS - 50, 1);
        file_append(LOG, buffer_bytes(&more));
        EVENTUALLY(box_of(is_blue).right > end && shows_chart());
        quit();
        assert_in_range(s.screen.pictures_received - whole, 1, whole / 3);
        buffer_free(&more);
    }
}

TEST(sixel_is_sent_again_when_the_window_returns)
{
    start_on_chart(kinds[1]);
    EVENTUALLY(s.screen.reports_focus);
    memset(s.screen.sixels, 0, sizeof s.screen.sixels);
    type("\033[O\033[I");
    EVENTUALLY(shows_chart());
    assert_false(shows("does nothing"));
    quit();
}

TEST(xterm_is_left_with_a_chart_that_it_can_restore)
{
    start_on_chart((struct terminal_kind){"\033P>|XTerm(379)\033\\" SIXEL_ANSWERS});
    s.screen.shows_only_kept = true;
    for (int i = 0; i < 8; i++) {
        type("f");
        EVENTUALLY(shows("Tags") == (i % 2 == 1) && shows_chart());
        assert_in_range(s.screen.pictures_received - s.screen.pictures_scrolled, 1, 16);
    }
    assert_false(shows("does nothing"));
    quit();
}

TEST(scrolling_a_list_leaves_pictures_in_place)
{
    struct buffer log = {0};
    write_logs();
    for (int i = 0; i < 40; i++) {
        char *const tag = xformat("m%c%c", 'a' + i / 20, 'a' + i % 20);
        log_scalar(&log, ENCODING_SIMPLE, tag, 0, i);
        free(tag);
    }
    file_append(LOG, buffer_bytes(&log));
    start(kinds[0], "logs");
    EVENTUALLY(shows_chart());
    for (int i = 0; i < 40; i++) {
        const char title[] = {' ', 'm', (char)('a' + i / 20), (char)('a' + i % 20), ' ', '\xE2', '\x94', '\x80', 0};
        type("j");
        EVENTUALLY(shows(title));
    }
    quit();
    buffer_free(&log);
}

TEST(a_record_shows_its_image)
{
    struct buffer png = {0};
    struct buffer example = {0};
    struct buffer file = {0};
    make_png(&png);
    example_add_bytes(&example, "image", buffer_bytes(&png));
    record_write(&file, buffer_bytes(&example));
    file_write("data.tfrecord", buffer_bytes(&file));
    start(kinds[0], "data.tfrecord");
    EVENTUALLY(shows("<PNG"));
    type("\rf");
    EVENTUALLY(shows_image());
    quit();
    buffer_free(&png);
    buffer_free(&example);
    buffer_free(&file);
}

TEST(without_a_clear_answer_there_are_cells)
{
    static const struct terminal_kind plain[] = {
        {"\033[?62;22c"},
        {"\033_Gi=31;ENOTSUPPORTED:no\033\\\033[?62;44c"},
        {"\033[?1;2;4c"},
        {SIXEL_ANSWERS, .sizeless = true},
        {KITTY_ANSWERS, .option = "--pixels=off"},
        {KITTY_ANSWERS, .option = "--ascii"},
        {KITTY_ANSWERS, .option = "--pixels=kitty", .variable = "NO_COLOR=1"},
        {SIXEL_ANSWERS, "tmux-256color"},
        {KITTY_ANSWERS, .variable = "XDG_CONFIG_HOME=/proc/self/cwd"},
    };
    write_logs();
    file_write("tftop/config", bytes_of("pixels = off\n"));
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        start(plain[i], "logs");
        EVENTUALLY(shows("@ 4"));
        type("y");
        EVENTUALLY(shows("log y"));
        quit();
        assert_that(!s.screen.pictures_received && s.screen.kitty_asked == (i < 4), "terminal %zu", i);
    }
}

TEST(under_tmux_it_is_tmux_that_is_asked)
{
    static const struct {
        const char *says, *answers;
        bool pixels;
    } cases[] = {
        {"all|10|256,RGB|kitty(0.35.2)", "", true},           {"off|10|256,RGB|kitty(0.35.2)", "", false},
        {"all|10|256,RGB|kitty(0.26.5)", "", false},          {"off|10|256,sixel|XTerm(379)", "\033[?1;2;4c", true},
        {"off|10|256,sixel|XTerm(379)", "\033[?1;2c", false}, {"off|10|256|XTerm(379)", "\033[?1;2;4c", false},
    };
    write_logs();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *const script = xformat("#!/bin/sh\necho '%s'\n", cases[i].says);
        file_write("tmux", bytes_of(script));
        chmod("tmux", S_IRWXU);
        start((struct terminal_kind){cases[i].answers, "tmux-256color", .variable = "TMUX=yes"}, "logs");
        EVENTUALLY(cases[i].pixels ? shows_chart() : shows_braille());
        type("y");
        EVENTUALLY(shows("log y"));
        quit();
        assert_that(!s.screen.kitty_asked && (s.screen.pictures_received > 0) == cases[i].pixels, "%s", cases[i].says);
        free(script);
    }
}

static bool has_read_all(void)
{
    int unread = 1;
    return ioctl(s.slave, FIONREAD, &unread) == 0 && !unread;
}

TEST(late_answers_in_pieces_are_never_keys)
{
    static const char *const pieces[] = {"\033_Gi=3",     "1;OK\033\\\033[6;2", "0;10t\033]11;",
                                         "rgb:0/0/0\033", "\\\033[?6",          "2;c"};
    write_logs();
    start((struct terminal_kind){0}, "logs");
    EVENTUALLY(shows_braille());
    type("/l");
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        type(pieces[i]);
        listen_for(40);
        EVENTUALLY(has_read_all());
    }
    type("o");
    EVENTUALLY(shows_chart() && shows("Tags /lo "));
    type("\r");
    quit();
}

TEST(quitting_at_once_waits_for_the_answers)
{
    write_logs();
    for (int crashes = 0; crashes <= 1; crashes++) {
        start((struct terminal_kind){0}, "logs");
        EVENTUALLY(shows("quit"));
        if (crashes)
            kill(s.pid, SIGABRT);
        else
            type("q");
        listen_for(50);
        type(KITTY_ANSWERS);
        finish();
    }
}
