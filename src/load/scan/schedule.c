#include "load/scan/schedule.h"

#include "base/clock.h"
#include "load/scan/probe.h"

#include <math.h>

#define RECENT_SECONDS 600

/* Checks a second. */
static const double rates[ATTENTIONS] = {
    [ATTENTION_ANY] = 150, [ATTENTION_PARENT] = 100, [ATTENTION_RECENT] = 250, [ATTENTION_ACTIVE] = 400};
/* The directories of one depth share this rate too, each passing its part on to its children in equal shares. */
enum { LEVEL_RATE = 25 };

void schedule_set_attention(struct schedule *s, struct scan_node *n, enum attention attention, bool has)
{
    s->members[attention] = s->members[attention] - n->has_attention[attention] + has;
    n->has_attention[attention] = has;
}

/* An estimate of how many directories are at this node's depth: small for `logs`, and large for one class of a data
 * set. */
static double crowd_of(const struct scan_node *n)
{
    double crowd = 1;
    for (n = n->parent; n; n = n->parent)
        crowd *= MAX(n->subdirectories, 1);
    return crowd;
}

static double interval_for(const struct schedule *s, const struct scan_node *n)
{
    static const double shortest[ATTENTIONS] = {SCAN_QUIET_SECONDS, 1, SCAN_TICK_SECONDS, SCAN_TICK_SECONDS};
    /* So that a big tree is not checked in bursts. */
    const double spread = 0.75 + (double)(n->stamp.inode % 32) / 64;
    double interval =
        n->presence == IS_DIRECTORY ? fmax(SCAN_QUIET_SECONDS, crowd_of(n) / LEVEL_RATE) : (double)INFINITY;
    for (size_t i = 0; i < ATTENTIONS; i++)
        if (n->has_attention[i] || (!n->parent && i == ATTENTION_ACTIVE))
            interval = fmin(interval,
                            fmax(shortest[i], (i == ATTENTION_ACTIVE ? 1 : spread) * (double)s->members[i] / rates[i]));
    return interval;
}

static void put(struct schedule *s, size_t at, struct scan_node *n)
{
    s->heap.at[at] = n;
    n->heap_index = at;
}

/* Fills a gap in the heap with the node. */
static void sift(struct schedule *s, size_t at, struct scan_node *n)
{
    for (; at > 0 && s->heap.at[(at - 1) / 2]->due > n->due; at = (at - 1) / 2)
        put(s, at, s->heap.at[(at - 1) / 2]);
    for (size_t child; (child = 2 * at + 1) < s->heap.len; at = child) {
        child += child + 1 < s->heap.len && s->heap.at[child + 1]->due < s->heap.at[child]->due;
        if (s->heap.at[child]->due >= n->due)
            break;
        put(s, at, s->heap.at[child]);
    }
    put(s, at, n);
}

void schedule_later(struct schedule *s, struct scan_node *n, double now)
{
    schedule_set_attention(s, n, ATTENTION_ACTIVE, now - n->changed_at < RECENT_SECONDS);
    schedule_set_attention(s, n, ATTENTION_RECENT, clock_wall() - file_stamp_modified(&n->stamp) < RECENT_SECONDS);
    /* On a grid, so that nodes share their wake-ups. */
    n->due = floor((now + interval_for(s, n)) / SCAN_TICK_SECONDS) * SCAN_TICK_SECONDS;
    n->place = NODE_SCHEDULED;
    VEC_PUSH(&s->heap, n);
    sift(s, s->heap.len - 1, n);
}

void schedule_cancel(struct schedule *s, struct scan_node *n)
{
    if (n->place != NODE_SCHEDULED)
        return;
    struct scan_node *const last = s->heap.at[--s->heap.len];
    if (last != n)
        sift(s, n->heap_index, last);
    n->place = NODE_LOOSE;
}

void schedule_now(struct schedule *s, struct scan_node *n)
{
    enum { FEW = 64, MANY = 4096 };
    schedule_cancel(s, n);
    if (n->place != NODE_LOOSE)
        return;
    const double crowd = n->has_attention[ATTENTION_PARENT] ? 1 : crowd_of(n);
    n->place = NODE_QUEUED;
    const int lane = n->promises_run ? 0 : 1 + (crowd > FEW) + (crowd > MANY);
    VEC_PUSH(&n->root->lanes[lane].nodes, n);
}

double schedule_advance(struct schedule *s, double now)
{
    while (s->heap.len && s->heap.at[0]->due <= now)
        schedule_now(s, s->heap.at[0]);
    return s->heap.len ? s->heap.at[0]->due : (double)INFINITY;
}

struct scan_node *schedule_take(struct scan_root *root)
{
    for (struct lane *lane = root->lanes; lane < root->lanes + SCAN_LANES; lane++) {
        if (lane->taken < lane->nodes.len)
            return lane->nodes.at[lane->taken++];
        lane->taken = lane->nodes.len = 0;
    }
    return NULL;
}
