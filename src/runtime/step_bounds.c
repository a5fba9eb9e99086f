#include "runtime/step_bounds.h"

#include "base/step.h"

static dx_interval bound_truth(bool may_be_false, bool may_be_true)
{
    return (dx_interval){!may_be_false, may_be_true};
}

static dx_interval bound_choice(dx_interval condition, dx_interval a, dx_interval b)
{
    return dx_interval_hull(condition.high > 0 ? a : DX_NO_VALUES,
                            condition.low <= 0 ? b : DX_NO_VALUES);
}

/* Where an operand has no value, only the other can give the step one, by hiding the failure. */
static dx_interval bound_with_failure(uint32_t opcode, dx_interval other)
{
    bool can_hide = opcode == DX_OP_AND || opcode == DX_OP_OR || opcode == DX_OP_MUL;

    return can_hide ? dx_interval_meet(other, dx_interval_of(opcode == DX_OP_OR)) : DX_NO_VALUES;
}

/* For a step that is monotone in each operand. */
static dx_interval bound_by_corners(uint32_t opcode, dx_interval a, dx_interval b)
{
    dx_interval hull = DX_NO_VALUES;

    for (int corner = 0; corner < 4; corner++) {
        int64_t x = corner & 1 ? a.high : a.low, y = corner & 2 ? b.high : b.low, value;
        if (dx_compute(opcode, x, dx_steps[opcode].arity == 1 ? x : y, &value) != DX_OK)
            return DX_ANY_INTEGER;
        hull = dx_interval_hull(hull, dx_interval_of(value));
    }
    return hull;
}

/* A remainder grows with its dividend as long as the quotient stays the same. */
static dx_interval bound_remainder(dx_interval a, dx_interval b)
{
    if (b.low > 0 && b.low == b.high &&
        dx_floor_quotient(a.low, b.low) == dx_floor_quotient(a.high, b.low))
        return bound_by_corners(DX_OP_MOD, a, b);
    return dx_interval_mod(a, b);
}

static dx_interval negated_interval(dx_interval a)
{
    return dx_interval_scale(a, -1);
}

/* ceildiv(a, b)  =  -(-a // b) */
static dx_interval bound_ceiling_quotient(dx_interval a, dx_interval b)
{
    return negated_interval(dx_interval_floordiv(negated_interval(a), b));
}

static dx_interval bound_operation(uint32_t opcode, dx_interval a, dx_interval b)
{
    DX_ASSERT(a.low <= a.high && b.low <= b.high && (a.low < a.high || b.low < b.high));
    switch (opcode) {
    case DX_OP_ADD:
        return dx_interval_add(a, b);
    case DX_OP_SUB:
        return dx_interval_add(a, negated_interval(b));
    case DX_OP_NEG:
        return negated_interval(a);
    case DX_OP_ABS:
        return dx_interval_meet(bound_by_corners(DX_OP_MAX, a, negated_interval(a)), DX_ANY_SIZE);
    case DX_OP_MUL:
        return dx_interval_multiply(a, b);
    case DX_OP_FLOORDIV:
    case DX_OP_EXACTDIV:
        return dx_interval_floordiv(a, b);
    case DX_OP_CEILDIV:
        return bound_ceiling_quotient(a, b);
    case DX_OP_ALIGN:
        return dx_interval_multiply(bound_ceiling_quotient(a, b), b);
    case DX_OP_MOD:
        return bound_remainder(a, b);
    case DX_OP_POW:
        return dx_interval_pow(a, b);
    case DX_OP_EQ:
    case DX_OP_NE: {
        bool may_be_equal = !dx_interval_is_empty(dx_interval_meet(a, b));
        return opcode == DX_OP_EQ ? bound_truth(true, may_be_equal)
                                  : bound_truth(may_be_equal, true);
    }
    case DX_OP_MIN:
    case DX_OP_MAX:
        return bound_by_corners(opcode, a, b);
    default:
        if (dx_steps[opcode].gives == DX_GIVES_CONDITION ||
            (dx_opcode_has(opcode, DX_INCREASES) &&
             (dx_steps[opcode].arity == 1 || b.low == b.high)))
            return bound_by_corners(opcode, a, b);
        return DX_ANY_INTEGER;
    }
}

dx_interval dx_bound_step(const dx_image_step *step, const dx_interval *bounds)
{
    dx_interval a = bounds[step->operands[0]], b = bounds[step->operands[dx_step_arity(step) - 1]];
    dx_interval result;
    int64_t value;

    if (step->opcode == DX_OP_SELECT)
        result = bound_choice(a, bounds[step->operands[1]], b);
    else if (dx_interval_is_empty(a) || dx_interval_is_empty(b))
        result = bound_with_failure(step->opcode, dx_interval_is_empty(a) ? b : a);
    else if (a.low < a.high || b.low < b.high)
        result = bound_operation(step->opcode, a, b);
    else if (dx_compute(step->opcode, a.low, b.low, &value) == DX_OK)
        result = dx_interval_of(value);
    else
        result = DX_NO_VALUES;
    return dx_interval_is_empty(result) ? DX_NO_VALUES : result;
}
