#include "analysis/silence.h"

#include <math.h>

/* Writers may buffer events for two minutes. After a few writes have been observed, their pauses are known. */
enum { FLUSH_SECONDS = 150, LEAST_PATIENCE_SECONDS = 30, WRITES_TO_KNOW_PAUSES = 4, GAPS_OF_PATIENCE = 3 };

struct silence run_silence(const struct run *run)
{
    return (struct silence){run->updated, run->writes_seen >= WRITES_TO_KNOW_PAUSES
                                              ? fmax(LEAST_PATIENCE_SECONDS, GAPS_OF_PATIENCE * run->write_gap)
                                              : FLUSH_SECONDS + GAPS_OF_PATIENCE * run->logging_interval};
}

struct related_activity related_activity_find(const struct model *m)
{
    struct related_activity all = {0};
    VEC_EACH (i, &m->runs)
        for (const struct run *above = m->runs.at[i]->relations.above; above; above = above->relations.above)
            map_put_const(&all.newest_under, map_key(above),
                          run_written_later(map_get(&all.newest_under, map_key(above)), m->runs.at[i]));
    return all;
}

double related_activity_of(const struct related_activity *all, const struct run *run)
{
    const struct run *newest =
        run_written_later(run_written_later(run, run->relations.training), run->relations.validation);
    for (const struct run *above = run->relations.above; above; above = above->relations.above)
        newest = run_written_later(newest, above);
    return run_written_later(newest, map_get(&all->newest_under, map_key(run)))->updated;
}

void related_activity_free(struct related_activity *all)
{
    map_free(&all->newest_under);
}
