/* Errors: their exact places and words, and how they are shown. */
#include <stdio.h>

#include <dimexpr/dimexpr.h>

#include "support/table.h"

static dx_error error_of(dx_text text)
{
    dx_error error = {0};
    dx_program *program = dx_compile_text(text, NULL, &error);

    ck_assert_ptr_null(program);
    return error;
}

/* "LINE:COLUMN+BYTES MESSAGE" */
static const char *refusal(const char *text)
{
    static char line[2 * DX_MAX_MESSAGE];
    dx_error error = error_of(dx_string(text));

    snprintf(line, sizeof line, "%u:%u+%u %s", (unsigned)error.span.line,
             (unsigned)error.span.column, (unsigned)error.span.length, error.message);
    return line;
}

static const char *place(const char *text)
{
    static char start[32];
    const char *line = refusal(text);

    snprintf(start, sizeof start, "%.*s", (int)strcspn(line, " "), line);
    return start;
}

static const char *shown(const char *text)
{
    static char lines[2 * DX_MAX_MESSAGE];
    dx_error error = error_of(dx_string(text));

    snprintf(error.message, sizeof error.message, "no");
    dx_print_error(&error, dx_string("f"), dx_string(text), lines, sizeof lines);
    return lines;
}

static const text_row grammar[] = {
    {refusal, "", "1:1+0 expected an expression, found the end of the text"},
    {refusal, "1 + * 2", "1:5+1 expected an expression, found '*'"},
    {refusal, "1 +  # more", "1:4+0 expected an expression, found the end of the line"},
    {refusal, ")", "1:1+1 expected an expression, found ')'"},
    {refusal, "1 2", "1:3+1 expected an operator, 'given' or the end of the line, found '2'"},
    {refusal, "(1 + 2", "1:7+0 expected an operator or ')', found the end of the line"},
    {refusal, "(1\ngiven a = 1", "1:3+0 expected an operator or ')', found the end of the line"},
    {refusal, "[1, 2)", "1:6+1 expected an operator, ',' or ']', found ')'"},
    {refusal, "[1,,]", "1:4+1 expected an expression, found ','"},
    {refusal, "a if b < 1", "1:11+0 expected an operator or 'else', found the end of the line"},
    {refusal, "a = 1",
     "1:3+1 expected an operator, 'given' or the end of the line, found '='; to compare, write "
     "'=='"},
    {refusal, "in0. given in0 = [1]", "1:6+5 expected a name, found 'given'"},
    {refusal, "in0.size",
     "1:5+4 expected .d0, .d1, ..., .shape, .rank, .ndim or .numel, found '.size'"},
    {refusal, "in0.dims[0]",
     "1:5+4 expected .d0, .d1, ..., .shape, .rank, .ndim or .numel, found '.dims'"},
    {refusal, "tensor(n)", "1:8+1 expected an integer, found 'n'"},
    {refusal, "1 + not true",
     "1:5+3 expected an expression, found 'not'; here a negation needs brackets"},
    {refusal, "1 given", "1:8+0 expected an expression, found the end of the line"},
    {refusal, "param n\nlet a 2", "2:7+1 expected '=', found '2'"},
    {refusal, "input x [n]", "1:9+1 expected ':' or the end of the line, found '['"},
    {refusal, "require true, why", "1:15+3 expected a string, found 'why'"},
    {refusal, "input x: [n,\n  2\nlet a = 1",
     "3:1+3 expected an operator, ',' or ']', found 'let'; the '[' of line 1 is still open"},
    {refusal, "param n\nrequrie n > 0",
     "2:1+7 expected a statement, found 'requrie'; did you mean 'require'?"},
    {refusal, "param n\nn + 1",
     "2:1+1 expected a statement, found 'n'; a line starts with input, param, require, guard, let "
     "or output"},
};
TABLE_TEST(grammar)

static const text_row characters[] = {
    {refusal, "a $ b", "1:3+1 unexpected character '$'"},
    {refusal, "3 − 1", "1:3+3 unexpected character '−' (U+2212, a typographic minus); write '-'"},
    {refusal, "`é` × 4",
     "1:5+2 unexpected character '×' (U+00D7, a multiplication sign); write '*'"},
    {refusal, "größe",
     "1:3+2 unexpected character 'ö' (U+00F6); a name that is not ASCII goes in `backquotes`"},
    {refusal, "a\x1B", "1:2+1 unexpected control character U+001B"},
    {refusal, "a \xD7 b", "1:3+1 the text is not UTF-8: it has the byte 0xD7"},
    {refusal, "`gr\xF6\xDF`", "1:4+1 the text is not UTF-8: it has the byte 0xF6"},
    {refusal, "1 # \xE9t\xE9", "1:5+1 the text is not UTF-8: it has the byte 0xE9"},
    {refusal, "`\xED\xA0\x80`", "1:2+1 the text is not UTF-8: it has the byte 0xED"},
    {refusal, "\xFF\xFE(", "1:1+1 the text is UTF-16; save it as UTF-8"},
    {refusal, "2x",
     "1:1+2 '2x' is neither a decimal number nor a name; a product is 2*x, and a shape [3, 4]"},
    {refusal, "1 + `a b\n`", "1:5+4 this name has no closing `"},
    {refusal, "require true, \"a\\\"", "1:15+4 this string has no closing \""},
    {refusal, "require true, \"\\x4\"",
     "1:15+5 unknown escape in this string; expected \\\\, \\\", \\n, \\r, \\t or \\xHH"},
};
TABLE_TEST(characters)

