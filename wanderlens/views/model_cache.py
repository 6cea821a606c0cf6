"""In-process caching of fitted models and other results that only a build can change."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import cast

from cachetools import LRUCache, cached

from pipeline.core.model_serialization import SerializableModel
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.build_status import get_build_timestamp
from wanderlens.views.context import get_guide_connection

MAX_CACHE_ENTRIES = 32
"""The LRU cache size of each decorated function."""


def cache_until_next_build[T](function: Callable[..., T]) -> Callable[..., T]:
    """Memoize `function` by its positional arguments and the timestamp of the current build.

    A new build releases the results of the last one. Concurrent misses share one call.
    """
    last_timestamp: int | None = None

    @cached(LRUCache(MAX_CACHE_ENTRIES), condition=threading.Condition())
    def call_for_build(build_timestamp: int | None, *arguments: Hashable) -> T:
        return function(*arguments)

    @wraps(function)
    def call_cached(*arguments: Hashable) -> T:
        nonlocal last_timestamp
        build_timestamp = get_build_timestamp(get_guide_connection())
        if build_timestamp != last_timestamp:
            last_timestamp = build_timestamp
            call_for_build.cache_clear()
        return call_for_build(build_timestamp, *arguments)

    return call_cached


def load_model[T: SerializableModel](model_class: type[T], slug: str, artifact_name: str) -> T:
    """Return the cached `model_class` instance stored as `artifact_name` for destination `slug`."""
    return cast(T, _deserialize_artifact(model_class, slug, artifact_name))


@cache_until_next_build
def _deserialize_artifact(
    model_class: type[SerializableModel], slug: str, artifact_name: str
) -> SerializableModel:
    return model_class.from_bytes(read_artifact(get_guide_connection(), slug, artifact_name))
