// Branches. C drops only the innermost, and leaves a dropped name's expressions to mean something
// else. Python leaves them in any order, as generators do, and its expressions keep their meaning.
#include <algorithm>
#include <optional>

#include "bind.hpp"

uint64_t Scope::enter_branch(bool is_question)
{
    note_declarations();
    branches.push_back({next_serial++, dx_variable_count(get()), dx_guard_count(get())});
    if ((is_question ? dx_push_question(get()) : dx_push(get())) != DX_OK) {
        branches.pop_back();
        check();
    }
    homes.back().open_branches++;
    return branches.back().first_node;
}

void Scope::remember(std::function<void()> call)
{
    branches.back().calls.push_back(std::move(call));
}

void Scope::note_declarations()
{
    if (branches.empty())
        return;
    BranchState &branch = branches.back();
    bool has_given_nodes = next_serial > branch.first_node + 1;

    for (; branch.first_variable < dx_variable_count(get()); branch.first_variable++) {
        dx_expr variable = dx_get_variable(get(), branch.first_variable);
        dx_kind kind = dx_kind_of(context(), variable);

        if (kind == DX_KIND_SYMBOL && !is_signed(variable)) {
            if (has_given_nodes)
                dropped_sizes.insert(name_of(variable));
        } else if (std::string name = name_of(variable); !name.empty()) {
            branch.declared.push_back(std::move(name));
        }
    }
}

// Moves the branch's expressions that rest on its declarations to an implicit scope that has them.
// The answer to a question also rests on what its shape functions required.
void Scope::move_out_dependents(const BranchState &branch, bool with_requirements)
{
    std::vector<size_t> requirements;
    std::vector<Node *> dependents;

    for (size_t i = branch.first_guard; with_requirements && i < dx_guard_count(get()); i++) {
        dx_guard_kind kind = DX_GUARD_FACT;

        dx_get_guard(get(), i, &kind, nullptr);
        if (kind == DX_GUARD_REQUIREMENT)
            requirements.push_back(i);
    }
    if (requirements.empty() && branch.declared.empty())
        return;
    std::unordered_set<std::string> declared(branch.declared.begin(), branch.declared.end());
    auto is_declared = [&](dx_expr leaf) { return declared.count(name_of(leaf)) > 0; };
    auto uses_declared = [&](const Node *node, dx_kind kind) {
        std::vector<dx_expr> leaves = find(node->handle, kind);
        return std::any_of(leaves.begin(), leaves.end(), is_declared);
    };
    for (Node *node : nodes)
        if (node->serial > branch.first_node &&
            (!requirements.empty() || uses_declared(node, DX_KIND_SYMBOL) ||
             uses_declared(node, DX_KIND_INPUT)))
            dependents.push_back(node);
    if (dependents.empty())
        return;

    nb::object owner = make_implicit_scope();
    Scope &target = *nb::inst_ptr<Scope>(owner);
    for (size_t i : requirements) {
        dx_text origin = {};
        dx_expr condition = dx_get_guard(get(), i, nullptr, &origin);

        dx_require(target.get(), dx_adopt(target.get(), get(), condition, 0), origin);
    }
    for (Node *node : dependents) {
        dx_expr handle = dx_adopt(target.get(), get(), node->handle, 0);

        target.check();
        node->move_to(owner, handle);
    }
}

void Scope::pop_branch()
{
    if (homes.back().open_branches == 0) {
        move_nodes_to(homes[homes.size() - 2]);
        homes.pop_back();
        dx_set_budget(get(), steps);
    }
    homes.back().open_branches--;
    dx_pop(get());
    branches.pop_back();
    if (!branches.empty())
        branches.back().first_variable = dx_variable_count(get());
}

void Scope::leave_question()
{
    try {
        check();
        note_declarations();
        move_out_dependents(branches.back(), true);
    } catch (...) {
        pop_branch();
        throw;
    }
    pop_branch();
}

