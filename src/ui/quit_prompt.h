/* Asks before quitting while a job is writing to tftop, since closing its pipe would kill it. */
#pragma once

#include "ui/ui_state.h"

enum quit_answer { QUIT_STAY, QUIT_AND_CLOSE, QUIT_AND_PASS_ON };

static inline bool quit_needs_asking(const struct ui_state *ui)
{
    return ui->load->spool && !ui->load->spool->has_ended;
}

void quit_prompt_draw(struct area screen);
enum quit_answer quit_prompt_answer(const struct input *key);
