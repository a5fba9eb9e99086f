#include "layout/cases.h"

static dx_error error;

#define EXPECT_FAILURE(call, expected) expect_text(#call, concrete_failure(call, &error), expected)

static dx_extent mesh(void)
{
    dx_text labels[] = {dx_string("host"), dx_string("gpu")};
    dx_extent extent;

    ck_assert_int_eq(dx_extent_make(labels, DIMS(2, 8), &extent, NULL), DX_OK);
    return extent;
}

/* Its labels last until the next call. */
static dx_region region_of(const char *text)
{
    static char labels[256];
    dx_region region;

    ck_assert_int_eq(dx_region_parse(dx_string(text), labels, sizeof labels, &region, NULL), DX_OK);
    return region;
}

static const char *shown(dx_status status, const dx_region *region)
{
    static char text[256];

    if (status != DX_OK)
        return concrete_failure(status, &error);
    dx_region_print(region, text, sizeof text);
    return text;
}

START_TEST(reads_an_extent)
{
    dx_extent extent = mesh();
    dx_region region;
    int64_t size = 0;
    size_t axis = 0;

    ck_assert_int_eq(dx_extent_size(&extent, dx_string("gpu"), &size, NULL), DX_OK);
    ck_assert_int_eq(dx_extent_axis(&extent, dx_string("gpu"), &axis, NULL), DX_OK);
    ck_assert(size == 8 && axis == 1);
    ck_assert_int_eq(dx_dims_count(dx_extent_dims(&extent), &size, NULL), DX_OK);
    ck_assert_int_eq(size, 16);
    ck_assert_str_eq(shown(dx_extent_region(&extent, &region, &error), &region),
                     "host=2/8,gpu=8/1");
    ck_assert(dx_extent_equal(&region.extent, &extent));
    EXPECT_FAILURE(
        dx_extent_size(&extent, dx_string("cpu"), &size, &error),
        "NAME: cannot find an axis of {host: 2, gpu: 8}: there is no label cpu, only host, gpu");
}
END_TEST

START_TEST(has_one_element_with_no_axes)
{
    dx_extent extent = {0};
    dx_region region;
    dx_point point;

    ck_assert_int_eq(dx_point_from_index(&extent, 0, &point, NULL), DX_OK);
    ck_assert_int_eq(dx_point_from_index(&extent, 1, &point, NULL), DX_ERROR_RANGE);
    ck_assert_str_eq(shown(dx_extent_region(&extent, &region, &error), &region), "");
    ck_assert_int_eq(dx_region_locate(&region, 0, &point, NULL), DX_OK);
    EXPECT_FAILURE(dx_region_at(&region, dx_string("a"), 0, &region, &error),
                   "NAME: cannot fix an axis of a region with no axes: there is no label a");
}
END_TEST

START_TEST(refuses_bad_labels_and_sizes)
{
    dx_text twice[] = {dx_string("a"), dx_string("a")};
    dx_extent extent;
    dx_region region;

    EXPECT_FAILURE(dx_extent_make(twice, DIMS(2, 3), &extent, &error),
                   "NAME: cannot label [2, 3]: the label a is repeated");
    EXPECT_FAILURE(dx_extent_make(twice, DIMS(DX_DYNAMIC), &extent, &error), "DYNAMIC:");
    EXPECT_FAILURE(dx_extent_make(NULL, DIMS(2), &extent, &error), "ARGUMENT:");
    EXPECT_FAILURE(dx_region_make(twice, (dx_layout){DIMS(2), DIMS(1), INT64_MAX}, &region, &error),
                   "OVERFLOW:");
    ck_assert_str_eq(
        shown(dx_region_make(twice, (dx_layout){DIMS(2), {NULL, 0}, 3}, &region, &error), &region),
        "3+a=2/1");
}
END_TEST

START_TEST(checks_values_that_the_host_changed)
{
    dx_point point = {mesh(), 16};
    dx_region region = region_of("a=2/1");
    dx_dims_buffer coordinates;
    char text[32];

    EXPECT_FAILURE(dx_point_coordinates(&point, &coordinates, &error), "RANGE:");
    dx_point_print(&point, text, sizeof text);
    ck_assert_str_eq(text, "host=?/2,gpu=?/8");
    region.offset = INT64_MAX;
    EXPECT_FAILURE(dx_region_locate(&region, 0, &point, &error), "OVERFLOW:");
    point = (dx_point){.extent.rank = DX_MAX_RANK + 1};
    EXPECT_FAILURE(dx_point_coordinates(&point, &coordinates, &error), "LIMIT:");
}
END_TEST

START_TEST(converts_points_both_ways)
{
    dx_extent extent = mesh();
    dx_point a, b;
    dx_dims_buffer coordinates;
    int64_t gpu = 0;
    char text[32];

    ck_assert_int_eq(dx_point_from_index(&extent, 11, &a, NULL), DX_OK);
    ck_assert_int_eq(dx_point_from_coordinates(&extent, DIMS(1, 3), &b, NULL), DX_OK);
    ck_assert(dx_point_equal(&a, &b));
    dx_point_print(&a, text, sizeof text);
    ck_assert_str_eq(text, "host=1/2,gpu=3/8");
    ck_assert_int_eq(dx_point_coordinates(&a, &coordinates, NULL), DX_OK);
    ck_assert(dx_dims_equal(dx_dims_borrow(&coordinates), DIMS(1, 3)));
    ck_assert_int_eq(dx_point_coordinate(&a, dx_string("gpu"), &gpu, NULL), DX_OK);
    ck_assert_int_eq(gpu, 3);

    EXPECT_FAILURE(dx_point_coordinate(&a, dx_string("cpu"), &gpu, &error), "NAME:");
    EXPECT_FAILURE(dx_point_from_index(&extent, 16, &b, &error),
                   "RANGE: cannot make a point of {host: 2, gpu: 8}: index 16 is not below the "
                   "element count, 16");
    EXPECT_FAILURE(dx_point_from_coordinates(&extent, DIMS(1, 8), &b, &error),
                   "RANGE: cannot make the point [1, 8] of {host: 2, gpu: 8}: coordinate 8 is "
                   "outside axis gpu, of size 8");
    EXPECT_FAILURE(dx_point_from_coordinates(&extent, DIMS(1), &b, &error), "RANK:");
    b.index++;
    ck_assert(!dx_point_equal(&a, &b));
}
END_TEST

