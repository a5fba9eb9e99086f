"""Where stock PyTorch is right, so are we. Where it refuses, we are right or refuse."""

# ruff: noqa: E402
import os
import subprocess
import sys
from collections import Counter

import dimexpr
import pytest

torch = pytest.importorskip("torch", reason="PyTorch is not installed: dimexpr.torch is not tested")

import torch_programs
from test_torch import Function, export, outcome, size_in
from torch.export import Dim
from torch.fx.experimental import symbolic_shapes

F = torch.nn.functional
SEEDS_THAT_FOUND_A_FAULT = [
    *(30, 42, 68, 80, 134, 139, 141, 186, 337, 545, 587, 607, 771, 821, 907, 926, 955, 1114),
    *(1257, 1270, 1400, 1663, 1726, 1768, 2063, 2119, 2134, 2158, 2178, 2241, 2465, 2646),
]


@pytest.mark.parametrize("mode", torch_programs.MODES)
def test_random_programs(mode):
    tally = Counter()
    for seed in [*range(24), *SEEDS_THAT_FOUND_A_FAULT]:
        program = torch_programs.Program(seed)
        assert not torch_programs.compare(program, mode, tally), program.source
    # Most programs constrain a named Dim, and do not export.
    assert tally["programs that run"] >= (8 if mode == "named" else 28)


