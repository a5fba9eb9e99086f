"""PyTorch's dialect of SymPy, and the operations of its SymNode that dimexpr has too."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import sympy
from torch.fx.experimental.sym_node import METHOD_TO_OPERATOR
from torch.utils._sympy import functions

from .. import _core
from .._expr import Expr, Kind
from .._sympy import build_in_sympy

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Operation:
    name: str  # of SymNode's method
    build: Callable[..., Expr]
    operand_type: type = int

    @functools.cached_property
    def compute(self) -> Callable[..., Any]:
        """The function on plain numbers, which is also what an FX graph calls."""
        return METHOD_TO_OPERATOR[self.name.rstrip("_")]  # type: ignore[no-any-return]


ADD = Operation("add", _core.add)
SUB = Operation("sub", _core.sub)
MUL = Operation("mul", _core.mul)
NEG = Operation("neg", _core.neg)
FLOORDIV = Operation("int_floordiv", _core.floordiv)
MOD = Operation("mod", _core.mod)
MIN = Operation("sym_min", _core.min)
MAX = Operation("sym_max", _core.max)
EQ = Operation("eq", _core.eq)
NE = Operation("ne", _core.ne)
LT = Operation("lt", _core.lt)
LE = Operation("le", _core.le)
GT = Operation("gt", _core.gt)
GE = Operation("ge", _core.ge)
AND = Operation("and_", _core.bit_and, bool)
OR = Operation("or_", _core.bit_or, bool)
NOT = Operation("sym_not", _core.invert, bool)

_OPERATION_OF = {
    sympy.Add: ADD,
    sympy.Mul: MUL,
    functions.FloorDiv: FLOORDIV,
    functions.CleanDiv: FLOORDIV,
    functions.Mod: MOD,
    functions.PythonMod: MOD,
    functions.Min: MIN,
    functions.Max: MAX,
    sympy.Eq: EQ,
    sympy.Ne: NE,
    sympy.Lt: LT,
    sympy.Le: LE,
    sympy.Gt: GT,
    sympy.Ge: GE,
    sympy.And: AND,
    sympy.Or: OR,
    sympy.Not: NOT,
}
DIVISIONS = functions.FloorDiv, functions.Mod, functions.PythonMod
_HIGHEST_POWER = 64


class LeftToPyTorch(Exception):
    """Of a float, a number past 64 bits, or any other part that has no counterpart here."""


def read(theirs: Any, leaf: Callable[[Any], T], apply: Callable[..., T], done: dict[Any, T]) -> T:
    """Rebuilds an expression from its leaves up: symbols, and Python's ints and bools."""
    if theirs not in done:
        if theirs.is_Symbol and theirs.is_integer:
            done[theirs] = leaf(theirs)
        elif theirs.is_Integer and abs(int(theirs)) < 2**63:
            done[theirs] = leaf(int(theirs))
        elif theirs is sympy.true or theirs is sympy.false:
            done[theirs] = leaf(bool(theirs))
        else:
            operation, parts = _take_apart(theirs)
            operands = [read(part, leaf, apply, done) for part in parts]
            done[theirs] = (
                apply(NOT, *operands)
                if operation is NOT
                else functools.reduce(functools.partial(apply, operation), operands)
            )
    return done[theirs]


def _take_apart(theirs: Any) -> tuple[Operation, tuple[Any, ...]]:
    if theirs.is_Pow and theirs.exp.is_Integer and 0 < theirs.exp <= _HIGHEST_POWER:
        return MUL, (theirs.base,) * int(theirs.exp)
    if type(theirs) not in _OPERATION_OF:
        raise LeftToPyTorch
    return _OPERATION_OF[type(theirs)], theirs.args


def finite(end: Any) -> int | None:
    """An end of one of PyTorch's ranges, if it has one within 64 bits."""
    return int(end) if getattr(end, "is_Integer", False) and abs(end) < 2**63 else None


def assumed_low(symbol: Any, env: Any) -> int | None:
    """The least value that a trace reckons with. SymPy's own assumption may be above the range."""
    low = env.var_to_range[symbol].lower
    return finite(max(low, sympy.S.One) if symbol.is_positive else low)


def examples_of(env: Any) -> Any:
    """Of the symbols that have one. PyTorch 2.10 has the shorter name."""
    return env.backed_var_to_val if hasattr(env, "backed_var_to_val") else env.var_to_val


def dim_name(symbol: Any, env: Any) -> str | None:
    """The name of the Dim that a symbol was made for. One that is no axis has it as its source."""
    sources = (source.name for source in env.var_to_sources.get(symbol, ()))
    names = (env.source_name_to_debug_name.get(source, source) for source in sources)
    return next((name for name in names if name.isidentifier()), None)


def _as_written(function: Any) -> Any:
    """Builds with no rewriting, which is slow, and takes every size to be positive."""

    def build(*operands: Any) -> Any:
        return function(*operands, evaluate=all(operand.is_Number for operand in operands))

    return build


_floordiv = _as_written(functions.FloorDiv)
_mod = _as_written(functions.Mod)
_python_mod = _as_written(functions.PythonMod)
_max = _as_written(functions.Max)

_PLAIN: dict[Kind, Any] = {
    Kind.ADD: operator.add,
    Kind.SUB: operator.sub,
    Kind.MUL: operator.mul,
    Kind.NEG: operator.neg,
    Kind.POW: lambda a, b: a**b if b.is_Integer else functions.PowByNatural(a, b),
    Kind.FLOORDIV: _floordiv,
    Kind.EXACTDIV: _floordiv,
    Kind.MIN: _as_written(functions.Min),
    Kind.MAX: _max,
    Kind.ABS: lambda a: _max(a, -a),
    Kind.EQ: _as_written(sympy.Eq),
    Kind.NE: _as_written(sympy.Ne),
    Kind.LT: _as_written(sympy.Lt),
    Kind.LE: _as_written(sympy.Le),
    Kind.GT: _as_written(sympy.Gt),
    Kind.GE: _as_written(sympy.Ge),
    Kind.AND: sympy.And,
    Kind.OR: sympy.Or,
    Kind.NOT: sympy.Not,
}


def build(e: Expr, *operands: Any) -> Any:
    """The root of `e`, over operands that are SymPy's already."""
    kind, settle = e.kind, e.scope.settle
    if kind is Kind.SELECT:
        return build_in_sympy(e, *operands)
    if kind not in (Kind.MOD, Kind.CEILDIV, Kind.ALIGN):
        return _PLAIN[kind](*operands)
    (a, b), (dividend, divisor) = operands, e.operands
    if kind is Kind.MOD:
        # PyTorch's Mod is only for operands that are not negative.
        return (_mod if settle((dividend >= 0) & (divisor > 0)) else _python_mod)(a, b)
    rounded_up = _floordiv(a + b - 1, b) if settle(divisor > 0) else -_floordiv(-a, b)
    return rounded_up if kind is Kind.CEILDIV else rounded_up * b
