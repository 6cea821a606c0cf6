import pytest

from pipeline.core.overrides import LandmarkOverrides
from tests.factories.captions import NANTES, compute_names, describe_rows, make_photo_rows


def make_named_rows(photographer_count, x, title="Théâtre Graslin", **fields):
    """Return photos that name one theatre, taken `x` metres east of the peak of their cluster."""
    lat, lon = map(float, NANTES.projection.to_degrees([x, 0]))
    return make_photo_rows(photographer_count, title=title, lat=lat, lon=lon, **fields)


@pytest.mark.parametrize("overrides", [{}, {0: LandmarkOverrides(name="Old Oak")}])
def test_the_pin_is_the_mean_position_of_the_photographers_who_use_the_name(overrides):
    rows = (
        make_named_rows(2, 0)
        + make_named_rows(4, 200)
        + make_named_rows(9, 250, photographer="prolific")
    )
    [(rank, x, y)] = describe_rows(rows, overrides=overrides).naming.locations.rows()
    assert (rank, x, y) == pytest.approx((0, 210, 0), abs=1)


@pytest.mark.parametrize(
    ("peak_count", "distant_count", "distance_m"), [(2, 4, 200), (10, 14, 200), (2, 9, 900)]
)
def test_weak_or_distant_evidence_leaves_the_pin_at_the_peak(peak_count, distant_count, distance_m):
    rows = make_named_rows(peak_count, 0) + make_named_rows(distant_count, distance_m)
    assert describe_rows(rows).naming.locations.is_empty()


@pytest.mark.parametrize(("x", "is_named"), [(150, True), (100, False)])
def test_a_name_used_around_a_peak_counts_across_the_cluster_boundary(x, is_named):
    rows = (
        make_photo_rows(90, title="Place Royale")
        + make_named_rows(3, x, title="Sunset at Théâtre Graslin")
        + make_photo_rows(9, rank=1)
    )
    names = compute_names(rows)
    assert (names[0], names[1] == "Théâtre Graslin") == ("Place Royale", is_named)
