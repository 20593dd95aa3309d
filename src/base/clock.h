#pragma once

/* Seconds since the Unix epoch. */
double clock_wall(void);
/* Seconds on a clock that never jumps. */
double clock_steady(void);
/* The time left until a clock_steady deadline, as poll() wants it: -1 for an infinite one. */
int clock_timeout_ms(double deadline);
