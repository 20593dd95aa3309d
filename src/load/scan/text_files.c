#include "load/scan/text_files.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "format/formats.h"
#include "format/log_format.h"
#include "format/mlflow/mlflow.h"
#include "format/table/log_names.h"
#include "format/text_log.h"

#include <fnmatch.h>

static bool is_mlflow_run_or_model(struct bytes name)
{
    return mlflow_is_id(bytes_from(name, bytes_starts(name, "m-") ? strlen("m-") : 0));
}

enum text_search text_search_in(struct bytes directory, enum text_search above)
{
    const struct bytes name = path_leaf(directory);
    const struct bytes parent = path_leaf(path_parent(directory));
    const bool is_wandbs =
        word_is_in(name, "files logs") && fnmatch("*run-[0-9]*_[0-9]*-*", (const char *)parent.data, 0) == 0;
    if (is_wandbs || (bytes_is(name, "artifacts") && is_mlflow_run_or_model(parent)) ||
        word_is_in(name, "mlartifacts site-packages node_modules"))
        return SEARCH_NONE;
    return MAX(above, bytes_starts(name, ".") ? SEARCH_USUAL : SEARCH_ALL);
}

void name_sample_offer(struct name_sample *s, const char *base)
{
    const uint64_t hash = hash_bytes(bytes_of(base));
    struct sampled_name *highest = &s->chosen[MIN(s->count, TEXT_SAMPLES - 1)];
    for (size_t i = 0; s->count >= TEXT_SAMPLES && i < TEXT_SAMPLES; i++)
        highest = s->chosen[i].hash > highest->hash ? &s->chosen[i] : highest;
    if (s->count++ >= TEXT_SAMPLES && hash >= highest->hash)
        return;
    free(highest->base);
    *highest = (struct sampled_name){hash, xstrdup(base)};
}

void name_sample_free(struct name_sample *s)
{
    for (size_t i = 0; i < TEXT_SAMPLES; i++)
        free(s->chosen[i].base);
    *s = (struct name_sample){0};
}

size_t text_kind_of(const char *base)
{
    _Static_assert(TEXT_KINDS == 2 * LOG_ENDINGS, "two kinds for each ending");
    const bool is_usual = log_name_is_usual(base);
    return is_usual && log_name_is_generic(base) ? TEXT_KINDS : 2 * (size_t)log_name_ending(base) + is_usual;
}

size_t text_most_opened(struct bytes directory, bool has_logs)
{
    return has_logs || text_mentions(path_leaf(directory), "log run result output exp sweep slurm job")
               ? LIMIT_TEXT_FILES
               : LIMIT_TEXT_FILES_ELSEWHERE;
}

enum sample_verdict text_sample_files(struct bytes directory, const struct name_sample *files)
{
    enum sample_verdict verdict = SAMPLE_HAS_NONE;
    for (size_t i = 0; i < MIN(files->count, TEXT_SAMPLES) && verdict != SAMPLE_HAS_LOG; i++) {
        char *const path = path_join(directory, files->chosen[i].base);
        struct source source;
        if (source_open(&source, path) && !source.size && source_quiet_seconds(&source) < COMPRESSED_QUIET_SECONDS)
            verdict = SAMPLE_TOO_EARLY;
        else if (text_log_may_be(&source, files->chosen[i].base))
            verdict = SAMPLE_HAS_LOG;
        source_close(&source);
        free(path);
    }
    return verdict;
}

/* What a look into one folder finds. */
struct glance {
    struct name_sample texts, folders;
    bool has_log;
};

static void take_entry(void *context, const char *base, enum file_type type)
{
    struct glance *const g = context;
    const struct format *const format = type == TYPE_DIRECTORY ? NULL : format_by_name(base);
    if (type == TYPE_DIRECTORY)
        name_sample_offer(&g->folders, base);
    else if (format == &formats[FORMAT_TEXT_LOG])
        name_sample_offer(&g->texts, base);
    else
        g->has_log = g->has_log || (format && format->log && format->log->traits.source);
}

/* Counts the folders with text files, descending into the first sampled subfolder of each. Returns whether it met a
 * log. */
static bool glance_at(struct bytes directory, const char *base, int levels, size_t *with_texts)
{
    struct glance g = {0};
    char *const path = path_join(directory, base);
    directory_list(path, take_entry, &g);
    *with_texts += g.texts.count > 0;
    const bool has_log =
        g.has_log || text_sample_files(bytes_of(path), &g.texts) == SAMPLE_HAS_LOG ||
        (levels && g.folders.count && glance_at(bytes_of(path), g.folders.chosen[0].base, levels - 1, with_texts));
    name_sample_free(&g.texts);
    name_sample_free(&g.folders);
    free(path);
    return has_log;
}

bool text_folders_are_data(struct bytes directory, const struct name_sample *folders)
{
    enum { LEVELS = 2 };
    size_t with_texts = 0;
    for (size_t i = 0; i < MIN(folders->count, TEXT_SAMPLES); i++)
        if (glance_at(directory, folders->chosen[i].base, LEVELS, &with_texts))
            return false;
    return with_texts >= TEXT_SAMPLES / 2;
}
