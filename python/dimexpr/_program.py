"""Compiled programs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import SupportsIndex

import dimexpr

from . import _core
from ._errors import Code, make_error, reading
from ._expr import TYPES
from ._inputs import Inputs
from ._records import Port


def _ports(fields: Iterable[tuple[str, int, int, bool, bool, bool]]) -> tuple[Port, ...]:
    return tuple(
        Port(name, TYPES[type_], None if rank == _core.DYNAMIC else rank, *flags)
        for name, type_, rank, *flags in fields
    )


class Program(_core.Callable):
    """Checks sizes against a graph's guards, and computes its outputs. It is immutable.

    Call it as a function of its inputs and then its parameters, by place or by name. The names of
    axes are keywords too, and an input whose axes are all known may be left out.
    A query gives its value, and any other program a dict of its outputs; `run` gives a tuple.
    A size that depends on data may be left out, and then each size that needs it is None.
    """

    __slots__ = ("__weakref__", "_compiled", "_outputs")
    _compiled: _core.Program
    _outputs: tuple[Port, ...] | None  # once they are asked for

    def __init__(self, data: bytes) -> None:
        """Verifies and loads what `to_bytes` gave."""
        self._hold(_core.program_load(bytes(memoryview(data))), None)

    @classmethod
    def _around(cls, compiled: _core.Program, source: str | None = None) -> Program:
        program = cls.__new__(cls)
        program._hold(compiled, source)
        return program

    def _hold(self, compiled: _core.Program, source: str | None) -> None:
        _core.Callable.__init__(self, compiled, source or "")
        self._compiled, self._outputs = compiled, None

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
        if self._outputs is None:
            self._outputs = _ports(self._compiled.outputs())
        return self._outputs

    def _unknown_keyword(self, name: str) -> Exception:
        axes = f", or its axes' names ({', '.join(self.axis_names)})" if self.axis_names else ""
        return make_error(Code.TYPE, f"the program has no `{name}`; it takes {self._takes()}{axes}")

    def _takes(self) -> str:
        ports = enumerate(self.inputs + self.parameters)
        return f"({', '.join(port.name or f'in{place}' for place, port in ports)})"

    def to_bytes(self, *, stripped: bool = False) -> bytes:
        """The stored form, which every later release opens. `stripped` leaves out error texts."""
        return self._compiled.save(bool(stripped))

    def save(self, path: str | os.PathLike[str], *, stripped: bool = False) -> None:
        """Writes the stored form to a file."""
        data = self.to_bytes(stripped=stripped)
        with open(os.fspath(path), "wb") as stream:
            stream.write(data)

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
    if isinstance(file, (str, os.PathLike)):
        with open(file, "rb") as stream:
            data = stream.read(64)
            if _core.is_onnx(data) and os.path.isfile(file):  # the weights then stay on disk
                return dimexpr.onnx.compile(file, inputs=inputs, values=values)
            data += stream.read()
    else:
        data = bytes(memoryview(file))
    if _core.is_onnx(data):
        return dimexpr.onnx.compile(data, inputs=inputs, values=values)
    if not _core.is_program(data):
        return compile(data.decode(errors="replace"), inputs=inputs, values=values)
    if inputs or values:
        raise make_error(Code.ARGUMENT, "a compiled program takes its sizes when it is called")
    return Program(data)
