/* What every unit test includes. A test program is a list of TESTs: main is supplied, and runs each one in an empty
 * temporary directory. Give the program a pattern such as 'gzip*' to run only some. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

void test_register(const char *name, CMUnitTestFunction body);

#define TEST(name)                                                 \
    static void name(void **state);                                \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(#name, name);                                \
    }                                                              \
    static void name(void **state __attribute__((unused)))

/* An assertion for loops, which says by a printf format which case failed. */
#define assert_that(condition, ...)                  \
    do {                                             \
        if (!(condition)) {                          \
            print_error("not so: %s\n", #condition); \
            fail_msg(__VA_ARGS__);                   \
        }                                            \
    } while (0)

void assert_contains(const char *text, const char *part);

/* The absolute path of a file in the source tree, such as a fixture. */
const char *project_file(const char *relative);
