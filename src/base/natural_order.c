#include "base/natural_order.h"

#include "base/vec.h"

#include <ctype.h>

enum { MOST_EXPONENT_DIGITS = 3 };

/* A number within a name. */
struct numeral {
    struct bytes text;
    size_t first, end; /* of the digits from the first that is not 0, with perhaps a point among them */
    int64_t magnitude; /* the power of ten of that first one; INT64_MIN for zero */
};

static size_t skip_digits(struct bytes b, size_t i)
{
    while (is_digit(byte_at(b, i)))
        i++;
    return i;
}

/* Returns where the number ends. If a letter follows, as in the hash 3e4f, an exponent without a minus sign is not
 * one. */
static size_t read_exponent(struct bytes b, size_t at, int64_t *exponent)
{
    const int sign = byte_at(b, at + 1);
    const size_t start = at + 1 + (sign == '-' || sign == '+');
    const size_t end = tolower(byte_at(b, at)) == 'e' ? skip_digits(b, start) : start;
    if (end == start || end - start > MOST_EXPONENT_DIGITS || (sign != '-' && isalpha(byte_at(b, end))))
        return at;
    for (size_t i = start; i < end; i++)
        *exponent = *exponent * 10 + (sign == '-' ? '0' - b.data[i] : b.data[i] - '0');
    return end;
}

static struct numeral read_numeral(struct bytes b, size_t start)
{
    const size_t point = skip_digits(b, start);
    const bool in_list = start > 0 && b.data[start - 1] == '.';
    size_t end =
        !in_list && byte_at(b, point) == '.' && is_digit(byte_at(b, point + 1)) ? skip_digits(b, point + 1) : point;
    if (byte_at(b, end) == '.' && !(point == start + 1 && b.data[start] == '0'))
        end = point;
    int64_t exponent = 0;
    struct numeral n = {bytes_at(b.data + start, read_exponent(b, end, &exponent) - start), 0, end - start, INT64_MIN};
    while (n.first < n.end && (n.text.data[n.first] == '0' || n.text.data[n.first] == '.'))
        n.first++;
    if (n.first < n.end)
        n.magnitude = exponent + (int64_t)(point - start) - (int64_t)n.first - (n.first < point - start);
    return n;
}

static int next_digit(struct numeral *n)
{
    n->first += n->first < n->end && n->text.data[n->first] == '.';
    return n->first < n->end ? n->text.data[n->first++] : '0';
}

/* Of two ways to write one value, the shorter comes first. */
static int compare_numerals(struct numeral a, struct numeral b)
{
    int order = ORDER(a.magnitude, b.magnitude);
    while (!order && (a.first < a.end || b.first < b.end))
        order = next_digit(&a) - next_digit(&b);
    order = order ? order : ORDER(a.text.len, b.text.len);
    return order ? order : memcmp(a.text.data, b.text.data, a.text.len);
}

static int rank_at(struct bytes b, size_t i)
{
    if (i == b.len)
        return -2;
    return b.data[i] == '/' ? -1 : b.data[i];
}

static bool may_be_in_numeral(int c)
{
    return is_digit(c) || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E';
}

/* The length of the digits at `start`, if they are a whole number with no zero in front; else 0. */
static size_t plain_whole_len(struct bytes b, size_t start)
{
    const size_t end = skip_digits(b, start);
    return b.data[start] == '0' || byte_at(b, end) == '.' || (byte_at(b, end) | 0x20) == 'e' ? 0 : end - start;
}

/* Both have a digit at *at, which is moved past the numbers if they are the same. */
static int compare_numbers_at(struct bytes a, struct bytes b, size_t *at)
{
    const size_t start = *at;
    const size_t lens[] = {plain_whole_len(a, start), plain_whole_len(b, start)};
    if (lens[0] && lens[1]) {
        *at += lens[0];
        return lens[0] != lens[1] ? ORDER(lens[0], lens[1]) : memcmp(a.data + start, b.data + start, lens[0]);
    }
    const struct numeral first = read_numeral(a, start);
    *at += first.text.len;
    return compare_numerals(first, read_numeral(b, start));
}

int natural_compare(struct bytes a, struct bytes b)
{
    size_t i = 0;
    while (i < a.len && i < b.len && a.data[i] == b.data[i])
        i++;
    while (i > 0 && may_be_in_numeral(a.data[i - 1]))
        i--;
    for (;;) {
        if (is_digit(byte_at(a, i)) && is_digit(byte_at(b, i))) {
            const int order = compare_numbers_at(a, b, &i);
            if (order)
                return order;
        } else if (i < a.len && rank_at(a, i) == rank_at(b, i)) {
            i++;
        } else {
            return ORDER(rank_at(a, i), rank_at(b, i));
        }
    }
}
