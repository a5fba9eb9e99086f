"""Puts the hooks in place, and takes them out again."""

import functools
import importlib
import inspect
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .._errors import Code, make_error

TESTED_VERSIONS = ("2.10", "2.13")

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
    try:
        from . import _hooks
    except ImportError as error:
        raise _refuse(f"name that is imported here ({error})") from error

    places = {path: _locate(path) for path in (*_hooks.HOOKS, *_hooks.RELIED_ON)}
    sample = _hooks.ShapeEnv()
    for field in _hooks.FIELDS_RELIED_ON:
        if not hasattr(sample, field):
            raise _refuse(f"ShapeEnv.{field}")

    for path, make_replacement in _hooks.HOOKS.items():
        owner, name = places[path]
        _undo.callback(setattr, owner, name, inspect.getattr_static(owner, name))
        setattr(owner, name, make_replacement(getattr(owner, name)))
    _undo.enter_context(_hooks.carrying_sizes())
