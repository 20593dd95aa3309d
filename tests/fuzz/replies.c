/* What a terminal sends: its answers, byte by byte, among keys. */
#include "ui/term/replies.h"
#include "base/limits.h"
#include "fuzz/fuzz.h"

static void run(struct bytes input)
{
    struct terminal_facts facts = {0};
    for (size_t start = 0, end = 1; end <= input.len; end++) {
        const struct bytes held = bytes_at(input.data + start, end - start);
        const unsigned identified = facts.identified;
        const enum reply_scan scan = reply_scan(held, &facts);
        INSIST(scan == REPLY_NONE || (held.data[0] == '\033' && held.len <= LIMIT_REPLY_BYTES));
        INSIST(facts.identified == identified || (scan == REPLY_WHOLE && bytes_ends(held, "c")));
        start = scan == REPLY_PARTIAL ? start : end;
    }
    reply_scan(input, &facts);
    INSIST(!facts.cell_width == !facts.cell_height && MIN(facts.cell_width, facts.cell_height) >= 0);
    INSIST(MAX(facts.cell_width, facts.cell_height) <= LIMIT_CELL_PIXELS);
    INSIST(facts.registers == 0 || facts.registers >= 2);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const sent[] = {
        "\033_Gi=31;OK\033\\q",    "\033_Gi=31;EINVAL:no\033\\", "\033[6;20;10t\033[6;0;99999999999t",
        "\033]11;rgb:ff/8000/0\a", "\033]11;rgba:0/0/0/0\033\\", "\033[?1;0;1024S\033[?1;3;0S",
        "\033P>|XTerm(379)\033\\", "j\033[?63;1;2;4;6c\033]k",   "\033[O\033[I\033\033[1;5A",
    };
    (void)path;
    (void)content;
    for (size_t i = 0; i < COUNT_OF(sent); i++)
        seed_add(out, bytes_of(sent[i]));
}

const struct target replies_target = {"replies", run, sow};
