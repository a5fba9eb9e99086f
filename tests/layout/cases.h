/* What the layout tests' tables share. */
#ifndef TESTS_LAYOUT_CASES_H
#define TESTS_LAYOUT_CASES_H

#include "support/concrete.h"
#include "support/suite.h"

#define MAX "9223372036854775807"
#define MIN "-9223372036854775808"
#define HALF "4611686018427387904" /* 2 ** 62 */

#define DIMS(...) \
    ((dx_dims){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

typedef struct text_case {
    const char *given, *expected;
} text_case;

/* An expected text that ends in a colon, such as `RANGE:`, takes any message. */
static inline void expect_text(const char *given, const char *found, const char *expected)
{
    size_t length = strlen(expected);
    bool is_code = length > 0 && expected[length - 1] == ':';

    ck_assert_msg(strncmp(found, expected, length + !is_code) == 0, "%s gave '%s', not '%s'", given,
                  found, expected);
}

static inline void expect_call(text_case row)
{
    expect_text(row.given, concrete_call(row.given), row.expected);
}

#endif
