#include "format/console/curves.h"

#include "base/hash.h"
#include "format/console/names.h"

#include <math.h>
#include <stdio.h>

enum { ESTABLISHED = 2 };

static struct curve *find(const struct curves *c, uint64_t key)
{
    const uintptr_t slot = (uintptr_t)map_get(&c->by_key, key);
    return slot ? &c->list.at[slot - 1] : NULL;
}

static void index_last(struct curves *c)
{
    VEC_PUSH(&c->streams, NULL);
    map_put(&c->by_key, c->list.at[c->streams.len - 1].key,
            (void *)(uintptr_t)c->streams.len); /* NOLINT(performance-no-int-to-ptr) */
}

void curves_index(struct curves *c)
{
    map_free(&c->by_key);
    for (c->streams.len = 0; c->streams.len < c->list.len;)
        index_last(c);
}

/* Names that were printed once, as in a dump of settings, give way. It is not tried again if that frees little. */
static void make_room(struct curves *c)
{
    size_t kept = 0;
    VEC_EACH (i, &c->list)
        kept += c->list.at[i].points > 0;
    c->is_full = kept > LIMIT_CONSOLE_TAGS / 2;
    if (c->is_full)
        return;
    kept = 0;
    VEC_EACH (i, &c->list)
        if (c->list.at[i].points || (c->list.at[i].stands_alone && i < LIMIT_CONSOLE_TAGS / 4))
            c->list.at[kept++] = c->list.at[i];
    c->list.len = kept;
    curves_index(c);
}

static enum phase phase_of(const struct value_origin *s, const struct value_field *field)
{
    return field->phase || field->names_phase ? field->phase : s->phase;
}

static uint64_t key_of(const struct value_field *field, enum phase phase)
{
    return field->key + phase;
}

/* Training keeps its names as they are. Another phase goes in front of a name that training may use too. */
static const char *prefix_for(const struct curves *c, const struct value_origin *s, const struct value_field *field,
                              enum phase phase)
{
    bool is_shared = false;
    bool is_taken = false;
    for (enum phase other = PHASE_NONE; other < PHASE_COUNT; other++) {
        const struct curve *const twin = other == phase ? NULL : find(c, key_of(field, other));
        is_shared = is_shared || twin;
        is_taken = is_taken || (twin && twin->is_bare);
    }
    if (field->names_phase || !phase)
        return is_taken ? "train" : "";
    return is_shared || !s->has_seen_training || metric_is_known(field->name) ? phase_prefix(phase) : "";
}

/* `group` goes in front of the name. */
__attribute__((noinline)) static struct curve *create(struct curves *c, uint64_t key, const struct value_origin *s,
                                                      const struct value_field *field, struct bytes group)
{
    struct curve made = {key,
                         s->shape->origin,
                         hash_bytes(s->shape->label),
                         .step = -1,
                         .scale = field->scale,
                         .writer = s->writer,
                         .is_bare = !group.len && !field->names_phase && (field->phase || s->phase),
                         .has_own_step = s->shape->step.kind != COUNTER_NONE,
                         .is_aside = s->place.how == PLACED_ASIDE};
    snprintf(made.text, sizeof made.text, "%.*s%s%.*s", (int)MIN(group.len, LIMIT_CONSOLE_NAME_BYTES - 2), group.data,
             group.len ? "/" : "", (int)field->name.len, field->name.data);
    VEC_PUSH(&c->list, made);
    index_last(c);
    return &VEC_LAST(&c->list);
}

/* Two kinds of line use one name, such as a step's loss and the mean that is printed after the epoch. The later kind
 * gets a curve of its own, if there is a word to tell it by. */
__attribute__((noinline)) static struct curve *resolve_clash(struct curves *c, struct curve *first,
                                                             const struct value_origin *s,
                                                             const struct value_field *field, enum phase phase)
{
    const struct line_shape *const shape = s->shape;
    const uint64_t key = hash_mix(first->key, shape->origin);
    struct curve *const known = find(c, key);
    if (known)
        return known;
    const bool is_aside = s->place.how == PLACED_ASIDE && !first->is_aside;
    const bool is_summary = first->has_own_step && !shape->step.kind;
    const bool clashes = is_aside || first->step == s->place.step || first->same_origin >= ESTABLISHED;
    const bool has_label = shape->label.len && hash_bytes(shape->label) != first->label;
    if (!clashes || (!has_label && !is_summary && !is_aside) || (phase && !has_label)) {
        first->origin = shape->origin;
        first->label = hash_bytes(shape->label);
        first->has_own_step = shape->step.kind != COUNTER_NONE;
        first->same_origin = 0;
        return first;
    }
    if (c->list.len == LIMIT_CONSOLE_TAGS || (!has_label && !(is_summary && s->is_in_epoch)))
        return NULL;
    struct buffer group = {0};
    if (phase && !field->names_phase && phase_in_words(shape->label) != phase)
        buffer_printf(&group, "%s/", phase_prefix(phase));
    buffer_add(&group, has_label ? shape->label : bytes_of("epoch"));
    const bool is_extra = first->is_extra;
    struct curve *const made = create(c, key, s, field, buffer_bytes(&group));
    made->is_extra = is_extra;
    buffer_free(&group);
    return made;
}

