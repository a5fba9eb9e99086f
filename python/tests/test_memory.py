import itertools
import random

import dimexpr
import pytest
from dimexpr import memory


def test_nbytes():
    scope = dimexpr.Scope()
    n = scope.symbol("n")
    assert scope.evaluate(memory.nbytes((n, 3), 4), n=5) == 60
    with pytest.raises(dimexpr.Error, match="element size -1"):
        memory.nbytes((n,), -1)


def test_offsets_go_by_key_or_index():
    scope = dimexpr.Scope()
    buffers = {"a": ("n", 0, 1), "b": memory.Buffer("2 * n", 1, 2), "c": ("n", 2, 3)}
    plan = memory.plan(scope, buffers, alignment=1)
    assert scope.proves_equal(plan.arena, "3 * n")
    assert list(plan.offsets) == ["a", "b", "c"]
    assert list(memory.plan(scope, iter(buffers.values())).offsets) == [0, 1, 2]
    assert memory.plan(scope, []).arena.value == 0


def test_live_buffers_do_not_overlap():
    rng, scope = random.Random(0), dimexpr.Scope()
    texts = ["n", "n * m", "3 * m + 1", "100"]
    buffers = [memory.Buffer(rng.choice(texts), i, i + rng.randrange(5)) for i in range(40)]
    plan = memory.plan(scope, buffers)
    scope.add_output("arena", plan.arena)
    for index, offset in plan.offsets.items():
        scope.add_output(f"at{index}", offset)
        scope.add_output(f"end{index}", offset + scope.parse(buffers[index].bytes))
    program = scope.compile()
    for n, m in itertools.product((0, 1, 77, 2**28), repeat=2):
        got = program(n=n, m=m)
        for i, j in itertools.combinations(range(40), 2):
            is_apart = min(got[f"end{i}"], got[f"end{j}"]) <= max(got[f"at{i}"], got[f"at{j}"])
            assert is_apart or buffers[i].last < buffers[j].first
        assert max(got.values()) == got["arena"]
    with pytest.raises(dimexpr.Error, match="overflow"):
        program(n=2**31, m=2**31)


def test_data_takes_its_bound_or_has_no_place():
    scope = dimexpr.Scope()
    found, text = scope.add_data_size("found", high="n"), scope.add_data_size("text")
    plan = memory.plan(scope, [(8 * found, 0, 1), (text, 0, 1)], alignment=8)
    assert scope.evaluate(plan.arena, n=5) == 40
    assert plan.offsets[1] is None


def test_peaks_follow_the_typical_sizes():
    scope = dimexpr.Scope()
    buffers = [("100 * n", 0, 0), ("n * n", 1, 1)]
    assert {peak.step for peak in memory.peaks(scope, buffers)} == {0, 1}
    for typical, step in [(5, 0), ((200, 900), 1)]:
        (peak,) = memory.peaks(scope, buffers, alignment=1, typical={"n": typical})
        assert (peak.step, peak.share) == (step, 1.0)
        assert scope.proves_equal(peak.bytes, buffers[step][0])


@pytest.mark.parametrize(
    ("buffer", "options", "message"),
    [
        (("n", 2, 1), {}, "buffer 0 ends at step 1, before it starts at step 2"),
        (("n", -1, 1), {}, "buffer 0 has the step -1"),
        (("n", 0, 2**32), {}, "buffer 0 has the step 4294967296"),
        ((-4, 0, 1), {}, "the bytes of a buffer"),
        (("n", 0, 1), {"alignment": 0}, "the alignment is 0"),
        (("n", 0, 1), {"typical": {"n": (9, 3)}}, "from 9 to 3, is empty"),
        (("n", 0, 1), {"typical": {"mistyped": 3}}, "`mistyped` is given a typical range"),
    ],
)
def test_refusals(buffer, options, message):
    with pytest.raises(dimexpr.Error, match=message):
        memory.plan(dimexpr.Scope(), [buffer], **options)
