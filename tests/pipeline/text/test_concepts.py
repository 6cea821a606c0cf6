from collections import Counter

import pytest

from pipeline.text.concepts import pluralize_noun, read_lexicon_entries
from pipeline.text.normalization import normalize_text


def test_no_key_is_listed_under_two_concepts():
    key_counts = Counter(
        key
        for concept, synonyms in read_lexicon_entries()
        for key in set(map(normalize_text, [concept, *synonyms]))
    )
    assert [key for key, count in key_counts.items() if key and count > 1] == []


@pytest.mark.parametrize(
    ("word", "expected"),
    [("bridge", "bridges"), ("church", "churches"), ("gallery", "galleries"), ("bay", "bays")],
)
def test_plural_follows_regular_english_rules(word, expected):
    assert pluralize_noun(word) == expected
