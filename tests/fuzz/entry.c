/* What libFuzzer calls. FUZZ_TARGET names the target; with FUZZ_SOURCE_ROOT, its seeds are first written to ./corpus.
 * Without a target, the program lists them all. */
#include "fuzz/fuzz.h"
#include "support/files.h"

#include <stdio.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct target *chosen;

static void write_seeds(const char *source_root)
{
    seed_list seeds = target_seeds(chosen, source_root);
    VEC_EACH (i, &seeds) {
        char *const path = xformat("corpus/seed-%zu", i);
        file_write(path, buffer_bytes(&seeds.at[i]));
        free(path);
    }
    seeds_free(&seeds);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *const name = getenv("FUZZ_TARGET");
    const char *const source_root = getenv("FUZZ_SOURCE_ROOT");
    for (size_t i = 0; target_at(i); i++) {
        if (!name)
            puts(target_at(i)->name);
        else if (strcmp(name, target_at(i)->name) == 0)
            chosen = target_at(i);
    }
    if (!name)
        exit(0);
    INSIST(chosen);
    if (source_root)
        write_seeds(source_root);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run(bytes_at(data, size));
    return 0;
}
