"""dimexpr.torch, against eager and stock PyTorch. DX_TEST_MODELS=all, or names, adds models."""

# ruff: noqa: E402
import copy
import io
import itertools
import math
import operator
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import dimexpr
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="PyTorch is not installed: dimexpr.torch is not tested")

from torch._dynamo.source import LocalSource
from torch.export import Dim
from torch.fx.experimental import symbolic_shapes
from torch.fx.experimental.sym_node import SymNode
from torch_models import CASES

F = torch.nn.functional
CHOSEN = os.environ.get("DX_TEST_MODELS", "resnet18 llama_cache")


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def export(function, shape, axes=None, *, ours=True, **options):
    axes = axes or dict.fromkeys(range(len(shape)), Dim.AUTO)
    with dimexpr.torch.enabled() if ours else nullcontext():
        return torch.export.export(
            Function(function), (torch.randn(shape),), dynamic_shapes=(axes,), **options
        )


def outcome(function, *inputs):
    """What it returns, or None if it refuses the inputs."""
    try:
        with torch.no_grad():
            return function(*inputs)
    except (RuntimeError, AssertionError, ValueError, IndexError):
        return None


def compare(eager, ours, stock, all_inputs):
    """Ours accepts all that the stock export does, and is right wherever it accepts."""
    ours, stock, accepted = ours.module(), stock.module(), 0
    for inputs in all_inputs:
        result, expected = outcome(ours, *inputs), outcome(eager, *inputs)
        shapes = [tuple(x.shape) for x in inputs]
        if result is not None:
            torch.testing.assert_close(result, expected, rtol=1e-3, atol=1e-4, msg=str(shapes))
            accepted += 1
        elif expected is not None:
            assert outcome(stock, *inputs) is None, shapes
    assert accepted > 1


def reloaded(exported):
    file = io.BytesIO()
    torch.export.save(exported, file)
    return torch.export.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize("name", CASES if CHOSEN == "all" else CHOSEN.split())
def test_models(name):
    case = CASES[name]
    model = case.model()
    with dimexpr.torch.enabled():
        ours = case.export(model)
    all_inputs = [case.inputs(*sizes) for sizes in case.grid]
    compare(model, ours, case.export(model), all_inputs)

    program, module = dimexpr.torch.scope_of(ours).compile(), ours.module()
    first = ours.graph_signature.user_outputs[0]
    for inputs in filter(lambda inputs: program.accepts(*inputs), all_inputs):
        if (result := outcome(module, *inputs)) is not None:
            assert program(*inputs)[first] == torch.utils._pytree.tree_leaves(result)[0].shape


