"""publish.py TABLE puts the benchmark's output in docs/performance.md, its plot and README.md.

The page's tables of rows are the record. A row that TABLE lacks keeps its lines there, and the
summaries are made from them.
"""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from plot import Bar, plot

BLOCK = re.compile(r"<!-- (?!end )(.*?) -->\n(.*?)<!-- end -->", re.S)
FAST, MUCH = " as fast", " as much"


class Line(NamedTuple):
    row: str
    work: str
    ours: str
    against: str
    theirs: str
    ratio: str
    notes: str


Rows = dict[str, list[Line]]


class Job(NamedTuple):
    """A line of the first table: the lines of `row` whose `work: against` matches `pattern`."""

    name: str
    row: str
    pattern: str = ""
    in_readme: bool = False
    with_notes: bool = False


JOBS = [
    Job("Write every tensor's shape into an ONNX model", "onnx", "its shapes, from C", in_readme=True),
    Job("The same from Python", "onnx", "its shapes, from Python"),
    Job("Find the symbolic shapes of an ONNX model", "onnx", "symbolic shapes", in_readme=True),
    Job("Memory to read a model of 1 GB", "weights", in_readme=True),
    Job("Fold a model's size arithmetic", "fold", "file to file", in_readme=True),
    Job("Size nodes left after folding", "fold", "nodes left"),
    Job("Memory to fold a model of 1 GB", "fold-weights"),
    Job("Lay out a model's memory for new sizes", "plan", "to offsets", in_readme=True),
    Job("Its arena over the most live bytes, on average", "plan", "mean:"),
    Job("`torch.export` with dynamic sizes", "torch", "Export the median", in_readme=True),
    Job("`run_decompositions`", "torch", "Decompose the median"),
    Job("`torch.onnx.export`", "torch", "ONNX the median"),
    Job("Build and simplify 729 sizes in Python", "python", "in one go", in_readme=True),
    Job("Call a model's program from Python", "python", "as a tuple, the median"),
    Job("Evaluate one size of a model from Python", "python", "one size, the median"),
    Job("Build and simplify a model's size in Rust", "rust", "Build and simplify", in_readme=True),
    Job("Decide a question about a model in Rust", "rust", "Build and decide", with_notes=True),
    Job("Evaluate a compiled size in Rust", "rust", "compiled"),
    Job("Run all the shapes and guards of a model", "model", "tree walk$", in_readme=True),
    Job("Evaluate a model's size, as traced", "eval", "unsimplified$"),
    Job("The same, where we simplify it for the peers", "eval", "(?<!unsimplified)$"),
    Job("Evaluate one tiny expression", "product", in_readme=True),
    Job("Compile a short expression", "text"),
    Job("Compile a model, and prune its guards", "prune"),
    Job("Prove a question about a model", "prove", "models`, median", with_notes=True),
    Job("Prove a compiler's question", "prove", "halide`, median", in_readme=True, with_notes=True),
    Job("Simplify a model's size", "simplify", "models`", with_notes=True),
    Job("Simplify a short expression", "simplify", "peers`", in_readme=True, with_notes=True),
    Job("Simplify 50 nested convolutions", "nested"),
    Job("Simplify 60 levels that do not shrink", "shared", "depth 60"),
    Job("Machine code of the library", "size", "whole library", in_readme=True),
    Job("Machine code of its runtime alone", "size", "runtime library", in_readme=True),
]


def cells_of(markdown: str) -> list[list[str]]:
    """Of each line of a table, after its heading."""
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]]


def table_of(heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *lines]
    return "".join(re.sub(" +", " ", f"| {' | '.join(cells)} |\n") for cells in lines)


def show_bytes(count: str) -> str:
    if not re.fullmatch("[0-9,]+", count):
        return count
    size = int(count.replace(",", ""))
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} KB"


def read_measured(table: str) -> Rows:
    """A line whose target is an upper limit has our figure over the other as its ratio."""
    rows: Rows = {}
    for row, work, ours, against, theirs, ratio, target, _, notes in cells_of(table):
        if work.startswith(("Peak bytes", "Bytes of")):
            ours, theirs = show_bytes(ours), show_bytes(theirs)
        if ratio.endswith("×"):
            is_time = re.search(r"\d [nµm]?s\b", ours)
            ratio += MUCH if target.startswith("≤") else FAST if is_time else ""
        rows.setdefault(row, []).append(Line(row, work, ours, against, theirs, ratio, notes))
    return rows


