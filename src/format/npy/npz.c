#include "format/npy/npz.h"

#include "format/npy/npy.h"
#include "format/raw/raw_tensor.h"
#include "format/raw/strided.h"

enum { HEAD_BYTES = 1024, USUAL_HEADER_BYTES = 512 };

enum match npz_match(struct file_head *head)
{
    return bytes_ends(zip_first_name(source_read(head->source, 0, HEAD_BYTES)), ".npy") ? MATCH_BINARY : MATCH_NONE;
}

static bool read_header(struct source *source, const struct zip_member *m, struct npy_header *h, struct error *err)
{
    struct buffer start = {0};
    struct source memory;
    const bool read = zip_read_start(source, m, USUAL_HEADER_BYTES, &start, err);
    source_open_memory(&memory, buffer_bytes(&start));
    const bool parsed = read && npy_read_header(&memory, h, err);
    buffer_free(&start);
    return parsed;
}

static void add_array(struct weights *w, struct source *source, const struct zip_member *m, const char *path,
                      struct error *err)
{
    struct npy_header h = {0};
    struct error problem;
    const bool has_header = read_header(source, m, &h, &problem);
    struct weights_entry e = {arena_copy(&w->arena, bytes_at(m->name.data, m->name.len - strlen(".npy"))),
                              .dtype = h.dtype};
    e.name = bytes_after_last(e.key, '/');
    e.shape = has_header ? npy_shape(&h, &w->arena) : (struct shape){0};
    e.role = has_header && !h.dtype ? AS_PLAIN_VALUE : AS_PARAMETER;
    e.fault = !has_header ? "its header cannot be read" : h.is_big_endian ? "it is stored big-endian" : NULL;
    if (!has_header && !err->text[0])
        error_set(err, "%s: %s", m->name.data, problem.text);
    raw_tensor_add(w, e,
                   (struct raw_tensor){path,
                                       {.len = m->size},
                                       zip_member_copy(m, &w->arena),
                                       .offset = h.end,
                                       h.is_fortran ? strided_column_major(e.shape, &w->arena) : NULL,
                                       .answers_for_storage = true});
}

static bool add(struct weights *w, struct source *source, const char *path, struct error *err)
{
    struct zip z = {0};
    const bool listed = zip_list(&z, source, err);
    for (size_t i = 0; listed && i < z.members.len; i++)
        if (bytes_ends(z.members.at[i].name, ".npy"))
            add_array(w, source, &z.members.at[i], path, err);
    zip_free(&z);
    return listed;
}

const struct weights_format npz_format = RAW_WEIGHTS_FORMAT(add);
