/* One line for all of the machine's GPUs. */
#pragma once

#include "draw/canvas.h"
#include "model/host_status.h"

/* Takes the top row of the area, if there is anything to show and room for it. */
void gpu_meter_draw(struct area *screen, const struct host_status *host);
