"""Shape functions, on tuples of ints and expressions, or anything with a `shape`.

What one requires is proved, refused at once, or becomes a guard of its operands' scope.
`origin`, such as the name of a graph's node, starts the message if that fails.
"""

from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

from . import _core
from ._errors import Code, make_error
from ._expr import Condition, Expr, Kind, Shape, ShapeLike, Size, Sizes, Strides, sizes_of
from ._recipes import apply_pattern

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Integers: TypeAlias = Sequence[SupportsIndex] | Shape

_LAST, _FIRST = 2**63 - 1, -(2**63)


def _is_sequence(value: object) -> bool:
    if type(value) is int:
        return False
    return isinstance(value, Sequence) or getattr(value, "ndim", 0) != 0


def _several(values: Any) -> Any:
    """The elements of a sequence, or one value by itself."""
    if type(values) is tuple or isinstance(values, Shape):
        return values
    if not _is_sequence(values):
        return (values,)
    return _core.refuse_array() if hasattr(values, "shape") else tuple(values)


def _one_or_several(values: Any) -> Any:
    return _several(values) if _is_sequence(values) else values


def _with_hole(target: object) -> object:
    sizes = _several(target)
    if isinstance(sizes, Shape):
        is_joined = sizes.kind is Kind.LIST_JOIN
        return _core.list_join(list(map(_with_hole, sizes.operands))) if is_joined else sizes
    return [None if not isinstance(size, Expr) and size == -1 else size for size in sizes]


def _all_axes(shape: ShapeLike) -> range:
    return range(len(sizes_of(shape)))


def broadcast(*shapes: ShapeLike, origin: str = "") -> Sizes:
    """The shape that all broadcast to, by NumPy's rule."""
    return _core.broadcast_ints(shapes) or _core.broadcast(shapes or [()], origin)


def reshape(shape: ShapeLike, target: SupportsIndex | Integers, *, origin: str = "") -> Sizes:
    """`target`, with its one -1, if any, solved for."""
    return _core.reshape_ints(shape, target) or _core.reshape(shape, _with_hole(target), origin)


def permute(
    shape: ShapeLike, axes: Sequence[SupportsIndex] | None = None, *, origin: str = ""
) -> Sizes:
    """Makes `axes[i]` axis `i`. By default it reverses them."""
    if axes is None and isinstance(shape, Shape):
        return shape[::-1]
    return _core.permute(shape, _all_axes(shape)[::-1] if axes is None else axes, origin)


def transpose(
    shape: ShapeLike, axis1: SupportsIndex, axis2: SupportsIndex, *, origin: str = ""
) -> Sizes:
    """Swaps two axes."""
    return _core.transpose(shape, axis1, axis2, origin)


def squeeze(shape: ShapeLike, axis: Axes | None = None, *, origin: str = "") -> Sizes:
    """Removes axes of size 1: those named, or all."""
    if axis is None:
        return _core.squeeze_all(shape, origin)
    return _core.squeeze_axes(shape, _several(axis), origin)


def unsqueeze(shape: ShapeLike, axis: Axes, *, origin: str = "") -> Sizes:
    """Inserts sizes of 1, as these axes of the result."""
    return _core.unsqueeze_axes(shape, _several(axis), origin)


def flatten(
    shape: ShapeLike, start_dim: SupportsIndex = 0, end_dim: SupportsIndex = -1, *, origin: str = ""
) -> Sizes:
    """Merges the axes from `start_dim` to `end_dim`, both included, as PyTorch does."""
    return _core.flatten(shape, start_dim, end_dim, origin)


def concat(
    shapes: Sequence[ShapeLike], axis: SupportsIndex | None = 0, *, origin: str = ""
) -> Sizes:
    """Joins shapes along an axis, or with None flattens them first."""
    if axis is None:
        return _core.concat(0, [flatten(shape) for shape in shapes], origin)
    return _core.concat(axis, shapes, origin)


def stack(shapes: Sequence[ShapeLike], axis: SupportsIndex = 0, *, origin: str = "") -> Sizes:
    """Joins equal shapes along a new axis."""
    return _core.stack(axis, shapes, origin)


