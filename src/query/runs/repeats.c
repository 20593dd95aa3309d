#include "query/runs/repeats.h"

#include "base/path.h"
#include "base/words.h"
#include "query/runs/hparam_roles.h"
#include "query/runs/run_looks.h"
#include "query/runs/run_table.h"

/* seed3 or version_3 as a part of a name, CleanRL's __seed__time, a date with a time, and the
 * folder that HuggingFace names by one. Before seed3, s16 is a size. */
struct regex *repeats_pattern(void)
{
    return regex_compile(
        bytes_of(
            "(?i)(?:^|[-_/,. ]+)(?:seed|s(?!.*seed[-_=]?\\d)|rep|repeat|trial|fold|version|run)[-_=]?\\d+(?=$|[-_/,. ])"
            "|[-_/,. ]*seed[-_=]?\\d+|__\\d+__\\d{9,}$"
            "|[-_/]?\\d{4}-?\\d\\d-?\\d\\d[-_t/]\\d\\d[-:]?\\d\\d[-:]?\\d\\d|/\\d+$"
            "|/runs/[a-z]{3}\\d\\d_\\d\\d-\\d\\d-\\d\\d[^/]*$"),
        &(struct error){0});
}

static void put_without_seed(struct buffer *out, struct regex *seed, struct bytes name)
{
    for (struct span found; regex_find(seed, name, false, &found); name = bytes_from(name, found.end))
        buffer_add(out, bytes_at(name.data, found.start));
    if (!out->len && name.len && strchr("-_/,. ", name.data[0]))
        name = bytes_from(name, 1);
    buffer_add(out, name);
}

/* Runs that belong together. */
struct set {
    const struct run *first;
    const struct name *stem; /* the first run's */
    const struct name *name;
    size_t count;
    bool has_one_stem, lacks_seeds;
    struct set *next; /* with the same name */
};

struct trial {
    const struct run *run;
    const struct name *stem; /* its name without the seed */
    uint64_t settings;       /* a hash; 0 if it has none */
    uint64_t seed;
    struct set *set;
};

struct finder {
    struct regex *pattern;
    struct map roles; /* a hyperparameter's name -> one of `roles` */
    VEC(struct trial) trials;
    struct map sets;
};

static const enum role {
    ROLE_SETTING,
    ROLE_SEED,
    ROLE_INCIDENTAL
} roles[] = {ROLE_SETTING, ROLE_SEED, ROLE_INCIDENTAL};

static enum role role_of(struct finder *f, const struct name *name)
{
    if (!map_get(&f->roles, map_key(name)))
        map_put_const(&f->roles, map_key(name),
                      &roles[hparam_is_incidental(name) ? ROLE_INCIDENTAL
                             : hparam_is_seed(name)     ? ROLE_SEED
                                                        : ROLE_SETTING]);
    return *(const enum role *)map_get(&f->roles, map_key(name));
}

/* A saved state adds a few, which a seed that died before its first checkpoint lacks. */
static bool is_from_state(const struct series *hparam)
{
    return hparam->strands->file->facts.source == SOURCE_TRAINER_STATE && !hparam->strands->next;
}

static void read_hparams(struct finder *f, struct trial *t)
{
    const struct series_list hparams = run_hparams(t->run);
    struct buffer text = {0};
    uint64_t of_state = 0;
    for (size_t i = 0; i < hparams.len; i++) {
        const enum role role = role_of(f, hparams.at[i]->tag);
        const struct datum value = datum_unpack(series_last_value(hparams.at[i]));
        buffer_truncate(&text, 0);
        if (value.kind == DATUM_TEXT && role == ROLE_SETTING && text_mentions(name_bytes(value.text), "seed"))
            put_without_seed(&text, f->pattern, name_bytes(value.text));
        else
            datum_format(&text, value);
        const uint64_t hash = hash_mix(map_key(hparams.at[i]->tag), hash_bytes(buffer_bytes(&text)));
        t->seed += role == ROLE_SEED ? hash : 0;
        *(is_from_state(hparams.at[i]) ? &of_state : &t->settings) += role == ROLE_SETTING ? hash : 0;
    }
    t->settings = t->settings ? t->settings : of_state;
    buffer_free(&text);
}

static struct trial trial_of(struct finder *f, const struct run *run)
{
    struct trial t = {run};
    read_hparams(f, &t);
    struct bytes name = run_name_without_split(run->name);
    const bool has_title = run->facts.title && !run->has_borrowed_title;
    if (has_title && !title_is_generated(run))
        name = name_bytes(run->facts.title);
    else if (has_title && t.settings)
        name = path_folder(name).len ? path_parent(name) : bytes_of("");
    /* Seeds may be spread over hosts, but the same name on two hosts does not make two runs repeats. */
    if (regex_matches(f->pattern, host_own_run(run->host, name)))
        name = host_own_run(run->host, name);
    struct buffer stem = {0};
    put_without_seed(&stem, f->pattern, name);
    t.stem = grouping_name_with_split(&stem, run);
    /* Training and validation are never averaged together. */
    t.settings = t.settings ? hash_mix(t.settings, hash_bytes(run_split_of(run->name))) : 0;
    return t;
}

