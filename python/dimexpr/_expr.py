"""Expressions: numbers, conditions and shapes that are not known yet."""

from __future__ import annotations

import enum
import numbers
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import (
    TYPE_CHECKING,
    Any,
    Protocol,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

from . import _core
from ._errors import Code, Error, make_error

if TYPE_CHECKING:
    import sympy
    from typing_extensions import Self


class Type(enum.IntEnum):
    """What an expression's value is."""

    INTEGER = 1
    FRACTION = 2
    CONDITION = 3
    LIST = 4


class Precision(enum.IntEnum):
    """How a number is computed. A float is of Type.FRACTION, unless it is plainly whole."""

    EXACT = 0
    DOUBLE = 1
    SINGLE = 2


class Kind(enum.IntEnum):
    """What the root of an expression is. `Scope.lower` leaves only those up to SELECT."""

    CONSTANT = 1
    BOOLEAN = 2
    SYMBOL = 3
    INPUT = 4
    TENSOR = 5
    DIM = 6
    RANK = 7
    NUMEL = 8
    ADD = 9
    SUB = 10
    MUL = 11
    FLOORDIV = 12
    MOD = 13
    CEILDIV = 14
    EXACTDIV = 15
    ALIGN = 16
    POW = 17
    MIN = 18
    MAX = 19
    EQ = 20
    NE = 21
    LT = 22
    LE = 23
    GT = 24
    GE = 25
    AND = 26
    OR = 27
    NOT = 28
    NEG = 29
    ABS = 30
    SELECT = 31
    LIST = 32
    STRIDES = 33
    HOLE = 34
    DIV = 35
    FLOOR = 36
    CEIL = 37
    TRUNC = 38
    INVERT = 39
    SAME_TRUTH = 40
    DIFFERENT_TRUTH = 41
    SHIFT_LEFT = 42
    SHIFT_RIGHT = 43
    BIT_AND = 44
    BIT_OR = 45
    BIT_XOR = 46
    GCD = 47
    LCM = 48
    ISQRT = 49
    FLOOR_LOG2 = 50
    CEIL_LOG2 = 51
    NEXT_POWER_OF_2 = 52
    FLOAT = 53
    TO_DOUBLE = 54
    TO_SINGLE = 55
    SQRT = 56
    ROUND = 57
    WHOLE = 58
    TRUE_DIV = 59
    NARROW = 60
    FLOAT_ADD = 61
    FLOAT_SUB = 62
    FLOAT_MUL = 63
    FLOAT_DIV = 64
    FLOAT_FLOORDIV = 65
    SINGLE_FLOORDIV = 66
    FLOAT_MOD = 67
    FLOAT_POW = 68
    LIST_JOIN = 69
    LIST_SLICE = 70
    LIST_EQ = 71
    LIST_PRODUCT = 72
    LIST_SUM = 73
    LIST_MAX = 74
    LIST_MIN = 75
    NUMPY_DOUBLE = 76


# Each by its number, since calling an enumeration is slow.
TYPES = {member.value: member for member in Type}
_KINDS = {member.value: member for member in Kind}
_PRECISIONS = {member.value: member for member in Precision}


def origin_of_caller() -> str:
    """The file and line of the nearest caller outside this package."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    file_name = frame.f_code.co_filename
    if not file_name.isascii():
        file_name = file_name.encode(errors="backslashreplace").decode()
    return f"{file_name}:{frame.f_lineno}"


class Node(_core.Node):
    """What Expr and Shape share. Both are immutable."""

    __slots__ = ()
    __array_ufunc__ = None  # NumPy's scalars then leave `scalar + e` to us

    @property
    def kind(self) -> Kind:
        """The operator at the root."""
        return _KINDS[_core.kind_of(self)]

    @property
    def type(self) -> Type:
        return TYPES[_core.type_of(self)]

    @property
    def operands(self) -> tuple[Any, ...]:
        """The operands of the root."""
        return self._typed_as_parts(_core.operands(self))

    @property
    def symbols(self) -> tuple[Expr, ...]:
        """The distinct symbols, in the order that they are written."""
        return self.find(Kind.SYMBOL)

    def find(self, kind: Kind) -> tuple[Any, ...]:
        """The distinct parts of one kind, in the order that they are written."""
        parts = _core.find(self, kind)
        return parts if kind == Kind.SYMBOL else self._typed_as_parts(parts)

    def _typed_as_parts(self, parts: tuple[Any, ...]) -> tuple[Any, ...]:
        """It is not known which of them has the whole's NumPy integer, so each may."""
        if not _core.has_numpy_integer(self):
            return parts
        return tuple(keeping_numpy_type(part, self) for part in parts)

    def substitute(
        self,
        replacements: Mapping[Any, object] | Iterable[tuple[Any, object]] = (),
        /,
        **named: object,
    ) -> Any:
        """Replaces parts, all at once: `e.substitute({n: m + 1})` or `e.substitute(n=4)`.

        A traced size is no key, so give it in a pair: `e.substitute([(x[0], 4)])`.
        """
        given = replacements.items() if isinstance(replacements, Mapping) else replacements or ()
        pairs: list[object] = []
        for old, new in (*given, *named.items()):
            pairs += _core.symbol(self.scope, old) if isinstance(old, str) else old, new
        return keeping_numpy_type(_core.substitute(self.scope, self, pairs), self)

    def is_same(self, other: object) -> bool:
        """Whether both are written the same, of names that mean the same, in whichever scopes.

        `a + b` and `b + a` are not, and nor is what two scopes trace.
        """
        if not isinstance(other, Node):
            return False
        if other.scope is self.scope:
            return _core.is_same(self, other)
        if _core.hash(self) != _core.hash(other) or self._stored() != other._stored():
            return False
        return (
            _core.is_implicit(self.scope)
            or _core.is_implicit(other.scope)
            or not (self.find(Kind.TENSOR) or _core.is_traced(self) or _core.is_traced(other))
        )

    @property
    def key(self) -> Key:
        """What stands for it in a dict or a set, even if it is traced."""
        return Key(self)

    def __str__(self) -> str:
        return _core.print(self)

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def __repr__(self) -> str:
        # Unfolding a graph that shares much could take millions of characters.
        shared = _core.print_shared(self)
        return shared if shared.count("\n") > _MOST_UNFOLDED_LINES else str(self)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _stored(self) -> tuple[str, dict[int, str]]:
        """Its text, with the signs of its symbols, and the names of its inputs."""
        e: Node = self
        if _core.is_implicit(self.scope):  # what its text bound is put in
            joined = _core.copy(_core.implicit_scope(), self)
            e = joined if isinstance(joined, Node) else self
        text = _core.print_shared(e)
        if signed := [str(symbol) for symbol in e.symbols if symbol.is_signed]:
            text += f"\ngiven signed({', '.join(signed)})"
        return text, {x.id: name for x in e.find(Kind.INPUT) if (name := _core.name_of(x))}

    def __reduce__(self) -> tuple[object, ...]:
        from . import parse

        text, input_names = self._stored()
        state: dict[int | str, Any] = dict(input_names.items())
        if examples := self._tensor_examples():
            state["tensors"] = examples
        if _core.has_numpy_integer(self):
            state["has_numpy_integer"] = True
        return parse, (text,), state or None

    def __setstate__(self, state: dict[int | str, Any]) -> None:
        for key, value in state.items():
            if isinstance(key, int):
                _core.set_input_name(self.scope, key, value)
        for id, example in state.get("tensors", {}).items():
            self.scope.tensor(id, example)
        if state.get("has_numpy_integer"):
            _core.note_numpy_integer(self)

    def _tensor_examples(self) -> dict[int, tuple[int | None, ...]]:
        """What tells each of its traced tensors from one of the same id in another scope."""
        scope = self.scope

        def example(size: Expr) -> int | None:
            try:
                return scope.example(size)
            except Error:
                return None

        return {
            tensor.id: tuple(example(tensor[axis]) for axis in range(rank))
            for tensor in self.find(Kind.TENSOR)
            if (rank := example(tensor.ndim)) is not None
        }


class Key:
    """An expression that hashes and compares by `is_same`, and so never decides anything."""

    __slots__ = ("expression",)

    def __init__(self, expression: Any) -> None:
        self.expression = expression

    def __hash__(self) -> int:
        return _core.hash(self.expression)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Key) and self.expression.is_same(other.expression)

    def __repr__(self) -> str:
        return f"Key({self.expression!r})"


