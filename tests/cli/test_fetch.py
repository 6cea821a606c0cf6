import logging
import time
from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from pipeline.core.photo_schema import PHOTO_SCHEMA
from pipeline.curation.config import LandmarkCheckConfig
from pipeline.sources.config import CommonsCrawlConfig, CrawlConfig, FlickrCrawlConfig, RetryConfig
from pipeline.sources.crawl import flickr
from tests.fake_servers import RawResponse, convert_to_uploads, make_uploads
from tests.fake_servers.flickr import API_KEY, FakeFlickrServer, make_flickr_error
from tests.fake_servers.mediawiki import FakeMediaWikiServer, make_mediawiki_error
from tests.helpers.html import create_test_client, fetch_html, select_texts
from tests.helpers.importing import read_photo_file
from wanderlens.services import fetch as fetch_service
from wanderlens.store.curation_queries import list_review_summaries
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.dataframe_io import select_frame

DRESDEN, LYON = "51.09,13.8,30", "45.76,4.83,3"
COMPARED_COLUMNS = ["id", "photographer", "lat", "lon", "taken"]
CONFIG = CrawlConfig(
    retry=RetryConfig(initial_delay_seconds=0, slow_response_delay_seconds=0),
    flickr=FlickrCrawlConfig(stratum_count=8, random_day_count=6),
    commons=CommonsCrawlConfig(min_listed_files=1_000),
)
SERVER_CLASSES = {"flickr": FakeFlickrServer, "commons": FakeMediaWikiServer}
for_each_service = pytest.mark.parametrize("service", SERVER_CLASSES)


@pytest.fixture(scope="module")
def dresden_uploads(shared_data_directory):
    photos, _ = read_photo_file(shared_data_directory / "dresden")
    return convert_to_uploads(photos).gather_every(4)


@pytest.fixture
def run_fetch(run_command, monkeypatch):
    """Run `fetch SERVICE` against `server` with `CONFIG`, and build only if `build` is set."""
    open_fetcher = partial(fetch_service.open_fetcher, config=CONFIG)
    monkeypatch.setattr("wanderlens.cli.fetch.open_fetcher", open_fetcher)

    def run_fetch(server, service, *arguments, build=False, api_key=API_KEY, env=(), **options):
        env = dict(env, WANDERLENS_FLICKR_KEY=api_key)
        env[f"WANDERLENS_{service.upper()}_URL"] = server.url
        with monkeypatch.context() as patch:
            if not build:
                patch.setattr(fetch_service, "build_collection", lambda *arguments: None)
            return run_command("fetch", service, *arguments, env=env, **options)

    return run_fetch


@pytest.fixture
def read_stored_photos(data_directory):
    def read_stored_photos():
        with DataDirectory(data_directory).real.photos.open_read_transaction() as db:
            photos = select_frame(db, PHOTO_SCHEMA, f"SELECT {', '.join(PHOTO_SCHEMA)} FROM photos")
        return photos.with_columns(id=pl.col("key").str.extract(r"(\d+)").cast(int)).sort("id")

    return read_stored_photos


def test_flickr_fetches_every_photo_once_despite_result_limit_and_faults(
    run_fetch, read_stored_photos, dresden_uploads
):
    assert dresden_uploads.height > flickr.MAX_SEARCH_RESULTS
    with FakeFlickrServer(dresden_uploads, unstable_paging=True) as server:
        server.faults = {
            2: make_flickr_error(105),
            4: RawResponse(502),
            6: RawResponse(body=b"<html>"),
            8: RawResponse(None),
            10: RawResponse(429, headers={"Retry-After": 0}),
        }
        result = run_fetch(server, "flickr", DRESDEN)
    photos = read_stored_photos()
    assert photos[COMPARED_COLUMNS].equals(dresden_uploads[COMPARED_COLUMNS])
    assert not photos["tags"].str.contains("geo:lat").any()
    assert f"{dresden_uploads.height:,} new photos." in result.stdout
    assert "not endorsed or certified by SmugMug" in result.stderr


def test_commons_fetches_every_photo_once_despite_result_limit_and_faults(
    run_fetch, read_stored_photos, dresden_uploads
):
    files = dresden_uploads.filter(pl.col("taken") > 1e9).gather_every(5)
    files = files.with_columns(title=pl.lit("x"))
    deleted_ids = files["id"][::40]
    with FakeMediaWikiServer(files, deleted_ids) as server:
        server.faults = {
            2: make_mediawiki_error("maxlag"),
            4: RawResponse(503),
            6: {"warnings": {}},
        }
        run_fetch(server, "commons", DRESDEN)
    photos = read_stored_photos()
    expected = files.filter(~pl.col("id").is_in(deleted_ids.implode()))
    assert photos[COMPARED_COLUMNS].equals(expected[COMPARED_COLUMNS])
    assert sorted(server.fetched_page_ids) == photos["id"].to_list()
    assert not photos["tags"].str.contains("media with|cc-by").any()


