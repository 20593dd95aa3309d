#include "base/name.h"
#include "base/vec.h"
#include "support/random.h"
#include "support/test.h"

static int sign_of_order(struct bytes a, struct bytes b)
{
    return ORDER(natural_compare(a, b), 0);
}

TEST(names_sort_naturally)
{
    static const char *const sorted[] = {"",
                                         "lr0.003",
                                         "lr0.03",
                                         "lr0.3",
                                         "run",
                                         "run/z",
                                         "run-a",
                                         "run2",
                                         "run2/b",
                                         "run2b",
                                         "run10",
                                         "run99999999999999999999",
                                         "run100000000000000000000",
                                         "tfevents.9",
                                         "tfevents.10",
                                         "tfevents.10.host"};
    for (size_t i = 0; i < COUNT_OF(sorted); i++)
        for (size_t j = 0; j < COUNT_OF(sorted); j++)
            assert_that(sign_of_order(bytes_of(sorted[i]), bytes_of(sorted[j])) == ORDER(i, j), "'%s' and '%s'",
                        sorted[i], sorted[j]);
}

/* qsort, and the merging of directory listings, need no less. */
TEST(natural_order_is_total)
{
    struct random r = {1};
    VEC(const struct name *) names = {0};
    while (names.len < 600) {
        char text[6];
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = RANDOM_PICK(&r, "00129./a");
        VEC_PUSH(&names, name_intern(bytes_at(text, random_below(&r, sizeof text + 1))));
    }
    VEC_SORT(&names, name_compare_indirect);
    VEC_EACH (i, &names) {
        VEC_EACH (j, &names) {
            const int expected = names.at[i] == names.at[j] ? 0 : ORDER(i, j);
            assert_that(sign_of_order(name_bytes(names.at[i]), name_bytes(names.at[j])) == expected, "'%s' and '%s'",
                        names.at[i]->text, names.at[j]->text);
        }
    }
    VEC_FREE(&names);
}

TEST(equal_text_is_one_name)
{
    struct map cache = {0};
    assert_null(name_find(bytes_of("unheard of")));
    assert_ptr_equal(name_cached(&cache, bytes_of("unheard of")), name_of("unheard of"));
    assert_ptr_equal(name_find(bytes_of("unheard of")), name_of("unheard of"));
    assert_ptr_not_equal(name_intern(bytes_at("a\0", 2)), name_of("a"));
    map_free(&cache);
}

TEST(a_map_matches_an_array_through_puts_and_removals)
{
    enum { KEYS = 100 };
    struct random r = {1};
    struct map map = {0};
    void *expected[KEYS] = {0};
    for (int turn = 0; turn < 5000; turn++) {
        const size_t key = random_below(&r, KEYS);
        expected[key] = random_one_in(&r, 2) ? NULL : &expected[turn % KEYS];
        map_put(&map, key, expected[key]);
        size_t len = 0;
        for (size_t i = 0; i < KEYS; i++) {
            assert_ptr_equal(map_get(&map, i), expected[i]);
            len += expected[i] != NULL;
        }
        assert_int_equal(map.len, len);
    }
    map_free(&map);
}
