import csv
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import polars as pl
import pytest

from pipeline.evaluate.recommend import baselines, model_registry, paper_experiments, sweeps
from tests.factories.interactions import make_two_group_trips
from tests.factories.photo_clusters import make_cluster_rows
from tests.factories.trips import write_trip_benchmark
from tests.helpers.markdown_tables import parse_table_rows

COMMAND = "evaluate", "recommend", "--workers", 1


@pytest.fixture(autouse=True)
def disable_tuning(monkeypatch):
    """Remove the grids, shorten the sweeps and omit ALS, which is an optional dependency."""
    monkeypatch.setattr(baselines, "is_implicit_installed", lambda: False)
    specs = [replace(spec, grids=()) for spec in model_registry.list_model_specs()]
    monkeypatch.setattr(model_registry, "list_model_specs", lambda *configs: specs)
    monkeypatch.setattr(sweeps, "SWEPT_WEIGHTS", [0, 1])
    monkeypatch.setattr(model_registry, "NEIGHBOR_GRID", [{}])
    monkeypatch.setattr(paper_experiments, "GAMMA_SWEEP", paper_experiments.GAMMA_SWEEP[:2])
    monkeypatch.setattr(paper_experiments, "BETA_SWEEP", paper_experiments.BETA_SWEEP[:2])


@pytest.fixture
def untimed_guide(run_command, tmp_path):
    """A guide with six tagged landmarks, two groups of photographers, and no times."""
    rows = [
        row
        for index in range(6)
        for row in make_cluster_rows(
            f"group{index % 2}-", 12, x=400 * index + 100, y=100, tags=f"subject{'abcdef'[index]}"
        )
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "photos.csv")
    run_command("import", tmp_path / "photos.csv")
    run_command("build", "--preset", "paper", "--sigma", 40)


def test_benchmark_report_has_row_per_model_and_plots(run_command, tmp_path):
    write_trip_benchmark(tmp_path, make_two_group_trips(30), code="Osak")
    write_trip_benchmark(tmp_path, [[1, 2]], code="Hamlet")
    plot_directory = tmp_path / "plots"
    output = run_command(*COMMAND, "--visits", tmp_path, "-k", 3, "--plots", plot_directory).stdout
    rows = parse_table_rows(output)
    assert "Osaka: 12 landmarks, 30 photographers, 120 queries" in output
    assert rows.keys() >= {spec.name for spec in model_registry.list_model_specs()}
    assert rows["EASE"][:2] == ["0.333 ± 0.000", "1.000 ± 0.000"]
    assert "No photographer visited 3 landmarks in Hamlet." in output
    assert "ALS is omitted" in output
    assert "Neighbours" in ElementTree.parse(plot_directory / "Osaka.svg").getroot().itertext()


def test_default_dataset_is_largest_destination(run_command, writable_directory, client):
    destinations = client.get("/api/destinations").json
    largest = max(destinations, key=lambda destination: destination["photographers"])
    output = run_command(*COMMAND).stdout
    assert re.findall(r"^(\S+) \(simulated\): ", output, re.MULTILINE) == [largest["slug"]]
    rows = parse_table_rows(output)
    ndcg = {name: float(rows[name][3].split()[0]) for name in ("Wanderlens", "Popularity")}
    assert ndcg["Wanderlens"] > ndcg["Popularity"] > 0.1


def test_empty_data_directory_is_rejected(run_command):
    assert "no photos" in run_command(*COMMAND, fails=True).stderr.lower()


def test_benchmark_without_queries_is_rejected(run_command, tmp_path):
    write_trip_benchmark(tmp_path, [[1, 2]])
    stderr = run_command(*COMMAND, "--visits", tmp_path, fails=True).stderr
    assert "No photographer visited 3 landmarks in Town." in stderr


def test_unwritable_plot_directory_is_rejected(run_command, tmp_path):
    (tmp_path / "file").touch()
    stderr = run_command(*COMMAND, "--plots", tmp_path / "file" / "plots", fails=True).stderr
    assert "Cannot write" in stderr


def test_trajectory_methods_are_not_applicable_without_times(run_command, untimed_guide):
    report = json.loads(run_command(*COMMAND, "--format", "json").stdout)
    rows = {row["Method"]: row for row in report["tables"][0]["rows"]}
    assert rows["Trajectories alone"]["nDCG@10"] is None
    assert rows["Landmark trajectories alone"]["nDCG@10"] is None
    assert rows["Overviews alone"]["nDCG@10"] == 1
    assert rows["Overviews alone"]["nDCG@10 margin"] == 0
    assert any("no timed trips" in note for note in report["notes"])
    grid_rows = report["tables"][-1]["rows"]
    assert "on a 200 m grid" in report["tables"][-1]["title"]
    assert [row["Method"] for row in grid_rows] == list(model_registry.CLUSTERING_MODELS.values())


def test_paper_protocol_writes_each_table_and_figure(run_command, untimed_guide, tmp_path):
    options = "--protocol", "paper", "--format", "csv", "--plots", tmp_path / "plots"
    lines = run_command(*COMMAND, *options).stdout.removeprefix("\ufeff").splitlines()
    records = list(csv.DictReader(lines))
    titles = dict.fromkeys(re.sub(r"^.*?, |:.*", "", record["table"]) for record in records)
    assert list(titles) == [
        *("Figure 4", "Table II", "Table III", "Figure 5", "Figures 6 and 7"),
        *("Figure 8", "Figure 9", "Figure 10", "Figure 11", "Table IV", "Notes"),
    ]
    ndcg = {record["row"]: record["value"] for record in records if record["column"] == "nDCG@10"}
    assert list(ndcg) == list(paper_experiments.INPUTS_BY_METHOD)
    assert ndcg["DFCM+sT"] == ndcg["DFCM+sL"] == "n/a"
    assert float(ndcg["DFCM+sF"]) > 0.95 > float(ndcg["Popularity"])
    (plot_path,) = (tmp_path / "plots").iterdir()
    assert "MS+sF (grid)" in ElementTree.parse(plot_path).getroot().itertext()
