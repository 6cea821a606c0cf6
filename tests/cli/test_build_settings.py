"""The presets and fixed destination lists of `build` and of `build_guide`."""

import polars as pl
import pytest

import wanderlens
from tests.factories.destinations import LYON, TURIN, make_destination_rows, store_photo_rows
from tests.helpers.html import create_test_client

LIST_HEADER = "name,lat,lon,radius_km\n"


def list_destinations(data_directory):
    destinations = wanderlens.open_guide(data_directory).destinations
    return destinations.select("slug", "country_code", "photos").rows()


def test_preset_is_stored_and_resets_sigma(run_command, data_directory):
    store_photo_rows(data_directory, make_destination_rows(LYON))
    run_command("build", "--preset", "paper", "--sigma-degrees", 0.036)
    output = run_command("build").stdout
    assert "0 of 1 destinations rebuilt" in output
    assert "Stored settings: preset paper, sigma_degrees 0.036." in output
    guide = wanderlens.open_guide(data_directory)
    assert guide.landmarks["photos"].to_list() == [33]
    assert (guide.tag_scores["score"] == 0).all()  # Eq. 7 with one landmark
    landmark_url = f"/destinations/lyon/landmarks/{guide.landmarks['id'][0]}"
    assert create_test_client(data_directory).get(landmark_url).status_code == 200

    assert "Stored settings" not in run_command("build", "--preset", "default").stdout
    assert wanderlens.open_guide(data_directory).landmarks.height == 3


def test_listed_destinations_have_exact_radii_and_are_stored(run_command, data_directory, tmp_path):
    store_photo_rows(data_directory, make_destination_rows(LYON) + make_destination_rows(TURIN))
    list_path = tmp_path / "list.csv"
    list_path.write_text(f"{LIST_HEADER}Presqu'île,45.76,4.835,0.6\nAtlantis,30,-40,50\n")
    assert "too few photos: Atlantis." in run_command("build", "--destinations", list_path).stderr
    list_path.unlink()
    run_command("build", "--preset", "paper")
    # The third landmark is 890 m from the centre, in the same grid cell as the first two.
    assert list_destinations(data_directory) == [("presquile", "FR", 12 + 11)]
    run_command("build", "--detect-destinations")
    assert list_destinations(data_directory) == [("lyon", "FR", 33), ("turin", "IT", 33)]


def test_cell_in_two_circles_goes_to_the_relatively_nearer_centre():
    rows = make_destination_rows(LYON) + make_destination_rows((45.791, 4.805))
    photos = pl.DataFrame(rows).drop("key", "has_time")
    circles = [("Lyon", *LYON, 20), ("Vaise", 45.795, 4.805, 0.7)]
    guide = wanderlens.build_guide(photos, preset="paper", destinations=circles, progress=False)
    assert guide.destinations.select("slug", "photos").rows() == [("lyon", 33), ("vaise", 33)]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("name,lat,lon\nLyon,45.76,4.83\n", "radius_km"),
        (LIST_HEADER, "at least one row"),
        (f"{LIST_HEADER}Lyon,45.76,4.83,wide\n", "destination 1 ('Lyon')"),
        (f"{LIST_HEADER}Rome, Italy,41.9,12.5,9\n", "quote names"),
        (f"{LIST_HEADER}Lyon,45.76,4.83,5000\n", "radius_km from 0.1 to 100"),
    ],
)
def test_invalid_list_is_rejected(tmp_path, content, expected_message):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(wanderlens.UserError) as error:
        wanderlens.build_guide("unread.csv", destinations=tmp_path / "list.csv")
    assert expected_message in str(error.value)


@pytest.mark.parametrize(
    ("settings", "expected_message"),
    [
        ({"sigmaa": 30}, "'sigmaa' is not a build setting"),
        ({"preset": "chen"}, "preset must be default or paper"),
        ({"sigma": "30"}, "sigma must be"),
        ({"sigma": 30, "sigma_degrees": 0.01}, "sigma must be 0 if"),
        ({"xi": float("nan")}, "xi must be"),
        ({"tau": 0}, "tau must be"),
        ({"sample_size": 25}, "multiple of 10"),
        ({"destinations": ["Lyon"]}, "destinations must each have"),
    ],
)
def test_invalid_setting_is_rejected_before_the_import(settings, expected_message):
    with pytest.raises(wanderlens.UserError, match=expected_message):
        wanderlens.build_guide("unread.csv", **settings)
