#include "format/tfevents/event_name.h"

#include "base/number.h"

#include <ctype.h>

#define MARK "tfevents."

static bool starts_with_digit(struct bytes text)
{
    return text.len && isdigit(text.data[0]);
}

struct writer_claim event_name_claim(struct bytes base)
{
    enum { PARTS_OF_ADDRESS = 4 };
    const uint8_t *const mark = bytes_find(base, MARK);
    struct bytes rest = bytes_from(base, mark ? (size_t)(mark - base.data) + strlen(MARK) : base.len);
    rest.len -= bytes_ends(rest, ".gz") ? strlen(".gz") : 0;
    int64_t created;
    int64_t pid;
    if (!number_parse_whole(bytes_cut(&rest, '.'), 1, INT64_MAX, &created) || !rest.len)
        return (struct writer_claim){0};
    const struct bytes whole = rest;
    const bool is_address = number_parse_whole(bytes_cut(&rest, '.'), 0, UINT8_MAX, &pid);
    for (int i = 1; is_address && i < PARTS_OF_ADDRESS; i++)
        bytes_cut(&rest, '.');
    while (rest.len) {
        const struct bytes host = bytes_at(whole.data, (size_t)(rest.data - whole.data) - 1);
        if (number_parse_whole(bytes_cut(&rest, '.'), 1, INT32_MAX, &pid) && starts_with_digit(rest))
            return (struct writer_claim){name_intern(host), NULL, (int32_t)pid, (double)created};
    }
    return (struct writer_claim){name_intern(whole), .created = (double)created};
}
