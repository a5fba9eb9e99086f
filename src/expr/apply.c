/* The core operators on values. */
#include "base/arithmetic.h"
#include "expr/node.h"

static dx_status unless_overflowed(bool fits)
{
    return fits ? DX_OK : DX_ERROR_OVERFLOW;
}

/* The operators that cannot fail. */
static int64_t apply_total(dx_kind kind, int64_t a, int64_t b)
{
    switch (kind) {
    case DX_KIND_MIN:
        return dx_lesser(a, b);
    case DX_KIND_MAX:
        return dx_greater(a, b);
    case DX_KIND_EQ:
        return a == b;
    case DX_KIND_NE:
        return a != b;
    case DX_KIND_LT:
        return a < b;
    case DX_KIND_LE:
        return a <= b;
    case DX_KIND_GT:
        return a > b;
    case DX_KIND_GE:
        return a >= b;
    case DX_KIND_AND:
        return a && b;
    case DX_KIND_OR:
        return a || b;
    default:
        return !a;
    }
}

dx_status dx_apply(dx_kind kind, int64_t a, int64_t b, int64_t *result)
{
    switch (kind) {
    case DX_KIND_ADD:
        return unless_overflowed(dx_checked_add(a, b, result));
    case DX_KIND_SUB:
        return unless_overflowed(dx_checked_sub(a, b, result));
    case DX_KIND_MUL:
        return unless_overflowed(dx_checked_mul(a, b, result));
    case DX_KIND_NEG:
        return unless_overflowed(dx_checked_sub(0, a, result));
    case DX_KIND_ABS:
        return unless_overflowed(dx_checked_mul(a, a < 0 ? -1 : 1, result));
    case DX_KIND_FLOORDIV:
        return dx_checked_floordiv(a, b, result);
    case DX_KIND_MOD:
        return dx_checked_mod(a, b, result);
    case DX_KIND_CEILDIV:
        return dx_checked_ceildiv(a, b, result);
    case DX_KIND_EXACTDIV:
        return dx_checked_exactdiv(a, b, result);
    case DX_KIND_ALIGN:
        return dx_checked_align(a, b, result);
    case DX_KIND_POW:
        return dx_checked_pow(a, b, result);
    default:
        *result = apply_total(kind, a, b);
        return DX_OK;
    }
}
