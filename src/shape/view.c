/*
 * The strides of PyTorch's `view`, without its loop over sizes that may be unknown.
 *
 * An axis's *block* is the product of the sizes after it. A new axis whose block
 * is that of an old axis takes the old stride; any other continues from the new
 * axis after it. So an old axis that does not continue from those after it must
 * share its block with a new one. Each pair of axes costs one comparison and one choice.
 */
#include "shape/reshape.h"
#include "shape/strides.h"

typedef struct view_problem {
    dx_sizes sizes, strides, target;
    dx_id blocks[DX_MAX_RANK], target_blocks[DX_MAX_RANK];
    dx_id is_empty;
} view_problem;

static dx_id view_blocks_match(dx_context *cx, const view_problem *view, uint32_t axis,
                               uint32_t new_axis)
{
    return dx_fold_equal_sizes(cx, view->blocks[axis], view->target_blocks[new_axis]);
}

/* Whether an old axis needs no copy. `span` is the stride that would continue the axes after it. */
static dx_id view_keeps_axis(dx_context *cx, const view_problem *view, uint32_t axis, dx_id span)
{
    dx_id is_single = dx_fold_with(cx, DX_KIND_EQ, view->sizes.at[axis], 1);
    dx_id holds =
        dx_fold(cx, DX_KIND_OR, is_single, dx_fold_stride_is(cx, view->strides.at[axis], span));

    for (uint32_t new_axis = 0; new_axis < view->target.rank; new_axis++)
        holds = dx_fold(cx, DX_KIND_OR, holds, view_blocks_match(cx, view, axis, new_axis));
    return holds;
}

/* One guard serves all the axes, since each guard may cost the prover its whole budget. */
static void demand_no_copy(dx_operation *op, const view_problem *view)
{
    dx_context *cx = op->cx;
    dx_id holds = dx_make_boolean(cx, true), span = 0, culprit = 0;

    for (uint32_t axis = view->sizes.rank; axis-- > 0;) {
        dx_id size = view->sizes.at[axis];
        dx_id own_span = dx_fold(cx, DX_KIND_MUL, size, view->strides.at[axis]);
        dx_id is_kept = span ? view_keeps_axis(cx, view, axis, span) : holds;

        if (!dx_is_boolean(cx, is_kept, true)) {
            dx_id number = dx_make_constant(cx, axis);
            culprit = culprit ? dx_fold_select(cx, is_kept, culprit, number) : number;
        }
        holds = dx_fold(cx, DX_KIND_AND, holds, is_kept);
        span = span ? dx_fold_select(cx, dx_fold_with(cx, DX_KIND_EQ, size, 1), span, own_span)
                    : own_span;
    }
    dx_demand(op, dx_fold(cx, DX_KIND_OR, view->is_empty, holds), DX_ERROR_STRIDES,
              dx_is_constant_node(cx, culprit) ? (int32_t)dx_node_value(cx, culprit) : DX_NO_AXIS,
              culprit, 0, "a copy is needed, as axis {} does not continue the axes after it");
}

/* The new strides, if there are elements. Of old axes with one block, only the first can be
 * longer than 1, so it is tested first. */
static void find_occupied_strides(dx_context *cx, const view_problem *view, dx_id *strides)
{
    uint32_t rank = view->sizes.rank;
    dx_id continued = rank > 0 ? view->strides.at[rank - 1] : dx_make_constant(cx, 1);

    for (uint32_t new_axis = view->target.rank; new_axis-- > 0;) {
        dx_id size = view->target.at[new_axis], stride = continued;

        for (uint32_t axis = rank; axis-- > 0;)
            stride = dx_fold_select(cx, view_blocks_match(cx, view, axis, new_axis),
                                    view->strides.at[axis], stride);
        stride = dx_fold_select(cx, dx_fold_with(cx, DX_KIND_EQ, size, 1), continued, stride);
        strides[new_axis] = stride;
        continued = dx_fold(cx, DX_KIND_MUL, size, stride);
    }
}

/* With no elements, PyTorch keeps the strides if the shape stays the same. Otherwise it gives
 * row-major ones, counting a size of 0 as 1. */
static void find_empty_strides(dx_context *cx, const view_problem *view, dx_id *strides)
{
    uint32_t rank = view->target.rank;
    bool has_same_rank = rank == view->sizes.rank;
    dx_id is_same = dx_make_boolean(cx, has_same_rank);
    dx_id lengths[DX_MAX_RANK] = {0};

    for (uint32_t i = 0; i < rank; i++)
        lengths[i] = dx_fold_with(cx, DX_KIND_MAX, view->target.at[i], 1);
    dx_fold_running_products(cx, lengths, rank, strides);
    for (uint32_t i = 0; i < rank && has_same_rank; i++)
        is_same = dx_fold(cx, DX_KIND_AND, is_same,
                          dx_fold_equal_sizes(cx, view->sizes.at[i], view->target.at[i]));
    for (uint32_t i = 0; i < rank && has_same_rank; i++)
        strides[i] = dx_fold_select(cx, is_same, view->strides.at[i], strides[i]);
}

static dx_id strides_of_view(dx_operation *op, const view_problem *view)
{
    dx_context *cx = op->cx;
    dx_id when_empty[DX_MAX_RANK];
    dx_sizes strides = {.rank = view->target.rank};

    demand_no_copy(op, view);
    find_occupied_strides(cx, view, strides.at);
    find_empty_strides(cx, view, when_empty);
    for (uint32_t i = 0; i < strides.rank; i++)
        strides.at[i] = dx_fold_select(cx, view->is_empty, when_empty[i], strides.at[i]);
    return dx_finish_strides(op, &strides);
}

static bool pose_view_problem(dx_operation *op, dx_expr shape, dx_expr strides, dx_expr target,
                              view_problem *view)
{
    dx_context *cx = op->cx;
    dx_id shape_node = dx_shape_argument(op, shape);
    dx_id strides_node = dx_list_argument(op, strides);
    dx_target wanted = dx_target_argument(op, target);

    dx_set_subject(op, "cannot view {} with strides {} as {}", shape_node, strides_node);
    op->shown[2] = wanted.node;
    if (!dx_get_paired_sizes(op, shape_node, strides_node, &view->sizes, &view->strides))
        return false;

    dx_id filled = dx_fill_target(op, dx_make_shape(op, &view->sizes), wanted);
    if (!dx_get_sizes(op, filled, DX_ANY_RANK, &view->target))
        return false;
    dx_fold_running_products(cx, view->sizes.at, view->sizes.rank, view->blocks);
    dx_fold_running_products(cx, view->target.at, view->target.rank, view->target_blocks);
    view->is_empty = dx_fold_is_empty(cx, view->sizes.at, view->sizes.rank);
    return !dx_failed(cx);
}

dx_expr dx_view_strides(dx_scope *scope, dx_expr shape, dx_expr strides, dx_expr target,
                        dx_text origin)
{
    dx_operation op;
    view_problem view;
    bool is_posed = dx_begin_operation(&op, scope, __func__, origin) &&
                    pose_view_problem(&op, shape, strides, target, &view);

    return dx_end_operation(&op, is_posed ? strides_of_view(&op, &view) : 0);
}