def tile(shape: ShapeLike, reps: SupportsIndex | Integers, *, origin: str = "") -> Sizes:
    """NumPy's `tile`."""
    return _core.tile(shape, _several(reps), origin)


def pad(shape: ShapeLike, pad_width: Any, *, origin: str = "") -> Sizes:
    """NumPy's `pad`: one width, a pair (before, after), or such a pair for each axis."""
    rows = _several(pad_width.tolist() if getattr(pad_width, "ndim", None) == 2 else pad_width)
    pairs = [_several(row) for row in rows] if any(map(_is_sequence, rows)) else [rows]
    if any(len(pair) not in (1, 2) for pair in pairs):
        raise make_error(Code.ARGUMENT, f"pad needs widths in pairs, not {pad_width}")
    if len(pairs) == 1:
        return _core.pad(shape, pairs[0][0], pairs[0][-1], origin)
    return _core.pad(shape, [pair[0] for pair in pairs], [pair[-1] for pair in pairs], origin)


def expand(shape: ShapeLike, target: Integers, *, origin: str = "") -> Sizes:
    """PyTorch's `expand`, where a -1 keeps the old size."""
    return _core.expand(shape, _several(target), origin)


def slice(
    shape: ShapeLike,
    axis: SupportsIndex,
    start: SupportsIndex | None = None,
    stop: SupportsIndex | None = None,
    step: SupportsIndex | None = None,
    *,
    origin: str = "",
) -> Sizes:
    """Slices an axis as `[start:stop:step]` does."""
    step = 1 if step is None else step
    if start is None:
        start = _open_end(step, _FIRST, _LAST)
    if stop is None:
        stop = _open_end(step, _LAST, _FIRST)
    return _core.slice(shape, axis, start, stop, step, origin)


def _open_end(step: SupportsIndex, forward: int, backward: int) -> Size:
    if type(step) is int:
        return forward if step > 0 else backward
    return _core.select(_core.gt(step, 0), forward, backward)


def array_split(
    shape: ShapeLike,
    indices_or_sections: SupportsIndex | Integers,
    index: SupportsIndex,
    axis: SupportsIndex = 0,
    *,
    origin: str = "",
) -> Sizes:
    """Part `index` of NumPy's `array_split`."""
    return _core.array_split(shape, axis, _one_or_several(indices_or_sections), index, origin)


def reduce(
    shape: ShapeLike,
    axis: Axes | str | None = None,
    reduction: str | None = None,
    *,
    keepdims: bool = False,
    origin: str = "",
    **sizes: SupportsIndex,
) -> Sizes:
    """The shape of NumPy's `sum`, or with a pattern for `axis`, of einops' `reduce`.

    einops' `reduction` makes no difference to the shape.
    """
    if isinstance(axis, str) and not keepdims:
        return apply_pattern(_core.reduce_by_pattern, shape, axis, sizes, origin)
    if isinstance(axis, str) or sizes or reduction is not None:
        raise make_error(Code.TYPE, "reduce takes axes and keepdims, or a pattern and named sizes")
    if axis is None and not keepdims and isinstance(shape, Shape):
        return ()
    axes = _all_axes(shape) if axis is None else _several(axis)
    return (_core.reduce_keepdims if keepdims else _core.reduce)(shape, axes, origin)


def matmul(a: ShapeLike, b: ShapeLike, *, origin: str = "") -> Sizes:
    """The shape of NumPy's `a @ b`."""
    return _core.matmul(a, b, origin)


def einsum(pattern: str, *shapes: ShapeLike, origin: str = "") -> Sizes:
    """The shape of NumPy's `einsum`."""
    return _core.einsum(pattern, shapes, origin)


def rearrange(
    shape: ShapeLike, pattern: str, /, *, origin: str = "", **sizes: SupportsIndex
) -> Sizes:
    """The shape of einops' `rearrange`."""
    return apply_pattern(_core.rearrange, shape, pattern, sizes, origin)


def repeat(shape: ShapeLike, pattern: str, /, *, origin: str = "", **sizes: SupportsIndex) -> Sizes:
    """The shape of einops' `repeat`."""
    return apply_pattern(_core.repeat, shape, pattern, sizes, origin)


