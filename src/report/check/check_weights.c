/* Checkpoints: tensors that are not finite, damaged or missing. */
#include "base/clock.h"
#include "base/human.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/pool.h"
#include "io/file.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/checkpoint_order.h"
#include "load/fetch/weight_check.h"
#include "report/check/check.h"

#include <math.h>

/* Nothing watches a checkpoint's shards, so those that have yet to arrive are polled. */
#define SHARD_POLL_SECONDS 0.5
/* A saver may gather a large shard, or wait for its other ranks, for minutes before it starts the next file. */
#define NEXT_FILE_SECONDS 600

enum checkpoint_progress {
    CHECKPOINT_UNSEEN,
    CHECKPOINT_AWAITED, /* its files are not all there */
    CHECKPOINT_SUSPECT, /* they are, but could not all be read; they get a second reading once they are quiet */
    CHECKPOINT_DONE,
};

struct known_checkpoint {
    enum checkpoint_progress progress;
    uint64_t fingerprint;
    double modified, quiet_since;
};

struct inspection {
    struct check *check;
    struct check_row about; /* the checkpoint as a whole */
    struct weights weights;
    struct weight_result *results;
};

/* A checkpoint of numbered parts has a name that is no file's. */
static const struct name *file_of(const struct inspection *s, const struct weights_entry *e)
{
    return file_exists(s->about.file->text) ? s->about.file : weights_diagnose(&s->weights, e).file;
}

static void write_nonfinite(const struct inspection *s, const struct weights_entry *e, const struct nonfinite *found)
{
    int64_t index[LIMIT_RANK];
    uint64_t count;
    uint64_t rest = found->first;
    for (uint32_t i = e->shape.rank; i-- > 0; rest /= (uint64_t)e->shape.sizes[i])
        index[i] = (int64_t)(rest % (uint64_t)e->shape.sizes[i]);
    shape_count(e->shape, &count);
    struct check_row f = s->about;
    f.problem = "nonfinite";
    f.tag = name_intern(e->key);
    f.file = file_of(s, e);
    f.index = (struct shape){index, e->shape.rank, true};
    struct buffer detail = {0};
    if (found->nan)
        buffer_printf(&detail, "%s NaN%s", human_grouped(found->nan).text, found->infinite ? " and " : "");
    if (found->infinite)
        buffer_printf(&detail, "%s Inf", human_grouped(found->infinite).text);
    buffer_printf(&detail, " in %s%s", dtype_info(e->dtype)->class == CLASS_COMPLEX ? "the parts of " : "",
                  human_plural(count, "element").text);
    if (isinf(found->first_value))
        buffer_printf(&detail, "; the first is %s", human_real(found->first_value, 1).text);
    check_write(s->check, f, "%s", buffer_text(&detail));
    buffer_free(&detail);
}

/* One missing shard is one problem, however many tensors it held. */
struct shared_failure {
    size_t first, count;
    struct weights_diagnosis diagnosis;
};

static void write_failure(const struct inspection *s, const struct shared_failure *failure)
{
    const struct weights_diagnosis d = failure->diagnosis;
    struct check_row f = s->about;
    f.problem = d.failure == WEIGHTS_CORRUPT || d.failure == WEIGHTS_CUT_SHORT ? "damaged" : "unreadable";
    f.tag = name_intern(s->weights.entries.at[failure->first].key);
    f.file = d.file ? d.file : f.file;
    f.offset = d.has_offset ? datum_number(number_u64(d.offset)) : f.offset;
    const char *const error = s->results[failure->first].error;
    if (failure->count > 1)
        check_write(s->check, f, "%s; %s lost", error, human_plural(failure->count, "tensor").text);
    else
        check_write(s->check, f, "%s", error);
}

static void write_failures(const struct inspection *s)
{
    struct shared_failure *const failures = xcalloc(s->weights.entries.len + 1, sizeof *failures);
    struct map by_cause = {0};
    size_t count = 0;
    VEC_EACH (i, &s->weights.entries) {
        const struct weights_entry *const e = &s->weights.entries.at[i];
        if (s->results[i].verdict != WEIGHT_FAILED)
            continue;
        const struct weights_diagnosis d = weights_diagnose(&s->weights, e);
        const uint64_t cause = d.failure == WEIGHTS_CORRUPT ? map_key(e) : d.file ? map_key(d.file) : map_key(e->fault);
        if (!map_get(&by_cause, cause)) {
            failures[count] = (struct shared_failure){i, 0, d};
            map_put(&by_cause, cause, &failures[count++]);
        }
        ((struct shared_failure *)map_get(&by_cause, cause))->count++;
    }
    for (size_t i = 0; i < count; i++)
        write_failure(s, &failures[i]);
    map_free(&by_cause);
    free(failures);
}

