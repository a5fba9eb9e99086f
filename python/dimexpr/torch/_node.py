"""A SymNode whose arithmetic is dimexpr's, and the hooks that put it in PyTorch's hands."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch.fx.experimental import _config
from torch.fx.experimental.proxy_tensor import get_proxy_mode, handle_sym_dispatch
from torch.fx.experimental.sym_node import METHOD_TO_OPERATOR, SymNode, to_node, wrap_node
from torch.fx.experimental.symbolic_shapes import TLS

from .. import _core
from .._expr import Expr
from ._ledger import Ledger, Term

Stock = Callable[..., Any]


def _operation(name: str, make: Callable[..., Expr], pytype: type) -> Callable[..., Any]:
    """A method of SymNode, on operands of one type. Any others go to the stock one."""
    stock, compute = getattr(SymNode, name), METHOD_TO_OPERATOR[name.rstrip("_")]

    def method(self: Node, *others: Any) -> Any:
        ledger = self.ledger
        if not ledger.is_open:
            return stock(self, *others)
        # FX records the operation, and then calls this again with the mode off.
        if get_proxy_mode():
            operands = tuple(wrap_node(node) for node in (self, *others))
            return to_node(self, handle_sym_dispatch(compute, operands, {}))
        key: tuple[Any, ...] = (name, self.term, *[self.term_of(other) for other in others])
        if key not in ledger.results:
            terms = key[1:]
            if not all(term and type(term.hint) is pytype for term in terms):
                return stock(self, *others)
            hint = compute(*(term.hint for term in terms))
            ledger.results[key] = ledger.apply(make, hint, *terms)
        result = ledger.results[key]
        return Node(result, ledger, self.shape_env) if result else stock(self, *others)

    return method


class Node(SymNode):  # type: ignore[misc]
    """An integer or a condition that has an example. Its SymPy is built only if that is read."""

    constant: int | None = None
    fx_node = False
    _expr_ver, _expr_cache = -1, None

    def __init__(self, term: Term, ledger: Ledger, shape_env: Any) -> None:
        self.term, self.ledger, self.shape_env = term, ledger, shape_env
        self._hint = term.hint
        self.pytype = type(term.hint)

    add = _operation("add", _core.add, int)
    sub = _operation("sub", _core.sub, int)
    mul = _operation("mul", _core.mul, int)
    neg = _operation("neg", _core.neg, int)
    mod = _operation("mod", _core.mod, int)
    int_floordiv = _operation("int_floordiv", _core.floordiv, int)
    sym_min = _operation("sym_min", _core.min, int)
    sym_max = _operation("sym_max", _core.max, int)
    eq = _operation("eq", _core.eq, int)
    ne = _operation("ne", _core.ne, int)
    lt = _operation("lt", _core.lt, int)
    le = _operation("le", _core.le, int)
    gt = _operation("gt", _core.gt, int)
    ge = _operation("ge", _core.ge, int)
    and_ = _operation("and_", _core.bit_and, bool)
    or_ = _operation("or_", _core.bit_or, bool)
    sym_not = _operation("sym_not", _core.invert, bool)

    def sym_sum(self, args: list[Any]) -> Any:
        """As `cat` adds its sizes. FX records it as one operation."""
        if get_proxy_mode() or not self.ledger.is_open:
            return super().sym_sum(args)
        return functools.reduce(lambda total, node: total.add(node), args, self.wrap_int(0))

    def term_of(self, other: Any) -> Term | None:
        if type(other) is Node and other.ledger is self.ledger:
            return other.term
        if isinstance(other, SymNode) and other.shape_env is self.shape_env:
            return self.ledger.from_sympy(other.expr, other.hint)
        return None

    def _wrap(self, value: int) -> Any:
        term = self.ledger.constant(value) if self.ledger.is_open else None
        if term is None:
            return None
        node = Node(term, self.ledger, self.shape_env)
        node.constant = value
        return node

    def wrap_int(self, num: int) -> Any:
        return (type(num) is int and self._wrap(num)) or super().wrap_int(num)

    def wrap_bool(self, num: bool) -> Any:
        return (type(num) is bool and self._wrap(num)) or super().wrap_bool(num)

    @property
    def _expr(self) -> Any:
        return self.ledger.to_sympy(self.term)

    @property
    def expr(self) -> Any:
        theirs = self.ledger.to_sympy(self.ledger.simplest(self.term))
        return self.shape_env.replace(theirs) if self.shape_env.replacements else theirs

    def maybe_as_int(self) -> int | None:
        term = self.ledger.simplest(self.term)
        if term.value is not None or not self.shape_env.replacements:
            return term.value
        replaced = self.expr
        return int(replaced) if replaced.is_Integer else None

    def expect_true(self, file: str, line: int) -> Any:
        return self.guard_bool(file, line)

    def __reduce__(self) -> tuple[object, ...]:
        """A copy or a pickle is a stock node."""
        self.ledger.hand_over()
        return SymNode, (self.expr, self.shape_env, self.pytype, self._hint, self.constant)


def _takes_over(env: Any) -> bool:
    """These modes watch or change each of PyTorch's own decisions, so they are left to it."""
    return not (
        env.should_record_events
        or env._translation_validation_enabled
        or env.prefer_deferred_runtime_asserts_over_guards
        or getattr(_config, "backed_size_oblivious", False)
    )


