import pytest

from tests.factories.destinations import LYON, build_guide_from_rows, make_destination_rows
from tests.helpers.html import (
    create_test_client,
    fetch_html,
    fetch_landmarks,
    select_texts,
)

CREDIT = {"author": "Ansel", "licence": "CC BY 2.0", "page_url": "https://www.flickr.com/p/1"}
LANDMARKS = [(f"Sight {letter}", f"tag{letter}") for letter in "abcdefghijklmnopqrst"]


@pytest.fixture(scope="module")
def directory_with_images(tmp_path_factory):
    directory = tmp_path_factory.mktemp("images")
    rows = make_destination_rows(LYON, 40, LANDMARKS, **CREDIT)
    images = [f"https://live.staticflickr.com/{number}.jpg" for number in range(len(rows))]
    build_guide_from_rows(
        directory, [row | {"image_url": url} for row, url in zip(rows, images, strict=True)]
    )
    return directory


def test_page_shows_at_most_thirty_photos_each_with_credit(directory_with_images):
    client = create_test_client(directory_with_images, offline=False)
    for suffix in ("", f"/landmarks/{fetch_landmarks(client, 'lyon')[0]['id']}"):
        page = fetch_html(client, f"/destinations/lyon{suffix}")
        images = page.select(".image-frame img")
        assert 0 < len(images) <= 30
        assert select_texts(page, f'.credit a[href="{CREDIT["page_url"]}"]') == [
            "Ansel · CC BY 2.0"
        ] * len(images)


@pytest.mark.parametrize("settings", [{}, {"offline": False, "image_hosts": "https://other.test"}])
def test_images_from_disallowed_hosts_are_omitted(directory_with_images, settings):
    assert not fetch_html(
        create_test_client(directory_with_images, **settings), "/destinations/lyon"
    ).select(".image-frame img")
