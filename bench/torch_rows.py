"""Prints the benchmark's `torch` row: torch.export, run_decompositions and torch.onnx.export with
dynamic sizes, against stock PyTorch.
"""

import contextlib
import functools
import gc
import subprocess
import sys
import time
from importlib import import_module
from typing import Any

from python_rows import ROOT, digits, dimexpr, print_race, show_time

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
    if sys.argv[1:2] == ["job"]:
        time_job(*sys.argv[2:])
    else:
        for each in JOBS:
            torch_row(each)