def test_commons_search_that_times_out_is_retried_and_then_split(run_fetch, read_stored_photos):
    with FakeMediaWikiServer(make_uploads(200), max_search_area_m2=20e6) as server:
        run_fetch(server, "commons", LYON)
    assert server.requests[0] == server.requests[1] != server.requests[2]
    assert read_stored_photos().height == 200


def test_commons_fetch_fails_if_every_search_times_out(run_fetch):
    with FakeMediaWikiServer(make_uploads(20), max_search_area_m2=0) as server:
        assert "searches time out" in run_fetch(server, "commons", LYON, fails=True).stderr
        assert len(server.requests) < 25
        server.max_search_area_m2 = 400e6
        assert ": 20 new photos" in run_fetch(server, "commons", LYON).stdout


def test_unscalable_file_is_stored_without_thumbnail(run_fetch, read_stored_photos):
    uploads = make_uploads(50)
    unscalable_ids = uploads["id"].gather([7, 31]).to_list()
    with FakeMediaWikiServer(uploads, unscalable_ids=unscalable_ids) as server:
        run_fetch(server, "commons", LYON)
    photos = read_stored_photos()
    assert photos.height == 50
    assert photos.filter(pl.col("image_url").is_null())["id"].to_list() == unscalable_ids


def test_camera_coordinates_are_preferred_to_subject_coordinates(run_fetch, read_stored_photos):
    has_camera = pl.int_range(pl.len()) % 4 > 0
    uploads = make_uploads(300).with_columns(
        pl.when(has_camera).then(pl.col("lat", "lon")),
        subject_lat=(pl.col("lat") + 0.003).round(6),
        subject_lon="lon",
    )
    with FakeMediaWikiServer(uploads) as server:
        run_fetch(server, "commons", LYON)
    expected = uploads.select(pl.coalesce("lat", "subject_lat")).to_series()
    assert read_stored_photos()["lat"].to_list() == expected.to_list()


def test_guide_names_the_subject_of_categories_and_shows_the_required_credits(
    run_fetch, data_directory
):
    phrases = ["Gravensteen at night", "Interior of Gravensteen (Gent)", "Gravensteen in 2015"]
    categories = [f"{phrase},Onroerend erfgoed in Gent,May 2015 in Gent" for phrase in phrases]
    uploads = make_uploads(60, 51.0573, 3.7207, 0.0001, title="DSC 0042").with_columns(
        tags=pl.Series(categories * 20), Attribution=pl.format("© Studio {}", "photographer")
    )
    with FakeMediaWikiServer(uploads) as server:
        run_fetch(server, "commons", "Ghent, Belgium", build=True)
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        ((landmark_id, name),) = db.execute("SELECT id, name FROM landmarks")
    assert name == "Gravensteen"
    client = create_test_client(data_directory, offline=False)
    page = fetch_html(client, f"/destinations/ghent/landmarks/{landmark_id}")
    credits = select_texts(page, '.credit a[href^="https://commons.wikimedia.org/"]')
    assert {credit[:8] for credit in credits} == {"© Studio"}
    licence_selector = '.credit a[href="https://creativecommons.org/licenses/by-sa/4.0"]'
    assert select_texts(page, licence_selector) == ["CC BY-SA 4.0"] * len(credits)


def test_example_contact_is_rejected_before_any_request(run_fetch):
    with FakeMediaWikiServer(make_uploads(5)) as server:
        env = {"WANDERLENS_CONTACT": "you@example.org"}
        assert "your own address" in run_fetch(server, "commons", LYON, env=env, fails=True).stderr
    assert not server.requests


@pytest.mark.parametrize(
    ("typed_text", "expected_estimate", "expected_comment"),
    [
        ("ann\nann@mail.test\n", "2 to 3 minutes", "; ann@mail.test)"),
        ("\n", "27 to 47 minutes", "photos)"),
    ],
)
def test_missing_contact_is_prompted_for_and_determines_the_estimate(
    run_fetch, monkeypatch, typed_text, expected_estimate, expected_comment
):
    monkeypatch.setattr("wanderlens.cli.fetch._is_interactive", lambda: True)
    with FakeMediaWikiServer(make_uploads(5)) as server:
        result = run_fetch(server, "commons", LYON, input=typed_text)
    assert result.stderr.index(expected_estimate) < result.stderr.index("listing files")
    assert expected_comment in server.user_agents.pop()


