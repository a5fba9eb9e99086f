// expr.h and list.h
#include "bind.hpp"

namespace
{

template <auto print> std::string printed(dx_context *cx, dx_expr e)
{
    return written_by([&](char *buffer, size_t size) { return print(cx, e, buffer, size); });
}

std::vector<dx_expr> operands(dx_context *cx, dx_expr e)
{
    std::vector<dx_expr> all(dx_operand_count(cx, e));

    for (size_t i = 0; i < all.size(); i++)
        all[i] = dx_operand(cx, e, i);
    return all;
}

// Each pair is what to replace, and by what.
dx_expr substitute(dx_context *cx, dx_expr e, const dx_expr *pairs, size_t count)
{
    std::vector<dx_expr> from, to;

    for (size_t i = 0; i + 1 < count; i += 2) {
        from.push_back(pairs[i]);
        to.push_back(pairs[i + 1]);
    }
    return dx_substitute(cx, e, from.data(), to.data(), from.size());
}

std::vector<dx_expr> find(Scope &scope, dx_expr e, dx_kind kind)
{
    return scope.find(e, kind);
}

bool is_signed(Scope &scope, dx_expr e)
{
    return scope.is_signed(e);
}

std::string name_of(Scope &scope, dx_expr e)
{
    return scope.name_of(e);
}

// `first kind operands[0] kind operands[1]` and so on, of any length.
dx_expr fold(dx_context *cx, dx_kind kind, dx_expr first, const dx_expr *operands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        dx_expr pair[] = {first, operands[i]};
        first = dx_apply_operator(cx, kind, pair, 2);
    }
    return first;
}

dx_expr identity(dx_context *, dx_expr e)
{
    return e;
}

bool is_same(dx_context *, dx_expr a, dx_expr b)
{
    return dx_is_same(a, b);
}

} // namespace

void bind_expressions(Binder &bind)
{
    const char *expr = "dimexpr.Expr", *any = "typing.Any";

    bind.method("symbol", dx_symbol, expr);
    bind.method("input", dx_input, "dimexpr.Shape");
    bind.method("tensor", dx_tensor, "dimexpr.Shape");
    bind.method("copy", identity, any);
    bind.method("substitute", substitute, any);

    bind.function("dim", dx_dim, expr);
    bind.function("rank", dx_rank, expr);
    bind.function("numel", dx_numel, expr);
    bind.function("neg", dx_neg, expr);
    bind.function("abs", dx_abs, expr);
    bind.function("add", dx_add, expr);
    bind.function("sub", dx_sub, expr);
    bind.function("mul", dx_mul, expr);
    bind.function("min", dx_min, expr);
    bind.function("max", dx_max, expr);
    bind.function("floordiv", dx_floordiv, expr);
    bind.function("ceildiv", dx_ceildiv, expr);
    bind.function("mod", dx_mod, expr);
    bind.function("align", dx_align, expr);
    bind.function("pow", dx_pow, expr);
    bind.function("div", dx_div, expr);
    bind.function("exactdiv", dx_exactdiv, expr);
    bind.function("floor", dx_floor, expr);
    bind.function("ceil", dx_ceil, expr);
    bind.function("trunc", dx_trunc, expr);
    bind.function("round", dx_round, expr);
    bind.function("whole", dx_whole, expr);
    bind.function("to_float", dx_float, expr);
    bind.function("float32", dx_float32, expr);
    bind.function("true_div", dx_true_div, expr);
    bind.function("sqrt", dx_sqrt, expr);
    bind.function("eq", dx_eq, expr);
    bind.function("ne", dx_ne, expr);
    bind.function("lt", dx_lt, expr);
    bind.function("le", dx_le, expr);
    bind.function("gt", dx_gt, expr);
    bind.function("ge", dx_ge, expr);
    bind.function("shift_left", dx_shift_left, expr);
    bind.function("shift_right", dx_shift_right, expr);
    bind.function("bit_and", dx_bit_and, expr);
    bind.function("bit_or", dx_bit_or, expr);
    bind.function("bit_xor", dx_bit_xor, expr);
    bind.function("invert", dx_invert, expr);
    bind.function("gcd", dx_gcd, expr);
    bind.function("lcm", dx_lcm, expr);
    bind.function("isqrt", dx_isqrt, expr);
    bind.function("floor_log2", dx_floor_log2, expr);
    bind.function("ceil_log2", dx_ceil_log2, expr);
    bind.function("next_power_of_2", dx_next_power_of_2, expr);
    bind.function("select", dx_select, expr);
    bind.function("fold", fold, any);

    bind.function("list_join", dx_list_join, "dimexpr.Shape");
    bind.function("list_slice", dx_list_slice, "dimexpr.Shape");
    bind.function("list_product", dx_list_product, expr);
    bind.function("list_sum", dx_list_sum, expr);
    bind.function("list_max", dx_list_max, expr);
    bind.function("list_min", dx_list_min, expr);

    bind.function("is_same", is_same, "bool");
    bind.function("kind_of", dx_kind_of, "int");
    bind.function("type_of", dx_type_of, "int");
    bind.function("operands", operands, "tuple[typing.Any, ...]");
    bind.function("get_constant", dx_get_constant, "tuple[bool, int]");
    bind.function("get_float", dx_get_float, "tuple[bool, float]");
    bind.function("precision_of", dx_precision_of, "int");
    bind.function("get_name", dx_get_name, "tuple[bool, str]");
    bind.function("get_id", dx_get_id, "tuple[bool, int]");
    bind.function("find", find, "tuple[typing.Any, ...]");
    bind.function("is_signed", is_signed, "bool");
    bind.function("name_of", name_of, "str");
    bind.function("hash", dx_hash, "int");
    bind.function("print", printed<dx_print>, "str");
    bind.function("print_shared", printed<dx_print_shared>, "str");
}
