#include "base/human.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

struct label label_printf(const char *format, ...)
{
    struct label l;
    va_list args;
    va_start(args, format);
    vsnprintf(l.text, sizeof l.text, format, args);
    va_end(args);
    return l;
}

struct label human_exact(struct number n)
{
    struct label l;
    number_format(n, l.text);
    return l;
}

static struct label with_short_exponent(struct label l)
{
    const char *const exponent = strchr(l.text, 'e');
    if (!exponent)
        return l;
    return label_printf("%.*se%ld", (int)(exponent - l.text), l.text, strtol(exponent + 1, NULL, 10));
}

struct label human_real(double value, int digits)
{
    if (!isfinite(value))
        return label_printf("%s", isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf");
    if (fabs(value) >= pow(10, digits - 1) && fabs(value) < 999999.5)
        return label_printf("%.0f", value);
    return with_short_exponent(label_printf("%.*g", digits, value));
}

void real_column_add(struct real_column *c, double value)
{
    if (!isfinite(value) || value == 0)
        return;
    const struct label l = label_printf("%.*e", c->digits - 1, fabs(value));
    const char *const mark = strchr(l.text, 'e');
    const int exponent = (int)strtol(mark + 1, NULL, 10);
    int needed = c->digits - 1;
    while (needed > 0 && l.text[needed + 1] == '0')
        needed--;
    c->whole_digits = MAX(c->whole_digits, exponent + 1);
    c->decimals = MAX(c->decimals, needed - exponent);
    c->mantissa_decimals = MAX(c->mantissa_decimals, needed);
}

struct label real_column_label(const struct real_column *c, double value)
{
    enum { SPARE_DIGITS = 5 }; /* about what an exponent and its point would take */
    if (!isfinite(value))
        return human_real(value, c->digits);
    if (MAX(c->whole_digits, 1) + c->decimals <= c->mantissa_decimals + 1 + SPARE_DIGITS)
        return label_printf("%.*f", c->decimals, value);
    return value == 0 ? label_printf("0") : with_short_exponent(label_printf("%.*e", c->mantissa_decimals, value));
}

static struct label with_prefix(double value, const char *gap, const char *unit)
{
    const char *prefix = "kMGTPE";
    value /= 1000;
    for (; fabs(value) >= 999.5 && prefix[1]; prefix++)
        value /= 1000;
    return label_printf("%.3g%s%c%s", value, gap, *prefix, unit);
}

struct label human_count(int64_t count)
{
    return count > -10000 && count < 100000 ? label_printf("%" PRId64, count) : with_prefix((double)count, "", "");
}

struct label human_count_among(uint64_t count, uint64_t largest)
{
    if (largest < 100000 || count < 1000)
        return label_printf("%" PRIu64, count);
    const char *prefix = "kMGTPE";
    double value = (double)count / 1000;
    for (; value >= 999.95; prefix++)
        value /= 1000;
    return label_printf("%.1f%c", value, *prefix);
}

struct label human_share(uint64_t part, uint64_t whole)
{
    const double percent = 100 * (double)part / (double)whole;
    return part && percent < 0.05 ? label_printf("<0.1%%") : label_printf("%.1f%%", percent);
}

struct label human_grouped(uint64_t count)
{
    if (count < 1000)
        return label_printf("%" PRIu64, count);
    return label_printf("%s,%03" PRIu64, human_grouped(count / 1000).text, count % 1000);
}

struct label human_plural(uint64_t count, const char *noun)
{
    return label_printf("%s %s%s", human_grouped(count).text, noun, count == 1 ? "" : "s");
}

struct label human_bytes(uint64_t count)
{
    return count < 1000 ? label_printf("%" PRIu64 " B", count) : with_prefix((double)count, " ", "B");
}

static const struct {
    double seconds;
    char letter;
} units[] = {{365 * 86400.0, 'y'}, {86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}};

static size_t unit_for(double seconds)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && seconds < units[i].seconds)
        i++;
    return i;
}

struct label human_age(double seconds)
{
    const size_t unit = unit_for(seconds);
    if (!(seconds < 999 * units[0].seconds))
        return label_printf("?");
    return label_printf("%.0f%c", floor(fmax(seconds, 0) / units[unit].seconds), units[unit].letter);
}

struct label human_duration(double seconds)
{
    if (!(seconds >= 59.95 && seconds < 999 * units[0].seconds))
        return label_printf("%ss", human_real(seconds, 3).text);
    seconds = round(seconds);
    const size_t unit = MIN(unit_for(seconds), COUNT_OF(units) - 2);
    const double lesser = floor(fmod(seconds, units[unit].seconds) / units[unit + 1].seconds);
    if (lesser == 0)
        return human_age(seconds);
    return label_printf("%s%02.0f%c", human_age(seconds).text, lesser, units[unit + 1].letter);
}

double human_parse_duration(const char *text)
{
    double seconds = 0;
    do {
        char *end;
        const double count = strtod(text, &end);
        size_t unit = 0;
        while (unit < COUNT_OF(units) && units[unit].letter != (*end ? *end : 's'))
            unit++;
        if (end == text || unit == COUNT_OF(units) || !(count >= 0))
            return NAN;
        seconds += count * units[unit].seconds;
        text = end + (*end != '\0');
    } while (*text);
    return seconds;
}

struct label human_time(double unix_time, const char *pattern)
{
    struct label l = {"?"};
    struct tm local;
    if (fabs(unix_time) < 2e11 && localtime_r(&(time_t){(time_t)floor(unix_time)}, &local))
        strftime(l.text, sizeof l.text, pattern, &local);
    return l;
}

struct label human_change(double change)
{
    struct label label = human_real(change, 3);
    if (change > 0) {
        memmove(label.text + 1, label.text, strlen(label.text) + 1);
        label.text[0] = '+';
    }
    return label;
}
