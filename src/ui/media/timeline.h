/* Which entry of a series is shown, and the row that says so. It keeps to a step as the series changes, or else
 * follows the last entry. */
#pragma once

#include "ui/ui_state.h"

struct timeline_position {
    bool pinned;
    int64_t step;
};

struct timeline {
    struct timeline_position wanted, before_typing;
    const struct series *series; /* NULL if there is none */
    uint64_t index;
    struct entry_ref ref; /* of that entry */

    struct field field;
    struct area row, track;
};

void timeline_init(struct timeline *t);
void timeline_sync(struct timeline *t, const struct series *s);
/* The entry of another series that goes with the one shown. */
struct entry_ref timeline_entry_of(const struct timeline *t, const struct series *s);
void timeline_go(struct timeline *t, uint64_t index);

/* `shown` gives the step and the time, and lags while an entry is being read. */
void timeline_draw(const struct timeline *t, const struct entry_ref *shown);
/* Takes the timeline's row off the bottom of the area. */
void timeline_place(struct timeline *t, struct area *a);
bool timeline_act(struct timeline *t, struct ui_state *ui, enum action action);
/* Takes clicks on its row, and the wheel anywhere. */
bool timeline_point(struct timeline *t, struct pointer pointer);
