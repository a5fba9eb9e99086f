// Halide on Int(64). It keeps nothing from one call to the next.
#include <Halide.h>

#include "translation.hpp"
#include "trials.hpp"

namespace
{

namespace ir = Halide::Internal;

struct HalidePeer {
    using Expr = Halide::Expr;

    static Expr integer(int64_t value)
    {
        return ir::make_const(Halide::Int(64), value);
    }
    static Expr boolean(bool value)
    {
        return ir::make_bool(value);
    }
    static Expr symbol(size_t slot)
    {
        return ir::Variable::make(Halide::Int(64), variable_name(slot));
    }
    static Expr choose(const Expr &condition, const Expr &a, const Expr &b)
    {
        return Halide::select(condition, a, b);
    }

    // Halide defines x / 0 as 0.
    static void note_divisor(const Expr &)
    {
    }
};

// As the expression is printed: a part that is repeated counts each time, unless it has a `let`.
struct OperationCounter : ir::IRGraphVisitor {
    size_t count = 0;

    using IRGraphVisitor::include;
    void include(const Halide::Expr &e) override
    {
        count += !ir::is_const(e) && !e.as<ir::Variable>() && !e.as<ir::Let>() && !e.as<ir::Cast>();
        e.accept(this);
    }
};

size_t count_operations(const Halide::Expr &e)
{
    OperationCounter counter;

    counter.include(e);
    return counter.count;
}

// Halide takes facts as each symbol's range and remainder. Finding those is not timed.
struct HalideAttempt : Attempt {
    HalidePeer peer;
    Translation<HalidePeer> translation{peer};
    Halide::Expr goal;
    ir::Scope<ir::Interval> bounds;

    explicit HalideAttempt(const Query &query) : goal(translation.of(query.goal))
    {
        for (size_t slot = 0; slot < query.symbols.size(); slot++) {
            dx_range range = query.symbols[slot].range;

            if (range.has_low || range.has_high)
                bounds.push(
                    variable_name(slot),
                    {range.has_low ? HalidePeer::integer(range.low) : ir::Interval::neg_inf(),
                     range.has_high ? HalidePeer::integer(range.high) : ir::Interval::pos_inf()});
        }
    }
};

struct HalideSimplification : HalideAttempt {
    ir::Scope<ir::ModulusRemainder> remainders;
    Halide::Expr simplified;

    explicit HalideSimplification(const Query &query) : HalideAttempt(query)
    {
        for (const Node *fact : query.fact_trees) {
            const Node *left = fact->a;

            if (fact->kind == DX_KIND_EQ && fact->b->kind == DX_KIND_CONSTANT &&
                left->kind == DX_KIND_MOD && left->a->kind == DX_KIND_SYMBOL &&
                left->b->kind == DX_KIND_CONSTANT && left->b->value > 0)
                remainders.push(variable_name(size_t(left->a->value)),
                                {left->b->value, fact->b->value});
        }
    }

    void run() override
    {
        simplified = ir::simplify(goal, true, bounds, remainders);
    }

    std::optional<int64_t> answer(const Values &point) override
    {
        Halide::Expr e = simplified;

        for (size_t slot = 0; slot < point.size(); slot++)
            e = ir::Let::make(variable_name(slot), HalidePeer::integer(point[slot]), e);
        e = ir::simplify(Halide::cast(Halide::Int(64), e));
        const int64_t *value = ir::as_const_int(e);
        return value ? std::optional(*value) : std::nullopt;
    }

    size_t operation_count() override
    {
        return count_operations(simplified);
    }
};

struct HalideProof : HalideAttempt {
    bool is_proved = false;

    // A fact that the ranges do not hold becomes a premise.
    explicit HalideProof(const Query &query) : HalideAttempt(query)
    {
        for (const Node *fact : query.fact_trees)
            if (!ir::can_prove(translation.of(fact), bounds))
                goal = !translation.of(fact) || goal;
    }

    void run() override
    {
        is_proved = ir::can_prove(goal, bounds);
    }

    std::optional<int64_t> answer(const Values &) override
    {
        return is_proved;
    }
};

} // namespace

Engine halide_simplifier()
{
    return [](const Query &query, size_t) { return std::make_unique<HalideSimplification>(query); };
}

Engine halide_let_simplifier()
{
    return [](const Query &query, size_t) {
        auto attempt = std::make_unique<HalideSimplification>(query);

        attempt->goal = ir::common_subexpression_elimination(attempt->goal);
        return attempt;
    };
}

size_t count_halide_operations(const Node *tree)
{
    HalidePeer peer;

    return count_operations(Translation<HalidePeer>(peer).of(tree));
}

Engine halide_prover()
{
    return [](const Query &query, size_t) { return std::make_unique<HalideProof>(query); };
}
