import re

import pytest

from app import create_app
from wanderlens.settings import Settings


@pytest.mark.parametrize(
    ("city", "expected_names"),
    [
        ("lyon", ["Fourvière", "Place Bellecour", "Place des Terreaux", "Saint-Jean"]),
        ("dresden", ["Frauenkirche", "Zwinger", "Semperoper"]),
    ],
)
def test_top_ten_names_include_the_famous_landmarks(
    run_command, data_directory, shared_data_directory, city, expected_names
):
    run_command("import", shared_data_directory / city)
    run_command("build", "--workers", 1)
    client = create_app(Settings(data=data_directory, offline=True)).test_client()
    features = client.get(f"/api/destinations/{city}/landmarks").json["features"]
    names = [feature["properties"]["name"] for feature in features]
    assert [
        expected for expected in expected_names if not any(expected in name for name in names[:10])
    ] == []
    assert len(set(names)) == len(names)


def test_div400_name_accuracy_holds_overall_and_on_the_held_out_half(
    run_command, shared_data_directory
):
    run_command("import", shared_data_directory / "div400")
    run_command("build", "--workers", 1)
    report = run_command(
        "evaluate", "landmarks", "--names", shared_data_directory / "div400"
    ).stdout
    overall, held_out = map(float, re.findall(r"([\d.]+)%", report.splitlines()[-1]))
    assert overall >= 93  # Measured: 93.1%.
    assert held_out >= 89  # Measured: 89.4%.
