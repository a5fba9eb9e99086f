"""Scopes, and the answers that they give."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, SupportsIndex, TypeAlias, overload

import dimexpr

from . import _core
from ._errors import Code, make_error, reading
from ._expr import (
    Expr,
    Kind,
    Number,
    Shape,
    ShapeLike,
    Sizes,
    keeping_numpy_type,
    origin_of_caller,
    sizes_of,
)
from ._inputs import Inputs, is_signature, read_inputs
from ._program import Program
from ._records import Bounds, Guard, GuardKind
from ._records import Truth as Truth
from .dims import with_dynamic

Operand: TypeAlias = Number | ShapeLike | str


# In the order of their numbers in C.
_TRUTHS, _GUARD_KINDS = dict(enumerate(Truth)), dict(enumerate(GuardKind, 1))


class Scope(_core.Scope):
    """What is known about a graph: its symbols, inputs, guards and outputs.

    Wherever a method takes an expression, it takes text too.
    """

    def __init__(
        self,
        source: str = "",
        *,
        budget: int = _core.DEFAULT_BUDGET,
        memory_limit: int = _core.DEFAULT_MEMORY_LIMIT,
    ) -> None:
        """Starts from the statements of `.dx` source, or from nothing."""
        super().__init__(budget, memory_limit, None)
        if source:
            self.execute(source)

    def copy(self) -> Scope:
        """Another scope that knows what this one does now, with any open branch."""
        copy = Scope.__new__(Scope)
        _core.Scope.__init__(copy, self.budget, self.memory_limit, self)
        return copy

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Scope:
        return self.copy()

    def __repr__(self) -> str:
        return f"<Scope: guards={_core.guard_count(self)}, outputs={_core.output_count(self)}>"

    def __contains__(self, name: str) -> bool:
        """Whether it has a symbol, an input or an output of this name."""
        return _core.find_name(self, name) is not None

    def _expect_name(self, name: str) -> None:
        """Refuses a name that the scope has never met, which is most likely mistyped."""
        if not isinstance(_core.find_name(self, name), Expr):
            raise make_error(Code.ARGUMENT, f"there is no size named `{name}`")

    # Expressions

    def symbol(
        self, name: str, *, signed: bool = False, example: SupportsIndex | None = None
    ) -> Expr:
        """A named size, or with `signed` any integer. `example` is for `bool()` and `int()`."""
        symbol = _core.declare_symbol(self, name, signed)
        if example is not None:
            self.set_example(symbol, example)
        return symbol

    def symbols(self, names: str | Iterable[str], *, signed: bool = False) -> tuple[Expr, ...]:
        """Several symbols: `h, w = scope.symbols("h w")`."""
        each = names.replace(",", " ").split() if isinstance(names, str) else names
        return tuple(self.symbol(name, signed=signed) for name in each)

    def input(self, index: SupportsIndex) -> Shape:
        """The shape of an input, by its place: `in0`."""
        return _core.input(self, index)

    def parse(self, text: str) -> Any:
        """The expression of a query, as written. Its `given` clauses go into the scope."""
        with reading(text):
            return _core.parse(self, text)

    def expr(self, value: Operand) -> Any:
        """A number, text, or an expression of another scope, as an expression of this one."""
        return keeping_numpy_type(_core.copy(self, value), value)

    def format(self, e: Operand) -> str:
        """`str(e)`, but an input goes by the name that it has here: `x.d0` for `in0.d0`."""
        return _core.print_named(self, e)

    # Declarations

    def execute(self, source: str, *, inputs: Inputs | None = None) -> None:
        """Adds the statements of `.dx` source. `inputs` is as for `dimexpr.compile`."""
        shapes = read_inputs(inputs)
        signatures = [
            (name, [self._axis_text(axis) for axis in axes])
            for name, axes in shapes.items()
            if is_signature(axes)
        ]
        with reading(source):
            _core.parse_redeclaring(self, source, signatures)
        fixed = {name: axes for name, axes in shapes.items() if not is_signature(axes)}
        count = _core.input_count(self) if fixed else 0
        places = {_core.name_of(self.input(index)): index for index in range(count)}
        for name, axes in fixed.items():
            if not name or name not in places:
                raise make_error(Code.NAME, f"the program has no input `{name}`")
            sizes = [axis for axis in axes if not isinstance(axis, str)]
            _core.fix_input(self, places[name], sizes)

    @staticmethod
    def _axis_text(axis: SupportsIndex | str) -> SupportsIndex | str | None:
        if isinstance(axis, str):
            return "`" + axis.replace("`", "``") + "`"
        return None if axis == _core.DYNAMIC else axis

    def add_parameter(self, name: str, *, signed: bool = False) -> Expr:
        """Declares a number that a program's caller gives. Any other symbol is one once used."""
        return _core.add_parameter(self, name, signed)

    def add_input(self, name: str, signature: Sequence[Operand | None] | Shape | str) -> Sizes:
        """Declares the next input, such as `["batch", None, 768]`, and returns its shape.

        None takes any size, and a new name gets its value from the input.
        A star takes any number of axes: `["*batch", 768]`.
        """
        return _core.add_input(self, name, signature)

    def add_output(self, name: str, value: Operand) -> None:
        """Declares the next output: a number, a condition or a shape. `name` may be empty."""
        _core.add_output(self, name, value)

    @property
    def outputs(self) -> dict[str | int, Any]:
        """Each output as written, by its name, or by its index if it has none."""
        outputs = (_core.get_output(self, index) for index in range(_core.output_count(self)))
        return {name or index: value for index, (value, name) in enumerate(outputs)}

    def bind(self, symbol: Expr | str, value: SupportsIndex) -> None:
        """Fixes a symbol's value."""
        _core.bind_symbol(self, self.symbol(symbol) if isinstance(symbol, str) else symbol, value)

    def bind_input(self, index: SupportsIndex, shape: ShapeLike | Sequence[int | None]) -> None:
        """Fixes an input's rank, and its sizes other than None."""
        _core.bind_input(self, index, with_dynamic(shape), hasattr(shape, "shape"))

    # Guards

    def assume(self, condition: Operand) -> None:
        """Adds a fact. The algebra assumes it from now on, and a program checks it."""
        _core.assume(self, condition)

    def require(self, condition: Operand, origin: str = "") -> None:
        """Like `assume`, but what is proved adds nothing, and a failure repeats `origin`."""
        _core.require(self, condition, origin)

    def add_decision(self, condition: Operand, origin: str = "") -> None:
        """Like `require`, for a branch that a trace took: a program raises MissError."""
        _core.add_decision(self, condition, origin)

    def branch(self, *facts: Operand) -> AbstractContextManager[Scope]:
        """Assumes the facts for a `with` block, whose end drops all that was added in it."""
        return _core.Branch(self, facts)

    @property
    def guards(self) -> list[Guard]:
        """The facts, requirements and decisions, as written."""
        guards = (_core.get_guard(self, index) for index in range(_core.guard_count(self)))
        return [Guard(condition, _GUARD_KINDS[kind], origin) for condition, kind, origin in guards]

    def simplify_guards(self) -> list[Guard]:
        """What a program checks: the guards that the others do not imply, simplified."""
        pairs = zip(self.guards, _core.simplify_guards(self), strict=True)
        return [guard._replace(condition=left) for guard, left in pairs if left.value is not True]

    # Questions. None of them changes the scope.

    @overload
    def simplify(self, e: Expr) -> Expr: ...
    @overload
    def simplify(self, e: Operand) -> Any: ...
    def simplify(self, e: Operand) -> Any:
        """The smallest spelling found of an expression or a shape."""
        return keeping_numpy_type(_core.simplify(self, e), e)

    def lower(self, e: Operand, *, extended: bool = False) -> Any:
        """`e` in the closed set of kinds up to `Kind.SELECT`, to walk into your own IR.

        `extended` leaves every kind that a program has a step for, which later releases add to.
        """
        lower = _core.lower_extended if extended else _core.lower
        return keeping_numpy_type(lower(self, e), e)

    def evaluate(
        self, e: Operand, /, *inputs: ShapeLike, **values: SupportsIndex | ShapeLike
    ) -> Any:
        """The value of `e` for these input shapes, and named symbols and inputs.

        It is a number, a bool or a tuple. Only what `e` uses needs a value. A guard that the values
        break is an error, and so is a name that neither `e` nor the scope has.
        """
        if not inputs and isinstance(e, Expr) and e.scope is self:
            return e.evaluate(**values)
        return self._evaluate(e, inputs, values)

    def _evaluate(self, e: object, inputs: tuple[object, ...], values: dict[str, Any]) -> Any:
        given: list[tuple[str, object]] = [("", _as_sizes(shape)) for shape in inputs]
        given += [(name, _as_value(value)) for name, value in values.items()]
        is_array = [hasattr(value, "shape") for value in (*inputs, *values.values())]
        return _core.evaluate(self, e, given, is_array)

    def bounds(self, e: Operand) -> Bounds:
        """The least and greatest value of a number."""
        return Bounds(*_core.bounds(self, e))

    def most_bytes(self, shape: Operand, itemsize: SupportsIndex) -> int | None:
        """The most bytes that a tensor of this shape can need, or None if no bound is found."""
        most = _core.most_bytes(self, shape, itemsize)
        return None if most == _core.DYNAMIC else most

    def prove(self, condition: Operand) -> dimexpr.Proof:
        """Whether a condition is always true, never true, or true only at some sizes."""
        number, variables, true_at, false_at = _core.prove(self, condition)
        if _TRUTHS[number] is not Truth.DEPENDS:
            return _proof_without_points(number)
        names = [getattr(variable, "name", None) or str(variable) for variable in variables]
        points = (dict(zip(names, values, strict=True)) for values in (true_at, false_at))
        return dimexpr.Proof(Truth.DEPENDS, *points)

    def proves(self, condition: Operand) -> bool:
        """`bool(scope.prove(condition))`, but cheaper. Not proved does not mean false."""
        return _core.prove_true(self, condition)

    def proves_equal(self, a: Operand, b: Operand) -> bool:
        """Whether two numbers, or two shapes, are proved equal."""
        return _core.prove_equal(self, a, b)

    def proves_divisible(self, a: Operand, divisor: Operand) -> bool:
        """Whether `a % divisor == 0` is proved."""
        return _core.prove_divisible(self, a, divisor)

    # Which sizes work

    def size_rules(self) -> list[dimexpr.SizeRule]:
        """A rule for each size that is restricted, and then those that relate several."""
        return [dimexpr.SizeRule._of(fields) for fields in _core.size_rules(self)]

    def size_rule(self, size: Expr | str) -> dimexpr.SizeRule:
        """The rule for a symbol or an unnamed axis, with the bounds that all the rules imply."""
        if isinstance(size, str) and size.isidentifier():
            self._expect_name(size)
        return dimexpr.SizeRule._of(_core.size_rule_for(self, size))

    def describe_sizes(self) -> str:
        """The rules as text, as `dimexpr sizes` prints them."""
        return _core.print_size_rules(self)

    # Tracing

    def tensor(
        self, id: SupportsIndex, example: ShapeLike | Sequence[int | None] | None = None
    ) -> Shape:
        """The shape of a traced tensor. `example` gives its rank, and steers its branches."""
        if example is None:
            return _core.tensor(self, id)
        return _core.trace_tensor(self, id, with_dynamic(example))

    def set_example(self, size: Expr | str, value: SupportsIndex) -> None:
        """Gives a symbol, or an axis of an input or tensor, an example."""
        _core.set_example(self, size, value)

    def example(self, e: Operand) -> int:
        """The value on the examples, or of a condition as 0 or 1. It adds no guard."""
        return _core.get_example(self, e)

    def decide(
        self, condition: Operand, origin: str | None = None, *, default: bool | None = None
    ) -> bool:
        """`bool(condition)`, with an origin of your own for the guard.

        Where nothing settles it, a `default` is the outcome, and there is no guard.
        """
        origin = origin_of_caller() if origin is None else origin
        if default is None:
            return _core.decide(self, condition, origin)
        return _core.decide_or(self, condition, default, origin)

    def settle(self, condition: Operand) -> bool | None:
        """True if proved, False if refuted, or else None. It costs no more than `decide`."""
        truth = _TRUTHS[_core.prove_or_refute(self, condition)]
        return None if truth is Truth.UNKNOWN else bool(truth)

    def specialize(self, e: Operand, origin: str | None = None) -> int:
        """`int(e)`, with an origin of your own for the guard."""
        origin = origin_of_caller() if origin is None else origin
        return _core.specialize(self, e, origin)

    def add_data_size(
        self, name: str, low: Operand | None = 0, high: Operand | None = None
    ) -> Expr:
        """Declares a size that depends on data, as that of `nonzero` does. None is no bound."""
        least = -(2**63) if low is None else low
        most = 2**63 - 1 if high is None else high
        return _core.add_data_size(self, name, least, most)

    def upper_bound(self, e: Operand, *, without: Sequence[Operand] = ()) -> Any:
        """A bound of a number or a shape that uses no data-dependent size, nor any in `without`."""
        return keeping_numpy_type(_core.upper_bound(self, e, without), e)

    def map_inputs(self, tensors: Iterable[Shape | SupportsIndex]) -> None:
        """Makes these traced tensors, or those with these ids, the inputs."""
        _core.map_inputs(self, [_id_of(tensor) for tensor in tensors])

    def mapped(self, e: Operand) -> Any:
        """`e` with each tensor replaced by its input."""
        return keeping_numpy_type(_core.mapped(self, e), e)

    def inline(self, callee: Scope, /, *arguments: Operand) -> dict[str | int, Any]:
        """Applies another scope's graph to a shape for each input, then to its parameters."""
        results = _core.inline(self, callee, arguments)
        return dict(zip(callee.outputs, results, strict=True))

    # Results

    def compile(self) -> Program:
        """A program that checks the guards and computes the outputs."""
        return Program._around(_core.compile(self))

    def source(self) -> str:
        """What `compile` would compile, as `.dx` source."""
        return _core.print_scope(self)


@functools.cache
def _proof_without_points(number: int) -> dimexpr.Proof:
    return dimexpr.Proof(_TRUTHS[number])


def _as_sizes(shape: object) -> list[int | None]:
    if isinstance(shape, dict):
        raise make_error(Code.TYPE, "give symbols by keyword, as in `evaluate(n=3)`")
    return [None if size is None else operator.index(size) for size in sizes_of(shape)]


def _as_value(value: Any) -> int | list[int | None]:
    if type(value) is int:
        return value
    is_shape = isinstance(value, Sequence) or len(getattr(value, "shape", ())) > 0
    return _as_sizes(value) if is_shape else operator.index(value)


def _id_of(tensor: Shape | SupportsIndex) -> SupportsIndex:
    if not isinstance(tensor, Shape):
        return tensor
    if tensor.kind is not Kind.TENSOR or tensor.id is None:
        raise make_error(Code.TYPE, f"`{tensor}` is not a traced tensor")
    return tensor.id


def parse(text: str) -> Any:
    """The expression of a query, in a scope of its own. It joins any other that it meets."""
    return _core.implicit_scope().parse(text)
