"""Huge and hostile input goes through every command, with a 256 KB stack and 1 GB of memory."""

import os
import re
import subprocess
import tempfile
import unittest
from collections.abc import Iterable
from pathlib import Path

COMMAND = Path(os.environ["BUILD"], "dimexpr")

# The processor time is far above what any case needs: it only keeps a hang from lasting.
CONFINED = 'ulimit -s 256 -v 1048576 -t 60 && exec "$0" "$@"'
MANY = 100_000


def nest(before: str, middle: str, after: str, depth: int) -> str:
    return before * depth + middle + after * depth


def each(pattern: str, count: int, separator: str = "\n") -> str:
    """Repeats a pattern with {i} from 0, and {j} from 1."""
    return separator.join(pattern.format(i=i, j=i + 1) for i in range(count))


def chain(step: str, count: int) -> str:
    return f"param n\nlet v0 = n\n{each('let v{j} = ' + step, count)}\noutput result = v{count}\n"


# A query in `n`, and its value where n = 3.
NUMBERS = {
    "long sum": (each("n", MANY, " + "), 3 * MANY),
    "sum of distinct terms": (each("n // {j}", MANY, " + "), 5),
    "long difference": (each("n", MANY, " - "), 6 - 3 * MANY),
    "long product": ("n" + " * 1" * MANY, 3),
    "chain of divisions": ("n" + " // 1 % 7" * MANY, 3),
    "nested brackets": (nest("(", "n", ")", 1000), 3),
    "nested sums": (nest("(1 + ", "n", ")", 9000), 9003),
    "nested calls": (nest("max(1, abs(", "n", "))", 4000), 3),
    "nested lists": (nest("[", "n", "].d0", 9000), 3),
    "nested convolutions": (nest("(", "n", " + 1) // 2", 5000), 1),
    "nested shape functions": (nest("broadcast([1], ", "[n]", ")", 5000) + ".d0", 3),
    "signs": ("-" * MANY + "n", 3),
    "tower": ("n" + " ** 1" * MANY, 3),
    "choices": (each("{j} if n == {i} else", 20_000, " ") + " 0", 4),
    "arguments": (f"min({each('n + {i}', MANY, ', ')})", 3),
    "long comment": ("n # " + "x" * 10_000_000, 3),
}
CONDITIONS = {
    "negations": ("not " * MANY + "n > 2", "true"),
    "conjunction": (each("n + {i} != 2", 20_000, " and "), "true"),
    "disjunction": (each("n == {i}", 20_000, " or "), "true"),
    "chained comparison": (each("n + {i}", 20_000, " < "), "true"),
    "clauses": ("n > 2 given " + each("n != {j}0", 5000, ", "), "true"),
}

# These may have an answer or a refusal.
EXPLOSIONS = {
    "power of a sum": "(a + b + c + d) ** 1000",
    "product of sums": each("(a{i} + b{i})", 40, " * "),
    "powers of powers": nest("(", "a + b", " + 1) ** 9", 100),
    "largest exponent": "(a + 1) ** 9223372036854775807",
    "sum of symbols": each("s{i}", MANY, " + "),
    "product of symbols": each("s{i}", MANY, " * "),
    "maximum of symbols": f"max({each('s{i}', 20_000, ', ')})",
    "nested remainders": nest("(", "a", " * b + c) % d", 3000),
    "nested fractions": nest("1 / (a + ", "b", ")", 3000),
    "sum of choices": each("(a{i} if b{i} > a{j} else b{j})", 2000, " + "),
    "nested broadcasts": each("broadcast([s{i}], ", 200, "") + "[n]" + ")" * 200 + ".d0",
}

# A program, and what it prints where n = 3.
PROGRAMS = {
    "chained lets": (chain("v{i} + 1", MANY), f"result = {MANY + 3}\n"),
    "lets that do not simplify": (chain("(v{i} * v{i} + n) % 5", MANY), "result = 2\n"),
    "lets that unfold to 2**60": (chain("max(v{i} * v{i} % 7, v{i} // 2)", 60), "result = 4\n"),
    "requires on one name": (
        f"param n\n{each('require n != {j}0', 5000)}\noutput result = n",
        "result = 3\n",
    ),
    "requires that tighten": (
        f"param n\n{each('require n < 6000 - {i}', 5000)}\noutput result = n",
        "result = 3\n",
    ),
    "requires with remainders": (
        f"param n\n{each('require (n + {i}) % {j}0 != 0', 5000)}\noutput result = n",
        "result = 3\n",
    ),
    "outputs": (
        f"param n\n{each('output o{i} = [n + {i}, 2]', MANY)}",
        "".join(f"o{i} = [{i + 3}, 2]\n" for i in range(MANY)),
    ),
}

