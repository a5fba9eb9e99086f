"""The operators that Python has no symbol for. Given only plain numbers, each returns one."""

import functools
from collections.abc import Iterable
from typing import Any

from . import _core
from ._errors import Code, make_error
from ._expr import Expr, Kind, Number, Shape, as_in_python, refuse_fraction_beside_float

_EXTREMES = {"min": (_core.min, _core.list_min), "max": (_core.max, _core.list_max)}


def _extreme(name: str, operands: tuple[Any, ...], default: Number | None) -> Any:
    of_two, of_list = _EXTREMES[name]
    items = operands[0] if len(operands) == 1 else operands
    refusal = f"{name} needs at least one value"
    if isinstance(items, Shape):
        extreme, has_any = of_list(items), items.ndim >= 1
        if default is not None:
            return _core.select(has_any, extreme, default)
        items.scope.require(has_any, refusal)
        return extreme
    if items := tuple(items):
        if _core.are_plain(items):
            return functools.reduce(of_two, items)
        extreme = items[0]
        for item in items[1:]:
            refuse_fraction_beside_float(extreme, item)
            extreme = as_in_python(of_two(extreme, item), extreme, item)
        return extreme
    if default is None:
        raise make_error(Code.ARGUMENT, refusal)
    return default


def min(*operands: Number | Iterable[Number], default: Number | None = None) -> Any:
    """Like the built-in, but it stays symbolic where that would have to decide."""
    return _extreme("min", operands, default)


def max(*operands: Number | Iterable[Number], default: Number | None = None) -> Any:
    """Like the built-in, but it stays symbolic where that would have to decide."""
    return _extreme("max", operands, default)


def sum(values: Iterable[Number], /) -> Any:
    """Like the built-in, but a shape's rank need not be known."""
    if isinstance(values, Shape):
        return _core.list_sum(values)
    terms = tuple(values)
    return as_in_python(_core.fold(Kind.ADD, 0, terms), *terms)


def prod(values: Iterable[Number], /) -> Any:
    """Like `math.prod`, but a shape's rank need not be known."""
    if isinstance(values, Shape):
        return _core.list_product(values)
    factors = tuple(values)
    return as_in_python(_core.fold(Kind.MUL, 1, factors), *factors)


def ceildiv(a: Number, b: Number, /) -> Any:
    """`a / b`, rounded up."""
    return as_in_python(_core.ceildiv(a, b), a, b)


def exactdiv(a: Number, b: Number, /) -> Any:
    """The integer `a / b`. A remainder is an error."""
    return as_in_python(_core.exactdiv(a, b), a, b)


def align(a: Number, multiple: Number, /) -> Any:
    """The least multiple of `multiple` that is `a` or more."""
    return as_in_python(_core.align(a, multiple), a, multiple)


def where(condition: Expr | bool, a: Number, b: Number, /) -> Any:
    """`a if condition else b`, without deciding the condition."""
    refuse_fraction_beside_float(a, b)
    return as_in_python(_core.select(condition, a, b), a, b)


def gcd(*integers: Number) -> Any:
    """Like `math.gcd`."""
    return functools.reduce(_core.gcd, integers if len(integers) > 1 else (0, *integers))


def lcm(*integers: Number) -> Any:
    """Like `math.lcm`."""
    return functools.reduce(_core.lcm, integers if len(integers) > 1 else (1, *integers))


def isqrt(a: Number, /) -> Any:
    """Like `math.isqrt`."""
    return _core.isqrt(a)


def floor_log2(a: Number, /) -> Any:
    """`floor(log2(a))`, exactly."""
    return _core.floor_log2(a)


def ceil_log2(a: Number, /) -> Any:
    """`ceil(log2(a))`, exactly."""
    return _core.ceil_log2(a)


def next_power_of_2(a: Number, /) -> Any:
    """The least power of 2 that is at least `a`, or 0 if `a` is not positive."""
    return _core.next_power_of_2(a)


def sqrt(a: Number, /) -> Any:
    """Like `math.sqrt`: a double, and so always an expression."""
    return _core.sqrt(a)


def float64(a: Number, /) -> Any:
    """The nearest double, as `float(a)` would give."""
    return _core.to_float(a)


def float32(a: Number, /) -> Any:
    """The nearest single. As in NumPy 2, an int or a float beside it takes on its precision."""
    return _core.float32(a)


def whole(a: Number, /) -> Any:
    """The integer that a number must be. It is an error if it has a fraction."""
    return _core.whole(a)
