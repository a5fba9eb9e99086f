#include "base/writer.h"
#include "layout/cases.h"
#include "support/random.h"

typedef enum form { SHAPE, EXTENT, POINT, REGION } form;

enum { MOST_TEXT = 4096 };

static dx_error error;

/* Parses with the least room for labels that the header promises is enough. */
static const char *reprinted(form kind, const char *string)
{
    static char printed[MOST_TEXT];
    char labels[MOST_TEXT];
    dx_text text = dx_string(string);
    dx_dims_buffer shape;
    dx_point point;
    dx_region region;
    dx_status status = DX_OK;

    if (kind == SHAPE && (status = dx_dims_parse(text, &shape, &error)) == DX_OK)
        dx_dims_print(dx_dims_borrow(&shape), printed, MOST_TEXT);
    else if (kind == EXTENT &&
             (status = dx_extent_parse(text, labels, text.length, &point.extent, &error)) == DX_OK)
        dx_extent_print(&point.extent, printed, MOST_TEXT);
    else if (kind == POINT &&
             (status = dx_point_parse(text, labels, text.length, &point, &error)) == DX_OK)
        dx_point_print(&point, printed, MOST_TEXT);
    else if (kind == REGION &&
             (status = dx_region_parse(text, labels, text.length, &region, &error)) == DX_OK)
        dx_region_print(&region, printed, MOST_TEXT);
    else
        return concrete_failure(status, &error);
    return printed;
}

static const struct {
    form kind;
    const char *text, *expected; /* NULL for the text itself */
} texts[] = {
    {SHAPE, "[1, ?, 768]", NULL},
    {SHAPE, "[]", NULL},
    {SHAPE, "[" MAX "]", NULL},
    {SHAPE, "\xEF\xBB\xBF [\t3,\xC2\xA0?,]\r\n", "[3, ?]"},
    {SHAPE, "[9223372036854775808]", "OVERFLOW:"},
    {SHAPE, "[-1]",
     "SYNTAX: cannot parse \"[-1]\" as a shape: expected a size or \"?\", found \"-\""},
    {SHAPE, "[3×4]",
     "SYNTAX: cannot parse \"[3×4]\" as a shape: expected \",\" or \"]\", found \"×\", which is "
     "not ASCII"},
    {SHAPE, "\xFF",
     "SYNTAX: cannot parse \"\\xff\" as a shape: expected \"[\", found \"\\xff\", which is not "
     "UTF-8"},
    {SHAPE, "", "SYNTAX: cannot parse \"\" as a shape: expected \"[\", found the end"},
    {SHAPE, "[1", "SYNTAX:"},
    {SHAPE, "[,]", "SYNTAX:"},
    {SHAPE, "[1 2]", "SYNTAX:"},
    {SHAPE, "[1] 2", "SYNTAX:"},

    {EXTENT, "{host: 2, gpu: 8}", NULL},
    {EXTENT, "{host=2,gpu=8}", "{host: 2, gpu: 8}"},
    {EXTENT, "{}", NULL},
    {EXTENT, "{0: 0, _1: 1}", NULL},
    {EXTENT, "{\"\": 1, \"a b\": 2, \"é\": 3, \"\\\"\\\\\\n\\r\\t\\x00\\x7f\\xff\": 4}", NULL},
    {EXTENT, "{\"\\x4A\": 1}", "{J: 1}"},
    {EXTENT, "{a: 1, \"a\": 2}", "NAME:"},
    {EXTENT, "{a: ?}", "SYNTAX:"},
    {EXTENT, "{a 1}", "SYNTAX:"},
    {EXTENT, "{a: 1", "SYNTAX:"},
    {EXTENT, "{é: 1}", "SYNTAX:"},
    {EXTENT, "{\"a: 1}", "SYNTAX:"},
    {EXTENT, "{\"\xC3\": 1}", "SYNTAX:"},
    {EXTENT, "{\"\\q\": 1}", "SYNTAX:"},
    {EXTENT, "{\"\\x4\": 1}", "SYNTAX:"},
    {EXTENT, "{\"\\", "SYNTAX:"},

    {POINT, "host=1/2,gpu=3/8", NULL},
    {POINT, "", NULL},
    {POINT, " 7 = 1 / 2 , ", "7=1/2"},
    {POINT, "a=2/2",
     "RANGE: cannot parse \"a=2/2\" as a point: coordinate 2 is outside axis a, of size 2"},
    {POINT, "a=0/0", "RANGE:"},
    {POINT, "a=2/3,b=0/" HALF, "OVERFLOW:"},
    {POINT, "host", "SYNTAX:"},
    {POINT, "a:1/2", "SYNTAX:"},
    {POINT, "a=1", "SYNTAX:"},

    {REGION, "1+host=2/8,gpu=4/2", NULL},
    {REGION, "", NULL},
    {REGION, "5+", NULL},
    {REGION, "0+a=0/0", "a=0/0"},
    {REGION, "1=2/1", NULL},
    {REGION, "1+2=3/-4", NULL},
    {REGION, "99999999999999999999=1/1", NULL},
    {REGION, MIN "+a=1/" MIN, NULL},
    {REGION, "-9223372036854775809+", "OVERFLOW:"},
    {REGION, "1+a=2/" MAX, "OVERFLOW:"},
    {REGION, "a=1/1,a=1/1", "NAME:"},
    {REGION, "a=-1/1", "SYNTAX:"},
    {REGION, "a=2/−1",
     "SYNTAX: cannot parse \"a=2/−1\" as a region: expected a stride, found \"−\", which is not "
     "ASCII"},
    {REGION, "+a=1/1", "SYNTAX:"},
    {REGION, "-1=1/1", "SYNTAX:"},
    {REGION, "a=1/1 b", "SYNTAX:"},
};

