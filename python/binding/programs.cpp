// program.h, and the calls that make or take a program in parse.h and compile.h
#include <algorithm>
#include <map>

#include "bind.hpp"

namespace
{

// In elements. PyTorch has them so, and so has a Layout; NumPy's are in bytes.
std::vector<int64_t> read_strides(nb::handle tensor)
{
    if (nb::hasattr(tensor, "stride"))
        return read_integers(tensor.attr("stride")());
    if (!nb::hasattr(tensor, "strides"))
        refuse_type("strides, or a tensor that has them", tensor);
    std::vector<int64_t> strides = read_integers(tensor.attr("strides"));
    if (nb::isinstance(tensor, nb::module_::import_("dimexpr").attr("Layout")))
        return strides;
    if (!nb::hasattr(tensor, "itemsize"))
        refuse_type("strides, or a tensor that has them in a known unit", tensor);
    int64_t itemsize = read_integer(tensor.attr("itemsize"));
    for (int64_t &stride : strides) {
        if (itemsize <= 0 || stride % itemsize != 0)
            fail(DX_ERROR_STRIDES,
                 ("a stride of " + std::to_string(stride) +
                  " bytes is no whole number of elements of " + std::to_string(itemsize))
                     .c_str());
        stride /= itemsize;
    }
    return strides;
}

// An input of a run: sizes, or a tensor, which is anything with a `shape`.
std::vector<int64_t> read_input(const dx_program *program, size_t index, nb::handle input)
{
    static const nb::handle shape = PyUnicode_InternFromString("shape");

    if (PyTuple_Check(input.ptr()) || PyList_Check(input.ptr()))
        return read_integers(input);
    nb::object sizes = nb::getattr(input, shape, input);
    dx_text name = dx_input_port(program, index).name;
    return !sizes.is(input) && names_strides({name.data, name.length}) ? read_strides(input)
                                                                       : read_integers(sizes);
}

struct Arguments {
    std::vector<std::vector<int64_t>> sizes;
    std::vector<dx_dims> inputs;
    std::vector<int64_t> parameters;
    std::unique_ptr<bool[]> is_given; // null if every parameter is
    std::unique_ptr<int64_t[]> work;
    size_t work_count;

    Arguments(const dx_program *program, nb::handle given_inputs, const nb::tuple &given_parameters)
        : parameters(given_parameters.size()), work_count(dx_work_count(program))
    {
        for (size_t i = 0; i < parameters.size(); i++) {
            if (!given_parameters[i].is_none()) {
                parameters[i] = read_integer(given_parameters[i]);
                continue;
            }
            if (!is_given) {
                is_given.reset(new bool[parameters.size()]);
                std::fill_n(is_given.get(), parameters.size(), true);
            }
            is_given[i] = false;
        }
        for (nb::handle input : read_sequence(given_inputs))
            inputs.push_back(borrow(sizes.emplace_back(read_input(program, inputs.size(), input))));
        work.reset(new int64_t[work_count]);
    }
};

class Program
{
  public:
    explicit Program(dx_program *owned) : program(owned, dx_program_free)
    {
        std::map<std::tuple<uint32_t, dx_type, int32_t>, size_t> first_at;

        for (size_t i = 0; i < dx_output_count(get()); i++) {
            dx_port port = dx_output_port(get(), i);
            nb::object key = port.name.length > 0 ? to_python(port.name) : nb::cast(i);
            auto first = first_at.try_emplace({port.offset, port.type, port.rank}, i).first;

            outputs.push_back({key, port.type, first->second});
            blank[key] = nb::none();
        }
    }

    const dx_program *get() const
    {
        return program.get();
    }

    // A parameter of None is a data-dependent size that is not known yet.
    nb::object run(nb::handle inputs, const nb::tuple &parameters) const
    {
        Arguments given(get(), inputs, parameters);
        Failure failure;

        if (run_with(given, &failure.error) != DX_OK)
            throw failure;
        return results(given);
    }

    int accepts(nb::handle inputs, const nb::tuple &parameters) const
    {
        Arguments given(get(), inputs, parameters);

        if (given.is_given)
            return run_with(given, nullptr);
        return dx_accepts(get(), given.inputs.data(), given.inputs.size(), given.parameters.data(),
                          given.parameters.size(), given.work.get(), given.work_count);
    }

    // The shapes of all the inputs, of which None is left out. `values` are pairs.
    nb::object complete(const nb::tuple &inputs, const nb::tuple &values) const
    {
        std::vector<std::vector<int64_t>> given(inputs.size());
        std::vector<dx_dims> shapes(inputs.size(), dx_dims{nullptr, DX_LEFT_OUT});
        std::vector<dx_named_value> named;
        std::vector<int64_t> sizes(dx_work_count(get()));
        Failure failure;

        for (size_t i = 0; i < inputs.size(); i++)
            if (!inputs[i].is_none())
                shapes[i] = borrow(given[i] = read_input(get(), i, inputs[i]));
        for (nb::handle pair : values)
            named.push_back({read_text(pair[0]), read_integer(pair[1])});
        if (dx_complete_inputs(get(), shapes.data(), shapes.size(), named.data(), named.size(),
                               sizes.data(), sizes.size(), &failure.error) != DX_OK)
            throw failure;
        return make_tuple_of(shapes.size(), [&](size_t i) { return to_python(shapes[i]); });
    }

