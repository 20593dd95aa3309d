/* Files compiled into the program, so that the binary works when copied alone. */
#pragma once

#include "base/bytes.h"

/* At file scope, defines `static struct bytes function(void)`, which gives the contents of share/`path`.
 * The compiler does not tell make about the file, so name it as a prerequisite of the object in share/share.am. */
#define EMBED(function, path) EMBED_BUILT(function, SHARE_DIR "/" path)

/* The same for a path from the build directory. */
#define EMBED_BUILT(function, path)                                                             \
    __asm__(".pushsection .rodata\n"                                                            \
            ".globl embedded_" #function ", embedded_" #function "_size\n"                      \
            ".balign 8\n"                                                                       \
            "embedded_" #function "_size: .quad 2f - 1f\n"                                      \
            "embedded_" #function ":\n"                                                         \
            "1: .incbin \"" path "\"\n"                                                         \
            "2: .popsection");                                                                  \
    static struct bytes function(void)                                                          \
    {                                                                                           \
        extern __attribute__((visibility("hidden"))) const uint8_t embedded_##function[];       \
        extern __attribute__((visibility("hidden"))) const uint64_t embedded_##function##_size; \
        return bytes_at(embedded_##function, embedded_##function##_size);                       \
    }
