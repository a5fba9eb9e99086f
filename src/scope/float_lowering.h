/*
 * Operators on floats. One that does not round (see expr/precision.h) is lowered as a fraction. The
 * rest become steps on doubles: a lowered float is always a double, and each step on singles is
 * that on doubles, narrowed, which rounds the same.
 */
#ifndef DX_SCOPE_FLOAT_LOWERING_H
#define DX_SCOPE_FLOAT_LOWERING_H

#include "expr/precision.h"

/* In each of these, `lowered` has the lowered forms of the nodes below `id` that have changed. */

/* A node that rounds. */
dx_id dx_lower_rounding(dx_context *cx, const dx_map *lowered, dx_id id);

/* A lowered number as the double that Python would have, whether or not it rounds. */
dx_id dx_lower_as_double(dx_context *cx, const dx_map *lowered, dx_id id);

/* To a lowered integer or fraction. */
dx_id dx_nearest_double(dx_context *cx, dx_id number);

/* A decimal that does not round, as an integer or a fraction. */
dx_id dx_lower_exact_decimal(dx_context *cx, dx_id decimal);

/* The step on doubles for an arithmetic operator, or the other way round. 0 if there is none. */
dx_kind dx_float_kind_of(dx_kind plain);
dx_kind dx_plain_kind_of(dx_kind on_doubles);

#endif
