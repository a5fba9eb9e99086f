// A shortcut for `evaluate` on named sizes, in a scope that is asked again and again.
//
// dx_evaluate_at checks the guards anew each time, and asks the prover whether the sizes that are
// not given can have any value. Here the guards are compiled once, and those sizes take the values
// of one point that the prover found. Whatever fails here is left to dx_evaluate_at, so the
// shortcut gives no errors of its own.
//
// Like any program, it may pass a guard that is true but overflows as it is written, which
// dx_evaluate_at refuses. So that a call always has one result, what the shortcut accepts depends
// on the scope alone, and it is tried before any refusal is raised.
#include <algorithm>
#include <optional>

#include "bind.hpp"
#include "program.hpp"
#include "scratch.hpp"
#include "slots.hpp"

namespace
{

// Past these, checking every guard could cost more than finding those on the given sizes.
constexpr size_t most_sizes = 64, most_guards = 512;

struct GivenSize {
    PyObject *name;
    dx_expr symbol;
    int64_t value;
};

struct GivenSizes {
    GivenSize at[most_sizes];
    size_t count = 0;

    const GivenSize *begin() const
    {
        return at;
    }
    const GivenSize *end() const
    {
        return at + count;
    }

    // False unless each value is a plain size.
    bool read(dx_context *cx, PyObject *names, PyObject *const *values)
    {
        if (size_t(PyTuple_GET_SIZE(names)) > most_sizes)
            return false;
        for (; count < size_t(PyTuple_GET_SIZE(names)); count++) {
            PyObject *name = PyTuple_GET_ITEM(names, Py_ssize_t(count));
            int64_t size = PyLong_CheckExact(values[count]) ? read_integer(values[count]) : -1;

            if (size < 0)
                return false;
            at[count] = {name, {}, size};
        }
        for (size_t i = 0; i < count; i++)
            at[i].symbol = dx_symbol(cx, read_text(at[i].name));
        return dx_take_error(cx, nullptr) == DX_OK;
    }
};

// Computes an expression as it is written, if it is a small one on integers and conditions.
class Walk
{
    dx_context *cx;
    const GivenSizes &given;
    int steps_left = 256;

  public:
    Walk(dx_context *context, const GivenSizes &sizes) : cx(context), given(sizes)
    {
    }

    std::optional<int64_t> value_of(dx_expr e) // NOLINT(misc-no-recursion): see `steps_left`
    {
        dx_kind kind = dx_kind_of(cx, e);
        int64_t operands[3] = {}, value = 0;

        if (kind == DX_KIND_CONSTANT || kind == DX_KIND_BOOLEAN) {
            dx_get_constant(cx, e, &value);
            return value;
        }
        if (kind == DX_KIND_SYMBOL) {
            for (const GivenSize &size : given)
                if (dx_is_same(size.symbol, e))
                    return size.value;
            return {};
        }
        size_t count = dx_operand_count(cx, e);
        if (count > std::size(operands) || steps_left-- <= 0)
            return {};
        for (size_t i = 0; i < count; i++) {
            std::optional<int64_t> operand = value_of(dx_operand(cx, e, i));

            if (!operand)
                return {};
            operands[i] = *operand;
        }
        if (kind == DX_KIND_SELECT)
            return operands[0] != 0 ? operands[1] : operands[2];
        if (dx_compute_operator(kind, operands[0], operands[1], &value) != DX_OK)
            return {};
        return value;
    }
};

// A size that C has yet to meet, and so has no guard on.
bool is_only_in_python(const Scope &scope, dx_text name)
{
    return scope.named_sizes.count({name.data, name.length}) > 0 &&
           !dx_is_valid(dx_find_name(scope.get(), name, nullptr));
}

// A scope's guards as a program, with a value for each size that it takes.
class CompiledGuards
{
    Program program;
    std::vector<dx_named_value> point; // the parameters, and then the names of axes
    nb::dict place_of;                 // from the name of a symbol, in `point`
    std::vector<int64_t> last_accepted;

    void add_size(Scope &scope, dx_text name)
    {
        // The keyword for a size that shares its name with an input may mean either.
        if (dx_kind_of(scope.context(), dx_find_name(scope.get(), name, nullptr)) == DX_KIND_SYMBOL)
            place_of[to_python(name)] = point.size();
        point.push_back({name, 0});
    }

    std::optional<size_t> find(nb::handle name) const
    {
        PyObject *place = PyDict_GetItem(place_of.ptr(), name.ptr());

        return place ? std::optional(PyLong_AsSize_t(place)) : std::nullopt;
    }

    // Moves `point` to one that keeps the guards, if the prover finds any. A question that depends
    // on a symbol of its own has such a point as its witness.
    void find_point(Scope &scope)
    {
        dx_context *cx = scope.context();
        dx_expr unrelated = dx_symbol(cx, dx_string("any point"));
        dx_proof proof = {};

        dx_prove(scope.get(), dx_eq(cx, unrelated, dx_constant(cx, 0)), &proof);
        scope.check();
        for (size_t i = 0; i < proof.count; i++)
            if (std::optional<size_t> place = find(to_python(scope.name_of(proof.names[i]))))
                dx_get_constant(cx, proof.true_at[i], &point[*place].value);
    }

