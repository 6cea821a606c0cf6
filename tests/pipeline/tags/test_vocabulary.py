from pipeline.core.overrides import TagOverrides
from pipeline.tags.vocabulary import build_tags
from tests.factories.captions import (
    NANTES,
    build_vocabulary,
    make_labeled_photos,
    make_photo_rows,
)


def get_column(vocabulary, name):
    return {key: row[name] for key, row in vocabulary.items()}


def test_spelling_variants_count_once_per_photo_and_photographer():
    album = make_photo_rows(3, tags="château,chateau", photographer="ann")
    castle = build_vocabulary([*album, {"tags": "cha-teau"}])["chateau"]
    assert (castle["photo_count"], castle["photographer_count"]) == (4, 2)


def test_vocabulary_records_the_drop_reason():
    rows = [{"tags": "nikon,the,naoned,nantesfrance,fr,bassebretagne,loire,spam"}]
    vocabulary = build_vocabulary(rows, overrides=TagOverrides(hidden=frozenset({"spam"})))
    assert get_column(vocabulary, "dropped") == {
        **dict.fromkeys(["nikon", "the"], "blacklist"),
        **dict.fromkeys(["naoned", "nantesfrance", "fr", "bassebretagne"], "place"),
        "spam": "curator",
        "loire": None,
    }


def test_restored_tags_are_never_dropped():
    overrides = TagOverrides(restored=frozenset({"film", "nantes", "valencia"}))
    vocabulary = build_vocabulary(
        [{"tags": "film,nantes,valencia,instagramapp"}], overrides=overrides
    )
    assert {key for key, row in vocabulary.items() if not row["dropped"]} == overrides.restored


def test_filter_names_are_removed_only_from_photos_with_an_app_marker():
    rows = [{"tags": "square,hudson,instagramapp"}, {"tags": "square"}]
    assert get_column(build_vocabulary(rows), "photo_count") == {"instagramapp": 1, "square": 1}


def test_merged_tags_count_as_their_target_even_if_it_is_unused():
    overrides = TagOverrides(synonyms={"pont": "bridge", "tour": "tower"})
    rows = [*make_photo_rows(2, tags="pont,tour"), {"tags": "bridge,pont"}]
    vocabulary = build_vocabulary(rows, overrides=overrides)
    assert get_column(vocabulary, "photo_count") == {"bridge": 3, "tower": 2}
    assert get_column(vocabulary, "label") == {"bridge": "bridge", "tower": "tower"}


def test_photos_without_tags_give_empty_tables():
    tags = build_tags(make_labeled_photos([{}, {"tags": "?!"}]), NANTES, TagOverrides())
    assert tags.uses.is_empty()
    assert tags.vocabulary.is_empty()
