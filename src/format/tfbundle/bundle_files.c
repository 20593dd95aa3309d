#include "format/tfbundle/bundle_files.h"

#include "base/path.h"
#include "format/formats.h"
#include "format/tfbundle/bundle.h"
#include "format/tfbundle/sstable.h"
#include "format/tfbundle/tfbundle_detect.h"

#include <fnmatch.h>

enum { LONGEST_STATE_FILE = 16 << 20 };

/* Returns the path if it is a file, and otherwise frees it. */
static char *if_file(char *path)
{
    if (file_is_regular(path))
        return path;
    free(path);
    return NULL;
}

static int length_before(const char *path, const char *ending)
{
    const char *const dot = strrchr(path, '.');
    return (int)(dot && strcasecmp(dot, ending) == 0 ? (size_t)(dot - path) : strlen(path));
}

struct bytes bundle_prefix(const char *index)
{
    return bytes_at(index, (size_t)length_before(index, ".index"));
}

/* A saver writes a part for each device in a folder of its own, and then merges them under the real name. */
bool bundle_is_temporary(const char *index)
{
    return fnmatch("*_temp*/part-[0-9]*-of-*[0-9].index", index, 0) == 0;
}

/* Returns the path if it is a LevelDB table, and otherwise frees it. */
static char *if_table(char *path, double *modified)
{
    struct source source;
    const bool is_table = source_open(&source, path) && sstable_detect(&source);
    *modified = file_stamp_modified(&source.stamp);
    source_close(&source);
    if (is_table)
        return path;
    free(path);
    return NULL;
}

/* A prefix's index, or else its file or first shard in the single-file format. Takes over the prefix. */
static char *at_prefix(char *prefix)
{
    double unused;
    char *found = if_file(xformat("%s.index", prefix));
    found = found ? found : if_table(xstrdup(prefix), &unused);
    found = found ? found : if_table(xformat("%s-00000-of-00001", prefix), &unused);
    free(prefix);
    return found;
}

/* A `checkpoint` file has the path that the trainer used, on its own machine and from its working directory. A
 * checkpoint beside the file is preferred to an absolute path, which may by now lead to another run's. */
static char *resolve_written(const char *directory, const char *written)
{
    const char *base = written + strlen(written);
    while (base > written && base[-1] != '/' && base[-1] != '\\')
        base--;
    char *found = written[0] == '/' ? NULL : at_prefix(path_join(bytes_of(directory), written));
    found = found ? found : at_prefix(path_join(bytes_of(directory), base));
    return found || written[0] != '/' ? found : at_prefix(xstrdup(written));
}

static char *named_by_state(const char *path, const char *directory, struct error *note)
{
    struct source source;
    struct buffer written = {0};
    struct error err;
    source_open(&source, path);
    const bool parsed = bundle_parse_state(source_read(&source, 0, LONGEST_STATE_FILE), &written, &err);
    buffer_truncate(&written, bundle_prefix(buffer_text(&written)).len);
    char *const any_shard = strstr(buffer_text(&written), "-?????"
                                                          "-of-");
    if (any_shard)
        memset(any_shard + 1, '0', strlen("00000"));
    char *const found = parsed ? resolve_written(directory, buffer_text(&written)) : NULL;
    if (!parsed)
        error_set(note, "%s: %s", path, source.error.text[0] ? source.error.text : err.text);
    else if (!found)
        error_set(note, "%s: it names %s, which is not there", path, buffer_text(&written));
    buffer_free(&written);
    source_close(&source);
    return found;
}

struct newest_search {
    const char *directory, *pattern;
    struct asset best;
};

static void look_for_newest(void *context, const char *name, enum file_type type)
{
    struct newest_search *const search = context;
    struct asset found = {0};
    (void)type;
    if (fnmatch(search->pattern, name, FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH) != 0)
        return;
    char *const path = if_table(path_join(bytes_of(search->directory), name), &found.modified);
    found.path = path ? name_of(path) : NULL;
    if (path && (!search->best.path || weights_compare_age(&found, &search->best) > 0))
        search->best = found;
    free(path);
}

static char *newest_matching(const char *directory, const char *pattern)
{
    struct newest_search search = {directory, pattern};
    directory_list(directory, look_for_newest, &search);
    return search.best.path ? xstrdup(search.best.path->text) : NULL;
}

/* Takes over `state`, which may be NULL. */
static char *latest_in(const char *directory, char *state, struct error *note)
{
    char *found = state ? named_by_state(state, directory, note) : NULL;
    free(state);
    found = found ? found : newest_matching(directory, "*.index");
    return found ? found : newest_matching(directory, "*@(ckpt|-00000-of-)*");
}

static char *of_saved_model(const char *directory)
{
    return at_prefix(path_join(bytes_of(directory), "variables/variables"));
}

static char *in_directory(const char *directory, struct error *note)
{
    return latest_in(directory, if_file(path_join(bytes_of(directory), "checkpoint")), note);
}

static char *for_file(const char *path, const struct format *content, const char *directory, struct error *note)
{
    if (tfbundle_is_shard_path(path))
        return xformat("%.*s.index", (int)(strrchr(path, '.') - path), path);
    if (content == &formats[FORMAT_SAVED_MODEL])
        return of_saved_model(directory);
    if (content == &formats[FORMAT_CHECKPOINT_STATE])
        return latest_in(directory, xstrdup(path), note);
    char *const own =
        content == &formats[FORMAT_META_GRAPH] ? at_prefix(xformat("%.*s", length_before(path, ".meta"), path)) : NULL;
    return own ? own : in_directory(directory, note);
}

char *bundle_locate(const char *path, const struct format *content, struct error *note)
{
    if (!file_is_regular(path)) {
        char *const found = in_directory(path, note);
        return found ? found : of_saved_model(path);
    }
    char *const directory = path_directory(path);
    char *const found = for_file(path, content, directory, note);
    free(directory);
    return found;
}
