#include "base/iso_date.h"

#include <ctype.h>
#include <time.h>

bool iso_date_parse(struct bytes text, enum date_zone zone, double *out)
{
    enum { TIME_AT = sizeof "2025-06-15", SHORTEST = sizeof "2025-06-15T15:06:40" - 1 };
    char copy[64] = {0};
    if (text.len < SHORTEST || text.len >= sizeof copy || text.data[4] != '-')
        return false;
    memcpy(copy, text.data, text.len);
    if (copy[TIME_AT - 1] == 'T')
        copy[TIME_AT - 1] = ' ';
    struct tm parts = {.tm_isdst = -1};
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
    const double offset = (double)parts.tm_gmtoff;
    *out = (has_zone || zone == ZONE_UTC ? (double)timegm(&parts) - offset : (double)mktime(&parts)) + digits / scale;
    return true;
}
