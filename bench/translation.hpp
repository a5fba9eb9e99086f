// From a tree to the expressions of Halide or Z3. Both have C++'s operators and divide as Euclid
// does, which is floor division where the divisor is positive.
#pragma once

#include "query.hpp"

// `Peer` gives the type `Expr`, and `integer`, `boolean`, `symbol`, `choose` and `note_divisor`.
template <class Peer> class Translation
{
    using Expr = typename Peer::Expr;

    Peer &peer;
    std::unordered_map<const Node *, Expr> done;

    Expr quotient(const Node *node, const Expr &a, const Expr &b)
    {
        if (node->b->kind == DX_KIND_CONSTANT && node->b->value < 0 && node->b->value > INT64_MIN)
            return -a / peer.integer(-node->b->value);
        return node->has_natural_divisor ? a / b : peer.choose(b < peer.integer(0), -a / -b, a / b);
    }

    Expr ceiling(const Node *node, const Expr &a, const Expr &b)
    {
        if (node->b->kind == DX_KIND_CONSTANT && node->b->value > 0)
            return (a + peer.integer(node->b->value - 1)) / b;
        return -quotient(node, -a, b);
    }

    Expr divide(const Node *node, const Expr &a, const Expr &b)
    {
        if (node->b->has_variable)
            peer.note_divisor(b);
        is_linear &= !node->b->has_variable;
        switch (node->kind) {
        case DX_KIND_MOD:
            return node->has_natural_divisor ? a % b : a - quotient(node, a, b) * b;
        case DX_KIND_CEILDIV:
            return ceiling(node, a, b);
        case DX_KIND_ALIGN:
            return ceiling(node, a, b) * b;
        default:
            return quotient(node, a, b);
        }
    }

    Expr power(const Expr &base, const Node *exponent)
    {
        Expr product = exponent->value == 0 ? peer.integer(1) : base;

        if (exponent->kind != DX_KIND_CONSTANT)
            throw std::runtime_error("the peers take only constant exponents");
        for (int64_t i = 1; i < exponent->value; i++)
            product = product * base;
        return product;
    }

    Expr leaf(const Node *node)
    {
        if (node->kind == DX_KIND_DIM)
            throw std::runtime_error("the peers take only named sizes");
        if (node->kind == DX_KIND_SYMBOL)
            return peer.symbol(size_t(node->value));
        return node->kind == DX_KIND_BOOLEAN ? peer.boolean(node->value != 0)
                                             : peer.integer(node->value);
    }

    Expr operation(const Node *node)
    {
        Expr a = of(node->a), b = node->b ? of(node->b) : a;

        switch (node->kind) {
        case DX_KIND_ADD:
            return a + b;
        case DX_KIND_SUB:
            return a - b;
        case DX_KIND_MUL:
            is_linear &= !node->a->has_variable || !node->b->has_variable;
            return a * b;
        case DX_KIND_POW:
            is_linear &= !node->a->has_variable;
            return power(a, node->b);
        case DX_KIND_MIN:
            return min(a, b);
        case DX_KIND_MAX:
            return max(a, b);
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
        case DX_KIND_NOT:
            return !a;
        case DX_KIND_NEG:
            return -a;
        case DX_KIND_ABS:
            return max(a, -a);
        case DX_KIND_SELECT:
            return peer.choose(a, b, of(node->c));
        default:
            return divide(node, a, b);
        }
    }

  public:
    bool is_linear = true; // of all that was translated

    explicit Translation(Peer &target) : peer(target)
    {
    }

    Expr of(const Node *node)
    {
        auto found = done.find(node);

        if (found == done.end())
            found = done.emplace(node, node->a ? operation(node) : leaf(node)).first;
        return found->second;
    }
};
