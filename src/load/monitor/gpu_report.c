#include "load/monitor/gpu_report.h"

#include "base/limits.h"
#include "base/number.h"

#include <math.h>

/* A MIG device has sections of the same names as its GPU's, further in. */
enum { SECTION_INDENT = 4, FIELD_INDENT = 8 };

struct parser {
    struct gpu_report report;
    int64_t announced, begun; /* counts of GPUs */
    struct bytes section;
    bool has_processes; /* the current GPU has that section, which is its last */
};

/* NaN for N/A, [Insufficient Permissions] and the like. */
static double amount_in(struct bytes value)
{
    enum { MIB = 1 << 20 };
    int64_t number;
    if (!number_parse_whole(bytes_cut(&value, ' '), 0, INT32_MAX, &number))
        return NAN;
    return bytes_is(value, "MiB") ? (double)number * MIB : bytes_is(value, "%") ? (double)number : (double)NAN;
}

static void take_field(struct parser *p, size_t indent, struct bytes key, struct bytes value)
{
    struct gpu_report *const r = &p->report;
    struct gpu_reading *const gpu = &VEC_LAST(&r->gpus);
    const bool is_memory = indent == FIELD_INDENT && bytes_is(p->section, "FB Memory Usage");
    int64_t pid;
    if (is_memory && bytes_is(key, "Total"))
        gpu->total = amount_in(value);
    else if (is_memory && bytes_is(key, "Used"))
        gpu->used = amount_in(value);
    else if (indent == FIELD_INDENT && bytes_is(p->section, "Utilization") && bytes_is_any_case(key, "gpu"))
        gpu->util = amount_in(value);
    else if (p->has_processes && bytes_is(key, "Process ID"))
        VEC_PUSH(&r->users, (struct gpu_user){number_parse_whole(value, 1, INT32_MAX, &pid) ? (int32_t)pid : 0,
                                              (uint32_t)r->gpus.len - 1, NAN});
    else if (p->has_processes && r->users.len && bytes_is(key, "Used GPU Memory"))
        VEC_LAST(&r->users).memory = amount_in(value);
}

static void take_line(struct parser *p, struct bytes line)
{
    struct bytes value = bytes_trim(line);
    const size_t indent = (size_t)(value.data - line.data);
    const struct bytes key = bytes_trim(bytes_cut(&value, ':'));
    value = bytes_trim(value);
    if (!indent && bytes_is(key, "Attached GPUs")) {
        number_parse_whole(value, 0, INT32_MAX, &p->announced);
    } else if (!indent && bytes_starts(key, "GPU ")) {
        p->has_processes = false;
        p->section = bytes_of("");
        if (++p->begun <= LIMIT_GPUS)
            VEC_PUSH(&p->report.gpus, (struct gpu_reading){NAN, NAN, NAN});
    } else if (indent == SECTION_INDENT) {
        p->section = key;
        p->has_processes = p->has_processes || bytes_is(key, "Processes");
    } else if (p->begun && p->begun <= LIMIT_GPUS) {
        take_field(p, indent, key, value);
    }
}

size_t gpu_report_take(struct bytes text, struct gpu_report *out)
{
    struct parser p = {0};
    size_t taken = 0;
    for (struct bytes rest = text; bytes_line_len(rest);) {
        const size_t start = text.len - rest.len;
        const struct bytes line = bytes_cut_line(&rest);
        const bool starts_next = bytes_has(line, "==NVSMI LOG==") || bytes_starts(line, "Timestamp");
        const bool is_last_blank = !bytes_trim(line).len && p.has_processes && p.begun == p.announced;
        if (p.begun && (starts_next || is_last_blank)) {
            gpu_report_free(out);
            *out = p.report;
            p = (struct parser){0};
            taken = start;
        } else if (bytes_trim(line).len) {
            take_line(&p, line);
        }
    }
    gpu_report_free(&p.report);
    return taken;
}

void gpu_report_free(struct gpu_report *report)
{
    VEC_FREE(&report->gpus);
    VEC_FREE(&report->users);
}
