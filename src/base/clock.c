#include "base/clock.h"

#include "base/alloc.h"

#include <math.h>
#include <time.h>

static double read_clock(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

double clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int clock_timeout_ms(double deadline)
{
    const double left = deadline - clock_steady();
    return left == (double)INFINITY ? -1 : (int)ceil(CLAMP(left, 0.0, 3600.0) * 1000);
}
