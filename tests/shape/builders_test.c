/* What the C builders promise beside their results: codes, origins, limits and clean failure. */
#include <stdio.h>

#include "base/writer.h"
#include "support/fixture.h"

static const dx_text no_origin;

static void assert_refused(dx_expr result, dx_status code)
{
    ck_assert(!dx_is_valid(result));
    refusal(code);
}

/* `[PREFIX0, PREFIX1, ...]`. */
static dx_expr symbol_list(char prefix, int rank)
{
    dx_expr sizes[DX_MAX_RANK];
    char name[16];

    for (int i = 0; i < rank; i++) {
        snprintf(name, sizeof name, "%c%d", prefix, i);
        sizes[i] = dx_symbol(cx, dx_string(name));
    }
    return dx_list(cx, sizes, (size_t)rank);
}

/* Each call fails on the parameters n = 2 and m = 4. */
static const struct {
    const char *call;
    dx_status code;
    int axis;
    const char *message;
} failures[] = {
    {"broadcast([n, 3], [m, 3])", DX_ERROR_SHAPE, 0,
     "cannot broadcast [2, 3] with [4, 3]: axis 0 has sizes 2 and 4"},
    {"reshape([n, 3], [m])", DX_ERROR_SHAPE, -1,
     "cannot reshape [2, 3] to [4]: they have 6 and 4 elements"},
    {"reshape([n, 3], [m, -1])", DX_ERROR_SHAPE, 1,
     "cannot reshape [2, 3] to [4, -1]: 6 elements do not divide by 4"},
    {"reshape([n], [m - 4, -1])", DX_ERROR_SHAPE, 0,
     "cannot reshape [2] to [0, -1]: axis 0 of the target has size 0, and sizes beside a -1 must "
     "be positive"},
    {"squeeze([n, m], -1)", DX_ERROR_SHAPE, 1, "cannot squeeze [2, 4]: axis 1 has size 4, not 1"},
    {"concat(0, [1, n], [3, m])", DX_ERROR_SHAPE, 1,
     "cannot concat [1, 2] with [3, 4]: axis 1 has sizes 2 and 4"},
    {"slice([n], 0, 0, 9, m - 4)", DX_ERROR_DOMAIN, 0,
     "cannot slice [2]: the step along axis 0 is 0"},
    {"matmul([3, n], [m, 5])", DX_ERROR_SHAPE, 1,
     "cannot matmul [3, 2] with [4, 5]: the inner axes, 1 and 0, have sizes 2 and 4"},
    {"matmul([n, 3, 3], [m, 3, 3])", DX_ERROR_SHAPE, 0,
     "cannot matmul [2, 3, 3] with [4, 3, 3]: axis 0 has sizes 2 and 4"},
    {"einsum(\"ij,jk\", [3, n], [m, 5])", DX_ERROR_SHAPE, 0,
     "cannot einsum [3, 2] with [4, 5] by \"ij,jk\": label j has sizes 2 and 4"},
    {"einsum(\"ii\", [n, m])", DX_ERROR_SHAPE, 1,
     "cannot einsum [2, 4] by \"ii\": label i has sizes 2 and 4"},
    {"window(n, m, 1, 0, 1)", DX_ERROR_SHAPE, -1,
     "cannot slide a window over size 2 with kernel 4, stride 1, pad 0 and dilation 1: the size "
     "must be at least 4"},
    {"window_ceil(n, 1, m - 4, 0, 1)", DX_ERROR_DOMAIN, -1,
     "cannot slide a window over size 2 with kernel 1, stride 0, pad 0 and dilation 1: the stride "
     "must be at least 1"},
    {"rearrange([3, n], \"a (b c) -> a b c\", b=m)", DX_ERROR_SHAPE, 1,
     "cannot rearrange [3, 2] by \"a (b c) -> a b c\": axis 1 has size 2, which does not divide by "
     "4"},
    {"view_strides([n, 3], [m, 1], [-1])", DX_ERROR_STRIDES, 0,
     "cannot view [2, 3] with strides [4, 1] as [-1]: a copy is needed, as axis 0 does not "
     "continue the axes after it"},
    {"coordinates([n], m)", DX_ERROR_RANGE, -1,
     "cannot find the coordinates of index 4 in [2]: there are 2 elements"},
};