@pytest.mark.parametrize("dynamic", [None, True])
@pytest.mark.parametrize(
    "function", [lambda x: x + 1 if x.shape[0] <= 2 else x - 1, lambda x: x.chunk(2)[0] * 2]
)
def test_a_guard_that_leaves_one_size_is_checked(function, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(function, backend="aot_eager", dynamic=dynamic)
    with dimexpr.torch.enabled():
        for x in map(torch.ones, (8, 2, 6)):
            assert torch.equal(compiled(x), function(x))


def test_the_disk_cache_is_right_for_another_process(tmp_path):
    code = """if True:
        import contextlib, sys, torch, dimexpr
        def scale(x, y, z):
            a, b, c = len(x), len(y), len(z)
            if c < b < a:
                pass
            return x * (c // a) + (1 if c < a else 1) * z.sum()
        with dimexpr.torch.enabled() if sys.argv[1] == "ours" else contextlib.nullcontext():
            inputs = [torch.ones(int(size)) for size in sys.argv[2:]]
            print(torch.equal(torch.compile(scale, dynamic=True)(*inputs), scale(*inputs)))
    """
    environment = {**os.environ, "TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    for arguments in ("ours 10 8 4", "stock 5 8 12"):
        command = [sys.executable, "-c", code, *arguments.split()]
        assert subprocess.check_output(command, env=environment, text=True) == "True\n"


def test_a_cache_keeps_a_decision_that_dropped_guards_implied():
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv()
        a, b, c = size_in(env, "a", 40), size_in(env, "b", 8), size_in(env, "c", 4)
        assert c < b < a % 16 + 8 and not symbolic_shapes.statically_known_true(c < a % 16 + 8)
        assert c < a % 16 + 8 and symbolic_shapes.statically_known_true(c < a % 16 + 8)
        guards = env.produce_guards_expression([a, c], guards=env.get_pruned_guards([a, c]))
    accepted = [bool(env.evaluate_guards_expression(guards, at)) for at in ((40, 15), (40, 16))]
    assert accepted == [True, False]


def run_in_onnx(model, x):
    import onnxruntime

    session = onnxruntime.InferenceSession(model.model_proto.SerializeToString())
    return torch.from_numpy(session.run(None, {"x": x.numpy()})[0])


def drop_remainder(x):
    return x[:, : x.shape[1] // 8 * 8] * 2


def test_a_graph_is_right_in_onnx_where_its_guards_fail():
    converted = torch.onnx.export(export(drop_remainder, (2, 32)), verbose=False)
    assert run_in_onnx(converted, torch.ones(2, 45)).shape == (2, 40)


def test_onnx_export_is_carried_too():
    def function(x):
        x = F.pad(x, (0, -x.shape[1] % 4))
        return x.view(x.shape[0], -1, 4).sum(2) + drop_remainder(x).sum(1, keepdim=True)

    with dimexpr.torch.enabled():
        model = torch.onnx.export(
            Function(function).eval(),
            (torch.ones(2, 30),),
            dynamo=True,
            dynamic_shapes=({0: "batch", 1: "width"},),
            verbose=False,
        )
    (placeholder,) = model.exported_program.graph.find_nodes(op="placeholder")
    assert type(placeholder.meta["val"].shape[1].node).__module__.startswith("dimexpr")
    for x in map(torch.randn, [(1, 9), (3, 45), (2, 16)]):
        torch.testing.assert_close(run_in_onnx(model, x), function(x), atol=1e-4, rtol=1e-4)


def test_owed_guards_become_run_time_asserts():
    def function(x):
        return x + 1 if x.shape[0] // 2 % 3 == 0 else x - 1

    axes = {0: Dim("n")}
    exported = export(function, (12,), axes, prefer_deferred_runtime_asserts_over_guards=True)
    assert not exported._guards_code
    assert torch.equal(exported.module()(torch.ones(7)), function(torch.ones(7)))
    with pytest.raises(RuntimeError, match="Runtime assertion failed"):
        exported.module()(torch.ones(8))


@pytest.mark.parametrize(
    ("condition", "size"),
    [
        (lambda n: n - (n + 1) // 2 > 0, 1),
        (lambda n: n // 2 < n, 0),
        (lambda n: 12 % n >= 0, 0),
        (lambda n: n % (n - 5) < n, 5),
    ],
)
def test_a_branch_that_simplifies_keeps_its_guard(condition, size):
    module = export(lambda x: x + 1 if condition(x.shape[0]) else x - 1, (12,)).module()
    assert outcome(module, torch.ones(size)) is None
    assert outcome(module, torch.ones(7)).tolist() == [2] * 7


def test_a_branch_that_stock_drops_has_no_guard():
    module = export(lambda x: x + 0 if x.shape[0] * 3 > 3 else x * 1, (12,)).module()
    assert module(torch.ones(1)).tolist() == [1]


@pytest.mark.parametrize(
    "size",
    [
        lambda n: torch.sym_min(n, 1 + n // 2),
        lambda n: torch.sym_max(1, (n + 1) // 2),
        lambda n: torch.sym_max(n, 1),
    ],
)
def test_a_size_is_right_at_zero(size):
    module = export(lambda x: x.sum() + size(x.shape[0]), (12,)).module()
    assert [module(torch.zeros(n)) for n in range(4)] == [size(n) for n in range(4)]


def test_cond_matches_the_strides_of_its_branches():
    def function(x):
        return torch.cond(x.sum() > 0, torch.sin, torch.cos, (x[:, :, ::2] * 2,))

    x = torch.ones(3, 4, 7)
    torch.testing.assert_close(export(function, (2, 5, 12)).module()(x), function(x))


def test_a_check_is_still_known_after_a_later_guard():
    def function(x):
        n, u = x.shape[0] // 2 * 2, (x > 0).sum().item()
        torch._check(u <= n)
        pairs = x.view(-1, 2)
        return pairs + 1 if u <= n else pairs

    assert export(function, (12,)).module()(torch.ones(4)).tolist() == [[2, 2]] * 2


def test_a_size_is_read_before_its_tensor_changes():
    def function(x):
        y = x[::2].clone()
        rows = y.shape[0] + 1
        return y.t_() * rows

    x = torch.ones(9, 3)
    assert torch.equal(export(function, (12, 7)).module()(x), function(x))


def test_a_long_chain_of_sizes_does_not_recurse():
    def function(x):
        total = x.shape[0]
        for step in range(600):
            total = total + step
        return x * total

    assert export(function, (12,)).module()(torch.ones(2))[0] == 2 + sum(range(600))


def test_a_guard_is_located_in_the_model():
    with dimexpr.torch.enabled():
        env = symbolic_shapes.ShapeEnv()
        n = size_in(env, "n", 12)
        assert n >= 5 and n // 2 % 3 == 0
    places = [guard.sloc for guard in env.guards] + [env.var_to_range_sloc[n.node.expr].lower]
    assert [place.framework_loc.filename for place in places] == [__file__] * 3
