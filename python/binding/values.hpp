// Conversions between Python's values and the library's.
#pragma once

#include <string>
#include <string_view>

#include "scope.hpp"

// What the package defines in Python, and registers when it is imported.
struct Classes {
    nb::handle scope, expression, shape, strides;
    nb::handle make_error; // (code, message, guard, input, axis, values, span, source) -> exception
    nb::handle as_operand; // any object -> one that Operand reads, if it stands for one
};

extern Classes classes;

[[noreturn]] void refuse_type(const char *expected, nb::handle value);
[[noreturn]] void refuse_array();

// Takes over the result of a call of Python's, or throws its exception.
inline nb::object checked(PyObject *result)
{
    if (!result)
        throw nb::python_error();
    return nb::steal(result);
}

int64_t read_any_integer(nb::handle value);

// Nearly every size is an int of one digit, which is read in place.
inline int64_t read_integer(nb::handle value)
{
#if PY_VERSION_HEX >= 0x030C0000
    const auto *integer = reinterpret_cast<PyLongObject *>(value.ptr());

    if (PyLong_CheckExact(value.ptr()) && PyUnstable_Long_IsCompact(integer))
        return PyUnstable_Long_CompactValue(integer);
#else
    if (PyLong_CheckExact(value.ptr()) && Py_SIZE(value.ptr()) == 1)
        return reinterpret_cast<PyLongObject *>(value.ptr())->ob_digit[0];
#endif
    return read_any_integer(value);
}

uint64_t read_unsigned(nb::handle value);
dx_text read_text(nb::handle value); // borrows from `value`
std::vector<int64_t> read_integers(nb::handle sequence);

// A tuple of the items, which no other thread can change. An array is refused.
nb::tuple read_sequence(nb::handle sequence);

// The Node that `value` is, or null.
Node *as_node(nb::handle value);

inline dx_dims borrow(const std::vector<int64_t> &values)
{
    return {values.data(), values.size()};
}

inline dx_text borrow(const std::string &text)
{
    return {text.data(), text.size()};
}

// Whether an input's name is that which a query gives to `x.stride()`.
inline bool names_strides(std::string_view name)
{
    constexpr std::string_view method = ".stride()";

    return name.size() > method.size() && name.substr(name.size() - method.size()) == method;
}

// The scope that a call works in: one that is named, or else that of its operands.
class Place
{
  public:
    Place() = default;
    Place(const Place &) = delete;
    Place(Place &&) = default;
    Place &operator=(const Place &) = delete;
    ~Place()
    {
        if (has_changed && owner)
            scope->changes++;
    }

    void name(nb::handle named);
    void notice(const Node &operand);

    // Makes a scope if no operand had one, and then says so.
    bool ensure_scope();

    // After a call in such a scope: keeps it for the next, if nothing came of it but plain values.
    void recycle_scope() const;

    nb::object owner;
    Scope *scope = nullptr;
    bool is_named = false;    // and so an operand may be text
    bool is_asking = false;   // the call is a question, inside a branch of its own
    bool has_changed = false; // the call may have changed the scope
};

// None of these runs Python code.

nb::object make_node(const Place &place, nb::handle type, dx_expr e);
nb::object to_python(const Place &place, dx_expr e); // a list becomes a tuple
nb::object to_python(const Place &place, const std::vector<dx_expr> &expressions);
nb::object to_python(const Place &place, const dx_proof &proof);

// The same, but a constant becomes an int or a bool.
nb::object to_plain_python(const Place &place, dx_expr e);

nb::object to_python(dx_program *program); // takes it over
nb::object to_python(dx_text text);
nb::object to_python(dx_dims dims);
nb::object to_python(const dx_range &range);
nb::object to_python(const dx_dims_buffer &dims);
nb::object to_python(const dx_layout_buffer &layout); // (sizes, strides, offset)
nb::object to_python(const dx_extent &extent);        // (labels, sizes)
nb::object to_python(const dx_point &point);          // (index, extent)
nb::object to_python(const dx_region &region);        // (labels, layout)

inline nb::object to_python(int64_t value)
{
    return checked(PyLong_FromLongLong(value));
}

template <typename Make> nb::object make_tuple_of(size_t count, Make make)
{
    nb::object tuple = checked(PyTuple_New(Py_ssize_t(count)));

    for (size_t i = 0; i < count; i++)
        PyTuple_SET_ITEM(tuple.ptr(), Py_ssize_t(i), make(i).release().ptr());
    return tuple;
}

// What a function that works like `snprintf` writes. It takes (buffer, capacity).
template <typename Write> std::string written_by(Write write)
{
    std::string text(256, '\0');
    size_t length = write(text.data(), text.size());

    if (length >= text.size()) {
        text.resize(length + 1);
        length = write(text.data(), text.size());
    }
    text.resize(length);
    return text;
}

inline nb::object to_python(const std::string &text)
{
    return to_python(borrow(text));
}
