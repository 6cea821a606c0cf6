import numpy as np
import polars as pl

from pipeline.text import title_index
from pipeline.text.title_index import TitleIndex
from tests.factories.captions import NANTES


def test_cached_tokens_equal_those_of_a_sample(monkeypatch):
    titles = pl.Series(["Pont Neuf", "", "IMG_0042.jpg", "Pont Neuf", "L'île de Nantes, 2012"])
    index = TitleIndex.from_titles(titles, NANTES)
    codes = index.codes[np.array([4, 0, 1, 3])]
    cached = index.tokenize(codes)
    monkeypatch.setattr(title_index, "MAX_CACHED_TITLES", 0)
    assert [list(column) for column in cached] == [list(column) for column in index.tokenize(codes)]
    assert cached.texts.to_list()[-7:] == ["Pont", "Neuf", "|", "|", "Pont", "Neuf", "|"]
