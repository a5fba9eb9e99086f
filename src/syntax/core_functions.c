/* The functions that are operators, under our names and those that other tools print. */
#include "expr/precision.h"
#include "expr/print.h"
#include "expr/types.h"
#include "syntax/function.h"
#include "syntax/logarithm.h"

static dx_id call_unary(dx_call *call)
{
    return dx_make_unary(call->cx, (dx_kind)call->function->variant, call->arguments[0].node);
}

/* More than two arguments nest to the left. */
static dx_id call_binary(dx_call *call)
{
    dx_id result = call->arguments[0].node;

    for (uint32_t i = 1; i < call->count; i++)
        result = dx_make_overloaded(call->cx, (dx_kind)call->function->variant, result,
                                    call->arguments[i].node);
    return result;
}

static dx_id call_identity(dx_call *call)
{
    return call->arguments[0].node;
}

static dx_id call_logarithm(dx_call *call)
{
    dx_kind rounding = call->function->variant == DX_KIND_CEIL_LOG2 ? DX_KIND_CEIL : DX_KIND_FLOOR;

    return dx_make_logarithm(call->cx, rounding, call->arguments[0].node);
}

static dx_id call_select(dx_call *call)
{
    const dx_value *arguments = call->arguments;
    return dx_make_select(call->cx, arguments[0].node, arguments[1].node, arguments[2].node);
}

static dx_id call_piecewise(dx_call *call)
{
    const dx_value *pieces = call->arguments, *last = &pieces[call->count - 1];

    for (uint32_t i = 0; i < call->count; i++)
        if (pieces[i].item_count != 2)
            return dx_fail_at(call->cx, pieces[i].span, DX_ERROR_TYPE,
                              "a piece of Piecewise is a pair: (value, condition)");
    if (last->items[1].node != dx_make_boolean(call->cx, true))
        return dx_fail_at(call->cx, last->span, DX_ERROR_DOMAIN,
                          "the last condition of Piecewise must be True, but is %s",
                          dx_brief(call->cx, last->items[1].node).text);

    dx_id result = last->items[0].node;
    for (uint32_t i = call->count - 1; i-- > 0;)
        result = dx_make_select(call->cx, pieces[i].items[1].node, pieces[i].items[0].node, result);
    return result;
}

static dx_id call_modular_indexing(dx_call *call)
{
    const dx_value *arguments = call->arguments;
    dx_id quotient =
        dx_make_binary(call->cx, DX_KIND_FLOORDIV, arguments[0].node, arguments[1].node);

    return dx_make_binary(call->cx, DX_KIND_MOD, quotient, arguments[2].node);
}

static dx_id call_true_division(dx_call *call)
{
    return dx_make_true_division(call->cx, call->arguments[0].node, call->arguments[1].node);
}

/* PyTorch's powers are doubles, whatever they take. */
static dx_id call_float_power(dx_call *call)
{
    dx_id exponent = call->arguments[1].node;

    if (dx_is_float(call->cx, exponent))
        exponent = dx_as_python_float(call->cx, exponent);
    return dx_make_binary(call->cx, DX_KIND_POW,
                          dx_as_python_float(call->cx, call->arguments[0].node), exponent);
}

/* Rounded toward zero, but still a float. */
static dx_id call_trunc_to_float(dx_call *call)
{
    return dx_make_unary(call->cx, DX_KIND_TO_DOUBLE, call_unary(call));
}

static dx_id call_as_strides(dx_call *call)
{
    return dx_unwrap(call->cx, dx_as_strides(call->cx, dx_wrap(call->cx, call->arguments[0].node)));
}

