"""The sizes and conditions of one trace, each in the three forms that it is needed in.

spelling  What PyTorch receives. It is simplified knowing only that sizes are not negative, so it
          is right under any guards, and without them.
outline   What tells two terms apart: a polynomial, in which each division, minimum and maximum
          is a symbol. SymPy merges about as much, so `n - n // 2 > 0` is not taken for `n > 0`,
          which PyTorch treats otherwise.
written   The SymPy that stock PyTorch would have built. It is slow, and made only on demand.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy
from torch.fx.experimental.proxy_tensor import disable_proxy_modes_tracing
from torch.fx.experimental.sym_node import SymNode

from .. import _core
from .._errors import Error
from .._expr import Expr, Kind
from .._scope import Scope
from .._sympy import translate
from ._sympy import ADD, FLOORDIV, MAX, MIN, MUL, NEG, SUB, LeftToPyTorch, Operation, build, read

_DIVISIONS = Kind.FLOORDIV, Kind.CEILDIV, Kind.EXACTDIV, Kind.MOD, Kind.ALIGN
_NOT_POLYNOMIAL = *_DIVISIONS, Kind.MIN, Kind.MAX, Kind.ABS


class Contents(NamedTuple):
    """Of a term as written."""

    operations: frozenset[Operation]  # its divisions, minima and maxima, and MUL if not linear
    symbols: frozenset[Any]
    divisors: frozenset[Term]  # those that are not constants
    extrema: frozenset[Term]


_NOTHING = Contents(frozenset(), frozenset(), frozenset(), frozenset())


class Term:
    """An integer or a condition, with its value on the example."""

    operation: Operation | None = None  # with `operands`, how it was first written
    operands: tuple[Term, ...] = ()
    sympy: Any = None
    free_symbols: Any = None  # of that
    written: Any = None
    has_other_origins = False  # another operation gave the same outline
    age = -1  # of `replaced`

    # What the ledger has found out about `term == hint`.
    is_identity: bool | None = None
    is_known = False  # to PyTorch, without a guard
    unknown_at = -1
    is_settled = False  # by the guards
    is_loose = False  # it was settled with no guard, as stock does, and may fail at 0 or 1

    # And about an integer.
    is_divisor = False  # the guards imply that it is not 0 in eager mode
    is_positive: bool | None = None

    def __init__(self, spelling: Expr, outline: Expr, hint: int) -> None:
        self.spelling, self.outline, self.hint = spelling, outline, hint
        self.replaced = self
        self.value = None if outline.value is None else hint  # as far as stock PyTorch sees
        if self.value is not None:
            self.is_identity = self.is_known = self.is_settled = True

    def claim(self) -> Expr:
        """That a condition is as on the example."""
        return self.spelling if self.hint else ~self.spelling

    def outline_of_claim(self) -> Expr:
        return self.outline.scope.simplify(self.outline if self.hint else ~self.outline)


class Terms:
    """A trace repeats most of its operations many times, so each is done once."""

    def __init__(self, declare: Callable[[Any], tuple[Expr, int]]) -> None:
        """`declare` gives one of PyTorch's symbols as one of `self.scope`, with its example."""
        self.scope = Scope()
        self.results: dict[tuple[object, ...], Term | None] = {}
        self.symbols: dict[str, Any] = {}  # PyTorch's, by name
        self._declare = declare
        self._outlines = Scope()
        self._by_outline: dict[str, Term] = {}
        self._hidden: dict[str, Contents] = {}  # in each symbol of the outlines
        self._constants: dict[tuple[type, int], Term] = {}
        self._of_sympy: dict[Any, Term] = {}
        self._in_sympy: dict[Any, Any] = {}
        self.replacements: dict[Any, Any] = {}  # the ShapeEnv's, as last seen
        self.age = 0  # counts the changes to those of our symbols
        self._replacing: dict[Term, Term] = {}
        self._folded: dict[Term, Term] = {}
        self._has_foreign_replacement = False

    # Making terms

    def constant(self, value: int) -> Term | None:
        key = type(value), value
        if key not in self._constants and -(2**63) < value < 2**63:
            term = Term(self.scope.expr(value), self._outlines.expr(value), value)
            term.sympy = term.written = sympy.sympify(value)
            self._constants[key] = term
        return self._constants.get(key)

    def apply(self, operation: Operation, *operands: Term) -> Term | None:
        """The result, or None if it is left to PyTorch."""
        key = operation, *operands
        if key not in self.results:
            hint = None
            if all(type(term.hint) is operation.operand_type for term in operands):
                hint = operation.compute(*(term.hint for term in operands))
            try:
                fits = hint is not None and -(2**63) < hint < 2**63
                self.results[key] = self._derive(operation, operands, hint) if fits else None
            except Error:  # a coefficient past 64 bits
                self.results[key] = None
        return self.results[key]

    def _derive(self, operation: Operation, operands: tuple[Term, ...], hint: Any) -> Term | None:
        if all(term.value is not None for term in operands):
            return self.constant(hint)
        spelling = operation.build(*(term.spelling for term in operands))
        outline = operation.build(*(term.outline for term in operands))
        if type(hint) is bool:
            # Most conditions are only decided, which needs no simplifying.
            term = Term(spelling, outline, hint)
        else:
            is_polynomial = operation in (ADD, SUB, MUL, NEG)
            spelling = _core.simplify(self.scope, spelling)
            may_cancel = spelling.value is not None or operands[0] is operands[-1]
            if is_polynomial or operation is FLOORDIV or may_cancel:
                outline = _core.simplify(self._outlines, outline)
                is_polynomial = is_polynomial or not any(map(outline.find, _NOT_POLYNOMIAL))
            if outline.value is not None:
                return self.constant(hint)
            text = str(outline)
            if same := self._by_outline.get(text):
                same.has_other_origins = True
                return same
            term = Term(spelling, outline, hint)
            if not is_polynomial:
                operations, symbols, divisors, extrema = self.contents_of(outline)
                if operation in (MIN, MAX):
                    extrema |= {term}
                elif operands[1].value is None:
                    operations, divisors = operations | {MUL}, divisors | {operands[1]}
                contents = Contents(operations | {operation}, symbols, divisors, extrema)
                term.outline = self._hide(contents)
            self._by_outline[text] = self._by_outline[str(term.outline)] = term
        term.operation, term.operands = operation, operands
        return term

    def _hide(self, contents: Contents) -> Expr:
        name = f"t{len(self._hidden)}"
        self._hidden[name] = contents
        return self._outlines.symbol(name, signed=True)

    def contents_of(self, outline: Expr) -> Contents:
        has_product = outline.find(Kind.POW) or any(
            all(factor.symbols for factor in product.operands) for product in outline.find(Kind.MUL)
        )
        own = _NOTHING._replace(operations=frozenset([MUL])) if has_product else _NOTHING
        hidden = [self._hidden[str(symbol)] for symbol in outline.symbols]
        return Contents(*(frozenset().union(*sets) for sets in zip(own, *hidden, strict=True)))

    def is_polynomial(self, term: Term) -> bool:
        return self.contents_of(term.outline).operations <= {MUL}

    def has_bare_size(self, outline: Expr) -> bool:
        """Whether an input's size occurs outside every division, minimum and maximum."""
        return any(not self._hidden[str(symbol)].operations for symbol in outline.symbols)

    def from_sympy(self, theirs: Any) -> Term | None:
        """The term for one of PyTorch's expressions, or None if that is left to PyTorch."""

        def needed(term: Term | None) -> Term:
            if term is None:
                raise LeftToPyTorch
            return term

        def leaf(part: Any) -> Term:
            return needed(self.constant(part)) if isinstance(part, int) else self._symbol(part)

        try:
            return read(theirs, leaf, lambda *step: needed(self.apply(*step)), self._of_sympy)
        except (LeftToPyTorch, ZeroDivisionError):
            return None

    def _symbol(self, theirs: Any) -> Term:
        if theirs.name in self.symbols:  # another symbol of the same name
            raise LeftToPyTorch
        ours, example = self._declare(theirs)
        term = Term(ours, self._hide(_NOTHING._replace(symbols=frozenset([theirs]))), example)
        term.sympy = term.written = self.symbols[theirs.name] = theirs
        self._by_outline[str(term.outline)] = term
        return term

    # PyTorch's replacements

    def replaced(self, term: Term, env: Any) -> Term:
        """The term with each symbol that the ShapeEnv has solved for replaced."""
        if env.replacements != self.replacements:
            self._learn_replacements(env)
        if term.age != self.age:
            _each_upwards(term, lambda part: part.age == self.age, self._replace)
        return term.replaced

    def _learn_replacements(self, env: Any) -> None:
        targets = {
            self._of_sympy[symbol]: self.from_sympy(env.replace(symbol))
            for symbol in list(self.symbols.values())
            if symbol in env.replacements
        }
        replacing = {symbol: target for symbol, target in targets.items() if target}
        self._has_foreign_replacement = len(replacing) < len(targets)
        self.replacements = dict(env.replacements)
        if replacing != self._replacing:
            self._replacing = replacing
            self.age += 1

    def _replace(self, term: Term) -> None:
        operands = tuple(operand.replaced for operand in term.operands)
        if term.operation and operands != term.operands:
            term.replaced = self.apply(term.operation, *operands) or term
        else:
            term.replaced = self._replacing.get(term, term)
        term.age = self.age
        if folded := self._folded.get(term) or self._folded.get(term.replaced):
            _each_upwards(folded, lambda part: part.age == self.age, self._replace)
            term.replaced = folded.replaced

    def fold(self, extremum: Term, operand: Term) -> None:
        """Replaces a minimum or maximum from now on, in the sizes of the graph too."""
        if extremum not in self._folded:
            self._folded[extremum] = operand
            self.age += 1

    def replace_in(self, e: Expr, env: Any) -> Expr:
        """`replaced`, for a guard. A size that became a constant stays: export may not check it."""
        if env.replacements != self.replacements:
            self._learn_replacements(env)
        changes = self._replacing.items()
        pairs = [(old.spelling, new.spelling) for old, new in changes if new.value is None]
        replaced: Expr = self.scope.expr(e).substitute(pairs)
        return self.scope.simplify(replaced) if pairs else replaced

    # As SymPy

    def to_sympy(self, e: Expr) -> Any:
        def leaf(part: Expr) -> Any:
            return sympy.sympify(part.value) if part.name is None else self.symbols[part.name]

        return translate(e, build, leaf, self._in_sympy)

    def for_pytorch(self, term: Term, env: Any) -> Any:
        """The spelling, after the replacements."""
        is_variable, term = term.spelling.value is None, self.replaced(term, env)
        if is_variable and term.spelling.value is not None:
            # A constant that stock does not see is wrong in a graph that runs at another size.
            return self.as_written(term, env)
        if term.sympy is None:
            is_simplified = type(term.hint) is int
            e = term.spelling if is_simplified else self.scope.simplify(term.spelling)
            term.sympy = self.to_sympy(e)
        return env.replace(term.sympy) if self._has_foreign_replacement else term.sympy

    def as_written(self, term: Term, env: Any) -> Any:
        """Has stock PyTorch repeat the operations."""

        def repeat(part: Term) -> None:
            assert part.operation is not None
            # Many ways to write one polynomial are one term, and the first may be an odd one.
            if part.has_other_origins and self.is_polynomial(part):
                part.written = self.to_sympy(part.spelling)
                return
            nodes = (
                SymNode(each.written, env, type(each.hint), each.hint) for each in part.operands
            )
            part.written = getattr(SymNode, part.operation.name)(*nodes).expr

        if term.written is None:
            with disable_proxy_modes_tracing():
                _each_upwards(term, lambda part: part.written is not None, repeat)
        return env.replace(term.written)


def _each_upwards(root: Term, is_done: Callable[[Term], bool], do: Callable[[Term], None]) -> None:
    """Operands first, and with no recursion, since a deep model gives a deep term."""
    pending = [root]
    while pending:
        missing = [operand for operand in pending[-1].operands if not is_done(operand)]
        pending += missing
        if not missing and not is_done(term := pending.pop()):
            do(term)
