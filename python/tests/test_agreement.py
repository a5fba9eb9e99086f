"""Random texts over floats, integers and a shape of any rank, against Python and NumPy: evaluated,
simplified, compiled, as `check` prints them and as emitted C. One batch in four is Python source.
Bounds and proofs must allow each value. DX_TEST_EXPRESSIONS sets how many, and DIMEXPR_COMMAND
which command is tested."""

import math
import operator
import os
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

COUNT = int(os.environ.get("DX_TEST_EXPRESSIONS", "4000"))
COMMAND = os.environ.get("DIMEXPR_COMMAND", str(Path(sys.executable).with_name("dimexpr")))
BATCH = 1000
DECIMALS = ["0.7", "0.1", "1.1", "2.3", "0.3333333333333333", "1e-3", "1e-42", "1e-310", "1e25"]
EXACT_DECIMALS = ["1.5", "0.5", "2.0", "3.0", "37.0", "0.125", "4097.0", "0.0", "1e6"]


class OutsideContractError(Exception):
    """An error is allowed here, and would end the whole program. test_floats.py tries these."""


def checked(value):
    if isinstance(value, list):
        return value
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise OutsideContractError  # the simplifier may lose an overflow, or a fraction add one
    if not math.isfinite(value):
        raise OverflowError
    return value


def as_float(value, kind=float):
    if isinstance(value, int | Fraction):
        if max(abs(value.numerator), value.denominator) >= 2**40:
            raise OutsideContractError
        value = float(value)
    return checked(kind(value))


def on_numbers(function):
    """An operator as Python and NumPy have it, except that a fraction is rounded first."""

    def apply(*operands):
        kind = np.float32 if any(isinstance(x, np.float32) for x in operands) else float
        for x in operands:
            as_float(x, kind)
        value = function(*(as_float(x) if isinstance(x, Fraction) else x for x in operands))
        if type(value) is int:
            as_float(value)
        return bool(value) if isinstance(value, np.bool_) else value

    return apply


def rounded_power(base, exponent):
    """Correctly rounded, which a platform's `pow` is only nearly."""
    value = math.sqrt(base) if exponent == 0.5 else Fraction(float(base)) ** exponent
    if type(base) is int and exponent in (2, 5):
        return int(value)
    return np.float32(float(value)) if isinstance(base, np.float32) else float(value)


def next_power_of_2(n):
    return 1 << (n - 1).bit_length() if n > 0 else 0


def ceil_log2(n):
    return (n - 1).bit_length() if math.log2(n) >= 0 else None


def small(function):
    return lambda a, b: function(a, b % 20)


def product(sizes):
    checked(math.prod(size or 1 for size in sizes))
    return math.prod(sizes)


def as_python(template, kinds):
    """The rule for a template that is Python as it stands."""
    code = compile(template.format(*"abc"), template, "eval")
    return template, kinds, lambda *x: eval(code, {"math": math}, dict(zip("abc", x, strict=False)))


def with_floats(rule):
    return *rule[:2], on_numbers(rule[2])


