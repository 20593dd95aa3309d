/* Linked into a copy of tftop. While a file named `clock` exists, the wall clock stands still at the Unix time that the
 * file holds, and reading it makes a file named `clock-read`. */
#include "support/wrap.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

WRAP(int, clock_gettime, (clockid_t id, struct timespec *out))
{
    const int file = id == CLOCK_REALTIME ? open("clock", O_RDONLY) : -1;
    if (file < 0)
        return __real_clock_gettime(id, out);
    char text[32] = {0};
    if (read(file, text, sizeof text - 1) <= 0)
        abort();
    close(file);
    close(creat("clock-read", 0666));
    *out = (struct timespec){strtol(text, NULL, 10), 0};
    return 0;
}
