/* Seeded random layouts, against the plain list of their positions. */
#include <stdlib.h>

#include "base/error.h"
#include "layout/cases.h"
#include "support/random.h"

enum { ROUNDS = 10000, MOST_AXES = 4, MOST_SIZE = 4, MOST_ELEMENTS = 1024 };

typedef struct listing {
    int64_t count, positions[MOST_ELEMENTS];
} listing;

static uint64_t seed;
static dx_layout_buffer subject, result;
static dx_layout layout;
static listing all;

/* Check records every assertion that passes, which is slow, so this one speaks only to fail. */
#define EXPECT(condition) ((condition) ? (void)0 : fail_on_subject(#condition))

static void fail_on_subject(const char *condition)
{
    char text[256];
    dx_writer writer = dx_writer_on(text, sizeof text);

    dx_write_dims(&writer, layout.sizes);
    dx_write_dims(&writer, layout.strides);
    ck_abort_msg("%s fails for %s%+" PRId64, condition, text, layout.offset);
}

static int64_t pick(int64_t low, int64_t high)
{
    return random_between(&seed, low, high);
}

static int64_t coordinate_of(const dx_layout_buffer *of, int64_t index, size_t axis)
{
    for (size_t inner = axis + 1; inner < of->rank; inner++)
        index /= of->sizes[inner];
    return index % of->sizes[axis];
}

static void enumerate(const dx_layout_buffer *of, listing *list)
{
    list->count = 1;
    for (size_t axis = 0; axis < of->rank; axis++)
        list->count *= of->sizes[axis];
    for (int64_t index = 0; index < list->count; index++) {
        list->positions[index] = of->offset;
        for (size_t axis = 0; axis < of->rank; axis++)
            list->positions[index] += coordinate_of(of, index, axis) * of->strides[axis];
    }
}

static bool has_positions(const dx_layout_buffer *view, const listing *expected)
{
    listing found;

    enumerate(view, &found);
    return found.count == expected->count &&
           memcmp(found.positions, expected->positions, (size_t)found.count * sizeof(int64_t)) == 0;
}

/* Most strides nest, so that views and merges often succeed. */
static void next_subject(int64_t least_rank)
{
    int64_t dense = 1;

    subject.rank = (size_t)pick(least_rank, MOST_AXES);
    subject.offset = pick(-9, 9);
    for (size_t axis = subject.rank; axis-- > 0;) {
        subject.sizes[axis] = pick(0, 15) == 0 ? 0 : pick(1, MOST_SIZE);
        subject.strides[axis] = pick(0, 2) == 0 ? pick(-12, 12) : dense;
        dense = subject.strides[axis] * subject.sizes[axis];
    }
    layout = dx_layout_borrow(&subject);
    enumerate(&subject, &all);
}

static dx_dims_buffer coordinates_of(const dx_layout_buffer *of, int64_t index)
{
    dx_dims_buffer coordinates = {.rank = of->rank};

    for (size_t axis = 0; axis < of->rank; axis++)
        coordinates.dims[axis] = coordinate_of(of, index, axis);
    return coordinates;
}

START_TEST(walks_and_bounds_every_position)
{
    for (int round = 0; round < ROUNDS; round++) {
        dx_layout_cursor cursor;
        int64_t position, lowest, highest, low = INT64_MAX, high = INT64_MIN;

        next_subject(0);
        EXPECT(dx_layout_begin(layout, &cursor, NULL) == DX_OK);
        for (int64_t index = 0; index < all.count; index++) {
            dx_dims_buffer expected = coordinates_of(&subject, index);
            dx_dims coordinates = {cursor.coordinates, subject.rank};

            EXPECT(dx_layout_next(&cursor, &position) && position == all.positions[index]);
            EXPECT(dx_dims_equal(coordinates, dx_dims_borrow(&expected)));
            EXPECT(dx_layout_position(layout, coordinates, &position, NULL) == DX_OK);
            EXPECT(position == all.positions[index]);
            low = position < low ? position : low;
            high = position > high ? position : high;
        }
        EXPECT(!dx_layout_next(&cursor, &position) && !dx_layout_next(&cursor, &position));
        EXPECT(dx_layout_bounds(layout, &lowest, &highest, NULL) == DX_OK);
        EXPECT(all.count == 0 ? lowest > highest : lowest == low && highest == high);
    }
}
END_TEST

