"""The rows of onnx-operators.tsv: one node each, to give to ONNX Runtime and to dimexpr."""

import ast
import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path

import dimexpr
import dimexpr.onnx
import numpy as np
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

import onnx
from onnx import TensorProto, helper, numpy_helper

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "tests" / "data" / "onnx-operators.tsv"
TYPES = ["", "f32", "u8", "i8", "u16", "i16", "i32", "i64", "str", "bool", "f16", "f64", "u32"]
REFUSALS = (
    RuntimeError,
    runtime.Fail,
    runtime.InvalidArgument,
    runtime.InvalidGraph,
    runtime.NotImplemented,
    runtime.RuntimeException,
)
SCHEMAS = {
    (schema.domain, schema.name): schema
    for schema in sorted(runtime.get_all_operator_schema(), key=lambda s: s.since_version)
    if not schema.deprecated
}


@dataclass(frozen=True)
class Operand:
    type: int
    sizes: tuple
    values: tuple = ()

    @classmethod
    def parse(cls, text):
        name, sizes, values = re.fullmatch(r"(\w+)(\[.*\])(?:\((.*)\))?", text).groups()
        return cls(
            TYPES.index(name),
            tuple(ast.literal_eval(sizes)),
            ast.literal_eval(f"({values},)") if values else (),
        )

    def array(self):
        """Without values, integers are 0, which is any table's index, and reals are 1."""
        dtype = helper.tensor_dtype_to_np_dtype(self.type)
        filler = "a b" if self.type == TensorProto.STRING else int(dtype.kind == "f")
        return np.resize(np.array(self.values or [filler], dtype), self.sizes)


@dataclass(frozen=True)
class Node:
    domain: str
    name: str
    operands: tuple  # None for one that is left out
    attributes: tuple  # each as a name and its text
    output_count: int

    @classmethod
    def parse(cls, call, output_count):
        full_name, arguments = call.removesuffix(")").split("(", 1)
        domain, _, name = full_name.rpartition(".")
        parts = arguments.split(", ")
        operands = tuple(Operand.parse(part) if part else None for part in parts if "=" not in part)
        attributes = tuple(tuple(part.split("=")) for part in parts if "=" in part)
        return cls(domain, name, operands, attributes, output_count)

    def given(self):
        return {f"x{i}": operand for i, operand in enumerate(self.operands) if operand}

    def with_operand(self, index, operand):
        return replace(
            self, operands=(*self.operands[:index], operand, *self.operands[index + 1 :])
        )

    def with_each(self, change):
        return replace(self, operands=tuple(each and change(each) for each in self.operands))

    def attribute(self, name, text):
        if text == "{}":
            return search_graph(self.name, name)
        if text[0].isalpha():
            return numpy_helper.from_array(Operand.parse(text).array())
        return ast.literal_eval(text)

    def model(self, inputs, initializers=()):
        names = [f"x{i}" if operand else "" for i, operand in enumerate(self.operands)]
        outputs = [f"y{i}" for i in range(self.output_count)]
        attributes = {name: self.attribute(name, text) for name, text in self.attributes}
        node = helper.make_node(self.name, names, outputs, domain=self.domain, **attributes)
        declared = [onnx.ValueInfoProto(name=name) for name in outputs]
        if self.name.endswith("MultiHeadAttention") and len(outputs) > 3:
            declared[3].type.tensor_type.elem_type = self.operands[0].type  # which it cannot infer
        graph = helper.make_graph([node], "row", inputs, declared, initializers)
        # Most that ONNX Runtime adds to the default domain ended with opset 9.
        opsets = (
            {"": 17, self.domain: SCHEMAS[self.domain, self.name].since_version}
            if self.domain
            else {"": 9}
        )
        imports = [helper.make_opsetid(*opset) for opset in opsets.items()]
        return helper.make_model(graph, opset_imports=imports, ir_version=10).SerializeToString()


def search_graph(operator, role):
    """A model with one layer and 11 words, whose cache has 2 heads of width 4 and only zeros."""

    def zeros(name, sizes):
        return [f"{name}_size = Concat<axis=0>({sizes})", f"{name} = ConstantOfShape({name}_size)"]

    def caches(tense, names):
        return [f"float[b, 2, {tense}_{name}_length, 4] {tense}_{name}" for name in names]

    own, cross = ["key_self_0", "value_self_0"], ["key_cross_0", "value_cross_0"]
    ids = "decoder_input_ids" if role == "encoder" else "input_ids"
    inputs, outputs = [f"int32[b, s] {ids}"], ["float[b, s, 11] logits"]
    body = [f"n{n} = Constant<value_ints=[{n}]>()" for n in (2, 4, 8, 11)]
    body += [f"batch = Shape<end=1>({ids})", f"length = Shape<start=1>({ids})"]
    body += zeros("logits", "batch, length, n11")
    if operator != "WhisperBeamSearch":
        inputs += ["int32[b, s] position_ids", "int32[b, t] attention_mask"]
        inputs += ["float[2, b, 2, p, 4] past_0"]
        outputs += ["float[2, b, 2, t, 4] present_0"]
        body += ["total = Shape<start=1>(attention_mask)"]
        body += zeros("present_0", "n2, batch, n2, total, n4")
    elif role == "encoder":
        inputs.insert(0, "float[b, f, n] encoder_input_ids")
        outputs += ["float[b, 4, 8] encoder_hidden_states", *caches("present", own + cross)]
        body += zeros("encoder_hidden_states", "batch, n4, n8")
        for name in own + cross:
            body += zeros(f"present_{name}", "batch, n2, length, n4")
    else:
        inputs = ["int32[b, 1] input_ids", *caches("past", own + cross)]
        outputs += caches("present", own)
        body += [f"present_{name} = Identity(past_{name})" for name in own]
    ports = f"({', '.join(inputs)}) => ({', '.join(outputs)})"
    return onnx.parser.parse_graph(f"{role} {ports} {{ {' '.join(body)} }}")


