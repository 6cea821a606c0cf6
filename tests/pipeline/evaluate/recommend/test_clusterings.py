from dataclasses import replace

import numpy as np

from pipeline.evaluate.recommend.clusterings import (
    CLUSTER_COLUMN,
    cluster_on_shared_grid,
    project_to_cells,
)
from pipeline.landmarks import clustering
from pipeline.presets import PAPER_CONFIG
from tests.factories.photo_clusters import (
    TEST_DESTINATION,
    make_cluster_rows,
    prepare_photos_and_tags,
)


def test_cell_gets_the_best_score_of_its_pins_and_ranks_last_without_one():
    scores = project_to_cells(np.array([[0.2, 0.7, -0.5, 0.9]]), np.array([2, 2, 0, -1]), 3)
    assert scores.tolist() == [[-0.5, -1.5, 0.7]]


def test_mean_shift_has_its_own_candidates_and_topics_on_the_same_cells(monkeypatch):
    def cluster_western_half(points, sigma_m, config):
        return np.array([[100.0, 100.0]]), np.where(points.xy[:, 0] < 400, 0, -1)

    monkeypatch.setattr(clustering, "_cluster_by_mean_shift", cluster_western_half)
    rows = make_cluster_rows("a", 8, x=100, y=100, tags="castle")
    rows += make_cluster_rows("b", 6, x=700, y=100, tags="harbour")
    config = replace(PAPER_CONFIG, landmarks=replace(PAPER_CONFIG.landmarks, sigma_m=40))
    photos = prepare_photos_and_tags(rows)[0].with_columns(showable=False)
    field, mean_shift = cluster_on_shared_grid(TEST_DESTINATION, photos, config).values()
    assert (field.interactions.visited != mean_shift.interactions.visited).nnz == 0
    assert (field.pin_cells.tolist(), mean_shift.pin_cells.tolist()) == ([0, 1], [0])
    assert mean_shift.interactions.cardinalities[CLUSTER_COLUMN] == 1
    assert field.interactions.term_uses["term_index"].n_unique() == 2
    assert mean_shift.interactions.term_uses["term_index"].n_unique() == 1
