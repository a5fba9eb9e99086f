// program.h, and the calls that make or take a program in parse.h and compile.h
#include "bind.hpp"
#include "program.hpp"

namespace
{

nb::object axis_names(const Program &program)
{
    size_t count = 0;

    while (dx_axis_name(program.get(), count).length > 0)
        count++;
    return make_tuple_of(count,
                         [&](size_t i) { return to_python(dx_axis_name(program.get(), i)); });
}

nb::bytes save(const Program &program, bool is_stripped)
{
    unsigned flags = is_stripped ? DX_SAVE_STRIPPED : 0;
    std::string bytes(dx_program_save(program.get(), flags, nullptr, 0), '\0');

    dx_program_save(program.get(), flags, bytes.data(), bytes.size());
    return nb::bytes(bytes.data(), bytes.size());
}

nb::object emit_c(const Program &program, nb::handle name)
{
    Failure failure;
    std::string source = written_by([&](char *buffer, size_t capacity) {
        return dx_emit_c(program.get(), read_text(name), buffer, capacity, &failure.error);
    });

    if (source.empty())
        throw failure;
    return to_python(source);
}

template <auto count, auto port_at> nb::object ports(const Program &program)
{
    return make_tuple_of(count(program.get()), [&](size_t i) {
        dx_port port = port_at(program.get(), i);

        return nb::make_tuple(to_python(port.name), int(port.type), port.rank, port.is_read,
                              port.is_signed, port.is_data);
    });
}

dx_program *compile_text(dx_text text, dx_error *error)
{
    return dx_compile_text(text, nullptr, error);
}

nb::object load(const nb::bytes &bytes)
{
    Failure failure;
    dx_program *program = dx_program_load(bytes.data(), bytes.size(), nullptr, &failure.error);

    if (!program)
        throw failure;
    return to_python(program);
}

} // namespace

nb::object to_python(dx_program *program)
{
    return nb::cast(Program(program), nb::rv_policy::move);
}

void bind_programs(Binder &bind)
{
    auto signature = [](const char *name) {
        return std::string("def ") + name +
               "(self, /) -> tuple[tuple[str, int, int, bool, bool, bool], ...]";
    };

    nb::class_<Program>(bind.module, "Program")
        .def("axis_names", axis_names, nb::sig("def axis_names(self, /) -> tuple[str, ...]"))
        .def("save", save)
        .def("emit_c", emit_c, nb::sig("def emit_c(self, name: str, /) -> str"))
        .def("inputs", ports<dx_input_count, dx_input_port>, nb::sig(signature("inputs").c_str()))
        .def("parameters", ports<dx_parameter_count, dx_parameter_port>,
             nb::sig(signature("parameters").c_str()))
        .def("outputs", ports<dx_output_count, dx_output_port>,
             nb::sig(signature("outputs").c_str()));
    bind.function("compile_text", compile_text, "Program");
    bind.module.def("program_load", load, nb::sig("def program_load(data: bytes, /) -> Program"));
    bind.module.def("is_program", [](const nb::bytes &bytes) {
        return dx_is_program(bytes.data(), bytes.size());
    });
}
