#include "load/filename.h"

#include "base/alloc.h"
#include "base/bytes.h"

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
    return strstr(base, "tfevents") ? ROLE_EVENTS : ROLE_NONE;
}

bool filename_is_ignored_directory(const char *base)
{
    static const char *const ignored[] = {".", "..", ".git", ".~tmp~", ".rsync-partial", ".snapshot", "__MACOSX"};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (strcmp(base, ignored[i]) == 0)
            return true;
    return false;
}
