#include "model/jobs/by_process.h"

#include "base/limits.h"
#include "base/list_map.h"

static uint64_t writer_key(const struct log_file *file)
{
    const struct writer_process *const p = &file->writer.process;
    return file->facts.claim.pid ? process_key(file->facts.claim.host, file->facts.claim.pid)
           : p->is_shared        ? 0
                                 : process_key(p->host, p->pid);
}

uint64_t process_digest(const struct file_set *set)
{
    uint64_t digest = 0;
    VEC_EACH (i, &set->files) {
        const struct writer_process *const p = &set->files.at[i]->writer.process;
        digest += hash_mix(hash_mix(hash_mix(writer_key(set->files.at[i]), p->file_key), p->streams[0]), p->streams[1]);
    }
    return digest;
}

static void add_source(struct map *lists, uint64_t key, struct job_source *s)
{
    if (key)
        list_map_add(lists, key, s);
}

static void pair_writings(const pointer_list *list, struct pairs *out)
{
    for (size_t i = 0; list->len <= LIMIT_JOB_SOURCES && i < list->len; i++) {
        for (size_t j = 0; j < i; j++) {
            struct job_source *const a = list->at[i];
            struct job_source *const b = list->at[j];
            if (!(a->kinds & b->kinds))
                pairs_obtain(out, a, b)->share_process = true;
        }
    }
}

static void pair_with_printers(struct job_source *console, const pointer_list *printers, struct pairs *out)
{
    for (size_t i = 0; printers && i < printers->len; i++) {
        if (printers->at[i] == console)
            continue;
        struct pair *const pair = pairs_obtain(out, console, printers->at[i]);
        pair->is_output[pair->sources[1] == console] = true;
    }
}

void pair_by_process(const source_list *sources, struct pairs *out)
{
    struct map by_writer = {0};
    struct map by_stream = {0};
    VEC_EACH (i, sources) {
        struct job_source *const s = sources->at[i];
        for (size_t j = 0; s->set->makes_run && j < s->set->files.len; j++) {
            add_source(&by_writer, writer_key(s->set->files.at[j]), s);
            for (size_t k = 0; k < JOB_STREAMS; k++)
                add_source(&by_stream, s->set->files.at[j]->writer.process.streams[k], s);
        }
    }
    size_t cursor = 0;
    for (const pointer_list *list; (list = map_next(&by_writer, &cursor));)
        pair_writings(list, out);
    for (size_t i = 0; by_stream.len && i < sources->len; i++)
        VEC_EACH (j, &sources->at[i]->set->files)
            pair_with_printers(sources->at[i],
                               map_get(&by_stream, sources->at[i]->set->files.at[j]->writer.process.file_key), out);
    list_map_free(&by_writer);
    list_map_free(&by_stream);
}
