#include "settings/last_visit.h"

#include "base/limits.h"
#include "query/runs/finding_text.h"

#include <inttypes.h>

/* STATE STEP FINDINGS NAME, with - for no findings. */
static bool parse_run(struct seen_run *out, struct bytes text)
{
    const struct bytes state = bytes_cut(&text, ' ');
    const struct bytes step = bytes_cut(&text, ' ');
    struct bytes findings = bytes_cut(&text, ' ');
    *out = (struct seen_run){name_intern(text)};
    while (out->state < RUN_STATES && !bytes_is(state, run_state_name(out->state)))
        out->state++;
    while (findings.len)
        out->findings |= finding_kind_named(bytes_cut(&findings, ','));
    return out->state < RUN_STATES && text.len && number_parse_whole(step, INT64_MIN, INT64_MAX, &out->step);
}

bool last_visit_take(struct last_visit *v, struct assignment a)
{
    int64_t time;
    struct seen_run run;
    if (name_is(a.key, "visit") && number_parse_whole(name_bytes(a.value), 1, INT64_C(1) << 40, &time))
        v->time = (double)time;
    if (name_is(a.key, "seen") && v->runs.len < LIMIT_SEEN_RUNS && parse_run(&run, name_bytes(a.value)))
        VEC_PUSH(&v->runs, run);
    return name_is(a.key, "visit") || name_is(a.key, "seen");
}

void last_visit_print(const struct last_visit *v, assignment_list *out)
{
    if (v->time <= 0)
        return;
    VEC_PUSH(out, (struct assignment){name_of("visit"), name_format("%.0f", ceil(v->time))});
    VEC_EACH (i, &v->runs) {
        const struct seen_run *const r = &v->runs.at[i];
        struct buffer text = {0};
        buffer_printf(&text, "%s %" PRId64 " %s ", run_state_name(r->state), r->step,
                      r->findings ? finding_kinds_name(r->findings)->text : "-");
        buffer_add(&text, name_bytes(r->name));
        VEC_PUSH(out, (struct assignment){name_of("seen"), name_of_buffer(&text)});
    }
}

const struct seen_run *last_visit_find(const struct last_visit *v, const struct name *run)
{
    VEC_EACH (i, &v->runs)
        if (v->runs.at[i].name == run)
            return &v->runs.at[i];
    return NULL;
}