# Each is a template, the kinds of its operands, and its value. An operand is an integer (i), a
# fraction (q), a float (f), any of those (n), a condition (c), or a list (l).
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
DIVISIONS = {"//": operator.floordiv, "%": operator.mod}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
ENDS = ["", "1", "2", "-1", "-3"]
RULES = {
    "i": [
        *((f"({{}} {sign} {{}})", "ii", f) for sign, f in (ARITHMETIC | DIVISIONS).items()),
        *((f"{f.__name__}({{}})", "f", f) for f in (math.floor, math.ceil, int, round) * 4),
        ("round({})", "q", round),
        ("({} << {} % 20)", "ii", small(operator.lshift)),
        ("({} >> {} % 20)", "ii", small(operator.rshift)),
        ("({} & {})", "ii", operator.and_),
        ("({} | {})", "ii", operator.or_),
        ("xor({}, {})", "ii", operator.xor),
        ("gcd({}, {})", "ii", math.gcd),
        ("lcm({}, {})", "ii", math.lcm),
        ("isqrt({})", "i", math.isqrt),
        ("next_power_of_2({})", "i", next_power_of_2),
        ("ceil(log2({}))", "i", ceil_log2),
        ("floor(log2({}))", "i", lambda n: ceil_log2(n) - (n & (n - 1) != 0)),
        ("({1} if {0} else {2})", "cii", lambda c, a, b: a if c else b),
        *(as_python(f"{{}}[{index}]", "l") for index in (0, 1, -1, -2)),
        *(as_python(call, "l") for call in ("len({})", "sum({})", "max({})", "min({}, default=7)")),
        as_python("len({} + {})", "ll"),
        ("prod({})", "l", product),
    ],
    "l": [
        *(as_python(f"{{}}[{start}:{stop}]", "l") for start in ENDS for stop in ENDS),
        *[
            as_python("{}[::-1]", "l"),
            as_python("[*{}, {} % 64]", "li"),
            as_python("([{} % 64] + {})", "il"),
            as_python("[{} % 64, {} % 64]", "ii"),
            as_python("({1} if {0} else {2})", "cll"),
        ]
        * 4,
    ],
    "q": [("({} / {})", "ii", Fraction)],
    "f": [
        *(
            (f"({{}} {sign} {{}})", kinds, on_numbers(f))
            for sign, f in [*ARITHMETIC.items(), ("/", operator.truediv)] * 2 + [*DIVISIONS.items()]
            for kinds in ("fn", "nf")
        ),
        ("min({}, {})", "fn", on_numbers(min)),
        ("max({}, {})", "nf", on_numbers(max)),
        ("({1} if {0} else {2})", "cfn", lambda c, a, b: on_numbers(lambda x: x)(a if c else b)),
        ("(-{})", "f", operator.neg),
        ("abs({})", "f", abs),
        ("float({})", "n", as_float),
        *[("float32({})", "n", lambda x: as_float(x, np.float32))] * 2,
        ("IntTrueDiv({}, {})", "ii", lambda a, b: as_float(a) / as_float(b)),
        ("sqrt({})", "n", lambda x: math.sqrt(as_float(x))),
        ("({} ** 0.5)", "n", on_numbers(lambda x: rounded_power(x, 0.5))),
        *(
            (f"({{}} ** {k})", "f", on_numbers(partial(rounded_power, exponent=k)))
            for k in (2, 5, -3)
        ),
    ],
    "c": [
        *((f"({{}} {sign} {{}})", "fn", on_numbers(f)) for sign, f in COMPARISONS.items()),
        ("({} < {})", "ii", operator.lt),
        ("({} == {})", "cc", operator.eq),
        as_python("({} == {})", "ll"),
    ],
}
PYTHON_RULES = RULES | {
    "i": [
        *(rule for rule in RULES["i"] if rule[1] not in ("f", "q")),
        *(as_python(f"math.{name}({{}})", "f") for name in ("floor", "ceil") * 5),
        *[("math.trunc({})", "f", int)] * 5,
        as_python("math.isqrt({})", "i"),
        as_python("math.gcd({}, {})", "ii"),
        ("torch.sym_int({})", "f", int),
        ("torch.sym_max({}, {})", "ii", max),
        ("torch.sym_sum([{}, {}])", "ii", operator.add),
        ("torch.sym_ite({}, {}, {})", "cii", lambda c, a, b: a if c else b),
        ("torch.Size({}).numel()", "l", product),
    ],
    "q": [with_floats(as_python("({} / {})", "ii"))],
    "f": [
        *RULES["f"],
        *[with_floats(as_python("({} / {})", "ii"))] * 20,
        ("math.sqrt({})", "n", lambda x: math.sqrt(as_float(x))),
        ("torch.sym_float({})", "n", as_float),
    ],
}


class Point(NamedTuple):
    numbers: dict[str, int]
    shape: list[int]


class NoValueError(Exception):
    """The text of an operation that has no value."""


def generate(rng, rules, kind, depth, point):
    """A text and its value."""
    kind = rng.choice("iiiffq") if kind == "n" else kind
    if kind == "i" and (depth <= 0 or rng.random() < 0.3):
        constant = rng.choice([1, 2, 3, 7, 16, 37, rng.randrange(1000)])
        return rng.choice([*point.numbers.items(), (str(constant), constant)])
    if kind == "l" and (depth <= 0 or rng.random() < 0.3):
        return "x.shape", point.shape
    if kind == "f" and (depth <= 0 or rng.random() < 0.2):
        text = rng.choice([*DECIMALS, *EXACT_DECIMALS * 2, repr(rng.uniform(0, 4))])
        return text, float(text)
    template, kinds, function = rng.choice(rules[kind] if depth > 0 else rules[kind][:5])
    texts, values = zip(*(generate(rng, rules, k, depth - 1, point) for k in kinds), strict=True)
    text = template.format(*texts)
    try:
        return text, checked(function(*values))
    except (ArithmeticError, ValueError, IndexError):
        raise NoValueError(text) from None


def draw_batch(rng, rules):
    """A point, the texts that have values there, with those, and operations that have none."""
    sizes = [rng.getrandbits(rng.choice([3, 7, 10, 12, 26, 40])) for _ in range(6)]
    point = Point(
        dict(zip("abcde", sizes, strict=False)) | {"k": -sizes[5]},
        [rng.choice([0, 1, 2, 2, 3, 90]) for _ in range(rng.randint(0, 5))],
    )
    cases, failures = [], []
    while len(cases) < BATCH:
        try:
            text, value = generate(rng, rules, rng.choice("iiic"), rng.randint(2, 4), point)
            if text not in point.numbers and not text.isdigit():
                cases.append((text, int(value)))
        except NoValueError as failure:
            failures.append(str(failure))
        except OutsideContractError:
            pass
    return point, cases, failures


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.stdout or done.returncode == 0, done.stderr
    return done.stdout.replace("true", "1").replace("false", "0").splitlines()


