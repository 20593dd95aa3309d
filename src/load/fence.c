#include "load/fence.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct directory_id {
    dev_t device;
    ino_t inode;
};

static bool is_a_path(const struct load_options *load, const struct name *file)
{
    for (size_t i = 0; i < load->path_count; i++)
        if (name_is(file, load->paths[i]))
            return true;
    return false;
}

struct fence fence_plan(const struct load_options *load, const struct model *model)
{
    struct fence f = {0};
    for (size_t i = 0; i < load->path_count; i++)
        VEC_PUSH(&f.paths, xstrdup(load->paths[i]));
    VEC_EACH (i, &model->runs) {
        const struct run *const run = model->runs.at[i];
        const struct name *const file = run->files.len ? run->files.at[0]->path : NULL;
        const char *const slash = file && !is_a_path(load, file) ? strrchr(file->text, '/') : NULL;
        if (slash)
            VEC_PUSH(&f.paths, xformat("%.*s/", (int)(slash - file->text), file->text));
    }
    return f;
}

static int compare_ids(const void *a, const void *b)
{
    const struct directory_id *const x = a;
    const struct directory_id *const y = b;
    return x->device != y->device ? ORDER(x->device, y->device) : ORDER(x->inode, y->inode);
}

void fence_build(struct fence *f)
{
    struct stat status;
    VEC_EACH (i, &f->paths)
        if (stat(f->paths.at[i], &status) == 0)
            VEC_PUSH(&f->ids, (struct directory_id){status.st_dev, status.st_ino});
    VEC_SORT(&f->ids, compare_ids);
}

void fence_free(struct fence *f)
{
    VEC_EACH (i, &f->paths)
        free(f->paths.at[i]);
    VEC_FREE(&f->paths);
    VEC_FREE(&f->ids);
}

bool fence_encloses(const struct fence *f, int directory)
{
    struct buffer way_up = {0};
    struct directory_id below = {0};
    bool at_root = false;
    buffer_puts(&way_up, ".");
    for (struct stat status; !at_root && fstatat(directory, way_up.at, &status, 0) == 0; buffer_puts(&way_up, "/..")) {
        const struct directory_id id = {status.st_dev, status.st_ino};
        if (f->ids.len && bsearch(&id, f->ids.at, f->ids.len, sizeof id, compare_ids))
            break;
        at_root = compare_ids(&id, &below) == 0;
        below = id;
    }
    buffer_free(&way_up);
    return !at_root;
}
