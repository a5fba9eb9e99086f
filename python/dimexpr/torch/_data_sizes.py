"""Decides what stock PyTorch gives up on: conditions on sizes that depend on data."""

from __future__ import annotations

import contextlib
import itertools
from typing import Any

import sympy
import torch

from .._errors import Error
from .._expr import Expr, Type
from .._scope import Scope, Truth
from ._guards import within
from ._sympy import LeftToPyTorch, finite, read


class Facts:
    """What a trace knows about some symbols: ranges, guards and run-time asserts."""

    def __init__(self, env: Any, symbols: set[Any]) -> None:
        self.scope = Scope()
        self._env = env
        self._done: dict[Any, Expr] = {}
        asserts = [each.expr for each in itertools.chain(*env.deferred_runtime_asserts.values())]
        guards = [guard.expr for guard in env.guards]
        asserts, guards = ([*map(env.replace, facts)] for facts in (asserts, guards))
        if torch.compiler.is_exporting():
            facts, _ = _linked(asserts + guards, symbols)
        else:
            # A cache of compiled code keeps only the guards on symbols that its graph has.
            facts, reached = _linked(asserts, symbols)
            facts += [guard for guard in guards if guard.free_symbols <= reached]
        for fact in facts:
            with contextlib.suppress(LeftToPyTorch):
                self.scope.assume(self.read(fact))

    def read(self, theirs: Any) -> Expr:
        return read(theirs, self._leaf, lambda operation, *on: operation.build(*on), self._done)

    def _leaf(self, theirs: Any) -> Expr:
        if isinstance(theirs, int):
            return self.scope.expr(theirs)  # type: ignore[no-any-return]
        known = self._env.var_to_range[theirs]
        low, high = finite(known.lower), finite(known.upper)
        symbol = self.scope.symbol(theirs.name, signed=low is None or low < 0)
        self.scope.assume(within(symbol, low, high))
        return symbol


def _linked(facts: list[Any], symbols: set[Any]) -> tuple[list[Any], set[Any]]:
    """The facts that share a symbol with these, or with each other, and all their symbols."""
    reached, others = set(symbols), {fact: fact.free_symbols for fact in facts}
    linked: list[Any] = []
    while found := [fact for fact, used in others.items() if used & reached]:
        linked += found
        reached = reached.union(*map(others.pop, found))
    return linked, reached


def settle(env: Any, theirs: Any, error: Exception) -> Any:
    """The value of a condition or an integer, at the sizes that PyTorch assumes.

    Without a proof it raises PyTorch's error again, with an example of each outcome.
    """
    theirs = env.replace(theirs)
    try:
        facts = Facts(env, theirs.free_symbols)
        e = facts.read(theirs)
        if (value := _only_value(facts.scope, e)) is not None:
            return sympy.sympify(value)
        if e.type is Type.CONDITION and (proof := facts.scope.prove(e)).truth is Truth.DEPENDS:
            true_at, false_at = (_point(each or {}) for each in (proof.true_at, proof.false_at))
            note = f"Under the checks so far it is true at {true_at}, and false at {false_at}."
            first, _, rest = str(error).partition("\n")
            error.args = (f"{first}\n{note}\n{rest}",)
    except (LeftToPyTorch, Error):
        pass
    raise error


def _only_value(scope: Scope, e: Expr) -> int | None:
    if e.type is Type.CONDITION:
        return scope.settle(e)
    low, high = scope.bounds(e)
    return int(low) if low == high else None


def _point(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in sorted(values.items()))
