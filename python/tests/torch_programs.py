"""Random modules that branch on sizes, run in eager mode, under stock PyTorch and under dimexpr.

`python torch_programs.py FIRST COUNT [MODE...]` tries those seeds, and prints each one that is
worse than stock: wrong where stock is not, or refusing where stock is right.
"""

import importlib
import itertools
import json
import linecache
import logging
import math
import os
import random
import subprocess
import sys
import tempfile
import types
from collections import Counter
from contextlib import nullcontext

import dimexpr
import torch
from torch.export import Dim

NAMES = {"torch": torch, "F": torch.nn.functional, "math": math}
HEAD = "def forward(self, x, y):\n    n, w = x.shape\n    m = y.shape[0]\n"
EXPORTS = "plain", "strict", "named", "deferred"
MODES = (*EXPORTS, "compile")
MOST_ELEMENTS = 20_000
RIGHT, REFUSED, WRONG = "right", "refused", "wrong"


def inputs_at(n, w, m):
    return torch.arange(n * w).view(n, w) % 13 - 3.0, torch.arange(m) + 0.5


def outcome(function, point):
    """Its tensors, or None if it raises."""
    try:
        return list(function(*inputs_at(*point)))
    except Exception:
        return None


def grade(result, expected):
    """Where eager mode raises, any answer is wrong."""
    if result is None:
        return REFUSED
    is_right = expected is not None and all(
        a.shape == b.shape and torch.allclose(a, b) for a, b in zip(result, expected, strict=True)
    )
    return RIGHT if is_right else WRONG


def is_worse(form, ours, stock):
    """A bare graph promises nothing where its guards fail: if it raises there, that is luck."""
    return ours != stock and (stock == RIGHT or (ours == WRONG and form != "bare"))


