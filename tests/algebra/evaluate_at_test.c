#include <stdio.h>
#include <stdlib.h>

#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"

enum { MOST_GIVEN = 4 };

/* Each of `given` is a variable's text and then its value's. Reading them declares nothing. */
static dx_expr evaluate_with(const char *text, const char *const *given)
{
    dx_expr variables[MOST_GIVEN], values[MOST_GIVEN];
    size_t count = 0;

    dx_push(scope);
    dx_expr e = expr_of(text);
    for (; count < MOST_GIVEN && given[2 * count]; count++) {
        variables[count] = expr_of(given[2 * count]);
        values[count] = expr_of(given[2 * count + 1]);
    }
    dx_pop(scope);
    return dx_evaluate_at(scope, e, variables, values, count);
}

#define GRAPH "input x: [b, 2*h]\ninput y: [k]\nrequire b*h % 7 != 3\nguard k > b"

static const struct {
    const char *source, *e, *given[2 * MOST_GIVEN + 1];
    dx_status code;
    const char *answer;
} cases[] = {
    {"", "n * 2 + in0.numel", {"n", "4", "in0", "[2, 3]"}, DX_OK, "14"},
    {"", "in0.d1 > 2", {"in0", "[?, 3]"}, DX_OK, "true"},
    {"", "in0.shape[-1]", {"in0.shape[-1]", "3"}, DX_OK, "3"},
    {"", "in0[1:] if n > 1 else in0", {"n", "2", "in0", "[2, 3]"}, DX_OK, "[3]"},
    {"", "tensor(7).rank", {"tensor(7)", "[]"}, DX_OK, "0"},
    {"", "as_strides([n - 3])", {"n", "2"}, DX_OK, "as_strides([-1])"},
    {"", "floor(n * 0.7)", {"n", "90"}, DX_OK, "62"},
    {GRAPH, "b * h", {"x", "[2, 6]"}, DX_OK, "6"},
    {GRAPH, "x", {"b", "2", "h", "3"}, DX_OK, "[2, 6]"},
    {"input x: [*lead, 2*h]", "[*lead, h]", {"x", "[5, 2, 6]"}, DX_OK, "[5, 2, 3]"},
    {"param n\nparam m\nrequire m == 2 * n", "m", {"n", "3"}, DX_OK, "6"},
    {"param n\nparam m\nrequire m > 3 and n < 9", "n", {"n", "8"}, DX_OK, "8"},

    {"", "n * 0", {NULL}, DX_ERROR_NAME, "n has no value"},
    {"", "in0", {NULL}, DX_ERROR_NAME, "in0 has no value"},
    {"", "in0.d0", {"in0", "[?]"}, DX_ERROR_NAME, "in0.d0 has no value"},
    {"", "n", {"n", "1", "nn", "2"}, DX_ERROR_NAME, "`nn` is given a value, but neither"},
    {"", "n", {"n", "-1"}, DX_ERROR_SHAPE, "n = -1 is negative"},
    {"", "n", {"n", "1", "n", "2"}, DX_ERROR_CONTRADICTION, "n is 2, but must be 1"},
    {"", "n", {"n", "m"}, DX_ERROR_TYPE, "must be an integer constant"},
    {"", "n", {"n + 1", "1"}, DX_ERROR_TYPE, "cannot be given a value"},
    {"", "1", {"in0", "[n]"}, DX_ERROR_TYPE, "must be a list of constants"},
    {"", "in0.d2", {"in0", "[1]"}, DX_ERROR_AXIS, "has no axis 2"},
    {"", "1 % (n - 3)", {"n", "3"}, DX_ERROR_DIVISION_BY_ZERO, "n - 3 is zero, in 1 % 0"},
    {"", "n / 2", {"n", "7"}, DX_ERROR_DOMAIN, "7 / 2 is not a whole number"},
    {"", "[n - 3]", {"n", "2"}, DX_ERROR_SHAPE, "axis 0 of the result has size -1"},
    {"", "[n - 3].numel", {"n", "2"}, DX_ERROR_SHAPE, "is not a shape"},
    {GRAPH, "b", {"x", "[2]"}, DX_ERROR_RANK, "`x` must have rank 2, but is [2]"},
    {GRAPH, "b", {"x", "[2, 5]"}, DX_ERROR_SHAPE, "x.d1 is 5, but must be 2 * h"},
    {GRAPH, "b", {"x", "[1, 6]"}, DX_ERROR_REQUIREMENT, "b = 1, h = 3"},
    {GRAPH, "b", {"x", "[2, 6]", "y", "[2]"}, DX_MISS, "k > b does not hold"},
    {GRAPH, "1", {"in2", "[]"}, DX_ERROR_ARGUMENT, "there is no input 2"},
    {"param n\nparam m\nrequire m > 3 and n < 9", "n", {"n", "9"}, DX_ERROR_REQUIREMENT, "n < 9"},
    {"param n\nparam data u <= n\nrequire u >= 3",
     "n - 2",
     {"n", "1"},
     DX_ERROR_CONTRADICTION,
     "n == 1 contradicts"},
    {"input x: [n - 3]", "x.d0", {"n", "1"}, DX_ERROR_CONTRADICTION, "n == 1"},
};

