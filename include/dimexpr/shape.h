/*
 * Shape operations on symbolic sizes: the shape functions of the language.
 *
 * A shape is a list, an input or a tensor, and no size in it may be negative.
 * Strides and coordinates are lists whose elements may be. A negative axis
 * counts from the end. The context owns each result, and the sizes that an
 * operation computes come simplified, unless they are very large.
 *
 * What an operation requires is treated as by dx_require: proved, refused now,
 * or recorded as a guard. `origin` may be empty; it is copied, and an error
 * repeats it, now or at run time.
 *
 * A call that fails returns an invalid handle, as in scope.h. Besides the codes
 * that it lists, it gives
 *   DX_ERROR_SHAPE     for a negative size, or sizes that do not fit together,
 *   DX_ERROR_AXIS      for an axis that is out of range or repeated,
 *   DX_ERROR_RANK      for a rank that is wrong, or is neither known nor implied
 *                      by the other arguments,
 *   DX_ERROR_LIMIT     for a result of more than DX_MAX_RANK axes, and
 *   DX_ERROR_OVERFLOW, or another arithmetic error, if an argument or the result
 *                      is made of constants and has no value.
 */
#ifndef DIMEXPR_SHAPE_H
#define DIMEXPR_SHAPE_H

#include <dimexpr/scope.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The shape that one or more shapes broadcast to, by NumPy's rule. */
DX_API dx_expr dx_broadcast(dx_scope *scope, const dx_expr *shapes, size_t count, dx_text origin);

/**
 * `target`, which must have the element count of `shape`. Neither rank need be
 * known. One element of `target` may be dx_hole, which is solved for; the others
 * must then be positive and divide the count. The constant -1 is no hole.
 */
DX_API dx_expr dx_reshape(dx_scope *scope, dx_expr shape, dx_expr target, dx_text origin);

/** Makes `axes[i]` axis `i`. Each axis is named once. */
DX_API dx_expr dx_permute(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);

/** Swaps two axes. */
DX_API dx_expr dx_transpose(dx_scope *scope, dx_expr shape, int64_t a, int64_t b, dx_text origin);

/** Removes an axis, whose size must be 1. */
DX_API dx_expr dx_squeeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin);

/** Inserts a size of 1, which is `axis` of the result. */
DX_API dx_expr dx_unsqueeze(dx_scope *scope, dx_expr shape, int64_t axis, dx_text origin);

/** dx_squeeze for several axes. */
DX_API dx_expr dx_squeeze_axes(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);

/** Removes every size of 1. DX_ERROR_RANK unless each size is proved to be 1, or not to be. */
DX_API dx_expr dx_squeeze_all(dx_scope *scope, dx_expr shape, dx_text origin);

/** dx_unsqueeze for several axes of the result. */
DX_API dx_expr dx_unsqueeze_axes(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);

/** Merges the axes from `first` to `last`, both included. As in PyTorch, `[]` counts as `[1]`. */
DX_API dx_expr dx_flatten(dx_scope *scope, dx_expr shape, int64_t first, int64_t last,
                          dx_text origin);

/** Joins one or more shapes along an axis. They must agree on every other axis. */
DX_API dx_expr dx_concat(dx_scope *scope, int64_t axis, const dx_expr *shapes, size_t count,
                         dx_text origin);

/** Joins one or more equal shapes along a new axis, which is `axis` of the result. */
DX_API dx_expr dx_stack(dx_scope *scope, int64_t axis, const dx_expr *shapes, size_t count,
                        dx_text origin);

/** NumPy's `tile`: each size times its element of the list `repeats`, aligned from the right. */
DX_API dx_expr dx_tile(dx_scope *scope, dx_expr shape, dx_expr repeats, dx_text origin);

/**
 * NumPy's `pad`. `before` and `after` are each a list with a width for every axis,
 * or one number for them all. DX_ERROR_DOMAIN for a negative width.
 */
DX_API dx_expr dx_pad(dx_scope *scope, dx_expr shape, dx_expr before, dx_expr after,
                      dx_text origin);

/**
 * PyTorch's `expand`: `target`, to which `shape` stretches its sizes of 1 and gains leading
 * axes. An element of `target` that is dx_hole or the constant -1 keeps the old size.
 */
DX_API dx_expr dx_expand(dx_scope *scope, dx_expr shape, dx_expr target, dx_text origin);

/**
 * Slices an axis as Python's `[start:stop:step]` does. INT64_MIN and INT64_MAX
 * serve as open ends. A step of 0 is DX_ERROR_DOMAIN.
 */
DX_API dx_expr dx_slice(dx_scope *scope, dx_expr shape, int64_t axis, dx_expr start, dx_expr stop,
                        dx_expr step, dx_text origin);

/**
 * Part `index` of NumPy's `array_split`, where a negative one counts from the end. `sections`
 * is the number of parts, or a list of the places to cut. DX_ERROR_DOMAIN for fewer parts
 * than 1, and DX_ERROR_RANGE if there is no such part.
 */
DX_API dx_expr dx_array_split(dx_scope *scope, dx_expr shape, int64_t axis, dx_expr sections,
                              dx_expr index, dx_text origin);

/** Drops the axes. */
DX_API dx_expr dx_reduce(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);

/** Sets the sizes of the axes to 1, as a reduction with `keepdims` does. */
DX_API dx_expr dx_reduce_keepdims(dx_scope *scope, dx_expr shape, dx_dims axes, dx_text origin);

/** The shape of NumPy's `a @ b`: vectors are allowed, and the leading axes broadcast. */
DX_API dx_expr dx_matmul(dx_scope *scope, dx_expr a, dx_expr b, dx_text origin);

