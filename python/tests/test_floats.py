"""Random formulas on Python's and NumPy's numbers of every size. Python itself evaluates each text,
and dimexpr must give that answer, or refuse a huge integer. DX_TEST_EXPRESSIONS sets how many."""

import math
import operator
import os
import pickle
import random
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import dimexpr
import numpy as np
import pytest

COUNT = int(os.environ.get("DX_TEST_EXPRESSIONS", "4000"))
DECIMALS = ["0.7", "0.1", "1.5", "0.5", "2.0", "3.0", "0.125", "1e6", "1.1", "9007199254740992.0"]
INTEGERS = ["n", "n", "m", "m", "k", "1", "2", "3", "49", "16777217", "9007199254740993"]
COMPARISONS = ["({n} < {n})", "({n} == {n})", "({f} >= {i})", "({i} != {f})", "({c} & {c})"]
TEMPLATES = {
    "i": [
        *(f"{name}({{f}})" for name in ("math.floor", "math.ceil", "math.trunc", "round") * 2),
        *(f"math.{name}(math.log2({{n}}))" for name in ("floor", "ceil", "trunc")),
        "({i} + {i})",
        "select({c}, {i}, {i})",
    ],
    "f": [
        *(f"({{f}} {sign} {{n}})" for sign in ("+", "-", "*", "*", "/", "//", "%")),
        *(f"({{n}} {sign} {{f}})" for sign in ("+", "-", "*", "*", "/", "//", "%")),
        *(f"{name}({{n}})" for name in ("float", "float32", "float32", "double", "math.sqrt")),
        *("min({n}, {f})", "max({f}, {n})", "select({c}, {f}, {n})", "select({c}, {n}, {f})"),
        *("({i} / {i})", "(-{f})", "abs({f})", "pow({n}, 0.5)", "pow({f}, 2)", "pow(-1.0, {i})"),
    ],
    "c": COMPARISONS,
}


class NoOracleError(Exception):
    """Platforms differ here."""


def power(base, exponent):
    """Where the platform's `pow` rounds correctly."""
    value = base**exponent
    if exponent in (0.5, 2):
        exact = math.sqrt(base) if exponent == 0.5 else Fraction(float(base)) ** 2
        if not isinstance(value, int) and value != type(value)(float(exact)):
            raise NoOracleError
    return value


PYTHON = {
    "math": math,
    "float32": np.float32,
    "double": np.float64,
    "select": lambda condition, a, b: a if condition else b,
    "pow": power,
}


def generate(rng, kind, depth, point, seen):
    """A text. `seen` gets the value of each part; Python raises if one has none."""
    kind = rng.choice("if") if kind == "n" else kind
    if kind != "c" and (depth <= 0 or rng.random() < 0.2) and seen:
        text = rng.choice(INTEGERS if kind == "i" else DECIMALS)
    else:
        seen.append(0)
        first, *rest = rng.choice(TEMPLATES[kind] if depth > 0 else COMPARISONS[:4]).split("{")
        text = first + "".join(generate(rng, x[0], depth - 1, point, seen) + x[2:] for x in rest)
    seen.append(eval(text, PYTHON, point))
    if not math.isfinite(seen[-1]):
        raise OverflowError
    return text


def draw_size(rng):
    near_power = 2 ** rng.choice([4, 12, 24, 27, 40, 49, 53, 54, 62]) + rng.randint(-2, 3)
    return rng.choice([near_power, rng.getrandbits(rng.choice([3, 7, 7, 12, 26, 39, 56]))])


def draw_cases():
    """Each is a text, a point, the value there, and whether any integer in it is huge."""
    rng, count = random.Random(1), 0
    while count < COUNT:
        point, seen = {"n": draw_size(rng), "m": draw_size(rng), "k": -draw_size(rng)}, []
        try:
            with np.errstate(all="ignore"):
                text = generate(rng, rng.choice("iic"), rng.randint(2, 4), point, seen)
        except (ArithmeticError, ValueError, TypeError, NoOracleError):
            continue
        count += 1
        yield text, point, seen[-1], any(is_huge(x) for x in seen)


def is_huge(value):
    return abs(value) >= (2**40 if type(value) is int else 2**62)


