#include "load/fetch/checkpoint.h"

#include "base/path.h"
#include "format/formats.h"
#include "format/parts/numbered_parts.h"

/* NULL if the content is unknown, or the path is not a file. */
static const struct format *format_of_content(const char *path)
{
    const struct format *const named = format_decided_by_name(path);
    if (named || !file_is_regular(path))
        return named;
    struct source source;
    const struct format *const format = source_open(&source, path) ? format_detect_weights(&source) : NULL;
    source_close(&source);
    return format;
}

/* TensorFlow's if no format has such a name, since its oldest checkpoints have no ending of their own. */
static const struct weights_format *weights_by_name(const char *path)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].weights && format_has_name(&formats[i], path_base(path)))
            return formats[i].weights;
    return formats[FORMAT_CHECKPOINT].weights;
}

char *checkpoint_locate(const char *path, struct error *note)
{
    const struct format *const content = format_of_content(path);
    char *found = (content && content->weights) || numbered_names_whole(path) ? xstrdup(path) : NULL;
    note->text[0] = '\0';
    for (size_t i = 0; !found && i < FORMAT_COUNT; i++)
        if (formats[i].weights && formats[i].weights->locate)
            found = formats[i].weights->locate(path, content, note);
    return found;
}

struct bytes checkpoint_prefix(const char *path)
{
    return weights_prefix(weights_by_name(path), path);
}

bool checkpoint_open(struct weights *w, const char *path, struct error *err)
{
    if (numbered_names_whole(path))
        return weights_list(w, &numbered_parts_format, path, err);
    /* A damaged file goes to the format that it is named for, which can say what is wrong with it. */
    const struct format *const content = format_of_content(path);
    return weights_list(w, content && content->weights ? content->weights : weights_by_name(path), path, err);
}

bool checkpoint_exists(const char *path)
{
    if (!numbered_names_whole(path) && !format_decided_by_name(path))
        return file_exists(path);
    char *const directory = path_directory(path);
    const bool exists = file_exists(directory);
    free(directory);
    return exists;
}

bool checkpoint_is_locatable(const struct asset *a)
{
    const struct weights_format *const weights = format_of(a->format)->weights;
    return !weights || weights->locate;
}

const struct name *checkpoint_elsewhere(const struct model *m, const graph_sources *graphs)
{
    const struct asset *latest = NULL;
    if (!graphs->len || graphs->at[0].run != VEC_LAST(graphs).run)
        return NULL;
    VEC_EACH (i, &m->assets) {
        const struct asset *const a = &m->assets.at[i];
        if (a->kind != ASSET_CHECKPOINT || !checkpoint_is_locatable(a))
            continue;
        if (latest && latest->run != a->run)
            return NULL;
        latest = !latest || weights_compare_age(a, latest) > 0 ? a : latest;
    }
    return latest ? latest->path : NULL;
}

void checkpoints_add_graphs(const struct model *m, graph_sources *sources)
{
    struct map served = {0};
    VEC_EACH (i, sources)
        map_put_const(&served, map_key(sources->at[i].run), m);
    VEC_EACH (i, &m->assets) {
        const struct asset *const a = &m->assets.at[i];
        if (a->kind != ASSET_CHECKPOINT || map_get(&served, map_key(a->run)))
            continue;
        map_put_const(&served, map_key(a->run), m);
        char *const index = checkpoint_locate(a->path->text, &(struct error){0});
        const struct bytes prefix = checkpoint_prefix(index ? index : a->path->text);
        char *const meta = xformat("%.*s.meta", (int)prefix.len, prefix.data);
        if (file_is_regular(meta))
            VEC_PUSH(sources, (struct graph_source){.run = a->run,
                                                    .origin = ORIGIN_META_FILE,
                                                    .ref = {.path = name_of(meta), .format = {FORMAT_META_GRAPH}}});
        free(meta);
        free(index);
    }
    map_free(&served);
}
