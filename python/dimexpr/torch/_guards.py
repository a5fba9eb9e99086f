"""The ranges and guards of one trace, and the guards that its ShapeEnv is still owed."""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy
import torch
from torch._guards import ShapeGuard
from torch.fx.experimental.symbolic_shapes import (
    RuntimeAssert,
    _has_uninterpretable_sympy_function,
)
from torch.utils._traceback import CapturedTraceback

from .. import _core
from .._expr import Expr, Kind
from .._scope import Scope, Truth
from ._sympy import LeftToPyTorch, assumed_low, examples_of, finite
from ._terms import Term, Terms

_HIGHEST_UNCHECKED = 2  # an exported module checks the low end of a range only above this


def within(symbol: Expr, low: int | None, high: int | None) -> Expr:
    always: Expr = symbol.scope.expr(True)
    ends = (_core.ge, low), (_core.le, high)
    facts = (holds(symbol, end) for holds, end in ends if end is not None)
    return functools.reduce(operator.and_, facts, always)


def is_deferring(env: Any) -> bool:
    """Whether guards become run-time asserts, as torch.onnx.export asks."""
    return bool(env.prefer_deferred_runtime_asserts_over_guards and torch.compiler.is_exporting())


def run_time_asserts(env: Any) -> list[Any]:
    """Those that do not depend on data."""
    return [each.expr for each in env.deferred_runtime_asserts.get(None, ())]


def lost_asserts(env: Any) -> list[Any]:
    """Those on floats, which PyTorch leaves out of the graph."""
    return [*filter(_has_uninterpretable_sympy_function, run_time_asserts(env))]


class _Debt(NamedTuple):
    """How to hand a guard over."""

    place: Any
    stack: Any  # of one that becomes a run-time assert, and otherwise None
    is_constraint: bool  # a named Dim must meet it at every size of its range


