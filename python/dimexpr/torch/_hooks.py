"""Everything of PyTorch's that is replaced while dimexpr is enabled, and what else is relied on."""

from __future__ import annotations

import functools
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import sympy
import torch
from torch._subclasses._fake_tensor_utils import _PySymInputStub
from torch.fx.experimental import _config
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import (
    GuardOnDataDependentSymNode,
    ShapeEnv,
    uninteresting_files,
)

from . import _data_sizes, _sympy
from ._ledger import Ledger
from ._node import Node, StoredNode, as_stock, is_model_calling, may_guard, record, term_in
from ._sympy import Operation

__all__ = ["FIELDS_RELIED_ON", "HOOKS", "RELIED_ON", "ShapeEnv", "carrying_sizes"]

Stock = Callable[..., Any]

_SHAPES = "torch.fx.experimental.symbolic_shapes"
_CACHE = "torch._subclasses._fake_tensor_utils"

HOOKS: dict[str, Callable[[Stock], Any]] = {}
"""For each name, what makes its replacement from the stock function."""

RELIED_ON = (
    f"{_SHAPES}:ShapeEnv.evaluate_expr",
    f"{_SHAPES}:ShapeEnv.get_implications",
    f"{_SHAPES}:ShapeEnv.guard_or_defer_runtime_assert",
    f"{_SHAPES}:ShapeEnv._check_frozen",
    f"{_SHAPES}:ShapeEnv._get_sloc",
    f"{_SHAPES}:ShapeEnv._maybe_evaluate_static",
    f"{_SHAPES}:ShapeEnv._update_version_counter",
)
FIELDS_RELIED_ON = (
    "guards",
    "deferred_runtime_asserts",
    "num_deferred_runtime_asserts",
    "replacements",
    "var_to_range",
    "frozen",
    "should_record_events",
    "_translation_validation_enabled",
    "prefer_deferred_runtime_asserts_over_guards",
)

# A ledger outlives its block, so a later one can decompose what an earlier one exported.
_ledgers: weakref.WeakKeyDictionary[Any, Ledger] = weakref.WeakKeyDictionary()


def _replaces(path: str) -> Callable[[Stock], Stock]:
    """The function is given the stock one, and then that one's arguments."""

    def register(hook: Stock) -> Stock:
        def around(stock: Stock) -> Stock:
            @functools.wraps(stock)
            def replacement(*args: Any, **kwargs: Any) -> Any:
                return hook(stock, *args, **kwargs)

            return replacement

        HOOKS[path] = around
        return hook

    return register


@contextmanager
def carrying_sizes() -> Iterator[None]:
    """The changes that are not a replaced function."""
    # A guard's location is the nearest frame in any other file.
    ours = {str(path) for path in Path(__file__).parent.glob("*.py")}
    fields = "guards", "deferred_runtime_asserts"
    uninteresting_files().update(ours)
    for field in fields:
        setattr(ShapeEnv, field, _after_handing_over(field))
    Node.is_enabled = True
    try:
        yield
    finally:
        Node.is_enabled = False
        try:
            for ledger in list(_ledgers.values()):
                ledger.guards.hand_over()
        finally:
            for field in fields:
                delattr(ShapeEnv, field)
            uninteresting_files().difference_update(ours)


# Which sizes are ours


@_replaces(f"{_SHAPES}:ShapeEnv.create_symintnode")
def _create_size(stock: Stock, env: Any, *args: Any, **kwargs: Any) -> Any:
    made = stock(env, *args, **kwargs)
    is_watched = env.should_record_events or env._translation_validation_enabled  # to debug PyTorch
    if isinstance(made, torch.SymInt) and not is_watched:
        _ledger_of(env)
        made.node = _adopted(made.node) or made.node
    return made


def _ledger_of(env: Any) -> Ledger:
    if env not in _ledgers:
        _ledgers[env] = Ledger(env)
    return _ledgers[env]


def _adopted(node: Any) -> Node | None:
    if type(node) is Node:
        return node
    env = getattr(node, "shape_env", None)
    ledger = None if env is None else _ledgers.get(env)
    term = ledger and term_in(ledger, node)
    return Node(term, ledger, env) if ledger and term else None


# The cache of fake tensors


def _store(stock: Stock) -> Any:
    return staticmethod(lambda node: StoredNode(node) if type(node) is Node else stock(node))


HOOKS[f"{_CACHE}:_DeconstructedSymNode.from_node"] = _store


