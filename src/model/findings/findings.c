#include "model/findings/findings.h"

#include "base/hash.h"
#include "model/findings/rules.h"
#include "model/findings/subjects.h"

/* A shorter series is read anew, which takes less than keeping its digest would be worth. */
enum { SHORTEST_KEPT = 4096 };

struct diagnosis {
    uint64_t signature; /* of what the findings were made from; 0 at first */
    finding_vector findings;
    bool has_loss;
    struct digest *kept[SUBJECTS];
};

const char *finding_name(enum finding_kind kind)
{
    static const char *const names[] = {"diverged", "not-learning", "overfit", "slowdown", "spike"};
    return names[kind];
}

static const struct digest *digest_of(const struct series *s, struct digest **kept, struct digest *scratch)
{
    if (!s)
        return NULL;
    const struct chain *const chain = series_current(s);
    if (!*kept && chain_count(chain) >= SHORTEST_KEPT) {
        *kept = xmalloc(sizeof **kept);
        digest_clear(*kept);
    }
    digest_clear(scratch);
    digest_update(*kept ? *kept : scratch, chain);
    if (*kept)
        chain_mark_move(&(*kept)->mark, chain, chain_count(chain));
    return *kept ? *kept : scratch;
}

static void diagnose(const struct run *run, struct diagnosis *d)
{
    const struct subjects subjects = subjects_choose(run);
    const struct series *const *const of = subjects.of;
    const struct digest *digests[SUBJECTS];
    struct digest scratch[SUBJECTS];
    struct training t;
    struct course part;
    for (enum subject i = 0; i < SUBJECTS; i++)
        digests[i] = i && of[i] == of[0] ? digests[0] : digest_of(of[i], &d->kept[i], &scratch[i]);
    t.run = run;
    t.has_growing_weight = subjects.has_growing_weight;
    course_set(&t.loss, of[SUBJECT_LOSS], digests[SUBJECT_LOSS]);
    course_set(&t.validation, of[SUBJECT_VALIDATION], digests[SUBJECT_VALIDATION]);
    course_set(&t.rate, of[SUBJECT_RATE], digests[SUBJECT_RATE]);
    course_set(&part, of[SUBJECT_LOSS_PART], digests[SUBJECT_LOSS_PART]);
    d->findings.len = 0;
    /* Each of these explains what the next would find. */
    if (t.loss.series)
        find_divergence(&t, &d->findings);
    if (t.loss.series && !d->findings.len)
        find_plateau_cause(&t, &d->findings);
    if (t.loss.series && !d->findings.len)
        find_overfitting(&t, &d->findings);
    if (!d->findings.len)
        find_blow_up(&part, &d->findings);
    if (!d->findings.len)
        find_blow_up(&t.validation, &d->findings);
    d->has_loss = t.loss.series || d->findings.len;
    if (of[SUBJECT_PACE])
        find_slowdown(of[SUBJECT_PACE], digests[SUBJECT_PACE], &d->findings);
    if (t.loss.series)
        find_spikes(&t, &d->findings);
}

static uint64_t signature_of(const struct run *run)
{
    const struct run_relations *const r = &run->relations;
    return 1 | hash_mix(hash_mix(run->version, r->validation ? r->validation->version : r->training != NULL),
                        hash_mix(map_key(r->above), map_key(r->hparams_run)));
}

bool run_findings_are_ready(const struct run *run)
{
    return run->diagnosis->signature == signature_of(run);
}

struct finding_list run_known_findings(const struct run *run)
{
    return (struct finding_list){run->diagnosis->findings.at, run->diagnosis->findings.len};
}

struct finding_list run_findings(const struct run *run)
{
    struct diagnosis *const d = run->diagnosis;
    if (!run_findings_are_ready(run))
        diagnose(run, d);
    d->signature = signature_of(run);
    return run_known_findings(run);
}

bool run_loss_is_judged(const struct run *run)
{
    const struct run *const judged = run->relations.training ? run->relations.training : run;
    run_findings(judged);
    return judged->diagnosis->has_loss;
}

struct diagnosis *diagnosis_create(void)
{
    return xcalloc(1, sizeof(struct diagnosis));
}

void diagnosis_free(struct diagnosis *d)
{
    for (enum subject i = 0; i < SUBJECTS; i++)
        free(d->kept[i]);
    VEC_FREE(&d->findings);
    free(d);
}
