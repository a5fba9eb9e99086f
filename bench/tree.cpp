#include "tree.hpp"

namespace
{

bool divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder)
{
    if (b == 0 || (a == INT64_MIN && b == -1))
        return false;
    *quotient = a / b;
    *remainder = a % b;
    if (*remainder != 0 && (a ^ b) < 0) {
        --*quotient;
        *remainder += b;
    }
    return true;
}

bool power(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2)
        if ((exponent % 2 == 1 && __builtin_mul_overflow(*result, base, result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return false;
    return exponent == 0;
}

bool give(int64_t value, int64_t *result)
{
    *result = value;
    return true;
}

// An operand that settles `and` or `or` hides a failure of the other.
bool walk_logic(const Node *node, const Frame &frame, int64_t *result)
{
    int64_t settling = node->kind == DX_KIND_OR;
    bool has_left = walk(node->a, frame, result);

    if (has_left && *result == settling)
        return true;
    return walk(node->b, frame, result) && (has_left || *result == settling);
}

} // namespace

bool walk(const Node *node, const Frame &frame, int64_t *result)
{
    int64_t a = 0, b = 0, other = 0;
    auto first = [&] { return walk(node->a, frame, &a); };
    auto both = [&] { return walk(node->a, frame, &a) && walk(node->b, frame, &b); };

    switch (node->kind) {
    case DX_KIND_CONSTANT:
    case DX_KIND_BOOLEAN:
        return give(node->value, result);
    case DX_KIND_SYMBOL:
        return give(frame.slots[node->value], result);
    case DX_KIND_DIM:
        return size_t(node->value) < frame.input.rank &&
               (*result = frame.input.dims[node->value]) >= 0;
    case DX_KIND_ADD:
        return both() && !__builtin_add_overflow(a, b, result);
    case DX_KIND_SUB:
        return both() && !__builtin_sub_overflow(a, b, result);
    case DX_KIND_MUL:
        return both() && !__builtin_mul_overflow(a, b, result);
    case DX_KIND_FLOORDIV:
        return both() && divide(a, b, result, &other);
    case DX_KIND_MOD:
        return both() && divide(a, b, &other, result);
    case DX_KIND_CEILDIV:
        return both() && divide(a, b, &a, &other) && give(a + (other != 0), result);
    case DX_KIND_EXACTDIV:
        return both() && divide(a, b, result, &other) && other == 0;
    case DX_KIND_ALIGN:
        return both() && b > 0 && divide(a, b, &a, &other) &&
               !__builtin_mul_overflow(a + (other != 0), b, result);
    case DX_KIND_POW:
        return both() && power(a, b, result);
    case DX_KIND_MIN:
        return both() && give(a < b ? a : b, result);
    case DX_KIND_MAX:
        return both() && give(a > b ? a : b, result);
    case DX_KIND_EQ:
        return both() && give(a == b, result);
    case DX_KIND_NE:
        return both() && give(a != b, result);
    case DX_KIND_LT:
        return both() && give(a < b, result);
    case DX_KIND_LE:
        return both() && give(a <= b, result);
    case DX_KIND_GT:
        return both() && give(a > b, result);
    case DX_KIND_GE:
        return both() && give(a >= b, result);
    case DX_KIND_AND:
    case DX_KIND_OR:
        return walk_logic(node, frame, result);
    case DX_KIND_NOT:
        return first() && give(a == 0, result);
    case DX_KIND_NEG:
        return first() && a != INT64_MIN && give(-a, result);
    case DX_KIND_ABS:
        return first() && a != INT64_MIN && give(a < 0 ? -a : a, result);
    case DX_KIND_SELECT:
        return first() && walk(a != 0 ? node->b : node->c, frame, result);
    default:
        return false;
    }
}
