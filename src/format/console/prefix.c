#include "base/alloc.h"
#include "base/words.h"
#include "format/console/draft.h"
#include "format/console/fixed_regex.h"

enum { PREFIX_BYTES = 256, MOST_PIECES = 8 };

enum piece {
    PIECE_NONE,
    PIECE_DATE,
    PIECE_MONTH_AND_DAY,
    PIECE_NAMED_MONTH,
    PIECE_GLOG,
    PIECE_TIME,
    PIECE_WRITER,
    PIECE_HOST,
    PIECE_LEVEL,
    PIECE_NOISE,
};

#define TIME "#:#:[#~]"
#define START "^[\\x01 \\[(|]*\\K"

/* Over a skeleton. The groups are in the order of enum piece. */
// clang-format off
static struct fixed_regex pieces = {
    "(#[-/]#[-/]#[ T_,]{1,2}" TIME "(?:Z|[-+]#(?::#)?)?)"
    "|(#[-/]# " TIME ")"
    "|(\\b[A-Z][a-z]{2} [A-Z][a-z]{2} {1,2}# " TIME " #)"
    "|(\\b[IWEF]\\d{4} " TIME "(?: +#)?)"
    "|" START "(" TIME ")"
    "|(\\[(?i:rank|default|gpu|worker)[ _:=]?(?:\\d+|#)(?:/#)?\\]"
        "|\\[#,#\\]<std(?:out|err)>"
        "|\\(\\w+ pid=#[^)]*\\)"
        "|\\b(?i:(?:local_|global_)?rank)(?:[ =]|: ?)#(?:/#)?)"
    "|^([a-z][\\w.-]*\\d):(?= +[^ #~])"
    "|\\b(INFO|DEBUG|WARNING|WARN|ERROR|CRITICAL|SUCCESS|Info(?=\\]))\\b"
    /* Where in the source it was logged, or the logger's name. */
    "|(\\b[\\w./-]+\\.(?:py|cc|cpp):#(?::\\w+)?"
        "|\\b\\w+[.:][\\w.<>]+:#(?=\\]|, rank| - [A-Z{])"
        "|(?<=\\x01) \\w+\\.[\\w.]+\\])"};
// clang-format on

static number_ref ref_at(const struct draft *d, const uint8_t *at)
{
    return d->refs[at - d->text];
}

static struct stamp_field stamp_in(const struct draft *d, enum piece piece, struct bytes text)
{
    const uint8_t *const time = bytes_find(text, "#:#:");
    const struct bytes zone = bytes_from(text, (size_t)(time - text.data) + strlen("#:#:#"));
    struct stamp_field s = {STAMP_TIME, ref_at(d, text.data), ref_at(d, time)};
    if (piece == PIECE_DATE) {
        s.form = STAMP_DATE;
        s.has_zone = zone.len > 0;
        s.zone_sign = bytes_starts(zone, "-") ? -1 : 1;
        s.zone_hours = zone.len > 1 ? ref_at(d, zone.data) : 0;
        s.zone_minutes = bytes_has(zone, ":") ? (number_ref)(s.zone_hours + 1) : 0;
    } else if (piece == PIECE_NAMED_MONTH) {
        s.form = STAMP_NAMED_MONTH;
        s.month = 1 + word_position(bytes_at(text.data + strlen("Mon "), 3),
                                    "jan feb mar apr may jun jul aug sep oct nov dec");
        s.year = ref_at(d, zone.data);
    } else if (piece != PIECE_TIME) {
        const int date = piece == PIECE_GLOG ? (int)strtol((const char *)text.data + 1, NULL, 10) : 0;
        s.form = STAMP_MONTH_AND_DAY;
        s.month = date / 100;
        s.day = date % 100;
    }
    return s;
}

static void take_writer(struct draft *d, struct bytes text)
{
    const uint8_t *const number =
        bytes_has(text, "<std") ? memrchr(text.data, '#', text.len) : memchr(text.data, '#', text.len);
    struct bytes words = text;
    d->shape->writer_number = number ? ref_at(d, number) : 0;
    d->shape->writer = text.data[0] == '[' && text.data[1] == '#'
                           ? bytes_of("rank")
                           : arena_copy(d->arena, number || text.data[0] == '[' ? word_next(&words) : text);
}

void draft_take_prefix(struct draft *d)
{
    for (int i = 0; i < MOST_PIECES; i++) {
        struct bytes found;
        const enum piece piece =
            (enum piece)fixed_regex_find(&pieces, bytes_at(d->text, MIN(d->len, PREFIX_BYTES)), &found);
        if (!piece)
            return;
        const size_t start = (size_t)(found.data - d->text);
        /* After a value, "rank" and "ERROR" are names like any other. */
        if ((piece == PIECE_LEVEL || piece == PIECE_WRITER) && memchr(d->text, SKELETON_REAL, start))
            return;
        if (piece <= PIECE_TIME)
            d->shape->stamp = stamp_in(d, piece, found);
        else if (piece == PIECE_WRITER || piece == PIECE_HOST)
            take_writer(d, found);
        else if (piece == PIECE_LEVEL && !d->body)
            d->body = start + found.len;
        memset(d->text + start, DRAFT_BLANK, found.len);
    }
}
