"""PyTorch's dialect of SymPy."""

import operator
from typing import Any

import sympy
from torch.utils._sympy import functions

from .._expr import Expr, Kind
from .._sympy import build_in_sympy

_INTEGER_PARTS = (
    sympy.Integer,
    sympy.Symbol,
    sympy.Add,
    sympy.Mul,
    sympy.Rel,
    sympy.And,
    sympy.Or,
    sympy.Not,
    sympy.logic.boolalg.BooleanAtom,
    functions.FloorDiv,
    functions.Mod,
    functions.PythonMod,
    functions.Min,
    functions.Max,
)


def is_integer_arithmetic(e: sympy.Basic) -> bool:
    """Whether no part of `e` is a float, a fraction, or a function that is left to PyTorch."""
    return all(
        isinstance(part, _INTEGER_PARTS) or (part.is_Pow and part.exp.is_Integer and part.exp > 0)
        for part in sympy.preorder_traversal(e)
    )


def has_product(e: sympy.Basic) -> bool:
    """Whether `e` multiplies two things that are not numbers."""
    return any(sum(not factor.is_Number for factor in part.args) > 1 for part in e.atoms(sympy.Mul))


def _as_written(function: Any) -> Any:
    """Builds with no rewriting, which is where SymPy's time goes."""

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
