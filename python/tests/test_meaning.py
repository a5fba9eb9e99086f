"""An expression means the same in every scope, or is refused."""

import pickle
import random
from pathlib import Path

import dimexpr
import pytest
from dimexpr import parse


def pickled(e):
    return pickle.loads(pickle.dumps(e))


@pytest.mark.parametrize(
    "carry", [lambda e: e, pickled, lambda e: dimexpr.from_sympy(dimexpr.to_sympy(e))]
)
def test_named_inputs_travel_by_name(scope, carry):
    x, y, z = (carry(parse(f"L['{name}'].size()[0]")) for name in "xyz")
    assert scope.simplify(x - y).value is None and not x.is_same(y)
    assert (x - y).evaluate((5,), (3,)) == 2
    assert (x + 10 * (z - y)).evaluate((1,), (5,), (3,)) == 21
    assert (x - z).evaluate(**{"L['z']": (1,), "L['x']": (5,)}) == 4
    assert scope.simplify(x - carry(parse("L['x'].size()[0]"))) == 0
    graph = dimexpr.Scope("input `L['y']`\ninput `L['x']`")
    graph.add_output("", x - y)
    assert graph.compile()((3,), (5,)) == 2
    with pytest.raises(KeyError, match="none of this scope's inputs"):
        graph.expr(z)
    with pytest.raises(KeyError, match="has no name"):
        carry(parse("w.d0")) - carry(parse("in0.d0"))


def test_the_pickles_of_one_scope_keep_its_order():
    graph = dimexpr.Scope("input x\ninput y")
    x, y = pickled((graph.input(0)[0], graph.input(1)[0]))
    assert (y - x).evaluate((3,), (5,)) == 2
    assert graph.expr(y).is_same(graph.input(1)[0])


@pytest.mark.parametrize("is_used", [False, True])
def test_a_sign_is_kept_or_refused(scope, is_used):
    signed, size = dimexpr.Scope().symbol("k", signed=True), scope.symbol("k")
    if is_used:
        scope.assume(size < 9)
    for mix in (
        lambda: scope.expr(signed),
        lambda: scope.proves(signed >= 0),
        lambda: size + pickled(signed),
        lambda: signed + pickled(size),
        lambda: pickled(size) == pickled(signed),
        lambda: scope.symbol("k", signed=True),
    ):
        with pytest.raises(KeyError, match="a size"):
            mix()
    assert "k" in scope and not size.is_signed and not size.is_same(signed)


def test_an_answer_keeps_its_sizes_for_as_long_as_it_is_held(scope):
    answer = scope.simplify("abs(k)")
    with pytest.raises(KeyError, match="a size already"):
        scope.symbol("k", signed=True)
    del answer
    assert "k" not in scope and scope.symbol("k", signed=True).is_signed


def test_a_sign_is_what_was_declared(scope):
    k = scope.symbol("k", signed=True)
    with scope.branch(k >= 0):
        stored, brought = pickled(k), dimexpr.Scope().expr(k)
        assert dimexpr.to_sympy(k).is_nonnegative is None
    assert k.is_signed and stored.evaluate(k=-1) == brought.evaluate(k=-1) == -1


def test_what_two_scopes_trace_is_not_equal(scope):
    other = dimexpr.Scope()
    pairs = [
        (scope.tensor(0, (2, 3)), other.tensor(0, (4, 5))),
        (scope.tensor(0)[1], other.tensor(0)[1]),
        (scope.symbol("n", example=1), other.symbol("n", example=2)),
    ]
    for ours, theirs in pairs:
        assert not ours.is_same(theirs)
        with pytest.raises(ValueError, match="different scopes"):
            bool(ours == theirs)
    with pytest.raises(KeyError, match="another example"):
        scope.expr(other.tensor(0))
    assert scope.copy().example(scope.tensor(0)[1]) == 3


