"""A bar chart of ratios, as SVG."""

import math
from html import escape
from typing import NamedTuple

LEFT, RIGHT, WIDTH, TOP, STEP, GAP = 370, 700, 900, 34, 16, 8
INK, GRID, FASTER, SLOWER = "#222", "#ddd", "#2a6fb0", "#d1701c"


class Bar(NamedTuple):
    ratio: float
    label: str


def text(x: float, y: float, anchor: str, content: str) -> str:
    content = escape(content.replace("`", ""))
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{content}</text>'


def stroke(x1: float, y1: float, x2: float, y2: float, colour: str, width: int) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}" stroke-width="{width}"/>'


def plot(title: str, groups: dict[str, list[Bar]]) -> str:
    """Each bar goes from 1× to its ratio, on a logarithmic scale."""
    powers = [math.log10(bar.ratio) for bars in groups.values() for bar in bars]
    least, most = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    bottom = TOP + STEP * len(powers) + GAP * len(groups)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(ratio) - least) / (most - least)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        text((LEFT + RIGHT) / 2, 20, "middle", title),
    ]
    for ratio in (10.0**power for power in range(least, most + 1)):
        parts.append(stroke(x_of(ratio), TOP, x_of(ratio), bottom, GRID, 1))
        parts.append(text(x_of(ratio), bottom + 18, "middle", f"{ratio:,g}×"))
    y = TOP + (STEP + GAP) / 2
    for name, bars in groups.items():
        parts.append(text(LEFT - 10, y + 4, "end", name))
        for ratio, label in bars:
            parts.append(stroke(x_of(1), y, x_of(ratio), y, FASTER if ratio >= 1 else SLOWER, 12))
            parts.append(text(x_of(max(ratio, 1)) + 6, y + 4, "start", label))
            y += STEP
        y += GAP
    return "\n".join([*parts, "</svg>\n"])
