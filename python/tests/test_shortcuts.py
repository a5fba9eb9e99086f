"""Each quick way gives what the general one does, be that a value or an error."""

import inspect
import math
import operator
import pickle
import random
import subprocess
import sys
from fractions import Fraction

import dimexpr
import numpy as np
import pytest
from dimexpr import _core, _recipes

ARITHMETIC = "add", "sub", "mul", "floordiv", "truediv", "mod", "and", "or"


def outcome(call, *arguments, **named):
    try:
        value = call(*arguments, **named)
    except (dimexpr.Error, TypeError) as error:
        return type(error), str(error)
    return type(value), str(value)


def draw_size(rng):
    return rng.choice([0, 1, 1, 2, 3, 4, 6, 12, 32, 64, 96, rng.randrange(200), -1, 2**31, 2**62])


@pytest.mark.parametrize("name", [*ARITHMETIC, "lt", "le", "eq", "ne", "gt", "ge"])
def test_an_operator_is_its_method(scope, n, name):
    expressions = [n, n + 1, n + 1, n / 2, n > 1, n * Fraction(1, 2), n * np.int64(2)]
    expressions += [
        *map(scope.expr, (3, 3.0, 0.5, True)),
        dimexpr.parse("n + 1"),
        dimexpr.float32(n),
    ]
    for a in expressions:
        for b in (*expressions, 3, 0.5, math.inf, 2**70, True, Fraction(1, 3), np.float32(2)):
            method = getattr(dimexpr.Expr, f"__{name}__")
            assert outcome(getattr(operator, f"__{name}__"), a, b) == outcome(method, a, b), (a, b)


def test_a_constant_hashes_and_is_true_as_its_value(scope):
    for value in (0, -1, 2**62, True, False, 0.5, 0.0, 3.0):
        assert (hash(scope.expr(value)), bool(scope.expr(value))) == (hash(value), bool(value))


def test_ints_broadcast_and_reshape_as_expressions_do():
    rng, accepted = random.Random(1), 0
    for _ in range(5000):
        a, b = (tuple(draw_size(rng) for _ in range(rng.randrange(4))) for _ in "ab")
        target = [None if size == -1 else size for size in b]
        assert outcome(dimexpr.broadcast, a, b) == outcome(_core.broadcast, [a, b], "")
        assert outcome(dimexpr.reshape, a, b) == outcome(_core.reshape, a, target, ""), (a, b)
        accepted += _core.reshape_ints(a, b) is not None
    assert accepted > 300


def test_calls_on_ints_share_nothing():
    kept = dimexpr.sqrt(10)
    for size in range(2, 5000):
        assert dimexpr.matmul((size, 3), (3, size + 1)) == (size, size + 1)
    assert dimexpr.sqrt(10).scope is not kept.scope and kept.scope.guards == []
    assert math.floor(kept).evaluate() == 3 and dimexpr.sqrt(10).scope.memory_used < 2**16


@pytest.mark.parametrize(
    ("function", "pattern", "rank", "names"),
    [
        ("rearrange", "b (h p) (w q) -> b (h w) (p q)", 3, "pq"),
        ("rearrange", "... (h p) -> (p ...) h", 3, "p"),
        ("rearrange", "(a b) 1 -> b a", 2, "ab"),
        ("repeat", "a b -> (a r) 2 b", 2, "r"),
        ("reduce_by_pattern", "(a 2) (b k) -> b", 2, "k"),
    ],
)
def test_a_compiled_pattern_is_the_function(function, pattern, rank, names):
    rng, apply = random.Random(1), getattr(_core, function)
    for _ in range(1500):
        shape = tuple(draw_size(rng) for _ in range(rank))
        sizes = {name: draw_size(rng) for name in names}
        found = outcome(_recipes.apply_pattern, apply, shape, pattern, sizes, "node")
        assert found == outcome(apply, shape, pattern, list(sizes.items()), "node"), (shape, sizes)
    assert _recipes._recipe(apply, pattern, rank, *names).program is not None


class CountingScope(dimexpr.Scope):
    long_ways = 0

    def _evaluate(self, *arguments):
        self.long_ways += 1
        return super()._evaluate(*arguments)


def warm(e, **values):
    """Evaluates until the shortcut is taken."""
    for _ in range(1000):
        before = e.scope.long_ways
        e.evaluate(**values)
        if e.scope.long_ways == before:
            return
    pytest.fail("the shortcut is never taken")


