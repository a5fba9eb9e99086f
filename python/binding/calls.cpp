// _core.Callable, the base of dimexpr.Program: from Python's arguments to a run, and its results.
#include <algorithm>
#include <cstddef>
#include <map>

#include "bind.hpp"
#include "program.hpp"
#include "scratch.hpp"
#include "slots.hpp"

#include <structmember.h>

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

bool is_shape(nb::handle value)
{
    return PyTuple_Check(value.ptr()) || PyList_Check(value.ptr()) ||
           (!PyLong_Check(value.ptr()) && nb::len(nb::getattr(value, "shape", nb::tuple())) > 0);
}

// What a program takes and gives, worked out once.
struct Callee {
    // An input may share its name with a size, as one does whose value is a parameter.
    struct Keyword {
        std::vector<size_t> places; // among the inputs and then the parameters
        bool is_axis = false;
    };

    struct Output {
        nb::object key;
        dx_type type;
        int32_t rank;
        uint32_t offset;
        size_t first_equal; // most of a model's shapes are repeats, and share one tuple
    };

    nb::object owner;
    const dx_program *program;
    std::string source; // for the caret of an error, if it is known
    size_t input_count, parameter_count, work_count;
    nb::dict keyword_index; // from a name
    std::vector<Keyword> keywords;
    std::vector<Output> outputs;
    nb::dict blank; // copying it is quicker than growing a dict
    bool is_query;

    Callee(nb::handle compiled, dx_text text)
        : owner(nb::borrow(compiled)), program(nb::cast<const Program &>(compiled).get()),
          source(text.data, text.length), input_count(dx_input_count(program)),
          parameter_count(dx_parameter_count(program)), work_count(dx_work_count(program))
    {
        for (size_t place = 0; place < input_count + parameter_count; place++)
            if (dx_text name = name_at(place); name.length > 0)
                add_keyword(name).places.push_back(place);
        for (size_t i = 0; dx_axis_name(program, i).length > 0; i++)
            add_keyword(dx_axis_name(program, i)).is_axis = true;
        list_outputs();
        is_query = outputs.size() == 1 && PyLong_Check(outputs[0].key.ptr());
    }

    dx_text name_at(size_t place) const
    {
        return place < input_count ? dx_input_port(program, place).name
                                   : dx_parameter_port(program, place - input_count).name;
    }

    const Keyword *find_keyword(nb::handle name) const
    {
        PyObject *index = PyDict_GetItem(keyword_index.ptr(), name.ptr());

        return index ? &keywords[PyLong_AsSize_t(index)] : nullptr;
    }

  private:
    Keyword &add_keyword(dx_text text)
    {
        nb::object name = to_python(text);

        if (keyword_index.contains(name))
            return keywords[nb::cast<size_t>(keyword_index[name])];
        keyword_index[name] = keywords.size();
        return keywords.emplace_back();
    }

    void list_outputs()
    {
        std::map<std::tuple<uint32_t, dx_type, int32_t>, size_t> first_at;

        for (size_t i = 0; i < dx_output_count(program); i++) {
            dx_port port = dx_output_port(program, i);
            nb::object key = port.name.length > 0 ? to_python(port.name) : nb::cast(i);
            auto first = first_at.try_emplace({port.offset, port.type, port.rank}, i).first;

            outputs.push_back({key, port.type, port.rank, port.offset, first->second});
            blank[key] = nb::none();
        }
    }
};

struct CallableObject {
    PyObject head;
    vectorcallfunc call;
    const Callee *callee; // null until __init__
};

CallableObject &callable_in(PyObject *self)
{
    return *reinterpret_cast<CallableObject *>(self);
}

// One run. Making it reads the arguments. What is rare is kept out of line, since a small program
// runs in less time than a few calls take.
class Run
{
  public:
    NB_INLINE Run(PyObject *program, PyObject *const *values, size_t count, PyObject *names)
        : self(program), callee(callable_in(program).callee)
    {
        if (!callee)
            refuse_type("a program that is initialised", self);
        if (names || count < callee->input_count + callee->parameter_count)
            values = arrange(values, count, names);
        // The library judges a count that is too high.
        input_count = callee->parameter_count > 0 ? callee->input_count : count;
        parameter_count = count - input_count;
        inputs = scratch.take<dx_dims>(input_count);
        for (size_t i = 0; i < input_count; i++)
            inputs[i] = read_input(i, values[i]);
        parameters = scratch.take<int64_t>(parameter_count);
        for (size_t i = 0; i < parameter_count; i++)
            parameters[i] = read_parameter(i, values[input_count + i]);
        work = scratch.take<int64_t>(callee->work_count);
    }

    void execute()
    {
        if ((is_incomplete && complete() != DX_OK) || run(&error) != DX_OK)
            refuse();
    }

    bool is_accepted()
    {
        if (is_incomplete && complete() != DX_OK) {
            if (error.code == DX_ERROR_SHAPE || error.code == DX_ERROR_RANK ||
                error.code == DX_ERROR_OVERFLOW)
                return false;
            refuse();
        }
        dx_status status = is_given ? run(nullptr)
                                    : dx_accepts(callee->program, inputs, input_count, parameters,
                                                 parameter_count, work, callee->work_count);
        if (status == DX_ERROR_ARGUMENT && run(&error) != DX_OK)
            refuse();
        return status == DX_OK;
    }

