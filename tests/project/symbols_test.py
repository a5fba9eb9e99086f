"""What the built libraries export, import and hold. The exported names are permanent."""

import os
import re
import subprocess
import unittest
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])

# Nothing here prints, exits, or depends on state such as the locale's letters or a clock.
# strtod is never given a decimal point, which is the locale's.
LIBC = re.compile(
    r"(__)?(malloc|realloc|free|qsort|bsearch|v?snprintf|bcmp|mem(chr|cmp|cpy|move|set)"
    r"|str(chr|cmp|cspn|len|ncmp|rchr|spn|str|tod))(_chk)?"
)
TOOLCHAIN = re.compile(r"_GLOBAL_OFFSET_TABLE_|__stack_chk_\w+|__\w+[sdt]i[234]")

ASSERT = {"__assert_fail"} if os.environ.get("ASSERTIONS") == "1" else set()


class Symbol(NamedTuple):
    name: str
    section: str


def symbols(library: str, *options: str) -> list[Symbol]:
    table = subprocess.check_output(["nm", "--format=sysv", *options, BUILD / library], text=True)
    rows = [line.split("|") for line in table.splitlines() if "|" in line]
    assert rows, f"{library} has no symbols"
    return [Symbol(row[0].strip(), row[-1].strip()) for row in rows]


def names(library: str, *options: str) -> set[str]:
    return {symbol.name for symbol in symbols(library, *options)}


def listed(file_name: str) -> set[str]:
    return set((HERE / file_name).read_text().split())


class Symbols(unittest.TestCase):
    def test_the_runtime_exports_its_list(self) -> None:
        exported = names("libdimexpr_runtime.so", "--dynamic", "--defined-only")
        self.assertEqual(exported, listed("runtime_symbols.txt"))

    def test_the_library_exports_both_lists(self) -> None:
        exported = names("libdimexpr.so", "--dynamic", "--defined-only")
        self.assertEqual(exported, listed("runtime_symbols.txt") | listed("compiler_symbols.txt"))

    def test_the_headers_declare_the_lists(self) -> None:
        headers = "".join(path.read_text() for path in HERE.glob("../../include/dimexpr/*.h"))
        declared = set(re.findall(r"^DX_API [^(]*?(\w+)\(", headers, re.M))
        lists = ("runtime_symbols.txt", "compiler_symbols.txt", "onnx_symbols.txt")
        self.assertEqual(declared, set().union(*map(listed, lists)))

    @unittest.skipUnless((BUILD / "libdimexpr_onnx.so").exists(), "built without dimexpr::onnx")
    def test_the_onnx_library_exports_its_list(self) -> None:
        exported = names("libdimexpr_onnx.so", "--dynamic", "--defined-only")
        self.assertEqual(exported, listed("onnx_symbols.txt"))
        external = names("libdimexpr_onnx.a", "--extern-only", "--defined-only")
        self.assertEqual({name for name in external if not name.startswith("dxo_")}, exported)

    def test_every_external_name_has_the_prefix(self) -> None:
        external = names("libdimexpr.a", "--extern-only", "--defined-only")
        self.assertEqual({name for name in external if not name.startswith("dx_")}, set())

    def test_no_global_is_writable(self) -> None:
        writable = re.compile(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*")
        self.assertEqual([s for s in symbols("libdimexpr.a") if writable.match(s.section)], [])

    def test_each_library_needs_only_a_little_of_libc(self) -> None:
        for library in ("libdimexpr.a", "libdimexpr_runtime.a"):
            defined = names(library, "--extern-only", "--defined-only")
            needed = names(library, "--undefined-only") - defined
            others = {name for name in needed if not (LIBC.fullmatch(name) or TOOLCHAIN.match(name))}
            self.assertEqual(others - ASSERT, set(), library)


if __name__ == "__main__":
    unittest.main()
