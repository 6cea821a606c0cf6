"""Serialization of fitted models as NumPy `.npz` archives.

Each array is a member named by its attribute path, such as `ranker.weights`. All other values
share one JSON member. Pickle is disabled, so loading an archive cannot execute code.
"""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Self, get_args, get_type_hints

import numpy as np
lazy from scipy.sparse import csr_array

JSON_MEMBER = "__json__"
CSR_ARRAY_ATTRIBUTES = ("data", "indices", "indptr")


@dataclass(frozen=True, eq=False)
class SerializableModel:
    """Base class for dataclasses that are stored as build artifacts.

    A field may hold a NumPy array, a `csr_array`, a JSON scalar, a tuple of JSON scalars, or a
    dataclass (optionally None) with such fields.
    """

    def to_bytes(self) -> bytes:
        """Serialize the model. Equal models give equal bytes."""
        values = dict(_flatten_value(self, path=""))
        arrays = {path: value for path, value in values.items() if isinstance(value, np.ndarray)}
        scalars = {path: value for path, value in values.items() if path not in arrays}
        arrays[JSON_MEMBER] = np.array(json.dumps(scalars).encode())
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        """Deserialize `content`, the result of `to_bytes`."""
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            values = dict(archive)
        for path, value in json.loads(values.pop(JSON_MEMBER).item()).items():
            values[path] = tuple(value) if isinstance(value, list) else value
        model: Self = _restore_value(cls, values, path="")
        return model


def _flatten_value(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield the attribute path and value of each array and scalar in `value`."""
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten_value(getattr(value, field.name), _join_path(path, field.name))
    elif isinstance(value, csr_array):
        for name in (*CSR_ARRAY_ATTRIBUTES, "shape"):
            yield _join_path(path, name), getattr(value, name)
    else:
        yield path, value


def _restore_value(type_hint: Any, values: Mapping[str, Any], path: str) -> Any:
    """Rebuild the value at `path` from the flattened `values`."""
    if path in values:
        return values[path]
    value_type, *_ = get_args(type_hint) or [type_hint]  # Unwrap `X | None`.
    if not is_dataclass(value_type):
        arrays = tuple(values[_join_path(path, name)] for name in CSR_ARRAY_ATTRIBUTES)
        return csr_array(arrays, shape=values[_join_path(path, "shape")])
    type_hints = get_type_hints(value_type)
    arguments = {
        field.name: _restore_value(type_hints[field.name], values, _join_path(path, field.name))
        for field in fields(value_type)
    }
    return value_type(**arguments)  # type: ignore[operator]


def _join_path(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
