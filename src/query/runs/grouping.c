#include "query/runs/grouping.h"

#include "base/path.h"
#include "model/run_relations.h"

/* What tells repeats apart: seed3 or version_3 as a part of a name, CleanRL's __seed__time, and a date with a time. */
#define SEED_PATTERN                                                                          \
    "(?i)(?:^|[-_/,. ]+)(?:seed|s|rep|repeat|trial|fold|version|run)[-_=]?\\d+(?=$|[-_/,. ])" \
    "|[-_/,. ]*seed[-_=]?\\d+|__\\d+__\\d{9,}$|[-_/]?\\d{4}-?\\d\\d-?\\d\\d[-_t/]\\d\\d[-:]?\\d\\d[-:]?\\d\\d|/\\d+$"

bool grouping_set(struct grouping *g, enum group_rule rule, const struct name *argument, struct error *err)
{
    struct regex *regex = NULL;
    if (rule == GROUP_BY_REGEX || rule == GROUP_BY_SEED) {
        regex = regex_compile(rule == GROUP_BY_SEED ? bytes_of(SEED_PATTERN) : name_bytes(argument), err);
        if (!regex)
            return false;
    }
    const uint64_t version = g->version;
    grouping_free(g);
    *g = (struct grouping){rule, argument, regex, version + 1};
    return true;
}

bool grouping_parse(struct grouping *g, const char *text, struct error *err)
{
    struct bytes argument = bytes_of(text);
    const struct bytes word = bytes_cut(&argument, ':');
    if (strcmp(text, "seed") == 0 || strcmp(text, "folder") == 0)
        return grouping_set(g, text[0] == 's' ? GROUP_BY_SEED : GROUP_BY_FOLDER, NULL, err);
    if (argument.len && (bytes_is(word, "regex") || bytes_is(word, "hparam")))
        return grouping_set(g, text[0] == 'r' ? GROUP_BY_REGEX : GROUP_BY_HPARAM, name_intern(argument), err);
    return FAIL(err, "'%s' is none of seed, folder, regex:REGEX and hparam:NAME", text);
}

void grouping_free(struct grouping *g)
{
    regex_free(g->regex);
    VEC_FREE(&g->groups);
    map_free(&g->by_run);
    *g = (struct grouping){0};
}

void grouping_describe(struct buffer *out, const struct grouping *g)
{
    if (g->rule == GROUP_BY_SEED || g->rule == GROUP_BY_FOLDER)
        buffer_puts(out, g->rule == GROUP_BY_SEED ? "name without the seed" : "folder");
    else if (g->rule)
        buffer_printf(out, g->rule == GROUP_BY_REGEX ? "/%s/" : "%s", g->argument->text);
}

static void put_without_seed(struct buffer *out, struct regex *seed, struct bytes name)
{
    for (struct span found; regex_find(seed, name, false, &found); name = bytes_from(name, found.end))
        buffer_add(out, bytes_at(name.data, found.start));
    if (!out->len && name.len && strchr("-_/,. ", name.data[0]))
        name = bytes_from(name, 1);
    buffer_add(out, name);
}

static void put_key(struct buffer *out, const struct grouping *g, const struct run *run, struct bytes name)
{
    const struct datum value = g->rule == GROUP_BY_HPARAM ? run_hparam(run, g->argument) : (struct datum){0};
    struct span found;
    if (g->rule == GROUP_BY_SEED) {
        put_without_seed(out, g->regex, name);
    } else if (g->rule == GROUP_BY_FOLDER) {
        buffer_add(out, path_folder(name).len ? path_parent(name) : bytes_of(""));
    } else if (value.kind) {
        buffer_printf(out, "%s=", g->argument->text);
        datum_format(out, value);
    } else if (g->rule == GROUP_BY_REGEX && regex_find(g->regex, name, true, &found)) {
        buffer_add(out, bytes_at(name.data + found.start, found.end - found.start));
    } else {
        buffer_add(out, name); /* a run that the rule does not match is a group of its own */
    }
}

/* Training and validation are never averaged together. */
static const struct name *name_group(const struct grouping *g, const struct run *run)
{
    const struct bytes split = run_split_of(run->name);
    const size_t len = run->name->len - split.len;
    struct buffer key = {0};
    put_key(&key, g, run, bytes_at(run->name->text, len - (split.len && len)));
    buffer_puts(&key, key.len ? split.len ? "/" : "" : split.len ? "" : "all");
    buffer_add(&key, split);
    return name_of_buffer(&key);
}

static int compare_groups(const void *a, const void *b)
{
    return name_compare(((const struct group *)a)->name, ((const struct group *)b)->name);
}

void grouping_sync(struct grouping *g, const struct model *m)
{
    if (!g->rule || g->catalogue_version == m->catalogue_version)
        return;
    g->catalogue_version = m->catalogue_version;
    g->version++;
    g->groups.len = 0;
    map_free(&g->by_run);
    struct map by_name = {0};
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        const struct name *const name = name_group(g, run->relations.is_hparams_run ? run->relations.above : run);
        if (!map_get(&by_name, map_key(name)))
            VEC_PUSH(&g->groups, (struct group){name, 0});
        map_put_const(&by_name, map_key(name), name);
        map_put_const(&g->by_run, map_key(run->name), name);
    }
    VEC_SORT(&g->groups, compare_groups);
    VEC_EACH (i, &g->groups) {
        g->groups.at[i].position = (uint32_t)i;
        map_put(&by_name, map_key(g->groups.at[i].name), &g->groups.at[i]);
    }
    VEC_EACH (i, &m->runs) {
        const uint64_t key = map_key(m->runs.at[i]->name);
        map_put(&g->by_run, key, map_get(&by_name, map_key(map_get(&g->by_run, key))));
    }
    map_free(&by_name);
}
