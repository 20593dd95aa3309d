#include "ui/variables/variables_view.h"
#include "ui/scalars/scalars.h"

void variables_view_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}
