#include "load/remote/message_bytes.h"

#include "base/limits.h"
#include "format/formats.h"

struct format_ref code_format(struct coder *c, struct format_ref format)
{
    return (struct format_ref){(uint8_t)code_below(c, format.id, FORMAT_COUNT)};
}

static struct log_origin code_origin(struct coder *c, struct log_origin o)
{
    o.path = code_path(c, o.path);
    o.directory = code_path(c, o.directory);
    o.identity = code_optional_name(c, o.identity);
    o.is_part = code_bool(c, o.is_part);
    CODE_ENUM(c, o.traits.source, SOURCE_COUNT);
    CODE_ENUM(c, o.traits.role, ROLE_COUNT);
    CODE_ENUM(c, o.traits.placement, PLACE_COUNT);
    o.format = code_format(c, o.format);
    code_require(c, format_of(o.format)->log, "a log is in a format that has no logs");
    return o;
}

static struct log_facts code_facts(struct coder *c, struct log_facts f)
{
    CODE_ENUM(c, f.source, SOURCE_COUNT);
    CODE_ENUM(c, f.outcome, OUTCOME_COUNT);
    f.title = code_optional_name(c, f.title);
    f.planned_steps = code_int(c, f.planned_steps);
    f.ended_at = code_real(c, f.ended_at);
    CODE_ENUM(c, f.unit, UNIT_COUNT);
    CODE_ENUM(c, f.phase, PHASE_COUNT);
    f.has_parts = code_bool(c, f.has_parts);
    f.is_deleted = code_bool(c, f.is_deleted);
    f.project = code_optional_name(c, f.project);
    f.counts_from_zero = code_bool(c, f.counts_from_zero);
    f.next_call = code_int(c, f.next_call);
    f.history = code_uint(c, f.history);
    f.checkpoint_bytes = code_uint(c, f.checkpoint_bytes);
    CODE_ENUM(c, f.cause, CAUSE_COUNT);
    f.detail = code_optional_name(c, f.detail);
    f.has_trained_again = code_bool(c, f.has_trained_again);
    f.may_have_survived = code_bool(c, f.may_have_survived);
    f.claim.host = code_optional_name(c, f.claim.host);
    f.claim.job_id = code_optional_name(c, f.claim.job_id);
    f.claim.pid = code_pid(c, f.claim.pid);
    f.claim.created = code_real(c, f.claim.created);
    return f;
}

static struct damage code_damage(struct coder *c, struct damage d)
{
    d.place.offset = code_uint(c, d.place.offset);
    d.place.len = code_uint(c, d.place.len);
    d.cause = code_name(c, d.cause);
    return d;
}

static struct log_status code_status(struct coder *c, struct log_status s)
{
    s.facts = code_facts(c, s.facts);
    s.modified = code_time(c, s.modified);
    s.size = code_uint(c, s.size);
    s.error = code_optional_name(c, s.error);
    s.notice = code_optional_name(c, s.notice);
    if (code_bool(c, s.damaged_tail.cause != NULL))
        s.damaged_tail = code_damage(c, s.damaged_tail);
    return s;
}

static struct series_block code_block(struct coder *c, struct series_block b)
{
    b.tag = code_name(c, b.tag);
    b.plugin = code_optional_name(c, b.plugin);
    CODE_ENUM(c, b.kind, KIND_COUNT);
    /* datum_unpack would treat such a block's values as pointers to names. */
    code_require(c, !series_kind_holds_datums(b.kind), "a block is of a kind that holds datums");
    b.is_provisional = code_bool(c, b.is_provisional);
    struct packed_points p = c->out ? block_packed(b.block) : (struct packed_points){0};
    CODE_ENUM(c, p.type, NUMBER_U64 + 1);
    p.count = code_below(c, p.count, BLOCK_POINTS + 1);
    p.paced = code_below(c, p.paced, BLOCK_POINTS);
    p.first_step = code_int(c, p.first_step);
    p.first_time = code_real(c, p.first_time);
    p.data = code_bytes(c, p.data);
    b.block = c->out ? b.block : block_from_packed(p);
    code_require(c, b.block, "a block's points are malformed");
    return b;
}

static struct series_datum code_datum(struct coder *c, struct series_datum d)
{
    d.tag = code_name(c, d.tag);
    CODE_ENUM(c, d.kind, KIND_COUNT);
    code_require(c, series_kind_holds_datums(d.kind), "a datum is of a kind that holds none");
    d.step = code_int(c, d.step);
    d.wall_time = code_real(c, d.wall_time);
    CODE_ENUM(c, d.value.kind, DATUM_TEXT + 1);
    if (d.value.kind == DATUM_TEXT)
        d.value = datum_text(code_name(c, d.value.text));
    else if (d.value.kind == DATUM_BOOL)
        d.value = datum_bool(code_bool(c, d.value.number.integer != 0));
    else if (d.value.kind == DATUM_NUMBER)
        d.value = datum_number(number_f64(code_real(c, number_real(d.value.number))));
    return d;
}

