"""Layouts whose axes have labels, as those of a device mesh do.

Each has a text, from `to_text`, that `parse` reads in every later release. A pickle holds that.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _core, dims
from ._errors import Code, make_error, reading
from ._expr import slice_ends
from ._layout import Layout

if TYPE_CHECKING:
    from typing_extensions import Self


class _Value:
    """Immutable, and equal to another of its class that has the same fields."""

    __slots__ = ("_fields",)
    _fields: tuple[Any, Any]  # as the extension takes them

    def __eq__(self, other: object) -> bool:
        return self._fields == other._fields if isinstance(other, type(self)) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._fields)

    @classmethod
    def _of(cls, fields: tuple[Any, Any]) -> Self:
        """From fields that the extension gave, and so has checked."""
        value = object.__new__(cls)
        value._fields = fields
        return value


class _ByLabel(_Value, Mapping[str, int]):
    """A mapping from each label, in the order of the axes. It is equal to a dict of its items."""

    __slots__ = ()
    __hash__ = _Value.__hash__

    def __eq__(self, other: object) -> bool:
        return dict(self) == other if isinstance(other, dict) else super().__eq__(other)

    @staticmethod
    def _key(label: object) -> str:
        if not isinstance(label, str):
            raise make_error(Code.NAME, f"there is no label {label!r}")
        return label


class Extent(_ByLabel):
    """Labels and their sizes: a mapping from each label to its size."""

    __module__ = "dimexpr"
    __slots__ = ()

    def __init__(self, labels: Sequence[str], sizes: Sequence[SupportsIndex]) -> None:
        self._fields = _core.extent_make((labels, dims.with_dynamic(sizes)))

    @classmethod
    def parse(cls, text: str) -> Extent:
        """Reads `{host: 2, gpu: 8}`."""
        with reading(text):
            return cls._of(_core.extent_parse(text))

    def to_text(self) -> str:
        return _core.extent_print(self._fields)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).parse, (self.to_text(),)

    @property
    def labels(self) -> list[str]:
        return list(self._fields[0])

    @property
    def sizes(self) -> list[int]:
        return list(self._fields[1])

    @property
    def nelements(self) -> int:
        """The product of the sizes."""
        return _core.dims_count(self._fields[1])

    @property
    def region(self) -> Region:
        """All of the extent, row-major from rank 0."""
        return Region._of(_core.extent_region(self._fields))

    def axis(self, label: str) -> int:
        """The place of a label."""
        return _core.extent_axis(self._fields, label)

    def point(self, /, **coordinates: SupportsIndex) -> Point:
        """The point with a coordinate for every label."""
        for label in coordinates:
            self.axis(label)
        if missing := [label for label in self if label not in coordinates]:
            raise make_error(Code.NAME, f"a point of {self!r} needs a coordinate for {missing[0]}")
        in_order = [coordinates[label] for label in self]
        return Point._of(_core.point_from_coordinates(self._fields, in_order))

    def __getitem__(self, label: str) -> int:
        return _core.extent_size(self._fields, self._key(label))

    def __iter__(self) -> Iterator[str]:
        return iter(self.labels)

    def __len__(self) -> int:
        return len(self._fields[0])

    def __repr__(self) -> str:
        return repr(dict(self))


class Point(_ByLabel):
    """The element of an extent at a row-major rank: a mapping from each label to its coordinate."""

    __module__ = "dimexpr"
    __slots__ = ()

    def __init__(self, rank: SupportsIndex, extent: Extent) -> None:
        if not isinstance(extent, Extent):
            raise make_error(Code.TYPE, f"expected an Extent, not {type(extent).__name__}")
        self._fields = _core.point_from_index(extent._fields, rank)

    @classmethod
    def parse(cls, text: str) -> Point:
        """Reads `host=1/2,gpu=3/8`."""
        with reading(text):
            return cls._of(_core.point_parse(text))

    def to_text(self) -> str:
        return _core.point_print(self._fields)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).parse, (self.to_text(),)

    @property
    def rank(self) -> int:
        return int(self._fields[0])

    @property
    def extent(self) -> Extent:
        return Extent._of(self._fields[1])

    def size(self, label: str) -> int:
        """The size of the axis that has this label."""
        return _core.extent_size(self._fields[1], label)

    def __getitem__(self, label: str) -> int:
        return _core.point_coordinate(self._fields, self._key(label))

    def __iter__(self) -> Iterator[str]:
        yield from self._fields[1][0]

    def __len__(self) -> int:
        return len(self._fields[1][0])

    def __repr__(self) -> str:
        axes = zip(self, _core.point_coordinates(self._fields), self._fields[1][1], strict=True)
        return "{" + ", ".join(f"{label!r}: {at}/{size}" for label, at, size in axes) + "}"


class Region(_Value):
    """Labels over an offset, sizes and strides: a part of a mesh, with the ranks that it holds."""

    __module__ = "dimexpr"
    __slots__ = ()

    def __init__(
        self,
        labels: Sequence[str],
        sizes: Sequence[SupportsIndex] | Layout,
        strides: Sequence[SupportsIndex] | None = None,
        offset: SupportsIndex = 0,
    ) -> None:
        """Takes a Layout, or what a Layout takes."""
        if isinstance(sizes, Layout) and (strides is not None or offset != 0):
            raise make_error(Code.TYPE, "a Layout has its own strides and offset")
        layout = sizes if isinstance(sizes, Layout) else Layout(sizes, strides, offset)
        self._fields = _core.region_make((labels, layout._fields))

    @classmethod
    def unity(cls) -> Region:
        """The region with no labels, which holds rank 0 alone."""
        return cls([], [])

    @classmethod
    def parse(cls, text: str) -> Region:
        """Reads `1+host=2/8,gpu=4/2`: any offset, then each size and stride."""
        with reading(text):
            return cls._of(_core.region_parse(text))

    def to_text(self) -> str:
        return _core.region_print(self._fields)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).parse, (self.to_text(),)

    @property
    def labels(self) -> list[str]:
        return list(self._fields[0])

    @property
    def layout(self) -> Layout:
        """The region without its labels."""
        return Layout._of(self._fields[1])

    @property
    def sizes(self) -> list[int]:
        return [*self._fields[1][0]]

    @property
    def strides(self) -> list[int]:
        return [*self._fields[1][1]]

    @property
    def offset(self) -> int:
        return int(self._fields[1][2])

    @property
    def extent(self) -> Extent:
        return Extent._of((self._fields[0], self._fields[1][0]))

    def at(self, label: str, index: SupportsIndex) -> Region:
        """Fixes an axis at a coordinate, and removes it."""
        return self._of(_core.region_at(self._fields, label, index))

    def index(self, /, **coordinates: SupportsIndex) -> Region:
        """`at` for several labels."""
        region = self
        for label, coordinate in coordinates.items():
            region = region.at(label, coordinate)
        return region

    def select(self, label: str, selection: slice) -> Region:
        """Slices an axis, as Python slices a list. It is an error if nothing is left."""
        region = self._of(_core.region_select(self._fields, label, *slice_ends(selection)))
        if 0 in region._fields[1][0] and region.extent[label] == 0:
            size = self.extent[label]
            raise make_error(Code.RANGE, f"{selection} selects nothing of {label}, of size {size}")
        return region

    def point_of_base_rank(self, rank: SupportsIndex) -> Point:
        """The point of the region's own extent that has this rank in the whole mesh."""
        return Point._of(_core.region_locate(self._fields, rank))

    def coordinates(self, rank: SupportsIndex) -> dict[str, int]:
        """`point_of_base_rank`, as a dict."""
        point = _core.region_locate(self._fields, rank)
        return dict(zip(self._fields[0], _core.point_coordinates(point), strict=True))

    def ranks(self) -> list[int]:
        """Every rank that the region holds, last axis fastest."""
        return list(_core.layout_begin(self._fields[1]))

    def __len__(self) -> int:
        return _core.dims_count(self._fields[1][0])

    def __repr__(self) -> str:
        return f"Region({self.labels}, {self.sizes}, strides={self.strides}, offset={self.offset})"
