#include "text/regex.h"

#include "base/limits.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <assert.h>
#include <pcre2.h>
#include <utf8proc.h>

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_match_context *shared_limits; /* without the stack, which one thread uses at a time */
    pcre2_jit_stack *stack;
    char *pattern;
    bool gave_up;
};

static bool has_capital(struct bytes pattern)
{
    while (pattern.len) {
        const uint32_t character = text_next(&pattern);
        if (character == '\\' && pattern.len)
            text_next(&pattern); /* \S and \D are not letters to be matched */
        else if (utf8proc_category((utf8proc_int32_t)character) == UTF8PROC_CATEGORY_LU)
            return true;
    }
    return false;
}

static struct regex *compile(struct bytes pattern, uint32_t flags, struct error *err)
{
    enum { FIRST_STACK = 32 << 10, LARGEST_STACK = 8 << 20, HEAP_KIB = 64 << 10 };
    int failure;
    PCRE2_SIZE offset;
    pcre2_code *const code = pcre2_compile(pattern.data, pattern.len, flags, &failure, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[200];
        pcre2_get_error_message(failure, reason, sizeof reason);
        error_set(err, "bad regex '%.*s': %s", (int)MIN(pattern.len, 200), pattern.data, reason);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without JIT, matching is only slower */
    struct regex *const re = xcalloc(1, sizeof *re);
    re->code = code;
    re->match = pcre2_match_data_create(2, NULL);
    re->limits = pcre2_match_context_create(NULL);
    re->stack = pcre2_jit_stack_create(FIRST_STACK, LARGEST_STACK, NULL);
    re->pattern = xformat("%.*s", (int)MIN(pattern.len, 200), pattern.data);
    if (!re->match || !re->limits)
        out_of_memory();
    pcre2_set_match_limit(re->limits, LIMIT_REGEX_STEPS);
    pcre2_set_heap_limit(re->limits, HEAP_KIB);
    re->shared_limits = pcre2_match_context_copy(re->limits);
    pcre2_jit_stack_assign(re->limits, NULL, re->stack);
    return re;
}

struct regex *regex_compile(struct bytes pattern, struct error *err)
{
    const uint32_t flags = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C | PCRE2_DUPNAMES;
    return compile(pattern, flags | (has_capital(pattern) ? 0 : PCRE2_CASELESS), err);
}

struct regex *regex_compile_for_bytes(const char *pattern)
{
    struct regex *const re = compile(bytes_of(pattern), 0, &(struct error){0});
    assert(re);
    return re;
}

void regex_free(struct regex *re)
{
    if (!re)
        return;
    pcre2_jit_stack_free(re->stack);
    pcre2_match_context_free(re->limits);
    pcre2_match_context_free(re->shared_limits);
    pcre2_match_data_free(re->match);
    pcre2_code_free(re->code);
    free(re->pattern);
    free(re);
}

bool regex_find(struct regex *re, struct bytes text, bool group, struct span *found)
{
    if (!re || re->gave_up)
        return false;
    const int result =
        pcre2_match(re->code, text.len ? text.data : (PCRE2_SPTR) "", text.len, 0, 0, re->match, re->limits);
    re->gave_up = result < PCRE2_ERROR_NOMATCH;
    if (result < 0)
        return false;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(re->match);
    if (group && result != 1 && ends[2] != PCRE2_UNSET)
        ends += 2;
    *found = (struct span){MIN(ends[0], ends[1]), ends[1]};
    return true;
}

bool regex_matches(struct regex *re, struct bytes text)
{
    return !re || regex_find(re, text, false, &(struct span){0});
}

bool regex_capture(const struct regex *re, struct bytes text, struct bytes *groups, size_t count)
{
    pcre2_match_data *const match = pcre2_match_data_create((uint32_t)count, NULL);
    if (!match)
        out_of_memory();
    text = text.len ? text : bytes_of("");
    const int result = pcre2_match(re->code, text.data, text.len, 0, 0, match, re->shared_limits);
    const PCRE2_SIZE *const ends = pcre2_get_ovector_pointer(match);
    const size_t set = result < 0 ? 0 : result ? (size_t)result : count;
    for (size_t i = 0; i < count; i++)
        groups[i] = i < set && ends[2 * i] != PCRE2_UNSET && ends[2 * i] <= ends[2 * i + 1]
                        ? bytes_at(text.data + ends[2 * i], ends[2 * i + 1] - ends[2 * i])
                        : (struct bytes){0};
    pcre2_match_data_free(match);
    return result >= 0;
}

struct bytes regex_group_name(const struct regex *re, size_t group)
{
    uint32_t count = 0;
    uint32_t size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(re->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(re->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(re->code, PCRE2_INFO_NAMETABLE, (void *)&entry);
    for (; count; count--, entry += size)
        if (((size_t)entry[0] << 8 | entry[1]) == group)
            return bytes_of((const char *)entry + 2);
    return bytes_of("");
}

bool regex_gave_up(const struct regex *re, struct error *err)
{
    if (re && re->gave_up)
        error_set(err, "regex '%s' is past the limit on backtracking; make it simpler", re->pattern);
    return re && re->gave_up;
}
