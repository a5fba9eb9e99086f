#include "base/step.h"

#include "base/floats.h"
#include "base/integer_operators.h"

static dx_status unless_overflowed(bool fits)
{
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

/* NOLINTNEXTLINE(readability-function-size) */
dx_status dx_compute(uint32_t opcode, int64_t a, int64_t b, int64_t *result)
{
    switch (opcode) {
        DX_BINARY_CASE(FLOORDIV, floordiv);
        DX_BINARY_CASE(MOD, mod);
        DX_BINARY_CASE(CEILDIV, ceildiv);
        DX_BINARY_CASE(EXACTDIV, exactdiv);
        DX_BINARY_CASE(ALIGN, align);
        DX_BINARY_CASE(POW, pow);
#define DX_UNARY(kind, name) DX_UNARY_CASE(kind, name);
#define DX_BINARY(kind, name) DX_BINARY_CASE(kind, name);
#include "base/integer_operators.def"
    case DX_OP_SIZE:
        return a < 0 ? DX_ERROR_SHAPE : dx_give(result, a, true);
    case DX_OP_ADD:
        return unless_overflowed(dx_checked_add(a, b, result));
    case DX_OP_SUB:
        return unless_overflowed(dx_checked_sub(a, b, result));
    case DX_OP_MUL:
        return unless_overflowed(dx_checked_mul(a, b, result));
    case DX_OP_NEG:
        return unless_overflowed(dx_checked_sub(0, a, result));
    case DX_OP_ABS:
        return unless_overflowed(dx_checked_mul(a, a < 0 ? -1 : 1, result));
    case DX_OP_MIN:
    case DX_OP_AND:
        return dx_give(result, dx_lesser(a, b), true);
    case DX_OP_MAX:
    case DX_OP_OR:
        return dx_give(result, dx_greater(a, b), true);
    case DX_OP_EQ:
        return dx_give(result, a == b, true);
    case DX_OP_NE:
        return dx_give(result, a != b, true);
    case DX_OP_LT:
        return dx_give(result, a < b, true);
    case DX_OP_LE:
        return dx_give(result, a <= b, true);
    case DX_OP_GT:
        return dx_give(result, a > b, true);
    case DX_OP_GE:
        return dx_give(result, a >= b, true);
    case DX_OP_NOT:
        return dx_give(result, !a, true);
    default:
        return dx_compute_on_floats(opcode, a, b, result);
    }
}

/* Whether `other` settles a step whatever is wrong with `failed`, or is unknown and so might. */
static bool hides_failure(uint32_t opcode, dx_outcome other, dx_outcome failed)
{
    bool can_be_hidden =
        opcode == DX_OP_MUL ? failed.fault.is_product : opcode == DX_OP_AND || opcode == DX_OP_OR;

    return can_be_hidden &&
           (dx_outcome_is(other, opcode == DX_OP_OR) ||
            (other.fault.code == DX_ERROR_UNDECIDED && failed.fault.code != DX_ERROR_UNDECIDED));
}

/* A step of which an operand has no value. */
static dx_outcome pass_on_fault(uint32_t opcode, dx_outcome a, dx_outcome b)
{
    dx_outcome first = a.fault.code != DX_OK ? a : b, last = b.fault.code != DX_OK ? b : a;

    if (a.fault.code != DX_OK && hides_failure(opcode, b, a))
        return b;
    if (b.fault.code != DX_OK && hides_failure(opcode, a, b))
        return a;
    first.fault.is_product = opcode == DX_OP_MUL && first.fault.is_product && last.fault.is_product;
    return first;
}

dx_outcome dx_run_step(uint32_t opcode, const dx_outcome *operands, uint32_t self)
{
    const dx_outcome *a = &operands[0], *b = &operands[dx_steps[opcode].arity - 1];
    int64_t value = 0;

    if (opcode == DX_OP_SELECT)
        return a->fault.code != DX_OK ? *a : operands[a->value ? 1 : 2];
    if (DX_UNLIKELY(a->fault.code != DX_OK || b->fault.code != DX_OK))
        return pass_on_fault(opcode, *a, *b);
    dx_status status = dx_compute(opcode, a->value, b->value, &value);
    return (dx_outcome){value, status == DX_OK ? (dx_fault){0} : dx_fault_at(opcode, self, status)};
}
