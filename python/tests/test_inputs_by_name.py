"""Giving a program's sizes by name, and fixing some before it is compiled."""

import dimexpr
import numpy
import onnx.parser
import onnxruntime
import pytest

import onnx

SOURCE = """
input ids: [batch, seq]
input past: [batch, 2*half]
param flag
input flag: [1]
output y = [batch, seq + half * flag]
"""

# The exporter has fixed every size, in the branches too.
STATIC = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 18]>
    graph (float[1, 4] x, bool twice) => (float[1, ?] z) <float[1, 4] y> {
        y = Relu(x)
        z = If(twice) <
            then_branch = first () => (float[1, 8] a) <float[1, 4] n> {
                n = Neg(y)
                a = Concat<axis = 1>(y, n)
            },
            else_branch = second () => (float[1, 4] b) { b = Abs(y) }
        >
    }""")


def test_axis_names_are_keywords():
    compiled = dimexpr.compile(SOURCE)
    for program in (compiled, dimexpr.load(compiled.to_bytes(stripped=True))):
        assert program.axis_names == ("batch", "seq", "half")
        assert program(batch=2, seq=5, half=3, flag=True) == {"y": (2, 8)}
        assert program(numpy.zeros((2, 5)), half=3, flag=False) == {"y": (2, 5)}
        assert program(past=(2, 6), seq=1, flag=1) == {"y": (2, 4)}
        assert program((2, 5), (2, 6), (1,), flag=1) == {"y": (2, 8)}
        assert program.accepts(batch=2, seq=5, half=3, flag=1)
        assert not program.accepts((2, 5), (3, 6), flag=1)
        assert not program.accepts((2, 5), batch=3, half=1, flag=1)
    assert dimexpr.compile("input x: [3]\noutput y = x")() == {"y": (3,)}


@pytest.mark.parametrize(
    ("named", "kind", "message"),
    [
        ({"seq": 5, "flag": 1}, TypeError, "a value for `batch`, `half`; it lacks the shape of"),
        ({"ids": (2, 5), "half": 1, "flag": (1,)}, TypeError, "a value for `flag`"),
        ({"sq": 5}, TypeError, r"no `sq`.*\(batch, seq, half\)"),
        (
            {"ids": (2, 5), "batch": 3},
            ValueError,
            "`batch` is given as 3, but the inputs make it 2",
        ),
        ({"batch": -1}, ValueError, "cannot be negative"),
    ],
)
def test_what_is_wrong_is_named(named, kind, message):
    with pytest.raises(kind, match=message):
        dimexpr.compile(SOURCE)(**named)


def test_source_is_fixed_or_declared_anew():
    fixed = dimexpr.compile(SOURCE, inputs={"past": (2, None)}, values={"flag": True, "half": 3})
    assert (fixed.axis_names, fixed(seq=1)) == (("seq",), {"y": (2, 4)})
    parted = dimexpr.load(SOURCE.encode(), inputs={"ids": ("a `b`", None)})
    assert parted((7, 5), (2, 6), flag=0) == {"y": (2, 5)}
    assert parted.axis_names[0] == "a `b`"
    for wrong in ({"inputs": {"id": (1, 2)}}, {"inputs": {"id": ("n",)}}, {"values": {"id": 1}}):
        with pytest.raises(dimexpr.Error, match="`id`"):
            dimexpr.compile(SOURCE, **wrong)
    with pytest.raises(TypeError, match="not as text"):
        dimexpr.compile(SOURCE, inputs={"ids": "a,b"})
    with pytest.raises(dimexpr.Error, match="when it is called"):
        dimexpr.load(fixed.to_bytes(), values={"seq": 1})


@pytest.mark.parametrize("twice", [False, True])
def test_a_model_that_is_declared_anew_runs_at_other_sizes(twice):
    opened = dimexpr.onnx.annotate(STATIC, inputs={"x": ("batch", "width")})
    onnx.checker.check_model(opened, full_check=True)
    feed = {"x": numpy.ones((3, 5), numpy.float32), "twice": numpy.array(twice)}
    (z,) = onnxruntime.InferenceSession(opened).run(None, feed)
    assert dimexpr.load(opened)(batch=3, width=5, twice=twice) == {"z": z.shape}

    fixed = dimexpr.onnx.annotate(opened, inputs={"x": (3, None)}, values={"width": 5})
    assert onnxruntime.InferenceSession(fixed).get_inputs()[0].shape == [3, 5]
    assert dimexpr.load(fixed, values={"twice": twice})() == {"z": z.shape}


def test_a_model_takes_facts():
    shapes = dimexpr.onnx.infer_shapes(STATIC, inputs={"x": (1, "n")}, given="twice == 1, n > 2")
    assert shapes.scope.evaluate(shapes["z"], n=5) == (1, 10)
    assert not shapes.scope.compile().accepts(n=2, twice=True)
    with pytest.raises(ValueError, match="must be 4"):
        dimexpr.onnx.compile(STATIC, inputs={"x": (1, 5)})
    with pytest.raises(KeyError, match="no input `y`"):
        dimexpr.onnx.compile(STATIC, inputs={"y": (1, 4)})


@pytest.mark.parametrize("shape", [(3, 4), (3, "width")])
@pytest.mark.parametrize("first_axis", ["n", "?"])
def test_a_fixed_model_loads_though_a_dead_branch_needs_other_sizes(first_axis, shape):
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 18]>
        graph (float[{first_axis}, 4] x) => (float[?] y) {{
            one = Constant<value_ints = [1]>()
            rows = Shape<end = 1>(x)
            is_one = Equal(rows, one)
            y = If(is_one) <
                then_branch = first () => (float[?] a) {{
                    axes = Constant<value_ints = [0]>()
                    a = Squeeze(x, axes)
                }},
                else_branch = second () => (float[?] b) {{
                    axes = Constant<value_ints = [0]>()
                    b = ReduceMax<keepdims = 0>(x, axes)
                }}
            >
        }}""")
    fixed = dimexpr.onnx.annotate(model, inputs={"x": shape})
    (y,) = onnxruntime.InferenceSession(fixed).run(None, {"x": numpy.ones((3, 4), numpy.float32)})
    assert y.shape == (4,)
