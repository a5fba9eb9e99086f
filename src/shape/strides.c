/* Row-major strides, the rules that strides may keep, and positions. */
#include "shape/strides.h"

bool dx_get_paired_sizes(dx_operation *op, dx_id first, dx_id second, dx_sizes *first_sizes,
                         dx_sizes *second_sizes)
{
    int64_t rank = dx_known_rank(op, first);

    if (rank == DX_ANY_RANK)
        rank = dx_known_rank(op, second);
    return dx_get_sizes(op, first, rank, first_sizes) &&
           dx_get_sizes(op, second, rank, second_sizes);
}

dx_id dx_finish_strides(dx_operation *op, dx_sizes *strides)
{
    if (!dx_finish_values(op, strides->at, strides->rank))
        return 0;
    return dx_make(op->cx, DX_KIND_STRIDES, strides->at, strides->rank);
}

static dx_id row_major_strides_of(dx_operation *op, dx_expr shape)
{
    dx_id node = dx_shape_argument(op, shape);
    dx_sizes sizes, strides;

    dx_set_subject(op, "cannot compute the strides of {}", node, 0);
    if (!dx_get_sizes(op, node, DX_ANY_RANK, &sizes))
        return 0;
    strides.rank = sizes.rank;
    dx_fold_running_products(op->cx, sizes.at, sizes.rank, strides.at);
    return dx_finish_strides(op, &strides);
}

dx_expr dx_strides(dx_scope *scope, dx_expr shape, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? row_major_strides_of(&op, shape) : 0);
}

/* The condition that a layout keeps a rule. It may change the two lists. */
typedef dx_id stride_rule(dx_operation *op, dx_sizes *sizes, dx_sizes *strides);

/* That each axis longer than 1 has its row-major stride. */
static dx_id has_row_major_strides(dx_context *cx, const dx_sizes *sizes, const dx_sizes *strides)
{
    dx_id holds = dx_make_boolean(cx, true);
    dx_id dense[DX_MAX_RANK];

    dx_fold_running_products(cx, sizes->at, sizes->rank, dense);
    for (uint32_t i = 0; i < sizes->rank; i++) {
        dx_id is_unused = dx_fold_with(cx, DX_KIND_EQ, sizes->at[i], 1);
        dx_id is_dense = dx_fold_stride_is(cx, strides->at[i], dense[i]);

        holds = dx_fold(cx, DX_KIND_AND, holds, dx_fold(cx, DX_KIND_OR, is_unused, is_dense));
    }
    return holds;
}

static dx_id contiguous_condition(dx_operation *op, dx_sizes *sizes, dx_sizes *strides)
{
    dx_id holds = has_row_major_strides(op->cx, sizes, strides);

    return dx_fold(op->cx, DX_KIND_OR, dx_fold_is_empty(op->cx, sizes->at, sizes->rank), holds);
}

static void move_channels_last(dx_sizes *sizes)
{
    dx_id channels = sizes->at[1];

    memmove(sizes->at + 1, sizes->at + 2, (sizes->rank - 2) * sizeof *sizes->at);
    sizes->at[sizes->rank - 1] = channels;
}

/* PyTorch makes no exception for an empty shape here. */
static dx_id channels_last_condition(dx_operation *op, dx_sizes *sizes, dx_sizes *strides)
{
    if (sizes->rank != 4 && sizes->rank != 5)
        return dx_make_boolean(op->cx, false);
    move_channels_last(sizes);
    move_channels_last(strides);
    return has_row_major_strides(op->cx, sizes, strides);
}

/* Each axis longer than 1 has as its stride the product of the sizes with smaller strides. Of two
 * equal strides the later counts as the smaller, so that they cannot both pass. */
static dx_id dense_condition(dx_operation *op, dx_sizes *sizes, dx_sizes *strides)
{
    dx_context *cx = op->cx;
    dx_id holds = dx_make_boolean(cx, true), one = dx_make_constant(cx, 1);
    dx_id inner[DX_MAX_RANK];

    for (uint32_t i = 0; i < sizes->rank; i++) {
        for (uint32_t j = 0; j < sizes->rank; j++) {
            dx_id is_inner =
                dx_fold(cx, j > i ? DX_KIND_LE : DX_KIND_LT, strides->at[j], strides->at[i]);
            inner[j] = j == i ? one : dx_fold_select(cx, is_inner, sizes->at[j], one);
        }
        dx_id is_unused = dx_fold_with(cx, DX_KIND_EQ, sizes->at[i], 1);
        dx_id is_dense =
            dx_fold_stride_is(cx, strides->at[i], dx_fold_product(cx, inner, sizes->rank));

        holds = dx_fold(cx, DX_KIND_AND, holds, dx_fold(cx, DX_KIND_OR, is_unused, is_dense));
    }
    return dx_fold(cx, DX_KIND_OR, dx_fold_is_empty(cx, sizes->at, sizes->rank), holds);
}

static void reverse_sizes(dx_sizes *sizes)
{
    for (uint32_t front = 0, back = sizes->rank; front + 1 < back; front++) {
        dx_id size = sizes->at[--back];

        sizes->at[back] = sizes->at[front];
        sizes->at[front] = size;
    }
}

static dx_id fortran_contiguous_condition(dx_operation *op, dx_sizes *sizes, dx_sizes *strides)
{
    reverse_sizes(sizes);
    reverse_sizes(strides);
    return contiguous_condition(op, sizes, strides);
}

