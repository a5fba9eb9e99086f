#include "layout/cases.h"

static const text_case calls[] = {
    {"check([1, ?, 0])", "0"},
    {"check([2, -3])", "SHAPE: cannot use [2, -3] as a shape: axis 1 has the negative size -3"},
    {"is_dynamic([1, ?, 768])", "true"},
    {"is_dynamic([1, 0])", "false"},
    {"is_empty([0, ?])", "true"},
    {"is_empty([?])", "false"},
    {"is_empty([])", "false"},

    {"count([])", "1"},
    {"count([2, 3, 4])", "24"},
    {"count([" MAX "])", MAX},
    {"count([" MAX ", " MAX ", 0])", "0"},
    {"count([" HALF ", 2])", "OVERFLOW:"},
    {"count([0, ?])",
     "DYNAMIC: cannot count the elements of [0, ?]: the size of axis 1 is not known"},
    {"count([-2, -2])", "SHAPE:"},
    {"bytes([2, 3], 4)", "24"},
    {"bytes([?], 4)", "DYNAMIC:"},
    {"bytes([2], -4)", "ARGUMENT:"},
    {"bytes([" HALF "], 2)", "OVERFLOW:"},
    {"bytes([" HALF ", 2], 1)", "OVERFLOW:"},

    {"read([2, ?], 2)", "[2, -1]"},
    {"read([], 0)", "[]"},
    {"read([2, 3], 3)", "RANK: cannot read the sizes of [2, 3]: expected rank 3, found rank 2"},
    {"append([2], [?, 4])", "[2, -1, 4]"},
    {"append([], [])", "[]"},
    {"append([2], [-4])", "SHAPE:"},

    {"axis([2, ?, 4], 2)", "2"},
    {"axis([2, 3, 4], -3)", "0"},
    {"axis([2, 3], 2)",
     "AXIS: cannot resolve an axis of [2, 3]: axis 2 is out of range for rank 2"},
    {"axis([2, 3], -3)", "AXIS:"},
    {"axis([2, 3], " MIN ")", "AXIS:"},
    {"axis([], 0)", "AXIS:"},
    {"insertion([2, 3], 2)", "2"},
    {"insertion([2, 3], -1)", "2"},
    {"insertion([2, 3], -3)", "0"},
    {"insertion([], -1)", "0"},
    {"insertion([2, 3], 3)", "AXIS:"},
    {"insertion([2, 3], -4)", "AXIS:"},
    {"axes([2, 3, 4], [-1, 0])", "2 0"},
    {"axes([2, 3], [])", ""},
    {"axes([2, 3], [1, -1])",
     "AXIS: cannot resolve the axes [1, -1] of [2, 3]: axis 1 is repeated"},
    {"axes([2, 3], [0, 2])", "AXIS:"},

    {"broadcast([5, 1, 0], [4, 1])", "[5, 4, 0]"},
    {"broadcast([2, 3], [4, 3])",
     "SHAPE: cannot broadcast [2, 3] with [4, 3]: axis 0 has sizes 2 and 4"},
    {"broadcast([0], [2])", "SHAPE:"},
    {"broadcast([?], [1])", "DYNAMIC:"},
    {"broadcast([1], [?])", "DYNAMIC:"},

    {"reshape([2, 6], [3, -1])", "[3, 4]"},
    {"reshape([0], [" MAX ", " MAX ", 0])", "[" MAX ", " MAX ", 0]"},
    {"reshape([2, 3], [4])", "SHAPE: cannot reshape [2, 3] to [4]: they have 6 and 4 elements"},
    {"reshape([2, 3], [4, -1])",
     "SHAPE: cannot reshape [2, 3] to [4, -1]: 6 elements do not divide by 4"},
    {"reshape([0], [0, -1])",
     "SHAPE: cannot reshape [0] to [0, -1]: the sizes beside the -1 multiply to 0"},
    {"reshape([1], [-1, -1])", "SHAPE: cannot reshape [1] to [-1, -1]: only one size may be -1"},
    {"reshape([?, 3], [-1])", "DYNAMIC:"},
    {"reshape([0], [" HALF ", 4])", "OVERFLOW:"}, /* wraps to 0 */
    {"reshape([" HALF ", 4], [-1])", "OVERFLOW:"},

    {"strides([299, 792, 458])", "[362736, 458, 1]"},
    {"strides([2, 0, 3])", "[0, 3, 1]"},
    {"strides([" MAX ", " MAX "])", "[" MAX ", 1]"},
    {"strides([1, " HALF ", 2])", "OVERFLOW:"},
    {"strides([?, 2])", "DYNAMIC:"},
    {"column_strides([299, 792, 458])", "[1, 299, 236808]"},
    {"column_strides([" HALF ", 2, 1])", "OVERFLOW:"},

    {"index([2, 8], [1, 3])", "11"},
    {"index([], [])", "0"},
    {"index([" HALF ", 4], [1, 1])", "5"},
    {"index([" HALF ", 4], [4611686018427387903, 0])", "OVERFLOW:"},
    {"index([2, 8], [1])", "RANK:"},
    {"index([2, 8], [0, -1])", "RANGE:"},
    {"index([2, 8], [1, 8])",
     "RANGE: cannot find the index of [1, 8] in [2, 8]: coordinate 8 is outside axis 1, of size 8"},
    {"coordinates([2, 8], 11)", "[1, 3]"},
    {"coordinates([], 0)", "[]"},
    {"coordinates([" MAX ", " MAX "], " MAX ")", "[1, 0]"},
    {"coordinates([2, 8], 16)", "RANGE:"},
    {"coordinates([2, 8], -1)", "RANGE:"},
    {"coordinates([2, 0], 0)", "RANGE:"},
};

