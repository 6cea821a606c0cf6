from math import log, sqrt

import numpy as np
import polars as pl
import pytest

from pipeline.similarity import compare_destinations
from pipeline.similarity.concept_weighting import compute_concept_vectors, mark_geographic_tags
from pipeline.similarity.config import ConceptWeightingConfig, SimilarityQueryConfig
from pipeline.similarity.profile import stack_profiles
from pipeline.similarity.term_sources import extract_place_type_terms
from pipeline.similarity.vectors import build_vocabulary
from tests.factories.tag_profiles import (
    compare_tagged_rows,
    get_neighbors,
    get_tag_weights,
    make_distant_destinations,
    make_photographer_rows,
    make_profile,
    make_tagged_rows,
)

UNRELATED_ROWS = make_tagged_rows(6, "desert,camel")


def test_weights_and_score_match_worked_example():
    result = compare_tagged_rows(
        a=make_tagged_rows(7, "castle") + make_tagged_rows(3, "wine"),
        b=make_tagged_rows(5, "castillo") + make_tagged_rows(2, "beach"),
        c=make_tagged_rows(5, "playa") + make_tagged_rows(2, "vino"),
    )
    idf = sqrt(log(4 / 2))
    expected_weights = {"castle": 2.5 * idf, "wine": 1.5 * idf}
    assert get_tag_weights(result, "E", "a") == pytest.approx(expected_weights)
    cosine = 2.5 * sqrt(4.25) / sqrt(6.25 + 2.25) / sqrt(4.25 + 1.25)
    hubness_a = cosine + 1.5 * sqrt(1.25) / sqrt(8.5 * 5.5)  # The median.
    hubness_b = cosine + sqrt(1.25 * 4.25) / 5.5
    odds = cosine / (1 - cosine) * hubness_a / hubness_b
    expected_score = odds / (1 + odds)
    assert get_neighbors(result, "E", "a")["b"] == (pytest.approx(expected_score), ["castle"])


def test_system_e_matches_concepts_where_system_d_matches_toponyms():
    result = compare_tagged_rows(
        a=make_tagged_rows(9, "italia,toscana") + make_tagged_rows(6, "spiaggia"),
        b=make_tagged_rows(9, "italia,toscana") + make_tagged_rows(6, "montagna"),
        c=make_tagged_rows(6, "beaches"),
    )
    assert list(get_neighbors(result, "D", "a")) == ["b"]
    assert get_neighbors(result, "E", "a") == {"c": (pytest.approx(1), ["beach"])}


def test_score_is_independent_of_country():
    rows = {
        "a": make_tagged_rows(6, "castle"),
        "b": make_tagged_rows(6, "castle,wine"),
        "c": UNRELATED_ROWS,
    }
    domestic_neighbors = get_neighbors(compare_tagged_rows("XXY", **rows), "E", "a")
    assert list(domestic_neighbors) == ["b"]
    assert domestic_neighbors == get_neighbors(compare_tagged_rows("XZY", **rows), "E", "a")


def test_toponyms_and_regional_tags_are_geographic():
    destinations = make_distant_destinations(list("abcd"), "XXYZ")
    indices_by_key = {"zorbland": [0, 1], "zorbing": [0, 1, 2, 3], "deutschland": [0, 3]}
    counts = pl.DataFrame(
        [(index, key, 5) for key, indices in indices_by_key.items() for index in indices],
        ["destination_index", "key", "photographer_count"],
        orient="row",
    )
    entries, vocabulary = build_vocabulary(counts.with_columns(label="key"))
    mask = mark_geographic_tags(entries, vocabulary, destinations, ConceptWeightingConfig())
    assert set(vocabulary["key"].filter(mask)) == {"zorbland", "deutschland"}


def test_unlisted_tag_contributes_to_score_but_is_not_a_shared_tag():
    result = compare_tagged_rows(
        a=make_tagged_rows(6, "castle,wine,zorbing"),
        b=make_tagged_rows(6, "castle,beach"),
        c=make_tagged_rows(6, "castle,skiing,zorbings"),
        d=UNRELATED_ROWS,
    )
    neighbors = get_neighbors(result, "E", "a")
    assert neighbors["c"][1] == neighbors["b"][1] == ["castle"]
    assert neighbors["c"][0] > neighbors["b"][0]


def test_concept_of_one_photographer_is_not_a_shared_tag():
    rows = make_tagged_rows(6, "castle") + make_photographer_rows("ann", *["giraffe"] * 50)
    result = compare_tagged_rows(a=rows, b=rows, c=UNRELATED_ROWS)
    assert get_neighbors(result, "E", "a")["b"] == (pytest.approx(1), ["castle"])


@pytest.mark.parametrize("minor_tags", ["angel,statue", "tram,railway station"])
def test_minor_concepts_are_no_reasons(minor_tags):
    rows = make_tagged_rows(9, minor_tags)
    assert get_neighbors(compare_tagged_rows(a=rows, b=rows, c=UNRELATED_ROWS), "E", "a") == {}


