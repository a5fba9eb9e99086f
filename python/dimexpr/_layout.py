"""Concrete strided layouts."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import SupportsIndex, TypeAlias

from . import _core, dims
from ._errors import Code, InvalidError
from ._expr import ShapeLike, sizes_of, slice_ends

_Fields: TypeAlias = tuple[tuple[int, ...], tuple[int, ...], int]


class Rule(enum.IntEnum):
    """A rule for strides."""

    __module__ = "dimexpr"

    CONTIGUOUS = 1
    FORTRAN_CONTIGUOUS = 2
    STRICTLY_ROW_MAJOR = 3
    PITCHED = 4
    MERGEABLE = 5


@dataclass(frozen=True, order=True, init=False)
class Layout:
    """Where a tensor's elements are: each at `offset` plus its coordinates times the strides.

    All are in elements. A view is another layout of the same memory.
    """

    __module__ = "dimexpr"

    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int

    def __init__(
        self,
        sizes: ShapeLike,
        strides: Sequence[SupportsIndex] | None = None,
        offset: SupportsIndex = 0,
    ) -> None:
        """Without strides it is row-major."""
        shape = dims.with_dynamic(sizes)
        given = shape, dims.strides(sizes_of(sizes)) if strides is None else strides, offset
        self._hold(_core.layout_copy(given))

    def _hold(self, fields: _Fields) -> None:
        own = self.__dict__
        own["sizes"], own["strides"], own["offset"] = fields

    @staticmethod
    def _of(fields: _Fields) -> Layout:
        """From fields that the extension gave, and so has checked."""
        layout = object.__new__(Layout)
        layout._hold(fields)
        return layout

    @property
    def _fields(self) -> _Fields:
        return self.sizes, self.strides, self.offset

    def __reduce__(self) -> tuple[object, ...]:
        return Layout, self._fields

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes, under the name that arrays use."""
        return self.sizes

    @property
    def nelements(self) -> int:
        return _core.dims_count(self.sizes)

    def check(self, rule: Rule) -> None:
        """Raises, saying why, unless the strides keep the rule."""
        _core.layout_check(self._fields, Rule(rule))

    def satisfies(self, rule: Rule) -> bool:
        """Whether the strides keep the rule. Below its least rank they do not."""
        try:
            self.check(rule)
        except InvalidError as error:
            if error.code not in (Code.STRIDES, Code.UNSUPPORTED_RANK):
                raise
            return False
        return True

    def transpose(self) -> Layout:
        """Swaps the last two axes, if there are two."""
        return Layout._of(_core.layout_transpose(self._fields))

    def swapaxes(self, a: SupportsIndex, b: SupportsIndex) -> Layout:
        return Layout._of(_core.layout_swap_axes(self._fields, a, b))

    def permute(self, axes: Sequence[SupportsIndex]) -> Layout:
        """Makes `axes[i]` axis `i`."""
        return Layout._of(_core.layout_permute(self._fields, axes))

    def broadcast_to(self, shape: Sequence[SupportsIndex]) -> Layout:
        """Repeats the layout to fill a shape, with strides of 0."""
        return Layout._of(_core.layout_broadcast(self._fields, shape))

    def view(self, shape: Sequence[SupportsIndex]) -> Layout:
        """The same elements in another shape, as PyTorch's `view`. Raises if that needs a copy."""
        return Layout._of(_core.layout_view(self._fields, shape))

    def merge(self) -> Layout:
        """Makes all axes one."""
        return Layout._of(_core.layout_merge(self._fields))

    def coalesce(self) -> Layout:
        """Merges those neighbouring axes that can be."""
        return Layout._of(_core.layout_coalesce(self._fields))

    def at(self, axis: SupportsIndex, coordinate: SupportsIndex) -> Layout:
        """Fixes an axis at a coordinate, and removes it."""
        return Layout._of(_core.layout_at(self._fields, axis, coordinate))

    def select(self, axis: SupportsIndex, selection: slice) -> Layout:
        """Slices an axis."""
        return Layout._of(_core.layout_select(self._fields, axis, *slice_ends(selection)))

    def bounds(self) -> tuple[int, int]:
        """The lowest and highest position touched: 0 and -1 if there is none."""
        return _core.layout_bounds(self._fields)

    def position(self, coordinates: Sequence[SupportsIndex]) -> int:
        """Where an element is."""
        return _core.layout_position(self._fields, coordinates)

    def locate(self, position: SupportsIndex) -> tuple[int, ...]:
        """The coordinates of the element at a position."""
        return _core.layout_locate(self._fields, position)

    def positions(self) -> Iterator[int]:
        """Every position, last axis fastest."""
        return _core.layout_begin(self._fields)
