"""Random graphs in a real ONNX Runtime: their shapes, their refusals, and the rewritten models.

There are ten times DX_TEST_COUNT graphs.
"""

import os
import random
from collections import Counter

import dimexpr
import numpy
import onnx.parser
import onnxruntime
import pytest
from onnx_graphs import random_model

import onnx

SEEDS = range(10 * int(os.environ.get("DX_TEST_COUNT", "100")))
RUNS = 8
onnxruntime.set_default_logger_severity(4)
pytestmark = pytest.mark.filterwarnings("ignore:the fixed sizes of")


def session_of(model, *, optimized=False):
    """None if ONNX Runtime does not load it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    if not optimized:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception:
        return None


def results_of(session, feed):
    """None if it refuses. Empty if it only lacks a shape that its Scan wants to be declared."""
    try:
        arrays = session.run(None, feed)
    except Exception as error:
        return {} if "must have the shape set" in str(error) else None
    return {output.name: array for output, array in zip(session.get_outputs(), arrays, strict=True)}


def with_every_tensor(model):
    copy = onnx.load_from_string(model.SerializeToString())
    copy.graph.ClearField("output")
    for name in (name for node in model.graph.node for name in node.output):
        copy.graph.output.add(name=name)
    return copy


def feeds_for(seed, inputs, least=1):
    rng, numbers = random.Random(seed), numpy.random.default_rng(seed)
    for _ in range(RUNS):
        named = {axis: rng.randint(least, 5) for axis in ("a", "b", "c", '"a + 1"')}
        named |= {"1": 1, "2": 2, "3": 3}
        yield {
            name: numbers.integers(-2, 3, [named.get(a, rng.randint(1, 4)) for a in axes]).astype(
                "f"
            )
            for name, axes in inputs.items()
        }


def compare_shapes(seed, tally):
    text, inputs = random_model(seed)
    model = onnx.parser.parse_model(text)
    if not (session := session_of(with_every_tensor(model))):
        return
    try:
        shapes = dimexpr.onnx.infer_shapes(model)
        program = dimexpr.onnx.compile(model, all_tensors=True)
    except dimexpr.Error:
        program = None
    stacked = {node.output[1] for node in model.graph.node if node.op_type == "Loop"}
    for feed in feeds_for(seed, inputs):
        sizes = [array.shape for array in feed.values()]
        theirs, where = results_of(session, feed), f"seed {seed} on {sizes}\n{text}"
        try:
            ours = program and program(*sizes)
        except dimexpr.Error:
            ours = None
        if theirs is None:
            is_excused = ours and (shapes.unchecked or "NonZero" in text or "float {0.0}" in text)
            assert not ours or is_excused, f"accepted: {where}"
            tally["refused"] += not ours
            continue
        assert ours or not theirs, f"refused: {where}"
        for name, array in theirs.items():
            # With no iteration, ONNX Runtime gives even the rank that its own inference found.
            if ours[name] is not None and not (name in stacked and len(array) == 0):
                assert len(ours[name]) == array.ndim, f"{name}: {where}"
                for size, true_size in zip(ours[name], array.shape, strict=True):
                    assert size in (None, true_size), f"{name}: {where}"
                    tally["known" if size is not None else "unknown"] += 1


def check_declarations(graph, arrays, where):
    """Each written size is true, and each name stands for one size."""
    named = {}
    for declared in [*graph.input, *graph.value_info, *graph.output]:
        array, tensor_type = arrays.get(declared.name), declared.type.tensor_type
        if array is None:
            continue
        assert tensor_type.elem_type == onnx.helper.np_dtype_to_tensor_dtype(array.dtype), where
        if tensor_type.HasField("shape"):
            assert len(tensor_type.shape.dim) == array.ndim, f"{declared.name}: {where}"
            for axis, size in zip(tensor_type.shape.dim, array.shape, strict=True):
                if axis.HasField("dim_value"):
                    assert axis.dim_value == size, f"{declared.name}: {where}"
                elif axis.dim_param:
                    assert named.setdefault(axis.dim_param, size) == size, (
                        f"{declared.name}: {where}"
                    )


def compare_annotated(seed, tally):
    text, inputs = random_model(seed)
    model, optimized = onnx.parser.parse_model(text), seed % 2 == 1
    try:
        written = onnx.load_from_string(dimexpr.onnx.annotate(model))
    except dimexpr.Error:
        return
    before, every = session_of(model, optimized=optimized), session_of(with_every_tensor(model))
    if not before or not every:
        return
    after = session_of(written, optimized=optimized)
    # An empty input may crash its MaxPool.
    for run, feed in enumerate(feeds_for(seed, inputs, least=int("MaxPool" in text))):
        where = f"seed {seed} on {[array.shape for array in feed.values()]}\n{text}"
        if run % 2 and model.graph.initializer:
            feed["k"] = numpy.array(run // 2)
        expected, arrays = results_of(before, feed), results_of(every, feed)
        if not expected or not arrays:
            continue
        assert after, f"not loaded: {where}"
        found = results_of(after, feed)
        assert found, f"refused: {where}"
        for name, array in expected.items():
            assert numpy.array_equal(found[name], array), f"{name} differs: {where}"
        check_declarations(written.graph, feed | arrays, where)
        tally["runs"] += 1
    tally["tensors"] += len(written.graph.value_info)
    tally["shapes"] += sum(v.type.tensor_type.HasField("shape") for v in written.graph.value_info)


def fixing_for(seed, feed):
    """Nothing, one size, all, or a fact that some runs break. Also which feeds keep to that."""
    name, first = next(iter(feed.items()))
    if seed % 8 == 1:
        return {"given": f"{name}.d0 == {len(first)}"}, lambda other: len(other[name]) == len(first)
    if seed % 4 == 2:
        sizes = {name: array.shape for name, array in feed.items()}
        return {"inputs": sizes}, lambda other: all(other[n].shape == sizes[n] for n in sizes)
    if seed % 4 == 3 and first.ndim > 0:
        given = f"{name}.d0 % 2 == {len(first) % 2}"
        return {"given": given}, lambda other: len(other[name]) % 2 == len(first) % 2
    return {}, lambda other: True


def compare_folded(seed, tally):
    text, inputs = random_model(seed)
    model, optimized = onnx.parser.parse_model(text), seed // 8 % 2 == 1
    # An empty input may crash its MaxPool.
    feeds = list(feeds_for(seed, inputs, least=int("MaxPool" in text)))
    options, is_allowed = fixing_for(seed, feeds[0])
    # Its optimizer makes some graphs lax, so what is refused is asked without it.
    plain, before = session_of(model), session_of(model, optimized=optimized)
    if not plain or not before:
        return
    try:
        written = dimexpr.onnx.fold(model, **options)
    except dimexpr.Error:
        assert not results_of(plain, feeds[0]), f"seed {seed} not folded\n{text}"
        return
    folded = onnx.load_from_string(written)
    if not options:
        again = onnx.load_from_string(dimexpr.onnx.fold(written))
        assert again.graph.node == folded.graph.node, f"seed {seed} folds further\n{text}"
    after = session_of(folded, optimized=optimized)
    for run, feed in enumerate(feeds):
        where = f"seed {seed} on {[array.shape for array in feed.values()]}, {options}\n{text}"
        is_empty, is_meant = any(array.size == 0 for array in feed.values()), is_allowed(feed)
        if run % 2 and model.graph.initializer:
            feed["k"] = numpy.array(run // 2)
        expected = results_of(plain, feed) and results_of(before, feed)
        found = after and results_of(after, feed)
        if not is_meant or (expected is None and not is_empty and not optimized):
            assert not found, f"accepted: {where}"
            tally["refused"] += 1
        elif expected:
            assert found, f"refused: {where}"
            for name, array in expected.items():
                assert numpy.array_equal(found[name], array), f"{name} differs: {where}"
            tally["runs"] += 1
    tally["before"] += len(model.graph.node)
    tally["after"] += len(folded.graph.node)


def test_shapes_and_refusals_are_those_of_onnx_runtime():
    tally = Counter()
    for seed in SEEDS:
        compare_shapes(seed, tally)
    assert tally["refused"] > len(SEEDS) // 2
    assert tally["known"] > max(5 * tally["unknown"], 20 * len(SEEDS))


def test_an_annotated_model_runs_as_the_original():
    tally = Counter()
    for seed in SEEDS:
        compare_annotated(seed, tally)
    assert tally["runs"] > len(SEEDS)
    assert tally["shapes"] > 0.6 * tally["tensors"]


def test_a_folded_model_runs_and_refuses_as_the_original():
    tally = Counter()
    for seed in SEEDS:
        compare_folded(seed, tally)
    assert min(tally["runs"], tally["refused"]) > len(SEEDS)
    assert tally["after"] < 0.8 * tally["before"]


# Each has inputs x and z of rank 3, whose axes are a to f. Then the sizes to fix, and those to run.
CORNERS = [
    # ONNX Runtime takes these inputs and the specification does not. `u` would tell if a fact that
    # they break had been used.
    ('t = Pad<mode = "reflect">(x, pads) u = Slice(x, zero, two, two)', {}, (0, 1, 1), (1, 1, 1)),
    (
        "t = MaxPool<kernel_shape = [3], pads = [1, 1]>(x) u = Slice(x, zero, one, two)",
        {},
        (0, 1, 0),
        (1, 1, 1),
    ),
    ("t = ConvTranspose(x, w) u = Slice(x, zero, one, two)", {}, (1, 1, 0), (1, 1, 1)),
    (
        "t = Concat<axis = 1>(x, z) s = Shape<start = 2>(x) r = Slice(z, zero, s, two) u = Neg(r)",
        {},
        (0, 2, 3),
        (0, 4, 5),
    ),
    (
        "t = Concat<axis = 1>(x, z) s = Shape<start = 2>(x) u = Slice(z, zero, s, two)",
        {"b": 2, "e": 4},
        (0, 2, 3),
        (0, 4, 5),
    ),
    (
        "r = Concat<axis = 1>(x, z) s = Shape(r) t = ConstantOfShape(s) u = Neg(t)",
        {"a": 1, "b": 2, "d": 1, "e": 4},
        (1, 2, 0),
        (1, 4, 5),
    ),
    (
        "t = GatherND<batch_dims = 1>(x, picks) u = Slice(x, zero, two, zero)",
        {},
        (3, 1, 0),
        (1, 1, 1),
    ),
    # A size wraps around in 32 bits, and rounds as a float.
    (
        "s = Shape(x) m = Cast<to = 6>(s) r = Cast<to = 7>(m) t = Neg(z) u = ConstantOfShape(r)",
        {},
        (0, 1, 2**32 + 3),
        (1, 1, 1),
    ),
    ('t = Neg(z) u = Resize(x, "", scales)', {}, (0, 1, 2**24 + 1), (1, 1, 1)),
    # Here it would act on a fixed size that it knew.
    (
        "n = Size(z) u = Neg(x) t = Loop<body = b (int64 i, bool c) => (bool d, float[] r)"
        ' {d = Identity(c) r = Neg(x)}>(n, "")',
        {"a": 2, "b": 1},
        (2, 1, 3),
        (0, 1, 1),
    ),
    (
        "s = Shape<end = 1>(x) r = Concat<axis = 0>(s, rest)"
        " t = Reshape<allowzero = 1>(x, r) u = Neg(t)",
        {"a": 0},
        (0, 2, 3),
        (1, 1, 1),
    ),
    (
        "s = Shape<end = 1>(x) b = Shape<start = 1, end = 2>(x) c = Shape<start = 2>(x)"
        " m = Mul(b, c) r = Concat<axis = 0>(m, s) t = Reshape(x, r) u = Neg(t)",
        {"a": 0},
        (0, 0, 2),
        (1, 1, 1),
    ),
    (
        "s = Shape<end = 1>(x) m = ReduceMax<keepdims = 0>(z) n = Cast<to = 7>(m) c = Mul(n, two)"
        " r = Concat<axis = 0>(s, c) t = Reshape(x, r) u = Neg(t)",
        {"a": 0},
        (0, 2, 3),
        (1, 1, 1),
    ),
    (
        "v = Neg(x) s = Shape(z) i = Constant<value = int64 {0}>() g = Gather(s, i)"
        " h = Unsqueeze(g, zero) n = Shape<start = 2>(x) c = Mul(n, two)"
        " r = Concat<axis = 0>(h, c) t = Reshape(v, r) u = Neg(t)",
        {"a": 0, "d": 0},
        (0, 2, 3),
        (0, 1, 1),
    ),
    (
        "m = Shape<start = 2>(x) s = Sub(m, m) r = Neg(z) t = Expand(r, s) u = Neg(t)",
        {"f": 1},
        (1, 1, 1),
        (1, 1, 1),
    ),
]


@pytest.mark.parametrize("optimized", [False, True])
@pytest.mark.parametrize(("nodes", "values", "x", "z"), CORNERS)
def test_a_folded_model_answers_as_the_original_in_corners(nodes, values, x, z, optimized):
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": 19]>
        corner (float[a, b, c] x, float[d, e, f] z) => (float[] t, float[] u, int64[] sizes)
        <int64[1] zero = {{0}}, int64[1] one = {{1}}, int64[1] two = {{2}}, int64[1] rest = {{-1}},
         int64[6] pads = {{0, 0, 2, 0, 0, 2}}, float[1, 1, 3] w = {{1, 2, 3}},
         int64[2, 1] picks = {{0, 0}}, float[3] scales = {{1, 1, 2}}>
        {{ {nodes} sizes = Shape<start = -1>(u) }}""")
    folded = onnx.load_from_string(dimexpr.onnx.fold(model, values=values))
    feed = {"x": numpy.ones(x, "f"), "z": numpy.ones(z, "f")}
    expected = results_of(session_of(model, optimized=optimized), feed)
    found = results_of(session_of(folded, optimized=optimized), feed)
    for name, array in expected.items():
        assert numpy.array_equal(found[name], array), name


