import io
import zipfile
from functools import partial

import pytest

from pipeline.simulation import create_simulation
from pipeline.sources import div400, samples
from pipeline.sources.http_session import HttpSession
from tests.fake_servers import FakeServer, RawResponse
from wanderlens.cli import serve
from wanderlens.services import first_run
from wanderlens.store.build_status import count_contents
from wanderlens.store.data_directory import DataDirectory

PHOTO_XML = (
    '<photo id="57672723{0}7" username="p{0}" latitude="51.5" longitude="-0.12" tags="clock"/>'
)
SAMPLE_XML = f"<photos>{''.join(map(PHOTO_XML.format, range(5)))}</photos>".encode()


class SampleServer(FakeServer):
    """Serves `documents` in a ZIP archive with the layout of the Div400 repository."""

    def __init__(self, *documents):
        super().__init__()
        self.archive_buffer = io.BytesIO()
        with zipfile.ZipFile(self.archive_buffer, "w") as archive:
            archive.writestr("repository-5899/other/a.xml", "Ignored")
            for index, document in enumerate(documents):
                archive.writestr(f"repository-5899/gps/places/{index}.xml", document)

    def handle_query(self, query):
        return RawResponse(body=self.archive_buffer.getvalue())


@pytest.fixture
def run_without_command(run_command, monkeypatch):
    """Run `wanderlens`; return its result and the collection's counts when serving would begin."""
    served_counts = []

    def record_counts(settings, listener, on_ready):
        collection = DataDirectory(settings.data).get_active_collection()
        served_counts.append(count_contents(collection) | {"simulated": collection.simulated})

    def run_with_server(server):
        return run_command(
            env={"WANDERLENS_SAMPLE_URL": server.url, "WANDERLENS_PORT": "0"}
        ), served_counts.pop()

    monkeypatch.setattr(serve, "run_server", record_counts)
    monkeypatch.setattr(div400, "CHECKSUM", div400.compute_checksum([SAMPLE_XML]))
    create_small_simulation = partial(create_simulation, photo_count=300, destination_count=1)
    monkeypatch.setattr(first_run, "create_simulation", create_small_simulation)
    return run_with_server


def test_the_first_run_downloads_and_builds_and_the_second_only_serves(run_without_command):
    with SampleServer(SAMPLE_XML) as server:
        first_result, first_counts = run_without_command(server)
        second_result, second_counts = run_without_command(server)
    assert first_counts.items() >= {"photos": 5, "landmarks": 1, "simulated": False}.items()
    assert "Downloading the sample" in first_result.stderr
    assert div400.ATTRIBUTION in first_result.stderr
    assert (second_result.output, second_counts, len(server.requests)) == ("", first_counts, 1)


def test_an_offline_first_run_serves_a_simulation(run_without_command, monkeypatch, data_directory):
    monkeypatch.setattr("pipeline.sources.http_session.is_loopback", lambda url: False)
    with SampleServer(SAMPLE_XML) as server:
        result, counts = run_without_command(server)
    assert "WANDERLENS_OFFLINE" in result.stderr.splitlines()[0]
    assert "Using simulated photos" in result.stderr
    assert counts.items() >= {"photos": 300, "destinations": 1, "simulated": True}.items()
    assert counts["landmarks"]
    assert not server.requests
    assert not DataDirectory(data_directory).real.has_photos()


@pytest.mark.parametrize(
    ("fault", "expected_message"),
    [
        (None, "checksum"),
        (RawResponse(body=b"<html>Sign in</html>"), "checksum"),
        (RawResponse(404), "HTTP 404"),
        (RawResponse(None), "check the network"),
        (RawResponse(body=b"PK", headers={"Content-Length": 99}), "check the network"),
    ],
)
def test_a_failed_download_is_reported_and_stores_nothing(
    run_command, data_directory, fault, expected_message
):
    with SampleServer(SAMPLE_XML) as server:
        server.faults = {1: fault}
        result = run_command(
            "sample", env={"WANDERLENS_SAMPLE_URL": server.url, "WANDERLENS_PORT": "0"}, fails=True
        )
    assert expected_message in result.stderr
    assert not data_directory.exists()


@pytest.mark.parametrize(
    ("directory_name", "sample", "expected_count"),
    [("dresden", samples.DRESDEN, "17,879"), ("acadia", samples.ACADIA, "34,933")],
)
def test_a_dense_sample_is_imported_although_the_other_downloads_fail(
    run_command, shared_data_directory, directory_name, sample, expected_count
):
    (path,) = (shared_data_directory / directory_name).iterdir()
    with FakeServer() as server:
        server.faults = {1: RawResponse(404)} | dict.fromkeys(
            [2, 3], RawResponse(body=path.read_bytes())
        )
        env = {f"WANDERLENS_{name}_URL": server.url for name in ("SAMPLE", "DRESDEN", "ACADIA")}
        result = run_command("sample", env=env)
    assert f"Added {expected_count} photos" in result.stdout
    assert sample.attribution in result.stderr
    assert "HTTP 404" in result.stderr
    assert result.stderr.count("checksum differs") == 1


def test_the_real_sample_matches_its_checksum(shared_data_directory):
    documents = [path.read_bytes() for path in (shared_data_directory / "div400").glob("*.xml")]
    with SampleServer(*documents) as server, HttpSession(offline=True) as session:
        photos = div400.download_sample(session, server.url, lambda *progress: None).photos
    assert photos["key"].n_unique() == 27_237
