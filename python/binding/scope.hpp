// The C++ halves of dimexpr.Scope and dimexpr.Expr.
//
// Each scope has a context of its own, and each expression keeps its scope alive. Every call holds
// the interpreter's lock, and no Python code runs while a bare handle is in use: see Uninterrupted.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include <nanobind/nanobind.h>

#include <dimexpr/dimexpr.h>

namespace nb = nanobind;

// Becomes a dimexpr.Error.
struct Failure {
    dx_error error;
    std::string source{}; // the text that the error's span is in, if it is known
};

[[noreturn]] void fail(dx_status code, const char *message);

// interrupts.cpp

// For dx_set_interrupt: runs the handlers of any signals, and says whether one raised.
bool has_handler_raised(void *);

// Throws what a handler raised, if it has not been thrown yet.
void throw_interruption();

// A handler runs in the middle of a call, so no other may begin. Another thread's waits.
void wait_for_handlers();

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
class QuickEvaluation;

// An open branch: of a `with` block, or around one question.
struct BranchState {
    uint64_t first_node; // the serial of the first that is made in it; it also names the branch
    size_t first_variable, first_guard;

    // The signed symbols and named inputs that it declared before `first_variable`.
    std::vector<std::string> declared{};

    // The calls that changed the scope in it, to make again if a branch below it ends first.
    std::vector<std::function<void()>> calls{};

    bool is_abandoned = false; // nothing will leave it
    bool is_broken = false;    // its calls could not be made again
};

class Scope
{
  public:
    // Made for an expression that had none, so it gives way to the scope of another operand.
    bool is_implicit = false;

    // It is implicit, and has renumbered the inputs of an expression that joined it.
    bool has_moved_inputs = false;

    bool has_examples = false;

    // The sizes that Python has been given a symbol for. C meets one only when it is used.
    std::unordered_set<std::string> named_sizes;

    // Rises with each call that may have changed what the scope holds.
    uint64_t changes = 0;
    std::shared_ptr<QuickEvaluation> quick_evaluation; // see evaluation.cpp

    Scope(uint64_t budget, size_t memory_limit, Scope *original);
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

    // Starts each call, before Uninterrupted, since it may run Python code.
    void prepare();

    // A context never drops a node. So when it has doubled, what Python still holds moves to a
    // new one. This changes every handle.
    void collect_garbage();

    // branches.cpp. A branch may be left before those that were entered after it, which go on.
    uint64_t enter_branch(bool is_question = false);
    void leave_branch(uint64_t name);
    void leave_question(); // the innermost branch; it runs no Python code
    void abandon_branch(uint64_t name);
    void close_branches(); // of a scope that is pinned

    // Whether a call that changes the scope must be remembered, and that.
    bool has_nested_branch() const
    {
        return branches.size() > 1;
    }
    void remember(std::function<void()> call);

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

    // Makes sure that one more Node can join it.
    void reserve_node();

    bool is_pinned() const
    {
        return pins > 0;
    }

    // A node of any scope, as one of this: see dx_adopt.
    dx_expr adopt(const Node &node, bool is_asking = false);
    std::vector<dx_expr> find(dx_expr e, dx_kind kind) const;

    // Of a symbol or an input.
    std::string name_of(dx_expr e) const;
    bool is_signed(dx_expr symbol) const;

    // As dx_find_name, but also a size that only Python has met.
    dx_expr find_name(dx_text name, bool *is_declared_signed);

  private:
    friend Node;
    friend class Pinned;

    struct Home {
        std::unique_ptr<dx_context, decltype(&dx_context_free)> context{nullptr, dx_context_free};
        std::unique_ptr<dx_scope, decltype(&dx_scope_free)> scope{nullptr, dx_scope_free};
        size_t open_branches = 0;
        size_t collect_at = 0, collect_by = 0; // bytes
        size_t unpaid_calls = 0;
    };

    // The last is in use. A copy of a scope cannot close the branches that were open in the
    // original, so that is kept until they are left.
    std::vector<Home> homes;
    std::vector<Node *> nodes;
    // Sizes that C met only inside a branch. One counts for as long as an expression has it.
    std::unordered_set<std::string> dropped_sizes;
    uint64_t next_serial = 0;
    std::vector<BranchState> branches;
    bool has_unsound_branch = false; // one may be abandoned or broken
    uint64_t steps;
    size_t most_bytes;
    size_t pins = 0;

    Home make_home(const dx_scope *original) const;
    void move_nodes_to(Home &home);
    void plan_collection();

    bool has_size(const std::string &name);
    void note_declarations();
    void move_out_dependents(const BranchState &branch, bool with_requirements);
    void pop_branch();
    void reopen_branch(const BranchState &branch);
    void settle_branches();
};

// A new implicit dimexpr.Scope. It runs no Python code.
nb::object make_implicit_scope();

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
        scope.changes++;
    }
};

struct Node {
    nb::object owner; // the Python object of `scope`
    Scope *scope;
    dx_expr handle;
    size_t index;    // in the scope's nodes
    uint64_t serial; // a later node of the scope has a higher one

    // One of NumPy's integers went into it, so in Python its value would be of a type of NumPy's.
    bool has_numpy_integer = false;

    Node(nb::handle owner, Scope &scope, dx_expr handle);
    Node(const Node &) = delete;
    Node &operator=(const Node &) = delete;
    ~Node();

    void move_to(nb::handle owner, dx_expr handle);

  private:
    void join();
    void leave() const;
};
