"""Compiled programs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

from . import _core
from ._errors import Code, Error, make_error, point_at, reading
from ._expr import ShapeLike, Type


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


class Program:
    """Checks sizes against a graph's guards, and computes its outputs. It is immutable.

    Call it as a function of its inputs and then its parameters, by place or by name.
    A query gives its value, and any other program a dict of its outputs.
    A size that depends on data may be left out, and then each size that needs it is None.
    """

    __slots__ = ("__weakref__", "_compiled", "_input_count", "_names", "_optional", "_source")
    _compiled: _core.Program
    _source: str | None
    _input_count: int
    _names: tuple[str, ...]  # of the inputs, then of the parameters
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
        self._optional = frozenset(port.name for port in self.parameters if port.is_data)

    @property
    def inputs(self) -> tuple[Port, ...]:
        return _ports(self._compiled.inputs())

    @property
    def parameters(self) -> tuple[Port, ...]:
        return _ports(self._compiled.parameters())

    @property
    def outputs(self) -> tuple[Port, ...]:
        return _ports(self._compiled.outputs())

    def __call__(
        self, /, *values: ShapeLike | SupportsIndex, **named: ShapeLike | SupportsIndex
    ) -> Any:
        try:
            if named or len(self._names) > self._input_count:
                return self._compiled.run(*self._arrange(values, named))
            return self._compiled.run(values, ())
        except Error as error:
            point_at(error, self._source)
            raise

    def accepts(
        self, /, *values: ShapeLike | SupportsIndex, **named: ShapeLike | SupportsIndex
    ) -> bool:
        """Whether every guard holds. Call the program to learn why one does not."""
        status = self._compiled.accepts(*self._arrange(values, named))
        if status == Code.ARGUMENT:
            self(*values, **named)
        return status == 0

    def _arrange(
        self, values: Sequence[object], named: dict[str, Any]
    ) -> tuple[Sequence[object], Sequence[object]]:
        """The inputs and the parameters, each in order."""
        if not named and len(self._names) == self._input_count:
            return values, ()
        wanted = self._names[len(values) :]
        for name in named:
            if name in self._names and name not in wanted:
                raise make_error(Code.TYPE, f"the program got two values for `{name}`")
            if name not in wanted:
                raise make_error(
                    Code.TYPE, f"the program has no `{name}`; it takes {self._takes()}"
                )
        for place, name in enumerate(wanted, len(values)):
            if not name or (name not in named and name not in self._optional):
                raise make_error(
                    Code.TYPE, f"the program needs a value for `{name or f'in{place}'}`"
                )
        given = (*values, *map(named.get, wanted))
        return given[: self._input_count], given[self._input_count :]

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


def compile(text: str) -> Program:
    """Compiles a query, or the source of a `.dx` file."""
    with reading(text):
        return Program._around(_core.compile_text(text), text)


def load(file: str | os.PathLike[str] | bytes) -> Program:
    """Opens a compiled program, `.dx` source or an ONNX model, from a path or from its bytes."""
    from . import onnx

    if isinstance(file, (str, os.PathLike)) and os.path.isfile(file):
        with open(file, "rb") as stream:
            if _core.is_onnx(stream.read(64)):
                return onnx.compile(file)  # which leaves the weights on disk
    data = (
        Path(file).read_bytes() if isinstance(file, (str, os.PathLike)) else bytes(memoryview(file))
    )
    if _core.is_program(data):
        return Program(data)
    return onnx.compile(data) if _core.is_onnx(data) else compile(data.decode(errors="replace"))
