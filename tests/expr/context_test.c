#include <stdio.h>

#include "support/fixture.h"

START_TEST(interns_equal_structure)
{
    dx_expr a = dx_symbol(cx, dx_string("a")), b = dx_symbol(cx, (dx_text){"bc", 1});
    dx_expr pair[] = {a, b}, swapped[] = {b, a};

    ck_assert(dx_is_same(b, dx_symbol(cx, dx_string("b"))));
    ck_assert(dx_is_same(dx_add(cx, a, b), dx_add(cx, a, b)));
    ck_assert(dx_is_same(dx_list(cx, pair, 2), dx_list(cx, pair, 2)));
    ck_assert(!dx_is_same(dx_add(cx, a, b), dx_add(cx, b, a)));
    ck_assert(!dx_is_same(dx_list(cx, pair, 2), dx_list(cx, swapped, 2)));
    ck_assert(!dx_is_same(dx_list(cx, pair, 2), dx_as_strides(cx, dx_list(cx, pair, 2))));
    ck_assert(!dx_is_same(dx_constant(cx, 1), dx_boolean(cx, true)));
    ck_assert(!dx_is_same(dx_input(cx, 1), dx_tensor(cx, 1)));
}
END_TEST

START_TEST(keeps_handles_while_it_grows_within_64_bytes_a_node)
{
    size_t empty = dx_memory_used(cx);
    dx_expr one = dx_constant(cx, 1), chain = one, again = one;

    for (size_t nodes = 2; nodes < 200000; nodes++) {
        chain = dx_add(cx, chain, one);
        if (nodes > 100 && dx_memory_used(cx) - empty > 64 * nodes)
            ck_abort_msg("%zu nodes take %zu bytes", nodes, dx_memory_used(cx) - empty);
    }
    for (size_t nodes = 2; nodes < 200000; nodes++)
        again = dx_add(cx, again, one);
    ck_assert(dx_is_valid(chain) && dx_is_same(chain, again));
}
END_TEST

START_TEST(refuses_foreign_and_stale_handles)
{
    dx_context *other = dx_context_new(NULL);
    dx_expr foreign = dx_constant(other, 1), own = dx_constant(cx, 1);

    ck_assert(!dx_is_valid(dx_neg(cx, foreign)));
    refusal(DX_ERROR_HANDLE);
    dx_context_free(other);

    dx_context_reset(cx);
    ck_assert(dx_is_valid(dx_constant(cx, 1)));
    ck_assert_int_eq(dx_kind_of(cx, own), DX_KIND_INVALID);
    refusal(DX_ERROR_HANDLE);
}
END_TEST

START_TEST(gives_memory_back_on_reset)
{
    size_t empty = dx_memory_used(cx);
    char name[32];

    for (int i = 0; i < 1000; i++) {
        snprintf(name, sizeof name, "n%d", i);
        dx_symbol(cx, dx_string(name));
    }
    dx_not(cx, dx_constant(cx, 0));
    ck_assert_uint_gt(dx_memory_used(cx), empty);
    dx_context_reset(cx);
    ck_assert_uint_eq(dx_memory_used(cx), empty);
    refusal(DX_OK);
}
END_TEST

START_TEST(stops_at_its_memory_limit_and_goes_on_after)
{
    int64_t count = 0;

    dx_set_memory_limit(cx, 20000);
    while (dx_is_valid(dx_constant(cx, count)))
        count++;
    ck_assert_str_eq(refusal(DX_ERROR_LIMIT),
                     "this needs more than the memory limit of 20000 bytes");
    ck_assert_uint_le(dx_memory_used(cx), 20000);
    ck_assert_str_eq(printed(dx_constant(cx, 7)), "7");
    dx_set_memory_limit(cx, SIZE_MAX);
    ck_assert(dx_is_valid(dx_constant(cx, count)));
}
END_TEST

START_TEST(keeps_the_first_error_and_passes_invalid_handles_along)
{
    dx_expr one = dx_constant(cx, 1), none = {0};

    ck_assert(!dx_is_valid(dx_add(cx, one, none)));
    ck_assert(!dx_is_valid(dx_list(cx, &none, 1)));
    ck_assert(!dx_is_valid(dx_select(cx, dx_boolean(cx, true), one, none)));
    refusal(DX_OK);
    ck_assert(!dx_is_valid(dx_abs(cx, dx_not(cx, one))));
    dx_symbol(cx, dx_string(""));
    refusal(DX_ERROR_TYPE);
    refusal(DX_OK);
}
END_TEST

START_TEST(takes_null_for_a_context_that_could_not_be_made)
{
    dx_expr one = dx_constant(cx, 1);

    ck_assert(!dx_is_valid(dx_dim(NULL, dx_input(NULL, 0), 1)));
    ck_assert(!dx_is_valid(dx_add(NULL, dx_symbol(NULL, dx_string("a")), one)));
    ck_assert(!dx_is_valid(dx_list(NULL, &one, 1)));
    ck_assert(!dx_is_valid(dx_copy(NULL, cx, one)));
    ck_assert_uint_eq(dx_print(NULL, one, NULL, 0), 0);
    ck_assert_int_eq(dx_take_error(NULL, NULL), DX_ERROR_HANDLE);
    dx_context_reset(NULL);
    dx_context_free(NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    use_fixture(tests);
    tcase_add_test(tests, interns_equal_structure);
    tcase_add_test(tests, keeps_handles_while_it_grows_within_64_bytes_a_node);
    tcase_add_test(tests, refuses_foreign_and_stale_handles);
    tcase_add_test(tests, gives_memory_back_on_reset);
    tcase_add_test(tests, stops_at_its_memory_limit_and_goes_on_after);
    tcase_add_test(tests, keeps_the_first_error_and_passes_invalid_handles_along);
    tcase_add_test(tests, takes_null_for_a_context_that_could_not_be_made);
}
