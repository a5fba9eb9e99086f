/* What each operator takes and gives. */
#ifndef DX_EXPR_TYPES_H
#define DX_EXPR_TYPES_H

#include "expr/node.h"

/* The type of an operator or list on these operands, none of which is 0. DX_TYPE_INVALID, with an
 * error, if they do not fit it. */
dx_type dx_result_type(dx_context *cx, dx_kind kind, const dx_id *operands, size_t count);

/* dx_make for an operator of one or two operands as it is written: `&` is `and` for conditions. */
dx_id dx_make_overloaded(dx_context *cx, dx_kind written, dx_id first, dx_id last);

/* "an integer", "a condition" and so on. */
const char *dx_describe_type(dx_type type);

/* The same for what is asked for, where DX_TYPE_FRACTION stands for any number. */
static inline const char *dx_describe_wanted_type(dx_type type)
{
    return type == DX_TYPE_FRACTION ? "a number" : dx_describe_type(type);
}

#endif
