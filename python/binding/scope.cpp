#include "values.hpp"

#include <algorithm>
#include <cstdio>

namespace
{

constexpr size_t least_garbage = size_t{1} << 20;

// A collection costs about as much as one call for each so many bytes that it keeps.
constexpr size_t bytes_paid_by_a_call = 1024;

void check(dx_context *context)
{
    Failure failure;
    dx_status status = dx_take_error(context, &failure.error);

    throw_interruption();
    if (status != DX_OK)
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
    : owner(nb::borrow(owner_)), scope(&scope_), handle(handle_)
{
    join();
}

Node::~Node()
{
    leave();
}

void Node::join()
{
    index = scope->nodes.size();
    serial = scope->next_serial++;
    scope->nodes.push_back(this);
}

void Node::leave() const
{
    scope->nodes[index] = scope->nodes.back();
    scope->nodes[index]->index = index;
    scope->nodes.pop_back();
}

void Node::move_to(nb::handle new_owner, dx_expr new_handle)
{
    Scope *new_scope = nb::inst_ptr<Scope>(new_owner);

    new_scope->reserve_node();
    leave();
    scope = new_scope;
    handle = new_handle;
    join();
    owner = nb::borrow(new_owner);
}

Scope::Scope(uint64_t budget, size_t memory_limit, Scope *original)
    : steps(budget), most_bytes(memory_limit)
{
    if (original) {
        original->prepare();
        has_examples = original->has_examples;
        named_sizes = original->named_sizes;
    }
    homes.push_back(make_home(original ? original->get() : nullptr));
    plan_collection();
}

void Scope::reserve_node()
{
    if (nodes.size() == nodes.capacity())
        nodes.reserve(2 * nodes.size() + 4);
}

nb::object make_implicit_scope()
{
    nb::object made = nb::inst_alloc(classes.scope);
    auto *scope =
        new (nb::inst_ptr<Scope>(made)) Scope(DX_DEFAULT_BUDGET, DX_DEFAULT_MEMORY_LIMIT, nullptr);

    scope->is_implicit = true;
    nb::inst_mark_ready(made);
    return made;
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
    dx_set_interrupt(cx, has_handler_raised, nullptr);
    return home;
}

void Scope::check() const
{
    ::check(context());
}

void Scope::prepare()
{
    wait_for_handlers();
    if (has_unsound_branch)
        settle_branches();
}

// A copy has none of the caches, and the next call may refill them to several times its size. So
// a collection also waits until the calls have paid for it, unless memory has grown far more.
void Scope::plan_collection()
{
    size_t used = dx_memory_used(context()), room = most_bytes - std::min(used, most_bytes);
    size_t most_growth = std::max(room / 2, used / 8);
    Home &home = homes.back();

    home.collect_at = used + std::min(used + least_garbage, most_growth);
    home.collect_by = used + 16 * std::min(used + least_garbage / 16, most_growth / 16);
    home.unpaid_calls = used / bytes_paid_by_a_call;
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
    Home &home = homes.back();

    home.unpaid_calls -= home.unpaid_calls > 0;
    if (pins > 0 ||
        dx_memory_used(context()) < (home.unpaid_calls > 0 ? home.collect_by : home.collect_at))
        return;
    try {
        note_declarations();
        homes.reserve(homes.size() + 1);
        Home fresh = make_home(get());

        // The copy must refuse what a branch refuses.
        if (homes.size() > 1 || homes.back().open_branches > 0)
            dx_push(fresh.scope.get());
        move_nodes_to(fresh);
        if (homes.back().open_branches == 0)
            homes.pop_back();
        homes.push_back(std::move(fresh));
        if (!branches.empty())
            branches.back().first_variable = dx_variable_count(get());
    } catch (const Failure &) {
        // With no room for a copy, the old context still works.
    }
    plan_collection();
}

void Scope::set_budget(uint64_t budget)
{
    steps = budget;
    changes++;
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

std::string Scope::name_of(dx_expr e) const
{
    dx_text name = {};
    uint64_t index = 0;

    if (dx_kind_of(context(), e) == DX_KIND_INPUT && dx_get_id(context(), e, &index))
        name = dx_get_input_name(get(), size_t(index));
    else
        dx_get_name(context(), e, &name);
    return name.length > 0 ? std::string(name.data, name.length) : std::string();
}

bool Scope::is_signed(dx_expr symbol) const
{
    dx_text name = {};
    bool is_declared_so = false;

    if (dx_get_name(context(), symbol, &name))
        dx_find_name(get(), name, &is_declared_so);
    return is_declared_so;
}

bool Scope::has_size(const std::string &name)
{
    if (named_sizes.count(name) > 0)
        return true;
    if (dropped_sizes.count(name) == 0)
        return false;
    for (size_t i = nodes.size(); i-- > 0;)
        for (dx_expr symbol : find(nodes[i]->handle, DX_KIND_SYMBOL))
            if (name_of(symbol) == name)
                return true;
    dropped_sizes.erase(name);
    return false;
}

dx_expr Scope::find_name(dx_text name, bool *is_declared_signed)
{
    dx_expr found = dx_find_name(get(), name, is_declared_signed);

    if (!dx_is_valid(found) && has_size(std::string(name.data, name.length)))
        return dx_symbol(context(), name);
    return found;
}

dx_expr Scope::adopt(const Node &node, bool is_asking)
{
    const Scope &source = *node.scope;
    std::vector<std::string> sizes;

    if (&source == this)
        return node.handle;
    for (dx_expr symbol : source.find(node.handle, DX_KIND_SYMBOL)) {
        std::string name = source.name_of(symbol);

        if (!source.is_signed(symbol))
            sizes.push_back(std::move(name));
        else if (!is_signed(dx_symbol(context(), borrow(name))) && has_size(name))
            fail(DX_ERROR_NAME,
                 ("`" + name + "` is signed in the expression, but a size in this scope").c_str());
    }
    // An implicit scope's guards and bindings are those of its expressions' own text.
    dx_expr copy =
        dx_adopt(get(), source.get(), node.handle, source.is_implicit ? DX_ADOPT_GUARDS : 0);
    check();
    if (!is_asking)
        named_sizes.insert(sizes.begin(), sizes.end());
    if (is_implicit && !is_asking)
        for (dx_expr input : source.find(node.handle, DX_KIND_INPUT))
            has_moved_inputs |=
                source.has_moved_inputs ||
                source.name_of(input) != name_of(dx_copy(context(), source.context(), input));
    return copy;
}