/**
 * The shape of NumPy's `einsum`, for a pattern such as `...ij,jk->...ik`.
 * DX_ERROR_SYNTAX for a malformed pattern, DX_ERROR_NAME for an output label that
 * is repeated or in no operand, and DX_ERROR_ARGUMENT unless there is a shape for each term.
 */
DX_API dx_expr dx_einsum(dx_scope *scope, dx_text pattern, const dx_expr *shapes, size_t count,
                         dx_text origin);

/**
 * The output length of a convolution or pool, as in PyTorch. `pad` is added at both
 * ends, or is the list `[before, after]`. DX_ERROR_SHAPE if the length would be below 1.
 * DX_ERROR_DOMAIN unless `pad` is at least 0, and `kernel`, `stride` and `dilation` at least 1.
 */
DX_API dx_expr dx_window(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride, dx_expr pad,
                         dx_expr dilation, dx_text origin);

/** dx_window in PyTorch's ceil mode: the last window may overhang, but not start past the input. */
DX_API dx_expr dx_window_ceil(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                              dx_expr pad, dx_expr dilation, dx_text origin);

/** dx_window with ONNX's SAME_UPPER or SAME_LOWER padding: `ceildiv(size, stride)`. */
DX_API dx_expr dx_window_same(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                              dx_expr dilation, dx_text origin);

/**
 * dx_window, or with `is_ceil` dx_window_ceil, where a word gives the padding: "valid" or "VALID"
 * for none, "SAME_UPPER" or "SAME_LOWER" for dx_window_same, or PyTorch's "same", which also
 * requires a stride of 1. Any other word is DX_ERROR_ARGUMENT.
 */
DX_API dx_expr dx_window_padded(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                                dx_text padding, dx_expr dilation, bool is_ceil, dx_text origin);

/**
 * The padding of dx_window_same, as the list `[before, after]`. An odd element goes
 * after, as for SAME_UPPER, or with `is_lower` before.
 */
DX_API dx_expr dx_same_padding(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                               dx_expr dilation, bool is_lower, dx_text origin);

/**
 * The output length of PyTorch's transposed convolution, with arguments as in dx_window.
 * DX_ERROR_DOMAIN unless `output_padding` is at least 0, and below `stride` or `dilation`.
 */
DX_API dx_expr dx_window_transposed(dx_scope *scope, dx_expr size, dx_expr kernel, dx_expr stride,
                                    dx_expr pad, dx_expr output_padding, dx_expr dilation,
                                    dx_text origin);

/** The size of one of the axes that a pattern names: the `h=4` of einops. */
typedef struct dx_named_size {
    dx_text name;
    dx_expr size;
} dx_named_size;

/**
 * The shape of einops' `rearrange`, for a pattern such as `b (h w) c -> b h w c`.
 * `sizes` must give all but at most one name of each group on the left.
 * DX_ERROR_SYNTAX for a malformed pattern, and DX_ERROR_NAME for a name that is
 * repeated, is not on both sides, or lacks a size that it needs.
 */
DX_API dx_expr dx_rearrange(dx_scope *scope, dx_expr shape, dx_text pattern,
                            const dx_named_size *sizes, size_t count, dx_text origin);

/** einops' `repeat`: dx_rearrange, where the right side may add numbers, and names with a size. */
DX_API dx_expr dx_repeat(dx_scope *scope, dx_expr shape, dx_text pattern,
                         const dx_named_size *sizes, size_t count, dx_text origin);

/** einops' `reduce`: dx_rearrange, where the right side may drop names, numbers and `...`. */
DX_API dx_expr dx_reduce_by_pattern(dx_scope *scope, dx_expr shape, dx_text pattern,
                                    const dx_named_size *sizes, size_t count, dx_text origin);

/** Row-major strides in elements, the running product from the right, as DX_KIND_STRIDES. */
DX_API dx_expr dx_strides(dx_scope *scope, dx_expr shape, dx_text origin);

/** The condition that the strides keep the rule DX_LAYOUT_CONTIGUOUS. */
DX_API dx_expr dx_is_contiguous(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin);

/** The same for DX_LAYOUT_FORTRAN_CONTIGUOUS. */
DX_API dx_expr dx_is_fortran_contiguous(dx_scope *scope, dx_expr shape, dx_expr strides,
                                        dx_text origin);

/** The same for DX_LAYOUT_PITCHED. Rank 0 is DX_ERROR_UNSUPPORTED_RANK. */
DX_API dx_expr dx_is_pitched(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin);

/** PyTorch's test for `channels_last` at rank 4 and `channels_last_3d` at rank 5; else false. */
DX_API dx_expr dx_is_channels_last(dx_scope *scope, dx_expr shape, dx_expr strides, dx_text origin);

/** PyTorch's test that the strides are contiguous in some order of the axes. */
DX_API dx_expr dx_is_non_overlapping_and_dense(dx_scope *scope, dx_expr shape, dx_expr strides,
                                               dx_text origin);

/**
 * The strides of the same memory seen as `target`, which is as in dx_reshape:
 * those of PyTorch's `view`, as DX_KIND_STRIDES. DX_ERROR_STRIDES where that needs a copy.
 */
DX_API dx_expr dx_view_strides(dx_scope *scope, dx_expr shape, dx_expr strides, dx_expr target,
                               dx_text origin);

/** The sum of each coordinate times its stride. */
DX_API dx_expr dx_offset(dx_scope *scope, dx_expr strides, dx_expr coordinates, dx_text origin);

/** The coordinates of a row-major index, as a list. DX_ERROR_RANGE if no element has it. */
DX_API dx_expr dx_coordinates(dx_scope *scope, dx_expr shape, dx_expr index, dx_text origin);

#ifdef __cplusplus
}
#endif

#endif
