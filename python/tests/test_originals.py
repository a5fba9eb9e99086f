"""Each shape function beside the one that it follows, on random arguments.

A case is the text of our call, and Python that does the same to real arrays. Both must give one
shape, or both refuse: on constants, and with every size a symbol of a compiled program.
"""

import itertools
import os
import random
import re
from functools import partial

import dimexpr
import numpy as np
import pytest

COUNT = int(os.environ.get("DX_TEST_COUNT", "150"))


class Size(int):
    """A number that the compiled form takes as a parameter."""

    def __repr__(self):
        return f"<{int(self)}>"


def size(r, low=0, high=5):
    return Size(r.choice([1, r.randint(low, high), r.randint(low, high)]))


def shape(r, low=0, high=4):
    return [size(r) for _ in range(r.randint(low, high))]


def axis(r, rank):
    return r.randint(-rank - 1, rank) if r.random() < 0.2 or not rank else r.randrange(-rank, rank)


def axes(r, rank):
    if r.random() < 0.4:
        return axis(r, rank)
    return tuple(axis(r, rank) for _ in range(r.randint(0, 2)))


def keywords(r, **given):
    """Some of them, so that the others have their defaults."""
    return {name: value for name, value in given.items() if r.random() < 0.7}


def call(name, *arguments, **named):
    written = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in named.items())]
    return f"{name}({', '.join(written)})"


def like_numpy(name, original, source, *arguments, **named):
    text = call(name, source, *arguments, **named)
    return text, lambda: original(np.zeros(source), *arguments, **named).shape


def alike(r):
    first = shape(r, 1)
    return [[size(r) if r.random() < 0.1 else n for n in first] for _ in range(r.randint(1, 3))]


def joined(r, name, original):
    shapes = alike(r)
    named = keywords(r, axis=None if name == "concat" and r.random() < 0.1 else axis(r, 3))
    text = call(name, shapes, **named) if r.random() < 0.5 else call(name, *shapes, **named)
    return text, lambda: original([np.zeros(s) for s in shapes], **named).shape


def concat(r):
    return joined(r, "concat", np.concatenate)


def stack(r):
    return joined(r, "stack", np.stack)


def permute(r):
    s = shape(r)
    order = r.choice([None, r.sample(range(len(s)), len(s))])
    return like_numpy("permute", np.transpose, s, **keywords(r, axes=order))


def transpose(r):
    s = shape(r, 1)
    return like_numpy("transpose", np.swapaxes, s, axis2=axis(r, len(s)), axis1=axis(r, len(s)))


def squeeze(r):
    s = shape(r, 1)
    if r.random() < 0.3:
        return like_numpy("squeeze", np.squeeze, [int(n) for n in s])
    return like_numpy("squeeze", np.squeeze, s, axis=axes(r, len(s)))


def unsqueeze(r):
    s = shape(r)
    return like_numpy("unsqueeze", np.expand_dims, s, axis=axes(r, len(s) + 1))


def reduce(r):
    s = shape(r, 1)
    named = keywords(r, axis=r.choice([None, axes(r, len(s))]), keepdims=r.random() < 0.5)
    return like_numpy("reduce", np.sum, s, **named)


def tile(r):
    repeats = r.choice([size(r, -1), [size(r, -1) for _ in range(r.randint(0, 4))]])
    source = [Size(n + 1) for n in shape(r)]  # NumPy does not check the counts of an empty array
    return like_numpy("tile", np.tile, source, reps=repeats)


def pad(r):
    s = shape(r, 1)
    pairs = [(size(r, -1, 9), size(r)) for _ in range(r.choice([1, 2, len(s), len(s)]))]
    widths = r.choice([size(r, -1), (size(r),), pairs[0], pairs, pairs, [(size(r),) for _ in s]])
    return like_numpy("pad", np.pad, s, widths)


def array_split(r):
    s, index = shape(r, 1), size(r, -4, 3)
    sections = r.choice([size(r), [size(r, -5) for _ in range(r.randint(0, 3))]])
    named = keywords(r, axis=axis(r, len(s)))
    text = call("array_split", s, sections, index, **named)
    return text, lambda: np.array_split(np.zeros(s), sections, **named)[index].shape


