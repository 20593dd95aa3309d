#include "report/report.h"

enum exit_status report_variables(struct report *r)
{
    complain("--%s is not built yet", r->request->mode_name);
    return EXIT_TROUBLE;
}
