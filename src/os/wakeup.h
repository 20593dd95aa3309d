/* A descriptor that any thread can make readable, to end another thread's poll. Close it as usual. */
#pragma once

int wakeup_create(void);
void wakeup_signal(int fd);
/* Makes it unreadable again. Never waits. */
void wakeup_clear(int fd);
