"""The distinct titles of a destination's photos, which all stages share with their tokens."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from pipeline.core.arrays import BoolArray, IntArray, factorize_strings
from pipeline.core.destination_info import DestinationInfo
from pipeline.text.config import PhraseConfig
from pipeline.text.tokenizer import TitleTokens, tokenize_titles

MAX_CACHED_TITLES = 50_000
"""With more distinct titles, tokenizing each stage's sample costs less than tokenizing all."""

_ANY_WORD = r"[\p{L}\p{M}]{3}|\p{Han}{2}"
_FILE_NAME = r"(?i)^[^ ]*([0-9]{4}|\.jpe?g)[^ ]*$|^_?(img|dsc[a-z]?)[ _-]?[0-9]+$|^untitled|<a "
_IS_DESCRIPTIVE = pl.first().str.contains(_ANY_WORD) & ~pl.first().str.contains(_FILE_NAME)


@dataclass(frozen=True)
class TitleIndex:
    """The distinct titles of a photo table."""

    texts: pl.Series
    codes: IntArray
    """Per photo: the index of its title in `texts`."""
    is_descriptive: BoolArray
    """Per photo: whether its title has words, and is not a file name."""
    destination: DestinationInfo
    config: PhraseConfig

    @classmethod
    def from_titles(
        cls, titles: pl.Series, destination: DestinationInfo, config: PhraseConfig = PhraseConfig()
    ) -> Self:
        """Index `titles`, which has one entry per photo of `destination`."""
        texts, codes = factorize_strings(titles)
        is_descriptive = texts.to_frame().select(_IS_DESCRIPTIVE).to_series().to_numpy()
        return cls(texts, codes.astype(int), is_descriptive[codes], destination, config)

    def tokenize(self, codes: IntArray) -> TitleTokens:
        """Return the tokens of the titles `codes`. Its `title_indices` refer to `codes`."""
        if len(self.texts) <= MAX_CACHED_TITLES:
            return self._all_tokens.select_titles(codes)
        return tokenize_titles(self.texts[codes], self.destination, self.config.max_title_length)

    @cached_property
    def _all_tokens(self) -> TitleTokens:
        return tokenize_titles(self.texts, self.destination, self.config.max_title_length)
