/* Tags that belong together: those that differ only in a number, as grad_norm/layer3 and grad_norm/layer4 do, and
 * failing that, those in one folder. All that is under system/ is one family. */
#pragma once

#include "model/series.h"

enum { SMALLEST_FAMILY = 6 };

struct tag_family {
    const struct name *name; /* with a star for the part that differs */
    size_t star_at;
    size_t first, count; /* among the members */
    bool is_system;
    bool numbered; /* its tags measure one thing, and can share a scale */
};

/* A zeroed one is empty. */
struct tag_families {
    VEC(struct tag_family) each;
    VEC(const struct series *) members; /* family by family, each in the order given */
    VEC(size_t) member_indices;         /* where those were among the series given */
    VEC(size_t) family_at;              /* for each series given, its family; SIZE_MAX if it has none */
};

/* The first `spared` series join no family of a folder. */
void tag_families_find(struct tag_families *f, const struct series *const *series, size_t count, size_t spared);
void tag_families_free(struct tag_families *f);

/* NULL if the series at that index has none. */
static inline const struct tag_family *tag_family_of(const struct tag_families *f, size_t index)
{
    return index < f->family_at.len && f->family_at.at[index] != SIZE_MAX ? &f->each.at[f->family_at.at[index]] : NULL;
}

/* The part of a member's tag that the star replaces. */
struct bytes tag_family_part(const struct tag_family *family, const struct name *tag);