_Result = TypeVar("_Result")
_NUMBERS = Type.INTEGER, Type.FRACTION
_FIRST, _LAST = -(2**63), 2**63 - 1
_MOST_UNFOLDED_LINES = 10
_LARGEST_PLAIN_RATIO = 2**20  # of a float such as 0.5, which is compared as a Fraction


def _value_of(node: Node) -> int | float | None:
    is_constant, value = _core.get_constant(node)
    if is_constant:
        return value
    is_decimal, decimal = _core.get_float(node)
    return decimal if is_decimal else None


def _as_number(value: object) -> object:
    """`value` as an operand of arithmetic, or None if it is no number."""
    if isinstance(value, (Expr, int, float)):
        return value
    is_scalar = isinstance(value, numbers.Real) or getattr(value, "shape", None) == ()
    if is_scalar or (hasattr(value, "__index__") and not hasattr(value, "shape")):
        return as_operand(value, is_element=True)
    return None


def _not_comparable(other: object) -> Any:
    """Python takes NotImplemented from `==` for False, which an array or a number may not be."""
    if isinstance(other, numbers.Number) or hasattr(other, "__array__"):
        raise make_error(
            Code.TYPE,
            f"cannot compare an expression with {type(other).__name__}: "
            "compare it with ints, as in `a.tolist()`",
        )
    return NotImplemented


