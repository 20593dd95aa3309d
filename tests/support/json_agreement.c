#include "support/json_agreement.h"

#include <math.h>

static bool is_repeated_later(const struct scanned *member)
{
    for (const struct scanned *at = scanned_next(member); at; at = scanned_next(at))
        if (bytes_equal(at->key, member->key))
            return true;
    return false;
}

static bool members_agree(const struct scanned *ours, json_object *theirs)
{
    size_t count = 0;
    for (const struct scanned *at = scanned_first_member(ours); at; at = scanned_next(at))
        if (at->key.len && memchr(at->key.data, '\0', at->key.len))
            return true;
    for (const struct scanned *at = scanned_first_member(ours); at; at = scanned_next(at)) {
        if (is_repeated_later(at))
            continue;
        const struct lh_entry *member = json_members(theirs);
        while (member && !bytes_is(at->key, json_key(member)))
            member = lh_entry_next(member);
        if (!member || !json_agrees(at, lh_entry_v(member)))
            return false;
        count++;
    }
    return count == (size_t)json_object_object_length(theirs);
}

static bool items_agree(const struct scanned *ours, json_object *theirs)
{
    size_t count = 0;
    for (const struct scanned *at = scanned_first_item(ours); at; at = scanned_next(at))
        if (!json_agrees(at, json_item(theirs, count++)))
            return false;
    return count == ours->count && count == json_length(theirs);
}

static bool numbers_agree(double ours, json_object *theirs)
{
    const double real = json_object_get_double(theirs);
    return ours == real || (isnan(ours) && isnan(real)) ||
           (json_object_is_type(theirs, json_type_int) && fabs(ours) >= 0x1p63);
}

bool json_agrees(const struct scanned *ours, json_object *theirs)
{
    switch (ours->kind) {
    case SCANNED_NULL:
        return !theirs;
    case SCANNED_FALSE:
    case SCANNED_TRUE:
        return json_object_is_type(theirs, json_type_boolean) &&
               json_object_get_boolean(theirs) == (ours->kind == SCANNED_TRUE);
    case SCANNED_NUMBER:
        return json_is_number(theirs) && numbers_agree(ours->number, theirs);
    case SCANNED_STRING:
        return json_object_is_type(theirs, json_type_string) &&
               bytes_equal(ours->text, bytes_at(json_text(theirs), (size_t)json_object_get_string_len(theirs)));
    case SCANNED_ARRAY:
        return json_object_is_type(theirs, json_type_array) && items_agree(ours, theirs);
    case SCANNED_OBJECT:
        return json_object_is_type(theirs, json_type_object) && members_agree(ours, theirs);
    }
    return false;
}
