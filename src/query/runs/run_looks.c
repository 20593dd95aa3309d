#include "query/runs/run_looks.h"

#include "base/hash.h"
#include "base/path.h"
#include "query/runs/run_table.h"

#include <ctype.h>

static uint64_t sign(uint64_t signature, const struct name *name)
{
    return hash_mix(signature, map_key(name));
}

static void build(struct label_set *set, const name_list *names, const name_list *texts, const size_t *host_lens)
{
    short_names_build(&set->short_names, texts->at, host_lens, texts->len);
    map_free(&set->by_name);
    VEC_EACH (i, names)
        map_put(&set->by_name, map_key(names->at[i]), &set->short_names.names.at[i]);
}

/* W&B and MLflow end a run's name with its id. Empty if the name ends with nothing like one. */
static struct bytes short_id(const struct name *name)
{
    enum { ID_BYTES = 8, UUID_BYTES = 32 };
    size_t start = name->len;
    bool has_digit = false;
    for (; start && isalnum((uint8_t)name->text[start - 1]); start--)
        has_digit = has_digit || isdigit((uint8_t)name->text[start - 1]);
    const size_t len = name->len - start;
    return bytes_at(name->text + start, len == ID_BYTES || (has_digit && len == UUID_BYTES) ? ID_BYTES : 0);
}

/* Appends the run's id, or its whole name, to each title that is not unique. */
static void tell_apart(const struct run *const *runs, name_list *texts, bool by_id)
{
    struct map first = {0};
    struct map repeated = {0};
    struct buffer both = {0};
    VEC_EACH (i, texts) {
        const uint64_t key = map_key(texts->at[i]);
        map_put_const(map_get(&first, key) ? &repeated : &first, key, runs[i]);
    }
    VEC_EACH (i, texts) {
        const struct bytes more = by_id ? short_id(runs[i]->name) : name_bytes(runs[i]->name);
        if (texts->at[i] == runs[i]->name || !more.len || !map_get(&repeated, map_key(texts->at[i])))
            continue;
        buffer_truncate(&both, 0);
        buffer_printf(&both, "%s ", runs[i]->facts.title->text);
        buffer_add(&both, more);
        texts->at[i] = name_intern(buffer_bytes(&both));
    }
    buffer_free(&both);
    map_free(&first);
    map_free(&repeated);
}

bool title_is_generated(const struct run *run)
{
    const char *rest = run->facts.title->text;
    for (int words = 0; words < 2; words++) {
        const size_t len = strspn(rest, "abcdefghijklmnopqrstuvwxyz");
        if (len < strlen("owl") || rest[len] != '-')
            return name_is(run->facts.title, path_base(run->name->text)) ||
                   bytes_equal(name_bytes(run->facts.title), short_id(run->name));
        rest += len + 1;
    }
    return *rest && !rest[strspn(rest, "0123456789")];
}

/* A directory's name is better than one that a later source has made up. */
static const struct name *text_of(const struct run *run)
{
    if (run->facts.title && name_is(run->facts.title, path_base(run->name->text)))
        return run->name;
    return run->facts.title && (!run->has_borrowed_title || !title_is_generated(run)) ? run->facts.title : run->name;
}

/* Loggers let runs have the same title. */
static void list_texts(const struct run *const *runs, size_t count, name_list *texts)
{
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(texts, text_of(runs[i]));
    tell_apart(runs, texts, true);
    tell_apart(runs, texts, false);
}

void run_looks_label(struct run_looks *l, const struct run *const *runs, size_t count, const struct grouping *grouping)
{
    name_list names = {0};
    name_list texts = {0};
    uint64_t signature = 0;
    for (size_t i = 0; i < count; i++)
        signature = sign(sign(signature, runs[i]->name), text_of(runs[i]));
    if (signature != l->runs.signature) {
        for (size_t i = 0; i < count; i++)
            VEC_PUSH(&names, runs[i]->name);
        list_texts(runs, count, &texts);
        size_t *const host_lens = xcalloc(count, sizeof *host_lens);
        for (size_t i = 0; i < count; i++)
            host_lens[i] = texts.at[i]->len - host_own_run(runs[i]->host, name_bytes(texts.at[i])).len;
        build(&l->runs, &names, &texts, host_lens);
        free(host_lens);
        l->runs.signature = signature;
    }
    names.len = signature = 0;
    for (size_t i = 0; grouping->rule && i < grouping->groups.len; i++) {
        VEC_PUSH(&names, grouping->groups.at[i].name);
        signature = sign(signature, VEC_LAST(&names));
    }
    if (signature != l->groups.signature)
        build(&l->groups, &names, &names, NULL);
    l->groups.signature = signature;
    VEC_FREE(&names);
    VEC_FREE(&texts);
}

const struct name *label_set_get(const struct label_set *set, const struct name *name, enum label_form form)
{
    const struct short_name *const found = map_get(&set->by_name, map_key(name));
    return found ? found->labels[form] : name;
}

static const struct name *owner_of(const struct grouping *grouping, const struct run *run)
{
    const struct group *const group = group_of(grouping, run);
    return group ? group->name : run->name;
}

static const struct lent_colour *find_lent(const struct lent_colour *lent, size_t count, const struct name *name)
{
    for (size_t i = 0; i < count; i++)
        if (lent[i].name == name)
            return &lent[i];
    return NULL;
}

uint32_t run_looks_colour_of(const struct run_looks *l, const struct grouping *grouping, const struct run *run)
{
    const struct group *const group = group_of(grouping, run);
    const struct lent_colour *const lent = find_lent(l->lent, l->lent_count, group ? group->name : run->name);
    return lent ? lent->colour : group ? group->position : run->colour;
}

void run_looks_colour(struct run_looks *l, const struct run *const *shown, size_t count, size_t among,
                      const struct grouping *grouping)
{
    struct lent_colour next[RUN_COLOURS];
    size_t len = 0;
    bool few = (grouping->rule ? grouping->groups.len : among) > RUN_COLOURS;
    for (size_t i = 0; few && i < count; i++) {
        if (find_lent(next, len, owner_of(grouping, shown[i])))
            continue;
        few = len < RUN_COLOURS;
        if (few)
            next[len++] =
                (struct lent_colour){owner_of(grouping, shown[i]), run_looks_colour_of(l, grouping, shown[i])};
    }
    len = few ? len : 0;

    /* Each run keeps its current colour if it can. Runs that were already shown have priority. */
    bool taken[RUN_COLOURS] = {0};
    bool served[RUN_COLOURS] = {0};
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < len; i++) {
            const bool has_claim = round > 0 || find_lent(l->lent, l->lent_count, next[i].name);
            for (uint32_t j = 0; has_claim && !served[i] && j < RUN_COLOURS; j++) {
                if (!taken[j] && (round == 2 || j == next[i].colour % RUN_COLOURS)) {
                    next[i].colour = j;
                    taken[j] = served[i] = true;
                }
            }
        }
    }
    memcpy(l->lent, next, len * sizeof *next);
    l->lent_count = len;
}

void run_looks_free(struct run_looks *l)
{
    short_names_free(&l->runs.short_names);
    short_names_free(&l->groups.short_names);
    map_free(&l->runs.by_name);
    map_free(&l->groups.by_name);
}
