"""Symbolic tensor shapes: compile, evaluate, simplify and prove them.

>>> import dimexpr
>>> dimexpr.compile("in0.d0 * in0.d1 // 2")((3, 4))
6
>>> scope = dimexpr.Scope()
>>> scope.simplify(scope.symbol("n") // 4 // 2)
n // 8
"""

from types import ModuleType
from typing import TYPE_CHECKING

from . import _core, _errors, _expr, dims
from ._errors import (
    Code,
    DivisionError,
    Error,
    InvalidError,
    MissError,
    OperandError,
    OutOfMemoryError,
    OutOfRangeError,
    Span,
    TooLargeError,
    UndecidedError,
    UnknownNameError,
)
from ._expr import Condition, Expr, Kind, Precision, Shape, ShapeLike, Size, Sizes, Strides, Type
from ._functions import (
    align,
    ceil_log2,
    ceildiv,
    exactdiv,
    float32,
    float64,
    floor_log2,
    gcd,
    isqrt,
    lcm,
    max,
    min,
    next_power_of_2,
    prod,
    sqrt,
    sum,
    where,
    whole,
)
from ._program import Program, compile, load
from ._records import Bounds, Guard, GuardKind, Port, Truth
from ._scope import Scope, parse
from ._shapes import (
    array_split,
    broadcast,
    concat,
    coordinates,
    einsum,
    expand,
    flatten,
    is_channels_last,
    is_contiguous,
    is_fortran_contiguous,
    is_non_overlapping_and_dense,
    is_pitched,
    matmul,
    offset,
    pad,
    permute,
    rearrange,
    reduce,
    repeat,
    reshape,
    same_padding,
    slice,
    squeeze,
    stack,
    strides,
    tile,
    transpose,
    unsqueeze,
    view_strides,
    window,
    window_transposed,
)

if TYPE_CHECKING:
    from . import memory as memory
    from . import onnx as onnx
    from . import torch as torch
    from ._answers import Proof, SizeRule
    from ._labels import Extent, Point, Region
    from ._layout import Layout, Rule
    from ._sympy import from_sympy, to_sympy

__version__: str = _core.version

__all__ = [
    "Bounds",
    "Code",
    "Condition",
    "DivisionError",
    "Error",
    "Expr",
    "Extent",
    "Guard",
    "GuardKind",
    "InvalidError",
    "Kind",
    "Layout",
    "MissError",
    "OperandError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "Point",
    "Port",
    "Precision",
    "Program",
    "Proof",
    "Region",
    "Rule",
    "Scope",
    "Shape",
    "ShapeLike",
    "Size",
    "SizeRule",
    "Sizes",
    "Span",
    "Strides",
    "TooLargeError",
    "Truth",
    "Type",
    "UndecidedError",
    "UnknownNameError",
    "align",
    "array_split",
    "broadcast",
    "ceil_log2",
    "ceildiv",
    "compile",
    "concat",
    "coordinates",
    "dims",
    "einsum",
    "exactdiv",
    "expand",
    "flatten",
    "float32",
    "float64",
    "floor_log2",
    "from_sympy",
    "gcd",
    "is_channels_last",
    "is_contiguous",
    "is_fortran_contiguous",
    "is_non_overlapping_and_dense",
    "is_pitched",
    "isqrt",
    "lcm",
    "load",
    "matmul",
    "max",
    "min",
    "next_power_of_2",
    "offset",
    "pad",
    "parse",
    "permute",
    "prod",
    "rearrange",
    "reduce",
    "repeat",
    "reshape",
    "same_padding",
    "slice",
    "sqrt",
    "squeeze",
    "stack",
    "strides",
    "sum",
    "tile",
    "to_sympy",
    "transpose",
    "unsqueeze",
    "view_strides",
    "where",
    "whole",
    "window",
    "window_transposed",
]

_core.register_classes(
    Scope, Expr, Shape, Strides, Program, _errors.error_from_fields, _expr.as_operand
)

# What is loaded at its first use, and from which module. With what they need of the standard
# library, these take longer to import than all the rest.
_HOMES = {
    "memory": "memory",
    "onnx": "onnx",
    "torch": "torch",
    **dict.fromkeys(("Proof", "SizeRule"), "_answers"),
    **dict.fromkeys(("Extent", "Point", "Region"), "_labels"),
    **dict.fromkeys(("Layout", "Rule"), "_layout"),
    **dict.fromkeys(("from_sympy", "to_sympy"), "_sympy"),
}


def _publish(name: str) -> None:
    """A pickle names a class or a function by its module, and only this one is permanent.

    A class that is loaded later sets its own `__module__`, as an instance may come before its name.
    """
    value = globals()[name]
    if type(value) is not ModuleType and getattr(value, "__name__", "") == name:
        value.__module__ = __name__


if not TYPE_CHECKING:  # a checker would then take any name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        home = import_module(f".{_HOMES[name]}", __name__)
        globals()[name] = home if name == _HOMES[name] else getattr(home, name)
        _publish(name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})


for _name in globals().keys() & __all__:
    _publish(_name)
