/* Every value that an operator can give lies in the interval that is computed for it. */
#include "base/interval.h"

#include "support/suite.h"

static const int64_t ends[] = {
    INT64_MIN, INT64_MIN + 1, -3037000500,   -7,        -2, -1, 0, 1, 2, 3,
    8,         3037000500,    INT64_MAX - 1, INT64_MAX,
};

static bool contains(dx_interval range, int64_t value)
{
    return range.low <= value && value <= range.high;
}

static void check_point(dx_interval a, dx_interval b, int64_t x, int64_t y)
{
    int64_t value;
    bool holds = true;

    if (dx_checked_add(x, y, &value))
        holds &= contains(dx_interval_add(a, b), value);
    if (dx_checked_mul(x, y, &value)) {
        holds &= contains(dx_interval_multiply(a, b), value);
        holds &= contains(dx_interval_scale(a, y), value);
        holds &= y == 0 || contains(dx_interval_unscale(dx_interval_scale(a, y), y), x);
    }
    if (dx_checked_floordiv(x, y, &value) == DX_OK)
        holds &= contains(dx_interval_floordiv(a, b), value);
    if (dx_checked_mod(x, y, &value) == DX_OK)
        holds &= contains(dx_interval_mod(a, b), value);
    if (dx_checked_pow(x, y, &value) == DX_OK)
        holds &= contains(dx_interval_pow(a, b), value);
    if (!holds)
        ck_abort_msg("%jd in [%jd, %jd] with %jd in [%jd, %jd]", (intmax_t)x, (intmax_t)a.low,
                     (intmax_t)a.high, (intmax_t)y, (intmax_t)b.low, (intmax_t)b.high);
}

static void check_against_every_interval(dx_interval a, int64_t x)
{
    for (int low = 0; low < COUNT(ends); low++)
        for (int high = low; high < COUNT(ends); high++)
            for (int y = low; y <= high; y++)
                check_point(a, (dx_interval){ends[low], ends[high]}, x, ends[y]);
}

START_TEST(holds_every_value)
{
    for (int high = _i; high < COUNT(ends); high++)
        for (int x = _i; x <= high; x++)
            check_against_every_interval((dx_interval){ends[_i], ends[high]}, ends[x]);
}
END_TEST

START_TEST(keeps_no_bound_apart_from_a_large_one)
{
    dx_interval shifted = dx_interval_add(DX_ANY_SIZE, dx_interval_of(-5));
    dx_interval halved = dx_interval_floordiv(DX_ANY_SIZE, dx_interval_of(2));
    dx_interval squared = dx_interval_pow((dx_interval){-2, 3}, dx_interval_of(2));

    ck_assert(shifted.low == -5 && shifted.high == INT64_MAX);
    ck_assert(halved.low == 0 && halved.high == INT64_MAX);
    ck_assert(squared.low == 0 && squared.high == 9);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, holds_every_value, 0, COUNT(ends));
    tcase_add_test(tests, keeps_no_bound_apart_from_a_large_one);
}
