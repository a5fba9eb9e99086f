import copy
import ctypes
import json
import pickle
import shlex
import subprocess
import sysconfig
from pathlib import Path

import dimexpr
import numpy as np
import pytest

DATA = Path(__file__).parents[2] / "tests" / "data"
SOURCE = "input x: [b, 4]\nparam n\nrequire b > 1\noutput y = [b, n]\noutput wide = n > 4\n"


def test_anything_with_a_shape():
    half = dimexpr.compile("in0.d0 * in0.d1 // 2")
    for shape in (
        (3, 4),
        [3, 4],
        range(3, 5),
        np.zeros((3, 4)),
        (np.int8(3), 4),
        dimexpr.Layout((3, 4)),
    ):
        assert half(shape) == 6
    for shape in (3, "34", (3.0, 4), None):
        with pytest.raises(TypeError):
            half(shape)


def test_arguments_by_place_and_name():
    program = dimexpr.compile(SOURCE)
    expected = {"y": (2, 5), "wide": True}
    assert program((2, 4), 5) == program((2, 4), n=5) == program(n=5, x=(2, 4)) == expected
    assert program.run((2, 4), 5) == program.run(b=2, n=5) == ((2, 5), True)
    assert dimexpr.compile("n + 1").run(2) == (3,)
    assert repr(program) == "<Program (x, n) -> 2 outputs>"
    assert program.inputs == (("x", dimexpr.Type.LIST, 2, True, False, False),)
    assert [port.name for port in program.parameters + program.outputs] == ["n", "y", "wide"]
    for call in (program, program.run, program.accepts):
        for named, message in [
            ({}, "value for `n`"),
            ({"m": 1}, "no `m`"),
            ({"x": ()}, "two values"),
        ]:
            with pytest.raises(TypeError, match=message):
                call((2, 4), **named)
        with pytest.raises(dimexpr.Error):
            call((2, 4), 5, 6)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("1 // in0.d0", ZeroDivisionError),
        ("in0.d1 * in0.d1", OverflowError),
        ("in0.d5", ValueError),
        ("in0.d0 +", ValueError),
    ],
)
def test_errors_are_pythons_too(text, error):
    with pytest.raises(error) as caught:
        dimexpr.compile(text)((0, 2**40))
    assert isinstance(caught.value, dimexpr.Error)


def test_sizes_that_depend_on_data_may_be_left_out():
    program = dimexpr.compile(
        "input x: [n]\nrequire n > 1\nparam data u <= n\noutput y = [u, n]\noutput z = u"
    )
    assert program((5,)) == {"y": (None, 5), "z": None}
    assert program((5,), u=2) == {"y": (2, 5), "z": 2}
    assert program.accepts((5,)) and not program.accepts((1,)) and not program.accepts((5,), 6)


def test_a_rank_that_depends_on_data_is_none_until_it_is_given():
    program = dimexpr.compile(
        "input x\nparam data u\noutput y = x[1:] if u > 1 else x\noutput z = x[1:]"
    )
    assert program((3,)) == {"y": None, "z": ()}
    assert program((3,), u=0) == {"y": (3,), "z": ()}


def test_a_failed_guard_shows_its_line():
    with pytest.raises(ValueError) as caught:
        dimexpr.compile(SOURCE)((1, 4), n=1)
    assert caught.value.span.line == 3 and "require b > 1\n" in str(caught.value)


@pytest.mark.parametrize("model", sorted(DATA.glob("programs/*.dx")), ids=lambda path: path.stem)
def test_models(model):
    program = dimexpr.load(model)
    for row in model.with_suffix(".tsv").read_text().splitlines():
        arguments, expected = row.split("\t")
        inputs = [[int(size) for size in word.split("x")] for word in arguments.split()[1::2]]
        assert program.accepts(*inputs) == (expected != "error")
        if expected != "error":
            pairs = (output.split(" = ") for output in expected.split("; "))
            assert program(*inputs) == {name: tuple(json.loads(sizes)) for name, sizes in pairs}


def test_stored_forms(tmp_path):
    program = dimexpr.compile(SOURCE)
    program.save(tmp_path / "a.dxp")
    (tmp_path / "a.dx").write_bytes(b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode())
    same = [
        dimexpr.load(tmp_path / "a.dxp"),
        dimexpr.load(bytearray(program.to_bytes())),
        pickle.loads(pickle.dumps(program)),
        copy.deepcopy(program),
    ]
    assert {program, *same} == {program} and program != dimexpr.compile("1")
    assert program.to_bytes() in pickle.dumps(program)
    for other in (
        dimexpr.load(str(tmp_path / "a.dx")),
        dimexpr.Program(program.to_bytes(stripped=True)),
    ):
        assert other((2, 4), 3) == program((2, 4), 3)
    with pytest.raises(ValueError) as caught:
        dimexpr.Program(program.to_bytes()[:-1])
    assert caught.value.code is dimexpr.Code.FORMAT


def test_the_command_runs_what_python_saves(tmp_path):
    dimexpr.compile(SOURCE).save(tmp_path / "a.dxp")
    command = [
        Path(sysconfig.get_path("scripts"), "dimexpr"),
        *shlex.split("run a.dxp --in 2x4 --set n=3"),
    ]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "y = [2, 3]\nwide = false\n"


def test_emitted_c_builds(tmp_path):
    program = dimexpr.compile(SOURCE)
    (tmp_path / "a.c").write_text(program.emit_c("my_shapes"))
    subprocess.run(["cc", "-shared", "-fPIC", "a.c", "-o", "a.so"], cwd=tmp_path, check=True)
    assert hasattr(ctypes.CDLL(str(tmp_path / "a.so")), "my_shapes")
    with pytest.raises(ValueError, match="name"):
        program.emit_c("my shapes")
