#include "syntax/shape_arguments.h"

#include "policy/signature.h"
#include "shape/operation.h"
#include "simplifier/simplify.h"

dx_expr dx_expected_argument(const dx_call *call, const dx_value *value, const char *wanted)
{
    dx_fail_at(call->cx, value->span, DX_ERROR_TYPE, "expected %s here in %s(%s)", wanted,
               call->function->name, call->function->parameters);
    return (dx_expr){0};
}

dx_expr dx_expression_from(const dx_call *call, const dx_value *value)
{
    if (value->form != DX_WRITTEN_EXPRESSION)
        return dx_expected_argument(call, value, "an expression");
    return dx_wrap(call->cx, value->node);
}

dx_expr dx_list_from(const dx_call *call, const dx_value *value)
{
    dx_expr e = dx_expression_from(call, value);

    return dx_is_number_value(call->cx, value) ? dx_list(call->cx, &e, 1) : e;
}

dx_expr dx_target_from(const dx_call *call, const dx_value *value)
{
    dx_context *cx = call->cx;
    dx_id list = dx_unwrap(cx, dx_list_from(call, value));
    dx_items items;

    if (!dx_has_list_type(cx, list) || value->minus_ones == 0 || !dx_read_items(cx, list, &items))
        return dx_wrap(cx, list);
    for (uint32_t i = 0; i < items.count && i < DX_MAX_RANK; i++)
        if (value->minus_ones >> i & 1)
            items.at[i] = dx_make_leaf(cx, DX_KIND_HOLE, 0);
    return dx_wrap(cx, dx_make_from_items(cx, &items));
}

int64_t dx_axis_from(const dx_call *call, const dx_value *value)
{
    if (!dx_is_valid(dx_expression_from(call, value)))
        return 0;
    return dx_node_value(call->cx, dx_constant_of(call->scope, value, "an axis"));
}

bool dx_flag_from(const dx_call *call, const dx_value *value)
{
    int64_t flag = 0;

    /* A number is no flag: the 1 of `reduce(x, 0, 1)` is likelier a second axis. */
    if (value->form != DX_WRITTEN_EXPRESSION ||
        !dx_get_constant(call->cx, dx_wrap(call->cx, value->node), &flag) ||
        dx_node_type(call->cx, value->node) != DX_TYPE_CONDITION)
        dx_expected_argument(call, value, "True or False");
    return flag != 0;
}

/* A rank that is not known is an error. What is no shape is left for the builder to refuse. */
static size_t rank_of(const dx_call *call, dx_expr shape)
{
    dx_operation op;
    dx_sizes sizes = {0};

    if (dx_type_of(call->cx, shape) != DX_TYPE_LIST)
        return 0;
    if (dx_begin_operation(&op, call->scope, "dx_axes", dx_string(NULL)))
        dx_read_sole_shape(&op, "cannot take every axis of {}", shape, &sizes);
    dx_end_operation(&op, 0);
    return sizes.rank;
}

dx_expr dx_unranked_shape(const dx_call *call, const dx_value *axes, dx_expr shape)
{
    dx_operation op;

    if (!dx_is_none(axes) || dx_type_of(call->cx, shape) != DX_TYPE_LIST)
        return (dx_expr){0};
    bool has_begun = dx_begin_operation(&op, call->scope, "dx_axes", dx_string(NULL));
    dx_id checked = has_begun ? dx_shape_argument(&op, shape) : 0;
    return dx_end_operation(&op, dx_known_rank(&op, checked) == DX_ANY_RANK ? checked : 0);
}

dx_dims dx_axes_from(const dx_call *call, const dx_value *value, dx_expr shape,
                     int64_t axes[DX_MAX_RANK])
{
    dx_context *cx = call->cx;
    size_t count = 0;

    if (dx_is_none(value)) {
        for (size_t rank = rank_of(call, shape); count < rank; count++)
            axes[count] = (int64_t)count;
        return (dx_dims){axes, count};
    }
    dx_id list = dx_unwrap(cx, dx_list_from(call, value));
    if (!dx_is_list_node(cx, list) && dx_admit(call->scope, list))
        list = dx_simplify_node(call->scope, list);
    if (!dx_is_list_node(cx, list))
        dx_expected_argument(call, value, "an axis or a list of them");
    for (dx_value axis = *value; count < dx_node_count(cx, list) && !dx_failed(cx); count++) {
        axis.node = dx_node_operand(cx, list, (uint32_t)count);
        axes[count] = dx_axis_from(call, &axis);
    }
    return (dx_dims){axes, count};
}

dx_expr *dx_expressions_from(const dx_call *call, const dx_value *values, uint32_t count)
{
    dx_expr *expressions = DX_NEW(call->arena, dx_expr, count);

    for (uint32_t i = 0; expressions && i < count; i++)
        expressions[i] = dx_expression_from(call, &values[i]);
    return expressions;
}

const dx_named_size *dx_named_sizes_from(const dx_call *call, const dx_value *values,
                                         uint32_t count)
{
    dx_named_size *sizes = DX_NEW(call->arena, dx_named_size, count);

    for (uint32_t i = 0; sizes && i < count; i++)
        sizes[i] = (dx_named_size){values[i].keyword, dx_wrap(call->cx, values[i].node)};
    return sizes;
}
