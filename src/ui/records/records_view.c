#include "ui/records/records_view.h"
#include "ui/scalars/scalars.h"

void records_view_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}
