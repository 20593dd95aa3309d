#include "data/hparam.h"

#include "base/decimal.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>

/* Whether a number must stay text: it has a leading zero, as in 007, or more digits than a double keeps. */
static bool is_identifier(struct bytes text, double value)
{
    const bool is_whole = !memchr(text.data, '.', text.len) && !memchr(text.data, 'e', text.len);
    return (text.len > 1 && text.data[0] == '0' && isdigit(text.data[1])) || (is_whole && fabs(value) >= 0x1p53);
}

struct datum hparam_from_text(struct bytes text)
{
    static const struct {
        const char *word;
        double value;
    } unbounded[] = {{"nan", NAN},  {"inf", INFINITY},  {"-inf", -INFINITY},
                     {".nan", NAN}, {".inf", INFINITY}, {"-.inf", -INFINITY}};
    if (bytes_is(text, "True") || bytes_is(text, "true") || bytes_is(text, "False") || bytes_is(text, "false"))
        return datum_bool(tolower(text.data[0]) == 't');
    for (size_t i = 0; i < COUNT_OF(unbounded); i++)
        if (bytes_is(text, unbounded[i].word))
            return datum_number(number_f64(unbounded[i].value));
    double value;
    const bool is_number = decimal_parse(text, &value) && isfinite(value) && !is_identifier(text, value);
    return is_number ? datum_number(number_f64(value)) : datum_text(name_intern(text));
}

struct hparam hparam_past_limit(struct bytes name)
{
    enum { SHOWN_COLUMNS = 60 };
    return (struct hparam){name_format("%.*s...", (int)text_fit(name, SHOWN_COLUMNS), (const char *)name.data),
                           datum_text(name_of("not read, since its name is past the limit of 512 bytes"))};
}
