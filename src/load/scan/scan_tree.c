#include "load/scan/scan_tree.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/natural_order.h"
#include "base/path.h"
#include "format/log_format.h"
#include "format/table/log_names.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* A directory that keeps changing, with no new files of ours, waits this many times the cost of a listing before the
 * next. */
enum { RELISTING_SHARE = 150 };
/* Directories with more files than this have them checked only on their own schedule. */
enum { MOST_CHECKED_WITH_DIRECTORY = 256 };

static struct scan_node *make_node(struct scan_tree *t, struct scan_node *parent, const char *path)
{
    struct scan_node *const n = xmalloc(sizeof *n);
    *n = (struct scan_node){.parent = parent, .path = name_of(path), .watch = -1, .changed_at = -INFINITY};
    n->base = path_base(n->path->text);
    schedule_set_attention(&t->schedule, n, ATTENTION_ANY, true);
    return n;
}

static void report(const struct scan_tree *t, const struct scan_node *n, enum file_change_kind kind)
{
    const bool is_implied = !n->parent && n->root->is_implied;
    const bool has_key = n->owned && n->owned != n;
    const struct scan_node *const directory = (has_key ? n->owned : n)->parent;
    t->handler(t->context, &(struct file_change){kind, n->named_as, !n->parent && !is_implied, n->path,
                                                 directory ? directory->run : n->run,
                                                 has_key ? name_of(n->path->text + n->owned->path->len + 1) : NULL,
                                                 n->stamp, n->problem, is_implied, n->root->is_outside});
}

static void set_problem(const struct scan_tree *t, struct scan_node *n, const char *cause)
{
    const struct name *const problem = cause && (n->parent || !n->root->is_optional) ? name_of(cause) : NULL;
    if (problem != n->problem) {
        n->problem = problem;
        report(t, n, FILE_PROBLEM);
    }
}

static void look_now(struct scan_tree *t, struct scan_node *n)
{
    n->is_wanted_again = n->place == NODE_BEING_PROBED;
    schedule_now(&t->schedule, n);
}

static void sweep_node(struct scan_tree *t, struct scan_node *n)
{
    t->sweeping += !n->is_swept;
    n->is_swept = true;
    n->sweep = t->sweep;
    look_now(t, n);
}

static void sweep_subtree(struct scan_tree *t, struct scan_node *n)
{
    sweep_node(t, n);
    VEC_EACH (i, &n->children)
        sweep_subtree(t, n->children.at[i]);
}

/* Two paths to one directory get the same watch, which the later takes over. `n` is NULL if it is gone. */
static void take_watch(struct scan_tree *t, struct scan_node *n, int watch)
{
    struct scan_node *const holder = map_get(&t->watched, (uint64_t)watch);
    t->watches.spent -= holder || !n;
    if (holder && n)
        holder->watch = -1;
    if (n) {
        n->watch = watch;
        map_put(&t->watched, (uint64_t)watch, n);
    } else if (!holder) {
        change_events_unwatch(t->watches.queue, watch);
    }
}

static void unwatch(struct scan_tree *t, struct scan_node *n)
{
    if (n->watch < 0)
        return;
    change_events_unwatch(t->watches.queue, n->watch);
    map_put(&t->watched, (uint64_t)n->watch, NULL);
    t->watches.spent--;
    n->watch = -1;
}

static void remove_node(struct scan_tree *t, struct scan_node *n);

static void forget(struct scan_tree *t, struct scan_node *n)
{
    if (n->presence == IS_FILE)
        report(t, n, FILE_GONE);
    VEC_EACH (i, &n->children)
        remove_node(t, n->children.at[i]);
    VEC_FREE(&n->children);
    unwatch(t, n);
    if (n->links_here)
        --*n->links_here;
    n->links_here = NULL;
    n->presence = ABSENT;
    n->stamp = (struct file_stamp){0};
}

static void remove_node(struct scan_tree *t, struct scan_node *n)
{
    forget(t, n);
    set_problem(t, n, NULL);
    for (size_t i = 0; i < ATTENTIONS; i++)
        schedule_set_attention(&t->schedule, n, (enum attention)i, false);
    schedule_cancel(&t->schedule, n);
    t->sweeping -= n->is_swept;
    n->is_removed = true;
    if (n->place == NODE_LOOSE)
        free(n);
}