    nb::object axis_names() const
    {
        size_t count = 0;

        while (dx_axis_name(get(), count).length > 0)
            count++;
        return make_tuple_of(count, [&](size_t i) { return to_python(dx_axis_name(get(), i)); });
    }

    nb::bytes save(bool is_stripped) const
    {
        unsigned flags = is_stripped ? DX_SAVE_STRIPPED : 0;
        std::string bytes(dx_program_save(get(), flags, nullptr, 0), '\0');

        dx_program_save(get(), flags, bytes.data(), bytes.size());
        return nb::bytes(bytes.data(), bytes.size());
    }

    nb::object emit_c(nb::handle name) const
    {
        Failure failure;
        std::string source = written_by([&](char *buffer, size_t capacity) {
            return dx_emit_c(get(), read_text(name), buffer, capacity, &failure.error);
        });

        if (source.empty())
            throw failure;
        return to_python(source);
    }

    template <auto count, auto port_at> nb::object ports() const
    {
        return make_tuple_of(count(get()), [&](size_t i) {
            dx_port port = port_at(get(), i);

            return nb::make_tuple(to_python(port.name), int(port.type), port.rank, port.is_read,
                                  port.is_signed, port.is_data);
        });
    }

  private:
    struct Output {
        nb::object key;
        dx_type type;
        size_t first_equal; // most of a model's shapes are repeats, and share one tuple
    };

    std::unique_ptr<dx_program, decltype(&dx_program_free)> program;
    std::vector<Output> outputs;
    nb::dict blank; // copying it is quicker than growing a dict

    dx_status run_with(const Arguments &given, dx_error *error) const
    {
        if (given.is_given)
            return dx_run_partial(get(), given.inputs.data(), given.inputs.size(),
                                  given.parameters.data(), given.is_given.get(),
                                  given.parameters.size(), given.work.get(), given.work_count,
                                  error);
        return dx_run(get(), given.inputs.data(), given.inputs.size(), given.parameters.data(),
                      given.parameters.size(), given.work.get(), given.work_count, error);
    }

    nb::object value_of(const Arguments &given, size_t index) const
    {
        const int64_t *work = given.work.get();
        auto is_known = [&](size_t element) {
            return !given.is_given || dx_output_is_known(get(), work, index, element);
        };

        if (outputs[index].type == DX_TYPE_LIST) {
            dx_dims dims = dx_output_dims(get(), work, index);

            if (!dims.dims) // even the rank depends on data
                return nb::none();
            return make_tuple_of(dims.rank, [&](size_t axis) {
                return is_known(axis) ? nb::cast(dims.dims[axis]) : nb::none();
            });
        }
        if (!is_known(0))
            return nb::none();
        int64_t value = dx_output_value(get(), work, index);
        return outputs[index].type == DX_TYPE_CONDITION ? nb::cast(value != 0) : nb::cast(value);
    }

    nb::object results(const Arguments &given) const
    {
        if (outputs.size() == 1 && PyLong_Check(outputs[0].key.ptr()))
            return value_of(given, 0);
        std::vector<nb::object> values(outputs.size());
        nb::object all = nb::steal(PyDict_Copy(blank.ptr()));

        if (!all)
            throw nb::python_error();
        for (size_t i = 0; i < outputs.size(); i++) {
            if (outputs[i].first_equal == i)
                values[i] = value_of(given, i);
            all[outputs[i].key] = values[outputs[i].first_equal];
        }
        return all;
    }
};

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
        .def("run", &Program::run,
             nb::sig("def run(self, inputs: object, parameters: object, /) -> typing.Any"))
        .def("accepts", &Program::accepts,
             nb::sig("def accepts(self, inputs: object, parameters: object, /) -> int"))
        .def("complete", &Program::complete,
             nb::sig("def complete(self, inputs: object, values: object, /) -> tuple[object, ...]"))
        .def("axis_names", &Program::axis_names,
             nb::sig("def axis_names(self, /) -> tuple[str, ...]"))
        .def("save", &Program::save)
        .def("emit_c", &Program::emit_c, nb::sig("def emit_c(self, name: str, /) -> str"))
        .def("inputs", &Program::ports<dx_input_count, dx_input_port>,
             nb::sig(signature("inputs").c_str()))
        .def("parameters", &Program::ports<dx_parameter_count, dx_parameter_port>,
             nb::sig(signature("parameters").c_str()))
        .def("outputs", &Program::ports<dx_output_count, dx_output_port>,
             nb::sig(signature("outputs").c_str()));
    bind.function("compile_text", compile_text, "Program");
    bind.module.def("program_load", load, nb::sig("def program_load(data: bytes, /) -> Program"));
    bind.module.def("is_program", [](const nb::bytes &bytes) {
        return dx_is_program(bytes.data(), bytes.size());
    });
}
