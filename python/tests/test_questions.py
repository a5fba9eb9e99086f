"""A question changes nothing, and a branch's facts end with that branch."""

import contextlib
import random
import signal

import dimexpr
import pytest

QUESTIONS = {
    "simplify": lambda scope, e: scope.simplify(e),
    "lower": lambda scope, e: scope.lower(e),
    "bounds": lambda scope, e: scope.bounds(e),
    "most_bytes": lambda scope, e: scope.most_bytes([e], 4),
    "prove": lambda scope, e: scope.prove(f"3 < {e}" if isinstance(e, str) else e > 3),
    "proves": lambda scope, e: scope.proves(f"3 < {e}" if isinstance(e, str) else e > 3),
    "settle": lambda scope, e: scope.settle(f"3 < {e}" if isinstance(e, str) else e > 3),
    "proves_equal": lambda scope, e: scope.proves_equal(e, "m"),
    "proves_divisible": lambda scope, e: scope.proves_divisible(e, 2),
    "evaluate": lambda scope, e: scope.evaluate(e, m=4),
    "example": lambda scope, e: scope.example(e),
    "format": lambda scope, e: scope.format(e),
    "upper_bound": lambda scope, e: scope.upper_bound(e),
    "mapped": lambda scope, e: scope.mapped(e),
    "size_rule": lambda scope, e: scope.size_rule(e),
}
TEXTS = [
    "m",
    "m % 8 given m = 4",
    "m + n given m % 2 == 0, n > 3",
    "k - m given signed(k)",
    "x.size(2) + in3.d0",
    "window(m, 3)",
    "[m - 3].numel",
    "in0.numel given in0 = [?, 3]",
    "m + ",
]


def finished(scope):
    n, m = scope.symbols("n m")
    scope.add_output("o", n - m + scope.parse("k + y.d0"))
    return scope.source()


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_changes_nothing(question):
    expected = finished(dimexpr.Scope())
    for text in TEXTS:
        for operand in (lambda _, text=text: text, lambda _, text=text: dimexpr.parse(text)):
            scope = dimexpr.Scope()
            with contextlib.suppress(dimexpr.Error):
                QUESTIONS[question](scope, operand(scope))
            assert finished(scope) == expected, text
    scope = dimexpr.Scope()
    with contextlib.suppress(dimexpr.Error):
        QUESTIONS[question](scope, scope.symbol("m") + scope.input(2)[3])
    assert finished(scope) == expected


def test_a_question_has_its_clauses(scope, n):
    assert scope.prove("n % 8 == 4 given n = 4") and scope.bounds("n given n < 9") == (0, 8)
    assert scope.prove(n == 4).truth == "depends"
    m = scope.symbol("m")
    scope.simplify(m)
    scope.add_output("o", n - m)
    assert scope.compile()(5, 1) == {"o": 4}


def test_an_answer_keeps_what_its_question_declared(scope, n):
    x, y = (scope.simplify(f"{name}.size(0) * 1") for name in "xy")
    assert (x - y).evaluate(x=(5,), y=(3,)) == 2
    assert scope.simplify("k + 0 given signed(k)").evaluate(k=-1) == -1
    assert scope.simplify("n + 0 given n > 3").scope is scope
    length = scope.simplify("window(n, 3)")
    assert scope.guards == []
    scope.add_output("length", length)
    assert scope.compile()(5) == {"length": 3} and not scope.compile().accepts(1)


def test_an_error_in_a_questions_text_has_its_caret(scope):
    with pytest.raises(dimexpr.UnknownNameError, match=r"mxa\(n, 2\) > 1\n  \^~~"):
        scope.prove("mxa(n, 2) > 1")


def holding(scope, *facts):
    with scope.branch(*facts):
        yield


def test_closing_a_generator_ends_its_own_branch(scope, n):
    generator = holding(scope, n > 3)
    next(generator)
    with scope.branch("m < 9"):
        scope.require(n > 1, "proved, for now")
        scope.bind("w", 7)
        generator.close()
        assert (scope.bounds(n).low, scope.bounds("m").high, scope.bounds("w")) == (2, 8, (7, 7))
    assert scope.guards == [] and not scope.proves("w == 7")


def test_a_branch_that_needed_the_other_is_refused(scope, n):
    generator = holding(scope, n > 3)
    next(generator)
    with scope.branch():
        assert n > 1
        generator.close()
        with pytest.raises(dimexpr.Error, match="rested on one that has ended"):
            scope.bounds(n)
    assert scope.bounds(n).low == 0


def test_a_branch_that_nothing_holds_has_ended(scope, n):
    scope.branch(n > 3).__enter__()
    assert scope.guards == []
    branch = scope.branch(n > 3)
    with branch, pytest.raises(ValueError, match="open already"), branch:
        pass
    with branch:
        assert scope.proves(n > 3)


def test_an_expression_that_outlives_its_branch_keeps_its_meaning(scope, n):
    with scope.branch():
        k, x, same = scope.symbol("k", signed=True), scope.parse("x.d0"), n + 1
    assert "k" not in scope and same.scope is scope
    assert scope.prove(k >= 0).truth == "depends"
    assert scope.prove(x == scope.parse("y.d0")).truth == "depends"


@pytest.mark.parametrize("seed", range(20))
def test_branches_end_in_any_order(seed):
    chance, scope, opened = random.Random(seed), dimexpr.Scope(), {}
    for step in range(60):
        if opened and chance.random() < 0.45:
            generator = opened.pop(chance.choice(list(opened)))
            if chance.random() < 0.5:
                generator.close()
            del generator
        else:
            opened[f"n{step} > 3"] = holding(scope, f"n{step} > 3")
            next(opened[f"n{step} > 3"])
        if seed % 5 == 0 and step % 20 == 10:  # enough for a collection
            e = scope.symbol("e")
            for number in range(30_000):
                e * (number + 30_000 * step)
        assert [str(guard.condition) for guard in scope.guards] == list(opened)


def test_no_interrupt_leaves_a_branch_open(scope, n):
    chance, outer, inner = random.Random(0), n > 3, n < 9
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(3000):
            try:
                signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, 5e-5))
                while True:
                    with scope.branch(outer), scope.branch(inner):
                        pass
            except KeyboardInterrupt:
                assert scope.guards == []
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
