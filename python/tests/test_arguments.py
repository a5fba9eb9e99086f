"""An argument is read in one way, and a traced branch is recorded or raises."""

import contextlib
import functools
from decimal import Decimal
from fractions import Fraction

import dimexpr
import numpy as np
import pytest
from dimexpr import dims

TAKERS = {
    "nbytes": lambda a: dims.nbytes(a, 4),
    "index": lambda a: dims.index((9, 9), a),
    "resolve_axes": lambda a: dims.resolve_axes((9, 9), a),
    "proves_equal": lambda a: dimexpr.Scope().proves_equal(a, (1, 0)),
    "add_output": lambda a: dimexpr.Scope().add_output("y", a),
    "add_input": lambda a: dimexpr.Scope().add_input("x", a),
    "bind_input": lambda a: dimexpr.Scope().bind_input(0, a),
    "tensor": lambda a: dimexpr.Scope().tensor(0, a),
    "evaluate": lambda a: dimexpr.parse("x.d0").evaluate(a),
    "evaluate by name": lambda a: dimexpr.parse("x.d0").evaluate(x=a),
    "broadcast": lambda a: dimexpr.broadcast(a, (1,)),
    "reshape": lambda a: dimexpr.reshape((0,), a),
    "permute": lambda a: dimexpr.permute((2, 3), a),
    "reduce": lambda a: dimexpr.reduce((2, 3), a),
    "pad": lambda a: dimexpr.pad((2,), a),
    "window": lambda a: dimexpr.window(9, 3, padding=a),
    "offset": lambda a: dimexpr.offset(a, (1, 1)),
    "concat": lambda a: dimexpr.concat([a, a]),
    "Layout": lambda a: dimexpr.Layout(a),
    "Layout's strides": lambda a: dimexpr.Layout((2, 3), a),
    "broadcast_to": lambda a: dimexpr.Layout(()).broadcast_to(a),
    "Extent": lambda a: dimexpr.Extent(["a", "b"], a),
}


@pytest.mark.parametrize("taker", TAKERS)
def test_a_vector_of_integers_is_ambiguous(taker):
    for dtype in (np.int64, np.uint8, object):
        array = np.array([1, 0], dtype)
        with pytest.raises(dimexpr.OperandError, match=r"`tuple\(a\)`.*`a\.shape`"):
            TAKERS[taker](array)
        TAKERS[taker](tuple(array))


def test_other_arrays_are_tensors(scope):
    assert dims.nbytes(np.zeros(3), 4) == 12 and dims.count(np.zeros((2, 3), int)) == 6
    assert dimexpr.compile("in0.d0")(np.array([400, 500])) == 2
    assert dimexpr.pad((2, 2), np.array([[1, 2], [0, 0]])) == (5, 2)
    with pytest.raises(TypeError, match="ambiguous"):
        scope.proves_equal(np.array(4), np.array(6))


def test_an_input_that_is_strides_reads_a_tensors():
    first, tensor = dimexpr.compile("x.stride(0)"), np.zeros((5, 7), np.float32)
    assert [first(x) for x in (tensor, tensor.T, tensor[::2], (9, 1))] == [7, 1, 14, 9]
    assert first(dimexpr.Layout((5, 7))) == 7
    assert dimexpr.compile("x.size(0) * x.stride(0)")(tensor, tensor) == 35
    with pytest.raises(ValueError, match="no whole number"):
        first(np.zeros(3, "i4,i2")["f0"])
    with pytest.raises(TypeError, match="strides"):
        first(type("Bare", (), {"shape": (5, 7)}))
    e = dimexpr.parse("x.stride(0)")
    for call in (lambda: e.evaluate(tensor), lambda: e.scope.bind_input(0, tensor)):
        with pytest.raises(TypeError, match="give its strides"):
            call()


@pytest.mark.parametrize("text", ["a,b", "", "a] + [b", "*a, b", "..., a"])
def test_text_in_a_list_is_one_size(scope, text):
    with pytest.raises(ValueError, match="one size"):
        scope.add_input("x", [text, 3])


