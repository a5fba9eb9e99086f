"""Every tensor's shape in an ONNX model. The `onnx` package is not needed."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypeAlias

from . import _core
from ._errors import Code, Error, make_error
from ._expr import Sizes
from ._program import Program
from ._scope import Scope

__all__ = ["InferenceWarning", "Node", "Shapes", "Tensor", "annotate", "compile", "infer_shapes"]


class _Message(Protocol):
    def SerializeToString(self) -> bytes: ...


Model: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | _Message
Rules: TypeAlias = Mapping[str | tuple[str, str], Callable[["Node"], object]]


class InferenceWarning(UserWarning):
    """Something that left shapes unknown, such as an operator without a rule."""


class Tensor(NamedTuple):
    """A tensor, as inferred."""

    name: str
    shape: Sizes | None
    """None for an unknown rank, a sequence or an input that is left out."""
    element_type: int
    """ONNX's TensorProto.DataType, or 0 if it is not known."""
    is_sequence: bool


class Shapes(Mapping[str, Sizes | None]):
    """A mapping from each tensor of the main graph to its shape, or to None if that has no rank.

    `scope` holds the model's inputs, guards and outputs, and `tensors` also the element types.
    """

    def __init__(self, scope: Scope, tensors: dict[str, Tensor]) -> None:
        self.scope, self.tensors = scope, tensors

    def __getitem__(self, name: str) -> Sizes | None:
        return self.tensors[name].shape

    def __iter__(self) -> Iterator[str]:
        return iter(self.tensors)

    def __len__(self) -> int:
        return len(self.tensors)

    def __repr__(self) -> str:
        return f"Shapes({dict(self)})"


class Node:
    """One use of an operator, for a rule of your own. It lasts until the rule returns."""

    def __init__(self, node: _core.OnnxNode, scope: Scope) -> None:
        self._node, self.scope = node, scope
        self.origin = _core.onnx_origin(node)
        self.inputs = [Tensor(*fields) for fields in _core.onnx_inputs(node)]
        self.output_count = _core.onnx_output_count(node)

    def input_values(self, index: SupportsIndex) -> Sizes | None:
        """The elements of a small integer input, if all are known."""
        return _core.onnx_input_values(self._node, index)

    def attribute(self, name: str, default: Any = None) -> Any:
        """An attribute that is an int, ints, a float or text."""
        value = _core.onnx_attribute(self._node, name)
        return default if value is None else value

    def set_output(
        self,
        index: SupportsIndex,
        element_type: SupportsIndex,
        shape: Sizes | Sequence[SupportsIndex | None] | None,
    ) -> None:
        """A size of None depends on data, and a shape of None has an unknown rank."""
        if shape is None:
            _core.onnx_set_unranked_output(self._node, index, element_type)
        else:
            _core.onnx_set_output(self._node, index, element_type, shape)


def infer_shapes(
    model: Model,
    *,
    values: Mapping[str, SupportsIndex] | None = None,
    rules: Rules | None = None,
) -> Shapes:
    """Every tensor's shape, from a path, bytes or a ModelProto.

    `values` fixes named axes and integer inputs. `rules` gives an operator, by its name or by
    (domain, name), a function that states what a Node requires and sets its outputs.
    """
    return _infer(model, values, rules)[0]


def compile(
    model: Model,
    *,
    all_tensors: bool = False,
    values: Mapping[str, SupportsIndex] | None = None,
    rules: Rules | None = None,
) -> Program:
    """A program from the inputs' shapes to those of the outputs, or of all that nodes make."""
    return _infer(model, values, rules, wants_all=all_tensors)[0].scope.compile()


def annotate(
    model: Model,
    *,
    values: Mapping[str, SupportsIndex] | None = None,
    rules: Rules | None = None,
) -> bytes:
    """The model, with every shape and element type in its `value_info`."""
    return _infer(model, values, rules, wants_model=True)[1]


def _bytes_of(model: Model) -> bytes:
    if isinstance(model, (str, os.PathLike)):
        return Path(model).read_bytes()
    if isinstance(model, (bytes, bytearray, memoryview)):
        return bytes(model)
    if not hasattr(model, "SerializeToString"):
        found = type(model).__name__
        raise make_error(Code.TYPE, f"expected a path, bytes or a ModelProto, not {found}")
    return model.SerializeToString()


def _infer(
    model: Model,
    values: Mapping[str, SupportsIndex] | None,
    rules: Rules | None,
    *,
    wants_all: bool = False,
    wants_model: bool = False,
) -> tuple[Shapes, bytes]:
    scope, data = Scope(), _bytes_of(model)
    for name, value in (values or {}).items():
        scope.bind(name, value)
        # One that the file lacks may still be what inference calls an axis with no name.
        if name.encode() not in data:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", InferenceWarning)
                _infer(data, None, rules)[0].scope._expect_name(name)
    refusals: list[Error] = []

    def adapted(rule: Callable[[Node], object]) -> Callable[[_core.OnnxNode], int]:
        # A refusal is an answer, which the library may take for a branch that cannot run.
        def apply(node: _core.OnnxNode) -> int:
            try:
                rule(Node(node, scope))
            except Error as error:
                refusals.append(error)
                return error.code.value
            return 0

        return apply

    added = tuple(
        (*(("", key) if isinstance(key, str) else key), adapted(rule))
        for key, rule in (rules or {}).items()
    )
    try:
        tensors, notes, saved = _core.onnx_infer(scope, data, bool(wants_all), added, wants_model)
    except Error as error:
        if refusals and refusals[-1].code is error.code:
            raise refusals[-1] from error
        raise
    for note in notes:
        warnings.warn(note, InferenceWarning, stacklevel=3)
    by_name = {fields[0]: Tensor(*fields) for fields in tensors}
    # A size that is only passed along still has its name in place of its value.
    for name, tensor in by_name.items() if values else ():
        if tensor.shape is not None:
            by_name[name] = tensor._replace(shape=scope.simplify(tensor.shape))
    return Shapes(scope, by_name), saved
