#include "load/fetch/value.h"

#include "format/held_weights.h"
#include "format/proto/tensor_proto.h"
#include "load/fetch/entry_reader.h"

void value_give_up(struct value *v, const struct error *why)
{
    v->source = VALUE_NONE;
    v->obstacle = *why;
}

static bool fetch_from_graph_file(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const struct value *const v = context;
    const size_t size = dtype_info(v->tensor.dtype)->size;
    const struct bytes bytes = source_read(v->graph_file, v->content_offset + first * size, count * size);
    const char *const cause = v->graph_file->error.text;
    if (bytes.len != count * size)
        return FAIL(err, "%s: %s", v->file, cause[0] ? cause : "the file has been cut short since it was opened");
    memcpy(out, bytes.data, bytes.len);
    return true;
}

/* Raw elements stay in the file, however many they are. Only a list of them has to be decoded whole. */
static bool reach_into_file(struct value *v)
{
    v->graph_file = xmalloc(sizeof *v->graph_file);
    if (!source_open(v->graph_file, v->file))
        return FAIL(&v->obstacle, "%s", v->graph_file->error.text);
    if (!tensor_find_content(&v->tensor, v->graph_file, &v->content_offset))
        return tensor_complete(&v->tensor, v->graph_file, &v->arena, &v->obstacle);
    v->tensor.stored = v->tensor.count;
    v->tensor.fetch = fetch_from_graph_file;
    v->tensor.context = v;
    return true;
}

static void take_reader(struct value *v, struct weights_reader *r, enum value_source source)
{
    v->stored = r;
    if (r) {
        v->tensor = r->tensor;
        v->source = source;
    }
}

void value_take_constant(struct value *v, const struct tensor *constant, const struct name *file)
{
    v->tensor = *constant;
    v->file = file->text;
    if (constant->storage && !constant->fault)
        take_reader(v, held_tensor_open(constant, v->file, &v->obstacle), VALUE_CONST);
    else if (!constant->storage && constant->left_in_file.len && !reach_into_file(v))
        error_prefix(&v->obstacle, "%s: ", v->file);
    else if (v->tensor.fault)
        error_set(&v->obstacle, "%s: %s", v->file, v->tensor.fault);
    else
        v->source = VALUE_CONST;
}

void value_take_entry(struct value *v, const struct weights *w, const struct weights_entry *e, struct bytes slice)
{
    v->file = w->prefix;
    v->entry = e;
    v->slice = slice;
    take_reader(v, weights_open(w, e, slice, &v->obstacle), VALUE_CHECKPOINT);
}

void value_find_in_checkpoint(struct value *v, const struct weights *w, const struct weights_entry *e)
{
    v->tensor = (struct tensor){e->dtype, e->shape};
    value_take_entry(v, w, e, bytes_of(""));
}

static struct tensor scalar_tensor(struct number n, struct arena *arena)
{
    const float single = (float)number_real(n);
    const struct bytes bytes = n.type == NUMBER_F32 ? bytes_at(&single, sizeof single) : bytes_at(&n.natural, 8);
    const char *const types[] = {
        [NUMBER_F32] = "float32", [NUMBER_F64] = "float64", [NUMBER_I64] = "int64", [NUMBER_U64] = "uint64"};
    return (struct tensor){dtype_from_name(types[n.type]), SCALAR_SHAPE, 1, 1, arena_copy(arena, bytes).data};
}

static bool read_last_entry(struct value *v, const struct series *s, struct tensor *out)
{
    const struct entry_ref ref = series_entry(s, series_count(s) - 1);
    struct entry_reader reader = {0};
    struct logged_value logged = {0};
    const bool read = entry_read_value(&reader, &ref, &v->arena, &logged, &v->obstacle);
    entry_reader_close(&reader);
    *out = logged.tensor;
    if (read && (out->fault || !out->dtype))
        return FAIL(&v->obstacle, "%s: %s", ref.path->text, out->fault ? out->fault : "what is logged is no tensor");
    return read;
}

const struct series *value_logged_series(const struct value *v, const struct run *run)
{
    VEC_EACH (i, &v->summaries) {
        const struct summary *const summary = &v->summaries.at[i];
        if (summary->is_whole && summary_series(summary, run))
            return summary_series(summary, run);
    }
    return NULL;
}

void value_take_logged(struct value *v, const struct series *s)
{
    struct tensor logged;
    if (s->kind == KIND_SCALAR)
        logged = scalar_tensor(series_last(s).value, &v->arena);
    else if (!read_last_entry(v, s, &logged))
        return;
    if (v->obstacle.text[0])
        v->warning = v->obstacle;
    v->tensor = logged;
    v->source = VALUE_LOGGED;
    v->entry = NULL;
    v->file = s->is_defined ? "--define" : VEC_LAST(&s->all).block->file->path->text;
}

void value_verify(struct value *v, const atomic_bool *cancelled)
{
    struct error err;
    if (v->source == VALUE_CHECKPOINT && !weights_verify(v->stored, cancelled, &err))
        value_give_up(v, &err);
}

void feed_list_free(feed_list *feeds)
{
    VEC_EACH (i, feeds)
        free(feeds->at[i]);
    VEC_FREE(feeds);
}

void value_free(struct value *v)
{
    weights_close(v->stored);
    weights_free(&v->checkpoint);
    if (v->graph_file)
        source_close(v->graph_file);
    free(v->graph_file);
    VEC_FREE(&v->summaries);
    VEC_FREE(&v->needs.feeds);
    feed_list_free(&v->proposed);
    buffer_free(&v->nonfinite);
    arena_free(&v->arena);
}

const char *value_source_name(enum value_source source)
{
    static const char *const names[] = {[VALUE_NONE] = "none",
                                        [VALUE_CONST] = "const",
                                        [VALUE_CHECKPOINT] = "checkpoint",
                                        [VALUE_LOGGED] = "logged",
                                        [VALUE_COMPUTED] = "computed"};
    return names[source];
}