class Program:
    """Each statement is kept only if it runs on the example. Every tensor has two axes."""

    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.example = tuple(self.random.sample(range(2, 18), 3))
        self.sizes, self.tensors, self.lines = ["n", "w", "m"], ["x"], []
        count = self.random.randint(2, 6)
        while len(self.lines) < count:
            self._try_a_statement()
        self.source = self._source_of(self.lines, self.tensors)
        self.grid = self._make_grid()

    def _pick(self, *choices):
        return self.random.choice(choices)

    def _size(self, depth=2):
        if depth == 0 or self.random.random() < 0.25:
            return self._pick(*self.sizes, "n", f"{self.tensors[-1]}.shape[{self._pick(0, 1)}]")
        a, k = self._size(depth - 1), self._pick(1, 2, 2, 3, 4, 8)
        b = self._pick(k, self._size(depth - 1))
        if self.random.random() < 0.04:
            return self._pick(f"math.ceil({a} / {k})", f"math.floor({a} * 0.5)", f"({a} // -{k})")
        return self._pick(
            *(f"({a} + {b})", f"({a} - {b})", f"({k} - {a})", f"({a} * {b})", f"({a} // {b})"),
            *(f"({a} // {k})", f"({a} % {b})", f"(-{a} % {k})", f"({a} // {k} * {k})"),
            *(f"(({a} + {k - 1}) // {k})", f"({a} - ({a} + 1) // 2)"),
            *(f"torch.sym_min({a}, {b})", f"torch.sym_max({b}, {a})", f"torch.sym_max(1, {a})"),
        )

    def _condition(self):
        def comparison():
            right = self._pick(
                0, 0, 1, 1, 2, self.random.randrange(12), self._size(1), self._size()
            )
            return f"{self._size()} {self._pick('<', '<=', '>', '>=', '==', '!=')} {right}"

        if self.random.random() < 0.15:
            return f"({comparison()}) {self._pick('&', '|')} ({comparison()})"
        return comparison()

    def _tensor(self):
        t, other = self._pick(*self.tensors, self.tensors[-1]), self._pick(*self.tensors)
        k, axis, size = self._pick(2, 2, 3, 4), self._pick(0, 1), self._size()
        condition = self._condition()
        return self._pick(
            *[f"{t} + 1 if {condition} else {t} * 2"] * 4,
            f"{t}[1:] if {condition} else {t}.T",
            f"{t} + 0 if {condition} else {t} * 1",
            f"{t} + 1 if {size} < {self._size(0)} < {self._size(0)} else {t} - 1",
            *[f"{t} * {size}"] * 2,
            f"{t} + len(range({size}))",
            *(f"{t}[:{size}]", f"{t}[:, {size}:]", f"{t}[{self._size(1)}:{size}]"),
            *(f"{t}[::{k}]", f"{t}[:, 1:-1]", f"{t}.narrow({axis}, 0, {size})"),
            f"F.pad({t}, (0, {self._size(1)}))",
            f"F.pad({t}, (0, 0, 0, -{t}.shape[0] % {k})).view(-1, {k}, {t}.shape[1]).sum(1)",
            f"{t}[: {t}.shape[0] // {k} * {k}].reshape({t}.shape[0] // {k}, -1)",
            *(f"{t}.reshape(-1, {k})", f"{t}.reshape({size}, -1)", f"{t}.T.flatten()[None]"),
            *(f"{t}.chunk({k}, {axis})[{self._pick(0, -1)}]", f"{t}.split({k}, {axis})[0]"),
            *(f"{t} + {other}", f"{t}[:, :1] + y", f"{t}[:{size}] + y[:, None]"),
            f"{t}.sum(0).expand({size}, -1)",
            f"torch.cat([{t}, {other}], {axis})",
            f"torch.cat([{t}[::2], {t}[1::2]])",
            f"{t}.squeeze().sum(0).reshape(1, -1)",
            f"{t}.repeat({self._size(1)}, 1)",
            f"F.max_pool2d({t}[None], (1, {k}))[0]",
            f"{t}[{t}[:, 0] > 0]",
            f"torch.cond({size} > 4, lambda z: z + 1, lambda z: z - 1, ({t}.contiguous(),))",
        )

    def _try_a_statement(self):
        sizes, tensors, name = list(self.sizes), list(self.tensors), f"v{len(self.lines)}"
        kind = self.random.random()
        if kind < 0.15:
            line = f"{name} = {self._size()}"
            sizes.append(name)
        elif kind < 0.2:
            line = f"torch._check({self._condition()})"
        else:
            line = f"{name} = {self._tensor()}"
            tensors.append(name)
        trial = self._function(self._source_of([*self.lines, line], tensors), is_eager=True)
        results = outcome(lambda *inputs: trial(None, *inputs), self.example)
        if results and all(t.dim() == 2 and 0 < t.numel() < MOST_ELEMENTS for t in results):
            self.lines.append(line)
            self.sizes, self.tensors = sizes, tensors

    @staticmethod
    def _source_of(lines, tensors):
        results = "".join(f"{name} * 1, " for name in tensors)
        return HEAD + "".join(f"    {line}\n" for line in lines) + f"    return {results}\n"

    def _function(self, source, *, is_eager=False):
        """In eager mode `torch.cond` would compile its branches."""
        if is_eager:
            source = source.replace("torch.cond", "(lambda c, f, g, a: (f if c else g)(*a))")
        name = f"<program {self.seed}>"
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        # Dynamo imports the module that a function is from.
        module = sys.modules.setdefault("random_program", types.ModuleType("random_program"))
        vars(module).update(NAMES)
        exec(compile(source, name, "exec"), vars(module))
        return module.forward

    def module(self, *, is_eager=False):
        forward = self._function(self.source, is_eager=is_eager)
        return type("Module", (torch.nn.Module,), {"forward": forward})()

    def _make_grid(self):
        example = self.example
        corners = itertools.product(*[(0, 1, 2, size) for size in example])
        lines = [
            (*example[:axis], size, *example[axis + 1 :]) for axis in range(3) for size in range(19)
        ]
        others = [tuple(self.random.choices(range(19), k=3)) for _ in range(16)]
        return sorted({*corners, *lines, *others})

    def calls(self):
        """For torch.compile: the example, and then sizes at which its guards may not hold."""
        chooser = random.Random(self.seed)
        sizes = 0, 1, *[2, 2, 3, 4, 5, 6, 8, 12, 16] * 2
        return [self.example, *(tuple(chooser.choices(sizes, k=3)) for _ in range(4))]

    def export(self, mode, *, is_ours):
        """The exported program, or None."""
        n = w = m = Dim.AUTO
        if mode == "named":
            chooser = random.Random(self.seed)
            n, w, m = (
                Dim(
                    name,
                    min=min(size, chooser.choice((0, 2, 4, 8, 17))),
                    max=chooser.choice((18, 99)),
                )
                for name, size in zip("nwm", self.example, strict=True)
            )
        is_deferred = mode == "deferred"  # as torch.onnx.export has it
        try:
            with (
                dimexpr.torch.enabled() if is_ours else nullcontext(),
                torch.fx.experimental._config.patch(backed_size_oblivious=is_deferred),
            ):
                return torch.export.export(
                    self.module(),
                    inputs_at(*self.example),
                    dynamic_shapes=({0: n, 1: w}, {0: m}),
                    strict=mode == "strict",
                    prefer_deferred_runtime_asserts_over_guards=is_deferred,
                )
        except Exception:
            return None
        finally:
            torch.compiler.reset()


