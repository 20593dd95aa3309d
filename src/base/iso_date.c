#include "base/iso_date.h"

#include <ctype.h>
#include <time.h>

double date_start_of_hour(struct hour_memo *memo, struct date d, enum date_zone zone)
{
    if (memcmp(&d, &memo->date, sizeof d) != 0 || zone != memo->zone) {
        struct tm parts = {
            .tm_year = d.year - YEAR_BASE, .tm_mon = d.month - 1, .tm_mday = d.day, .tm_hour = d.hour, .tm_isdst = -1};
        *memo = (struct hour_memo){d, zone, (double)(zone == ZONE_UTC ? timegm(&parts) : mktime(&parts))};
    }
    return memo->start;
}

bool iso_date_parse(struct hour_memo *memo, struct bytes text, enum date_zone zone, double *out)
{
    enum { TIME_AT = sizeof "2025-06-15", SHORTEST = sizeof "2025-06-15T15:06:40" - 1 };
    char copy[64] = {0};
    if (text.len < SHORTEST || text.len >= sizeof copy || text.data[4] != '-')
        return false;
    memcpy(copy, text.data, text.len);
    if (copy[TIME_AT - 1] == 'T')
        copy[TIME_AT - 1] = ' ';
    struct tm parts = {0};
    const char *rest = strptime(copy, "%Y-%m-%d %H:%M:%S", &parts);
    if (!rest)
        return false;
    double digits = 0;
    double scale = 1;
    for (rest += *rest == '.' || *rest == ','; isdigit((uint8_t)*rest); rest++) {
        digits = 10 * digits + (*rest - '0');
        scale *= 10;
    }
    const bool has_zone = *rest != '\0';
    if (has_zone && strcmp(rest, " UTC") != 0 && (!(rest = strptime(rest, "%z", &parts)) || *rest))
        return false;
    const long seconds = parts.tm_min * 60L + parts.tm_sec - parts.tm_gmtoff;
    const struct date date = {parts.tm_year + YEAR_BASE, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour};
    *out = date_start_of_hour(memo, date, has_zone ? ZONE_UTC : zone) + (double)seconds + digits / scale;
    return true;
}
