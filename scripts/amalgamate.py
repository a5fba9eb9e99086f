"""Joins the library into one source file and one header, and the runtime into another pair.

    amalgamate.py GENERATED_FOLDER OUTPUT_FOLDER

Each source keeps its names to itself: its macros are undefined after it, and a static function,
type or enumerator whose name another source has too gets the source's name as a prefix.
A function that only other sources call becomes static, so a host sees the public ones alone. It is
still not inlined into them, so the two files compile to the code that the library has.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RUNTIME_FOLDERS = ["base", "runtime", "layout"]
COMPILER_FOLDERS = "expr scope form simplifier prover periodic policy sizes shape trace memory codegen syntax".split()

# Warnings that come of joining (an inline function that the runtime does not call, a local named
# like another source's type), and from Lemon's template.
QUIET_THROUGHOUT = ["unused-function", "shadow"]
QUIET_IN_PARSER = ["unused-parameter", "unused-variable", "conversion", "sign-conversion"]

INCLUDE = re.compile(r'^#include (?:"(.+?)"|<(dimexpr/.+?)>).*\n', re.M)
DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.M)
EXTERNAL = re.compile(r"^(?!static|typedef)(?:\w+ )+\**(dx_\w+)\(", re.M)
DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.M)
TOKEN = re.compile(
    r"""/\*.*?\*/ | //[^\n]* | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' | \w+ | -> | \S""",
    re.S | re.X,
)


class Word(NamedTuple):
    """An identifier or keyword, with the tokens around it and the brackets that it is inside."""

    text: str
    start: int
    before: str
    after: str
    after_next: str
    inside: tuple[str, ...]  # "struct", "enum", "{", "(" or "[", outermost first
    is_private: bool  # in a declaration at file scope that began with `static` or `typedef`


def words(code: str) -> Iterator[Word]:
    matches = [match for match in TOKEN.finditer(code) if match[0][:2] not in ("/*", "//")]
    tokens = [match[0] for match in matches] + ["", ""]
    inside: list[str] = []
    is_private = False

    for i, match in enumerate(matches):
        token = match[0]
        if token == "{":
            heads = {tokens[i - 1], tokens[i - 2]}
            is_record = heads & {"struct", "union"}
            inside.append("enum" if "enum" in heads else "struct" if is_record else "{")
        elif token in ("(", "["):
            inside.append(token)
        elif token in (")", "]", "}") and inside:
            if inside.pop() == "{" and not inside:
                is_private = False
        elif token in (";", "=", "static", "typedef") and not inside:
            is_private = token.isalpha()
        elif token.isidentifier():
            around = tokens[i - 1], tokens[i + 1], tokens[i + 2]
            yield Word(token, match.start(), *around, tuple(inside), is_private)


def is_pointer_to_function(word: Word) -> bool:
    return (word.before, word.after, word.after_next) == ("*", ")", "(")


def declares_local_name(word: Word) -> bool:
    if "{" in word.inside or word.text.lower().startswith(("dx_", "_")):
        return False
    if word.before in ("struct", "union", "enum"):
        return word.after == "{"
    if word.inside[-1:] == ("enum",):
        return word.before in ("{", ",")
    if word.inside == ("(",):
        return word.is_private and is_pointer_to_function(word)
    is_declarator = word.after in ("(", "[", "=", ",", ";") and word.after_next != "*"
    return word.is_private and not word.inside and is_declarator


def local_names(code: str) -> set[str]:
    return {word.text for word in words(DIRECTIVE.sub("", code)) if declares_local_name(word)}


def is_member(word: Word) -> bool:
    if word.inside[-2:] == ("struct", "("):
        return is_pointer_to_function(word)
    is_declared = word.inside[-1:] == ("struct",) and word.after in (";", ",", "[", ":")
    return is_declared or word.before in (".", "->")


