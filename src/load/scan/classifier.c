#include "load/scan/classifier.h"

#include "base/path.h"
#include "format/parts/numbered_parts.h"
#include "format/unread_weights.h"

enum { LEAST_WEIGHTS_BYTES = 64 };

struct parted {
    const struct name *path;
    size_t parts;
    double modified;
};

struct classify_job {
    struct job job;
    struct classifier *classifier;
    struct file_change change;
    const struct format *format; /* NULL if the file is not to be read */
    const struct name *problem;
    const struct name *whole; /* the checkpoint that the file is one of the parts of; may be NULL */
};

static struct detected detect_file(const struct file_change *change, struct error *err)
{
    const char *const path = change->path->text;
    struct source source;
    struct detected found = {format_decided_by_name(path)};
    err->text[0] = '\0';
    if (found.format == &formats[FORMAT_UNREAD_WEIGHTS] && change->is_root) {
        error_set(err, "%s", unread_weights_refusal(path));
        return (struct detected){0};
    }
    if (found.format)
        return found;
    if (source_open(&source, path))
        found = change->is_root ? format_detect_given(&source) : format_detect(&source);
    const bool is_unknown = !found.format && !found.is_empty;
    const char *const placeholder = is_unknown ? detect_placeholder(&source) : NULL;
    /* Any file may happen to start as zlib data does, such as a SavedModel's fingerprint. */
    const bool is_chance =
        source_failed_to_inflate(&source) && !change->is_root && change->named_as != &formats[FORMAT_TFRECORD];
    if (!is_chance)
        *err = source.error;
    source_close(&source);
    if (change->named_as == &formats[FORMAT_BESIDE_WEIGHTS] && !change->is_root)
        return (struct detected){found.format == &formats[FORMAT_PYTORCH] ? found.format : NULL};
    if (placeholder)
        error_set(err, "%s", placeholder);
    for (size_t i = 0; (is_unknown || (change->is_root && !source.stamp.size)) && !found.format && i < FORMAT_COUNT;
         i++)
        if (formats[i].owns_path && formats[i].owns_path(path))
            found.format = &formats[i];
    /* A save that died leaves an empty file, which a check of its directory must not skip. */
    const struct format *const named = change->named_as;
    if (!found.format && !change->is_root && !err->text[0] && named && named->weights && named->weights->add &&
        (found.is_empty || named == &formats[FORMAT_SAFETENSORS] || named == &formats[FORMAT_GGUF]))
        found.format = named;
    return found;
}

/* NULL if there is nothing to report: a directory may hold any other files. */
static const char *explain_unrecognised(const struct file_change *change, bool is_empty)
{
    const char *const path = change->path->text;
    bool is_expected = change->is_root;
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const char *const fault = formats[i].diagnose ? formats[i].diagnose(path) : NULL;
        if (fault)
            return fault;
        is_expected = is_expected || (formats[i].is_promised && formats[i].is_promised(path));
    }
    if (!is_expected)
        return NULL;
    if (change->named_as && change->named_as->weights && change->stamp.size < LEAST_WEIGHTS_BYTES)
        return "cut short or still being written: it ends within its header";
    return is_empty ? "the file is empty, or ends within its first record" : format_unknown_text;
}

/* A shard that is given as a PATH stands for itself, if it can be read on its own. */
static const struct name *whole_of(const struct file_change *change, const struct format *format)
{
    const struct weights_format *const weights =
        format && format->asset_kind == ASSET_CHECKPOINT ? format->weights : NULL;
    char *const whole = weights && weights->whole_of                  ? weights->whole_of(change->path->text)
                        : weights && weights->add && !change->is_root ? numbered_whole_of(change->path->text)
                                                                      : NULL;
    const struct name *const name = whole ? name_of(whole) : NULL;
    free(whole);
    return name;
}

static void run(struct job *job)
{
    struct classify_job *const q = (struct classify_job *)job;
    const char *const path = q->change.path->text;
    struct error err;
    const struct detected found = detect_file(&q->change, &err);
    const char *problem = err.text[0] ? err.text : NULL;
    if (!problem && !found.format)
        problem = explain_unrecognised(&q->change, found.is_empty);
    q->problem = problem ? name_of(problem) : NULL;
    if (found.format && (q->change.is_root || found.format->evidence == NEEDS_CONTENT ||
                         format_has_name(found.format, path_base(path))))
        q->format = found.format;
    q->whole = whole_of(&q->change, q->format);
}

/* A checkpoint of many parts is one asset, which lasts while any of them does. `whole` may be NULL. */
static void send_verdict(struct classifier *c, struct asset asset, const struct name *whole, const struct name *problem)
{
    message_send(&c->sink, (struct model_message){MESSAGE_PROBLEM, .problem = {asset.path, problem}});
    const uint64_t part = map_key(asset.path);
    struct parted *p = map_get(&c->parts, part);
    if (whole && !p) {
        p = map_get(&c->wholes, map_key(whole));
        p = p ? p : memcpy(xmalloc(sizeof *p), &(struct parted){whole}, sizeof *p);
        p->parts++;
        map_put(&c->wholes, map_key(whole), p);
    }
    map_put(&c->parts, part, whole ? p : NULL);
    if (p && !whole && --p->parts)
        return;
    if (p) {
        asset.path = p->path;
        asset.modified = p->modified = MAX(p->modified, asset.modified);
    }
    message_send(&c->sink, (struct model_message){MESSAGE_ASSET, .asset = asset});
}

static void finish(struct job *job)
{
    struct classify_job *const q = (struct classify_job *)job;
    struct classifier *const c = q->classifier;
    const struct file_change *const change = &q->change;
    c->busy--;
    if (!job->cancelled) {
        map_put(&c->asked, map_key(change->path), NULL);
        const bool may_yet_tell = c->spool && !c->spool->has_ended && name_is(change->path, c->spool->path);
        struct asset asset = {
            .path = change->path, .run = change->run, .modified = file_stamp_modified(&change->stamp)};
        if (q->format) {
            asset.kind = q->format->asset_kind;
            asset.format = format_ref_to(q->format);
        }
        send_verdict(c, asset, q->whole, may_yet_tell ? NULL : q->problem);
        if (q->format && q->format->log)
            c->found_log(c->context, change, q->format);
    }
    free(q);
}

void classifier_take(struct classifier *c, const struct file_change *change)
{
    struct classify_job *q = map_get(&c->asked, map_key(change->path));
    if (q)
        q->job.cancelled = true;
    if (change->kind == FILE_GONE) {
        map_put(&c->asked, map_key(change->path), NULL);
        send_verdict(c, (struct asset){.path = change->path}, NULL, NULL);
        return;
    }
    q = xcalloc(1, sizeof *q);
    *q = (struct classify_job){.job = {.run = run, .finish = finish}, .classifier = c, .change = *change};
    map_put(&c->asked, map_key(change->path), q);
    c->busy++;
    pool_submit(c->pool, &q->job);
}

void classifier_free(struct classifier *c)
{
    map_free(&c->asked);
    map_free(&c->parts);
    map_free_values(&c->wholes);
}
