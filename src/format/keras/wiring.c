#include "format/keras/wiring.h"

#include "base/name.h"
#include "format/keras/config.h"

/* The calls of one layer. */
struct called {
    size_t first, count;
    /* Whether its calls are numbered from 1: in the uses that have a Keras 3 description, and in the bare ones. */
    bool described_from_1, bare_from_1;
};

/* [layer, call, output], in Keras 3 under "keras_history" and in Keras 2 as it is. Keras 2 writes a constant argument
 * in the same form. */
static bool is_use(json_object *value)
{
    return json_object_is_type(json_item(value, 0), json_type_string) &&
           strcmp(json_text(json_item(value, 0)), "_CONSTANT_VALUE") != 0 &&
           json_object_is_type(json_item(value, 1), json_type_int) &&
           json_object_is_type(json_item(value, 2), json_type_int);
}

static struct tensor_use use_of(json_object *triple, const char *keyword, json_object *stated)
{
    return (struct tensor_use){json_text(json_item(triple, 0)),
                               MAX(json_object_get_int64(json_item(triple, 1)), 0),
                               json_object_get_int64(json_item(triple, 2)),
                               NO_CALL,
                               keyword,
                               stated};
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(json_key(*(const struct lh_entry *const *)a), json_key(*(const struct lh_entry *const *)b));
}

/* In the order in which Keras flattens a structure, which takes a dictionary by its sorted keys. */
static void find_uses(json_object *value, const char *keyword, tensor_uses *out)
{
    value = keras_unwrap(value);
    json_object *const history = keras_option(value, "keras_history");
    if (is_use(history)) {
        VEC_PUSH(out, use_of(history, keyword, json_member(value, "config")));
        return;
    }
    if (is_use(value))
        VEC_PUSH(out, use_of(value, keyword, NULL));
    for (size_t i = 0; i < json_length(value); i++)
        find_uses(json_item(value, i), keyword, out);
    VEC(const struct lh_entry *) members = {0};
    for (const struct lh_entry *at = json_members(value); at; at = lh_entry_next(at))
        VEC_PUSH(&members, at);
    VEC_SORT(&members, compare_members);
    VEC_EACH (i, &members) {
        const char *const key = json_key(members.at[i]);
        const bool groups = strcmp(key, "args") == 0 || strcmp(key, "kwargs") == 0;
        find_uses(lh_entry_v(members.at[i]), groups || *keyword ? keyword : key, out);
    }
    VEC_FREE(&members);
}

/* A layer with no list of calls belongs to a Sequential, and takes the output of the one before. */
static void add_calls(struct wiring *w, json_object *layers, size_t index, struct called *called)
{
    json_object *const layer = json_item(layers, index);
    json_object *const inbound = json_member(layer, "inbound_nodes");
    *called = (struct called){w->calls.len, MAX(json_length(inbound), 1)};
    for (size_t i = 0; i < called->count; i++) {
        const size_t first = w->taken.len;
        find_uses(json_item(inbound, i), "", &w->taken);
        if (!inbound && index)
            VEC_PUSH(&w->taken, (struct tensor_use){keras_name(json_item(layers, index - 1)), .call = w->calls.len - 1,
                                                    .keyword = ""});
        VEC_PUSH(&w->calls,
                 (struct call){layer, i, first, w->taken.len - first, 1, NO_CALL, .arguments = json_item(inbound, i)});
    }
    /* Keras 3 counts the making of a Functional model as a call, but only in the lists of inputs and outputs. */
    called->bare_from_1 = json_members(json_item(inbound, 0)) && keras_option(layer, "input_layers");
}

static struct called *called_by(const struct map *by_name, const struct tensor_use *use)
{
    return use->call == NO_CALL ? map_get(by_name, map_key(name_find(bytes_of(use->layer)))) : NULL;
}

/* Keras 2 does so everywhere, for some kinds of model. Every call is used, so the highest number shows whether
 * numbering starts at 1. */
static void note_numbering(const struct map *by_name, const tensor_uses *uses)
{
    VEC_EACH (i, uses) {
        struct called *const called = called_by(by_name, &uses->at[i]);
        if (called && (uint64_t)uses->at[i].ordinal >= called->count)
            *(uses->at[i].stated ? &called->described_from_1 : &called->bare_from_1) = true;
    }
}

static uint64_t output_key(size_t call, size_t output)
{
    return (uint64_t)call << 32 | output;
}

