#include "text/short_names.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>

enum { SHORT_ENOUGH = 20, LONGEST_TEXT = 1024, BRIEF_KEY = 2, FAMILY_WORDS = 4 };

enum text_role { AS_WORD, AS_KEY };
enum word_fate { WORD_KEPT, WORD_SHARED, WORD_OF_FAMILY, WORD_STAMP };

struct name_word {
    uint32_t id, key_id;           /* positions among the tallies; key_id is 0 if it is no key with a value */
    uint16_t start, len, value_at; /* the value's place within the word */
    uint8_t fate;
    bool is_stamp, has_common_key, follows_slash;
};

/* How many names of a set have a word, or a key. */
struct tally {
    uint32_t names;
    const struct short_name *counted_for;
};

struct shortener {
    struct short_names *set;
    struct tally *tallies; /* the first is reserved for "no word" */
    uint32_t tally_count;
    struct map tallies_by_hash;
    VEC(struct short_name *) members; /* the names that are long enough to take part */
};

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* A hyphen is part of 3e-4, of x=-1 and of a date. */
static bool separates(const char *text, size_t i)
{
    if (text[i] != '-')
        return text[i] == '_' || text[i] == '/' || text[i] == ',' || text[i] == ' ';
    return i == 0 || !is_digit(text[i + 1]) ||
           !(is_digit(text[i - 1]) || text[i - 1] == '=' ||
             (i > 1 && (text[i - 1] | 0x20) == 'e' && is_digit(text[i - 2])));
}

/* A date, a time, a job's number or a hash. */
static bool is_stamp(const char *word, size_t len)
{
    enum { STAMP_DIGITS = 6, HASH_LEN = 7, MONTH_AND_DAY = 5 };
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    if (len == MONTH_AND_DAY)
        return is_digit(word[3]) && is_digit(word[4]) && isupper((uint8_t)word[0]) &&
               memmem(months, sizeof months, word, 3);
    size_t digits = 0;
    size_t hex = 0;
    size_t marks = 0;
    for (size_t i = 0; i < len && digits + hex + marks == i; i++) {
        digits += is_digit(word[i]);
        hex += word[i] >= 'a' && word[i] <= 'f';
        marks += word[i] == '-' || word[i] == ':' || word[i] == 'T';
    }
    return (digits >= STAMP_DIGITS && digits + marks == len) || (len >= HASH_LEN && digits > 1 && digits + hex == len);
}

static bool is_value(const char *word, size_t len)
{
    return is_digit(word[0]) ? !is_stamp(word, len)
                             : (len == 4 && (strncasecmp(word, "true", 4) == 0 || strncasecmp(word, "none", 4) == 0)) ||
                                   (len == 5 && strncasecmp(word, "false", 5) == 0);
}

static size_t word_end(const struct name *text, size_t at)
{
    while (at < text->len && !separates(text->text, at))
        at++;
    return at;
}

/* Words are identified by a hash. A collision only drops a word, and the labels are still checked to differ. */
static uint32_t id_of(struct shortener *s, const char *text, size_t len, enum text_role role)
{
    const uint64_t hash = hash_mix(hash_bytes(bytes_at(text, len)), role);
    const struct tally *const known = map_get(&s->tallies_by_hash, hash);
    if (known)
        return (uint32_t)(known - s->tallies);
    map_put(&s->tallies_by_hash, hash, &s->tallies[++s->tally_count]);
    return s->tally_count;
}

