"""Curators' pages, and how long an edit takes to reach the public ones."""

import re
from collections.abc import Iterator
from functools import partial

from app import create_app
from benchmarks.datasets import Datasets
from benchmarks.timing import Row, format_duration, time_best_run
from wanderlens.settings import Settings
from wanderlens.store import curators
from wanderlens.store.data_directory import DataDirectory

ACCOUNT = {"name": "ada", "password": "correct horse"}


def run(datasets: Datasets) -> Iterator[Row]:
    data_directory = datasets.copy_directory(
        datasets.get_built_directory(datasets.get_simulated_photos(datasets.photo_count, 100))
    )
    app = create_app(Settings(data=data_directory, offline=True))
    curators.add_curator(DataDirectory(data_directory).real.people, *ACCOUNT.values())
    client = app.test_client()

    def post_form(page: str, url: str, **form: object) -> None:
        token = re.search(r'name="csrf_token" value="(.+?)"', client.get(page).text)[1]
        assert client.post(url, data=form | {"csrf_token": token}).status_code == 303
        app.extensions["rebuild_worker"].wait_until_idle(3600)

    def get_page(url: str) -> None:
        assert client.get(url).status_code == 200

    post_form("/curate/login", "/curate/login", **ACCOUNT)
    [destination, *_] = client.get("/api/destinations").json
    top_feature = client.get(f"/api/destinations/{destination['slug']}/landmarks").json["features"][
        0
    ]
    prefix = f"/curate/destinations/{destination['slug']}"
    landmark_id = top_feature["properties"]["id"]
    pages = {
        f"The queue of a city with {destination['photos']:,} photos": prefix,
        "A landmark's tags": f"{prefix}/landmarks/{landmark_id}",
        "All tags": f"{prefix}/tags",
        "The field": f"{prefix}/field",
        "The field with mean shift": f"{prefix}/field?compare=1",
        "The survey's results": "/curate/survey",
    }
    for label, url in pages.items():
        yield Row(
            f"{label}, first view",
            format_duration(time_best_run(partial(get_page, url), repeat_count=1)),
        )
    edits = {
        "Renaming a landmark": {
            "action": "rename_landmark",
            "landmark": landmark_id,
            "name": "New",
        },
        "Hiding a tag in the city": {"action": "hide_tag", "tag": "night"},
        "Hiding a common tag everywhere": {
            "action": "hide_tag",
            "tag": "night",
            "scope": "everywhere",
        },
    }
    for label, form in edits.items():
        submit_edit = partial(post_form, "/curate", f"{prefix}/edits", **form)
        yield Row(
            f"{label}, until live", format_duration(time_best_run(submit_edit, repeat_count=1))
        )
