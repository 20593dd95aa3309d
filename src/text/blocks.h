/* The characters that bars are made of. */
#pragma once

enum { EIGHTHS = 8 };

/* A cell that is filled from below by 0 to 8 eighths. */
static inline const char *lower_block(int eighths)
{
    static const char *const blocks[EIGHTHS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return blocks[eighths];
}
