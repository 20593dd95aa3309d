/* The rules, each of which appends what it finds. Internal to the findings. */
#pragma once

#include "model/findings/course.h"
#include "model/findings/findings.h"

typedef VEC(struct finding) finding_vector;

struct training {
    const struct run *run;
    struct course loss, validation, rate; /* `rate` is the learning rate */
    bool has_growing_weight;
};

/* A curve has blown up if it ends at this many times its starting level. */
enum { BLOWN_UP = 10 };

void find_divergence(const struct training *t, finding_vector *out);
void find_blow_up(const struct course *c, finding_vector *out);
void find_plateau_cause(const struct training *t, finding_vector *out);
void find_overfitting(const struct training *t, finding_vector *out);
void find_spikes(const struct training *t, finding_vector *out);
void find_slowdown(const struct series *s, const struct digest *d, finding_vector *out);

/* Whether, between those stretches of the loss, the learning rate went back up to a value that it had before. */
bool schedule_restarts(const struct training *t, size_t from, size_t to);
/* Whether the learning rate is still rising. */
bool schedule_warms_up(const struct training *t);
