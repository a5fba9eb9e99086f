#include "tree.hpp"

namespace
{

constexpr Outcome failure = {0, false};

Outcome valued(int64_t value)
{
    return {value, true};
}

Outcome multiply(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? failure : valued(product);
}

bool can_divide(int64_t a, int64_t b)
{
    return b != 0 && (a != INT64_MIN || b != -1);
}

Outcome power(int64_t base, int64_t exponent)
{
    int64_t result = 1;

    for (; exponent > 0; exponent /= 2)
        if ((exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) ||
            (exponent > 1 && __builtin_mul_overflow(base, base, &base)))
            return failure;
    return {result, exponent == 0};
}

Outcome combine(dx_kind kind, int64_t a, int64_t b)
{
    int64_t result;

    switch (kind) {
    case DX_KIND_ADD:
        return __builtin_add_overflow(a, b, &result) ? failure : valued(result);
    case DX_KIND_SUB:
        return __builtin_sub_overflow(a, b, &result) ? failure : valued(result);
    case DX_KIND_MUL:
        return multiply(a, b);
    case DX_KIND_FLOORDIV:
        return can_divide(a, b) ? valued(a / b - (a % b != 0 && (a ^ b) < 0)) : failure;
    case DX_KIND_MOD:
        return can_divide(a, b) ? valued(a % b + (a % b != 0 && (a ^ b) < 0 ? b : 0))
                                : Outcome{0, b != 0};
    case DX_KIND_CEILDIV:
        return can_divide(a, b) ? valued(a / b + (a % b != 0 && (a ^ b) >= 0)) : failure;
    case DX_KIND_EXACTDIV:
        return can_divide(a, b) && a % b == 0 ? valued(a / b) : failure;
    case DX_KIND_ALIGN:
        return b > 0 ? multiply(a / b + (a % b > 0), b) : failure;
    case DX_KIND_POW:
        return power(a, b);
    case DX_KIND_MIN:
        return valued(a < b ? a : b);
    case DX_KIND_MAX:
        return valued(a > b ? a : b);
    case DX_KIND_EQ:
        return valued(a == b);
    case DX_KIND_NE:
        return valued(a != b);
    case DX_KIND_LT:
        return valued(a < b);
    case DX_KIND_LE:
        return valued(a <= b);
    case DX_KIND_GT:
        return valued(a > b);
    default:
        return valued(a >= b);
    }
}

// `and`, `or`, choice and the unary operators, given the first operand.
Outcome finish(const Node *node, Outcome a, const Frame &frame)
{
    if (node->kind == DX_KIND_AND || node->kind == DX_KIND_OR) {
        // An operand that settles the result hides a failure of the other.
        int64_t settling = node->kind == DX_KIND_OR;

        if (a.has_value && a.value == settling)
            return a;
        Outcome b = walk(node->b, frame);
        return a.has_value || b.value == settling ? b : failure;
    }
    if (!a.has_value || a.value == INT64_MIN)
        return failure;
    if (node->kind == DX_KIND_SELECT)
        return walk(a.value != 0 ? node->b : node->c, frame);
    if (node->kind == DX_KIND_NOT)
        return valued(a.value == 0);
    return valued(node->kind == DX_KIND_NEG || a.value < 0 ? -a.value : a.value);
}

} // namespace

Outcome walk(const Node *node, const Frame &frame)
{
    if (node->kind <= DX_KIND_BOOLEAN)
        return valued(node->value);
    if (node->kind == DX_KIND_SYMBOL)
        return valued(frame.slots[node->value]);
    if (node->kind == DX_KIND_DIM) {
        auto axis = size_t(node->value);
        return axis < frame.input.rank && frame.input.dims[axis] >= 0
                   ? valued(frame.input.dims[axis])
                   : failure;
    }
    Outcome a = walk(node->a, frame);
    if (node->kind >= DX_KIND_AND)
        return finish(node, a, frame);
    Outcome b = walk(node->b, frame);
    return a.has_value && b.has_value ? combine(node->kind, a.value, b.value) : failure;
}