@pytest.mark.parametrize(
    "source",
    [
        "param a\nparam b\nparam c",
        "param a\nparam b\nparam c\nrequire a + b <= c and c % 32 == 0",
        "input x: [a - 3, 2 * b]\ninput y: [a + b, c]\nrequire c >= 32",
        "input x: [a, b, c]\nparam data u <= a\nrequire u >= 3\noutput y = u // b",
        "input x: [a, b, c]\noutput y = floor(a * 1.5)",
        "input x: [a, b, c]\nrequire a // b >= 0 and c % (a - 2) < 100 and c // c > 0",
    ],
)
def test_evaluating_often_changes_no_answer(source):
    rng, scope = random.Random(1), CountingScope(source)
    texts = ["a", "a // b * 0", "a * a // a", "max(a - b, c) % 5 if a > 3 else -a", "a < b", "2**a"]
    expressions = [scope.parse(text) for text in texts]
    warm(expressions[0], a=6, b=1, c=32)
    for _ in range(2000):
        e, values = (
            rng.choice(expressions),
            {x: draw_size(rng) for x in "abc" if rng.random() < 0.8},
        )
        expected = outcome(dimexpr.Scope._evaluate, scope, e, (), values)
        assert outcome(e.evaluate, **values) == expected, (e, values)
    assert scope.long_ways < 2000


@pytest.mark.parametrize(
    "guards",
    [
        "require a * a * a >= a",
        "require a * a * a >= a\nrequire a + b <= c",
        "require a * 2**40 >= 2**41\nrequire b % 32 == 1",
        "require a * b * 2**20 % 7 != 3",
        "input x: [a * 2**30, b]",
    ],
)
def test_a_guard_that_overflows_does_the_same_on_every_call(guards):
    source, rng = f"param a\nparam b\nparam c\n{guards}", random.Random(1)
    often = CountingScope(source).parse("a + 1")
    warm(often, a=2, b=1, c=9)
    for _ in range(300):
        values = {x: draw_size(rng) for x in "abc" if x == "a" or rng.random() < 0.5}
        first = dimexpr.Scope(source).parse("a + 1")
        assert outcome(first.evaluate, **values) == outcome(often.evaluate, **values), values


def test_a_true_guard_that_a_program_passes_is_no_error():
    scope = dimexpr.Scope("param a\nrequire a * 2**40 >= 2**41\noutput y = a + 1")
    assert scope.compile()(2**31) == {"y": 2**31 + 1}
    assert {scope.outputs["y"].evaluate(a=2**31) for _ in range(200)} == {2**31 + 1}


@pytest.mark.parametrize(
    "change",
    [
        lambda scope: scope.assume("n < 9"),
        lambda scope: scope.bind("n", 3),
        lambda scope: scope.add_input("x", ["5 - n"]),
        lambda scope: scope.simplify("floor(n * 1.5)"),
        lambda scope: scope.symbol("n") + dimexpr.parse("m given n < 9"),
    ],
)
def test_evaluate_sees_each_change_of_its_scope(change):
    scope = CountingScope("param n")
    e = scope.symbol("n") + 1
    warm(e, n=2**50)
    change(scope)
    with pytest.raises(dimexpr.Error):
        e.evaluate(n=2**50)


def test_evaluate_sees_a_branch_end():
    scope = CountingScope("param n")
    e = scope.symbol("n") + 1
    with scope.branch():
        scope.add_parameter("m", signed=True)
        warm(e, n=1, m=1)
    with pytest.raises(dimexpr.UnknownNameError):
        e.evaluate(n=1, m=1)


def test_a_program_takes_more_than_fits_on_the_stack():
    source = "".join(f"input x{i}: [a, b{i}]\noutput y{i} = [b{i}, a]\n" for i in range(700))
    program, shapes = dimexpr.compile(source), [(2, i) for i in range(700)]
    assert program.run(*shapes) == tuple(shape[::-1] for shape in shapes)
    assert program(**{f"x{i}": shape for i, shape in enumerate(shapes)}) == program(*shapes)


def test_a_program_takes_thousands_of_names():
    names = [f"{'layer_' * (i % 40)}{i}_size" if i % 40 else f"n{i}" for i in range(3000)]
    source = "".join(f"input x{i}: [{name}]\noutput y{i} = x{i}\n" for i, name in enumerate(names))
    program = dimexpr.compile(source)
    assert program.axis_names == tuple(names)
    assert program.run(**{name: i for i, name in enumerate(names)}) == tuple(zip(range(3000)))


def test_a_program_is_initialised_once():
    program = dimexpr.compile("1")
    blank = dimexpr.Program.__new__(dimexpr.Program)
    for call in (lambda: program.__init__(program.to_bytes()), blank, blank.run, blank.accepts):
        with pytest.raises(TypeError):
            call()
    assert str(inspect.signature(program.run)) == "(*values, **named)"


def test_importing_leaves_the_optional_parts():
    code = "import sys; old = set(sys.modules); import dimexpr; print(*set(sys.modules) - old)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "dimexpr._core" in loaded
    assert not loaded & {"dimexpr.onnx", "dimexpr.torch", "dataclasses", "pathlib", "inspect"}


def test_every_public_name_is_there_and_pickles_by_it():
    assert {*dimexpr.__all__, "onnx", "torch"} <= set(dir(dimexpr))
    for value in (getattr(dimexpr, name) for name in dimexpr.__all__):
        if inspect.isfunction(value) or (inspect.isclass(value) and value.__module__ != "builtins"):
            assert b"dimexpr._" not in pickle.dumps(value)
    with pytest.raises(AttributeError, match="has no attribute 'onxx'"):
        _ = dimexpr.onxx
