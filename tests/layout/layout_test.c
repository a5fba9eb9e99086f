#include "layout/cases.h"

static const text_case rules[] = {
    {"is_contiguous([], [])", "true"},
    {"is_contiguous([2, 3], null)", "true"},
    {"is_contiguous([2, 1, 3], [3, 77, 1]+5)", "true"},
    {"is_contiguous([2, 0], [7, 7])", "true"},
    {"is_contiguous([2, 3], [1, 2])",
     "STRIDES: cannot treat [2, 3] with strides [1, 2] as contiguous: axis 1 has stride 2, not 1"},
    {"is_contiguous([2, 3], [1])", "RANK: cannot treat [2, 3] with strides [1] as contiguous: the "
                                   "sizes have rank 2 and the strides rank 1"},
    {"is_contiguous([1, " HALF ", 4], [0, 4, 1])", "true"},
    {"is_contiguous([2, " HALF ", 4], [0, 4, 1])", "STRIDES:"}, /* wraps to 0 */
    {"is_contiguous([?], [1])", "DYNAMIC:"},
    {"is_fortran_contiguous([], [])", "true"},
    {"is_fortran_contiguous([2, 3], [1, 2])", "true"},
    {"is_fortran_contiguous([2, 3], null)", "STRIDES:"},

    {"is_row_major([2, 3], [3, 1])", "true"},
    {"is_row_major([0], [1])", "true"},
    {"is_row_major([1], [2])", "STRIDES:"},
    {"is_row_major([1, 2], [1, 2])", "STRIDES:"},
    {"is_row_major([1, 2], [1, 1])", "STRIDES:"},
    {"is_row_major([], [1])", "RANK:"},
    {"is_row_major([], [])", "UNSUPPORTED_RANK: cannot treat [] with strides [] as strictly "
                             "row-major: rank 0 is unsupported; the least is 1"},

    {"is_pitched([2, 3, 4], [24, 8, 1])", "true"},
    {"is_pitched([2, 3, 4], null)", "true"},
    {"is_pitched([4], [1])", "true"},
    {"is_pitched([4], [2])", "STRIDES:"},
    {"is_pitched([2, 3, 4], [25, 8, 1])", "STRIDES:"},
    {"is_pitched([3, 4], [3, 1])", "STRIDES: cannot treat [3, 4] with strides [3, 1] as pitched: "
                                   "axis 0 has stride 3, less than a row of 4"},
    {"is_pitched([3, 0], [0, 1])", "STRIDES:"},
    {"is_pitched([2, 0, 4], [0, 8, 1])", "STRIDES:"},
    {"is_pitched([], [])", "UNSUPPORTED_RANK:"},

    {"is_mergeable([2, 3], [-6, -2])", "true"},
    {"is_mergeable([2, 1, 3], [3, 77, 1])", "STRIDES:"},
    {"is_mergeable([2], [1])", "UNSUPPORTED_RANK:"},
    {"no_rule([2], [1])", "ARGUMENT:"},
};

