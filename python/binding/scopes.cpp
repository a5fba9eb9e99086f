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

// dx_lower, after which the scope keeps no check. In one call, no other thread sees the branch.
dx_expr lower_aside(dx_scope *scope, dx_expr e)
{
    if (dx_push(scope) != DX_OK)
        return {};
    dx_expr lowered = dx_lower(scope, e);

    dx_pop(scope);
    return lowered;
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
        .def(nb::init<uint64_t, size_t, const Scope *>(), nb::arg("budget"),
             nb::arg("memory_limit"), nb::arg("original").none())
        .def_prop_rw("budget", &Scope::budget, &Scope::set_budget,
                     "The steps that one question may take before its answer is unknown.")
        .def_prop_ro("memory_limit", &Scope::memory_limit, "The most bytes that it may hold.")
        .def_prop_ro("memory_used", &Scope::memory_used, "The bytes that it holds now.");
    bind.module.def("push", [](Scope &scope) { scope.enter_branch(); });
    bind.module.def("pop", [](Scope &scope) { scope.leave_branch(); });
    bind.module.def("make_implicit", [](Scope &scope) { scope.is_implicit = true; });

    bind.method("add_parameter", dx_add_parameter, expr);
    bind.method("bind_symbol", dx_bind_symbol, "None");
    bind.method("bind_input", dx_bind_input, "None");
    bind.method("add_input", dx_add_input, "dimexpr.Sizes");
    bind.method("add_output", dx_add_output, "None");
    bind.method("output_count", output_count, "int");
    bind.method("get_output", dx_get_output, "tuple[typing.Any, str]");
    bind.method("assume", dx_assume, "None");
    bind.method("require", dx_require, "None");
    bind.method("add_decision", dx_add_decision, "None");
    bind.method("guard_count", guard_count, "int");
    bind.method("get_guard", dx_get_guard, "tuple[dimexpr.Expr, int, str]");

    bind.method("simplify", dx_simplify, any);
    bind.method("lower", dx_lower, any);
    bind.method("lower_aside", lower_aside, any);
    bind.method("lower_extended", dx_lower_extended, any);
    bind.method("simplify_guards", simplify_guards, "tuple[dimexpr.Expr, ...]");
    bind.method("bounds", dx_bounds, "tuple[int | float, int | float]");
    bind.method("most_bytes", dx_most_bytes, "int");
    bind.method("prove", dx_prove, "tuple[int, typing.Any, typing.Any, typing.Any]");
    bind.method("prove_true", dx_prove_true, "bool");
    bind.method("prove_equal", dx_prove_equal, "bool");
    bind.method("prove_divisible", dx_prove_divisible, "bool");

    bind.method("trace_tensor", dx_trace_tensor, "dimexpr.Shape");
    bind.method("set_example", dx_set_example, "None");
    bind.method("decide", dx_decide, "bool");
    bind.method("decide_or", dx_decide_or, "bool");
    bind.method("prove_or_refute", dx_prove_or_refute, "int");
    bind.method("get_example", dx_get_example, "int");
    bind.method("specialize", dx_specialize, "int");
    bind.method("add_data_size", dx_add_data_size, expr);
    bind.method("upper_bound", dx_upper_bound, any);
    bind.method("map_inputs", dx_map_inputs, "None");
    bind.method("mapped", dx_mapped, any);
    bind.method("inline", inline_scope, "tuple[typing.Any, ...]");

    bind.method("size_rules", size_rules, "tuple[typing.Any, ...]");
    bind.method("size_rule_for", size_rule_for, any);
    bind.method("print_size_rules", printed<dx_print_size_rules>, "str");
    bind.method("nearest_size", dx_nearest_size, "tuple[int, bool]");

    bind.method("parse", dx_parse, any);
    bind.method("parse_statements", dx_parse_statements, "None");
    bind.method("evaluate", dx_evaluate, any);
    bind.method("compile", dx_compile, "Program");
    bind.method("print_named", print_named, "str");
    bind.method("print_scope", printed<dx_print_scope>, "str");
}
