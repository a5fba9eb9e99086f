/* An argument is honoured or refused, never changed in silence. */
#include "support/fixture.h"
#include "support/programs.h"
#include "support/random.h"
#include "support/random_scope.h"

static dx_expr declare(dx_scope *in, int64_t low, int64_t high)
{
    return dx_add_data_size(in, dx_string("item"), dx_constant(cx, low), dx_constant(cx, high));
}

static void expect_range(dx_scope *in, dx_expr e, int64_t low, int64_t high)
{
    dx_range range;

    ck_assert_int_eq(dx_bounds(in, e, &range), DX_OK);
    ck_assert_int_eq(range.low, low);
    ck_assert_int_eq(range.high, high);
}

START_TEST(keeps_a_negative_lower_bound)
{
    dx_expr item = declare(scope, -5, 5);

    expect_range(scope, item, -5, 5);
    dx_add_output(scope, dx_string("y"), dx_abs(cx, item));
    dx_program *program = compiled_from(source_of(scope));
    ck_assert_str_eq(outputs_of(program, "-4"), "4");
    dx_program_free(program);
}
END_TEST

START_TEST(takes_the_ends_of_int64_as_no_bounds)
{
    expect_range(scope, declare(scope, INT64_MIN, INT64_MAX), INT64_MIN, INT64_MAX);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
}
END_TEST

START_TEST(keeps_a_symbolic_lower_bound_that_may_be_negative)
{
    dx_expr low = expr_of("n - 5");

    expect_range(scope, dx_add_data_size(scope, dx_string("u"), low, expr_of("n")), -5, INT64_MAX);
}
END_TEST

START_TEST(refuses_a_data_size_whose_bounds_were_popped)
{
    dx_push(scope);
    dx_expr item = declare(scope, 2, 5);
    dx_pop(scope);

    dx_add_output(scope, dx_string("y"), dx_add(cx, item, item));
    ck_assert_str_eq(refusal(DX_ERROR_NAME),
                     "`item` was declared inside a branch, whose end took its bounds away: "
                     "declare it again, or before the branch");
    expr_of("item + 1");
    refusal(DX_ERROR_NAME);
    dx_push(scope);
    expect_range(scope, declare(scope, 3, 4), 3, 4);
    dx_pop(scope);
    dx_map_inputs(scope, NULL, 0);
    dx_simplify(scope, item);
    refusal(DX_ERROR_NAME);
    expect_range(scope, dx_add_parameter(scope, dx_string("item"), false), 0, INT64_MAX);
}
END_TEST

START_TEST(refuses_an_example_that_it_has_nowhere_to_keep)
{
    int64_t value;

    dx_parse_statements(scope, dx_string("param a\nparam b\ninput x: [a * b]"));
    dx_set_example(scope, expr_of("in0.d0"), 12);
    ck_assert_str_eq(refusal(DX_ERROR_UNDECIDED), "`in0.d0` cannot have an example of its own: it "
                                                  "is `a * b`, so give `a` one first");
    dx_set_example(scope, expr_of("a"), 3);
    dx_set_example(scope, expr_of("b"), 4);
    dx_set_example(scope, expr_of("in0.d0"), 12);
    ck_assert(dx_get_example(scope, expr_of("in0.d0"), &value) == DX_OK && value == 12);
}
END_TEST

#define EXPECT_REFUSED(...) ck_assert(((void)(__VA_ARGS__), dx_take_error(cx, NULL) != DX_OK))

/* An axis, index or count that would be a good one if it were cut to fewer bits. */
START_TEST(refuses_a_number_that_only_looks_small)
{
    const int64_t wide = (INT64_C(1) << 32) + 1, axes[] = {wide, 0};
    const size_t count = SIZE_MAX / 2 + 2;
    dx_expr shape = expr_of("[a, 1]"), x = dx_input(cx, 0), one = expr_of("1");
    const dx_text origin = dx_string("");

    EXPECT_REFUSED(dx_simplify(scope, dx_dim(cx, x, wide)));
    EXPECT_REFUSED(dx_simplify(scope, dx_dim(cx, shape, -wide)));
    EXPECT_REFUSED(dx_input(cx, count));
    EXPECT_REFUSED(dx_axes_of(cx, x, count));
    EXPECT_REFUSED(dx_operand(cx, shape, count));
    EXPECT_REFUSED(dx_bind_input(scope, count, (dx_dims){axes, 2}));
    EXPECT_REFUSED(dx_trace_tensor(scope, 1, (dx_dims){NULL, count}));
    EXPECT_REFUSED(dx_permute(scope, shape, (dx_dims){axes, 2}, origin));
    EXPECT_REFUSED(dx_transpose(scope, shape, wide, 0, origin));
    EXPECT_REFUSED(dx_squeeze(scope, shape, wide, origin));
    EXPECT_REFUSED(dx_unsqueeze(scope, shape, wide, origin));
    EXPECT_REFUSED(dx_flatten(scope, shape, 0, wide, origin));
    EXPECT_REFUSED(dx_concat(scope, wide, &shape, 1, origin));
    EXPECT_REFUSED(dx_stack(scope, wide, &shape, 1, origin));
    EXPECT_REFUSED(dx_slice(scope, shape, wide, one, one, one, origin));
    EXPECT_REFUSED(dx_reduce(scope, shape, (dx_dims){axes, 1}, origin));
}
END_TEST