static const text_case views[] = {
    {"copy([2, 3], null+4)", "[2, 3], [3, 1]+4"},
    {"copy([2, ?], null)", "DYNAMIC:"},
    {"copy([1, " HALF ", 2], null)", "OVERFLOW:"},

    {"transpose([2, 3, 4], null+7)", "[2, 4, 3], [12, 1, 4]+7"},
    {"transpose([5], [2])", "[5], [2]"},
    {"transpose([], [])", "[], []"},
    {"swap_axes([2, 3, 4], null, 0, -1)", "[4, 3, 2], [1, 4, 12]"},
    {"swap_axes([2, 3], null, 1, -1)", "[2, 3], [3, 1]"},
    {"swap_axes([2, 3], null, 0, 2)", "AXIS:"},
    {"permute([2, 3, 4], null+1, [2, 0, -2])", "[4, 2, 3], [1, 12, 4]+1"},
    {"permute([2, 3], null, [0])", "RANK: cannot permute [2, 3] by [0]: expected 2 axes, found 1"},
    {"permute([2, 3], null, [0, -2])", "AXIS:"},

    {"broadcast_to([3, 1], [2, 1]+4, [5, 3, 2])", "[5, 3, 2], [0, 2, 0]+4"},
    {"broadcast_to([1, 1], [7, 9], [1, 0])", "[1, 0], [7, 0]"},
    {"broadcast_to([2], [1]+3, [4, 1])", "SHAPE: cannot broadcast [2] with strides [1] at offset 3 "
                                         "to [4, 1]: axis 1 has sizes 2 and 1"},
    {"broadcast_to([1, 2], null, [2])", "RANK:"},
    {"broadcast_to([1], null, [?])", "DYNAMIC:"},

    {"view([4, 6], [12, 2]+1, [-1, 3])", "[8, 3], [6, 2]+1"},
    {"view([6], [-1]+5, [2, 3])", "[2, 3], [-3, -1]+5"},
    {"view([6], [2], [1, 6, 1])", "[1, 6, 1], [12, 2, 2]"},
    {"view([], [], [1, 1])", "[1, 1], [1, 1]"},
    {"view([0, 3], [7, 9], [0, 3])", "[0, 3], [7, 9]"},
    {"view([0, 3], [7, 9], [2, 0, 5])", "[2, 0, 5], [5, 5, 1]"},
    {"view([2, 3], [1, 2], [6])", "STRIDES: cannot view [2, 3] with strides [1, 2] as [6]: a copy "
                                  "is needed, as new axis 0 would not be evenly spaced"},
    {"view([2, 3], null, [4])", "SHAPE:"},
    {"view([4], [" HALF "], [2, 2])", "OVERFLOW:"},
    {"view([2, 4], [0, " HALF "], [8])", "STRIDES:"}, /* the run's length wraps to 0 */

    {"merge([2, 3, 4], [24, 8, 2]+5)", "[24], [2]+5"},
    {"merge([2, 3], [4, 1])",
     "STRIDES: cannot merge the axes of [2, 3] with strides [4, 1]: axis 0 has stride 4, not 3"},
    {"merge([6], [1])", "UNSUPPORTED_RANK:"},
    {"merge([" HALF ", 4], [0, 0])", "OVERFLOW:"},
    {"merge([" HALF ", 4, 0], [0, 0, 1])", "[0], [1]"},
    {"coalesce([2, 3, 4, 5], [300, 100, 5, 1]+9)", "[6, 20], [100, 1]+9"},
    {"coalesce([2, 3], [1, 2])", "[2, 3], [1, 2]"},
    {"coalesce([], []+2)", "[], []+2"},

    {"at([2, 4], [8, 2]+1, 0, 1)", "[4], [2]+9"},
    {"at([2, 4], [8, -2], -1, 3)", "[2], [8]-6"},
    {"at([2], null, 0, 2)", "RANGE:"},
    {"at([2], null, 0, -1)", "RANGE:"},
    {"at([2], null, 1, 0)", "AXIS:"},
    {"at([2], [1]+" MAX ", 0, 1)", "OVERFLOW:"},
    {"at([3], [" HALF "], 0, 2)", "OVERFLOW:"},

    {"select([2, 8], null, 1, 1, 8, 2)", "[2, 4], [8, 2]+1"},
    {"select([5], [2], 0, " MAX ", " MIN ", -1)", "[5], [-2]+8"},
    {"select([5], [2]+1, 0, 4, 2, 1)", "[0], [2]+1"},
    {"select([5], [2], 0, 1, 5, " MAX ")", "[1], [2]+2"},
    {"select([5], [2], 0, -1, " MIN ", " MIN ")", "[1], [2]+8"},
    {"select([" MAX "], [1], 0, " MAX ", " MIN ", -1)", "[" MAX "], [-1]+9223372036854775806"},
    {"select([3], [" HALF "], 0, 0, 3, 2)", "OVERFLOW:"},
    {"select([5], null, 0, 0, 5, 0)", "DOMAIN: cannot select from [5]: the step on axis 0 is 0"},
};

