"""The branches that one trace took, and which of them need a guard.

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
from typing import Any

from torch.fx.experimental import _config

from .. import _core
from ._guards import Guards, is_deferring, lost_asserts
from ._stock import Stock
from ._sympy import AND, EQ, NOT, OR, dim_name
from ._terms import Term

_CONNECTIVES = AND, OR, NOT


class Ledger:
    """It is given the ShapeEnv with each call, since that must not be kept alive."""

    def __init__(self, env: Any) -> None:
        self.guards = Guards(env)
        self.terms = self.guards.terms
        self.layouts: dict[tuple[object, ...], bool] = {}  # what PyTorch's tests of them gave
        self._decided: dict[str, Term] = {}  # by outline, the implied conditions too
        self._asked: dict[Term, None] = {}  # those, and the identities
        self.has_loose_branch = False  # of the model's own

    # Questions that leave no guard

    def is_identity(self, term: Term) -> bool:
        if term.is_identity is None:
            term.is_identity = self.terms.scope.proves(term.claim())
            term.is_settled = term.is_settled or term.is_identity
        return term.is_identity

    def is_positive_unless_empty(self, size: Term) -> bool:
        """Whether a size is at least 1 wherever no input's axis is 0."""
        if size.is_positive is None:
            outcomes = [_core.eq(symbol, 0) for symbol in size.spelling.symbols]
            claim = functools.reduce(operator.or_, outcomes, _core.ge(size.spelling, 1))
            size.is_positive = self.terms.scope.proves(claim)
        return size.is_positive

    def knows(self, term: Term, env: Any) -> bool:
        """For `statically_known_true`: whether a condition is sure to be as on the example.

        The answer may shape a graph that runs under only some of the guards, or none. So beyond
        identities it is no stronger than stock PyTorch's.
        """
        term = self.terms.replaced(term, env)
        # In that mode the answer picks an operator's path, and we take the one that stock does.
        if self.is_identity(term) and not _config.backed_size_oblivious:
            return True
        self.guards.learn_ranges(env)
        version = self.guards.narrowings + len(self._decided)
        if not term.is_known and term.unknown_at != version:
            term.is_known, term.unknown_at = self._stock_knows(term, env), version
        return term.is_known

    def _stock_knows(self, term: Term, env: Any) -> bool:
        is_polynomial = self.terms.is_polynomial(term)
        if (is_polynomial and term.is_identity) or str(term.outline_of_claim()) in self._decided:
            return True
        stock, is_choosing = Stock(self.guards, env), _config.backed_size_oblivious
        facts = self.guards.assumed if is_polynomial or is_choosing else self.guards.ranged
        if not facts.proves(term.claim()):
            return False
        return stock.drops(term) or (is_choosing and stock.infers(term, self._decided.values()))

    # Branches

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
            self.guards.learn_ranges(env)
            is_guarded = self._guard(term, env, is_check)
            self._decided.setdefault(str(term.outline_of_claim()), term)
            term.is_settled, term.is_loose = True, not is_guarded
        asked.is_loose = term.is_loose
        # The replacements of a frozen ShapeEnv may be taken back.
        asked.is_settled = asked.is_settled or not env.frozen
        return True

    def _guard(self, term: Term, env: Any, is_check: bool) -> bool:
        """False if the guards may leave out some size, since stock's would."""
        guards, stock, claim = self.guards, Stock(self.guards, env), term.claim()
        is_implied = guards.checked.proves(claim)
        if not is_implied and self._fold_extrema(term, stock):
            # What held of the exact size may fail for the folded one, and stock guards that.
            for earlier in list(self._asked):
                if earlier is not term and self.terms.replaced(earlier, env) is not earlier:
                    self.decide(earlier, env)
            self.decide(term, env, is_check=is_check)
            return False
        # An assert that we handed over comes back as a check when the graph is traced again.
        is_our_own = is_check and is_implied and guards.has_made_asserts
        if not is_our_own and stock.learns_from(term):
            is_news = not guards.ranged.proves(claim) or (
                is_deferring(env) and not is_implied and not stock.drops(term)
            )
            if is_news and (theirs := stock.rewrites(term)) and guards.tell(theirs, env, is_check):
                return guards.checked.proves(claim)
        if is_implied or (guards.may_hold(claim) and stock.drops(term)):
            return is_implied
        # SymPy drops each part that is true of positive sizes, and so lets a size of 0 through.
        if term.operation in _CONNECTIVES and not guards.exclude_zero(claim.symbols):
            theirs = stock.rewrites(term) or term
            if theirs is not term and not guards.checked.proves(_core.eq(theirs.claim(), claim)):
                self._guard(theirs, env, is_check)
                return False
        guards.owe(claim, env, is_constraint=stock.is_about_one_dim(term))
        return True

    def _fold_extrema(self, term: Term, stock: Stock) -> bool:
        """SymPy takes `max(1, n)` for `n`. We do not, until a branch depends on it.

        To take the branch as stock does, and yet compute the size exactly, is wrong in new ways.
        """
        age, extrema = self.terms.age, self.terms.contents_of(term.outline).extrema
        for extremum in sorted(extrema, key=lambda each: str(each.outline)):
            if operand := stock.folds(extremum):
                self.terms.fold(extremum, operand)
        return self.terms.age != age

    def require_divisor(self, divisor: Term, env: Any) -> None:
        """A division raises at 0, even where its result is simplified away."""
        if divisor.is_divisor:
            return
        replaced = self.terms.replaced(divisor, env)
        # In eager mode `max(1, n)` is never 0, even if we have folded it.
        if replaced is divisor or not self.terms.scope.proves(_core.ne(divisor.spelling, 0)):
            self.guards.require(_core.ne(replaced.spelling, 0), env)
        divisor.is_divisor = True

    def _require_divisors_of(self, term: Term, env: Any) -> None:
        stock, divisors = Stock(self.guards, env), self.terms.contents_of(term.outline).divisors
        is_safe = self.guards.exclude_zero(each.spelling for each in divisors)
        if not is_safe and term.operation not in _CONNECTIVES and not stock.drops(term):
            for divisor in stock.divisors_in(term):
                self.require_divisor(divisor, env)

    # What PyTorch asks for at the end

    def constraints(self, env: Any) -> list[Any]:
        """The guards that an export holds its named Dims to."""
        if self._stock_would_fail(env):
            self.guards.check_assumptions(env)
        return self.guards.constraints(env)

    def _stock_would_fail(self, env: Any) -> bool:
        stock = Stock(self.guards, env)
        terms = [self.terms.replaced(term, env) for term in self._asked]
        has_dims = any(dim_name(symbol, env) for symbol in self.terms.symbols.values())
        is_constrained = has_dims and not env.prefer_deferred_runtime_asserts_over_guards
        if is_constrained and any(map(stock.fails_export_for, terms)):
            return True
        # Its solver is slow, so it is run only for a graph that may take a wrong branch.
        if not self.has_loose_branch and not lost_asserts(env):
            return False
        return not all(map(self.terms.is_polynomial, terms)) and stock.cannot_solve(terms)

    def guards_on(self, symbols: set[Any], env: Any) -> list[Any]:
        """What was decided about these symbols alone, for a cache that keeps no other guard.

        `c < a` may have no guard because of `c < b` and `b < a`, which such a cache drops.
        """
        claims = [self.terms.replaced(term, env).claim() for term in self._decided.values()]
        return self.guards.only_on(symbols, claims, env)
