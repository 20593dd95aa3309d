#include "format/sniff.h"

const char *sniff_impostor(struct source *source)
{
    const struct bytes head = source_read(source, 0, 64);
    if (bytes_starts(head, "version https://git-lfs"))
        return "a Git LFS pointer, not the file itself (fetch it with git lfs pull)";
    if (bytes_starts(head, "<!DOCTYPE") || bytes_starts(head, "<!doctype") || bytes_starts(head, "<html"))
        return "a web page, not the file itself (download the raw file)";
    return NULL;
}
