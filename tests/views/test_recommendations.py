from tests.helpers.html import fetch_html, fetch_landmarks, select_texts


def fetch_recommended_names(client, query):
    page = fetch_html(client, f"/destinations/paris/for-you?{query}")
    return select_texts(page, ".landmark-list h3 a")


def test_selected_theme_ranks_first_and_is_explained(client):
    page = fetch_html(client, "/destinations/paris/for-you?themes=parks")
    themes = {landmark["name"]: landmark["themes"] for landmark in fetch_landmarks(client, "paris")}
    assert "parks" in themes[select_texts(page, ".landmark-list h3 a")[0]]
    assert select_texts(page, ".reason")[0].startswith("You picked parks")


def test_full_novelty_returns_only_less_visited_landmarks(client):
    landmarks = fetch_landmarks(client, "paris")
    counts = {landmark["name"]: landmark["photographers"] for landmark in landmarks}
    default_names = fetch_recommended_names(client, "gems=0&limit=3")
    novel_names = fetch_recommended_names(client, "gems=1&limit=3")
    assert max(map(counts.get, novel_names)) < min(map(counts.get, default_names))


def test_selections_page_lists_likes_and_recommends_other_destinations(client):
    liked = [
        next(each for each in fetch_landmarks(client, slug) if "churches" in each["themes"])
        for slug in ("paris", "rome")
    ]
    page = fetch_html(client, "/list", query_string={"liked": [like["id"] for like in liked]})
    assert select_texts(page, ".landmark-list h3") == [like["name"] for like in liked]
    recommended_names = set(select_texts(page, ".card h3"))
    assert recommended_names
    assert not recommended_names & {"Paris", "Rome"}


def test_paper_method_is_on_the_page_and_in_the_json_route(client):
    liked = [landmark["id"] for landmark in fetch_landmarks(client, "paris")[:2]]
    query = f"method=paper&liked={liked[0]},{liked[1]}"
    results = client.get(f"/api/destinations/paris/recommendations?{query}").json
    assert fetch_recommended_names(client, query) == [result["name"] for result in results]
    assert "closest to yours" in results[0]["because"]
    assert not {result["id"] for result in results} & set(liked)
    without_likes = client.get("/api/destinations/paris/recommendations?method=paper").json
    assert without_likes[0]["because"].startswith("One of the classics")
    assert client.get("/api/destinations/paris/recommendations?method=best").status_code == 400