def answers(verb, texts, clauses):
    lines = "".join(f"{text}{',' if ' given ' in text else ' given'} {clauses}\n" for text in texts)
    done = subprocess.run(
        [COMMAND, verb, "-"], input=lines, capture_output=True, text=True, check=False
    )
    return [{"true": "1", "false": "0"}.get(line, line) for line in done.stdout.splitlines()]


def write_program(path, point, texts, marker):
    lines = [f"param {'signed ' * (name == 'k')}{name}" for name in point.numbers]
    lines += ["input x", f"require {marker}"]
    path.write_text("\n".join(lines + [f"output y{i} = {x}" for i, x in enumerate(texts)]))
    return path


def run_after(verb, path, point):
    """Runs what `check` or `compile` makes of a program."""
    made = path.with_suffix(f".{verb}")
    arguments = [COMMAND, verb, path, *["-o", "-"] * (verb == "compile")]
    made.write_bytes(subprocess.run(arguments, stdout=subprocess.PIPE, check=True).stdout)
    settings = [f"--set={name}={value}" for name, value in point.numbers.items()]
    lines = output_of(COMMAND, "run", made, f"--in={point.shape}", *settings)
    return [line.split(" = ")[1] for line in lines]


def run_as_c(path, point, count):
    """Under the flags that would spoil hardware arithmetic."""
    folder = path.parent
    output_of(COMMAND, "compile", path, "--emit", "c", "-o", folder / "shapes.c")
    (folder / "main.c").write_text(f"""
        #include <stdio.h>
        #include "shapes.c"
        int main(void) {{
            const int64_t point[] = {{{", ".join(map(str, point.numbers.values()))}}};
            const int64_t *x = (const int64_t[]){{{", ".join(map(str, [*point.shape, 0]))}}};
            const size_t rank = {len(point.shape)}, count = {len(point.numbers)};
            static int64_t out[shapes_words];
            int status = shapes(&x, &rank, 1, point, count, out, shapes_words, NULL);
            const int at[] = {{{", ".join(f"shapes_at_y{i}" for i in range(count))}}};
            for (int i = 0; i < {count} && status == 0; i++)
                printf("%lld\\n", (long long)out[at[i]]);
            return status;
        }}""")
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-ffast-math", "-ffp-contract=fast"]
    output_of(os.environ.get("CC", "cc"), *flags, folder / "main.c", "-o", folder / "main")
    return output_of(folder / "main")


def expect(form, cases, found, point):
    assert len(found) == len(cases), form
    wrong = [(*case, x) for case, x in zip(cases, found, strict=True) if str(case[1]) != x]
    assert not wrong, f"{form} at {point}: {sorted(wrong, key=lambda row: len(row[0]))[:3]}"


def expect_possible(cases, facts):
    """The algebra allows each value, under facts that hold where it was computed."""
    texts = [text for text, _ in cases]
    claims = zip(answers("bounds", texts, facts), answers("prove", texts, facts), strict=True)
    for (text, value), (bounds, truth) in zip(cases, claims, strict=True):
        if bounds.startswith("error"):
            assert truth == str(value) or truth.startswith(("depends", "unknown")), (text, facts)
        else:
            low, high = (float(x) if "inf" in x else int(x) for x in bounds.split())
            assert low <= value <= high, (text, facts)


def test_every_form_agrees_with_python_and_numpy(tmp_path):
    for seed in range(math.ceil(COUNT / BATCH)):
        # One call of `math.` makes a whole text Python source.
        rules, marker = (PYTHON_RULES, "math.floor(1) == 1") if seed % 4 == 3 else (RULES, "true")
        with np.errstate(all="ignore"):
            point, cases, failures = draw_batch(random.Random(seed), rules)
        texts = [text for text, _ in cases]
        values = [f"{name} = {value}" for name, value in point.numbers.items()]
        bound = ", ".join(["signed(k)", f"x = {point.shape}", *values])
        path = write_program(tmp_path / "all.dx", point, texts, marker)

        expect("evaluated", cases, answers("eval", texts, f"{bound}, {marker}"), point)
        simplified = answers("simplify", texts, f"signed(k), {marker}")
        expect("simplified", cases, answers("eval", simplified, bound), point)
        expect("compiled", cases, run_after("compile", path, point), point)
        expect("checked", cases, run_after("check", path, point), point)
        expect("as C", cases, run_as_c(path, point, len(cases)), point)
        box = [f"{x - seed % 7} <= {name} <= {x + 3}" for name, x in point.numbers.items()]
        expect_possible(cases, ", ".join(["signed(k)", *box, marker]))
        refusals = answers("eval", [f"{text} < 0" for text in failures], f"{bound}, {marker}")
        accepted = [x for x, line in zip(failures, refusals, strict=True) if "error" not in line]
        assert not accepted, point
