"""Helpers that create the application and parse its responses."""

from bs4 import BeautifulSoup

from app import create_app
from wanderlens.settings import Settings

INJECTION_PAYLOAD = "{{ 7*7 }}</script><img src=x onerror=alert(1)>"


def create_test_app(data_directory, **settings):
    return create_app(Settings(data=data_directory, **{"offline": True} | settings))


def create_test_client(data_directory, **settings):
    return create_test_app(data_directory, **settings).test_client()


def fetch_html(client, url, expected_status=200, **options):
    response = client.get(url, **options)
    assert response.status_code == expected_status, response.text
    return BeautifulSoup(response.text, "html.parser")


def select_texts(page, selector):
    return [element.get_text(" ", strip=True) for element in page.select(selector)]


def fetch_landmarks(client, slug):
    """Return the GeoJSON properties of the landmarks of destination `slug`, in rank order."""
    features = client.get(f"/api/destinations/{slug}/landmarks").json["features"]
    return [feature["properties"] for feature in features]


def list_public_urls(client):
    """Return one URL per public page template, for the simulated guide."""
    landmark_id = fetch_landmarks(client, "paris")[0]["id"]
    suffixes = [
        "",
        f"/landmarks/{landmark_id}",
        "/similar",
        "/for-you",
        "/walk",
        "/near-me",
    ]
    return [
        *(
            "/",
            "/about",
            "/saved",
            "/destinations",
            "/search?q=rome",
            "/places/4219762",
            "/tags/gothic",
        ),
        *("/compare/paris/prague", f"/list?liked={landmark_id}"),
        *(f"/destinations/paris{suffix}" for suffix in suffixes),
    ]
