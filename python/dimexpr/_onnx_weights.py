"""A ModelProto without its weights, so that reading its shapes does not copy them."""

import math
from typing import Any

# DX_ONNX_MAX_ELEMENTS and DX_ONNX_MAX_INDICES: the library reads nothing of a larger tensor.
MAX_ELEMENTS, MAX_INDICES = 4096, 1048576
_INDEX_TYPES = (6, 7)
_HOLDERS = {"FunctionProto", "GraphProto", "NodeProto", "AttributeProto", "SparseTensorProto"}


def without_weights(model: Any) -> Any:
    copy = type(model)()
    _copy_fields(model, copy)
    return copy


def _is_weight(tensor: Any) -> bool:
    most = MAX_INDICES if tensor.data_type in _INDEX_TYPES else MAX_ELEMENTS
    return bool(math.prod(tensor.dims) > most)


def _may_hold_weights(attribute: Any) -> bool:
    return any(map(attribute.HasField, ("g", "sparse_tensor"))) or _is_weight(attribute.t)


def _copy_part(source: Any, target: Any) -> None:
    kind = source.DESCRIPTOR.name
    if kind == "TensorProto" and _is_weight(source):
        target.MergeFrom(
            type(source)(name=source.name, data_type=source.data_type, dims=source.dims)
        )
    elif kind in _HOLDERS and (
        kind != "NodeProto" or any(map(_may_hold_weights, source.attribute))
    ):
        target.SetInParent()
        _copy_fields(source, target)
    else:
        target.CopyFrom(source)


def _copy_fields(source: Any, target: Any) -> None:
    for field, value in source.ListFields():
        place = getattr(target, field.name)
        if field.message_type is None and hasattr(value, "extend"):
            place.extend(value)
        elif field.message_type is None:
            setattr(target, field.name, value)
        elif hasattr(value, "extend"):
            for item in value:
                _copy_part(item, place.add())
        else:
            _copy_part(value, place)
