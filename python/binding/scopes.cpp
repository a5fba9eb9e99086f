// scope.h, algebra.h, trace.h, sizes.h, and the calls on a scope in parse.h and compile.h
#include "bind.hpp"

namespace
{

std::vector<dx_expr> simplify_guards(dx_scope *scope)
{
    std::vector<dx_expr> conditions(dx_guard_count(scope));

    dx_simplify_guards(scope, conditions.data(), conditions.size());
    return conditions;
}

[[noreturn]] void refuse_array_as_strides()
{
    fail(DX_ERROR_TYPE, "an array stands for its shape here: give its strides, in elements");
}

// A name keeps the sign that it was first given with.
dx_expr declare_symbol(Call &call, Scope &scope, dx_text name, bool is_signed)
{
    bool was_signed = false;
    dx_expr symbol = dx_symbol(scope.context(), name);
    bool is_known = dx_is_same(scope.find_name(name, &was_signed), symbol);

    call.check();
    if (was_signed)
        return symbol;
    std::string text(name.data, name.length);
    if (!is_signed) {
        scope.named_sizes.insert(std::move(text));
        return symbol;
    }
    if (is_known)
        fail(DX_ERROR_NAME, ("`" + text + "` cannot be signed: it is a size already").c_str());
    call.place.has_changed = true;
    return dx_add_parameter(scope.get(), name, true);
}

dx_expr find_name(Scope &scope, dx_text name)
{
    return scope.find_name(name, nullptr);
}

dx_status set_example(Scope &owner, dx_scope *scope, dx_expr size, int64_t value)
{
    owner.has_examples = true;
    return dx_set_example(scope, size, value);
}

dx_expr trace_tensor(Scope &owner, dx_scope *scope, uint64_t id, dx_dims example)
{
    owner.has_examples = true;
    return dx_trace_tensor(scope, id, example);
}

// What a keyword of `evaluate` gives its value to.
dx_expr variable_named(Scope &scope, dx_named_size given)
{
    dx_context *cx = scope.context();
    dx_expr found = scope.find_name(given.name, nullptr);

    if (dx_kind_of(cx, found) == DX_KIND_INPUT &&
        (dx_type_of(cx, given.size) == DX_TYPE_LIST ||
         scope.named_sizes.count(std::string(given.name.data, given.name.length)) == 0))
        return found;
    // C refuses a name that it has not met.
    if (dx_kind_of(cx, found) == DX_KIND_SYMBOL &&
        !dx_is_valid(dx_find_name(scope.get(), given.name, nullptr)))
        return dx_add_parameter(scope.get(), given.name, false);
    return dx_symbol(cx, given.name);
}

// Each of `given` is a value by name, or the next input if the name is empty. `is_array` tells
// those that are the shape of an array.
nb::object evaluate(Call &call, Scope &scope, dx_expr e, const dx_named_size *given, size_t count,
                    dx_dims is_array)
{
    std::vector<dx_expr> variables, values, as_written;

    // Inputs that came from several texts are taken as if they were written in one.
    if (scope.has_moved_inputs)
        as_written = scope.find(e, DX_KIND_INPUT);
    for (size_t i = 0; i < count && i < is_array.rank; i++) {
        if (given[i].name.length > 0)
            variables.push_back(variable_named(scope, given[i]));
        else if (!scope.has_moved_inputs)
            variables.push_back(dx_input(scope.context(), i));
        else if (i < as_written.size())
            variables.push_back(as_written[i]);
        else
            fail(DX_ERROR_ARGUMENT, "more inputs are given than the expression has");
        if (is_array.dims[i] != 0 && names_strides(scope.name_of(variables.back())))
            refuse_array_as_strides();
        values.push_back(given[i].size);
    }
    dx_expr value = dx_evaluate_at(scope.get(), e, variables.data(), values.data(), values.size());
    call.check();
    return to_plain_python(call.place, value);
}

void bind_input(Scope &owner, dx_scope *scope, size_t index, dx_dims dims, bool is_array)
{
    if (is_array && names_strides(owner.name_of(dx_input(owner.context(), index))))
        refuse_array_as_strides();
    dx_bind_input(scope, index, dims);
}

// The inputs go by their names.
dx_status parse_redeclaring(Scope &owner, dx_scope *scope, dx_text text,
                            const dx_named_size *inputs, size_t count)
{
    std::vector<dx_expr> names, signatures;

    for (size_t i = 0; i < count; i++) {
        names.push_back(dx_symbol(owner.context(), inputs[i].name));
        signatures.push_back(inputs[i].size);
    }
    return dx_parse_redeclaring(scope, text, names.data(), signatures.data(), count);
}

size_t input_count(dx_scope *scope)
{
    return dx_scope_input_count(scope);
}

std::vector<dx_expr> inline_scope(dx_scope *scope, const dx_scope *callee, const dx_expr *arguments,
                                  size_t count)
{
    std::vector<dx_expr> results(dx_scope_output_count(callee));

    dx_inline(scope, callee, arguments, count, results.data(), results.size());
    return results;
}

template <auto print> std::string printed(dx_scope *scope)
{
    return written_by([&](char *buffer, size_t size) { return print(scope, buffer, size); });
}

std::string print_named(dx_scope *scope, dx_expr e)
{
    return written_by(
        [&](char *text, size_t size) { return dx_print_named(scope, e, text, size); });
}

nb::object rule_to_python(const Call &call, const dx_size_rule &rule)
{
    return nb::make_tuple(to_python(call.place, rule.size), to_python(call.place, rule.condition),
                          to_python(rule.origin), to_python(rule.range), rule.period,
                          rule.uses_data);
}

nb::object size_rules(Call &call, dx_scope *scope)
{
    std::vector<dx_size_rule> rules(16);
    size_t count = dx_size_rules(scope, rules.data(), rules.size());

    if (count > rules.size()) {
        rules.resize(count);
        count = dx_size_rules(scope, rules.data(), rules.size());
    }
    return make_tuple_of(count, [&](size_t i) { return rule_to_python(call, rules[i]); });
}

nb::object size_rule_for(Call &call, dx_scope *scope, dx_expr size)
{
    dx_size_rule rule;

    dx_size_rule_for(scope, size, &rule);
    call.check();
    return rule_to_python(call, rule);
}

size_t guard_count(dx_scope *scope)
{
    return dx_guard_count(scope);
}

size_t output_count(dx_scope *scope)
{
    return dx_scope_output_count(scope);
}

} // namespace

