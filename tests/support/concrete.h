/* Calls on concrete shapes and layouts, written as text so that tests can be tables. */
#ifndef TESTS_SUPPORT_CONCRETE_H
#define TESTS_SUPPORT_CONCRETE_H

#include <dimexpr/runtime.h>

/*
 * Makes a call such as `permute([2, 3], [3, 1]+5, [1, 0])`, and returns its result
 * or concrete_failure. A layout is its sizes, then its strides, or `null`, with any
 * offset. The text lasts until the next call.
 */
const char *concrete_call(const char *text);

/* Such as `SHAPE: cannot broadcast ...`. The text lasts until the next call. */
const char *concrete_failure(dx_status status, const dx_error *error);

#endif