# A query, and the limit that its refusal names.
REFUSALS = {
    "a million brackets": (nest("(", "n", ")", 1_000_000), "DX_MAX_NESTING"),
    "a million open brackets": ("[" * 1_000_000, "DX_MAX_NESTING"),
    "rank": (f"[{each('1', 65, ', ')}]", "DX_MAX_RANK"),
    "inputs": ("in65536.d0", "DX_MAX_INPUTS"),
    "text": ("n" + " " * 2**26, "DX_MAX_TEXT"),
}


def limit(name: str) -> str:
    header = Path(__file__).resolve().parents[2] / "include/dimexpr/limits.h"
    return str(re.findall(rf"#define {name} (\d+)", header.read_text())[0])


class Limits(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: str, text: str = "", statuses: Iterable[int] = (0,)) -> str:
        done = subprocess.run(
            ["bash", "-c", CONFINED, str(COMMAND), *arguments],
            cwd=self.folder,
            input=text,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        printed = done.stdout + done.stderr
        self.assertIn(done.returncode, statuses, f"{arguments[0]}: {printed[:300]}")
        self.assertNotIn("out of memory", printed[:1000])
        return printed

    def assert_text(self, found: str, expected: str) -> None:
        """assertEqual would take minutes to compare texts this long line by line."""
        self.assertTrue(found == expected, f"{found[:200]!r} is not {expected[:200]!r}")

    def assert_value(self, query: str, value: object) -> None:
        for form in (query, self.call("simplify", "-", text=query)):
            self.assert_text(self.call("eval", "-", "--set", "n=3", text=form), f"{value}\n")

    def assert_runs(self, source: str, arguments: list[str], printed: str) -> None:
        (self.folder / "source.dx").write_text(source)
        (self.folder / "checked.dx").write_text(self.call("check", "source.dx"))
        self.call("compile", "source.dx", "-o", "compiled.dxp")
        self.call("compile", "source.dx", "--emit", "c", "-o", "compiled.c")
        for form in ("source.dx", "checked.dx", "compiled.dxp"):
            self.assert_text(self.call("run", form, *arguments), printed)

    def test_numbers(self) -> None:
        for name, (query, value) in NUMBERS.items():
            with self.subTest(name):
                self.assert_value(query, value)
                low, high = map(float, self.call("bounds", "-", text=query).split())
                self.assertTrue(low <= value <= high, (low, high))
                proof = self.call("prove", "-", text=f"{value} == ({query.split('#')[0]})")
                self.assertRegex(proof, "^(true|depends|unknown)")

    def test_conditions(self) -> None:
        for name, (query, value) in CONDITIONS.items():
            with self.subTest(name):
                self.assert_value(query, value)
                self.assertRegex(self.call("prove", "-", text=query), "^(true|depends|unknown)")

    def test_explosions(self) -> None:
        for name, query in EXPLOSIONS.items():
            for verb, text in (("simplify", query), ("bounds", query), ("prove", f"{query} > 5")):
                with self.subTest(name, verb=verb):
                    self.assertEqual(self.call(verb, "-", text=text, statuses=(0, 1)).count("\n"), 1)

    def test_programs(self) -> None:
        for name, (source, printed) in PROGRAMS.items():
            with self.subTest(name):
                self.assert_runs(source, ["--set", "n=3"], printed)

    def test_a_chain_of_requires_on_many_inputs(self) -> None:
        source = f"{each('input x{i}: [s{i}]', 5001)}\n{each('require s{i} <= s{j}', 5000)}\n"
        self.assert_runs(source + "output last = s5000", ["--in", "2"] * 5001, "last = 2\n")

    def test_refusals_give_the_limit(self) -> None:
        for name, (query, limit_name) in REFUSALS.items():
            with self.subTest(name):
                for verb in ("eval", "simplify", "bounds", "prove"):
                    self.assertIn(limit(limit_name), self.call(verb, "-", text=query, statuses=[1]))
                (self.folder / "refused.dx").write_text(f"param n\noutput result = {query}")
                self.assertIn(limit(limit_name), self.call("check", "refused.dx", statuses=[1]))


if __name__ == "__main__":
    unittest.main()
