#include "model/model_message.h"

#include "model/model_edit.h"

void series_blocks_free(series_blocks *blocks)
{
    VEC_EACH (i, blocks)
        if (blocks->at[i].block)
            block_release(blocks->at[i].block);
    VEC_FREE(blocks);
}

void model_message_free(struct model_message *message)
{
    if (message->kind == MESSAGE_HOST)
        VEC_FREE(&message->status.gpus);
    if (message->kind != MESSAGE_BATCH)
        return;
    series_blocks_free(&message->batch.blocks);
    VEC_FREE(&message->batch.datums);
    VEC_FREE(&message->batch.damage);
    VEC_FREE(&message->batch.notes);
}

static void add_datums(struct model *m, struct log_file *file, const series_datums *datums)
{
    struct block_builder builder = {0};
    VEC_EACH (i, datums) {
        const struct series_datum *const d = &datums->at[i];
        const struct series_datum *const next = i + 1 < datums->len ? d + 1 : NULL;
        builder_add(&builder, d->step, d->wall_time, datum_pack(d->value));
        if (!next || next->tag != d->tag || next->kind != d->kind ||
            !builder_accepts(&builder, datum_pack(next->value).type))
            model_add_block(m, file, (struct series_block){d->tag, NULL, d->kind, builder_seal(&builder, NULL)});
    }
    builder_free(&builder);
}

/* Takes them over. Another thread made them, so none is in this one's cache. */
static void add_blocks(struct model *m, struct log_file *file, series_blocks *blocks)
{
    enum { PREFETCH_AHEAD = 8 };
    size_t tags = 0;
    VEC_EACH (i, blocks)
        tags += i == 0 || blocks->at[i].tag != blocks->at[i - 1].tag;
    map_reserve(&file->strands_by_key, tags);
    VEC_EACH (i, blocks) {
        block_prefetch(blocks->at[MIN(i + PREFETCH_AHEAD, blocks->len - 1)].block);
        model_add_block(m, file, blocks->at[i]);
    }
    blocks->len = 0;
}

static void add_batch(struct model *m, struct log_file *file, struct file_batch *batch)
{
    if (batch->written_at > 0)
        model_note_write(file, batch->written_at);
    /* The status comes first, since its source says how the points are ordered. */
    model_set_status(m, file, &batch->status);
    if (batch->is_read)
        log_file_begin_read(file);
    add_blocks(m, file, &batch->blocks);
    if (log_file_end_read(file) && file->run)
        file->run->relink = true;
    add_datums(m, file, &batch->datums);
    log_file_add_damage(file, &batch->damage, batch->status.damaged_tail);
    VEC_EACH (i, &batch->notes)
        note_add(&file->notes, batch->notes.at[i]);
    file->records += batch->records;
}

static void set_status(struct model *m, struct host *host, struct host_status *status)
{
    VEC_FREE(&host->status.gpus);
    host->status = *status;
    status->gpus = (gpu_readings){0};
    m->version++;
}

static void set_link(struct model *m, struct host *host, const struct link_status *link)
{
    if (link->cause != host->link.cause)
        model_set_problem(m, (struct path_problem){host->name, link->cause, host});
    host->link = *link;
    m->version++;
}

static void set_asset(struct model *m, const struct host *host, struct asset asset)
{
    asset.host = host;
    asset.path = host_full_path(host, asset.path);
    asset.run = asset.kind == ASSET_NONE ? NULL : host_full_run(host, asset.run);
    model_set_asset(m, asset);
}

static void forget(struct model *m, struct host *host)
{
    size_t cursor = 0;
    for (struct log_file *file; (file = map_next(&host->files_by_number, &cursor));)
        model_remove_file(m, file);
    map_free(&host->files_by_number);
    model_settle_assets(m);
    VEC_EACH (i, &m->assets)
        if (m->assets.at[i].host == host)
            model_set_asset(m, (struct asset){m->assets.at[i].path});
    for (size_t i = m->problems.len; i-- > 0;)
        if (m->problems.at[i].host == host && m->problems.at[i].path != host->name)
            model_set_problem(m, (struct path_problem){m->problems.at[i].path});
    set_status(m, host, &(struct host_status){0});
}

void model_apply(struct model *m, struct model_message *message)
{
    struct host *const host = model_obtain_host(m, message->host);
    struct log_file *const file = map_get(&host->files_by_number, message->file);
    switch (message->kind) {
    case MESSAGE_FILE_ADDED:
        if (!file)
            map_put(&host->files_by_number, message->file,
                    model_add_file(m, host, &message->added.origin, message->added.modified));
        break;
    case MESSAGE_BATCH:
        if (file)
            add_batch(m, file, &message->batch);
        break;
    case MESSAGE_RESET:
        if (file)
            model_empty_file(m, file);
        break;
    case MESSAGE_REMOVED:
        if (file)
            model_remove_file(m, file);
        map_put(&host->files_by_number, message->file, NULL);
        break;
    case MESSAGE_WRITER:
        if (file)
            model_set_writer(m, file, &message->writer);
        break;
    case MESSAGE_HOST:
        set_status(m, host, &message->status);
        break;
    case MESSAGE_ASSET:
        set_asset(m, host, message->asset);
        break;
    case MESSAGE_PROBLEM:
        model_set_problem(
            m, (struct path_problem){host_full_path(host, message->problem.path), message->problem.cause, host});
        break;
    case MESSAGE_LINK:
        set_link(m, host, &message->link);
        break;
    case MESSAGE_FORGET:
        forget(m, host);
        break;
    }
    model_message_free(message);
}

static void take(void *model, struct model_message *message)
{
    model_apply(model, message);
}

static void flush(void *model)
{
    model_settle(model);
}

struct message_sink model_sink(struct model *m)
{
    return (struct message_sink){take, flush, m};
}
