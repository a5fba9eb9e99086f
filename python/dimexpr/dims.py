"""Concrete shapes, where a size that is not known yet is None."""

from collections.abc import Sequence
from typing import Literal, SupportsIndex, TypeAlias

from . import _core
from ._errors import Code, make_error, reading
from ._expr import HasShape, ShapeLike, sizes_of

__all__ = [
    "check",
    "count",
    "format",
    "index",
    "nbytes",
    "parse",
    "resolve_axes",
    "resolve_axis",
    "resolve_insertion",
    "strides",
]

Dims: TypeAlias = Sequence[SupportsIndex | None] | HasShape


def with_dynamic(shape: Dims | ShapeLike) -> list[SupportsIndex]:
    """The sizes as C has them, where -1 stands for None."""
    sizes = list(sizes_of(shape))
    if _core.DYNAMIC in sizes:
        axis = sizes.index(_core.DYNAMIC)
        raise make_error(Code.SHAPE, f"{sizes} is not a shape: axis {axis} has size -1")
    return [_core.DYNAMIC if size is None else size for size in sizes]


def check(shape: Dims) -> None:
    """Raises unless these are the sizes of a shape."""
    _core.dims_check(with_dynamic(shape))


def count(shape: Dims) -> int:
    """The number of elements."""
    return _core.dims_count(with_dynamic(shape))


def nbytes(shape: Dims, itemsize: SupportsIndex) -> int:
    """The bytes of a dense buffer."""
    return _core.dims_bytes(with_dynamic(shape), itemsize)


def strides(shape: Dims, order: Literal["C", "F"] = "C") -> tuple[int, ...]:
    """Row-major or column-major strides, in elements."""
    if order not in ("C", "F"):
        raise make_error(Code.ARGUMENT, f"order must be 'C' or 'F', not {order!r}")
    dense = _core.dims_row_major_strides if order == "C" else _core.dims_column_major_strides
    return dense(with_dynamic(shape))


def index(shape: Dims, coordinates: Sequence[SupportsIndex]) -> int:
    """The row-major index of an element."""
    return _core.dims_index(with_dynamic(shape), coordinates)


def resolve_axis(shape: Dims, axis: SupportsIndex) -> int:
    """An axis, counted from 0."""
    return _core.dims_resolve_axis(with_dynamic(shape), axis)


def resolve_axes(shape: Dims, axes: Sequence[SupportsIndex]) -> tuple[int, ...]:
    """Axes, counted from 0, of which none may be repeated."""
    return _core.dims_resolve_axes(with_dynamic(shape), axes)


def resolve_insertion(shape: Dims, axis: SupportsIndex) -> int:
    """The place of a new axis, where -1 is the end."""
    return _core.dims_resolve_insertion(with_dynamic(shape), axis)


def format(shape: Dims) -> str:
    """The text `[1, ?, 768]`."""
    return _core.dims_print(with_dynamic(shape))


def parse(text: str) -> tuple[int | None, ...]:
    """Reads what `format` writes."""
    with reading(text):
        return tuple(None if size == _core.DYNAMIC else size for size in _core.dims_parse(text))
