"""The operators outside ONNX's own domain, against ONNX Runtime itself."""

import re
import warnings

import dimexpr
import dimexpr.onnx
import pytest
from onnx_nodes import (
    REFUSALS,
    ROOT,
    TABLE,
    TYPES,
    Node,
    Operand,
    fits,
    infer,
    infer_with,
    run,
    runtime,
    variations,
)

from onnx import ValueInfoProto, helper

MANUAL = (ROOT / "docs" / "onnx-operators.md").read_text(encoding="utf-8")
ROWS = [
    (*line.split("\t"), "")[:3]
    for line in TABLE.read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
CPU_OPERATORS = {
    (kernel.domain, kernel.op_name)
    for kernel in runtime.get_all_opkernel_def()
    if kernel.provider == "CPUExecutionProvider"
}


def name_of(call):
    domain, _, name = call.split("(")[0].rpartition(".")
    return domain, name


def shown(outputs):
    def sizes(shape):
        return ",".join("?" if size is None else str(size) for size in shape)

    return "; ".join(
        "seq" if shape is None else f"{TYPES[type_]}[{sizes(shape)}]" for type_, shape in outputs
    )


def outcome(action, refusals):
    try:
        return action()
    except refusals:
        return None


def compare(node, kind, differences):
    """Says whether both refuse the node."""
    symbolic, constant = (
        outcome(lambda way=way: infer(node, is_symbolic=way), dimexpr.Error)
        for way in (True, False)
    )
    assert (symbolic is None) == (constant is None), node
    if symbolic is None and kind in differences.get("stricter", ()):
        return False
    theirs = outcome(lambda: run(node), REFUSALS)
    if symbolic is None:
        assert theirs is None, f"only ONNX Runtime accepts {node}"
    elif theirs is None:
        assert kind in differences.get("laxer", ()), f"only ONNX Runtime refuses {node}"
        assert not symbolic[1], f"nothing says that {node} was not checked"
    else:
        assert fits(symbolic[0], theirs), node
        assert fits(constant[0], theirs), node
    return symbolic is None


def agrees_at_unknown_rank(node):
    """With no declared ranks it gives the same shapes, where it gives any."""
    bare = node.with_each(
        lambda operand: operand if operand.values else Operand(operand.type, None)
    )
    ours, _ = infer_with(bare, node)
    return all(
        shape is None or fits([(type_, shape)], [theirs])
        for (type_, shape), theirs in zip(ours, run(node), strict=True)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("call", "outputs", "notes"),
    [pytest.param(*row, id=name_of(row[0])[1]) for row in ROWS if not row[2].startswith("not run")],
)
def test_a_row_and_its_variations_agree_with_onnx_runtime(call, outputs, notes):
    if name_of(call) not in CPU_OPERATORS:
        assert name_of(call)[0] == "com.microsoft.nchwc"
        pytest.skip("this processor has no blocks of channels")
    node = Node.parse(call, outputs.count(";") + 1)
    if outputs.startswith("error: "):
        assert compare(node, "", {})
        return
    differences = {way: kinds.split() for way, kinds in re.findall(r"(\w+): ([^;]+)", notes)}
    assert shown(infer(node, is_symbolic=False)[0]) == outputs
    assert fits(infer(node, is_symbolic=True)[0], run(node))
    assert agrees_at_unknown_rank(node)
    for kind, other in dict.fromkeys(variations(node)):
        compare(other, kind, differences)


def has_rule(domain, name):
    node = helper.make_node(name, [], ["y"], domain=domain)
    graph = helper.make_graph([node], "bare", [], [ValueInfoProto(name="y")])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        outcome(lambda: dimexpr.onnx.infer_shapes(helper.make_model(graph)), dimexpr.Error)
    return not any("there is no rule" in str(warning.message) for warning in caught)


def listed_under(heading):
    """The operators in the table of a section, whose rows start with a domain and some names."""
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return {
        ("" if domain == "ai.onnx" else domain, name)
        for domain, names in re.findall(r"(?m)^\| `([\w.]+)` \| ([\w, ]+) \|", section)
        for name in names.split(", ")
    }


def test_each_cpu_operator_has_a_rule_or_is_listed_as_left_out():
    left_out = listed_under("Left out")
    assert left_out
    assert [operator for operator in left_out if has_rule(*operator)] == []
    assert [operator for operator in CPU_OPERATORS - left_out if not has_rule(*operator)] == []


def test_the_manual_lists_the_rows_and_says_which_were_run():
    were_run = {name_of(call) for call, _, notes in ROWS if not notes.startswith("not run")}
    assert listed_under("Run against ONNX Runtime") == were_run
    assert listed_under("Not run") == {name_of(call) for call, _, _ in ROWS} - were_run


def test_each_operator_of_the_tables_has_a_row():
    rules = ROOT / "src" / "onnx" / "rules"
    tables = "".join(
        (rules / f"{stem}_operators.c").read_text(encoding="utf-8") for stem in ("microsoft", "ml")
    )
    names = re.findall(r'(?m)^    \{"(\w+)",', tables)
    assert sorted(names) == sorted(name for _, name in {name_of(row[0]) for row in ROWS})
