#include "query.hpp"

#include "corpus.hpp"

namespace
{

// A new context and scope. Taking in the facts is timed, as it is for Z3. Halide has less to do:
// it is handed the ranges that they leave.
struct OurAttempt : Attempt {
    const Query &query;
    Session session;
    dx_expr goal;
    std::vector<dx_expr> facts;

    explicit OurAttempt(const Query &asked) : query(asked), goal(session.parse(asked.question))
    {
        for (dx_expr fact : query.facts)
            facts.push_back(dx_copy(session.cx, query.forest.session.cx, fact));
    }

    void assume_facts() const
    {
        for (dx_expr fact : facts)
            dx_assume(session.scope, fact);
    }
};

struct OurSimplification : OurAttempt {
    using OurAttempt::OurAttempt;

    void run() override
    {
        assume_facts();
        goal = dx_simplify(session.scope, goal);
    }

    std::optional<int64_t> answer(const Values &point) override
    {
        Session empty;
        std::vector<dx_expr> symbols, values;
        int64_t value = 0;

        session.check();
        for (size_t slot = 0; slot < point.size(); slot++) {
            symbols.push_back(dx_symbol(empty.cx, text_of(query.forest.names[slot])));
            values.push_back(dx_constant(empty.cx, point[slot]));
        }
        dx_expr bound = dx_substitute(empty.cx, dx_copy(empty.cx, session.cx, goal), symbols.data(),
                                      values.data(), point.size());
        if (!dx_get_constant(empty.cx, dx_evaluate(empty.scope, bound), &value))
            return std::nullopt;
        return value;
    }

    size_t operation_count() override
    {
        Forest forest;

        if (!count_halide_operations)
            return 0;
        forest.session.parse(query.text); // whose facts give the divisors their signs
        return count_halide_operations(forest.plant(dx_copy(forest.session.cx, session.cx, goal)));
    }
};

struct OurProof : OurAttempt {
    using OurAttempt::OurAttempt;
    bool is_proved = false;

    void run() override
    {
        assume_facts();
        dx_prove_true(session.scope, goal, &is_proved);
    }

    std::optional<int64_t> answer(const Values &) override
    {
        session.check();
        return is_proved;
    }
};

} // namespace

Query::Query(std::string written) : text(std::move(written))
{
    const Session &session = forest.session;
    std::vector<std::string> declarations = split(text, "signed(");

    question = split(text, " given ")[0];
    for (size_t i = 1; i < declarations.size(); i++)
        question +=
            (i == 1 ? " given signed(" : ", signed(") + split(declarations[i], ")")[0] + ")";

    dx_expr e = session.parse(text);
    for (size_t i = 0; i < dx_guard_count(session.scope); i++)
        facts.push_back(dx_get_guard(session.scope, i, nullptr, nullptr));
    goal = forest.plant(e);
    for (dx_expr fact : facts)
        fact_trees.push_back(forest.plant(fact));

    Session without_facts;
    without_facts.parse(question);
    for (const std::string &name : forest.names)
        symbols.push_back({without_facts.bounds(dx_symbol(without_facts.cx, text_of(name))).low < 0,
                           session.bounds(dx_symbol(session.cx, text_of(name)))});
}

Engine dimexpr_simplifier()
{
    return [](const Query &query, size_t) { return std::make_unique<OurSimplification>(query); };
}

Engine dimexpr_prover()
{
    return [](const Query &query, size_t) { return std::make_unique<OurProof>(query); };
}
