#include "io/terminal_loan.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

bool terminal_lend(struct terminal_loan *loan, int group)
{
    loan->fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (loan->fd < 0)
        return false;
    if (tcgetpgrp(loan->fd) == getpgrp() && tcgetattr(loan->fd, &loan->modes) == 0 && tcsetpgrp(loan->fd, group) == 0)
        loan->group = group;
    else
        close(loan->fd);
    return loan->group;
}

void terminal_loan_resume(const struct terminal_loan *loan)
{
    if (loan->group)
        kill(-loan->group, SIGCONT);
}

void terminal_take_back(struct terminal_loan *loan)
{
    if (!loan->group)
        return;
    tcsetpgrp(loan->fd, getpgrp());
    tcsetattr(loan->fd, TCSANOW, &loan->modes);
    close(loan->fd);
    loan->group = 0;
}
