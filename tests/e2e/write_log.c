/* Appends scalars to an event file, making it and its directories if need be. $LATER is added to their times. */
#include "support/events.h"
#include "support/files.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    enum { FILE_ARG = 1, TAG_ARG, STEP_ARG, FIRST_VALUE_ARG };
    if (argc <= FIRST_VALUE_ARG) {
        fputs("usage: write-log FILE TAG FIRST_STEP VALUE...\n", stderr);
        return EXIT_FAILURE;
    }
    const char *const later = getenv("LATER");
    delay_steps(later ? strtod(later, NULL) : 0);
    struct buffer log = {0};
    int64_t step = strtoll(argv[STEP_ARG], NULL, 10);
    if (access(argv[FILE_ARG], F_OK) != 0)
        log_start(&log, time_of_step(0));
    for (int i = FIRST_VALUE_ARG; i < argc; i++)
        log_scalar(&log, ENCODING_DOUBLE, argv[TAG_ARG], step++, strtod(argv[i], NULL));
    file_append(argv[FILE_ARG], buffer_bytes(&log));
    buffer_free(&log);
    return EXIT_SUCCESS;
}
