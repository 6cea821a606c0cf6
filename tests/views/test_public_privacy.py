"""No public route reveals when a photo was taken, or the title or author of a closed photo."""

import re
from datetime import UTC, datetime
from itertools import product

import pytest

from tests.factories.destinations import LYON, TURIN, build_guide_from_rows, make_destination_rows
from tests.helpers.html import create_test_app, fetch_landmarks
from wanderlens.services.export_formats import EXPORT_FORMATS

GHENT_GEONAMEID = 2797656
TIME_PATTERNS = ["%Y%m%d", "%Y-%m-%d", "%H:%M:%S", "%d %B %Y"]
CLOSED_LICENCES = ["All rights reserved", "© the author", None]
UNIQUE_WORDS = [f"zq{first}{second}" for first in "abcdefgh" for second in "klmnopqrstuvw"]
EXCLUDED_PREFIXES = ("/curate", "/static", "/leaflet", "/layers/<slug>/streets/")
"""Routes that need a login, or that serve files and street tiles, which read no photo."""


def add_credit(row, word):
    """Give `row` a unique title with its time. A third of the photographers use an open licence."""
    photographer_index = int(row["photographer"].removeprefix("p"))
    is_open = photographer_index % 3 == 0
    prefix = "open" if is_open else "closed"
    taken = row["taken"] + 37 * photographer_index + 61
    return row | {
        "photographer": f"{prefix}author{photographer_index}",
        "taken": taken,
        "title": f"{prefix}title{word}, {datetime.fromtimestamp(taken, UTC):%Y%m%d_%H%M%S}",
        "licence": "CC BY 2.0" if is_open else CLOSED_LICENCES[photographer_index // 3 % 3],
        "image_url": f"https://live.staticflickr.com/{prefix}image{word}.jpg",
        "page_url": f"https://www.flickr.com/{prefix}page{word}",
    }


ROWS = [
    add_credit(row, word)
    for row, word in zip(
        make_destination_rows(LYON) + make_destination_rows(TURIN), UNIQUE_WORDS, strict=False
    )
]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("privacy")
    build_guide_from_rows(directory, ROWS)
    return directory


def list_rule_urls(rule, values_by_parameter):
    """List the URLs of `rule` for all combinations of values. An `any` converter gives its own."""
    parts = []
    for literal, choices, name in re.findall(r"([^<]+)|<(?:any\((.*?)\):|[^>]*:)?(\w+)>", rule):
        parts.append(
            [literal] if literal else re.findall(r"\w+", choices) or values_by_parameter[name]
        )
    return ["".join(map(str, combination)) for combination in product(*parts)]


def fetch_public_text(app):
    """Join the bodies of all public GET routes. A new path parameter needs a value here."""
    client = app.test_client()
    landmark_ids = [landmark["id"] for landmark in fetch_landmarks(client, "lyon")]
    values_by_parameter = {
        "slug": ["lyon"],
        "other": ["turin"],
        "id": landmark_ids,
        "tag": ["gothic"],
        "geonameid": [GHENT_GEONAMEID],
        "study_id": [1],
        "number": [1],
        "export_name": EXPORT_FORMATS,
        "extension": sorted(set().union(*EXPORT_FORMATS.values())),
    }
    query = {"liked": landmark_ids[0], "q": "old"}
    bodies = []
    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods and not rule.rule.startswith(EXCLUDED_PREFIXES):
            responses = [
                client.get(url, query_string=query, follow_redirects=True, buffered=True)
                for url in list_rule_urls(rule.rule, values_by_parameter)
            ]
            assert any(response.status_code == 200 for response in responses), rule.rule
            bodies += [response.text for response in responses]
    return "\n".join(bodies)


@pytest.mark.parametrize("offline", [False, True])
def test_public_routes_show_no_photo_time_and_only_open_photos(directory, offline):
    text = fetch_public_text(create_test_app(directory, offline=offline))
    expected_fields = set() if offline else {"title", "author", "image", "page"}
    assert set(re.findall(r"(?i)open(title|author|image|page)", text)) == expected_fields
    assert not re.findall(r"(?i)closed(?:title|author|image|page)", text)
    for row in ROWS:
        taken = datetime.fromtimestamp(row["taken"], UTC)
        spellings = [str(row["taken"]), *(f"{taken:{pattern}}" for pattern in TIME_PATTERNS)]
        assert [spelling for spelling in spellings if spelling in text] == []


def test_photos_under_a_closed_licence_still_count(directory):
    landmarks = fetch_landmarks(create_test_app(directory).test_client(), "lyon")
    assert sorted(landmark["photographers"] for landmark in landmarks) == [10, 11, 12]