def side(r, names):
    """One side of a pattern: the names in a random order, some of them in brackets."""
    names, groups = r.sample(names, len(names)), []
    while names:
        count = r.choice([1, 1, 2])
        group, names = names[:count], names[count:]
        groups.append(group)
    return groups


def by_pattern(r, name, only_left, only_right, *reduction):
    sizes = {letter: size(r, 1, 3) for letter in "abcd"}
    shared = r.sample(["a", "b", "..."], r.randint(0, 3))
    left = side(r, [n for n in shared if n != "..."] + only_left) + [["..."]] * ("..." in shared)
    right = side(r, [n for n in shared if r.random() < 0.9] + only_right)
    source = []
    for group in left:
        lengths = [sizes.get(n) or (int(n) if n.isdigit() else 1) for n in group]
        source += shape(r, 0, 2) if group == ["..."] else [Size(np.prod(lengths))]
    pattern = " -> ".join(
        " ".join(g[0] if len(g) == 1 else f"({' '.join(g)})" for g in groups)
        for groups in (left, right)
    )
    used = [n for n in sizes if n in itertools.chain(*left, *right)]
    named = keywords(r, **{n: sizes[n] for n in used})
    text = call(name, source, pattern, *reduction, **named)
    original = getattr(pytest.importorskip("einops"), name)
    return text, lambda: original(np.zeros(source), pattern, *reduction, **named).shape


def extra_names(r):
    return r.sample(["c", "d", "2", "3", "1"], r.randint(0, 2))


def repeat(r):
    return by_pattern(r, "repeat", [], extra_names(r))


def reduce_by_pattern(r):
    return by_pattern(r, "reduce", extra_names(r), [], "sum")


def torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed")


def flatten(r):
    s = shape(r, 1)
    named = keywords(r, start_dim=axis(r, len(s)), end_dim=axis(r, len(s)))
    return call("flatten", s, **named), lambda: torch().zeros(s).flatten(**named).shape


def expand(r):
    s = shape(r, 1)
    target = [r.choice([-1, n, n, size(r)]) for n in shape(r, 0, 1) + s][r.random() < 0.1 :]
    return call("expand", s, target), lambda: torch().zeros(s).expand(target).shape


def window_arguments(r, **more):
    sizes = {"stride": size(r, 0, 4), "padding": size(r, -1, 4), "dilation": size(r, 1, 3)}
    return size(r, 1, 20), size(r, 1, 4), keywords(r, **{**sizes, **more})


def convolved(name, length, kernel, named):
    operands = torch().zeros(1, 1, length), torch().zeros(1, 1, kernel)
    return getattr(torch().nn.functional, name)(*operands, **named).shape[-1]


def window(r):
    length, kernel, named = window_arguments(r)
    if r.random() < 0.3:
        named |= {"padding": r.choice(["same", "valid"]), "stride": r.choice([1, 1, 2])}
    text = call("window", length, kernel_size=kernel, **named)
    return text, lambda: convolved("conv1d", length, kernel, named)


