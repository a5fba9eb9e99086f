//! The shape functions, as a table.

use std::borrow::Borrow;

use super::Scope;
use crate::error::Result;
use crate::sys::{self, Dims, NamedSize, Text};
use crate::{Condition, Dim, Expr, Shape};

/// As in the language, a target's constant -1 is its hole.
fn with_hole(target: &Shape) -> Shape {
    let open = |size: Dim| if size.as_constant() == Some(-1) { Dim::hole() } else { size };
    target.dims().map_or_else(|| target.clone(), |sizes| sizes.into_iter().map(open).collect())
}

/// The type of a parameter of each sort.
macro_rules! parameter {
    (Size) => { impl Into<Dim> };
    (Shape) => { &Shape };
    (Target) => { &Shape };
    (Shapes) => { &[impl Borrow<Shape>] };
    (Axis) => { i64 };
    (Axes) => { &[i64] };
    (Flag) => { bool };
    (Pattern) => { &str };
    (NamedSizes) => { &[(&str, Dim)] };
    (SizeOrList) => { impl Into<Expr> };
}

/// What the C library takes for it.
macro_rules! argument {
    (Size, $bridge:expr, $size:ident) => {
        $bridge.send::<Dim>(&$size.into())
    };
    (Shape, $bridge:expr, $shape:ident) => {
        $bridge.send($shape)
    };
    (SizeOrList, $bridge:expr, $widths:ident) => {
        $bridge.send::<Expr>(&$widths.into())
    };
    (Shapes, $bridge:expr, $shapes:ident) => {
        &Vec::from_iter($shapes.iter().map(|shape| $bridge.send::<Shape>(shape.borrow())))
    };
    (Target, $bridge:expr, $target:ident) => {
        $bridge.send(&with_hole($target))
    };
    (Axes, $bridge:expr, $axes:ident) => {
        Dims::new($axes)
    };
    (Pattern, $bridge:expr, $pattern:ident) => {
        Text::new($pattern)
    };
    (NamedSizes, $bridge:expr, $sizes:ident) => {
        &Vec::from_iter($sizes.iter().map(|(name, size)| NamedSize::new(name, $bridge.send(size))))
    };
    ($plain:ident, $bridge:expr, $value:ident) => {
        $value
    };
}