def evaluated(query, point):
    return dimexpr.parse(query + "".join(f", {name} = {x}" for name, x in point.items())).evaluate()


def compiled(query, point):
    program = dimexpr.compile(query)
    return program(**{port.name: point[port.name] for port in program.parameters})


def evaluated_at(query, point):
    e = dimexpr.parse(query)
    return e.evaluate(**{x.name: point[x.name] for x in e.symbols})


def either(plain, symbolic):
    """Python computes what is made of constants, so its numbers and NumPy's meet expressions."""
    return lambda *x: (symbolic if any(isinstance(a, dimexpr.Expr) for a in x) else plain)(*x)


OPERATORS = {
    "math": SimpleNamespace(**vars(math) | {"sqrt": either(math.sqrt, dimexpr.sqrt)}),
    "float": either(float, dimexpr.float64),
    "float32": either(np.float32, dimexpr.float32),
    "double": either(np.float64, lambda x: np.float64(1) * x),
    "select": either(PYTHON["select"], dimexpr.where),
    "min": either(min, dimexpr.min),
    "max": either(max, dimexpr.max),
}


def with_operators(query, point):
    if "log2" in query:
        return evaluated_at(query, point)
    symbols = dimexpr.parse("[n, m, k] given signed(k)")
    with np.errstate(all="ignore"):
        e = eval(query.partition(" given")[0], OPERATORS, {x.name: x for x in symbols})
    return e.evaluate(**point) if isinstance(e, dimexpr.Expr) else e


@pytest.mark.parametrize("form", [evaluated, compiled, evaluated_at, with_operators])
def test_a_float_gives_pythons_answer_or_refuses_a_huge_integer(form):
    outcomes = Counter()
    for text, point, expected, has_huge in draw_cases():
        try:
            found = form(f"{text} given math.floor(1) == 1, signed(k)", point)
        except OverflowError:
            found = None
        assert found == expected or (found is None and has_huge), (text, point)
        outcomes[has_huge, found is None] += 1
    assert min(outcomes[False, False], outcomes[True, False], outcomes[True, True]) > COUNT // 20


@pytest.mark.parametrize(
    "formula",
    [
        lambda n, single: np.float64(0.7) * single(n),
        lambda n, single: (n * np.float64(0.7)) * single(1),
        lambda n, single: single(0.7) * np.int64(1) * n,
        lambda n, single: np.uint32(1) * single(0.7) * n,
        lambda n, single: single(0.7) * np.int16(1) * n,
        lambda n, single: n * 0.7 * np.int8(1) * single(1),
        lambda n, single: n / np.int8(1) * single(0.7),
        lambda n, single: np.int64(8100) / n * single(0.7),
    ],
)
def test_numpys_scalars_keep_their_types(formula):
    e = math.floor(formula(dimexpr.parse("n"), dimexpr.float32))
    for form in (e, pickle.loads(pickle.dumps(e))):
        assert form.evaluate(n=90) == math.floor(formula(90, np.float32))


@pytest.mark.parametrize("number", [np.float16(0.7), np.longdouble(0.7)])
def test_other_precisions_are_refused(number):
    with pytest.raises(TypeError):
        dimexpr.parse("n") * number


@pytest.mark.parametrize(
    "formula",
    [
        lambda n: n * Fraction(1, 10) == 0.1,
        lambda n: n * 0.1 <= Fraction(1, 10),
        lambda n: dimexpr.max(n * Fraction(1, 49), 0.0),
        lambda n: dimexpr.where(n > 1, np.float32(0.5), Fraction(1, 49)),
    ],
)
def test_a_fraction_that_python_keeps_exact_is_not_rounded(formula):
    with pytest.raises(TypeError, match="one is a fraction and one a float"):
        formula(dimexpr.parse("n"))


def test_a_fraction_compares_with_a_plain_float():
    is_above = dimexpr.parse("n") / Fraction(2**60) > 0.5
    assert is_above.evaluate(n=2**59 + 1) and not is_above.evaluate(n=2**59)


