#include "ui/media/media.h"
#include "ui/scalars/scalars.h"

void histograms_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}

void text_view_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}

void images_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}

void pr_curves_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}

void other_build(struct view *v, struct desk *desk)
{
    scalars_build(v, desk);
}
