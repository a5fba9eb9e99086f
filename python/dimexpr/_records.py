"""The words and named tuples that scopes and programs answer with."""

# Annotations are not postponed here: a NamedTuple would compile each, which slows the import.
import enum
from typing import NamedTuple

from ._expr import Expr, Type


class _Word(str, enum.Enum):
    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return repr(self.value)


class Truth(_Word):
    """The verdict of a proof. Each is also its word: `Truth.TRUE == "true"`."""

    UNKNOWN = "unknown"
    TRUE = "true"
    FALSE = "false"
    DEPENDS = "depends"

    def __bool__(self) -> bool:
        return self is Truth.TRUE


class GuardKind(_Word):
    """Where a guard came from. A decision fails as a MissError."""

    FACT = "fact"
    REQUIREMENT = "requirement"
    DECISION = "decision"


class Bounds(NamedTuple):
    """Inclusive bounds: ints, or an infinity where there is none."""

    low: int | float
    high: int | float


class Guard(NamedTuple):
    """A condition that the scope assumes, and that its programs check."""

    condition: Expr
    kind: GuardKind
    origin: str


class Port(NamedTuple):
    """An input, parameter or output of a program."""

    name: str
    type: Type
    ndim: int | None
    """Of a shape, or None for any; 0 otherwise."""
    is_read: bool
    is_signed: bool
    is_data: bool
    """Of a parameter: it depends on data, so a call may leave it out."""
