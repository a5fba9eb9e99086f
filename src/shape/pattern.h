/* Reading the patterns of einsum and rearrange. Each call first skips any spaces. */
#ifndef DX_SHAPE_PATTERN_H
#define DX_SHAPE_PATTERN_H

#include "shape/any_rank.h"

typedef struct dx_pattern {
    dx_operation *op;
    dx_text rest;
} dx_pattern;

/* Starts reading. The operation's messages quote the pattern from now on. */
dx_pattern dx_open_pattern(dx_operation *op, dx_text text);

bool dx_pattern_has_ended(dx_pattern *pattern);

/* Takes `token` if it comes next, and says whether it did. */
bool dx_take_token(dx_pattern *pattern, const char *token);

/* Takes an ASCII letter, or returns 0. */
char dx_take_letter(dx_pattern *pattern);

/* Takes letters, digits, underscores and characters beyond ASCII. There may be none. */
dx_text dx_take_word(dx_pattern *pattern);

/* Fails, saying what should have come next, and returns false. */
bool dx_expected_in_pattern(dx_pattern *pattern, const char *expected);

/* The sizes of a shape for which a pattern has the axes of `ends`, and perhaps an ellipsis between
 * them. */
bool dx_get_pattern_sizes(dx_operation *op, dx_id shape, dx_ends ends, bool has_ellipsis,
                          dx_sizes *sizes);

#endif
