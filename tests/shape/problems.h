/* Random arguments for the shape functions, mostly valid, with many sizes of 0 and 1. */
#ifndef TESTS_SHAPE_PROBLEMS_H
#define TESTS_SHAPE_PROBLEMS_H

#include <dimexpr/runtime.h>

#include "support/random.h"
#include "support/suite.h"

enum { LISTS = 3, MOST = 6 }; /* lists in a call, and elements in a list */

/* The arguments of a call. In a function's text `$0` is a list, `#0` the elements of one without
 * brackets, `@0` an axis, and `&` all of `axes`. Only the lists ever become symbols. */
typedef struct problem {
    dx_dims_buffer lists[LISTS];
    dx_dims_buffer axes;
} problem;

static dx_dims list_of(const problem *p, int index)
{
    return dx_dims_borrow(&p->lists[index]);
}

static void append(dx_dims_buffer *list, int64_t value)
{
    list->dims[list->rank++] = value;
}

static bool one_in(uint64_t *seed, int64_t count)
{
    return random_between(seed, 1, count) == 1;
}

static int64_t any_size(uint64_t *seed)
{
    static const int64_t sizes[] = {0, 1, 1, 1, 2, 2, 3, 4, 6};
    return sizes[random_between(seed, 0, COUNT(sizes) - 1)];
}

static int64_t any_integer(uint64_t *seed)
{
    static const int64_t ends[] = {INT64_MIN, -INT64_MAX, INT64_MAX - 1, INT64_MAX};
    return one_in(seed, 3) ? ends[random_between(seed, 0, 3)] : random_between(seed, -7, 7);
}

static void any_shape(uint64_t *seed, problem *p)
{
    int64_t rank = random_between(seed, 0, 4);

    for (int64_t i = 0; i < rank; i++)
        append(&p->lists[0], any_size(seed));
    for (int i = 0; i < 2; i++)
        append(&p->axes, random_between(seed, -rank - 1, rank));
}

static void shape_and_axes(uint64_t *seed, problem *p)
{
    any_shape(seed, p);
    int64_t rank = (int64_t)p->lists[0].rank;

    p->axes.rank = 0;
    for (int64_t i = 0; i < rank; i++) {
        int64_t other = random_between(seed, 0, i);
        append(&p->axes, p->axes.dims[other]);
        p->axes.dims[other] = one_in(seed, 2) ? i : i - rank + one_in(seed, 8);
    }
    p->axes.rank -= rank > 0 && one_in(seed, 3);
}

static void like_shapes(uint64_t *seed, problem *p)
{
    any_shape(seed, p);
    for (int list = 1; list < LISTS; list++)
        for (size_t i = one_in(seed, 6); i < p->lists[0].rank; i++)
            append(&p->lists[list], one_in(seed, 5) ? any_size(seed) : p->lists[0].dims[i]);
}

/* Splits and merges the sizes of the first list, and may put a hole among them. */
static void regroup(uint64_t *seed, const dx_dims_buffer *shape, dx_dims_buffer *target)
{
    for (size_t i = 0; i < shape->rank; i++) {
        int64_t size = shape->dims[i], part = size % 2 == 0 && one_in(seed, 2) ? 2 : 1;

        if (target->rank > 0 && one_in(seed, 2))
            target->dims[target->rank - 1] *= part > 1 ? part : size;
        else
            append(target, part > 1 ? part : size);
        if (target->rank < MOST - 2 && (part > 1 || one_in(seed, 6)))
            append(target, part > 1 ? size / part : 1);
    }
    if (target->rank > 0 && one_in(seed, 3))
        target->dims[random_between(seed, 0, (int64_t)target->rank - 1)] = -1;
}

static void shape_and_target(uint64_t *seed, problem *p)
{
    any_shape(seed, p);
    regroup(seed, &p->lists[0], &p->lists[2]);
}

static void nearly_dense_layout(uint64_t *seed, problem *p)
{
    shape_and_target(seed, p);
    size_t rank = p->lists[1].rank = p->lists[0].rank;
    bool is_row_major = !one_in(seed, 4);
    int64_t stride = 1;

    for (size_t i = 0; i < rank; i++) {
        size_t axis = is_row_major ? rank - 1 - i : i;
        stride = one_in(seed, 5) ? random_between(seed, -3, 9) : stride;
        p->lists[1].dims[axis] = stride;
        stride *= p->lists[0].dims[axis];
    }
}

static void shape_and_slice(uint64_t *seed, problem *p)
{
    append(&p->lists[0], one_in(seed, 5) ? INT64_MAX - any_size(seed) : any_size(seed));
    for (int i = 0; i < 3; i++)
        append(&p->lists[1], any_integer(seed));
}

static void shape_and_index(uint64_t *seed, problem *p)
{
    any_shape(seed, p);
    append(&p->lists[1], random_between(seed, -1, 8));
}

static void any_window(uint64_t *seed, problem *p)
{
    append(&p->lists[0], random_between(seed, 0, 14));
    for (int i = 0; i < 4; i++)
        append(&p->lists[0], one_in(seed, 12) ? 0 : random_between(seed, i != 2, 4));
}

static void two_matrices(uint64_t *seed, problem *p)
{
    like_shapes(seed, p);
    dx_dims_buffer *a = &p->lists[0], *b = &p->lists[1];

    if (a->rank > 0 && b->rank > 1 && !one_in(seed, 5))
        b->dims[b->rank - 2] = a->dims[a->rank - 1];
}

#endif
