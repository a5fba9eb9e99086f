/* What a step computes, how it fails, and what hides a failure. Programs, the prover's points and
 * example sizes all go through here. */
#ifndef DX_BASE_STEP_H
#define DX_BASE_STEP_H

#include "base/operators.h"

/* Why there is no value. DX_ERROR_UNDECIDED is no failure: the value is only not known. */
typedef struct dx_fault {
    uint32_t culprit;    /* the caller's number for the step that failed, or the unknown variable */
    uint16_t code;       /* dx_status */
    uint16_t is_product; /* it is a product that overflowed, so times 0 it is 0 */
} dx_fault;

typedef struct dx_outcome {
    int64_t value; /* if the fault's code is DX_OK */
    dx_fault fault;
} dx_outcome;

static inline bool dx_outcome_is(dx_outcome outcome, int64_t value)
{
    return outcome.fault.code == DX_OK && outcome.value == value;
}

static inline dx_fault dx_fault_at(uint32_t opcode, uint32_t culprit, dx_status code)
{
    return (dx_fault){culprit, (uint16_t)code,
                      code == DX_ERROR_OVERFLOW && dx_opcode_has(opcode, DX_MULTIPLIES)};
}

/* An operator of one or two operands, on values. For one, `b` is `a`. A result that is refused may
 * be written, and is garbage. */
dx_status dx_compute(uint32_t opcode, int64_t a, int64_t b, int64_t *result);

/* Any operator that reads no shape, on the outcomes of its operands. `self` is the culprit if the
 * step itself fails. */
dx_outcome dx_run_step(uint32_t opcode, const dx_outcome *operands, uint32_t self);

/* For the switches that compute steps from `a` and `b` into `result`. */
#define DX_UNARY_CASE(kind, name) \
    case DX_OP_##kind:            \
        return dx_checked_##name(a, result)
#define DX_BINARY_CASE(kind, name) \
    case DX_OP_##kind:             \
        return dx_checked_##name(a, b, result)

#endif
