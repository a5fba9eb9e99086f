"""Shapes of any rank, against what Python does with tuples."""

import builtins
import math
import pickle

import dimexpr as dx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

SHAPES = [(), (5,), (0, 2), (2, 3, 4), (4, 1, 6, 2, 8)]


def program_of(function):
    scope = dx.Scope()
    scope.add_output("", function(scope.add_input("x", scope.input(0))))
    return scope.compile()


ends = st.none() | st.integers(-6, 6)


@given(ends, ends, st.sampled_from([None, 1, 2, -1, -2]))
def test_slices(start, stop, step):
    program = program_of(lambda x: x[start:stop:step])
    assert [program(shape) for shape in SHAPES] == [shape[start:stop:step] for shape in SHAPES]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda x: (7,) + x[1:] + (x.ndim,), lambda x: (7, *x[1:], len(x))),  # noqa: RUF005
        (lambda x: x + x, lambda x: x + x),
        (lambda x: x[1:] == (3, 4), lambda x: x[1:] == (3, 4)),
        (lambda x: x != x[::-1], lambda x: x != x[::-1]),
        (lambda x: dx.prod(x[1:]) - dx.sum(x), lambda x: math.prod(x[1:]) - sum(x)),
        (lambda x: dx.max(x, default=-1), lambda x: builtins.max(x, default=-1)),
        (lambda x: dx.min(x, default=9), lambda x: builtins.min(x, default=9)),
        (lambda x: dx.where(x.ndim > 2, x[1:], x), lambda x: x[1:] if len(x) > 2 else x),
        (dx.permute, lambda x: np.zeros(x).T.shape),
        (dx.reduce, lambda x: np.zeros(x).sum().shape),
    ],
)
def test_one_program_takes_every_rank(ours, theirs):
    program = program_of(ours)
    assert [program(shape) for shape in SHAPES] == [theirs(shape) for shape in SHAPES]


def test_the_greatest_of_nothing_is_an_error():
    assert program_of(dx.max)((2, 7, 3)) == 7 and dx.max([], default=3) == 3
    for call in (program_of(dx.max), dx.max):
        with pytest.raises(ValueError, match="max needs at least one value"):
            call(())


def test_a_joined_target_has_its_minus_one_solved():
    heads = program_of(lambda x: dx.reshape(x, x[:-1] + (2, -1)))  # noqa: RUF005
    assert (heads((6,)), heads((5, 3, 8))) == ((2, 3), (5, 3, 2, 4))


def test_a_star_in_a_signature(scope):
    scope.add_input("x", ["*batch", None, "width", 4])
    scope.add_output("", ["*batch", "2 * width"])
    program = scope.compile()
    assert (program((1, 3, 4)), program((7, 8, 1, 3, 4))) == ((6,), (7, 8, 6))
    assert not program.accepts((3, 4))


def test_a_known_rank_gives_tuples(scope):
    x = scope.tensor(1, example=(2, 3, 4))
    assert x[1:] == (x[1], x[2]) and type(x[1:]) is tuple
    assert x != (2, 3) and x != ("a", "b", "c") and scope.guards == []


def test_a_list_is_stored_as_it_is_written(scope):
    shape = scope.input(0)[:-1] + (2,)  # noqa: RUF005
    assert str(shape) == "[*in0[:-1], 2]"
    assert pickle.loads(pickle.dumps(shape)) in {shape}
