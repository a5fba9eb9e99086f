/*
 * Operations on a shape whose rank is not known. They see the axes that they name, counted from
 * the front or the back, and between them one *middle* item: a list that stands for all the rest.
 * So an axis among the items is found as one among the sizes of a known rank is.
 */
#ifndef DX_SHAPE_ANY_RANK_H
#define DX_SHAPE_ANY_RANK_H

#include "shape/operation.h"

/* How many axes come before the middle, and after it. */
typedef struct dx_ends {
    int64_t head, tail;
} dx_ends;

/* The least that hold these axes. */
dx_ends dx_ends_of_axes(dx_dims axes);

/* The same for a shape that is to get new axes at these places of the result. */
dx_ends dx_ends_of_new_axes(dx_dims axes);

/* The ends of a shape, which it must have, and its middle. */
bool dx_get_ends_and_middle(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes);

/* The same, or just its sizes if its rank is known. */
bool dx_get_ends(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes);

/* dx_get_ends_and_middle, where the ends may overlap. */
bool dx_get_overlapping_ends(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes);

/* dx_read_sole_shape for an operation that needs only the ends. */
static inline bool dx_read_ends(dx_operation *op, const char *subject, dx_expr shape, dx_ends ends,
                                dx_sizes *sizes)
{
    dx_id node = dx_shape_argument(op, shape);

    dx_set_subject(op, subject, node, 0);
    return dx_get_ends(op, node, ends, sizes);
}

/* What a message calls the axis of an item: past a middle, it counts from the end. */
int32_t dx_axis_at(const dx_context *cx, const dx_sizes *sizes, uint32_t index);

/* Each is admitted and lowered. */
dx_id dx_part_of(dx_operation *op, dx_id shape, int64_t start, int64_t stop);
dx_id dx_read_from(dx_operation *op, dx_kind reader, dx_id shape);

/* The size that is `place` from the end, counting from 1. Axes before the first have size 1. */
dx_id dx_size_from_end(dx_operation *op, dx_id shape, int64_t place);

/* A size, or the element count of a middle. */
static inline dx_id dx_count_of_item(dx_operation *op, dx_id item)
{
    return dx_has_list_type(op->cx, item) ? dx_read_from(op, DX_KIND_LIST_PRODUCT, item) : item;
}

#endif
