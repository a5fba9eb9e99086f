"""bench/publish.py, on a copy of the pages that it writes."""

import re
import shutil
import sys
import tempfile
import unittest
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FILES = ["README.md", "docs/performance.md", "docs/performance.svg"]
HEADING = "| Row | Work | dimexpr | Against | Its figure | Ratio | Target | Met | Answers |\n| --- |\n"

sys.path.append(str(ROOT / "bench"))
publishing = import_module("publish")


def texts_in(root: Path) -> list[str]:
    return [(root / name).read_text(encoding="utf-8") for name in FILES]


class Publish(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.copy = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.copy)
        (self.copy / "docs").mkdir()
        for name in FILES:
            shutil.copy(ROOT / name, self.copy / name)
        self.machine = re.findall("(?m)^Measured on .*", texts_in(ROOT)[1])[0]

    def publish(self, *lines: str) -> list[str]:
        return list(publishing.publish(self.copy, HEADING + "\n".join(lines), self.machine))

    def test_the_summaries_and_the_plot_are_those_of_the_published_rows(self) -> None:
        self.assertEqual(self.publish(), [])
        self.assertEqual(texts_in(self.copy), texts_in(ROOT))

    def test_a_measured_row_replaces_its_lines_and_the_others_stay(self) -> None:
        problems = self.publish(
            "| product | Evaluate | 2.00 ns ±1% | A<B | 246 ns ±1% | 123× | ≥ 3× | yes | 1 agree |",
            "| product | Evaluate | 2.00 ns ±1% | C | 1.00 ns ±1% | 0.50× | ≥ 3× | NO | 1 agree |",
        )
        readme, page, plot = texts_in(self.copy)
        before, after = (publishing.read_published(text) for text in (texts_in(ROOT)[1], page))

        self.assertEqual(problems, [])
        for text in (readme, page):
            self.assertIn("| Evaluate one tiny expression | 2.00 ns | 120× A<B, 0.5× C |", text)
        self.assertIn("\n| | | | C | 1.00 ns ±1% | 0.50× as fast | 1 agree |\n", page)
        self.assertIn(">120× A&lt;B<", plot)
        self.assertEqual([name for name in before if before[name] != after[name]], ["product"])

    def test_a_row_that_no_table_names_is_published(self) -> None:
        self.publish("| new | Peak bytes | 1,000,000 | A | 4,000,000 | 0.25× | ≤ 1× | yes | |")
        line = "| `new` | Peak bytes | 1.0 MB | A | 4.0 MB | 0.25× as much | |"
        self.assertIn(line, texts_in(self.copy)[1])

    def test_a_row_that_lacks_a_peer_stays_as_it_was(self) -> None:
        problems = self.publish("| text | Compile | 2.00 µs ±1% | ExprTk | missing | | ≥ 1× | | |")
        self.assertEqual(problems, ["`text` failed or lacks a peer, and stays as it was"])
        self.assertEqual(texts_in(self.copy), texts_in(ROOT))

    def test_the_rows_of_two_machines_are_not_mixed(self) -> None:
        self.machine = "Measured on an abacus."
        problems = self.publish("| text | Compile | 2.00 s | ExprTk | 4.00 s | 2.00× | | | |")
        self.assertRegex(problems[0], "measure these too: .* torch")
        self.assertEqual(texts_in(self.copy), texts_in(ROOT))


if __name__ == "__main__":
    unittest.main()
