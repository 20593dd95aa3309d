/* The interactive screen. */
#pragma once

#include "base/error.h"
#include "load/loader.h"
#include "ui/session.h"

enum app_result { APP_DONE, APP_NOT_SAVED, APP_NO_TERMINAL };

/* Runs until the user quits or the terminal goes away. The settings complete `load`. Sets the reason unless all is
 * done. */
enum app_result app_run(struct load_options *load, const struct session_options *options, struct error *err);
