#include "format/table/log_names.h"

#include "base/path.h"
#include "base/words.h"

#include <ctype.h>

#define DVCLIVE_FOLDER "plots/metrics/"

/* Takes the ending off, and returns it without its dot. */
static struct bytes take_ending(struct bytes *base)
{
    base->len -= bytes_ends(*base, ".gz") ? strlen(".gz") : 0;
    const uint8_t *const dot = base->len ? memrchr(base->data, '.', base->len) : NULL;
    const struct bytes ending = dot ? bytes_from(*base, (size_t)(dot + 1 - base->data)) : bytes_of("");
    base->len = dot ? (size_t)(dot - base->data) : base->len;
    return ending;
}

static struct bytes stem_of(const char *base)
{
    struct bytes stem = bytes_of(base);
    take_ending(&stem);
    return stem;
}

int log_name_ending(const char *base)
{
    struct bytes name = bytes_of(base);
    return word_position(take_ending(&name), "txt json csv jsonl log tsv out err");
}

bool log_name_is_tabular(const char *base)
{
    struct bytes name = bytes_of(base);
    return word_is_in(take_ending(&name), "csv jsonl tsv");
}

bool log_name_is_output(const char *base)
{
    struct bytes name = bytes_of(base);
    return word_is_in(take_ending(&name), "out err");
}

const struct name *log_name_other_stream(struct bytes path)
{
    const char *const other = bytes_ends(path, ".out") ? "err" : bytes_ends(path, ".err") ? "out" : NULL;
    return other ? name_format("%.*s%s", (int)(path.len - strlen(other)), path.data, other) : NULL;
}

bool log_name_may_be_console(const char *base)
{
    struct bytes name = bytes_of(base);
    return !word_is_in(take_ending(&name), "csv json jsonl tsv");
}

bool log_name_is_usual(const char *base)
{
    struct bytes stem = bytes_of(base);
    const bool is_log = bytes_is_any_case(take_ending(&stem), "log");
    return text_mentions(stem, is_log ? "log metric history loss train" : "log metric history loss") ||
           words_include(stem, "result results progress summary monitor scalars training stats");
}

/* Takes the digits off the end of a word, and returns how many there were. */
static size_t take_number(struct bytes *word)
{
    size_t digits = 0;
    for (; word->len && isdigit(word->data[word->len - 1]); word->len--)
        digits++;
    return digits;
}

/* OpenMMLab names the log in a run's directory after the time, as in 20250615_101500.log.json. */
static bool is_time(struct bytes stem)
{
    enum { DIGITS = sizeof "20250615101500" - 1 };
    size_t digits = 0;
    for (struct bytes word; (word = word_next(&stem)).len;) {
        digits += take_number(&word);
        if (word.len && (!digits || !bytes_is(word, "log")))
            return false;
    }
    return digits == DIGITS;
}

bool log_name_is_generic(const char *base)
{
    static const char words[] =
        "log logs logging logger trainlog metric metrics history result results progress summary monitor scalars stats "
        "statistics trainer learning curve curves output out stdout stderr nohup run model data all csv json per by "
        "and epoch epochs step steps iter iteration batch episode episodes loss losses acc accuracy reward rewards "
        "score scores error info time left lr rate grad norm norms";
    struct bytes stem = stem_of(base);
    if (is_time(stem))
        return true;
    /* A number names a run, as in log_3, unless it is that of a rank or of an environment's monitor. */
    const bool allows_numbers = text_mentions(stem, "rank monitor");
    for (struct bytes word; (word = word_next(&stem)).len;)
        if ((take_number(&word) && !allows_numbers) ||
            (word.len && !phase_of_word(word) && !word_is_in(word, words) && !bytes_is_any_case(word, "rank")))
            return false;
    return true;
}

enum phase log_name_phase(const char *base)
{
    struct bytes stem = stem_of(base);
    enum phase phase = PHASE_NONE;
    for (struct bytes word; (word = word_next(&stem)).len;) {
        if (phase && phase_of_word(word))
            return PHASE_NONE; /* as in train_val_log */
        phase = phase ? phase : phase_of_word(word);
    }
    return phase;
}

/* What follows DVCLive's folder in the path of a table; NULL if it is not there. */
static const char *in_dvclive(const struct name *path)
{
    const char *const folder = bytes_ends(name_bytes(path), ".tsv") ? strstr(path->text, DVCLIVE_FOLDER) : NULL;
    return folder && (folder == path->text || folder[-1] == '/') ? folder + strlen(DVCLIVE_FOLDER) : NULL;
}

bool log_name_is_dvclives(const struct name *path)
{
    return in_dvclive(path) != NULL;
}

const struct name *log_name_metric(const char *base)
{
    return log_name_is_generic(base) && metric_is_known(stem_of(base)) ? name_intern(stem_of(base)) : NULL;
}

const struct name *log_name_identity(const struct name *directory, const struct name *path)
{
    const char *const base = path_base(path->text);
    if (!log_name_phase(base) || log_name_is_generic(base) || in_dvclive(path))
        return NULL;
    struct buffer identity = {0};
    buffer_add(&identity, path_folder(name_bytes(directory)));
    struct bytes stem = stem_of(base);
    for (struct bytes word; (word = word_next(&stem)).len;)
        buffer_printf(&identity, "%.*s ", phase_of_word(word) ? 0 : (int)word.len, word.data);
    return name_of_buffer(&identity);
}

const struct name *log_name_tag_prefix(const struct name *path)
{
    const char *const tag = in_dvclive(path);
    return tag && strchr(tag, '/') ? name_intern(path_parent(bytes_of(tag))) : NULL;
}

const struct name *log_name_run(const struct name *directory, const struct name *path)
{
    const char *const tag = in_dvclive(path);
    const char *const base = path_base(path->text);
    if (tag) {
        struct bytes above = path_parent(path_parent(name_bytes(directory)));
        for (const char *slash = tag; (slash = strchr(slash, '/')); slash++)
            above = path_parent(above);
        return name_intern(above);
    }
    if (log_name_is_generic(base))
        return directory;
    const struct bytes stem = stem_of(base);
    return name_is(directory, ".") ? name_intern(stem)
                                   : name_format("%s/%.*s", directory->text, (int)stem.len, stem.data);
}