static bool subject_interleaves(void)
{
    for (size_t axis = 0; axis < subject.rank; axis++) {
        int64_t span = 0, stride = llabs(subject.strides[axis]);

        for (size_t other = 0; other < subject.rank; other++)
            if (other != axis && llabs(subject.strides[other]) <= stride)
                span += llabs(subject.strides[other]) * (subject.sizes[other] - 1);
        if (subject.sizes[axis] > 1 && stride <= span)
            return true;
    }
    return false;
}

START_TEST(locates_exactly_the_positions_listed)
{
    for (int round = 0; round < 4 * ROUNDS; round++) {
        next_subject(0);
        int64_t position = all.count > 0 ? all.positions[pick(0, all.count - 1)] : 0, index = 0;
        dx_dims_buffer found;

        position += pick(-1, 1);
        while (index < all.count && all.positions[index] != position)
            index++;
        dx_status status = dx_layout_locate(layout, position, &found, NULL);
        if (all.count > 0 && subject_interleaves()) {
            EXPECT(status == DX_ERROR_STRIDES);
        } else if (index == all.count) {
            EXPECT(status == DX_ERROR_RANGE);
        } else {
            dx_dims_buffer expected = coordinates_of(&subject, index);
            EXPECT(status == DX_OK &&
                   dx_dims_equal(dx_dims_borrow(&found), dx_dims_borrow(&expected)));
        }
    }
}
END_TEST

/* Sizes with the subject's count, and the only strides that could list its positions. */
static dx_layout_buffer random_target(void)
{
    dx_layout_buffer target = {.rank = (size_t)pick(1, MOST_AXES), .offset = subject.offset};
    int64_t inner = 1;

    for (size_t axis = target.rank; axis-- > 0;) {
        int64_t rest = all.count / inner, size = axis == 0 ? rest : pick(1, 8);

        while (rest > 0 && rest % size != 0)
            size--;
        target.sizes[axis] = size;
        target.strides[axis] = inner < all.count ? all.positions[inner] - subject.offset : 0;
        inner *= size;
    }
    return target;
}

START_TEST(views_whenever_some_strides_would_do)
{
    int copies = 0;

    for (int round = 0; round < 4 * ROUNDS; round++) {
        next_subject(0);
        dx_layout_buffer target = random_target();
        dx_dims sizes = dx_layout_borrow(&target).sizes;
        dx_status status = dx_layout_view(layout, sizes, &result, NULL);

        EXPECT(status == (has_positions(&target, &all) ? DX_OK : DX_ERROR_STRIDES));
        EXPECT(status != DX_OK || has_positions(&result, &all));
        EXPECT(status != DX_OK || dx_dims_equal(dx_layout_borrow(&result).sizes, sizes));
        copies += status != DX_OK;
    }
    ck_assert(copies > ROUNDS / 4 && copies < 3 * ROUNDS);
}
END_TEST

START_TEST(merges_without_moving_an_element)
{
    for (int round = 0; round < ROUNDS; round++) {
        next_subject(0);
        size_t runs = subject.rank;
        for (size_t axis = 1; axis < subject.rank; axis++)
            runs -= subject.strides[axis - 1] == subject.strides[axis] * subject.sizes[axis];

        EXPECT(dx_layout_coalesce(layout, &result, NULL) == DX_OK);
        EXPECT(result.rank == runs && has_positions(&result, &all));
        bool merges = dx_layout_merge(layout, &result, NULL) == DX_OK;
        EXPECT(merges == (subject.rank >= 2 && runs == 1));
        EXPECT(!merges || (result.rank == 1 && has_positions(&result, &all)));
    }
}
END_TEST

