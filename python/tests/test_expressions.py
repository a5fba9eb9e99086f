import copy
import math
import pickle
import subprocess
import sys
from fractions import Fraction

import dimexpr
import numpy as np
import pytest
import sympy
from dimexpr import Kind


def test_reading(scope, n):
    e = n * scope.symbol("batch size") + 3
    assert (e.kind, e.type, e.scope) == (Kind.ADD, dimexpr.Type.INTEGER, scope)
    assert [symbol.name for symbol in e.symbols] == ["n", "batch size"]
    assert (e.operands[1].value, e.value, e.name) == (3, None, None)
    assert repr(e) == str(e) == "n * `batch size` + 3"


def test_repr_of_a_shared_graph_is_short(n):
    for _ in range(100):
        n = n // 2 + n % 3
    assert len(repr(n)) < 5000
    assert dimexpr.parse(repr(n)).is_same(n)


def test_substitute(scope, n):
    x = scope.input(0)
    assert str((n + x[1]).substitute({x[1]: n}, n=2)) == "2 + n"
    assert str(x.numel.substitute({x: (n, 3)})) == "[n, 3].numel"


@pytest.mark.parametrize("number", [np.int8(3), np.uint64(3), np.int64(3), Fraction(3)])
def test_other_integers_are_ints(n, number):
    assert (number * n - number).evaluate(n=np.int32(2)) == 3
    assert (number < n).evaluate(n=4) is True


def test_fractions_are_exact(n):
    assert math.floor(n * Fraction(7, 10)).evaluate(n=90) == 63
    assert math.floor(n / Fraction(37) * 37).evaluate(n=39) == 39


def test_floats_round_as_pythons_do(n):
    assert math.floor(n * 0.7).evaluate(n=90) == math.floor(90 * 0.7) == 62
    assert math.floor(n / 37 * 37).evaluate(n=39) == math.floor(39 / 37 * 37) == 38
    for single in (n * np.float32(0.7), dimexpr.float32(n) * 0.7):
        assert single.precision is dimexpr.Precision.SINGLE
        assert math.floor(single).evaluate(n=90) == math.floor(90 * np.float32(0.7))
    assert dimexpr.whole(dimexpr.float64(n) / 2).evaluate(n=4) == 2
    assert (n * 0.7).operands[1].value == 0.7


@pytest.mark.parametrize("number", [2**63, -(2**63) - 1, 10**5000, np.uint64(2**63)], ids=range(4))
def test_an_int_past_64_bits_overflows(n, number):
    for call in (
        lambda: n + number,
        lambda: n.evaluate(n=number),
        lambda: dimexpr.strides([number]),
    ):
        with pytest.raises(OverflowError, match="does not fit in 64 bits") as caught:
            call()
        assert isinstance(caught.value, dimexpr.Error)


@pytest.mark.parametrize("other", ["1", None, (1,), object()])
def test_other_types_are_not_operands(n, other):
    with pytest.raises(TypeError):
        n + other
    assert (n == other) is False and (n != other) is True


def test_conditions_are_not_numbers(n):
    with pytest.raises(TypeError, match="condition"):
        (n > 0) * 2
    assert str(~(n > 0) | (n == 2) & np.True_) == "not n > 0 or n == 2 and true"


def test_a_plain_bool_beside_a_number_is_an_int(n):
    assert (True + n * np.True_ - False).evaluate(n=3) == 4
    assert (n == True).evaluate(n=1) is True  # noqa: E712


def test_a_missing_bound_compares(scope, n):
    high = scope.bounds(n).high
    assert n < high and -high <= n and n != high and not n >= high and n not in [math.nan]
    with pytest.raises(OverflowError, match=r"^inf is not finite"):
        n * high


def test_formatting(n):
    assert f"{n + 1:>7}|{n}" == "  n + 1|n"


def test_plain_numbers_give_plain_numbers():
    results = (
        dimexpr.ceildiv(7, 2),
        dimexpr.align(9, 8),
        dimexpr.max([1, 5]),
        dimexpr.where(True, 1, 2),
    )
    assert results == (4, 16, 5, 1)
    assert {type(result) for result in results} == {int}