static void resolve(struct wiring *w, const struct map *by_name, tensor_uses *uses)
{
    VEC_EACH (i, uses) {
        struct tensor_use *const use = &uses->at[i];
        const struct called *const called = called_by(by_name, use);
        use->ordinal -= called && (use->stated ? called->described_from_1 : called->bare_from_1);
        use->ordinal = called ? CLAMP(use->ordinal, 0, (int64_t)called->count - 1) : 0;
        if (!called || use->output < 0 || use->output >= INT32_MAX)
            continue;
        use->call = called->first + (size_t)use->ordinal;
        w->calls.at[use->call].output_count = MAX(w->calls.at[use->call].output_count, (size_t)use->output + 1);
        if (use->stated)
            map_put(&w->stated, output_key(use->call, (size_t)use->output), use->stated);
    }
}

static void note_built_shapes(struct wiring *w)
{
    VEC_EACH (i, &w->calls) {
        const struct call *const call = &w->calls.at[i];
        const struct tensor_use *const use = call->input_count == 1 ? &w->taken.at[call->first_input] : NULL;
        if (use && use->call != NO_CALL && !use->output && !call->ordinal && keras_built_for(call->layer))
            w->calls.at[use->call].built_for = keras_built_for(call->layer);
    }
}

/* In the declared order, or else in that of the layers that take nothing. */
static void share_out_inputs(struct wiring *w)
{
    for (size_t i = w->inputs.len; i-- > 0;)
        if (w->inputs.at[i].call != NO_CALL && !w->calls.at[w->inputs.at[i].call].input_count)
            w->calls.at[w->inputs.at[i].call].fed_by = i;
    for (size_t i = 0, next = 0; !w->inputs.len && i < w->calls.len; i++)
        if (!w->calls.at[i].input_count)
            w->calls.at[i].fed_by = next++;
}

static void put_in_order(struct wiring *w)
{
    struct visit {
        size_t call, slot;
    };
    VEC(struct visit) path = {0};
    bool *const is_seen = xcalloc(w->calls.len, sizeof *is_seen);
    VEC_EACH (i, &w->calls) {
        for (size_t next = i; next != NO_CALL || path.len;) {
            if (next != NO_CALL && !is_seen[next]) {
                is_seen[next] = true;
                VEC_PUSH(&path, (struct visit){next});
            }
            next = NO_CALL;
            const struct call *const last = path.len ? &w->calls.at[VEC_LAST(&path).call] : NULL;
            if (last && VEC_LAST(&path).slot < last->input_count)
                next = w->taken.at[last->first_input + VEC_LAST(&path).slot++].call;
            else if (last)
                VEC_PUSH(&w->order, path.at[--path.len].call);
        }
    }
    free(is_seen);
    VEC_FREE(&path);
}

void wiring_read(struct wiring *w, json_object *model)
{
    json_object *const layers = keras_layers(model);
    const size_t count = json_length(layers);
    struct called *const called = xcalloc(count, sizeof *called);
    struct map by_name = {0};
    for (size_t i = 0; i < count; i++)
        add_calls(w, layers, i, &called[i]);
    for (size_t i = count; i-- > 0;)
        map_put(&by_name, map_key(name_of(keras_name(json_item(layers, i)))), &called[i]);
    find_uses(keras_option(model, "input_layers"), "", &w->inputs);
    find_uses(keras_option(model, "output_layers"), "", &w->outputs);
    if (!w->outputs.len && count) /* a Sequential's is its last layer */
        VEC_PUSH(&w->outputs,
                 (struct tensor_use){keras_name(json_item(layers, count - 1)), .call = NO_CALL, .keyword = ""});
    note_numbering(&by_name, &w->taken);
    note_numbering(&by_name, &w->outputs);
    resolve(w, &by_name, &w->taken);
    resolve(w, &by_name, &w->inputs);
    resolve(w, &by_name, &w->outputs);
    note_built_shapes(w);
    share_out_inputs(w);
    put_in_order(w);
    map_free(&by_name);
    free(called);
}

void wiring_free(struct wiring *w)
{
    VEC_FREE(&w->calls);
    VEC_FREE(&w->order);
    VEC_FREE(&w->taken);
    VEC_FREE(&w->inputs);
    VEC_FREE(&w->outputs);
    map_free(&w->stated);
}

json_object *wiring_stated(const struct wiring *w, size_t call, size_t output)
{
    return map_get(&w->stated, output_key(call, output));
}
