"""To and from SymPy, which is imported only when one of these is called."""

from __future__ import annotations

import functools
import operator
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import Code, OperandError, make_error
from ._expr import Expr, Kind, Shape
from ._scope import Operand, Scope, parse

if TYPE_CHECKING:
    import sympy

_LEAVES = Kind.SYMBOL, Kind.DIM, Kind.RANK, Kind.NUMEL

# An axis of an input or a tensor is a symbol there, named as it prints here. The name of an input
# comes before it, as in `x:in0.d1`, since two scopes may have different inputs in one place.
_AXIS = re.compile(
    r"(?:(?P<input>.+):(?=in))?(?P<axis>(in\d+|tensor\(\d+\))\.(d\d+|shape\[-\d+\]|rank|numel))"
)


@functools.cache
def _builders() -> Mapping[Kind, Callable[..., Any]]:
    """How SymPy writes each operator that `Scope.lower` leaves."""
    import sympy

    def select(condition: Any, a: Any, b: Any) -> Any:
        if isinstance(a, sympy.Expr):
            return sympy.Piecewise((a, condition), (b, True))
        return (condition & a) | (~condition & b)

    # SymPy's own rewriting of nested quotients and remainders changes some of their values.
    def rounded(rounding: Any, quotient: Any) -> Any:
        return rounding(quotient, evaluate=quotient.is_number)

    return {
        Kind.ADD: operator.add,
        Kind.SUB: operator.sub,
        Kind.MUL: operator.mul,
        Kind.FLOORDIV: lambda a, b: rounded(sympy.floor, a / b),
        Kind.CEILDIV: lambda a, b: rounded(sympy.ceiling, a / b),
        Kind.ALIGN: lambda a, b: rounded(sympy.ceiling, a / b) * b,
        Kind.MOD: lambda a, b: sympy.Mod(a, b, evaluate=a.is_number and b.is_number),
        Kind.EXACTDIV: operator.truediv,
        Kind.POW: operator.pow,
        Kind.MIN: sympy.Min,
        Kind.MAX: sympy.Max,
        Kind.EQ: sympy.Eq,
        Kind.NE: sympy.Ne,
        Kind.LT: sympy.Lt,
        Kind.LE: sympy.Le,
        Kind.GT: sympy.Gt,
        Kind.GE: sympy.Ge,
        Kind.AND: sympy.And,
        Kind.OR: sympy.Or,
        Kind.NOT: sympy.Not,
        Kind.NEG: operator.neg,
        Kind.ABS: sympy.Abs,
        Kind.SELECT: select,
    }


def build_in_sympy(e: Expr, *operands: Any) -> Any:
    """The root of `e`, over operands that are SymPy's already."""
    return _builders()[e.kind](*operands)


def translate(
    root: Expr, build: Callable[..., Any], leaf: Callable[[Expr], Any], done: dict[Any, Any]
) -> Any:
    """Rebuilds a lowered expression from its leaves up. `done` has each finished part, by key."""

    def result(e: Expr) -> Any:
        return done.get(e.key) if e.value is None else leaf(e)

    pending = [root]
    while pending:
        e = pending[-1]
        if result(e) is not None:
            pending.pop()
        elif e.kind in _LEAVES:
            done[e.key] = leaf(e)
        else:
            operands = [result(operand) for operand in e.operands]
            missing = [
                part for part, built in zip(e.operands, operands, strict=True) if built is None
            ]
            pending += missing
            if not missing:
                done[e.key] = build(e, *operands)
    return result(root)


def to_sympy(e: Operand) -> Any:
    """An expression as SymPy's, over integer symbols of the same names, or a tuple of them."""
    import sympy

    if isinstance(e, (tuple, list, Shape)):
        return tuple(to_sympy(size) for size in e)
    scope = e.scope if isinstance(e, Expr) else _core.implicit_scope()

    def leaf(part: Expr) -> Any:
        if part.value is not None:
            return sympy.sympify(part.value)
        sign = {} if part.is_signed else {"nonnegative": True}
        names = [*filter(None, map(_core.name_of, part.find(Kind.INPUT))), part.name or str(part)]
        return sympy.Symbol(":".join(names), integer=True, **sign)

    e = scope.expr(e)
    try:
        lowered = scope.lower(e)
    except OperandError as error:
        raise make_error(Code.TYPE, f"SymPy has no exact form of `{e!r}`") from error
    return translate(lowered, build_in_sympy, leaf, {})


def sympy_text(e: sympy.Basic, name_of: Callable[[sympy.Symbol], str]) -> str:
    """The expression in our language, which reads what SymPy and PyTorch's functions print."""
    from sympy.printing.str import StrPrinter

    class Printer(StrPrinter):  # type: ignore[misc]
        def _print_Symbol(self, symbol: sympy.Symbol) -> str:
            return name_of(symbol)

        _print_Dummy = _print_Symbol

        # Our exponents are never negative.
        def _print_Pow(self, power: sympy.Pow, rational: bool = False) -> str:
            if power.exp.is_negative:
                return f"(1/({self._print(power.base)})**({self._print(-power.exp)}))"
            return str(super()._print_Pow(power, rational))

        # Our `^` is a power.
        def _print_Xor(self, xor: sympy.Xor) -> str:
            operands = (f"({self._print(operand)})" for operand in xor.args)
            return functools.reduce("({} != {})".format, operands)

        def _print_Float(self, number: sympy.Float) -> str:
            return repr(float(number))

    # Printed, `pi` or `oo` would be read as a symbol.
    for atom in e.atoms():
        if not (atom.is_Symbol or atom.is_Rational or atom.is_Float or atom.is_Boolean):
            raise make_error(Code.TYPE, f"SymPy's `{atom}` is no integer, fraction or float")
    return str(Printer({"order": "none"}).doprint(e))


def from_sympy(e: Any, scope: Scope | None = None) -> Any:
    """SymPy's expression as ours, or a tuple of them. PyTorch's functions are understood too.

    Every symbol is an integer. One that SymPy does not know to be nonnegative is signed, unless
    the scope has met its name. That one is positive becomes a fact.
    """
    import sympy

    home = _core.implicit_scope() if scope is None else scope
    if isinstance(e, (tuple, list, sympy.Tuple)):
        return tuple(from_sympy(element, home) for element in e)

    @functools.cache
    def name_of(symbol: sympy.Symbol) -> str:
        if match := _AXIS.fullmatch(symbol.name):
            axis = parse(match["axis"])
            if match["input"]:
                _core.set_input_name(axis.scope, axis.operands[0].id, match["input"])
            return str(home.expr(axis))
        # Two dummies may have one name.
        name = f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else symbol.name
        home.symbol(name, signed=not symbol.is_nonnegative and name not in home)
        if symbol.is_positive:
            home.require(home.symbol(name) >= 1, "SymPy")
        return str(home.symbol(name))

    return home.parse(sympy_text(sympy.sympify(e, strict=True), name_of))