class Guards:
    def __init__(self, env: Any) -> None:
        self.terms = Terms(self._declare)
        self.checked = Scope()  # the guards, and the ranges that are checked
        self.ranged = Scope()  # the ranges that PyTorch assumes
        self.assumed = Scope()  # both
        self.narrowings = 0  # of those ranges
        self.has_made_asserts = False
        self._env = weakref.ref(env)
        self._ranges: dict[Any, Any] = {}  # as last seen
        self._debts: dict[int, _Debt] = {}  # by index in `checked`
        self._handed: set[str] = set()
        self._not_constraints: set[Any] = set()
        self._is_owing = self._is_telling = self._keeps_lost_asserts = False

    # Ranges

    def _declare(self, symbol: Any) -> tuple[Expr, int]:
        env: Any = self._env()
        example, known = finite(examples_of(env).get(symbol)), env.var_to_range.get(symbol)
        if example is None or known is None or example not in known:
            raise LeftToPyTorch
        low, high = finite(known.lower), finite(known.upper)
        is_signed = low is None or low < 0
        for scope in (self.checked, self.ranged, self.assumed):
            scope.symbol(symbol.name, signed=is_signed)
        ours = self.terms.scope.symbol(symbol.name, signed=is_signed)
        self._learn(within(ours, low if low and low > _HIGHEST_UNCHECKED else None, high))
        self._ranges[symbol] = None
        return ours, example

    def _range_of(self, symbol: Any) -> Expr:
        low, high = assumed_low(symbol, self._env()), finite(self._ranges[symbol].upper)
        return within(self.terms.scope.symbol(symbol.name), low, high)

    def learn_ranges(self, env: Any) -> None:
        for symbol, seen in self._ranges.items():
            if env.var_to_range[symbol] is not seen:
                self._ranges[symbol] = env.var_to_range[symbol]
                self.narrowings += 1
                self.ranged.assume(self._range_of(symbol))
                self.assumed.assume(self._range_of(symbol))

    def check_assumptions(self, env: Any) -> None:
        """Refuses what stock PyTorch lets through: sizes of 0 and 1, and its lost asserts."""
        self._keeps_lost_asserts = True
        for symbol in list(examples_of(env)):
            self.terms.from_sympy(symbol)
        self.learn_ranges(env)
        for symbol in self._ranges:
            self.require(self._range_of(symbol), env)

    # Questions

    def exclude_zero(self, sizes: Iterable[Expr]) -> bool:
        return all(self.checked.proves(_core.ne(size, 0)) for size in sizes)

    def may_hold(self, claim: Expr) -> bool:
        """Whether no counterexample is found among the sizes that PyTorch assumes."""
        return self.assumed.prove(claim).truth in (Truth.TRUE, Truth.UNKNOWN)

    # New guards

    def _learn(self, fact: Expr) -> None:
        """Takes in what PyTorch checks already."""
        self.checked.assume(fact)
        self.assumed.assume(fact)
        self._handed.add(_core.print_shared(fact))

    def tell(self, term: Term, env: Any, is_check: bool) -> bool:
        """Has PyTorch take a decision and learn from it. False if its solver trips over that."""
        written = self.terms.as_written(term, env)

        def count() -> int:
            return len(env.guards) + int(env.num_deferred_runtime_asserts)

        self._is_telling = True
        try:
            before = count()
            if is_check:
                env.guard_or_defer_runtime_assert(written, str(env._get_sloc()))
            else:
                env.evaluate_expr(written, term.hint)
            if count() > before:
                self._learn(term.claim())
        except AssertionError:
            return False
        finally:
            self._is_telling = False
        return True

    def require(self, claim: Expr, env: Any) -> None:
        """Adds a check that stock PyTorch may lack, and which therefore fails no export."""
        if not self.checked.proves(claim):
            self.owe(claim, env, is_constraint=False)

    def owe(self, claim: Expr, env: Any, *, is_constraint: bool) -> None:
        env._check_frozen(claim, True)
        stack = CapturedTraceback.extract() if is_deferring(env) else None
        self._debts[_core.guard_count(self.checked)] = _Debt(env._get_sloc(), stack, is_constraint)
        self.checked.assume(claim)
        self.assumed.assume(claim)
        self._is_owing = True

    # Handing them over

    def hand_over(self) -> None:
        """Gives the ShapeEnv each guard that the others do not imply, as a check only.

        PyTorch would draw conclusions from a guard that it evaluated, too late for what it has
        traced, and from a spelling that relies on the other guards.
        """
        env = self._env()
        if not self._is_owing or self._is_telling or env is None:
            return
        self._is_owing = False
        self.learn_ranges(env)
        of_facts = self._debts[max(self._debts)]._replace(is_constraint=False)
        written = [guard.condition for guard in self.checked.guards]
        for index, condition in enumerate(_core.simplify_guards(self.checked)):
            text = _core.print_shared(condition)
            if condition.value is True or text in self._handed:
                continue
            self._handed.add(text)
            # Pruning may lean on a fact that it has made stronger, which PyTorch then lacks.
            if index in self._debts or not self.terms.scope.proves(~written[index] | condition):
                for part in _conjuncts(self.terms.replace_in(condition, env)):
                    self._hand_over_part(part, self._debts.get(index, of_facts), env)

    def _hand_over_part(self, part: Expr, debt: _Debt, env: Any) -> None:
        theirs = self.terms.to_sympy(part)
        if debt.stack is not None:
            asserts = env.deferred_runtime_asserts.setdefault(None, [])
            asserts.append(RuntimeAssert(theirs, str(debt.place), debt.stack))
            env.num_deferred_runtime_asserts += 1
            self.has_made_asserts = True
            env._update_version_counter()
            return
        guard = _shape_guard(theirs, debt.place)
        env.guards.append(guard)
        if not debt.is_constraint or self.ranged.proves(part):
            self._not_constraints.add(guard.expr)

    def constraints(self, env: Any) -> list[Any]:
        """The guards that an export holds its named Dims to. Its module checks the others too."""
        for lost in lost_asserts(env) if self._keeps_lost_asserts else ():
            env.guards.append(_shape_guard(lost, env._get_sloc()))
            self._not_constraints.add(env.guards[-1].expr)
        return [guard for guard in env.guards if guard.expr not in self._not_constraints]

    def only_on(self, symbols: set[Any], claims: Iterable[Expr], env: Any) -> list[Any]:
        """Guards for those of the claims that use no other symbols, pruned among themselves."""
        names, scope = {symbol.name for symbol in symbols}, Scope()
        self.learn_ranges(env)
        for symbol in self._ranges.keys() & symbols:
            scope.assume(self._range_of(symbol))
        first = _core.guard_count(scope)
        for claim in claims:
            if all(symbol.name in names for symbol in claim.symbols) and not scope.proves(claim):
                scope.assume(claim)
        place = env._get_sloc()
        return [
            _shape_guard(self.terms.to_sympy(part), place)
            for guard in scope.guards[first:]
            for part in _conjuncts(self.terms.scope.simplify(guard.condition))
        ]


def _conjuncts(condition: Expr) -> Iterable[Expr]:
    pending = [condition]
    while pending:
        part = pending.pop()
        if part.kind is Kind.AND:
            pending += reversed(part.operands)
        elif part.value is not True:
            yield part


def _shape_guard(theirs: Any, place: Any) -> Any:
    # PyTorch's caches join the guards' texts with `and`, and put no brackets around an `or`.
    if isinstance(theirs, sympy.Or):
        theirs = sympy.Not(sympy.And(*map(sympy.Not, theirs.args)))
    return ShapeGuard(theirs, place, size_oblivious=False)