static void assert_failure(int row, const dx_error *error)
{
    ck_assert_str_eq(error->message, failures[row].message);
    ck_assert_int_eq(error->code, failures[row].code);
    ck_assert_int_eq(error->axis, failures[row].axis);
}

START_TEST(fails_alike_now_and_at_run_time)
{
    int64_t parameters[] = {2, 4}, work[128];
    dx_error error;
    dx_program *program = dx_compile_text(dx_string(failures[_i].call), NULL, &error);

    ck_assert_msg(program, "%s", error.message);
    ck_assert_int_ne(dx_run(program, NULL, 0, parameters, 2, work, 128, &error), DX_OK);
    dx_program_free(program);
    assert_failure(_i, &error);

    dx_bind_symbol(scope, dx_symbol(cx, dx_string("n")), 2);
    dx_bind_symbol(scope, dx_symbol(cx, dx_string("m")), 4);
    ck_assert(!dx_is_valid(expr_of(failures[_i].call)));
    dx_take_error(cx, &error);
    assert_failure(_i, &error);
}
END_TEST

START_TEST(refusal_has_the_origin_and_the_sizes)
{
    dx_expr shapes[] = {expr_of("[2, 3]"), expr_of("[4, 3]")};
    dx_error error;

    dx_broadcast(scope, shapes, 2, dx_string("add_7"));
    dx_take_error(cx, &error);
    ck_assert_str_eq(error.message,
                     "add_7: cannot broadcast [2, 3] with [4, 3]: axis 0 has sizes 2 and 4");
    ck_assert(error.values[0] == 2 && error.values[1] == 4);
}
END_TEST

START_TEST(guard_is_a_requirement_with_the_origin)
{
    dx_guard_kind kind;
    dx_text origin;

    dx_squeeze(scope, expr_of("[n, 3]"), 0, dx_string("squeeze_2"));
    ck_assert_uint_eq(dx_guard_count(scope), 1);
    ck_assert_str_eq(printed(dx_get_guard(scope, 0, &kind, &origin)), "n == 1");
    ck_assert_int_eq(kind, DX_GUARD_REQUIREMENT);
    ck_assert_str_eq(origin.data, "squeeze_2");
}
END_TEST

START_TEST(sign_check_has_the_origin)
{
    dx_text origin;

    dx_strides(scope, expr_of("[n - 1, 3]"), dx_string("pad_4"));
    dx_assume(scope, expr_of("n <= 8"));
    ck_assert_str_eq(printed(dx_get_guard(scope, 0, NULL, &origin)), "n - 1 >= 0");
    ck_assert_str_eq(origin.data, "pad_4");
    dx_get_guard(scope, 1, NULL, &origin);
    ck_assert_uint_eq(origin.length, 0);
}
END_TEST

START_TEST(failed_call_leaves_no_guard)
{
    dx_expr shapes[] = {expr_of("[n, 2]"), expr_of("[m, 3]")};

    assert_refused(dx_broadcast(scope, shapes, 2, no_origin), DX_ERROR_SHAPE);
    ck_assert_uint_eq(dx_guard_count(scope), 0);
}
END_TEST

START_TEST(only_a_hole_is_solved_for)
{
    dx_expr shape = expr_of("[2, 6]");
    dx_expr target[] = {dx_constant(cx, 4), dx_hole(cx)};

    ck_assert_str_eq(printed(dx_reshape(scope, shape, dx_list(cx, target, 2), no_origin)),
                     "[4, 3]");
    assert_refused(dx_reshape(scope, dx_list(cx, target, 2), shape, no_origin), DX_ERROR_TYPE);
    target[1] = dx_constant(cx, -1);
    assert_refused(dx_reshape(scope, shape, dx_list(cx, target, 2), no_origin), DX_ERROR_SHAPE);
}
END_TEST

START_TEST(reshapes_an_input_of_any_rank)
{
    const int64_t sizes[] = {2, 3, 4, 5}, rest[] = {0, 1, 3, 12, 60};
    dx_program *program = dx_compile_text(dx_string("reshape(in0, [in0.d0, -1])"), NULL, NULL);
    int64_t work[64];

    ck_assert_int_ne(dx_run(program, &(dx_dims){sizes, 0}, 1, NULL, 0, work, 64, NULL), DX_OK);
    for (size_t rank = 1; rank <= 4; rank++) {
        ck_assert_int_eq(dx_run(program, &(dx_dims){sizes, rank}, 1, NULL, 0, work, 64, NULL),
                         DX_OK);
        ck_assert_int_eq(dx_output_dims(program, work, 0).dims[1], rest[rank]);
    }
    dx_program_free(program);
}
END_TEST