def test_flickr_splits_one_second_by_box_and_reports_truncation(
    run_fetch, read_stored_photos, monkeypatch
):
    monkeypatch.setattr(flickr, "MAX_SEARCH_RESULTS", 250)
    colocated = make_uploads(260, lat=45.761, lon=4.831, std_degrees=0, uploaded=1_500_000_000)
    scattered = make_uploads(100, first_id=7_000_000_001, uploaded=1_500_000_000)
    with FakeFlickrServer(pl.concat([colocated, scattered]), max_results=250) as server:
        assert "result limit: 1." in run_fetch(server, "flickr", LYON).stdout
    assert read_stored_photos().height == 250 + 100


def test_commons_reports_truncation_and_still_lists_adjacent_files(run_fetch, data_directory):
    colocated = make_uploads(2_000, std_degrees=0)
    adjacent = make_uploads(20, std_degrees=1e-5, first_id=7_000_000_001)
    with FakeMediaWikiServer(pl.concat([colocated, adjacent])) as server:
        result = run_fetch(server, "commons", "45.7599,4.8299,45.7602,4.8302", "--budget", 10)
    assert "10 new photos. Locations over the service's result limit: 1." in result.stdout
    with DataDirectory(data_directory).real.photos.open_read_transaction() as db:
        assert db.execute("SELECT count(*) FROM commons_files WHERE page > 7e9").fetchone()[0] == 20


@for_each_service
def test_budget_is_spread_over_space_and_time_and_spent_once(
    run_fetch, read_stored_photos, service
):
    uploads = make_uploads(1_000)
    with SERVER_CLASSES[service](uploads) as server:
        run_fetch(server, service, LYON, "--budget", 100)
        assert ": 0 new photos" in run_fetch(server, service, LYON, "--budget", 100).stdout
    photos = read_stored_photos()
    assert photos.height == 100
    for column in "taken", "lat", "lon":
        quartile_edges = np.quantile(uploads[column], np.linspace(0, 1, 5))
        quartile_counts, _ = np.histogram(photos[column], quartile_edges)
        assert quartile_counts == pytest.approx([25] * 4, abs=11)


def test_commons_stops_listing_at_first_level_that_covers_budget(run_fetch, read_stored_photos):
    with FakeMediaWikiServer(make_uploads(20_000)) as server:
        run_fetch(server, "commons", LYON, "--budget", 100)
    assert sum("gsbbox" in query for query in server.requests) == 1 + 4
    assert read_stored_photos()["lat"].std() == pytest.approx(0.004, rel=0.2)


@pytest.mark.parametrize(
    ("service", "first_failure"), [("flickr", 9), ("commons", 3), ("commons", 9)]
)
def test_interrupted_fetch_resumes_from_checkpoint(
    run_fetch, read_stored_photos, service, first_failure
):
    with SERVER_CLASSES[service](make_uploads(600)) as server:
        failures = range(first_failure, first_failure + CONFIG.retry.max_attempts)
        server.faults = dict.fromkeys(failures, RawResponse(503))
        assert "to resume" in run_fetch(server, service, LYON, "--budget", 150, fails=True).stderr
        completed = server.requests[: first_failure - 1]
        server.requests, server.faults = [], {}
        run_fetch(server, service, LYON, "--budget", 150)
    assert read_stored_photos().height == 150
    repeated = [query for query in server.requests if query in completed]
    assert repeated in ([], completed[-1:])


@for_each_service
def test_repeated_fetch_requests_only_new_photos(run_fetch, service):
    old_uploads = make_uploads(30)
    new_uploads = make_uploads(5, first_id=7_000_000_001, uploaded=int(time.time()))
    with SERVER_CLASSES[service](old_uploads) as server:
        run_fetch(server, service, LYON)
        server.table = pl.concat([old_uploads, new_uploads], how="vertical_relaxed")
        server.requests = []
        assert ": 5 new photos" in run_fetch(server, service, LYON).stdout
    if service == "flickr":
        start_time = min(int(query["min_upload_date"]) for query in server.requests)
        assert start_time > old_uploads["uploaded"].max()
    else:
        assert sorted(server.fetched_page_ids) == new_uploads["id"].to_list()


@for_each_service
def test_area_may_cross_antimeridian(run_fetch, read_stored_photos, service):
    uploads = make_uploads(40, lat=-16.8, lon=180)
    with SERVER_CLASSES[service](uploads) as server:
        run_fetch(server, service, "-16.8,179.999,4")
    assert read_stored_photos()["id"].equals(uploads["id"])


def test_low_accuracy_and_out_of_area_photos_are_excluded(run_fetch, read_stored_photos):
    outside_circle = make_uploads(5, lat=45.785, lon=4.865, std_degrees=0, accuracy=16)
    low_accuracy = make_uploads(5, first_id=7_000_000_001, accuracy=6)
    expected = make_uploads(5, first_id=8_000_000_001, accuracy=16)
    with FakeFlickrServer(pl.concat([outside_circle, low_accuracy, expected])) as server:
        run_fetch(server, "flickr", LYON)
    assert read_stored_photos()["id"].equals(expected["id"])


