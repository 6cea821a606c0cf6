from collections import Counter
from math import hypot

import pytest

from pipeline.text.concepts import load_concepts_by_key, load_minor_concepts
from tests.helpers.html import fetch_html, select_texts
from wanderlens.services.similarity import (
    compare_destination_pair,
    find_destinations_by_concepts,
    find_related_tags,
    find_similar_landmarks,
)
from wanderlens.store.data_directory import DataDirectory
from wanderlens.store.similarity import (
    SYSTEMS,
    get_mean_concept_weights,
    has_insufficient_data,
    iterate_similarity_rows,
    iterate_vector_rows,
    list_similar_destinations,
)
from wanderlens.store.tag_pages import count_photographers_by_destination


@pytest.fixture(scope="module")
def db(built_directory):
    collection = DataDirectory(built_directory).get_active_collection()
    with collection.guide.open_read_transaction() as connection:
        yield connection


@pytest.fixture(scope="module")
def slugs(db):
    return [slug for (slug,) in db.execute("SELECT slug FROM destinations ORDER BY photos DESC")]


@pytest.mark.parametrize("system", SYSTEMS)
def test_list_agrees_with_pair_comparison(db, slugs, system):
    neighbors = list_similar_destinations(db, slugs[0], system)
    assert 0 < len(neighbors) <= 5
    assert neighbors == sorted(neighbors, key=lambda neighbor: -neighbor.score)
    for neighbor in neighbors:
        comparison = compare_destination_pair(db, slugs[0], neighbor.slug, system)
        assert comparison.score == pytest.approx(neighbor.score, abs=1e-6)
        assert comparison.shared[0].label == neighbor.shared_tags[0]


def test_public_and_redacted_tag_contributions_sum_to_score(db, slugs):
    """A tag without two photographers in one destination counts, but is exported as "#ID"."""
    first, second = (
        {row.tag: row.weight for row in iterate_vector_rows(db, slug) if row.system == "D"}
        for slug in slugs[:2]
    )
    redacted_product = sum(first[tag] * second.get(tag, 0) for tag in first if tag.startswith("#"))
    redacted_sum = redacted_product / hypot(*first.values()) / hypot(*second.values())
    comparison = compare_destination_pair(db, *slugs[:2], "D", limit=10_000)
    public_sum = sum(tag.weight for tag in comparison.shared)
    assert public_sum + redacted_sum == pytest.approx(comparison.score)
    assert 0 < redacted_sum < 0.05 * comparison.score


def test_distinctive_tags_are_disjoint_concepts_and_swap_with_arguments(db, slugs):
    comparison = compare_destination_pair(db, slugs[0], slugs[1], "E")
    swapped = compare_destination_pair(db, slugs[1], slugs[0], "E")
    assert comparison.first_distinctive == swapped.second_distinctive != []
    assert comparison.second_distinctive == swapped.first_distinctive != []
    first_labels = {tag.label for tag in comparison.first_distinctive}
    second_labels = {tag.label for tag in comparison.second_distinctive}
    assert first_labels.isdisjoint(second_labels)
    assert first_labels | second_labels <= set(load_concepts_by_key().values())


@pytest.mark.parametrize("system", ["D", "E"])
def test_each_linked_reason_opens_a_page_with_both_destinations(client, system):
    other = client.get("/api/destinations/florence/similar").json[0]
    page = fetch_html(client, f"/compare/florence/{other['slug']}?system={system}")
    links = page.select("table a[href^='/tags/']")
    assert links
    for link in links:
        names = select_texts(fetch_html(client, link["href"]), "table a")
        assert {"Florence", other["name"]} <= set(names)


def test_requested_destination_is_listed_beyond_the_limit(db):
    all_slugs = list(count_photographers_by_destination(db, "chiesa", "church"))
    counts = count_photographers_by_destination(db, "chiesa", "church", all_slugs[-1:], limit=1)
    assert list(counts) == [all_slugs[0], all_slugs[-1]]


@pytest.mark.parametrize("system", SYSTEMS)
def test_destination_scores_1_against_itself_and_no_tag_is_in_two_lists(db, slugs, system):
    for slug in slugs:
        assert compare_destination_pair(db, slug, slug, system).score == pytest.approx(1)
        comparison = compare_destination_pair(db, slugs[0], slug, system)
        distinctive_tags = comparison.first_distinctive + comparison.second_distinctive
        assert {tag.key for tag in comparison.shared}.isdisjoint(
            tag.key for tag in distinctive_tags
        )


@pytest.mark.parametrize("abroad", [False, True])
def test_full_lists_include_own_country_unless_abroad_is_set(db, slugs, abroad):
    countries = dict(map(tuple, db.execute("SELECT slug, country FROM destinations")))
    is_domestic = [
        neighbor.country == countries[slug]
        for slug in slugs
        for neighbor in list_similar_destinations(db, slug, "D", abroad)
    ]
    assert len(is_domestic) == 5 * len(slugs)
    assert any(is_domestic) != abroad


def test_unknown_identifiers_return_empty_results(db):
    assert list_similar_destinations(db, "atlantis", "E") == []
    assert not has_insufficient_data(db, "atlantis")
    assert compare_destination_pair(db, "atlantis", "mu", "E").shared == []
    assert find_similar_landmarks(db, -1) == []
    assert get_mean_concept_weights(db, []) == {}
    assert find_destinations_by_concepts(db, {}) == []
    assert find_related_tags(db, "zorbing", 5) == []


def test_similar_landmarks_are_in_distinct_other_destinations(db):
    rows = db.execute("SELECT id, destination FROM landmarks WHERE rank < 3").fetchall()
    results = [(slug, find_similar_landmarks(db, landmark_id)) for landmark_id, slug in rows]
    assert sum(len(matches) > 1 for _, matches in results) > len(results) / 2
    for slug, matches in results:
        assert max(Counter([slug, *(match.destination_slug for match in matches)]).values()) == 1
        assert all(set(match.shared_tags) - load_minor_concepts() for match in matches)


def test_concept_search_finds_destinations_with_that_concept(db):
    top_match, *_ = find_destinations_by_concepts(db, {"canal": 0.9, "architecture": 0.1})
    assert top_match.shared_tags[0] == "canal"
    rows = iterate_vector_rows(db, top_match.slug)
    assert ("E", "canal") in {(row.system, row.label) for row in rows}


def test_concept_search_is_scale_invariant_and_applies_exclusions(db):
    top_match, *expected = find_destinations_by_concepts(db, {"canal": 0.9, "architecture": 0.1})
    scaled_query = {"canal": 0.09, "architecture": 0.01}
    actual = find_destinations_by_concepts(db, scaled_query, 4, exclude=[top_match.slug])
    assert [match.slug for match in actual] == [match.slug for match in expected]


def test_concept_search_rejects_query_of_minor_concepts(db):
    assert find_destinations_by_concepts(db, {"statue": 1, "gold": 1}) == []


def test_related_tags_cooccur_and_exclude_common_words(db):
    related_keys = {row["key"] for row in find_related_tags(db, "museum", 5)}
    assert "painting" in related_keys
    assert related_keys.isdisjoint({"museum", "sky", "people"})


@pytest.mark.parametrize("iterate_rows", [iterate_vector_rows, iterate_similarity_rows])
def test_export_of_one_destination_is_part_of_the_whole_export(db, slugs, iterate_rows):
    expected = [row for row in iterate_rows(db) if row.destination == slugs[1]]
    assert list(iterate_rows(db, slugs[1])) == expected != []