    nb::object as_tuple() const
    {
        const std::vector<Callee::Output> &outputs = callee->outputs;
        nb::object all = checked(PyTuple_New(Py_ssize_t(outputs.size())));
        PyObject **values = PySequence_Fast_ITEMS(all.ptr());

        for (size_t i = 0; i < outputs.size(); i++) {
            size_t first = outputs[i].first_equal;

            values[i] = first < i ? Py_NewRef(values[first]) : value_of(i).release().ptr();
        }
        return all;
    }

    nb::object as_value_or_dict() const
    {
        return callee->is_query ? value_of(0) : as_dict();
    }

  private:
    struct AxisValue {
        PyObject *name, *value;
    };

    nb::handle self;
    const Callee *callee;
    dx_dims *inputs;
    int64_t *parameters, *work;
    size_t input_count, parameter_count;
    bool *is_given = nullptr; // of each parameter, or null if all are
    AxisValue *axes = nullptr;
    size_t axis_count = 0;
    bool is_incomplete = false;
    dx_error error;
    Scratch scratch;

    [[noreturn]] NB_NOINLINE void refuse() const
    {
        throw Failure{error, callee->source};
    }

    // Gives every input and parameter a place, which is None if it is left out.
    NB_NOINLINE PyObject *const *arrange(PyObject *const *values, size_t &count, PyObject *names)
    {
        size_t by_place = count, by_name = names ? size_t(PyTuple_GET_SIZE(names)) : 0;

        count = std::max(count, callee->input_count + callee->parameter_count);
        auto *arranged = scratch.take<PyObject *>(count);
        std::fill(std::copy_n(values, by_place, arranged), arranged + count, Py_None);
        axes = scratch.take<AxisValue>(by_name);
        for (size_t i = 0; i < by_name; i++) {
            PyObject *name = PyTuple_GET_ITEM(names, Py_ssize_t(i)), *value = values[by_place + i];

            if (const size_t *place = place_of(name, value, by_place))
                arranged[*place] = value;
            else if (value != Py_None)
                axes[axis_count++] = {name, value};
        }
        is_incomplete = axis_count > 0;
        return arranged;
    }

    // Where a keyword goes, from place `first` on, or null for the name of an axis.
    const size_t *place_of(nb::handle name, nb::handle value, size_t first) const
    {
        const Callee::Keyword *keyword = callee->find_keyword(name);

        if (!keyword) {
            nb::object refusal = self.attr("_unknown_keyword")(name);

            PyErr_SetObject(refusal.type().ptr(), refusal.ptr());
            throw nb::python_error();
        }
        const std::vector<size_t> &places = keyword->places;
        bool is_shared = places.size() + size_t(keyword->is_axis) > 1;
        size_t index = is_shared && !(is_shape(value) && places[0] >= first) ? 1 : 0;

        if (index == places.size())
            return nullptr;
        if (places[index] < first)
            fail(DX_ERROR_TYPE,
                 ("the program got two values for `" + std::string(nb::str(name).c_str()) + "`")
                     .c_str());
        return &places[index];
    }

    NB_INLINE dx_dims read_sizes(nb::handle tuple)
    {
        auto rank = size_t(PyTuple_GET_SIZE(tuple.ptr()));
        auto *sizes = scratch.take<int64_t>(rank);

        for (size_t axis = 0; axis < rank; axis++)
            sizes[axis] = read_integer(PyTuple_GET_ITEM(tuple.ptr(), Py_ssize_t(axis)));
        return {sizes, rank};
    }

    // Sizes, or a tensor, which is anything with a `shape`.
    dx_dims read_input(size_t index, nb::handle input)
    {
        return PyTuple_Check(input.ptr()) ? read_sizes(input) : read_other_input(index, input);
    }

    NB_NOINLINE dx_dims read_other_input(size_t index, nb::handle input)
    {
        static const nb::handle shape = PyUnicode_InternFromString("shape");

        if (input.is_none()) {
            is_incomplete = true;
            return {nullptr, DX_LEFT_OUT};
        }
        if (PyList_Check(input.ptr()))
            return read_sizes(read_sequence(input));
        nb::object sizes = nb::getattr(input, shape, input);
        dx_text name = dx_input_port(callee->program, index).name;
        if (!sizes.is(input) && names_strides({name.data, name.length}))
            sizes = to_python(borrow(read_strides(input)));
        return read_sizes(read_sequence(sizes));
    }

    // None will do for a size that depends on data, and is not known yet.
    int64_t read_parameter(size_t index, nb::handle value)
    {
        return value.is_none() ? leave_out_parameter(index) : read_integer(value);
    }

    NB_NOINLINE int64_t leave_out_parameter(size_t index)
    {
        if (!is_given) {
            is_given = scratch.take<bool>(parameter_count);
            std::fill_n(is_given, parameter_count, true);
        }
        is_given[index] = false;
        is_incomplete |= !dx_parameter_port(callee->program, index).is_data;
        return 0;
    }