def window(
    size: SupportsIndex,
    kernel_size: SupportsIndex,
    stride: SupportsIndex = 1,
    padding: SupportsIndex | Sequence[SupportsIndex] | str = 0,
    dilation: SupportsIndex = 1,
    *,
    ceil_mode: bool = False,
    origin: str = "",
) -> Size:
    """The output length of a convolution or pool.

    `padding` is a number, a pair, PyTorch's "valid" or "same", or one of ONNX's `auto_pad`.
    """
    if isinstance(padding, str):
        return _core.window_padded(size, kernel_size, stride, padding, dilation, ceil_mode, origin)
    length = _core.window_ceil if ceil_mode else _core.window
    return length(size, kernel_size, stride, _one_or_several(padding), dilation, origin)


def same_padding(
    size: SupportsIndex,
    kernel_size: SupportsIndex,
    stride: SupportsIndex = 1,
    dilation: SupportsIndex = 1,
    auto_pad: str = "SAME_UPPER",
    *,
    origin: str = "",
) -> Sizes:
    """The padding (before, after) of ONNX's SAME_UPPER, or SAME_LOWER."""
    if auto_pad not in ("SAME_UPPER", "SAME_LOWER"):
        refusal = f'auto_pad must be "SAME_UPPER" or "SAME_LOWER", not {auto_pad!r}'
        raise make_error(Code.ARGUMENT, refusal)
    return _core.same_padding(size, kernel_size, stride, dilation, auto_pad == "SAME_LOWER", origin)


def window_transposed(
    size: SupportsIndex,
    kernel_size: SupportsIndex,
    stride: SupportsIndex = 1,
    padding: SupportsIndex | Sequence[SupportsIndex] = 0,
    output_padding: SupportsIndex = 0,
    dilation: SupportsIndex = 1,
    *,
    origin: str = "",
) -> Size:
    """The output length of PyTorch's transposed convolution."""
    return _core.window_transposed(
        size, kernel_size, stride, _one_or_several(padding), output_padding, dilation, origin
    )


def strides(shape: ShapeLike, *, origin: str = "") -> Strides:
    """Row-major strides, in elements."""
    return _core.strides(shape, origin)


def view_strides(
    shape: ShapeLike, strides: Integers, target: Integers, *, origin: str = ""
) -> Strides:
    """The strides of PyTorch's `view`. It is an error if that needs a copy."""
    return _core.view_strides(shape, _several(strides), _with_hole(target), origin)


def is_contiguous(shape: ShapeLike, strides: Integers, *, origin: str = "") -> Condition:
    """Whether the strides are row-major, as NumPy has it."""
    return _core.is_contiguous(shape, _several(strides), origin)


def is_fortran_contiguous(shape: ShapeLike, strides: Integers, *, origin: str = "") -> Condition:
    """Whether the strides are column-major, as NumPy has it."""
    return _core.is_fortran_contiguous(shape, _several(strides), origin)


def is_pitched(shape: ShapeLike, strides: Integers, *, origin: str = "") -> Condition:
    """Whether the strides are row-major, with rows that may be padded."""
    return _core.is_pitched(shape, _several(strides), origin)


def is_channels_last(shape: ShapeLike, strides: Integers, *, origin: str = "") -> Condition:
    """PyTorch's test for `channels_last` at rank 4, and `channels_last_3d` at rank 5."""
    return _core.is_channels_last(shape, _several(strides), origin)


def is_non_overlapping_and_dense(
    shape: ShapeLike, strides: Integers, *, origin: str = ""
) -> Condition:
    """PyTorch's test that the strides are contiguous in some order of the axes."""
    return _core.is_non_overlapping_and_dense(shape, _several(strides), origin)


def offset(strides: Integers, coordinates: Integers, *, origin: str = "") -> Size:
    """The sum of each coordinate times its stride."""
    return _core.offset(_several(strides), _several(coordinates), origin)


def coordinates(shape: ShapeLike, index: SupportsIndex, *, origin: str = "") -> Sizes:
    """The coordinates of a row-major index: NumPy's `unravel_index`."""
    return _core.coordinates(shape, index, origin)
