"""Lets dimexpr carry PyTorch's symbolic sizes, which makes tracing with dynamic shapes quicker.

with dimexpr.torch.enabled():
    exported = torch.export.export(model, args, dynamic_shapes=...)
"""

from ._enable import TESTED_VERSIONS, enabled
from ._exported import scope_of

__all__ = ["TESTED_VERSIONS", "enabled", "scope_of"]
