/* Sizes with their strides. */
#ifndef DX_SHAPE_STRIDES_H
#define DX_SHAPE_STRIDES_H

#include "shape/operation.h"

/* The elements of two arguments that must have one rank, which either may supply. */
bool dx_get_paired_sizes(dx_operation *op, dx_id first, dx_id second, dx_sizes *first_sizes,
                         dx_sizes *second_sizes);

/* Finishes computed strides, and makes them a list that is never checked for sign. */
dx_id dx_finish_strides(dx_operation *op, dx_sizes *strides);

#endif
