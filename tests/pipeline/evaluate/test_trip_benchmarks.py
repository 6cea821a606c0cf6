import pytest

from pipeline.core.errors import UserError
from pipeline.evaluate.trip_benchmarks import load_benchmark_cities, load_benchmark_city
from pipeline.landmarks.trips import extract_trip_stops
from tests.factories.trips import write_trip_benchmark


def test_places_become_landmarks_ranked_by_photographers(tmp_path):
    write_trip_benchmark(tmp_path, [[1, 2], [2], [3, 2, 1]], code="Osak")
    [city] = load_benchmark_cities(tmp_path)
    assert city.name == "Osaka"
    assert city.landmarks.select("name", "photographer_count", "photo_count", "themes").rows() == [
        ("Place 2", 3, 6, ["Park"]),
        ("Place 1", 2, 4, ["Park"]),
        ("Place 3", 1, 2, ["Park"]),
    ]
    assert city.landmarks["y"][0] - city.landmarks["y"][1] == pytest.approx(111.2, abs=0.1)
    assert city.stops.equals(extract_trip_stops(city.photos, 8))


def test_trajectories_become_trips_sorted_by_time(tmp_path):
    write_trip_benchmark(tmp_path, [[1, 2]])
    lines = ["userID,trajID,poiID,startTime,endTime,#photo"]
    lines += ["a,0,2,90000,90060,3", "a,0,1,0,0,1", "a,1,1,90100,90100,1"]
    (tmp_path / "traj-Town.csv").write_text("\n".join(lines), encoding="utf-8")
    city = load_benchmark_city(tmp_path, "Town")
    assert city.stops.select("trip", "landmark_rank").rows() == [(0, 0), (0, 1), (1, 0)]
    assert city.photos["taken"].sort().to_list() == [0, 90000, 90030, 90060, 90100]


@pytest.mark.parametrize(
    "content",
    ["", "a,b\n1,2", "poiID,poiCat,poiLon,poiLat\n1,x,east,4", "poiID,poiCat,poiLon,poiLat"],
)
def test_invalid_poi_file_raises_error_naming_file(tmp_path, content):
    write_trip_benchmark(tmp_path, [[1, 2]])
    (tmp_path / "poi-Town.csv").write_text(content, encoding="utf-8")
    with pytest.raises(UserError, match=r"poi-Town\.csv"):
        load_benchmark_cities(tmp_path)


def test_directory_without_trajectory_files_is_rejected(tmp_path):
    with pytest.raises(UserError, match="contains no traj"):
        load_benchmark_cities(tmp_path)