def without_guards(exported):
    """The graph alone, as ONNX would run it. This changes the exported program."""
    check = torch.ops.aten._assert_scalar.default
    for module in exported.graph_module.modules():
        for node in module.graph.find_nodes(op="call_function", target=check):
            module.graph.erase_node(node)
        module.graph.eliminate_dead_code()
        module.recompile()
    return exported.graph_module


def grade_export(program, mode, expected, *, is_ours):
    """A grade at each point, with the guards and without."""
    exported = program.export(mode, is_ours=is_ours)
    if exported is None:
        return dict.fromkeys(itertools.product(("guarded", "bare"), program.grid), REFUSED)

    def grade_all(form, module):
        return {(form, at): grade(outcome(module.forward, at), expected[at]) for at in program.grid}

    grades = grade_all("guarded", exported.module())
    # The shapes after a `squeeze` hold only for data that passes a check, and we give no data.
    is_known = not ("squeeze" in program.source and "> 0]" in program.source)
    if is_ours and is_known and (shapes := shapes_of(exported, mode)) is not None:
        for point in program.grid:
            # Traced for a size of 1, a graph's shapes may leave out a `squeeze` that it does run.
            is_due = (min(point) >= 2 and mode != "deferred") or shapes.accepts(*inputs_at(*point))
            if is_due and grades["guarded", point] == RIGHT:
                grades["scope_of", point] = grade_shapes(shapes, exported, point, expected[point])
    return grades | grade_all("bare", without_guards(exported))


def shapes_of(exported, mode):
    """None if the trace kept a squeezed axis of 1, as one for a size of 1 may."""
    try:
        return dimexpr.torch.scope_of(exported).compile()
    except dimexpr.InvalidError as error:
        if mode == "deferred" and "kept an axis" in str(error):
            return None
        raise


def grade_shapes(shapes, exported, point, expected):
    if not shapes.accepts(*inputs_at(*point)):
        return REFUSED
    found = shapes(*inputs_at(*point))
    pairs = zip(exported.graph_signature.user_outputs, expected, strict=True)
    sizes = (pair for name, tensor in pairs for pair in zip(found[name], tensor.shape, strict=True))
    return RIGHT if all(ours in (None, size) for ours, size in sizes) else WRONG


