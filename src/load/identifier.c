#include "load/identifier.h"

#include "format/sniff.h"
#include "load/checkpoint.h"

struct question {
    struct job job;
    struct identifier *identifier;
    struct sighting seen;
    enum content content;
    const struct name *problem;
};

static enum content sniff_path(const struct sighting *seen, struct error *err)
{
    struct source source;
    enum content content = source_open(&source, seen->path->text) ? sniff(&source).content : CONTENT_UNKNOWN;
    const char *const impostor = content == CONTENT_UNKNOWN ? sniff_impostor(&source) : NULL;
    *err = source.error;
    source_close(&source);
    if (impostor)
        error_set(err, "%s", impostor);
    if (content == CONTENT_UNKNOWN && filename_is_shard(seen->path->text))
        content = CONTENT_CHECKPOINT;
    return content;
}

static void run(struct job *job)
{
    struct question *const q = (struct question *)job;
    struct error err;
    q->content = sniff_path(&q->seen, &err);
    /* In a directory, files of other kinds are none of our business. A PATH was meant. */
    const bool meant = q->seen.role == ROLE_ANY || filename_is_saved_model(q->seen.path->text);
    if (err.text[0])
        q->problem = name_of(err.text);
    else if (q->content <= CONTENT_EMPTY && checkpoint_has_shard(q->seen.path->text))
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
    struct question *const q = (struct question *)job;
    struct identifier *const id = q->identifier;
    const struct sighting *const seen = &q->seen;
    id->busy--;
    if (!job->cancelled) {
        map_put(&id->asked, map_key(seen->path), NULL);
        model_set_problem(id->model, seen->path, q->problem);
        model_set_asset(id->model, (struct asset){seen->path, seen->run, kind_of(q->content, seen->role),
                                                  (double)seen->stamp.modified_ns / 1e9, 0});
        if (q->content == CONTENT_EVENTS && seen->role == ROLE_ANY)
            id->found_events(id->context, seen);
    }
    free(q);
}

void identifier_take(struct identifier *id, const struct sighting *seen)
{
    struct question *q = map_get(&id->asked, map_key(seen->path));
    if (q)
        q->job.cancelled = true;
    if (seen->kind == SIGHTING_GONE) {
        map_put(&id->asked, map_key(seen->path), NULL);
        model_set_problem(id->model, seen->path, NULL);
        model_set_asset(id->model, (struct asset){.path = seen->path});
        return;
    }
    q = xcalloc(1, sizeof *q);
    *q = (struct question){.job = {.run = run, .finish = finish}, .identifier = id, .seen = *seen};
    map_put(&id->asked, map_key(seen->path), q);
    id->busy++;
    pool_submit(id->pool, &q->job);
}
