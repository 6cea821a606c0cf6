import pytest

from tests.helpers.html import fetch_landmarks

PARIS_URL = "/api/destinations/paris"


@pytest.fixture(scope="module")
def landmark_ids(client):
    return [landmark["id"] for landmark in fetch_landmarks(client, "paris")]


def fetch_recommendations(client, **parameters):
    return client.get(f"{PARIS_URL}/recommendations", query_string=parameters).json


def test_destinations_have_the_documented_fields(client):
    response = client.get("/api/destinations")
    expected_fields = {"slug", "name", "country", "lat", "lon", "photos", "photographers"}
    assert len(response.json) == 12
    for destination in response.json:
        assert expected_fields <= destination.keys()
        assert destination["simulated"]
    assert response.headers["Wanderlens-Simulated"] == "true"
    assert "Set-Cookie" not in response.headers


def test_landmarks_are_geojson_points_with_at_least_three_photographers(client):
    features = client.get(f"{PARIS_URL}/landmarks").json["features"]
    assert features[0]["geometry"]["coordinates"] == pytest.approx([2.32, 48.86], abs=0.05)
    assert {"id", "name", "photos", "photographers", "tags"} <= features[0]["properties"].keys()
    assert min(feature["properties"]["photographers"] for feature in features) >= 3


@pytest.mark.parametrize("system", "ABCDE")
def test_similar_destinations_are_sorted_by_score_and_have_shared_tags(client, system):
    destinations = client.get(f"{PARIS_URL}/similar?system={system}").json
    scores = [destination["score"] for destination in destinations]
    assert scores == sorted(scores, reverse=True) != []
    for destination in destinations:
        assert destination["slug"] != "paris"
        assert destination["name"] and destination["shared_tags"]


def test_recommendations_exclude_selections_and_are_sorted_by_score(client, landmark_ids):
    results = fetch_recommendations(client, liked=landmark_ids[0], seen=landmark_ids[1], limit=4)
    scores = [result["score"] for result in results]
    assert len(results) == 4
    assert scores == sorted(scores, reverse=True)
    assert {result["id"] for result in results} <= set(landmark_ids[2:])


def test_recommendation_reason_cites_liked_landmark_or_photographer_count(client):
    liked, *others = fetch_landmarks(client, "paris")
    photographer_counts = {landmark["id"]: landmark["photographers"] for landmark in others}
    results = fetch_recommendations(client, liked=liked["id"])
    assert any(liked["name"] in result["because"] for result in results)
    for result in results:
        popularity = f"{photographer_counts[result['id']]} photographers"
        assert liked["name"] in result["because"] or popularity in result["because"]


def test_liking_parks_in_london_promotes_parks_in_paris(client):
    london_parks, paris_parks = (
        [
            landmark["id"]
            for landmark in fetch_landmarks(client, slug)
            if "parks" in landmark["themes"]
        ]
        for slug in ("london", "paris")
    )

    def compute_park_positions(**parameters):
        results = fetch_recommendations(client, limit=100, **parameters)
        return [index for index, result in enumerate(results) if result["id"] in paris_parks]

    default_positions = compute_park_positions()
    personalized_positions = compute_park_positions(liked=london_parks)
    assert len(default_positions) == len(personalized_positions) == len(paris_parks)
    assert sum(personalized_positions) < sum(default_positions)
    assert personalized_positions[0] <= default_positions[0]


def test_walk_has_requested_endpoints_stop_count_and_liked_landmark(client, landmark_ids):
    start, end, liked = landmark_ids[0], landmark_ids[1], landmark_ids[6]
    walk = client.get(f"{PARIS_URL}/walk?start={start}&end={end}&stops=5&liked={liked}").json
    stop_ids = [stop["id"] for stop in walk["stops"]]
    assert (stop_ids[0], stop_ids[-1], len(set(stop_ids))) == (start, end, 5)
    assert liked in stop_ids
    assert (
        walk["metres"]
        == sum(stop["metres"] for stop in walk["stops"] if stop["mode"] == "walk")
        > 0
    )
    assert walk["minutes"] == sum(stop["minutes"] + stop["stay"] for stop in walk["stops"]) > 0


@pytest.mark.parametrize(
    "suffix, status, expected_message",
    [
        ("similar?system=F", 400, "“system” must be one of A, B, C, D, E"),
        ("recommendations?liked=99999999", 400, "no landmark 99999999"),
        ("recommendations?liked=one", 400, "“liked” takes landmark ids, not “one”"),
        ("recommendations?liked=" + ",".join(map(str, range(1, 1002))), 400, "at most 1000"),
        ("recommendations?limit=0", 400, "“limit” takes an integer from 1 to 100, not “0”"),
        ("recommendations?gems=nan", 400, "“gems” must be a number from 0 to 1"),
        ("walk?start=99999999", 404, "no landmark 99999999 in Paris"),
        ("walk?stops=41", 400, "“stops” takes an integer from 2 to 40, not “41”"),
        ("walk?stops=40", 400, "stops"),
        ("nothing", 404, "No route matches"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_invalid_request_gets_json_error_with_reason(client, suffix, status, expected_message):
    response = client.get(f"{PARIS_URL}/{suffix}")
    assert response.status_code == status
    assert expected_message in response.json["error"]


def test_post_is_not_allowed(client):
    assert client.post("/api/destinations").status_code == 405