def windows(x):
    x = F.pad(x, (0, -x.shape[1] % 4, 0, -x.shape[0] % 4))
    rows, columns = x.shape
    return x.view(rows // 4, 4, columns // 4, 4).transpose(1, 2).reshape(-1, 16).sum(1)


def skip_connection(x):
    return x + F.interpolate(F.avg_pool2d(x[None, None], 2), scale_factor=2)[0, 0]


FUNCTIONS = {
    "windows": windows,
    "skip_connection": skip_connection,
    "branch": lambda x: x[1:] if x.shape[0] * 2 > x.shape[1] + 3 else x[:, ::2],
    "remainder": lambda x: x + 1 if (x.shape[0] - 15) % 3 == 0 else x - 1,
    "negative_quotient": lambda x: x * ((5 - x.shape[0]) // 2 + x.shape[1] % -3),
    "equal": lambda x: x + x.T if x.shape[0] + 2 == x.shape[1] + 4 else x[:-2] @ x[:-2].T,
    "specialised": lambda x: x * len(range(x.shape[0] // 4)),
    "nonzero": lambda x: torch.nonzero(x > 0).sum(0) + x.shape[0] // 2,
    "mask": lambda x: x[x[:, 0] > 0].reshape(-1, x.shape[1]).sum(0),
    "cond": lambda x: torch.cond(x.shape[0] // 2 > 4, torch.sin, torch.cos, (x[1:],)),
    "interpolate": lambda x: F.interpolate(x[None, None], scale_factor=0.7).flatten(2),
    "trunc": lambda x: x[: math.trunc(x.shape[0] / 1.5)],
}
SIDES = 2, 3, 4, 6, 8, 9, 10, 12, 13, 14, 20, 90
GRID = [(torch.randn(rows, columns),) for rows in SIDES for columns in SIDES]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    function = FUNCTIONS[name]
    ours, stock = (export(function, (12, 14), ours=ours) for ours in (True, False))
    compare(function, ours, stock, GRID)
    compare(function, reloaded(ours), reloaded(stock), GRID)

    module, result = ours.module(), ours.graph_signature.user_outputs[0]
    for exported in (ours, stock, reloaded(ours)):
        program = dimexpr.torch.scope_of(exported).compile()
        for (x,) in GRID:
            if (value := outcome(module, x)) is not None and program.accepts(x):
                assert program(x)[result] == value.shape
            elif exported is not stock:
                assert value is None and not program.accepts(x), x.shape


def test_it_is_dimexpr_that_decides():
    ours, stock = (export(windows, (12, 14), ours=ours) for ours in (True, False))
    assert len(ours._guards_code) < len(stock._guards_code)


@pytest.mark.parametrize("ours", [False, True], ids=["after the block", "in the block"])
def test_decompositions(ours):
    exported = export(windows, (12, 14))
    with dimexpr.torch.enabled() if ours else nullcontext():
        exported = exported.run_decompositions()
    compare(windows, exported, export(windows, (12, 14), ours=False).run_decompositions(), GRID)


def test_strict_export():
    ours, stock = (export(windows, (12, 14), ours=ours, strict=True) for ours in (True, False))
    compare(windows, ours, stock, GRID)


@pytest.mark.parametrize(
    ("function", "fix"),
    [
        (lambda x: x.view(-1, 4), "n = 4*_n"),
        (lambda x: x + 1 if x.shape[0] <= 64 else x, "max=64"),
        (lambda x: x + torch.ones(24), "n = 24"),
    ],
)
def test_named_dims_get_their_suggested_fixes(function, fix):
    with pytest.raises(torch._dynamo.exc.UserError, match="Suggested fixes") as caught:
        export(function, (24,), {0: Dim("n", min=8)})
    assert fix in str(caught.value)


def test_named_and_derived_dims():
    axes = {0: Dim("rows", max=20), 1: 2 * Dim("half", min=2, max=10)}

    def function(x):
        return x.view(x.shape[0], 2, -1).sum(1)

    ours, stock = (export(function, (12, 14), axes, ours=ours) for ours in (True, False))
    assert ours.range_constraints == stock.range_constraints
    compare(function, ours, stock, GRID)
    program = dimexpr.torch.scope_of(ours).compile()
    assert [program.accepts(shape) for shape in ((3, 8), (3, 9), (21, 8), (3, 22))] == [1, 0, 0, 0]


def test_scope_of_nested_inputs():
    class Nested(torch.nn.Module):
        def forward(self, pair, *rest, extra):
            return torch.cat([pair["a"], rest[0]]).view(3, -1), extra.nonzero()

    auto = {0: Dim.AUTO}
    with dimexpr.torch.enabled():
        exported = torch.export.export(
            Nested(),
            ({"a": torch.ones(4)}, torch.ones(8)),
            {"extra": torch.ones(5)},
            dynamic_shapes={"pair": {"a": auto}, "rest": (auto,), "extra": auto},
        )
    program = dimexpr.torch.scope_of(exported).compile()
    results = program((7,), (8,), (2,))
    assert (results["view"], results["nonzero"]) == ((3, 5), (None, 1))
    assert not program.accepts((6,), (8,), (2,))


def test_it_loads_without_dimexpr(tmp_path):
    exported = export(windows, (12, 14))
    torch.export.save(exported, tmp_path / "a.pt2")
    code = """if True:
        import sys, torch
        sys.modules["dimexpr"] = None
        print(*torch.export.load("a.pt2").module()(torch.ones(9, 9)).shape)
    """
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "9\n"
    assert copy.deepcopy(exported).module()(torch.ones(9, 9)).shape == (9,)


def test_a_failed_guard_recompiles():
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    def function(x):
        return x * 2 if (x.shape[0] + 1) // 2 % 4 == 0 else x * 3

    torch.compiler.reset()
    compiled = torch.compile(function, backend=backend, dynamic=True, fullgraph=True)
    with dimexpr.torch.enabled():
        for size, count in [(8, 1), (15, 1), (9, 2), (3, 2), (24, 2)]:
            assert torch.equal(compiled(torch.ones(size)), function(torch.ones(size)))
            assert len(graphs) == count


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_backward_pass(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    torch.compiler.reset()
    compiled = torch.compile(lambda x: windows(x * x), backend=backend, dynamic=True)
    with dimexpr.torch.enabled():
        for shape in [(10, 15), (13, 21)]:
            x = torch.randn(shape, requires_grad=True)
            compiled(x).sum().backward()
            torch.testing.assert_close(x.grad, 2 * x)


def size_in(env, name, example):
    source = LocalSource(name)
    symbol = env.create_symbol(example, source, symbolic_shapes.DimDynamic.DYNAMIC)
    return env.create_symintnode(symbol, hint=example, source=source)


def test_guards_that_are_owed_are_never_lost():
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv()
        n = size_in(env, "n", 12)
        assert type(n.node) is not SymNode and n % 3 == 0
        with env.suppress_guards():
            assert n > 10
            assert [str(guard.expr) for guard in env.guards] == [f"Eq(Mod({n}, 3), 0)"]
        assert n % 4 == 0
    assert not all(guard.expr.subs(n.node.expr, 6) for guard in env.guards)
    assert type((n + 1).node) is SymNode


ARITHMETIC = [
    *(operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod),
    *(torch.sym_min, torch.sym_max),
    lambda a, b: -(-a // b),
    lambda a, b: torch.sym_sum([a, b, 1]),
]
QUESTIONS = [
    lambda a, b: bool(a < b),
    lambda a, b: bool(a == b),
    lambda a, b: bool((a != b) & (a > 3)),
    lambda a, b: bool((a % 4 == 0) | torch.sym_not(a >= b)),
    lambda a, b: int(a // 8),
]
OPERANDS = st.integers(0, 99)
STEPS = st.tuples(st.sampled_from(ARITHMETIC * 2 + QUESTIONS), OPERANDS, OPERANDS)


def follow(steps, h, w):
    """Every size that the steps compute, and the answer to each question that they ask."""
    sizes, answers = [h, w], []
    for step, first, second in steps:
        others = [*sizes, 2, 3, 8, -3]
        result = step(sizes[-1 - first % len(sizes)], others[second % len(others)])
        (answers if step in QUESTIONS else sizes).append(result)
    return sizes, answers


def follow_or_none(steps, h, w):
    try:
        return follow(steps, h, w)
    except ZeroDivisionError:
        return None


@given(st.lists(STEPS, min_size=3, max_size=9), st.sampled_from([(12, 14), (9, 9), (20, 3)]))
def test_guards_hold_just_where_a_trace_takes_the_same_branches(steps, example):
    assume(follow_or_none(steps, *example))
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv(duck_shape=False)
        inputs = [size_in(env, name, size) for name, size in zip("hw", example, strict=True)]
        symbols = [size.node.expr for size in inputs]
        sizes, answers = follow(steps, *inputs)
    guards = env.produce_guards_expression(inputs, ignore_static=False) or "True"
    for point in itertools.product(SIDES, repeat=2):
        if expected := follow_or_none(steps, *point):
            is_accepted = env.evaluate_guards_expression(guards, point)
            assert bool(is_accepted) == (expected[1] == answers), (point, guards)
            if is_accepted and isinstance(sizes[-1], torch.SymInt):
                values = dict(zip(symbols, map(sympy.Integer, point), strict=True))
                assert sizes[-1].node.expr.xreplace(values) == expected[0][-1]


def test_a_disjunction_does_not_swallow_the_other_guards():
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv()
        h, w = size_in(env, "h", 12), size_in(env, "w", 14)
        assert not (h > w) & (w > 3) and h % 5 == 2
    guards = env.produce_guards_expression([h, w])
    accepted = [bool(env.evaluate_guards_expression(guards, (h, 9))) for h in (7, 8, 12)]
    assert accepted == [True, False, False]


def test_a_product_with_a_factor_of_zero_narrows_no_range():
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv()
        h, w = size_in(env, "h", 224), size_in(env, "w", 224)
        assert (3 - w) // 28 * (-(h // 4) % 7) >= 0
    guards = env.produce_guards_expression([h, w])
    accepted = [bool(env.evaluate_guards_expression(guards, (h, 99))) for h in (28, 32)]
    assert accepted == [True, False]


def is_ours(env):
    return type(size_in(env, "n", 12).node) is not SymNode


def test_modes_that_watch_each_decision_are_left_to_pytorch():
    with dimexpr.torch.enabled():
        assert not is_ours(symbolic_shapes.ShapeEnv(should_record_events=True))


def test_a_block_holds_for_every_thread():
    with dimexpr.torch.enabled(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(is_ours, symbolic_shapes.ShapeEnv()).result()


@pytest.mark.parametrize(
    "branches",
    [
        lambda n, w: n // 2 * w >= w,
        lambda n, w: n * w - w - n + 1 == 0,
        lambda n, w: (n * w) // (w + 1) > 0,
        lambda n, w: (w + 3) // w > w,
        lambda n, w: 6 - n != 2 // (w + 1),
    ],
)
def test_a_proof_that_needs_sizes_of_two_leaves_a_guard(branches):
    def function(x):
        return x * 2 if branches(*x.shape) else x * 3

    ours, stock = (export(function, (12, 9), ours=ours) for ours in (True, False))
    for shape in [(n, w) for n in (1, 2, 5) for w in (1, 2, 5)]:
        x = torch.ones(shape)
        result, theirs = outcome(ours.module(), x), outcome(stock.module(), x)
        assert (result is None) == (theirs is None), shape


def test_the_scope_refuses_sizes_that_were_not_traced_for():
    exported = export(lambda x: x * 2 if x.shape[0] > 1 else x * 3, (12,))
    program = dimexpr.torch.scope_of(exported).compile()
    assert [program.accepts((size,)) for size in (0, 1, 2)] == [False, False, True]


def state_of_pytorch():
    cached = torch._subclasses._fake_tensor_utils._DeconstructedSymNode
    return dict(vars(symbolic_shapes.ShapeEnv)), dict(vars(cached)), dict(vars(symbolic_shapes))


def test_leaving_the_block_leaves_pytorch_as_it_was():
    before = state_of_pytorch()
    with pytest.raises(KeyError), dimexpr.torch.enabled():
        with dimexpr.torch.enabled():
            pass
        assert state_of_pytorch() != before
        raise KeyError
    assert state_of_pytorch() == before


def test_a_missing_hook_names_the_tested_versions(monkeypatch):
    monkeypatch.delattr(symbolic_shapes, "_static_eval_sym_bool")
    before = state_of_pytorch()
    with (
        pytest.raises(dimexpr.Error, match=r"_static_eval_sym_bool.*2\.13"),
        dimexpr.torch.enabled(),
    ):
        pass
    assert state_of_pytorch() == before
