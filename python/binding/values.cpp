#include "values.hpp"

#include <utility>

Classes classes;

namespace
{

// Making a scope costs more than most calls on plain numbers do, so those share one until it grows.
PyObject *spare_scope;
constexpr size_t most_spare_bytes = 32768;

nb::object as_int(nb::handle value)
{
    if (!PyIndex_Check(value.ptr()))
        refuse_type("an integer", value);
    return checked(PyNumber_Index(value.ptr()));
}

[[noreturn]] void refuse_integer(nb::handle value, const char *range)
{
    // Python will not print an int of many thousands of digits.
    auto bits = nb::cast<size_t>(value.attr("bit_length")());
    std::string shown =
        bits <= 256 ? nb::str(value).c_str() : "an integer of " + std::to_string(bits) + " bits";

    fail(DX_ERROR_OVERFLOW, (shown + " does not fit in " + range).c_str());
}

nb::object make_list(const Place &place, dx_expr list)
{
    dx_context *cx = place.scope->context();

    return make_tuple_of(dx_operand_count(cx, list),
                         [&](size_t i) { return to_plain_python(place, dx_operand(cx, list, i)); });
}

nb::object labels_of(const dx_extent &extent)
{
    return make_tuple_of(extent.rank, [&](size_t i) { return to_python(extent.labels[i]); });
}

nb::object layout_to_python(dx_layout layout)
{
    return nb::make_tuple(to_python(layout.sizes), to_python(layout.strides), layout.offset);
}

} // namespace

void refuse_type(const char *expected, nb::handle value)
{
    fail(DX_ERROR_TYPE,
         (std::string("expected ") + expected + ", not " + Py_TYPE(value.ptr())->tp_name).c_str());
}

void refuse_array()
{
    fail(DX_ERROR_TYPE, "an array is ambiguous here: write `tuple(a)` for its values, "
                        "or `a.shape` for its shape");
}

int64_t read_any_integer(nb::handle value)
{
    nb::object integer = as_int(value);
    int has_overflowed = 0;
    int64_t result = PyLong_AsLongLongAndOverflow(integer.ptr(), &has_overflowed);

    if (has_overflowed != 0)
        refuse_integer(integer, "64 bits");
    return result;
}

uint64_t read_unsigned(nb::handle value)
{
    nb::object integer = as_int(value);
    uint64_t result = 0;

    if (!nb::try_cast(integer, result))
        refuse_integer(integer, "64 bits without a sign");
    return result;
}

dx_text read_text(nb::handle value)
{
    Py_ssize_t length = 0;

    if (!PyUnicode_Check(value.ptr()))
        refuse_type("a str", value);
    const char *data = PyUnicode_AsUTF8AndSize(value.ptr(), &length);
    if (!data)
        throw nb::python_error();
    return {data, size_t(length)};
}

nb::tuple read_sequence(nb::handle sequence)
{
    PyObject *object = sequence.ptr();

    if (PyTuple_Check(object))
        return nb::borrow<nb::tuple>(sequence);
    if (!PySequence_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object))
        refuse_type("a sequence", sequence);
    if (!PyList_Check(object) && nb::hasattr(sequence, "shape"))
        refuse_array();
    return nb::borrow<nb::tuple>(checked(PySequence_Tuple(object)));
}

std::vector<int64_t> read_integers(nb::handle sequence)
{
    nb::tuple items = read_sequence(sequence);
    std::vector<int64_t> values;

    values.reserve(items.size());
    for (nb::handle item : items)
        values.push_back(read_integer(item));
    return values;
}

void Place::name(nb::handle named)
{
    if (!nb::try_cast(named, scope) || !scope)
        refuse_type("a Scope", named);
    owner = nb::borrow(named);
    is_named = true;
}

