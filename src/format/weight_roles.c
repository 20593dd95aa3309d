#include "format/weight_roles.h"

#include "base/map.h"
#include "base/path.h"
#include "base/words.h"
#include "format/weights.h"

#include <math.h>

enum { SAMPLE_BYTES = 4096, MOST_TABLES = 16, MOST_MASKS = 256, PACKED_BITS = 4 };

void weights_entry_find_role(struct weights_entry *e)
{
    const bool ends_with_name = e->name.len && bytes_ends(e->path, (const char *)e->name.data);
    const struct bytes section =
        ends_with_name ? bytes_at(e->path.data, e->path.len - e->name.len) : path_folder(e->path);
    if (e->role == AS_PARAMETER)
        e->role = tensor_role_by_name(section, bytes_from(e->path, section.len), e->dtype, e->shape);
}

/* The entry whose key is `stem` and then `ending`, or NULL. */
static struct weights_entry *find_beside(struct weights *w, struct bytes stem, const char *ending)
{
    char *const key = xformat("%.*s%s", (int)stem.len, stem.data, ending);
    const struct weights_entry *const found = weights_find(w, bytes_of(key));
    free(key);
    return found ? &w->entries.at[found - w->entries.at] : NULL;
}

/* Names that mean a buffer only beside another: in a spectral norm, and in PyTorch's quantized layers. */
static bool is_companion(struct weights *w, const struct weights_entry *e)
{
    static const char *const pairs[][2] = {{"weight_v", "weight_u"}, {"scale", "zero_point"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (bytes_is(key_last_part(e->key), pairs[i][0]) &&
            find_beside(w, bytes_at(e->key.data, e->key.len - strlen(pairs[i][0])), pairs[i][1]))
            return true;
    return false;
}

/* A loop saves its loss or its best score as a tensor, or a list of them, beside the section that has the model. */
static bool is_score(const struct weights_entry *e, bool has_sections)
{
    struct bytes rest = e->key;
    const struct bytes top = bytes_cut(&rest, '/');
    return e->shape.rank <= 1 && !bytes_has(e->key, ".") && (!rest.len || !e->name.len) &&
           text_mentions(top, has_sections ? "loss acc score best epoch step" : "best");
}

static int64_t last_size(const struct weights_entry *e)
{
    return e && e->shape.rank ? MAX(e->shape.sizes[e->shape.rank - 1], 0) : 0;
}

/* Quantizers pack narrow weights into integers, and keep their scales beside them. Only GPTQ and AWQ show how narrow:
 * they pack their zero points in the same way, one for each scale. */
static uint64_t weights_in_element(struct weights *w, const struct weights_entry *e)
{
    const struct dtype_info *const type = dtype_info(e->dtype);
    const struct bytes module = key_module(e->key);
    if (find_beside(w, e->key, ".absmax"))
        return type->size * 8U / PACKED_BITS;
    if (type->class != CLASS_SIGNED && type->class != CLASS_UNSIGNED)
        return 1;
    struct weights_entry *const scales = find_beside(w, module, ".scales");
    const int64_t zeros = last_size(find_beside(w, module, ".qzeros"));
    if (scales)
        scales->role = AS_BUFFER;
    if (zeros && last_size(scales) >= zeros)
        return (uint64_t)(last_size(scales) / zeros);
    const bool is_packed = (scales && type->size > 1) || bytes_ends(e->key, "_packed") || bytes_ends(e->key, "_blocks");
    return is_packed ? type->size * 8U / PACKED_BITS : 1;
}

static bool is_embedding(const struct weights_entry *e)
{
    return text_mentions(key_last_part(key_module(e->path)), "emb wte shared");
}

static bool may_be_tied(const struct weights_entry *e)
{
    return e->role == AS_PARAMETER && e->shape.rank == 2 && !e->fault &&
           (is_embedding(e) || words_include(key_last_part(key_module(e->path)), "head decoder output"));
}

/* Of its type, its shape and its first elements; 0 if those cannot be read. */
static uint64_t hash_start(const struct weights *w, const struct weights_entry *e, bool *is_varied)
{
    uint8_t sample[SAMPLE_BYTES];
    struct error ignored;
    const size_t size = dtype_info(e->dtype)->size;
    struct weights_reader *const r = size ? weights_open(w, e, bytes_of(""), &ignored) : NULL;
    const size_t count = r ? MIN(r->tensor.count, sizeof sample / size) : 0;
    const bool read = count && tensor_read(&r->tensor, 0, count, sample, &ignored);
    weights_close(r);
    *is_varied = read && memcmp(sample, sample + size, (count - 1) * size) != 0;
    return read ? hash_mix(hash_mix(hash_bytes(bytes_at(sample, count * size)), e->dtype), hash_shape(e->shape)) : 0;
}

static bool start_alike(const struct weights *w, const struct weights_entry *a, const struct weights_entry *b,
                        bool *is_varied)
{
    const uint64_t hash = a && b && shape_equal(a->shape, b->shape) ? hash_start(w, a, is_varied) : 0;
    return hash && hash == hash_start(w, b, is_varied);
}

static void tie(struct weights_entry *copy, struct weights_entry *original)
{
    original->identity = original->identity ? original->identity : map_key(original);
    copy->identity = original->identity;
}

/* A head that is tied to an embedding, as BERT's is, may also share its bias with the module around it. */
static void tie_bias(struct weights *w, const struct weights_entry *head)
{
    struct weights_entry *const own = find_beside(w, key_module(head->key), ".bias");
    struct weights_entry *const outer = find_beside(w, key_module(key_module(head->key)), ".bias");
    if (start_alike(w, own, outer, &(bool){false}))
        tie(own, outer);
}

static void tie_copied_tables(struct weights *w)
{
    struct weights_entry *tables[MOST_TABLES];
    size_t count = 0;
    for (size_t i = 0; i < w->entries.len && count < MOST_TABLES; i++)
        if (may_be_tied(&w->entries.at[i]))
            tables[count++] = &w->entries.at[i];
    for (size_t original = 0; original < count; original++) {
        for (size_t copy = 0; is_embedding(tables[original]) && copy < count; copy++) {
            bool is_varied;
            if (copy != original && !(tables[copy]->identity && tables[copy]->identity == tables[original]->identity) &&
                start_alike(w, tables[copy], tables[original], &is_varied) && is_varied) {
                tie(tables[copy], tables[original]);
                tie_bias(w, tables[copy]);
            }
        }
    }
}

static bool may_be_mask(const struct weights_entry *e)
{
    const struct shape s = e->shape;
    return e->role == AS_PARAMETER && dtype_info(e->dtype)->class == CLASS_FLOAT && s.rank >= 2 &&
           s.sizes[s.rank - 1] > 1 && s.sizes[s.rank - 1] == s.sizes[s.rank - 2] && e->name.len &&
           !text_mentions(key_last_part(e->name), "weight kernel");
}

/* A causal mask of any name starts with 0 and -inf. That keeps it out of the count, and a check looks at all of it. */
static void find_masks(struct weights *w)
{
    for (size_t i = 0, tried = 0; i < w->entries.len && tried < MOST_MASKS; i++) {
        struct weights_entry *const e = &w->entries.at[i];
        uint8_t start[2 * sizeof(double)];
        struct error ignored;
        if (!may_be_mask(e))
            continue;
        tried++;
        struct weights_reader *const r = weights_open(w, e, bytes_of(""), &ignored);
        if (r && r->tensor.count && tensor_read(&r->tensor, 0, 2, start, &ignored) &&
            dtype_load(e->dtype, start).real == 0 &&
            dtype_load(e->dtype, start + dtype_info(e->dtype)->size).real == -(double)INFINITY)
            e->role = AS_BUFFER;
        weights_close(r);
    }
}

/* Of tied tensors, an embedding is the one that counts, or else the first. */
static void link_twins(struct weights *w)
{
    struct map first = {0};
    for (int round = 0; round < 2; round++) {
        for (struct weights_entry *e = w->entries.at; w->entries.len && e <= &VEC_LAST(&w->entries); e++) {
            /* A Keras 3 export saves each weight under two keys, with the name of its layer and variable. */
            if (!e->identity && e->has_checksum && bytes_has(e->name, "/"))
                e->identity = hash_mix(hash_mix(hash_bytes(e->name), e->checksum), hash_shape(e->shape));
            if (!e->identity || e->role != AS_PARAMETER || is_embedding(e) == round)
                continue;
            e->tied_to = map_get(&first, e->identity);
            if (!e->tied_to)
                map_put(&first, e->identity, e);
        }
    }
    map_free(&first);
}

static void judge_by_names(struct weights *w)
{
    bool has_parameters = false, has_sections = false;
    VEC_EACH (i, &w->entries) {
        struct weights_entry *const e = &w->entries.at[i];
        weights_entry_find_role(e);
        e->role = e->role == AS_PARAMETER && is_companion(w, e) ? AS_BUFFER : e->role;
        has_sections = has_sections || (e->role == AS_PARAMETER && e->name.len && e->name.len < e->key.len);
        has_parameters = has_parameters || e->role == AS_PARAMETER;
    }
    VEC_EACH (i, &w->entries)
        if (role_is_of_model(w->entries.at[i].role) && is_score(&w->entries.at[i], has_sections))
            w->entries.at[i].role = AS_PLAIN_VALUE;
    /* Some trainers save only the average of the weights, which is then the model. */
    for (size_t i = 0; !has_parameters && i < w->entries.len; i++) {
        struct weights_entry *const e = &w->entries.at[i];
        if (e->role == AS_OPTIMIZER_STATE && words_include(e->path, "ema"))
            e->role = tensor_role_by_name(bytes_of(""), key_last_part(e->path), e->dtype, e->shape);
    }
}

static void count_parameters(struct weights *w)
{
    VEC_EACH (i, &w->entries) {
        struct weights_entry *const e = &w->entries.at[i];
        uint64_t count;
        if (e->parameters)
            continue;
        if (e->role != AS_PARAMETER || e->tied_to || !dtype_is_numeric(e->dtype) || !shape_count(e->shape, &count) ||
            __builtin_mul_overflow(count, weights_in_element(w, e), &e->parameters) || e->parameters > INT64_MAX)
            e->parameters = 0;
    }
    /* Scales are known as such only once their weights have been seen. */
    VEC_EACH (i, &w->entries)
        w->entries.at[i].parameters *= w->entries.at[i].role == AS_PARAMETER;
}

void weights_find_roles(struct weights *w)
{
    judge_by_names(w);
    find_masks(w);
    tie_copied_tables(w);
    link_twins(w);
    count_parameters(w);
}
