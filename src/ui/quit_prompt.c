#include "ui/quit_prompt.h"

enum { WIDTH = 62, HEIGHT = 7 };

static void write_choice(struct area *a, const char *key, const char *meaning)
{
    struct area row = area_take_top(a, 1);
    pen_printf(&row, ACCENT, " %-6s", key);
    pen_puts(&row, PLAIN, meaning);
}

void quit_prompt_draw(struct area screen)
{
    area_take_left(&screen, MAX(screen.width - WIDTH, 0) / 2);
    area_take_top(&screen, MAX(screen.height - HEIGHT, 0) / 2);
    struct area column = area_take_left(&screen, WIDTH);
    const struct area box = area_take_top(&column, HEIGHT);
    struct area title;
    area_fill(box, " ", PLAIN);
    struct area inside = draw_box(box, true, &title);
    pen_puts(&title, STRONG, " A job is still writing to tftop ");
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
