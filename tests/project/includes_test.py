"""Each folder includes only what is below it, so the runtime never needs the compiler."""

import re
import unittest
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT / "include" / "dimexpr"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


def read_architecture() -> dict[str, list[str]]:
    """The folders that each one builds on, from the table in docs/architecture.md."""
    table: dict[str, list[str]] = {}
    for folder, below in re.findall(r"^\|[^|]*`src/(\w+)/` \|[^|]*\|([^|]*)\|$", PAGE, re.M):
        named = [word for word in re.findall(r"\w+", below) if word in table]
        table[folder] = list(table) if "all above" in below else named
    return table


BUILDS_ON = read_architecture()
ONNX_FOLDERS = re.findall(r"^\| `onnx/(\w+)/` \|", PAGE, re.M)  # lowest first


def reach(folder: str) -> set[str]:
    return {folder}.union(*map(reach, BUILDS_ON[folder]))


def includes(path: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(encoding="utf-8"), re.M)


def public_headers(path: Path) -> set[str]:
    names = [name for name in includes(path) if name.startswith("dimexpr/")]
    return set(names).union(*(public_headers(PUBLIC.parent / name) for name in names))


def all_includes() -> Iterator[tuple[str, Path, str]]:
    """The folder that a file belongs to, the file, and a header that it includes."""
    for path in [*ROOT.glob("src/**/*.*"), *ROOT.glob("grammar/*")]:
        top, folder, *_ = path.relative_to(ROOT).parts
        for name in includes(path):
            yield "syntax" if top == "grammar" else folder, path.relative_to(ROOT), name


class Includes(unittest.TestCase):
    def test_every_folder_has_a_place(self) -> None:
        self.assertEqual({path.name for path in ROOT.glob("src/*")}, set(BUILDS_ON))

    def test_every_source_has_a_name_of_its_own(self) -> None:
        uses = Counter(path.name for path in ROOT.glob("src/**/*.[ch]"))
        self.assertEqual([name for name, count in uses.items() if count > 1], [])

    def test_internal_headers_come_from_below(self) -> None:
        for folder, path, name in all_includes():
            forbidden = {*BUILDS_ON, ".."} - reach(folder)
            self.assertNotIn(name.split("/")[0], forbidden, f"{path} includes {name}")

    def test_the_onnx_folders_stack(self) -> None:
        self.assertEqual({path.name for path in ROOT.glob("src/onnx/*")}, set(ONNX_FOLDERS))
        for folder, path, name in all_includes():
            if folder == "onnx" and name.startswith("onnx/"):
                allowed = ONNX_FOLDERS[: ONNX_FOLDERS.index(path.parts[2]) + 1]
                self.assertIn(name.split("/")[1], allowed, f"{path} includes {name}")
                is_protobuf = name.startswith("onnx/wire/") or name.endswith("/schema.h")
                if path.parts[2] in ("values", "engine", "rules"):
                    self.assertFalse(is_protobuf, f"{path} includes {name}")

    def test_the_runtime_sees_only_its_public_headers(self) -> None:
        allowed = public_headers(PUBLIC / "runtime.h")
        for folder, path, name in all_includes():
            if folder in ("base", "runtime", "layout") and name.startswith("dimexpr/"):
                self.assertIn(name, allowed, f"in {path}")

    def test_one_header_brings_all_the_others(self) -> None:
        others = {f"dimexpr/{path.name}" for path in PUBLIC.iterdir()}
        others -= {"dimexpr/dimexpr.h", "dimexpr/onnx.h"}  # a library of its own
        self.assertEqual(public_headers(PUBLIC / "dimexpr.h"), others)


if __name__ == "__main__":
    unittest.main()
