"""What stock PyTorch would make of a condition, as the model wrote it."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection, Iterable
from typing import Any

import sympy
from torch.fx.experimental.symbolic_shapes import DimConstraints, canonicalize_bool_expr
from torch.utils._sympy.functions import FloorDiv

from .. import _core
from .._expr import Kind
from ._guards import Guards, run_time_asserts
from ._sympy import (
    DIVISIONS,
    EQ,
    FLOORDIV,
    GE,
    GT,
    LE,
    LT,
    MOD,
    MUL,
    NE,
    dim_name,
    examples_of,
    finite,
)
from ._terms import Term

_BOUNDS = Kind.LT, Kind.LE, Kind.GT, Kind.GE, Kind.AND
_COMPARISONS = EQ, NE, LT, LE, GT, GE

# Each question goes through all the earlier guards again.
_canonical = functools.lru_cache(maxsize=4096)(canonicalize_bool_expr)


class Stock:
    def __init__(self, guards: Guards, env: Any) -> None:
        self._guards, self._terms, self._env = guards, guards.terms, env

    def _written(self, term: Term) -> Any:
        return self._terms.as_written(term, self._env)

    def drops(self, term: Term) -> bool:
        """Whether it would decide a condition with no guard."""
        if term.operation in _COMPARISONS and self._exceeds_a_constant(term):
            return True
        return self._env._maybe_evaluate_static(self._written(term)) is not None

    def infers(self, term: Term, decided: Iterable[Term]) -> bool:
        """Whether it would know a condition from its guards for these others."""
        env, written = self._env, self._written(term)
        symbols = self._terms.contents_of(term.outline).symbols
        guards = (
            _canonical(self._guard_for(each))  # or else `n > 0` implies nothing
            for each in decided
            if self._terms.contents_of(each.outline).symbols <= symbols
        )
        # It only substitutes what a guard implies, and is slow to pass over the other guards.
        parts = set(sympy.preorder_traversal(_canonical(env.simplify(written))))
        axioms = tuple(
            guard
            for guard in guards
            if not parts.isdisjoint(dict(env.get_implications(env.simplify(guard))))
        )
        return env._maybe_evaluate_static(written, axioms=axioms) is not None

    def _guard_for(self, term: Term) -> Any:
        written = self._written(term)
        if type(term.hint) is int:
            return sympy.Eq(written, term.hint)
        return written if term.hint else sympy.Not(written)

    def _exceeds_a_constant(self, comparison: Term) -> bool:
        """Most questions are like `batch * width < 2`, on which SymPy takes milliseconds."""
        left, right = comparison.operands
        for size, bound, inclusive in ((left, right, (LT, GE)), (right, left, (GT, LE))):
            if bound.value is not None and (least := self._least(self._written(size))) is not None:
                return least + (comparison.operation in inclusive) > bound.value
        return False

    def _least(self, size: Any) -> int | None:
        """Its lower bound, if no part is negative. PyTorch's intervals then find the same one."""
        if size.is_Integer or size.is_Symbol:
            least = finite(self._env.var_to_range[size].lower if size.is_Symbol else size)
        elif type(size) is FloorDiv and size.divisor.is_Integer and size.divisor > 0:
            offset, rest = size.base.as_coeff_Add()
            least = self._least(rest)
            least = None if least is None else (least + int(offset)) // int(size.divisor)
        elif size.is_Add or size.is_Mul:
            parts = [part for part in map(self._least, size.args) if part is not None]
            combine = sum if size.is_Add else math.prod
            least = combine(parts) if len(parts) == len(size.args) else None
        else:
            return None
        return least if least is not None and least >= 0 else None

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
        return self._are_one_dim(self._terms.contents_of(term.outline).symbols)

    def _are_one_dim(self, symbols: Collection[Any]) -> bool:
        return len(symbols) == 1 and all(dim_name(symbol, self._env) for symbol in symbols)

    def fails_export_for(self, term: Term) -> bool:
        """Whether it would need such a guard for a term with a division, minimum or maximum."""
        if self._terms.is_polynomial(term):
            return False
        _, symbols, _, extrema = self._terms.contents_of(term.outline)
        # SymPy may lose a size, as in `min(2, max(2, n))` or `2 * n % 2`.
        if extrema or len(term.spelling.symbols) < len(symbols):
            symbols = self._written(term).free_symbols
        return self._are_one_dim(symbols) and not self._add(self._solver(), self._guard_for(term))

    def cannot_solve(self, terms: Iterable[Term]) -> bool:
        """Whether the solver that ends an export would raise on its guards for these. Slow."""
        env, solver = self._env, self._solver()
        try:
            for guard in (*map(self._guard_for, terms), *run_time_asserts(env)):
                self._add(solver, guard)
            for symbol in examples_of(env).keys() - env.replacements.keys():
                solver.add(symbol >= env.var_to_range[symbol].lower)
            solver.solve()
        except Exception:
            return True
        return False

    def _solver(self) -> Any:
        return DimConstraints(dict(self._env.var_to_sources), examples_of(self._env), set(), {})

    def _add(self, solver: Any, guard: Any) -> bool:
        """True if the guard says nothing."""
        is_static = self._env._maybe_evaluate_static(guard, axioms=()) is not None
        return is_static or bool(solver.add(self._env.simplify(guard)))