START_TEST(keeps_every_byte_of_an_origin_and_every_bit_of_an_id)
{
    static const char bytes[] = "a\0b\n\"{}\\\xff";
    dx_scope *reread = dx_scope_new(cx);
    dx_text origin;
    uint64_t id;

    dx_require(scope, expr_of("n > 1"), (dx_text){bytes, sizeof bytes - 1});
    dx_parse_statements(reread, dx_string(source_of(scope)));
    dx_get_guard(reread, 0, NULL, &origin);
    ck_assert_uint_eq(origin.length, sizeof bytes - 1);
    ck_assert_mem_eq(origin.data, bytes, origin.length);
    dx_scope_free(reread);
    ck_assert(dx_get_id(cx, expr_of(printed(dx_tensor(cx, UINT64_MAX))), &id) && id == UINT64_MAX);
}
END_TEST

/* In the scope, in a copy, and where it is inlined. */
START_TEST(random_bounds_are_kept_exactly_or_refused)
{
    uint64_t first = setting("DX_TEST_SEED", 0);

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 300); seed++) {
        uint64_t state = seed;
        int64_t reach = INT64_C(1) << (seed % 60);
        int64_t low = random_between(&state, -reach, reach),
                high = random_between(&state, -reach, reach);
        dx_scope *callee = dx_scope_new(cx), *caller = dx_scope_new(cx);
        dx_expr item = declare(callee, low, high), result;
        ck_assert((dx_take_error(cx, NULL) == DX_OK) == (low <= high));
        if (low <= high) {
            dx_add_output(callee, dx_string("y"), item);
            dx_scope *copy = dx_scope_copy(cx, callee);
            dx_inline(caller, callee, NULL, 0, &result, 1);
            expect_range(callee, item, low, high);
            expect_range(copy, item, low, high);
            expect_range(caller, result, low, high);
            dx_scope_free(copy);
        }
        dx_scope_free(callee);
        dx_scope_free(caller);
    }
}
END_TEST

START_TEST(random_examples_are_kept_exactly_or_refused)
{
    static const char *const signatures[] = {"[?]",     "[k]",     "[3 * k + 1]",
                                             "[k + p]", "[2 * p]", "[6]"};
    uint64_t first = setting("DX_TEST_SEED", 0), kept = 0;

    for (uint64_t seed = first; seed < first + setting("DX_TEST_COUNT", 300); seed++) {
        uint64_t state = seed;
        int64_t wanted = random_between(&state, -2, 9), value;
        dx_push(scope);
        dx_expr p = dx_add_parameter(scope, dx_string("p"), false);
        dx_expr x =
            dx_add_input(scope, dx_string("x"), expr_of(signatures[seed % COUNT(signatures)]));
        if (random_bits(&state) % 2)
            dx_set_example(scope, p, 2);
        dx_set_example(scope, dx_dim(cx, x, 0), wanted);
        if (dx_take_error(cx, NULL) == DX_OK) {
            ck_assert_int_eq(dx_get_example(scope, dx_dim(cx, x, 0), &value), DX_OK);
            ck_assert_int_eq(value, wanted);
            kept++;
        }
        dx_pop(scope);
    }
    ck_assert_uint_gt(kept, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, keeps_a_negative_lower_bound);
    tcase_add_test(tests, takes_the_ends_of_int64_as_no_bounds);
    tcase_add_test(tests, keeps_a_symbolic_lower_bound_that_may_be_negative);
    tcase_add_test(tests, refuses_a_data_size_whose_bounds_were_popped);
    tcase_add_test(tests, refuses_an_example_that_it_has_nowhere_to_keep);
    tcase_add_test(tests, refuses_a_number_that_only_looks_small);
    tcase_add_test(tests, keeps_every_byte_of_an_origin_and_every_bit_of_an_id);
    tcase_add_test(tests, random_bounds_are_kept_exactly_or_refused);
    tcase_add_test(tests, random_examples_are_kept_exactly_or_refused);
}