static const text_case positions[] = {
    {"bounds([2, 4], [8, -2]+1)", "[-5, 9]"},
    {"bounds([], []+3)", "[3, 3]"},
    {"bounds([0, " MAX "], [1, " MAX "]+3)", "[0, -1]"},
    {"bounds([2, 2], [" MAX ", " MIN "])", "[" MIN ", " MAX "]"},
    {"bounds([2], [" MAX "]+1)", "OVERFLOW:"},
    {"bounds([2], [" MIN "]-1)", "OVERFLOW:"},
    {"bounds([3], [" HALF "])", "OVERFLOW:"},

    {"position([2, 4], [8, 2]+1, [1, 1])", "11"},
    {"position([2, 4], null, [2, 0])", "RANGE:"},
    {"position([2, 4], null, [1])", "RANK:"},
    {"position([3], [" HALF "], [2])", "OVERFLOW:"},

    {"walk([2, 3], [1, -2]+4)", "4 2 0 5 3 1"},
    {"walk([], []+7)", "7"},
    {"walk([2, 0], null)", ""},
    {"walk([2, 2], [" MAX ", " MIN "])", "0 " MIN " " MAX " -1"},
    {"walk([3], [" HALF "])", "OVERFLOW:"},

    {"locate([2, 4], [8, 2]+1, 11)", "[1, 1]"},
    {"locate([2, 1, 3], [1, 0, -2]+4, 1)", "[1, 0, 2]"},
    {"locate([], []+7, 7)", "[]"},
    {"locate([2, 2], [" MAX ", " MIN "], " MAX ")", "[1, 0]"},
    {"locate([2, 2], [" MAX ", " MIN "], -1)", "[1, 1]"},
    {"locate([2, 2], [10, 1], 2)",
     "RANGE: cannot locate position 2 in [2, 2] with strides [10, 1]: it falls in a gap"},
    {"locate([0], null, 0)", "RANGE:"},
    {"locate([2], [0], 0)", "STRIDES:"},
    {"locate([2, 3], [3, 2], 0)", "STRIDES:"},
    {"locate([2, 3], [4, 2], 0)", "STRIDES:"},
    {"locate([2, 3], [5, 2], 5)", "[1, 0]"},
};

START_TEST(checks_a_rule)
{
    expect_call(rules[_i]);
}
END_TEST

START_TEST(makes_a_view)
{
    expect_call(views[_i]);
}
END_TEST

START_TEST(finds_positions)
{
    expect_call(positions[_i]);
}
END_TEST

START_TEST(orders_and_hashes_layouts)
{
    const dx_dims null = {NULL, 0};
    const struct {
        int place;
        dx_layout layout;
    } keys[] = {
        {0, {DIMS(DX_DYNAMIC), null, 0}}, {1, {DIMS(DX_DYNAMIC), DIMS(1), 0}},
        {2, {DIMS(2, 3), DIMS(1, 2), 9}}, {3, {DIMS(2, 3), DIMS(3, 1), -1}},
        {4, {DIMS(2, 3), DIMS(3, 1), 0}}, {4, {DIMS(2, 3), null, 0}},
        {5, {DIMS(3, 1), DIMS(2, 3), 0}},
    };

    for (int i = 0; i < COUNT(keys); i++) {
        for (int j = 0; j < COUNT(keys); j++) {
            dx_layout a = keys[i].layout, b = keys[j].layout;
            int order = (keys[i].place > keys[j].place) - (keys[i].place < keys[j].place);

            ck_assert_int_eq(dx_layout_compare(a, b), order);
            ck_assert(dx_layout_equal(a, b) == (order == 0));
            ck_assert((dx_layout_hash(a) == dx_layout_hash(b)) == (order == 0));
        }
    }
}
END_TEST

START_TEST(chains_views_in_one_buffer)
{
    dx_layout_buffer x = {2, 5, {2, 3}, {3, 1}};

    ck_assert_int_eq(dx_layout_transpose(dx_layout_borrow(&x), &x, NULL), DX_OK);
    ck_assert_int_eq(dx_layout_view(dx_layout_borrow(&x), DIMS(6), &x, NULL), DX_ERROR_STRIDES);
    ck_assert_int_eq(dx_layout_broadcast(dx_layout_borrow(&x), DIMS(4, 3, 2), &x, NULL), DX_OK);
    ck_assert_int_eq(dx_layout_permute(dx_layout_borrow(&x), DIMS(2, 0, 1), &x, NULL), DX_OK);
    ck_assert(dx_layout_equal(dx_layout_borrow(&x), (dx_layout){DIMS(2, 4, 3), DIMS(3, 0, 1), 5}));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, checks_a_rule, 0, COUNT(rules));
    tcase_add_loop_test(tests, makes_a_view, 0, COUNT(views));
    tcase_add_loop_test(tests, finds_positions, 0, COUNT(positions));
    tcase_add_test(tests, orders_and_hashes_layouts);
    tcase_add_test(tests, chains_views_in_one_buffer);
}
