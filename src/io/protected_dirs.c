#include "io/protected_dirs.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct directory_id {
    dev_t device;
    ino_t inode;
};

static int compare_ids(const void *a, const void *b)
{
    const struct directory_id *const x = a;
    const struct directory_id *const y = b;
    return x->device != y->device ? ORDER(x->device, y->device) : ORDER(x->inode, y->inode);
}

void protected_dirs_resolve(struct protected_dirs *dirs)
{
    struct stat status;
    VEC_EACH (i, &dirs->paths)
        if (stat(dirs->paths.at[i], &status) == 0)
            VEC_PUSH(&dirs->ids, (struct directory_id){status.st_dev, status.st_ino});
    VEC_SORT(&dirs->ids, compare_ids);
}

void protected_dirs_free(struct protected_dirs *dirs)
{
    VEC_EACH (i, &dirs->paths)
        free(dirs->paths.at[i]);
    VEC_FREE(&dirs->paths);
    VEC_FREE(&dirs->ids);
}

bool protected_dirs_contain(const struct protected_dirs *dirs, int directory)
{
    struct buffer way_up = {0};
    struct directory_id below = {0};
    bool at_root = false;
    buffer_puts(&way_up, ".");
    for (struct stat status; !at_root && fstatat(directory, way_up.at, &status, 0) == 0; buffer_puts(&way_up, "/..")) {
        const struct directory_id id = {status.st_dev, status.st_ino};
        if (dirs->ids.len && bsearch(&id, dirs->ids.at, dirs->ids.len, sizeof id, compare_ids))
            break;
        at_root = compare_ids(&id, &below) == 0;
        below = id;
    }
    buffer_free(&way_up);
    return !at_root;
}