/* Writes the tensors that are not finite, and returns whether all could be read. */
static bool read_tensors(struct inspection *s)
{
    struct check *const c = s->check;
    struct regex *const tag = c->report->request->tag.regex;
    size_t counts[WEIGHT_OPAQUE + 1] = {0};
    size_t sound = 0;
    const struct weights_entry *undecoded = NULL;
    s->results = xcalloc(s->weights.entries.len + 1, sizeof *s->results);
    VEC_EACH (i, &s->weights.entries) {
        const struct weights_entry *const e = &s->weights.entries.at[i];
        s->results[i].verdict = regex_matches(tag, e->key) ? WEIGHT_WANTED : WEIGHT_UNWANTED;
    }
    weights_check(&s->weights, s->results, c->report->load.threads ? c->report->load.threads : pool_default_threads());
    VEC_EACH (i, &s->weights.entries) {
        const struct weights_entry *const e = &s->weights.entries.at[i];
        counts[s->results[i].verdict]++;
        undecoded = !undecoded && s->results[i].verdict == WEIGHT_UNDECODED ? e : undecoded;
        sound += s->results[i].verdict == WEIGHT_SOUND && e->role != AS_METADATA;
        if (s->results[i].verdict == WEIGHT_NONFINITE)
            write_nonfinite(s, e, &s->results[i].found);
    }
    c->others_checked += sound;
    c->weights_checked += sound;
    c->weights_opaque += counts[WEIGHT_OPAQUE];
    c->weights_undecoded += counts[WEIGHT_UNDECODED];
    if (undecoded)
        complain("%s: %s not checked, since such values are not decoded; the first is %s, %s %s", s->weights.prefix,
                 human_plural(counts[WEIGHT_UNDECODED], "weight").text, undecoded->key.data,
                 undecoded->dtype && dtype_info(undecoded->dtype)->size ? "a sparse" : "of type",
                 undecoded->dtype ? dtype_name(undecoded->dtype) : "unknown");
    return !counts[WEIGHT_FAILED];
}

/* Whether the files have been unchanged for so long that a fault cannot be due to a save in progress. */
static bool is_settled(const struct check *c, struct known_checkpoint *known, uint64_t fingerprint, bool lacks_files)
{
    if (known->progress == CHECKPOINT_UNSEEN || known->fingerprint != fingerprint) {
        known->progress = CHECKPOINT_AWAITED;
        known->fingerprint = fingerprint;
        known->quiet_since = clock_wall();
    }
    return c->pass == PASS_FINAL ||
           clock_wall() >= known->quiet_since + (lacks_files && !c->process_ended ? NEXT_FILE_SECONDS : MEND_SECONDS);
}

static void inspect(struct inspection *s, struct known_checkpoint *known, const char *index)
{
    struct error err;
    const bool usable = checkpoint_open(&s->weights, index, &err);
    const struct weights_files files = usable ? weights_look_at_files(&s->weights) : (struct weights_files){0};
    const bool settled = is_settled(s->check, known, files.fingerprint, s->weights.lacks_files);
    if (s->check->pass != PASS_FINAL && weights_is_temporary(s->weights.format, index)) {
        known->progress = CHECKPOINT_DONE;
        return;
    }
    if (!settled && (!files.are_whole || s->weights.lacks_files || known->progress == CHECKPOINT_SUSPECT))
        return;
    const bool is_whole = usable && read_tensors(s) && !err.text[0];
    /* A saver removes its old checkpoints, even while they are being read. */
    known->progress = is_whole || settled || !checkpoint_exists(index) ? CHECKPOINT_DONE : CHECKPOINT_SUSPECT;
    if (is_whole || !settled || !checkpoint_exists(index))
        return;
    struct check_row f = s->about;
    f.problem = usable ? "damaged" : "unreadable";
    if (err.text[0])
        check_write(s->check, f, "%s", err.text);
    if (usable)
        write_failures(s);
}

/* `seen` has the checkpoints that this pass has visited, since several PATHs can lead to the same one. */
static void check_checkpoint(struct check *c, struct map *seen, const struct listed_checkpoint *found,
                             struct known_checkpoint *known)
{
    const struct asset *const a = &found->asset;
    struct error note = {0};
    char *const index = checkpoint_exists(a->path->text) ? checkpoint_locate(a->path->text, &note) : NULL;
    struct asset located = *a;
    located.path = index ? name_of(index) : a->path;
    const struct listed_checkpoint listed = located.path == a->path ? *found : checkpoint_describe(&located);
    struct inspection s = {c, {a->run, "unreadable", .file = located.path}};
    s.about.step = listed.has_step ? datum_number(number_i64(listed.step)) : s.about.step;
    if (note.text[0])
        check_write(c, s.about, "%s", note.text);
    if (index && !map_get(seen, map_key(located.path)))
        inspect(&s, known, index);
    else
        known->progress = CHECKPOINT_DONE;
    map_put(seen, map_key(located.path), c);
    for (size_t i = 0; s.results && i < s.weights.entries.len; i++)
        free(s.results[i].error);
    free(s.results);
    weights_free(&s.weights);
    free(index);
}

