// A `.dx` model as trees: its checks, each `let` once, and its outputs, in the order written.
// It takes what exporters write, one statement a line, and no more of the language.
#pragma once

#include "corpus.hpp"
#include "formula.hpp"

class Model
{
  public:
    Forest forest;
    std::vector<const Node *> guards;

    explicit Model(const Path &file);

    // Says whether the inputs are accepted, and then leaves every output's sizes in `outputs`.
    bool run(const std::vector<dx_dims> &inputs);
    std::vector<int64_t> outputs;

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
    std::vector<int64_t> slots;

    void add_input(dx_expr sizes);
    void add_statement(const std::string &line);
    bool check_inputs(const std::vector<dx_dims> &inputs);
};
