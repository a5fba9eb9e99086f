// shape.h
#include "bind.hpp"

void bind_shapes(Binder &bind)
{
    const char *sizes = "dimexpr.Sizes", *size = "dimexpr.Size", *condition = "dimexpr.Condition";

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
