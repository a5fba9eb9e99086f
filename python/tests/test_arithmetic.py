"""Random expressions, against Python's own arithmetic."""

import math
import operator
import pickle

import dimexpr
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

NAMES = ("a", "b", "k")  # k is signed


def rounded(rounding):
    return lambda a, b: rounding(a / b)


# Each is the operation on expressions, then on ints if that differs.
UNARY = [(operator.neg,), (operator.pos,), (abs,), (operator.invert,), (lambda a: a**2,)]
BINARY = [
    (operator.add,),
    (operator.sub,),
    (operator.mul,),
    (operator.floordiv,),
    (operator.mod,),
    (lambda a, b: divmod(a, b)[1] + divmod(a, b)[0],),
    (rounded(math.floor),),
    (rounded(math.ceil),),
    (rounded(math.trunc),),
    (dimexpr.min, min),
    (dimexpr.max, max),
    (dimexpr.ceildiv, lambda a, b: -(-a // b)),
]
# SymPy has no form for these.
BITS = [
    (operator.and_,),
    (operator.or_,),
    (operator.xor,),
    (lambda a, b: a << b % 8,),
    (lambda a, b: a >> b % 8,),
    (rounded(round),),
    (lambda a, b: math.floor(a * 0.7 + b),),
    (lambda a, b: math.trunc(a / b * b),),
    (lambda a, b: round(dimexpr.sqrt(abs(a)) * b), lambda a, b: round(math.sqrt(abs(a)) * b)),
    (dimexpr.gcd, math.gcd),
    (dimexpr.lcm, math.lcm),
    (lambda a, b: dimexpr.isqrt(abs(a)) + b, lambda a, b: math.isqrt(abs(a)) + b),
]
COMPARISONS = [(getattr(operator, name),) for name in ("eq", "ne", "lt", "le", "gt", "ge")]
LOGIC = [(operator.and_,), (operator.or_,), (operator.xor,), (operator.eq,)]
WHERE = (dimexpr.where, lambda condition, a, b: a if condition else b)


def applied(operations, *operands):
    return st.tuples(st.sampled_from(operations), *operands)


def conditions_on(numbers):
    comparisons = applied(COMPARISONS, numbers, numbers)
    return comparisons | applied(LOGIC, comparisons, comparisons)


def trees_of(binary):
    numbers = st.recursive(
        st.sampled_from(NAMES) | st.integers(-9, 40),
        lambda inner: (
            applied(binary, inner, inner)
            | applied(UNARY, inner)
            | applied([WHERE], conditions_on(inner), inner, inner)
        ),
        max_leaves=10,
    )
    return numbers | conditions_on(numbers)


trees = trees_of(BINARY + BITS)
sizes = st.integers(0, 300)
points = st.fixed_dictionaries({"a": sizes, "b": sizes, "k": st.integers(-300, 300)})


def build(tree, scope):
    if isinstance(tree, tuple):
        return tree[0][0](*(build(operand, scope) for operand in tree[1:]))
    return scope.symbol(tree, signed=tree == "k") if isinstance(tree, str) else tree


def python_value(tree, point):
    if not isinstance(tree, tuple):
        return point.get(tree, tree)
    value = tree[0][-1](*(python_value(operand, point) for operand in tree[1:]))
    assume(abs(value) < 2**30)
    return value


def value_of(e, point):
    return e.evaluate(**{symbol.name: point[symbol.name] for symbol in e.symbols})


def case(tree, point):
    """A scope, the expression and Python's value, where Python has one."""
    try:
        expected = python_value(tree, point)
    except (ZeroDivisionError, ValueError):
        assume(False)
    scope = dimexpr.Scope()
    for name in NAMES:
        scope.add_parameter(name, signed=name == "k")
    return scope, scope.expr(build(tree, scope)), expected


@given(trees, points)
def test_evaluated_simplified_and_compiled(tree, point):
    scope, e, expected = case(tree, point)
    scope.add_output("", e)
    for value in (
        e.evaluate(**point),
        scope.simplify(e).evaluate(**point),
        scope.compile()(**point),
    ):
        assert (value, type(value)) == (expected, type(expected))


@given(trees, points)
def test_bounds_and_proofs_hold(tree, point):
    scope, e, expected = case(tree, point)
    if isinstance(expected, bool):
        proof = scope.prove(e)
        assert proof.truth != ("false" if expected else "true")
        if proof.truth == "depends":
            assert e.evaluate(**proof.true_at) and not e.evaluate(**proof.false_at)
    else:
        low, high = scope.bounds(e)
        assert low <= expected <= high


@given(trees, points, points)
def test_a_trace_is_right_wherever_it_is_accepted(tree, point, other):
    scope, e, expected = case(tree, point)
    for name, value in point.items():
        scope.set_example(name, value)
    assert (int(e), bool(e)) == (expected, bool(expected))
    program = scope.compile()
    assert program.accepts(**point)
    assert program.accepts(**other) == (case(tree, other)[2] == expected)


@given(trees, points)
def test_a_pickle_is_the_same_expression(tree, point):
    _, e, expected = case(tree, point)
    loaded = pickle.loads(pickle.dumps(e))
    assert value_of(loaded, point) == expected
    assert {e: 1}[loaded] == 1


@given(trees_of(BINARY), points)
def test_sympy_agrees(tree, point):
    _, e, expected = case(tree, point)
    theirs = dimexpr.to_sympy(e)
    assert (
        theirs.xreplace({s: sympy.Integer(point[s.name]) for s in theirs.free_symbols}) == expected
    )
    assert value_of(dimexpr.from_sympy(theirs), point) == expected


@given(
    st.sampled_from([operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]),
    st.data(),
)
def test_at_the_ends_of_64_bits(operation, data):
    ends = st.sampled_from([-(2**63), 2**63 - 1, -1, 0, 1]) | st.integers(-(2**63), 2**63 - 1)
    a, b = data.draw(ends), data.draw(ends)
    e = operation(*dimexpr.Scope().symbols("a b", signed=True))
    if b == 0 and operation in (operator.floordiv, operator.mod):
        with pytest.raises(ZeroDivisionError):
            e.evaluate(a=a, b=b)
    elif -(2**63) <= operation(a, b) < 2**63:
        assert e.evaluate(a=a, b=b) == operation(a, b)
    else:
        with pytest.raises(OverflowError):
            e.evaluate(a=a, b=b)
