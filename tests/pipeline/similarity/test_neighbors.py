import tracemalloc

import numpy as np
import polars as pl
import pytest

from pipeline.similarity import neighbors
from pipeline.similarity.compare import Similarities
from pipeline.similarity.config import SimilarityQueryConfig
from pipeline.similarity.neighbors import iterate_score_blocks
from pipeline.similarity.vectors import build_tag_vectors, select_top_indices
from tests.factories.tag_profiles import make_distant_destinations


def make_vectors(matrix):
    rows, tag_ids = np.nonzero(matrix)
    entries = pl.DataFrame({"destination_index": rows, "tag_id": tag_ids, "is_public": True})
    labels = [str(tag_id) for tag_id in range(matrix.shape[1])]
    vocabulary = pl.DataFrame({"key": labels, "label": labels})
    return build_tag_vectors(entries, matrix[rows, tag_ids], vocabulary, len(matrix))


def test_single_and_batched_search_match_brute_force(monkeypatch):
    monkeypatch.setattr(neighbors, "ROW_BATCH_SIZE", 7)
    rng = np.random.default_rng(0)
    matrix = rng.random((40, 60)) * (rng.random((40, 60)) < np.linspace(0.02, 0.6, 60))
    slugs, countries = list(map(str, range(40))), "XY" * 20
    destinations = make_distant_destinations(slugs, countries)
    similarities = Similarities(destinations, {"A": make_vectors(matrix)}, SimilarityQueryConfig())
    table = similarities.tabulate_neighbors("A")

    normalized = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    for row in range(40):
        expected = [index for index in np.argsort(-normalized @ normalized[row]) if index != row]
        expected_abroad = [index for index in expected if countries[index] != countries[row]]
        abroad = similarities.list_neighbors("A", slugs[row], abroad=True)
        overall = similarities.list_neighbors("A", slugs[row])
        assert [index for index, *_ in overall + abroad] == expected[:5] + expected_abroad[:5]
        pairs = table.filter(destination_index=row)["neighbor_index", "score", "shared_tags"]
        assert pairs.rows() == [neighbor[:3] for neighbor in overall]
        for index, score, shared_tags, _ in overall + abroad:
            products = normalized[row] * normalized[index]
            assert score == pytest.approx(products.sum())
            assert shared_tags == [str(tag_id) for tag_id in select_top_indices(products, 6)]


def test_visibility_stays_aligned_with_weights_of_unsorted_entries():
    entries = pl.DataFrame(
        {"destination_index": 0, "tag_id": [2, 1, 0], "is_public": [True, True, False]}
    )
    vectors = build_tag_vectors(entries, [4, 0, 3], pl.DataFrame({"label": list("abc")}), 1)
    public_weights = vectors.build_scaled_matrix(mask=vectors.is_public).toarray()
    assert public_weights[0] == pytest.approx([0, 0, 4 / 5])


def test_top_k_breaks_ties_by_index_and_skips_zeros():
    scores = np.array([[0.2, 0.5, 0.2, 0.2], [0, 0, 0.1, 0]])
    assert [select_top_indices(row, 2).tolist() for row in scores] == [[1, 0], [2]]


def test_peak_memory_is_under_half_a_byte_per_pair():
    destination_count = 10_000
    vectors = make_vectors(np.random.default_rng(0).random((destination_count, 8)))
    tracemalloc.start()
    row_count = sum(len(scores) for _, scores in iterate_score_blocks(vectors))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert row_count == destination_count
    assert peak_bytes < destination_count**2 / 2