@_replaces(f"{_CACHE}:_CacheKeyState.convert_sym_int")
def _add_to_key(stock: Stock, state: Any, key: list[object], size: Any) -> None:
    """As the stock one, which walks the SymPy for its symbols each time."""
    node = size.node
    if type(node) is not Node or id(node) in state.sym_node_lookup or state.shape_env is None:
        stock(state, key, size)
        return
    state.sym_node_lookup[id(node)] = len(key)
    state.known_symbols.update(node.free_symbols())
    key.append(_PySymInputStub(size))


_kinds_that_survive: set[tuple[object, ...]] = set()


@_replaces("torch._subclasses.fake_tensor:FakeTensorMode._get_output_info_for_cache_entry")
def _describe_output(stock: Stock, mode: Any, *args: Any) -> Any:
    """PyTorch rebuilds each new output, to see that it gets the same dispatch keys.

    Those do not depend on the sizes, so once for each kind of tensor will do.
    """
    function, output = args[2], args[-1]
    if not isinstance(output, torch.Tensor) or not _has_our_layout(output):
        return stock(mode, *args)
    kind = (
        *(torch._C._dispatch_keys(output).raw_repr(), output.device, output.dtype),
        *(output.requires_grad, torch.is_inference_mode_enabled(), getattr(function, "is_view", 0)),
    )
    if kind in _kinds_that_survive:
        mode = SimpleNamespace(_output_from_cache_entry=lambda *_: output)
    description = stock(mode, *args)
    if description.metadata is not None:
        _kinds_that_survive.add(kind)
    return description


def _has_our_layout(tensor: Any) -> bool:
    if not tensor._has_symbolic_sizes_strides or tensor.layout is not torch.strided:
        return False
    numbers = *tensor.shape, *tensor.stride(), tensor.storage_offset()
    return all(type(number) is int or type(number.node) is Node for number in numbers)


# Branches


def _evaluate_or(stock: Stock) -> Stock:
    def evaluate_or(condition: Any, default: bool) -> Any:
        node = getattr(condition, "node", None)
        return node.hint if type(node) is Node and node.is_answered() else stock(condition, default)

    return evaluate_or


HOOKS[f"{_SHAPES}:_guard_or"] = _evaluate_or


def _test_layout(stock: Stock, sizes: Any, strides: Any, *args: Any, **kwargs: Any) -> Any:
    """Most tensors have the sizes and strides of an earlier one, whose guards stand."""
    numbers = [number if type(number) is int else number.node for number in (*sizes, *strides)]
    nodes: list[Any] = [number for number in numbers if type(number) is not int]
    if not nodes or not may_guard() or any(type(node) is not Node for node in nodes):
        return stock(sizes, strides, *args, **kwargs)
    terms = (number.replaced() if type(number) is Node else number for number in numbers)
    key = stock, _config.backed_size_oblivious, args, *kwargs.items(), *terms
    answers = nodes[0].ledger.layouts
    if key not in answers:
        answers[key] = stock(sizes, strides, *args, **kwargs)
    return answers[key]


_replaces("torch._prims_common:check_contiguous_sizes_strides")(_test_layout)
_replaces("torch._prims_common:are_strides_like_channels_last_or_false")(_test_layout)


@_replaces(f"{_SHAPES}:ShapeEnv.evaluate_sym_node")
def _evaluate(stock: Stock, env: Any, sym_node: Any, *args: Any, **kwargs: Any) -> Any:
    node = _adopted(sym_node)
    if node and (node.term.is_settled or not may_guard() or node.ledger.decide(node.term, env)):
        hint = node.term.hint
        return (sympy.true if hint else sympy.false) if type(hint) is bool else sympy.Integer(hint)
    return stock(env, sym_node, *args, **kwargs)


@_replaces(f"{_SHAPES}:_static_eval_sym_bool")
def _evaluate_statically(stock: Stock, condition: Any) -> Any:
    node = _adopted(condition.node)
    if node is None:
        return stock(condition)
    return node.term.hint if node.ledger.knows(node.term, node.shape_env) else None