macro_rules! shape_functions {
    ($(
        $(#[$doc:meta])*
        $name:ident($($parameter:ident: $sort:ident),*) -> $result:ty = $function:ident;
    )*) => {
        /// The shape functions, which follow the language's. Each proves what it requires, refuses
        /// it now, or records it as a guard. A negative axis counts from the end.
        impl Scope {$(
            $(#[$doc])*
            pub fn $name(&mut self, $($parameter: parameter!($sort)),*) -> Result<$result> {
                $(let $parameter = argument!($sort, self.bridge, $parameter);)*
                self.make(|scope, origin| sys::$function(scope, $($parameter,)* origin))
            }
        )*}
    };
}

shape_functions! {
    /// The shape that all broadcast to, by NumPy's rule.
    broadcast(shapes: Shapes) -> Shape = broadcast;
    /// `target`, which must have as many elements. One -1 or [hole](Dim::hole) is solved for.
    reshape(shape: Shape, target: Target) -> Shape = dx_reshape;
    /// Makes `axes[i]` axis `i`.
    permute(shape: Shape, axes: Axes) -> Shape = dx_permute;
    /// Swaps two axes.
    transpose(shape: Shape, a: Axis, b: Axis) -> Shape = dx_transpose;
    /// Removes axes, whose sizes must be 1.
    squeeze(shape: Shape, axes: Axes) -> Shape = dx_squeeze_axes;
    /// Removes every size of 1. Each must be proved to be 1, or not to be.
    squeeze_all(shape: Shape) -> Shape = dx_squeeze_all;
    /// Inserts a size of 1 at each of these axes of the result.
    unsqueeze(shape: Shape, axes: Axes) -> Shape = dx_unsqueeze_axes;
    /// Merges the axes from `first` to `last`, both included.
    flatten(shape: Shape, first: Axis, last: Axis) -> Shape = dx_flatten;
    /// Joins shapes along an axis. They must agree on every other.
    concat(axis: Axis, shapes: Shapes) -> Shape = concat;
    /// Joins equal shapes along a new axis.
    stack(axis: Axis, shapes: Shapes) -> Shape = stack;
    /// NumPy's `tile`: each size times its element of `repeats`, aligned from the right.
    tile(shape: Shape, repeats: Shape) -> Shape = dx_tile;
    /// NumPy's `pad`. Each side is a [`Shape`] with a width for every axis, or one [`Dim`] for all.
    pad(shape: Shape, before: SizeOrList, after: SizeOrList) -> Shape = dx_pad;
    /// PyTorch's `expand`: sizes of 1 stretch to `target`, where -1 keeps the old size.
    expand(shape: Shape, target: Shape) -> Shape = dx_expand;
    /// Slices an axis as Python does. `i64::MIN` and `i64::MAX` serve as open ends.
    slice(shape: Shape, axis: Axis, start: Size, stop: Size, step: Size) -> Shape = dx_slice;
    /// Part `index` of NumPy's `array_split`, into a [`Dim`] of parts or at a [`Shape`] of cuts.
    array_split(shape: Shape, axis: Axis, sections: SizeOrList, index: Size) -> Shape =
        dx_array_split;
    /// Drops the axes.
    reduce(shape: Shape, axes: Axes) -> Shape = dx_reduce;
    /// Sets the sizes of the axes to 1.
    reduce_keepdims(shape: Shape, axes: Axes) -> Shape = dx_reduce_keepdims;
    /// The shape of NumPy's `a @ b`.
    matmul(a: Shape, b: Shape) -> Shape = dx_matmul;
    /// The shape of NumPy's `einsum`, for a pattern such as `...ij,jk->...ik`.
    einsum(pattern: Pattern, shapes: Shapes) -> Shape = einsum;
    /// The shape of einops' `rearrange`, for a pattern such as `b (h w) c -> b h w c`.
    rearrange(shape: Shape, pattern: Pattern, sizes: NamedSizes) -> Shape = rearrange;
    /// The shape of einops' `repeat`.
    repeat(shape: Shape, pattern: Pattern, sizes: NamedSizes) -> Shape = repeat;
    /// The shape of einops' `reduce`.
    reduce_by_pattern(shape: Shape, pattern: Pattern, sizes: NamedSizes) -> Shape =
        reduce_by_pattern;

    /// The output length of a convolution or pool, as in PyTorch. `pad` is a [`Dim`] for both ends,
    /// or the [`Shape`] `[before, after]`.
    window(size: Size, kernel: Size, stride: Size, pad: SizeOrList, dilation: Size) -> Dim =
        dx_window;
    /// [`window`](Self::window) in ceil mode: the last window may overhang.
    window_ceil(size: Size, kernel: Size, stride: Size, pad: SizeOrList, dilation: Size) -> Dim =
        dx_window_ceil;
    /// [`window`](Self::window) with ONNX's `SAME_UPPER` or `SAME_LOWER` padding.
    window_same(size: Size, kernel: Size, stride: Size, dilation: Size) -> Dim = dx_window_same;
    /// That padding, as `[before, after]`. An odd element goes after, or with `is_lower` before.
    same_padding(size: Size, kernel: Size, stride: Size, dilation: Size, is_lower: Flag) -> Shape =
        dx_same_padding;
    /// The output length of PyTorch's transposed convolution.
    window_transposed(
        size: Size, kernel: Size, stride: Size, pad: SizeOrList, output_padding: Size,
        dilation: Size
    ) -> Dim = dx_window_transposed;

    /// Row-major strides, in elements.
    strides(shape: Shape) -> Shape = dx_strides;
    /// The condition [`Rule::Contiguous`](crate::Rule::Contiguous).
    is_contiguous(shape: Shape, strides: Shape) -> Condition = dx_is_contiguous;
    /// The condition [`Rule::FortranContiguous`](crate::Rule::FortranContiguous).
    is_fortran_contiguous(shape: Shape, strides: Shape) -> Condition = dx_is_fortran_contiguous;
    /// The condition [`Rule::Pitched`](crate::Rule::Pitched).
    is_pitched(shape: Shape, strides: Shape) -> Condition = dx_is_pitched;
    /// PyTorch's test for `channels_last` at rank 4, and for `channels_last_3d` at rank 5.
    is_channels_last(shape: Shape, strides: Shape) -> Condition = dx_is_channels_last;
    /// PyTorch's test that the strides are contiguous in some order of the axes.
    is_non_overlapping_and_dense(shape: Shape, strides: Shape) -> Condition =
        dx_is_non_overlapping_and_dense;
    /// The strides of PyTorch's `view` as `target`, which must not need a copy.
    view_strides(shape: Shape, strides: Shape, target: Target) -> Shape = dx_view_strides;
    /// The sum of each coordinate times its stride.
    offset(strides: Shape, coordinates: Shape) -> Dim = dx_offset;
    /// The coordinates of a row-major index.
    coordinates(shape: Shape, index: Size) -> Shape = dx_coordinates;
}
