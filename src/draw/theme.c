#include "draw/theme.h"

enum basic { BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
enum { CUBE_START = 16, GREY_START = 232, GREYS = 24, BRIGHTEST = 231 };

static const struct {
    uint8_t colour;
    enum basic basic;
} palette[] = {{32, BLUE},     {208, YELLOW}, {36, CYAN},           {169, MAGENTA},
               {93, BLUE},     {196, RED},    {28, GREEN},          {142, YELLOW},
               {201, MAGENTA}, {131, RED},    {COLOUR_GOOD, GREEN}, {COLOUR_WARNING, YELLOW}};

struct style run_style(uint32_t colour)
{
    return (struct style){.fg = palette[colour % RUN_COLOURS].colour};
}

const char *run_symbol(uint32_t colour)
{
    static const char *const symbols[] = {"●", "■", "▲", "◆", "▼", "★", "◀"};
    static const char *const letters[] = {"o", "#", "*", "+", "@", "%", "&"};
    return (text_is_ascii() ? letters : symbols)[colour % COUNT_OF(symbols)];
}

static int cube_index(int level)
{
    return level < 48 ? 0 : level < 115 ? 1 : (level - 35) / 40;
}

static uint8_t cube_level(int index)
{
    return (uint8_t)(index ? 55 + 40 * index : 0);
}

static int cube_error(int level)
{
    const int error = level - cube_level(cube_index(level));
    return error * error;
}

uint8_t line_dashes(uint8_t line)
{
    static const uint8_t dashes[LINE_STYLES] = {0, 0xF0, 0xEE, 0xC0};
    return dashes[line % LINE_STYLES];
}

const char *line_sample(uint8_t line)
{
    static const char *const samples[LINE_STYLES] = {"───", "─ ─", "···", "── "};
    return samples[line % LINE_STYLES];
}

uint8_t colour_from_rgb(int red, int green, int blue)
{
    const int grey_index = CLAMP(((red + green + blue) / 3 - 3) / 10, 0, GREYS - 1);
    const int grey = 8 + 10 * grey_index;
    const int grey_error =
        (red - grey) * (red - grey) + (green - grey) * (green - grey) + (blue - grey) * (blue - grey);
    if (grey_error < cube_error(red) + cube_error(green) + cube_error(blue))
        return (uint8_t)(GREY_START + grey_index);
    return (uint8_t)(CUBE_START + 36 * cube_index(red) + 6 * cube_index(green) + cube_index(blue));
}

struct rgb colour_to_rgb(uint8_t colour)
{
    const uint8_t grey = (uint8_t)(8 + 10 * (colour - GREY_START));
    const int cube = colour - CUBE_START;
    return colour >= GREY_START ? (struct rgb){grey, grey, grey}
                                : (struct rgb){cube_level(cube / 36), cube_level(cube / 6 % 6), cube_level(cube % 6)};
}

int colour_of_eight(uint8_t colour)
{
    for (size_t i = 0; i < COUNT_OF(palette); i++)
        if (palette[i].colour == colour)
            return (int)palette[i].basic;
    if (colour >= GREY_START)
        return colour >= GREY_START + GREYS / 2 ? WHITE : BLACK;
    const int cube = colour - CUBE_START;
    return (cube / 36 >= 2 ? RED : 0) | (cube / 6 % 6 >= 2 ? GREEN : 0) | (cube % 6 >= 2 ? BLUE : 0);
}

uint8_t colour_on_selection(uint8_t colour)
{
    if (colour < CUBE_START || colour >= GREY_START)
        return BRIGHTEST;
    const int cube = colour - CUBE_START;
    return (uint8_t)(CUBE_START + 36 * MIN(cube / 36 + 1, 5) + 6 * MIN(cube / 6 % 6 + 1, 5) + MIN(cube % 6 + 1, 5));
}

bool colour_is_refused(void)
{
    const char *const refusal = getenv("NO_COLOR");
    return refusal && *refusal;
}
