"""What dimexpr knows about one ShapeEnv, and the guards that it still owes it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sympy
from torch._guards import ShapeGuard
from torch.fx.experimental import symbolic_shapes

from .. import _core
from .._errors import Error
from .._expr import Expr, Kind
from .._scope import Scope
from .._sympy import sympy_text, translate
from ._sympy import build, has_product, is_integer_arithmetic

_DIVISIONS = Kind.FLOORDIV, Kind.MOD, Kind.CEILDIV, Kind.ALIGN


class Term:
    """An integer or a condition, with its value on the example. Equal ones are one object."""

    __slots__ = ("age", "e", "hint", "is_settled", "simplest", "sympy", "unsettled_at", "value")

    def __init__(self, e: Expr, hint: int) -> None:
        self.e, self.hint = e, hint
        self.value = None if e.value is None else hint
        self.simplest, self.age = self, -1  # as of the ledger's `age`
        self.sympy: Any = None
        self.is_settled = self.value is not None  # the guards imply that it equals its hint
        self.unsettled_at = -1  # the count of guards under which no proof was found


class Ledger:
    """A trace repeats most of its operations and questions many times, so each is remembered."""

    def __init__(self, env: Any) -> None:
        self.is_open = True
        self.age = 0  # counts the equalities, each of which may change simplified forms
        self.results: dict[tuple[object, ...], Term | None] = {}
        self._env = weakref.ref(env)
        self._scope = Scope()
        self._symbols: dict[str, Any] = {}
        self._terms: dict[tuple[type, Expr], Term] = {}
        self._constants: dict[tuple[type, int], Term] = {}
        self._of_sympy: dict[Any, Term | None] = {}
        self._in_sympy: dict[Expr, Any] = {}
        self._handed: set[Expr] = set()
        self._places: dict[int, Any] = {}  # where the traced code took each decision
        self._is_owing = False
        self._replacement_count = 0
        # PyTorch takes each size to be 2 or more, yet its exports let 1 through. With that as a
        # fact, a guard that refuses 1 would be dropped or respelled, so it is kept apart.
        self._has_size_one = self._scope.expr(False)

    # Terms

    def _term(self, e: Expr, hint: int) -> Term:
        key = type(hint), e
        return self._terms.get(key) or self._terms.setdefault(key, Term(e, hint))

    def constant(self, value: int) -> Term | None:
        key = type(value), value
        if key not in self._constants and -(2**63) <= value < 2**63:
            self._constants[key] = self._term(self._scope.expr(value), value)
        return self._constants.get(key)

    def apply(self, make: Callable[..., Expr], hint: int, *operands: Term) -> Term | None:
        """An operation's result, or None if it leaves 64 bits."""
        if not -(2**63) <= hint < 2**63:
            return None
        if all(operand.value is not None for operand in operands):
            return self.constant(hint)
        term = self._term(make(*(self.simplest(operand).e for operand in operands)), hint)
        # Most conditions are only decided, which needs no spelling.
        return term if type(hint) is bool else self.simplest(term)

    def simplest(self, term: Term) -> Term:
        """The term under the equalities so far. A symbol is left for the ShapeEnv to replace."""
        if term.age != self.age:
            last = term.simplest
            if last.value is None and last.e.kind is not Kind.SYMBOL:
                last = self._term(_core.simplify(self._scope, last.e), term.hint)
            term.simplest, term.age = last, self.age
            last.simplest, last.age = last, self.age
        return term.simplest

    def to_sympy(self, term: Term) -> Any:
        if term.sympy is None:
            term.sympy = self._translate(term.e)
            self._of_sympy[term.sympy] = self._of_sympy.get(term.sympy) or term
        return term.sympy

    def _translate(self, e: Expr) -> Any:
        def leaf(part: Expr) -> Any:
            return sympy.sympify(part.value) if part.name is None else self._symbols[part.name]

        return translate(e, build, leaf, self._in_sympy)

    def from_sympy(self, theirs: Any, hint: object) -> Term | None:
        """The term for one of PyTorch's expressions, or None if that is left to PyTorch."""
        if type(hint) not in (int, bool) or not isinstance(theirs, sympy.Basic):
            return None
        if theirs not in self._of_sympy:
            self._of_sympy[theirs] = self._read(theirs)
        term = self._of_sympy[theirs]
        return term if term and (term.hint, type(term.hint)) == (hint, type(hint)) else None

    def _read(self, theirs: Any) -> Term | None:
        if not is_integer_arithmetic(theirs) or not all(map(self._declare, theirs.free_symbols)):
            return None
        try:
            e = self._scope.parse(sympy_text(theirs, lambda symbol: f"`{symbol.name}`"))
            hint = self._scope.example(e)
        except Error:  # a number past 64 bits
            return None
        return self._term(e, hint if isinstance(theirs, sympy.Expr) else bool(hint))

    def _declare(self, symbol: Any) -> bool:
        """Takes on a symbol with its range and example, if it has them."""
        if symbol.name in self._symbols:
            return bool(self._symbols[symbol.name] == symbol)
        env: Any = self._env()
        examples = env.backed_var_to_val if hasattr(env, "backed_var_to_val") else env.var_to_val
        example, known = examples.get(symbol), env.var_to_range.get(symbol)
        if not isinstance(example, sympy.Integer) or known is None or example not in known:
            return False
        if abs(example) >= 2**62:
            return False
        ours = self._scope.symbol(symbol.name, signed=bool(known.lower < 0), example=int(example))
        lower = known.lower
        if lower == 2:
            lower = sympy.Integer(1)
            self._has_size_one |= _core.eq(ours, 1)
        for end, holds in ((lower, _core.ge), (known.upper, _core.le)):
            if isinstance(end, sympy.Integer) and abs(end) < 2**63:
                self._assume(holds(ours, int(end)))
        self._symbols[symbol.name] = symbol
        return True

    def _assume(self, fact: Expr) -> None:
        """Takes in what the ShapeEnv knows already."""
        self._scope.assume(fact)
        self._handed.add(fact)

    # Questions

    def catch_up(self, env: Any) -> None:
        """Learns the equalities that PyTorch found by itself. A frozen ShapeEnv's may not last."""
        if len(env.replacements) == self._replacement_count or env.frozen:
            return
        self._replacement_count = len(env.replacements)
        for symbol, replacement in list(env.replacements.items()):
            if symbol.name in self._symbols:
                equality = self.from_sympy(sympy.Eq(symbol, replacement, evaluate=False), True)
                if equality and not self.proves(equality):
                    self._assume(equality.e)
                    self.age += 1

    def proves(self, term: Term) -> bool:
        """Whether the guards so far imply that a condition is as it is on the example."""
        count = _core.guard_count(self._scope)
        if not term.is_settled and term.unsettled_at != count:
            term.is_settled = self._scope.settle(term.e) is not None or self._is_granted(term)
            term.unsettled_at = count
        return term.is_settled

    def _is_granted(self, term: Term) -> bool:
        """Whether PyTorch would make no guard either, since it leaves out the size 1."""
        claim = _as_on_example(term)
        env: Any = self._env()
        return (
            self._scope.settle(self._has_size_one | claim) is True
            and env._maybe_evaluate_static(self._translate(claim)) is not None
        )

    def decide(self, term: Term) -> None:
        """Makes sure of that, for an integer too, with a guard if it takes one."""
        if type(term.hint) is bool and self.proves(term):
            return
        scope, count = self._scope, _core.guard_count(self._scope)
        (_core.decide if type(term.hint) is bool else _core.specialize)(scope, term.e, "")
        term.is_settled = True
        if _core.guard_count(scope) == count:
            return
        env: Any = self._env()
        self._is_owing = True
        self._places[count] = env._get_sloc()
        guard = _core.get_guard(scope, count)[0]
        if not guard.find(Kind.EQ):
            return
        self.age += 1
        # PyTorch compares and binds symbols by their names, so it must hear of these at once.
        if not any(guard.find(kind) for kind in (Kind.OR, *_DIVISIONS)):
            self.hand_over()

    # Guards

    def hand_over(self) -> None:
        """Gives the ShapeEnv each guard that the others do not imply, and that it lacks."""
        env = self._env()
        if not self._is_owing or env is None:
            return
        self._is_owing = False
        guards = vars(env)["guards"]
        with _recording(env):
            for index, condition in enumerate(_core.simplify_guards(self._scope)):
                if condition.value is True or condition in self._handed:
                    continue
                self._handed.add(condition)
                first_new = len(guards)
                for part in self._parts_of(index, condition):
                    _add_guard(env, part)
                if index in self._places:
                    place = self._places[index]
                    guards[first_new:] = [_placed(guard, place) for guard in guards[first_new:]]

    def _parts_of(self, index: int, simplified: Expr) -> tuple[Any, ...]:
        """PyTorch would drop a guard that comes down to `n >= 2`, so that one stays as written."""
        env: Any = self._env()
        parts: tuple[Any, ...] = sympy.And.make_args(self._translate(simplified))
        if all(env._maybe_evaluate_static(part, axioms=()) is None for part in parts):
            return parts
        return (self._translate(_core.get_guard(self._scope, index)[0]),)

    def close(self) -> None:
        """From now on PyTorch does its own arithmetic, on the nodes that it holds too."""
        self.is_open = False
        self.hand_over()
        self.results.clear()


