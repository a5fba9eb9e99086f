/* Interval arithmetic on the steps of a program. */
#ifndef DX_RUNTIME_STEP_BOUNDS_H
#define DX_RUNTIME_STEP_BOUNDS_H

#include "base/interval.h"
#include "runtime/image.h"

/* The bounds of a register that never has a value. */
#define DX_NO_VALUES ((dx_interval){INT64_MAX, INT64_MIN})

/* Holds each value that a step with operands can have, given the same of the registers before it.
 */
dx_interval dx_bound_step(const dx_image_step *step, const dx_interval *bounds);

#endif
