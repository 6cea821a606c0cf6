import numpy as np
import pytest

from pipeline.landmarks.config import OutlineConfig
from pipeline.landmarks.outlines import compute_padded_hull, fit_ellipses


def test_ellipse_spans_two_standard_deviations_or_the_minimum_radius():
    config = OutlineConfig()
    xy = np.array([[-40.0, -10], [-40, 10], [40, -10], [40, 10], [500, 500]])
    outlines, radii = fit_ellipses(np.array([0, 0, 0, 0, 1]), xy, np.ones(5), config)
    assert outlines[0].max(axis=0) == pytest.approx([80, 20])
    assert radii == pytest.approx([40, config.min_radius_m])


def test_hull_is_padded_by_the_margin():
    outline = compute_padded_hull(np.array([[0.0, 0], [300, 0], [100, 200]]), margin_m=50)
    assert outline.min(axis=0) == pytest.approx([-50, -50])
    assert outline.max(axis=0) == pytest.approx([350, 250])
