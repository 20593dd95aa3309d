#include "format/detect.h"

#include "base/text_encoding.h"
#include "format/proto/text_lexer.h"

enum { TEXT_SAMPLE = 4 << 10, COMMENT_ALLOWANCE = 256 << 10 };

static void read_text(struct file_head *head)
{
    if (head->has_read_text)
        return;
    struct buffer spare = {0};
    const struct bytes text = text_to_utf8(source_read(head->source, 0, COMMENT_ALLOWANCE), &spare);
    struct lexer lexer = lexer_start(text, NULL);
    const struct bytes word = lexer_word(&lexer);
    if (word.len && word.len < sizeof head->first_word)
        memcpy(head->first_word, word.data, word.len);
    head->is_text = text_is_plain(bytes_at(text.data, MIN(text.len, TEXT_SAMPLE)));
    head->has_read_text = true;
    buffer_free(&spare);
}

bool file_head_is_text(struct file_head *head)
{
    read_text(head);
    return head->is_text;
}

bool file_head_opens_with(struct file_head *head, const char *const *words)
{
    read_text(head);
    for (; *words; words++)
        if (strcmp(head->first_word, *words) == 0)
            return true;
    return false;
}

const char *detect_placeholder(struct source *source)
{
    const struct bytes head = source_read(source, 0, 64);
    if (bytes_starts(head, "version https://git-lfs"))
        return "a Git LFS pointer, not the file itself (fetch it with git lfs pull)";
    if (bytes_starts(head, "<!DOCTYPE") || bytes_starts(head, "<!doctype") || bytes_starts(head, "<html"))
        return "a web page, not the file itself (download the raw file)";
    return NULL;
}
