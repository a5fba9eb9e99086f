"""Placing a graph's buffers in one arena, once for every size."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from . import _core
from ._errors import Code, make_error
from ._expr import Expr, ShapeLike
from ._scope import Operand, Scope

__all__ = ["Buffer", "Peak", "Plan", "nbytes", "peaks", "plan"]


class Buffer(NamedTuple):
    """Memory that is live from step `first` to step `last`, both included."""

    bytes: Operand
    first: SupportsIndex
    last: SupportsIndex


_Buffer: TypeAlias = tuple[Operand, SupportsIndex, SupportsIndex]
_Buffers: TypeAlias = Mapping[Any, _Buffer] | Iterable[_Buffer]
_Typical: TypeAlias = Mapping[str, SupportsIndex | tuple[SupportsIndex, SupportsIndex]]


@dataclass(frozen=True, eq=False)
class Plan:
    """Where the buffers lie, as expressions to add to the scope's outputs."""

    arena: Expr
    """The bytes that hold them all."""
    offsets: dict[Any, Expr | None]
    """By each buffer's key or index. None for one whose bytes have no bound."""


class Peak(NamedTuple):
    """A step at which, for some sizes, the most bytes are live."""

    bytes: Expr
    step: int
    share: float
    """Of the sample sizes, those at which it has the most and no earlier peak has."""


def nbytes(shape: ShapeLike, itemsize: SupportsIndex) -> Expr:
    """The bytes of a dense tensor."""
    return _core.shape_bytes(shape, itemsize)


def _by_key(buffers: _Buffers) -> dict[Hashable, Buffer]:
    items = buffers.items() if isinstance(buffers, Mapping) else enumerate(buffers)
    return {key: Buffer(*buffer) for key, buffer in items}


def _typical_ends(typical: _Typical | None) -> list[SupportsIndex]:
    ends: list[SupportsIndex] = []
    for usual in (typical or {}).values():
        low, high = usual if isinstance(usual, Iterable) else (usual, usual)
        ends += low, high
    return ends


def _checked(alignment: SupportsIndex) -> SupportsIndex:
    if alignment == 0:  # which to C is the default
        raise make_error(Code.ARGUMENT, "the alignment is 0; for none, give 1")
    return alignment


def _arguments(
    scope: Scope,
    buffers: dict[Hashable, Buffer],
    alignment: SupportsIndex,
    typical: _Typical | None,
) -> tuple[Any, ...]:
    steps = [step for buffer in buffers.values() for step in (buffer.first, buffer.last)]
    sizes = [buffer.bytes for buffer in buffers.values()]
    # Read as text, a mistyped name would become a parameter.
    names = [
        scope.symbol(n) if isinstance(n, str) and n.isidentifier() else n for n in typical or ()
    ]
    return scope, sizes, steps, _checked(alignment), names, _typical_ends(typical)


def plan(
    scope: Scope,
    buffers: _Buffers,
    *,
    alignment: SupportsIndex = _core.DEFAULT_ALIGNMENT,
    typical: _Typical | None = None,
) -> Plan:
    """Offsets at which buffers that are live together never overlap, whatever the sizes.

    `typical` says where the arena should be tight: `{"batch": 1, "seq": (16, 512)}`.
    """
    by_key = _by_key(buffers)
    arena, offsets = _core.plan_memory(*_arguments(scope, by_key, alignment, typical))
    return Plan(arena, dict(zip(by_key, offsets, strict=True)))


def peaks(
    scope: Scope,
    buffers: _Buffers,
    *,
    alignment: SupportsIndex = _core.DEFAULT_ALIGNMENT,
    typical: _Typical | None = None,
) -> list[Peak]:
    """A few steps that between them have the most live bytes at every sample size.

    The most frequent comes first. No arena is smaller than any of them.
    """
    found = _core.find_peaks(*_arguments(scope, _by_key(buffers), alignment, typical))
    return [Peak(*fields) for fields in found]
