#include "model/jobs/jobs.h"

#include "model/jobs/by_curve.h"
#include "model/jobs/by_place.h"
#include "model/jobs/by_process.h"
#include "model/jobs/choose.h"
#include "model/jobs/job_directory.h"

struct jobs {
    source_list sources; /* the first `sorted` are in order of name */
    size_t sorted;
    struct pairs pairs;
    uint32_t kinds; /* that any source has had */
    bool is_stale;  /* the pairs must be found again */
    bool has_news, were_apart;
};

struct jobs *jobs_create(void)
{
    return xcalloc(1, sizeof(struct jobs));
}

static bool has_several_kinds(const struct jobs *j)
{
    return j->kinds & (j->kinds - 1);
}

void jobs_note_change(struct jobs *j, struct file_set *set)
{
    const bool is_new = !set->source;
    const uint64_t digest = is_new ? 0 : set->source->digest;
    job_source_refresh(set, has_several_kinds(j));
    if (is_new)
        VEC_PUSH(&j->sources, set->source);
    j->kinds |= set->source->kinds;
    j->is_stale = j->is_stale || digest != set->source->digest;
    j->has_news = true;
}

void jobs_note_removal(struct jobs *j, struct file_set *set)
{
    if (!set->source)
        return;
    set->source->set = NULL;
    j->is_stale = true;
}

static int compare_sources(const void *a, const void *b)
{
    return name_compare((*(struct job_source *const *)a)->set->name, (*(struct job_source *const *)b)->set->name);
}

static void order_sources(struct jobs *j)
{
    const size_t were_sorted = j->sorted;
    size_t kept = 0;
    VEC_EACH (i, &j->sources) {
        if (j->sources.at[i]->set) {
            j->sources.at[kept++] = j->sources.at[i];
        } else {
            job_source_free(j->sources.at[i]);
            j->sorted -= i < were_sorted;
        }
    }
    j->sources.len = kept;
    vec_merge_tail((void *)j->sources.at, j->sorted, kept, sizeof *j->sources.at, compare_sources);
    j->sorted = kept;
}

/* Whether there is any evidence to look for. A sweep that has only event files has none. */
static bool may_join(const struct jobs *j)
{
    bool found = has_several_kinds(j);
    for (size_t i = 0; !found && i < j->sources.len; i++)
        found = j->sources.at[i]->marked || j->sources.at[i]->outputs.len ||
                (j->sources.at[i]->is_console && j->sources.at[i]->has_process);
    return found;
}

static bool is_same_membership(struct membership a, struct membership b)
{
    return a.job == b.job && a.partner == b.partner && a.position == b.position && a.reasons == b.reasons &&
           a.is_earlier_try == b.is_earlier_try && a.is_echo == b.is_echo;
}

static void apply(struct jobs *j, const struct choice_of_jobs *choice, set_list *changed)
{
    VEC_EACH (i, &j->sources) {
        struct file_set *const set = j->sources.at[i]->set;
        const uint32_t index = j->sources.at[i]->index;
        const struct membership now = index == UINT32_MAX ? (struct membership){0} : choice->memberships[index];
        if (!is_same_membership(set->membership, now))
            VEC_PUSH(changed, set);
        set->membership = now;
        set->offered.len = 0;
    }
    VEC_EACH (i, &choice->offers)
        VEC_PUSH(&choice->offers.at[i].to->set->offered, choice->offers.at[i].console->set);
}

bool jobs_update(struct jobs *j, bool apart, set_list *changed)
{
    const bool was_stale = j->is_stale;
    const bool is_stale = was_stale || apart != j->were_apart || (j->has_news && pairs_judge(&j->pairs));
    j->is_stale = j->has_news = false;
    j->were_apart = apart;
    if (!is_stale)
        return false;
    order_sources(j);
    const bool joins = !apart && may_join(j);
    source_list taking_part = {0};
    VEC_EACH (i, &j->sources) {
        struct job_source *const s = j->sources.at[i];
        s->index = joins && source_takes_part(s) && !set_is_auxiliary(s->set) ? (uint32_t)taking_part.len : UINT32_MAX;
        if (s->index != UINT32_MAX)
            VEC_PUSH(&taking_part, s);
    }
    pairs_begin(&j->pairs);
    pair_by_place(&taking_part, &j->pairs);
    pair_by_process(&taking_part, &j->pairs);
    for (size_t i = 0; has_several_kinds(j) && i < taking_part.len; i++)
        job_source_analyse(taking_part.at[i]);
    if (has_several_kinds(j))
        pair_by_curve(&taking_part, &j->pairs);
    pairs_end(&j->pairs);
    struct choice_of_jobs choice = choose_jobs(&taking_part, &j->pairs);
    apply(j, &choice, changed);
    free(choice.memberships);
    VEC_FREE(&choice.offers);
    VEC_FREE(&taking_part);
    return was_stale;
}

void jobs_free(struct jobs *j)
{
    VEC_EACH (i, &j->sources)
        job_source_free(j->sources.at[i]);
    VEC_FREE(&j->sources);
    pairs_free(&j->pairs);
    free(j);
}
