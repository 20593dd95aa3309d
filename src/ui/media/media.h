#pragma once

#include "ui/view.h"

void histograms_build(struct view *v, struct ui_state *ui);
void text_view_build(struct view *v, struct ui_state *ui);
void images_build(struct view *v, struct ui_state *ui);
void pr_curves_build(struct view *v, struct ui_state *ui);
void other_build(struct view *v, struct ui_state *ui);
