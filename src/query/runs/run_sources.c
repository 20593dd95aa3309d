#include "query/runs/run_sources.h"

void source_put_kinds(struct buffer *out, const struct file_set *source)
{
    uint32_t kinds = 0;
    VEC_EACH (i, &source->files)
        kinds |= source->files.at[i]->facts.source ? SOURCE_BIT(source->files.at[i]->facts.source) : 0;
    /* A console that has neither curves nor an error is no log of its own. */
    kinds = kinds || !source->membership.job ? kinds : SOURCE_BIT(SOURCE_CONSOLE);
    for (enum log_source kind = SOURCE_EVENTS; kind < SOURCE_COUNT; kind++) {
        if (!(kinds & SOURCE_BIT(kind)))
            continue;
        buffer_repeat(out, "+", (kinds & (SOURCE_BIT(kind) - 1)) != 0);
        buffer_add(out, log_source_word(kind));
    }
}

void source_put_reasons(struct buffer *out, const struct run *run, const struct file_set *source)
{
    static const struct {
        enum join_reason reason;
        const char *text;
    } reasons[] = {{JOIN_DIRECTORY, "same directory"},
                   {JOIN_NAMES, "names it"},
                   {JOIN_IS_NAMED, "named by it"},
                   {JOIN_PROCESS, "same process"},
                   {JOIN_CURVE, "same curves"}};
    const struct membership *const m = &source->membership;
    const char *separator = ": ";
    VEC_EACH (i, &run->sources)
        if (run->sources.at[i]->name == m->partner)
            buffer_printf(out, "joined to %zu", i + 1);
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (!(m->reasons & reasons[i].reason))
            continue;
        buffer_printf(out, "%s%s", separator, reasons[i].text);
        separator = ", ";
    }
}

void run_put_sources(struct buffer *out, const struct run *run)
{
    VEC_EACH (i, &run->sources) {
        buffer_repeat(out, ", ", i > 0);
        buffer_add(out, name_bytes(run->sources.at[i]->name));
    }
}
