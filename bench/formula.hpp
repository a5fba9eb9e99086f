// Owners for dimexpr's handles, and trees read out of its expressions. Failures are exceptions.
#pragma once

#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include <dimexpr/dimexpr.h>

#include "tree.hpp"

inline dx_text text_of(const std::string &string)
{
    return {string.data(), string.size()};
}

using Program = std::shared_ptr<dx_program>;

Program compile(const std::string &text);

// A context with one scope.
struct Session {
    std::shared_ptr<dx_context> context{dx_context_new(nullptr), dx_context_free};
    std::shared_ptr<dx_scope> owned_scope{dx_scope_new(context.get()), dx_scope_free};
    dx_context *cx = context.get();
    dx_scope *scope = owned_scope.get();

    void check() const;
    dx_expr parse(const std::string &text) const;
    dx_range bounds(dx_expr e) const;
    dx_expr simplify(dx_expr e) const;

    // Those that a program would check.
    std::vector<dx_expr> simplified_guards() const;
};

// What an evaluator is given. Compiling simplifies, so only the second is the work of a program.
enum class Form { as_written, simplified };

// Trees as written, except that fractions become integer arithmetic. Equal subtrees share nodes.
class Forest
{
  public:
    Session session;
    std::vector<std::string> names; // of the symbols, by slot

    size_t slot_of(const std::string &name);
    const Node *plant(dx_expr e);

  private:
    std::deque<Node> nodes;
    std::unordered_multimap<uint64_t, std::pair<dx_expr, const Node *>> planted;

    const Node *read(dx_expr e);
    Node read_new(dx_expr e);
};