static struct scan_node *make_child(struct scan_tree *t, struct scan_node *parent, const struct entry *entry,
                                    enum text_search search)
{
    char *const path = xformat("%s/%s", name_is(parent->path, "/") ? "" : parent->path->text, entry->base);
    char *const run = parent->parent || t->has_several ? xformat("%s/%s", parent->run->text, entry->base) : NULL;
    struct scan_node *const child = make_node(t, parent, path);
    child->root = parent->root;
    child->owned = parent->owned;
    child->named_as = entry->named_as;
    child->search = entry->type == TYPE_REGULAR ? search : text_search_in(name_bytes(child->path), search);
    child->is_link = entry->type != TYPE_DIRECTORY;
    child->is_listed_as_file = entry->type != TYPE_DIRECTORY && entry->named_as;
    child->promises_run = child->is_listed_as_file && name_promises_run(entry->named_as, entry->base);
    child->is_late = parent->checked || parent->is_late;
    /* A file's run is its directory's. */
    child->run = entry->type == TYPE_REGULAR ? parent->run : name_of(run ? run : entry->base);
    free(run);
    free(path);
    return child;
}

/* Returns whether any has come or gone. */
static bool merge_children(struct scan_tree *t, struct scan_node *n, const struct probe *p)
{
    struct scan_node **const old = n->children.at;
    const size_t old_len = n->children.len;
    size_t at = 0;
    size_t kept = 0;
    n->children.at = NULL;
    n->children.len = n->children.cap = n->subdirectories = 0;
    VEC_EACH (i, &p->entries) {
        const struct entry *const entry = &p->entries.at[i];
        while (at < old_len && strcmp(old[at]->base, entry->base) != 0 &&
               natural_compare(bytes_of(old[at]->base), bytes_of(entry->base)) < 0)
            remove_node(t, old[at++]);
        if (at < old_len && strcmp(old[at]->base, entry->base) == 0 && old[at]->run == n->run &&
            entry->type != TYPE_REGULAR)
            remove_node(t, old[at++]); /* it was a plain file, and may now need a run's name of its own */
        const bool is_known = at < old_len && strcmp(old[at]->base, entry->base) == 0;
        VEC_PUSH(&n->children,
                 is_known ? old[at++] : make_child(t, n, entry, p->has_data_folders ? SEARCH_USUAL : n->search));
        n->subdirectories += !VEC_LAST(&n->children)->is_listed_as_file;
        kept += is_known;
    }
    while (at < old_len)
        remove_node(t, old[at++]);
    free(old);
    return kept != old_len || kept != n->children.len;
}

/* Refuses loops, and webs of links that would lead to one directory by countless ways. */
static bool may_enter(struct scan_tree *t, struct scan_node *n, const struct file_stamp *stamp)
{
    for (const struct scan_node *above = n->parent; above; above = above->parent)
        if (above->stamp.inode == stamp->inode && above->stamp.device == stamp->device)
            return false;
    if (!n->is_link || n->links_here)
        return true;
    const uint64_t key = stamp->inode ^ stamp->device << 40;
    if (!map_get(&t->link_counts, key))
        map_put(&t->link_counts, key, xcalloc(1, sizeof(uint32_t)));
    uint32_t *const count = map_get(&t->link_counts, key);
    if (*count >= LIMIT_LINKS_TO_DIRECTORY)
        return false;
    ++*count;
    n->links_here = count;
    return true;
}

/* The next run is likely to appear beside this one, or beside a directory above it. */
static void note_run(struct scan_tree *t, const struct scan_node *directory)
{
    for (struct scan_node *n = directory->parent; n && !n->has_attention[ATTENTION_PARENT]; n = n->parent) {
        schedule_set_attention(&t->schedule, n, ATTENTION_PARENT, true);
        if (t->mode == WATCH_ONCE)
            continue;
        n->relist = n->relist || (n->watch < 0 && t->watches.queue >= 0); /* it qualifies for a watch */
        look_now(t, n);
    }
}

static void take_listing(struct scan_tree *t, struct scan_node *n, const struct probe_item *item, bool is_other)
{
    const struct probe *const p = &item->probe;
    const bool has_changed = !file_stamp_equal(&p->status.stamp, &n->stamp);
    const bool just_changed = fabs(clock_wall() - file_stamp_modified(&p->status.stamp)) < SCAN_QUIET_SECONDS;
    n->stamp = p->status.stamp;
    set_problem(t, n, p->listing_failure ? error_describe(p->listing_failure) : NULL);
    const bool has_news = !p->listing_failure && merge_children(t, n, p);
    n->lists_after = (has_changed || p->is_too_early) && !has_news ? t->now + p->listing_cost * RELISTING_SHARE : 0;
    /* A change within the same tick of the clock as this listing would not show in the stamp. */
    n->has_data_texts = p->has_data_texts || p->is_too_early;
    n->is_unsure = p->listing_failure || p->is_too_early || (has_changed && (n->checked || just_changed));
    const bool checks_files = has_changed && n->children.len - n->subdirectories <= MOST_CHECKED_WITH_DIRECTORY;
    VEC_EACH (i, &n->children) {
        struct scan_node *const child = n->children.at[i];
        if (item->is_swept && child->sweep != t->sweep)
            sweep_subtree(t, child);
        else if (!child->checked || is_other || (checks_files && child->presence != IS_DIRECTORY))
            look_now(t, child);
    }
    if (p->leads_to_logs)
        note_run(t, n);
}

