/*
 * Text in, answer out: the line that the command prints for a query in batch
 * mode, such as "6" or "error: MESSAGE". It lasts until the next of these calls.
 */
#ifndef TESTS_SUPPORT_QUERY_H
#define TESTS_SUPPORT_QUERY_H

const char *evaluated(const char *query);
const char *simplified(const char *query);
const char *bounded(const char *query);
const char *proved(const char *query);

/* The expression parsed and printed again, with no simplifying. */
const char *reprinted(const char *query);

/* The tree that the parser makes, in prefix form: "+(a, *(b, 2))". */
const char *parsed(const char *query);

#endif
