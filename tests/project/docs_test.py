"""Runs every example in README.md and docs/, each page in a folder of its own.

console     `$ ` lines are run, and each must print what follows it, on either stream
c           a whole program, which must exit with 0 and print the `output` block after it, if any
dx          saved for later commands if its first line is `# NAME.dx`, and checked if not
pycon       a Python session, which python/tests/test_docs.py runs
rust        a program, or the body of one, which `cargo test` runs
sh, cmake   how to build and install, which tests/adoption does
text        no example
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD"])
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)


class Block(NamedTuple):
    language: str
    text: str
    line: int


def blocks_of(page: str) -> list[Block]:
    return [
        Block(m[2], re.sub(f"(?m)^{m[1]}", "", m[3]), page.count("\n", 0, m.start()) + 1)
        for m in FENCE.finditer(page)
    ]


class Docs(unittest.TestCase):
    maxDiff = None
    folder: Path

    def shell(self, command: str) -> tuple[int, str]:
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        return done.returncode, done.stdout

    def run_console(self, text: str) -> None:
        before, *steps = re.split(r"(?m)^\$ ((?:.*\\\n)*.*)\n", text)
        self.assertEqual(before, "", "a console block starts with `$ `")
        status = 0
        for command, expected in zip(steps[::2], steps[1::2]):
            command = command.replace("scripts/run ", "dimexpr ")
            status, printed = self.shell(f"(exit {status}); {command}")  # for `echo $?`
            self.assertEqual(expected.rstrip("\n"), printed.rstrip("\n"), command)

    def run_program(self, text: str, expected: str) -> None:
        (self.folder / "example.c").write_text(text, encoding="utf-8")
        libraries = [f"{BUILD}/libdimexpr.a"]
        if "<dimexpr/onnx.h>" in text:
            libraries = [f"{BUILD}/libdimexpr_onnx.a", *libraries]
        paths = shlex.join([f"-I{ROOT}/include", "example.c", *libraries])
        compiled = self.shell(f"$CC $CFLAGS -std=c11 -Wall -Wextra -Wpedantic {paths} -o example")
        self.assertEqual((0, ""), compiled)
        status, printed = self.shell("./example")
        self.assertEqual(expected, printed)
        self.assertEqual(0, status)

    def save_or_check(self, text: str) -> None:
        name = re.match(r"# ([\w-]+\.dx)\b", text)
        (self.folder / (name[1] if name else "unnamed.dx")).write_text(text, encoding="utf-8")
        if not name:
            status, printed = self.shell("dimexpr check unnamed.dx")
            self.assertEqual(0, status, printed)

    def run_block(self, previous: Block, block: Block, following: Block) -> None:
        if ".onnx" in block.text and not (BUILD / "libdimexpr_onnx.a").exists():
            self.skipTest("built without dimexpr::onnx")
        if block.language == "console":
            self.run_console(block.text)
        elif block.language == "c":
            self.run_program(block.text, following.text if following.language == "output" else "")
        elif block.language == "output":
            self.assertEqual("c", previous.language, "an output block follows its program")
        elif block.language == "dx":
            self.save_or_check(block.text)
        else:
            self.assertIn(block.language, ("pycon", "rust", "sh", "cmake", "text"))

    def test_examples(self) -> None:
        edge = Block("text", "", 0)
        for page in PAGES:
            blocks = [edge, *blocks_of(page.read_text(encoding="utf-8")), edge]
            with tempfile.TemporaryDirectory() as folder:
                self.folder = Path(folder)
                shutil.copytree(ROOT / "examples", self.folder / "examples")
                for previous, block, following in zip(blocks, blocks[1:], blocks[2:]):
                    with self.subTest(f"{page.name}:{block.line}"):
                        self.run_block(previous, block, following)

    def test_links(self) -> None:
        for page in PAGES:
            prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
            for target in re.findall(r"\]\((?!\w+:)([^)#]+)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    unittest.main()