def read_published(page: str) -> Rows:
    rows: Rows = {}
    for marker, table in BLOCK.findall(page):
        above = Line(*[""] * len(Line._fields))
        for line in map(Line._make, cells_of(table) if marker.startswith("rows:") else []):
            above = line._replace(
                row=line.row.strip("`") or above.row,
                work=line.work or above.work,
                ours=line.ours if line.work else line.ours or above.ours,
            )
            rows.setdefault(above.row, []).append(above)
    return rows


def table_of_rows(rows: Iterable[list[Line]]) -> str:
    """A cell that would repeat the one above it is left blank."""
    shown = []
    for lines in rows:
        shown.append(lines[0]._replace(row=f"`{lines[0].row}`"))
        for above, line in zip(lines, lines[1:]):
            if line.work == above.work:
                line = line._replace(work="", ours="" if line.ours == above.ours else line.ours)
            shown.append(line._replace(row=""))
    return table_of(["Row", "Work", "dimexpr", "Against", "Its figure", "dimexpr is", "Notes"], shown)


def lines_of(job: Job, rows: Rows) -> list[Line]:
    lines = rows.get(job.row, [])
    return [line for line in lines if re.search(job.pattern, f"{line.work}: {line.against}")]


def speed_of(line: Line) -> float:
    return float(line.ratio.partition("×")[0].replace(",", ""))


def compare(line: Line) -> str:
    peer = line.against.partition(",")[0]  # what follows is for the detail
    if not line.ratio.endswith(FAST):
        return f"{peer}: {line.theirs}" if peer else ""
    return f"{float(f'{speed_of(line):.2g}'):,g}× {peer}"


def summary_of(jobs: Iterable[Job], rows: Rows) -> str:
    def cell(job: Job, line: Line) -> str:
        return compare(line) + (f" ({line.notes.split('; ')[-1]})" if job.with_notes else "")

    summary = [
        (job.name, lines[0].ours.partition(" ±")[0], ", ".join(cell(job, line) for line in lines))
        for job in jobs
        if (lines := lines_of(job, rows))
    ]
    return table_of(["Job", "dimexpr", "Beside its peers"], summary)


def plot_of(rows: Rows) -> str:
    groups = {
        job.name: [Bar(speed_of(line), compare(line)) for line in lines]
        for job in JOBS
        if (lines := [line for line in lines_of(job, rows) if line.ratio.endswith(FAST)])
    }
    return plot("How many times as fast dimexpr is", groups)


def fill(page: str, rows: Rows, machine: str) -> str:
    """Writes each block between `<!-- MARKER -->` and `<!-- end -->`."""
    placed = {name for names in re.findall("<!-- rows: (.*) -->", page) for name in names.split()}

    def content(marker: str) -> str:
        if marker == "machine":
            return f"{machine}\n"
        if marker == "summary":
            return summary_of(JOBS, rows)
        if marker == "figures":
            return summary_of((job for job in JOBS if job.in_readme), rows)
        names = marker.split()[1:]
        if "..." in names:  # which takes the rows that no table names
            names += [name for name in rows if name not in placed]
        return table_of_rows(rows[name] for name in names if name in rows)

    return BLOCK.sub(lambda block: f"<!-- {block[1]} -->\n\n{content(block[1])}\n<!-- end -->", page)


def is_whole(lines: list[Line]) -> bool:
    return all(line.ours and line.theirs != "missing" for line in lines)


def publish(root: Path, table: str, machine: str) -> list[str]:
    """Returns what could not be published."""
    page, readme = root / "docs" / "performance.md", root / "README.md"
    text = page.read_text(encoding="utf-8")
    published, measured = read_published(text), read_measured(table)
    whole = {name: lines for name, lines in measured.items() if is_whole(lines)}
    kept = published.keys() - whole.keys()
    if kept and machine not in text:
        return [f"Another machine measured the page, so measure these too: {' '.join(sorted(kept))}"]

    rows = published | whole
    for file in (page, readme):
        file.write_text(fill(file.read_text(encoding="utf-8"), rows, machine), encoding="utf-8")
    page.with_suffix(".svg").write_text(plot_of(rows), encoding="utf-8")
    return [
        *(f"`{name}` failed or lacks a peer, and stays as it was" for name in measured.keys() - whole),
        *(f"No line is for: {job.name}" for job in JOBS if job.row in whole and not lines_of(job, rows)),
    ]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    version = subprocess.check_output([os.environ.get("CC", "cc"), "--version"], text=True)
    processor = model[1] if model else platform.machine()
    return (
        f"Measured on {processor} with {os.cpu_count()} cores, {platform.system()},"
        f" {version.splitlines()[0]}."
    )


if __name__ == "__main__":
    output = Path(sys.argv[1]).read_text(encoding="utf-8")
    sys.exit("\n".join(publish(Path(__file__).resolve().parents[1], output, describe_machine())) or 0)
