"""Seeded random ONNX graphs, with loops and branches, in ONNX's text format."""

import itertools
import random

AXIS_NAMES = ["a", "b", "c", '"a + 1"', '"None"', "?", "1", "2", "3"]


class Graph:
    """Statements on float tensors. Only their ranks are known here, so some sizes do not fit."""

    def __init__(self, rng, ranks, numbers, depth=0):
        self.rng, self.ranks, self.numbers, self.depth = rng, dict(ranks), numbers, depth
        self.lines, self.made, self.integers, self.stacked = [], [], [], []

    def name(self):
        return f"t{next(self.numbers)}"

    def emit(self, operator, *inputs, **attributes):
        settings = ", ".join(f"{key} = {value}" for key, value in attributes.items())
        name = self.name()
        self.lines.append(f"{name} = {operator}{settings and f'<{settings}>'}({', '.join(inputs)})")
        return name

    def ints(self, *values):
        return self.emit("Constant", value=f"int64[{len(values)}] {{{str(list(values))[1:-1]}}}")

    def number(self, value):
        return self.emit("Constant", value=f"int64 {{{value}}}")

    def tensor(self):
        names = list(self.ranks)
        return self.rng.choice(names[-3:] if self.rng.random() < 0.7 else names)

    def axis(self, x):
        return self.rng.randrange(self.ranks[x])

    def size(self):
        """A scalar that is not negative."""
        if self.integers and self.rng.random() < 0.4:
            size = self.rng.choice(self.integers)
        else:
            x = self.tensor()
            size = self.emit("Gather", self.emit("Shape", x), self.number(self.axis(x)))
        operator = self.rng.choice(["Add", "Div", "Mod", "Min", None, None])
        return self.emit(operator, size, self.number(self.rng.randint(1, 3))) if operator else size

    def size_vector(self):
        return self.emit("Unsqueeze", self.size(), self.ints(0))

    def condition(self):
        if self.rng.random() < 0.2:
            total = self.emit("ReduceSum", self.tensor(), keepdims=0)
            return self.emit("Greater", total, self.emit("Constant", value="float {0.0}"))
        operator = self.rng.choice(["Less", "Greater", "Equal"])
        return self.emit(operator, self.size(), self.number(self.rng.randint(1, 3)))

    def grow(self, count):
        for _ in range(count):
            x = self.tensor()
            self.keep(*self.rng.choice(STEPS + CONTROL * (self.depth < 2))(self, x, self.ranks[x]))

    def keep(self, name, rank):
        if not 1 <= rank <= 4:
            name, rank = self.emit("Reshape", name, self.ints(-1)), 1
        self.ranks[name] = rank
        self.made.append(name)

    def inner(self, **ranks):
        graph = Graph(self.rng, self.ranks | ranks, self.numbers, self.depth + 1)
        graph.integers = list(self.integers)
        return graph

    def result(self, rank):
        """The last tensor, in this rank."""
        x = list(self.ranks)[-1]
        if self.ranks[x] == rank:
            return self.emit("Neg", x)
        return self.emit("Reshape", x, self.ints(-1, *[1] * (rank - 1)))

    def text(self, inputs, outputs, stored=""):
        head = f"{self.name()} ({', '.join(inputs)}) => ({', '.join(outputs)}) {stored}"
        return head + "{\n" + "\n".join(self.lines) + "\n}"


def broadcast(g, x, rank):
    y = g.tensor()
    return g.emit("Add", x, y), max(rank, g.ranks[y])


def transpose(g, x, rank):
    return g.emit("Transpose", x, perm=g.rng.sample(range(rank), rank)), rank


def concatenate(g, x, rank):
    y = g.rng.choice([name for name, other in g.ranks.items() if other == rank][-2:])
    if y != x:  # ONNX Runtime lets an empty one differ, and leaves a gap in the result
        x, y = (g.emit("Pad", part, g.ints(*[0] * rank, *[1] * rank)) for part in (x, y))
    return g.emit("Concat", x, y, axis=g.rng.randrange(rank)), rank


def cut(g, x, rank):
    start = g.size_vector() if g.rng.random() < 0.3 else g.ints(g.rng.randint(-3, 1))
    end = g.size_vector() if g.rng.random() < 0.3 else g.ints(g.rng.choice([-1, 2, 99, 99]))
    return g.emit("Slice", x, start, end, g.ints(g.axis(x)), g.ints(g.rng.randint(1, 2))), rank


def pad(g, x, rank):
    mode = g.rng.choice(['"constant"', '"constant"', '"edge"', '"reflect"'])
    return g.emit(
        "Pad", x, g.ints(g.rng.randint(0, 1), 1), '""', g.ints(g.axis(x)), mode=mode
    ), rank


def reshape(g, x, rank):
    first = g.size_vector() if g.rng.random() < 0.5 else g.ints(g.rng.randint(0, 2))
    return g.emit("Reshape", x, g.emit("Concat", first, g.ints(-1), axis=0)), 2


def view(g, x, rank):
    """As TorchScript exports `y.view(x.size(0), x.size(1) * count)`."""
    x, count = g.emit("Flatten", x, axis=1), g.size()
    repeats = g.emit("Concat", g.ints(1, 1), g.emit("Unsqueeze", count, g.ints(0)), axis=0)
    y = g.emit("Tile", g.emit("Unsqueeze", x, g.ints(2)), repeats)
    rows, columns = (g.emit("Gather", g.emit("Shape", x), g.number(axis)) for axis in (0, 1))
    sizes = [g.emit("Unsqueeze", size, g.ints(0)) for size in (rows, g.emit("Mul", columns, count))]
    return g.emit("Reshape", y, g.emit("Concat", *sizes, axis=0)), 2


