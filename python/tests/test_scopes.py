import copy
import math
import pickle

import dimexpr
import numpy as np
import pytest


def test_questions(scope, n):
    scope.assume(n <= 100)
    assert str(scope.simplify(n // 4 // 2)) == "n // 8"
    assert scope.simplify((n - n, n * 1)) == (0, n)
    assert scope.bounds(dimexpr.align(n, 8)) == (0, 104)
    assert scope.bounds("m") == (0, math.inf)
    assert (scope.most_bytes((n, 3), 4), scope.most_bytes("[m]", 4)) == (1200, None)
    assert scope.proves_equal((n + n,), (2 * n,)) and scope.proves_divisible(6 * n, 3)
    assert scope.lower("floor(n / 2)").kind is dimexpr.Kind.FLOORDIV


def test_proofs(scope, n):
    assert scope.prove(n % 8 < 8) and not scope.prove(n < 0) and not scope.prove(n < 0).truth
    assert scope.prove(n // 8 * 8 == n) == dimexpr.Proof("depends", {"n": 0}, {"n": 1})
    assert dimexpr.Scope().prove("in0.numel > 5").false_at == {"in0": ()}
    scope.budget = 0
    assert scope.prove("a * a != 2 * b * b + 3").truth is dimexpr.Truth.UNKNOWN


def test_a_branch_is_dropped_by_an_exception_too(scope, n):
    with pytest.raises(KeyError), scope.branch(n % 8 == 0):
        with scope.branch("n < 8"):
            assert int(n) == 0
        inside = scope.simplify(dimexpr.align(n, 8))
        raise KeyError
    with pytest.raises(ValueError, match="contradicts"), scope.branch(n > 3, n < 2):
        pass
    assert inside.is_same(n) and scope.guards == []


def test_a_graph(scope):
    batch, width = scope.add_input("x", ["batch", 2 * scope.symbol("half")])
    scope.add_input("rest", scope.input(1))
    scope.add_input("y", [None, batch])
    scope.require(batch > 0, "empty")
    scope.require(batch > 1, "too few")
    scope.add_output("halves", (batch, 2, width // 2))
    assert [(str(guard.condition), guard.origin) for guard in scope.simplify_guards()] == [
        ("batch > 1", "too few")
    ]
    assert list(scope.outputs) == ["halves"]
    for program in (scope.compile(), dimexpr.Scope(scope.source()).compile()):
        assert program((3, 8), (), y=(1, 3)) == {"halves": (3, 2, 4)}


def test_bindings(scope, n):
    scope.bind(n, 3)
    scope.bind_input(0, (None, 4))
    assert str(scope.simplify(n * scope.input(0).numel)) == "12 * in0.d0"
    assert scope.evaluate("in0.d0 * n + m", np.zeros((2, 4)), m=1) == 7
    with pytest.raises(ValueError, match="-1 is negative"):
        scope.evaluate("in1.d0", (2, 4), (-1,))


def test_a_symbol_may_be_asked_for_twice(scope, n):
    assert scope.symbol("k", signed=True) == scope.symbol("k", signed=True)
    scope.assume(n < 5)
    with pytest.raises(dimexpr.UnknownNameError):
        scope.symbol("n", signed=True)


def test_tracing(scope):
    x = scope.tensor(7, np.zeros((1, 2048)))
    batch, length = x
    assert scope.example(length // 2) == 1024
    assert length > 1024 and not length == 0  # noqa: SIM201
    assert scope.specialize(batch, "here") == 1 and scope.decide(batch == 1)
    scope.add_output("count", x.numel)
    scope.map_inputs([x])
    assert [guard.kind for guard in scope.guards] == ["decision"] * 2
    assert "test_scopes.py:" in scope.guards[0].origin
    assert str(scope.mapped(length)) == "in0.d1"
    program = scope.compile()
    assert program((1, 2000)) == {"count": 2000} and not program.accepts((1, 5))
    with pytest.raises(dimexpr.MissError, match="here"):
        program((2, 2000))


def test_sizes_that_depend_on_data(scope):
    mask = scope.add_input("mask", [None, None])
    count = scope.add_data_size("count", high=math.prod(mask))
    assert str(scope.upper_bound((count, 2))) == "(in0.d0 * in0.d1, 2)"
    with pytest.raises(dimexpr.UndecidedError, match="depends on data"):
        bool(count > 0)
    assert scope.decide(count > 0, default=True) and scope.settle(count > 0) is None
    assert scope.settle(count < 0) is False


def test_names_that_an_input_gives_evaluate():
    scope = dimexpr.Scope("input x: [b, 2*h]\ninput y: [k]\nrequire b*h % 7 != 3\nrequire k > b")
    b, h = scope.symbols("b h")
    assert (b * h).evaluate((2, 6)) == (b * h).evaluate(b=2, h=3) == 6
    assert scope.evaluate((scope.input(0)[1], h + 1), h=3) == (6, 4)
    assert scope.evaluate("x", b=2, h=3) == (2, 6)
    with pytest.raises(ZeroDivisionError):
        (0 * (b // (h - 3))).evaluate((2, 6))
    with pytest.raises(KeyError, match="h has no value"):
        (b * h).evaluate(b=2)
    for inputs in ([(1, 6)], [(2, 5)], [(2, 6), (2,)]):
        with pytest.raises(ValueError):
            b.evaluate(*inputs)
    assert len(scope.guards) == 2


def test_evaluating_needs_no_value_for_the_other_symbols(scope, n):
    scope.assume("m > 3 and n < 9")
    assert (n + 1).evaluate(n=2) == 3
    with pytest.raises(TypeError, match="by keyword"):
        n.evaluate({n: 2})
    with pytest.raises(ValueError):
        (n + 1).evaluate(n=9)


def test_an_input_is_formatted_by_its_name():
    scope = dimexpr.Scope("input x")
    size = scope.input(0)[1] + 1
    assert (str(size), scope.format(size)) == ("in0.d1 + 1", "x.d1 + 1")


def test_which_sizes_work():
    names = [f"n{number}" for number in range(20)]
    scope = dimexpr.Scope(f"input x: [h, w, {', '.join(names)}]\nrequire w <= h")
    h = scope.symbol("h")
    scope.require((h % 16 == 12) & (h > 100) & (h < 500), "skip")
    for name in names:
        scope.require(f"{name} > 3")
    rule = scope.size_rule("h")
    assert (rule.size, rule.origin, rule.bounds) == (h, "skip", (108, 492))
    assert (rule.round_down(130), rule.round_up(130), rule.round_up(493)) == (124, 140, None)
    assert len(scope.size_rules()) == len(scope.describe_sizes().splitlines()) == 22
    with pytest.raises(ValueError, match="one size"):
        scope.size_rules()[-1].round_up(3)


def test_inlining(scope):
    callee = dimexpr.Scope("input x: [rows, 2*half]\nguard rows > 1\noutput y = [rows, half]")
    x = scope.add_input("x", ["batch", 64])
    assert scope.simplify(scope.inline(callee, x)["y"]) == (x[0], 32)
    assert [str(guard.condition) for guard in scope.simplify_guards()] == ["batch > 1"]


def test_a_copy_goes_its_own_way(scope, n):
    scope.assume(n < 9)
    other = copy.copy(scope)
    other.assume(n > 3)
    assert (scope.bounds(n), other.bounds(n)) == ((0, 8), (4, 8))


def test_an_error_has_the_fields_and_leaves_nothing_pending(scope, n):
    with pytest.raises(dimexpr.UnknownNameError) as caught:
        scope.parse("1 + ceildvi(n, 8)")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.code, error.span, error.axis) == (dimexpr.Code.NAME, (4, 7, 1, 5), None)
        assert str(error) == (
            "1:5: unknown function 'ceildvi'; did you mean 'ceildiv'?\n"
            "  1 + ceildvi(n, 8)\n"
            "      ^~~~~~~"
        )
    assert scope.proves(n >= 0)


def test_the_memory_limit():
    scope = dimexpr.Scope(memory_limit=200_000)
    e = scope.symbol("n")
    with pytest.raises(dimexpr.Error) as caught:
        for step in range(100_000):
            e += step
    assert caught.value.code is dimexpr.Code.LIMIT


def test_an_upper_bound_does_without_some_sizes():
    scope = dimexpr.Scope("input x: [m, n]\nrequire m <= 20")
    for size in ("m", scope.symbol("m")):
        assert str(scope.upper_bound("m * n", without=[size])) == "20 * n"
    with pytest.raises(TypeError, match="a sequence"):
        scope.upper_bound("m * n", without="mn")