static bool lies_in(const struct name *file, struct bytes path)
{
    path = path_trim(path);
    return path_is_within(name_bytes(file), path) || bytes_equal(checkpoint_prefix(file->text), path);
}

static bool has_logs_in(const struct model *m, struct bytes path)
{
    VEC_EACH (i, &m->runs)
        if (m->runs.at[i]->files.len && lies_in(m->runs.at[i]->files.at[0]->path, path))
            return true;
    return false;
}

/* Checkpoints are large, so one is checked only with --weights, or if its PATH has no logs. */
static bool is_asked_about(const struct check *c, const struct asset *a)
{
    const struct report *const r = c->report;
    if (r->request->weights || r->request->follow || r->request->model_path)
        return r->request->weights;
    for (size_t i = 0; i < r->load.path_count; i++)
        if (r->load.path_count > 1 && lies_in(a->path, bytes_of(r->load.paths[i])) &&
            !has_logs_in(&r->model, bytes_of(r->load.paths[i])))
            return true;
    return !r->model.runs.len;
}

/* --where cannot apply to a checkpoint outside any run, so such a checkpoint is always checked. */
static bool passes_filters(struct check *c, const struct listed_checkpoint *listed)
{
    const struct report *const r = c->report;
    const struct run *const owner = listed->asset.owner ? model_run(&r->model, listed->asset.owner) : NULL;
    if (!regex_matches(r->request->run.regex, name_bytes(listed->asset.run)))
        return owner && check_watches(c, owner);
    return !r->request->where || !owner || check_watches(c, owner);
}

static struct known_checkpoint *recall(struct check *c, const struct asset *a)
{
    struct known_checkpoint *known = map_get(&c->checkpoints, map_key(a->path));
    if (!known) {
        known = xcalloc(1, sizeof *known);
        map_put(&c->checkpoints, map_key(a->path), known);
    }
    /* A checkpoint that is saved again under the same name is a new one. */
    if (known->modified != a->modified || c->pass == PASS_BASELINE)
        *known = (struct known_checkpoint){c->pass == PASS_BASELINE ? CHECKPOINT_DONE : CHECKPOINT_UNSEEN,
                                           .modified = a->modified};
    return known;
}

static void list_checkpoints(listed_checkpoints *out, const struct model *m)
{
    checkpoints_list(out, m, asset_is_checkpoint);
    /* A model's file is listed for the weights that it holds or, if no checkpoint was found, for those beside it. */
    VEC_EACH (i, &m->assets) {
        const struct asset *const a = &m->assets.at[i];
        const bool has_checkpoint = a->kind == ASSET_SAVED_MODEL || a->kind == ASSET_META_GRAPH;
        if ((asset_holds_weights(a) && !asset_is_checkpoint(a)) ||
            (has_checkpoint && !m->assets_of_kind[ASSET_CHECKPOINT]))
            VEC_PUSH(out, checkpoint_describe(a));
    }
}

void check_weights(struct check *c)
{
    listed_checkpoints all = {0};
    struct map seen = {0};
    const uint64_t opaque_before = c->weights_opaque;
    if (c->report->request->weights || !c->report->request->follow)
        list_checkpoints(&all, &c->report->model);
    c->awaits_checkpoint = false;
    VEC_EACH (i, &all) {
        struct known_checkpoint *const known = recall(c, &all.at[i].asset);
        if (known->progress == CHECKPOINT_DONE || !is_asked_about(c, &all.at[i].asset) ||
            !passes_filters(c, &all.at[i]) || !check_can_read(c, &all.at[i].asset))
            continue;
        check_checkpoint(c, &seen, &all.at[i], known);
        c->awaits_checkpoint = c->awaits_checkpoint || known->progress != CHECKPOINT_DONE;
    }
    if (c->awaits_checkpoint)
        c->due = fmin(c->due, clock_wall() + SHARD_POLL_SECONDS);
    if (c->weights_opaque > opaque_before)
        complain("%s not checked: only numbers and strings are",
                 human_plural(c->weights_opaque - opaque_before, "tensor").text);
    map_free(&seen);
    VEC_FREE(&all);
}