def _promoted(value: Any, precision: Precision) -> object:
    """NumPy takes an integer of its own for a float64 beside a float, unless a single holds it."""
    dtype = getattr(value, "dtype", None)
    if precision is Precision.EXACT or getattr(dtype, "kind", None) not in ("i", "u"):
        return value
    is_held = precision is Precision.SINGLE and _is_narrow_integer(value)
    return value if is_held or value.shape != () else value.astype("float64")[()]


def _is_narrow_integer(value: Any) -> bool:
    """Whether it is one of NumPy's that a single holds."""
    return _has_numpy_integer(value) and value.itemsize < 4


def _beside(e: Expr, value: object) -> object:
    """`_as_number`, where a bool beside a number is 0 or 1, as in Python."""
    if hasattr(value, "dtype"):
        if _is_narrow_integer(value) and _may_pick(e, Precision.SINGLE):
            raise _unknown_promotion(value, e)
        value = _promoted(value, e.precision)
    number = _as_number(value)
    return int(number) if isinstance(number, bool) and e.type is not Type.CONDITION else number


def _has_numpy_integer(value: object) -> bool:
    if isinstance(value, Expr):
        return _core.has_numpy_integer(value)
    return getattr(getattr(value, "dtype", None), "kind", None) in ("i", "u")


def _may_pick(value: object, precision: Precision) -> bool:
    """Whether a double may be of another precision at some sizes, as `max(n, 0.7)` is an int."""
    return (
        isinstance(value, Expr)
        and value.precision is Precision.DOUBLE
        and any(
            pick.precision is Precision.DOUBLE and operand.precision is precision
            for kind in (Kind.MIN, Kind.MAX, Kind.SELECT)
            for pick in value.find(kind)
            for operand in pick.operands[-2:]
        )
    )


def _may_be_single(value: object) -> bool:
    if isinstance(value, Expr):
        return value.precision is Precision.SINGLE or _may_pick(value, Precision.SINGLE)
    return str(getattr(value, "dtype", "")) == "float32"


def _unknown_promotion(integer: object, single: object) -> Exception:
    return make_error(
        Code.TYPE,
        f"`{integer}` has one of NumPy's integers in it, which may make a double of `{single}`: "
        "use Python's int to compute in singles, or numpy.float64 for doubles",
    )


def as_in_python(result: _Result, *operands: object) -> _Result:
    """The result of an operator, unless Python could compute it in another precision."""
    if not isinstance(result, Expr) or _core.are_plain(operands):
        return result
    if integers := [x for x in operands if _has_numpy_integer(x)]:
        if singles := [x for x in operands if _may_be_single(x)]:
            raise _unknown_promotion(integers[0], singles[0])
        if result.type is not Type.CONDITION:
            _core.note_numpy_integer(result)
    if any(map(_is_fraction, operands)):
        for x in operands:
            if _may_pick(x, Precision.EXACT):
                raise make_error(
                    Code.TYPE,
                    f"`{x}` may be an int or a float, so a fraction beside it may stay exact or "
                    "round: make its floats Fractions, or round the fraction with dimexpr.float64",
                )
    return result


def keeping_numpy_type(result: _Result, original: object) -> _Result:
    """Another form of `original`, which would be one of NumPy's numbers if that would."""
    if _core.is_plain(original):
        return result
    if isinstance(result, tuple) and isinstance(original, (tuple, list)):
        for element, original_element in zip(result, original, strict=False):
            keeping_numpy_type(element, original_element)
    elif _has_numpy_integer(original) and getattr(result, "type", None) in _NUMBERS:
        _core.note_numpy_integer(result)
    return result