@pytest.mark.parametrize("k", [5, 2**32 + 3, 2**63 - 1])
@pytest.mark.parametrize(
    "nodes",
    [
        "m = Cast<to = 6>(k) n = Cast<to = 7>(m)",
        "m = Add(k, one) n = Max(m, k)",
        "m = Mul(k, nine) n = Div(m, nine)",
    ],
)
def test_an_integer_wraps_around_in_a_folded_model_as_in_the_original(nodes, k):
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": 19]>
        wrapping (int64[1] k) => (float[] y, int64[] d)
        <int64[1] one = {{1}}, int64[1] nine = {{9}}>
        {{ {nodes} d = Sub(n, k) size = Mod(n, nine) y = ConstantOfShape(size) }}""")
    folded, feed = onnx.load_from_string(dimexpr.onnx.fold(model)), {"k": numpy.array([k])}
    expected, found = results_of(session_of(model), feed), results_of(session_of(folded), feed)
    assert (found["d"], len(found["y"])) == (expected["d"], len(expected["y"]))


def test_a_fact_that_written_shapes_rest_on_is_checked():
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 19]>
        cut (float[n] x) => (float[] y) <int64[1] zero = {0}, int64[1] two = {2}>
        { y = Slice(x, zero, two) }""")
    written = onnx.load_from_string(dimexpr.onnx.annotate(model, given="n >= 2"))
    assert written.graph.output[0].type.tensor_type.shape.dim[0].dim_value == 2
    session = session_of(written, optimized=True)
    assert results_of(session, {"x": numpy.ones(3, "f")})["y"].shape == (2,)
    assert results_of(session, {"x": numpy.ones(1, "f")}) is None


def test_a_value_that_is_set_is_checked_even_by_an_optimized_model():
    model = onnx.parser.parse_model("""<ir_version: 9, opset_import: ["": 19]>
        picked (float x, bool negates) => (float y) {
            y = If<then_branch = a () => (float t) { t = Neg(x) },
                   else_branch = b () => (float e) { e = Abs(x) }>(negates)
        }""")
    folded = onnx.load_from_string(dimexpr.onnx.fold(model, values={"negates": 1}))
    assert "If" not in {node.op_type for node in folded.graph.node}
    session, x = session_of(folded, optimized=True), numpy.array(2, "f")
    assert results_of(session, {"x": x, "negates": numpy.array(True)}) == {"y": -2}
    assert results_of(session, {"x": x, "negates": numpy.array(False)}) is None
