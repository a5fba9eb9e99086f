#include "base/step.h"

#include "base/arithmetic.h"
#include "base/floats.h"

static dx_status unless_overflowed(bool fits)
{
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

static dx_status give(int64_t *result, int64_t value)
{
    *result = value;
    return DX_OK;
}

#define DX_UNARY(kind, name, ...) DX_BINARY(kind, name, (void)b; __VA_ARGS__)
#define DX_BINARY(kind, name, ...)                                         \
    static dx_status compute_##name(int64_t a, int64_t b, int64_t *result) \
    {                                                                      \
        int64_t value = 0;                                                 \
        bool fits = true;                                                  \
        __VA_ARGS__                                                        \
        return fits ? give(result, value) : DX_ERROR_OVERFLOW;             \
    }
#include "base/integer_operators.def"

/* NOLINTNEXTLINE(readability-function-size) */
dx_status dx_compute(uint32_t opcode, int64_t a, int64_t b, int64_t *result)
{
    const dx_domain_rule *domain = &dx_domains[dx_steps[opcode].domain];

    if (b < domain->least)
        return (dx_status)domain->code;
    switch (opcode) {
    case DX_OP_SIZE:
        return give(result, a);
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
    case DX_OP_FLOORDIV:
        return dx_checked_floordiv(a, b, result);
    case DX_OP_MOD:
        return dx_checked_mod(a, b, result);
    case DX_OP_CEILDIV:
        return dx_checked_ceildiv(a, b, result);
    case DX_OP_EXACTDIV:
        return dx_checked_exactdiv(a, b, result);
    case DX_OP_ALIGN:
        return dx_checked_align(a, b, result);
    case DX_OP_POW:
        return dx_checked_pow(a, b, result);
    case DX_OP_MIN:
    case DX_OP_AND:
        return give(result, dx_lesser(a, b));
    case DX_OP_MAX:
    case DX_OP_OR:
        return give(result, dx_greater(a, b));
    case DX_OP_EQ:
        return give(result, a == b);
    case DX_OP_NE:
        return give(result, a != b);
    case DX_OP_LT:
        return give(result, a < b);
    case DX_OP_LE:
        return give(result, a <= b);
    case DX_OP_GT:
        return give(result, a > b);
    case DX_OP_GE:
        return give(result, a >= b);
    case DX_OP_NOT:
        return give(result, !a);
#define DX_UNARY DX_BINARY
#define DX_BINARY(kind, name, ...) \
    case DX_OP_##kind:             \
        return compute_##name(a, b, result);
#include "base/integer_operators.def"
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