static void code_batch(struct coder *c, struct file_batch *b)
{
    b->status = code_status(c, b->status);
    b->written_at = code_time(c, b->written_at);
    b->is_read = code_bool(c, b->is_read);
    b->records = code_uint(c, b->records);
    CODE_LIST(c, &b->blocks, code_block)
    CODE_LIST(c, &b->datums, code_datum)
    CODE_LIST(c, &b->damage, code_damage)
    CODE_LIST(c, &b->notes, code_name)
}

static struct asset code_asset(struct coder *c, struct asset a)
{
    a.path = code_path(c, a.path);
    CODE_ENUM(c, a.kind, ASSET_KINDS);
    if (a.kind == ASSET_NONE)
        return a;
    a.run = code_path(c, a.run);
    a.modified = code_time(c, a.modified);
    a.format = code_format(c, a.format);
    code_require(c, format_of(a.format)->asset_kind == a.kind, "an asset is not of its format's kind");
    return a;
}

static struct writer_process code_process(struct coder *c, struct writer_process p)
{
    CODE_ENUM(c, p.liveness, LIVENESS_COUNT);
    p.pid = code_pid(c, p.pid);
    p.host = code_optional_name(c, p.host);
    p.command = code_optional_name(c, p.command);
    p.launcher = code_optional_name(c, p.launcher);
    p.job_id = code_optional_name(c, p.job_id);
    p.started_at = code_time(c, p.started_at);
    p.ended_at = code_time(c, p.ended_at);
    p.opened_at = code_time(c, p.opened_at);
    p.file_key = code_uint(c, p.file_key);
    for (size_t i = 0; i < JOB_STREAMS; i++)
        p.streams[i] = code_uint(c, p.streams[i]);
    p.has_written = code_bool(c, p.has_written);
    p.has_moved_on = code_bool(c, p.has_moved_on);
    p.is_interactive = code_bool(c, p.is_interactive);
    p.is_shared = code_bool(c, p.is_shared);
    p.was_shared = code_bool(c, p.was_shared);
    CODE_ENUM(c, p.pid_relation, RELATION_COUNT);
    return p;
}

static struct job_usage code_usage(struct coder *c, struct job_usage u)
{
    u.cpu = code_real(c, u.cpu);
    u.memory = code_real(c, u.memory);
    u.gpu_util = code_real(c, u.gpu_util);
    u.gpu_memory = code_real(c, u.gpu_memory);
    u.gpus = code_uint(c, u.gpus);
    u.processes = code_below(c, u.processes, UINT32_MAX);
    u.is_asleep = code_bool(c, u.is_asleep);
    u.sampled_at = code_time(c, u.sampled_at);
    u.logged_at = code_time(c, u.logged_at);
    u.wrote_at = code_time(c, u.wrote_at);
    return u;
}

static struct batch_job code_batch_job(struct coder *c, struct batch_job b)
{
    CODE_ENUM(c, b.phase, BATCH_PHASES);
    if (!b.phase)
        return b;
    CODE_ENUM(c, b.cause, CAUSE_COUNT);
    b.id = code_name(c, b.id);
    b.state = code_name(c, b.state);
    b.nodes = code_optional_name(c, b.nodes);
    b.submitted_at = code_time(c, b.submitted_at);
    b.started_at = code_time(c, b.started_at);
    b.ended_at = code_time(c, b.ended_at);
    b.time_limit = code_real(c, b.time_limit);
    return b;
}

static struct gpu_reading code_gpu(struct coder *c, struct gpu_reading g)
{
    g.util = code_real(c, g.util);
    g.used = code_real(c, g.used);
    g.total = code_real(c, g.total);
    return g;
}

static void code_host(struct coder *c, struct host_status *h)
{
    CODE_LIST(c, &h->gpus, code_gpu)
    code_require(c, h->gpus.len <= LIMIT_GPUS, "it lists too many GPUs");
    h->gpus_are_silent = code_bool(c, h->gpus_are_silent);
    h->has_sought_jobs = code_bool(c, h->has_sought_jobs);
    h->jobs = code_below(c, h->jobs, UINT32_MAX);
    h->jobs_without_logs = code_below(c, h->jobs_without_logs, UINT32_MAX);
}

void code_message(struct coder *c, struct model_message *m)
{
    CODE_ENUM(c, m->kind, MESSAGE_LINK);
    m->file = code_uint(c, m->file);
    if (m->kind == MESSAGE_FILE_ADDED) {
        m->added.origin = code_origin(c, m->added.origin);
        m->added.modified = code_time(c, m->added.modified);
    } else if (m->kind == MESSAGE_BATCH) {
        code_batch(c, &m->batch);
    } else if (m->kind == MESSAGE_WRITER) {
        m->writer.process = code_process(c, m->writer.process);
        m->writer.usage = code_usage(c, m->writer.usage);
        m->writer.batch = code_batch_job(c, m->writer.batch);
    } else if (m->kind == MESSAGE_HOST) {
        code_host(c, &m->status);
    } else if (m->kind == MESSAGE_ASSET) {
        m->asset = code_asset(c, m->asset);
    } else if (m->kind == MESSAGE_PROBLEM) {
        m->problem.path = code_path(c, m->problem.path);
        m->problem.cause = code_optional_name(c, m->problem.cause);
    }
}
