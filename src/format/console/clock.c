#include "format/console/clock.h"

#include <math.h>
#include <time.h>

enum { HOUR = 3600, DAY = 24 * HOUR, NO_PART = -1 };

/* A log may have been written in another time zone than it is read in. */
enum { ZONE_SLACK_SECONDS = 14 * HOUR };

static int part(const struct lexed_line *line, int ref)
{
    const double value = line_number(line, (number_ref)ref);
    return value >= 0 && value < 10000 ? (int)value : NO_PART;
}

static double start_of_hour(struct console_clock *c, struct date d, bool is_utc)
{
    if (d.year < 1970 || d.month < 1 || d.month > 12 || d.day < 1 || d.day > 31 || d.hour < 0 || d.hour > 23)
        return NAN;
    return date_start_of_hour(&c->hour, d, is_utc ? ZONE_UTC : ZONE_LOCAL);
}

static struct date date_at(double time)
{
    struct tm parts = {0};
    localtime_r(&(time_t){(time_t)time}, &parts);
    return (struct date){parts.tm_year + YEAR_BASE, parts.tm_mon + 1, parts.tm_mday};
}

/* `d` lacks its year, and perhaps its month and day. */
static double guess_hour(struct console_clock *c, struct date d, double latest)
{
    const bool has_day = d.month != 0;
    const struct date known = c->hour.date;
    if (c->last > 0 && d.hour == known.hour && (!has_day || (d.month == known.month && d.day == known.day)))
        return c->hour.start;
    /* Lines from several ranks may be a little out of order. */
    const double period = has_day ? 366.0 * DAY : DAY;
    const double bound = c->last > 0 ? c->last + period - (has_day ? 30.0 * DAY : 2.0 * HOUR)
                                     : latest + (has_day ? ZONE_SLACK_SECONDS : 0);
    for (int back = 0;; back++) {
        struct date tried = date_at(bound - (has_day ? 0 : back * DAY));
        tried = has_day ? (struct date){tried.year - back, d.month, d.day} : tried;
        tried.hour = d.hour;
        const double start = start_of_hour(c, tried, false);
        if (!(start > bound) || back)
            return start;
    }
}

static struct date full_date(const struct stamp_field *s, const struct lexed_line *line, int hour)
{
    const int a = part(line, s->first);
    const int b = part(line, s->first + 1);
    const int c = part(line, s->first + 2);
    if (s->form == STAMP_NAMED_MONTH)
        return (struct date){part(line, s->year), s->month, a, hour};
    return a > 31 ? (struct date){a, b, c, hour} : a > 12 ? (struct date){c, b, a, hour} : (struct date){c, a, b, hour};
}

static double zone_seconds(const struct stamp_field *s, const struct lexed_line *line)
{
    const int hours = part(line, s->zone_hours);
    const int minutes = hours >= 100 ? hours / 100 * 60 + hours % 100 : hours * 60 + part(line, s->zone_minutes);
    return s->zone_sign * 60.0 * minutes;
}

double clock_read(struct console_clock *c, const struct stamp_field *stamp, const struct lexed_line *line,
                  double latest)
{
    const int hour = part(line, stamp->hour);
    const double minute = line->numbers[stamp->hour];
    const double second = line->numbers[stamp->hour + 1];
    if (!(minute >= 0 && minute < 60 && second >= 0 && second < 62))
        return NAN;
    double start;
    if (stamp->form == STAMP_TIME)
        start = guess_hour(c, (struct date){.hour = hour}, latest);
    else if (stamp->form != STAMP_MONTH_AND_DAY)
        start = start_of_hour(c, full_date(stamp, line, hour), stamp->has_zone) -
                (stamp->has_zone ? zone_seconds(stamp, line) : 0);
    else if (stamp->month)
        start = guess_hour(c, (struct date){0, stamp->month, stamp->day, hour}, latest);
    else
        start = guess_hour(c, (struct date){0, part(line, stamp->first), part(line, stamp->first + 1), hour}, latest);
    const double time = start + 60 * minute + second;
    if (!(time > 0))
        return time;
    if (c->first == 0) {
        c->first = time;
        c->guessed_form = stamp->form == STAMP_TIME || stamp->form == STAMP_MONTH_AND_DAY ? stamp->form : STAMP_NONE;
    }
    if (stamp->form == c->guessed_form)
        c->highest_guess = fmax(c->highest_guess, time);
    else
        c->guessed_form = STAMP_NONE;
    if (c->last > 0 && time - c->last <= HOUR)
        c->longest_pause = fmax(c->longest_pause, time - c->last);
    c->last = time;
    return time;
}

double clock_correct_guess(const struct console_clock *c, double modified)
{
    const double excess = c->highest_guess - (modified + ZONE_SLACK_SECONDS);
    /* Far enough back that the first stamp moves, but by less than a day, so that no guess is skipped. */
    return c->highest_guess > 0 && excess > 0 ? fmax(c->first - fmax(excess, ZONE_SLACK_SECONDS + 2 * HOUR), 1) : 0;
}
