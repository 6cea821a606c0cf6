import numpy as np
import polars as pl
import pytest

from pipeline.text.phrase_extraction import extract_phrases
from pipeline.text.title_index import TitleIndex
from tests.factories.captions import NANTES


def extract_title_phrases(title):
    """Return whether each phrase of `title` is standalone, by its text."""
    titles, tag_keys = (
        TitleIndex.from_titles(pl.Series([title]), NANTES),
        pl.Series(dtype=pl.String),
    )
    phrases = extract_phrases(titles, np.array([0]), tag_keys)
    texts = phrases.spellings[phrases.spelling_indices]
    return dict(zip(texts, phrases.is_standalone.tolist(), strict=True))


def test_phrases_end_at_boundary_words_and_delimiters():
    assert extract_title_phrases("Sunrise at Jordan Pond, 2012") == {
        "Sunrise": False,
        "Sunrise at Jordan Pond": True,
        "Jordan Pond": True,
    }


def test_run_of_uncommon_words_is_never_split():
    assert list(extract_title_phrases("Bass Harbor Lighthouse")) == ["Bass Harbor Lighthouse"]


def test_apostrophes_are_kept_and_quotation_marks_removed():
    assert "Heroes' Square" in extract_title_phrases("Heroes’ Square")
    assert list(extract_title_phrases("'Graslin'")) == ["Graslin"]


def test_markup_and_camera_models_are_excluded():
    assert list(extract_title_phrases("<b>Graslin</b> Nikon D90 https://example.org/x")) == [
        "Graslin"
    ]


@pytest.mark.parametrize("title", ["", "IMG_1234", "DSCF0001.JPG", "2012-05-01", "Untitled 3"])
def test_file_names_and_dates_are_not_descriptive(title):
    assert TitleIndex.from_titles(
        pl.Series([title, "Pier 39"]), NANTES
    ).is_descriptive.tolist() == [
        False,
        True,
    ]
