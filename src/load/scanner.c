#include "load/scanner.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/vec.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

#define TICK_SECONDS 0.25
#define QUIET_SECONDS 2.0
/* Checks per second allowed to entries seen changing, to recent ones, and to the rest. */
enum { ACTIVE_RATE = 400, RECENT_RATE = 250, QUIET_RATE = 150 };
enum { RECENT_SECONDS = 600 };

enum presence { ABSENT, IS_FILE, IS_DIRECTORY };

struct node {
    struct node *parent;
    const struct name *path;
    const char *base;
    const struct name *run; /* the name that a run here would have */
    const struct name *problem;
    enum presence presence;
    enum file_role role;
    struct file_stamp stamp;
    bool is_link, checked, active, recent;
    bool relist; /* a change within the same clock tick as the last listing would not show in the stamp */
    int watch;
    double due, subtree_due, changed_at;
    uint32_t *links_here;
    VEC(struct node *) children; /* in natural order */
    /* Each child's subtree_due again, so that passing over thousands of quiet runs touches little memory. */
    VEC(double) children_due;
    size_t position; /* among its parent's children */
};

struct scanner {
    VEC(struct node *) roots;
    sighting_handler *handler;
    void *context;
    int inotify;
    struct map watched, link_counts;
    size_t nodes, active, recent;
    double now, wall_now;
    bool everything, swept;
};

static struct node *make_node(struct scanner *s, struct node *parent, const char *path)
{
    struct node *const n = xcalloc(1, sizeof *n);
    *n = (struct node){.parent = parent, .path = name_of(path), .watch = -1, .changed_at = -INFINITY};
    const char *const slash = strrchr(n->path->text, '/');
    n->base = slash ? slash + 1 : n->path->text;
    s->nodes++;
    return n;
}

static void report(const struct scanner *s, const struct node *n, enum sighting_kind kind)
{
    const struct name *const run = n->parent ? n->parent->run : n->run;
    s->handler(s->context, &(struct sighting){kind, n->role, n->path, run, n->stamp, n->problem});
}

static void set_problem(const struct scanner *s, struct node *n, const char *cause)
{
    const struct name *const problem = cause ? name_of(cause) : NULL;
    if (problem != n->problem) {
        n->problem = problem;
        report(s, n, SIGHTING_PROBLEM);
    }
}

static void unwatch(struct scanner *s, struct node *n)
{
    if (n->watch >= 0 && map_get(&s->watched, (uint64_t)n->watch) == n) {
        inotify_rm_watch(s->inotify, n->watch);
        map_put(&s->watched, (uint64_t)n->watch, NULL);
    }
    n->watch = -1;
}

/* Failing, as at the limit on watches, only leaves the entry to polling. */
static void watch(struct scanner *s, struct node *n)
{
    unwatch(s, n);
    if (s->inotify >= 0)
        n->watch = inotify_add_watch(s->inotify, n->path->text,
                                     IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF);
    if (n->watch >= 0)
        map_put(&s->watched, (uint64_t)n->watch, n);
}

static void free_node(struct scanner *s, struct node *n);

static void forget(struct scanner *s, struct node *n)
{
    if (n->presence == IS_FILE)
        report(s, n, SIGHTING_GONE);
    VEC_EACH (i, &n->children)
        free_node(s, n->children.at[i]);
    VEC_FREE(&n->children);
    VEC_FREE(&n->children_due);
    unwatch(s, n);
    if (n->links_here)
        --*n->links_here;
    n->links_here = NULL;
    n->presence = ABSENT;
    n->stamp = (struct file_stamp){0};
}

static void free_node(struct scanner *s, struct node *n)
{
    forget(s, n);
    set_problem(s, n, NULL);
    s->nodes--;
    s->active -= n->active;
    s->recent -= n->recent;
    free(n);
}

struct entry {
    char *base;
    bool is_link;
};

typedef VEC(struct entry) entries;

static int compare_entries(const void *a, const void *b)
{
    return natural_compare(bytes_of(((const struct entry *)a)->base), bytes_of(((const struct entry *)b)->base));
}