void bind_scopes(Binder &bind)
{
    const char *expr = "dimexpr.Expr", *any = "typing.Any";

    nb::class_<Scope>(bind.module, "Scope", nb::is_weak_referenceable())
        .def(nb::init<uint64_t, size_t, Scope *>(), nb::arg("budget"), nb::arg("memory_limit"),
             nb::arg("original").none())
        .def_prop_rw("budget", &Scope::budget, &Scope::set_budget,
                     "The steps that one question may take before its answer is unknown.")
        .def_prop_ro("memory_limit", &Scope::memory_limit, "The most bytes that it may hold.")
        .def_prop_ro("memory_used", &Scope::memory_used, "The bytes that it holds now.");
    bind.module.def("implicit_scope", make_implicit_scope,
                    nb::sig("def implicit_scope() -> dimexpr.Scope"));
    bind.module.def("is_implicit", [](const Scope &scope) { return scope.is_implicit; });

    bind.method("declare_symbol", declare_symbol, expr);
    bind.method("find_name", find_name, any);
    bind.method("set_input_name", dx_set_input_name, "None");
    bind.method("add_parameter", dx_add_parameter, expr);
    bind.method("bind_symbol", dx_bind_symbol, "None");
    bind.method("bind_input", bind_input, "None");
    bind.method("fix_input", dx_fix_input, "None");
    bind.question("input_count", input_count, "int");
    bind.method("add_input", dx_add_input, "dimexpr.Sizes");
    bind.method("add_output", dx_add_output, "None");
    bind.question("output_count", output_count, "int");
    bind.question("get_output", dx_get_output, "tuple[typing.Any, str]");
    bind.method("assume", dx_assume, "None");
    bind.method("require", dx_require, "None");
    bind.method("add_decision", dx_add_decision, "None");
    bind.question("guard_count", guard_count, "int");
    bind.question("get_guard", dx_get_guard, "tuple[dimexpr.Expr, int, str]");

    bind.question("simplify", dx_simplify, any);
    bind.question("lower", dx_lower, any);
    bind.question("lower_extended", dx_lower_extended, any);
    bind.question("simplify_guards", simplify_guards, "tuple[dimexpr.Expr, ...]");
    bind.question("bounds", dx_bounds, "tuple[int | float, int | float]");
    bind.question("most_bytes", dx_most_bytes, "int");
    bind.question("prove", dx_prove, "tuple[int, typing.Any, typing.Any, typing.Any]");
    bind.question("prove_true", dx_prove_true, "bool");
    bind.question("prove_equal", dx_prove_equal, "bool");
    bind.question("prove_divisible", dx_prove_divisible, "bool");

    bind.method("trace_tensor", trace_tensor, "dimexpr.Shape");
    bind.method("set_example", set_example, "None");
    bind.method("decide", dx_decide, "bool");
    bind.method("decide_or", dx_decide_or, "bool");
    bind.question("prove_or_refute", dx_prove_or_refute, "int");
    bind.question("get_example", dx_get_example, "int");
    bind.method("specialize", dx_specialize, "int");
    bind.method("add_data_size", dx_add_data_size, expr);
    bind.question("upper_bound", dx_upper_bound_without, any);
    bind.method("map_inputs", dx_map_inputs, "None");
    bind.question("mapped", dx_mapped, any);
    bind.method("inline", inline_scope, "tuple[typing.Any, ...]");

    bind.question("size_rules", size_rules, "tuple[typing.Any, ...]");
    bind.question("size_rule_for", size_rule_for, any);
    bind.question("print_size_rules", printed<dx_print_size_rules>, "str");
    bind.question("nearest_size", dx_nearest_size, "tuple[int, bool]");

    bind.method("parse", dx_parse, any);
    bind.method("parse_redeclaring", parse_redeclaring, "None");
    bind.question("evaluate", evaluate, any);
    bind.question("compile", dx_compile, "Program");
    bind.question("print_named", print_named, "str");
    bind.question("print_scope", printed<dx_print_scope>, "str");
}
