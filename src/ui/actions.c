#include "ui/actions.h"

#include "base/text.h"

#define AS_INFO(id, ...) [ACT_##id] = {__VA_ARGS__},
static const struct action_info table[ACT_COUNT] = {[ACT_NONE] = {"", "", NULL}, ACTIONS(AS_INFO)};

const struct action_info *action_info(enum action action)
{
    return &table[action];
}

enum action action_for_key(const char *key)
{
    for (size_t i = 0; i < ACT_COUNT; i++)
        for (struct bytes keys = bytes_of(table[i].keys); keys.len;)
            if (bytes_is(bytes_cut(&keys, ' '), key))
                return (enum action)i;
    return ACT_NONE;
}

struct bytes action_key(enum action action)
{
    struct bytes keys = bytes_of(table[action].keys);
    const struct bytes key = bytes_cut(&keys, ' ');
    /* In ASCII the arrows would look like < and >, which are other keys. */
    if (text_is_ascii() && (action == ACT_LEFT || action == ACT_RIGHT))
        return keys;
    return action == ACT_LEFT ? bytes_of("←") : action == ACT_RIGHT ? bytes_of("→") : key;
}
