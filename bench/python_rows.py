"""python_rows.py ROW... prints the benchmark's rows that are measured from Python.

python  building and simplifying expressions, and calling a program, against SymPy
torch   torch.export, run_decompositions and torch.onnx.export with dynamic sizes, against stock PyTorch
"""

import ast
import contextlib
import functools
import gc
import json
import math
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import sympy
from sympy.core.cache import clear_cache
from torch.utils._sympy import functions

# The checker of this folder has no package to read.
dimexpr: Any = import_module("dimexpr")

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
PASSES = 5


def digits(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def show_time(seconds: float) -> str:
    unit, size = next(
        pair for pair in [("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)] if seconds >= pair[1]
    )
    return f"{digits(seconds / (size or 1e-9))} {unit}"


def print_race(
    row: str, work: str, ours: float, peer: str, theirs: float, target: float | None, answers: str
) -> None:
    ratio = theirs / ours
    goal = (f"≥ {target:g}×", "yes" if ratio >= target else "NO") if target else ("", "")
    cells = row, work, show_time(ours), peer, show_time(theirs), f"{digits(ratio)}×", *goal, answers
    print(f"| {' | '.join(cells)} |", flush=True)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


class Query:
    """A row of `simplify-models`, as Python functions of its symbols."""

    class _Divisions(ast.NodeTransformer):
        def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
            self.generic_visit(node)
            name = type(node.op).__name__
            is_division = name in ("FloorDiv", "Mod")
            return (
                ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], [])
                if is_division
                else node
            )

    def __init__(self, text: str) -> None:
        goal = text.partition(" given ")[0]
        scope = dimexpr.Scope()
        self.names = [str(symbol) for symbol in scope.parse(text).symbols]
        self.facts = text.partition(" given ")[2]
        head = f"lambda {', '.join(self.names)}: "
        self._ours = eval(head + goal, {"min": dimexpr.min, "max": dimexpr.max})
        self._theirs = eval(
            head + ast.unparse(self._Divisions().visit(ast.parse(goal, mode="eval"))),
            vars(functions) | {"min": functions.Min, "max": functions.Max},
        )
        self._symbols = [sympy.Symbol(name, integer=True, positive=True) for name in self.names]

    def ours(self, scopes: dict[str, Any]) -> Any:
        """`scopes` keeps one for each set of facts, as SymPy keeps its cache."""
        if self.facts not in scopes:
            scopes[self.facts] = dimexpr.Scope()
            if self.facts:
                scopes[self.facts].parse(f"0 given {self.facts}")
        scope = scopes[self.facts]
        return scope.simplify(self._ours(*scope.symbols(self.names)))

    def theirs(self) -> Any:
        return self._theirs(*self._symbols)

    def agrees(self) -> bool | None:
        """At one point that the facts allow, or None if that is not found."""
        simplified = self.ours({})
        for size in (224, 64, 8):
            point = dict.fromkeys(self.names, size)
            try:
                value = simplified.evaluate(**point)
            except dimexpr.Error:
                continue
            return bool(value == self._ours(*point.values()))
        return None


def describe(verdicts: list[bool | None]) -> str:
    if False in verdicts:
        sys.exit(f"dimexpr is wrong on {verdicts.count(False)} of {len(verdicts)}")
    return f"{verdicts.count(True):,} agree"


def simplify_row() -> None:
    lines = (DATA / "simplify-models.tsv").read_text().splitlines()
    queries = [Query(line.split("\t")[0]) for line in lines]
    answers = describe([query.agrees() for query in queries])

    def race_on(batch: list[Query]) -> tuple[float, float]:
        """Both sides start from nothing, and keep what they like within the batch."""
        scopes: dict[str, Any] = {}
        clear_cache()
        return (
            seconds_of(lambda: [query.ours(scopes) for query in batch]),
            seconds_of(lambda: [query.theirs() for query in batch]),
        )

    def report(how: str, races: list[tuple[float, float]], join: Callable[[Any], float]) -> None:
        work = f"Build and simplify `simplify-models`, {how}"
        ours, theirs = (join([race[side] for race in races]) for side in (0, 1))
        print_race("python", work, ours, "SymPy, building", theirs, 50, answers)

    report("in one go", [race_on(queries) for _ in range(PASSES)], statistics.median)
    report("one by one", [race_on([query]) for query in queries], math.fsum)


def race_calls(model: Path) -> tuple[float, float, bool]:
    """Our time, SymPy's, and whether our shapes are right. SymPy is given the simplified ones."""
    scope = dimexpr.Scope(model.read_text())
    program = scope.compile()
    arguments, answer = model.with_suffix(".tsv").read_text().splitlines()[0].split("\t")
    inputs = [tuple(map(int, word.split("x"))) for word in arguments.split()[1::2]]
    expected = [tuple(json.loads(output.split(" = ")[1])) for output in answer.split("; ")]
    shapes = [dimexpr.to_sympy(scope.simplify(shape)) for shape in scope.outputs.values()]
    symbols = sorted(sympy.Tuple(*shapes).free_symbols, key=str)
    values = [scope.evaluate(symbol.name, *inputs) for symbol in symbols]
    function = sympy.lambdify(symbols, shapes, "math", cse=True)
    calls = functools.partial(program, *inputs), functools.partial(function, *values)
    ours, theirs = (
        statistics.median(timeit.repeat(call, timer=time.process_time, number=500, repeat=9)) / 500
        for call in calls
    )
    return ours, theirs, list(calls[0]().values()) == expected


def call_row() -> None:
    races = {model.stem: race_calls(model) for model in sorted(DATA.glob("programs/*.dx"))}
    name = sorted(races, key=lambda name: races[name][1] / races[name][0])[len(races) // 2]
    ours, theirs, _ = races[name]
    work = f"Call the median of {len(races)} models, `{name}`"
    wins = sum(race[0] < race[1] for race in races.values())
    answers = f"{describe([race[2] for race in races.values()])}; we are faster on {wins}"
    print_race("python", work, ours, "SymPy's lambdify", theirs, 1, answers)


JOBS = {"export": "Export", "decompose": "Decompose", "onnx": "Convert to ONNX"}
MEDIAN_TARGETS = {"export": 1.8, "decompose": 2, "onnx": 1.5}


def time_job(name: str, job: str, mode: str) -> None:
    """Prints the CPU time of one job, after a small one that pays for PyTorch's imports."""
    import torch

    def block() -> Any:
        return dimexpr.torch.enabled() if mode == "ours" else contextlib.nullcontext()

    to_onnx = functools.partial(torch.onnx.export, dynamo=True, verbose=False)
    exporter = to_onnx if job == "onnx" else torch.export.export
    case = cases()[name]
    work = functools.partial(case.export, case.model(), dynamic=mode != "static", exporter=exporter)
    with block():
        axes = ({0: torch.export.Dim.AUTO},)
        small = exporter(torch.nn.Linear(3, 3).eval(), (torch.ones(2, 3),), dynamic_shapes=axes)
        if job == "decompose":
            small.run_decompositions()
            work = work().run_decompositions
    gc.collect()
    start = time.process_time()
    with block():
        work()
    print(time.process_time() - start)


def cases() -> Any:
    sys.path.append(str(ROOT / "python" / "tests"))
    return import_module("torch_models").CASES


def seconds_for(name: str, job: str, mode: str) -> float:
    """Each job has a process of its own, since SymPy's and PyTorch's caches outlive one."""
    command = [sys.executable, __file__, "job", name, job, mode]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(done.stdout)


def torch_row(job: str) -> None:
    """Stock PyTorch takes minutes on Swin, so that is only exported, and at one size."""
    races = {}
    for name in cases():
        if name.startswith("swin") and (job, name) != ("export", "swin_224"):
            continue
        if (job, name) == ("decompose", "gpt2"):  # which fails in stock PyTorch too
            continue
        races[name] = [seconds_for(name, job, mode) for mode in ("ours", "stock")]
        if job == "export":
            (ours, stock), target = races[name], 20 if name.startswith("swin") else None
            static = f"static: {show_time(seconds_for(name, job, 'static'))}"
            print_race("torch", f"Export `{name}`", ours, "stock", stock, target, static)
    ratios = {name: stock / ours for name, (ours, stock) in races.items()}
    name = sorted(ratios, key=ratios.__getitem__)[(len(ratios) - 1) // 2]
    work = f"{JOBS[job]} the median of {len(races)} models, `{name}`"
    spread = f"{digits(min(ratios.values()))}× to {digits(max(ratios.values()))}×"
    print_race("torch", work, races[name][0], "stock", races[name][1], MEDIAN_TARGETS[job], spread)


if __name__ == "__main__":
    if sys.argv[1] == "job":
        time_job(*sys.argv[2:])
    else:
        if "python" in sys.argv:
            simplify_row()
            call_row()
        if "torch" in sys.argv:
            for each in JOBS:
                torch_row(each)