/* Whether x is there beside x.gz, whose points would then count twice. */
static bool is_compressed_twin(DIR *dir, const char *base)
{
    if (!bytes_ends(bytes_of(base), ".gz"))
        return false;
    char *const plain = xformat("%.*s", (int)(strlen(base) - strlen(".gz")), base);
    const bool exists = faccessat(dirfd(dir), plain, F_OK, 0) == 0;
    free(plain);
    return exists;
}

static bool is_of_interest(DIR *dir, const struct dirent *entry)
{
    struct stat status;
    if (filename_is_ignored_directory(entry->d_name))
        return false;
    if (filename_role(entry->d_name) != ROLE_NONE)
        return !is_compressed_twin(dir, entry->d_name);
    if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN) /* a dangling link may yet lead to a run */
        return fstatat(dirfd(dir), entry->d_name, &status, 0) != 0 || S_ISDIR(status.st_mode);
    return entry->d_type == DT_DIR;
}

/* Returns errno, or 0. */
static int read_entries(const char *path, entries *out)
{
    DIR *const dir = opendir(path);
    if (!dir)
        return errno;
    for (const struct dirent *entry; errno = 0, (entry = readdir(dir));)
        if (is_of_interest(dir, entry))
            VEC_PUSH(out, (struct entry){xstrdup(entry->d_name), entry->d_type != DT_DIR});
    const int failure = errno;
    closedir(dir);
    VEC_SORT(out, compare_entries);
    return failure;
}

static struct node *make_child(struct scanner *s, struct node *parent, const struct entry *entry)
{
    char *const path = xformat("%s/%s", name_is(parent->path, "/") ? "" : parent->path->text, entry->base);
    char *const run = parent->parent || s->roots.len > 1 ? xformat("%s/%s", parent->run->text, entry->base) : NULL;
    struct node *const child = make_node(s, parent, path);
    child->role = filename_role(entry->base);
    child->is_link = entry->is_link;
    child->run = name_of(run ? run : entry->base);
    free(run);
    free(path);
    return child;
}

static void merge_children(struct scanner *s, struct node *n, const entries *found)
{
    struct node **const old = n->children.at;
    const size_t old_len = n->children.len;
    n->children.at = NULL;
    n->children.len = n->children.cap = 0;
    size_t at = 0;
    VEC_EACH (i, found) {
        const struct bytes base = bytes_of(found->at[i].base);
        while (at < old_len && natural_compare(bytes_of(old[at]->base), base) < 0)
            free_node(s, old[at++]);
        const bool known = at < old_len && bytes_is(base, old[at]->base);
        VEC_PUSH(&n->children, known ? old[at++] : make_child(s, n, &found->at[i]));
    }
    while (at < old_len)
        free_node(s, old[at++]);
    free(old);
    n->children_due.len = 0;
    VEC_EACH (i, &n->children) {
        n->children.at[i]->position = i;
        VEC_PUSH(&n->children_due, 0);
    }
}

static bool list_directory(struct scanner *s, struct node *n)
{
    entries found = {0};
    const int failure = read_entries(n->path->text, &found);
    set_problem(s, n, failure ? error_describe(failure) : NULL);
    if (!failure)
        merge_children(s, n, &found);
    VEC_EACH (i, &found)
        free(found.at[i].base);
    VEC_FREE(&found);
    return !failure;
}

/* Refuses loops, and webs of links that would lead to one directory by countless ways. */
static bool may_enter(struct scanner *s, struct node *n, const struct file_stamp *stamp)
{
    for (const struct node *above = n->parent; above; above = above->parent)
        if (above->stamp.inode == stamp->inode && above->stamp.device == stamp->device)
            return false;
    if (!n->is_link || n->links_here)
        return true;
    const uint64_t key = stamp->inode ^ stamp->device << 40;
    if (!map_get(&s->link_counts, key))
        map_put(&s->link_counts, key, xcalloc(1, sizeof(uint32_t)));
    uint32_t *const count = map_get(&s->link_counts, key);
    if (*count >= LIMIT_LINKS_TO_DIRECTORY)
        return false;
    ++*count;
    n->links_here = count;
    return true;
}

