#include "format/console/names.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/words.h"

/* Compared without case and punctuation. */
static const struct {
    const char *names;
    struct name_meaning meaning;
} counters[] = {
    {"globalstep globalsteps globaliter numupdates", {NAME_STEP, COUNTER_GLOBAL}},
    {"step iter iteration itr currentstep currentsteps iternum", {NAME_STEP, COUNTER_STEP}},
    {"totaltimesteps numtimesteps totalsteps totaltimestep timestepstotal envsteps envstep",
     {NAME_STEP, COUNTER_TOTAL}},
    {"batch batchidx batchid minibatch", {NAME_STEP, COUNTER_BATCH}},
    {"steps iters iterations it update updates timestep timesteps", {NAME_STEP, COUNTER_STEP, true}},
    {"s i t n k tokens samples frames tick", {NAME_STEP, COUNTER_GUESS, true}},
    {"epoch currentepoch", {NAME_EPOCH}},
    {"epochs ep e", {NAME_EPOCH, .must_lead = true}},
    {"episode", {NAME_EPISODE}},
    {"episodes round generation gen", {NAME_EPISODE, .must_lead = true}},
    {"fold trial seed run stage task", {NAME_FOLD, .must_lead = true}},
    {"eta remaining remainingtime timeremaining remain timeleft pid vnum port line repeated", {NAME_NOTHING}},
};

static struct name_meaning look_up(struct bytes text)
{
    const struct joined_words joined = words_join(text);
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (!word_is_in(bytes_of(joined.text), counters[i].names))
            continue;
        struct name_meaning found = counters[i].meaning;
        found.word = text;
        return found;
    }
    return (struct name_meaning){NAME_VALUE};
}

/* Takes the last word off, and returns it. */
static struct bytes take_last_word(struct bytes *text)
{
    const uint8_t *const space = text->len ? memrchr(text->data, ' ', text->len) : NULL;
    const struct bytes word = bytes_from(*text, space ? (size_t)(space + 1 - text->data) : 0);
    *text = bytes_trim(bytes_at(text->data, text->len - word.len));
    return word;
}

/* As in train/global_step and valid_num_updates, but not time/step or lr_step. */
static struct name_meaning look_up_after_group(struct bytes word)
{
    struct bytes rest = word;
    const bool has_phase = phase_of_word(word_next(&rest)) != PHASE_NONE || bytes_starts(word, "trainer");
    const struct name_meaning found = look_up(has_phase ? rest : path_leaf(word));
    const bool is_sure = has_phase || found.kind == COUNTER_GLOBAL || found.kind == COUNTER_TOTAL;
    return is_sure && !found.must_lead && found.kind != COUNTER_BATCH ? found : (struct name_meaning){NAME_VALUE};
}

struct name_meaning name_meaning(struct bytes name)
{
    const struct bytes plain = bytes_trim(bytes_cut(&name, '(')); /* Epoch(train) */
    struct bytes before = plain;
    const struct bytes last = take_last_word(&before);
    const struct bytes previous = take_last_word(&before);
    struct name_meaning found =
        previous.len ? look_up(bytes_from(plain, (size_t)(previous.data - plain.data))) : (struct name_meaning){0};
    if (found.role)
        return found;
    if (word_is_in(previous, "per max min best warmup start last first next total each every num time avg mean"))
        return found;
    found = look_up(last);
    found = found.role ? found : look_up_after_group(last);
    const bool is_part_of_name = found.must_lead && previous.len && !phase_of_word(previous);
    return is_part_of_name ? (struct name_meaning){NAME_VALUE} : found;
}

bool name_is_metric(struct bytes name)
{
    if (text_mentions(name, "weight scale coef factor lambda best thresh smooth") ||
        words_include(name, "alpha beta gamma eps ratio decay margin patience freq interval size num target"))
        return false;
    return metric_is_known(name) || phase_of_word(name) ||
           words_include(
               name, "error err score return returns rew map map50 ap ap50 ap75 l1 l2 r2 wer cer top1 top5 acc1 acc5 "
                     "prec precision recall elbo kl cost bpc bpb trl tel");
}

enum phase phase_in_words(struct bytes text)
{
    enum phase phase = PHASE_NONE;
    for (size_t at = 0, len; at < text.len; at += len + 1) {
        for (len = 0; at + len < text.len; len++) {
            const uint8_t c = text.data[at + len];
            if (!skeleton_is_wordlike(c) && c != '/' &&
                (c != '.' || !len || !bytes_from(text, at + len + 1).len ||
                 !skeleton_is_wordlike(text.data[at + len + 1])))
                break;
        }
        const struct bytes word = bytes_at(text.data + at, len);
        const enum phase own = len < 3 ? PHASE_NONE
                               : word_is_in(word, "validating evaluating validate evaluate sanity")
                                   ? PHASE_VALIDATION
                                   : phase_of_word(word);
        phase = own ? own : phase;
    }
    return phase;
}

struct bytes name_without_prose(struct bytes words, bool is_assigned)
{
    enum { MOST_WORDS = 3, MOST_ASSIGNED_WORDS = 10 };
    static const char links[] = "with and is was has got after";
    static const char prose[] = "a an the at in to from of for on by than took reached improved using";
    struct bytes rest = words;
    if (word_is_in(take_last_word(&rest), "is was of") && name_is_metric(rest))
        words = rest;
    rest = words;
    const struct bytes last = take_last_word(&rest);
    if (rest.len && word_is_in(last, "to from at by"))
        return bytes_of("");
    rest = words;
    for (int count = 0; rest.len; count++) {
        const struct bytes word = take_last_word(&rest);
        if (word_is_in(word, links) || (!is_assigned && word_is_in(word, prose)))
            return bytes_trim(bytes_from(words, (size_t)(word.data + word.len - words.data)));
        if (count == (is_assigned ? MOST_ASSIGNED_WORDS : MOST_WORDS))
            return bytes_of("");
    }
    return words;
}

struct bytes name_before_counter(struct bytes name, struct name_meaning counter)
{
    const struct bytes words = bytes_trim(bytes_at(name.data, (size_t)(counter.word.data - name.data)));
    struct bytes rest = words;
    return word_is_in(take_last_word(&rest), "at after for in on of @") ? rest : words;
}

bool word_is_unit(struct bytes word)
{
    return bytes_ends(word, "/s") || bytes_ends(word, "/sec") || bytes_starts(word, "s/") ||
           bytes_starts(word, "ms/") ||
           word_is_in(word,
                      "s ms us sec secs seconds min mins minutes h hours % none kb mb gb mib gib db bpc bits nats");
}

double unit_scale(struct bytes unit)
{
    static const struct {
        const char *unit;
        double scale;
    } scales[] = {{"us", 1e-6}, {"ms", 1e-3},    {"min", 60},     {"h", 3600},    {"k", 1e3},  {"K", 1e3},
                  {"M", 1e6},   {"G", 1e9},      {"B", 1e9},      {"T", 1e12},    {"KB", 1e3}, {"MB", 1e6},
                  {"GB", 1e9},  {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    const struct bytes first = bytes_cut(&unit, '/');
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        if (bytes_is(first, scales[i].unit))
            return scales[i].scale;
    return 1;
}