START_TEST(answers_a_call)
{
    expect_call(calls[_i]);
}
END_TEST

START_TEST(takes_rank_64_and_no_more)
{
    int64_t ones[DX_MAX_RANK + 1], count = 0;
    dx_dims_buffer result;
    dx_error error;

    for (int i = 0; i < COUNT(ones); i++)
        ones[i] = 1;
    ck_assert_int_eq(dx_dims_count((dx_dims){ones, 64}, &count, NULL), DX_OK);
    ck_assert_int_eq(count, 1);
    ck_assert_str_eq(
        concrete_failure(dx_dims_check((dx_dims){ones, 65}, &error), &error),
        "LIMIT: cannot use [...] as a shape: rank 65 is past the limit of 64 (DX_MAX_RANK)");
    ck_assert_int_eq(dx_dims_append((dx_dims){ones, 63}, DIMS(1), &result, NULL), DX_OK);
    ck_assert_int_eq(dx_dims_append(dx_dims_borrow(&result), DIMS(1), &result, &error),
                     DX_ERROR_LIMIT);
    ck_assert(error.values[0] == 65 && error.values[1] == 64);
}
END_TEST

START_TEST(does_not_read_a_bad_array)
{
    dx_error error;

    ck_assert_int_eq(dx_dims_check((dx_dims){NULL, 0}, &error), DX_OK);
    ck_assert_int_eq(dx_dims_check((dx_dims){NULL, 2}, &error), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_dims_check((dx_dims){DIMS(1).dims, SIZE_MAX}, &error), DX_ERROR_LIMIT);
}
END_TEST

START_TEST(orders_and_hashes_shapes)
{
    const dx_dims ascending[] = {{NULL, 0},  DIMS(DX_DYNAMIC), DIMS(0), DIMS(0, 0), DIMS(2),
                                 DIMS(2, 0), DIMS(2, 3),       DIMS(3), DIMS(3, 2)};

    for (int i = 0; i < COUNT(ascending); i++) {
        dx_dims_buffer buffer;

        ck_assert_int_eq(dx_dims_append(ascending[i], ascending[0], &buffer, NULL), DX_OK);
        for (int j = 0; j < COUNT(ascending); j++) {
            dx_dims a = dx_dims_borrow(&buffer), b = ascending[j];

            ck_assert_int_eq(dx_dims_compare(a, b), (i > j) - (i < j));
            ck_assert(dx_dims_equal(a, b) == (i == j));
            ck_assert((dx_dims_hash(a) == dx_dims_hash(b)) == (i == j));
        }
    }
}
END_TEST

START_TEST(writes_over_its_argument_only_on_success)
{
    dx_dims_buffer shape = {2, {2, 3}};

    ck_assert_int_eq(dx_dims_append(DIMS(7), dx_dims_borrow(&shape), &shape, NULL), DX_OK);
    ck_assert_int_eq(dx_dims_reshape(dx_dims_borrow(&shape), DIMS(5, -1), &shape, NULL),
                     DX_ERROR_SHAPE);
    ck_assert(dx_dims_equal(dx_dims_borrow(&shape), DIMS(7, 2, 3)));
    ck_assert_int_eq(dx_dims_row_major_strides(dx_dims_borrow(&shape), &shape, NULL), DX_OK);
    ck_assert(dx_dims_equal(dx_dims_borrow(&shape), DIMS(6, 3, 1)));
}
END_TEST

START_TEST(names_the_hosts_operation)
{
    dx_dims_buffer result;
    dx_error error;
    dx_status status = dx_dims_broadcast(DIMS(5, 2), DIMS(4), &result, &error);

    ck_assert_int_eq(dx_name_operation(DX_OK, dx_string("ignored"), &error), DX_OK);
    ck_assert_int_eq(dx_name_operation(status, dx_string("ignored"), NULL), status);
    ck_assert_int_eq(dx_name_operation(status, dx_string(NULL), &error), status);
    ck_assert_int_eq(dx_name_operation(status, dx_string("add %s\n"), &error), status);
    ck_assert_str_eq(error.message,
                     "add %s\\n: cannot broadcast [5, 2] with [4]: axis 1 has sizes 2 and 4");
    ck_assert(error.axis == 1 && error.values[0] == 2 && error.values[1] == 4);
}
END_TEST

START_TEST(keeps_the_reason_after_long_shapes)
{
    dx_dims_buffer a = {.rank = DX_MAX_RANK}, b = a;
    dx_error error;

    for (int i = 0; i < DX_MAX_RANK; i++) {
        a.dims[i] = INT64_MAX;
        b.dims[i] = INT64_MAX - (i == 63);
    }
    ck_assert_int_eq(dx_dims_broadcast(dx_dims_borrow(&a), dx_dims_borrow(&b), &a, &error),
                     DX_ERROR_SHAPE);
    ck_assert_ptr_nonnull(strstr(error.message, "...: axis 63 has sizes " MAX " and "));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, answers_a_call, 0, COUNT(calls));
    tcase_add_test(tests, takes_rank_64_and_no_more);
    tcase_add_test(tests, does_not_read_a_bad_array);
    tcase_add_test(tests, orders_and_hashes_shapes);
    tcase_add_test(tests, writes_over_its_argument_only_on_success);
    tcase_add_test(tests, names_the_hosts_operation);
    tcase_add_test(tests, keeps_the_reason_after_long_shapes);
}