def _checked(result: Expr, e: Expr, other: object, number: object) -> Expr:
    """`as_in_python` for `_beside(e, other)`, which is promoted already if `e` is a float."""
    if _core.is_plain(e) and _core.is_plain(other):
        return result
    return as_in_python(result, e, other if e.precision is Precision.EXACT else number)


def _binary(build: Callable[[Any, Any], Expr]) -> Callable[[Expr, Number], Expr]:
    def method(self: Expr, other: Number) -> Expr:
        number = other if type(other) is int or type(other) is Expr else _beside(self, other)
        return (
            NotImplemented if number is None else _checked(build(self, number), self, other, number)
        )

    return method


def _reflected(build: Callable[[Any, Any], Expr]) -> Callable[[Expr, Number], Expr]:
    def method(self: Expr, other: Number) -> Expr:
        number = other if type(other) is int else _beside(self, other)
        return (
            NotImplemented if number is None else _checked(build(number, self), self, other, number)
        )

    return method


def _is_fraction(value: object) -> bool:
    if isinstance(value, Expr):
        return value.type is Type.FRACTION and value.precision is Precision.EXACT
    return isinstance(value, numbers.Rational) and not isinstance(value, numbers.Integral)


def _is_float(value: object) -> bool:
    if isinstance(value, Expr):
        return value.precision is not Precision.EXACT
    return isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)


def refuse_fraction_beside_float(a: object, b: object) -> None:
    """Python compares or picks such a fraction exactly, where the library would round it."""
    if type(b) is int or _core.are_plain((a, b)):
        return
    if (_is_fraction(a) and _is_float(b)) or (_is_fraction(b) and _is_float(a)):
        raise make_error(
            Code.TYPE,
            f"cannot compare or choose between `{a}` and `{b}`, as one is a fraction and one a "
            "float: make both Fractions, or round the fraction with dimexpr.float64",
        )


def _comparison(
    build: Callable[[Any, Any], Expr], compare: Callable[[Any, Any], bool]
) -> Callable[[Any, Any], Expr]:
    """Every number compares with an infinity, such as a missing bound, as 0 does."""

    def build_or_settle(e: Expr, other: object) -> Expr:
        if isinstance(other, float) and not abs(other) < float("inf"):
            return e._truth(compare(0, other))
        if isinstance(other, float) and _is_fraction(e):
            numerator, denominator = other.as_integer_ratio()
            if max(abs(numerator), denominator) <= _LARGEST_PLAIN_RATIO:
                from fractions import Fraction

                return build(e, Fraction(numerator, denominator))
        refuse_fraction_beside_float(e, other)
        return build(e, other)

    return build_or_settle


_eq, _ne = _comparison(_core.eq, operator.eq), _comparison(_core.ne, operator.ne)


def _divide(a: object, b: object) -> Expr:
    """As in Python, a quotient is a float unless an operand is a Fraction."""
    has_fraction = _is_fraction(a) or _is_fraction(b)
    return _core.div(a, b) if has_fraction else _core.true_div(a, b)


_quotient, _reflected_quotient = _binary(_divide), _reflected(_divide)


def _beside_division(e: Expr, value: Number) -> Number:
    """A quotient of integers is a float, and so NumPy's if either is."""
    is_integer = e.type is Type.INTEGER and e.precision is Precision.EXACT
    return cast("Number", _promoted(value, Precision.DOUBLE)) if is_integer else value


