#include "bind.hpp"

nb::handle Call::take()
{
    if (taken == arguments.size())
        throw nb::type_error("too few arguments");
    return PyTuple_GET_ITEM(arguments.ptr(), Py_ssize_t(taken++));
}

void Call::check() const
{
    if (place.scope)
        place.scope->check();
    if (error.code != DX_OK)
        throw Failure{error};
}

// With no expression among the operands, the caller wants none back. Only an integer or a condition
// can be evaluated.
void Call::add_expression(dx_expr e)
{
    dx_type type = dx_type_of(place.scope->context(), e);

    if (!has_new_scope || type == DX_TYPE_LIST || type == DX_TYPE_FRACTION) {
        keep(to_python(place, e));
        return;
    }
    if (!dx_get_constant(place.scope->context(), e, nullptr)) {
        e = dx_evaluate_at(place.scope->get(), e, nullptr, nullptr, 0);
        check();
    }
    keep(to_plain_python(place, e));
}

void Call::keep(nb::object value)
{
    if (result)
        more_results.push_back(std::move(value));
    else
        result = std::move(value);
}

nb::object Call::finish()
{
    if (has_new_scope)
        place.recycle_scope();
    if (more_results.empty())
        return result ? result : nb::none();
    return make_tuple_of(more_results.size() + 1,
                         [&](size_t i) { return i == 0 ? result : more_results[i - 1]; });
}

Parameter<const dx_expr *>::Parameter(Call &call)
{
    nb::tuple items = read_sequence(call.take());

    operands.reserve(items.size());
    for (nb::handle item : items)
        operands.emplace_back(item, call.place);
    call.last_count = operands.size();
}

const dx_expr *Parameter<const dx_expr *>::get(Call &call)
{
    built.reserve(operands.size());
    for (const Operand &operand : operands)
        built.push_back(operand.build(call.place));
    return built.data();
}

Parameter<const dx_named_size *>::Parameter(Call &call)
{
    nb::tuple items = read_sequence(call.take());

    pairs.reserve(items.size());
    operands.reserve(items.size());
    sizes.reserve(items.size());
    for (nb::handle item : items) {
        const nb::tuple &pair = pairs.emplace_back(read_sequence(item));

        if (pair.size() != 2)
            throw nb::type_error("expected a name and a size");
        sizes.push_back({read_text(pair[0]), {}});
        operands.emplace_back(pair[1], call.place);
    }
    call.last_count = sizes.size();
}

const dx_named_size *Parameter<const dx_named_size *>::get(Call &call)
{
    for (size_t i = 0; i < sizes.size(); i++)
        sizes[i].size = operands[i].build(call.place);
    return sizes.data();
}

Parameter<const uint64_t *>::Parameter(Call &call)
{
    for (nb::handle item : read_sequence(call.take()))
        values.push_back(read_unsigned(item));
    call.last_count = values.size();
}

Question::~Question()
{
    try {
        end();
    } catch (...) { // NOLINT(bugprone-empty-catch): the call's own error is on its way
    }
}

void Question::end()
{
    if (scope)
        std::exchange(scope, nullptr)->leave_question();
}

nb::object Binder::call_with(AnyFunction bound, Run run, Role role, const nb::args &arguments)
{
    Call call(arguments);

    if (role != Role::function)
        call.place.name(call.take());
    call.place.is_asking = role == Role::question;
    nb::object result = run(bound, call);

    if (call.place.has_changed && !call.place.is_asking && call.place.scope->has_nested_branch())
        call.place.scope->remember([=] { call_with(bound, run, role, arguments); });
    return result;
}

void Binder::add(const char *name, AnyFunction bound, Run run, Role role,
                 std::initializer_list<const char *> annotations, const char *result)
{
    std::string parameters = role == Role::function ? "" : "scope: Scope, ";
    char letter = 'a';

    for (const char *annotation : annotations)
        if (annotation)
            parameters.append(1, letter++).append(": ").append(annotation).append(", ");
    std::string signature = std::string("def ") + name + "(" + parameters + "/) -> " + result;
    module.def(
        name, [=](const nb::args &arguments) { return call_with(bound, run, role, arguments); },
        nb::sig(signature.c_str()));
}