def test_random_days_fetch_first_ten_photos_of_each_day_once(
    run_fetch, read_stored_photos, monkeypatch
):
    monkeypatch.setattr(flickr, "time", SimpleNamespace(time=lambda: 1_075_000_000))
    hourly = flickr.MIN_UPLOAD_TIME + 3_600 * pl.int_range(pl.len())
    uploads = make_uploads(600).with_columns(uploaded=hourly)
    with FakeFlickrServer(uploads) as server:
        run_fetch(server, "flickr", LYON, "--random-days")
        run_fetch(server, "flickr", LYON, "--random-days")
    start_times = {int(query["min_upload_date"]) for query in server.requests}
    assert len(start_times) == len(server.requests) == CONFIG.flickr.random_day_count
    expected_ids = {
        photo_id
        for start_time in start_times
        for photo_id in uploads.filter(pl.col("uploaded") >= start_time)["id"].head(10)
    }
    assert set(read_stored_photos()["id"]) == expected_ids


@pytest.mark.parametrize(
    "fault", [None, RawResponse(403), RawResponse(None), make_flickr_error(3, API_KEY)]
)
def test_api_key_appears_in_no_output_log_or_file(run_fetch, data_directory, caplog, fault):
    caplog.set_level(logging.INFO)
    with FakeFlickrServer(make_uploads(5)) as server:
        server.faults = dict.fromkeys(range(3, 20), fault)
        result = run_fetch(server, "flickr", LYON, "45.7,4.8", fails=bool(fault))
    assert API_KEY not in result.output + caplog.text
    assert not any(API_KEY.encode() in path.read_bytes() for path in data_directory.iterdir())


@pytest.mark.parametrize(
    ("api_key", "expected_message", "expected_request_count"),
    [("", "requires an API key", 0), ("expired", "rejected the API key", 1)],
)
def test_missing_or_invalid_api_key_fails_without_retry(
    run_fetch, api_key, expected_message, expected_request_count
):
    with FakeFlickrServer(make_uploads(5)) as server:
        result = run_fetch(server, "flickr", LYON, api_key=api_key, fails=True)
    assert expected_message in result.stderr
    assert "expired" not in result.output
    assert len(server.requests) == expected_request_count


def test_area_without_photos_fails(run_fetch):
    with FakeMediaWikiServer(make_uploads(5)) as server:
        assert "No photos were found" in run_fetch(server, "commons", "10,10", fails=True).stderr


def test_wikipedia_adds_summaries_of_nearby_articles_to_guide(run_fetch, data_directory):
    uploads = make_uploads(80, std_degrees=0.0002, tags="Pont Bonaparte")
    articles = pl.DataFrame(
        [
            (
                1,
                "Pont Bonaparte",
                45.7602,
                4.83,
                "It links St. Jean, St. Paul and St. Nizier.\nIt crosses the Saône.",
            ),
            (2, "Far", 45.77, 4.83, ""),
        ],
        ["id", "title", "lat", "lon", "extract"],
        orient="row",
    )
    with FakeMediaWikiServer(uploads) as commons, FakeMediaWikiServer(articles) as wikipedia:
        run_fetch(commons, "commons", LYON)
        assert "CC BY-SA" in run_fetch(wikipedia, "wikipedia", LYON, build=True).stderr
        assert ": 0 new articles" in run_fetch(wikipedia, "wikipedia", LYON).stdout
    assert wikipedia.fetched_page_ids == [1]
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        (details,) = db.execute("SELECT details FROM landmark_details").fetchone()
    assert "St. Nizier. It crosses the Saône." in details
    assert "/?curid=1" in details


def test_landmark_named_by_wikipedia_is_searchable_and_not_queued_as_unnamed(
    run_fetch, data_directory
):
    uploads = make_uploads(80, std_degrees=0.0001)
    article = {"id": 1, "title": "Tour Zénith", "lat": 45.76, "lon": 4.83, "extract": "A tower."}
    with (
        FakeMediaWikiServer(uploads) as commons,
        FakeMediaWikiServer(pl.DataFrame([article])) as wikipedia,
    ):
        run_fetch(commons, "commons", LYON)
        run_fetch(wikipedia, "wikipedia", LYON, build=True)
    with DataDirectory(data_directory).real.guide.open_read_transaction() as db:
        landmark = db.execute("SELECT name, name_source, is_named FROM landmarks").fetchone()
        terms = db.execute("SELECT words FROM search_names WHERE landmark NOT NULL").fetchall()
        (summary,) = list_review_summaries(db, "", LandmarkCheckConfig())
    assert tuple(landmark) == ("Tour Zénith", "catalog", True)
    assert {term for (term,) in terms} == {"tour zenith"}
    assert summary.weak_name_count == 0