static void take_directory(struct scan_tree *t, struct scan_node *n, const struct probe_item *item)
{
    const struct probe *const p = &item->probe;
    const bool is_other = n->presence != IS_DIRECTORY || p->status.stamp.inode != n->stamp.inode;
    if (n->presence == IS_FILE)
        forget(t, n);
    n->is_refused = is_other && !may_enter(t, n, &p->status.stamp);
    if (n->is_refused) {
        forget(t, n);
        n->stamp = p->status.stamp;
        return;
    }
    if (p->owner && !n->owned) {
        n->owned = n;
        n->named_as = p->owner;
    }
    n->presence = IS_DIRECTORY;
    if (p->has_listed) {
        take_listing(t, n, item, is_other);
    } else if (is_other) {
        n->relist = true;
        look_now(t, n);
    }
}

static void take_file(struct scan_tree *t, struct scan_node *n, const struct probe_item *item)
{
    if (n->presence == IS_DIRECTORY)
        forget(t, n);
    const bool has_changed = !file_stamp_equal(&item->probe.status.stamp, &n->stamp);
    n->presence = IS_FILE;
    n->stamp = item->probe.status.stamp;
    set_problem(t, n, NULL);
    if (has_changed || item->is_swept)
        report(t, n, FILE_CHANGED);
}

static bool must_be_log(const struct scan_node *n)
{
    return format_needs_only_name(n->named_as) && !log_is_known_by_content(n->named_as->log);
}

static void take_probe(struct scan_tree *t, struct scan_node *n, const struct probe_item *item)
{
    const struct probe *const p = &item->probe;
    const bool is_gone = p->failure == ENOENT || p->failure == ENOTDIR || p->failure == ELOOP;
    n->path = p->path;
    if (!p->failure && (n->checked ? n->presence != ABSENT : n->is_late) &&
        !file_stamp_equal(&p->status.stamp, &n->stamp))
        n->changed_at = t->now;
    if (is_gone) {
        forget(t, n);
        set_problem(t, n,
                    !n->parent       ? error_describe(p->failure)
                    : p->is_lost_log ? "a link that leads nowhere"
                                     : NULL);
    } else if (p->failure) {
        set_problem(t, n, error_describe(p->failure));
    } else if (p->status.type == TYPE_DIRECTORY) {
        take_directory(t, n, item);
    } else if (p->status.type == TYPE_REGULAR && (n->named_as || !n->parent)) {
        take_file(t, n, item);
    } else {
        forget(t, n);
        set_problem(t, n, !n->parent || must_be_log(n) ? "not a regular file" : NULL);
    }
    if (p->watch >= 0 && p->watch != n->watch && n->presence != ABSENT)
        unwatch(t, n);
    if (p->watch >= 0)
        take_watch(t, n->presence != ABSENT ? n : NULL, p->watch);
    n->checked = true;
}

static struct scan_root *add_root(struct scan_tree *t, const struct name *path, const struct scan_node *implied_by)
{
    struct scan_root *const root = xcalloc(1, sizeof *root);
    VEC_PUSH(&t->roots, root);
    struct scan_node *const n = root->node = make_node(t, NULL, path->text);
    root->is_implied = root->is_optional = implied_by != NULL;
    n->root = root;
    n->run = implied_by ? implied_by->run : t->has_several ? n->path : name_of(".");
    /* A PATH is judged by its content, unless that may be yet to come. */
    n->named_as = format_by_name(n->base);
    if (!implied_by && n->named_as && n->named_as->log && log_is_known_by_content(n->named_as->log))
        n->named_as = NULL;
    return root;
}

void scan_tree_add_later_root(struct scan_tree *t, const struct name *path, bool is_outside)
{
    struct scan_root *const root = add_root(t, path, NULL);
    root->is_optional = true;
    root->is_outside = is_outside;
    root->node->run = path;
    root->node->named_as = is_outside ? &formats[FORMAT_TEXT_LOG] : root->node->named_as;
    sweep_node(t, root->node);
}

