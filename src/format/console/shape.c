#include "format/console/shape.h"

#include "base/hash.h"
#include "base/words.h"
#include "format/console/draft.h"
#include "format/console/fixed_regex.h"
#include "format/console/job_id.h"
#include "format/console/outputs.h"

enum { CACHE_BYTES = 4 << 20, LONGEST_HEADING = 60 };

/* All are over a skeleton. */
static struct fixed_regex frame = {"#/(?:#|Unknown) +(?:\\^|\\[[=>.])|#% \\^|\\^ +#/#"};

static struct fixed_regex done_hint = {"(?i)train|stopping|epochs"};
// clang-format off
static struct fixed_regex done = {
    "(?i)^[^'\"(]*?\\b(?:training (?:is |has )?(?:complete|finish|done|ended)"
        "|(?:finished|done|end of|completed) training"
        "|early stopping(?: triggered| at|[,.] best|\\W*$)"
        "|epochs completed in"
    ")(?!.*\\b(?:for|of) (?:epoch|fold))(?! (?:epoch|fold))"
    "|trainer\\.fit\\W* stopped|signaling trainer to stop"
    "|'train_runtime': .*'train_loss': "};
// clang-format on

/* What a job says of its checkpoints, and W&B in its summary, repeats values and counters from other times. */
static struct fixed_regex aside = {"(?i)\\b(?:sav(?:e|ed|ing)|loaded|resum|restor|best\\b|checkpoint|^wandb)"};

static struct fixed_regex settings = {"Namespace\\(|(?:[=:] ?(?:True|False|true|false|None)\\b.*?){3}"};

#define EDGE "[|^]"

/* The groups are in the order of enum line_kind, from LINE_BLANK. */
static struct fixed_regex kinds = {
    "^[\\x01:]*(?:( *)"
    "|([-=*+_|^:. \\t]+)"
    "|((?=.*(?:[^ ]  +[^ ]|[\\t|^,]))(?=.*(?:(?i:epoch|step|iter|loss|acc)|AP))[^#~]+?)"
    "|([ \\t|^]*(?:[a-z]+:?[ \\t|^]+)?(?:[#~][#~/:%A-Za-z]*+[ \\t|^,]*+){2,}(?:[A-Za-z]+[ |^]*)?)"
    "|( *" EDGE " +[A-Za-z][^|^]*" EDGE "[^|^]*" EDGE " *))$"};

/* A bar goes by its description. */
static enum line_kind kind_of(struct bytes message, bool is_frame)
{
    const uint8_t *const bar = is_frame ? bytes_find(message, "#%") : NULL;
    message.len = bar ? (size_t)(bar - message.data) : message.len;
    const enum line_kind kind = (enum line_kind)fixed_regex_find(&kinds, message, &(struct bytes){0});
    return !is_frame || (bar && (kind == LINE_HEADER || kind == LINE_NUMBERS)) ? kind : LINE_TEXT;
}

static bool is_no_progress(const struct line_shape *s, struct bytes text)
{
    if (!s->value_count && !s->step.kind && !s->epoch.kind)
        return false;
    /* HuggingFace's last dict has the mean loss of the whole run. */
    return (s->sign && s->sign != SIGN_BARE_NAME) || (s->says_done && bytes_has(text, "train_runtime")) ||
           fixed_regex_matches(&settings, text) ||
           fixed_regex_matches(&aside, s->has_metric || !s->value_count ? s->label : text);
}

static void drop_items(struct line_shape *s)
{
    s->step = s->epoch = s->fold = (struct counter_field){0};
    s->value_count = 0;
    s->has_metric = false;
}

static void describe(struct line_shape *s, struct arena *arena, const struct lexed_line *line)
{
    struct draft d = {s, arena, xcalloc(line->len + 2, 1), line->len};
    number_ref *const refs = xcalloc(line->len + 1, sizeof *refs);
    for (size_t i = 0; i < line->len; i++)
        d.text[i] = skeleton_is_number(line->skeleton[i]) ? '0' : line->skeleton[i];
    s->sign = failure_sign_of(bytes_at(d.text, d.len));
    memcpy(d.text, line->skeleton, line->len);
    refs[0] = 1;
    for (size_t i = 0; i < line->len; i++)
        refs[i + 1] = (number_ref)(refs[i] + skeleton_is_number(d.text[i]));
    d.refs = refs;
    d.is_tqdm = line->is_tqdm;
    s->is_frame = line->is_tqdm || (line->count && fixed_regex_matches(&frame, s->skeleton));
    if (line->count || line->len <= LONGEST_HEADING) {
        draft_take_prefix(&d);
        draft_take_fields(&d);
    }
    const uint8_t *const blank = memrchr(d.text, DRAFT_BLANK, d.len);
    const struct bytes message = bytes_from(bytes_at(d.text, d.len), blank ? (size_t)(blank - d.text) : 0);
    s->kind = kind_of(message, s->is_frame);
    s->kind = s->kind <= LINE_RULE && (s->value_count || s->step.kind || s->epoch.kind) ? LINE_TEXT : s->kind;
    s->says_done = fixed_regex_matches(&done_hint, s->skeleton) && fixed_regex_matches(&done, bytes_at(d.text, d.len));
    /* "Epoch 3: training finished" is said of the epoch. */
    s->says_done = s->says_done && (!(s->epoch.kind || s->fold.kind) || text_mentions(s->skeleton, "stop runtime"));
    s->introduces_repeat = bytes_ends(message, ":") && text_mentions(message, "best");
    if (is_no_progress(s, bytes_at(d.text, d.len)))
        drop_items(s);
    s->may_name_output = !s->is_frame && !s->has_metric && outputs_may_be_in(s->skeleton);
    s->names_version = bytes_has(s->skeleton, " v_num: ");
    s->may_name_job = !s->is_frame && job_id_may_be_in(s->skeleton);
    s->phase = s->value_count || s->step.kind || message.len <= LONGEST_HEADING ? s->phase : PHASE_NONE;
    s->origin = hash_mix(hash_bytes(s->label), s->step.kind != COUNTER_NONE);
    free(refs);
    free(d.text);
}

static struct line_shape *shape_of(struct shape_cache *cache, const struct lexed_line *line)
{
    const struct bytes skeleton = bytes_at(line->skeleton, line->len);
    struct line_shape *s = map_get(&cache->by_hash, line->hash);
    if (s && bytes_equal(s->skeleton, skeleton))
        return s;
    s = ARENA_NEW(&cache->arena, struct line_shape, 1);
    *s = (struct line_shape){.skeleton = arena_copy(&cache->arena, skeleton)};
    describe(s, &cache->arena, line);
    map_put(&cache->by_hash, line->hash, s);
    return s;
}

const struct line_shape *shape_read(struct shape_cache *cache, struct bytes *text, struct lexed_line *line)
{
    struct line_shape *s = cache->latest ? cache->latest->successor : NULL;
    if (!s || !template_match(&s->last_line, *text, line)) {
        const size_t whole = text->len;
        text->len = lex_line(*text, line);
        if (line->is_junk)
            return NULL;
        s = shape_of(cache, line);
        if (text->len == whole)
            template_record(&s->last_line, *text, line, &cache->arena);
        if (cache->latest)
            cache->latest->successor = s;
    }
    cache->latest = s;
    return s;
}

void shape_cache_trim(struct shape_cache *cache)
{
    if (cache->arena.total > CACHE_BYTES)
        shape_cache_free(cache);
}

void shape_cache_free(struct shape_cache *cache)
{
    map_free(&cache->by_hash);
    arena_free(&cache->arena);
    *cache = (struct shape_cache){0};
}
