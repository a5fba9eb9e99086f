"""Every tensor's shape in an ONNX model. The `onnx` package is not needed."""

import operator
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, SupportsIndex, TypeAlias

from . import _core, memory
from ._errors import Code, Error, make_error
from ._expr import Sizes
from ._inputs import Inputs, read_inputs
from ._onnx_weights import without_weights
from ._program import Program
from ._scope import Scope

__all__ = [
    "GraphNode",
    "InferenceWarning",
    "ModelPlan",
    "Node",
    "Shapes",
    "Tensor",
    "annotate",
    "compile",
    "fold",
    "infer_shapes",
    "plan",
]


class _Message(Protocol):
    def SerializeToString(self) -> bytes: ...


Model: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | _Message
Rules: TypeAlias = str | Iterable[str] | Mapping[Any, str | Callable[["Node"], object]]

_ALL_TENSORS, _TRUST_DECLARED, _NO_OUTPUTS = 1, 2, 4  # the flags of dx_onnx_infer
_IN_PLACE = 1  # of dx_onnx_plan
_SMALL = 1 << 20  # bytes of a model that a result may keep alive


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


class GraphNode(NamedTuple):
    """A node of the main graph, with the names of its tensors. One that is left out is None."""

    name: str
    domain: str
    op_type: str
    inputs: tuple[str | None, ...]
    outputs: tuple[str | None, ...]
    captures: tuple[str, ...]
    """The tensors of the main graph that its subgraphs read."""


class Shapes(Mapping[str, Sizes | None]):
    """A mapping from each tensor of the main graph to its shape, or to None if that has no rank."""

    def __init__(self, scope: Scope, found: Any, *, keeps_model: bool) -> None:
        self.scope = scope
        """The model's inputs, guards and outputs."""
        self._found = found
        if not keeps_model:
            for name in ("_shapes", "tensors", "elements", "nodes", "unchecked"):
                getattr(self, name)
            del self._found

    @cached_property
    def _shapes(self) -> dict[str, Sizes | None]:
        shapes: dict[str, Sizes | None] = self._found.shapes()
        return shapes

    @cached_property
    def unchecked(self) -> dict[str, str]:
        """Each operator or loop whose requirements the scope lacks, and why."""
        return dict(self._found.unchecked())

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        """Each tensor, with its element type."""
        return {fields[0]: Tensor._make(fields) for fields in self._found.tensors()}

    @cached_property
    def elements(self) -> dict[str, Sizes]:
        """The contents of each small integer tensor that is known, row by row."""
        return dict(self._found.elements())

    @cached_property
    def nodes(self) -> tuple[GraphNode, ...]:
        """In an order that can run."""
        return tuple(map(GraphNode._make, self._found.nodes()))

    def __getitem__(self, name: str) -> Sizes | None:
        return self._shapes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._shapes)

    def __len__(self) -> int:
        return len(self._shapes)

    def __repr__(self) -> str:
        return f"Shapes({dict(self)})"


@dataclass(frozen=True, eq=False)
class ModelPlan(memory.Plan):
    """Where a model's tensors lie. `offsets` lacks those that lie outside the arena."""

    scope: Scope
    """The model's inputs and guards. Its outputs are `arena` and the offsets."""
    buffers: dict[str, memory.Buffer]
    """By the first tensor in each. A step is the index of a node."""
    owners: dict[str, str]
    """For a view, or a result that is made in place: the first tensor in its memory."""
    weight_bytes: int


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
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
    given: str = "",
    rules: Rules | None = None,
    trust_declared: bool = False,
) -> Shapes:
    """Every tensor's shape, from a path, bytes or a ModelProto.

    `values` fixes named axes and integer inputs, and `inputs` the sizes other than None of the
    inputs that it names. A shape with a name in it, as `("batch", 3)`, declares its input anew.
    `given` holds facts on those sizes, such as "height % 32 == 0".

    `rules` holds signatures, such as
    "my.Twice: [n] -> [2*n]". As a mapping it gives an operator, by its name or by (domain, name),
    a signature or a function that states what a Node requires and sets its outputs. With
    `trust_declared`, an operator without a rule gives the sizes that the file declares.
    """
    source = _source_of(model, has_weights=False)
    scope, found = _infer(source, inputs, values, given, rules, trust_declared, "description")
    return Shapes(scope, found, keeps_model=isinstance(source, bytes) and len(source) <= _SMALL)


def compile(
    model: Model,
    *,
    all_tensors: bool = False,
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
    given: str = "",
    rules: Rules | None = None,
    trust_declared: bool = False,
) -> Program:
    """A program from the inputs' shapes to those of the outputs, or of all that nodes make."""
    source = _source_of(model, has_weights=False)
    scope, _ = _infer(source, inputs, values, given, rules, trust_declared, all_tensors=all_tensors)
    return scope.compile()