// Of two implicit scopes, one with guards stays so that they do not spread, and the larger one so
// that a growing expression is not copied at each step.
static bool gives_way(const Scope &scope, const Scope &other)
{
    constexpr size_t slight_difference = most_spare_bytes;
    bool has_guards = dx_guard_count(scope.get()) > 0;

    if (!scope.is_implicit || !other.is_implicit)
        return scope.is_implicit;
    if (has_guards != (dx_guard_count(other.get()) > 0))
        return !has_guards;
    return other.memory_used() > scope.memory_used() + slight_difference;
}

void Place::notice(const Node &operand)
{
    if (is_named || scope == operand.scope)
        return;
    if (scope && !scope->is_implicit && !operand.scope->is_implicit)
        fail(DX_ERROR_HANDLE, "the operands belong to different scopes; "
                              "scope.expr() brings one into the other's");
    if (!scope || gives_way(*scope, *operand.scope)) {
        scope = operand.scope;
        owner = operand.owner;
    }
}

bool Place::ensure_scope()
{
    if (scope)
        return false;
    name(spare_scope ? nb::steal(std::exchange(spare_scope, nullptr)) : make_implicit_scope());
    return true;
}

void Place::recycle_scope() const
{
    bool is_as_new = Py_REFCNT(owner.ptr()) == 1 && dx_guard_count(scope->get()) == 0 &&
                     dx_variable_count(scope->get()) == 0 &&
                     scope->memory_used() < most_spare_bytes;

    if (is_as_new && !spare_scope)
        spare_scope = Py_NewRef(owner.ptr());
}

nb::object to_python(const Place &place, dx_expr e)
{
    dx_context *cx = place.scope->context();

    switch (dx_kind_of(cx, e)) {
    case DX_KIND_INVALID:
    case DX_KIND_HOLE:
        return nb::none();
    case DX_KIND_LIST:
        return make_list(place, e);
    case DX_KIND_STRIDES:
        return classes.strides(make_list(place, e));
    default:
        return make_node(place,
                         dx_type_of(cx, e) == DX_TYPE_LIST ? classes.shape : classes.expression, e);
    }
}

nb::object to_plain_python(const Place &place, dx_expr e)
{
    dx_context *cx = place.scope->context();
    int64_t value = 0;

    if (!dx_get_constant(cx, e, &value))
        return to_python(place, e);
    return dx_type_of(cx, e) == DX_TYPE_CONDITION ? nb::cast(value != 0) : nb::cast(value);
}

nb::object to_python(const Place &place, const std::vector<dx_expr> &expressions)
{
    return make_tuple_of(expressions.size(),
                         [&](size_t i) { return to_python(place, expressions[i]); });
}

nb::object to_python(const Place &place, const dx_proof &proof)
{
    auto column = [&](const dx_expr *values) {
        return make_tuple_of(proof.count,
                             [&](size_t i) { return to_plain_python(place, values[i]); });
    };

    return nb::make_tuple(int(proof.truth), column(proof.names), column(proof.true_at),
                          column(proof.false_at));
}

nb::object to_python(dx_text text)
{
    return checked(PyUnicode_DecodeUTF8(text.data, Py_ssize_t(text.length), "backslashreplace"));
}

nb::object to_python(dx_dims dims)
{
    return make_tuple_of(dims.rank, [&](size_t i) { return to_python(dims.dims[i]); });
}

nb::object to_python(const dx_range &range)
{
    return nb::make_tuple(range.has_low ? nb::cast(range.low) : nb::cast(-HUGE_VAL),
                          range.has_high ? nb::cast(range.high) : nb::cast(HUGE_VAL));
}

nb::object to_python(const dx_dims_buffer &dims)
{
    return to_python(dx_dims_borrow(&dims));
}

nb::object to_python(const dx_layout_buffer &layout)
{
    return layout_to_python(dx_layout_borrow(&layout));
}

nb::object to_python(const dx_extent &extent)
{
    return nb::make_tuple(labels_of(extent), to_python(dx_extent_dims(&extent)));
}

nb::object to_python(const dx_point &point)
{
    return nb::make_tuple(point.index, to_python(point.extent));
}

nb::object to_python(const dx_region &region)
{
    return nb::make_tuple(labels_of(region.extent), layout_to_python(dx_region_layout(&region)));
}
