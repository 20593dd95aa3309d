#include "base/hash.h"
#include "base/vec.h"
#include "base/words.h"
#include "format/console/item.h"
#include "format/console/names.h"

enum { MOST_LEADING = 2 };

struct sorter {
    struct draft *draft;
    struct line_shape *shape;
    VEC(struct value_field) values;
    struct map keys;  /* of the values so far */
    enum phase phase; /* that the words so far have named */
    bool has_item;
    bool has_label;
    struct bytes subject;              /* "Loss" in "Loss at step 10: 0.5" */
    struct item leading[MOST_LEADING]; /* integers before any name, as in [3, 2000] */
    size_t leading_count;
};

/* Only the first item ends the label. */
static void end_label(struct sorter *s, const uint8_t *end)
{
    if (s->has_label)
        return;
    const uint8_t *const start = s->draft->text + s->draft->body;
    struct buffer label = {0};
    struct bytes text = bytes_at(start, end < start ? 0 : (size_t)(end - start));
    for (struct bytes word; label.len < LIMIT_CONSOLE_NAME_BYTES && (word = word_next(&text)).len;) {
        buffer_repeat(&label, " ", label.len > 0);
        buffer_add(&label, word);
    }
    s->shape->label = arena_copy(s->draft->arena, buffer_bytes(&label));
    s->shape->phase = s->phase;
    s->has_label = true;
    buffer_free(&label);
}

static struct counter_field counter_from(const struct item *item, enum counter_kind kind, struct bytes word)
{
    return (struct counter_field){item->value, item->total, kind, hash_bytes(bytes_of(words_join(word).text)),
                                  unit_scale(item->unit)};
}

static void offer_step(struct sorter *s, struct counter_field step)
{
    struct line_shape *const shape = s->shape;
    /* In [3/10][50/500], the first is the epoch. */
    if (step.kind == COUNTER_BAR && shape->step.kind == COUNTER_BAR && !shape->epoch.kind && !s->values.len) {
        shape->epoch = shape->step;
        shape->step = step;
    } else if (step.kind > shape->step.kind) {
        shape->step = step;
    }
}

static void add_value(struct sorter *s, const struct item *item, struct bytes name)
{
    const enum phase own = phase_in_name(name);
    struct value_field v = {.key = hash_bytes(name),
                            .value = item->value,
                            .mean = item->is_percent_next ? 0 : item->mean,
                            .scale = unit_scale(item->unit),
                            .phase = own ? own : s->phase,
                            .names_phase = own != PHASE_NONE,
                            .is_metric = name_is_metric(name),
                            .is_real = item->is_real,
                            .is_assigned = item->is_assigned};
    if (item->is_fraction && !item->is_real) {
        v.value = item->is_percent_next ? item->mean : item->value;
        v.whole = item->is_percent_next ? 0 : item->total;
        v.is_real = true;
    }
    v.phase = v.phase == PHASE_TRAINING ? PHASE_NONE : v.phase;
    v.is_sticky = s->draft->is_tqdm && (own > PHASE_TRAINING || bytes_ends(name, "_epoch"));
    const uint64_t key = hash_mix(v.key, v.phase);
    if (!name.len || bytes_ends(name, "/") || name.len > LIMIT_CONSOLE_NAME_BYTES || map_get(&s->keys, key) ||
        memchr(name.data, DRAFT_BLANK, name.len))
        return;
    v.curve = ARENA_NEW(s->draft->arena, uint32_t, 1);
    v.name = arena_copy(s->draft->arena, name);
    map_put(&s->keys, key, s);
    VEC_PUSH(&s->values, v);
    s->shape->has_metric = s->shape->has_metric || v.is_metric;
}

/* False if the item is no counter after all. */
static bool take_counter(struct sorter *s, const struct item *item, struct name_meaning meaning)
{
    struct line_shape *const shape = s->shape;
    const bool may_be_real =
        meaning.role == NAME_EPOCH || meaning.kind == COUNTER_GLOBAL || meaning.kind == COUNTER_TOTAL;
    const bool is_scaled = word_is_in(item->unit, "k m");
    if ((item->is_real && !may_be_real && !is_scaled) || (item->unit.len && !is_scaled) ||
        (meaning.must_lead && (s->values.len || (shape->step.kind > COUNTER_BAR && meaning.role != NAME_FOLD))) ||
        (meaning.kind == COUNTER_GUESS && (s->has_item || (!item->is_assigned && meaning.word.len == 1))))
        return false;
    const struct counter_field counter = counter_from(item, meaning.kind ? meaning.kind : COUNTER_STEP, meaning.word);
    if (meaning.role == NAME_STEP) {
        /* After an episode's number, steps are its length. */
        if (shape->counts_episodes && meaning.kind != COUNTER_GLOBAL && meaning.kind != COUNTER_TOTAL)
            return false;
        offer_step(s, counter);
        if (phase_in_name(item->name) > PHASE_TRAINING) /* eval_step */
            shape->phase = s->phase = phase_in_name(item->name);
    } else if (meaning.role == NAME_FOLD) {
        shape->fold = counter;
    } else if (!shape->epoch.kind) {
        shape->epoch = counter;
        shape->epoch_trails = shape->has_metric;
        shape->counts_episodes = meaning.role == NAME_EPISODE;
        const enum phase phase = s->phase;
        s->phase = PHASE_NONE;
        if (shape->epoch_trails || item->is_real)
            add_value(s, item, meaning.word);
        s->phase = phase;
    }
    return true;
}

