"""publish.py TABLE [ARGUMENT...] puts the benchmark's output, and a plot of it, in the docs.

The rows that TABLE lacks keep their published lines.
"""

import math
import os
import platform
import re
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).resolve().parents[1] / "docs"
LEFT, RIGHT, TOP, STEP = 440, 840, 56, 22
INK, GRID, MET, MISSED, NO_TARGET = "#222", "#ddd", "#2a6fb0", "#d1701c", "#999"


class Race(NamedTuple):
    label: str
    ratio: float
    target: float | None
    colour: str


def races_in(table: str) -> list[Race]:
    """The lines that time us against a peer. The others have an upper limit, or no ratio."""
    races = []
    for line in table.splitlines()[2:]:
        _, work, _, peer, _, ratio, target, met, _ = map(str.strip, line.split("|")[1:-1])
        if ratio and not target.startswith("≤"):
            races.append(
                Race(
                    f"{work.replace('`', '')}: {peer}",
                    max(float(ratio.rstrip("×")), 0.01),
                    float(target.strip("≥ ×")) if target else None,
                    {"yes": MET, "NO": MISSED, "": NO_TARGET}[met],
                )
            )
    return races


def text(x: float, y: float, anchor: str, content: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(content)}</text>'


def stroke(x1: float, y1: float, x2: float, y2: float, colour: str, width: int) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}" stroke-width="{width}"/>'


def plot(races: list[Race]) -> str:
    """A bar from 1× to each ratio, on a logarithmic scale, with a tick at its target."""
    powers = [math.log10(x) for race in races for x in (race.ratio, race.target or 1)] + [0, 1]
    least, most = math.floor(min(powers)), math.ceil(max(powers))
    bottom = TOP + STEP * len(races)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ratio) - least) / (most - least)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{RIGHT + 70}" height="{bottom + 30}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(RIGHT + 60, 20, "end", "The peer's time over dimexpr's: further right is better."),
        text(RIGHT + 60, 38, "end", "A tick marks the target, and an orange bar misses it."),
    ]
    for ratio in (10.0**power for power in range(least, most + 1)):
        parts.append(stroke(x_of(ratio), TOP, x_of(ratio), bottom, GRID, 1))
        parts.append(text(x_of(ratio), bottom + 18, "middle", f"{ratio:,g}×"))
    for index, race in enumerate(races):
        y = TOP + STEP * (index + 0.5)
        parts.append(text(LEFT - 10, y + 4, "end", race.label))
        parts.append(stroke(x_of(1), y, x_of(race.ratio), y, race.colour, 12))
        parts.append(text(RIGHT + 60, y + 4, "end", f"{race.ratio:,g}×"))
        if race.target:
            parts.append(stroke(x_of(race.target), y - 9, x_of(race.target), y + 9, INK, 2))
    return "\n".join([*parts, "</svg>\n"])


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    version = subprocess.check_output([os.environ.get("CC", "cc"), "--version"], text=True)
    processor = model[1] if model else platform.machine()
    return f"{processor} with {os.cpu_count()} cores, {platform.system()}, {version.splitlines()[0]}"


def by_row(table: str) -> dict[str, list[str]]:
    """A table's lines, by their first cell. That of the heading is `Row`."""
    rows: dict[str, list[str]] = {}
    for line in re.sub(" +", " ", table).splitlines():
        if line.startswith("|"):
            rows.setdefault(line.split("|")[1].strip(" -"), []).append(line)
    return rows


def main(table_file: str, *arguments: str) -> None:
    page = DOCS / "performance.md"
    start, end = "<!-- results -->\n", "<!-- end of results -->"
    before, rest = page.read_text(encoding="utf-8").split(start)
    published, after = rest.split(end)

    measured = by_row(Path(table_file).read_text(encoding="utf-8"))
    rows = by_row(published) | measured
    table = "".join(f"{line}\n" for lines in rows.values() for line in lines)
    if len(measured) == len(rows):
        command = " ".join(["scripts/bench --publish", *(Path(word).name for word in arguments)])
        heading = f"\nMeasured by `{command}`\non {describe_machine()}.\n\n"
    else:
        heading = published[: published.index("|")]
    page.write_text(f"{before}{start}{heading}{table}\n{end}{after}", encoding="utf-8")
    (DOCS / "performance.svg").write_text(plot(races_in(table)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
