#pragma once

#include "ui/view.h"

void histograms_build(struct view *v, struct desk *desk);
void text_view_build(struct view *v, struct desk *desk);
void images_build(struct view *v, struct desk *desk);
void pr_curves_build(struct view *v, struct desk *desk);
void other_build(struct view *v, struct desk *desk);
