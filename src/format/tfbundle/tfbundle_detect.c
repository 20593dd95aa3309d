#include "format/tfbundle/tfbundle_detect.h"

#include "base/path.h"
#include "format/tfbundle/single_file.h"
#include "format/tfbundle/sstable.h"

#include <fnmatch.h>

enum match tfbundle_match_index(struct file_head *head)
{
    return sstable_detect(head->source) ? MATCH_BINARY : MATCH_NONE;
}

enum match tfbundle_match_state(struct file_head *head)
{
    static const char *const words[] = {"model_checkpoint_path", "all_model_checkpoint_paths",
                                        "all_model_checkpoint_timestamps", "last_preserved_timestamp", NULL};
    return file_head_opens_with(head, words) ? MATCH_TEXT : MATCH_NONE;
}

bool tfbundle_is_shard_path(const char *path)
{
    return fnmatch("*.data-[0-9]*-of-*[0-9]", path, 0) == 0;
}

struct shard_search {
    char *start;
    bool found;
};

static void look_for_shard(void *context, const char *base, enum file_type type)
{
    struct shard_search *const search = context;
    (void)type;
    search->found = search->found || bytes_starts(bytes_of(base), search->start);
}

/* Whether the path ends in .index, and the first shard of that checkpoint is beside it. */
static bool tfbundle_has_shard(const char *index)
{
    const char *const base = path_base(index);
    const char *const dot = strrchr(base, '.');
    if (!dot || strcasecmp(dot, ".index") != 0)
        return false;
    struct shard_search search = {xformat("%.*s.data-00000-of-", (int)(dot - base), base), false};
    char *const directory = path_directory(index);
    directory_list(directory, look_for_shard, &search);
    free(directory);
    free(search.start);
    return search.found;
}

static bool starts_as_single_file(const char *path)
{
    struct source source;
    const bool starts = source_open(&source, path) && single_file_starts(&source);
    source_close(&source);
    return starts;
}

const char *tfbundle_diagnose_index(const char *path)
{
    if (strstr(path_base(path), "ckpt") && starts_as_single_file(path))
        return "a checkpoint, but cut short or still being written";
    return tfbundle_has_shard(path) ? "a checkpoint's index, but cut short or damaged at its end" : NULL;
}

bool tfbundle_stands_for_checkpoint(const char *path)
{
    const char *const base = path_base(path);
    return fnmatch("*.index", base, FNM_CASEFOLD) == 0 ||
           fnmatch("*.ckpt-+([0-9])?(-00000-of-+([0-9]))", base, FNM_EXTMATCH) == 0;
}
