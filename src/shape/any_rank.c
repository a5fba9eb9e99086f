#include "shape/any_rank.h"

#include "base/arithmetic.h"
#include "policy/signature.h"
#include "scope/lower.h"

dx_ends dx_ends_of_axes(dx_dims axes)
{
    dx_ends ends = {0, 0};

    for (size_t i = 0; axes.dims && i < axes.rank; i++) {
        int64_t axis = dx_greater(dx_lesser(axes.dims[i], INT32_MAX), INT32_MIN);

        ends.head = dx_greater(ends.head, axis + 1);
        ends.tail = dx_greater(ends.tail, -axis);
    }
    return ends;
}

dx_ends dx_ends_of_new_axes(dx_dims axes)
{
    dx_ends ends = dx_ends_of_axes(axes);

    for (size_t i = 0; axes.dims && i < axes.rank; i++) {
        if (axes.dims[i] >= 0)
            ends.head = dx_greater(ends.head - 1, 0);
        else
            ends.tail = dx_greater(ends.tail - 1, 0);
    }
    return ends;
}

static dx_id admit_and_lower(dx_operation *op, dx_id node)
{
    return dx_admit(op->scope, node) ? dx_lower_node(op->scope, node) : 0;
}

dx_id dx_part_of(dx_operation *op, dx_id shape, int64_t start, int64_t stop)
{
    return admit_and_lower(op, dx_make_slice(op->cx, shape, (dx_slicing){start, stop, 1}));
}

dx_id dx_read_from(dx_operation *op, dx_kind reader, dx_id shape)
{
    return admit_and_lower(op, dx_make_unary(op->cx, reader, shape));
}

dx_id dx_size_from_end(dx_operation *op, dx_id shape, int64_t place)
{
    return dx_count_of_item(op, dx_part_of(op, shape, -place, place > 1 ? 1 - place : INT64_MAX));
}

static bool check_ends_fit(dx_operation *op, dx_ends ends)
{
    return ends.head + ends.tail < DX_MAX_RANK ||
           DX_REFUSE(op, DX_ERROR_AXIS,
                     "its rank is not known, and these axes need %" PRId64
                     " of the %d (DX_MAX_RANK)",
                     ends.head + ends.tail, DX_MAX_RANK);
}

static bool require_rank(dx_operation *op, dx_id shape, int64_t rank)
{
    return rank == 0 || dx_admit(op->scope, dx_make_dim(op->cx, shape, rank - 1));
}

bool dx_get_overlapping_ends(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes)
{
    sizes->rank = 0;
    if (!check_ends_fit(op, ends) || !require_rank(op, shape, dx_greater(ends.head, ends.tail)))
        return false;
    for (int64_t axis = 0; axis < ends.head; axis++)
        sizes->at[sizes->rank++] = admit_and_lower(op, dx_make_dim(op->cx, shape, axis));
    sizes->at[sizes->rank++] =
        dx_part_of(op, shape, ends.head, ends.tail > 0 ? -ends.tail : INT64_MAX);
    for (int64_t axis = -ends.tail; axis < 0; axis++)
        sizes->at[sizes->rank++] = admit_and_lower(op, dx_make_dim(op->cx, shape, axis));
    return !dx_failed(op->cx);
}

bool dx_get_ends_and_middle(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes)
{
    sizes->rank = 0;
    return check_ends_fit(op, ends) && require_rank(op, shape, ends.head + ends.tail) &&
           dx_get_overlapping_ends(op, shape, ends, sizes);
}

bool dx_get_ends(dx_operation *op, dx_id shape, dx_ends ends, dx_sizes *sizes)
{
    int64_t rank = dx_known_rank(op, shape);

    return rank == DX_ANY_RANK ? dx_get_ends_and_middle(op, shape, ends, sizes)
                               : dx_get_sizes(op, shape, rank, sizes);
}

int32_t dx_axis_at(const dx_context *cx, const dx_sizes *sizes, uint32_t index)
{
    for (uint32_t i = 0; i < index; i++)
        if (dx_has_list_type(cx, sizes->at[i]))
            return (int32_t)index - (int32_t)sizes->rank;
    return (int32_t)index;
}
