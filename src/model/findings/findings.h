/* What is wrong with a run's curves. man/findings.roff has the rules. Main thread only. */
#pragma once

#include "model/model.h"

/* The gravest first. */
enum finding_kind { FINDING_DIVERGED, FINDING_NOT_LEARNING, FINDING_OVERFIT, FINDING_SLOWDOWN, FINDING_SPIKE };
enum { FINDING_KINDS = FINDING_SPIKE + 1 };

/* Why a loss is not learning. */
enum plateau_cause { PLATEAU_FROM_START, PLATEAU_WITHOUT_RATE, PLATEAU_EXACTLY };

struct finding {
    enum finding_kind kind;
    enum plateau_cause plateau_cause;
    const struct name *tag;
    int64_t step;      /* at which it began */
    int64_t peak_step; /* of a spike's peak */
    /* The tag's level before and after; a spike's peak; for a slowdown, steps a second. `before` is NaN for a loss that
     * has stopped being a number. */
    double before, after;
    double training_before, training_after; /* while validation worsened */
};

struct finding_list {
    const struct finding *at;
    size_t len;
};

/* The gravest first, and then in order of step. Valid until the model changes. Nothing is worked out until this is
 * called, and then only if the curves have changed. */
struct finding_list run_findings(const struct run *run);
/* Whether run_findings would have no work to do. */
bool run_findings_are_ready(const struct run *run);
/* What run_findings last gave, which takes no time. */
struct finding_list run_known_findings(const struct run *run);
/* Whether the rules for a loss apply to it, or to the run that it validates. */
bool run_loss_is_judged(const struct run *run);
const char *finding_name(enum finding_kind kind);

/* Internal to the model. */
struct diagnosis *diagnosis_create(void);
void diagnosis_free(struct diagnosis *d);
