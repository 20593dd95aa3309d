/* What a terminal answers when it is asked about itself. The answers arrive among the keys. */
#pragma once

#include "base/bytes.h"
#include "data/picture.h"

/* A zeroed one means that nothing is known. */
struct terminal_facts {
    unsigned identified; /* how many device attributes replies have come; that question is always the last */
    int level;           /* of those: 1 for a VT100, 62 for a VT220, and so on */
    bool sixel, kitty, is_xterm;
    int cell_width, cell_height; /* in pixels */
    int registers;               /* how many colours a sixel picture may have */
    bool unfocused;
    unsigned returns; /* how often it has lost the focus and got it back */
    bool has_background;
    struct rgb background;
};

enum reply_scan {
    REPLY_NONE,    /* not the start of any control sequence */
    REPLY_PARTIAL, /* may be the start of one */
    REPLY_WHOLE    /* the last byte ends one, which has been noted if it is an answer */
};

/* Judges the bytes from an Escape on. Safe in a signal handler. */
enum reply_scan reply_scan(struct bytes sequence, struct terminal_facts *facts);
/* The id that the question about kitty's protocol carries. */
#define KITTY_QUESTION_ID "31"
