/* Random expressions on lists, against Python's rules: with the ranks known, and in every form that
 * a program of any rank takes. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/programs.h"
#include "support/query.h"
#include "support/random.h"

enum { LONGEST = 256, POINTS = 12 };

typedef struct value {
    int count;
    int64_t at[LONGEST];
} value;

/* Writes an expression and works out its value. The same seed gives the same text at any point. */
typedef struct writer {
    uint64_t state;
    value x, y;
    int64_t n;
    bool uses_y;
    bool has_failed; /* a rank is checked even in a branch that is not taken */
    char text[4096];
    size_t length;
} writer;

static int64_t roll(writer *w, int64_t low, int64_t high)
{
    return random_between(&w->state, low, high);
}

__attribute__((format(printf, 2, 3))) static void say(writer *w, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    w->length +=
        (size_t)vsnprintf(w->text + w->length, sizeof w->text - w->length, format, arguments);
    va_end(arguments);
}

static void append(value *list, value more)
{
    for (int i = 0; i < more.count; i++)
        list->at[list->count++] = more.at[i];
}

static value write_list(writer *w, int depth);
static bool write_condition(writer *w, int depth);

static int64_t write_reduction(writer *w, int depth)
{
    static const char *const names[] = {"len", "sum", "prod", "max", "min"};
    int64_t which = roll(w, 0, 4), result = which == 2;

    say(w, "%s(", names[which]);
    value list = write_list(w, depth - 1);
    bool has_default = which >= 3 && roll(w, 0, 1);
    say(w, has_default ? ", default=7) %% 11" : ") %% 11");
    w->has_failed |= which >= 3 && !has_default && list.count == 0;
    if (which >= 3)
        result = list.count > 0 ? list.at[0] : 7;
    for (int i = 0; i < list.count; i++) {
        if (which <= 1)
            result += which == 0 ? 1 : list.at[i];
        else if (which == 2)
            result = result * list.at[i] % 11;
        else if ((list.at[i] > result) == (which == 3))
            result = list.at[i];
    }
    return result % 11;
}

static int64_t write_number(writer *w, int depth)
{
    int64_t luck = roll(w, 0, depth > 0 ? 5 : 1), k = roll(w, -2, 1);

    if (luck == 0) {
        say(w, "%d", (int)k + 2);
        return k + 2;
    }
    if (luck == 1) {
        say(w, "n");
        return w->n;
    }
    if (luck > 2)
        return write_reduction(w, depth);
    value list = write_list(w, depth - 1);
    say(w, "[%d]", (int)k);
    k += k < 0 ? list.count : 0;
    w->has_failed |= k < 0 || k >= list.count;
    return w->has_failed ? 0 : list.at[k];
}

/* An end of a slice, as CPython adjusts it. */
static int64_t write_end(writer *w, int64_t count, int64_t step, int64_t if_open)
{
    int64_t end = roll(w, -3, 3);

    if (roll(w, 0, 2) == 0)
        return if_open;
    say(w, "%d", (int)end);
    end += end < 0 ? count : 0;
    if (end < 0)
        return step < 0 ? -1 : 0;
    return end < count ? end : count - (step < 0);
}

static value write_slice(writer *w, int depth)
{
    static const int64_t steps[] = {1, 1, 1, 1, 1, 1, -1, -1, 2, -3};
    value list = write_list(w, depth - 1), slice = {0};
    int64_t step = steps[roll(w, 0, COUNT(steps) - 1)];

    say(w, "[");
    int64_t start = write_end(w, list.count, step, step < 0 ? list.count - 1 : 0);
    say(w, ":");
    int64_t stop = write_end(w, list.count, step, step < 0 ? -1 : list.count);
    say(w, ":%d]", (int)step);
    for (int64_t i = start; step < 0 ? i > stop : i < stop; i += step)
        slice.at[slice.count++] = list.at[i];
    return slice;
}

static value write_literal(writer *w, int depth)
{
    value list = {0};

    say(w, "[");
    for (int64_t i = roll(w, 0, 3); i > 0; i--) {
        if (roll(w, 0, 2) == 0) {
            say(w, "*");
            append(&list, write_list(w, depth - 1));
        } else {
            int64_t element = write_number(w, depth - 1);
            list.at[list.count++] = element;
        }
        say(w, ", ");
    }
    say(w, "]");
    return list;
}

