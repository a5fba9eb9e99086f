"""Compiled programs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

from . import _core
from ._errors import Code, Error, make_error, point_at, reading
from ._expr import ShapeLike, Type
from ._inputs import Inputs


class Port(NamedTuple):
    """An input, parameter or output of a program."""

    name: str
    type: Type
    ndim: int | None
    """Of a shape, or None for any; 0 otherwise."""
    is_read: bool
    is_signed: bool
    is_data: bool
    """Of a parameter: it depends on data, so a call may leave it out."""


def _ports(fields: Iterable[tuple[str, int, int, bool, bool, bool]]) -> tuple[Port, ...]:
    return tuple(
        Port(name, Type(type_), None if rank == _core.DYNAMIC else rank, *flags)
        for name, type_, rank, *flags in fields
    )


def _is_shape(value: object) -> bool:
    return isinstance(value, (tuple, list)) or len(getattr(value, "shape", ())) > 0


class Program:
    """Checks sizes against a graph's guards, and computes its outputs. It is immutable.

    Call it as a function of its inputs and then its parameters, by place or by name. The names of
    axes are keywords too, and an input whose axes are all known may be left out.
    A query gives its value, and any other program a dict of its outputs.
    A size that depends on data may be left out, and then each size that needs it is None.
    """

    __slots__ = (
        "__weakref__",
        "_axes",
        "_compiled",
        "_input_count",
        "_names",
        "_optional",
        "_places",
        "_source",
    )
    _compiled: _core.Program
    _source: str | None
    _input_count: int
    _names: tuple[str, ...]  # of the inputs, then of the parameters
    _places: dict[str, list[int]]  # in `_names`
    _axes: frozenset[str]
    _optional: frozenset[str]

    def __init__(self, data: bytes) -> None:
        """Verifies and loads what `to_bytes` gave."""
        self._hold(_core.program_load(bytes(memoryview(data))), None)

    @classmethod
    def _around(cls, compiled: _core.Program, source: str | None = None) -> Program:
        program = cls.__new__(cls)
        program._hold(compiled, source)
        return program

    def _hold(self, compiled: _core.Program, source: str | None) -> None:
        inputs = compiled.inputs()
        self._compiled, self._source, self._input_count = compiled, source, len(inputs)
        self._names = tuple(port[0] for port in (*inputs, *compiled.parameters()))
        self._places = {}
        for place, name in enumerate(self._names):
            if name:
                self._places.setdefault(name, []).append(place)
        self._axes = frozenset(compiled.axis_names())
        self._optional = frozenset(port.name for port in self.parameters if port.is_data)

    @property
    def inputs(self) -> tuple[Port, ...]:
        return _ports(self._compiled.inputs())

    @property
    def parameters(self) -> tuple[Port, ...]:
        return _ports(self._compiled.parameters())

    @property
    def axis_names(self) -> tuple[str, ...]:
        """The names in the inputs' signatures."""
        return self._compiled.axis_names()

    @property
    def outputs(self) -> tuple[Port, ...]:
        return _ports(self._compiled.outputs())

    def __call__(
        self, /, *values: ShapeLike | SupportsIndex, **named: ShapeLike | SupportsIndex
    ) -> Any:
        try:
            if named or not len(values) >= self._input_count == len(self._names):
                return self._compiled.run(*self._arrange(values, named))
            return self._compiled.run(values, ())
        except Error as error:
            point_at(error, self._source)
            raise

    def accepts(
        self, /, *values: ShapeLike | SupportsIndex, **named: ShapeLike | SupportsIndex
    ) -> bool:
        """Whether every guard holds. Call the program to learn why one does not."""
        try:
            arguments = self._arrange(values, named)
        except Error as error:
            if error.code in (
                Code.SHAPE,
                Code.RANK,
                Code.OVERFLOW,
            ):  # found in completing the inputs
                return False
            raise
        status = self._compiled.accepts(*arguments)
        if status == Code.ARGUMENT:
            self(*values, **named)
        return status == 0

    def _arrange(
        self, values: Sequence[object], named: dict[str, Any]
    ) -> tuple[Sequence[object], Sequence[object]]:
        """The inputs and the parameters, each in order."""
        count = self._input_count
        if not named and len(values) >= count == len(self._names):
            return values, ()
        given = [*values, *[None] * (len(self._names) - len(values))]
        axes = {}
        for name, value in named.items():
            place = self._place_of(name, value, len(values))
            if place is None:
                axes[name] = value
            else:
                given[place] = value
        inputs, parameters = tuple(given[:count]), tuple(given[count:])
        by_name = dict(zip(self._names[count:], parameters, strict=False))
        lacks_parameter = any(v is None and k not in self._optional for k, v in by_name.items())
        if not axes and not lacks_parameter and all(shape is not None for shape in inputs):
            return inputs, parameters
        pairs = tuple(pair for pair in (by_name | axes).items() if pair[1] is not None)
        try:
            return self._compiled.complete(inputs, pairs), parameters
        except Error as error:
            if error.code is Code.ARGUMENT:
                raise make_error(Code.TYPE, str(error)) from None
            raise

    def _place_of(self, name: str, value: object, first: int) -> int | None:
        """Where a keyword goes, from place `first` on, or None for the name of an axis."""
        places = self._places.get(name, [])
        # An input may share its name with a size, as one does whose value is a parameter.
        if len(places) + (name in self._axes) > 1 and not (_is_shape(value) and places[0] >= first):
            places = places[1:]
        if places and places[0] < first:
            raise make_error(Code.TYPE, f"the program got two values for `{name}`")
        if not places and name not in self._axes:
            axes = f", or its axes' names ({', '.join(self.axis_names)})" if self._axes else ""
            raise make_error(
                Code.TYPE, f"the program has no `{name}`; it takes {self._takes()}{axes}"
            )
        return places[0] if places else None

    def _takes(self) -> str:
        return f"({', '.join(name or f'in{place}' for place, name in enumerate(self._names))})"

    def to_bytes(self, *, stripped: bool = False) -> bytes:
        """The stored form, which every later release opens. `stripped` leaves out error texts."""
        return self._compiled.save(bool(stripped))

    def save(self, path: str | os.PathLike[str], *, stripped: bool = False) -> None:
        """Writes the stored form to a file."""
        Path(path).write_bytes(self.to_bytes(stripped=stripped))

    def emit_c(self, name: str = "shapes") -> str:
        """The program as one C11 function with no dependency."""
        return self._compiled.emit_c(name)

    def __eq__(self, other: object) -> bool:
        return self.to_bytes() == other.to_bytes() if isinstance(other, Program) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __copy__(self) -> Program:
        return self

    def __deepcopy__(self, memo: object) -> Program:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return Program, (self.to_bytes(),)

    def __repr__(self) -> str:
        count = len(self.outputs)
        return f"<Program {self._takes()} -> {count} output{'' if count == 1 else 's'}>"


