// dimexpr._core: the C API under its own names, less `dx_`. The package gives it Python's manners.
#include "bind.hpp"
#include "slots.hpp"

namespace
{

void raise_error(const Failure &failure)
{
    const dx_error &e = failure.error;
    nb::object error =
        classes.make_error(int(e.code), to_python(dx_string(e.message)), e.guard, e.input, e.axis,
                           nb::make_tuple(e.values[0], e.values[1]),
                           nb::make_tuple(e.span.offset, e.span.length, e.span.line, e.span.column),
                           failure.source.empty() ? nb::none() : to_python(failure.source));

    PyErr_SetObject(error.type().ptr(), error.ptr());
}

void raise_failure(const std::exception_ptr &exception, void *)
{
    try {
        std::rethrow_exception(exception);
    } catch (const Failure &failure) {
        try {
            throw_interruption();
            raise_error(failure);
        } catch (nb::python_error &raised) {
            raised.restore();
        }
    }
}

std::string print_error(dx_text message, uint64_t offset, uint64_t length, uint64_t line,
                        uint64_t column, dx_text file_name, dx_text source)
{
    dx_error error = {};

    error.code = DX_ERROR_ARGUMENT;
    error.span = {uint32_t(offset), uint32_t(length), uint32_t(line), uint32_t(column)};
    std::string(message.data, message.length).copy(error.message, sizeof error.message - 1);
    return written_by([&](char *buffer, size_t capacity) {
        return dx_print_error(&error, file_name, source, buffer, capacity);
    });
}

// The classes are never released: an expression may be made while the interpreter shuts down.
void register_classes(nb::type_object scope, nb::type_object expression, nb::type_object shape,
                      nb::type_object strides, nb::type_object program, nb::object make_error,
                      nb::object as_operand)
{
    shortcut_operators(expression);
    enable_vectorcall(program.release());
    classes = {scope.release(),   expression.release(), shape.release(),
               strides.release(), make_error.release(), as_operand.release()};
}

} // namespace

void set_python_error() noexcept
{
    try {
        raise_failure(std::current_exception(), nullptr);
    } catch (nb::python_error &raised) {
        raised.restore();
    } catch (const std::bad_alloc &) {
        PyErr_NoMemory();
    } catch (const std::exception &other) { // nanobind's, for an argument that will not do
        PyErr_SetString(PyExc_TypeError, other.what());
    }
}

PyTypeObject *add_type(nb::module_ &module, PyType_Spec spec)
{
    nb::object type = checked(PyType_FromSpec(&spec));

    type.attr("__module__") = module.attr("__name__"); // which differs while the stubs are written
    module.attr(type.attr("__name__")) = type;
    return as_type(type.release());
}

NB_MODULE(_core, module)
{
    Binder bind(module);

    nb::set_leak_warnings(false);
    nb::register_exception_translator(raise_failure);
    module.attr("version") = dx_version();
    module.attr("DYNAMIC") = DX_DYNAMIC;
    module.attr("DEFAULT_BUDGET") = DX_DEFAULT_BUDGET;
    module.attr("DEFAULT_MEMORY_LIMIT") = DX_DEFAULT_MEMORY_LIMIT;
    module.def("register_classes", register_classes);
    module.def("refuse_array", refuse_array, nb::sig("def refuse_array() -> typing.NoReturn"));
    bind.function("print_error", print_error, "str");

    bind_scopes(bind);
    bind_branches(bind);
    bind_nodes(bind);
    bind_operators(bind);
    bind_expressions(bind);
    bind_shapes(bind);
    bind_programs(bind);
    bind_calls(bind);
    bind_layouts(bind);
    bind_memory(bind);
    bind_onnx(bind);
}
