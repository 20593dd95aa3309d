#include "load/fetch/model_assets.h"

#include "base/limits.h"
#include "base/natural_order.h"
#include "base/path.h"
#include "io/source.h"

#include <errno.h>

struct gathering {
    const char *model;
    model_texts *out;
    struct arena *arena;
    size_t room;
    struct error *err;
};

static void read_asset(void *context, const char *base, enum file_type type)
{
    struct gathering *const g = context;
    if (type == TYPE_DIRECTORY || g->err->text[0])
        return;
    char *const name = xformat("assets/%s", base);
    char *const path = path_join(path_parent(bytes_of(g->model)), name);
    struct source source;
    if (source_open_beside(&source, g->model, path) && source.size > g->room)
        error_set(&source.error, "the assets are past the limit of 64 MiB");
    const struct bytes text = source_read(&source, 0, MIN(source.size, g->room));
    g->room -= text.len;
    VEC_PUSH(g->out, (struct model_text){TEXT_ASSET, arena_copy(g->arena, bytes_of(name)), arena_copy(g->arena, text)});
    if (source.error.text[0])
        error_set(g->err, "%s: %s", path, source.error.text);
    source_close(&source);
    free(path);
    free(name);
}

static int compare_names(const void *a, const void *b)
{
    return natural_compare(((const struct model_text *)a)->name, ((const struct model_text *)b)->name);
}

bool model_assets_read(const char *model, model_texts *out, struct arena *arena, struct error *err)
{
    char *const directory = path_join(path_parent(bytes_of(model)), "assets");
    err->text[0] = '\0';
    const int failure =
        directory_list(directory, read_asset, &(struct gathering){model, out, arena, LIMIT_MODEL_TEXT_BYTES, err});
    if (failure && failure != ENOENT)
        error_set(err, "%s: %s", directory, error_describe(failure));
    free(directory);
    VEC_SORT(out, compare_names);
    return !err->text[0];
}
