#include "load/remote/protocol.h"

#include "base/limits.h"
#include "format/formats.h"
#include "format/log_format.h"
#include "io/crc32c.h"
#include "load/remote/message_bytes.h"

struct header {
    uint32_t len, len_checksum, checksum;
};

static void code_request(struct coder *c, struct far_request *r)
{
    enum { MOST_THREADS = 4096 };
    struct load_options *const load = &r->load;
    CODE_LIST(c, &r->paths, code_path)
    const struct name *const pattern = code_optional_name(c, load->pattern ? name_of(load->pattern) : NULL);
    load->pattern = pattern ? pattern->text : NULL;
    r->shows_secrets = code_bool(c, r->shows_secrets);
    load->names_by_path = code_bool(c, load->names_by_path);
    CODE_ENUM(c, load->watch, WATCH_PROMPTLY + 1);
    load->threads = (int)code_below(c, (uint32_t)load->threads, MOST_THREADS);
    load->verify = code_bool(c, load->verify);
    load->refused_sources = (uint32_t)code_uint(c, load->refused_sources);
    CODE_ENUM(c, load->monitor.depth, MONITOR_USAGE + 1);
    CODE_ENUM(c, load->monitor.seeking, SEEK_JOBS + 1);
}

static struct pong code_pong(struct coder *c, struct pong p)
{
    p.asked_at = code_time(c, p.asked_at);
    p.answered_at = code_time(c, p.answered_at);
    p.program = code_path(c, p.program);
    return p;
}

static struct entry_ref code_ref(struct coder *c, struct entry_ref ref)
{
    ref.path = code_path(c, ref.path);
    ref.place.offset = code_uint(c, ref.place.offset);
    ref.place.position = code_below(c, ref.place.position, 1U << ENTRY_POSITION_BITS);
    ref.step = code_int(c, ref.step);
    ref.since = code_uint(c, ref.since);
    ref.format = code_format(c, ref.format);
    code_require(c, format_of(ref.format)->log && format_of(ref.format)->log->read_entry, "a format has no entries");
    return ref;
}

static struct load_progress code_progress(struct coder *c, struct load_progress p)
{
    p.idle = code_bool(c, p.idle);
    p.scanning = code_bool(c, p.scanning);
    p.knows_writers = code_bool(c, p.knows_writers);
    p.bytes_done = code_uint(c, p.bytes_done);
    p.bytes_total = code_uint(c, p.bytes_total);
    return p;
}

static void code_packet(struct coder *c, struct packet *f)
{
    CODE_ENUM(c, f->kind, PACKET_KINDS);
    f->number = code_uint(c, f->number);
    if (f->kind == PACKET_REQUEST) {
        code_request(c, &f->request);
    } else if (f->kind == PACKET_PING || f->kind == PACKET_PONG) {
        f->pong = code_pong(c, f->pong);
    } else if (f->kind == PACKET_PREFER) {
        f->run = code_name(c, f->run);
    } else if (f->kind == PACKET_FETCH) {
        CODE_LIST(c, &f->refs, code_ref)
        code_require(c, f->refs.len <= LIMIT_FETCHED_ENTRIES, "it asks for too many entries");
    } else if (f->kind == PACKET_MESSAGE) {
        code_message(c, &f->message);
    } else if (f->kind == PACKET_PROGRESS) {
        f->progress = code_progress(c, f->progress);
    } else if (f->kind == PACKET_ENTRIES) {
        f->entries = code_bytes(c, f->entries);
    }
}

static uint32_t checksum_of_len(uint32_t len)
{
    return crc32c_masked(bytes_at(&len, sizeof len));
}

void packet_write(struct buffer *out, struct name_table *table, struct packet *packet)
{
    const size_t start = out->len;
    buffer_extend(out, sizeof(struct header));
    code_packet(&(struct coder){.out = out, .table = table}, packet);
    const struct bytes content = bytes_from(buffer_bytes(out), start + sizeof(struct header));
    const uint32_t len = (uint32_t)MIN(content.len, UINT32_MAX);
    memcpy(out->at + start, &(struct header){len, checksum_of_len(len), crc32c_masked(content)}, sizeof(struct header));
}

static enum packet_result refuse(struct error *err, const char *fault)
{
    error_set(err, "what arrived is malformed: %s", fault);
    return PACKET_IS_BAD;
}

enum packet_result packet_read(struct bytes *in, struct name_table *table, struct packet *out, struct error *err)
{
    static const char garbled[] = "its checksum is wrong, as when another program prints to the connection";
    struct header header;
    if (in->len < sizeof header)
        return PACKET_IS_UNFINISHED;
    memcpy(&header, in->data, sizeof header);
    if (header.len_checksum != checksum_of_len(header.len))
        return refuse(err, garbled);
    if (header.len > LIMIT_PACKET_BYTES)
        return refuse(err, "a part is larger than the limit of 1 GiB");
    if (in->len - sizeof header < header.len)
        return PACKET_IS_UNFINISHED;
    struct coder c = {.in = bytes_at(in->data + sizeof header, header.len), .table = table};
    if (header.checksum != crc32c_masked(c.in))
        return refuse(err, garbled);
    memset(out, 0, sizeof *out);
    code_packet(&c, out);
    code_require(&c, !c.in.len, "it has bytes to spare");
    if (c.fault) {
        packet_free(out);
        return refuse(err, c.fault);
    }
    *in = bytes_from(*in, sizeof header + header.len);
    return PACKET_IS_READ;
}

void packet_free(struct packet *packet)
{
    if (packet->kind == PACKET_REQUEST)
        VEC_FREE(&packet->request.paths);
    else if (packet->kind == PACKET_FETCH)
        VEC_FREE(&packet->refs);
    else if (packet->kind == PACKET_MESSAGE)
        model_message_free(&packet->message);
}