def test_concept_of_a_small_minority_is_no_reason():
    rows = make_tagged_rows(40, "beach") + make_tagged_rows(4, "opera")
    assert get_neighbors(compare_tagged_rows(a=rows, b=rows), "E", "a")["b"][1] == ["beach"]


@pytest.mark.parametrize(
    ("tags", "population", "is_listed"),
    [
        ("castle,fort", 50_000, True),
        ("castle,fort", 8_000_000, False),
        ("castle,beach", 8_000_000, True),
    ],
)
def test_city_needs_reasons_of_two_families(tags, population, is_listed):
    destinations = make_distant_destinations(list("ab"))
    destinations = destinations.with_columns(population=pl.Series([population, 1_000]))
    profiles = stack_profiles([make_profile(make_tagged_rows(9, tags))] * 2)
    assert (
        compare_destinations(destinations, profiles).tabulate_neighbors("E").height == 2 * is_listed
    )


def test_titles_count_for_system_e_only():
    result = compare_tagged_rows(
        a=[{"tags": "", "title": "Le phare in the National Park"}] * 6,
        b=make_tagged_rows(6, "lighthouse,nationalpark"),
        c=make_tagged_rows(6, "park"),
    )
    assert get_neighbors(result, "E", "a") == {
        "b": (pytest.approx(1), ["lighthouse", "national park"])
    }
    assert get_neighbors(result, "D", "a") == {}


def test_types_of_suggested_sights_count_for_their_photographers():
    photos = pl.DataFrame({"photo_index": [0, 1, 2, 3], "landmark_rank": [0, 1, 2, -1]})
    sights = pl.DataFrame(
        {
            "landmark_rank": [0, 1, 2],
            "place_type": ["square", "airport", "attraction"],
            "is_suggested": [True, False, True],
        }
    )
    assert extract_place_type_terms(photos, sights).rows() == [(0, "townsquare")]


def test_destination_with_insufficient_data_is_flagged_and_excluded():
    result = compare_tagged_rows(
        a=make_tagged_rows(5, "castle"),
        b=make_tagged_rows(5, "castle"),
        c=UNRELATED_ROWS,
        sparse=make_tagged_rows(4, "castle") + make_tagged_rows(30, ""),
    )
    assert result.destinations.filter("has_insufficient_data")["slug"].to_list() == ["sparse"]
    assert list(get_neighbors(result, "E", "a")) == ["b"]
    assert get_neighbors(result, "E", "sparse") == {}


def test_config_sets_the_photographer_threshold():
    config = SimilarityQueryConfig(concept_weighting=ConceptWeightingConfig(min_photographers=3))
    profiles = stack_profiles([make_profile(make_tagged_rows(3, "castle"))] * 2)
    result = compare_destinations(make_distant_destinations(list("ab")), profiles, config=config)
    assert get_neighbors(result, "E", "a") == {"b": (pytest.approx(1), ["castle"])}


def test_hub_is_scaled_down_to_median_hubness():
    concepts = ["castle", "beach", "wine", "mosque"]
    result = compare_tagged_rows(
        hub=make_tagged_rows(6, ",".join(concepts)),
        **{concept: make_tagged_rows(6, concept) for concept in concepts},
    )
    # The hub has four cosines of 0.5, so its hubness is four times the median.
    score, _ = get_neighbors(result, "E", "wine")["hub"]
    assert score / (1 - score) == pytest.approx(1 / 4)


@pytest.mark.parametrize("tags", ["", "nikon", "zorbing", "castle"])
@pytest.mark.parametrize("destination_count", [0, 1, 2])
def test_comparison_accepts_few_destinations_and_empty_profiles(destination_count, tags):
    profiles = stack_profiles([make_profile(make_tagged_rows(6, tags))] * 2)
    result = compare_destinations(
        make_distant_destinations(list("ab")).head(destination_count),
        profiles.filter(pl.col("destination_index") < destination_count),
    )
    expected_flags = [tags != "castle"] * destination_count
    assert result.destinations["has_insufficient_data"].to_list() == expected_flags
    assert set(result.vectors) == set("ABCDE" if destination_count > 1 else "")


def test_hubness_is_measured_against_an_evenly_spaced_sample():
    tag_lists = "castle", "castle,wine", "wine", "wine,beach"
    profiles = stack_profiles([make_profile(make_tagged_rows(6, tags)) for tags in tag_lists])
    config = ConceptWeightingConfig(hub_sample_size=2)
    vectors = compute_concept_vectors(profiles, make_distant_destinations(list("abcd")), config)
    cosines = (vectors.scaled_matrix @ vectors.scaled_matrix.T).toarray()
    hubness = cosines[np.ix_([1, 3], [0, 2])].sum(axis=1)
    assert vectors.odds_factors[[1, 3]] == pytest.approx(hubness.mean() / hubness)
