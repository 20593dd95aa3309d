#include "load/scan/filename.h"

#include "base/alloc.h"
#include "base/bytes.h"

#include <fnmatch.h>

enum file_role filename_role(const char *base)
{
    /* rsync's temporary copies, macOS's ._ files and editors' swap files all start with a dot. The endings are those
     * of unfinished copies by rclone, gsutil and browsers. Any of them would double the points of the real file. */
    static const char *const strays[] = {".profile-empty", ".partial", ".gstmp", ".part", ".crdownload"};
    if (base[0] == '.')
        return ROLE_NONE;
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        if (bytes_ends(bytes_of(base), strays[i]))
            return ROLE_NONE;
    if (strstr(base, "tfevents"))
        return ROLE_EVENTS;
    if (strcasestr(base, ".tfrecord"))
        return ROLE_RECORDS;
    static const char *const assets[] = {".pb", ".pbtxt", ".pbtext", ".txtpb", ".graphdef", ".meta", ".index"};
    const char *const ending = strrchr(base, '.');
    for (size_t i = 0; ending && i < COUNT_OF(assets); i++)
        if (strcasecmp(ending, assets[i]) == 0)
            return ROLE_ASSET;
    return ROLE_NONE;
}

bool filename_is_ignored_directory(const char *base)
{
    static const char *const ignored[] = {".git", ".~tmp~", ".rsync-partial", ".snapshot", "__MACOSX"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (strcmp(base, ignored[i]) == 0)
            return true;
    return false;
}

bool filename_is_saved_model(const char *path)
{
    return bytes_ends(bytes_of(path), "/saved_model.pb") || bytes_ends(bytes_of(path), "/saved_model.pbtxt");
}

bool filename_is_shard(const char *path)
{
    return fnmatch("*.data-[0-9]*-of-*[0-9]", path, 0) == 0;
}
