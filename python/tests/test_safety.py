"""Memory, garbage collection and threads."""

import gc
import itertools
import math
import pickle
import signal
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import dimexpr
import pytest

MEGABYTE = 2**20

# Eleven pigeons do not fit in ten holes, which a search finds only by trying every order.
PIGEONS = "abcdefghijk"
HARD = " or ".join(
    [f"{a} > 9" for a in PIGEONS] + [f"{a} == {b}" for a, b in itertools.combinations(PIGEONS, 2)]
)


def litter(n, count=40_000):
    """Makes several megabytes of nodes that nothing holds."""
    for step in range(count):
        (n + step) * (n - step)


def test_a_long_loop_holds_no_more_memory(scope, n):
    scope.assume(n < 9)
    x = scope.tensor(3, (4, 5))
    scope.map_inputs([x])
    kept = [n * step for step in range(100)]
    litter(n)
    assert scope.memory_used < 2 * MEGABYTE
    assert scope.bounds(kept[-1]) == (0, 792) and int(x[1]) == 5
    assert str(scope.mapped(x[0])) == "in0.d0"


def test_nor_does_one_inside_branches(scope, n):
    with scope.branch(n < 9):
        with scope.branch(n > 3):
            litter(n)
            inner = n + 1
            assert scope.bounds(inner) == (5, 9)
            assert scope.memory_used < 3 * MEGABYTE
            with pytest.raises(ValueError, match="inside a branch"):
                scope.map_inputs([scope.tensor(1)])
        litter(n)
        assert scope.bounds(inner) == (1, 9)
    assert scope.guards == [] and str(inner) == "n + 1"


def test_a_long_live_chain_is_seldom_copied(scope):
    layer = dimexpr.Scope("input x: [a, b]\noutput y = [a + 1, b]")
    y, sizes = scope.add_input("x", ["n", "m"]), []
    for _ in range(8000):
        y = scope.inline(layer, y)["y"]
        sizes.append(scope.memory_used)
    assert sum(after < before for before, after in itertools.pairwise(sizes)) < 30


def test_a_growing_expression_stays_in_its_scope():
    e, homes = dimexpr.parse("h"), []
    for step in range(3000):
        e = pickle.loads(pickle.dumps(dimexpr.parse(f"p{step % 50}"))) + e
        e = math.floor(Fraction(2, 3) * e) + step
        homes.append(e.scope)
    assert len(set(homes[200:])) == 1


def test_ctrl_c_ends_a_long_proof(scope):
    hard = scope.parse(HARD)
    scope.budget = 2**62
    seen = []

    def interrupt(number, frame):
        with pytest.raises(dimexpr.Error, match="handler"):
            scope.assume("a == 1")
        seen.append(number)
        if len(seen) == 3:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    usual = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
        with pytest.raises(KeyboardInterrupt) as caught:
            scope.prove(hard)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)
    assert caught.traceback[-2].name == "prove"
    assert scope.guards == [] and scope.proves("a >= 0")


def test_nothing_leaks():
    def work():
        scope = dimexpr.Scope()
        n = scope.symbol("n")
        scope.add_output("y", dimexpr.reshape((n, 6), (-1, 3)))
        scope.prove(n > 3)
        pickle.loads(pickle.dumps(scope.compile()))(n=2)
        dimexpr.Extent(["a"], [3]).region.ranks()
        with pytest.raises(ValueError):
            scope.parse("1 +")

    def blocks_after(count):
        for _ in range(count):
            work()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(50)
    assert blocks_after(500) - before < 250


def test_an_expression_keeps_its_scope_and_a_cycle_is_freed():
    scope = dimexpr.Scope()
    e = scope.own = scope.symbol("n") + 1
    watcher = weakref.ref(scope)
    del scope
    gc.collect()
    assert e > 0
    del e
    gc.collect()
    assert watcher() is None


def test_threads_share_a_scope_and_a_program(scope, n):
    program = dimexpr.compile("in0.d0 * 2")
    scope.symbol("m")

    class Yielding:
        def __index__(self):
            litter(n, 50)
            return 1

    def work(number):
        for step in range(150):
            assert dimexpr.broadcast((n + number, Yielding()), (step,))[1] == step
            assert scope.simplify(n + number - n).value == number
            assert (n * 2).evaluate(n=Yielding(), m=Yielding()) == 2
            assert (n + 1).evaluate(n=number) == number + 1
            assert program((step,)) == 2 * step
            with pytest.raises(TypeError):
                (n > 0) * 2

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_objects_that_were_never_initialised(n):
    with pytest.raises(TypeError):
        dimexpr.Expr()
    with pytest.raises(TypeError):
        n + dimexpr.Expr.__new__(dimexpr.Expr)
    with pytest.raises(TypeError):
        dimexpr.Scope.__new__(dimexpr.Scope).symbol("n")


def test_shutting_down_with_everything_alive():
    code = """if True:
        import dimexpr
        scope = dimexpr.Scope()
        scope.cycle = n = scope.symbol("n")
        branch = scope.branch(n > 3)
        branch.__enter__()
        program = scope.compile()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
