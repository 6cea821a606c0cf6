import json
import random
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import asdict
from typing import NamedTuple

import pytest
lazy from distributed import Client, LocalCluster

from pipeline.core import parallel
from pipeline.core.errors import UserError
from tests.factories.destinations import (
    DEFAULT_LANDMARKS,
    GHENT,
    LYON,
    TURIN,
    build_guide_from_rows,
    make_destination_rows,
    make_sparse_destination_rows,
    store_photo_rows,
)
from wanderlens.services import build
from wanderlens.services.fingerprints import is_build_current
from wanderlens.store import build_record, destination_queries, landmark_queries, similarity
from wanderlens.store.artifacts import read_artifact
from wanderlens.store.data_directory import DataDirectory

PHOTO_ROWS = (
    make_destination_rows(LYON, 14)
    + make_destination_rows(TURIN, 13)
    + make_destination_rows(GHENT)
)


class PublicContent(NamedTuple):
    """Everything that pages display of one destination, without ids and fingerprints."""

    destination: dict
    page: dict
    density: list
    similar_destinations: list
    landmarks: list


def read_public_content(data_directory):
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        return [
            PublicContent(
                asdict(destination) | {"fingerprint": None},
                json.loads(read_artifact(db, destination.slug, "page")),
                json.loads(read_artifact(db, destination.slug, "density")),
                [
                    similarity.list_similar_destinations(db, destination.slug, system)
                    for system in similarity.SYSTEMS
                ],
                [
                    asdict(landmark)
                    | {
                        "id": None,
                        "details": landmark_queries.get_landmark_details(db, landmark.id),
                    }
                    for landmark in landmark_queries.list_ranked_landmarks(
                        db, destination.slug, 100
                    )
                ],
            )
            for destination in destination_queries.list_largest_destinations(db)
        ]


def read_landmark_ids_by_name(data_directory, slug):
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        landmarks = landmark_queries.list_ranked_landmarks(db, slug, 100)
    return {landmark.name: landmark.id for landmark in landmarks}


@pytest.fixture(scope="module")
def serial_content(tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("serial")
    build_guide_from_rows(data_directory, PHOTO_ROWS, worker_count=1)
    return read_public_content(data_directory)


def test_a_build_names_destinations_and_ranks_landmarks(serial_content):
    assert [content.destination["name"] for content in serial_content] == ["Lyon", "Turin", "Ghent"]
    names = [landmark["name"] for landmark in serial_content[0].landmarks]
    # The bridge has one photographer more than the park, but a far shorter typical visit.
    assert names == ["Old Cathedral", "Rose Park", "Iron Bridge"]


def test_the_guide_is_independent_of_import_order_and_batching(data_directory, serial_content):
    shuffled_rows = random.Random(1).sample(PHOTO_ROWS, len(PHOTO_ROWS))
    build_guide_from_rows(data_directory, shuffled_rows[:60])
    build_guide_from_rows(data_directory, shuffled_rows[60:])
    assert read_public_content(data_directory) == serial_content


def test_a_process_pool_builds_the_same_guide(data_directory, serial_content):
    build_guide_from_rows(data_directory, PHOTO_ROWS, worker_count=2)
    assert read_public_content(data_directory) == serial_content


def test_an_incremental_build_rebuilds_only_changes_and_equals_a_full_build(data_directory):
    collection = DataDirectory(data_directory).real
    assert build_guide_from_rows(data_directory, PHOTO_ROWS).rebuilt_count == 3
    assert build_guide_from_rows(data_directory).rebuilt_count == 0
    store_photo_rows(data_directory, make_destination_rows(TURIN, 5, prefix="late"))
    assert not is_build_current(collection)
    assert build_guide_from_rows(data_directory) == build.BuildResult(3, rebuilt_count=1)
    assert is_build_current(collection)
    incremental_content = read_public_content(data_directory)
    assert build_guide_from_rows(data_directory, rebuild_all=True).rebuilt_count == 3
    assert read_public_content(data_directory) == incremental_content


def test_landmark_ids_are_stable_when_ranks_change(data_directory):
    build_guide_from_rows(data_directory, make_destination_rows(LYON))
    old_ids = read_landmark_ids_by_name(data_directory, "lyon")
    tower_rows = make_destination_rows(
        (LYON[0], LYON[1] + 0.01), 30, [("Glass Tower", "tower")], prefix="new"
    )
    build_guide_from_rows(
        data_directory, tower_rows + make_destination_rows(LYON, 6, prefix="more")
    )
    new_ids = read_landmark_ids_by_name(data_directory, "lyon")
    assert next(iter(new_ids)) == "Glass Tower"
    assert new_ids.pop("Glass Tower") not in old_ids.values()
    assert new_ids == old_ids


def test_a_failed_build_is_rolled_back(data_directory, monkeypatch):
    build_guide_from_rows(data_directory, make_destination_rows(LYON))
    expected = read_public_content(data_directory)
    monkeypatch.setattr(build_record, "save_build", lambda *_: 1 / 0)
    new_rows = make_destination_rows(LYON, prefix="more") + make_destination_rows(TURIN)
    with pytest.raises(ZeroDivisionError):
        build_guide_from_rows(data_directory, new_rows)
    assert read_public_content(data_directory) == expected


def test_two_photographers_produce_no_destination(data_directory):
    build_guide_from_rows(data_directory, make_destination_rows(LYON, 2, DEFAULT_LANDMARKS[:1]))
    assert read_public_content(data_directory) == []


def test_three_photographers_apart_produce_no_landmark(data_directory):
    build_guide_from_rows(data_directory, make_sparse_destination_rows(LYON))
    [content] = read_public_content(data_directory)
    assert content.destination["photographer_count"] == 3
    assert content.landmarks == []


@pytest.mark.parametrize("centre", [(-16.8, 180.0), (78.22, 15.65), (-89.9, 10.0)])
def test_landmarks_are_detected_at_the_antimeridian_and_near_the_poles(data_directory, centre):
    build_guide_from_rows(data_directory, make_destination_rows(centre))
    [content] = read_public_content(data_directory)
    counts = {landmark["name"]: landmark["photographer_count"] for landmark in content.landmarks}
    assert counts == {"Old Cathedral": 12, "Iron Bridge": 11, "Rose Park": 10}
    for landmark in content.landmarks:
        assert abs(landmark["lon"]) == pytest.approx(centre[1], abs=0.01)


def test_a_dask_cluster_builds_the_same_guide_when_a_worker_is_killed(
    data_directory, serial_content, monkeypatch
):
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, processes=False, protocol="tcp", dashboard_address=None)
        )
        client = stack.enter_context(Client(cluster))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        options = ["--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1"]
        workers = [stack.enter_context(subprocess.Popen([*command, *options])) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        client.wait_for_workers(2)

        def submit_then_kill_worker(jobs):
            yield from jobs
            client.scheduler_info()  # A round trip, after which the scheduler has the jobs.
            workers[0].kill()

        def run_jobs(function, jobs, *arguments):
            return parallel.run_jobs(function, submit_then_kill_worker(jobs), *arguments)

        monkeypatch.setattr(build, "run_jobs", run_jobs)
        build_guide_from_rows(data_directory, PHOTO_ROWS, scheduler=cluster.scheduler_address)
        assert workers[0].poll() is not None
    assert read_public_content(data_directory) == serial_content


def test_an_invalid_scheduler_address_raises_a_user_error(data_directory):
    address = "nonsense://127.0.0.1"
    with pytest.raises(UserError, match=f"Dask scheduler.*{address}"):
        build_guide_from_rows(data_directory, make_destination_rows(LYON), scheduler=address)
