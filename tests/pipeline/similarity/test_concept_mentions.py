import pytest

from pipeline.core.destination_info import DestinationInfo
from pipeline.similarity.concept_mentions import find_concept_mentions
from pipeline.similarity.config import ConceptMatchingConfig
from pipeline.text.normalization import normalize_text
from tests.factories.tag_profiles import (
    REMOTE_DESTINATION,
    make_photographer_rows,
    make_profile,
    make_tagged_rows,
)


def find_concepts(label, destination=REMOTE_DESTINATION):
    keys = [normalize_text(label)]
    mentions = find_concept_mentions(keys, [label], destination, ConceptMatchingConfig())
    return [mention.concept for mention in mentions]


def count_concept_photographers(rows):
    concepts = make_profile(rows).filter(section="concept")
    return dict(concepts["label", "photographer_count"].rows())


@pytest.mark.parametrize("tag", ["Churches", "église", "églises", "chiesa", "Kirche", "教堂"])
def test_plurals_and_translations_map_to_one_concept(tag):
    assert find_concepts(tag) == ["church"]


@pytest.mark.parametrize("tag", ["Pont Vieux", "oldstonebridge"])
def test_compound_tag_mentions_its_concept(tag):
    assert find_concepts(tag) == ["bridge"]


@pytest.mark.parametrize("tag", ["freedom", "marketing", "cambridge", "romantic"])
def test_coincidental_substring_is_not_a_mention(tag):
    assert find_concepts(tag) == []


def test_homonym_is_a_toponym_only_near_its_town():
    assert find_concepts("bath", DestinationInfo("Bristol", 51.45, -2.59)) == []
    assert find_concepts("bath", DestinationInfo("Budapest", 47.5, 19.04)) == ["bath"]


def test_photographer_counts_once_per_concept():
    rows = make_photographer_rows("ann", "church,chiesa", "churches")
    assert count_concept_photographers(rows + make_tagged_rows(1, "kirche")) == {"church": 2}


def test_partial_mentions_are_capped_by_exact_mentions():
    rows = make_tagged_rows(20, "zorbingisland")
    assert count_concept_photographers(rows) == {"island": 1}
    assert count_concept_photographers(rows + make_tagged_rows(2, "island")) == {"island": 7}
