/* The interactive screen. */
#pragma once

#include "base/error.h"
#include "load/loader.h"
#include "query/view_settings.h"

/* Runs until the user quits or the terminal goes away. False, with the reason, if the terminal cannot be used. */
bool app_run(const struct load_options *load, const struct view_settings *settings, struct error *err);