static value write_list(writer *w, int depth)
{
    int64_t luck = roll(w, 0, depth > 0 ? 9 : 1);

    if (luck <= 1) {
        say(w, luck && w->uses_y ? "y" : "x");
        return luck && w->uses_y ? w->y : w->x;
    }
    if (luck <= 5)
        return write_slice(w, depth);
    if (luck <= 7)
        return write_literal(w, depth);
    say(w, "(");
    value list = write_list(w, depth - 1);
    say(w, luck == 8 ? " + " : " if ");
    bool is_taken = luck == 9 && write_condition(w, depth - 1);
    say(w, luck == 8 ? "" : " else ");
    value other = write_list(w, depth - 1);
    say(w, ")");
    if (luck == 8)
        append(&list, other);
    return luck == 8 || is_taken ? list : other;
}

static bool write_condition(writer *w, int depth)
{
    if (roll(w, 0, 1)) {
        int64_t a = write_number(w, depth);
        say(w, " < ");
        return a < write_number(w, depth);
    }
    value a = write_list(w, depth);
    bool is_equality = roll(w, 0, 1);
    say(w, is_equality ? " == " : " != ");
    value b = write_list(w, depth);
    return is_equality ==
           (a.count == b.count && memcmp(a.at, b.at, (size_t)a.count * sizeof *a.at) == 0);
}

static size_t print_value(char *text, const value *list)
{
    char *end = text + sprintf(text, "[");

    for (int i = 0; i < list->count; i++)
        end += sprintf(end, "%s%d", i > 0 ? ", " : "", (int)list->at[i]);
    return (size_t)(end + sprintf(end, "]") - text);
}

/* Writes the expression of a seed, and its value as the command would. */
static void write_expression(writer *w, uint64_t seed, char *expected)
{
    w->state = seed;
    w->length = 0;
    w->has_failed = false;
    w->uses_y = roll(w, 0, 2) == 0;
    if (seed % 4 == 0) {
        sprintf(expected, "%d", (int)write_number(w, 3));
    } else if (seed % 4 == 1) {
        sprintf(expected, write_condition(w, 2) ? "true" : "false");
    } else {
        value list = write_list(w, 3);
        print_value(expected, &list);
    }
}

static const char *const signatures[] = {"input x\ninput y\n",
                                         "input x: [*lead, d]\ninput y: [*lead, e]\n",
                                         "input x: [b, ..., 2*d]\ninput y: [?, ...]\n"};

static void draw_point(writer *w, int signature, uint64_t *state)
{
    w->n = random_between(state, 0, 3);
    w->x.count = (int)random_between(state, signature, 5);
    w->y.count = (int)random_between(state, signature > 0, 5);
    for (int i = 0; i < 5; i++) {
        w->x.at[i] = random_between(state, 0, 3);
        w->y.at[i] = random_between(state, 0, 3) ? w->x.at[i] : random_between(state, 0, 3);
    }
    if (signature == 1) {
        w->y = w->x;
        w->y.at[w->y.count - 1] = random_between(state, 0, 3);
    } else if (signature == 2) {
        w->x.at[w->x.count - 1] *= 2;
    }
}

enum { AS_WRITTEN, PRINTED, COPIED, INLINED, FORM_COUNT };

static bool is_too_general(const dx_error *error)
{
    return strstr(error->message, "two inputs") || strstr(error->message, "one run") ||
           strstr(error->message, "forms");
}

static dx_program *compiled_and_freed(dx_scope *graph)
{
    dx_program *program = dx_compile(graph);

    dx_scope_free(graph);
    refusal(DX_OK);
    dx_program *loaded = reloaded(program, 0);
    dx_program_free(program);
    return loaded;
}

/* Its caller knows no signature, and so may be unable to slice or compare what the graph can. */
static dx_program *compiled_inline(void)
{
    dx_scope *caller = dx_scope_new(cx);
    dx_expr arguments[] = {dx_input(cx, 0), dx_input(cx, 1)}, result;
    dx_error error;

    dx_parse_statements(caller, dx_string("input first\ninput second\nparam n\n"));
    dx_inline(caller, scope, arguments, 2, &result, 1);
    dx_add_output(caller, dx_string("r"), result);
    dx_simplify(caller, result);
    if (dx_take_error(cx, &error) == DX_OK)
        return compiled_and_freed(caller);
    ck_assert_msg(is_too_general(&error), "%s", error.message);
    dx_scope_free(caller);
    return NULL;
}

