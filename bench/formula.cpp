#include "formula.hpp"

#include <algorithm>

Program compile(const std::string &text)
{
    dx_error error;
    Program program(dx_compile_text(text_of(text), nullptr, &error), dx_program_free);

    if (!program)
        throw std::runtime_error(error.message);
    return program;
}

void Session::check() const
{
    dx_error error;

    if (dx_take_error(cx, &error) != DX_OK)
        throw std::runtime_error(error.message);
}

dx_expr Session::parse(const std::string &text) const
{
    dx_expr e = dx_parse(scope, text_of(text));

    check();
    return e;
}

dx_range Session::bounds(dx_expr e) const
{
    dx_range range;

    dx_bounds(scope, e, &range);
    check();
    return range;
}

dx_expr Session::simplify(dx_expr e) const
{
    dx_expr simplified = dx_simplify(scope, e);

    check();
    return simplified;
}

std::vector<dx_expr> Session::simplified_guards() const
{
    std::vector<dx_expr> guards(dx_guard_count(scope));
    auto is_implied = [&](dx_expr guard) { return dx_is_same(guard, dx_boolean(cx, true)); };

    dx_simplify_guards(scope, guards.data(), guards.size());
    check();
    guards.erase(std::remove_if(guards.begin(), guards.end(), is_implied), guards.end());
    return guards;
}

size_t Forest::slot_of(const std::string &name)
{
    auto slot = size_t(std::find(names.begin(), names.end(), name) - names.begin());

    if (slot == names.size())
        names.push_back(name);
    return slot;
}

const Node *Forest::plant(dx_expr e)
{
    dx_expr lowered = dx_lower(session.scope, e);

    session.check();
    return read(lowered);
}

const Node *Forest::read(dx_expr e)
{
    uint64_t hash = dx_hash(session.cx, e);

    for (auto [at, end] = planted.equal_range(hash); at != end; ++at)
        if (dx_is_same(at->second.first, e))
            return at->second.second;
    nodes.push_back(read_new(e));
    planted.insert({hash, {e, &nodes.back()}});
    return &nodes.back();
}

Node Forest::read_new(dx_expr e)
{
    dx_context *cx = session.cx;
    auto operand = [&](size_t index) { return dx_operand(cx, e, index); };
    Node node{};
    dx_text name;

    node.kind = dx_kind_of(cx, e);
    node.has_variable = node.kind == DX_KIND_SYMBOL || node.kind == DX_KIND_DIM;
    if (dx_get_constant(cx, e, &node.value))
        return node;
    if (dx_get_name(cx, e, &name)) {
        node.value = int64_t(slot_of({name.data, name.length}));
        return node;
    }
    if (node.kind == DX_KIND_DIM && dx_is_same(operand(0), dx_input(cx, 0)) &&
        dx_get_constant(cx, operand(1), &node.value) && node.value >= 0)
        return node;
    if (node.kind < DX_KIND_ADD || node.kind > DX_KIND_SELECT)
        throw std::runtime_error("a workload may use only numbers, names and axes of in0");

    const Node **operands[] = {&node.a, &node.b, &node.c};
    for (size_t i = 0; i < std::size(operands) && i < dx_operand_count(cx, e); i++) {
        *operands[i] = read(operand(i));
        node.has_variable |= (*operands[i])->has_variable;
    }
    if (node.kind >= DX_KIND_FLOORDIV && node.kind <= DX_KIND_ALIGN)
        node.has_natural_divisor = session.bounds(operand(1)).low >= 0;
    return node;
}