def with_prefix(code: str, names: set[str], prefix: str) -> str:
    # Blanking the includes keeps a header's name from being taken for one of `names`.
    searched = re.sub(r"(?m)^#include.*", lambda match: " " * len(match[0]), code)
    for word in reversed(list(words(searched))):
        if word.text in names and not is_member(word):
            cased = prefix.upper() if word.text.isupper() else prefix
            code = code[: word.start] + cased + code[word.start :]
    return code


class Joiner:
    """Puts the project's headers in place of their includes, once each if they have a guard."""

    def __init__(self, generated: Path) -> None:
        self.folders = [ROOT / "include", ROOT / "src", generated]
        self.seen: set[Path] = set()

    def expand(self, code: str) -> str:
        return INCLUDE.sub(lambda match: self.header(match[1] or match[2]), code)

    def header(self, name: str) -> str:
        path = next((folder / name for folder in self.folders if (folder / name).exists()), None)
        if path is None:
            sys.exit(f"cannot find {name}: includes start from include/ or src/")
        if path in self.seen:
            return ""
        code = read(path)
        if re.search(r"^#ifndef (\w+)\n#define \1\n", code, re.M):
            self.seen.add(path)
        return self.expand(code)


def read(path: Path) -> str:
    """The file, without the paths of this checkout that the generators write into it."""
    code = re.sub(r"(?m)^#line .*\n", "", path.read_text(encoding="utf-8"))
    return code.replace(f"{ROOT}/grammar/", "grammar/")


def with_private_internals(code: str, header: str) -> str:
    public = set(EXTERNAL.findall(header))
    return EXTERNAL.sub(
        lambda match: match[0] if match[1] in public else f"static DX_NOINLINE {match[0]}", code
    )


def ignoring(warnings: list[str]) -> str:
    pragmas = "".join(f'#pragma GCC diagnostic ignored "-W{warning}"\n' for warning in warnings)
    return f"#ifdef __GNUC__\n{pragmas}#endif\n"


def write_pair(stem: Path, umbrella: str, paths: list[Path], generated: Path) -> None:
    notice = f"/* {stem.name}, joined from its sources by scripts/release. Do not edit. */\n"
    joiner = Joiner(generated)
    header = joiner.header(umbrella)
    stem.with_suffix(".h").write_text(notice + header, encoding="utf-8")

    sources = {path: read(path) for path in paths}
    names = {path: local_names(code) for path, code in sources.items()}
    uses = Counter(name for declared in names.values() for name in declared)
    parts = [notice, f'#include "{stem.name}.h"\n', ignoring(QUIET_THROUGHOUT)]
    parts.append(joiner.header("base/compiler.h"))
    for path, code in sources.items():
        clashing = {name for name in names[path] if uses[name] > 1}
        parts.append(f"\n/* ======== {path.parent.name}/{path.name} ======== */\n")
        if path.name == "parser.c":
            parts.append(ignoring(QUIET_IN_PARSER))
        parts.append(joiner.expand(with_prefix(code, clashing, f"{path.parent.name}_{path.stem}_")))
        parts.extend(f"#undef {macro}\n" for macro in sorted(set(DEFINE.findall(code))))
    joined = with_private_internals("".join(parts), header)
    stem.with_suffix(".c").write_text(joined, encoding="utf-8")


def sources_in(folders: list[str]) -> list[Path]:
    return [path for folder in folders for path in sorted((ROOT / "src" / folder).rglob("*.c"))]


def main() -> None:
    generated, output = map(Path, sys.argv[1:])
    runtime = sources_in(RUNTIME_FOLDERS)
    compiler = sources_in(COMPILER_FOLDERS) + [generated / "lexer.c", generated / "parser.c"]
    write_pair(output / "dimexpr", "dimexpr/dimexpr.h", runtime + compiler, generated)
    write_pair(output / "dimexpr_runtime", "dimexpr/runtime.h", runtime, generated)


if __name__ == "__main__":
    main()
