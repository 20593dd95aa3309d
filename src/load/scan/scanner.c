#include "load/scan/scanner.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/vec.h"
#include "format/log_format.h"
#include "os/change_events.h"

#include <errno.h>
#include <math.h>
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
    const struct format *named_as;
    const struct node *owned; /* the directory, at or above it, that a format owns; or NULL */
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
    file_change_handler *handler;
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
    n->base = path_base(n->path->text);
    s->nodes++;
    return n;
}

static void report(const struct scanner *s, const struct node *n, enum file_change_kind kind)
{
    const bool has_key = n->owned && n->owned != n;
    const struct node *const directory = (has_key ? n->owned : n)->parent;
    s->handler(s->context,
               &(struct file_change){kind, n->named_as, !n->parent, n->path, directory ? directory->run : n->run,
                                     has_key ? name_of(n->path->text + n->owned->path->len + 1) : NULL, n->stamp,
                                     n->problem});
}

static void set_problem(const struct scanner *s, struct node *n, const char *cause)
{
    const struct name *const problem = cause ? name_of(cause) : NULL;
    if (problem != n->problem) {
        n->problem = problem;
        report(s, n, FILE_PROBLEM);
    }
}

static void unwatch(struct scanner *s, struct node *n)
{
    if (n->watch >= 0 && map_get(&s->watched, (uint64_t)n->watch) == n) {
        change_events_unwatch(s->inotify, n->watch);
        map_put(&s->watched, (uint64_t)n->watch, NULL);
    }
    n->watch = -1;
}

/* Failing, as at the limit on watches, only leaves the entry to polling. */
static void watch(struct scanner *s, struct node *n)
{
    unwatch(s, n);
    if (s->inotify >= 0)
        n->watch = change_events_watch(s->inotify, n->path->text);
    if (n->watch >= 0)
        map_put(&s->watched, (uint64_t)n->watch, n);
}

static void free_node(struct scanner *s, struct node *n);

static void forget(struct scanner *s, struct node *n)
{
    if (n->presence == IS_FILE)
        report(s, n, FILE_GONE);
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

struct listing {
    struct bytes directory;
    const struct format *owner;
    entries found;
};

/* Whether x is there beside x.gz, whose points would then count twice. */
static bool is_compressed_twin(const struct listing *l, const char *base)
{
    if (!bytes_ends(bytes_of(base), ".gz"))
        return false;
    char *const plain = path_join(l->directory, base);
    plain[strlen(plain) - strlen(".gz")] = '\0';
    const bool exists = file_exists(plain);
    free(plain);
    return exists;
}

/* A dangling link counts, since it may yet lead to a run. */
static bool may_be_directory(const struct listing *l, const char *base)
{
    struct file_status status;
    char *const path = path_join(l->directory, base);
    const bool may_be = file_stat(path, &status) != 0 || status.type == TYPE_DIRECTORY;
    free(path);
    return may_be;
}

/* Directories that hold copies in progress, deleted runs, W&B's link to a run that is there anyway, or no logs. */
static bool is_ignored_directory(const char *base)
{
    static const char *const ignored[] = {".git",     ".~tmp~", ".rsync-partial", ".snapshot",
                                          "__MACOSX", ".trash", "latest-run"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (strcmp(base, ignored[i]) == 0)
            return true;
    return false;
}

/* The format that a directory entry's name suggests. Stray copies have none, since they would double a run's points. */
static const struct format *format_for_entry(const struct format *owner, const char *base)
{
    /* rsync's temporary copies, macOS's ._ files and editors' swap files all start with a dot. The endings are those
     * of the profiler's marker, and of unfinished copies by rclone, gsutil and browsers. */
    static const char *const strays[] = {".profile-empty", ".partial", ".gstmp", ".part", ".crdownload"};
    if (base[0] == '.')
        return NULL;
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        if (bytes_ends(bytes_of(base), strays[i]))
            return NULL;
    return owner ? owner : format_by_name(base);
}

static bool is_of_interest(const struct listing *l, const char *base, enum file_type type)
{
    if (is_ignored_directory(base))
        return false;
    if (format_for_entry(l->owner, base))
        return !is_compressed_twin(l, base);
    return type == TYPE_UNRESOLVED ? may_be_directory(l, base) : type == TYPE_DIRECTORY;
}

static void take_entry(void *context, const char *base, enum file_type type)
{
    struct listing *const l = context;
    if (is_of_interest(l, base, type))
        VEC_PUSH(&l->found, (struct entry){xstrdup(base), type != TYPE_DIRECTORY});
}

static struct node *make_child(struct scanner *s, struct node *parent, const struct entry *entry)
{
    char *const path = xformat("%s/%s", name_is(parent->path, "/") ? "" : parent->path->text, entry->base);
    char *const run = parent->parent || s->roots.len > 1 ? xformat("%s/%s", parent->run->text, entry->base) : NULL;
    struct node *const child = make_node(s, parent, path);
    child->owned = parent->owned;
    child->named_as = format_for_entry(parent->owned ? parent->named_as : NULL, entry->base);
    child->named_as = child->named_as && !child->owned ? format_by_place(path) : child->named_as;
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
    struct listing listing = {.directory = name_bytes(n->path), .owner = n->owned ? n->named_as : NULL};
    const int failure = directory_list(n->path->text, take_entry, &listing);
    entries found = listing.found;
    VEC_SORT(&found, compare_entries);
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
    const struct format *const owner = is_other && n->parent && !n->owned ? format_of_directory(n->path->text) : NULL;
    n->owned = owner ? n : n->owned;
    n->named_as = owner ? owner : n->named_as;
    if (is_other || (changed && n->watch < 0))
        watch(s, n);
    VEC_EACH (i, &n->children)
        if (is_other || (changed && n->children.at[i]->presence != IS_DIRECTORY))
            n->children.at[i]->due = n->children.at[i]->subtree_due = n->children_due.at[i] = 0;
    n->presence = IS_DIRECTORY;
    n->stamp = *stamp;
    const bool just_changed = fabs(s->wall_now - file_stamp_modified(stamp)) < QUIET_SECONDS;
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
        report(s, n, FILE_CHANGED);
}

/* TensorFlow names a checkpoint by the start of its files' names, which is no file itself. */
static void complete_prefix(struct node *n)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        char *const whole =
            formats[i].implied_ending ? xformat("%s%s", n->path->text, formats[i].implied_ending) : NULL;
        if (whole && !file_exists(n->path->text) && file_exists(whole))
            n->path = name_of(whole);
        free(whole);
    }
}