def test_a_pickled_tensor_keeps_its_example(scope):
    other = dimexpr.Scope()
    scope.tensor(7, (2, 3))
    for example, difference in (((4, None), "example"), ((2, 3, 4), "rank")):
        stored = pickle.dumps(dimexpr.Scope().tensor(7, example)[0] + 1)
        with pytest.raises(KeyError, match=f"another {difference}"):
            scope.expr(pickle.loads(stored))
        with pytest.raises(KeyError, match=f"another {difference}"):
            pickle.loads(stored) - pickle.loads(pickle.dumps(scope.tensor(7)[0]))
    alike = pickle.loads(pickle.dumps(other.tensor(7, (2, None))[0] + 1))
    assert scope.example(alike) == 3


def test_a_texts_clauses_and_requirements_come_with_it(scope, n):
    assert (n + parse("m given m = 3")).evaluate(n=1) == 4
    assert parse("m given m = 3") != parse("m given m = 4")
    assert pickled(parse("m + 1 given m = 3")).evaluate() == 4
    for other in (n, parse("n"), parse("window(n, 1)")):
        with pytest.raises(ValueError, match="at least 3"):
            (other + parse("window(h, 3)")).evaluate(n=1, h=1)


@pytest.mark.parametrize("seed", range(30))
def test_parts_from_many_scopes_have_the_value_of_one_text(seed):
    chance = random.Random(seed)
    values = {"x": (2, 3), "y": (5, 7), "z": (11, 13), "n": 17, "k": -19}
    leaves = {f"{x}.d{axis}": values[x][axis] for x in "xyz" for axis in (0, 1)}
    leaves |= {"n": 17, "k given signed(k)": -19}
    parts = [(parse(text), value, {text[0]}) for text, value in leaves.items()]
    for _ in range(25):
        (a, a_value, a_names), (b, b_value, b_names) = chance.choices(parts, k=2)
        e, names = a - 2 * b, a_names | b_names
        assert e.evaluate(**{name: values[name] for name in names}) == a_value - 2 * b_value
        if chance.random() < 0.5:
            e = pickled(dimexpr.Scope().simplify(e) if chance.random() < 0.3 else e)
            names = {name for name in names if name in e.scope}
        parts.append((e, a_value - 2 * b_value, names))


def test_the_pickles_of_the_second_release_open():
    stored = pickle.loads((Path(__file__).parent / "release-2.pickle").read_bytes())
    shared = 1000
    for _ in range(40):
        shared = shared // 2 + shared % 3
    assert stored["size"].evaluate(n=3) == 7 and stored["signed"].evaluate(k=-3) == -2
    assert stored["condition"].evaluate(n=4, k=-1) is True
    assert stored["shared"].evaluate(n=1000) == shared
    assert stored["axes"].evaluate((2, 4), (1, 9)) == 5
    assert stored["shape"].evaluate((), (1, 9), n=2) == (9, 2)
    assert dimexpr.prod(stored["sizes"]).evaluate(n=2, k=-2) == 24
    assert str(stored["tensor"]) == "tensor(7).d1"
    rounded = [stored[name].evaluate(n=90) for name in ("double", "single", "fraction")]
    assert rounded == [62, 63, 63]
    assert stored["path"].scope.bounds(stored["path"]).low == 1
    assert stored["table"][parse("n + 1")] == "found"
    assert stored["strides"] == (4, 1) and type(stored["strides"]) is dimexpr.Strides
    assert stored["proof"].truth == "depends" and stored["bounds"] == (0, 7)
    assert stored["program"]((2, 4), 5) == {"y": (2, 5)}
    assert stored["layout"] == dimexpr.Layout((3, 2), (1, 3))
    assert (stored["extent"], stored["point"]) == ({"host": 2, "gpu": 8}, {"host": 1, "gpu": 3})
    assert stored["region"].ranks() == list(range(1, 16, 2))
    assert stored["error"].code is dimexpr.Code.NAME and "ceildiv" in str(stored["error"])
    graph = dimexpr.Scope("input x: [b, 4]\ninput y")
    assert graph.format(stored["axes"]) == "y.shape[-1] - x.d1"
