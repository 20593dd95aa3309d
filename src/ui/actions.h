/* Key lookup, the help pane, the hints and the check on the manual all walk one table. */
#pragma once

#include "base/bytes.h"
#include "ui/action_table.h"

#define AS_ACTION_ID(id, ...) ACT_##id,
enum action { ACT_NONE, ACTIONS(AS_ACTION_ID) ACT_COUNT };
#undef AS_ACTION_ID

struct action_info {
    const char *keys; /* separated by spaces */
    const char *help;
    const char *heading; /* set on the first action of a group */
};

const struct action_info *action_info(enum action action);
enum action action_for_key(const char *key);
/* The key to show where there is room for just one. */
struct bytes action_key(enum action action);