def test_a_signature_may_be_one_run_or_hold_expressions(scope):
    scope.add_input("x", ["*r"])
    k = scope.symbol("k", signed=True)
    scope.add_input("y", ["*r", k + 5, None])
    scope.add_input("z", ["...", "max(2, 3)"])
    program = scope.compile()
    assert program.accepts((2, 3), (2, 3, 4, 9), (3,), -1)
    assert not program.accepts((2, 3), (2, 4, 4, 9), (3,), -1)


def test_evaluate_refuses_a_misspelt_name(scope):
    height, _ = scope.symbols("height width")
    assert height.evaluate(height=1, width=2) == 1
    with pytest.raises(KeyError, match="`hieght` is given a value"):
        height.evaluate(height=1, hieght=2)
    assert "width" in scope and "hieght" not in scope


def test_sums_and_products_of_any_length(n):
    assert dimexpr.sum(range(65)) == 2080 and dimexpr.prod([1] * 999 + [7]) == 7
    assert dimexpr.sum([n] * 1000).evaluate(n=2) == 2000
    assert (dimexpr.sum([]), dimexpr.prod([]), dimexpr.prod([2**40, 2**40, 0])) == (0, 1, 0)
    with pytest.raises(OverflowError):
        dimexpr.sum([2**62] * 2)


def test_same_padding_requires_its_stride_as_text_does(scope, n):
    stride = scope.symbol("stride", example=1)
    scope.add_output("y", dimexpr.window(n, 3, stride, "same", origin="conv"))
    assert {guard.kind for guard in scope.guards} == {"requirement"}
    with pytest.raises(dimexpr.InvalidError, match=r"conv: .*needs a stride of 1") as caught:
        scope.compile()(n=8, stride=2)
    assert caught.value.code is dimexpr.Code.REQUIREMENT
    with pytest.raises(ValueError, match=r'padding must be .* not "full"'):
        dimexpr.window(n, 3, padding="full")


def test_a_message_keeps_the_users_names(scope):
    with pytest.raises(TypeError, match=r"^assume needs a condition, but `dx_add` is"):
        scope.assume("dx_add")


BRANCHES = {
    "set": lambda x: x[0] in {1, 2},
    "frozenset of floats": lambda x: x[0] / 4 in frozenset([0.5]),
    "dict": lambda x: {(2, 3): True}.get(tuple(x), False),
    "dict of shapes": lambda x: {(2, 3): True}.get(x, False),
    "rank": lambda x: x.ndim in {2},
    "condition": lambda x: (x[0] < 3) in {True},
    "array": lambda x: x[0] in np.array([1, 2]),
    "array's ==": lambda x: bool(np.all(np.array([2, 3]) == x)),
    "array's !=": lambda x: not np.any(x[0] != np.array([2])),
    "Decimal": lambda x: x[0] == Decimal(2),
    "complex": lambda x: x[0] == 2 + 0j,
    "Fraction": lambda x: x[0] == Fraction(2),
    "list": lambda x: x[0] in [1, 2],
    "range": lambda x: x[0] in range(1, 3),
    "int in a set": lambda x: int(x[0]) in {1, 2},
    "cache": lambda x: functools.cache(lambda size: size < 3)(x[0]),
}


@pytest.mark.parametrize("name", BRANCHES)
def test_a_traced_branch_is_recorded_or_raises(scope, name):
    x, outcome = scope.tensor(0, (2, 3)), None
    with contextlib.suppress(dimexpr.OperandError):
        outcome = bool(BRANCHES[name](x))
    assert (outcome is None) == (name not in ("Fraction", "list", "range", "int in a set"))
    if outcome is not None:
        scope.map_inputs([x])
        assert outcome and not scope.compile().accepts((5, 3))


def test_what_has_no_example_still_hashes(scope, n):
    x = scope.tensor(0, (2, None))
    assert len({n, n + x[0], x[1], x, scope.expr(2) + 3, scope.tensor(1)}) == 6
    assert {x[0].key: "found"}[x[0].key] == "found" and x[0].key != x[1].key
    assert str((x[0] + 1).substitute([(x[0], n)])) == "n + 1" and scope.guards == []
