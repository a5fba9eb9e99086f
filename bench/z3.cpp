// Z3 on unbounded integers, with one incremental solver and a push and pop for each question.
#include <climits>
#include <map>

#include <z3++.h>

#include "translation.hpp"
#include "trials.hpp"

namespace
{

// Z3 never finishes some questions. A limit in its own steps is free, but nonlinear questions
// can run for minutes within it, so those alone pay for a timer too.
constexpr unsigned steps_a_question = 200000;
constexpr unsigned milliseconds_a_question = 50, no_timer = UINT_MAX;

struct Solver {
    z3::context context;
    z3::solver solver{context, z3::solver::simple()};

    Solver()
    {
        solver.set("rlimit", steps_a_question);
    }

    bool refutes(const z3::expr_vector &assertions)
    {
        solver.push();
        for (const z3::expr &assertion : assertions)
            solver.add(assertion);
        bool is_refuted = solver.check() == z3::unsat;
        solver.pop();
        return is_refuted;
    }
};

struct Z3Peer {
    using Expr = z3::expr;

    z3::context &context;
    z3::expr_vector has_value{context};

    Expr integer(int64_t value) const
    {
        return context.int_val(value);
    }
    Expr boolean(bool value) const
    {
        return context.bool_val(value);
    }
    Expr symbol(size_t slot) const
    {
        return context.int_const(variable_name(slot).c_str());
    }
    static Expr choose(const Expr &condition, const Expr &a, const Expr &b)
    {
        return z3::ite(condition, a, b);
    }

    void note_divisor(const Expr &divisor)
    {
        has_value.push_back(divisor != 0);
    }
};

struct Z3Proof : Attempt {
    Solver &solver;
    z3::expr_vector assertions;
    bool is_proved = false;

    Z3Proof(Solver &chosen, const Query &query) : solver(chosen), assertions(chosen.context)
    {
        Z3Peer peer{solver.context};
        Translation<Z3Peer> translation(peer);

        for (size_t slot = 0; slot < query.symbols.size(); slot++)
            if (!query.symbols[slot].is_signed)
                assertions.push_back(peer.symbol(slot) >= 0);
        for (const Node *fact : query.fact_trees)
            assertions.push_back(translation.of(fact));
        assertions.push_back(!translation.of(query.goal));
        for (const z3::expr &condition : peer.has_value)
            assertions.push_back(condition);
        solver.solver.set("timeout", translation.is_linear ? no_timer : milliseconds_a_question);
    }

    void run() override
    {
        is_proved = solver.refutes(assertions);
    }

    std::optional<int64_t> answer(const Values &) override
    {
        return is_proved;
    }
};

// One pass, in which each guard is asked under those kept before it, so none is asserted twice.
struct Pruner : Solver {
    z3::expr_vector guards{context};

    size_t prune()
    {
        size_t kept = 0;

        for (const z3::expr &guard : guards) {
            z3::expr_vector denial(context);

            denial.push_back(!guard);
            if (!refutes(denial)) {
                solver.add(guard);
                kept++;
            }
        }
        return kept;
    }
};

} // namespace

Engine z3_prover()
{
    auto solvers = std::make_shared<std::map<size_t, Solver>>();

    return [solvers](const Query &query, size_t number) {
        return std::make_unique<Z3Proof>((*solvers)[number], query);
    };
}

std::function<size_t()> z3_pruner(const std::vector<const Node *> &guards, size_t size_count)
{
    auto pruner = std::make_shared<Pruner>();
    Z3Peer peer{pruner->context};
    Translation<Z3Peer> translation(peer);

    for (size_t slot = 0; slot < size_count; slot++)
        pruner->solver.add(peer.symbol(slot) >= 0);
    for (const Node *guard : guards)
        pruner->guards.push_back(translation.of(guard));
    pruner->solver.set("timeout", translation.is_linear ? no_timer : milliseconds_a_question);
    return [pruner] { return pruner->prune(); };
}
