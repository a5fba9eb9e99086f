"""A SymNode whose arithmetic is dimexpr's."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, ClassVar

import torch
from torch._subclasses._fake_tensor_utils import _DeconstructedSymNode
from torch.fx.experimental import _config
from torch.fx.experimental.proxy_tensor import _compute_proxy, get_proxy_mode, get_proxy_slot
from torch.fx.experimental.sym_node import SymNode, wrap_node
from torch.fx.experimental.symbolic_shapes import TLS

from . import _sympy
from ._guards import is_deferring
from ._ledger import Ledger
from ._sympy import Operation
from ._terms import Term

_LONGEST_CHAIN = 32  # of FX nodes that are yet to be made, since making them recurses
_GO_BETWEENS = "torch", "torch.fx.experimental.symbolic_shapes"
_FOR_THE_MODEL = "torch._dynamo.utils", "torch._dynamo.variables.tensor"  # compute, and branch


class _PendingProxy:
    """The FX node of a size, made only if something uses it. Most sizes are only compared."""

    def __init__(self, tracer: Any, operation: Operation, operands: Any, result: Node) -> None:
        self._arguments = tracer, operation.compute, operands, wrap_node(result)
        self._proxy = None
        self._chain = 1
        for operand in operands:
            slot = None if isinstance(operand, int) else get_proxy_slot(operand, tracer, None)
            if type(slot) is _PendingProxy:
                self._chain = max(self._chain, slot._chain + 1)
            elif slot is not None:
                slot.force()  # reads a tensor's size, before an operator can change that in place
        if self._chain > _LONGEST_CHAIN:
            self.force()

    def force(self) -> Any:
        if self._proxy is None:
            self._proxy, self._chain = _compute_proxy(*self._arguments), 0
        return self._proxy


def record(mode: Any, operation: Operation, operands: tuple[Any, ...], result: Node) -> None:
    """Tells an FX trace how a node is computed."""
    pending = _PendingProxy(mode.tracer, operation, operands, result)
    mode.tracer.symnode_tracker.sym_node_dict[result] = pending


def _method(operation: Operation) -> Callable[..., Any]:
    """A method of SymNode. Operands that have no term go to the stock one."""
    stock = getattr(SymNode, operation.name)

    def method(self: Node, *others: Any) -> Any:
        term = None
        if self.is_enabled:
            terms = [self.term_of(other) for other in others]
            key = operation, self.term, *terms
            term = self.ledger.terms.results.get(key)
            if term is None and None not in terms:
                term = self.ledger.terms.apply(*key)  # type: ignore[arg-type]
        if term is None:
            return stock(self, *others)
        result = Node(term, self.ledger, self.shape_env)
        if mode := get_proxy_mode():
            if operation is _sympy.MUL and 1 in (self.constant, others[0].constant):
                return others[0] if self.constant == 1 else self
            record(mode, operation, tuple(map(wrap_node, (self, *others))), result)
        return result

    return method


def _into_floats(stock: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch's `floor` adds a guard for each division inside it, so it must see stock's."""

    def method(*nodes: Any) -> Any:
        if get_proxy_mode():  # which records these nodes, and calls again
            return stock(*nodes)
        return stock(*map(as_stock, nodes))

    return method