static void check_directory(struct scanner *s, struct node *n, const struct file_stamp *stamp)
{
    const bool is_other = n->presence != IS_DIRECTORY || stamp->inode != n->stamp.inode;
    const bool changed = !file_stamp_equal(stamp, &n->stamp);
    if (is_other && !may_enter(s, n, stamp)) {
        forget(s, n);
        return;
    }
    if (is_other || (changed && n->watch < 0))
        watch(s, n);
    VEC_EACH (i, &n->children)
        if (is_other || (changed && n->children.at[i]->presence != IS_DIRECTORY))
            n->children.at[i]->due = n->children.at[i]->subtree_due = n->children_due.at[i] = 0;
    n->presence = IS_DIRECTORY;
    n->stamp = *stamp;
    const bool just_changed = fabs(s->wall_now - (double)stamp->modified_ns / 1e9) < QUIET_SECONDS;
    if (changed || n->relist || n->problem || s->everything)
        n->relist = !list_directory(s, n) || (changed && (n->checked || just_changed));
}

static void check_file(struct scanner *s, struct node *n, const struct file_stamp *stamp)
{
    if (n->presence == IS_DIRECTORY)
        forget(s, n);
    if (!n->parent && stamp->inode != n->stamp.inode)
        watch(s, n);
    const bool changed = !file_stamp_equal(stamp, &n->stamp);
    n->presence = IS_FILE;
    n->stamp = *stamp;
    set_problem(s, n, NULL);
    if (changed || s->everything)
        report(s, n, SIGHTING_CHANGED);
}

/* TensorFlow names a checkpoint by the start of its files' names, which is no file itself. */
static void complete_prefix(struct node *n)
{
    char *const index = xformat("%s.index", n->path->text);
    if (access(n->path->text, F_OK) != 0 && access(index, F_OK) == 0)
        n->path = name_of(index);
    free(index);
}

static void check(struct scanner *s, struct node *n)
{
    struct stat status;
    if (!n->parent && !n->checked)
        complete_prefix(n);
    if (stat(n->path->text, &status) != 0) {
        const int failure = errno;
        const bool is_gone = failure == ENOENT || failure == ENOTDIR || failure == ELOOP;
        if (is_gone)
            forget(s, n);
        set_problem(s, n, is_gone && n->parent ? NULL : error_describe(failure));
        return;
    }
    const struct file_stamp stamp = file_stamp_of(&status);
    if (s->swept && !file_stamp_equal(&stamp, &n->stamp) && (n->presence != ABSENT || !n->checked))
        n->changed_at = s->now;
    if (S_ISDIR(status.st_mode)) {
        if (n->presence == IS_FILE)
            forget(s, n);
        check_directory(s, n, &stamp);
    } else if (S_ISREG(status.st_mode) && n->role != ROLE_NONE) {
        check_file(s, n, &stamp);
    } else {
        forget(s, n);
        set_problem(s, n, n->role == ROLE_EVENTS || n->role == ROLE_ANY ? "not a regular file" : NULL);
    }
}

static double interval_for(const struct scanner *s, const struct node *n)
{
    if (n->active || !n->parent)
        return fmax(TICK_SECONDS, (double)s->active / ACTIVE_RATE);
    const double spread = 0.75 + (double)(n->stamp.inode % 32) / 64; /* so that a big tree is not checked in bursts */
    if (n->recent)
        return fmax(TICK_SECONDS, spread * (double)s->recent / RECENT_RATE);
    return fmax(QUIET_SECONDS, spread * (double)s->nodes / QUIET_RATE);
}

