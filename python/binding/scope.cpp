#include "scope.hpp"

#include <algorithm>
#include <cstdio>

namespace
{

constexpr size_t least_garbage = size_t{1} << 20;

void check(dx_context *context)
{
    Failure failure;

    if (dx_take_error(context, &failure.error) != DX_OK)
        throw failure;
}

} // namespace

void fail(dx_status code, const char *message)
{
    dx_error error = {};

    error.code = code;
    error.guard = error.input = error.axis = -1;
    std::snprintf(error.message, sizeof error.message, "%s", message);
    throw Failure{error};
}

Node::Node(nb::handle owner_, Scope &scope_, dx_expr handle_)
    : owner(nb::borrow(owner_)), scope(scope_), handle(handle_), index(scope.nodes.size())
{
    scope.nodes.push_back(this);
}

Node::~Node()
{
    scope.nodes[index] = scope.nodes.back();
    scope.nodes[index]->index = index;
    scope.nodes.pop_back();
}

Scope::Scope(uint64_t budget, size_t memory_limit, const Scope *original)
    : steps(budget), most_bytes(memory_limit)
{
    homes.push_back(make_home(original ? original->get() : nullptr));
    plan_collection();
}

Scope::Home Scope::make_home(const dx_scope *original) const
{
    Home home;

    home.context.reset(dx_context_new(nullptr));
    dx_context *cx = home.context.get();
    if (!cx)
        throw std::bad_alloc();
    dx_set_memory_limit(cx, most_bytes);
    home.scope.reset(original ? dx_scope_copy(cx, original) : dx_scope_new(cx));
    ::check(cx);
    dx_set_budget(home.scope.get(), steps);
    return home;
}

void Scope::check() const
{
    ::check(context());
}

void Scope::plan_collection()
{
    size_t used = dx_memory_used(context()), room = most_bytes - std::min(used, most_bytes);

    homes.back().collect_at = used + std::min(used + least_garbage, std::max(room / 2, used / 8));
}

void Scope::move_nodes_to(Home &home)
{
    std::vector<dx_expr> handles(nodes.size());

    for (size_t i = 0; i < nodes.size(); i++)
        handles[i] = nodes[i]->handle;
    dx_copy_each(home.context.get(), context(), handles.data(), handles.data(), handles.size());
    ::check(home.context.get());
    for (size_t i = 0; i < nodes.size(); i++)
        nodes[i]->handle = handles[i];
}

void Scope::collect_garbage()
{
    if (pins > 0 || dx_memory_used(context()) < homes.back().collect_at)
        return;
    try {
        homes.reserve(homes.size() + 1);
        Home fresh = make_home(get());

        // The copy must refuse what a branch refuses.
        if (homes.size() > 1 || homes.back().open_branches > 0)
            dx_push(fresh.scope.get());
        move_nodes_to(fresh);
        if (homes.back().open_branches == 0)
            homes.pop_back();
        homes.push_back(std::move(fresh));
    } catch (const Failure &) {
        // With no room for a copy, the old context still works.
    }
    plan_collection();
}

void Scope::enter_branch()
{
    collect_garbage();
    dx_push(get());
    check();
    homes.back().open_branches++;
}

void Scope::leave_branch()
{
    if (homes.back().open_branches == 0) {
        if (homes.size() == 1)
            fail(DX_ERROR_ARGUMENT, "no branch is open");
        move_nodes_to(homes[homes.size() - 2]);
        homes.pop_back();
    }
    homes.back().open_branches--;
    dx_pop(get());
    dx_set_budget(get(), steps);
    check();
}

void Scope::close_branches()
{
    for (; homes.back().open_branches > 0; homes.back().open_branches--)
        dx_pop(get());
}

void Scope::set_budget(uint64_t budget)
{
    steps = budget;
    dx_set_budget(get(), steps);
}

size_t Scope::memory_used() const
{
    size_t bytes = 0;

    for (const Home &home : homes)
        bytes += dx_memory_used(home.context.get());
    return bytes;
}

std::vector<dx_expr> Scope::find(dx_expr e, dx_kind kind) const
{
    std::vector<dx_expr> found(dx_find(context(), e, kind, nullptr, 0));

    dx_find(context(), e, kind, found.data(), found.size());
    check();
    return found;
}

std::vector<dx_expr> Scope::signed_symbols(dx_expr e) const
{
    dx_context *cx = context();
    std::vector<dx_expr> symbols = find(e, DX_KIND_SYMBOL);
    auto is_size = [&](dx_expr symbol) {
        bool is_proved = false;

        dx_prove_true(get(), dx_ge(cx, symbol, dx_constant(cx, 0)), &is_proved);
        return is_proved;
    };

    // Asking about a symbol makes it a parameter, which the branch takes back.
    if (dx_push(get()) == DX_OK) {
        symbols.erase(std::remove_if(symbols.begin(), symbols.end(), is_size), symbols.end());
        dx_pop(get());
    }
    check();
    return symbols;
}

dx_expr Scope::adopt(const Node &node)
{
    if (&node.scope == this)
        return node.handle;
    for (dx_expr symbol : node.scope.signed_symbols(node.handle)) {
        dx_text name = {};
        Failure failure;

        dx_get_name(node.scope.context(), symbol, &name);
        dx_add_parameter(get(), name, true);
        // A name that this scope has met keeps its meaning.
        dx_status status = dx_take_error(context(), &failure.error);
        if (status != DX_OK && status != DX_ERROR_NAME)
            throw failure;
    }
    dx_expr copy = dx_copy(context(), node.scope.context(), node.handle);
    check();
    return copy;
}