/* A key and its value are one word, however they are joined: lr0.1, lr=0.1 or lr_0.1. */
static struct name_word read_word(struct shortener *s, const struct name *name, size_t start)
{
    const char *const text = name->text;
    size_t end = word_end(name, start);
    size_t key_end = start;
    while (key_end < end && is_letter(text[key_end]))
        key_end++;
    size_t value = key_end < end && text[key_end] == '=' ? key_end + 1 : is_digit(text[key_end]) ? key_end : start;
    if (key_end == end && (text[end] == '_' || text[end] == '-')) {
        const size_t next_end = word_end(name, end + 1);
        if (is_value(text + end + 1, next_end - end - 1)) {
            value = end + 1;
            end = next_end;
        }
    }
    return (struct name_word){.id = id_of(s, text + start, end - start, AS_WORD),
                              .key_id = value > start ? id_of(s, text + start, key_end - start, AS_KEY) : 0,
                              .start = (uint16_t)start,
                              .len = (uint16_t)(end - start),
                              .value_at = (uint16_t)(value - start),
                              .is_stamp = is_stamp(text + start, end - start)};
}

static void split(struct shortener *s, struct short_name *name)
{
    bool slash = false;
    name->first_word = s->set->words.len;
    if (name->host_len)
        VEC_PUSH(&s->set->words, (struct name_word){id_of(s, name->text->text, name->host_len, AS_WORD),
                                                    .len = (uint16_t)name->host_len});
    for (size_t at = name->host_len; at < name->text->len;) {
        if (separates(name->text->text, at)) {
            slash = name->text->text[at++] == '/' || slash;
            continue;
        }
        VEC_PUSH(&s->set->words, read_word(s, name->text, at));
        VEC_LAST(&s->set->words).follows_slash = slash;
        at += VEC_LAST(&s->set->words).len;
        slash = false;
    }
    name->word_count = s->set->words.len - name->first_word;
}

static struct name_word *words_of(const struct short_names *set, const struct short_name *name)
{
    return set->words.at + name->first_word;
}

static void count_once(struct tally *tally, const struct short_name *name)
{
    tally->names += tally->counted_for != name;
    tally->counted_for = name;
}

static void count_words(struct shortener *s, struct short_name *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct name_word *const words = words_of(s->set, names[i]);
        for (size_t j = 0; j < names[i]->word_count; j++)
            s->tallies[words[j].id] = s->tallies[words[j].key_id] = (struct tally){0};
    }
    for (size_t i = 0; i < count; i++) {
        const struct name_word *const words = words_of(s->set, names[i]);
        for (size_t j = 0; j < names[i]->word_count; j++) {
            count_once(&s->tallies[words[j].id], names[i]);
            count_once(&s->tallies[words[j].key_id], names[i]);
        }
    }
}

/* After count_words. `spared` is the id of a word that stays, or 0. */
static void drop_common_words(struct shortener *s, struct short_name *const *names, size_t count, enum word_fate fate,
                              uint32_t spared)
{
    for (size_t i = 0; i < count; i++) {
        struct name_word *const words = words_of(s->set, names[i]);
        for (size_t j = 0; j < names[i]->word_count; j++) {
            struct name_word *const w = &words[j];
            if (w->fate != WORD_KEPT || w->id == spared)
                continue;
            w->fate = s->tallies[w->id].names == count ? (uint8_t)fate : WORD_KEPT;
            w->has_common_key = w->key_id && s->tallies[w->key_id].names == count;
        }
    }
}

static uint32_t first_kept(const struct short_names *set, const struct short_name *name)
{
    const struct name_word *const words = words_of(set, name);
    for (size_t i = 0; i < name->word_count; i++)
        if (words[i].fate == WORD_KEPT && !words[i].is_stamp)
            return words[i].id;
    return 0;
}

static int compare_families(const void *a, const void *b, void *set)
{
    return ORDER(first_kept(set, *(struct short_name *const *)a), first_kept(set, *(struct short_name *const *)b));
}

/* Several sweeps in one directory have little in common. Names with the same first word are treated as one sweep: they
 * keep that word and drop the others that they share, if those are too many for a coincidence. */