@_replaces(f"{_SHAPES}:ShapeEnv._evaluate_expr")
def _evaluate_on_data(stock: Stock, env: Any, theirs: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return stock(env, theirs, *args, **kwargs)
    except GuardOnDataDependentSymNode as error:
        value = _data_sizes.settle(env, theirs, error)
    _ledger_of(env).guards.check_assumptions(env)
    return value


# Guards


def _after_handing_over(field: str) -> property:
    """Whoever reads a ShapeEnv's checks, as the caches of compiled code do, must see them all."""

    def read(env: Any) -> Any:
        if ledger := _ledgers.get(env):
            ledger.guards.hand_over()
        return vars(env)[field]

    def write(env: Any, checks: Any) -> None:
        vars(env)[field] = checks

    return property(read, write)


@_replaces(f"{_SHAPES}:ShapeEnv.produce_guards_verbose")
def _produce_guards(stock: Stock, env: Any, *args: Any, **kwargs: Any) -> Any:
    is_export = kwargs.get("equalities_inputs") is not None
    if is_export and env in _ledgers and kwargs.get("guards") is None:
        kwargs["guards"] = _ledgers[env].constraints(env)
    return stock(env, *args, **kwargs)


@_replaces(f"{_SHAPES}:ShapeEnv.get_pruned_guards")
def _guards_on_inputs(stock: Stock, env: Any, symints: Any) -> Any:
    guards = stock(env, symints)
    if env not in _ledgers:
        return guards
    symbols = {size.node.expr for size in symints if size.node.expr.is_Symbol}
    return guards + _ledgers[env].guards_on(symbols, env)


# SymInt's operators. The stock ones take several calls to reach the node, and do not show it
# who is asking.


def _caller(depth: int) -> str:
    return str(sys._getframe(depth + 1).f_globals.get("__name__"))


def _beside_floats(*sizes: Any) -> tuple[Any, ...]:
    """What is left to PyTorch needs stock's spelling. With data, the prover wants ours."""
    nodes = [size.node for size in sizes if type(size) is torch.SymInt]
    is_mixed = len(nodes) == len(sizes) and Node in map(type, nodes)
    # An FX trace records these very nodes, and calls again.
    if not is_mixed or get_proxy_mode() or any(node.hint is None for node in nodes):
        return sizes
    return sizes if all(map(_adopted, nodes)) else tuple(map(torch.SymInt, map(as_stock, nodes)))


def _join_conditions(stock: Stock, *conditions: Any) -> Any:
    """Beside a condition on data, PyTorch knows one of ours only by the spelling of its guard."""
    nodes = [each.node for each in conditions if type(each) is torch.SymBool]
    has_data = any(type(node) is SymNode and node.hint is None for node in nodes)
    if has_data and Node in map(type, nodes) and not get_proxy_mode():
        return stock(*map(torch.SymBool, map(as_stock, nodes)))
    return stock(*conditions)


_replaces("torch:SymBool.__and__")(_join_conditions)
_replaces("torch:SymBool.__or__")(_join_conditions)


def _operator(operation: Operation, is_reflected: bool, stock: Stock) -> Stock:
    sym_int, sym_bool = torch.SymInt, torch.SymBool
    is_division, is_maximum = operation in (_sympy.FLOORDIV, _sympy.MOD), operation is _sympy.MAX

    @functools.wraps(stock)
    def method(self: Any, other: Any) -> Any:
        node = self.node
        if type(node) is not Node:
            return stock(*_beside_floats(self, other))
        ledger = node.ledger
        if type(other) is int:
            # Through torch.sym_max, this module computes strides: see Node.sym_max.
            if other == 1 and is_maximum and _caller(2) == "torch._prims_common":
                return stock(self, other)
            theirs = ledger.terms.constant(other)
        else:
            theirs = node.term_of(other.node) if type(other) is sym_int else None
        if theirs is None:
            return stock(*_beside_floats(self, other))
        key = (operation, theirs, node.term) if is_reflected else (operation, node.term, theirs)
        term = ledger.terms.results.get(key) or ledger.terms.apply(*key)
        if term is None:
            return stock(self, other)
        if is_division and key[2].value is None and may_guard() and is_model_calling():
            ledger.require_divisor(key[2], node.shape_env)
        result = Node(term, ledger, node.shape_env)
        if mode := get_proxy_mode():
            if operation is _sympy.MUL and type(other) is int and other == 1:
                return self
            record(mode, operation, (other, self) if is_reflected else (self, other), result)
        return sym_bool(result) if result.pytype is bool else sym_int(result)

    return method


def _replace_operators() -> None:
    arithmetic = {"add": _sympy.ADD, "sub": _sympy.SUB, "mul": _sympy.MUL}
    arithmetic |= {"floordiv": _sympy.FLOORDIV, "mod": _sympy.MOD}
    comparisons = _sympy.EQ, _sympy.NE, _sympy.LT, _sympy.LE, _sympy.GT, _sympy.GE
    others = *comparisons, _sympy.MIN, _sympy.MAX
    for name, operation in (arithmetic | {each.name: each for each in others}).items():
        HOOKS[f"torch:SymInt.__{name}__"] = functools.partial(_operator, operation, False)
    for name, operation in arithmetic.items():
        HOOKS[f"torch:SymInt.__r{name}__"] = functools.partial(_operator, operation, True)


_replace_operators()
