"""python_rows.py [PART...] prints the benchmark's `python` row, or those of PARTS that are named."""

import ast
import json
import math
import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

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
        sympy, functions = import_module("sympy"), import_module("torch.utils._sympy.functions")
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
        import_module("sympy.core.cache").clear_cache()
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


class Race(NamedTuple):
    """The seconds of one call on each side, and whether the answers agree."""

    ours: float
    theirs: float
    agrees: bool

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def report(self, work: str, peer: str, target: float | None) -> None:
        print_race("python", work, self.ours, peer, self.theirs, target, describe([self.agrees]))


def seconds_per_call(names: dict[str, Any], *calls: str) -> list[float]:
    """Each call is source text, so that no wrapper is timed. They take turns, 5 ms at a time."""
    timers = [timeit.Timer(call, timer=time.process_time, globals=names) for call in calls]
    counts = [max(1, round(5e-3 * 20 / min(timer.repeat(2, 20)))) for timer in timers]
    passes = [
        [timer.timeit(count) / count for timer, count in zip(timers, counts)] for _ in range(9)
    ]
    return [statistics.median(times) for times in zip(*passes)]


def race(ours: str, theirs: str, names: dict[str, Any], agrees: bool | None = None) -> Race:
    """Without `agrees`, the two values are compared."""
    if agrees is None:
        agrees = bool(eval(ours, names) == eval(theirs, names))
    our_time, their_time = seconds_per_call(names, ours, theirs)
    return Race(our_time, their_time, agrees)


def race_on_each(ours: str, theirs: str, names: dict[str, Any], values: range) -> Race:
    """The calls read `value`, which changes each time, so that no cache of results helps."""
    calls = (f"[{call} for value in {values}]" for call in (ours, theirs))
    whole = race(next(calls), next(calls), names)
    return Race(whole.ours / len(values), whole.theirs / len(values), whole.agrees)


