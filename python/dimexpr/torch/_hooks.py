"""The names that are private to PyTorch: what is replaced while enabled, and what is relied on."""

import functools
import importlib
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from .._errors import Code, make_error

if TYPE_CHECKING:
    from ._node import Tracer

TESTED_VERSIONS = ("2.10", "2.13")

_SHAPES = "torch.fx.experimental.symbolic_shapes"

# Each hook is given the tracer, the stock function, and that function's arguments.
_HOOKS = {
    f"{_SHAPES}:ShapeEnv.create_symintnode": "create_symintnode",
    f"{_SHAPES}:ShapeEnv.evaluate_sym_node": "evaluate_sym_node",
    f"{_SHAPES}:ShapeEnv.produce_guards_verbose": "produce_guards",
    f"{_SHAPES}:_static_eval_sym_bool": "static_eval",
    "torch._subclasses._fake_tensor_utils:_DeconstructedSymNode.extract": "extract",
}
_RELIED_ON = (
    f"{_SHAPES}:ShapeEnv.evaluate_expr",
    f"{_SHAPES}:ShapeEnv._get_sloc",
    f"{_SHAPES}:ShapeEnv._maybe_evaluate_static",
    f"{_SHAPES}:ShapeEnv.get_implications",
    f"{_SHAPES}:TLS",
    "torch._guards:ShapeGuard",
    "torch.fx.experimental.proxy_tensor:get_proxy_mode",
    "torch.fx.experimental.proxy_tensor:handle_sym_dispatch",
    "torch.fx.experimental.sym_node:METHOD_TO_OPERATOR",
)
_ENV_FIELDS = (
    "guards",
    "axioms",
    "replacements",
    "var_to_range",
    "frozen",
    "should_record_events",
    "_translation_validation_enabled",
    "prefer_deferred_runtime_asserts_over_guards",
)

_lock = threading.Lock()
_depth = 0
_undo = ExitStack()


@contextmanager
def enabled() -> Iterator[None]:
    """While such a block is open, `torch.export` and `torch.compile` use dimexpr, in any thread."""
    global _depth
    with _lock:
        if _depth == 0:
            _install()
        _depth += 1
    try:
        yield
    finally:
        with _lock:
            _depth -= 1
            if _depth == 0:
                _undo.close()


def _refuse(missing: str) -> Exception:
    import torch

    return make_error(
        Code.VERSION,
        f"PyTorch {torch.__version__} has no {missing}, which dimexpr.torch needs; "
        f"it is tested with PyTorch {' and '.join(TESTED_VERSIONS)}",
    )


def _locate(path: str) -> tuple[Any, str]:
    """The module or class that has a name, and the name."""
    module, _, qualified = path.partition(":")
    *classes, name = qualified.split(".")
    try:
        owner = functools.reduce(getattr, classes, importlib.import_module(module))
        getattr(owner, name)
    except (ImportError, AttributeError) as error:
        raise _refuse(path.replace(":", ".")) from error
    return owner, name


def _install() -> None:
    importlib.import_module("torch")
    places = {path: _locate(path) for path in (*_HOOKS, *_RELIED_ON)}
    shape_env = importlib.import_module(_SHAPES).ShapeEnv
    sample = shape_env()
    for field in _ENV_FIELDS:
        if not hasattr(sample, field):
            raise _refuse(f"ShapeEnv.{field}")

    from ._node import Tracer

    tracer = Tracer()
    for path, hook in _HOOKS.items():
        owner, name = places[path]
        stock = getattr(owner, name)
        setattr(owner, name, _around(stock, getattr(tracer, hook)))
        _undo.callback(setattr, owner, name, stock)
    shape_env.guards = _guards_property(tracer)
    _undo.callback(delattr, shape_env, "guards")
    _undo.callback(tracer.finish)


def _around(stock: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return hook(stock, *args, **kwargs)

    return replacement


def _guards_property(tracer: "Tracer") -> property:
    """Whoever reads a ShapeEnv's guards, as the caches of compiled code do, must see them all."""

    def read(env: Any) -> Any:
        tracer.hand_over(env)
        return vars(env)["guards"]

    def write(env: Any, guards: Any) -> None:
        vars(env)["guards"] = guards

    return property(read, write)
