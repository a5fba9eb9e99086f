// shape.h, and the two of its functions that dims.h has for plain ints
#include <algorithm>

#include "bind.hpp"

namespace
{

// Whether it is a tuple or a list of Python's own ints, so that reading it runs no Python code.
bool are_ints(nb::handle values)
{
    if (!PyTuple_Check(values.ptr()) && !PyList_Check(values.ptr()))
        return false;
    PyObject **items = PySequence_Fast_ITEMS(values.ptr());
    return std::all_of(items, items + PySequence_Fast_GET_SIZE(values.ptr()),
                       [](PyObject *item) { return PyLong_CheckExact(item); });
}

bool read_ints(nb::handle values, dx_dims_buffer &read)
{
    if (!are_ints(values) || PySequence_Fast_GET_SIZE(values.ptr()) > DX_MAX_RANK)
        return false;
    read.rank = size_t(PySequence_Fast_GET_SIZE(values.ptr()));
    for (size_t axis = 0; axis < read.rank; axis++)
        read.dims[axis] = read_integer(PySequence_Fast_ITEMS(values.ptr())[axis]);
    return true;
}

// These two give None for other operands, and leave any refusal to the symbolic function.

nb::object broadcast_ints(const nb::tuple &shapes)
{
    dx_dims_buffer result, next;

    result.rank = 0;
    for (nb::handle shape : shapes)
        if (!read_ints(shape, next) ||
            dx_dims_broadcast(dx_dims_borrow(&result), dx_dims_borrow(&next), &result, nullptr) !=
                DX_OK)
            return nb::none();
    return to_python(result);
}

nb::object reshape_ints(nb::handle shape, nb::handle target)
{
    dx_dims_buffer from, to;

    if (!read_ints(shape, from) || !read_ints(target, to) ||
        dx_dims_reshape(dx_dims_borrow(&from), dx_dims_borrow(&to), &to, nullptr) != DX_OK)
        return nb::none();
    return to_python(to);
}

} // namespace

void bind_shapes(Binder &bind)
{
    const char *sizes = "dimexpr.Sizes", *size = "dimexpr.Size", *condition = "dimexpr.Condition";

    bind.module.def("are_ints", are_ints, nb::arg().none(),
                    nb::sig("def are_ints(values: object, /) -> bool"));
    bind.module.def("broadcast_ints", broadcast_ints,
                    nb::sig("def broadcast_ints(shapes: object, /) -> tuple[int, ...] | None"));
    bind.module.def(
        "reshape_ints", reshape_ints, nb::arg().none(), nb::arg().none(),
        nb::sig("def reshape_ints(shape: object, target: object, /) -> tuple[int, ...] | None"));
    bind.function("broadcast", dx_broadcast, sizes);
    bind.function("reshape", dx_reshape, sizes);
    bind.function("permute", dx_permute, sizes);
    bind.function("transpose", dx_transpose, sizes);
    bind.function("squeeze_axes", dx_squeeze_axes, sizes);
    bind.function("squeeze_all", dx_squeeze_all, sizes);
    bind.function("unsqueeze_axes", dx_unsqueeze_axes, sizes);
    bind.function("flatten", dx_flatten, sizes);
    bind.function("concat", dx_concat, sizes);
    bind.function("stack", dx_stack, sizes);
    bind.function("tile", dx_tile, sizes);
    bind.function("pad", dx_pad, sizes);
    bind.function("expand", dx_expand, sizes);
    bind.function("slice", dx_slice, sizes);
    bind.function("array_split", dx_array_split, sizes);
    bind.function("reduce", dx_reduce, sizes);
    bind.function("reduce_keepdims", dx_reduce_keepdims, sizes);
    bind.function("matmul", dx_matmul, sizes);
    bind.function("einsum", dx_einsum, sizes);
    bind.function("window", dx_window, size);
    bind.function("window_ceil", dx_window_ceil, size);
    bind.function("window_padded", dx_window_padded, size);
    bind.function("same_padding", dx_same_padding, sizes);
    bind.function("window_transposed", dx_window_transposed, size);
    bind.function("rearrange", dx_rearrange, sizes);
    bind.function("repeat", dx_repeat, sizes);
    bind.function("reduce_by_pattern", dx_reduce_by_pattern, sizes);
    bind.function("strides", dx_strides, "dimexpr.Strides");
    bind.function("is_contiguous", dx_is_contiguous, condition);
    bind.function("is_fortran_contiguous", dx_is_fortran_contiguous, condition);
    bind.function("is_pitched", dx_is_pitched, condition);
    bind.function("is_channels_last", dx_is_channels_last, condition);
    bind.function("is_non_overlapping_and_dense", dx_is_non_overlapping_and_dense, condition);
    bind.function("view_strides", dx_view_strides, "dimexpr.Strides");
    bind.function("offset", dx_offset, size);
    bind.function("coordinates", dx_coordinates, sizes);
}