void scan_tree_add_roots(struct scan_tree *t, struct scan_paths paths)
{
    struct map given = {0};
    VEC(const struct name *) kept = {0};
    for (size_t i = 0; i < paths.count; i++)
        map_put(&given, map_key(name_of(paths.at[i])), t);
    /* NAME.out and NAME.err are one log, whichever of them is given. */
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes path = bytes_of(paths.at[i]);
        while (path.len > 1 && bytes_ends(path, "/"))
            path.len--;
        if (!bytes_ends(path, ".err") || !map_get(&given, map_key(log_name_other_stream(path))))
            VEC_PUSH(&kept, name_intern(path));
    }
    t->has_several = kept.len != 1 || paths.are_among_others;
    VEC_EACH (i, &kept) {
        const struct name *const other = log_name_other_stream(name_bytes(kept.at[i]));
        const struct scan_root *const root = add_root(t, kept.at[i], NULL);
        if (other)
            add_root(t, other, root->node);
    }
    VEC_FREE(&kept);
    map_free(&given);
}

void scan_tree_sweep(struct scan_tree *t)
{
    t->sweep++;
    VEC_EACH (i, &t->roots)
        sweep_subtree(t, t->roots.at[i]->node);
}

static int compare_to_child(const void *base, const void *child)
{
    return natural_compare(bytes_of(base), bytes_of((*(const struct scan_node *const *)child)->base));
}

void scan_tree_take_event(void *context, const struct change_event *event)
{
    struct scan_tree *const t = context;
    struct scan_node *const n = map_get(&t->watched, (uint64_t)event->watch);
    if (event->overflowed)
        scan_tree_sweep(t);
    if (!n)
        return;
    if (event->ends_watch)
        unwatch(t, n);
    struct scan_node *const *const child =
        event->name && n->children.len
            ? bsearch(event->name, n->children.at, n->children.len, sizeof *n->children.at, compare_to_child)
            : NULL;
    if (child)
        look_now(t, *child);
    /* Anything else, such as a link, is found when the directory's stamp is next looked at. */
    if (!event->name || (event->changes_listing &&
                         (child || probe_would_list(n->owned ? n->named_as : NULL,
                                                    MAX(n->search, n->has_data_texts ? SEARCH_USUAL : SEARCH_ALL),
                                                    event->name, event->is_directory)))) {
        n->relist = true;
        look_now(t, n);
    }
}

struct probe_item scan_tree_begin_probe(const struct scan_tree *t, struct scan_node *n)
{
    const bool may_list = t->now >= n->lists_after && !n->is_refused;
    const bool must_list = !n->is_refused && (n->is_swept || n->relist || (n->is_unsure && may_list));
    const struct probe_item item = {
        n,
        {n->path, n->stamp, n->owned ? n->named_as : NULL,
         must_list  ? LIST_ALWAYS
         : may_list ? LIST_IF_CHANGED
                    : LIST_IF_OTHER,
         .is_root = !n->parent, .is_first = !n->checked, .is_watched = n->watch >= 0 || n->is_refused,
         .leads_to_logs = n->has_attention[ATTENTION_PARENT], .must_be_log = must_be_log(n), .search = n->search},
        n->is_swept};
    n->place = NODE_BEING_PROBED;
    n->is_swept = n->relist = n->is_wanted_again = false;
    return item;
}

void scan_tree_end_probe(struct scan_tree *t, struct probe_item *item, bool was_run)
{
    struct scan_node *const n = item->node;
    t->sweeping -= item->is_swept;
    if (n->is_removed) {
        if (was_run && item->probe.watch >= 0)
            take_watch(t, NULL, item->probe.watch);
        free(n);
        return;
    }
    if (was_run)
        take_probe(t, n, item);
    n->place = NODE_LOOSE;
    n->relist = n->relist || (!was_run && item->probe.need == LIST_ALWAYS);
    if (!was_run && item->is_swept)
        sweep_node(t, n);
    else if (!was_run || n->is_wanted_again)
        look_now(t, n);
    else if (t->mode != WATCH_ONCE)
        schedule_later(&t->schedule, n, t->now);
}

static void ignore_change(void *context, const struct file_change *change)
{
    (void)context;
    (void)change;
}

void scan_tree_remove_all(struct scan_tree *t)
{
    t->handler = ignore_change;
    VEC_EACH (i, &t->roots)
        remove_node(t, t->roots.at[i]->node);
}

void scan_tree_free(struct scan_tree *t)
{
    VEC_EACH (at, &t->roots) {
        struct scan_root *const root = t->roots.at[at];
        for (struct scan_node *n; (n = schedule_take(root));)
            free(n);
        for (size_t i = 0; i < SCAN_LANES; i++)
            VEC_FREE(&root->lanes[i].nodes);
        free(root);
    }
    VEC_FREE(&t->schedule.heap);
    map_free(&t->watched);
    map_free_values(&t->link_counts);
    if (t->watches.queue >= 0)
        close(t->watches.queue);
    VEC_FREE(&t->roots);
}