static void drop_family_words(struct shortener *s)
{
    qsort_r(s->members.at, s->members.len, sizeof(struct short_name *), compare_families, s->set);
    for (size_t first = 0, end; first < s->members.len; first = end) {
        struct short_name *const *const family = s->members.at + first;
        const struct name_word *const words = words_of(s->set, family[0]);
        const uint32_t head = first_kept(s->set, family[0]);
        size_t common = 0;
        for (end = first + 1; end < s->members.len && first_kept(s->set, s->members.at[end]) == head;)
            end++;
        count_words(s, family, end - first);
        for (size_t i = 0; i < family[0]->word_count; i++)
            common += words[i].fate == WORD_KEPT && s->tallies[words[i].id].names == end - first;
        if (end - first > 1 && common > FAMILY_WORDS)
            drop_common_words(s, family, end - first, WORD_OF_FAMILY, head);
    }
}

static void put_host(struct buffer *out, struct bytes host)
{
    host = bytes_after_last(bytes_at(host.data, host.len - 1), '@');
    buffer_add(out, host.len && is_digit((char)host.data[0]) ? host : bytes_cut(&host, '.'));
    buffer_putc(out, ':');
}

void short_names_part(const struct short_names *s, const struct short_name *name, size_t from, size_t to,
                      enum label_form form, struct buffer *out)
{
    size_t empty = out->len;
    bool slash = false;
    if (!name->word_count)
        buffer_add(out, bytes_at(name->text->text + from, to - from));
    for (size_t i = 0; i < name->word_count; i++) {
        const struct name_word *const w = &words_of(s, name)[i];
        const char *const text = name->text->text + w->start;
        slash = slash || w->follows_slash;
        if (w->fate != WORD_KEPT || w->start < from || w->start >= to)
            continue;
        if (w->start < name->host_len) {
            put_host(out, bytes_at(text, w->len));
            empty = out->len;
            continue;
        }
        if (out->len > empty)
            buffer_putc(out, slash ? '/' : ' ');
        const bool cut =
            form == LABEL_BRIEF && w->has_common_key && w->value_at > BRIEF_KEY && is_digit(text[w->value_at]);
        buffer_add(out, bytes_at(text, !cut ? w->len : is_letter(text[1]) ? BRIEF_KEY : 1));
        if (cut)
            buffer_add(out, bytes_at(text + w->value_at, w->len - w->value_at));
        slash = false;
    }
}

static void write_label(const struct short_names *set, struct short_name *name, enum label_form form,
                        struct buffer *scratch)
{
    buffer_truncate(scratch, 0);
    short_names_part(set, name, 0, name->text->len, form, scratch);
    name->labels[form] = !name->word_count ? name->text
                         : scratch->len    ? name_intern(buffer_bytes(scratch))
                                           : name_of("(plain)");
}

/* Returns whether all the labels differ. With `mend`, names whose labels clash revert to their full texts. */
static bool write_labels(struct short_names *set, enum label_form form, bool mend)
{
    struct buffer scratch = {0};
    struct map owners = {0};
    bool differ = true;
    for (size_t i = 0; i < set->names.len && (differ || mend); i++) {
        struct short_name *const name = &set->names.at[i];
        write_label(set, name, form, &scratch);
        struct short_name *const owner = map_get(&owners, map_key(name->labels[form]));
        map_put(&owners, map_key(name->labels[form]), name);
        const bool clash = owner && (owner->word_count || name->word_count);
        differ = differ && !clash;
        if (clash && mend) {
            *owner = (struct short_name){owner->text, {owner->text, owner->text}};
            *name = (struct short_name){name->text, {name->text, name->text}};
        }
    }
    map_free(&owners);
    buffer_free(&scratch);
    return differ;
}

/* Returns how many changed. */
static size_t change_stamps(struct short_names *set, enum word_fate from, enum word_fate to)
{
    size_t changed = 0;
    VEC_EACH (i, &set->words) {
        if (set->words.at[i].is_stamp && set->words.at[i].fate == from) {
            set->words.at[i].fate = (uint8_t)to;
            changed++;
        }
    }
    return changed;
}

