#include "report/graph/modules.h"

#include "base/path.h"
#include "report/graph/checkpoints.h"

struct module {
    struct bytes name;
    uint64_t parameters;
    struct buffer tensors; /* described */
};

typedef VEC(struct module) module_list;

static bool is_listed(const struct weights_entry *e)
{
    return e->parameters || e->tied_to;
}

/* The section that all the parameters lie in, such as state_dict/, is left out of the names. */
static size_t shared_section(const struct weights *w)
{
    const struct weights_entry *first = NULL;
    struct bytes shared = {0};
    VEC_EACH (i, &w->entries) {
        const struct weights_entry *const e = &w->entries.at[i];
        if (!is_listed(e))
            continue;
        first = first ? first : e;
        shared = e == first ? path_folder(key_module(e->path)) : shared;
        while (shared.len && !path_is_within(key_module(e->path), path_trim(shared)))
            shared = path_folder(path_trim(shared));
        shared = bytes_equal(key_module(e->path), path_trim(shared)) ? path_folder(path_trim(shared)) : shared;
    }
    return shared.len;
}

static void add_tensor(struct module *m, const struct weights_entry *e, size_t skipped)
{
    m->parameters += MIN(e->parameters, INT64_MAX - m->parameters);
    buffer_repeat(&m->tensors, ", ", m->tensors.len > 0);
    buffer_add(&m->tensors, key_last_part(e->path));
    buffer_puts(&m->tensors, e->tied_to ? " tied to " : " ");
    if (e->tied_to)
        buffer_add(&m->tensors, bytes_from(e->tied_to->path, skipped));
    else
        shape_format(&m->tensors, e->shape, "?");
}

static void list_modules(module_list *out, const struct weights *w)
{
    const size_t skipped = shared_section(w);
    struct map found = {0};
    VEC_RESERVE(out, w->entries.len);
    VEC_EACH (i, &w->entries) {
        const struct weights_entry *const e = &w->entries.at[i];
        if (!is_listed(e))
            continue;
        const struct bytes key = bytes_from(e->path, skipped);
        const struct bytes name = key_module(key).len ? key_module(key) : key;
        if (!map_get(&found, name_hash(name))) {
            VEC_PUSH(out, (struct module){name});
            map_put(&found, name_hash(name), &VEC_LAST(out));
        }
        add_tensor(map_get(&found, name_hash(name)), e, skipped);
    }
    map_free(&found);
}

static void write_module(struct rows *rows, const struct module *m, const struct name *run, bool is_table)
{
    row_text(rows, m->name);
    if (!is_table) {
        row_null(rows);
        row_null(rows);
    }
    row_number(rows, number_u64(m->parameters));
    if (!is_table) {
        row_null(rows);
        row_json(rows, bytes_of("[]"));
    }
    row_name(rows, run);
    row_word(rows, m->tensors.at);
}

enum exit_status report_modules(struct report *r, bool is_table)
{
    struct rows rows;
    struct checkpoint_cursor c = {0};
    struct module total = {bytes_of("total")};
    rows_start(&rows, r->request->format, is_table ? "name params run tensors" : LAYER_FIELDS);
    while (report_next_checkpoint(r, &c)) {
        module_list modules = {0};
        list_modules(&modules, &c.weights);
        total.parameters = 0;
        VEC_EACH (i, &modules) {
            write_module(&rows, &modules.at[i], c.run, is_table);
            total.parameters += MIN(modules.at[i].parameters, INT64_MAX - total.parameters);
            buffer_free(&modules.at[i].tensors);
        }
        if (is_table && modules.len)
            write_module(&rows, &total, c.run, true);
        VEC_FREE(&modules);
    }
    const uint64_t count = rows_finish(&rows);
    return !c.read && c.failed ? EXIT_TROUBLE
                               : report_conclude(r, count, c.read ? "parameters" : "graphs or checkpoints");
}
