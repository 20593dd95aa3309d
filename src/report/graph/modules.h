/* --layers for weights that come with no graph: a row for each module that has parameters. */
#pragma once

#include "report/report.h"

/* The fields of --layers where it is not a table. */
#define LAYER_FIELDS "name type shape params macs inputs run settings"

enum exit_status report_modules(struct report *r, bool is_table);
