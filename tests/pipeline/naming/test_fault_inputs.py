from app import create_app
from wanderlens.settings import Settings

FILE_STEMS = ("chinese-sentences", "operator-as-destination", "animal-as-sight", "tokyo-center")


def test_sentences_subjects_and_wordless_photos_get_place_names(
    run_command, data_directory, shared_data_directory
):
    run_command(
        "import", *(shared_data_directory / "faults" / f"{stem}.csv" for stem in FILE_STEMS)
    )
    run_command("build", "--workers", 1)
    client = create_app(Settings(data=data_directory, offline=True)).test_client()

    def get_names(slug, role):
        features = client.get(f"/api/destinations/{slug}/landmarks").json["features"]
        return [
            each["properties"]["name"] for each in features if each["properties"]["role"] == role
        ]

    assert get_names("hefei", "sight") == ["青石塔公园"]
    assert [name.endswith("of the centre") for name in get_names("hefei", "spot")] == [True] * 2
    assert [name.endswith("of Stiefenhofen") for name in get_names("stiefenhofen", "sight")] == [
        True
    ] * 2
    assert get_names("acacia-ridge-lodge", "sight") == ["Acacia Ridge Lodge"]
    assert len(get_names("acacia-ridge-lodge", "spot")) == 2
    assert {"Near Shibuya", "Near Ginza", "Near Asakusa"} < set(get_names("tokyo", "sight"))
