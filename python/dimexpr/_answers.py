"""The answers of a scope that are dataclasses. The package loads them when one is first needed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, SupportsIndex

from . import _core
from ._errors import Code, make_error
from ._expr import Expr
from ._records import Bounds, Truth


@dataclass(frozen=True)
class Proof:
    """A verdict, which is true only if proved. For "depends", a point on each side."""

    __module__ = "dimexpr"

    truth: Truth
    true_at: dict[str, Any] | None = None
    false_at: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return self.truth is Truth.TRUE

    def __repr__(self) -> str:
        if self.truth is not Truth.DEPENDS:
            return f"Proof({self.truth!r})"
        return f"Proof({self.truth!r}, true_at={self.true_at}, false_at={self.false_at})"


@dataclass(frozen=True)
class SizeRule:
    """A condition that a program puts on one size or, where `size` is None, on several."""

    __module__ = "dimexpr"

    size: Expr | None
    condition: Expr
    origin: str
    """Of the guard that sets the limit, if it has one."""
    bounds: Bounds
    period: int | None
    """With which the highest values repeat. If that is not known, `bounds` only encloses them."""
    uses_data: bool

    @classmethod
    def _of(cls, fields: Any) -> SizeRule:
        size, condition, origin, bounds, period, uses_data = fields
        return cls(size, condition, origin, Bounds(*bounds), period or None, uses_data)

    def _nearest(self, value: SupportsIndex, direction: int) -> int | None:
        if self.size is None:
            raise make_error(Code.ARGUMENT, f"`{self.condition!r}` is not about one size")
        nearest, is_found = _core.nearest_size(
            self.size.scope, self.size, self.condition, value, direction
        )
        return nearest if is_found else None

    def round_up(self, value: SupportsIndex) -> int | None:
        """The size to pad to: the least accepted one from `value` on, if there is any."""
        return self._nearest(value, 1)

    def round_down(self, value: SupportsIndex) -> int | None:
        """The size to crop to: the greatest accepted one up to `value`, if there is any."""
        return self._nearest(value, -1)
