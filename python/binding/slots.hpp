// For the types that are written on Python's own C API. Their calls are so short that a pass
// through a Python method, or through nanobind, would be most of the time.
#pragma once

#include "values.hpp"

// module.cpp. Makes Python's pending exception of the one that is being handled.
void set_python_error() noexcept;

// The body of a slot, which gives an object or an integer. No C++ exception may leave it.
template <typename Body> NB_INLINE auto guarded(Body body) noexcept
{
    constexpr bool gives_object = !std::is_integral_v<decltype(body())>;

    try {
        if constexpr (gives_object)
            return body().release().ptr();
        else
            return body();
    } catch (...) {
        set_python_error();
        if constexpr (gives_object)
            return static_cast<PyObject *>(nullptr);
        else
            return decltype(body())(-1);
    }
}

template <typename Pointer> PyType_Slot slot(int number, Pointer *value)
{
    return {number, reinterpret_cast<void *>(value)};
}

template <typename Function> PyMethodDef method(const char *name, Function *body, const char *doc)
{
    return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(body)),
            METH_FASTCALL | METH_KEYWORDS, doc};
}

inline PyTypeObject *as_type(nb::handle type)
{
    return reinterpret_cast<PyTypeObject *>(type.ptr());
}

// module.cpp. The module keeps the type.
PyTypeObject *add_type(nb::module_ &module, PyType_Spec spec);

// evaluation.cpp. The method of Node.
PyObject *evaluate_node(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names);

// operators.cpp and calls.cpp. Each finishes a class that the package has defined.
void shortcut_operators(nb::handle expression);
void enable_vectorcall(nb::handle program);