/* A backward slice whose start turns out to be open. */
START_TEST(slices_from_an_open_parameter)
{
    const char *query = "slice([n], 0, start, -9223372036854775808, -1)";
    dx_program *program = dx_compile_text(dx_string(query), NULL, NULL);
    int64_t parameters[] = {5, INT64_MAX}, work[64];

    ck_assert_int_eq(dx_run(program, NULL, 0, parameters, 2, work, 64, NULL), DX_OK);
    ck_assert_int_eq(dx_output_dims(program, work, 0).dims[0], 5);
    dx_program_free(program);
}
END_TEST

START_TEST(returns_strides_as_strides)
{
    dx_expr shape = expr_of("[2, 3]");
    dx_expr strides = dx_strides(scope, shape, no_origin);

    ck_assert_int_eq(dx_kind_of(cx, strides), DX_KIND_STRIDES);
    ck_assert_int_eq(dx_kind_of(cx, dx_view_strides(scope, shape, strides, shape, no_origin)),
                     DX_KIND_STRIDES);
}
END_TEST

START_TEST(refuses_wrong_calls)
{
    dx_expr shape = expr_of("[2, 3]"), none = {0, 0};
    dx_named_size nameless = {{NULL, 0}, dx_constant(cx, 2)};

    assert_refused(dx_broadcast(scope, &shape, 0, no_origin), DX_ERROR_ARGUMENT);
    assert_refused(dx_concat(scope, 0, NULL, 2, no_origin), DX_ERROR_ARGUMENT);
    assert_refused(dx_permute(scope, shape, (dx_dims){NULL, 2}, no_origin), DX_ERROR_ARGUMENT);
    assert_refused(dx_einsum(scope, (dx_text){NULL, 2}, &shape, 1, no_origin), DX_ERROR_ARGUMENT);
    assert_refused(dx_rearrange(scope, shape, dx_string("a b -> a b"), &nameless, 1, no_origin),
                   DX_ERROR_NAME);
    assert_refused(dx_transpose(scope, shape, INT64_MIN, INT64_MAX, no_origin), DX_ERROR_AXIS);
    assert_refused(dx_strides(scope, none, no_origin), DX_ERROR_HANDLE);
    assert_refused(dx_strides(scope, dx_constant(cx, 2), no_origin), DX_ERROR_TYPE);
    assert_refused(dx_coordinates(scope, shape, shape, no_origin), DX_ERROR_TYPE);
    assert_refused(dx_is_pitched(scope, expr_of("[]"), expr_of("[]"), no_origin),
                   DX_ERROR_UNSUPPORTED_RANK);
    ck_assert(!dx_is_valid(dx_reshape(NULL, shape, shape, no_origin)));
}
END_TEST

START_TEST(pattern_stays_text_in_a_message)
{
    dx_expr shape = expr_of("[2]");
    dx_error error;

    dx_einsum(scope, dx_string("{}\n\xFF%s"), &shape, 1, no_origin);
    dx_take_error(cx, &error);
    ck_assert_str_eq(error.message, "cannot einsum [2] by \"{}??%s\": expected a letter, ',' or "
                                    "'->' at character 1 of the pattern");
}
END_TEST

START_TEST(refuses_more_axes_than_the_limit)
{
    dx_expr shapes[] = {symbol_list('a', DX_MAX_RANK), expr_of("[2]")};
    const char *const parts[] = {"i", "1 ", "a%d "};
    char pattern[1024];

    assert_refused(dx_unsqueeze(scope, shapes[0], 0, no_origin), DX_ERROR_LIMIT);
    assert_refused(dx_einsum(scope, dx_string("...,i"), shapes, 2, no_origin), DX_ERROR_LIMIT);
    assert_refused(dx_rearrange(scope, shapes[0], dx_string("... -> 1 ..."), NULL, 0, no_origin),
                   DX_ERROR_LIMIT);
    for (int part = 0; part < COUNT(parts); part++) {
        dx_writer text = dx_writer_on(pattern, sizeof pattern);

        dx_write(&text, part == 2 ? "(" : "");
        for (int i = 0; i < 100; i++)
            dx_write_format(&text, parts[part], i);
        assert_refused(part == 0
                           ? dx_einsum(scope, dx_string(pattern), shapes, 1, no_origin)
                           : dx_rearrange(scope, shapes[0], dx_string(pattern), NULL, 0, no_origin),
                       DX_ERROR_LIMIT);
    }
}
END_TEST

