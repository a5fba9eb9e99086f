#include "operand.hpp"

#include <algorithm>

#include "scratch.hpp"

namespace
{

dx_expr parse(Place &place, const std::string &text)
{
    place.scope->check();
    place.has_changed = true;
    dx_expr e = dx_parse(place.scope->get(), borrow(text));

    try {
        place.scope->check();
    } catch (Failure &failure) {
        failure.source = text;
        throw;
    }
    return e;
}

std::string text_of(nb::handle value)
{
    dx_text text = read_text(value);

    return {text.data, text.length};
}

// Text in a list is one size, or one run of axes. In brackets its names stay new, so that a
// signature can solve for them.
dx_expr parse_element(Place &place, const std::string &text)
{
    dx_context *cx = place.scope->context();
    dx_expr list = parse(place, "[" + text + "]");
    size_t start = std::min(text.find_first_not_of(" \t"), text.size());
    bool is_run = text.compare(start, 1, "*") == 0 || text.compare(start, 3, "...") == 0;
    dx_kind kind = dx_kind_of(cx, list);

    if (is_run ? kind == DX_KIND_LIST_JOIN && text.find(',') != std::string::npos
               : kind != DX_KIND_LIST || dx_operand_count(cx, list) != 1)
        fail(DX_ERROR_SYNTAX,
             ("each text in a list is one size or one starred name, but '" + text + "' is not")
                 .c_str());
    return is_run ? list : dx_operand(cx, list, 0);
}

} // namespace

Operand::Operand(nb::handle value, Place &place, bool is_element)
{
    if (read(value, place, is_element))
        return;
    nb::object converted = classes.as_operand(value, is_element);
    if (!read(converted, place, is_element) && !read_other_number(converted))
        refuse_type(is_element ? "a size" : "an expression, a number or a shape", value);
}

bool Operand::read(nb::handle value, Place &place, bool is_element)
{
    if (const Node *found = as_node(value)) {
        kind = NODE;
        object = nb::borrow(value);
        place.notice(*found);
    } else if (PyLong_Check(value.ptr())) {
        kind = PyBool_Check(value.ptr()) ? BOOLEAN : INTEGER;
        integer = read_integer(value);
    } else if (PyFloat_Check(value.ptr())) {
        kind = std::string_view(Py_TYPE(value.ptr())->tp_name) == "numpy.float64" ? DOUBLE : FLOAT;
        real = PyFloat_AS_DOUBLE(value.ptr());
    } else if (PyUnicode_Check(value.ptr()) && place.is_named) {
        kind = TEXT;
        object = nb::borrow(value);
    } else if (is_element) {
        return value.is_none();
    } else if (PyTuple_Check(value.ptr()) || PyList_Check(value.ptr())) {
        kind = value.type().is(classes.strides) ? STRIDES : LIST;
        nb::tuple items = read_sequence(value);

        elements.reserve(items.size());
        for (nb::handle element : items)
            elements.emplace_back(element, place, true);
    } else {
        return false;
    }
    return true;
}

// Their modules are not imported, so the types go by their names.
bool Operand::read_other_number(nb::handle value)
{
    std::string_view type = Py_TYPE(value.ptr())->tp_name;

    if (type == "Fraction") {
        kind = FRACTION;
        integer = read_integer(value.attr("numerator"));
        denominator = read_integer(value.attr("denominator"));
    } else if (type == "numpy.float32") {
        kind = SINGLE;
        real = double(nb::float_(value));
    } else {
        return false;
    }
    return true;
}

dx_expr Operand::build(Place &place) const
{
    Scope &scope = *place.scope;
    dx_context *cx = scope.context();

    switch (kind) {
    case NODE: {
        const Node &node = *as_node(object);

        if (node.scope == &scope)
            return node.handle;
        // Adopting reads the pending error, so an earlier one must be out of the way.
        scope.check();
        place.has_changed = true;
        return scope.adopt(node, place.is_asking);
    }
    case TEXT:
        return parse(place, text_of(object));
    case INTEGER:
        return dx_constant(cx, integer);
    case BOOLEAN:
        return dx_boolean(cx, integer != 0);
    case FRACTION:
        return dx_div(cx, dx_constant(cx, integer), dx_constant(cx, denominator));
    case FLOAT:
        return dx_float_constant(cx, real);
    case SINGLE:
        return dx_float32(cx, dx_float_constant(cx, real));
    case DOUBLE:
        return dx_double(cx, dx_float_constant(cx, real));
    case HOLE:
        return dx_hole(cx);
    case LIST:
    case STRIDES:
        break;
    }
    return build_list(place);
}

dx_expr Operand::build_list(Place &place) const
{
    dx_context *cx = place.scope->context();
    Scratch scratch;
    auto *built = scratch.take<dx_expr>(elements.size());
    bool has_run = false;

    for (size_t i = 0; i < elements.size(); i++) {
        bool is_text = elements[i].kind == TEXT;

        built[i] =
            is_text ? parse_element(place, text_of(elements[i].object)) : elements[i].build(place);
        has_run |= is_text && dx_type_of(cx, built[i]) == DX_TYPE_LIST;
    }
    dx_expr list = (has_run ? dx_list_join : dx_list)(cx, built, elements.size());
    return kind == STRIDES ? dx_as_strides(cx, list) : list;
}