START_TEST(parses_and_prints)
{
    const char *text = texts[_i].text;
    expect_text(text, reprinted(texts[_i].kind, text),
                texts[_i].expected ? texts[_i].expected : text);
}
END_TEST

START_TEST(says_where_the_fault_is)
{
    expect_text("an extent", reprinted(EXTENT, "{a: 1,\n \"é\": ×}"), "SYNTAX:");
    ck_assert(error.span.offset == 14 && error.span.length == 2);
    ck_assert(error.span.line == 2 && error.span.column == 7);
}
END_TEST

START_TEST(parses_rank_64_and_no_more)
{
    char text[MOST_TEXT];
    dx_writer writer = dx_writer_on(text, sizeof text);

    for (int axis = 0; axis < DX_MAX_RANK; axis++)
        dx_write_format(&writer, "%s%d=1/1", axis > 0 ? "," : "", axis);
    ck_assert_str_eq(reprinted(REGION, text), text);
    dx_write(&writer, ",last=1/1");
    ck_assert_ptr_nonnull(strstr(reprinted(REGION, text), "rank 65 is past the limit of 64"));
}
END_TEST

START_TEST(keeps_labels_in_the_hosts_memory)
{
    char text[] = "{ab: 1, \"c\\n\": 2}", labels[6];
    dx_extent extent;

    ck_assert_int_eq(dx_extent_parse(dx_string(text), labels, 5, &extent, NULL), DX_ERROR_ARGUMENT);
    ck_assert_int_eq(dx_extent_parse(dx_string("{}"), NULL, 0, &extent, NULL), DX_OK);
    ck_assert_int_eq(dx_extent_parse(dx_string(text), labels, 6, &extent, NULL), DX_OK);
    memset(text, 0, sizeof text);
    ck_assert_str_eq(extent.labels[0].data, "ab");
    ck_assert_str_eq(extent.labels[1].data, "c\n");
}
END_TEST

START_TEST(prints_like_snprintf)
{
    char text[4];

    ck_assert_uint_eq(dx_dims_print(DIMS(10, 20), NULL, 0), 8);
    ck_assert_uint_eq(dx_dims_print(DIMS(10, 20), text, sizeof text), 8);
    ck_assert_str_eq(text, "[10");
}
END_TEST

enum { MOST_AXES = 4, MOST_LABEL = 4 };

/* Its labels may repeat, and are made of the bytes that the forms give a meaning. */
static dx_region random_region(uint64_t *seed, char (*labels)[MOST_LABEL])
{
    static const char bytes[] = "a_019x+-=:,/{}\"\\ \n\0\xC3\xA9\xC2\xA0\xEF\xBB\xBF";
    dx_region region = {.extent.rank = (size_t)random_between(seed, 0, MOST_AXES)};

    region.offset = random_between(seed, -2, 2);
    for (size_t axis = 0; axis < region.extent.rank; axis++) {
        for (int i = 0; i < MOST_LABEL; i++)
            labels[axis][i] = bytes[random_between(seed, 0, COUNT(bytes) - 1)];
        region.extent.labels[axis] =
            (dx_text){labels[axis], (size_t)random_between(seed, 0, MOST_LABEL)};
        region.extent.sizes[axis] = random_between(seed, 0, 11);
        region.strides[axis] = random_between(seed, -11, 11);
    }
    return region;
}

START_TEST(parses_back_all_that_it_prints)
{
    uint64_t seed = 1;
    int points = 0;

    for (int round = 0; round < 5000; round++) {
        char labels[MOST_AXES][MOST_LABEL], printed[MOST_TEXT], room[MOST_TEXT];
        dx_region region = random_region(&seed, labels), parsed;
        dx_point point, parsed_point;
        dx_text text = {printed, 0};

        if (dx_region_make(region.extent.labels, dx_region_layout(&region), &region, NULL) != DX_OK)
            continue;
        text.length = dx_region_print(&region, printed, sizeof printed);
        ck_assert_msg(dx_region_parse(text, room, text.length, &parsed, NULL) == DX_OK &&
                          dx_region_equal(&parsed, &region),
                      "%s", printed);
        text.length = dx_extent_print(&region.extent, printed, sizeof printed);
        ck_assert_msg(dx_extent_parse(text, room, text.length, &parsed.extent, NULL) == DX_OK &&
                          dx_extent_equal(&parsed.extent, &region.extent),
                      "%s", printed);
        if (dx_point_from_index(&region.extent, random_between(&seed, 0, 20), &point, NULL) !=
            DX_OK)
            continue;
        text.length = dx_point_print(&point, printed, sizeof printed);
        ck_assert_msg(dx_point_parse(text, room, text.length, &parsed_point, NULL) == DX_OK &&
                          dx_point_equal(&parsed_point, &point),
                      "%s", printed);
        points++;
    }
    ck_assert_int_gt(points, 1000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, parses_and_prints, 0, COUNT(texts));
    tcase_add_test(tests, says_where_the_fault_is);
    tcase_add_test(tests, parses_rank_64_and_no_more);
    tcase_add_test(tests, keeps_labels_in_the_hosts_memory);
    tcase_add_test(tests, prints_like_snprintf);
    tcase_add_test(tests, parses_back_all_that_it_prints);
}