def test_powers_of_two(n):
    functions = dimexpr.floor_log2, dimexpr.ceil_log2, dimexpr.next_power_of_2
    assert [function(n).evaluate(n=9) for function in functions] == [3, 4, 16]
    assert (dimexpr.gcd(), dimexpr.gcd(-4), dimexpr.lcm(2, 3, 4)) == (0, 4, 12)


def test_bool_and_int_need_a_proof(scope, n):
    assert n >= 0 and not n < 0 and n + 1
    assert int(2 * n - n - n + 3) == 3
    for ask in (bool, int, range):
        with pytest.raises(
            dimexpr.UndecidedError, match=r"test_expressions\.py:\d+: cannot decide"
        ):
            ask(n)
    assert scope.guards == []


def test_keys_of_a_dict(scope, n):
    m = scope.symbol("m", example=0)
    table = {n // m: "quotient", scope.expr(3): "three", scope.input(0): "shape"}
    assert (table[n // m], table[3], table[scope.input(0)]) == ("quotient", "three", "shape")
    assert table[dimexpr.Scope().parse("n // m")] == "quotient"
    assert n + 1 not in table and 0.5 in {scope.expr(0.5)}
    assert scope.guards == []


def test_scopes_do_not_mix_unasked(scope, n):
    k = dimexpr.Scope().symbol("k", signed=True)
    with pytest.raises(ValueError, match="different scopes"):
        n + k
    assert scope.prove(n + scope.expr(k) >= 0).truth == "depends"
    assert (dimexpr.parse("m") + n).scope is scope


def test_copies(n):
    assert copy.copy(n) is n and copy.deepcopy([n])[0] is n


def test_a_pickle_keeps_signs_and_depth(scope):
    e = scope.symbol("k", signed=True)
    assert pickle.loads(pickle.dumps(e)).scope.prove("k >= 0").truth == "depends"
    for _ in range(30_000):
        e = -e
    assert pickle.loads(pickle.dumps(e)) == e
    assert pickle.loads(pickle.dumps(scope.tensor(7))) == scope.tensor(7)


def test_a_pickle_of_this_release_opens():
    assert pickle.loads(b"cdimexpr\nparse\n(Vk // 2 given signed(k)\ntR.").evaluate(k=-3) == -2
    assert pickle.dumps(dimexpr.parse("n"), 0).startswith(b"cdimexpr\nparse\n")


def test_sympy_keeps_signs(scope):
    size, positive = sympy.Symbol("a b", nonnegative=True), sympy.Symbol("p", positive=True)
    e = dimexpr.from_sympy(sympy.floor(size / 2) + positive + sympy.Symbol("k"), scope)
    assert scope.proves("p >= 1") and scope.proves("`a b` >= 0") and not scope.proves("k >= 0")
    signs = {symbol.name: symbol.is_nonnegative for symbol in sympy.sympify(e).free_symbols}
    assert signs == {"a b": True, "p": True, "k": None}


def test_sympy_carries_axes(scope):
    shape = dimexpr.from_sympy(dimexpr.to_sympy((scope.input(0)[1] * 2, 3)))
    assert shape[0].evaluate((5, 6)) == 12 and shape[1] == 3


@pytest.mark.parametrize("text", ["pi * a", "floor(E * a)", "a + oo", "I", "nan"])
def test_sympys_constants_are_not_taken_for_symbols(text):
    with pytest.raises(TypeError, match="no integer, fraction or float"):
        dimexpr.from_sympy(sympy.sympify(text))


def test_sympys_xor():
    e = dimexpr.from_sympy(sympy.sympify("Xor(a > 0, a > 1, a > 2)"))
    assert [e.evaluate(a=a) for a in range(4)] == [False, True, False, True]


def test_what_sympy_would_compute_otherwise_is_refused(n):
    for e in (math.floor(n * 0.7), dimexpr.gcd(n, n * n + 6)):
        with pytest.raises(TypeError, match="SymPy has no exact form"):
            dimexpr.to_sympy(e)


def test_import_is_light():
    code = "import sys, dimexpr; print({'sympy', 'torch', 'numpy', 'onnx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
