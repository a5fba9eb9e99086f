/*
 * What the algebra knows of the steps on doubles, whose values it reads as ordinals. Rounding keeps
 * order, so each has bounds and monotony, and no identity of the reals is used.
 */
#ifndef DX_FORM_FLOAT_FORMS_H
#define DX_FORM_FLOAT_FORMS_H

#include "form/operations.h"

static inline bool dx_is_float_step(dx_kind kind)
{
    return dx_kind_has(kind, DX_GIVES_DOUBLE | DX_READS_DOUBLES);
}

dx_interval dx_float_step_range(dx_kind kind, dx_interval a, dx_interval b);

/* What ties a rounded multiple, such as `floor(n * 0.7)`, to its integer, or NULL. */
const dx_condition *dx_define_float_step(dx_workspace *workspace, dx_atom *atom);

/* That `a <= b` if their operands are in order, or NULL. Both have the same step. */
const dx_condition *dx_order_float_steps(dx_workspace *workspace, dx_atom *a, dx_atom *b);

#endif
