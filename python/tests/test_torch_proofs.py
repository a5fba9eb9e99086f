"""What exports under dimexpr, and not under stock PyTorch."""

# ruff: noqa: E402
import re

import dimexpr
import pytest

torch = pytest.importorskip("torch", reason="PyTorch is not installed: dimexpr.torch is not tested")

from test_torch import export, outcome
from torch.export import Dim
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

F = torch.nn.functional


def kept(x):
    return x[x > 0]


def padded_to_blocks(x):
    x = kept(x)
    x = F.pad(x, (0, -x.shape[0] % 8))
    return x + 1 if x.shape[0] % 4 == 0 else x


def capped(x):
    count = kept(x).shape[0]
    return x * count if torch.sym_min(count, 5) <= count else x


def chained_checks(x):
    low, high = (x > 1).sum().item(), (x > -1).sum().item()
    torch._check(low >= 0)
    torch._check(low < high)
    torch._check(high <= x.shape[0])
    return x * low if low < x.shape[0] else x


def under_a_branch(x):
    count = kept(x).shape[0]
    torch._check(count <= x.shape[0] // 2)
    if x.shape[0] % 2 == 0 and 2 * count + 1 != x.shape[0] and count < x.shape[0]:
        return x * count
    return x


def plain_integer(x):
    count = kept(x).shape[0]
    return x * len(range(count - count // 2 - (count + 1) // 2 + 3))


def ramp(size):
    return torch.linspace(-2, 0.9, size)


@pytest.mark.parametrize("strict", [False, True], ids=["plain", "strict"])
@pytest.mark.parametrize(
    "function", [padded_to_blocks, capped, chained_checks, under_a_branch, plain_integer]
)
def test_a_condition_on_data_is_proved(function, strict):
    def exported(ours):
        torch.manual_seed(3)
        return export(function, (12,), ours=ours, strict=strict)

    with pytest.raises(Exception, match="data-dependent expression"):
        exported(ours=False)
    module = exported(ours=True).module()
    for x in map(ramp, (4, 12, 30)):
        assert torch.equal(module(x), function(x))
    for x in map(ramp, range(4)):
        result = outcome(module, x)
        assert result is None or torch.equal(result, function(x))


def test_without_a_proof_the_error_has_a_point_on_each_side():
    def function(x):
        count = kept(x).shape[0]
        torch._check(count <= x.shape[0])
        return x + 1 if 2 * count > x.shape[0] + 1 else x

    with pytest.raises(GuardOnDataDependentSymNode, match="Could not guard") as caught:
        export(function, (12,))
    points = re.findall(r"(true|false) at s\d+ = (\d+), u0 = (\d+)", str(caught.value))
    assert [word for word, _, _ in points] == ["true", "false"]
    for word, size, count in ((word, int(n), int(u)) for word, n, u in points):
        assert count <= size and (2 * count > size + 1) == (word == "true")


def windows(x):
    length, batch = x.shape
    x = F.pad(x, (0, 0, 0, -length % 8)).view(-1, 8, batch)
    return (x - x.mean(1, keepdim=True)).flatten(0, 1)[:length] * (2 if batch > 1 else 3)


@pytest.mark.parametrize("strict", [False, True], ids=["plain", "strict"])
def test_a_named_dim_is_padded_to_windows(strict):
    axes = {0: Dim("length", min=17, max=4096), 1: Dim("batch")}
    with pytest.raises(Exception, match=r"Constraints violated|Cannot create Dim"):
        export(windows, (21, 3), axes, ours=False, strict=strict)
    module = export(windows, (21, 3), axes, strict=strict).module()
    for x in map(torch.randn, [(17, 2), (32, 5), (100, 3)]):
        torch.testing.assert_close(module(x), windows(x))
    assert outcome(module, torch.ones(32, 1)) is None


def test_a_named_dim_that_stock_exports_still_takes_one():
    axes = {0: Dim("batch"), 1: Dim("length", min=8)}
    module = export(lambda x: x * 2 if x.shape[1] // 2 >= 3 else x, (3, 21), axes).module()
    assert module(torch.ones(1, 9)).tolist() == [[2] * 9]


def test_scope_of_names_sizes_after_dims_and_inputs():
    axes = {0: Dim("rows"), 1: 2 * Dim("half", min=2), 2: Dim.AUTO}
    scope = dimexpr.torch.scope_of(export(lambda x: x.flatten(), (3, 8, 5), axes))
    (size,) = scope.outputs["flatten"]
    assert sorted(symbol.name for symbol in size.symbols) == ["half", "rows", "x_2"]


def test_scope_of_requires_that_a_squeezed_count_is_not_one():
    program = dimexpr.torch.scope_of(export(lambda x: kept(x).squeeze(), (12,))).compile()
    assert [program.accepts((5,), u0=count) for count in range(3)] == [True, False, True]


def test_scope_of_refuses_a_trace_that_kept_a_squeezed_axis_of_one():
    def forward(x):
        return x[::4].squeeze() + len(range(x.shape[0]))

    with torch.fx.experimental._config.patch(backed_size_oblivious=True):
        exported = export(forward, (3,))
    with pytest.raises(dimexpr.InvalidError, match="kept an axis in `squeeze`"):
        dimexpr.torch.scope_of(exported)


@pytest.mark.parametrize("is_saved", [False, True])
def test_scope_of_refuses_what_a_named_dim_allows_and_the_trace_left_out(is_saved, tmp_path):
    exported = export(lambda x: x.repeat(2) if x.shape[0] > 1 else x * 2, (12,), {0: Dim("n")})
    if is_saved:
        torch.export.save(exported, tmp_path / "program.pt2")
        exported = torch.export.load(tmp_path / "program.pt2")
    program = dimexpr.torch.scope_of(exported).compile()
    assert [program.accepts((n,)) for n in range(4)] == [False, False, True, True]


def test_scope_of_accepts_a_size_of_one_that_was_traced_for():
    with torch.fx.experimental._config.patch(backed_size_oblivious=True):
        exported = export(lambda x: x * 2, (12,), {0: Dim("n")})
    program = dimexpr.torch.scope_of(exported).compile()
    assert [program.accepts((n,)) for n in range(3)] == [False, True, True]
