#include "os/machine.h"

#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int machine_cpus(void)
{
    cpu_set_t allowed;
    /* This fails only if there are more CPUs than the set can hold. */
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

bool machine_limits_addresses(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < (rlim_t)64 << 30;
}

void machine_tune_heap(void)
{
    enum { ADDRESS_SPACE_STEP = 64 << 20, MAPPED_ABOVE = 1 << 20 };
    /* Each arena reserves far more address space than it uses, which under ulimit -v would look like running out of
     * memory. */
    if (machine_limits_addresses())
        mallopt(M_ARENA_MAX, 1);
    else
        mallopt(M_TOP_PAD, ADDRESS_SPACE_STEP);
    mallopt(M_MMAP_THRESHOLD, MAPPED_ABOVE);
}

void machine_trim_heap(void)
{
    malloc_trim(0);
}

void machine_give_way(void)
{
    enum { NICER_BY = 5 };
    /* On Linux each thread has its own priority, and the process's id stands for the first thread. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, (id_t)getpid()) + NICER_BY);
}

struct thread_usage machine_thread_usage(void)
{
    struct rusage usage = {0};
    struct timespec cpu = {0};
    getrusage(RUSAGE_THREAD, &usage);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return (struct thread_usage){(double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9, usage.ru_nvcsw};
}

uint64_t machine_allow_descriptors(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0 ? limit.rlim_max
                                                                                           : limit.rlim_cur;
}

void machine_flush_subnormals(bool flushes)
{
#if defined(__x86_64__)
    enum { FLUSH_TO_ZERO = 1 << 15, DENORMALS_ARE_ZERO = 1 << 6, BOTH = FLUSH_TO_ZERO | DENORMALS_ARE_ZERO };
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~(unsigned)BOTH) | (flushes ? BOTH : 0U));
#elif defined(__aarch64__)
    enum { FLUSH_TO_ZERO = 1 << 24 };
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~(uint64_t)FLUSH_TO_ZERO) | (flushes ? FLUSH_TO_ZERO : 0U)));
#else
    (void)flushes;
#endif
}

struct machine_kind machine_kind(void)
{
    struct utsname names = {0};
    struct machine_kind kind;
    uname(&names);
    snprintf(kind.text, sizeof kind.text, "%s %s", names.sysname, names.machine);
    return kind;
}
