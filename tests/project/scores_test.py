"""The command's answers to the tables of tests/data, judged by Python's own arithmetic."""

import ast
import functools
import math
import os
import random
import re
import subprocess
import unittest
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from types import CodeType
from typing import Union

DATA = Path(__file__).resolve().parents[1] / "data"
COMMAND = Path(os.environ["BUILD"]) / "dimexpr"
POINTS = 8

Point = Mapping[str, Union[int, Fraction]]

FUNCTIONS = {
    "align": lambda a, multiple: -(-a // multiple) * multiple,
    "ceildiv": lambda a, b: -(-a // b),
    "ceil": math.ceil,
    "floor": math.floor,
    "trunc": math.trunc,
    "false": False,
    "true": True,
}


def rows_of(table: Path) -> list[list[str]]:
    return [line.split("\t") for line in table.read_text(encoding="utf-8").splitlines()]


def answered(verb: str, table: str) -> Iterator[tuple[str, str, str]]:
    """Each query of a table, its reference answer, and ours."""
    rows = rows_of(DATA / table)
    queries = "".join(row[0] + "\n" for row in rows)
    done = subprocess.run([COMMAND, verb, "-"], input=queries, capture_output=True, text=True)
    answers = done.stdout.splitlines()
    assert done.returncode in (0, 1) and len(answers) == len(rows) > 0, done.stderr
    return ((row[0], row[1], answer) for row, answer in zip(rows, answers))


@functools.cache
def compiled(text: str) -> CodeType:
    code: CodeType = compile(text, "query", "eval")
    return code


def value_of(text: str, point: Point) -> object:
    """None where it divides by zero."""
    try:
        return eval(compiled(text), {**FUNCTIONS, **point})
    except ZeroDivisionError:
        return None


def split_query(query: str) -> tuple[str, str]:
    """The expression, and one condition for all the clauses."""
    expression, _, clauses = query.partition(" given ")
    facts = re.sub(r"signed\([^)]*\)", "true", clauses)
    return expression, f"all([{facts}])"


def points_of(query: str) -> list[Point]:
    """Random points where the clauses hold and there is a value. Some clauses need small sizes."""
    expression, facts = split_query(query)
    names = sorted(set(re.findall(r"\b[A-Za-z_]\w*\b(?!\()", f"{expression} {facts}")))
    generator = random.Random(query)
    points: list[Point] = []
    for attempt in range(4000):
        point = {name: generator.randint(0, 4 << attempt % 9) for name in names}
        if value_of(facts, point) and value_of(expression, point) is not None:
            points.append(point)
        if len(points) == POINTS:
            break
    return points


def operations_in(text: str) -> int:
    """As printed. A function of n arguments counts n - 1, and the sign of a number nothing."""
    count = 0
    for node in ast.walk(ast.parse(text, mode="eval")):
        if isinstance(node, ast.Call):
            count += max(1, len(node.args) - 1)
        elif isinstance(node, ast.BoolOp):
            count += len(node.values) - 1
        elif isinstance(node, ast.UnaryOp):
            count += not isinstance(node.operand, ast.Constant)
        else:
            count += isinstance(node, (ast.BinOp, ast.Compare, ast.IfExp))
    return count


def read_point(text: str) -> Point:
    """As fractions, so that `/` is exact."""
    return {name: Fraction(value) for name, value in re.findall(r"(\w+)=(-?\d+)", text)}


class Scores(unittest.TestCase):
    def test_every_value_is_the_reference(self) -> None:
        """The command prints no error's code, so codegen/error_codes_test.c checks those."""
        for table in ("eval-language.tsv", "eval-models.tsv", "eval-shapes.tsv"):
            for query, expected, answer in answered("eval", table):
                self.assertEqual(re.sub("^error: .*", "error", answer), expected, query)

    def test_every_question_is_decided(self) -> None:
        rows = (*answered("prove", "prove-models.tsv"), *answered("prove", "prove-products.tsv"))
        for query, expected, answer in rows:
            verdict, _, points = answer.partition(":")
            self.assertEqual(verdict, expected, query)
            expression, facts = split_query(query)
            for outcome, text in zip((True, False), points.split(";") if points else []):
                self.assertTrue(value_of(facts, read_point(text)), f"{query}: {answer}")
                self.assertIs(value_of(expression, read_point(text)), outcome, f"{query}: {answer}")

    def test_every_simplified_form_is_equal_and_as_small(self) -> None:
        tables = ("simplify-models.tsv", "simplify-sizes.tsv")
        for query, reference, answer in (row for t in tables for row in answered("simplify", t)):
            expression, _ = split_query(query)
            smallest = min(operations_in(reference), operations_in(expression))
            self.assertLessEqual(operations_in(answer), smallest, f"{query}: {answer}")
            points = points_of(query)
            self.assertTrue(points, f"no point was found for {query}")
            for point in points:
                self.assertEqual(value_of(answer, point), value_of(expression, point), query)

    def test_every_model_gives_its_shapes(self) -> None:
        tables = sorted(DATA.glob("programs/*.tsv"))
        self.assertTrue(tables)
        for table in tables:
            for arguments, expected in rows_of(table):
                command = [str(COMMAND), "run", str(table.with_suffix(".dx")), *arguments.split()]
                done = subprocess.run(command, capture_output=True, text=True)
                is_refused = done.returncode == 1 and " does not hold" in done.stderr
                found = "error" if is_refused else "; ".join(done.stdout.splitlines())
                self.assertEqual(found, expected, f"{table.stem} {arguments}")


if __name__ == "__main__":
    unittest.main()