static struct set *set_for(struct map *sets, uint64_t key, const struct trial *t)
{
    struct set *set = map_get(sets, key);
    if (!set) {
        set = xmalloc(sizeof *set);
        *set = (struct set){t->run, t->stem, .has_one_stem = true};
        map_put(sets, key, set);
    }
    set->has_one_stem = set->has_one_stem && set->stem == t->stem;
    set->count++;
    return set;
}

/* Runs with the same settings and different seeds are repeats, whatever their names. If a seed is missing or comes
 * twice, the names may hold a setting that was not logged, so they must agree too. */
static void form_sets(struct finder *f)
{
    static const struct set several;
    struct map by_settings = {0};
    struct map seeds = {0};
    struct map by_stem = {0};
    VEC_EACH (i, &f->trials) {
        const struct trial *const t = &f->trials.at[i];
        set_for(&by_settings, t->settings, t)->lacks_seeds |=
            !t->seed || map_get(&seeds, hash_mix(t->settings, t->seed));
        map_put_const(&seeds, hash_mix(t->settings, t->seed), t);
    }
    VEC_EACH (i, &f->trials) {
        struct trial *const t = &f->trials.at[i];
        if (!t->settings)
            continue;
        const bool needs_name = ((const struct set *)map_get(&by_settings, t->settings))->lacks_seeds;
        t->set = set_for(&f->sets, hash_mix(t->settings, needs_name ? map_key(t->stem) : 0), t);
        const struct set *const held = map_get(&by_stem, map_key(t->stem));
        map_put_const(&by_stem, map_key(t->stem), !held || held == t->set ? t->set : &several);
    }
    VEC_EACH (i, &f->trials) {
        struct trial *const t = &f->trials.at[i];
        struct set *const namesake = t->settings ? NULL : map_get(&by_stem, map_key(t->stem));
        if (!t->settings)
            t->set = namesake && namesake != &several ? namesake : set_for(&f->sets, map_key(t->stem), t);
    }
    map_free_values(&by_settings);
    map_free(&seeds);
    map_free(&by_stem);
}

/* For sets that have one name so far. */
static void tell_apart(struct finder *f, struct set *first)
{
    enum { MOST_NAMED = 3 };
    struct run_table table = {0};
    name_list differing = {0};
    struct map taken = {0};
    for (const struct set *set = first; set; set = set->next)
        if (set->count > 1)
            VEC_PUSH(&table.runs, set->first);
    if (table.runs.len > 1)
        run_table_hparams(&table, true, &differing);
    for (struct set *set = first; set; set = set->next) {
        struct buffer text = {0};
        buffer_add(&text, name_bytes(set->name));
        for (size_t i = 0, named = 0; i < differing.len && named < MOST_NAMED; i++) {
            const struct datum value = run_hparam(set->first, differing.at[i]);
            if (role_of(f, differing.at[i]) != ROLE_SETTING || !value.kind)
                continue;
            buffer_printf(&text, " %s=", differing.at[i]->text);
            datum_format(&text, value);
            named++;
        }
        set->name = name_of_buffer(&text);
        set->name = set->count == 1 || map_get(&taken, map_key(set->name)) ? set->first->name : set->name;
        map_put(&taken, map_key(set->name), set);
    }
    map_free(&taken);
    VEC_FREE(&differing);
    run_table_free(&table);
}

static void name_sets(struct finder *f)
{
    struct map by_name = {0};
    for (size_t i = f->trials.len; i-- > 0;) {
        struct set *const set = f->trials.at[i].set;
        if (set->name)
            continue;
        const struct bytes folder = path_folder(name_bytes(set->stem));
        set->name = set->has_one_stem ? set->stem : name_format("%.*s*", (int)folder.len, folder.data);
        if (set->count == 1 && set->first->facts.title && !set->first->has_borrowed_title &&
            title_is_generated(set->first))
            set->name = set->first->name;
        set->next = map_get(&by_name, map_key(set->name));
        map_put(&by_name, map_key(set->name), set);
    }
    size_t cursor = 0;
    for (struct set *set; (set = map_next(&by_name, &cursor));)
        if (set->next)
            tell_apart(f, set);
    map_free(&by_name);
}

void repeats_find(const struct model *m, struct regex *pattern, const struct name **groups)
{
    struct finder f = {pattern};
    struct map by_run = {0};
    VEC_EACH (i, &m->runs)
        if (!m->runs.at[i]->relations.is_hparams_run)
            VEC_PUSH(&f.trials, trial_of(&f, m->runs.at[i]));
    form_sets(&f);
    name_sets(&f);
    VEC_EACH (i, &f.trials)
        map_put_const(&by_run, map_key(f.trials.at[i].run), f.trials.at[i].set->name);
    VEC_EACH (i, &m->runs) {
        const struct run *run = m->runs.at[i];
        while (run->relations.is_hparams_run)
            run = run->relations.above;
        groups[i] = map_get(&by_run, map_key(run));
    }
    map_free(&by_run);
    map_free(&f.roles);
    map_free_values(&f.sets);
    VEC_FREE(&f.trials);
}
