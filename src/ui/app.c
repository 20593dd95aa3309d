#include "ui/app.h"

bool app_run(const struct app_options *options, struct error *err)
{
    (void)options;
    return FAIL(err, "the screen is not built yet; try --scalars or --plot");
}
