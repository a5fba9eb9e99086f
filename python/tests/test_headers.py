"""The package keeps up with the C headers."""

import re
from pathlib import Path

import dimexpr
import pytest

ROOT = Path(__file__).parents[2]


def code_of(pattern):
    text = "".join(path.read_text() for path in sorted(ROOT.glob(pattern)))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)


HEADERS = code_of("include/dimexpr/*.h")

NOT_BOUND = {
    "a scope's context is never seen, and frees what Python no longer holds": "context_reset "
    "scope_context",
    "a key lasts only in one context, and a scope moves between several": "key",
    "an exception takes a note, or a cause": "name_operation",
    "tuples compare, hash and grow": "dims_equal dims_compare dims_hash dims_append dims_read "
    "layout_equal layout_compare layout_hash extent_equal point_equal region_equal",
    "`None in shape` and `0 in shape`": "dims_is_dynamic dims_is_empty",
    "the shape functions take plain tuples too": "dims_coordinates",
    "`print_shared`, for each part": "print_query",
    "`upper_bound_without` with no sizes": "upper_bound",
    "`evaluate_at` needs no value for what an expression does not use": "evaluate",
    "`parse_redeclaring` with no inputs": "parse_statements",
    "`window_padded` takes the word": "window_same",
    "they serve a host that keeps trees of its own": "build canonical parse_alone",
    "a tuple is a list": "constant_list axes_of",
    "`&`, `|` and `~` are the bitwise builders, which take conditions too": "and or not",
    "a call takes keywords and gives a dict": "find_input find_parameter find_output",
    "a port's offset says where its value is": "output_value",
    "the shapes are a mapping": "onnx_find_tensor onnx_input_name",
    "a model is borrowed, and is saved as bytes": "onnx_load onnx_save",
    "a model's plan has its buffers too": "onnx_find_buffers",
    "only the command prints nodes and writes files": "onnx_describe_node onnx_external_files",
    "the form for several axes is bound": "squeeze unsqueeze",
    "`Region.index` calls `at` for each": "region_at_each",
}


def test_every_function_is_bound_or_has_a_reason():
    public = set(re.findall(r"DX_API [^;(#]*\bdx_(\w+)\(", HEADERS))
    bound = set(re.findall(r"\bdx_(\w+)", code_of("python/binding/*")))
    assert public - bound == {name for names in NOT_BOUND.values() for name in names.split()}


def test_the_package_uses_all_that_is_bound():
    bound = re.findall(r'bind\.(?:function|method|question)\("(\w+)"', code_of("python/binding/*"))
    package = "".join(path.read_text() for path in ROOT.glob("python/dimexpr/*.py"))
    assert set(bound) - set(re.findall(r"\b_core\.(\w+)", package)) == set()


@pytest.mark.parametrize(
    ("ours", "theirs", "prefix"),
    [
        (dimexpr.Kind, "dx_kind", "KIND_"),
        (dimexpr.Type, "dx_type", "TYPE_"),
        (dimexpr.Precision, "dx_precision", "PRECISION_"),
        (dimexpr.Code, "dx_status", "ERROR_"),
        (dimexpr.Rule, "dx_layout_rule", "LAYOUT_"),
    ],
)
def test_enumerations(ours, theirs, prefix):
    body = re.search(rf"enum {theirs} {{(.*?)}}", HEADERS, re.DOTALL)[1]
    members = re.findall(rf"DX_(?:{prefix})?(\w+) = (\d+)", body)
    expected = {name: int(number) for name, number in members if name not in ("INVALID", "OK")}
    assert {member.name: member.value for member in ours} == expected