static dx_id pitched_condition(dx_operation *op, dx_sizes *sizes, dx_sizes *strides)
{
    dx_context *cx = op->cx;

    if (sizes->rank == 0)
        return DX_REFUSE(op, DX_ERROR_UNSUPPORTED_RANK, "the rule needs at least one axis");

    uint32_t last = sizes->rank - 1;
    dx_id holds = dx_fold_with(cx, DX_KIND_EQ, strides->at[last], 1);

    for (uint32_t i = last; i-- > 0;) {
        dx_id stride = strides->at[i], inner_size = sizes->at[i + 1];
        dx_id fits =
            i + 1 == last
                ? dx_fold(cx, DX_KIND_GE, stride, inner_size)
                : dx_fold_stride_is(cx, stride,
                                    dx_fold(cx, DX_KIND_MUL, inner_size, strides->at[i + 1]));

        holds = dx_fold(cx, DX_KIND_AND, holds, fits);
        holds = dx_fold(cx, DX_KIND_AND, holds, dx_fold_with(cx, DX_KIND_NE, stride, 0));
    }
    return holds;
}

static dx_expr ask_stride_rule(dx_scope *scope, const char *name, const char *subject,
                               stride_rule *rule, dx_expr shape, dx_expr strides, dx_text origin)
{
    dx_operation op;
    dx_sizes sizes, steps;

    if (!dx_begin_operation(&op, scope, name, origin))
        return dx_end_operation(&op, 0);

    dx_id shape_node = dx_shape_argument(&op, shape);
    dx_id strides_node = dx_list_argument(&op, strides);

    dx_set_subject(&op, subject, shape_node, strides_node);
    if (!dx_get_paired_sizes(&op, shape_node, strides_node, &sizes, &steps))
        return dx_end_operation(&op, 0);
    return dx_end_operation(&op, dx_finish_value(&op, rule(&op, &sizes, &steps)));
}

dx_expr dx_is_contiguous(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin)
{
    return ask_stride_rule(scope, __func__, "cannot tell if {} with strides {} is contiguous",
                           contiguous_condition, shape, strides, origin);
}

dx_expr dx_is_fortran_contiguous(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin)
{
    return ask_stride_rule(scope, __func__,
                           "cannot tell if {} with strides {} is Fortran-contiguous",
                           fortran_contiguous_condition, shape, strides, origin);
}

dx_expr dx_is_pitched(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin)
{
    return ask_stride_rule(scope, __func__, "cannot tell if {} with strides {} is pitched",
                           pitched_condition, shape, strides, origin);
}

dx_expr dx_is_channels_last(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin)
{
    return ask_stride_rule(scope, __func__, "cannot tell if {} with strides {} is channels-last",
                           channels_last_condition, shape, strides, origin);
}

dx_expr dx_is_non_overlapping_and_dense(dx_scope *scope, dx_expr shape, dx_expr strides,
                                        dx_text origin)
{
    return ask_stride_rule(scope, __func__, "cannot tell if {} with strides {} is dense",
                           dense_condition, shape, strides, origin);
}

static dx_id offset_of_coordinates(dx_operation *op, dx_expr strides, dx_expr coordinates)
{
    dx_context *cx = op->cx;
    dx_id strides_node = dx_list_argument(op, strides);
    dx_id coordinates_node = dx_list_argument(op, coordinates);
    dx_id sum = dx_make_constant(cx, 0);
    dx_sizes steps, counts;

    dx_set_subject(op, "cannot compute the offset of {} with strides {}", coordinates_node,
                   strides_node);
    if (!dx_get_paired_sizes(op, strides_node, coordinates_node, &steps, &counts))
        return 0;
    for (uint32_t i = 0; i < steps.rank; i++)
        sum = dx_fold(cx, DX_KIND_ADD, sum, dx_fold(cx, DX_KIND_MUL, counts.at[i], steps.at[i]));
    return dx_finish_value(op, sum);
}

dx_expr dx_offset(dx_scope *scope, dx_expr strides, dx_expr coordinates, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? offset_of_coordinates(&op, strides, coordinates) : 0);
}

static dx_id coordinates_of_index(dx_operation *op, dx_expr shape, dx_expr index)
{
    dx_context *cx = op->cx;
    dx_id node = dx_shape_argument(op, shape);
    dx_id rest = dx_integer_argument(op, index);
    dx_sizes sizes;

    dx_set_subject(op, "cannot find the coordinates of index {} in {}", rest, node);
    if (!dx_get_sizes(op, node, DX_ANY_RANK, &sizes))
        return 0;

    dx_id count = dx_fold_product(cx, sizes.at, sizes.rank);
    dx_demand(op, dx_reaches(op, rest, 0), DX_ERROR_RANGE, DX_NO_AXIS, 0, 0,
              "the index is negative");
    if (!dx_is_overflowed_product(cx, count))
        dx_demand(op, dx_fold(cx, DX_KIND_LT, rest, count), DX_ERROR_RANGE, DX_NO_AXIS, count, 0,
                  "there are {} elements");
    for (uint32_t i = sizes.rank; i-- > 1;) {
        dx_id size = sizes.at[i];

        sizes.at[i] = dx_fold(cx, DX_KIND_MOD, rest, size);
        rest = dx_fold(cx, DX_KIND_FLOORDIV, rest, size);
    }
    sizes.at[0] = rest;
    return dx_finish_values(op, sizes.at, sizes.rank) ? dx_make_shape(op, &sizes) : 0;
}

dx_expr dx_coordinates(dx_scope *scope, dx_expr shape, dx_expr index, dx_text origin)
{
    dx_operation op;
    bool has_begun = dx_begin_operation(&op, scope, __func__, origin);

    return dx_end_operation(&op, has_begun ? coordinates_of_index(&op, shape, index) : 0);
}
