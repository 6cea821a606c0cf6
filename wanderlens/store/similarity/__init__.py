"""Storage of profiles, and the similar destinations and landmarks that follow from them."""

lazy from pipeline.similarity.compare import SYSTEMS
lazy from wanderlens.store.similarity.export import iterate_similarity_rows, iterate_vector_rows
lazy from wanderlens.store.similarity.queries import (
    get_mean_concept_weights,
    has_insufficient_data,
    list_similar_destinations,
)

__all__ = [
    "SYSTEMS",
    "get_mean_concept_weights",
    "has_insufficient_data",
    "iterate_similarity_rows",
    "iterate_vector_rows",
    "list_similar_destinations",
]