def window_ceil(r):
    length, kernel, stride = size(r, 1, 20), size(r, 1, 5), size(r, 1, 4)
    named = {"stride": stride, "padding": Size(r.randint(0, kernel // 2)), "ceil_mode": True}
    text = call("window", length, kernel, **named)
    return text, lambda: torch().max_pool1d(torch().zeros(1, 1, length), kernel, **named).shape[-1]


def window_transposed(r):
    length, kernel, named = window_arguments(r, output_padding=size(r, 0, 2))
    text = call("window_transposed", length, kernel, **named)
    return text, lambda: convolved("conv_transpose1d", length, kernel, named)


def strided(r, low, high):
    """A layout that is dense in some order, often channels-last, but for an odd stride."""
    s = shape(r, low, high)
    order = r.choice([r.sample(range(len(s)), len(s)), [1, *range(len(s) - 1, 1, -1), 0][: len(s)]])
    strides, step = [0] * len(s), 1
    for i in order if len(s) > 1 else range(len(s)):
        strides[i] = size(r, 0, 9) if r.random() < 0.1 else Size(step)
        step *= s[i]
    return s, strides


def is_channels_last(r):
    s, strides = strided(r, 3, 5)

    def original():
        memory_format = torch().channels_last_3d if len(s) == 5 else torch().channels_last
        return torch().empty_strided(s, strides).is_contiguous(memory_format=memory_format)

    return call("is_channels_last", s, strides), original


def is_non_overlapping_and_dense(r):
    s, strides = strided(r, 0, 4)
    text = call("is_non_overlapping_and_dense", s, strides)
    return text, lambda: torch().ops.aten.is_non_overlapping_and_dense(
        torch().empty_strided(s, strides)
    )


def onnx_pooled(length, **attributes):
    """A max pool of 1, 2, 3, ... in ONNX Runtime: its length, and where its first window ends."""
    runtime = pytest.importorskip("onnxruntime", reason="ONNX Runtime is not installed")
    from onnx import TensorProto, helper

    ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy"]
    graph = helper.make_graph([helper.make_node("MaxPool", "x", "y", **attributes)], "g", *ports)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    values = np.arange(1, length + 1, dtype=np.float32).reshape(1, 1, -1)
    pooled = runtime.InferenceSession(model.SerializeToString()).run(None, {"x": values})[0]
    return pooled.shape[-1], int(pooled[0, 0, 0])


def unequal_padding(r):
    kernel, stride, is_ceil = size(r, 1, 5), size(r, 1, 4), r.random() < 0.5
    length, pads = Size(kernel + r.randint(0, 12)), [Size(r.randrange(kernel)) for _ in range(2)]
    text = call("window", length, kernel, stride, pads, ceil_mode=is_ceil)
    attributes = {"kernel_shape": [kernel], "strides": [stride], "pads": pads}
    return text, lambda: onnx_pooled(length, ceil_mode=int(is_ceil), **attributes)[0]


def same_padding(r):
    kernel, mode = size(r, 1, 5), r.choice(["SAME_UPPER", "SAME_LOWER"])
    length, stride = Size(kernel + r.randint(0, 12)), Size(r.randint(1, kernel))
    before = call("same_padding", length, kernel, stride, auto_pad=mode) + ".d0"
    text = f"[{call('window', length, kernel, stride, mode)}, {kernel!r} - {before}]"
    return text, lambda: onnx_pooled(length, kernel_shape=[kernel], strides=[stride], auto_pad=mode)


def outcome_of(compute, refusals):
    try:
        result = compute()
    except refusals:
        return "refused"
    return tuple(result) if isinstance(result, tuple) else result


def on_constants(text):
    return dimexpr.compile(re.sub(r"<(-?\d+)>", r"\1", text))()


def on_symbols(text):
    values = {}

    def name(match):
        values[f"s{len(values)}"] = int(match[1])
        return f"s{len(values) - 1}"

    query = re.sub(r"<(-?\d+)>", name, text)
    clauses = ["true", *(f"signed({symbol})" for symbol in values)]
    return dimexpr.compile(f"{query} given {', '.join(clauses)}")(**values)


CASES = [
    *(concat, stack, permute, transpose, squeeze, unsqueeze, reduce, tile, pad, array_split),
    *(repeat, reduce_by_pattern, flatten, expand, window, window_ceil, window_transposed),
    *(is_channels_last, is_non_overlapping_and_dense, unequal_padding, same_padding),
]


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("make_case", CASES)
def test_agrees_with_its_original(make_case):
    refused = 0
    for seed in range(COUNT):
        text, original = make_case(random.Random(seed))
        expected = outcome_of(original, (ValueError, IndexError, RuntimeError, TypeError))
        for ours in (on_constants, on_symbols):
            assert outcome_of(partial(ours, text), dimexpr.Error) == expected, text
        refused += expected == "refused"
    assert refused < COUNT * 0.8
