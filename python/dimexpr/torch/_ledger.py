"""The branches that one trace took, and the guards that its ShapeEnv is still owed.

PyTorch traces as if each size were at least 2, yet an exported module lets 0 and 1 through. So
there are three kinds of condition:

- One that the guards imply at every size needs no guard.
- One that can fail at larger sizes is a guard.
- One that fails only at 0 or 1 is a guard just if stock PyTorch would make it one. Without the
  guard we could be wrong where stock refuses, and with it we could refuse where stock is right.

Where stock PyTorch would not have exported at all, the sizes that it assumes are checked too.
"""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy
import torch
from torch._guards import ShapeGuard
from torch.fx.experimental import _config
from torch.fx.experimental.symbolic_shapes import DimConstraints, RuntimeAssert
from torch.utils._traceback import CapturedTraceback

from .. import _core
from .._expr import Expr, Kind
from .._scope import Scope, Truth
from ._sympy import (
    AND,
    DIVISIONS,
    EQ,
    FLOORDIV,
    GE,
    GT,
    LE,
    LT,
    MOD,
    MUL,
    NOT,
    OR,
    LeftToPyTorch,
    dim_name,
    finite,
)
from ._terms import Contents, Term, Terms

_INEQUALITIES = Kind.LT, Kind.LE, Kind.GT, Kind.GE
_UNEVALUATED = {LT: sympy.Lt, LE: sympy.Le, GT: sympy.Gt, GE: sympy.Ge}
_HIGHEST_UNCHECKED = 2  # an exported module checks the low end of a range only above this


def _examples_of(env: Any) -> Any:
    """Of the symbols that have one. PyTorch 2.10 has the shorter name."""
    return env.backed_var_to_val if hasattr(env, "backed_var_to_val") else env.var_to_val


def within(symbol: Expr, low: int | None, high: int | None) -> Expr:
    ends = [
        holds(symbol, end) for holds, end in ((_core.ge, low), (_core.le, high)) if end is not None
    ]
    always: Expr = symbol.scope.expr(True)
    return functools.reduce(operator.and_, ends, always)


def is_deferring(env: Any) -> bool:
    """Whether guards become run-time asserts, as torch.onnx.export asks."""
    return bool(env.prefer_deferred_runtime_asserts_over_guards and torch.compiler.is_exporting())


class _Debt(NamedTuple):
    """How to hand a guard over."""

    place: Any
    stack: Any  # of one that becomes a run-time assert, and otherwise None
    is_constraint: bool  # a named Dim must meet it at every size of its range


