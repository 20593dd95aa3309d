#include "io/temp_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What was made, newest first. A signal handler may not walk a directory, but it may walk this list. */
struct made {
    const char *path;
    const struct made *earlier;
};

static const struct made *_Atomic newest;
static const char *root;

static void remember(const char *path)
{
    struct made *const entry = xmalloc(sizeof *entry);
    *entry = (struct made){xstrdup(path), newest};
    newest = entry;
}

static void remove_all(void)
{
    for (const struct made *entry = newest; entry; entry = entry->earlier)
        if (unlink(entry->path) != 0)
            rmdir(entry->path);
}

static void remove_all_and_die(int number)
{
    remove_all();
    signal(number, SIG_DFL);
    raise(number);
}

static void arrange_removal(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    at_quick_exit(remove_all);
    for (size_t i = 0; i < COUNT_OF(stops); i++)
        if (signal(stops[i], remove_all_and_die) == SIG_IGN)
            signal(stops[i], SIG_IGN); /* as under nohup */
}

const char *temp_dir_create(struct error *err)
{
    const char *const chosen = getenv("TMPDIR");
    const char *const parent = chosen && chosen[0] ? chosen : "/tmp";
    char *const path = xformat("%s/tftop-XXXXXX", parent);
    arrange_removal();
    if (!mkdtemp(path)) {
        error_set(err, "cannot write temporary files in %s: %s; name another directory, as in TMPDIR=. tftop", parent,
                  error_describe(errno));
        free(path);
        return NULL;
    }
    remember(path);
    root = path;
    return root;
}

int temp_dir_create_file(const char *relative, struct error *err)
{
    char *const path = xformat("%s/%s", root, relative);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) == 0)
            remember(path);
        *slash = '/';
    }
    remember(path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        error_set(err, "%s: %s", path, error_describe(errno));
    free(path);
    return fd;
}
