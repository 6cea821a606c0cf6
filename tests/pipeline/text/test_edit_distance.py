import pytest

from pipeline.text.edit_distance import generate_single_edits


@pytest.mark.parametrize("misspelling", ["flornce", "florencce", "florance", "flroence"])
def test_edits_cover_insertion_deletion_substitution_and_transposition(misspelling):
    assert "florence" in generate_single_edits(misspelling)


def test_words_outside_the_length_limits_have_no_edits():
    assert generate_single_edits("ri") == generate_single_edits("a" * 31) == set()
