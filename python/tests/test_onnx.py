import copy
import re
import subprocess
import sys
from pathlib import Path

import dimexpr
import onnx.parser
import pytest
from dimexpr import _onnx_weights

import onnx

FLATTEN = Path(__file__).with_name("flatten.onnx")
CUSTOM = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 18, "mine": 1]>
    graph (float[n, 4] x) => (float[?, ?] z) {
        s = Shape(x)
        y, w = mine.Grow<by = 3, axes = [0, 1], scale = 0.5, mode = "edge">(x, s)
        z = Relu(y)
    }""")


def test_a_path_bytes_or_a_proto():
    for model in (FLATTEN, str(FLATTEN), bytearray(FLATTEN.read_bytes()), onnx.load(FLATTEN)):
        shapes = dimexpr.onnx.infer_shapes(model)
        assert str(dict(shapes)) == "{'x': (batch, 3, width), 'y': (batch, 3 * width)}"
        assert shapes.tensors["y"].element_type == onnx.TensorProto.FLOAT
    fixed = dimexpr.onnx.infer_shapes(FLATTEN, values={"batch": 1, "width": 2})
    assert str(dict(fixed)) == "{'x': (1, 3, 2), 'y': (1, 6)}"
    assert dimexpr.load(FLATTEN)(x=(2, 3, 5)) == {"y": (2, 15)}


@pytest.mark.parametrize("model", [b"", FLATTEN.read_bytes()[:-9], 3], ids=["empty", "cut", "int"])
def test_what_is_no_model(model):
    with pytest.raises(dimexpr.InvalidError):
        dimexpr.onnx.infer_shapes(model)


def test_an_operator_without_a_rule_warns():
    with pytest.warns(dimexpr.onnx.InferenceWarning, match="Grow"):
        assert dimexpr.onnx.infer_shapes(CUSTOM)["w"] is None


def test_a_rule_of_ones_own():
    seen = []

    def grow(node):
        seen.append(node)
        rows, columns = node.input_values(1)
        attributes = [node.attribute(name, "none") for name in ("axes", "scale", "mode", "other")]
        assert (attributes, node.output_count) == ([(0, 1), 0.5, "edge", "none"], 2)
        for step in range(60_000):  # enough for a scope that is not in use to move
            rows + step
        node.scope.require(rows > 1, node.origin)
        node.set_output(0, node.inputs[0].element_type, (rows * node.attribute("by"), columns))
        node.set_output(1, onnx.TensorProto.INT64, (None, 2))

    rules = {("mine", "Grow"): grow}
    program = dimexpr.onnx.compile(CUSTOM, all_tensors=True, rules=rules)
    assert program((5, 4)) == {"s": (2,), "y": (15, 4), "w": (None, 2), "z": (15, 4)}
    with pytest.raises(ValueError, match="Grow"):
        program((1, 4))
    with pytest.raises(ValueError, match="until its rule returns"):
        seen[0].attribute("by")


def test_annotate():
    model = onnx.load_from_string(dimexpr.onnx.annotate(FLATTEN, values={"width": 2}))
    onnx.checker.check_model(model)
    assert model.graph.output[0].type.tensor_type.shape.dim[1].dim_value == 6


@pytest.mark.parametrize(
    ("rule", "error", "message"),
    [
        (lambda node: 1 // 0, ZeroDivisionError, "by zero"),
        (lambda node: dimexpr.broadcast(node.inputs[0].shape, (5,)), ValueError, "broadcast"),
        (lambda node: node.set_output(0, 1, (-2,)), ValueError, "-2"),
    ],
)
def test_a_rule_that_fails(rule, error, message):
    with pytest.raises(error, match=message):
        dimexpr.onnx.infer_shapes(CUSTOM, rules={("mine", "Grow"): rule})


def test_a_mistyped_name_is_refused():
    model = Path(__file__).with_name("flatten.onnx")
    scope = dimexpr.onnx.infer_shapes(model).scope
    assert scope.size_rule("width").size == scope.symbol("width")
    for call in (
        lambda: dimexpr.onnx.infer_shapes(model, values={"widht": 3}),
        lambda: scope.size_rule("widht"),
    ):
        with pytest.raises(ValueError, match="no size named `widht`"):
            call()


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        dimexpr.onnx.infer_shapes(tmp_path / "absent.onnx")


def test_nodes_and_elements():
    shapes = dimexpr.onnx.infer_shapes(
        onnx.parser.parse_model("""
            <ir_version: 8, opset_import: ["": 18]>
            graph (float[n, 4] x, bool c) => (float[?, ?] z) {
                s = Shape(x)
                y = Clip(x, "", "")
                z = If(c) <then_branch = a () => (float[?, ?] t) { t = Expand(y, s) },
                           else_branch = b () => (float[?, ?] e) { e = Neg(y) }>
            }""")
    )
    assert [(node.op_type, node.inputs, node.outputs, node.captures) for node in shapes.nodes] == [
        ("Shape", ("x",), ("s",), ()),
        ("Clip", ("x", None, None), ("y",), ()),
        ("If", ("c",), ("z",), ("s", "y")),
    ]
    assert str(shapes.elements) == "{'s': (n, 4)}"


@pytest.mark.parametrize("padding", [0, 2 << 20], ids=["read", "mapped"])
def test_shapes_outlast_their_file_and_their_handles(tmp_path, padding):
    model, path = onnx.load(FLATTEN), tmp_path / "model.onnx"
    model.doc_string = " " * padding
    onnx.save(model, path)
    shapes = dimexpr.onnx.infer_shapes(path)
    path.write_bytes(b"")
    batch = shapes.scope.symbol("batch")
    for number in range(50_000):  # so that the scope moves to a new context
        batch + number
    for kept in (shapes, copy.deepcopy(shapes)):
        assert str(kept["y"]) == str(kept.tensors["y"].shape) == "(batch, 3 * width)"
        assert [node.op_type for node in kept.nodes] == ["Flatten"]
        assert (kept.elements, kept.unchecked) == ({}, {})


def test_python_and_c_agree_on_what_is_a_weight():
    header = (Path(__file__).parents[2] / "include/dimexpr/onnx.h").read_text()
    limits = re.findall(r"define DX_ONNX_MAX_(?:ELEMENTS|INDICES) (\d+)", header)
    assert limits == [str(_onnx_weights.MAX_ELEMENTS), str(_onnx_weights.MAX_INDICES)]


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    """100 MB of weights: in initializers, and in constants inside a branch."""
    helper, side, count = onnx.helper, 256, 200

    def weight(name):
        return helper.make_tensor(name, 1, [side, side], bytes(4 * side * side), raw=True)

    def declared(name, shape=None):
        return [helper.make_tensor_value_info(name, 1, shape)]

    inner = [helper.make_node("Constant", [], [f"k{i}"], value=weight("")) for i in range(count)]
    branch = helper.make_graph(inner, "branch", [], declared("k0"))
    other = helper.make_graph([helper.make_node("Neg", ["w0"], ["m"])], "other", [], declared("m"))
    nodes = [helper.make_node("MatMul", [f"t{i}", f"w{i}"], [f"t{i + 1}"]) for i in range(count)]
    nodes.append(helper.make_node("If", ["c"], ["y"], then_branch=branch, else_branch=other))
    stored = [helper.make_tensor("c", 9, [], [True]), *(weight(f"w{i}") for i in range(count))]
    graph = helper.make_graph(nodes, "heavy", declared("t0", ["n", side]), declared("y"), stored)
    path = tmp_path_factory.mktemp("heavy") / "heavy.onnx"
    onnx.save(helper.make_model(graph), path)
    yield path
    path.unlink()


MEASURE = """
import dimexpr, onnx, re, sys
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
path = sys.argv[1]
model = {}
open("/proc/self/clear_refs", "w").write("5")
before = peak()
assert "256" in str({})
print(peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("model", "call"),
    [
        ("path", "dimexpr.onnx.infer_shapes(model, values={'n': 2})['y']"),
        ("path", "dimexpr.load(model)((2, 256))"),
        ("onnx.load(path)", "dimexpr.onnx.infer_shapes(model)['y']"),
    ],
)
def test_no_weight_is_copied(heavy, model, call):
    kilobytes = subprocess.check_output([sys.executable, "-c", MEASURE.format(model, call), heavy])
    assert int(kilobytes) < 16_000


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_command_streams_a_model_over_itself(heavy):
    command, before = Path(sys.executable).with_name("dimexpr"), onnx.load(heavy)
    # A child starts with the peak of its parent, which must therefore be small.
    peak = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    arguments = ["compile", heavy, "--emit", "onnx", "-o", f"{heavy.parent}/./{heavy.name}"]
    assert int(subprocess.check_output([sys.executable, "-c", peak, command, *arguments])) < 32_000
    after = onnx.load(heavy)
    assert len(after.graph.value_info) == len(after.graph.node)
    assert after.graph.initializer == before.graph.initializer
    assert after.graph.node == before.graph.node