START_TEST(is_contiguous_when_positions_count_up)
{
    for (int round = 0; round < ROUNDS; round++) {
        int64_t reversal[MOST_AXES];
        bool counts_up = true;

        next_subject(0);
        for (int64_t index = 0; index < all.count; index++)
            counts_up &= all.positions[index] == subject.offset + index;
        EXPECT((dx_layout_check(layout, DX_LAYOUT_CONTIGUOUS, NULL) == DX_OK) == counts_up);

        for (int axis = 0; axis < MOST_AXES; axis++)
            reversal[axis] = -1 - axis;
        EXPECT(dx_layout_permute(layout, (dx_dims){reversal, subject.rank}, &result, NULL) ==
               DX_OK);
        dx_status status =
            dx_layout_check(dx_layout_borrow(&result), DX_LAYOUT_FORTRAN_CONTIGUOUS, NULL);
        EXPECT((status == DX_OK) == counts_up);
    }
}
END_TEST

/* The subject's positions at these coordinates of one axis, in the order given. */
static void gather(size_t axis, const int64_t *kept, int64_t count, listing *list)
{
    int64_t inner = 1;

    for (size_t i = axis + 1; i < subject.rank; i++)
        inner *= subject.sizes[i];
    list->count = 0;
    for (int64_t block = 0; block < all.count; block += inner * subject.sizes[axis])
        for (int64_t k = 0; k < count; k++)
            for (int64_t i = 0; i < inner; i++)
                list->positions[list->count++] = all.positions[block + kept[k] * inner + i];
}

START_TEST(selects_what_python_would)
{
    for (int round = 0; round < 4 * ROUNDS; round++) {
        next_subject(1);
        int64_t axis = pick(0, (int64_t)subject.rank - 1), size = subject.sizes[axis];
        int64_t start = pick(-6, 6), stop = pick(-6, 6), way = pick(0, 1) ? 1 : -1;
        int64_t every = pick(1, 3), kept[MOST_SIZE], count = 0, passed = 0;
        int64_t from = start < 0 ? start + size : start, to = stop < 0 ? stop + size : stop;
        listing expected;

        for (int64_t i = way > 0 ? 0 : size - 1; i >= 0 && i < size; i += way)
            if (i * way >= from * way && i * way < to * way && passed++ % every == 0)
                kept[count++] = i;
        gather((size_t)axis, kept, count, &expected);
        EXPECT(dx_layout_select(layout, axis, start, stop, every * way, &result, NULL) == DX_OK);
        EXPECT(result.sizes[axis] == count && has_positions(&result, &expected));

        if (count == 0)
            continue;
        gather((size_t)axis, kept, 1, &expected);
        EXPECT(dx_layout_at(layout, axis, kept[0], &result, NULL) == DX_OK);
        EXPECT(result.rank == subject.rank - 1 && has_positions(&result, &expected));
    }
}
END_TEST

START_TEST(broadcasts_by_repeating)
{
    for (int round = 0; round < ROUNDS; round++) {
        next_subject(0);
        dx_dims_buffer target = {subject.rank + 1, {pick(0, MOST_SIZE)}};
        listing found;

        for (size_t axis = 0; axis < subject.rank; axis++)
            target.dims[axis + 1] = subject.sizes[axis] == 1 ? pick(0, 3) : subject.sizes[axis];
        EXPECT(dx_layout_broadcast(layout, dx_dims_borrow(&target), &result, NULL) == DX_OK);
        EXPECT(dx_dims_equal(dx_layout_borrow(&result).sizes, dx_dims_borrow(&target)));
        enumerate(&result, &found);
        for (int64_t index = 0; index < found.count; index++) {
            int64_t source = 0;

            for (size_t axis = 0; axis < subject.rank; axis++)
                source = source * subject.sizes[axis] +
                         coordinate_of(&result, index, axis + 1) % subject.sizes[axis];
            EXPECT(found.positions[index] == all.positions[source]);
        }
    }
}
END_TEST

static void reseed(void)
{
    seed = 1;
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, reseed, NULL);
    tcase_add_test(tests, walks_and_bounds_every_position);
    tcase_add_test(tests, locates_exactly_the_positions_listed);
    tcase_add_test(tests, views_whenever_some_strides_would_do);
    tcase_add_test(tests, merges_without_moving_an_element);
    tcase_add_test(tests, is_contiguous_when_positions_count_up);
    tcase_add_test(tests, selects_what_python_would);
    tcase_add_test(tests, broadcasts_by_repeating);
}
