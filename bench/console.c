/* How fast console logs are read, beside a loop in Python that finds the same numbers with a regex. */
#include "big_file.h"

#include "base/alloc.h"

#include <stdio.h>
#include <sys/stat.h>

enum { USUAL_LINES = 1000000 };

/* It knows no more of the format than tftop does. It reads no time stamps, and keeps no offsets. */
static const char python_reader[] = "import collections, re, sys\n"
                                    "pair = re.compile(r'([A-Za-z_]\\w*)[:= ] *(-?\\d[\\d.]*(?:e[-+]\\d+)?)')\n"
                                    "curves = collections.defaultdict(list)\n"
                                    "for line in open(sys.argv[1], errors='replace'):\n"
                                    "    for name, value in pair.findall(line):\n"
                                    "        curves[name].append(float(value))\n";

static void put_logger_line(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    const int second = step / 10;
    buffer_printf(out,
                  "[rank0]: 2025-06-%02d %02d:%02d:%02d,%03d - trainer - INFO - step: %d  loss: %.5f  grad_norm: %.4f  "
                  "lr: %.2e  memory: %.2fGiB  tps: %zu,%03zu  mfu: %.2f%%\n",
                  1 + second / 86400, second / 3600 % 24, second / 60 % 60, second % 60, step % 10 * 100, step + 1,
                  2 + random_real(r), random_real(r), 3e-4 * random_real(r), 60 + random_real(r),
                  1 + random_below(r, 9), random_below(r, 1000), 40 + random_real(r));
}

static void put_short_line(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    buffer_printf(out, "iter %d: loss %.4f, time %.2fms, mfu %.2f%%\n", step, 2 + random_real(r), 200 + random_real(r),
                  40 + random_real(r));
}

static void put_frame(struct buffer *out, uint64_t written, int step, struct random *r)
{
    enum { STEPS = 1000, CELLS = 10 };
    (void)written;
    const int done = step % STEPS + 1;
    buffer_printf(out, "\rEpoch %d: %3d%%|", step / STEPS, done / 10);
    buffer_repeat(out, "█", done / 100);
    buffer_repeat(out, " ", CELLS - done / 100);
    buffer_printf(out, "| %d/%d [00:%02d<00:%02d, %.2fit/s, loss=%.3f, acc=%.3f]%s", done, STEPS, done / 20,
                  (STEPS - done) / 20, 19 + random_real(r), 2 + random_real(r), random_real(r),
                  done == STEPS ? "\n" : "");
}

static void compare(const struct bench *b, const char *title, const char *name, row_writer *put_line, int lines,
                    int tags)
{
    char *const path = xformat("%s/console-%s-%d.log", b->directory, name, lines);
    struct stat status = {0};
    char version[40];
    big_file_prepare(path, put_line, lines);
    stat(path, &status);
    const struct cost ours = big_file_load(b, title, path, lines, tags);
    printf("%.0f MB a second on one core\n", (double)status.st_size / 1e6 / ours.cpu_seconds);
    if (read_first_line((const char *[]){b->python, "-c", "import sys; print(sys.version.split()[0], end='')", NULL},
                        version, sizeof version)) {
        const struct cost peer =
            measure((struct command){(const char *[]){b->python, "-c", python_reader, path, NULL}}, 1);
        printf("Python %s, timed once: %.1f s of CPU (%.1fx), %.0f MB\n", version, peer.cpu_seconds,
               peer.cpu_seconds / ours.cpu_seconds, peer.peak_megabytes);
    } else {
        printf("No peer: '%s' does not run. Set TFTOP_BENCH_PYTHON to compare.\n", b->python);
    }
    free(path);
}

static void compare_all(const struct bench *b, int lines)
{
    compare(b, "A logger's lines", "logger", put_logger_line, lines, 6);
    compare(b, "Short lines", "short", put_short_line, lines, 3);
    compare(b, "Frames of a bar", "bar", put_frame, lines, 2);
}

void bench_console(const struct bench *b)
{
    compare_all(b, USUAL_LINES);
}

void bench_console_tenfold(const struct bench *b)
{
    compare_all(b, 10 * USUAL_LINES);
}
