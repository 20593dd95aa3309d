/* A line for all the GPUs of each host. */
#pragma once

#include "ui/ui_state.h"

/* Takes rows off the top of the area, if there is anything to show and room for it. If there is no room for every host,
 * it shows the selected run's. */
void gpu_meter_draw(struct area *screen, const struct ui_state *ui);
