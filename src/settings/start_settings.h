#pragma once

#include "load/loader.h"
#include "query/view_settings.h"

/* Before anything is loaded or drawn. */
void start_settings_apply(const struct start_settings *settings, struct load_options *load);
