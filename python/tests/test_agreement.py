"""Random texts over floats and integers, against Python and NumPy: evaluated, simplified, compiled
and as emitted C. DX_TEST_EXPRESSIONS sets how many, and DIMEXPR_COMMAND which command is tested."""

import math
import operator
import os
import random
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

COUNT = int(os.environ.get("DX_TEST_EXPRESSIONS", "2000"))
COMMAND = os.environ.get("DIMEXPR_COMMAND", str(Path(sys.executable).with_name("dimexpr")))
BATCH = 1000
DECIMALS = ["0.7", "0.1", "1.1", "2.3", "0.3333333333333333", "1e-3", "1e-42", "1e-310", "1e25"]
EXACT_DECIMALS = ["1.5", "0.5", "2.0", "3.0", "37.0", "0.125", "4097.0", "0.0", "1e6"]


class OutsideContractError(Exception):
    """Python's answer is not promised here."""


def checked(value):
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
    """An operator that meets its operands in the precision of the float among them."""

    def apply(*operands):
        kind = np.float32 if any(isinstance(x, np.float32) for x in operands) else float
        return function(*(as_float(x, kind) for x in operands))

    return apply


def rounded_power(base, exponent):
    """Correctly rounded, which a platform's `pow` is only nearly."""
    return type(base)(float(Fraction(float(base)) ** exponent))


def next_power_of_2(n):
    return 1 << (n - 1).bit_length() if n > 0 else 0


def ceil_log2(n):
    return (n - 1).bit_length() if math.log2(n) >= 0 else None


def small(function):
    return lambda a, b: function(a, b % 20)


# Each is a template, the kinds of its operands, and its value. An operand is an integer (i), a
# float (f), a float, fraction or integer (n), or a condition (c).
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
DIVISIONS = {"//": operator.floordiv, "%": operator.mod}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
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
        ("({1} if {0} else {2})", "cfn", lambda c, a, b: on_numbers(lambda *x: x[not c])(a, b)),
        ("(-{})", "f", operator.neg),
        ("abs({})", "f", abs),
        ("float({})", "n", as_float),
        *[("float32({})", "n", lambda x: as_float(x, np.float32))] * 2,
        ("IntTrueDiv({}, {})", "ii", lambda a, b: as_float(a) / as_float(b)),
        ("sqrt({})", "n", lambda x: math.sqrt(as_float(x))),
        ("({} ** 0.5)", "n", lambda x: math.sqrt(as_float(x))),
        *((f"({{}} ** {k})", "f", lambda x, k=k: rounded_power(x, k)) for k in (2, 5, -3)),
    ],
    "c": [
        *((f"({{}} {sign} {{}})", "fn", on_numbers(f)) for sign, f in COMPARISONS.items()),
        ("({} < {})", "ii", operator.lt),
        ("({} == {})", "cc", operator.eq),
    ],
}


class NoValueError(Exception):
    """The text of an operation that has no value."""


def generate(rng, kind, depth, point):
    """A text and its value."""
    kind = rng.choice("iiiffq") if kind == "n" else kind
    if kind == "i" and (depth <= 0 or rng.random() < 0.3):
        constant = rng.choice([1, 2, 3, 7, 16, 37, rng.randrange(1000)])
        return rng.choice([*point.items(), (str(constant), constant)])
    if kind == "f" and (depth <= 0 or rng.random() < 0.2):
        text = rng.choice([*DECIMALS, *EXACT_DECIMALS * 2, repr(rng.uniform(0, 4))])
        return text, float(text)
    template, kinds, function = rng.choice(RULES[kind] if depth > 0 else RULES[kind][:5])
    texts, values = zip(*(generate(rng, k, depth - 1, point) for k in kinds), strict=True)
    text = template.format(*texts)
    try:
        return text, checked(function(*values))
    except (ArithmeticError, ValueError):
        raise NoValueError(text) from None


def draw_batch(rng):
    """A point, the texts that have values there, with those, and operations that have none."""
    sizes = [rng.getrandbits(rng.choice([3, 7, 10, 12, 26, 40])) for _ in range(6)]
    point = dict(zip("abcde", sizes, strict=False)) | {"k": -sizes[5]}
    cases, failures = [], []
    while len(cases) < BATCH:
        try:
            text, value = generate(rng, rng.choice("iiic"), rng.randint(2, 4), point)
            if text not in point and not text.isdigit():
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
    lines = "".join(f"{text} given {clauses}\n" for text in texts)
    done = subprocess.run(
        [COMMAND, verb, "-"], input=lines, capture_output=True, text=True, check=False
    )
    return [{"true": "1", "false": "0"}.get(line, line) for line in done.stdout.splitlines()]


def write_program(path, point, texts):
    declarations = [f"param {'signed ' * (name == 'k')}{name}\n" for name in point]
    path.write_text("".join(declarations + [f"output y{i} = {x}\n" for i, x in enumerate(texts)]))
    return path


def run_compiled(folder, point, texts):
    output_of(
        COMMAND, "compile", write_program(folder / "all.dx", point, texts), "-o", folder / "all.dxp"
    )
    settings = [f"--set={name}={value}" for name, value in point.items()]
    return [
        line.split(" = ")[1] for line in output_of(COMMAND, "run", folder / "all.dxp", *settings)
    ]


def run_as_c(folder, point, texts):
    """Under the flags that would spoil hardware arithmetic."""
    path = write_program(folder / "all.dx", point, texts)
    output_of(COMMAND, "compile", path, "--emit", "c", "-o", folder / "shapes.c")
    (folder / "main.c").write_text(f"""
        #include <stdio.h>
        #include "shapes.c"
        int main(void) {{
            const int64_t point[] = {{{", ".join(map(str, point.values()))}}};
            static int64_t out[shapes_words];
            int status = shapes(NULL, NULL, 0, point, {len(point)}, out, shapes_words, NULL);
            const int at[] = {{{", ".join(f"shapes_at_y{i}" for i in range(len(texts)))}}};
            for (int i = 0; i < {len(texts)} && status == 0; i++)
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


def test_every_form_agrees_with_python_and_numpy(tmp_path):
    for seed in range(math.ceil(COUNT / BATCH)):
        with np.errstate(all="ignore"):
            point, cases, failures = draw_batch(random.Random(seed))
        texts = [text for text, _ in cases]
        bound = ", ".join(["signed(k)", *(f"{name} = {value}" for name, value in point.items())])

        expect("evaluated", cases, answers("eval", texts, bound), point)
        simplified = answers("simplify", texts, "signed(k)")
        expect("simplified", cases, answers("eval", simplified, bound), point)
        expect("compiled", cases, run_compiled(tmp_path, point, texts), point)
        expect("as C", cases, run_as_c(tmp_path, point, texts), point)
        refusals = answers("eval", [f"{text} < 0" for text in failures], bound)
        accepted = [x for x, line in zip(failures, refusals, strict=True) if "error" not in line]
        assert not accepted, point
