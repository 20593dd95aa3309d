/* What the user did, free of curses. */
#pragma once

#include <stdint.h>

enum input_kind { INPUT_KEY, INPUT_POINTER, INPUT_RESIZE, INPUT_QUIT };
enum gesture { GESTURE_PRESS, GESTURE_RELEASE, GESTURE_WHEEL_UP, GESTURE_WHEEL_DOWN };

struct pointer {
    enum gesture gesture;
    int x, y; /* on the canvas */
};

struct input {
    enum input_kind kind;
    char key[12];       /* as the action table names it: q, Up, Space, Ctrl-L */
    uint32_t character; /* what the key types, or 0 */
    struct pointer pointer;
};