def open_session(model):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


@functools.lru_cache(maxsize=32)
def session_for(node):
    return open_session(
        node.model(
            [
                helper.make_tensor_value_info(name, operand.type, operand.sizes)
                for name, operand in node.given().items()
            ]
        )
    )


def undeclared(node):
    """Without shapes, so that the kernel alone judges them. One bias must have its own."""
    bare = node.with_each(lambda operand: Operand(operand.type, None))
    has_bias = node.name == "MatMulNBits" and len(node.operands) > 5
    return bare.with_operand(5, node.operands[5]) if has_bias else bare


def run_in_place(session, arrays):
    """For SparseAttention, whose outputs 1 and 2 must be the memory of its inputs 3 and 4."""
    binding = session.io_binding()
    values = {name: onnxruntime.OrtValue.ortvalue_from_numpy(x) for name, x in arrays.items()}
    for name, value in values.items():
        binding.bind_ortvalue_input(name, value)
    binding.bind_output("y0")
    binding.bind_ortvalue_output("y1", values["x3"])
    binding.bind_ortvalue_output("y2", values["x4"])
    session.run_with_iobinding(binding)
    return binding.copy_outputs_to_cpu()


def run(node):
    """The type and shape of each output, in ONNX Runtime. A sequence has neither."""
    session = session_for(undeclared(node))
    arrays = {name: operand.array() for name, operand in node.given().items()}
    is_in_place = node.name == "SparseAttention"
    outputs = run_in_place(session, arrays) if is_in_place else session.run(None, arrays)
    return [
        (helper.np_dtype_to_tensor_dtype(y.dtype), y.shape)
        if isinstance(y, np.ndarray)
        else (0, None)
        for y in outputs
    ]


@functools.lru_cache(maxsize=32)
def compiled(node):
    """An operand that has values is a constant, and a size of None is open."""
    inputs, initializers = [], []
    for name, operand in node.given().items():
        if operand.values:
            initializers.append(numpy_helper.from_array(operand.array(), name))
        else:
            inputs.append(helper.make_tensor_value_info(name, operand.type, operand.sizes))
    shapes = dimexpr.onnx.infer_shapes(node.model(inputs, initializers))
    types = [shapes.tensors[f"y{i}"].element_type for i in range(node.output_count)]
    return shapes.scope.compile(), types, not shapes.unchecked


def infer_with(declared, node):
    """What `run` gives, by dimexpr, where a size that depends on data is None; and whether all the
    requirements were checked."""
    program, types, is_checked = compiled(declared)
    found = program(*(operand.sizes for operand in node.given().values() if not operand.values))
    return list(zip(types, found.values(), strict=True)), is_checked


def infer(node, *, is_symbolic):
    def declared(operand):
        is_open = is_symbolic and not operand.values
        return replace(operand, sizes=(None,) * len(operand.sizes)) if is_open else operand

    return infer_with(node.with_each(declared), node)


def resized(node, old, new):
    def change(operand):
        return replace(operand, sizes=tuple(new if size == old else size for size in operand.sizes))

    return node.with_each(change)


def neighbours(operand):
    """With another rank, with another size of one axis, or with other values."""
    sizes = operand.sizes
    yield replace(operand, sizes=(1, *sizes))
    yield replace(operand, sizes=sizes[1:] if sizes else (2,))
    for axis, old in enumerate(sizes):
        for new in sorted({1, old + 1} - {old}):
            yield replace(operand, sizes=(*sizes[:axis], new, *sizes[axis + 1 :]))
    for step in (-1, 1) if operand.values else ():
        yield replace(operand, values=tuple(value + step for value in operand.values))


def variations(node):
    """Each with its kind: `sizes` or `empty` where all axes of one size change together, `2` where
    input 2 has another size, rank or value, and `-2` where it is left out."""
    sizes = {size for operand in node.given().values() for size in operand.sizes}
    for old in sorted(sizes - {0, 1}):
        for new in (0, 1, old - 1, old + 1, 2 * old):
            yield "sizes" if new else "empty", resized(node, old, new)
    formal = SCHEMAS[node.domain, node.name].inputs
    for i, operand in enumerate(node.operands):
        for other in neighbours(operand) if operand else ():
            yield str(i), node.with_operand(i, other)
        if operand and i < len(formal) and formal[i].option.name == "Optional":
            yield f"-{i}", node.with_operand(i, None)


def fits(ours, theirs):
    """Whether the types and ranks are the same, and each size that dimexpr gives."""

    def filled(shape, other):
        if None in (shape, other) or len(shape) != len(other):
            return shape
        return tuple(b if a is None else a for a, b in zip(shape, other, strict=True))

    pairs = zip(ours, theirs, strict=True)
    return [(type_, filled(shape, other)) for (type_, shape), (_, other) in pairs] == theirs
