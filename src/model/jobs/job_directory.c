#include "model/jobs/job_directory.h"

#include "base/path.h"
#include "base/words.h"
#include "model/run_relations.h"

#include <fnmatch.h>

/* Each is the end of a name. In a pattern, * stops at a slash. */
static const struct {
    const char *pattern;
    bool is_shared;
} logger_folders[] = {
    {"wandb/*run-*", true},
    {"mlruns/*/*", true},
    {"lightning_logs/version_*", true},
    {"runs/[A-Z][a-z][a-z][0-3][0-9]_[0-2][0-9]-*", true},
    {"version_*", false},
};

/* How many bytes at the end of the name the pattern matches. */
static size_t ending_len(const struct name *name, const char *pattern)
{
    size_t start = name->len + 1;
    for (const char *part = pattern; part && start; part = strchr(part + 1, '/'))
        start = path_folder(bytes_at(name->text, start - 1)).len;
    return fnmatch(pattern, name->text + start, FNM_PATHNAME) == 0 ? name->len - start : 0;
}

static bool is_logger_folder(struct bytes leaf)
{
    static const char words[] = "tensorboard tb tblog tblogs tfevents events summaries summary csv dvclive log logs "
                                "vis data metrics train";
    bool has_word = false;
    for (struct bytes word; (word = word_next(&leaf)).len; has_word = true)
        if (!word_is_in(word, words))
            return false;
    return has_word;
}

struct job_directory job_directory_of(const struct name *name)
{
    struct job_directory own = {name_bytes(name)};
    for (size_t i = 0, len = 0; !len && i < COUNT_OF(logger_folders); i++) {
        len = ending_len(name, logger_folders[i].pattern);
        own = (struct job_directory){path_trim(bytes_at(name->text, name->len - len)),
                                     len && logger_folders[i].is_shared};
    }
    while (is_logger_folder(path_leaf(own.directory)))
        own.directory = path_trim(path_folder(own.directory));
    own.directory = own.directory.len ? own.directory : bytes_of(".");
    return own;
}

struct bytes logger_id_of(const struct file_set *set)
{
    enum { LEAST_BYTES = 8 };
    const struct bytes id = bytes_after_last(path_leaf(name_bytes(set->own_name)), '-');
    return (set->kind == SOURCE_WANDB || set->kind == SOURCE_MLFLOW) && id.len >= LEAST_BYTES ? id : bytes_of("");
}

bool set_is_auxiliary(const struct file_set *set)
{
    const struct bytes split = run_split_of(set->own_name);
    return set->kind == SOURCE_EVENTS &&
           ((split.len && !bytes_is(split, "train")) || run_is_named_by_time(set->own_name));
}
