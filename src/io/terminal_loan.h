/* Puts another process group in the terminal's foreground for a while. For a thread that takes no signals. */
#pragma once

#include <stdbool.h>
#include <termios.h>

struct terminal_loan {
    int group; /* 0 if it is not lent */
    int fd;
    struct termios modes;
};

/* False if tftop is not in the foreground itself. */
bool terminal_lend(struct terminal_loan *loan, int group);
/* Has the group go on if it has stopped. Call it often, since each of its programs stops in its own time. */
void terminal_loan_resume(const struct terminal_loan *loan);
/* Restores the terminal's modes too. Does nothing if it is not lent. */
void terminal_take_back(struct terminal_loan *loan);