static struct curve *curve_of_writer(struct curves *c, const struct curve *first, const struct value_origin *s)
{
    const uint64_t key = hash_mix(first->key, s->writer);
    struct curve *const known = find(c, key);
    if (known || c->list.len == LIMIT_CONSOLE_TAGS)
        return known;
    struct curve made = *first;
    made.key = key;
    made.step = -1;
    made.points = made.same_origin = 0;
    made.writer = s->writer;
    made.is_extra = true;
    made.stands_alone = false;
    VEC_PUSH(&c->list, made);
    index_last(c);
    return &VEC_LAST(&c->list);
}

static struct curve *curve_for(struct curves *c, const struct value_origin *s, const struct value_field *field)
{
    const enum phase phase = phase_of(s, field);
    const bool is_known = *field->curve < c->list.len && c->list.at[*field->curve].key == key_of(field, phase);
    struct curve *curve = is_known ? &c->list.at[*field->curve] : find(c, key_of(field, phase));
    if (!curve) {
        if (c->list.len == LIMIT_CONSOLE_TAGS && !c->is_full)
            make_room(c);
        return c->is_full ? NULL : create(c, key_of(field, phase), s, field, bytes_of(prefix_for(c, s, field, phase)));
    }
    *field->curve = (uint32_t)(curve - c->list.at);
    if (curve->writer != s->writer)
        curve = curve_of_writer(c, curve, s);
    const bool is_same_line =
        curve && curve->origin == s->shape->origin && (s->place.how != PLACED_ASIDE || curve->is_aside || phase);
    return curve && !is_same_line ? resolve_clash(c, curve, s, field, phase) : curve;
}

__attribute__((always_inline)) static inline void emit(struct curves *c, struct curve *curve)
{
    struct batch_stream **const stream = &c->streams.at[curve - c->list.at];
    if (c->is_muted)
        return;
    if (!*stream) {
        curve->tag = curve->tag ? curve->tag : name_of(curve->text);
        *stream = batch_stream_for(&c->builders[curve->is_extra ? 1 + curve->writer : 0], curve->tag, KIND_SCALAR);
    }
    batch_stream_add(*stream, curve->step, curve->time, number_f64(curve->value));
}

const struct curve *curves_add(struct curves *c, const struct value_origin *s, const struct value_field *field,
                               double value)
{
    /* Evaluations print nan for what they could not measure. */
    if (!isfinite(value) && !metric_is_loss(field->name) && !find(c, key_of(field, phase_of(s, field))))
        return NULL;
    struct curve *const curve = curve_for(c, s, field);
    if (!curve)
        return NULL;
    value = field->scale == curve->scale ? value : value * field->scale / curve->scale;
    const bool is_stale = field->is_sticky && curve->seen_at + 1 == s->number && curve->step >= 0 &&
                          load_u64(&value) == load_u64(&curve->value);
    curve->seen_at = s->number;
    if (is_stale)
        return curve;
    if (curve->step >= 0 && curve->step != s->place.step) {
        emit(c, curve);
        curve->points += curve->points < ESTABLISHED;
    }
    curve->same_origin += curve->same_origin < ESTABLISHED && curve->step != s->place.step;
    curve->stands_alone =
        s->is_declared || (field->is_metric && (s->place.how != PLACED_BY_GUESS || (field->phase && s->place.step)));
    curve->step = s->place.step;
    curve->time = s->time;
    curve->value = value;
    return curve;
}

void curves_flush(struct curves *c)
{
    VEC_EACH (i, &c->list)
        if (c->list.at[i].points || c->list.at[i].stands_alone)
            emit(c, &c->list.at[i]);
}

void curves_drain(struct curves *c, size_t builder, struct batch *out)
{
    batch_builder_finish(&c->builders[builder], out);
    VEC_EACH (i, &c->streams)
        c->streams.at[i] = NULL;
}

void curves_free(struct curves *c)
{
    struct batch unwanted = {0};
    for (size_t i = 0; i < COUNT_OF(c->builders); i++)
        batch_builder_finish(&c->builders[i], &unwanted);
    batch_free(&unwanted);
    VEC_FREE(&c->list);
    VEC_FREE(&c->streams);
    map_free(&c->by_key);
}
