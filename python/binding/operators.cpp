// The operators of Expr, which are most of what a trace calls. On plain operands each slot builds
// its result with no Python code, and it leaves any others to the class's method.
#include <cmath>

#include "bind.hpp"
#include "slots.hpp"

namespace
{

using Build = dx_expr (*)(dx_context *, dx_expr, dx_expr);

const Node *as_expression(nb::handle value)
{
    return value.type().is(classes.expression) ? as_node(value) : nullptr;
}

// Whether the library promotes a value as Python would, whatever plain value it meets. A fraction
// is not, and nor is what has one of NumPy's integers in it.
bool is_plain(nb::handle value)
{
    const Node *node = as_expression(value);

    if (!node)
        return PyLong_CheckExact(value.ptr()) ||
               (PyFloat_CheckExact(value.ptr()) && std::isfinite(PyFloat_AS_DOUBLE(value.ptr())));
    dx_context *cx = node->scope->context();
    return !node->has_numpy_integer && (dx_type_of(cx, node->handle) != DX_TYPE_FRACTION ||
                                        dx_precision_of(cx, node->handle) != DX_PRECISION_EXACT);
}

bool are_plain(nb::handle values)
{
    for (nb::handle value : read_sequence(values))
        if (!is_plain(value))
            return false;
    return true;
}

// `build` takes the context and both operands. Its result is a number or a condition.
template <typename AnyBuild> nb::object apply(AnyBuild build, nb::handle first, nb::handle second)
{
    Place place;
    Operand a(first, place), b(second, place);
    Scope &scope = *place.scope;

    scope.prepare();
    Uninterrupted uninterrupted;
    scope.collect_garbage();
    dx_expr left = a.build(place), right = b.build(place);
    dx_expr result = build(scope.context(), left, right);
    scope.check();
    return make_node(place, classes.expression, result);
}

struct Arithmetic {
    binaryfunc PyNumberMethods::*slot;
    Build build;
    const char *method, *reflected;
};

constexpr Arithmetic arithmetic[] = {
    {&PyNumberMethods::nb_add, dx_add, "__add__", "__radd__"},
    {&PyNumberMethods::nb_subtract, dx_sub, "__sub__", "__rsub__"},
    {&PyNumberMethods::nb_multiply, dx_mul, "__mul__", "__rmul__"},
    {&PyNumberMethods::nb_floor_divide, dx_floordiv, "__floordiv__", "__rfloordiv__"},
    {&PyNumberMethods::nb_true_divide, dx_true_div, "__truediv__", "__rtruediv__"},
    {&PyNumberMethods::nb_remainder, dx_mod, "__mod__", "__rmod__"},
    {&PyNumberMethods::nb_and, dx_bit_and, "__and__", "__rand__"},
    {&PyNumberMethods::nb_or, dx_bit_or, "__or__", "__ror__"},
};

nb::object calculate(const Arithmetic &operation, nb::handle a, nb::handle b)
{
    if (is_plain(a) && is_plain(b))
        return apply(operation.build, a, b);
    return as_expression(a) ? a.attr(operation.method)(b) : b.attr(operation.reflected)(a);
}

template <size_t... Index> void fill_slots(PyNumberMethods &slots, std::index_sequence<Index...>)
{
    ((slots.*arithmetic[Index].slot =
          [](PyObject *a, PyObject *b) {
              return guarded([&] { return calculate(arithmetic[Index], a, b); });
          }),
     ...);
}

// In the order of Py_LT to Py_GE.
constexpr Build comparisons[] = {dx_lt, dx_le, dx_eq, dx_ne, dx_gt, dx_ge};
constexpr const char *comparison_methods[] = {"__lt__", "__le__", "__eq__",
                                              "__ne__", "__gt__", "__ge__"};

// Whether `==` needs only the handles: neither side is a constant, unless the other is not.
bool is_simple_equality(const Node &node, nb::handle other)
{
    const Node *other_node = as_expression(other);
    dx_context *cx = node.scope->context();

    return !dx_get_constant(cx, node.handle, nullptr) && !dx_get_float(cx, node.handle, nullptr) &&
           (!other_node || other_node->scope == node.scope);
}

nb::object compare(nb::handle self, nb::handle other, int operation)
{
    bool is_equality = operation == Py_EQ || operation == Py_NE;

    if (!is_plain(self) || !is_plain(other) ||
        (is_equality && !is_simple_equality(*as_node(self), other)))
        return self.attr(comparison_methods[operation])(other);
    // A dict or a set must find a key that is written the same.
    auto build = [&](dx_context *cx, dx_expr a, dx_expr b) {
        return is_equality && dx_is_same(a, b) ? dx_boolean(cx, operation == Py_EQ)
                                               : comparisons[operation](cx, a, b);
    };
    return apply(build, self, other);
}

int truth_of(nb::handle self)
{
    const Node &node = *as_node(self);
    int64_t value = 0;

    node.scope->prepare();
    if (dx_get_constant(node.scope->context(), node.handle, &value))
        return value != 0;
    return self.attr("__bool__")().is(Py_True);
}

Node &expect_node(nb::handle value)
{
    Node *node = as_node(value);

    if (!node)
        refuse_type("an expression", value);
    return *node;
}

} // namespace

void shortcut_operators(nb::handle expression)
{
    PyTypeObject *type = as_type(expression);

    fill_slots(*type->tp_as_number, std::make_index_sequence<std::size(arithmetic)>());
    type->tp_as_number->nb_bool = [](PyObject *self) {
        return guarded([&] { return truth_of(self); });
    };
    type->tp_richcompare = [](PyObject *self, PyObject *other, int operation) {
        return guarded([&] { return compare(self, other, operation); });
    };
}

void bind_operators(Binder &bind)
{
    bind.module.def("is_plain", is_plain, nb::arg().none(),
                    nb::sig("def is_plain(value: object, /) -> bool"));
    bind.module.def("are_plain", are_plain);
    bind.module.def("has_numpy_integer",
                    [](nb::handle e) { return expect_node(e).has_numpy_integer; });
    bind.module.def("note_numpy_integer",
                    [](nb::handle e) { expect_node(e).has_numpy_integer = true; });
}
