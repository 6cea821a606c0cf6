import io
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from pipeline.core.model_serialization import SerializableModel


@dataclass(frozen=True, eq=False)
class Component:
    values: np.ndarray
    weight: float = 0.5
    bounds: tuple[int, int] = (1, 2)


@dataclass(frozen=True, eq=False)
class ExampleModel(SerializableModel):
    component: Component
    empty_array: np.ndarray
    matrix: csr_array
    optional_component: Component | None = None


def make_model(values):
    matrix = csr_array(np.array([[0, 2, 0], [0, 0, 0]], np.float32))
    return ExampleModel(Component(values), np.zeros((0, 3), np.float32), matrix)


def test_round_trip_preserves_values_and_types():
    content = make_model(np.array(["café", "東京"])).to_bytes()
    model = ExampleModel.from_bytes(content)
    assert model.component.values.tolist() == ["café", "東京"]
    assert (type(model.component.weight), model.component.weight) == (float, 0.5)
    assert model.component.bounds == (1, 2)
    assert (model.empty_array.shape, model.empty_array.dtype) == ((0, 3), np.float32)
    assert (type(model.matrix), model.matrix.dtype) == (csr_array, np.float32)
    assert model.matrix.toarray().tolist() == [[0, 2, 0], [0, 0, 0]]
    assert model.to_bytes() == content


def test_optional_dataclass_round_trips_as_none_or_value():
    model = make_model(np.arange(3, dtype=np.int8))
    assert ExampleModel.from_bytes(model.to_bytes()).optional_component is None
    transposed = np.arange(6.0).reshape(2, 3).T
    content = replace(model, optional_component=Component(transposed)).to_bytes()
    restored = ExampleModel.from_bytes(content).optional_component
    assert restored.values.tolist() == transposed.tolist()


def test_object_array_is_not_written():
    with pytest.raises(ValueError, match="allow_pickle=False"):
        make_model(np.array([{}], dtype=object)).to_bytes()


def test_object_array_is_not_read():
    with np.load(io.BytesIO(make_model(np.arange(3)).to_bytes())) as archive:
        members = {**archive, "component.values": np.array([{}], dtype=object)}
    buffer = io.BytesIO()
    np.savez(buffer, **members)
    with pytest.raises(ValueError, match="allow_pickle=False"):
        ExampleModel.from_bytes(buffer.getvalue())
