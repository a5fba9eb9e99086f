"""einops' patterns on plain ints. One that is used often is compiled, and then only run."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _core
from ._errors import Error
from ._expr import Sizes
from ._program import Program
from ._scope import Scope

_Apply: TypeAlias = Callable[[Any, str, list[tuple[str, object]], str], Sizes]

USES_BEFORE_COMPILING = 64  # which by then have cost about as much


class _Recipe:
    """A function and its pattern, for one rank and one list of named sizes."""

    def __init__(self, apply: _Apply, pattern: str, rank: int, *names: str) -> None:
        self._apply, self._pattern, self._rank, self._names = apply, pattern, rank, names
        self._uses = 0
        self.program: Program | None = None  # of the shape, and then the sizes

    def note_use(self) -> None:
        self._uses += 1
        if self._uses != USES_BEFORE_COMPILING:
            return
        scope = Scope()
        try:
            shape = scope.add_input("shape", [None] * self._rank)
            sizes = [scope.add_parameter(f"size{place}") for place in range(len(self._names))]
            named: list[tuple[str, object]] = list(zip(self._names, sizes, strict=True))
            scope.add_output("", self._apply(shape, self._pattern, named, ""))
            self.program = scope.compile()
        except Error:  # as for a pattern that is wrong
            pass


_recipe = functools.lru_cache(256)(_Recipe)


def apply_pattern(
    apply: _Apply, shape: Any, pattern: str, sizes: dict[str, Any], origin: str
) -> Sizes:
    values = tuple(sizes.values())
    if type(pattern) is str and _core.are_ints(shape) and _core.are_ints(values):
        recipe = _recipe(apply, pattern, len(shape), *sizes)
        if recipe.program is None:
            recipe.note_use()
        else:
            try:
                result: Sizes = recipe.program(shape, *values)
                return result
            except Error:  # the function itself says it in the caller's words
                pass
    return apply(shape, pattern, list(sizes.items()), origin)
