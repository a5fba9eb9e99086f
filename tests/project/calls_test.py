"""Calls go the way that includes do. A public header would let one go upward unseen."""

import graphlib
import os
import subprocess
import unittest
from collections import defaultdict
from pathlib import Path

from includes_test import ONNX_FOLDERS, ROOT, reach

BUILD = Path(os.environ["BUILD"])

# Their files stack too. The others hold grammars or forms that are recursive by nature.
ONE_WAY_FOLDERS = {"scope", "policy", "trace"}

# Every source has a name of its own. Those that are not under src/ are made from grammar/.
FOLDER_OF: dict[str, str] = defaultdict(lambda: "syntax")
FOLDER_OF.update({path.name: path.relative_to(ROOT).parts[1] for path in ROOT.glob("src/**/*.c")})


def read_calls(library: Path) -> list[tuple[str, str, str]]:
    """A file of the library, a symbol that it uses, and the file that defines that."""
    table = subprocess.check_output(["nm", "--portability", "-A", "-g", library], text=True)
    rows = [line.rpartition(".a[")[2].split()[:3] for line in table.splitlines()]
    symbols = [(member.removesuffix(".o]:"), name, kind) for member, name, kind in rows]
    home = {name: file for file, name, kind in symbols if kind != "U" and name.startswith("dx")}
    return [(file, name, home[name]) for file, name, kind in symbols if kind == "U" and name in home]


class Calls(unittest.TestCase):
    calls = read_calls(BUILD / "libdimexpr.a")

    def test_every_folder_of_the_table_is_seen(self) -> None:
        self.assertLessEqual(ONE_WAY_FOLDERS, {FOLDER_OF[file] for file, _, _ in self.calls})

    def test_a_folder_calls_only_those_below_it(self) -> None:
        upward = [call for call in self.calls if FOLDER_OF[call[2]] not in reach(FOLDER_OF[call[0]])]
        self.assertEqual(upward, [])

    @unittest.skipUnless((BUILD / "libdimexpr_onnx.a").exists(), "built without dimexpr::onnx")
    def test_an_onnx_folder_calls_only_those_below_it(self) -> None:
        level = {path.name: -1 for path in ROOT.glob("src/base/*.c")}
        for index, folder in enumerate(ONNX_FOLDERS):
            level.update({path.name: index for path in ROOT.glob(f"src/onnx/{folder}/**/*.c")})
        calls = read_calls(BUILD / "libdimexpr_onnx.a")
        self.assertEqual({level[callee] for _, _, callee in calls}, set(level.values()))
        self.assertEqual([call for call in calls if level[call[2]] > level[call[0]]], [])

    def test_files_call_one_another_in_no_circle(self) -> None:
        files: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for caller, _, callee in self.calls:
            if FOLDER_OF[caller] in ONE_WAY_FOLDERS:
                files.add(caller, callee)
        try:
            files.prepare()
        except graphlib.CycleError as error:
            self.fail(" <- ".join(error.args[1]))


if __name__ == "__main__":
    unittest.main()
