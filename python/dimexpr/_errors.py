"""The exceptions, and which one each of the library's codes raises."""

import enum
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from . import _core


class Code(enum.IntEnum):
    """Why a call failed, more finely than the exception's class says."""

    MISS = 1
    SYNTAX = 2
    TYPE = 3
    NAME = 4
    ARGUMENT = 5
    HANDLE = 6
    OVERFLOW = 7
    DIVISION_BY_ZERO = 8
    DOMAIN = 9
    RANK = 10
    AXIS = 11
    SHAPE = 12
    STRIDES = 13
    REQUIREMENT = 14
    CONTRADICTION = 15
    UNDECIDED = 16
    LIMIT = 17
    MEMORY = 18
    FORMAT = 19
    VERSION = 20
    UNSUPPORTED_RANK = 21
    RANGE = 22
    DYNAMIC = 23
    INTERRUPTED = 24


class Span(NamedTuple):
    """A stretch of source text: UTF-8 bytes from 0, and a line and a character from 1."""

    offset: int
    length: int
    line: int
    column: int


class Error(Exception):
    """What every exception of dimexpr is. A field that does not apply is None."""

    code: Code
    message: str
    guard: int | None
    input: int | None
    axis: int | None
    values: tuple[int, int]
    span: Span | None
    caret: str | None
    """The line of source text, with the span underlined."""

    def __init__(self, message: str, code: Code = Code.ARGUMENT) -> None:
        super().__init__(message)
        self.message, self.code, self.values = message, code, (0, 0)
        self.guard = self.input = self.axis = self.span = self.caret = None

    def __str__(self) -> str:
        if self.span is None or self.caret is None:
            return self.message
        return f"{self.span.line}:{self.span.column}: {self.message}\n{self.caret}"


class InvalidError(Error, ValueError):
    """A value that will not do: bad text, sizes that do not fit, a broken requirement."""


class MissError(InvalidError):
    """A branch that a trace took does not hold for these sizes: trace again."""


class UndecidedError(InvalidError):
    """Neither a proof nor an example settles the question."""


class OperandError(InvalidError, TypeError):
    """An operand of the wrong type, such as a condition where a number belongs."""


class UnknownNameError(InvalidError, KeyError):
    """A name or label that is unknown, has no value, or is repeated."""


class OutOfRangeError(InvalidError, IndexError):
    """An axis, index, coordinate or position that does not exist."""


class DivisionError(Error, ZeroDivisionError):
    """A divisor of zero."""


class TooLargeError(Error, OverflowError):
    """A number that does not fit in 64 bits."""


class OutOfMemoryError(Error, MemoryError):
    """The system has no more memory."""


_CLASSES: dict[Code, type[Error]] = {
    Code.MISS: MissError,
    Code.UNDECIDED: UndecidedError,
    Code.TYPE: OperandError,
    Code.NAME: UnknownNameError,
    Code.AXIS: OutOfRangeError,
    Code.RANGE: OutOfRangeError,
    Code.DIVISION_BY_ZERO: DivisionError,
    Code.OVERFLOW: TooLargeError,
    Code.MEMORY: OutOfMemoryError,
}


def make_error(code: Code, message: str) -> Error:
    return _CLASSES.get(code, InvalidError)(message, code)


def error_from_fields(
    code: int,
    message: str,
    guard: int,
    input_index: int,
    axis: int,
    values: tuple[int, int],
    span: tuple[int, int, int, int],
    source: str | None,
) -> Error:
    """The exception for a `dx_error`, whose span is in `source` if that is given."""
    error = make_error(Code(code), message)
    error.guard, error.input, error.axis = (
        index if index >= 0 else None for index in (guard, input_index, axis)
    )
    error.values = values
    error.span = Span(*span) if Span(*span).line > 0 else None
    point_at(error, source)
    return error


def point_at(error: Error, source: str | None) -> None:
    """Gives the error its caret, if its span is in `source`."""
    if error.span is not None and source is not None:
        _heading, _, caret = _core.print_error("", *error.span, "", source).partition("\n")
        error.caret = caret.rstrip("\n") or None


@contextmanager
def reading(source: str) -> Iterator[None]:
    """Points each error of the block at its place in `source`."""
    try:
        yield
    except Error as error:
        point_at(error, source)
        raise
