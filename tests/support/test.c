#include "support/test.h"

#include "base/name.h"
#include "base/vec.h"
#include "support/files.h"

static VEC(struct CMUnitTest) tests;
static char *source_root;

static int enter_scratch(void **state)
{
    *state = scratch_enter();
    return 0;
}

static int leave_scratch(void **state)
{
    scratch_leave(*state);
    return 0;
}

void test_register(const char *name, CMUnitTestFunction body)
{
    VEC_PUSH(&tests, (struct CMUnitTest){name, body, enter_scratch, leave_scratch, NULL});
}

void assert_contains(const char *text, const char *part)
{
    assert_that(text && strstr(text, part), "'%s' lacks '%s'", text ? text : "(null)", part);
}

const char *project_file(const char *relative)
{
    char *const path = xformat("%s/%s", source_root, relative);
    const char *const kept = name_of(path)->text;
    free(path);
    return kept;
}

int main(int argc, char **argv)
{
    const char *const srcdir = getenv("srcdir"); /* set by make check */
    source_root = realpath(srcdir ? srcdir : ".", NULL);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests(argv[0], tests.at, tests.len, NULL, NULL) != 0;
}
