/* The machine's processors and memory. */
#pragma once

/* How many this process may run on. */
int machine_cpus(void);
/* Has the heap grow in large steps. Otherwise each few pages that a reader stores cost a system call. */
void machine_tune_heap(void);
