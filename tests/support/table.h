/* Tests that are tables of text. */
#ifndef TESTS_SUPPORT_TABLE_H
#define TESTS_SUPPORT_TABLE_H

#include "support/query.h"
#include "support/suite.h"

/* An `expected` of "error: WORDS" stands for any error whose message has those words. */
typedef struct text_row {
    const char *(*ask)(const char *query);
    const char *query, *expected;
} text_row;

void check_text_row(text_row row);

/* Defines the test of an array of text_row, for ADD_TABLE. */
#define TABLE_TEST(rows)            \
    START_TEST(rows##_test)         \
    {                               \
        check_text_row((rows)[_i]); \
    }                               \
    END_TEST

#define ADD_TABLE(tests, rows) tcase_add_loop_test(tests, rows##_test, 0, COUNT(rows))

#endif