class Ledger:
    def __init__(self, env: Any) -> None:
        self.terms = Terms(self._declare)
        self.layouts: dict[tuple[object, ...], bool] = {}  # what PyTorch's tests of them gave
        self._env = weakref.ref(env)
        self._checked = Scope()  # the guards, and the ranges that are checked
        self._ranged = Scope()  # the ranges that PyTorch assumes
        self._assumed = Scope()  # both
        self._ranges: dict[Any, Any] = {}  # as last seen
        self._decided: dict[str, Term] = {}  # by outline, the implied conditions too
        self._asked: dict[Term, None] = {}  # those, and the identities
        self._version = 0  # counts the changes to the ranges and decisions
        self._debts: dict[int, _Debt] = {}  # by index in `_checked`
        self._handed: set[str] = set()
        self._not_constraints: set[Any] = set()
        self._is_owing = self._is_telling = False

    # Symbols

    def _declare(self, symbol: Any) -> tuple[Expr, int]:
        env: Any = self._env()
        example, known = finite(_examples_of(env).get(symbol)), env.var_to_range.get(symbol)
        if example is None or known is None or example not in known:
            raise LeftToPyTorch
        low, high = finite(known.lower), finite(known.upper)
        is_signed = low is None or low < 0
        for scope in (self._checked, self._ranged, self._assumed):
            scope.symbol(symbol.name, signed=is_signed)
        ours = self.terms.scope.symbol(symbol.name, signed=is_signed)
        self._learn(within(ours, low if low and low > _HIGHEST_UNCHECKED else None, high))
        self._ranges[symbol] = None
        return ours, example

    def _range_of(self, symbol: Any) -> Expr:
        known = self._ranges[symbol]
        low = finite(max(known.lower, sympy.S.One) if symbol.is_positive else known.lower)
        return within(self.terms.scope.symbol(symbol.name), low, finite(known.upper))

    def _learn_ranges(self, env: Any) -> None:
        for symbol, seen in self._ranges.items():
            if env.var_to_range[symbol] is not seen:
                self._ranges[symbol] = env.var_to_range[symbol]
                self._version += 1
                self._ranged.assume(self._range_of(symbol))
                self._assumed.assume(self._range_of(symbol))

    def _learn(self, fact: Expr) -> None:
        """Takes in what PyTorch checks already."""
        self._checked.assume(fact)
        self._assumed.assume(fact)
        self._handed.add(_core.print_shared(fact))

    # Questions

    def is_identity(self, term: Term) -> bool:
        if term.is_identity is None:
            term.is_identity = _core.prove_true(self.terms.scope, _claim(term))
            term.is_settled = term.is_settled or term.is_identity
        return term.is_identity

    def knows(self, term: Term, env: Any) -> bool:
        """For `statically_known_true`: whether a condition is sure to be as on the example.

        The answer leaves no guard, and may shape a graph that runs under only some of the guards,
        or none. So beyond identities it is no stronger than stock PyTorch's.
        """
        term = self.terms.replaced(term, env)
        # In that mode the answer picks an operator's path, and we take the one that stock does.
        if self.is_identity(term) and not _config.backed_size_oblivious:
            return True
        self._learn_ranges(env)
        if not term.is_known and term.unknown_at != self._version:
            is_plain = self.terms.contents_of(term.outline).operations <= {MUL}
            term.unknown_at = self._version
            is_obvious = is_plain and self.is_identity(term)
            term.is_known = (
                is_obvious
                or str(_outline_of_claim(term)) in self._decided
                or (
                    (self._assumed if is_plain else self._ranged).proves(_claim(term))
                    and self._stock_drops(term, env)
                )
            )
        return term.is_known

    def decide(self, asked: Term, env: Any, *, is_check: bool = False) -> bool:
        """Makes sure that a term is as on the example. False if that is left to PyTorch."""
        term: Term | None = self.terms.replaced(asked, env)
        if term and type(term.hint) is int and (example := self.terms.constant(term.hint)):
            term = self.terms.apply(EQ, term, example)
        if term is None:
            return False
        if term not in self._asked:
            self._asked[term] = None
            self._require_divisors_of(term, env)
        if not term.is_settled and not self.is_identity(term):
            self._learn_ranges(env)
            self._guard(term, env, is_check)
            self._decided.setdefault(str(_outline_of_claim(term)), term)
            self._version += 1
            term.is_settled = True
        # The replacements of a frozen ShapeEnv may be taken back.
        asked.is_settled = asked.is_settled or not env.frozen
        return True

    def _guard(self, term: Term, env: Any, is_check: bool) -> None:
        claim, outline = _claim(term), _outline_of_claim(term)
        contents = self.terms.contents_of(outline)
        is_implied = self._checked.proves(claim)
        if not is_implied and self._folds_as_stock(contents.extrema, env):
            self.decide(term, env, is_check=is_check)
            return
        # An assert that we handed over comes back as a check when the graph is traced again.
        if self._teaches_pytorch(outline, contents) and not (is_check and is_implied):
            is_news = not self._ranged.proves(claim) or (
                is_deferring(env) and not is_implied and not self._stock_drops(term, env)
            )
            if is_news and (theirs := self._as_stock_has_it(term, env)):
                self._tell(theirs, env, is_check)
                return
        if is_implied or (self._may_hold(claim) and self._stock_drops(term, env)):
            return
        # SymPy drops each part that is true of positive sizes, and so lets a size of 0 through.
        has_parts = term.operation in (AND, OR, NOT)
        if has_parts and not all(self._checked.proves(_core.ne(each, 0)) for each in claim.symbols):
            theirs = self._as_stock_has_it(term, env)
            if (
                theirs
                and theirs is not term
                and not self._checked.proves(_core.eq(_claim(theirs), claim))
            ):
                self._guard(theirs, env, is_check)
                return
        self._owe(claim, env, is_constraint=_is_one_dim(contents.symbols, env))

    def _folds_as_stock(self, extrema: frozenset[Term], env: Any) -> bool:
        """SymPy takes `max(1, n)` for `n`. We do not, until a branch depends on it.

        To take the branch as stock does, and yet compute the size exactly, is wrong in new ways.
        """
        age = self.terms.age
        for extremum in sorted(extrema, key=lambda each: str(each.outline)):
            if any(
                not self._checked.proves(_core.ne(each, 0)) for each in extremum.spelling.symbols
            ):
                theirs = self.terms.from_sympy(self.terms.as_written(extremum, env))
                if theirs and not self.terms.contents_of(theirs.outline).extrema:
                    is_same = _core.eq(theirs.spelling, extremum.spelling)
                    if self._ranged.proves(is_same) and not self._checked.proves(is_same):
                        self.terms.fold(extremum, theirs)
        return self.terms.age != age

    def _teaches_pytorch(self, outline: Expr, contents: Contents) -> bool:
        """Whether stock PyTorch could learn a replacement, a divisor or a range from a guard.

        Not from an inequality of products, which it would divide by a factor that may be 0.
        """
        operations = contents.operations
        if outline.kind is Kind.EQ:
            # Such as `n // 2 == 1`, and `n % (n // 3) == 0`, after which `n // (n // 3)` may be 3.
            is_one = len(outline.symbols) == 1 and (MOD not in operations or contents.divisors)
            return FLOORDIV not in operations or bool(is_one)
        is_solvable = MOD not in operations or self.terms.has_bare_size(outline)
        return outline.kind in (*_INEQUALITIES, Kind.AND) and MUL not in operations and is_solvable

    def _may_hold(self, claim: Expr) -> bool:
        """Whether no counterexample is found among the sizes that PyTorch assumes."""
        return self._assumed.prove(claim).truth in (Truth.TRUE, Truth.UNKNOWN)

    def _stock_drops(self, term: Term, env: Any) -> bool:
        if term.operation in _UNEVALUATED:
            # SymPy takes longer to look at an inequality than PyTorch does to decide it.
            sides = (self.terms.as_written(side, env) for side in term.operands)
            plain = _UNEVALUATED[term.operation](*sides, evaluate=False)
            if env._maybe_evaluate_static(plain) is not None:
                return True
        return env._maybe_evaluate_static(self.terms.as_written(term, env)) is not None

    def _as_stock_has_it(self, term: Term, env: Any) -> Term | None:
        """A condition after SymPy's rewriting, unless that has changed its meaning."""
        written = self.terms.as_written(term, env)
        theirs = self.terms.from_sympy(written)
        if theirs is None or theirs.hint != term.hint:
            return None
        theirs.written = written
        is_faithful = theirs is term or self._may_hold(_core.eq(theirs.spelling, term.spelling))
        return theirs if is_faithful else None

    def is_positive_unless_empty(self, size: Term) -> bool:
        """Whether a size is at least 1 wherever no input's axis is 0."""
        if size.is_positive is None:
            outcomes = [_core.eq(symbol, 0) for symbol in size.spelling.symbols]
            claim = functools.reduce(operator.or_, outcomes, _core.ge(size.spelling, 1))
            size.is_positive = self.terms.scope.proves(claim)
        return size.is_positive

    def require_divisor(self, divisor: Term, env: Any) -> None:
        """The model's own division raises at 0, even where its result is simplified away."""
        if not divisor.is_divisor:
            nonzero = _core.ne(self.terms.replaced(divisor, env).spelling, 0)
            if not self._checked.proves(nonzero):
                self._owe(nonzero, env, is_constraint=False)
            divisor.is_divisor = True

    def _require_divisors_of(self, term: Term, env: Any) -> None:
        """A guard of stock PyTorch's also refuses the sizes at which it divides by 0."""
        divisors = self.terms.contents_of(term.outline).divisors
        if (
            term.operation not in (AND, OR, NOT)
            and not all(self._checked.proves(_core.ne(each.spelling, 0)) for each in divisors)
            and not self._stock_drops(term, env)
        ):
            for division in self.terms.as_written(term, env).atoms(*DIVISIONS):
                if divisor := self.terms.from_sympy(division.args[1]):
                    self.require_divisor(divisor, env)

    # Guards

    def _tell(self, term: Term, env: Any, is_check: bool) -> None:
        """Has PyTorch take the decision itself, and learn its ranges and replacements."""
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
                self._learn(_claim(term))
        finally:
            self._is_telling = False

    def _owe(self, claim: Expr, env: Any, *, is_constraint: bool) -> None:
        env._check_frozen(claim, True)
        stack = CapturedTraceback.extract() if is_deferring(env) else None
        self._debts[_core.guard_count(self._checked)] = _Debt(env._get_sloc(), stack, is_constraint)
        self._checked.assume(claim)
        self._assumed.assume(claim)
        self._is_owing = True

    def hand_over(self) -> None:
        """Gives the ShapeEnv each guard that the others do not imply, as a check only.

        PyTorch would draw conclusions from a guard that it evaluated, too late for what it has
        traced, and from a spelling that relies on the other guards.
        """
        env = self._env()
        if not self._is_owing or self._is_telling or env is None:
            return
        self._is_owing = False
        self._learn_ranges(env)
        of_facts = self._debts[max(self._debts)]._replace(is_constraint=False)
        written = [guard.condition for guard in self._checked.guards]
        for index, condition in enumerate(_core.simplify_guards(self._checked)):
            text = _core.print_shared(condition)
            if condition.value is True or text in self._handed:
                continue
            self._handed.add(text)
            if index not in self._debts and self._is_respelling(written[index], condition):
                continue
            debt = self._debts.get(index, of_facts)
            for part in _conjuncts(self.terms.replace_in(condition, env)):
                self._hand_over_part(part, debt, env)

    def _is_respelling(self, written: Expr, simplified: Expr) -> bool:
        """Pruning may lean on a fact that it has made stronger, which PyTorch then lacks."""
        return self.terms.scope.proves(~written | simplified)

    def _hand_over_part(self, part: Expr, debt: _Debt, env: Any) -> None:
        theirs = self.terms.to_sympy(part)
        if debt.stack is not None:
            asserts = env.deferred_runtime_asserts.setdefault(None, [])
            asserts.append(RuntimeAssert(theirs, str(debt.place), debt.stack))
            env.num_deferred_runtime_asserts += 1
            env._update_version_counter()
            return
        guard = _shape_guard(theirs, debt.place)
        env.guards.append(guard)
        if not debt.is_constraint or self._ranged.proves(part):
            self._not_constraints.add(guard.expr)

    def check_ranges(self, env: Any) -> None:
        """Refuses the sizes of 0 and 1 that the trace left out."""
        for symbol in list(_examples_of(env)):
            self.terms.from_sympy(symbol)
        self._learn_ranges(env)
        for symbol in self._ranges:
            if not self._checked.proves(assumed := self._range_of(symbol)):
                self._owe(assumed, env, is_constraint=False)

    def _stock_constrains_a_dim(self, env: Any) -> bool:
        """Whether stock PyTorch would have a guard on one named Dim, which fails an export."""
        if not any(dim_name(symbol, env) for symbol in self._ranges):
            return False
        constants = [
            term for term in self.terms.results.values() if term and term.value is not None
        ]
        for term in [*self._asked, *constants]:
            term = self.terms.replaced(term, env)
            operations, symbols, *_ = self.terms.contents_of(term.outline)
            if _is_one_dim(symbols, env) and operations - {MUL}:
                written = self.terms.as_written(term, env)
                if env._maybe_evaluate_static(written, axioms=()) is None:
                    solver = DimConstraints({}, _examples_of(env), set(), {})
                    if not solver.add(env.simplify(_guard_for(written, term.hint))):
                        return True
        return False

    def constraints(self, env: Any) -> list[Any]:
        """The guards that an export holds its named Dims to. Its module checks the others too."""
        if not env.prefer_deferred_runtime_asserts_over_guards and self._stock_constrains_a_dim(
            env
        ):
            self.check_ranges(env)
        return [guard for guard in env.guards if guard.expr not in self._not_constraints]

    def guards_on(self, symbols: set[Any], env: Any) -> list[Any]:
        """What was decided about these symbols alone, for a cache that keeps no other guard.

        `c < a` may have no guard because of `c < b` and `b < a`, which such a cache drops.
        """
        names = {symbol.name for symbol in symbols}
        scope = Scope()
        self._learn_ranges(env)
        for symbol in self._ranges:
            if symbol.name in names:
                scope.assume(self._range_of(symbol))
        first = _core.guard_count(scope)
        for term in list(self._decided.values()):
            claim = _claim(self.terms.replaced(term, env))
            if all(symbol.name in names for symbol in claim.symbols) and not scope.proves(claim):
                scope.assume(claim)
        place = env._get_sloc()
        return [
            _shape_guard(self.terms.to_sympy(part), place)
            for guard in scope.guards[first:]
            for part in _conjuncts(self.terms.scope.simplify(guard.condition))
        ]


def _is_one_dim(symbols: frozenset[Any], env: Any) -> bool:
    return len(symbols) == 1 and all(dim_name(symbol, env) for symbol in symbols)


def _claim(term: Term) -> Expr:
    return term.spelling if term.hint else ~term.spelling


def _outline_of_claim(term: Term) -> Expr:
    return term.outline.scope.simplify(term.outline if term.hint else ~term.outline)


def _guard_for(theirs: Any, hint: int) -> Any:
    if type(hint) is bool:
        return theirs if hint else sympy.Not(theirs)
    return sympy.Eq(theirs, hint)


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
