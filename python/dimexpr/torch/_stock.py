"""What stock PyTorch would make of a condition, as the model wrote it."""

from __future__ import annotations

from typing import Any

import sympy
from torch.fx.experimental.symbolic_shapes import DimConstraints

from .. import _core
from .._expr import Kind
from ._guards import Guards
from ._sympy import DIVISIONS, FLOORDIV, GE, GT, LE, LT, MOD, MUL, dim_name, examples_of
from ._terms import Term

_BOUNDS = Kind.LT, Kind.LE, Kind.GT, Kind.GE, Kind.AND
_INEQUALITIES = {LT: sympy.Lt, LE: sympy.Le, GT: sympy.Gt, GE: sympy.Ge}


class Stock:
    def __init__(self, guards: Guards, env: Any) -> None:
        self._guards, self._terms, self._env = guards, guards.terms, env

    def _written(self, term: Term) -> Any:
        return self._terms.as_written(term, self._env)

    def drops(self, term: Term) -> bool:
        """Whether it would decide a condition with no guard."""
        evaluate = self._env._maybe_evaluate_static
        if term.operation in _INEQUALITIES:
            # SymPy takes longer to look at an inequality than PyTorch does to decide it.
            sides = map(self._written, term.operands)
            if evaluate(_INEQUALITIES[term.operation](*sides, evaluate=False)) is not None:
                return True
        return evaluate(self._written(term)) is not None

    def rewrites(self, term: Term) -> Term | None:
        """A condition after SymPy's rewriting, unless that has changed its meaning."""
        written = self._written(term)
        theirs = self._terms.from_sympy(written)
        if theirs is None or theirs.hint != term.hint:
            return None
        theirs.written = written
        is_same = _core.eq(theirs.spelling, term.spelling)
        return theirs if theirs is term or self._guards.may_hold(is_same) else None

    def folds(self, extremum: Term) -> Term | None:
        """What SymPy makes of a minimum or maximum, if that differs at a size of 0."""
        guards = self._guards
        if guards.exclude_zero(extremum.spelling.symbols):
            return None
        theirs = self._terms.from_sympy(self._written(extremum))
        if theirs is None or self._terms.contents_of(theirs.outline).extrema:
            return None
        is_same = _core.eq(theirs.spelling, extremum.spelling)
        return (
            theirs if guards.ranged.proves(is_same) and not guards.checked.proves(is_same) else None
        )

    def divisors_in(self, term: Term) -> list[Term]:
        """Those of its guard, which raises where one is 0."""
        divisions = sorted(self._written(term).atoms(*DIVISIONS), key=sympy.default_sort_key)
        return [*filter(None, (self._terms.from_sympy(each.args[1]) for each in divisions))]

    def learns_from(self, term: Term) -> bool:
        """Whether a guard could give it a replacement, a divisor or a range.

        Not an inequality of products, which it would divide by a factor that may be 0.
        """
        outline = term.outline_of_claim()
        operations, _, divisors, _ = self._terms.contents_of(outline)
        if outline.kind is Kind.EQ:
            # Such as `n // 2 == 1`, and `n % (n // 3) == 0`, after which `n // (n // 3)` may be 3.
            is_one_division = len(outline.symbols) == 1 and (MOD not in operations or divisors)
            return FLOORDIV not in operations or bool(is_one_division)
        is_solvable = MOD not in operations or self._terms.has_bare_size(outline)
        return outline.kind in _BOUNDS and MUL not in operations and is_solvable

    def is_about_one_dim(self, term: Term) -> bool:
        """Only a guard on a single named Dim fails an export."""
        symbols = self._terms.contents_of(term.outline).symbols
        return len(symbols) == 1 and all(dim_name(symbol, self._env) for symbol in symbols)

    def fails_export_for(self, term: Term) -> bool:
        """Whether it would need such a guard for a term with a division, minimum or maximum."""
        env = self._env
        if self._terms.is_polynomial(term) or not self.is_about_one_dim(term):
            return False
        written = self._written(term)
        if env._maybe_evaluate_static(written, axioms=()) is not None:
            return False
        if type(term.hint) is int:
            written = sympy.Eq(written, term.hint)
        elif not term.hint:
            written = sympy.Not(written)
        return not DimConstraints({}, examples_of(env), set(), {}).add(env.simplify(written))