def compile(
    text: str, *, inputs: Inputs | None = None, values: Mapping[str, SupportsIndex] | None = None
) -> Program:
    """Compiles a query, or the source of a `.dx` file.

    In source, `values` fixes named axes and parameters, and `inputs` the sizes other than None of
    the inputs that it names. A shape with a name in it, as `("batch", 3)`, declares its input anew.
    """
    from ._scope import Scope

    if not inputs and not values:
        with reading(text):
            return Program._around(_core.compile_text(text), text)
    scope = Scope()
    scope.execute(text, inputs=inputs)
    for name, value in (values or {}).items():
        scope._expect_name(name)
        scope.bind(name, value)
    with reading(text):
        return Program._around(_core.compile(scope), text)


def load(
    file: str | os.PathLike[str] | bytes,
    *,
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
) -> Program:
    """Opens a compiled program, `.dx` source or an ONNX model, from a path or from its bytes.

    The keywords are as for `compile`, and need source or a model.
    """
    from . import onnx

    if isinstance(file, (str, os.PathLike)) and os.path.isfile(file):
        with open(file, "rb") as stream:
            if _core.is_onnx(stream.read(64)):  # the weights then stay on disk
                return onnx.compile(file, inputs=inputs, values=values)
    data = (
        Path(file).read_bytes() if isinstance(file, (str, os.PathLike)) else bytes(memoryview(file))
    )
    if _core.is_onnx(data):
        return onnx.compile(data, inputs=inputs, values=values)
    if not _core.is_program(data):
        return compile(data.decode(errors="replace"), inputs=inputs, values=values)
    if inputs or values:
        raise make_error(Code.ARGUMENT, "a compiled program takes its sizes when it is called")
    return Program(data)