START_TEST(gives_the_value_or_the_error)
{
    char before[1024];

    dx_parse_statements(scope, dx_string(cases[_i].source));
    (void)snprintf(before, sizeof before, "%.1000s", source_of(scope));
    for (int again = 0; again < 2; again++) {
        dx_expr value = evaluate_with(cases[_i].e, cases[_i].given);
        const char *answer = cases[_i].code == DX_OK ? printed(value) : refusal(cases[_i].code);

        if (cases[_i].code == DX_OK)
            ck_assert_str_eq(answer, cases[_i].answer);
        else
            ck_assert_msg(strstr(answer, cases[_i].answer), "%s", answer);
    }
    ck_assert_str_eq(source_of(scope), before);
}
END_TEST

static dx_status status_at(const char *name, const char *value)
{
    evaluate_with("0", (const char *[]){name, value, NULL});
    return dx_take_error(cx, NULL);
}

START_TEST(examples_do_not_count)
{
    dx_set_example(scope, expr_of("m"), 5);
    dx_assume(scope, expr_of("n < m"));
    ck_assert_int_eq(status_at("n", "7"), DX_OK);
    dx_evaluate_at(scope, expr_of("m"), NULL, NULL, 0);
    refusal(DX_ERROR_NAME);
}
END_TEST

START_TEST(finds_the_guards_as_the_scope_changes)
{
    dx_assume(scope, expr_of("in0.d0 % 7 != 3"));
    dx_assume(scope, expr_of("a * a % 7 != c"));
    ck_assert_int_eq(status_at("a", "3"), DX_OK);

    dx_push(scope);
    dx_assume(scope, expr_of("a != 3"));
    ck_assert_int_eq(status_at("a", "3"), DX_ERROR_REQUIREMENT);
    dx_pop(scope);
    dx_assume(scope, expr_of("a != 4"));
    ck_assert_int_eq(status_at("a", "3"), DX_OK);
    ck_assert_int_eq(status_at("a", "4"), DX_ERROR_REQUIREMENT);

    dx_push(scope);
    dx_bind_symbol(scope, expr_of("c"), 2);
    ck_assert_int_eq(status_at("a", "3"), DX_ERROR_REQUIREMENT);
    dx_pop(scope);

    dx_add_input(scope, dx_string("x"), expr_of("[b]"));
    ck_assert_int_eq(status_at("b", "2"), DX_OK);
    ck_assert_int_eq(status_at("b", "3"), DX_ERROR_REQUIREMENT);
}
END_TEST

static size_t allocated_bytes;

