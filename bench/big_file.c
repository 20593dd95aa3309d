#include "big_file.h"

#include "base/human.h"

#include <err.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITE_BYTES = 1 << 20 };

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

/* Under another name until it is whole, so that an interrupted attempt is never measured. */
void big_file_prepare(const char *path, row_writer *put_row, int rows)
{
    if (access(path, F_OK) == 0)
        return;
    char *const unfinished = xformat("%s.unfinished", path);
    make_parents(unfinished);
    FILE *const out = fopen(unfinished, "wb");
    struct random r = {1};
    struct buffer pending = {0};
    uint64_t written = 0;
    fprintf(stderr, "generating %s\n", path);
    for (int row = 0; out && row < rows; row++) {
        put_row(&pending, written, row, &r);
        if (pending.len < WRITE_BYTES && row + 1 < rows)
            continue;
        if (fwrite(pending.at, 1, pending.len, out) != pending.len)
            err(1, "%s", unfinished);
        written += pending.len;
        buffer_truncate(&pending, 0);
    }
    if (!out || fclose(out) != 0 || rename(unfinished, path) != 0)
        err(1, "%s", path);
    buffer_free(&pending);
    free(unfinished);
}

struct cost big_file_load(const struct bench *b, const char *title, const char *path, int rows, int tags)
{
    const char *const argv[] = {b->tftop, "--scalars", "--format", "jsonl", path, NULL};
    struct stat status;
    if (stat(path, &status) != 0)
        err(1, "%s", path);
    expect_lines(argv, (uint64_t)tags);
    const struct cost cost = measure((struct command){argv}, b->repeats);
    const uint64_t points = (uint64_t)rows * (uint64_t)tags;
    printf("\n%s, %s points in %.0f MB: %.2f s, %.2f s of CPU, %.0f MB, %.1f bytes a point\n", title,
           human_grouped(points).text, (double)status.st_size / 1e6, cost.seconds, cost.cpu_seconds,
           cost.peak_megabytes, cost.peak_megabytes * 1e6 / (double)points);
    return cost;
}
