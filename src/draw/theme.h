/* Colours and symbols. The colours are mid-tones, which read on dark and on light backgrounds alike, in hues that
 * stay apart for colour-blind eyes. Nothing relies on colour alone. */
#pragma once

#include "data/picture.h"
#include "draw/canvas.h"
#include "query/runs/run_looks.h"

enum {
    COLOUR_ACCENT = 32,
    COLOUR_GOOD = 35,
    COLOUR_BAD = 160,
    COLOUR_WARNING = 172,
    COLOUR_SELECTION = 238,
    COLOUR_CROWD = 245
};

#define PLAIN ((struct style){0})
#define STRONG ((struct style){.attributes = BOLD})
#define FAINT ((struct style){.attributes = DIM})
#define ACCENT ((struct style){.fg = COLOUR_ACCENT, .attributes = BOLD})
#define GOOD ((struct style){.fg = COLOUR_GOOD})
#define BAD ((struct style){.fg = COLOUR_BAD, .attributes = BOLD})
#define WARNING ((struct style){.fg = COLOUR_WARNING})
#define BASELINE ((struct style){.attributes = BOLD | UNDERLINE})
#define MATCH ((struct style){.fg = COLOUR_WARNING, .attributes = BOLD | UNDERLINE})

/* The colour and the symbol of the nth run. Their cycles differ in length, so the pair repeats only rarely. */
struct style run_style(uint32_t colour);
const char *run_symbol(uint32_t colour);

/* Line styles, of which 0 is solid: as the dashes of an ink, and as three columns of text. */
enum { LINE_DOTTED = 2, LINE_STYLES = 4 };
uint8_t line_dashes(uint8_t line);
const char *line_sample(uint8_t line);

/* The nearest of the 256 colours; never 0. */
uint8_t colour_from_rgb(int red, int green, int blue);
/* For any but the first 16, which terminals choose for themselves. */
struct rgb colour_to_rgb(uint8_t colour);
/* The nearest of the 8 basic colours. */
int colour_of_eight(uint8_t colour);
/* A lighter shade, readable on COLOUR_SELECTION. */
uint8_t colour_on_selection(uint8_t colour);
/* Whether NO_COLOR asks for none. */
bool colour_is_refused(void);