    bool run(Scratch &scratch, const int64_t *values) const
    {
        const dx_program *guards = program.get();
        size_t input_count = dx_input_count(guards), work_count = dx_work_count(guards);
        auto *inputs = scratch.take<dx_dims>(input_count);

        if (input_count > 0) {
            auto *named = scratch.take<dx_named_value>(point.size());

            for (size_t i = 0; i < point.size(); i++)
                named[i] = {point[i].name, values[i]};
            std::fill_n(inputs, input_count, dx_dims{nullptr, DX_LEFT_OUT});
            if (dx_complete_inputs(guards, inputs, input_count, named, point.size(),
                                   scratch.take<int64_t>(work_count), work_count, nullptr) != DX_OK)
                return false;
        }
        return dx_accepts(guards, inputs, input_count, values, dx_parameter_count(guards),
                          scratch.take<int64_t>(work_count), work_count) == DX_OK;
    }

  public:
    // The scope is inside a question.
    explicit CompiledGuards(Scope &scope) : program(dx_compile(scope.get()))
    {
        scope.check();
        for (size_t i = 0; i < dx_parameter_count(program.get()); i++)
            add_size(scope, dx_parameter_port(program.get(), i).name);
        for (size_t i = 0; dx_axis_name(program.get(), i).length > 0; i++)
            add_size(scope, dx_axis_name(program.get(), i));
        find_point(scope);
    }

    bool accept(const Scope &scope, const GivenSizes &given)
    {
        Scratch scratch;
        auto *values = scratch.take<int64_t>(point.size());

        for (size_t i = 0; i < point.size(); i++)
            values[i] = point[i].value;
        for (const GivenSize &size : given) {
            if (std::optional<size_t> place = find(size.name))
                values[*place] = size.value;
            else if (!is_only_in_python(scope, read_text(size.name)))
                return false;
        }
        if (!last_accepted.empty() &&
            std::equal(values, values + point.size(), last_accepted.begin()))
            return true;
        if (!run(scratch, values))
            return false;
        last_accepted.assign(values, values + point.size());
        return true;
    }
};

enum class Compiling : uint8_t { when_it_pays, at_once };

} // namespace

// Compiles the guards once the calls that went without have cost about as much. Each time that it
// has to, it waits twice as long, so a scope that keeps changing loses little.
class QuickEvaluation
{
    std::optional<CompiledGuards> guards;
    bool has_tried = false; // to compile them
    uint64_t changes = 0;   // of the scope, when the misses began
    uint64_t misses = 0, patience = 1;

    bool has_waited_enough(const dx_scope *scope)
    {
        constexpr size_t least_misses = 32;

        return ++misses >
               patience * (least_misses + dx_guard_count(scope) + dx_scope_output_count(scope));
    }

    void compile(const Place &place)
    {
        const dx_scope *scope = place.scope->get();

        if (dx_guard_count(scope) <= most_guards && dx_variable_count(scope) <= 2 * most_sizes) {
            try {
                Question question(place);

                guards.emplace(*place.scope);
                question.end();
            } catch (const Failure &) { // as for a scope that is no program yet
                guards.reset();
            }
        }
        has_tried = true;
    }

  public:
    bool accepts(const Place &place, const GivenSizes &given, Compiling compiling)
    {
        if (changes != place.scope->changes) {
            changes = place.scope->changes;
            guards.reset();
            has_tried = false;
            misses = 0;
        }
        if (!has_tried && compiling == Compiling::at_once) {
            compile(place);
        } else if (!has_tried && has_waited_enough(place.scope->get())) {
            patience *= 2;
            compile(place);
        }
        return guards && guards->accept(*place.scope, given);
    }
};

namespace
{

// No object, if the shortcut does not apply.
nb::object evaluate_quickly(const Node &node, PyObject *names, PyObject *const *values,
                            Compiling compiling)
{
    Place place;

    place.notice(node);
    place.is_asking = true;
    Scope &scope = *place.scope;
    scope.prepare(); // which may move the node out of a branch that has ended

    Uninterrupted uninterrupted;
    dx_context *cx = scope.context();
    GivenSizes given;
    if (node.scope != &scope || scope.is_pinned() || !given.read(cx, names, values))
        return {};
    std::optional<int64_t> value = Walk(cx, given).value_of(node.handle);
    if (!value)
        return {};
    bool is_condition = dx_type_of(cx, node.handle) == DX_TYPE_CONDITION;
    if (!scope.quick_evaluation)
        scope.quick_evaluation = std::make_shared<QuickEvaluation>();
    if (!scope.quick_evaluation->accepts(place, given, compiling))
        return {};
    return is_condition ? nb::bool_(*value != 0) : to_python(*value);
}

nb::object evaluate_in_general(nb::handle self, PyObject *const *values, size_t count,
                               PyObject *names)
{
    nb::object inputs = make_tuple_of(count, [&](size_t i) { return nb::borrow(values[i]); });
    nb::dict named;

    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++)
        named[nb::handle(PyTuple_GET_ITEM(names, i))] = nb::handle(values[count + size_t(i)]);
    return nb::borrow(as_node(self)->owner).attr("_evaluate")(self, inputs, named);
}

} // namespace

PyObject *evaluate_node(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names)
{
    return guarded([&] {
        const Node &node = *as_node(self);

        if (count > 0 || !names)
            return evaluate_in_general(self, values, size_t(count), names);
        if (nb::object value = evaluate_quickly(node, names, values, Compiling::when_it_pays))
            return value;
        try {
            return evaluate_in_general(self, values, 0, names);
        } catch (const nb::python_error &error) {
            if (error.matches(nb::module_::import_("dimexpr").attr("Error")))
                if (nb::object value = evaluate_quickly(node, names, values, Compiling::at_once))
                    return value;
            throw;
        }
    });
}