static void visit(struct scanner *s, struct node *n)
{
    if (!s->everything && n->subtree_due > s->now)
        return;
    if (s->everything || n->due <= s->now) {
        check(s, n);
        s->active -= n->active;
        n->active = s->now - n->changed_at < RECENT_SECONDS;
        s->active += n->active;
        s->recent -= n->recent;
        n->recent = s->wall_now - (double)n->stamp.modified_ns / 1e9 < RECENT_SECONDS;
        s->recent += n->recent;
        n->checked = true;
        /* On a grid, so that entries share their wake-ups. */
        n->due = floor((s->now + interval_for(s, n)) / TICK_SECONDS) * TICK_SECONDS;
    }
    n->subtree_due = n->due;
    VEC_EACH (i, &n->children) {
        if (s->everything || n->children_due.at[i] <= s->now) {
            visit(s, n->children.at[i]);
            n->children_due.at[i] = n->children.at[i]->subtree_due;
        }
        n->subtree_due = MIN(n->subtree_due, n->children_due.at[i]);
    }
}

static void make_due(struct node *n)
{
    n->due = 0;
    for (; n; n = n->parent) {
        n->subtree_due = 0;
        if (n->parent)
            n->parent->children_due.at[n->position] = 0;
    }
}

static void take_event(struct scanner *s, const struct inotify_event *event)
{
    struct node *const n = map_get(&s->watched, (uint64_t)event->wd);
    s->everything = s->everything || event->mask & IN_Q_OVERFLOW;
    if (!n)
        return;
    if (event->mask & IN_IGNORED)
        unwatch(s, n);
    if (!event->len || event->mask & (IN_CREATE | IN_DELETE | IN_MOVE)) {
        n->relist = true;
        make_due(n);
    }
    VEC_EACH (i, &n->children)
        if (event->len && strcmp(n->children.at[i]->base, event->name) == 0)
            make_due(n->children.at[i]);
}

static void take_events(struct scanner *s)
{
    enum { MOST_READS = 16 }; /* a busy writer must not keep us here */
    _Alignas(struct inotify_event) char events[16 << 10];
    ssize_t len;
    for (int reads = 0; reads < MOST_READS && (len = read(s->inotify, events, sizeof events)) > 0; reads++) {
        for (size_t at = 0; at < (size_t)len;) {
            const struct inotify_event *const event = (const void *)(events + at);
            take_event(s, event);
            at += sizeof *event + event->len;
        }
    }
}

double scanner_poll(struct scanner *s, bool everything)
{
    double next = INFINITY;
    s->everything = everything;
    s->now = clock_steady();
    s->wall_now = clock_wall();
    if (s->inotify >= 0)
        take_events(s);
    VEC_EACH (i, &s->roots) {
        visit(s, s->roots.at[i]);
        next = fmin(next, s->roots.at[i]->subtree_due);
    }
    s->swept = true;
    return next;
}

struct scanner *scanner_create(const char *const *paths, size_t count, bool use_inotify, sighting_handler *handler,
                               void *context)
{
    struct scanner *const s = xcalloc(1, sizeof *s);
    s->handler = handler;
    s->context = context;
    s->inotify = use_inotify ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    for (size_t i = 0; i < count; i++) {
        char *const path = xstrdup(paths[i]);
        for (size_t len = strlen(path); len > 1 && path[len - 1] == '/'; len--)
            path[len - 1] = '\0';
        struct node *const root = make_node(s, NULL, path);
        root->role = strstr(root->base, "tfevents") ? ROLE_EVENTS : ROLE_ANY;
        root->run = count > 1 ? root->path : name_of(".");
        VEC_PUSH(&s->roots, root);
        free(path);
    }
    return s;
}

static void ignore_sighting(void *context, const struct sighting *sighting)
{
    (void)context;
    (void)sighting;
}

void scanner_destroy(struct scanner *s)
{
    s->handler = ignore_sighting;
    VEC_EACH (i, &s->roots)
        free_node(s, s->roots.at[i]);
    VEC_FREE(&s->roots);
    map_free(&s->watched);
    map_free_values(&s->link_counts);
    if (s->inotify >= 0)
        close(s->inotify);
    free(s);
}

int scanner_fd(const struct scanner *s)
{
    return s->inotify;
}
