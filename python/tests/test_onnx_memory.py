"""A model's plan. Random graphs are replayed in their arenas, with ONNX Runtime's tensors."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import dimexpr
import onnx.parser
import pytest
from onnx_graphs import random_model
from test_agreement import COMMAND
from test_onnx_runtime import feeds_for, results_of, session_of, with_every_tensor

UNET = Path(__file__).parents[2] / "examples" / "unet.onnx"
SEEDS = range(2 * int(os.environ.get("DX_TEST_COUNT", "100")))
VIEWS = {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}


def parsed(text):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> {text}')


def test_a_plan_tells_what_shares_memory():
    model = parsed("""g (float[n] x) => (float[n] y) <float[1] w = {1}> {
        v = Identity(x)  a = Neg(v)  b = Add(a, w)  s = Cast<to = 8>(b)  y = Identity(b) }""")
    plan = dimexpr.onnx.plan(model, in_place=True, alignment=16)

    assert plan.owners == {"v": "x", "b": "a", "y": "a"}
    assert [(name, *buffer[1:]) for name, buffer in plan.buffers.items()] == [("a", 1, 5)]
    assert plan.offsets["s"] is None
    assert plan.weight_bytes == 4
    assert plan.scope.compile()((5,)) == {"arena": 32, "a": 0, "b": 0, "s": None, "y": 0}
    assert dimexpr.onnx.plan(model).scope.compile()((5,))["arena"] == 128


def test_sizes_may_be_fixed_or_typical():
    plan = dimexpr.onnx.plan(UNET, values={"batch": 1}, typical={"height": 64, "width": (32, 256)})

    assert plan.scope.compile()((1, 3, 224, 224))["arena"] == 64 * 224 * 224
    with pytest.raises(dimexpr.Error, match="hight"):
        dimexpr.onnx.plan(UNET, typical={"hight": 64})
    with pytest.raises(dimexpr.Error, match="alignment"):
        dimexpr.onnx.plan(UNET, alignment=0)


@pytest.mark.parametrize(("count", "is_exact"), [(256, True), (257, False)])
def test_the_command_proves_no_peak_in_hundreds_of_sizes(count, is_exact):
    inputs = ", ".join(f"float[n{i}] x{i}" for i in range(count))
    operands = ", ".join(f"x{i}" for i in range(count))
    model = parsed(f"g ({inputs}) => (float[?] y) {{ y = Concat<axis = 0>({operands}) }}")
    report = subprocess.check_output([COMMAND, "memory", "-"], input=model.SerializeToString())

    formula = report.decode().partition("activations")[2].partition(" bytes")[0]
    assert dimexpr.parse(formula).evaluate(**{f"n{i}": 3 for i in range(count)}) == 12 * count
    assert (b"approximate" not in report) == is_exact


def names_read_by(node):
    names = set(node.input)
    for graph in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
        names.update((output.name for output in graph.output), *map(names_read_by, graph.node))
    return names


def replay(graph, arrays, offsets, tally):
    """Each byte of the arena holds the name of the tensor that last wrote it."""
    arena, written_as = [None] * offsets["arena"], {}

    def span_of(name):
        return slice(offsets[name], offsets[name] + arrays[name].nbytes)

    def check_intact(names):
        for name in names & written_as.keys():
            assert set(arena[span_of(name)]) <= {written_as[name]}, f"{name} is overwritten"
            tally["reads"] += 1

    for node in graph.node:
        reads = set() if node.op_type in ("Shape", "Size") else names_read_by(node)
        check_intact(reads)
        for name in (name for name in node.output if offsets.get(name) is not None):
            span = span_of(name)
            assert span.start % 64 == 0 and 0 <= span.start <= span.stop <= len(arena), name
            if node.op_type in VIEWS:
                written_as[name] = written_as[node.input[0]]
                continue
            overwritten = [read for read in reads if written_as.get(read, "") in arena[span]]
            for read in overwritten:
                assert span_of(read) == span and arrays[read].size == arrays[name].size, name
            tally["in place"] += bool(overwritten)
            reads -= set(overwritten)
            arena[span], written_as[name] = [name] * arrays[name].nbytes, name
        check_intact(reads | set(node.output))
    check_intact({output.name for output in graph.output})


@pytest.mark.parametrize("in_place", [False, True])
def test_random_graphs_run_in_their_arenas(in_place):
    tally = Counter()
    for seed in SEEDS:
        text, inputs = random_model(seed)
        model = onnx.parser.parse_model(text)
        session = session_of(with_every_tensor(model))
        runs = [(feed, session and results_of(session, feed)) for feed in feeds_for(seed, inputs)]
        if not any(arrays for _, arrays in runs):
            continue
        program = dimexpr.onnx.plan(model, in_place=in_place).scope.compile()
        for feed, arrays in (run for run in runs if run[1]):
            try:
                replay(model.graph, arrays, program(*(x.shape for x in feed.values())), tally)
            except AssertionError as error:
                pytest.fail(f"{error}: seed {seed} on {[x.shape for x in feed.values()]}\n{text}")
    assert tally["reads"] > len(SEEDS)
    assert (tally["in place"] > 0) == in_place
