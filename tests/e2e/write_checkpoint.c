/* Writes a checkpoint of float32 vectors. The keys must be in bytewise order. */
#include "support/checkpoints.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: write-checkpoint PREFIX [KEY=VALUE,VALUE...]...\n", stderr);
        return EXIT_FAILURE;
    }
    struct checkpoint_writer w = checkpoint_begin(argv[1]);
    for (int i = 2; i < argc; i++) {
        struct buffer elements = {0};
        const char *const key = strsep(&argv[i], "=");
        for (const char *text; (text = strsep(&argv[i], ","));)
            buffer_add(&elements, bytes_at(&(float){strtof(text, NULL)}, sizeof(float)));
        checkpoint_add(&w, key, DTYPE_FLOAT32, buffer_bytes(&elements));
        buffer_free(&elements);
    }
    checkpoint_end(&w);
    return EXIT_SUCCESS;
}
