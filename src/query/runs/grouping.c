#include "query/runs/grouping.h"

#include "base/path.h"
#include "model/run_relations.h"
#include "query/runs/repeats.h"

bool grouping_set(struct grouping *g, enum group_rule rule, const struct name *argument, struct error *err)
{
    struct regex *regex = NULL;
    if (rule == GROUP_BY_REGEX || rule == GROUP_BY_SEED) {
        regex = rule == GROUP_BY_SEED ? repeats_pattern() : regex_compile(name_bytes(argument), err);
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
    return FAIL(err, "'%s' is none of seed, folder, regex:REGEX and hparam:NAME,...", text);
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
        buffer_puts(out, g->rule == GROUP_BY_SEED ? "all but the seed" : "folder");
    else if (g->rule)
        buffer_printf(out, g->rule == GROUP_BY_REGEX ? "/%s/" : "%s", g->argument->text);
}

struct bytes grouping_next_hparam(const struct model *m, struct bytes *rest)
{
    const struct name *const whole = bytes_has(*rest, ",") ? name_find(*rest) : NULL;
    for (size_t i = 0; whole && i < m->runs.len; i++) {
        if (run_series(m->runs.at[i], whole, KIND_HPARAMS)) {
            *rest = bytes_of("");
            return name_bytes(whole);
        }
    }
    return bytes_trim(bytes_cut(rest, ','));
}

/* Nothing if the run has none of them. */
static void put_hparams(struct buffer *out, const name_list *names, const struct run *run)
{
    VEC_EACH (i, names) {
        const struct datum value = run_hparam(run, names->at[i]);
        if (value.kind)
            buffer_printf(out, "%s%s=", out->len ? " " : "", names->at[i]->text);
        datum_format(out, value);
    }
}

const struct name *grouping_name_with_split(struct buffer *key, const struct run *run)
{
    const struct bytes split = run_split_of(run->name);
    buffer_puts(key, key->len ? split.len ? "/" : "" : split.len ? "" : "all");
    buffer_add(key, split);
    return name_of_buffer(key);
}

static const struct name *name_group(const struct grouping *g, const name_list *hparams, const struct run *run)
{
    const struct bytes name = run_name_without_split(run->name);
    struct buffer key = {0};
    struct span found;
    put_hparams(&key, hparams, run);
    if (g->rule == GROUP_BY_FOLDER)
        buffer_add(&key, path_folder(name).len ? path_parent(name) : bytes_of(""));
    else if (g->rule == GROUP_BY_REGEX && regex_find(g->regex, name, true, &found))
        buffer_add(&key, bytes_at(name.data + found.start, found.end - found.start));
    else if (!key.len)
        buffer_add(&key, name); /* a run that the rule does not match is a group of its own */
    return grouping_name_with_split(&key, run);
}

static void name_groups(const struct grouping *g, const struct model *m, const struct name **names)
{
    name_list hparams = {0};
    if (g->rule == GROUP_BY_SEED) {
        repeats_find(m, g->regex, names);
        return;
    }
    for (struct bytes rest = grouping_hparams(g); rest.len;)
        VEC_PUSH(&hparams, name_intern(grouping_next_hparam(m, &rest)));
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        names[i] = name_group(g, &hparams, run->relations.is_hparams_run ? run->relations.above : run);
    }
    VEC_FREE(&hparams);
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
    const struct name **const names = xcalloc(m->runs.len, sizeof *names);
    name_groups(g, m, names);
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        const struct name *const name = names[i];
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
    free((void *)names);
}
