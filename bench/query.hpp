// A question for a simplifier or prover, and the engines that answer it.
#pragma once

#include <functional>
#include <optional>

#include "formula.hpp"

using Values = std::vector<int64_t>; // of a query's symbols, by slot

struct Query {
    std::string text, question; // with its facts, and without
    Forest forest;
    const Node *goal;
    std::vector<dx_expr> facts;
    std::vector<const Node *> fact_trees;

    struct Symbol {
        bool is_signed;
        dx_range range; // that the facts leave it
    };
    std::vector<Symbol> symbols;

    explicit Query(std::string written);
};

// One try at one query. It is translated when it is made, and only `run` is timed.
struct Attempt {
    virtual ~Attempt() = default;
    virtual void run() = 0;

    // A simplified form's value at a point, if it has one; or 1 for proved and 0 for not.
    virtual std::optional<int64_t> answer(const Values &point) = 0;

    // Of a simplified form, in Halide's operators, so that no side gains by having more of them.
    virtual size_t operation_count()
    {
        return 0;
    }
};

// The attempts at one query are numbered, and no two with different numbers share any state.
using Engine = std::function<std::unique_ptr<Attempt>(const Query &query, size_t number)>;

Engine dimexpr_simplifier();
Engine dimexpr_prover();
[[gnu::weak]] Engine halide_simplifier();
[[gnu::weak]] Engine halide_let_simplifier(); // is given a `let` for each repeated part
[[gnu::weak]] Engine halide_prover();
[[gnu::weak]] Engine z3_prover();

[[gnu::weak]] size_t count_halide_operations(const Node *tree);

// Translates guards on sizes. The result drops each that the rest imply, and counts the others.
[[gnu::weak]] std::function<size_t()> z3_pruner(const std::vector<const Node *> &guards,
                                                size_t size_count);
