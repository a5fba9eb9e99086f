// The C++ halves of dimexpr.Scope and dimexpr.Expr.
//
// Each scope has a context of its own, and each expression keeps its scope alive. Every call holds
// the interpreter's lock, and no Python code runs while a bare handle is in use: see Uninterrupted.
#pragma once

#include <memory>
#include <vector>

#include <nanobind/nanobind.h>

#include <dimexpr/dimexpr.h>

namespace nb = nanobind;

// Becomes a dimexpr.Error.
struct Failure {
    dx_error error;
};

[[noreturn]] void fail(dx_status code, const char *message);

// Holds off the collector, whose finalizers could use a scope or let another thread do so.
class Uninterrupted
{
    bool was_collecting = PyGC_Disable() != 0;

  public:
    Uninterrupted() = default;
    Uninterrupted(const Uninterrupted &) = delete;
    Uninterrupted &operator=(const Uninterrupted &) = delete;
    ~Uninterrupted()
    {
        if (was_collecting)
            PyGC_Enable();
    }
};

struct Node;

class Scope
{
  public:
    // Made for an expression that had none, so it gives way to the scope of another operand.
    bool is_implicit = false;

    Scope(uint64_t budget, size_t memory_limit, const Scope *original);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;

    dx_context *context() const
    {
        return homes.back().context.get();
    }
    dx_scope *get() const
    {
        return homes.back().scope.get();
    }

    // Throws the pending error, if there is one.
    void check() const;

    // A context never drops a node. So when it has doubled, what Python still holds moves to a
    // new one. This changes every handle.
    void collect_garbage();

    void enter_branch();
    void leave_branch();
    void close_branches(); // of a scope that is pinned

    uint64_t budget() const
    {
        return steps;
    }
    void set_budget(uint64_t budget);
    size_t memory_limit() const
    {
        return most_bytes;
    }
    size_t memory_used() const;

    // A node of any scope, as one of this. A symbol that may be negative there is so here.
    dx_expr adopt(const Node &node);
    std::vector<dx_expr> find(dx_expr e, dx_kind kind) const;
    std::vector<dx_expr> signed_symbols(dx_expr e) const;

  private:
    friend Node;
    friend class Pinned;

    struct Home {
        std::unique_ptr<dx_context, decltype(&dx_context_free)> context{nullptr, dx_context_free};
        std::unique_ptr<dx_scope, decltype(&dx_scope_free)> scope{nullptr, dx_scope_free};
        size_t open_branches = 0;
        size_t collect_at = 0; // bytes
    };

    // The last is in use. A copy of a scope cannot close the branches that were open in the
    // original, so that is kept until they are left.
    std::vector<Home> homes;
    std::vector<Node *> nodes;
    uint64_t steps;
    size_t most_bytes;
    size_t pins = 0;

    Home make_home(const dx_scope *original) const;
    void move_nodes_to(Home &home);
    void plan_collection();
};

// Keeps a scope's handles good while C code that holds some calls back into Python.
class Pinned
{
    Scope &scope;

  public:
    explicit Pinned(Scope &pinned) : scope(pinned)
    {
        scope.pins++;
    }
    Pinned(const Pinned &) = delete;
    Pinned &operator=(const Pinned &) = delete;
    ~Pinned()
    {
        scope.pins--;
    }
};

struct Node {
    nb::object owner; // the Python object of `scope`
    Scope &scope;
    dx_expr handle;
    size_t index; // in the scope's nodes

    Node(nb::handle owner, Scope &scope, dx_expr handle);
    Node(const Node &) = delete;
    Node &operator=(const Node &) = delete;
    ~Node();
};