static void *count_bytes(void *state, void *block, size_t old_size, size_t new_size)
{
    (void)state;
    allocated_bytes += new_size > old_size ? new_size - old_size : 0;
    if (new_size > 0)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static dx_expr numbered_symbol(dx_context *own, int number)
{
    char name[16];

    (void)snprintf(name, sizeof name, "n%d", number);
    return dx_symbol(own, dx_string(name));
}

/* Every pass takes its memory from an arena, so the bytes that it allocates measure its work. */
static size_t cost_of_evaluating(int count)
{
    dx_context *own = dx_context_new(&(dx_allocator){count_bytes, NULL});
    dx_scope *chain = dx_scope_new(own);
    dx_expr value = dx_constant(own, 5);

    for (int i = 0; i < count; i++)
        dx_assume(chain, dx_ne(own, numbered_symbol(own, i), numbered_symbol(own, i + 1)));
    allocated_bytes = 0;
    for (int i = 0; i < count; i++) {
        dx_expr symbol = numbered_symbol(own, i);
        ck_assert(dx_is_same(dx_evaluate_at(chain, symbol, &symbol, &value, 1), value));
    }
    dx_scope_free(chain);
    dx_context_free(own);
    return allocated_bytes;
}

/* Of a symbol that the scope never keeps. */
static size_t cost_of_asking(int count)
{
    dx_context *own = dx_context_new(&(dx_allocator){count_bytes, NULL});
    dx_scope *asked = dx_scope_new(own);
    dx_expr e = numbered_symbol(own, 0);

    allocated_bytes = 0;
    for (int i = 0; i < count; i++) {
        e = dx_add(own, dx_mod(own, e, dx_constant(own, i + 2)), numbered_symbol(own, i % 3));
        dx_push(asked);
        ck_assert(dx_is_valid(dx_lower_extended(asked, e)));
        dx_pop(asked);
    }
    ck_assert_uint_eq(dx_variable_count(asked), 0);
    dx_scope_free(asked);
    dx_context_free(own);
    return allocated_bytes;
}

START_TEST(a_call_costs_what_its_expression_does)
{
    size_t (*cost)(int) = _i == 0 ? cost_of_evaluating : cost_of_asking;
    size_t few = cost(400);

    ck_assert_uint_lt(cost(3200), 24 * few);
}
END_TEST

static bool may_overflow_a_fact(random_scope *r, const int64_t *numbers)
{
    int64_t value;

    for (size_t i = 0; i < r->fact_count; i++)
        if (value_at(r, r->facts[i], numbers, &value) == REFERENCE_OVERFLOW)
            return true;
    return false;
}

START_TEST(agrees_with_the_reference)
{
    for (uint64_t seed = 0; seed < setting("DX_TEST_COUNT", 1000); seed++) {
        random_scope r;

        open_random_scope(&r, seed, GENERATE_ALL, MOST_FACTS);
        dx_expr e = seed % 3 ? random_integer(&r, 3) : random_condition(&r, 2);
        for (int i = 0; i < SYMBOL_COUNT; i++)
            dx_simplify(r.scope, r.symbols[i]);
        for (int trial = 0; trial < 8; trial++) {
            int64_t numbers[SYMBOL_COUNT], expected = 0, found = 0;
            dx_expr values[SYMBOL_COUNT];

            for (int i = 0; i < SYMBOL_COUNT; i++) {
                numbers[i] = random_between(&r.g.state, r.is_signed[i] ? -9 : 0, 20);
                values[i] = dx_constant(r.cx, numbers[i]);
            }
            dx_expr result = dx_evaluate_at(r.scope, e, r.symbols, values, SYMBOL_COUNT);
            dx_status status = dx_take_error(r.cx, NULL);
            reference_outcome outcome = value_at(&r, e, numbers, &expected);
            bool has_value = is_in_scope(&r, numbers) && outcome == REFERENCE_VALUE;

            if (outcome != REFERENCE_OVERFLOW && !may_overflow_a_fact(&r, numbers) &&
                status != DX_ERROR_OVERFLOW &&
                (dx_get_constant(r.cx, result, &found) != has_value ||
                 (has_value && found != expected)))
                fail_on_query(&r, "another value", e, numbers);
        }
        close_random_scope(&r);
    }
}
END_TEST

static const char *const graphs[] = {
    "input x: [b, 2*h + 1]\ninput y: [b, h - c]\nrequire b % 3 != 1\noutput o = [h, c * b]",
    "input x: [*lead, n]\ninput y: [*lead, m]\nguard n < m\noutput o = [*lead, m - n]",
    "input x\ninput y: [?, x.d0]\nrequire x.numel != 4\noutput o = x[1:] if y.d0 > 1 else y",
};

START_TEST(agrees_with_a_program)
{
    uint64_t state = (uint64_t)_i;
    int accepted = 0;

    dx_parse_statements(scope, dx_string(graphs[_i]));
    dx_program *program = dx_compile(scope);
    dx_expr inputs[] = {dx_input(cx, 0), dx_input(cx, 1)}, e = dx_get_output(scope, 0, NULL);
    for (int trial = 0; trial < 3000; trial++) {
        program_arguments arguments = {.input_count = 2};
        dx_expr shapes[2];

        for (int i = 0; i < 2; i++) {
            arguments.ranks[i] = (size_t)(trial % 4 ? 2 : random_between(&state, 0, 3));
            for (size_t axis = 0; axis < arguments.ranks[i]; axis++)
                arguments.sizes[i][axis] = random_between(&state, 0, 4);
            shapes[i] = dx_constant_list(cx, (dx_dims){arguments.sizes[i], arguments.ranks[i]});
        }
        program_run run = run_program_on(program, &arguments);
        dx_expr value = dx_evaluate_at(scope, e, inputs, shapes, 2);
        ck_assert_int_eq(dx_take_error(cx, NULL) == DX_OK, run.status == DX_OK);
        if (run.status == DX_OK) {
            ck_assert(
                dx_is_same(value, dx_constant_list(cx, dx_output_dims(program, run.work, 0))));
            accepted++;
        }
        free(run.work);
    }
    ck_assert_int_gt(accepted, 20);
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, gives_the_value_or_the_error, 0, COUNT(cases));
    tcase_add_test(tests, examples_do_not_count);
    tcase_add_test(tests, finds_the_guards_as_the_scope_changes);
    tcase_add_loop_test(tests, a_call_costs_what_its_expression_does, 0, 2);
    tcase_add_test(tests, agrees_with_the_reference);
    tcase_add_loop_test(tests, agrees_with_a_program, 0, COUNT(graphs));
}
