#include "load/scan/classifier.h"

#include "format/sniff.h"
#include "load/fetch/checkpoint.h"

struct classify_job {
    struct job job;
    struct classifier *classifier;
    struct file_change change;
    enum content content;
    const struct name *problem;
};

static enum content sniff_path(const struct file_change *change, struct error *err)
{
    struct source source;
    enum content content = source_open(&source, change->path->text) ? sniff(&source).content : CONTENT_UNKNOWN;
    const char *const impostor = content == CONTENT_UNKNOWN ? sniff_placeholder(&source) : NULL;
    *err = source.error;
    source_close(&source);
    if (impostor)
        error_set(err, "%s", impostor);
    if (content == CONTENT_UNKNOWN && filename_is_shard(change->path->text))
        content = CONTENT_CHECKPOINT;
    return content;
}

static void run(struct job *job)
{
    struct classify_job *const q = (struct classify_job *)job;
    struct error err;
    q->content = sniff_path(&q->change, &err);
    /* In a directory, files of other kinds are none of our business. A PATH was meant. */
    const bool meant = q->change.role == ROLE_ANY || filename_is_saved_model(q->change.path->text);
    if (err.text[0])
        q->problem = name_of(err.text);
    else if (q->content <= CONTENT_EMPTY && checkpoint_has_shard(q->change.path->text))
        q->problem = name_of("a checkpoint's index, but cut short or damaged at its end");
    else if (meant && q->content == CONTENT_EMPTY)
        q->problem = name_of("the file is empty, or ends within its first record");
    else if (meant && q->content == CONTENT_UNKNOWN)
        q->problem = name_of("not an event file, graph, SavedModel, checkpoint or record file");
}

static enum asset_kind kind_of(enum content content, enum file_role role)
{
    switch (content) {
    case CONTENT_GRAPH:
        return ASSET_GRAPH;
    case CONTENT_META_GRAPH:
        return ASSET_META_GRAPH;
    case CONTENT_SAVED_MODEL:
        return ASSET_SAVED_MODEL;
    case CONTENT_CHECKPOINT:
    case CONTENT_CHECKPOINT_STATE:
        return ASSET_CHECKPOINT;
    case CONTENT_RECORDS:
        return role == ROLE_ANY || role == ROLE_RECORDS ? ASSET_RECORDS : ASSET_NONE;
    default:
        return ASSET_NONE;
    }
}

static void finish(struct job *job)
{
    struct classify_job *const q = (struct classify_job *)job;
    struct classifier *const c = q->classifier;
    const struct file_change *const change = &q->change;
    c->busy--;
    if (!job->cancelled) {
        map_put(&c->asked, map_key(change->path), NULL);
        model_set_problem(c->model, change->path, q->problem);
        model_set_asset(c->model, (struct asset){change->path, change->run, kind_of(q->content, change->role),
                                                 file_stamp_modified(&change->stamp), 0});
        if (q->content == CONTENT_EVENTS && change->role == ROLE_ANY)
            c->found_events(c->context, change);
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
        model_set_problem(c->model, change->path, NULL);
        model_set_asset(c->model, (struct asset){.path = change->path});
        return;
    }
    q = xcalloc(1, sizeof *q);
    *q = (struct classify_job){.job = {.run = run, .finish = finish}, .classifier = c, .change = *change};
    map_put(&c->asked, map_key(change->path), q);
    c->busy++;
    pool_submit(c->pool, &q->job);
}