class Expr(Node):
    """A number or a condition, with Python's operators and Python's meaning for them.

    `&`, `|` and `~` join conditions, since `and`, `or` and `not` ask for their truth at once.
    """

    __slots__ = ()

    # The extension takes the commonest operators by itself, where the operands are plain.
    __add__, __radd__ = _binary(_core.add), _reflected(_core.add)
    __sub__, __rsub__ = _binary(_core.sub), _reflected(_core.sub)
    __mul__, __rmul__ = _binary(_core.mul), _reflected(_core.mul)
    __floordiv__, __rfloordiv__ = _binary(_core.floordiv), _reflected(_core.floordiv)
    __mod__, __rmod__ = _binary(_core.mod), _reflected(_core.mod)
    __pow__, __rpow__ = _binary(_core.pow), _reflected(_core.pow)
    __lshift__, __rlshift__ = _binary(_core.shift_left), _reflected(_core.shift_left)
    __rshift__, __rrshift__ = _binary(_core.shift_right), _reflected(_core.shift_right)
    __and__, __rand__ = _binary(_core.bit_and), _reflected(_core.bit_and)
    __or__, __ror__ = _binary(_core.bit_or), _reflected(_core.bit_or)
    __xor__, __rxor__ = _binary(_core.bit_xor), _reflected(_core.bit_xor)
    __lt__ = _binary(_comparison(_core.lt, operator.lt))
    __le__ = _binary(_comparison(_core.le, operator.le))
    __gt__ = _binary(_comparison(_core.gt, operator.gt))
    __ge__ = _binary(_comparison(_core.ge, operator.ge))
    __hash__ = Node.__hash__

    def __eq__(self, other: object) -> Expr:  # type: ignore[override]
        return self._compare(_eq, other)

    def __ne__(self, other: object) -> Expr:  # type: ignore[override]
        return self._compare(_ne, other)

    def _compare(self, build: Callable[[object, object], Expr], given: object) -> Expr:
        if (other := _beside(self, given)) is None:
            return cast(Expr, _not_comparable(given))
        # A dict or a set compares keys of any type and scope, and must find one written the same.
        mine, theirs = self.value, other.value if isinstance(other, Expr) else other
        if mine is not None and isinstance(theirs, (int, float)):
            return self._truth((mine == theirs) == (build is _eq))
        if self.is_same(other):
            return self._truth(build is _eq)
        return _checked(build(self, other), self, given, other)

    def _truth(self, value: bool) -> Expr:
        return cast(Expr, _core.copy(self.scope, value))

    def __truediv__(self, other: Number) -> Expr:
        return _quotient(self, _beside_division(self, other))

    def __rtruediv__(self, other: Number) -> Expr:
        return _reflected_quotient(self, _beside_division(self, other))

    def __divmod__(self, other: Number) -> tuple[Expr, Expr]:
        return self // other, self % other

    def __rdivmod__(self, other: Number) -> tuple[Expr, Expr]:
        return cast(Any, other) // self, cast(Any, other) % self

    def __pos__(self) -> Expr:
        return self

    def __neg__(self) -> Expr:
        return as_in_python(_core.neg(self), self)

    def __abs__(self) -> Expr:
        return as_in_python(_core.abs(self), self)

    def __invert__(self) -> Expr:
        return as_in_python(_core.invert(self), self)

    def __floor__(self) -> Expr:
        return _core.floor(self)

    def __ceil__(self) -> Expr:
        return _core.ceil(self)

    def __trunc__(self) -> Expr:
        return _core.trunc(self)

    def __round__(self) -> Expr:
        return _core.round(self)

    def __bool__(self) -> bool:
        """By proof, or else on the scope's examples, which adds a guard."""
        condition = self if self.type is Type.CONDITION else _core.ne(self, 0)
        return _core.decide(self.scope, condition, origin_of_caller())

    def __int__(self) -> int:
        """By proof, or else on the scope's examples, which adds a guard."""
        if self.type is Type.CONDITION:
            return int(bool(self))
        whole = self if self.type is Type.INTEGER else _core.trunc(self)
        return _core.specialize(self.scope, whole, origin_of_caller())

    def __index__(self) -> int:
        if self.type not in (Type.INTEGER, Type.CONDITION):
            raise make_error(Code.TYPE, f"`{self!r}` is not an integer")
        return int(self)

    @property
    def precision(self) -> Precision:
        return _PRECISIONS[_core.precision_of(self)]

    @property
    def value(self) -> int | float | None:
        """The value of a constant, or None. `2 + 3` is no constant until it is simplified."""
        value = _value_of(self)
        return bool(value) if value is not None and self.type is Type.CONDITION else value

    @property
    def name(self) -> str | None:
        """The name of a symbol, or None."""
        is_symbol, name = _core.get_name(self)
        return name if is_symbol else None

    @property
    def is_signed(self) -> bool:
        """Whether it is a symbol that was declared signed, whatever the facts say of it."""
        return _core.is_signed(self)

    def _sympy_(self) -> sympy.Basic:
        """Lets `sympy.sympify` take an expression."""
        from ._sympy import to_sympy

        return to_sympy(self)


