/* Large texts: those within the limits parse, and the others are refused by name. */
#include <stdlib.h>

#include "cli/answer.h"
#include "support/suite.h"

/* The text is `opening` repeated, then `middle`, then `closing` repeated. */
static const struct {
    const char *opening, *middle, *closing;
    int count;
    const char *limit; /* NULL if it parses */
} texts[] = {
    {"(", "n", ")", DX_MAX_NESTING, NULL},    {"(", "n", ")", DX_MAX_NESTING + 1, "DX_MAX_NESTING"},
    {"max(1, [", "n", "].d0)", 1000, NULL},   {"[", "", "", 1000000, "DX_MAX_NESTING"},
    {"(n) + ", "n", "", 100000, NULL},        {"-", "n", "", 100000, NULL},
    {"n ** ", "n", "", 100000, NULL},         {"1 if n < 1 else ", "n", "", 100000, NULL},
    {"n < ", "n", "", 100000, NULL},          {"n", "", "", 1000000, NULL},
    {"", "[1", ", 1", DX_MAX_RANK - 1, NULL}, {"", "[1", ", 1", DX_MAX_RANK, "DX_MAX_RANK"},
};

START_TEST(parses_or_names_the_limit)
{
    buffer text = {0};
    dx_context *cx;
    dx_scope *scope = open_scope(&cx);
    dx_error error = {0};

    for (int i = 0; i < texts[_i].count; i++)
        append(&text, texts[_i].opening);
    append(&text, texts[_i].middle);
    for (int i = 0; i < texts[_i].count; i++)
        append(&text, texts[_i].closing);
    append(&text, texts[_i].middle[0] == '[' ? "]" : "");
    dx_parse(scope, text_of(&text));
    close_scope(cx, scope, &error);
    free(text.data);
    ck_assert_int_eq(error.code, texts[_i].limit ? DX_ERROR_LIMIT : DX_OK);
    ck_assert(!texts[_i].limit || strstr(error.message, texts[_i].limit));
}
END_TEST

START_TEST(refuses_too_long_a_text_unread)
{
    dx_error error;

    ck_assert_ptr_null(dx_compile_text((dx_text){"1", DX_MAX_TEXT + 1}, NULL, &error));
    ck_assert_ptr_nonnull(strstr(error.message, "DX_MAX_TEXT"));
}
END_TEST

START_TEST(parses_a_long_chain_of_lets)
{
    buffer text = {0};
    dx_context *cx;
    dx_scope *scope = open_scope(&cx);

    append(&text, "param t0\n");
    for (int i = 0; i < 100000; i++) {
        append(&text, "let t");
        append_integer(&text, i + 1);
        append(&text, " = 1 + t");
        append_integer(&text, i);
        append(&text, "\n");
    }
    ck_assert_int_eq(dx_parse_statements(scope, text_of(&text)), DX_OK);
    close_scope(cx, scope, NULL);
    free(text.data);
}
END_TEST

/* The grammar's stack is among what the limit counts. */
START_TEST(stops_at_every_memory_limit)
{
    buffer text = {0};
    dx_status status = DX_ERROR_LIMIT;

    for (int i = 0; i < 500; i++)
        append(&text, "-");
    append(&text, "`a b` + max(0.5, 1) given signed(k), in0 = [?, 2], k < 1");
    for (size_t room = 0; status == DX_ERROR_LIMIT; room += 512) {
        dx_context *cx;
        dx_scope *scope = open_scope(&cx);

        dx_set_memory_limit(cx, dx_memory_used(cx) + room);
        bool is_parsed = dx_is_valid(dx_parse(scope, text_of(&text)));
        status = dx_take_error(cx, NULL);
        ck_assert(is_parsed == (status == DX_OK));
        dx_set_memory_limit(cx, SIZE_MAX);
        ck_assert(dx_is_valid(dx_parse(scope, text_of(&text))));
        close_scope(cx, scope, NULL);
    }
    ck_assert_int_eq(status, DX_OK);
    free(text.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parses_or_names_the_limit, 0, COUNT(texts));
    tcase_add_test(tests, refuses_too_long_a_text_unread);
    tcase_add_test(tests, parses_a_long_chain_of_lets);
    tcase_add_test(tests, stops_at_every_memory_limit);
}