def _as_on_example(term: Term) -> Expr:
    return term.e if term.hint else ~term.e


def _add_guard(env: Any, guard: Any) -> None:
    # Its caches join the guards' texts with `and`, and put no brackets around an `or`.
    if isinstance(guard, sympy.Or):
        guard = sympy.Not(sympy.And(*map(sympy.Not, guard.args)))
    # To narrow a range, it divides an inequality by a factor that may be 0.
    if not isinstance(guard, sympy.Eq) and has_product(guard):
        vars(env)["guards"].append(ShapeGuard(guard, env._get_sloc(), size_oblivious=False))
        env.axioms.update(env.get_implications(env.replace(guard)))
    elif not env.evaluate_expr(guard, True):
        raise AssertionError(f"PyTorch refutes `{guard}`, which its example meets")


def _placed(guard: Any, place: Any) -> Any:
    return ShapeGuard(guard.expr, place, size_oblivious=guard.size_oblivious)


@contextmanager
def _recording(env: Any) -> Iterator[None]:
    """These guards were taken earlier, so they count even where a new one would not."""
    switches = [
        (symbolic_shapes.TLS, "suppress_guards"),
        (env, "frozen"),
        (env, "_error_on_new_guards"),
    ]
    were_on = [switch for switch in switches if getattr(*switch, False)]
    for switch in were_on:
        setattr(*switch, False)
    try:
        yield
    finally:
        for switch in were_on:
            setattr(*switch, True)