START_TEST(long_chain_stays_small)
{
    dx_expr x = expr_of("[b, s, 768] given b >= 1, s >= 1"), bias = expr_of("[m, 1, 768]");
    size_t guards = 0;

    for (int layer = 0; layer < 50; layer++) {
        dx_expr split[] = {dx_dim(cx, x, 0), dx_hole(cx), dx_constant(cx, 12), dx_constant(cx, 64)};
        dx_expr heads = dx_reshape(scope, x, dx_list(cx, split, 4), no_origin);
        dx_expr terms[] = {dx_flatten(scope, heads, 2, 3, no_origin), bias};

        x = dx_broadcast(scope, terms, 2, no_origin);
        guards = layer == 1 ? dx_guard_count(scope) : guards;
    }
    ck_assert_str_eq(printed(x), "[m if b == 1 else b, s, 768]");
    ck_assert_uint_eq(dx_guard_count(scope), guards);
}
END_TEST

START_TEST(chain_that_cannot_shrink_needs_no_guard)
{
    enum { LINKS = 20000 };
    dx_expr shapes[] = {expr_of("[0]"), {0, 0}};

    for (size_t i = 0; i < LINKS; i++) {
        shapes[1] = dx_axes_of(cx, dx_input(cx, i), 1);
        shapes[0] = dx_concat(scope, 0, shapes, 2, no_origin);
    }
    ck_assert_uint_eq(dx_guard_count(scope), 0);
    ck_assert_uint_eq(dx_find(cx, shapes[0], DX_KIND_INPUT, NULL, 0), LINKS);
}
END_TEST

/* Every size and stride is a symbol of its own, and the view moves the one long axis. */
START_TEST(views_at_the_highest_rank)
{
    static int64_t work[1 << 15];
    int64_t values[3][DX_MAX_RANK];
    dx_dims inputs[3];
    dx_expr lists[3];
    dx_layout_buffer view;

    for (size_t i = 0; i < 3; i++) {
        lists[i] = dx_add_input(scope, dx_string(NULL), symbol_list("nst"[i], DX_MAX_RANK));
        inputs[i] = (dx_dims){values[i], DX_MAX_RANK};
    }
    for (int axis = 0; axis < DX_MAX_RANK; axis++) {
        values[0][axis] = axis == 5 ? 6 : 1;
        values[1][axis] = axis + 2;
        values[2][axis] = axis == 9 ? 2 : axis == 40 ? 3 : 1;
    }
    dx_add_output(scope, dx_string(NULL),
                  dx_view_strides(scope, lists[0], lists[1], lists[2], no_origin));

    dx_program *program = dx_compile(scope);
    ck_assert_ptr_nonnull(program);
    ck_assert_int_eq(dx_run(program, inputs, 3, NULL, 0, work, (size_t)COUNT(work), NULL), DX_OK);
    ck_assert_int_eq(dx_layout_view((dx_layout){inputs[0], inputs[1], 0}, inputs[2], &view, NULL),
                     DX_OK);
    ck_assert(dx_dims_equal(dx_output_dims(program, work, 0), dx_layout_borrow(&view).strides));
    dx_program_free(program);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_loop_test(tests, fails_alike_now_and_at_run_time, 0, COUNT(failures));
    tcase_add_test(tests, refusal_has_the_origin_and_the_sizes);
    tcase_add_test(tests, guard_is_a_requirement_with_the_origin);
    tcase_add_test(tests, sign_check_has_the_origin);
    tcase_add_test(tests, failed_call_leaves_no_guard);
    tcase_add_test(tests, only_a_hole_is_solved_for);
    tcase_add_test(tests, reshapes_an_input_of_any_rank);
    tcase_add_test(tests, slices_from_an_open_parameter);
    tcase_add_test(tests, returns_strides_as_strides);
    tcase_add_test(tests, refuses_wrong_calls);
    tcase_add_test(tests, pattern_stays_text_in_a_message);
    tcase_add_test(tests, refuses_more_axes_than_the_limit);
    tcase_add_test(tests, long_chain_stays_small);
    tcase_add_test(tests, chain_that_cannot_shrink_needs_no_guard);
    tcase_add_test(tests, views_at_the_highest_rank);
}
