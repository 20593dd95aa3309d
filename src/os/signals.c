#include "os/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};
enum { CRASH_COUNT = sizeof crashes / sizeof *crashes };
enum { QUIT_PATIENCE_SECONDS = 2 };
enum { SPARE_STACK_BYTES = 64 << 10 }; /* the crash may be a stack overflow */

static struct sigaction displaced[CRASH_COUNT];
static void (*on_crash)(void);
static int fd = -1;

static void do_nothing(int number)
{
    (void)number;
}

/* Raised to pass a quit signal on to the signalfd. Quit signals need a real handler, since the main loop may be stuck
 * in a write. */
#define QUIT_NEWS SIGUSR2

static void ask_to_quit(int number)
{
    (void)number;
    const unsigned seconds_left = alarm(QUIT_PATIENCE_SECONDS);
    if (seconds_left)
        alarm(seconds_left);
    raise(QUIT_NEWS);
}

void signals_catch(void (*on_stuck)(int signal))
{
    static const int caught[] = {QUIT_NEWS, SIGTSTP, SIGWINCH, SIGCONT};
    static const int quits[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaddset(&set, caught[i]);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        sigaction(caught[i], &(struct sigaction){.sa_handler = do_nothing}, NULL);
    fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_stuck}, NULL);
    for (size_t i = 0; i < sizeof quits / sizeof *quits; i++)
        sigaction(quits[i], &(struct sigaction){.sa_handler = ask_to_quit, .sa_flags = SA_RESTART}, NULL);
}

int signals_fd(void)
{
    return fd;
}

enum signal_news signals_take(void)
{
    struct signalfd_siginfo info;
    if (read(fd, &info, sizeof info) != sizeof info)
        return SIGNAL_NONE;
    if (info.ssi_signo == SIGWINCH || info.ssi_signo == SIGCONT)
        return SIGNAL_RESIZE;
    return info.ssi_signo == SIGTSTP ? SIGNAL_SUSPEND : SIGNAL_QUIT;
}

void signals_suspend(void)
{
    struct sigaction ours;
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    sigaction(SIGTSTP, &ours, NULL);
}

static void crash(int number)
{
    on_crash();
    for (size_t i = 0; i < CRASH_COUNT; i++)
        sigaction(crashes[i], &displaced[i], NULL);
    raise(number);
}

void signals_on_crash(void (*rescue)(void))
{
    static char spare_stack[SPARE_STACK_BYTES];
    on_crash = rescue;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (size_t i = 0; i < CRASH_COUNT; i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = crash, .sa_flags = SA_ONSTACK}, &displaced[i]);
}

void *signals_run_guarded(void *(*body)(void *), void *argument)
{
    char spare_stack[SPARE_STACK_BYTES];
    stack_t previous;
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, &previous);
    void *const result = body(argument);
    sigaltstack(&previous, NULL);
    return result;
}
