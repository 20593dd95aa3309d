/* Runs each fuzz target on its seeds, and on the inputs in found/TARGET that once broke it. */
#include "fuzz/fuzz.h"
#include "support/files.h"
#include "support/test.h"

#include <glob.h>

/* In memory of just its size, so that a sanitizer sees a read past the end. */
static void replay(const struct target *t, const struct buffer *input)
{
    void *const exact = memcpy(xmalloc(input->len), buffer_text(input), input->len);
    t->run(bytes_at(exact, input->len));
    free(exact);
}

TEST(every_target_takes_its_seeds)
{
    const int out = output_silence();
    for (size_t i = 0; target_at(i); i++) {
        seed_list seeds = target_seeds(target_at(i), project_file("."));
        assert_that(seeds.len > 5, "%s has %zu seeds", target_at(i)->name, seeds.len);
        VEC_EACH (j, &seeds)
            replay(target_at(i), &seeds.at[j]);
        seeds_free(&seeds);
    }
    output_restore(out);
}

TEST(past_findings_stay_fixed)
{
    size_t replayed = 0;
    const int out = output_silence();
    for (size_t i = 0; target_at(i); i++) {
        glob_t found = {0};
        char *const pattern = xformat("%s/%s/*", project_file("tests/fuzz/found"), target_at(i)->name);
        glob(pattern, 0, NULL, &found);
        for (size_t j = 0; j < found.gl_pathc; j++, replayed++) {
            struct buffer input = {0};
            print_error("%s\n", found.gl_pathv[j]);
            file_read(found.gl_pathv[j], &input);
            replay(target_at(i), &input);
            buffer_free(&input);
        }
        globfree(&found);
        free(pattern);
    }
    output_restore(out);
    assert_true(replayed > 0);
}