class Shape(Node):
    """The shape of an input or a traced tensor, or a list made from one. It reads as a tuple.

    Its rank may be unknown: only `len()` and iterating need that.
    """

    __slots__ = ()
    __hash__ = Node.__hash__

    @property
    def ndim(self) -> Expr:
        """The number of axes."""
        return _core.rank(self)

    @property
    def numel(self) -> Expr:
        """The product of the sizes."""
        return _core.numel(self)

    @property
    def id(self) -> int | None:
        """The index of an input, or the id of a tensor."""
        has_id, number = _core.get_id(self)
        return number if has_id else None

    def _known_rank(self) -> int | None:
        is_known, rank = _core.get_constant(_core.simplify(self.scope, self.ndim))
        return rank if is_known else None

    def __len__(self) -> int:
        rank = self._known_rank()
        return int(self.ndim) if rank is None else rank

    def __iter__(self) -> Iterator[Expr]:
        return iter([_core.dim(self, axis) for axis in range(len(self))])

    @overload
    def __getitem__(self, axis: SupportsIndex) -> Expr: ...
    @overload
    def __getitem__(self, axis: slice) -> Sizes: ...
    def __getitem__(self, axis: SupportsIndex | slice) -> Expr | Sizes:
        if not isinstance(axis, slice):
            return _core.dim(self, axis)
        rank = self._known_rank()
        if rank is None:
            return _core.list_slice(self, *slice_ends(axis))
        return tuple([_core.dim(self, each) for each in range(rank)[axis]])

    def __add__(self, other: Sizes) -> Sizes:
        return _core.list_join([self, other]) if _is_list(other) else NotImplemented

    def __radd__(self, other: Sizes) -> Sizes:
        return _core.list_join([other, self]) if _is_list(other) else NotImplemented

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        if not _is_list(other):
            return cast(bool, _not_comparable(other) if hasattr(other, "shape") else NotImplemented)
        return self.is_same(other) or _core.eq(self, other)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        if not _is_list(other):
            return cast(bool, _not_comparable(other) if hasattr(other, "shape") else NotImplemented)
        return not self.is_same(other) and _core.ne(self, other)


def _is_list(value: object) -> bool:
    if isinstance(value, (tuple, list)):
        return all(_as_number(size) is not None for size in value)
    return isinstance(value, Shape)


def slice_ends(selection: slice) -> tuple[int, int, int]:
    """A slice's start, stop and step, with the ends of 64 bits for open or farther ends."""
    if not isinstance(selection, slice):
        raise make_error(Code.TYPE, f"expected a slice, not {type(selection).__name__}")
    step = _slice_end(selection.step, 1)
    start, stop = (_FIRST, _LAST) if step > 0 else (_LAST, _FIRST)
    return _slice_end(selection.start, start), _slice_end(selection.stop, stop), step


def _slice_end(value: SupportsIndex | None, default: int) -> int:
    if value is None:
        return default
    end = operator.index(value)
    return _FIRST if end < _FIRST else _LAST if end > _LAST else end


Sequence.register(Shape)

Size: TypeAlias = int | Expr
Condition: TypeAlias = bool | Expr
Number: TypeAlias = Expr | SupportsIndex | SupportsFloat
Sizes: TypeAlias = tuple[Size, ...] | Shape


class Strides(tuple[Size, ...]):
    """A tuple whose elements may be negative even as an output, where a shape's may not."""

    __slots__ = ()


class HasShape(Protocol):
    @property
    def shape(self) -> Any: ...


ShapeLike: TypeAlias = Shape | Sequence[SupportsIndex] | HasShape


def sizes_of(shape: object) -> Any:
    """The `shape` of an array or tensor. Anything else is taken to be the sizes themselves.

    An array that could itself be sizes, or one size, is refused.
    """
    sizes: Any = getattr(shape, "shape", shape)
    if sizes is shape or isinstance(sizes, Shape) or len(sizes) > 1:
        return sizes
    dtype = str(getattr(shape, "dtype", ""))
    if "int" in dtype or dtype == "object" or isinstance(shape, Sequence):
        _core.refuse_array()
    return sizes


def as_operand(value: Any, is_element: bool) -> object:
    """`value` as one of the few types that the extension reads, if it stands for one."""
    if isinstance(value, Node):
        return value
    if isinstance(value, numbers.Integral):
        return operator.index(value)
    if isinstance(value, numbers.Rational):
        from fractions import Fraction

        return Fraction(int(value.numerator), int(value.denominator))
    # NumPy's is no subclass of the built-in.
    if type(value).__name__ in ("bool", "bool_"):
        return bool(value)
    if not is_element and hasattr(value, "shape") and not isinstance(value, numbers.Number):
        sizes = sizes_of(value)
        return sizes if isinstance(sizes, Shape) else tuple(sizes)
    if hasattr(value, "__index__"):
        return operator.index(value)
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
        return tuple(value)
    return value
