// A `.dx` model as trees: its checks, each `let` once, and its outputs.
// It takes what exporters write, one statement a line, and no more of the language.
#pragma once

#include <map>

#include "corpus.hpp"
#include "formula.hpp"

class Model
{
  public:
    Forest forest;
    std::vector<const Node *> guards;

    // Simplified, it does the work of a compiled program: only the guards that the others do not
    // imply, each distinct shape once, and each repeated part once.
    Model(const Path &file, Form form);

    // Says whether the inputs are accepted.
    bool run(const std::vector<dx_dims> &inputs);

    // Of every output, after a run.
    std::vector<int64_t> sizes() const;

  private:
    struct Axis {
        size_t slot;      // of the name that it gives a value, if there is no `size`
        const Node *size; // that it must have
    };
    enum class Role { let, require, output };
    struct Statement {
        Role role;
        const Node *tree;
        size_t slot;
    };

    std::vector<std::vector<Axis>> signatures;
    std::vector<Statement> statements;
    std::vector<int64_t> slots, results;
    std::vector<size_t> places; // in `results`, of each size of each output

    std::map<const Node *, int> uses;
    std::map<const Node *, const Node *> rewritten;
    std::deque<Node> rewritten_nodes;

    void add_input(dx_expr sizes);
    void add_guard(const Node *condition);
    std::vector<const Node *> plant_shape(dx_expr shape);
    size_t add_results(const std::vector<const Node *> &shape);
    void add_output(size_t first_result, size_t rank);
    void add_statement(const std::string &line);
    void add_simplified(const std::string &source);
    void count_uses(const Node *node);
    const Node *with_repeats_named(const Node *node);
    bool check_inputs(const std::vector<dx_dims> &inputs);
};
