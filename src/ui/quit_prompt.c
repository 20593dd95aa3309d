#include "ui/quit_prompt.h"

#include "ui/widget/popup.h"

enum { WIDTH = 60, HEIGHT = 5 };

static void write_choice(struct area *a, const char *key, const char *meaning)
{
    struct area row = area_take_top(a, 1);
    pen_printf(&row, ACCENT, " %-6s", key);
    pen_puts(&row, PLAIN, meaning);
}

void quit_prompt_draw(struct area screen)
{
    struct area inside = popup_frame(&(struct pane){.area = screen}, WIDTH, HEIGHT, "A job is still writing to tftop");
    area_take_top(&inside, 1);
    write_choice(&inside, "Enter", "Quit, and let it print to the terminal");
    write_choice(&inside, "y", "Quit and close the pipe, which kills the job");
    write_choice(&inside, "Esc", "Stay");
}

enum quit_answer quit_prompt_answer(const struct input *key)
{
    return key->character == 'y'                   ? QUIT_AND_CLOSE
           : action_for_key(key->key) == ACT_ENTER ? QUIT_AND_PASS_ON
                                                   : QUIT_STAY;
}