void Scope::reopen_branch(const BranchState &branch)
{
    enter_branch();
    branches.back().first_node = branch.first_node;
    branches.back().is_abandoned = branch.is_abandoned;
    branches.back().is_broken = branch.is_broken;
    size_t depth = branches.size();

    try {
        for (const std::function<void()> &call : branch.calls)
            call();
    } catch (...) {
        branches.at(depth - 1).is_broken = true;
    }
}

void Scope::leave_branch(uint64_t name)
{
    auto is_it = [&](const BranchState &branch) { return branch.first_node == name; };
    std::vector<BranchState> left; // the innermost first

    wait_for_handlers();
    auto depth = size_t(std::find_if(branches.begin(), branches.end(), is_it) - branches.begin());
    if (depth == branches.size())
        return;
    try {
        Uninterrupted uninterrupted;

        // If anything here fails, the next call tries again.
        has_unsound_branch = branches[depth].is_abandoned = true;
        changes++;
        note_declarations();
        move_out_dependents(branches[depth], false);
        while (branches.size() > depth) {
            left.push_back(std::move(branches.back()));
            pop_branch();
        }
    } catch (...) {
        for (BranchState &branch : branches)
            branch.is_broken |= branch.first_node > name;
        throw;
    }
    has_unsound_branch = false;
    for (size_t i = left.size() - 1; i-- > 0;)
        reopen_branch(left[i]);
    has_unsound_branch = std::any_of(branches.begin(), branches.end(), [](const BranchState &b) {
        return b.is_abandoned || b.is_broken;
    });
}

// A destructor may run at any time, so the branch is left when the next call begins.
void Scope::abandon_branch(uint64_t name)
{
    std::vector<std::function<void()>> calls; // they hold expressions, which hold the scope

    for (BranchState &branch : branches)
        if (branch.first_node == name) {
            has_unsound_branch = branch.is_abandoned = true;
            calls.swap(branch.calls);
        }
}

void Scope::settle_branches()
{
    for (size_t i = branches.size(); i-- > 0;)
        if (i < branches.size() && branches[i].is_abandoned)
            leave_branch(branches[i].first_node);
    for (const BranchState &branch : branches)
        if (branch.is_broken)
            fail(DX_ERROR_ARGUMENT, "an open branch rested on one that has ended: leave it too");
}

void Scope::close_branches()
{
    changes++;
    while (!branches.empty())
        pop_branch();
}

namespace
{

// What `with scope.branch(...)` holds. It enters and leaves in C++, so that no KeyboardInterrupt
// can come between either and the block.
class Branch
{
    Place place;
    nb::tuple facts;
    std::optional<uint64_t> name; // while it is open

  public:
    Branch(nb::handle scope, nb::tuple assumed) : facts(std::move(assumed))
    {
        place.name(scope);
    }
    Branch(const Branch &) = delete;
    Branch &operator=(const Branch &) = delete;
    ~Branch()
    {
        if (name)
            place.scope->abandon_branch(*name);
    }

    nb::object enter(nb::handle assume)
    {
        if (name)
            fail(DX_ERROR_ARGUMENT, "the branch is open already");
        place.scope->prepare();
        name = place.scope->enter_branch();
        try {
            for (nb::handle fact : facts)
                assume(place.owner, fact);
        } catch (...) {
            leave();
            throw;
        }
        return place.owner;
    }

    void leave()
    {
        if (name)
            place.scope->leave_branch(*name);
        name.reset();
    }
};

} // namespace

void bind_branches(Binder &bind)
{
    nb::handle assume = bind.module.attr("assume"); // the module keeps it

    nb::class_<Branch>(bind.module, "Branch")
        .def(nb::init<nb::handle, nb::tuple>(),
             nb::sig("def __init__(self, scope: Scope, facts: tuple[object, ...], /) -> None"))
        .def(
            "__enter__", [assume](Branch &branch) { return branch.enter(assume); },
            nb::sig("def __enter__(self, /) -> dimexpr.Scope"))
        .def(
            "__exit__", [](Branch &branch, const nb::args &) { branch.leave(); },
            nb::sig("def __exit__(self, *exception: object) -> None"));
}