def flatten(g, x, rank):
    return g.emit("Flatten", x, axis=g.axis(x)), 2


def unsqueeze(g, x, rank):
    return g.emit("Unsqueeze", x, g.ints(g.axis(x))), rank + 1


def reduce(g, x, rank):
    keeps = g.rng.randint(0, 1)
    return g.emit("ReduceSum", x, g.ints(g.axis(x)), keepdims=keeps), rank - 1 + keeps


def tile(g, x, rank):
    return g.emit(
        "Tile", x, g.emit("Concat", g.ints(*[1] * (rank - 1)), g.size_vector(), axis=0)
    ), rank


def gather(g, x, rank):
    if g.rng.random() < 0.5:
        return g.emit("Gather", x, g.size(), axis=g.axis(x)), rank - 1
    indices = g.emit("Range", g.number(0), g.size(), g.number(1))
    return g.emit("Gather", x, indices, axis=g.axis(x)), rank


def square(g, x, rank):
    x = g.emit("Flatten", x, axis=g.axis(x))
    return g.emit("MatMul", x, g.emit("Transpose", x)), 2


def pool(g, x, rank):
    x = g.emit("Unsqueeze", g.emit("Flatten", x, axis=1), g.ints(1))
    window = {"kernel_shape": [g.rng.randint(1, 3)], "strides": [g.rng.randint(1, 2)]}
    return g.emit("MaxPool", x, ceil_mode=g.rng.randint(0, 1), **window), 3


def non_zero(g, x, rank):
    return g.emit("Cast", g.emit("NonZero", g.emit("Relu", x)), to=1), 2


def branch(g, x, rank):
    def side():
        inner = g.inner()
        inner.grow(g.rng.randint(1, 2))
        return inner.text([], [f"float[] {inner.result(rank)}"])

    return g.emit("If", g.condition(), then_branch=side(), else_branch=side()), rank


def squeeze_if_one(g, x, rank):
    """As TorchScript exports `x.squeeze(axis)`: one branch often cannot run."""
    axis, then, otherwise = g.ints(g.axis(x)), g.inner(), g.inner()
    y = g.emit(
        "If",
        g.emit("Equal", g.emit("Gather", g.emit("Shape", x), axis), g.ints(1)),
        then_branch=then.text([], [f"float[] {then.emit('Squeeze', x, axis)}"]),
        else_branch=otherwise.text([], [f"float[] {otherwise.emit('Identity', x)}"]),
    )
    return g.emit("Flatten", y, axis=0), 2


def loop(g, x, rank):
    counter, going, state, last, scanned = (g.name() for _ in range(5))
    body = g.inner(**{state: rank})
    body.integers.append(counter)
    goes_on = body.condition() if g.rng.random() < 0.3 else body.emit("Identity", going)
    body.grow(g.rng.randint(1, 2))
    if g.rng.random() < 0.4:
        following = body.emit("Concat", state, x, axis=g.axis(x))
    else:
        following = body.emit("Neg", state) if g.rng.random() < 0.5 else body.result(rank)
    # ONNX Runtime stacks items of any shapes if they are equally long, so each is one row.
    row = body.emit("Unsqueeze", body.result(1), body.ints(0))
    outputs = [f"bool {goes_on}", f"float[] {following}", f"float[] {row}"]
    text = body.text([f"int64 {counter}", f"bool {going}", f"float[] {state}"], outputs)
    trips = g.emit("Min", g.size(), g.number(g.rng.choice([2, 40])))
    if g.rng.random() < 0.6:  # a loop that may not iterate is left as it is
        trips = g.emit("Add", trips, g.number(1))
    starts = g.rng.choice(['""', g.emit("Constant", value="bool {1}")])
    g.lines.append(f"{last}, {scanned} = Loop<body = {text}>({trips}, {starts}, {x})")
    g.stacked.append(scanned)
    return g.rng.choice([(last, rank), (g.emit("Reshape", scanned, g.ints(-1)), 1)])


def scan(g, x, rank):
    state, item, last, scanned = (g.name() for _ in range(4))
    rows = g.emit("Flatten", g.tensor(), axis=1)
    body = g.inner(**{state: rank, item: 1})
    following = body.emit("Add", state, item) if g.rng.random() < 0.5 else body.emit("Neg", state)
    body.grow(1)
    outputs = [f"float[] {following}", f"float[] {body.result(1)}"]
    text = body.text([f"float[] {state}", f"float[] {item}"], outputs)
    g.lines.append(f"{last}, {scanned} = Scan<num_scan_inputs = 1, body = {text}>({x}, {rows})")
    return g.rng.choice([(last, rank), (scanned, 2)])


STEPS = [broadcast, transpose, concatenate, cut, pad, reshape, flatten, unsqueeze, reduce, tile]
STEPS += [view, gather, square, pool, non_zero]
CONTROL = [branch, branch, squeeze_if_one, loop, loop, scan]


def random_model(seed):
    """A model's text, and its inputs' axes.

    It may also have an integer input `k`, whose default is 2.
    """
    rng = random.Random(seed)
    inputs = {name: rng.choices(AXIS_NAMES, k=rng.randint(1, 3)) for name in ("x", "y")}
    graph = Graph(rng, {name: len(axes) for name, axes in inputs.items()}, itertools.count())
    declared = [f"float[{', '.join(axes)}] {name}" for name, axes in inputs.items()]
    if rng.random() < 0.25:
        graph.integers.append("k")
        declared.append("int64 k = {2}")
    graph.grow(rng.randint(2, 6))
    outputs = [f"float[] {graph.emit('Neg', name)}" for name in graph.made[-2:]]
    outputs += [f"float[] {name}" for name in graph.stacked]
    header = '<ir_version: 9, opset_import: ["": 19]>\n'
    return header + graph.text(declared, outputs), inputs