@pytest.mark.parametrize(
    "formula",
    [
        lambda n: np.int64(2) * n,
        lambda n: n + (n - np.uint32(2)) // 2 * 3,
        lambda n: abs(-(np.int64(2) * n)) / 3 * 0.5,
        lambda n: divmod(np.int64(200), n)[0],
        lambda n: dimexpr.max(n, np.int64(2)),
        lambda n: dimexpr.where(n > 1, n * np.int32(2), n),
        lambda n: dimexpr.prod([np.int64(2), n]),
        lambda n: dimexpr.ceildiv(n, np.int64(2)),
        lambda n: dimexpr.align(n * np.int64(2), 8),
        lambda n: n.scope.expr(np.int64(2)) * n,
        lambda n: n.scope.simplify(np.int64(1) * n),
        lambda n: n.scope.simplify((n, np.int64(2) * n))[1],
        lambda n: n.scope.lower(np.int64(2) * n),
        lambda n: n.scope.upper_bound(np.int64(2) * n),
        lambda n: n.scope.mapped(np.int64(2) * n),
        lambda n: dimexpr.Scope().expr(np.int64(2) * n),
        lambda n: (np.int64(2) * n).substitute(n=n + 1),
        lambda n: (np.int64(2) * n + 1).operands[0],
        lambda n: (np.int64(2) * n + 1).find(dimexpr.Kind.MUL)[0],
        lambda n: pickle.loads(pickle.dumps(np.int64(2) * n)),
    ],
)
def test_what_has_a_numpy_integer_in_it_meets_no_single(formula):
    n = dimexpr.parse("n")
    e = formula(n)
    for single in (np.float32(0.7), dimexpr.float32(n), dimexpr.max(0.7, dimexpr.float32(n))):
        for meet in (operator.mul, operator.lt, operator.eq, dimexpr.min):
            for operands in ((e, single), (single, e)):
                with pytest.raises(TypeError, match="one of NumPy's integers"):
                    meet(*operands)


def test_a_numpy_integer_leaves_other_expressions_alone():
    def formulas(n):
        twice = np.int64(2) * n
        return twice * 0.7, 2 * n * np.float32(0.7), math.floor(twice / 1) * np.float32(0.7)

    found = [math.floor(e).evaluate(n=45) for e in formulas(dimexpr.parse("n"))]
    assert found == [math.floor(x) for x in formulas(45)] == [62, 63, 63]
    n = dimexpr.parse("n")
    plain, _ = n.scope.simplify((2 * n, np.int64(2) * n))
    assert math.floor(plain * np.float32(0.7)).evaluate(n=45) == 63


def test_a_float_that_may_be_an_int_meets_no_fraction():
    n = dimexpr.parse("n")
    for e in (dimexpr.max(n, 0.7), dimexpr.where(n > 1, n, 2.0) + 1):
        for fraction in (Fraction(1, 49), n * Fraction(1, 49)):
            for meet in (operator.mul, operator.add, operator.truediv, operator.floordiv):
                for operands in ((e, fraction), (fraction, e)):
                    with pytest.raises(TypeError, match="may be an int or a float"):
                        meet(*operands)
    rounded = math.floor(dimexpr.max(n * 1.0, 0.7) * Fraction(1, 49))
    assert rounded.evaluate(n=49) == math.floor(49.0 * Fraction(1, 49)) == 0


@pytest.mark.parametrize("rewrite", [dimexpr.Scope.simplify, dimexpr.Scope.lower])
def test_an_exact_form_keeps_its_limit(rewrite):
    scope = dimexpr.Scope()
    m, n = scope.symbol("m"), scope.symbol("n")
    exact = rewrite(scope, math.floor(n * 1.5))
    scope.add_output("y", m + exact)
    program = scope.compile()
    assert [port.name for port in program.parameters] == ["m", "n"]
    assert exact.evaluate(n=3) == 4
    for run in (lambda: exact.evaluate(n=2**53 + 1), lambda: program(m=0, n=2**53 + 1)):
        with pytest.raises(OverflowError):
            run()


def test_a_kept_limit_asks_nothing_more_of_a_scope():
    scope = dimexpr.Scope("input x\nparam m\noutput y = m + x.rank")
    before = repr(scope.prove("m > 3"))
    scope.simplify("floor(n * 1.5) + floor(x.d3 * 1.5)")
    assert repr(scope.prove("m > 3")) == before
    assert scope.compile()((2,), m=1) == {"y": 2}