static void compile_every_form(dx_program **programs)
{
    programs[INLINED] = compiled_inline();
    programs[COPIED] = compiled_and_freed(dx_scope_copy(cx, scope));
    programs[PRINTED] = compiled_from(source_of(scope));
    programs[AS_WRITTEN] = dx_compile(scope);
}

static void expect_answer(const writer *w, const char *point, const char *found,
                          const char *expected, bool has_failed)
{
    if (has_failed != w->has_failed || (!has_failed && strcmp(found, expected) != 0))
        ck_abort_msg("%s\nat %s\nis %s, not %s", w->text, point, found,
                     w->has_failed ? "an error" : expected);
}

static void check_point(const writer *w, dx_program *const *programs, const char *expected)
{
    char x[64], y[64], point[160], query[sizeof w->text + sizeof point];

    print_value(x, &w->x);
    print_value(y, &w->y);
    sprintf(query, "%s given x = %s, y = %s, n = %d", w->text, x, y, (int)w->n);
    const char *found = evaluated(query);
    expect_answer(w, query, found, expected, strncmp(found, "error", 5) == 0);

    sprintf(point, "%s %s %d", x, y, (int)w->n);
    program_arguments arguments = arguments_from(point);
    for (int form = 0; form < FORM_COUNT && programs[form]; form++) {
        program_run run = run_program_on(programs[form], &arguments);

        found = outputs_of(programs[form], point);
        if (dx_output_port(programs[form], 0).type == DX_TYPE_CONDITION && run.status == DX_OK)
            found = dx_output_value(programs[form], run.work, 0) ? "true" : "false";
        expect_answer(w, point, found, expected, run.status != DX_OK);
        free(run.work);
    }
}

/* What the algebra claims of the output must hold wherever it has a value. */
static void check_claims(const writer *w, const dx_proof *proof, dx_range range,
                         const char *expected)
{
    bool is_condition = expected[0] == 't' || expected[0] == 'f';
    long number = strtol(expected, NULL, 10);

    if (is_condition ? proof->truth == (expected[0] == 't' ? DX_FALSE : DX_TRUE)
                     : number < range.low || number > range.high)
        ck_abort_msg("the algebra is wrong about %s, which can be %s", w->text, expected);
}

/* Says whether the expression could be compiled for any rank. */
static bool check_expression(uint64_t seed, int signature)
{
    static writer w;
    char expected[2048], source[sizeof w.text + 128];
    dx_program *programs[FORM_COUNT] = {0};
    dx_proof proof = {0};
    dx_range range = {INT64_MIN, INT64_MAX, false, false};
    uint64_t state = ~seed;
    dx_error error;

    draw_point(&w, signature, &state);
    write_expression(&w, seed, expected);
    sprintf(source, "%sparam n\noutput r = %s", signatures[signature], w.text);
    dx_parse_statements(scope, dx_string(source));
    dx_expr output = dx_get_output(scope, 0, NULL);
    dx_simplify(scope, output);
    if (dx_take_error(cx, &error) == DX_OK) {
        compile_every_form(programs);
        if (dx_type_of(cx, output) == DX_TYPE_CONDITION)
            dx_prove(scope, output, &proof);
        else if (dx_type_of(cx, output) == DX_TYPE_INTEGER)
            dx_bounds(scope, output, &range);
    }
    for (int i = 0; i < POINTS; i++) {
        draw_point(&w, signature, &state);
        write_expression(&w, seed, expected);
        check_point(&w, programs, expected);
        if (!w.has_failed)
            check_claims(&w, &proof, range, expected);
        if (!programs[0] && !is_too_general(&error) && !w.has_failed)
            ck_abort_msg("%s\nis refused: %s", source, error.message);
    }
    for (int form = 0; form < FORM_COUNT; form++)
        dx_program_free(programs[form]);
    return programs[0] != NULL;
}

START_TEST(lists_follow_python)
{
    const char *wanted = getenv("DX_TEST_COUNT");
    long count = wanted ? strtol(wanted, NULL, 10) : 400, compiled_count = 0;

    for (long seed = 0; seed < count; seed++) {
        compiled_count += check_expression((uint64_t)seed * 1000003, _i);
        close_fixture();
        open_fixture();
    }
    ck_assert_int_gt(compiled_count, count * 3 / 4);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, lists_follow_python, 0, COUNT(signatures));
}