def grade_compile(program, backend, calls, expected, *, is_ours):
    torch.compiler.reset()
    is_dynamic = backend == "inductor" or program.seed % 2 == 0
    compiled = torch.compile(program.module(), backend=backend, dynamic=is_dynamic or None)
    with dimexpr.torch.enabled() if is_ours else nullcontext():
        return {
            (f"call {index}", point): grade(outcome(compiled, point), expected[point])
            for index, point in enumerate(calls)
        }


def expected_of(program):
    eager = program.module(is_eager=True)
    return {point: outcome(eager, point) for point in (*program.grid, *program.calls())}


def compare(program, mode, tally):
    """The places at which we are worse than stock. `tally` counts our grades."""
    expected = expected_of(program)

    def grades(is_ours):
        if mode == "compile":
            return grade_compile(program, "aot_eager", program.calls(), expected, is_ours=is_ours)
        return grade_export(program, mode, expected, is_ours=is_ours)

    ours = grades(True)
    tally.update(ours.values())
    tally["programs that run"] += RIGHT in ours.values()
    doubtful = {
        (form, point): ours[form, point]
        for form, point in ours
        if ours[form, point] != (RIGHT if expected[point] else REFUSED)
    }
    stock = grades(False) if doubtful else {}
    return [
        f"{mode}, {form} at {point}: {ours} where stock is {stock.get((form, point), RIGHT)}"
        for (form, point), ours in doubtful.items()
        if is_worse(form, ours, stock.get((form, point), RIGHT))
    ]


def grade_on_inductor(role, seeds):
    """A writer fills the disk cache. The reader is stock PyTorch, and never compiles."""
    if role == "reader":
        importlib.import_module("torch._inductor.compile_fx").fx_codegen_and_compile = None
    for program in map(Program, seeds):
        expected, calls = expected_of(program), program.calls()
        for points in [[point] for point in calls] if role == "reader" else [calls[:2]]:
            grades = grade_compile(program, "inductor", points, expected, is_ours=role == "ours")
            for (_, point), result in grades.items():
                is_fine = result == REFUSED and (role == "reader" or not expected[point])
                yield program.seed, point, "fine" if is_fine else result


def compare_on_inductor(seeds, tally):
    """The calls that go wrong with our cache, and not with stock's. Each role is a process."""

    def faults(writer, seeds):
        with tempfile.TemporaryDirectory() as cache:
            for role in (writer, "reader"):
                command = [sys.executable, "-W", "ignore", __file__, role, *map(str, seeds)]
                environment = {**os.environ, "TORCHINDUCTOR_CACHE_DIR": cache}
                lines = subprocess.check_output(command, env=environment, text=True).splitlines()
                for seed, point, result in map(json.loads, lines):
                    tally[role, result] += 1
                    if result in (WRONG, REFUSED):
                        yield seed, role == "reader", tuple(point), result

    found = set(faults("ours", seeds))
    return sorted(found - set(faults("stock", {seed for seed, *_ in found}))) if found else []


def main(first, count, *modes):
    seeds, tally, worse = range(int(first), int(first) + int(count)), Counter(), 0
    if modes == ("inductor",):
        faults = compare_on_inductor(seeds, tally)
        print(*faults, f"{len(faults)} calls are worse than stock; {dict(tally)}", sep="\n")
        return bool(faults)
    for program in map(Program, seeds):
        if faults := [fault for mode in modes or MODES for fault in compare(program, mode, tally)]:
            worse += 1
            print(f"seed {program.seed}, at {program.example}: {len(faults)} faults")
            print(program.source, *faults[:3], "", sep="\n", flush=True)
    print(f"{worse} of {count} programs are worse than stock; {dict(tally)}")
    return bool(worse)


if __name__ == "__main__":
    logging.disable()
    torch.set_num_threads(1)
    if sys.argv[1] in ("ours", "stock", "reader"):
        for row in grade_on_inductor(sys.argv[1], map(int, sys.argv[2:])):
            print(json.dumps(row))
    else:
        sys.exit(main(*sys.argv[1:]))