static void check(struct scanner *s, struct node *n)
{
    struct file_status status;
    if (!n->parent && !n->checked)
        complete_prefix(n);
    const int failure = file_stat(n->path->text, &status);
    if (failure) {
        const bool is_gone = failure == ENOENT || failure == ENOTDIR || failure == ELOOP;
        if (is_gone)
            forget(s, n);
        set_problem(s, n, is_gone && n->parent ? NULL : error_describe(failure));
        return;
    }
    const struct file_stamp stamp = status.stamp;
    if (s->swept && !file_stamp_equal(&stamp, &n->stamp) && (n->presence != ABSENT || !n->checked))
        n->changed_at = s->now;
    if (status.type == TYPE_DIRECTORY) {
        if (n->presence == IS_FILE)
            forget(s, n);
        check_directory(s, n, &stamp);
    } else if (status.type == TYPE_REGULAR && (n->named_as || !n->parent)) {
        check_file(s, n, &stamp);
    } else {
        forget(s, n);
        set_problem(s, n,
                    !n->parent || (format_needs_only_name(n->named_as) && !log_is_known_by_content(n->named_as->log))
                        ? "not a regular file"
                        : NULL);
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
        n->recent = s->wall_now - file_stamp_modified(&n->stamp) < RECENT_SECONDS;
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

static void take_event(void *context, const struct change_event *event)
{
    struct scanner *const s = context;
    struct node *const n = map_get(&s->watched, (uint64_t)event->watch);
    s->everything = s->everything || event->overflowed;
    if (!n)
        return;
    if (event->ends_watch)
        unwatch(s, n);
    if (!event->name || event->changes_listing) {
        n->relist = true;
        make_due(n);
    }
    VEC_EACH (i, &n->children)
        if (event->name && strcmp(n->children.at[i]->base, event->name) == 0)
            make_due(n->children.at[i]);
}

double scanner_poll(struct scanner *s, bool everything)
{
    double next = INFINITY;
    s->everything = everything;
    s->now = clock_steady();
    s->wall_now = clock_wall();
    if (s->inotify >= 0)
        change_events_take(s->inotify, take_event, s);
    VEC_EACH (i, &s->roots) {
        visit(s, s->roots.at[i]);
        next = fmin(next, s->roots.at[i]->subtree_due);
    }
    s->swept = true;
    return next;
}

struct scanner *scanner_create(const char *const *paths, size_t count, bool use_inotify, file_change_handler *handler,
                               void *context)
{
    struct scanner *const s = xcalloc(1, sizeof *s);
    s->handler = handler;
    s->context = context;
    s->inotify = use_inotify ? change_events_open() : -1;
    for (size_t i = 0; i < count; i++) {
        char *const path = xstrdup(paths[i]);
        for (size_t len = strlen(path); len > 1 && path[len - 1] == '/'; len--)
            path[len - 1] = '\0';
        struct node *const root = make_node(s, NULL, path);
        /* A PATH is judged by its content, unless that may be yet to come. */
        root->named_as = format_by_name(root->base);
        if (root->named_as && root->named_as->log && log_is_known_by_content(root->named_as->log))
            root->named_as = NULL;
        root->run = count > 1 ? root->path : name_of(".");
        VEC_PUSH(&s->roots, root);
        free(path);
    }
    return s;
}

static void ignore_change(void *context, const struct file_change *change)
{
    (void)context;
    (void)change;
}

void scanner_destroy(struct scanner *s)
{
    s->handler = ignore_change;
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