static const struct {
    const char *region, *label;
    int64_t start, stop, step;
    const char *expected;
} selections[] = {
    {"host=2/8,gpu=8/1", "gpu", 1, 8, 2, "1+host=2/8,gpu=4/2"},
    {"host=2/8,gpu=8/1", "host", -1, INT64_MIN, -1, "8+host=2/-8,gpu=8/1"},
    {"host=2/8,gpu=8/1", "gpu", 9, 99, 1, "host=2/8,gpu=0/1"},
    {"a=2/1", "a", 0, 2, 0, "DOMAIN: cannot select from a=2/1: the step on axis a is 0"},
    {"a=2/1", "b c", 0, 2, 1, "NAME: cannot select from a=2/1: there is no label \"b c\", only a"},
    {"a=3/-" HALF, "a", 2, INT64_MIN, -1, "OVERFLOW:"},
};

START_TEST(selects_by_label)
{
    dx_region region = region_of(selections[_i].region);
    dx_status status =
        dx_region_select(&region, dx_string(selections[_i].label), selections[_i].start,
                         selections[_i].stop, selections[_i].step, &region, &error);

    expect_text(selections[_i].region, shown(status, &region), selections[_i].expected);
}
END_TEST

START_TEST(fixes_axes_by_label)
{
    dx_region region = region_of("1+a=2/100,b=3/10,c=4/1"), result;
    dx_text labels[] = {dx_string("c"), dx_string("a"), dx_string("b"), dx_string("b")};

    ck_assert_str_eq(shown(dx_region_at(&region, labels[2], 2, &result, &error), &result),
                     "21+a=2/100,c=4/1");
    ck_assert_str_eq(
        shown(dx_region_at_each(&region, labels, DIMS(3, 1, 2), &result, &error), &result), "124+");
    EXPECT_FAILURE(dx_region_at_each(&region, labels + 2, DIMS(0, 0), &result, &error), "NAME:");
    EXPECT_FAILURE(dx_region_at_each(&region, NULL, DIMS(0), &result, &error), "ARGUMENT:");
    EXPECT_FAILURE(dx_region_at(&region, labels[0], 4, &result, &error),
                   "RANGE: cannot fix an axis of 1+a=2/100,b=3/10,c=4/1: coordinate 4 is outside "
                   "axis c, of size 4");
    ck_assert_str_eq(
        shown(dx_region_at_each(&region, labels, DIMS(3, 1), &region, &error), &region),
        "104+b=3/10");
}
END_TEST

START_TEST(locates_a_position)
{
    dx_region region = region_of("1+host=2/8,gpu=4/2");
    dx_point point;
    char text[32];

    ck_assert_int_eq(dx_region_locate(&region, 11, &point, NULL), DX_OK);
    ck_assert_int_eq(point.index, 5);
    dx_point_print(&point, text, sizeof text);
    ck_assert_str_eq(text, "host=1/2,gpu=1/4");
    EXPECT_FAILURE(dx_region_locate(&region, 10, &point, &error),
                   "RANGE: cannot locate position 10 in 1+host=2/8,gpu=4/2: it falls in a gap");
    EXPECT_FAILURE(
        dx_region_locate(&region, 0, &point, &error),
        "RANGE: cannot locate position 0 in 1+host=2/8,gpu=4/2: its positions run from 1 to 15");
    EXPECT_FAILURE(dx_region_locate(&region, 17, &point, &error), "RANGE:");
    region = region_of("a=2/3,b=3/2");
    EXPECT_FAILURE(dx_region_locate(&region, 0, &point, &error),
                   "STRIDES: cannot locate position 0 in a=2/3,b=3/2: axis a, with stride 3, "
                   "interleaves or repeats positions");
}
END_TEST

static const char *const different_regions[] = {
    "a=2/3,b=3/1", "1+a=2/3,b=3/1", "a=2/4,b=3/1", "a=2/3,b=2/1",
    "a=2/3,c=3/1", "b=3/1,a=2/3",   "a=2/3",
};

START_TEST(compares_regions)
{
    dx_text labels[] = {dx_string("a"), dx_string("b")};
    dx_region first, other = region_of(different_regions[_i]);

    ck_assert_int_eq(dx_region_make(labels, (dx_layout){DIMS(2, 3), {NULL, 0}, 0}, &first, NULL),
                     DX_OK);
    ck_assert(dx_region_equal(&first, &other) == (_i == 0));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, reads_an_extent);
    tcase_add_test(tests, has_one_element_with_no_axes);
    tcase_add_test(tests, refuses_bad_labels_and_sizes);
    tcase_add_test(tests, checks_values_that_the_host_changed);
    tcase_add_test(tests, converts_points_both_ways);
    tcase_add_loop_test(tests, selects_by_label, 0, COUNT(selections));
    tcase_add_test(tests, fixes_axes_by_label);
    tcase_add_test(tests, locates_a_position);
    tcase_add_loop_test(tests, compares_regions, 0, COUNT(different_regions));
}