static void take_unnamed(struct sorter *s, const struct item *item)
{
    const bool is_count = !item->is_real && (!item->unit.len || bytes_is(item->unit, "it"));
    if (is_count && item->is_fraction)
        offer_step(s, counter_from(item, COUNTER_BAR, bytes_of("")));
    else if (is_count && !s->has_item && s->leading_count < MOST_LEADING && !s->shape->label.len &&
             !memchr(s->draft->text, '(', item->at))
        s->leading[s->leading_count++] = *item;
    else if (item->is_assigned && !s->values.len && name_is_metric(s->subject))
        add_value(s, item, s->subject);
    else if ((s->shape->step.kind || s->leading_count) && !s->shape->is_frame && !item->is_fraction)
        add_value(s, item, name_without_prose(item->words_after, false));
    s->has_item = s->has_item || item->is_fraction;
}

static void take_value(struct sorter *s, const struct item *item, struct bytes name)
{
    const uint8_t next = s->draft->text[item->end];
    const bool is_metric = name_is_metric(name);
    /* As in "class 3: 0.9", where the number is part of a name. */
    const bool is_in_name = !item->is_assigned && (item->is_bracketed || (next == ':' && !item->is_real));
    if (!is_in_name && (!item->is_fraction || (is_metric && !item->is_real)))
        add_value(s, item, name);
}

static void take_item(struct sorter *s, const struct item *item, struct bytes gap)
{
    const struct name_meaning meaning = name_meaning(item->name);
    const struct bytes name = name_without_prose(item->name, item->is_assigned);
    /* "Train: 3 [50/500]" has the epoch, and "Eval 3" no value. */
    const bool is_label =
        !item->is_real && !meaning.role &&
        (item->is_fraction ? !name_is_metric(name) || phase_of_word(name) : phase_of_word(name) != PHASE_NONE);
    const enum phase before = phase_in_words(bytes_at(gap.data, (size_t)(item->name.data - gap.data)));
    const enum phase within = phase_in_words(item->name);
    s->phase = before ? before : s->phase;
    s->phase = within && (is_label || item->is_void || meaning.role) ? within : s->phase;
    end_label(s, is_label || item->is_void ? gap.data + gap.len : meaning.role ? meaning.word.data : item->name.data);
    s->subject = meaning.role ? name_before_counter(item->name, meaning) : s->subject;
    if (item->is_void || meaning.role == NAME_NOTHING)
        return;
    if (!item->name.len || (is_label && item->is_fraction)) {
        take_unnamed(s, item);
        return;
    }
    const uint8_t *const next = s->draft->text + item->end;
    if (is_label && next[strspn((const char *)next, " ")] == '[' && !s->shape->epoch.kind)
        s->shape->epoch = counter_from(item, COUNTER_STEP, bytes_of(""));
    else if (!is_label && (!meaning.role || !take_counter(s, item, meaning)))
        take_value(s, item, name);
    /* In "val loss 0.3 acc 0.9", both are of validation. */
    s->phase = within && !phase_of_word(name) ? within : s->phase;
    s->has_item = true;
}

/* Bare integers at the start of a line: a rank if it has a counter, and else the counter. */
static void take_leading(const struct sorter *s)
{
    struct line_shape *const shape = s->shape;
    if (!s->leading_count)
        return;
    const struct counter_field first = counter_from(&s->leading[0], COUNTER_GUESS, bytes_of("#"));
    const bool has_colon = s->draft->text[s->leading[0].end] == ':';
    const bool is_counted = shape->step.kind || shape->epoch.kind;
    if (s->leading_count == 2 && shape->has_metric && !has_colon && !shape->epoch.kind &&
        shape->step.kind <= COUNTER_BAR) {
        shape->epoch = first;
        shape->step = counter_from(&s->leading[1], COUNTER_STEP, bytes_of("#"));
    } else if (!has_colon && shape->step.kind == COUNTER_BAR && !shape->epoch.kind) {
        shape->epoch = first;
    } else if (is_counted && !shape->writer.len && (has_colon || s->leading[0].is_bracketed)) {
        shape->writer = bytes_of("rank");
        shape->writer_number = first.value;
        shape->leads_with_rank = true;
    } else if (!is_counted && shape->has_metric) {
        shape->step = first;
        shape->step_may_be_rank = has_colon || s->leading[0].is_bracketed;
    }
}

/* A line whose metrics are all named as validation's is a validation line. */
static enum phase phase_of_values(const struct line_shape *shape)
{
    enum phase phase = PHASE_NONE;
    for (size_t i = 0; i < shape->value_count; i++) {
        if (shape->values[i].is_metric && !shape->values[i].phase)
            return PHASE_NONE;
        phase = shape->values[i].is_metric ? shape->values[i].phase : phase;
    }
    return phase;
}

void draft_take_fields(struct draft *d)
{
    struct line_shape *const shape = d->shape;
    struct sorter s = {d, shape, .phase = phase_in_words(bytes_at(d->text, d->body))};
    size_t from = d->body;
    for (struct item item; item_next(d, from, &item); from = item.end)
        take_item(&s, &item, bytes_at(d->text + from, item.at - from));
    if (!s.has_label) {
        s.phase = phase_in_words(bytes_at(d->text, d->len));
        end_label(&s, d->text + d->len);
    }
    take_leading(&s);
    shape->value_count = s.values.len;
    shape->values = ARENA_NEW(d->arena, struct value_field, s.values.len);
    VEC_EACH (i, &s.values)
        shape->values[i] = s.values.at[i];
    shape->phase = shape->has_metric               ? phase_of_values(shape)
                   : shape->phase > PHASE_TRAINING ? shape->phase
                                                   : PHASE_NONE;
    VEC_FREE(&s.values);
    map_free(&s.keys);
}
