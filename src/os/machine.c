#include "os/machine.h"

#include <malloc.h>
#include <sched.h>

int machine_cpus(void)
{
    cpu_set_t allowed;
    /* This fails only if there are more CPUs than the set can hold. */
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

void machine_tune_heap(void)
{
    enum { ADDRESS_SPACE_STEP = 64 << 20, MAPPED_ABOVE = 1 << 20 };
    mallopt(M_TOP_PAD, ADDRESS_SPACE_STEP);
    mallopt(M_MMAP_THRESHOLD, MAPPED_ABOVE);
}