def annotate(
    model: Model,
    *,
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
    given: str = "",
    rules: Rules | None = None,
    trust_declared: bool = False,
) -> bytes:
    """The model, with every shape and element type in its `value_info`.

    It refuses an input that breaks `given`, since the shapes rest on that.
    """
    source = _source_of(model, has_weights=True)
    saved: bytes = _infer(source, inputs, values, given, rules, trust_declared, "model")[1]
    return saved


def fold(
    model: Model,
    *,
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
    given: str = "",
    rules: Rules | None = None,
) -> bytes:
    """The model with its size arithmetic folded, and its shapes written.

    It gives the same results, and refuses an input that breaks `inputs`, `values` or `given`.
    If its weights are in other files, save it in the folder that it came from.
    """
    source = _source_of(model, has_weights=True)
    saved: bytes = _infer(source, inputs, values, given, rules, False, "folded")[1]
    return saved


def plan(
    model: Model,
    *,
    in_place: bool = False,
    alignment: SupportsIndex = _core.DEFAULT_ALIGNMENT,
    typical: memory._Typical | None = None,
    inputs: Inputs | None = None,
    values: Mapping[str, SupportsIndex] | None = None,
    given: str = "",
    rules: Rules | None = None,
    trust_declared: bool = False,
) -> ModelPlan:
    """Each tensor's offset in one arena, for every size that is left open.

    With `in_place`, an elementwise result may overwrite an operand that nothing reads later.
    `typical` gives named sizes their usual values: `{"batch": 1, "seq": (16, 512)}`.
    """
    source = _source_of(model, has_weights=False)
    flags = _IN_PLACE if in_place else 0
    planning = (
        flags,
        memory._checked(alignment),
        list(typical or ()),
        memory._typical_ends(typical),
    )
    scope, (arena, offsets, fields, owners, weight_bytes) = _infer(
        source, inputs, values, given, rules, trust_declared, "plan", planning=planning
    )
    buffers = {name: memory.Buffer._make(buffer) for name, buffer in fields.items()}
    return ModelPlan(arena, offsets, scope, buffers, owners, weight_bytes)


def _source_of(model: Model, *, has_weights: bool) -> bytes | str:
    """The model's bytes, or the path of a large file, which is then mapped."""
    if isinstance(model, (bytes, bytearray, memoryview)):
        return bytes(model)
    if isinstance(model, (str, os.PathLike)):
        with open(model, "rb", buffering=0) as file:
            is_mapped = os.name == "posix" and os.fstat(file.fileno()).st_size > _SMALL
            return os.fsdecode(model) if is_mapped else file.read()
    if not hasattr(model, "SerializeToString"):
        found = type(model).__name__
        raise make_error(Code.TYPE, f"expected a path, bytes or a ModelProto, not {found}")
    if hasattr(model, "DESCRIPTOR") and not has_weights:
        return bytes(without_weights(model).SerializeToString())
    return model.SerializeToString()


def _listed(rules: Rules | None, scope: Scope, refusals: list[Error]) -> Iterator[object]:
    """The rules as the binding takes them."""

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

    if isinstance(rules, Mapping):
        for key, rule in rules.items():
            domain, name = key.rpartition(".")[::2] if isinstance(key, str) else key
            yield (
                f"{domain}.{name}: {rule}"
                if isinstance(rule, str)
                else (domain, name, adapted(rule))
            )
        return
    for text in [rules] if isinstance(rules, str) else rules or ():
        if not isinstance(text, str):
            raise make_error(Code.TYPE, f"expected a rule as text, not {type(text).__name__}")
        yield text


def _infer(
    source: bytes | str,
    inputs: Inputs | None,
    values: Mapping[str, SupportsIndex] | None,
    given: str,
    rules: Rules | None,
    trust_declared: bool,
    wanted: Literal["", "description", "model", "folded", "plan"] = "",
    *,
    all_tensors: bool = False,
    planning: tuple[object, ...] = (),
) -> tuple[Scope, Any]:
    flags = (_ALL_TENSORS if all_tensors else 0) | (_TRUST_DECLARED if trust_declared else 0)
    flags |= _NO_OUTPUTS if planning else 0

    scope = Scope()
    for name, value in (values or {}).items():
        scope.bind(scope.symbol(name, signed=operator.index(value) < 0), value)
    changes = tuple(read_inputs(inputs).items()) if inputs else ()
    refusals: list[Error] = []
    try:
        added = tuple(_listed(rules, scope, refusals)) if rules else ()
        notes, result = _core.onnx_infer(
            scope,
            source if isinstance(source, bytes) else os.fsencode(source),
            isinstance(source, str),
            flags,
            added,
            changes,
            tuple(values or ()),
            (given,) if given else (),
            wanted,
            planning,
        )
    except Error as error:
        if refusals and refusals[-1].code is error.code:
            raise refusals[-1] from error
        raise
    for note in notes:
        warnings.warn(note, InferenceWarning, stacklevel=3)
    return scope, result