def report_models(work: str, races: dict[str, Race], peer: str, target: float | None) -> None:
    """The median model, and the one that is worst for us."""
    ranked = sorted(races, key=lambda name: races[name].ratio)
    answers = describe([each.agrees for each in races.values()])
    for which, name in ("median", ranked[(len(ranked) - 1) // 2]), ("worst", ranked[0]):
        ours, theirs, _ = races[name]
        line = f"{work}, the {which} of {len(races)} models, `{name}`"
        print_race("python", line, ours, peer, theirs, target, answers)


def tiny_call_row() -> None:
    sympy = import_module("sympy")
    a, b = sympy.symbols("a b", integer=True)
    for formula, theirs in ("{} * {} // 2", a * b // 2), ("{} * {} + 7", a * b + 7):
        for what, operands, parameters, arguments in [
            ("ints", ("a", "b"), [a, b], "3, 4"),
            ("a shape", ("in0.d0", "in0.d1"), [(a, b)], "(3, 4)"),
        ]:
            names = {
                "program": dimexpr.compile(formula.format(*operands)),
                "function": sympy.lambdify(parameters, theirs, "math"),
            }
            race(f"program({arguments})", f"function({arguments})", names).report(
                f"Call `{formula.format('a', 'b')}` on {what}", "SymPy's lambdify", 1.5
            )


def race_model_calls(model: Path) -> tuple[Race, Race]:
    """For a tuple and for a dict. SymPy is given the simplified shapes, and the symbols' values."""
    sympy = import_module("sympy")
    scope = dimexpr.Scope(model.read_text())
    arguments, answer = model.with_suffix(".tsv").read_text().splitlines()[0].split("\t")
    inputs = [tuple(map(int, word.split("x"))) for word in arguments.split()[1::2]]
    expected = [tuple(json.loads(output.split(" = ")[1])) for output in answer.split("; ")]
    shapes = [dimexpr.to_sympy(scope.simplify(shape)) for shape in scope.outputs.values()]
    symbols = sorted(sympy.Tuple(*shapes).free_symbols, key=str)
    program = scope.compile()
    names = {
        "program": program,
        "inputs": tuple(inputs),
        "function": sympy.lambdify(symbols, shapes, "math", cse=True),
        "values": tuple(scope.evaluate(symbol.name, *inputs) for symbol in symbols),
        "keys": tuple(scope.outputs),
    }
    agrees = list(program.run(*inputs)) == list(program(*inputs).values()) == expected
    return (
        race("program.run(*inputs)", "function(*values)", names, agrees),
        race("program(*inputs)", "dict(zip(keys, function(*values)))", names, agrees),
    )


def model_call_row() -> None:
    races = {model.stem: race_model_calls(model) for model in sorted(DATA.glob("programs/*.dx"))}
    for side, form in enumerate(("tuple", "dict")):
        of_form = {name: pair[side] for name, pair in races.items()}
        report_models(f"Every shape as a {form}", of_form, "SymPy's lambdify", 2)


# For each model, a name and values that the model accepts for it. Any other name is 64.
EVALUATED = {
    "examples/unet": ("height", range(64, 3264, 32)),
    "tests/data/onnx/convnext": ("height", range(64, 164)),
    "tests/data/onnx/crnn_lstm_gru": ("width", range(64, 164)),
    "tests/data/onnx/llama_kv": ("seq", range(1, 101)),
    "tests/data/onnx/whisper": ("target", range(1, 41)),
    "tests/data/onnx/yolo_nms": ("height", range(64, 3264, 32)),
}


def race_evaluating(model: str, varied: str, values: range) -> Race:
    """On the longest size that has the name in it. We check the model's guards too."""
    symengine, sympy = import_module("symengine"), import_module("sympy")
    shapes = dimexpr.onnx.infer_shapes(ROOT / f"{model}.onnx")
    sizes = [
        size
        for shape in shapes.values()
        for size in shape or ()
        if isinstance(size, dimexpr.Expr) and varied in map(str, size.symbols)
    ]
    size = max(sizes, key=lambda size: len(str(size)))
    point = dict.fromkeys(map(str, size.symbols), "64") | {varied: "value"}
    written = dimexpr.to_sympy(size)
    plain = written.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in written.free_symbols})
    names = {name: symengine.Symbol(name) for name in point}
    names |= {"ours": size, "theirs": symengine.sympify(plain)}
    keywords = ", ".join(f"{name}={value}" for name, value in point.items())
    mapping = ", ".join(f"{name}: {value}" for name, value in point.items())
    return race_on_each(f"ours.evaluate({keywords})", f"theirs.subs({{{mapping}}})", names, values)


def evaluate_row() -> None:
    races = {Path(model).name: race_evaluating(model, *sizes) for model, sizes in EVALUATED.items()}
    report_models("`evaluate` one size", races, "SymEngine's `subs`", 5)


def expression_row() -> None:
    symengine = import_module("symengine")
    h, w = dimexpr.Scope().symbols("h w")
    x, y = symengine.symbols("h w")
    names = {
        "Eq": symengine.Eq,
        **{"a": h * w + 7, "b": 2 * h, "ours": {h * w + 7: 1}},
        **{"c": x * y + 7, "d": 2 * x, "theirs": {x * y + 7: 1}},
    }
    race("ours[a]", "theirs[c]", names).report(
        "Look an equal expression up in a dict", "SymEngine", 2
    )
    agrees = str(eval("a == b", names)) == "h * w + 7 == 2 * h"
    race("a == b", "Eq(c, d)", names, agrees).report("Build `a == b`", "SymEngine's `Eq`", 2)


def shape_row() -> None:
    recipes = import_module("einops.einops")
    pattern = "b (h p) (w q) c -> b (h w) (p q c)"
    names = {
        "broadcast": dimexpr.broadcast,
        "broadcast_shapes": import_module("numpy").broadcast_shapes,
        "rearrange": dimexpr.rearrange,
        "prepare": recipes._prepare_transformation_recipe,
        "apply": recipes._reconstruct_from_shape_uncached,
    }
    arguments = "((value, 1, 64), (128, 64))"
    race_on_each(
        f"broadcast{arguments}", f"broadcast_shapes{arguments}", names, range(1, 201)
    ).report("`broadcast` on ints", "`numpy.broadcast_shapes`", 2)
    # einops keeps the recipe of a pattern, and applies it to each new shape.
    recipe, shape = f"prepare({pattern!r}, 'rearrange', ('p', 'q'), 4)", "(value, 224, 224, 3)"
    race_on_each(
        f"rearrange({shape}, {pattern!r}, p=16, q=16)",
        f"tuple(apply({recipe}, {shape}, (('p', 16), ('q', 16)))[4])",
        names,
        range(1, 201),
    ).report("`rearrange` on new ints", "einops' recipe", 2)


def region_row() -> None:
    """The peer is a view of an array of the ranks, as meshes of devices often are."""
    names = {
        "region": dimexpr.Extent(["host", "gpu"], [2, 8]).region,
        "ranks": import_module("numpy").arange(16).reshape(2, 8),
        "odd": slice(1, None, 2),
    }
    agrees = eval("region.select('gpu', odd).ranks() == ranks[:, odd].ravel().tolist()", names)
    race("region.select('gpu', odd)", "ranks[:, odd]", names, agrees).report(
        "`Region.select`", "a NumPy view, without labels", None
    )
    race("region.sizes", "list(ranks.shape)", names).report("`Region.sizes`", "NumPy", None)


def seconds_to_import(package: str) -> float:
    """In a new interpreter, from bytecode. The modules of the standard library count too."""
    code = f"from time import process_time as t; s = t(); import {package}; print(t() - s)"
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    return float(subprocess.check_output([sys.executable, "-c", code], env=environment))


def import_row() -> None:
    passes = [[seconds_to_import(name) for name in ("dimexpr", "einops")] for _ in range(9)]
    ours, theirs = (statistics.median(times) for times in zip(*passes))
    print_race("python", "`import dimexpr`", ours, "`import einops`", theirs, 0.7, "")


PARTS = {
    "simplify": simplify_row,
    "tiny": tiny_call_row,
    "models": model_call_row,
    "evaluate": evaluate_row,
    "expressions": expression_row,
    "shapes": shape_row,
    "regions": region_row,
    "import": import_row,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
