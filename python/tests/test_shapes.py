"""That each function passes its arguments as its original takes them. The rules are tested in C."""

import dimexpr as dx
import numpy as np
import pytest

X = np.zeros((2, 1, 6))


@pytest.mark.parametrize(
    ("ours", "theirs", "arguments"),
    [
        (dx.reshape, np.reshape, ((3, -1),)),
        (dx.reshape, np.reshape, (-1,)),
        (dx.reshape, np.reshape, ([np.int8(4), -1],)),
        (dx.permute, np.transpose, ((2, 0, 1),)),
        (dx.permute, np.transpose, ()),
        (dx.transpose, np.swapaxes, (0, -1)),
        (dx.squeeze, np.squeeze, ()),
        (dx.squeeze, np.squeeze, (1,)),
        (dx.unsqueeze, np.expand_dims, ((0, -1),)),
        (dx.flatten, np.ravel, ()),
        (dx.tile, np.tile, (2,)),
        (dx.tile, np.tile, ((2, 1, 3, 1),)),
        (dx.pad, np.pad, (1,)),
        (dx.pad, np.pad, ((1, 2),)),
        (dx.pad, np.pad, (((1, 2), (0, 0), (3, 1)),)),
        (dx.pad, np.pad, (((1,), (2,), (3,)),)),
        (dx.expand, np.broadcast_to, ((4, 2, 3, 6),)),
        (dx.reduce, np.sum, ()),
        (dx.reduce, np.sum, ((0, -1),)),
        (dx.matmul, np.matmul, (np.zeros((6, 5)),)),
    ],
)
def test_as_numpy(ours, theirs, arguments):
    assert ours(X, *arguments) == ours(X.shape, *arguments) == theirs(X, *arguments).shape


@pytest.mark.parametrize("ends", [(None, None, None), (1, None, 2), (None, 1, -2), (-4, 99, None)])
def test_slice(ends):
    assert dx.slice(X, 2, *ends) == X[:, :, slice(*ends)].shape


def test_the_others():
    assert dx.broadcast(X, (4, 1)) == (2, 4, 6) and dx.broadcast() == ()
    assert dx.concat([X, X], axis=-1) == (2, 1, 12) and dx.stack((X, X), 1) == (2, 2, 1, 6)
    assert dx.array_split(X, 4, 1, axis=2) == np.array_split(X, 4, axis=2)[1].shape
    assert dx.array_split(X, [1, 5], 1, axis=2) == (2, 1, 4)
    assert dx.concat([X, (3,)], axis=None) == (15,)
    assert dx.reduce(X, 0, keepdims=True) == (1, 1, 6)
    assert dx.reduce(X, "a b (c d) -> a c", d=2) == (2, 3)
    assert dx.rearrange(X, "a b (c d) -> d (a b c)", d=2) == (2, 6)
    assert dx.repeat(X, "a b c -> a (b r) c", r=5) == (2, 5, 6)
    assert dx.einsum("abc,cd->da", X, (6, 7)) == (7, 2)
    assert dx.coordinates(X, 7) == (1, 0, 1) and dx.offset((6, 6, 1), (1, 0, 1)) == 7


def test_windows():
    assert dx.window(224, 7, stride=2, padding=3) == 112
    assert (dx.window(6, 3, 2), dx.window(6, 3, 2, ceil_mode=True)) == (2, 3)
    assert (dx.window(6, 3, 2, (0, 1)), dx.window(7, 3, 2, "SAME_UPPER")) == (3, 4)
    assert (dx.window(7, 3, padding="same"), dx.window(7, 3, padding="valid")) == (7, 5)
    for padding in ("same", "full"):
        with pytest.raises(ValueError, match='"same"'):
            dx.window(7, 3, 2, padding)
    assert (dx.same_padding(6, 3, 2), dx.same_padding(6, 3, 2, auto_pad="SAME_LOWER")) == (
        (0, 1),
        (1, 0),
    )
    assert dx.window_transposed(5, 3, stride=2, padding=1, output_padding=1) == 10


def test_strides():
    assert dx.strides(X) == (6, 6, 1) and dx.view_strides((2, 6), (8, 1), (2, 2, -1)) == (8, 3, 1)
    assert dx.is_contiguous((2, 3), (3, 1)) is True and dx.is_contiguous((2, 3), (1, 2)) is False
    assert dx.is_fortran_contiguous((2, 3), (1, 2)) and dx.is_pitched((2, 3), (8, 1))
    assert dx.is_channels_last((2, 3, 4, 5), (60, 1, 15, 3))
    assert dx.is_non_overlapping_and_dense((2, 3), (1, 2))


def test_strides_may_be_negative_outputs(scope, n):
    scope.add_output("", dx.view_strides((6,), (-n,), (2, 3)))
    assert scope.compile()(n=2) == (-6, -2)


def test_symbolic_sizes_leave_guards(scope, n):
    shape = dx.reshape((n, 768), (n, 12, -1), origin="split")
    assert shape == (n, 12, 64) and type(shape[2]) is int
    assert [(str(guard.condition), guard.origin) for guard in scope.guards] == [("n >= 1", "split")]


def test_a_failure_has_its_fields():
    with pytest.raises(
        ValueError, match=r"^add: cannot broadcast \[2, 3\] with \[4, 3\]"
    ) as caught:
        dx.broadcast((2, 3), (4, 3), origin="add")
    assert (caught.value.code, caught.value.axis) == (dx.Code.SHAPE, 0)


@pytest.mark.parametrize("shape", ["23", {2, 3}, None, [[2]], [None], [2.5], ["n"], 3])
def test_what_is_no_shape(shape):
    with pytest.raises(dx.Error):
        dx.strides(shape)
