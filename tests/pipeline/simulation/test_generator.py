import polars as pl

from pipeline.core.geo import compute_distance_m
from pipeline.simulation import create_simulation


def test_photos_are_determined_by_the_seed():
    photos = create_simulation(5_000).generate_all().photos
    assert photos.height == photos["key"].n_unique() == 5_000
    assert photos.equals(create_simulation(5_000).generate_all().photos)
    assert not photos["lat"].equals(create_simulation(5_000, seed=1).generate_all().photos["lat"])


def test_photos_are_near_their_ground_truth_sight_unless_they_have_a_default_geotag():
    simulation = create_simulation(5_000)
    batch = simulation.generate_all()
    pairs = batch.photos.join(batch.ground_truth, on="key").join(simulation.sights, on="sight")
    distances_m = compute_distance_m(*pairs["lat", "lon", "lat_right", "lon_right"].to_numpy().T)
    assert 0.9 < (distances_m < 200).mean() < 1
    default_geotags = pairs.filter(accuracy=11)["lat", "lon"].rows()
    assert default_geotags
    assert set(default_geotags) <= set(simulation.destinations["lat", "lon"].rows())


def test_destinations_default_to_the_whole_catalog():
    assert create_simulation(100).destinations.height == 48


def test_destinations_beyond_the_catalog_have_synthetic_sights():
    simulation = create_simulation(1_000, destination_count=60)
    assert simulation.sights["destination"].n_unique() == 60
    assert simulation.sights.filter(pl.col("destination") == 59)["is_synthetic"].all()