/* Dates and hashes stay only where nothing else tells the names apart. */
static void drop_stamps(struct shortener *s)
{
    bool needed = false;
    VEC_EACH (i, &s->members)
        needed = needed || !first_kept(s->set, s->members.at[i]);
    if (!needed && change_stamps(s->set, WORD_KEPT, WORD_STAMP) && !write_labels(s->set, LABEL_FULL, false))
        change_stamps(s->set, WORD_STAMP, WORD_KEPT);
}

static const struct name *shared_part(const struct short_names *set, const struct short_name *name)
{
    const struct name_word *const words = words_of(set, name);
    struct buffer text = {0};
    bool any = false;
    for (size_t i = 0, end = 0; i < name->word_count; end = (size_t)words[i].start + words[i].len, i++) {
        const bool shared = words[i].fate == WORD_SHARED;
        if (shared || i == 0 || words[i - 1].fate == WORD_SHARED) {
            buffer_add(&text, bytes_at(name->text->text + end, words[i].start - end + (shared ? words[i].len : 0)));
            buffer_repeat(&text, "*", !shared);
        }
        any = any || shared;
    }
    const struct name *const shared = any ? name_intern(buffer_bytes(&text)) : NULL;
    buffer_free(&text);
    return shared;
}

/* A few short names among long ones, such as "debug", stay as they are and do not spoil what the others share. */
static void choose_members(struct shortener *s)
{
    size_t total = 0;
    size_t longest = 0;
    VEC_EACH (i, &s->set->names) {
        total += MIN(s->set->names.at[i].text->len, LONGEST_TEXT);
        longest = MAX(longest, s->set->names.at[i].text->len);
    }
    for (size_t i = 0; longest > SHORT_ENOUGH && i < s->set->names.len; i++) {
        struct short_name *const name = &s->set->names.at[i];
        if (name->text->len <= LONGEST_TEXT && 2 * s->set->names.len * name->text->len > total)
            VEC_PUSH(&s->members, name);
    }
    /* A name has no more words and keys than bytes. */
    s->tallies = xcalloc(total + 1, sizeof *s->tallies);
}

void short_names_build(struct short_names *set, const struct name *const *texts, const size_t *host_lens, size_t count)
{
    struct shortener s = {set};
    set->names.len = set->words.len = 0;
    set->shared = NULL;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&set->names, (struct short_name){texts[i], .host_len = host_lens ? host_lens[i] : 0});
    choose_members(&s);
    if (s.members.len > 1) {
        VEC_RESERVE(&set->words, 1);
        VEC_EACH (i, &s.members)
            split(&s, s.members.at[i]);
        count_words(&s, s.members.at, s.members.len);
        drop_common_words(&s, s.members.at, s.members.len, WORD_SHARED, 0);
        set->shared = shared_part(set, s.members.at[0]);
        drop_family_words(&s);
        drop_stamps(&s);
    }
    /* If no word can be dropped, a name is left as it was written. */
    VEC_EACH (i, &s.members) {
        struct short_name *const name = s.members.at[i];
        size_t kept = 0;
        while (kept < name->word_count && words_of(set, name)[kept].fate == WORD_KEPT)
            kept++;
        name->word_count = kept == name->word_count && !name->host_len ? 0 : name->word_count;
    }
    /* A name that has reverted to its full text may in turn clash with another's label. */
    for (bool differ = false; !differ;)
        differ = write_labels(set, LABEL_FULL, true) && write_labels(set, LABEL_BRIEF, true);
    for (enum label_form form = 0; form < LABEL_FORMS; form++) {
        set->widest[form] = 0;
        VEC_EACH (i, &set->names) {
            const int width = text_width(name_bytes(set->names.at[i].labels[form]));
            set->widest[form] = MAX(set->widest[form], width);
        }
    }
    map_free(&s.tallies_by_hash);
    free(s.tallies);
    VEC_FREE(&s.members);
}

void short_names_free(struct short_names *s)
{
    VEC_FREE(&s->names);
    VEC_FREE(&s->words);
}