const dx_function dx_core_functions[] = {
    {"min", "a, b, ...", "eee*", call_binary, DX_KIND_MIN},
    {"max", "a, b, ...", "eee*", call_binary, DX_KIND_MAX},
    {"abs", "a", "e", call_unary, DX_KIND_ABS},
    {"ceildiv", "a, b", "ee", call_binary, DX_KIND_CEILDIV},
    {"exactdiv", "a, b", "ee", call_binary, DX_KIND_EXACTDIV},
    {"align", "a, multiple", "ee", call_binary, DX_KIND_ALIGN},
    {"select", "condition, a, b", "eee", call_select, 0},
    {"floor", "a", "e", call_unary, DX_KIND_FLOOR},
    {"ceil", "a", "e", call_unary, DX_KIND_CEIL},
    {"trunc", "a", "e", call_unary, DX_KIND_TRUNC},
    {"int", "a", "e", call_unary, DX_KIND_TRUNC},
    {"round", "a", "e", call_unary, DX_KIND_ROUND},
    {"whole", "a", "e", call_unary, DX_KIND_WHOLE},
    {"float", "a", "e", call_unary, DX_KIND_TO_DOUBLE},
    {"float32", "a", "e", call_unary, DX_KIND_TO_SINGLE},
    {"double", "a", "e", call_unary, DX_KIND_NUMPY_DOUBLE},
    {"sqrt", "a", "e", call_unary, DX_KIND_SQRT},
    {"as_strides", "list", "e", call_as_strides, 0},
    {"xor", "a, b", "ee", call_binary, DX_KIND_BIT_XOR},
    {"gcd", "a, b, ...", "eee*", call_binary, DX_KIND_GCD},
    {"lcm", "a, b, ...", "eee*", call_binary, DX_KIND_LCM},
    {"log2", "a", "e", call_identity, 0}, /* see logarithm.h */
    {"floor_log2", "a", "e", call_logarithm, DX_KIND_FLOOR_LOG2},
    {"ceil_log2", "a", "e", call_logarithm, DX_KIND_CEIL_LOG2},
#define DX_UNARY(kind, name) {#name, "a", "e", call_unary, DX_KIND_##kind},
#define DX_BINARY(kind, name) {#name, "a, b", "ee", call_binary, DX_KIND_##kind},
#include "base/integer_operators.def"

    {"floordiv", "a, b", "ee", call_binary, DX_KIND_FLOORDIV},
    {"CleanDiv", "a, b", "ee", call_binary, DX_KIND_FLOORDIV},
    {"mod", "a, b", "ee", call_binary, DX_KIND_MOD},
    {"PythonMod", "a, b", "ee", call_binary, DX_KIND_MOD},
    {"ModularIndexing", "a, divisor, modulus", "eee", call_modular_indexing, 0},
    {"cdiv", "a, b", "ee", call_binary, DX_KIND_CEILDIV},
    {"pow", "a, exponent", "ee", call_binary, DX_KIND_POW},
    {"PowByNatural", "a, exponent", "ee", call_binary, DX_KIND_POW},
    {"IntTrueDiv", "a, b", "ee", call_true_division, 0},
    {"FloatTrueDiv", "a, b", "ee", call_true_division, 0},
    {"ToFloat", "a", "e", call_unary, DX_KIND_TO_DOUBLE},
    {"FloatPow", "a, exponent", "ee", call_float_power, 0},
    {"OpaqueUnaryFn_sqrt", "a", "e", call_unary, DX_KIND_SQRT},
    {"RoundToInt", "a", "e", call_unary, DX_KIND_ROUND},
    {"TruncToFloat", "a", "e", call_trunc_to_float, DX_KIND_TRUNC},
    {"floordiv32", "a, b", "ee", call_binary, DX_KIND_SINGLE_FLOORDIV},
    {"Identity", "a", "e", call_identity, 0},
    {"FloorToInt", "a", "e", call_unary, DX_KIND_FLOOR},
    {"ceiling", "a", "e", call_unary, DX_KIND_CEIL},
    {"CeilToInt", "a", "e", call_unary, DX_KIND_CEIL},
    {"TruncToInt", "a", "e", call_unary, DX_KIND_TRUNC},
    {"LShift", "a, b", "ee", call_binary, DX_KIND_SHIFT_LEFT},
    {"RShift", "a, b", "ee", call_binary, DX_KIND_SHIFT_RIGHT},
    {"BitwiseFn_bitwise_and", "a, b", "ee", call_binary, DX_KIND_BIT_AND},
    {"BitwiseFn_bitwise_or", "a, b", "ee", call_binary, DX_KIND_BIT_OR},
    {"BitwiseFn_bitwise_xor", "a, b", "ee", call_binary, DX_KIND_BIT_XOR},
    {"OpaqueUnaryFn_log2", "a", "e", call_unary, DX_KIND_TO_DOUBLE},
    {"Eq", "a, b", "ee", call_binary, DX_KIND_EQ},
    {"Ne", "a, b", "ee", call_binary, DX_KIND_NE},
    {"Lt", "a, b", "ee", call_binary, DX_KIND_LT},
    {"Le", "a, b", "ee", call_binary, DX_KIND_LE},
    {"Gt", "a, b", "ee", call_binary, DX_KIND_GT},
    {"Ge", "a, b", "ee", call_binary, DX_KIND_GE},
    {"And", "a, b, ...", "eee*", call_binary, DX_KIND_AND},
    {"Or", "a, b, ...", "eee*", call_binary, DX_KIND_OR},
    {"Not", "a", "e", call_unary, DX_KIND_NOT},
    {"Where", "condition, a, b", "eee", call_select, 0},
    {"ITE", "condition, a, b", "eee", call_select, 0},
    {"Piecewise", "(value, condition), ..., (value, True)", "ii*", call_piecewise, 0},
    {NULL, NULL, NULL, NULL, 0},
};
