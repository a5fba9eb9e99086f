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

int64_t read_integer(nb::handle value);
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
    void name(nb::handle named);
    void notice(const Node &operand);

    // Makes a scope if no operand had one, and then says so.
    bool ensure_scope();

    nb::object owner;
    Scope *scope = nullptr;
    bool is_named = false;    // and so an operand may be text
    bool is_asking = false;   // the call is a question, inside a branch of its own
    bool has_changed = false; // the call may have changed the scope
};

// None of these runs Python code.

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

template <typename Make> nb::object make_tuple_of(size_t count, Make make)
{
    nb::object tuple = nb::steal(PyTuple_New(Py_ssize_t(count)));

    if (!tuple)
        throw nb::python_error();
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
