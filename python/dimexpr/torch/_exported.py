"""An exported program's shapes and guards, as a scope."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .._errors import Code, make_error
from .._expr import Expr
from .._scope import Scope
from .._sympy import sympy_text


def scope_of(exported: Any) -> Scope:
    """A scope with the inputs and guards of an ExportedProgram, and an output for each node.

    A tensor gives its shape and a symbolic integer its value, under the node's name. The results
    of a node that has several are `name.0`, `name.1` and so on. A size is named after its Dim, or
    else after the first input that has it: `x_0` is axis 0 of `x`.
    """
    import torch

    if not isinstance(exported, torch.export.ExportedProgram):
        raise make_error(Code.TYPE, f"expected an ExportedProgram, not {type(exported).__name__}")
    return _Reader(exported).scope


def _results(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (tuple, list)):
        for index, element in enumerate(value):
            yield from _results(f"{name}.{index}", element)
    else:
        yield name, value


class _Reader:
    def __init__(self, exported: Any) -> None:
        import torch

        self.scope = Scope()
        self._exported = exported
        self._declared: set[Any] = set()
        self._names: dict[Any, str] = {}  # a size that depends on data keeps PyTorch's
        self._read: dict[Any, Expr] = {}
        self._assumed_low: dict[Any, int | None] = {}  # by the trace, of each input's size

        nodes = {node.name: node for node in exported.graph.nodes}
        specs = exported.graph_signature.input_specs
        names = [spec.arg.name for spec in specs if spec.kind.name == "USER_INPUT"]
        inputs = [nodes[name].meta.get("val") if name in nodes else None for name in names]
        self._name_sizes(dict(zip(names, inputs, strict=True)), set(nodes))
        for name, value in zip(names, inputs, strict=True):
            self._add_input(name, value)
        self._add_ranges()
        self._add_guards(inputs)
        squeezes = torch.ops.aten.squeeze, torch.ops.aten.squeeze_, torch.ops.aten.squeeze_copy
        for node in nodes.values():
            if node.target is torch.ops.aten._assert_scalar.default:
                self._add_assertion(node)
            elif node.op not in ("placeholder", "output"):
                self._add_outputs(node)
            if getattr(node.target, "overloadpacket", None) in squeezes:
                self._require_kept_axes(node)

    def _name_sizes(self, inputs: dict[str, Any], taken: set[str]) -> None:
        import torch

        from ._sympy import assumed_low, dim_name

        sizes = []
        for name, value in inputs.items():
            if isinstance(value, torch.Tensor):
                sizes += [(f"{name}_{axis}", size) for axis, size in enumerate(value.shape)]
            elif isinstance(value, torch.SymInt):
                taken.discard(name)
                sizes.append((name, value))
        nodes = [(name, size.node) for name, size in sizes if isinstance(size, torch.SymInt)]
        # An axis of `2 * n` names `n` only if no axis is `n` itself.
        for place, node in sorted(nodes, key=lambda pair: not pair[1].expr.is_Symbol):
            for symbol in sorted(node.expr.free_symbols - self._names.keys(), key=str):
                after_input = place if node.expr.is_Symbol else f"{place}_root"
                name = dim_name(symbol, node.shape_env) or after_input
                while name in taken:
                    name += "_"
                taken.add(name)
                self._names[symbol] = name
                low = assumed_low(symbol, node.shape_env)
                # A saved program has lost its sources, and whether it was traced for a size of 1.
                is_loaded = not node.shape_env.var_to_sources.get(symbol)
                self._assumed_low[symbol] = 2 if is_loaded and low == 1 else low

    def _name_of(self, symbol: Any) -> str:
        return self._names.get(symbol) or str(symbol.name)

    def _text(self, size: Any) -> str:
        """One of PyTorch's sizes or SymPy's expressions, in our language."""
        import sympy

        theirs = size.node.expr if hasattr(size, "node") else sympy.sympify(size)
        return sympy_text(theirs, lambda symbol: f"`{self._name_of(symbol)}`")

    def _size(self, size: Any) -> Any:
        if isinstance(size, int):
            return size
        theirs = size.node.expr
        if theirs not in self._read:
            for symbol in sorted(theirs.free_symbols - self._declared, key=str):
                self._add_data_size(symbol)
            self._read[theirs] = self.scope.parse(self._text(theirs))
        return self._read[theirs]

    def _ends(self, e: Any) -> list[int | None]:
        from ._sympy import finite

        known = self._exported.range_constraints.get(e)
        return [None, None] if known is None else [finite(known.lower), finite(known.upper)]

    def _add_data_size(self, symbol: Any) -> None:
        self.scope.add_data_size(symbol.name, *self._ends(symbol))
        self._declared.add(symbol)

    def _add_input(self, name: str, value: Any) -> None:
        import torch

        if isinstance(value, torch.SymInt):
            for symbol in value.node.expr.free_symbols - self._declared:
                low = self._ends(symbol)[0]
                self.scope.add_parameter(self._name_of(symbol), signed=low is None or low < 0)
                self._declared.add(symbol)
        elif isinstance(value, torch.Tensor):
            self.scope.add_input(name, f"[{', '.join(map(self._text, value.shape))}]")
            for size in value.shape:
                self._declared |= size.node.expr.free_symbols if hasattr(size, "node") else set()

    def _add_ranges(self) -> None:
        """A named Dim's range may start at 0, but the nodes' shapes hold only as traced."""
        for symbol, low in self._assumed_low.items():
            if low is not None and symbol in self._declared:
                self.scope.require(self.scope.parse(self._text(symbol)) >= low, "range")
        for theirs in self._exported.range_constraints:
            if theirs.free_symbols <= self._declared:
                e, (low, high) = self.scope.parse(self._text(theirs)), self._ends(theirs)
                if low is not None:
                    self.scope.require(e >= low, "range")
                if high is not None:
                    self.scope.require(e <= high, "range")

    def _add_guards(self, inputs: list[Any]) -> None:
        """They are kept, and saved, only as Python source on `L`, the arguments by name."""
        from torch.utils._pytree import tree_unflatten

        exported = self._exported
        args, kwargs = tree_unflatten(inputs, exported.call_spec.in_spec)
        names = exported.module_call_graph[0].signature.forward_arg_names or []
        # Any other name is that of `**kwargs`.
        by_name = defaultdict(lambda: kwargs, {"args": args, "flat_args": inputs})
        # PyTorch lists the elements of `*rest` as rest_0, rest_1 and so on.
        for place, name in enumerate(names):
            if name.endswith("_0"):
                by_name[name.removesuffix("_0")] = args[place:]
        by_name |= dict(zip(names, args, strict=False)) | kwargs
        for source in getattr(exported, "_guards_code", []):
            tree = _SizesAsSymbols(by_name, self._size).visit(ast.parse(source, mode="eval"))
            self.scope.require(ast.unparse(tree), "guard")

    def _add_assertion(self, node: Any) -> None:
        condition = node.args[0]
        value = condition.meta.get("val") if hasattr(condition, "meta") else condition
        if self._is_integer_arithmetic(value):
            self.scope.require(self._size(value), node.name)

    def _require_kept_axes(self, node: Any) -> None:
        """PyTorch keeps an axis whose size depends on data, and does not check that it is not 1."""
        shape, axes = node.args[0].meta["val"].shape, node.args[1] if node.args[1:] else None
        axes = range(len(shape)) if axes is None else [axes] if isinstance(axes, int) else axes
        sizes = [self.scope.expr(self._size(shape[axis])) for axis in axes if shape]
        others = [size for size in sizes if not self.scope.proves(size == 1)]
        for size in others:
            self.scope.require(size != 1, node.name)
        if len(shape) - node.meta["val"].dim() < len(sizes) - len(others):
            cause = f"the trace kept an axis in `{node.name}` that the guards fix at 1"
            raise make_error(Code.SHAPE, f"{cause}, so its shapes are wrong for every input")

    @staticmethod
    def _is_integer_arithmetic(value: Any) -> bool:
        """A float that depends on data, as from `item()`, has no counterpart here."""
        return hasattr(value, "node") and all(s.is_integer for s in value.node.expr.free_symbols)

    def _add_outputs(self, node: Any) -> None:
        import torch

        for name, value in _results(node.name, node.meta.get("val")):
            if isinstance(value, torch.Tensor):
                self.scope.add_output(name, [self._size(size) for size in value.shape])
            elif isinstance(value, torch.SymInt) and self._is_integer_arithmetic(value):
                self.scope.add_output(name, self._size(value))


class _SizesAsSymbols(ast.NodeTransformer):
    """Replaces each `L['x'].size()[0]` and the like by what it is in the traced arguments."""

    def __init__(self, arguments: dict[str, Any], size_of: Any) -> None:
        self._arguments, self._size_of = arguments, size_of

    def _follow(self, node: ast.expr) -> Any:
        match node:
            case ast.Name("L"):
                return self._arguments
            case ast.Subscript(base, key):
                return self._follow(base)[ast.literal_eval(key)]
            case ast.Call(ast.Attribute(base, "size" | "stride" | "storage_offset" as method), []):
                return getattr(self._follow(base), method)()
            case ast.Attribute(base, field):
                return getattr(self._follow(base), field)
        raise make_error(Code.SYNTAX, f"cannot read `{ast.unparse(node)}` in a guard")

    def visit(self, node: ast.AST) -> Any:
        is_path = isinstance(node, (ast.Subscript, ast.Attribute, ast.Call))
        if not (is_path and ast.unparse(node).startswith("L[")):
            return self.generic_visit(node)
        assert isinstance(node, ast.expr)
        # `math.trunc` leaves an integer as it is, and marks the text as Python's, with its `/`.
        return ast.Name(f"math.trunc({self._size_of(self._follow(node))})")
