import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.text.normalization import normalize_column, normalize_text


@pytest.mark.parametrize(
    ("text", "key"),
    [("FOUR-Vière", "fourviere"), ("Straße 9", "strasse9"), ("ガウディ", "ガウディ"), ("?!", "")],
)
def test_normalization_removes_case_accents_and_punctuation(text, key):
    assert normalize_text(text) == key


@given(st.text("aZ9 -_'éÉßœŁİıςΣЙガ塔ि½"))
def test_column_and_string_normalization_agree(text):
    assert pl.select(normalize_column(pl.lit(text))).item() == normalize_text(text)
