from pathlib import Path

import dimexpr
import onnx.parser
import pytest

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