static const text_row places[] = {
    {place, "1 + frobnicate(2)", "1:5+10"},
    {place, "1 + mod(2)", "1:5+6"},
    {place, "2 * ((1 < 2) + 1)", "1:6+11"},
    {place, "1 + 1e999", "1:5+5"},
    {place, "1 + -9223372036854775809", "1:5+20"},
    {place, "1 + in0.d2 given in0 = [3, 4]", "1:5+6"},
    {place, "n given m = 1, n = -1", "1:16+6"},
    {place, "n given n > 5, n < 3", "1:16+5"},
    {place, "\xEF\xBB\xBF(\t\xC2\xA0$", "1:4+1"},
    {place, "param n\r\n\r\n# note\r\noutput a = [n,\r\n  m]", "5:3+1"},
    {place, "param n\nrequire n < 0, \"why\"", "2:9+5"},
    {place, "input x: [n]\ninput y: [n, a * b]", "2:1+19"},
};
TABLE_TEST(places)

#define TEN(text) text text text text text text text text text text

static const text_row excerpts[] = {
    {shown, "1 + nope(2)", "f:1:5: error: no\n  1 + nope(2)\n      ^~~~\n"},
    {shown, "1 +", "f:1:4: error: no\n  1 +\n     ^\n"},
    {shown, "\xEF\xBB\xBF(\t1 $\r\n", "f:1:5: error: no\n  ( 1 $\n      ^\n"},
    {shown, "`高さ` + `e\xCC\x81` $",
     "f:1:13: error: no\n  `高さ` + `e\xCC\x81` $\n               ^\n"},
    {shown, "\x1B[2J \xFF", "f:1:1: error: no\n  �[2J �\n  ^\n"},
    {shown, "let a = 1\n[true,\n 2]", "f:2:1: error: no\n  [true,\n  ^~~~~~\n"},
    {shown, "`" TEN(TEN("é")) "`+ $",
     "f:1:105: error: no\n  ..." TEN("éé") "éééééééé`+ $\n     " TEN("   ") " ^\n"},
    {shown, TEN(TEN("1 + ")) "$" TEN(TEN("é")),
     "f:1:401: error: no\n  ..." TEN("1 + ") "1 + 1 + 1 + 1 + 1 + $" TEN("éé") "ééééééééé...\n"
                                                                               "     " TEN(
                                                                                   "      ") "^\n"},
};
TABLE_TEST(excerpts)

START_TEST(shows_what_there_is)
{
    dx_error error = {.message = "two\nlines"};
    dx_text none = dx_string(NULL);
    char text[64];

    dx_print_error(&error, none, none, text, sizeof text);
    ck_assert_str_eq(text, "error: two�lines\n");
    error = (dx_error){.message = "no"};
    dx_print_error(&error, dx_string("f"), dx_string("a"), text, sizeof text);
    ck_assert_str_eq(text, "f: error: no\n");
    error.span = (dx_span){.offset = 9, .length = 1, .line = 2, .column = 3};
    dx_print_error(&error, none, dx_string("other"), text, sizeof text);
    ck_assert_str_eq(text, "2:3: error: no\n");
    ck_assert_uint_eq(dx_print_error(&error, none, none, text, 4), 15);
    ck_assert_str_eq(text, "2:3");
    ck_assert_uint_eq(dx_print_error(NULL, none, none, text, sizeof text), 0);
}
END_TEST

START_TEST(reads_only_its_length)
{
    dx_error error = error_of((dx_text){"1 + 2", 3});

    ck_assert_str_eq(error.message, "expected an expression, found the end of the line");
    error = error_of((dx_text){"1\0 + 2", 6});
    ck_assert_str_eq(error.message, "unexpected control character U+0000");
    ck_assert_int_eq(error_of((dx_text){NULL, 0}).code, DX_ERROR_SYNTAX);
    ck_assert_int_eq(error_of((dx_text){NULL, 1}).code, DX_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE(tests, grammar);
    ADD_TABLE(tests, characters);
    ADD_TABLE(tests, places);
    ADD_TABLE(tests, excerpts);
    tcase_add_test(tests, shows_what_there_is);
    tcase_add_test(tests, reads_only_its_length);
}
