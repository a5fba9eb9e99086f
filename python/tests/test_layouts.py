import copy
import pickle
from collections.abc import Mapping

import dimexpr
import numpy as np
import pytest
from dimexpr import Extent, Layout, Point, Region, Rule, dims
from hypothesis import given
from hypothesis import strategies as st

MESH = Extent(["host", "gpu"], [2, 8])


def test_dims():
    assert (dims.count((2, 3)), dims.nbytes(np.zeros((2, 3)), 4), dims.index((2, 3), (1, 1))) == (
        6,
        24,
        4,
    )
    assert (dims.strides((2, 3, 4)), dims.strides((2, 3, 4), "F")) == ((12, 4, 1), (1, 2, 6))
    assert dims.parse(dims.format((1, None))) == (1, None)
    assert dims.resolve_axes((2, None), (-1, 0)) == (1, 0)
    assert (dims.resolve_axis((2, 3), -1), dims.resolve_insertion((2, 3), -1)) == (1, 2)
    for call, shape in [(dims.check, (-1,)), (dims.check, (-2,)), (dims.count, (None,))]:
        with pytest.raises(ValueError):
            call(shape)


def test_views_are_numpys():
    layout, array = Layout((2, 3, 4)), np.arange(24).reshape(2, 3, 4)
    for ours, theirs in [
        (layout.transpose(), array.swapaxes(-1, -2)),
        (layout.swapaxes(0, 1), array.swapaxes(0, 1)),
        (layout.permute((2, 0, 1)), array.transpose(2, 0, 1)),
        (layout.broadcast_to((2, 2, 3, 4)), np.broadcast_to(array, (2, 2, 3, 4))),
        (layout.view((-1, 4)), array.reshape(-1, 4)),
        (layout.merge(), array.ravel()),
        (layout.select(1, slice(2)).coalesce(), array[:, :2].reshape(2, 8)),
        (layout.at(-1, 2), array[..., 2]),
        (layout.select(2, slice(None, None, -2)), array[..., ::-2]),
    ]:
        assert (ours.shape, list(ours.positions())) == (theirs.shape, theirs.ravel().tolist())
        assert (ours.bounds(), ours.nelements) == ((theirs.min(), theirs.max()), theirs.size)
        assert ours.satisfies(Rule.CONTIGUOUS) == theirs.flags.c_contiguous
    assert layout.locate(layout.position((1, 2, 3))) == (1, 2, 3)
    with pytest.raises(ValueError, match="copy"):
        layout.transpose().view((-1,))
    with pytest.raises(ValueError):
        Layout((2, 3), ())


def test_extent():
    assert isinstance(MESH, Mapping) and MESH == {"host": 2, "gpu": 8}
    assert (MESH.labels, MESH.sizes, MESH.nelements, len(MESH)) == (["host", "gpu"], [2, 8], 16, 2)
    assert Extent(["gpu", "host"], [8, 2]) != MESH
    assert "cpu" not in MESH and 3 not in MESH and MESH.get("cpu") is None
    assert MESH.point(gpu=3, host=1) == Point(11, MESH)


def test_point():
    point = Point(np.int64(11), MESH)
    assert dict(point) == {"host": 1, "gpu": 3} and repr(point) == "{'host': 1/2, 'gpu': 3/8}"
    assert (point.rank, point.extent, point.size("gpu")) == (11, MESH, 8)


def test_region():
    odd = MESH.region.select("gpu", slice(1, None, 2))
    assert (odd.ranks(), len(odd), odd.offset, odd.strides) == (list(range(1, 16, 2)), 8, 1, [8, 2])
    assert odd.coordinates(11) == {"host": 1, "gpu": 1}
    assert odd.point_of_base_rank(11) == Point(5, odd.extent)
    assert odd.at("host", 1).ranks() == [9, 11, 13, 15]
    assert odd.index(gpu=1, host=1) == Region([], [], offset=11) and odd.index() == odd
    assert (Region.unity().ranks(), Region.unity().labels) == ([0], [])
    assert eval(repr(odd)) == odd == Region(odd.labels, odd.layout)


@pytest.mark.parametrize(
    "call",
    [
        lambda: Extent(["a"], [1, 2]),
        lambda: Extent(["a", "a"], [1, 2]),
        lambda: Extent("ab", [1, 2]),
        lambda: Extent(["a"], [-1]),
        lambda: Extent([str(axis) for axis in range(65)], [1] * 65),
        lambda: MESH["cpu"],
        lambda: MESH.point(host=1),
        lambda: Point(16, MESH),
        lambda: Point(-1, MESH),
        lambda: Point(0, MESH).size("cpu"),
        lambda: MESH.region.at("gpu", 8),
        lambda: MESH.region.index(cpu=0),
        lambda: MESH.region.select("cpu", slice(1)),
        lambda: MESH.region.select("gpu", 1),
        lambda: MESH.region.select("gpu", slice(3, 3)),
        lambda: MESH.region.select("gpu", slice(8, 12)),
        lambda: MESH.region.select("gpu", slice(0, 4, 0)),
        lambda: MESH.region.at("host", 0).coordinates(8),
        lambda: Region.parse("host=2/"),
    ],
)
def test_refusals(call):
    with pytest.raises(dimexpr.InvalidError):
        call()


@given(st.dictionaries(st.text('aZ9_ ,=/{}+"\\\n\0é😀'), st.integers(1, 5), max_size=4))
def test_values_compare_hash_copy_and_pickle(axes):
    extent = Extent(list(axes), list(axes.values()))
    for value in (extent, Point(extent.nelements - 1, extent), extent.region, extent.region.layout):
        others = [copy.copy(value), copy.deepcopy(value), pickle.loads(pickle.dumps(value))]
        assert {value, *others} == {value}


def test_a_pickle_holds_the_text_and_no_private_name():
    stored = pickle.dumps(Point(11, MESH))
    assert b"host=1/2,gpu=3/8" in stored and b"dimexpr._" not in stored
