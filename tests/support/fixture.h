/* A fresh context and scope for each test, and text to and from them. */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include <dimexpr/dimexpr.h>

#include "support/suite.h"

static dx_context *cx;
static dx_scope *scope;

static inline void open_fixture(void)
{
    cx = dx_context_new(NULL);
    scope = dx_scope_new(cx);
}

/* A test must take every error that it causes. */
static inline void close_fixture(void)
{
    dx_error error;
    dx_status status = dx_take_error(cx, &error);

    dx_scope_free(scope);
    dx_context_free(cx);
    ck_assert_msg(status == DX_OK, "%s", error.message);
}

static inline void use_fixture(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_fixture, close_fixture);
}

static inline dx_expr expr_of(const char *text)
{
    return dx_parse(scope, dx_string(text));
}

/* Each of these texts lasts until the next call of the same function. */

/* The message of the pending error, which must have this code. */
static inline const char *refusal(dx_status code)
{
    static dx_error error;

    error.message[0] = '\0';
    dx_status status = dx_take_error(cx, &error);
    ck_assert_msg(status == code, "status %d, not %d: %s", status, code, error.message);
    return error.message;
}

static inline const char *printed(dx_expr e)
{
    static char text[1 << 16];

    refusal(DX_OK);
    dx_print(cx, e, text, sizeof text);
    return text;
}

static inline const char *source_of(dx_scope *of)
{
    static char text[1 << 16];

    dx_print_scope(of, text, sizeof text);
    refusal(DX_OK);
    return text;
}

#endif
