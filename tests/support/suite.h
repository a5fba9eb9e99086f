/*
 * Each NAME_test.c is one program. It defines add_tests, and main.c runs them. The build defines
 * the paths TEST_DATA (tests/data), TEST_COMMAND (dimexpr) and TEST_C_COMPILER.
 */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

void add_tests(TCase *tests);

#endif