    // Works out the inputs that are left out, and checks the named axes against the others.
    NB_NOINLINE dx_status complete()
    {
        auto *named = scratch.take<dx_named_value>(parameter_count + axis_count);
        size_t count = 0;

        for (size_t i = 0; i < std::min(parameter_count, callee->parameter_count); i++)
            if (!is_given || is_given[i])
                named[count++] = {dx_parameter_port(callee->program, i).name, parameters[i]};
        for (size_t i = 0; i < axis_count; i++)
            named[count++] = {read_text(axes[i].name), read_integer(axes[i].value)};
        dx_status status = dx_complete_inputs(callee->program, inputs, input_count, named, count,
                                              scratch.take<int64_t>(callee->work_count),
                                              callee->work_count, &error);
        if (status == DX_ERROR_ARGUMENT)
            fail(DX_ERROR_TYPE, error.message);
        return status;
    }

    dx_status run(dx_error *failure) const
    {
        if (is_given)
            return dx_run_partial(callee->program, inputs, input_count, parameters, is_given,
                                  parameter_count, work, callee->work_count, failure);
        return dx_run(callee->program, inputs, input_count, parameters, parameter_count, work,
                      callee->work_count, failure);
    }

    bool is_known(size_t index, size_t element) const
    {
        return !is_given || dx_output_is_known(callee->program, work, index, element);
    }

    NB_INLINE nb::object value_of(size_t index) const
    {
        const Callee::Output &output = callee->outputs[index];

        if (output.type == DX_TYPE_LIST)
            return shape_of(index);
        if (!is_known(index, 0))
            return nb::none();
        int64_t value = work[output.offset];
        return output.type == DX_TYPE_CONDITION ? nb::bool_(value != 0) : to_python(value);
    }

    nb::object shape_of(size_t index) const
    {
        const Callee::Output &output = callee->outputs[index];
        dx_dims dims = output.rank == DX_DYNAMIC
                           ? dx_output_dims(callee->program, work, index)
                           : dx_dims{work + output.offset, size_t(output.rank)};

        if (!dims.dims) // even the rank depends on data
            return nb::none();
        return make_tuple_of(dims.rank, [&](size_t axis) {
            return is_known(index, axis) ? to_python(dims.dims[axis]) : nb::none();
        });
    }

    NB_NOINLINE nb::object as_dict() const
    {
        nb::object values = as_tuple(), all = checked(PyDict_Copy(callee->blank.ptr()));
        PyObject **value = PySequence_Fast_ITEMS(values.ptr());

        for (const Callee::Output &output : callee->outputs)
            if (PyDict_SetItem(all.ptr(), output.key.ptr(), *value++) != 0)
                throw nb::python_error();
        return all;
    }
};

PyObject *call(PyObject *self, PyObject *const *values, size_t count_and_flag, PyObject *names)
{
    return guarded([&] {
        Run run(self, values, size_t(PyVectorcall_NARGS(count_and_flag)), names);

        run.execute();
        return run.as_value_or_dict();
    });
}

PyObject *run_to_tuple(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names)
{
    return guarded([&] {
        Run run(self, values, size_t(count), names);

        run.execute();
        return run.as_tuple();
    });
}

PyObject *accepts(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names)
{
    return guarded(
        [&] { return nb::bool_(Run(self, values, size_t(count), names).is_accepted()); });
}

// Takes a _core.Program, and its source or the empty text.
int initialise(PyObject *self, PyObject *arguments, PyObject *)
{
    return guarded([&] {
        auto given = nb::borrow<nb::tuple>(arguments);

        if (callable_in(self).callee || given.size() != 2)
            throw nb::type_error("a program is immutable");
        callable_in(self).callee = new Callee(given[0], read_text(given[1]));
        callable_in(self).call = call;
        return 0;
    });
}

void free_callable(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);

    delete callable_in(self).callee;
    type->tp_free(self);
    Py_DECREF(type);
}

} // namespace

// Before Python 3.12, a class that is written in Python does not inherit this.
void enable_vectorcall(nb::handle program)
{
    as_type(program)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
}

void bind_calls(Binder &bind)
{
    static PyMethodDef methods[] = {
        method("run", run_to_tuple,
               "run($self, /, *values, **named)\n--\n\n"
               "Like a call, but it gives a tuple in the order of `outputs`, which is quicker."),
        method("accepts", accepts,
               "accepts($self, /, *values, **named)\n--\n\n"
               "Whether every guard holds. Call the program to learn why one does not."),
        {}};
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(CallableObject, call), READONLY, nullptr},
        {}};
    PyType_Slot slots[] = {slot(Py_tp_new, PyType_GenericNew),
                           slot(Py_tp_init, initialise),
                           slot(Py_tp_dealloc, free_callable),
                           slot(Py_tp_call, PyVectorcall_Call),
                           slot(Py_tp_methods, methods),
                           slot(Py_tp_members, members),
                           {}};
    PyType_Spec spec = {"dimexpr._core.Callable", sizeof(CallableObject), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
                        slots};

    add_type(bind.module, spec);
}