class Tracer:
    """The hooks, with a ledger for each ShapeEnv that they have met."""

    def __init__(self) -> None:
        self._ledgers: weakref.WeakKeyDictionary[Any, Ledger] = weakref.WeakKeyDictionary()

    def _ours(self, node: Any) -> Any:
        """The node as one of ours, if it can be."""
        if type(node) is Node:
            return node if node.ledger.is_open else None
        ledger = (
            self._ledgers.get(node.shape_env) if type(node) is SymNode and node.shape_env else None
        )
        term = ledger and ledger.from_sympy(node._expr, node.hint)
        if not ledger or not term:
            return None
        ours = Node(term, ledger, node.shape_env)
        ours.constant = node.constant
        return ours

    def create_symintnode(self, stock: Stock, env: Any, *args: Any, **kwargs: Any) -> Any:
        made = stock(env, *args, **kwargs)
        if isinstance(made, torch.SymInt) and _takes_over(env):
            if env not in self._ledgers:
                self._ledgers[env] = Ledger(env)
            made.node = self._ours(made.node) or made.node
        return made

    def extract(self, stock: Stock, *args: Any, **kwargs: Any) -> Any:
        """The cache of fake tensors keeps only SymPy, from which it makes stock nodes."""
        node = stock(*args, **kwargs)
        return self._ours(node) or node

    def evaluate_sym_node(
        self, stock: Stock, env: Any, sym_node: Any, *args: Any, **kwargs: Any
    ) -> Any:
        node = self._ours(sym_node)
        if node is not None:
            ledger, term = node.ledger, node.term
            if term.is_settled or getattr(TLS, "suppress_guards", False):
                return _literal(term.hint)
            ledger.catch_up(env)
            if not env.frozen:
                ledger.decide(term)
            if term.is_settled or (node.pytype is bool and ledger.proves(term)):
                return _literal(term.hint)
        self.hand_over(env)
        return stock(env, sym_node, *args, **kwargs)

    def static_eval(self, stock: Stock, x: Any) -> bool | None:
        node = self._ours(x.node)
        if node is None:
            self.hand_over(getattr(x.node, "shape_env", None))
            return stock(x)  # type: ignore[no-any-return]
        node.ledger.catch_up(node.shape_env)
        return bool(node.term.hint) if node.ledger.proves(node.term) else None

    def produce_guards(self, stock: Stock, env: Any, *args: Any, **kwargs: Any) -> Any:
        self.hand_over(env)
        return stock(env, *args, **kwargs)

    def hand_over(self, env: Any) -> None:
        if env is not None and (ledger := self._ledgers.get(env)):
            ledger.hand_over()

    def finish(self) -> None:
        for ledger in list(self._ledgers.values()):
            ledger.close()


def _literal(value: int) -> Any:
    if type(value) is bool:
        return sympy.true if value else sympy.false
    return sympy.Integer(value)
