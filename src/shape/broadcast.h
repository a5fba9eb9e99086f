/* NumPy's broadcasting, for the operations that include it. */
#ifndef DX_SHAPE_BROADCAST_H
#define DX_SHAPE_BROADCAST_H

#include "shape/operation.h"

/* The size that two sizes broadcast to. A failure names `label`, or `axis` if `label` is 0. */
dx_id dx_broadcast_size(dx_operation *op, dx_id a, dx_id b, int32_t axis, char label);

/* The shape that two broadcast to. Where a rank is not known, they must share their middle. */
dx_id dx_broadcast_pair(dx_operation *op, dx_id a, dx_id b);

#endif
