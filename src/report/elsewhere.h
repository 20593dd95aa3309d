/* What the printing modes say of other hosts, and of what can be done only there. */
#pragma once

#include "report/report.h"

/* Says what has happened to each since the last call. */
void report_tell_of_hosts(struct report *r);
bool report_has_lost_host(const struct report *r);
/* Prints the ssh command that opens the host's PATHs there, on the screen or with the options that were given. */
void report_point_to_host(const struct report *r, const struct host *host, bool with_options);
/* Takes the place of a mode that cannot work over a connection. */
enum exit_status report_elsewhere(struct report *r);
