"""The `inputs` keyword, which fixes the sizes of a program's inputs or declares them anew."""

from collections.abc import Mapping, Sequence
from typing import SupportsIndex, TypeAlias

from ._errors import Code, make_error
from ._expr import ShapeLike
from .dims import with_dynamic

Inputs: TypeAlias = Mapping[str, ShapeLike | Sequence[SupportsIndex | str | None]]
Axes: TypeAlias = tuple[SupportsIndex | str, ...]


def read_inputs(inputs: Inputs | None) -> dict[str, Axes]:
    """Each input's axes as C has them: a size, a name, or -1 for None."""
    axes: dict[str, Axes] = {}
    for name, shape in (inputs or {}).items():
        if isinstance(shape, str):
            raise make_error(Code.TYPE, f"expected the axes of `{name}` in a tuple, not as text")
        axes[name] = tuple(with_dynamic(getattr(shape, "shape", shape)))  # type: ignore[arg-type]
    return axes


def is_signature(axes: Axes) -> bool:
    """Whether they declare an input anew, which they do if one has a name."""
    return any(isinstance(axis, str) for axis in axes)