class Node(SymNode):  # type: ignore[misc]
    """An integer or a condition that has an example. Its SymPy is built only if that is read."""

    is_enabled: ClassVar[bool] = False  # or else PyTorch does its own arithmetic, on these too
    constant: int | None = None
    fx_node = False
    _expr_ver, _expr_cache = -1, None

    def __init__(self, term: Term, ledger: Ledger, shape_env: Any) -> None:
        self.term, self.ledger, self.shape_env = term, ledger, shape_env
        self._hint = term.hint
        self.pytype = type(term.hint)

    # Arithmetic

    add, sub, mul, neg = map(_method, (_sympy.ADD, _sympy.SUB, _sympy.MUL, _sympy.NEG))
    int_floordiv, mod = map(_method, (_sympy.FLOORDIV, _sympy.MOD))
    sym_min, _maximum = map(_method, (_sympy.MIN, _sympy.MAX))
    eq, ne, lt, le = map(_method, (_sympy.EQ, _sympy.NE, _sympy.LT, _sympy.LE))
    gt, ge = map(_method, (_sympy.GT, _sympy.GE))
    and_, or_, sym_not = map(_method, (_sympy.AND, _sympy.OR, _sympy.NOT))
    sym_float, int_truediv = map(_into_floats, (SymNode.sym_float, SymNode.int_truediv))

    def sym_max(self, other: Any) -> Any:
        """For PyTorch's operators, which multiply `max(1, size)` up to strides.

        `torch.cond` matches those with plain products by their spelling. They differ only for an
        empty tensor, whose strides mean nothing. A model's own `sym_max` does not come here.
        """
        if self.is_enabled and type(other) is Node:
            for size, one in ((self, other), (other, self)):
                if one.constant == 1 and size.ledger.is_positive_unless_empty(size.term):
                    return size
        return self._maximum(other)

    def sym_sum(self, args: list[Any]) -> Any:
        """As `cat` adds its sizes. FX records it as one operation."""
        if get_proxy_mode() or not self.is_enabled or not all(map(self.term_of, args)):
            return super().sym_sum(args)
        return functools.reduce(lambda total, node: total.add(node), args, self.wrap_int(0))

    def term_of(self, other: Any) -> Term | None:
        if type(other) is Node and other.ledger is self.ledger:
            return other.term
        return (
            term_in(self.ledger, other)
            if getattr(other, "shape_env", None) is self.shape_env
            else None
        )

    def _wrap(self, value: int) -> Any:
        term = self.ledger.terms.constant(value) if self.is_enabled else None
        if term is None:
            return None
        node = Node(term, self.ledger, self.shape_env)
        node.constant = value
        return node

    def wrap_int(self, num: int) -> Any:
        return (type(num) is int and self._wrap(num)) or super().wrap_int(num)

    def wrap_bool(self, num: bool) -> Any:
        return (type(num) is bool and self._wrap(num)) or super().wrap_bool(num)

    # What PyTorch reads

    @property
    def _expr(self) -> Any:
        """An input's own symbol is wanted here, even once that is replaced."""
        return self.expr if self.term.operation else self.term.sympy

    @property
    def expr(self) -> Any:
        return self.ledger.terms.for_pytorch(self.term, self.shape_env)

    def as_written(self) -> Any:
        """The node that stock PyTorch would have."""
        written = self.ledger.terms.as_written(self.term, self.shape_env)
        return SymNode(written, self.shape_env, self.pytype, self._hint, self.constant)

    def replaced(self) -> Term:
        env, terms = self.shape_env, self.ledger.terms
        return terms.replaced(self.term, env) if env.replacements or terms.age else self.term

    def maybe_as_int(self) -> int | None:
        return self.replaced().value

    def free_symbols(self) -> Any:
        term = self.replaced()
        if term.free_symbols is None:
            term.free_symbols = self.expr.free_symbols
        return term.free_symbols

    def _value_eq(self, other: Any) -> bool:
        return type(other) is Node and self.replaced() is other.replaced()

    def _value_hash(self) -> int:
        return id(self.replaced())

    def __reduce__(self) -> tuple[object, ...]:
        """A copy or a pickle is a stock node."""
        self.ledger.guards.hand_over()
        return SymNode, (self.expr, self.shape_env, self.pytype, self._hint, self.constant)

    # Branches

    def guard_bool(self, file: str = "", line: int = 0) -> Any:
        answer = self._hint if self.term.is_settled else super().guard_bool(file, line)
        if self.term.is_loose and not file and is_model_calling():  # C++ gives its file
            self.ledger.has_loose_branch = True
        return answer

    bool_ = guard_bool

    def guard_or_false(self, file: str, line: int) -> Any:
        return self._hint if self.is_answered() else super().guard_or_false(file, line)

    def guard_or_true(self, file: str, line: int) -> Any:
        return self._hint if self.is_answered() else super().guard_or_true(file, line)

    def is_answered(self) -> bool:
        term = self.term
        return term.is_known or (term.is_settled and not _config.backed_size_oblivious)

    def statically_known_true(self, file: str, line: int) -> Any:
        """C++ asks this to leave a slice out of the graph, which an export may run unguarded."""
        if not self.is_enabled:
            return super().statically_known_true(file, line)
        if torch.compiler.is_exporting():
            return self._hint and self.ledger.is_identity(self.replaced())
        return self._hint and self.ledger.knows(self.term, self.shape_env)

    def expect_true(self, file: str, line: int) -> Any:
        if self.term.is_settled:
            return self._hint
        env = self.shape_env
        if not env.prefer_deferred_runtime_asserts_over_guards:
            return self.guard_bool(file, line)
        if self.is_enabled and self._hint and may_guard() and is_deferring(env):
            return self.ledger.decide(self.term, env, is_check=True)
        # PyTorch's range solver trips over a spelling that SymPy would have evaluated.
        return env.guard_or_defer_runtime_assert(self.as_written().expr, f"{file}:{line}")


def as_stock(node: Any) -> Any:
    return node.as_written() if type(node) is Node else node


def is_model_calling() -> bool:
    """Whether the operation at hand runs in eager mode too, since the model asked for it."""
    frame: Any = sys._getframe(2)
    while (module := str(frame.f_globals.get("__name__"))) in _GO_BETWEENS:
        frame = frame.f_back
    return not module.startswith("torch.") or module in _FOR_THE_MODEL


def may_guard() -> bool:
    return not getattr(TLS, "suppress_guards", False)


def term_in(ledger: Ledger, node: Any) -> Term | None:
    """The term for a stock node of the ledger's ShapeEnv, if it can have one."""
    if type(node) is not SymNode or type(node.hint) not in (int, bool):
        return None
    term = ledger.terms.from_sympy(node._expr)
    return term if term and (term.hint, type(term.hint)) == (node.hint, type(node.hint)) else None


class StoredNode(_DeconstructedSymNode):  # type: ignore[misc]
    """A Node in the cache of fake tensors, which would keep only its SymPy."""

    def __init__(self, node: Node) -> None:
        object.__setattr__(self, "_node", node)

    def extract(self, shape_env: Any) -> Any:
        node = self._node
        if not Node.is_enabled or shape_env is not node.shape_env:
            return self._as_stock().extract(shape_env)
        copy = Node(node.term, node.ledger, shape_env)
        copy.constant = node.constant
        return copy

    def _as_stock(self) -> Any:
        node = self._node
        return _DeconstructedSymNode(node._expr, node.pytype, node.hint, node.constant, False)

    def __repr__(self) -> str:
        return repr(self._as_stock())

    __str__ = __repr__

    def __reduce__(self) -> Any:
        return self._as_stock().__reduce_ex__(2)
