"""docs/onnx.md lists the operators of the table. With --write, this makes the list anew."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RULES = ROOT / "src" / "onnx" / "rules"
PAGE = ROOT / "docs" / "onnx.md"
TABLE = (RULES / "standard_operators.c").read_text(encoding="utf-8")
ROWS = re.findall(r'^    \{"(\w+)",\s+\.(signature|rule = \w+)', TABLE, re.M)


def page_with_list() -> str:
    """A line for each file of rules."""
    lines = ["| Family | Operators |", "| --- | --- |"]
    lines.append(
        f"| signatures | {', '.join(name for name, rule in ROWS if rule == 'signature')} |"
    )
    for path in sorted(RULES.glob("*_rules.c")):
        rules = re.findall(r"^void (\w+)\(", path.read_text(encoding="utf-8"), re.M)
        names = ", ".join(name for name, rule in ROWS if rule.removeprefix("rule = ") in rules)
        lines.append(f"| {path.stem.removesuffix('_rules')} | {names} |")
    start, end = "<!-- operators -->\n", "\n<!-- end of operators -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(start)
    return before + start + "\n" + "\n".join(lines) + "\n" + rest[rest.index(end) :]


class OperatorList(unittest.TestCase):
    def test_the_table_is_in_order_for_its_binary_search(self) -> None:
        names = [name for name, _ in ROWS]
        self.assertEqual(len(names), TABLE.count('    {"'))
        self.assertEqual(names, sorted(set(names)))

    def test_the_page_has_the_table(self) -> None:
        page = PAGE.read_text(encoding="utf-8")
        self.assertEqual(page, page_with_list(), f"run {Path(__file__).name} --write")
        for name, _ in ROWS:
            self.assertRegex(page, f"[|,] {name}(,| [|])")


if __name__ == "__main__":
    if sys.argv[1:] == ["--write"]:
        PAGE.write_text(page_with_list(), encoding="utf-8")
    else:
        unittest.main()
