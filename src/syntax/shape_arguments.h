/* The arguments of a shape function, as the builders of shape.h take them. An argument that does
 * not fit leaves an error, so that the builder does nothing. */
#ifndef DX_SYNTAX_SHAPE_ARGUMENTS_H
#define DX_SYNTAX_SHAPE_ARGUMENTS_H

#include <dimexpr/shape.h>

#include "syntax/function.h"

static inline bool dx_is_none(const dx_value *value)
{
    return value->form == DX_WRITTEN_NONE;
}

static inline bool dx_is_number_value(const dx_context *cx, const dx_value *value)
{
    dx_type type = dx_node_type(cx, value->node);

    return value->form == DX_WRITTEN_EXPRESSION &&
           (type == DX_TYPE_INTEGER || type == DX_TYPE_FRACTION);
}

/* Fails with "expected WANTED here in NAME(PARAMETERS)", and returns an invalid handle. */
dx_expr dx_expected_argument(const dx_call *call, const dx_value *value, const char *wanted);

dx_expr dx_expression_from(const dx_call *call, const dx_value *value);

/* A list, where a number is a list of one. */
dx_expr dx_list_from(const dx_call *call, const dx_value *value);

/* The same, with a hole for each -1 that was written as one. */
dx_expr dx_target_from(const dx_call *call, const dx_value *value);

/* These must simplify to constants. */
int64_t dx_axis_from(const dx_call *call, const dx_value *value);
bool dx_flag_from(const dx_call *call, const dx_value *value);

/* One axis or a list of them. None is every axis of `shape`. */
dx_dims dx_axes_from(const dx_call *call, const dx_value *value, dx_expr shape,
                     int64_t axes[DX_MAX_RANK]);

/* These return NULL on failure. */
dx_expr *dx_expressions_from(const dx_call *call, const dx_value *values, uint32_t count);
const dx_named_size *dx_named_sizes_from(const dx_call *call, const dx_value *values,
                                         uint32_t count);

/* The shape, checked as one, if `axes` is None and its rank is not known. Otherwise invalid. */
dx_expr dx_unranked_shape(const dx_call *call, const dx_value *axes, dx_expr shape);

#endif
