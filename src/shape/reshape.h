/* Reshaping, for the operations that include it. */
#ifndef DX_SHAPE_RESHAPE_H
#define DX_SHAPE_RESHAPE_H

#include "shape/operation.h"

/* A shape that may have a hole. */
typedef struct dx_target {
    dx_id node;   /* as dx_list_argument gives it, with -1 for the hole */
    int32_t hole; /* its axis, or DX_NO_AXIS */
} dx_target;

dx_target dx_target_argument(dx_operation *op, dx_expr target);

/* Requires that `shape` fills the target, and returns that with its hole solved for. */
dx_id dx_fill_target(dx_operation *op, dx_id shape, dx_target target);

#endif
